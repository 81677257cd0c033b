export module scale;
export constexpr int length = 3;
