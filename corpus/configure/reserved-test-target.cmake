cmake_minimum_required(VERSION 3.20)
project(p NONE)
enable_testing()
add_custom_target(test)
