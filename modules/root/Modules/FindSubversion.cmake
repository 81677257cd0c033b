# Finds Subversion, and defines commands that describe a working copy.

include(FindPackageHandleStandardArgs)

find_program(Subversion_SVN_EXECUTABLE svn DOC "The Subversion client")
mark_as_advanced(Subversion_SVN_EXECUTABLE)
if(Subversion_SVN_EXECUTABLE)
  _rmake_ask_program(Subversion_VERSION "${Subversion_SVN_EXECUTABLE}" --version --quiet)
  set(Subversion_VERSION_SVN "${Subversion_VERSION}")
endif()
find_package_handle_standard_args(Subversion REQUIRED_VARS Subversion_SVN_EXECUTABLE VERSION_VAR Subversion_VERSION)
set(Subversion_SVN_FOUND ${Subversion_FOUND})

function(Subversion_WC_INFO directory prefix)
  set(ask "${CMAKE_COMMAND}" -E env LC_ALL=C "${Subversion_SVN_EXECUTABLE}")
  execute_process(COMMAND ${ask} info "${directory}" OUTPUT_VARIABLE info ERROR_VARIABLE problem RESULT_VARIABLE failed
    OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(${prefix}_WC_INFO "${info}" PARENT_SCOPE)
  if(failed AND NOT "IGNORE_SVN_FAILURE" IN_LIST ARGN)
    message(SEND_ERROR "Command \"${Subversion_SVN_EXECUTABLE} info ${directory}\" failed with output:\n${problem}")
  endif()
  set(names URL ROOT REVISION LAST_CHANGED_AUTHOR LAST_CHANGED_REV LAST_CHANGED_DATE)
  set(labels URL "Repository Root" Revision "Last Changed Author" "Last Changed Rev" "Last Changed Date")
  foreach(name label IN ZIP_LISTS names labels)
    if(info MATCHES "\n${label}: ([^\n]+)")
      set(${prefix}_WC_${name} "${CMAKE_MATCH_1}" PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

function(Subversion_WC_LOG directory prefix)
  execute_process(COMMAND "${Subversion_SVN_EXECUTABLE}" --non-interactive log -r BASE "${directory}" OUTPUT_VARIABLE log
    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(${prefix}_LAST_CHANGED_LOG "${log}" PARENT_SCOPE)
endfunction()
