# Finds the headers and the library of Perl, and the directories that it installs to.

include(FindPerl)

if(PERL_EXECUTABLE)
  set(_perl_settings PREFIX=prefix ARCHNAME=archname EXTRA_C_FLAGS=cppflags SITESEARCH=installsitesearch
    SITEARCH=installsitearch SITELIB=installsitelib VENDORARCH=installvendorarch VENDORLIB=installvendorlib
    ARCHLIB=archlib PRIVLIB=privlib UPDATE_ARCHLIB=installarchlib UPDATE_PRIVLIB=installprivlib
    POSSIBLE_LIBRARY_NAMES=libperl VERSION=version)
  list(TRANSFORM _perl_settings REPLACE ".*=" -V: OUTPUT_VARIABLE _perl_questions)
  execute_process(COMMAND "${PERL_EXECUTABLE}" ${_perl_questions} OUTPUT_VARIABLE _perl_answers)
  foreach(_perl_setting IN LISTS _perl_settings)
    string(REGEX MATCH "(.*)=(.*)" _perl_setting ${_perl_setting})
    set(_perl_setting PERL_${CMAKE_MATCH_1})
    if("\n${_perl_answers}" MATCHES "\n${CMAKE_MATCH_2}='([^']*)'")
      set(${_perl_setting} "${CMAKE_MATCH_1}")
    endif()
  endforeach()
  set(PerlLibs_VERSION "${PERL_VERSION}")
  find_path(PERL_INCLUDE_PATH perl.h PATHS "${PERL_UPDATE_ARCHLIB}/CORE" "${PERL_ARCHLIB}/CORE")
  find_library(PERL_LIBRARY NAMES ${PERL_POSSIBLE_LIBRARY_NAMES} perl PATHS "${PERL_ARCHLIB}/CORE")
  mark_as_advanced(PERL_INCLUDE_PATH PERL_LIBRARY)
endif()
set(PERL_INCLUDE_DIR "${PERL_INCLUDE_PATH}")
set(PERL_INCLUDE_DIRS "${PERL_INCLUDE_PATH}")
set(PERL_LIBRARIES "${PERL_LIBRARY}")
find_package_handle_standard_args(PerlLibs REQUIRED_VARS PERL_LIBRARY PERL_INCLUDE_PATH VERSION_VAR PerlLibs_VERSION)
