//! `variable_watch`.

use interpreter::prelude::*;
use interpreter::{Access, Call};
use model::{Diagnostic, Severity, Symbol};
use rustc_hash::FxHashMap;

use super::forms::has_told_of_stop;

pub const VARIABLE_WATCH: Builtin =
    Builtin::function("variable_watch", "Reports each use of a variable, or calls a command at each.", variable_watch);

struct Watch {
    /// Empty for a log message.
    command: Value,
    is_running: bool,
}

#[derive(Default)]
struct Watches(FxHashMap<Symbol, Vec<Watch>>);

fn variable_watch(cx: &mut Context, arguments: &[Value]) -> Result {
    let name = arguments.first().ok_or_else(|| Error::usage("must be called with at least one argument."))?;
    if name == "CMAKE_CURRENT_LIST_FILE" {
        return Err(Error::usage(cat!("cannot be set on the variable: ", name)));
    }
    let (name, command) = (cx.symbol(name), arguments.get(1).cloned().unwrap_or_default());
    cx.state::<Watches>().0.entry(name).or_default().push(Watch { command, is_running: false });
    cx.watcher = Some(notify);
    cx.watched.insert(name);
    Ok(())
}

fn notify(cx: &mut Context, name: Symbol, access: Access, value: Option<&Value>) {
    fn watch(cx: &mut Context, name: Symbol, position: usize) -> Option<&mut Watch> {
        cx.state::<Watches>().0.get_mut(&name)?.get_mut(position)
    }
    for position in 0..cx.state::<Watches>().0.get(&name).map_or(0, Vec::len) {
        let Some(idle) = watch(cx, name, position).filter(|watch| !watch.is_running) else { continue };
        idle.is_running = true;
        let command = idle.command.clone();
        tell(cx, &command, name, access, value.unwrap_or(Value::empty()));
        if let Some(watch) = watch(cx, name, position) {
            watch.is_running = false;
        }
    }
}

fn tell(cx: &mut Context, command: &Value, name: Symbol, access: Access, value: &Value) {
    let name = cx.model.symbols.name(name).clone();
    let access = match access {
        Access::Read => "READ_ACCESS",
        Access::UnknownRead => "UNKNOWN_READ_ACCESS",
        Access::Modified => "MODIFIED_ACCESS",
        Access::Removed => "REMOVED_ACCESS",
    };
    if command.is_empty() {
        let text = cat!("Variable \"", name, "\" was accessed using ", access, " with value \"", value, "\".");
        let log = Diagnostic { severity: Severity::Log, ..Diagnostic::warning(&cx.backtrace(), text) };
        return cx.report(log);
    }
    let arguments =
        [name, access.into(), value.clone(), cx.value("CMAKE_CURRENT_LIST_FILE"), list::join(cx.file_stack())];
    let arguments = cx.protect_backslashes(command, &arguments).unwrap_or_else(|| arguments.to_vec());
    if Call::quoted(cx, command, arguments.iter().map(Value::bytes)).run(cx).is_err() && !has_told_of_stop(cx) {
        let lead = "Error in cmake code at\nUnknown:0:\nA command failed during the invocation of callback \"";
        cx.report(Diagnostic::bare_error(cat!(lead, command, "\".")));
    }
}
