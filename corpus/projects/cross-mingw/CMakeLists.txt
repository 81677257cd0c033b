cmake_minimum_required(VERSION 3.28)
set(CMAKE_TOOLCHAIN_FILE ${CMAKE_CURRENT_LIST_DIR}/toolchain.cmake)
project(Windows C)
include(CheckSymbolExists)
check_symbol_exists(GetTickCount windows.h HAVE_TICKS)
find_library(SOCKETS ws2_32 REQUIRED)
find_package(OpenGL REQUIRED)
# A time in the image would make the files differ from run to run.
add_link_options(LINKER:--no-insert-timestamp)

add_library(resources OBJECT version.rc)
target_include_directories(resources PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(resources PRIVATE -Wall -DBUILD=7)

add_library(inner SHARED inner.c)
set_target_properties(inner PROPERTIES
  SOVERSION 3 DLL_NAME_WITH_SOVERSION ON RUNTIME_OUTPUT_DIRECTORY bin ARCHIVE_OUTPUT_DIRECTORY lib ARCHIVE_OUTPUT_NAME in)
add_library(outer SHARED outer.c outer.def)
set_target_properties(outer PROPERTIES VERSION 1.2.3 SOVERSION 1)
target_link_libraries(outer PRIVATE inner resources)

add_executable(host WIN32 host.c)
set_target_properties(host PROPERTIES ENABLE_EXPORTS ON)
target_link_libraries(host PRIVATE outer ${SOCKETS} winmm.lib libversion.a OpenGL::GLU ${OPENGL_LIBRARIES})
add_custom_command(TARGET host POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E copy -t copies $<TARGET_RUNTIME_DLLS:host> COMMAND_EXPAND_LISTS)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/copies)
add_library(plugin MODULE plugin.c)
target_link_libraries(plugin PRIVATE host)

file(GENERATE OUTPUT files.txt CONTENT "$<TARGET_RUNTIME_DLL_DIRS:host> $<TARGET_LINKER_FILE:outer>
$<TARGET_IMPORT_FILE_BASE_NAME:inner> $<TARGET_LINKER_FILE_SUFFIX:outer> [$<TARGET_LINKER_LIBRARY_FILE:outer>]
")
install(TARGETS inner outer plugin EXPORT parts LIBRARY DESTINATION plugins)
install(TARGETS host EXPORT parts RUNTIME DESTINATION programs ARCHIVE DESTINATION sdk)
install(EXPORT parts DESTINATION cmake)
export(EXPORT parts FILE built.cmake)
