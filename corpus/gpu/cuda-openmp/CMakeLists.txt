# OpenMP in the host code of a CUDA source. Its libraries do not include those of the CUDA runtime.
cmake_minimum_required(VERSION 3.31)
project(cuda_openmp LANGUAGES CXX CUDA)
enable_testing()

find_package(OpenMP REQUIRED)
add_executable(threads main.cu)
target_link_libraries(threads PRIVATE OpenMP::OpenMP_CUDA)
add_test(NAME threads COMMAND threads)
