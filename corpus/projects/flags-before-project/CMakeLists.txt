# Before CMP0126 a new cache entry removes the variable of its name, except for flags and the build type.
cmake_minimum_required(VERSION 3.18)
set(CMAKE_BUILD_TYPE MinSizeRel)
set(CMAKE_C_FLAGS -DEARLY)
set(CMAKE_C_FLAGS_MINSIZEREL -DSMALL)
set(CMAKE_EXE_LINKER_FLAGS -Wl,--as-needed)
set(CMAKE_SKIP_RPATH ON)
project(flags_before_project C)
file(WRITE "${PROJECT_BINARY_DIR}/values.txt" "${CMAKE_SKIP_RPATH} [$CACHE{CMAKE_C_FLAGS}] $CACHE{CMAKE_C_FLAGS_MINSIZEREL}\n")

set(CMAKE_CXX_FLAGS -DLATE)
enable_language(CXX)
file(CONFIGURE OUTPUT main.c CONTENT "int main(void) { return EARLY - SMALL; }\n")
file(CONFIGURE OUTPUT other.cpp CONTENT "int other = LATE;\n")
add_executable(main main.c other.cpp)

set(PKG_CONFIG_ARGN --static)
find_package(PkgConfig)
file(APPEND "${PROJECT_BINARY_DIR}/values.txt" "${PKG_CONFIG_ARGN}\n")
