# Adds a Fortran project. Only MSVC needs it built apart, with MinGW's compiler.

include(CheckLanguage)

function(cmake_add_fortran_subdirectory folder)
  if(NOT "NO_EXTERNAL_INSTALL" IN_LIST ARGN)
    message(FATAL_ERROR "Option NO_EXTERNAL_INSTALL is required (for forward compatibility) but was not given.")
  endif()
  check_language(Fortran)
  if(MSVC AND NOT CMAKE_Fortran_COMPILER)
    message(FATAL_ERROR "rmake does not implement cmake_add_fortran_subdirectory() for MSVC.")
  endif()
  add_subdirectory("${folder}")
endfunction()
