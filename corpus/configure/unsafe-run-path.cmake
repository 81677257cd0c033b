cmake_minimum_required(VERSION 3.25)
# No order of the run path finds both libraries, or finds the one in a directory that is searched last.
project(Unsafe C)
foreach(file one/libfirst.so one/libsecond.so two/libfirst.so two/libsecond.so system/libfirst.so main.c)
  file(WRITE ${PROJECT_BINARY_DIR}/${file} ${file})
endforeach()
set(CMAKE_PLATFORM_USES_PATH_WHEN_NO_SONAME OFF)
list(APPEND CMAKE_C_IMPLICIT_LINK_DIRECTORIES ${PROJECT_BINARY_DIR}/system)
foreach(place two system)
  add_executable(from_${place} main.c)
  target_link_libraries(from_${place} ${PROJECT_BINARY_DIR}/${place}/libfirst.so ${PROJECT_BINARY_DIR}/one/libsecond.so)
endforeach()
# The answer depends on the machine.
