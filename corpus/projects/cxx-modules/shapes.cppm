export module shapes;
export import :sides;
export int perimeter();
