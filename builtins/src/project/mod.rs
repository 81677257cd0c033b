//! The commands that describe a build.

mod directories;

pub use directories::configure_root;
use interpreter::Builtin;

pub const COMMANDS: &[Builtin] = &[];
