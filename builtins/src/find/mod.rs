//! The commands that search the machine: `find_file`, `find_library`, `find_path`, `find_program`, `find_package`.

mod events;
mod item;
mod library;
mod locations;
pub mod package;
mod pkg_config;

use interpreter::prelude::*;

pub use item::every_program;
use item::{FindItem, Kind};
pub use library::word_size_suffix;

pub const COMMANDS: &[Builtin] = &[
    Builtin::declared::<FindItem>("find_file", |cx, arguments| item::find(cx, Kind::File, arguments)),
    Builtin::declared::<FindItem>("find_library", |cx, arguments| item::find(cx, Kind::Library, arguments)),
    Builtin::declared::<FindItem>("find_path", |cx, arguments| item::find(cx, Kind::Path, arguments)),
    Builtin::declared::<FindItem>("find_program", |cx, arguments| item::find(cx, Kind::Program, arguments)),
    package::COMMAND,
    pkg_config::COMMAND,
];

pub(crate) const REGISTRY_VIEWS: [&str; 7] = ["32", "64", "32_64", "64_32", "HOST", "TARGET", "BOTH"];

/// Accepts the views of the Windows registry, which mean nothing elsewhere.
fn check_registry_view(view: Option<&Value>) -> Result {
    match view.map(Value::keyword) {
        None => Ok(()),
        Some(view) if REGISTRY_VIEWS.contains(&view) => Ok(()),
        Some("") => Err(Error::usage("missing required argument for REGISTRY_VIEW")),
        Some(view) => Err(Error::usage(cat!("given invalid value for REGISTRY_VIEW: ", view))),
    }
}

/// Prints the account of a search that `CMAKE_FIND_DEBUG_MODE` or `--debug-find` asks for.
fn log(cx: &mut Context, text: impl Into<Value>) {
    let origin = cx.backtrace();
    cx.report(model::Diagnostic { severity: model::Severity::Log, ..model::Diagnostic::error(&origin, text) });
}

/// Set inside a package that `--debug-find-pkg` names, but not inside the packages that it looks for.
#[derive(Default)]
struct InDebuggedPackage(bool);

fn debugs_all(cx: &mut Context) -> bool {
    cx.state::<Debugging>().everything || cx.state::<InDebuggedPackage>().0 || cx.is_on("CMAKE_FIND_DEBUG_MODE")
}

/// Which searches explain themselves, as the command line has it.
#[derive(Clone, Debug, Default)]
pub struct Debugging {
    /// `--debug-find`.
    pub everything: bool,
    /// `--debug-find-pkg`.
    pub packages: Vec<Value>,
    /// `--debug-find-var`.
    pub variables: Vec<Value>,
}
