# What FindBISON and FindFLEX share.

include(FindPackageHandleStandardArgs)

# Reports on the program in <package>_EXECUTABLE, with the version that it prints.
macro(_grammar_report package)
  if(${package}_EXECUTABLE)
    _rmake_ask_program(_grammar_banner "${${package}_EXECUTABLE}" --version)
    string(REGEX MATCH "[0-9]+\\.[0-9.]*[0-9]" ${package}_VERSION "${_grammar_banner}")
  endif()
  find_package_handle_standard_args(${package} REQUIRED_VARS ${package}_EXECUTABLE VERSION_VAR ${package}_VERSION)
endmacro()

# Sets `options` from the arguments in given_*, and `directory` and `input` as the state of the policy says.
function(_grammar_settings command policy)
  if(given_UNPARSED_ARGUMENTS)
    message(SEND_ERROR "${command} given unknown arguments: ${given_UNPARSED_ARGUMENTS}")
  endif()
  separate_arguments(given_COMPILE_FLAGS)
  set(options ${given_COMPILE_FLAGS} ${given_OPTIONS} PARENT_SCOPE)
  set(directory "${CMAKE_CURRENT_SOURCE_DIR}" PARENT_SCOPE)
  if(policy STREQUAL "NEW")
    cmake_path(ABSOLUTE_PATH input)
    set(input "${input}" PARENT_SCOPE)
    set(directory "${CMAKE_CURRENT_BINARY_DIR}" PARENT_SCOPE)
  endif()
endfunction()

# Adds the rule that makes `outputs` from `input` in `directory`, and publishes what both commands tell their caller.
macro(_grammar_rule prefix comment)
  set(folders "")
  foreach(file IN LISTS outputs)
    cmake_path(GET file PARENT_PATH folder)
    list(APPEND folders ${folder})
  endforeach()
  list(REMOVE_DUPLICATES folders)
  if(folders)
    list(PREPEND folders COMMAND "${CMAKE_COMMAND}" -E make_directory)
  endif()
  add_custom_command(OUTPUT ${outputs} ${folders} COMMAND ${command} "${input}" DEPENDS "${input}"
    WORKING_DIRECTORY "${directory}" VERBATIM COMMAND_EXPAND_LISTS COMMENT "${comment}")
  set(${prefix}_DEFINED TRUE PARENT_SCOPE)
  set(${prefix}_INPUT "${input}" PARENT_SCOPE)
  set(${prefix}_OUTPUTS "${outputs}" PARENT_SCOPE)
  set(${prefix}_OUTPUT_HEADER "${header}" PARENT_SCOPE)
  set(${prefix}_OPTIONS "${options}" PARENT_SCOPE)
  set(${prefix}_COMPILE_FLAGS "${options}" PARENT_SCOPE)
endmacro()
