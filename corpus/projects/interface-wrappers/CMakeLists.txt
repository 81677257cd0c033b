cmake_minimum_required(VERSION 3.22)
# Sources come from FLTK's fluid and from CxxTest's generator.
project(Wrappers C CXX)
enable_testing()
find_package(FLTK REQUIRED)
fltk_wrap_ui(window window.fl)
add_library(window STATIC ${window_FLTK_UI_SRCS})
find_package(CxxTest REQUIRED)
cxxtest_add_test(sums sums.cpp ${PROJECT_SOURCE_DIR}/sums.h)
