cmake_minimum_required(VERSION 3.28)
# The steps of external projects and their targets, before and after CMP0114.
project(Steps NONE)
include(ExternalProject)
set(inner "${PROJECT_SOURCE_DIR}/inner")
set(say "${CMAKE_COMMAND}" -E echo)

ExternalProject_Add(plain SOURCE_DIR "${inner}" CMAKE_ARGS -DCMAKE_INSTALL_PREFIX=<INSTALL_DIR>
  CMAKE_CACHE_ARGS "-DWORDS:STRING=a;b" STEP_TARGETS download build TEST_COMMAND ${say} tested)
ExternalProject_Add_Step(plain extra COMMAND ${say} <BINARY_DIR> DEPENDEES build DEPENDERS install)
ExternalProject_Add(copied URL "${inner}" PREFIX copied DEPENDS plain plain-build CONFIGURE_HANDLED_BY_BUILD ON
  PATCH_COMMAND ${say} one COMMAND ${say} two BUILD_ENVIRONMENT_MODIFICATION A=set:b INSTALL_COMMAND ""
  TEST_COMMAND ${say} tested TEST_EXCLUDE_FROM_MAIN ON)
ExternalProject_Add(custom DOWNLOAD_COMMAND ${say} get UPDATE_COMMAND ${say} update UPDATE_DISCONNECTED ON
  CONFIGURE_COMMAND "" BUILD_COMMAND ${say} a|b LIST_SEPARATOR | BUILD_IN_SOURCE ON LOG_BUILD ON INSTALL_COMMAND "")
ExternalProject_Add_Step(custom count COMMAND sh -c "exit $#" sh $<0:unwanted> LOG ON DEPENDEES build)
ExternalProject_Add_StepDependencies(custom build plain)

cmake_policy(SET CMP0114 OLD)
ExternalProject_Add(always SOURCE_DIR "${inner}" BUILD_ALWAYS ON STEP_TARGETS configure CMAKE_GENERATOR Ninja CMAKE_GENERATOR_TOOLSET own
  EXCLUDE_FROM_ALL ON)
ExternalProject_Add(remote GIT_REPOSITORY https://example.org/a.git GIT_TAG v1 EXCLUDE_FROM_ALL ON)
ExternalProject_Add(packed URL https://example.org/a.tar.gz SOURCE_SUBDIR cmake EXCLUDE_FROM_ALL ON)
