//! The `rmake` program.

fn main() {}
