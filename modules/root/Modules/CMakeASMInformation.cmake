# The flags and rules that a project's own module leaves open for the dialect in ASM_DIALECT.

include(CMakeInitializeConfigs)

set(_asm CMAKE_ASM${ASM_DIALECT})
macro(_asm_default _variable)
  if(NOT ${_variable})
    set(${_variable} "${ARGN}")
  endif()
endmacro()
set(${_asm}_OUTPUT_EXTENSION .o)
set(CMAKE_INCLUDE_FLAG_ASM${ASM_DIALECT} -I)
_asm_default(${_asm}_SOURCE_FILE_EXTENSIONS s S asm)
set(${_asm}_FLAGS_INIT "$ENV{ASM${ASM_DIALECT}FLAGS} ${${_asm}_FLAGS_INIT}")
cmake_initialize_per_config_variable(${_asm}_FLAGS "Flags of the assembler for ASM${ASM_DIALECT}")
_asm_default(${_asm}_COMPILE_OBJECT "<${_asm}_COMPILER> <DEFINES> <INCLUDES> <FLAGS> -o <OBJECT> -c <SOURCE>")
_asm_default(${_asm}_CREATE_STATIC_LIBRARY "<CMAKE_AR> cr <TARGET> <LINK_FLAGS> <OBJECTS> " "<CMAKE_RANLIB> <TARGET> ")
_asm_default(${_asm}_CREATE_SHARED_LIBRARY
  "<${_asm}_COMPILER> <LANGUAGE_COMPILE_FLAGS> <LINK_FLAGS> <SONAME_FLAG><TARGET_SONAME> -o <TARGET> <OBJECTS> <LINK_LIBRARIES>")
_asm_default(${_asm}_CREATE_SHARED_MODULE "${${_asm}_CREATE_SHARED_LIBRARY}")
_asm_default(${_asm}_LINK_EXECUTABLE "<${_asm}_COMPILER> <FLAGS> <LINK_FLAGS> <OBJECTS> -o <TARGET> <LINK_LIBRARIES>")
