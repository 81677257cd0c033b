# Applies what FindwxWidgets found to the current directory.

if(wxWidgets_FOUND)
  if(wxWidgets_INCLUDE_DIRS_NO_SYSTEM)
    include_directories(${wxWidgets_INCLUDE_DIRS})
  else()
    include_directories(SYSTEM ${wxWidgets_INCLUDE_DIRS})
  endif()
  link_directories(${wxWidgets_LIBRARY_DIRS})
  set_property(DIRECTORY APPEND PROPERTY COMPILE_DEFINITIONS ${wxWidgets_DEFINITIONS})
  if(wxWidgets_CXX_FLAGS)
    string(JOIN " " CMAKE_CXX_FLAGS "${CMAKE_CXX_FLAGS}" ${wxWidgets_CXX_FLAGS})
  endif()
endif()
