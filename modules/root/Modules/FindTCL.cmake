# Finds the headers, libraries and shells of Tcl and Tk.

include(FindTclsh)
include(FindWish)

foreach(_tcl_name tcl tk)
  string(TOUPPER ${_tcl_name} _tcl)
  find_library(${_tcl}_LIBRARY NAMES ${_tcl_name} ${_tcl_name}${Tclsh_VERSION} ${_tcl_name}9.0 ${_tcl_name}8.6)
  find_path(${_tcl}_INCLUDE_PATH ${_tcl_name}.h PATH_SUFFIXES tcl ${_tcl_name} tcl${Tclsh_VERSION} tcl9.0 tcl8.6)
  mark_as_advanced(${_tcl}_LIBRARY ${_tcl}_INCLUDE_PATH)
endforeach()
find_package_handle_standard_args(TCL REQUIRED_VARS TCL_LIBRARY TCL_INCLUDE_PATH NAME_MISMATCHED)
set(TCLTK_FIND_QUIETLY ${TCL_FIND_QUIETLY})
set(TK_FIND_QUIETLY ${TCL_FIND_QUIETLY})
find_package_handle_standard_args(TCLTK REQUIRED_VARS TCL_LIBRARY TCL_INCLUDE_PATH TK_LIBRARY TK_INCLUDE_PATH NAME_MISMATCHED)
find_package_handle_standard_args(TK REQUIRED_VARS TK_LIBRARY TK_INCLUDE_PATH NAME_MISMATCHED)
