//! CMake's regular expressions, searched in linear time.
