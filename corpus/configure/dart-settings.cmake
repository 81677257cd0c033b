cmake_minimum_required(VERSION 3.25)
project(p NONE)

# The CTest module reads a project's settings under both of their names.
set(PROJECT_SOURCE_DIR ${CMAKE_BINARY_DIR}/settings)
file(WRITE ${PROJECT_SOURCE_DIR}/CTestConfig.cmake "message(newer)")
file(WRITE ${PROJECT_SOURCE_DIR}/DartConfig.cmake "message(older)")
include(CTest)
