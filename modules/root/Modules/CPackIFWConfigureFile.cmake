# Fills in %NAME% in an installer's script, where @NAME@ belongs to the Qt Installer Framework.

set(CPackIFWConfigureFile_CMake_INCLUDED 1)

function(cpack_ifw_configure_file _input _output)
  cmake_path(ABSOLUTE_PATH _input)
  cmake_path(ABSOLUTE_PATH _output BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${_input}")
  file(READ "${_input}" _text)
  set(_at @)
  string(REPLACE @ @_at@ _text "${_text}")
  string(REGEX REPLACE "%([A-Za-z0-9_]+)%" "@\\1@" _text "${_text}")
  file(CONFIGURE OUTPUT "${_output}" CONTENT "${_text}" @ONLY)
endfunction()
