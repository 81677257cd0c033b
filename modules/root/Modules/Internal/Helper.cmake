# _helper_script(<result> <name>) gives a file in the build folder that runs Internal/<name> under -P. A step that named
# a file of ${CMAKE_ROOT} would fail once the user's cache is cleared.

function(_helper_script result name)
  set(file "${CMAKE_BINARY_DIR}/CMakeFiles/${name}.cmake")
  file(CONFIGURE OUTPUT "${file}" CONTENT "cmake_policy(VERSION 4.0)\ninclude(Internal/${name})\n")
  set(${result} "${file}" PARENT_SCOPE)
endfunction()
