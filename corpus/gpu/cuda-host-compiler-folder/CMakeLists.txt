# nvcc takes a folder for its host compiler and links with the g++ in it. The environment outranks the variable.
cmake_minimum_required(VERSION 3.25)
find_program(host g++ REQUIRED NO_CACHE)
cmake_path(GET host PARENT_PATH folder)
set(ENV{CUDAHOSTCXX} "${folder}")
set(CMAKE_CUDA_HOST_COMPILER gcc)
project(cuda_host_compiler_folder CUDA)

file(CONFIGURE OUTPUT main.cu CONTENT "int main() { int *zero = new int(); return *zero; }\n")
add_executable(main main.cu)
