//! The modules that `include()` and `find_package()` find.
//!
//! A module is Rust, a row of a table in `packages`, or a script under `root/Modules`.

#![warn(clippy::unwrap_used, clippy::expect_used)]

#[cfg(test)]
mod catalog;
mod checks;
mod dependent_option;
mod feature_summary;
mod fetch;
mod google_test;
mod gpu;
mod link_line;
mod packages;
mod pkg_config;
mod private_commands;
mod python;
mod root;
mod standard_args;
mod support;

use builtins::Module;
use interpreter::prelude::*;

pub use root::root;

const UTILITIES: &[(&str, Module)] = &[
    ("CMakeCommonLanguageInclude", Module::Native(builtins::languages::offer_common_settings)),
    ("CMakeDependentOption", Module::Native(dependent_option::load)),
    ("CMakeDetermineCCompiler", Module::Native(|cx| enable(cx, "C"))),
    ("CMakeDetermineCXXCompiler", Module::Native(|cx| enable(cx, "CXX"))),
    ("CMakeDetermineFortranCompiler", Module::Native(|cx| enable(cx, "Fortran"))),
    ("CMakeFindBinUtils", Module::Native(builtins::languages::find_missing_binutils)),
    ("CMakeParseImplicitLinkInfo", Module::Native(link_line::load)),
    ("CMakeTestCCompiler", Module::Native(|cx| enable(cx, "C"))),
    ("CMakeTestCXXCompiler", Module::Native(|cx| enable(cx, "CXX"))),
    ("CMakeTestFortranCompiler", Module::Native(|cx| enable(cx, "Fortran"))),
    ("FeatureSummary", Module::Native(feature_summary::load)),
    ("FindPackageHandleStandardArgs", Module::Native(standard_args::load)),
    ("FindPackageMessage", Module::Native(standard_args::load)),
    ("FindPkgConfig", Module::Native(pkg_config::find)),
    ("GoogleTest", Module::Native(google_test::load)),
    ("SelectLibraryConfigurations", Module::Native(packages::load_select_configurations)),
];

const FAMILIES: &[&[(&str, Module)]] = &[UTILITIES, fetch::MODULES, python::MODULES, checks::MODULES, gpu::MODULES];

/// The modules that CMake documents, one on each line.
const DOCUMENTED: &str = include_str!("documented.txt");

/// Private helpers of CMake's own modules, which copies of those in projects include.
const PRIVATE: [&str; 9] = [
    "CMakeCompilerIdDetection",
    "CMakeDetermineCompiler",
    "CMakeDetermineCompilerABI",
    "CMakeDetermineCompilerId",
    "CMakeFindJavaCommon",
    "CMakeLanguageInformation",
    "CMakeParseImplicitIncludeInfo",
    "CMakeParseLibraryArchitecture",
    "CMakeTestCompilerCommon",
];

fn known_names() -> impl Iterator<Item = &'static str> {
    DOCUMENTED.lines().chain(PRIVATE)
}

/// The bundled module with this name, such as `FindThreads`. One that only CMake has fails when it is run.
pub fn find(name: &[u8]) -> Option<Module> {
    let lacking = Module::Named(|_, name| Err(Error::unimplemented(cat!("the module ", name))));
    implemented(name).or_else(|| known_names().any(|known| known.as_bytes() == name).then_some(lacking))
}

/// The documented modules that rmake has.
pub fn names() -> impl Iterator<Item = &'static str> {
    DOCUMENTED.lines().filter(|name| implemented(name.as_bytes()).is_some())
}

fn implemented(name: &[u8]) -> Option<Module> {
    let native = FAMILIES.iter().copied().flatten().find(|(known, _)| known.as_bytes() == name);
    native
        .map(|&(_, module)| module)
        .or_else(|| root::script(name).map(Module::Script))
        .or_else(|| packages::module(name))
}

/// The names of the modules that are not scripts.
fn native_names() -> impl Iterator<Item = Value> {
    FAMILIES.iter().copied().flatten().map(|(name, _)| Value::constant(name)).chain(packages::module_names())
}

fn lacking_names() -> impl Iterator<Item = Value> {
    known_names().filter(|name| implemented(name.as_bytes()).is_none()).map(Value::constant)
}

/// For the steps of enabling a language that projects include by name. rmake takes them all at once.
fn enable(cx: &mut Context, language: &str) -> Result {
    support::call!(cx, "enable_language", language)
}

/// Does what `include(name)` would if the project had no module of that name.
fn include(cx: &mut Context, name: &str) -> Result {
    let module = find(name.as_bytes()).ok_or_else(|| Error::unimplemented(cat!("the module ", name)))?;
    module.run(cx, name.as_bytes(), true)
}
