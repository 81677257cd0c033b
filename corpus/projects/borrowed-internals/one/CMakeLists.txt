add_custom_target(note COMMAND ${CMAKE_COMMAND} -E echo one)
