//! Modules for GPU toolkits.

use builtins::Module;

pub const MODULES: &[(&str, Module)] = &[];
