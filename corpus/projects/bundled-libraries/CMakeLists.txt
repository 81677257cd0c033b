cmake_minimum_required(VERSION 3.18)
# fixup_bundle() installs the libraries that a program needs, which builds with a header of detected features.
project(Bundled C CXX)
include(WriteCompilerDetectionHeader)
set(headers "${PROJECT_BINARY_DIR}/CMakeFiles/features")
write_compiler_detection_header(FILE "${headers}/features_of_compiler.h" PREFIX Own COMPILERS GNU Clang
  OUTPUT_DIR "${headers}/compilers" OUTPUT_FILES_VAR parts FEATURES cxx_final cxx_static_assert cxx_generic_lambdas c_restrict)

add_library(answer SHARED answer.c)
set_target_properties(answer PROPERTIES VERSION 1.2 SOVERSION 1)
add_executable(program main.cpp)
target_include_directories(answer PUBLIC "${headers}")
target_link_libraries(program answer)
set_target_properties(program PROPERTIES CXX_STANDARD 11)
enable_testing()
add_test(NAME features COMMAND program)

install(TARGETS program DESTINATION bin)
install(CODE "include(BundleUtilities)
  fixup_bundle(\"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/bin/program\" \"\" \"${PROJECT_BINARY_DIR}\")")
