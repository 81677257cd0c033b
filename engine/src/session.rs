//! The start of an evaluation: commands, the first variables, and the user's cache edits.

use std::sync::Arc;

use builtins::{Module, Services};
use interpreter::prelude::*;
use interpreter::{Host, Mode};
use model::{CMAKE_VERSION, CacheType, Diagnostic};

use crate::{CacheEdit, Settings};

const POLICY_FLOOR: &str = "CMAKE_POLICY_VERSION_MINIMUM";

struct Bundled;

impl Services for Bundled {
    fn module(&self, _: &mut Context, name: &[u8]) -> Option<Module> {
        modules::find(name)
    }

    fn context(&self, host: Arc<dyn Host>, folder: Value) -> Context {
        start(host, Mode::Project, folder.clone(), folder)
    }
}

pub fn start(host: Arc<dyn Host>, mode: Mode, source_dir: Value, binary_dir: Value) -> Context {
    let mut cx = Context::new(host, mode, source_dir.clone(), binary_dir.clone());
    builtins::install(&mut cx, &Bundled);
    cx.define(crate::load_cache::COMMANDS);
    let parts = ["CMAKE_MAJOR_VERSION", "CMAKE_MINOR_VERSION", "CMAKE_PATCH_VERSION", "CMAKE_TWEAK_VERSION"];
    let constants = [
        ("CMAKE_VERSION", CMAKE_VERSION),
        ("CMAKE_FILES_DIRECTORY", "/CMakeFiles"),
        ("CMAKE_HOST_EXECUTABLE_SUFFIX", ""),
        ("CMAKE_HOST_SYSTEM_NAME", "Linux"),
        ("CMAKE_HOST_LINUX", "1"),
        ("CMAKE_HOST_UNIX", "1"),
        ("LINUX", "1"),
        ("UNIX", "1"),
    ];
    for (name, value) in parts.into_iter().zip(CMAKE_VERSION.split('.').chain(["0"])).chain(constants) {
        cx.set(name, value);
    }
    cx.set("CMAKE_SOURCE_DIR", source_dir);
    cx.set("CMAKE_BINARY_DIR", binary_dir);
    cx.announce_directory();
    cx
}

/// Reports an error that comes outside any evaluation, and returns the exit status.
pub fn refuse(host: &dyn Host, error: &Error) -> i32 {
    if let Some(diagnostic) = error.text().map(Diagnostic::bare_error) {
        host.report(&diagnostic, &interpreter::render(&diagnostic, b""));
    }
    1
}

pub fn set_internal(cx: &mut Context, name: &str, value: impl Into<Value>, help: &'static str) {
    cx.force_cache(name, value, CacheType::Internal, Value::constant(help));
}

/// Names the tool's programs in the cache, and applies the user's edits.
pub fn apply(cx: &mut Context, settings: &Settings) -> Result {
    let beside = |name: &str| path::join(path::parent(&settings.program), name);
    let root = modules::root(cx);
    set_internal(cx, "CMAKE_COMMAND", &settings.program, "Path to CMake executable.");
    set_internal(cx, "CMAKE_CTEST_COMMAND", beside("rtest"), "Path to ctest program executable.");
    set_internal(cx, "CMAKE_CPACK_COMMAND", beside("rpack"), "Path to cpack program executable.");
    set_internal(cx, "CMAKE_ROOT", root, "Path to CMake installation.");
    if let Some(floor) = cx.env(POLICY_FLOOR).filter(|floor| !floor.is_empty()).cloned() {
        cx.default_cache(POLICY_FLOOR, floor, CacheType::String, "Raises the policy version of every project.");
        cx.mark_advanced(POLICY_FLOOR);
    }
    settings.observing.iter().for_each(|observing| cx.observe(observing.0()));
    settings.cache_edits.iter().try_for_each(|edit| apply_edit(cx, edit))?;
    settings.reporting.apply(cx)
}

/// Superbuilds pass on the entries that have the second text, which CMake does not give to its own settings.
fn help_of_definition(name: &Value) -> &'static str {
    let is_module_setting =
        name.starts_with(b"CMAKE_INSTALL_") && name.ends_with(b"DIR") && name != "CMAKE_INSTALL_NAME_DIR";
    let is_own = name.starts_with(b"CMAKE_") && !is_module_setting
        || name.ends_with(b"_ROOT")
        || matches!(name.keyword(), "BUILD_SHARED_LIBS" | "BUILD_TESTING");
    if is_own { "One of CMake's own settings." } else { "No help, variable specified on the command line." }
}

fn apply_edit(cx: &mut Context, edit: &CacheEdit) -> Result {
    match edit {
        CacheEdit::Define { name, kind, value } => {
            let before = cx.model.cache_entry(name).map(|entry| entry.value.clone());
            cx.force_cache(name, value, *kind, help_of_definition(name));
            if before.as_ref() != Some(value) {
                let symbol = cx.symbol(name);
                cx.model.command_line_names.insert(symbol, Arc::default());
            }
        }
        CacheEdit::Remove(pattern) => {
            let pattern = glob::Pattern::new(&pattern.to_str_lossy())
                .map_err(|error| Error::message(cat!("-U ", pattern, ": ", error.msg)))?;
            let symbols = &cx.model.symbols;
            cx.model.cache.retain(|&name, entry| {
                entry.kind == CacheType::Static || !pattern.matches(&symbols.name(name).to_str_lossy())
            });
        }
        CacheEdit::Preload(file) => {
            cx.host.print(interpreter::host::Stream::Output, &cat!("loading initial cache file ", file, "\n"));
            preload(cx, file)?;
        }
    }
    Ok(())
}

/// Runs a script that fills the cache before the project is read.
pub fn preload(cx: &mut Context, file: &Value) -> Result {
    let full = path::absolute(file, &cx.host.current_directory());
    let mode = std::mem::replace(&mut cx.mode, Mode::Preload);
    let result = cx.scoped(|cx| run_file(cx, &full, file));
    cx.mode = mode;
    result
}

/// Runs a file that the user named as `given`.
pub fn run_file(cx: &mut Context, file: &Value, given: &[u8]) -> Result {
    let result = match cx.host.read(file) {
        Ok(source) => cx.include_text(file, &source, false),
        Err(_) => {
            cx.report(Diagnostic::bare_error(cat!("Not a file: ", file)));
            Err(Error::REPORTED)
        }
    };
    if result.is_err() && !cx.is_stopped() {
        cx.report(Diagnostic::bare_error(cat!(
            "Error processing file: ",
            if cx.mode == Mode::Script { file } else { given }
        )));
    }
    result
}
