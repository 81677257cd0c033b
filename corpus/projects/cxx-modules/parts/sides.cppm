export module shapes:sides;
export constexpr int sides = SIDES;
