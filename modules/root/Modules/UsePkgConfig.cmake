# The first interface to pkg-config, which FindPkgConfig has replaced.

find_program(PKGCONFIG_EXECUTABLE NAMES pkg-config)
mark_as_advanced(PKGCONFIG_EXECUTABLE)

function(pkgconfig _package _headers _folder _link_flags _compile_flags)
  message(STATUS "WARNING: you are using the obsolete 'PKGCONFIG' macro, use FindPkgConfig")
  set(_missing TRUE)
  if(PKGCONFIG_EXECUTABLE)
    execute_process(COMMAND "${PKGCONFIG_EXECUTABLE}" ${_package} --exists RESULT_VARIABLE _missing OUTPUT_QUIET ERROR_QUIET)
    if(_missing)
      message(STATUS "PKGCONFIG() indicates that ${_package} is not installed (install the package which contains "
        "${_package}.pc if you want to support this feature)")
    endif()
  endif()
  set(_options --variable=includedir --variable=libdir --libs --cflags)
  foreach(_result ${_headers} ${_folder} ${_link_flags} ${_compile_flags})
    list(POP_FRONT _options _option)
    set(_answer "")
    if(NOT _missing)
      execute_process(COMMAND "${PKGCONFIG_EXECUTABLE}" ${_package} ${_option} OUTPUT_VARIABLE _answer
        OUTPUT_STRIP_TRAILING_WHITESPACE)
    endif()
    set(${_result} "${_answer}" PARENT_SCOPE)
  endforeach()
endfunction()
