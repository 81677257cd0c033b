# The older name of add_file_dependencies().

include(AddFileDependencies)

macro(macro_add_file_dependencies)
  add_file_dependencies(${ARGV})
endmacro()
