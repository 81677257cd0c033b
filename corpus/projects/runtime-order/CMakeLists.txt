# The order in which the runtimes of other languages follow a program's libraries.
cmake_minimum_required(VERSION 3.25)
project(RuntimeOrder C CXX Fortran)

add_library(in_cxx STATIC part.cpp)
add_library(in_fortran STATIC part.f90)
add_library(in_both STATIC part.cpp part.f90)
add_library(around STATIC part.f90)
target_link_libraries(around PRIVATE in_cxx)

foreach(libraries "in_cxx;in_fortran" "in_fortran;in_cxx" in_both around)
  string(MAKE_C_IDENTIFIER "with_${libraries}" program)
  add_executable(${program} main.c)
  target_link_libraries(${program} PRIVATE ${libraries})
  set_target_properties(${program} PROPERTIES LINKER_LANGUAGE C)
endforeach()
add_executable(own main.c part.cpp part.f90)
set_target_properties(own PROPERTIES LINKER_LANGUAGE C)
