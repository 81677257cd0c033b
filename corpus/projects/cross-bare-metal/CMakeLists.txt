cmake_minimum_required(VERSION 3.28)
set(CMAKE_TOOLCHAIN_FILE ${CMAKE_CURRENT_LIST_DIR}/toolchain.cmake)
project(Firmware C ASM)
include(CheckTypeSize)
set(CMAKE_EXTRA_INCLUDE_FILES stddef.h)
check_type_size(long LONG_SIZE)

add_library(vectors OBJECT vectors.S)
add_executable(firmware start.c $<TARGET_OBJECTS:vectors>)
target_link_options(firmware PRIVATE -nostdlib -T ${CMAKE_CURRENT_SOURCE_DIR}/memory.ld)
set_target_properties(firmware PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/memory.ld)
add_custom_command(TARGET firmware POST_BUILD
  COMMAND ${CMAKE_OBJCOPY} -O binary $<TARGET_FILE:firmware> firmware.bin BYPRODUCTS firmware.bin)
file(WRITE ${CMAKE_BINARY_DIR}/facts.txt
  "${LONG_SIZE} ${CMAKE_SIZEOF_VOID_P} ${CMAKE_C_BYTE_ORDER} [${CMAKE_C_COMPILER_ARCHITECTURE_ID}] ${CMAKE_EXECUTABLE_FORMAT}")
install(FILES ${CMAKE_BINARY_DIR}/firmware.bin TYPE DATA)
