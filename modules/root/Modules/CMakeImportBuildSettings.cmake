# Remains for packages that were written before CMake 2.8, since when no settings are imported.

function(cmake_import_build_settings file)
  if(file STREQUAL "")
    message(SEND_ERROR "CMAKE_IMPORT_BUILD_SETTINGS called with no argument.")
  endif()
endfunction()
