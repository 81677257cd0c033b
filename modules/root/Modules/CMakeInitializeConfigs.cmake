# Makes the cache entries of a language's flags, for the modules that define a language.

function(cmake_initialize_per_config_variable stem help)
  string(TOUPPER "Debug;Release;MinSizeRel;RelWithDebInfo;${CMAKE_BUILD_TYPE};${CMAKE_CONFIGURATION_TYPES}" builds)
  list(REMOVE_ITEM builds "")
  list(TRANSFORM builds PREPEND ${stem}_)
  foreach(entry ${stem} ${builds})
    string(STRIP "${${entry}_INIT}" flags)
    set(${entry} "${flags}" CACHE STRING "${help}.")
    mark_as_advanced(${entry})
  endforeach()
endfunction()
