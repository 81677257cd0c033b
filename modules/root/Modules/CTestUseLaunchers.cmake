# With CTEST_USE_LAUNCHERS, runs each build step through ctest so that a dashboard gets its output.

if(NOT DEFINED CTEST_USE_LAUNCHERS AND DEFINED ENV{CTEST_USE_LAUNCHERS_DEFAULT})
  set(CTEST_USE_LAUNCHERS "$ENV{CTEST_USE_LAUNCHERS_DEFAULT}" CACHE INTERNAL "Taken from the environment")
endif()
if(CTEST_USE_LAUNCHERS)
  message(FATAL_ERROR "rmake does not implement CTEST_USE_LAUNCHERS.")
endif()
