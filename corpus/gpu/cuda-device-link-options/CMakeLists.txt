# Which link options and libraries reach the device link, and in what spelling.
cmake_minimum_required(VERSION 3.27)
project(device_link_options LANGUAGES CXX CUDA)
set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
set(CMAKE_CUDA_ARCHITECTURES "80-real;90")

add_library(device STATIC device.cu)
add_library(host SHARED host.cpp)
add_executable(options main.cu)
target_link_libraries(options PRIVATE device host m -Wl,-z,now -pthread)
target_link_options(options PRIVATE -Wl,-O1 "LINKER:-z,relro" -fopenmp $<DEVICE_LINK:-lineinfo> "SHELL:-Xlinker -s")

add_executable(optimised main.cu device.cu)
set_target_properties(optimised PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON)

add_library(fatbin OBJECT device.cu)
set_target_properties(fatbin PROPERTIES CUDA_FATBIN_COMPILATION ON)
