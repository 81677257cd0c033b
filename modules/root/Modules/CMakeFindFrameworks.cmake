# cmake_find_frameworks() lists the macOS frameworks of a name; other systems have none.

macro(cmake_find_frameworks _name)
  unset(${_name}_FRAMEWORKS)
endmacro()
