# Remains for projects that were written before CMake 2.8. The file that it writes is never loaded.

if(NOT CMAKE_MINIMUM_REQUIRED_VERSION VERSION_LESS 2.7)
  message(FATAL_ERROR "The functionality of this module has been dropped as of CMake 2.8.  "
    "Remove the calls of cmake_export_build_settings(), and stop including it.")
endif()

function(cmake_export_build_settings file)
  if(file STREQUAL "")
    message(SEND_ERROR "CMAKE_EXPORT_BUILD_SETTINGS called with no argument.")
  else()
    file(CONFIGURE OUTPUT "${file}" CONTENT "message(FATAL_ERROR \"Build settings cannot be imported since CMake 2.8.\")\n")
  endif()
endfunction()
