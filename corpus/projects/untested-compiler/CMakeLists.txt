# A compiler that comes with arguments and is never tested.
cmake_minimum_required(VERSION 3.25)
set(CMAKE_CXX_COMPILER env g++)
set(CMAKE_CXX_COMPILER_FORCED TRUE)
project(untested_compiler CXX ASM-ATT)

list(FILTER CMAKE_CXX_COMPILER_PREDEFINES_COMMAND EXCLUDE REGEX "[.]cpp$")
file(WRITE "${PROJECT_BINARY_DIR}/facts.txt"
  "${CMAKE_EXECUTABLE_FORMAT} ${CMAKE_CXX_COMPILER_PREDEFINES_COMMAND}\n")

file(CONFIGURE OUTPUT zero.s CONTENT ".data\n.globl zero\nzero: .long 0\n.section .note.GNU-stack,\"\"\n")
file(CONFIGURE OUTPUT main.cpp CONTENT "extern \"C\" int zero;\nint main() { return zero; }\n")
add_library(zero STATIC zero.s)
target_compile_definitions(zero PRIVATE NOT_FOR_THE_ASSEMBLER)
target_include_directories(zero PRIVATE .)

# Installing edits the run path only where the format is known.
add_executable(main main.cpp)
target_link_libraries(main PRIVATE zero)
set_target_properties(main PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
install(TARGETS main)
