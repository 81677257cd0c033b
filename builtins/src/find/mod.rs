//! Searching for files, programs, libraries and packages.

use interpreter::Builtin;

pub const COMMANDS: &[Builtin] = &[];
