//! Lists the differences between two build trees.
