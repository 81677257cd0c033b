//! The commands that any script can call.

use interpreter::Builtin;

pub const COMMANDS: &[Builtin] = &[];
