# The test of the dialect.
set(ASM_DIALECT _OWN)
include(CMakeTestASMCompiler)
unset(ASM_DIALECT)
