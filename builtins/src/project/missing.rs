//! CMake's project commands that rmake lacks, so that calling one names it.

use interpreter::prelude::*;

macro_rules! missing {
    ($($name:literal),*) => {
        &[$(Builtin::function($name, "Not implemented.", |_, _| Err(Error::unimplemented(concat!($name, "()"))))),*]
    };
}

pub const MISSING: &[Builtin] = missing!["cmake_instrumentation", "include_external_msproject"];
