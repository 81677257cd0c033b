cmake_minimum_required(VERSION 3.25)
# A directory that sets CMAKE_BUILD_TYPE is built with that type, and the others keep theirs.
project(Types C)
enable_testing()
add_subdirectory(checked)
add_executable(app main.c)
target_link_libraries(app answer)
