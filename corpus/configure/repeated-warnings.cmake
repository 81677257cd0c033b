cmake_minimum_required(VERSION 3.25)
project(p NONE)

# An empty elseif() is reported whether or not an earlier branch has run.
foreach(truth 0 1)
  if(truth)
    message("taken")
  elseif()
  endif()
endforeach()

# CMP0219 is reported once for a macro in each directory.
macro(take)
endmacro()
file(WRITE ${CMAKE_BINARY_DIR}/inner/CMakeLists.txt [[take("a\\b")]] "\n" [[take("c\\d")]])
take("a\\b")
add_subdirectory(${CMAKE_BINARY_DIR}/inner inner-build)
take("c\\d")
