//! Modules that ask the compiler a question.

use builtins::Module;

pub const MODULES: &[(&str, Module)] = &[];
