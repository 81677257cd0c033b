cmake_minimum_required(VERSION 3.25)
# The tests that GoogleTest's two commands register.
project(Discovery CXX)
find_package(GTest REQUIRED)
enable_testing()

add_executable(cases cases.cpp)
target_link_libraries(cases PRIVATE GTest::gtest_main)
gtest_add_tests(TARGET cases TEST_PREFIX scanned. EXTRA_ARGS --gtest_color=no)
gtest_discover_tests(cases EXTRA_ARGS --gtest_color=no PROPERTIES LABELS listed)
gtest_discover_tests(cases TEST_SUFFIX .raw NO_PRETTY_TYPES NO_PRETTY_VALUES TEST_FILTER *Each*)
