# add_file_dependencies() makes a source's object depend on more files.

function(add_file_dependencies source)
  set_property(SOURCE "${source}" APPEND PROPERTY OBJECT_DEPENDS ${ARGN})
endfunction()
