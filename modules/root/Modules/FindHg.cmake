# Finds Mercurial, and defines a command that describes a working copy.

include(FindPackageHandleStandardArgs)

find_program(HG_EXECUTABLE hg DOC "The Mercurial client")
mark_as_advanced(HG_EXECUTABLE)
if(HG_EXECUTABLE)
  _rmake_ask_program(_hg_banner "${HG_EXECUTABLE}" --version)
  string(REGEX MATCH "[0-9]+\\.[0-9.]*[0-9]" Hg_VERSION "${_hg_banner}")
  set(HG_VERSION_STRING "${Hg_VERSION}")
endif()
find_package_handle_standard_args(Hg REQUIRED_VARS HG_EXECUTABLE VERSION_VAR Hg_VERSION)

function(Hg_WC_INFO directory prefix)
  execute_process(COMMAND "${HG_EXECUTABLE}" id -i -n WORKING_DIRECTORY "${directory}" OUTPUT_VARIABLE identity
    COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCH "([0-9a-f]+)\\+? ([0-9]+)" identity "${identity}")
  set(${prefix}_WC_CHANGESET "${CMAKE_MATCH_1}" PARENT_SCOPE)
  set(${prefix}_WC_REVISION "${CMAKE_MATCH_2}" PARENT_SCOPE)
endfunction()
