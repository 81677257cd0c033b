//! Evaluates CMake code, with every effect behind a trait.
