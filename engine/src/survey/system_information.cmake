# The project behind --system-information.
cmake_minimum_required(VERSION 3.31)
project(survey C CXX)

string(REPEAT = 65 rule)
get_cmake_property(names VARIABLES)
get_cmake_property(commands COMMANDS)
list(REMOVE_DUPLICATES names)
list(FILTER names EXCLUDE REGEX "^(_|rule$)")
list(JOIN commands "\n" commands)

set(main "")
set(all "")
foreach(name IN LISTS names)
  if(name MATCHES "^CMAKE_(SYSTEM|(C|CXX)_COMPILER|(STATIC|SHARED)_(LIBRARY|MODULE)_(PRE|SUF)FIX|DL_LIBS)")
    string(APPEND main "${name} == \"${${name}}\"\n")
  endif()
  string(APPEND all "${name} \"${${name}}\"\n")
endforeach()
file(WRITE ${CMAKE_BINARY_DIR}/answer
  "${rule}\n=== MAIN VARIABLES\n${rule}\n${main}\n"
  "${rule}\n=== VARIABLES\n${rule}\n${all}\n"
  "${rule}\n=== COMMANDS\n${rule}\n${commands}\n")
