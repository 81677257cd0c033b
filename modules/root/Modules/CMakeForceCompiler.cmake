# Names a compiler and its identity, so that neither is tested.

macro(_force_compiler _language _compiler _id)
  string(TOUPPER ${_language} _forced)
  message(DEPRECATION "The CMAKE_FORCE_${_forced}_COMPILER macro is deprecated.  "
    "Instead just set CMAKE_${_language}_COMPILER and allow CMake to identify the compiler.")
  set(CMAKE_${_language}_COMPILER "${_compiler}")
  set(CMAKE_${_language}_COMPILER_ID_RUN TRUE)
  set(CMAKE_${_language}_COMPILER_ID ${_id})
  set(CMAKE_${_language}_COMPILER_FORCED TRUE)
  if("${_id}" MATCHES "GNU")
    string(REPLACE "FORTRAN" G77 _forced ${_forced})
    string(REGEX REPLACE "^C$" CC _forced ${_forced})
    set(CMAKE_COMPILER_IS_GNU${_forced} 1)
  endif()
endmacro()

macro(cmake_force_c_compiler _compiler _id)
  _force_compiler(C "${_compiler}" "${_id}")
endmacro()

macro(cmake_force_cxx_compiler _compiler _id)
  _force_compiler(CXX "${_compiler}" "${_id}")
endmacro()

macro(cmake_force_fortran_compiler _compiler _id)
  _force_compiler(Fortran "${_compiler}" "${_id}")
endmacro()
