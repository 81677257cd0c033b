cmake_minimum_required(VERSION 3.28)
project(Modules CXX)
enable_testing()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)

# Each file comes before those whose modules it needs.
add_library(shapes STATIC shapes.cpp)
target_sources(shapes
  PUBLIC FILE_SET CXX_MODULES FILES shapes.cppm parts/sides.cppm
  PRIVATE FILE_SET hidden TYPE CXX_MODULES FILES scale.cppm)
target_compile_definitions(shapes PRIVATE SIDES=4)

add_executable(count main.cpp plain.cpp)
set_source_files_properties(plain.cpp PROPERTIES CXX_SCAN_FOR_MODULES OFF)
target_link_libraries(count PRIVATE shapes)
add_test(NAME count COMMAND count)

install(TARGETS shapes EXPORT shapes FILE_SET CXX_MODULES DESTINATION modules CXX_MODULES_BMI DESTINATION interfaces)
install(EXPORT shapes DESTINATION cmake NAMESPACE geometry:: CXX_MODULES_DIRECTORY modules)
export(EXPORT shapes FILE shapes.cmake NAMESPACE geometry::)
