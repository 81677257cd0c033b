cmake_minimum_required(VERSION 3.28)
project(Shapes C Fortran)
enable_testing()

add_subdirectory(geometry)
add_library(units OBJECT units.f90)

add_executable(area area.F90 legacy.f plain.f90 report.c)
set_target_properties(area PROPERTIES Fortran_FORMAT FREE)
set_source_files_properties(legacy.f PROPERTIES Fortran_FORMAT FIXED COMPILE_OPTIONS -Wall COMPILE_DEFINITIONS OLD=1)
set_source_files_properties(plain.f90 PROPERTIES Fortran_PREPROCESS OFF)
target_compile_definitions(area PRIVATE WITH_UNITS)
# Implicit directories stay on the command line for Fortran, and not for C.
target_include_directories(area PRIVATE /usr/include /usr/local/include)
target_link_libraries(area PRIVATE geometry units)
add_test(NAME area COMMAND area)

# The user of a module comes first, and has a directive in a file whose name asks for no preprocessing.
try_compile(HAVE_MODULES
  SOURCE_FROM_CONTENT user.f90 "#if 1\nuse given\n#endif\nend\n"
  SOURCE_FROM_CONTENT given.f90 "module given\nend module\n")

install(TARGETS area geometry)
