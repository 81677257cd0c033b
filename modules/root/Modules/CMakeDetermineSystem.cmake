# Names the host and the target system, as project() does. Scripts include this to learn them.

if(NOT CMAKE_HOST_SYSTEM_PROCESSOR)
  cmake_host_system_information(RESULT CMAKE_HOST_SYSTEM_PROCESSOR QUERY OS_PLATFORM)
  cmake_host_system_information(RESULT CMAKE_HOST_SYSTEM_VERSION QUERY OS_RELEASE)
  set(CMAKE_HOST_SYSTEM "${CMAKE_HOST_SYSTEM_NAME}-${CMAKE_HOST_SYSTEM_VERSION}")
endif()
if(NOT CMAKE_SYSTEM_NAME)
  foreach(_system_fact "" _NAME _VERSION _PROCESSOR)
    set(CMAKE_SYSTEM${_system_fact} "${CMAKE_HOST_SYSTEM${_system_fact}}")
  endforeach()
  set(CMAKE_CROSSCOMPILING FALSE)
endif()
