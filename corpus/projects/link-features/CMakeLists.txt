cmake_minimum_required(VERSION 4.4)
set(CMAKE_INTERMEDIATE_DIR_STRATEGY SHORT CACHE STRING "")
project(Features C)

foreach(name left right whole plain)
  file(CONFIGURE OUTPUT ${name}.c CONTENT "int @name@(void) { return 0; }\n")
  add_library(${name} STATIC ${CMAKE_BINARY_DIR}/${name}.c)
endforeach()
target_link_libraries(plain left whole)
set_property(TARGET plain PROPERTY OPTIMIZE_DEPENDENCIES ON)

add_executable(grouped main.c)
target_link_libraries(grouped left "$<LINK_GROUP:RESCAN,left,right>" plain "$<LINK_LIBRARY:WHOLE_ARCHIVE,whole>")

add_executable(overridden main.c)
target_link_libraries(overridden plain right)
set_property(TARGET overridden PROPERTY LINK_LIBRARY_OVERRIDE "WHOLE_ARCHIVE,left,right")

add_library(shared SHARED main.c)
add_executable(below main.c)
target_link_libraries(below shared)
set_target_properties(below PROPERTIES RUNTIME_OUTPUT_DIRECTORY bin/deep BUILD_RPATH_USE_ORIGIN ON)
