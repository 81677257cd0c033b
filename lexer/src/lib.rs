//! Turns the bytes of a CMake file into tokens.
