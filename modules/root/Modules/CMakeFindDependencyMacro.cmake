# find_dependency() finds a package that a package configuration file needs, and leaves that file if it is missing.

macro(find_dependency _dependency)
  # Diamonds in a graph of packages would otherwise cost an exponential number of searches.
  string(SHA256 _dependency_request "${_dependency};${ARGN};${${CMAKE_FIND_PACKAGE_NAME}_FIND_REQUIRED}")
  if(NOT _dependency_request IN_LIST _dependency_requests_met)
    set(_dependency_options "")
    if(${CMAKE_FIND_PACKAGE_NAME}_FIND_QUIETLY)
      list(APPEND _dependency_options QUIET)
    endif()
    if(${CMAKE_FIND_PACKAGE_NAME}_FIND_REQUIRED)
      list(APPEND _dependency_options REQUIRED)
    endif()
    get_property(_dependency_directness GLOBAL PROPERTY _CMAKE_${_dependency}_TRANSITIVE_DEPENDENCY)
    if(NOT _dependency_directness STREQUAL "FALSE")
      set(_dependency_directness TRUE)
    endif()
    list(APPEND _dependency_stack ${_dependency_request} ${_dependency_directness})

    find_package(${_dependency} ${ARGN} ${_dependency_options})

    list(POP_BACK _dependency_stack _dependency_directness _dependency_request)
    set_property(GLOBAL PROPERTY _CMAKE_${_dependency}_TRANSITIVE_DEPENDENCY ${_dependency_directness})
    if(NOT ${_dependency}_FOUND)
      set(${CMAKE_FIND_PACKAGE_NAME}_NOT_FOUND_MESSAGE
        "${CMAKE_FIND_PACKAGE_NAME} could not be found because dependency ${_dependency} could not be found.")
      set(${CMAKE_FIND_PACKAGE_NAME}_FOUND False)
      return()
    endif()
    list(APPEND _dependency_requests_met ${_dependency_request})
  endif()
endmacro()
