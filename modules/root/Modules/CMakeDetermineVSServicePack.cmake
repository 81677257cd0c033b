# Names the service pack of Visual Studio. With any other compiler the result stays unset.

function(DetermineVSServicePack result)
  if(MSVC)
    message(FATAL_ERROR "rmake does not implement DetermineVSServicePack() for MSVC.")
  endif()
endfunction()
