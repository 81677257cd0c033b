# Finds Lmod or Environment Modules, and changes this process's environment through it.

include(FindPackageHandleStandardArgs)

function(env_module)
  cmake_parse_arguments(given "" "OUTPUT_VARIABLE;RESULT_VARIABLE" COMMAND ${ARGN})
  if(NOT EnvModules_COMMAND)
    message(FATAL_ERROR "Failed to process module command.  EnvModules_COMMAND not found")
  endif()
  execute_process(COMMAND "${EnvModules_COMMAND}" cmake ${given_COMMAND} ${given_UNPARSED_ARGUMENTS}
    OUTPUT_VARIABLE code ERROR_VARIABLE output RESULT_VARIABLE status)
  cmake_language(EVAL CODE "${code}")
  if(given_OUTPUT_VARIABLE)
    string(STRIP "${output}" output)
    set(${given_OUTPUT_VARIABLE} "${output}" PARENT_SCOPE)
  endif()
  if(given_RESULT_VARIABLE)
    set(${given_RESULT_VARIABLE} "${status}" PARENT_SCOPE)
  endif()
endfunction()

macro(env_module_swap _old _new)
  env_module(COMMAND -t swap ${_old} ${_new} ${ARGN})
endmacro()

# The names in a terse listing, without its headings and its marks.
function(_env_module_names result)
  env_module(COMMAND -t ${ARGN} OUTPUT_VARIABLE lines)
  string(REPLACE "\n" ";" lines "${lines}")
  list(FILTER lines EXCLUDE REGEX "^No modules? |^No Modulefiles|[:/]$")
  list(TRANSFORM lines REPLACE "\\(default\\)$" "")
  set(${result} ${lines} PARENT_SCOPE)
endfunction()

macro(env_module_list _result)
  _env_module_names(${_result} list)
endmacro()

function(env_module_avail)
  list(POP_BACK ARGN result)
  _env_module_names(names avail ${ARGN})
  set(${result} ${names} PARENT_SCOPE)
endfunction()

find_program(EnvModules_COMMAND NAMES lmod modulecmd HINTS ENV MODULESHOME PATH_SUFFIXES libexec)
find_package_handle_standard_args(EnvModules REQUIRED_VARS EnvModules_COMMAND)
