//! What a search for an item tells the debug log and the configure log.

use interpreter::prelude::*;

use super::{FindItem, Kind};
use crate::find::events::{Event, SETTINGS};
use crate::find::{library, log};

/// What a search has looked at.
#[derive(Default)]
pub struct Trail {
    pub directories: Vec<Value>,
    /// Directories, each with a name that is not in it.
    pub misses: Vec<(Value, Value)>,
}

impl FindItem {
    pub(super) fn record(&self, cx: &mut Context, kind: Kind, trail: &Trail, found: Option<&Value>) {
        let mut event = Event::default();
        event.string("mode", kind.mode());
        event.string("variable", &self.variable);
        event.string("description", self.declaration(cx, kind).1);
        event.mapping("settings", |event| {
            event.string("SearchFramework", "NEVER");
            event.string("SearchAppBundle", "NEVER");
            event.settings(cx, &self.switches, &SETTINGS);
        });
        event.strings("names", &self.names);
        event.strings("candidate_directories", trail.directories.iter().map(|directory| path::join(directory, "")));
        let shown = |(directory, name): &(Value, Value)| {
            path::join(directory, if kind == Kind::Library { Value::empty() } else { name })
        };
        event.strings("searched_directories", trail.misses.iter().map(shown));
        match found {
            Some(found) => event.string("found", found),
            None => event.flag("found", false),
        }
        event.finish(cx, "find-v1", kind.subject(), None);
    }

    pub(super) fn explain(&self, cx: &mut Context, kind: Kind, trail: &Trail, found: Option<&Value>) {
        let command = cat!("find_", kind.mode());
        let names = list::join_with(self.names.iter().map(|name| cat!("\"", name, "\"")), "\n         ");
        let mut out = Vec::new();
        put!(out, command, " called with the following settings:\n  VAR: ", self.variable, "\n  NAMES: ", names);
        put!(out, "\n  Documentation: ", self.declaration(cx, kind).1, "\n");
        for (heading, plural) in [("Framework", "Frameworks"), ("AppBundle", "AppBundle")] {
            put!(out, "  ", heading, "\n    Only Search ", plural, ": 0\n");
            put!(out, "    Search ", plural, " Last: 0\n    Search ", plural, " First: 0\n");
        }
        if self.switches.uses_defaults() {
            for (name, origin) in SETTINGS {
                put!(out, "  ", name, ": ", text::digit(self.switches.allow(cx, origin)), "\n");
            }
        } else {
            put!(out, "  NO_DEFAULT_PATH Enabled\n");
        }
        put!(out, command, " considered the following locations:\n");
        for (directory, name) in &trail.misses {
            let name = if kind == Kind::Library { library::pattern(cx, name) } else { name.clone() };
            put!(out, "  ", path::join(directory, name), "\n");
        }
        match found {
            Some(found) => put!(out, "The item was found at\n  ", found, "\n"),
            None => put!(out, "The item was not found.\n"),
        }
        log(cx, out);
    }
}
