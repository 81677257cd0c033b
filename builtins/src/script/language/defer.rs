//! `cmake_language(DEFER)`.

use std::collections::VecDeque;

use interpreter::prelude::*;
use interpreter::{Call, Deferred};
use model::DirectoryId;

use super::{Words, failed};
use crate::script::string::store;

#[derive(Default)]
struct Defer {
    directory: Option<DirectoryId>,
    id: Option<Value>,
    id_variable: Option<Value>,
}

#[derive(Default)]
struct NextId(u64);

pub(super) fn defer(cx: &mut Context, mut words: Words) -> Result {
    let mut defer = Defer::default();
    let mut word = words.need(cx, "DEFER requires at least one argument")?;
    loop {
        let mut value = |cx: &mut Context, is_repeated: bool, what: &str| {
            if is_repeated {
                return Err(failed(cat!("DEFER given multiple ", word, " arguments")));
            }
            let value = words.need(cx, &format!("DEFER {word} missing {what}"))?;
            if value.is_empty() { Err(failed(cat!("DEFER ", word, " may not be empty"))) } else { Ok(value) }
        };
        match word.keyword() {
            "CALL" => {
                let name = words.callee(cx, true)?;
                return defer.schedule(cx, words.into_call(&name)?);
            }
            query @ ("CANCEL_CALL" | "GET_CALL_IDS" | "GET_CALL") => {
                return words.rest(cx).and_then(|words| defer.query(cx, query, &words));
            }
            "DIRECTORY" => {
                let given = value(cx, defer.directory.is_some(), "value")?;
                defer.directory = Some(find_directory(cx, &cx.source_path(&given))?);
            }
            "ID" => {
                let id = value(cx, defer.id.is_some(), "value")?;
                if id[0].is_ascii_uppercase() {
                    return Err(failed("DEFER ID may not start in A-Z."));
                }
                defer.id = Some(id);
            }
            "ID_VAR" => defer.id_variable = Some(value(cx, defer.id_variable.is_some(), "variable name")?),
            _ => return Err(failed(cat!("DEFER unknown option:\n  ", word))),
        }
        word = words.need(cx, "DEFER must be followed by a CALL argument")?;
    }
}

fn find_directory(cx: &Context, path: &Value) -> Result<DirectoryId> {
    let found =
        cx.model.directory_ids().find(|&id| cx.model[id].source_dir == *path || cx.model[id].binary_dir == *path);
    found.ok_or_else(|| {
        failed(cat!("DEFER DIRECTORY:\n  ", path, "\nis not known.  It may not have been processed yet."))
    })
}

impl Defer {
    fn calls<'a>(&self, cx: &'a mut Context, refusal: &[u8]) -> Result<&'a mut VecDeque<Deferred>> {
        let directory = self.directory.unwrap_or(cx.directory_id);
        let name = cx.model[directory].binary_dir.clone();
        cx.deferred(directory)
            .ok_or_else(|| failed(cat!("DEFER ", refusal, " directory:\n  ", name, "\nat this time.")))
    }

    fn schedule(self, cx: &mut Context, call: Call) -> Result {
        let id = self.id.clone().unwrap_or_else(|| {
            let NextId(next) = cx.state();
            *next += 1;
            cat!("__", *next - 1)
        });
        if let Some(name) = &self.id_variable {
            cx.set(name, &id);
        }
        self.calls(cx, b"CALL may not be scheduled in")?.push_back(Deferred { id, call });
        Ok(())
    }

    fn query(self, cx: &mut Context, query: &str, words: &[Value]) -> Result {
        let refuse = |problem: &[u8]| Err(failed(cat!("DEFER ", query, " ", problem)));
        if self.id.is_some() || self.id_variable.is_some() {
            return refuse(b"does not accept ID or ID_VAR.");
        }
        let is_keyword = |id: &&Value| id.first().is_some_and(u8::is_ascii_uppercase);
        let ids = if query == "GET_CALL" { &words[..words.len().min(1)] } else { words };
        let closed = cat!(query, if query == "CANCEL_CALL" { " may not update" } else { " may not access" });
        match (query, words, ids.iter().find(is_keyword)) {
            ("GET_CALL_IDS", [out], _) => {
                let ids = list::join(self.calls(cx, &closed)?.iter().map(|deferred| &deferred.id));
                store(cx, out, ids)
            }
            ("GET_CALL", [], _) => refuse(b"missing id"),
            ("GET_CALL_IDS", [], _) | ("GET_CALL", [_], _) => refuse(b"missing output variable"),
            ("GET_CALL_IDS", ..) | ("GET_CALL", [_, _, _, ..], _) => refuse(b"given too many arguments"),
            (.., Some(keyword)) => {
                refuse(&cat!("unknown argument:\n ", if query == "GET_CALL" { "" } else { " " }, keyword))
            }
            ("GET_CALL", [id, _], _) if id.is_empty() => refuse(b"id may not be empty"),
            ("GET_CALL", [id, out], _) => {
                let found = self.calls(cx, &closed)?.iter().find(|deferred| deferred.id == *id);
                let words = found.map(|deferred| list::join(deferred.call.words()));
                store(cx, out, words.unwrap_or_default())
            }
            _ if ids.is_empty() => Ok(()),
            _ => self.calls(cx, &closed).map(|calls| calls.retain(|deferred| !ids.contains(&deferred.id))),
        }
    }
}
