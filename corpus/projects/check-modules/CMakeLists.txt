# Each check with a yes and a no. The results are in the cache, and in a file.
cmake_minimum_required(VERSION 3.25)
project(check_modules C CXX)
foreach(module CCompilerFlag CSourceRuns CXXCompilerFlag CXXSymbolExists FunctionExists IncludeFile IncludeFiles
    IPOSupported Language LibraryExists LinkerFlag PIESupported PrototypeDefinition StructHasMember TypeSize
    VariableExists)
  include(Check${module})
endforeach()
include(CMakePushCheckState)
include(TestBigEndian)

foreach(name stdio absent)
  check_include_file(${name}.h HAVE_${name}_H)
  check_include_files("stdlib.h;${name}.h" HAVE_${name}_PAIR LANGUAGE CXX)
endforeach()
foreach(name puts EOF absent)
  check_function_exists(${name} HAVE_${name}_FUNCTION)
  check_symbol_exists(${name} stdio.h HAVE_${name}_SYMBOL)
  check_cxx_symbol_exists(std::${name} cstdio HAVE_${name}_IN_STD)
endforeach()
check_library_exists(m cos "" HAVE_COS_IN_M)
check_library_exists(absent cos "" HAVE_COS_IN_ABSENT)
check_variable_exists(opterr HAVE_OPTERR)
check_prototype_definition(abs "int abs(int n)" n stdlib.h HAVE_RIGHT_PROTOTYPE)
check_prototype_definition(abs "long abs(long n)" n stdlib.h HAVE_WRONG_PROTOTYPE)
check_struct_has_member("struct tm" tm_sec time.h HAVE_SECONDS)
check_struct_has_member("struct tm" tm_week time.h HAVE_WEEK LANGUAGE CXX)

# GCC only warns about an option of the other language.
check_c_compiler_flag(-Wall HAS_WALL)
check_c_compiler_flag(-fno-rtti HAS_NO_RTTI_IN_C)
check_cxx_compiler_flag(-Wabsent HAS_WABSENT)
check_linker_flag(C "LINKER:-z,now" HAS_BIND_NOW)
check_linker_flag(C "LINKER:--absent" HAS_ABSENT_OPTION)
check_c_source_compiles("int main(void) { int unused; return 0; }" HAS_QUIET FAIL_REGEX "never printed")
check_c_source_runs("int main(void) { return 3; }" HAS_EXIT_ZERO)

# Two sizes that are the same, and so share a link, beside one that differs.
check_type_size(long LONG)
check_type_size("void *" POINTER)
check_type_size("char[300]" ARRAY BUILTIN_TYPES_ONLY)
check_type_size(absent ABSENT)

cmake_push_check_state(RESET)
set(CMAKE_REQUIRED_DEFINITIONS -D_GNU_SOURCE)
check_symbol_exists(memmem string.h HAVE_MEMMEM_AS_EXTENSION)
cmake_pop_check_state()
check_symbol_exists(memmem string.h HAVE_MEMMEM)

block()
  set(CMAKE_C_FLAGS "-Wall -pedantic-errors -Werror")
  check_symbol_exists(puts stdio.h HAVE_PUTS_STRICTLY)
  check_include_file(stdio.h HAVE_STDIO_STRICTLY)
  check_function_exists(getpid HAVE_GETPID_STRICTLY)
  check_type_size(short SHORT)
endblock()

block()
  set(CMAKE_REQUIRED_LIBRARIES m ABSENT_LIBRARY-NOTFOUND)
  check_function_exists(getuid HAVE_GETUID_BESIDE_A_LOST_LIBRARY)
endblock()

block()
  set(CMAKE_CXX_FLAGS "-Werror -Wold-style-cast")
  check_type_size(int INT_WITHOUT_CAST LANGUAGE CXX)
  check_cxx_symbol_exists(puts stdio.h HAVE_PUTS_WITHOUT_CAST)
endblock()

block()
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  check_linker_flag(C -Wl,-O1 HAS_OPTION_WITHOUT_LINKER)
endblock()

check_include_file("stdio.h;stdlib.h" HAVE_TWO_AS_ONE)

set(HAVE_PUTS_AGAIN HAVE_PUTS_AGAIN)
check_symbol_exists(puts stdio.h HAVE_PUTS_AGAIN)

check_ipo_supported(RESULT ipo)
check_pie_supported()
check_language(ASM)
test_big_endian(big)
find_package(Threads REQUIRED)
file(WRITE "${PROJECT_BINARY_DIR}/results.txt"
  "${LONG_CODE}\n${POINTER} ${ARRAY} ${SHORT}\n${ABSENT_CODE}\n${ipo} ${big} ${HAS_EXIT_ZERO_EXITCODE} [${CMAKE_THREAD_LIBS_INIT}]\n")
