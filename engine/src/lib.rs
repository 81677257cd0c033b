//! Configures and generates CMake projects, as a library.
