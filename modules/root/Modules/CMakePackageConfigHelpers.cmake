# Writes the configuration file and the version file of a relocatable package.

include(WriteBasicConfigVersionFile)

macro(write_basic_package_version_file)
  write_basic_config_version_file(${ARGN})
endmacro()

function(configure_package_config_file _template _output)
  cmake_parse_arguments(_given "NO_SET_AND_CHECK_MACRO;NO_CHECK_REQUIRED_COMPONENTS_MACRO"
    "INSTALL_DESTINATION;INSTALL_PREFIX" "PATH_VARS" ${ARGN})
  if(_given_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Unknown keywords given to CONFIGURE_PACKAGE_CONFIG_FILE(): \"${_given_UNPARSED_ARGUMENTS}\"")
  elseif(NOT _given_INSTALL_DESTINATION)
    message(FATAL_ERROR "No INSTALL_DESTINATION given to CONFIGURE_PACKAGE_CONFIG_FILE()")
  elseif(NOT DEFINED _given_INSTALL_PREFIX)
    get_filename_component(_prefix "${CMAKE_INSTALL_PREFIX}" ABSOLUTE)
  elseif(IS_ABSOLUTE "${_given_INSTALL_PREFIX}")
    set(_prefix "${_given_INSTALL_PREFIX}")
  else()
    message(FATAL_ERROR "INSTALL_PREFIX must be an absolute path")
  endif()
  get_filename_component(_destination "${_given_INSTALL_DESTINATION}" ABSOLUTE BASE_DIR "${_prefix}")
  file(RELATIVE_PATH PACKAGE_RELATIVE_PATH "${_destination}" "${_prefix}")

  foreach(_name IN LISTS _given_PATH_VARS)
    if(NOT DEFINED ${_name})
      message(FATAL_ERROR "Variable ${_name} does not exist")
    elseif(IS_ABSOLUTE "${${_name}}")
      string(REPLACE "${_prefix}" "\${PACKAGE_PREFIX_DIR}" PACKAGE_${_name} "${${_name}}")
    else()
      set(PACKAGE_${_name} "\${PACKAGE_PREFIX_DIR}/${${_name}}")
    endif()
  endforeach()

  get_filename_component(_template_name "${_template}" NAME)
  set(PACKAGE_INIT "
# Generated from ${_template_name}.
get_filename_component(PACKAGE_PREFIX_DIR \"\${CMAKE_CURRENT_LIST_DIR}/${PACKAGE_RELATIVE_PATH}\" ABSOLUTE)
")
  if(_destination MATCHES "^(/usr)?/lib(64)?/.+")
    string(APPEND PACKAGE_INIT "
# Where /lib is a link to /usr/lib, climbing up from this file can end at the wrong prefix.
get_filename_component(_loaded_from \"\${CMAKE_CURRENT_LIST_DIR}\" REALPATH)
get_filename_component(_installed_in \"${_destination}\" REALPATH)
if(_loaded_from STREQUAL _installed_in)
  set(PACKAGE_PREFIX_DIR \"${_prefix}\")
endif()
unset(_loaded_from)
unset(_installed_in)
")
  endif()
  if(NOT _given_NO_SET_AND_CHECK_MACRO)
    string(APPEND PACKAGE_INIT [[

macro(set_and_check _variable _path)
  if(NOT EXISTS "${_path}")
    message(FATAL_ERROR "File or directory ${_path} referenced by variable ${_variable} does not exist !")
  endif()
  set(${_variable} "${_path}")
endmacro()
]])
  endif()
  if(NOT _given_NO_CHECK_REQUIRED_COMPONENTS_MACRO)
    string(APPEND PACKAGE_INIT [[

macro(check_required_components _package)
  foreach(_component IN LISTS ${_package}_FIND_COMPONENTS)
    if(${_package}_FIND_REQUIRED_${_component} AND NOT ${_package}_${_component}_FOUND)
      set(${_package}_FOUND FALSE)
    endif()
  endforeach()
endmacro()
]])
  endif()
  string(APPEND PACKAGE_INIT "\n# End of the generated preamble.")
  configure_file("${_template}" "${_output}" @ONLY)
endfunction()

function(generate_apple_architecture_selection_file)
  message(FATAL_ERROR "rmake does not implement generate_apple_architecture_selection_file().")
endfunction()

function(generate_apple_platform_selection_file)
  message(FATAL_ERROR "rmake does not implement generate_apple_platform_selection_file().")
endfunction()
