# With CTEST_USE_LAUNCHERS, runs each build step through ctest so that a dashboard gets its output.

if(NOT DEFINED CTEST_USE_LAUNCHERS AND DEFINED ENV{CTEST_USE_LAUNCHERS_DEFAULT})
  set(CTEST_USE_LAUNCHERS "$ENV{CTEST_USE_LAUNCHERS_DEFAULT}" CACHE INTERNAL "Taken from the environment")
endif()
if(CTEST_USE_LAUNCHERS)
  set(_launch "\"${CMAKE_CTEST_COMMAND}\" --launch --target-name <TARGET_NAME> --current-build-dir <CMAKE_CURRENT_BINARY_DIR>")
  string(APPEND _launch " --build-dir <CMAKE_BINARY_DIR> --object-dir <TARGET_SUPPORT_DIR> --output")
  set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE
    "${_launch} <OBJECT> --source <SOURCE> --language <LANGUAGE> --filter-prefix <CMAKE_CL_SHOWINCLUDES_PREFIX> --")
  set_property(GLOBAL PROPERTY RULE_LAUNCH_LINK "${_launch} <TARGET> --target-type <TARGET_TYPE> --language <LANGUAGE> --")
  set_property(GLOBAL PROPERTY RULE_LAUNCH_CUSTOM "${_launch} <OUTPUT> --")
  unset(_launch)
endif()
