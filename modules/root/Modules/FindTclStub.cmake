# Finds the stub libraries of the Tcl and Tk that FindTCL finds.

include(FindTCL)

foreach(_stub TCL TK TTK)
  string(TOLOWER ${_stub}stub _stub_name)
  get_filename_component(_stub_folder "${${_stub}_LIBRARY}" DIRECTORY)
  get_filename_component(_stub_version "${${_stub}_LIBRARY}" NAME)
  string(REGEX MATCH "[0-9]\\.?[0-9]" _stub_version "${_stub_version}")
  list(TRANSFORM _stub_version PREPEND ${_stub_name})
  find_library(${_stub}_STUB_LIBRARY NAMES ${_stub_version} ${_stub_name} ${_stub_name}9.0 ${_stub_name}8.6 ${_stub_name}8.5
    PATHS ${_stub_folder})
  mark_as_advanced(${_stub}_STUB_LIBRARY)
endforeach()
set(TclStub_FOUND FALSE)
if(TCL_STUB_LIBRARY AND TK_STUB_LIBRARY AND TTK_STUB_LIBRARY)
  set(TclStub_FOUND TRUE)
endif()
