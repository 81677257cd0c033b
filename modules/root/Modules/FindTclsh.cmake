# Finds the shell of Tcl.

include(FindPackageHandleStandardArgs)

find_program(TCL_TCLSH NAMES tclsh tclsh9.1 tclsh9.0 tclsh8.6 tclsh8.5 HINTS /bin)
mark_as_advanced(TCL_TCLSH)
if(TCL_TCLSH)
  execute_process(COMMAND echo "puts \$tcl_version" COMMAND "${TCL_TCLSH}" OUTPUT_VARIABLE Tclsh_VERSION ERROR_QUIET
    OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(TCLSH_VERSION_STRING "${Tclsh_VERSION}")
endif()
find_package_handle_standard_args(Tclsh REQUIRED_VARS TCL_TCLSH VERSION_VAR Tclsh_VERSION NAME_MISMATCHED)
