//! Projects, their languages, and the probes that try a compiler out.

mod binutils;
mod cuda;
mod enable;
mod hip;
mod identify;
mod information;
mod locate;
mod mingw;
pub mod probe;
mod project;
mod system;
mod verify;

use interpreter::prelude::*;

pub use binutils::find_missing_binutils;
pub use cuda::{describe_nvcc, find_nvcc};
pub use information::offer_common_settings;
pub use system::{seed_platform, seed_unix_paths};
pub use verify::without_errors;

pub const COMMANDS: &[Builtin] = &[
    Builtin::of::<enable::EnableLanguage>("enable_language").project_only(),
    Builtin::of::<project::Project>("project").project_only(),
    Builtin::function("try_compile", probe::try_compile::TryCompile::HELP, probe::try_compile::run).project_only(),
    Builtin::function("try_run", probe::try_run::HELP, probe::try_run::run).project_only(),
];

/// The global property that lists the cache entries, each with its value, whose change needs a fresh cache.
pub const CHANGED_VARIABLES: &str = "__CMAKE_DELETE_CACHE_CHANGE_VARS_";

/// A variable's value, if `if(name)` holds.
pub fn true_value(cx: &Context, name: impl AsRef<[u8]>) -> Option<Value> {
    cx.get(name).filter(|value| !text::is_off(value)).cloned()
}

/// A non-empty environment variable.
pub fn environment_value(cx: &Context, name: impl AsRef<[u8]>) -> Option<Value> {
    cx.env(name).filter(|value| !value.is_empty()).cloned()
}

/// Whether this is the project of a `try_compile()`.
fn in_probe(cx: &Context) -> bool {
    cx.model.properties.is_on("IN_TRY_COMPILE")
}

/// Runs the project's own version of a module, from `CMAKE_MODULE_PATH`. Returns whether it has one.
fn include_override(cx: &mut Context, module: &[u8]) -> Result<bool> {
    let folders = cx.elements("CMAKE_MODULE_PATH");
    let mut files = folders.iter().map(|folder| cx.source_path(&cat!(folder, "/", module, ".cmake")));
    let Some(file) = files.find(|file| cx.host.is_file(file)) else { return Ok(false) };
    cx.include_file(&file, true).map(|()| true)
}

pub fn write_file(cx: &Context, file: &[u8], content: &[u8]) -> Result {
    let written = cx.host.update(file, content, None);
    written.map(drop).map_err(|error| Error::message(cat!("Cannot write\n  ", file, "\n", error.to_string())).fatal())
}
