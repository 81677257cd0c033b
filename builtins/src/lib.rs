//! CMake's built-in commands.
