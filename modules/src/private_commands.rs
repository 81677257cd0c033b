//! Commands that only the bundled modules call.

use interpreter::prelude::*;

pub const COMMANDS: &[Builtin] = &[
    Builtin::function("_rmake_load_module", "Runs the bundled module that the current file stands for.", |cx, _| {
        let file = cx.value("CMAKE_CURRENT_LIST_FILE");
        let name = file.rsplit_once_str("/Modules/").and_then(|(_, name)| name.strip_suffix(b".cmake"));
        crate::include(cx, Value::new(name.unwrap_or(&file)).keyword())
    }),
    Builtin::of::<VariablesWithPrefix>("_rmake_variables_with_prefix"),
    Builtin::of::<AskProgram>("_rmake_ask_program"),
];

/// Stores what a program prints about itself, or nothing if it fails. The user's cache remembers the answer.
#[derive(Arguments)]
struct AskProgram {
    #[positional]
    out: Value,
    #[positional]
    command: Vec<Value>,
}

impl Command for AskProgram {
    fn run(self, cx: &mut Context) -> Result {
        let answer = crate::support::remembered_output(cx, self.command);
        cx.set(self.out, answer.unwrap_or_default());
        Ok(())
    }
}

/// Lists the variables and cache entries whose names start in this way, sorted.
#[derive(Arguments)]
struct VariablesWithPrefix {
    #[positional]
    out: Value,
    #[positional]
    prefix: Value,
}

impl Command for VariablesWithPrefix {
    fn run(self, cx: &mut Context) -> Result {
        let is_wanted =
            |&(symbol, name): &(_, &Value)| name.starts_with(&self.prefix) && cx.get_symbol(symbol).is_some();
        let mut names: Vec<&Value> = cx.model.symbols.iter().filter(is_wanted).map(|(_, name)| name).collect();
        names.sort_unstable();
        let names = list::join(names);
        cx.set(self.out, names);
        Ok(())
    }
}
