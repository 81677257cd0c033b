//! Turns the tokens of a CMake file into a syntax tree.
