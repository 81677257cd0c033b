# What enabling a language tells a project about the compiler and the platform.
cmake_minimum_required(VERSION 3.25)
# GCC takes no target, and its flags still decide what its default standard is.
set(CMAKE_C_COMPILER_TARGET x86_64-linux-gnu)
set(CMAKE_C_FLAGS_INIT -std=c99)
project(compiler_variables VERSION 1.02 DESCRIPTION "Facts" LANGUAGES C CXX ASM)

set(names PROJECT_VERSION PROJECT_VERSION_MINOR CMAKE_PROJECT_DESCRIPTION CMAKE_SYSTEM CMAKE_CROSSCOMPILING
  CMAKE_SIZEOF_VOID_P CMAKE_LIBRARY_ARCHITECTURE CMAKE_EXECUTABLE_FORMAT CMAKE_DL_LIBS CMAKE_ASM_COMPILER_ID)
foreach(language C CXX)
  foreach(suffix COMPILER_ID COMPILER_VERSION COMPILER_LINKER_ID COMPILER_LINKER_VERSION BYTE_ORDER PLATFORM_ID
      STANDARD_DEFAULT STANDARD_LATEST EXTENSIONS_DEFAULT COMPILE_FEATURES IMPLICIT_INCLUDE_DIRECTORIES
      IMPLICIT_LINK_DIRECTORIES IMPLICIT_LINK_LIBRARIES COMPILE_OBJECT LINK_EXECUTABLE CREATE_SHARED_LIBRARY)
    list(APPEND names CMAKE_${language}_${suffix})
  endforeach()
endforeach()
foreach(name IN LISTS names)
  string(APPEND report "${name}: ${${name}}\n")
endforeach()
file(WRITE "${PROJECT_BINARY_DIR}/variables.txt" "${report}")
