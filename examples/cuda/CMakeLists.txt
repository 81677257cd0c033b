cmake_minimum_required(VERSION 3.24)

# Pass -DCMAKE_CUDA_ARCHITECTURES=native to compile for the GPU of this machine alone.
set(CMAKE_CUDA_ARCHITECTURES 80 90 CACHE STRING "GPUs to compile for")
project(saxpy LANGUAGES CUDA)

add_executable(saxpy saxpy.cu)

enable_testing()
add_test(NAME saxpy COMMAND saxpy)
set_tests_properties(saxpy PROPERTIES SKIP_RETURN_CODE 77)
