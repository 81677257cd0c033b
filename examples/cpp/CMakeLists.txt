cmake_minimum_required(VERSION 3.20)
project(greeter VERSION 1.0 LANGUAGES CXX)

add_library(greeting greeting.cpp)
target_include_directories(greeting PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_features(greeting PUBLIC cxx_std_17)

add_executable(greet main.cpp)
target_link_libraries(greet PRIVATE greeting)

enable_testing()
add_test(NAME greets COMMAND greet tester)
set_tests_properties(greets PROPERTIES PASS_REGULAR_EXPRESSION "Hello, tester!")
install(TARGETS greet)
