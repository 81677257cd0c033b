//! Derives a command's argument parser from its declaration.
