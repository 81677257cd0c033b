cmake_minimum_required(VERSION 4.4)
project(Linted C)

set(checker "${CMAKE_COMMAND};-E;true")
add_library(parts OBJECT first.c second.c third.c)
set_target_properties(parts PROPERTIES
  C_CLANG_TIDY "${checker};--checks=a b" C_CLANG_TIDY_EXPORT_FIXES_DIR fixes C_CPPCHECK "${checker}"
  C_CPPLINT "${checker}" C_INCLUDE_WHAT_YOU_USE "${checker}" C_COMPILER_LAUNCHER "${CMAKE_COMMAND};-E;env")
set_property(SOURCE second.c PROPERTY SKIP_LINTING ON)
set_property(SOURCE first.c PROPERTY OBJECT_NAME renamed/one)
set_property(SOURCE third.c PROPERTY INSTALL_OBJECT_NAME $<LOWER_CASE:THREE>)

add_library(hashed OBJECT second.c)
set_target_properties(hashed PROPERTIES INSTALL_OBJECT_NAME_STRATEGY SHORT INSTALL_OBJECT_ONLY_USE_DESTINATION ON)

add_library(offered INTERFACE)
target_sources(offered INTERFACE FILE_SET extra TYPE SOURCES FILES third.c)
set_property(FILE_SET extra TARGET offered PROPERTY INTERFACE_COMPILE_DEFINITIONS FROM_SET)

add_executable(tool main.c)
target_link_libraries(tool offered)
set_property(TARGET tool PROPERTY LINK_WHAT_YOU_USE ON)

add_library(joined STATIC second.c third.c)
set_target_properties(joined PROPERTIES UNITY_BUILD ON UNITY_BUILD_RELOCATABLE ON UNITY_BUILD_UNIQUE_ID PIECE)

file(GENERATE OUTPUT facts.txt CONTENT "$<SOURCE_EXISTS:first.c> $<SOURCE_EXISTS:none.c> \
$<SOURCE_PROPERTY:first.c,OBJECT_NAME> $<FILE_SET_EXISTS:extra,TARGET:offered> \
$<FILE_SET_PROPERTY:extra,TARGET:offered,SCOPE>" NEWLINE_STYLE UNIX)
install(TARGETS parts hashed OBJECTS DESTINATION objects)

# An object's path keeps to the limit by a digest of its leading folders.
set(CMAKE_OBJECT_PATH_MAX 200)
string(REPEAT "a-rather-long-folder/" 12 deep)
file(CONFIGURE OUTPUT ${deep}deep.c CONTENT "int deep(void) { return 0; }\n")
add_library(deep OBJECT ${CMAKE_BINARY_DIR}/${deep}deep.c)
