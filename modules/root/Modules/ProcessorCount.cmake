# ProcessorCount() gives the number of processors that this process may use.

function(ProcessorCount result)
  find_program(ProcessorCount_cmd_nproc nproc)
  find_program(ProcessorCount_cmd_sysctl sysctl PATHS /usr/sbin /sbin)
  mark_as_advanced(ProcessorCount_cmd_nproc ProcessorCount_cmd_sysctl)
  if(ProcessorCount_cmd_nproc)
    execute_process(COMMAND "${ProcessorCount_cmd_nproc}" OUTPUT_VARIABLE count OUTPUT_STRIP_TRAILING_WHITESPACE)
  else()
    cmake_host_system_information(RESULT count QUERY NUMBER_OF_LOGICAL_CORES)
  endif()
  set(${result} "${count}" PARENT_SCOPE)
endfunction()
