cmake_minimum_required(VERSION 3.25)
list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_SOURCE_DIR}/cmake)
set(CMAKE_SYSTEM_NAME Toy)
set(CMAKE_USER_MAKE_RULES_OVERRIDE ${CMAKE_CURRENT_SOURCE_DIR}/cmake/Rules.cmake)
project(Own C Text)

set(CMAKE_C_ARCHIVE_CREATE "<CMAKE_AR> qcD <TARGET> <LINK_FLAGS> <OBJECTS>")
add_library(part STATIC main.c)
add_executable(program main.c)
add_executable(book first.text second.text)
target_compile_definitions(book PRIVATE DRAFT)

set(CMAKE_LINK_LIBRARY_FILE_FLAG -Wl,)
set(CMAKE_EXTRA_SHARED_LIBRARY_SUFFIXES .shared)
target_link_libraries(program PRIVATE part libm.shared)

# A launcher goes before the compiler, and not before the other commands of a rule.
string(APPEND CMAKE_C_COMPILE_OBJECT ";test -d <OBJECT_FILE_DIR>")
string(APPEND CMAKE_C_LINK_EXECUTABLE ";test -f <TARGET_QUOTED>")
set_target_properties(program PROPERTIES C_COMPILER_LAUNCHER env C_LINKER_LAUNCHER env)
