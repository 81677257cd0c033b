set(CMAKE_ASM_OWN_COMPILER_INIT "${PROJECT_SOURCE_DIR}/assemble")
set(ASM_DIALECT _OWN)
include(CMakeDetermineASMCompiler)
unset(ASM_DIALECT)
