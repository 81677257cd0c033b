# The commands of the legacy FindCUDA module. The sources check what reached the compiler.
cmake_minimum_required(VERSION 3.22)
project(findcuda_commands LANGUAGES C CXX)
find_package(CUDA REQUIRED)

cuda_select_nvcc_arch_flags(flags 8.0 "8.6+PTX")
cuda_select_nvcc_arch_flags(named Turing "8.6(8.0)")
file(WRITE "${PROJECT_BINARY_DIR}/flags.txt" "${flags}\n${flags_readable}\n${named}\n${named_readable}\n")
set(CUDA_NVCC_FLAGS -arch=sm_80 $<1:-DFROM_FLAGS>)
add_definitions(-DFROM_DIRECTORY)

cuda_compile_ptx(ptx kernels/check.cu OPTIONS -DFROM_TARGET)
add_custom_target(portable ALL DEPENDS ${ptx})

cuda_add_library(shared SHARED kernels/check.cu)
target_compile_definitions(shared PRIVATE FROM_TARGET)

set_source_files_properties(kernels/disguised.cpp PROPERTIES CUDA_SOURCE_PROPERTY_FORMAT OBJ)
cuda_add_library(disguised STATIC kernels/disguised.cpp)

set(CUDA_SEPARABLE_COMPILATION ON)
cuda_add_executable(separable main.cu kernels/check.cu OPTIONS -DFROM_TARGET)

# The undocumented helpers.
find_cuda_helper_libs(cublasLt)
cuda_find_library_local_first(DEVICE_RUNTIME "absent;cudadevrt" "The device runtime")
cuda_find_library_local_first_with_path_ext(MATHS m "From the system" extras/)
cuda_find_host_program(LISTER ls)
cuda_get_sources_and_options(files keywords options STATIC a.cu WIN32 b.c OPTIONS -x EXCLUDE_FROM_ALL DEBUG -g)
set(own -first)
cuda_parse_nvcc_options(own ${options} Release RELEASE -O2)
cuda_build_shared_library(chosen a.cu)
cuda_build_shared_library(stated MODULE a.cu)
cuda_add_cuda_include_once()
get_directory_property(included INCLUDE_DIRECTORIES)
foreach(name files keywords options own own_DEBUG own_RELEASE chosen stated included)
  string(APPEND report "${name}: ${${name}}\n")
endforeach()
file(WRITE "${PROJECT_BINARY_DIR}/helpers.txt" "${report}")
