# An assembler counts as working when it is found, since no source suits every dialect.

set(_asm_works 0)
if(CMAKE_ASM${ASM_DIALECT}_COMPILER)
  set(_asm_works 1)
endif()
set(CMAKE_ASM${ASM_DIALECT}_COMPILER_WORKS ${_asm_works} CACHE INTERNAL "")
