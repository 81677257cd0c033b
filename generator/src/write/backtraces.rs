//! Backtraces as the graph that the File API and ctest's JSON both have.

use model::{Backtrace, Location, OrderedSet, Value, path};
use serde_json::{Value as Json, json};

/// The file, the line, the command and the caller, by their positions.
type Node = (usize, u32, Option<usize>, Option<usize>);

#[derive(Default)]
pub struct BacktraceGraph<'a> {
    /// Files below it are named relative to it.
    top: Option<&'a Value>,
    commands: OrderedSet<Value>,
    files: OrderedSet<Value>,
    nodes: OrderedSet<Node>,
}

impl<'a> BacktraceGraph<'a> {
    pub fn new(top: Option<&'a Value>) -> Self {
        BacktraceGraph { top, ..BacktraceGraph::default() }
    }

    /// The position of the node for the most recent call, unless the backtrace is empty.
    pub fn add(&mut self, origin: &Backtrace) -> Option<usize> {
        let mut calls = Vec::new();
        for call in origin.locations() {
            let file =
                self.top.and_then(|top| path::within(&call.file, top)).map_or_else(|| call.file.clone(), Value::new);
            let command = (!call.command.is_empty()).then(|| self.commands.insert_full(call.command.clone()).0);
            calls.push((self.files.insert_full(file).0, call.line, command));
        }
        calls
            .into_iter()
            .rev()
            .fold(None, |caller, (file, line, command)| Some(self.nodes.insert_full((file, line, command, caller)).0))
    }

    pub fn to_json(&self) -> Json {
        let node = |&(file, line, command, parent): &Node| {
            let line = (line != 0).then_some(if line == Location::DEFERRED { -1 } else { i64::from(line) });
            let members = [
                ("command", command.map(Json::from)),
                ("file", Some(file.into())),
                ("line", line.map(Json::from)),
                ("parent", parent.map(Json::from)),
            ];
            members.into_iter().filter_map(|(name, value)| Some((name, value?))).collect::<Json>()
        };
        let names = |names: &OrderedSet<Value>| names.iter().map(Value::to_string).collect::<Json>();
        json!({ "commands": names(&self.commands), "files": names(&self.files), "nodes": self.nodes.iter().map(node).collect::<Json>() })
    }
}
