# The options of VTK's old documentation framework.

cmake_policy(GET CMP0106 _documentation_policy)
if(_documentation_policy STREQUAL "NEW")
  message(FATAL_ERROR "Documentation.cmake is VTK-specific code and should not be used in non-VTK projects. This logic "
    "in this module is best shipped with the project using it rather than with CMake. This is now an error according "
    "to policy CMP0106.")
endif()
option(BUILD_DOCUMENTATION "Build the documentation with Doxygen." OFF)
mark_as_advanced(BUILD_DOCUMENTATION)
if(BUILD_DOCUMENTATION)
  foreach(_documentation_tool UnixCommands Doxygen Gnuplot HTMLHelp Perl Wget)
    find_package(${_documentation_tool})
  endforeach()
  option(DOCUMENTATION_HTML_HELP "Build the HTML Help file (CHM)." OFF)
  option(DOCUMENTATION_HTML_TARZ "Build a compressed archive of the HTML pages." OFF)
  mark_as_advanced(DOCUMENTATION_HTML_HELP DOCUMENTATION_HTML_TARZ)
endif()
