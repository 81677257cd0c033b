//! The modules that `include()` and `find_package()` find.

mod checks;
mod gpu;

use builtins::Module;
use interpreter::Host;
use model::{Value, cat};

const FAMILIES: [&[(&str, Module)]; 2] = [checks::MODULES, gpu::MODULES];

/// The bundled module with this name, such as `FindThreads`.
pub fn find(name: &[u8]) -> Option<Module> {
    FAMILIES.into_iter().flatten().find(|(known, _)| known.as_bytes() == name).map(|&(_, module)| module)
}

/// The value of `CMAKE_ROOT`.
pub fn root(_host: &dyn Host, program: &[u8]) -> Value {
    cat!(model::path::parent(program), "/rmake-root")
}
