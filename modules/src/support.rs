//! What modules written in Rust have in common.

use std::time::UNIX_EPOCH;

use builtins::languages::probe::prober;
pub use builtins::languages::true_value as found;
pub(crate) use builtins::{invoke as call, words};
use interpreter::host::{Finished, Process};
use interpreter::prelude::*;
use interpreter::{Host, Mode};
use model::TargetId;
use toolchain::probe::Query;

pub fn status(cx: &mut Context, text: impl Into<Value>) -> Result {
    call!(cx, "message", "STATUS", text.into())
}

/// Runs a `find_*` command for an advanced cache entry, and gives its result.
pub fn search(
    cx: &mut Context,
    command: &str,
    variable: impl AsRef<[u8]>,
    options: Vec<Value>,
) -> Result<Option<Value>> {
    call!(cx, command, Value::new(&variable), options, "OPTIONAL")?;
    cx.mark_advanced(&variable);
    Ok(found(cx, variable))
}

/// Runs a `find_*` command and keeps nothing of it.
pub fn look_up(cx: &mut Context, command: &str, options: Vec<Value>) -> Result<Option<Value>> {
    cx.scoped(|cx| {
        cx.set("_result", "NOTFOUND");
        call!(cx, command, "_result", options, "NO_CACHE", "OPTIONAL")
            .map(|()| found(cx, "_result").map(|file| path::tidy(&file)))
    })
}

/// Adds an imported target with the properties that are not empty, unless the name is taken or this is a script.
/// `kind` is `EXECUTABLE` or a type of library.
pub fn import(
    cx: &mut Context,
    name: impl AsRef<[u8]>,
    kind: &str,
    properties: &[(&str, Value)],
) -> Result<Option<TargetId>> {
    let name = Value::new(name);
    if cx.mode == Mode::Script || cx.model.find_target(cx.directory_id, &name).is_some() {
        return Ok(None);
    }
    match kind {
        "EXECUTABLE" => call!(cx, "add_executable", name, "IMPORTED")?,
        _ => call!(cx, "add_library", name, kind, "IMPORTED")?,
    }
    let target = cx.model.find_target(cx.directory_id, &name).ok_or(Error::REPORTED)?;
    for (property, value) in properties.iter().filter(|(_, value)| !value.is_empty()) {
        cx.model[target].properties.set(*property, value);
    }
    Ok(Some(target))
}

/// The groups of the first match of one of our own patterns.
pub fn capture(cx: &mut Context, pattern: impl AsRef<[u8]>, text: &[u8]) -> Option<Vec<Value>> {
    let captures = cx.patterns.get(pattern.as_ref()).ok()?.search(text, 0)?;
    Some((1..pattern::GROUPS).map(|group| captures.text(group, text).into()).collect())
}

/// What a program prints on both streams, if it succeeds.
pub fn output_of(cx: &Context, words: Vec<Value>) -> Option<Value> {
    printed(cx.host.run(&Process::new(words, &cx.environment)).ok()?)
}

/// Like [`output_of`], for a question whose answer depends only on the program and on what the query names.
/// The user's cache remembers the answer until one of them changes. A script may run anything, so it is always asked.
pub fn remembered_answer(cx: &mut Context, query: Query) -> Option<Value> {
    printed(prober(cx).query_all(&[query], &cx.environment).pop()?)
}

/// Like [`remembered_answer`], for a question about the program itself.
pub fn remembered_output(cx: &mut Context, words: Vec<Value>) -> Option<Value> {
    remembered_answer(cx, Query { words, ..Query::default() })
}

fn printed(finished: Finished) -> Option<Value> {
    finished.succeeded().then(|| [finished.output, finished.error].concat().trim_ascii().into())
}

/// A fresh name beside `destination`, under which to prepare what a rename then puts in its place.
pub fn draft_beside(host: &dyn Host, destination: &[u8]) -> Value {
    let now = host.now().duration_since(UNIX_EPOCH).unwrap_or_default();
    let draft = cat!(destination, ".partial-", std::process::id(), "-", now.subsec_nanos());
    host.remove_if_killed(&draft);
    draft
}

/// Arguments that evaluate to these words.
pub fn bracketed(words: &[Value]) -> Value {
    let bracket = |word: &Value| {
        let fences = (2..).map(|length| "=".repeat(length));
        let fence = fences.into_iter().find(|fence| !word.contains_str(format!("]{fence}"))).unwrap_or_default();
        cat!("[", fence, "[", if word.starts_with(b"\n") { "\n" } else { "" }, word, "]", fence, "]")
    };
    list::join_with(words.iter().map(bracket), " ")
}
