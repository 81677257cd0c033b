# NVIDIA's installer puts the profiler's and the sanitizer's libraries apart, and links `cuda` to the version's folder.
cmake_minimum_required(VERSION 3.27)
project(tools_behind_a_link LANGUAGES C)

set(top "${PROJECT_BINARY_DIR}/cuda-12.9")
set(system targets/x86_64-linux)
file(WRITE "${top}/version.txt" "CUDA Version 12.9.1\n")
foreach(file ${system}/include/cuda_runtime.h ${system}/lib/libcudart.so compute-sanitizer/libsanitizer-public.so
    extras/CUPTI/include/cupti.h extras/CUPTI/lib64/libcupti.so)
  file(WRITE "${top}/${file}" "")
endforeach()
file(WRITE "${top}/bin/nvcc" "#!/bin/sh\necho 'Cuda compilation tools, release 12.9, V12.9.1'\n")
file(CHMOD "${top}/bin/nvcc" PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
file(CREATE_LINK ${system}/lib "${top}/lib64" SYMBOLIC)
file(CREATE_LINK ${system}/include "${top}/include" SYMBOLIC)
file(CREATE_LINK cuda-12.9 "${PROJECT_BINARY_DIR}/cuda" SYMBOLIC)

set(CUDAToolkit_ROOT "${PROJECT_BINARY_DIR}/cuda")
find_package(CUDAToolkit REQUIRED)
foreach(name sanitizer cupti)
  file(GENERATE OUTPUT ${name}.txt CONTENT
    "$<TARGET_FILE:CUDA::${name}>\n$<TARGET_PROPERTY:CUDA::${name},INTERFACE_INCLUDE_DIRECTORIES>\n")
endforeach()

# With no root named, the link is resolved.
unset(CUDAToolkit_ROOT)
unset(CUDA_cupti_LIBRARY CACHE)
find_package(CUDAToolkit REQUIRED)

# FindCUDA asks an nvcc that lies elsewhere where its toolkit is.
file(WRITE "${PROJECT_BINARY_DIR}/wrapper/bin/nvcc" "#!/bin/sh\necho '#$ TOP=${top}/bin/..' >&2\n")
file(CHMOD "${PROJECT_BINARY_DIR}/wrapper/bin/nvcc" PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
set(ENV{CUDA_PATH} "${PROJECT_BINARY_DIR}/wrapper")
cmake_policy(SET CMP0146 OLD)
find_package(CUDA QUIET)
