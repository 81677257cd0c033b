//! The pages of help, from the declarations of commands, modules, policies and diagnostics.

pub mod names;

use std::sync::Arc;

use interpreter::prelude::*;
use interpreter::{Host, Mode};
use model::{Category, Policy};
use serde_json::json;

use crate::session;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Command,
    Module,
    Policy,
    Diagnostic,
}

/// The commands of the language itself, which have no declaration.
#[rustfmt::skip]
pub const FLOW_CONTROL: [(&str, &str); 7] = [
    ("if elseif else endif", "Runs the first branch whose condition holds."),
    ("foreach endforeach", "Runs commands once for each item of a list or a range."),
    ("while endwhile", "Runs commands for as long as a condition holds."),
    ("break continue", "Leaves the innermost loop, or starts its next round."),
    ("function endfunction macro endmacro", "Defines a command. A function has its own scope; a macro runs in its caller's."),
    ("block endblock", "Runs commands in a scope of variables and policies of their own."),
    ("return", "Leaves the current function or file."),
];

impl Subject {
    pub const ALL: [Subject; 4] = [Subject::Command, Subject::Module, Subject::Policy, Subject::Diagnostic];

    /// The singular and the plural.
    pub fn nouns(self) -> (&'static str, &'static str) {
        [("command", "commands"), ("module", "modules"), ("policy", "policies"), ("diagnostic", "diagnostics")]
            [self as usize]
    }

    /// Each name with its page, sorted.
    pub fn pages(self, host: &Arc<dyn Host>) -> Vec<(Value, Value)> {
        let mut bodies: Vec<(Value, Value)> = match self {
            Subject::Command => commands(host),
            Subject::Module => modules::names().map(|name| (name.into(), module(name))).collect(),
            Subject::Policy => Policy::all().map(|policy| (policy.to_string().into(), self::policy(policy))).collect(),
            Subject::Diagnostic => Category::ALL.map(|category| (category.identifier(), diagnostic(category))).into(),
        };
        bodies.sort();
        bodies.dedup_by(|later, earlier| later.0 == earlier.0);
        let page =
            |(name, body): (Value, Value)| (name.clone(), cat!(name, "\n", "-".repeat(name.len()), "\n\n", body, "\n"));
        bodies.into_iter().map(page).collect()
    }
}

fn commands(host: &Arc<dyn Host>) -> Vec<(Value, Value)> {
    let cx = session::start(host.clone(), Mode::Project, Value::EMPTY, Value::EMPTY);
    let describe = |command: &Builtin| {
        let mut body = Value::from(command.help.trim());
        for (position, keyword) in command.keywords().iter().enumerate() {
            body.push(cat!(if position == 0 { "\n\nKeywords:" } else { "" }, "\n  ", keyword));
        }
        (
            command.name.into(),
            cat!(body, if command.scriptable { "" } else { "\n\nFor projects only, not for scripts." }),
        )
    };
    let flow =
        FLOW_CONTROL.iter().flat_map(|&(names, help)| names.split(' ').map(move |name| (name.into(), help.into())));
    cx.builtins().filter(|command| !command.name.starts_with('_')).map(describe).chain(flow).collect()
}

fn module(name: &str) -> Value {
    match name.strip_prefix("Find").filter(|package| !package.starts_with("Package")) {
        Some(package) => cat!("Built into rmake. find_package(", package, ") uses it, and sets ", package, "_FOUND."),
        None => cat!("Built into rmake. include(", name, ") loads it."),
    }
}

fn policy(policy: Policy) -> Value {
    let warning = policy.warning();
    let summary =
        warning.split_once(": ").and_then(|(_, rest)| rest.split_once("  Run \"")).map_or("", |(text, _)| text);
    let choice = if policy < Policy::FIRST_WITH_OLD {
        "It is always NEW."
    } else {
        "cmake_minimum_required() of that version or a later one makes it NEW, and cmake_policy(SET) chooses OLD or NEW."
    };
    cat!(summary, "\n\nCMake ", policy.release(), " introduced this policy. ", choice)
}

fn diagnostic(category: Category) -> Value {
    let name = category.name();
    let parent = category.parent().map(|parent| format!(" The options for {} reach it too.", parent.name()));
    format!(
        "-W{name} shows these warnings, -Wno-{name} hides them, and -Werror={name} makes them errors.{}",
        parent.unwrap_or_default()
    )
    .into()
}

/// What `--version=json-v1` prints.
pub fn version_as_json(program: &str, own_version: &str) -> String {
    let mut version = generator::file_api::release();
    version
        .as_object_mut()
        .into_iter()
        .for_each(|members| members.retain(|name, _| name != "isDirty" && name != "suffix"));
    let description = json!({
        "dependencies": [{ "name": "rmake", "type": "bundled", "version": own_version }],
        "program": { "name": program, "version": version },
        "version": { "major": 1, "minor": 0 },
    });
    format!("{description:#}\n")
}
