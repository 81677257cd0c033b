# Describes the components, groups and installation types of a package.

set(CPackComponent_CMake_INCLUDED 1)

macro(_cpack_describe _prefix _flags _texts _lists)
  cmake_parse_arguments(_given "${_flags}" "${_texts}" "${_lists}" ${ARGN})
  _cpack_publish(${_prefix} ${_texts} ${_lists} ${_flags})
endmacro()

# Sets <prefix>_<keyword> for the caller. Once CPack has written its settings, adds them to that file too.
macro(_cpack_publish _prefix)
  foreach(_keyword ${ARGN})
    if(DEFINED _given_${_keyword})
      set(${_prefix}_${_keyword} "${_given_${_keyword}}" PARENT_SCOPE)
    endif()
    if(_given_${_keyword} AND CPack_CMake_INCLUDED)
      file(APPEND "${CPACK_OUTPUT_CONFIG_FILE}" "set(${_prefix}_${_keyword} [==[${_given_${_keyword}}]==])\n")
    endif()
  endforeach()
endmacro()

function(cpack_add_component name)
  if(CPack_CMake_INCLUDED AND NOT CPACK_COMPONENTS_ALL_SET_BY_USER)
    get_cmake_property(components COMPONENTS)
    file(APPEND "${CPACK_OUTPUT_CONFIG_FILE}" "set(CPACK_COMPONENTS_ALL [==[${components}]==])\n")
  endif()
  string(TOUPPER "${name}" name)
  _cpack_describe(CPACK_COMPONENT_${name} "HIDDEN;REQUIRED;DISABLED;DOWNLOADED"
    "DISPLAY_NAME;DESCRIPTION;GROUP;ARCHIVE_FILE;PLIST" "DEPENDS;INSTALL_TYPES" "\${ARGN}")
endfunction()

function(cpack_add_component_group name)
  string(TOUPPER "${name}" name)
  _cpack_describe(CPACK_COMPONENT_GROUP_${name} "EXPANDED;BOLD_TITLE" "DISPLAY_NAME;DESCRIPTION;PARENT_GROUP" ""
    "\${ARGN}")
endfunction()

function(cpack_add_install_type name)
  if(CPack_CMake_INCLUDED)
    file(APPEND "${CPACK_OUTPUT_CONFIG_FILE}" "list(APPEND CPACK_ALL_INSTALL_TYPES [==[${name}]==])\n")
  endif()
  string(TOUPPER "${name}" name)
  _cpack_describe(CPACK_INSTALL_TYPE_${name} "" DISPLAY_NAME "" "\${ARGN}")
endfunction()

function(cpack_configure_downloads site)
  _cpack_describe(CPACK_DOWNLOAD "ALL;ADD_REMOVE;NO_ADD_REMOVE" "SITE;UPLOAD_DIRECTORY" "" SITE "${site}" "\${ARGN}")
endfunction()
