cmake_minimum_required(VERSION 3.28)
project(Inner NONE)
message(STATUS "${WORDS}")
install(FILES CMakeLists.txt DESTINATION share)
