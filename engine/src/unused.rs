//! The warning about `-D` options that nothing has read.

use std::sync::atomic::Ordering;

use interpreter::prelude::*;
use model::{Backtrace, Category, Diagnostic, Model, Symbol};

/// Parts of the names that CMake reads in every project, and rmake only where they matter or not at all.
const ALWAYS_READ: &str = "_AIX_ _ANDROID_ _IOS_ _ISPC_ _MSVC_ _OSX_ _Rust_ _Swift_ _VS_ _WATCOM_ _FRAMEWORK _APPBUNDLE _PDB_ \
    AUTOGEN _AUTOMOC_ _AUTORCC_ _COMPILER_ _SIMULATE_ _LINK_LIBRARY_ _FIND_PACKAGE_ _HOST_ _CURRENT_FUNCTION _BACKWARDS_ \
    _DEBUGGER_ _EXECUTE_PROCESS_ _EXPORT_SARIF _EXTRA_SHARED_ _LINK_INTERFACE_ _NO_BUILTIN_CHRPATH _OBJECT_PATH_MAX _STDLIB_MODULES_";

/// Whether it is one of the tool's own settings that needs no mark to count as read.
fn is_implied(model: &Model, symbol: Symbol) -> bool {
    let name = model.symbols.name(symbol);
    let is_shadowed = model.root().variables.get(symbol).is_some();
    name.starts_with(b"CMAKE_")
        && (is_shadowed || ALWAYS_READ.split_ascii_whitespace().any(|part| name.contains_str(part)))
}

pub fn warn(cx: &mut Context) {
    let model = &cx.model;
    let unused = model
        .command_line_names
        .iter()
        .filter(|&(&name, used)| !used.load(Ordering::Relaxed) && !is_implied(model, name));
    let mut unused: Vec<_> = unused.map(|(&name, _)| cat!("\n  ", model.symbols.name(name))).collect();
    unused.sort();
    if !unused.is_empty() && !model.properties.is_on("IN_TRY_COMPILE") {
        let text = cat!("Manually-specified variables were not used by the project:", list::join_with(unused, ""));
        cx.report(Diagnostic::in_category(Category::UnusedCli, &Backtrace::NONE, text));
    }
}
