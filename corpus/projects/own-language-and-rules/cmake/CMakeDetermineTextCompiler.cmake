set(CMAKE_Text_COMPILER /bin/cat CACHE FILEPATH "Copies text")
set(CMAKE_Text_COMPILER_ENV_VAR TEXT_COMPILER)
configure_file(${CMAKE_CURRENT_LIST_DIR}/CMakeTextCompiler.cmake.in ${CMAKE_PLATFORM_INFO_DIR}/CMakeTextCompiler.cmake @ONLY)
