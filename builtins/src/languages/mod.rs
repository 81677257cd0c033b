//! Enabling languages, and trying their compilers.

use interpreter::Builtin;

pub const COMMANDS: &[Builtin] = &[];
