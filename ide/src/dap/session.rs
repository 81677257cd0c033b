//! One client's requests, breakpoints and steps. Requests are served on the thread that evaluates.

use std::fs::File;
use std::io::Write;
use std::os::unix::net::UnixStream;
use std::sync::mpsc::Receiver;
use std::time::Duration;

use engine::{Host, RealHost};
use interpreter::{Context, Invocation};
use model::{Category, Diagnostic, Location, Severity, Value, path};
use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};

use super::variables::{Node, Nodes};
use crate::framing;

const THREAD: u32 = 1;

/// The names by which clients choose the diagnostics to stop at, with their labels and whether they start chosen.
const FILTERS: [(&str, &str, bool); 6] = [
    ("AUTHOR_WARNING", "Warning (author)", false),
    ("AUTHOR_ERROR", "Error (author)", true),
    ("FATAL_ERROR", "Fatal error", true),
    ("WARNING", "Warning", false),
    ("DEPRECATION_ERROR", "Deprecation error", true),
    ("DEPRECATION_WARNING", "Deprecation warning", false),
];

pub struct Session {
    /// `None` once the client has left.
    stream: Option<UnixStream>,
    inbox: Receiver<Json>,
    log: Option<File>,
    sent: u64,
    /// For each file without links, the id of the breakpoint on each command's line.
    breakpoints: FxHashMap<Value, FxHashMap<u32, u64>>,
    real_paths: FxHashMap<Value, Value>,
    filters: Vec<String>,
    /// Stops at the next command that is at most this deep, for this reason.
    step: Option<(usize, &'static str)>,
    exception: Option<(&'static str, String)>,
    nodes: Nodes,
}

fn real(file: &[u8]) -> Value {
    RealHost.canonicalize(file).unwrap_or_else(|_| file.into())
}

impl Session {
    pub fn new(stream: UnixStream, inbox: Receiver<Json>, log: Option<File>) -> Session {
        let filters = FILTERS.iter().filter(|(.., is_chosen)| *is_chosen).map(|(name, ..)| name.to_string()).collect();
        let (breakpoints, real_paths, step, exception, nodes) = Default::default();
        Session { stream: Some(stream), inbox, log, sent: 0, breakpoints, real_paths, filters, step, exception, nodes }
    }

    fn send(&mut self, mut message: Json) {
        self.sent += 1;
        message["seq"] = self.sent.into();
        self.log.iter_mut().for_each(|log| drop(writeln!(log, "-> {message}")));
        self.stream.take_if(|stream| framing::send(stream, &message).is_err());
    }

    fn tell(&mut self, event: &str, body: Json) {
        self.send(json!({ "type": "event", "event": event, "body": body }));
    }

    /// Serves requests until one lets evaluation go on.
    fn wait(&mut self, cx: Option<&Context>) {
        while self.stream.is_some() {
            match self.inbox.recv() {
                Ok(request) if self.serve(&request, cx) => return,
                Ok(_) => {}
                Err(_) => self.stream = None,
            }
        }
    }

    pub fn prepare(&mut self) {
        self.wait(None);
        self.tell("thread", json!({ "reason": "started", "threadId": THREAD }));
    }

    pub fn finish(&mut self, status: i32) {
        self.tell("thread", json!({ "reason": "exited", "threadId": THREAD }));
        self.tell("exited", json!({ "exitCode": status }));
        self.tell("terminated", json!({}));
        // The client says goodbye, and would take a closed socket for a crash.
        while let Some(request) =
            self.stream.as_ref().and_then(|_| self.inbox.recv_timeout(Duration::from_secs(5)).ok())
        {
            self.serve(&request, None);
        }
    }

    fn stop(&mut self, cx: &Context, mut event: Json) {
        (self.step, event["threadId"], event["allThreadsStopped"]) = (None, THREAD.into(), true.into());
        self.tell("stopped", event);
        self.wait(Some(cx));
        (self.nodes, self.exception) = Default::default();
    }

    pub fn before(&mut self, cx: &Context, call: Invocation) {
        while let Some(request) = self.stream.as_ref().and_then(|_| self.inbox.try_recv().ok()) {
            self.serve(&request, None);
        }
        let file = self.real_paths.entry(call.file().clone()).or_insert_with(|| real(call.file()));
        let hit = self.breakpoints.get(file).and_then(|lines| lines.get(&call.lines().0));
        match (hit, self.step.filter(|(deepest, _)| cx.depth() <= *deepest)) {
            _ if self.stream.is_none() => {}
            (Some(id), _) => self.stop(cx, json!({ "reason": "breakpoint", "hitBreakpointIds": [id] })),
            (None, Some((_, reason))) => self.stop(cx, json!({ "reason": reason })),
            (None, None) => {}
        }
    }

    pub fn reported(&mut self, cx: &Context, diagnostic: &Diagnostic) {
        let is_error = diagnostic.severity == Severity::Error;
        let names = match diagnostic.category {
            None => ["WARNING", "FATAL_ERROR"],
            Some(Category::Deprecated) => ["DEPRECATION_WARNING", "DEPRECATION_ERROR"],
            Some(_) => ["AUTHOR_WARNING", "AUTHOR_ERROR"],
        };
        let (name, text) = (names[usize::from(is_error)], diagnostic.text.to_string());
        if diagnostic.severity != Severity::Log
            && self.stream.is_some()
            && self.filters.iter().any(|chosen| chosen == name)
        {
            self.exception = Some((name, text.clone()));
            self.stop(cx, json!({ "reason": "exception", "description": "Pause on exception", "text": text }));
        }
    }

    /// Answers a request, with a context while evaluation is stopped. Returns whether evaluation may go on.
    fn serve(&mut self, request: &Json, cx: Option<&Context>) -> bool {
        self.log.iter_mut().for_each(|log| drop(writeln!(log, "<- {request}")));
        let command = request["command"].as_str().unwrap_or_default();
        let mut response = json!({ "type": "response", "request_seq": request["seq"], "command": command });
        let answer = self.answer(command, &request["arguments"], cx);
        response["success"] = answer.is_some().into();
        match answer {
            Some(body) => response["body"] = body,
            None => response["message"] = format!("rmake cannot answer this {command} request now.").into(),
        }
        self.send(response);
        match command {
            "initialize" => self.tell("initialized", json!({})),
            "disconnect" => self.stream = None,
            _ => {}
        }
        ["configurationDone", "continue", "next", "stepIn", "stepOut"].contains(&command)
    }

    fn answer(&mut self, command: &str, arguments: &Json, cx: Option<&Context>) -> Option<Json> {
        let call = arguments["frameId"].as_u64().map_or(0, |id| id.saturating_sub(1) as usize);
        self.step = match command {
            "pause" => Some((usize::MAX, "pause")),
            "stepIn" => Some((usize::MAX, "step")),
            "next" => Some((cx?.depth(), "step")),
            "stepOut" => Some((cx?.depth().saturating_sub(1), "step")),
            _ => self.step,
        };
        Some(match command {
            "initialize" => capabilities(),
            "launch" | "attach" | "configurationDone" | "disconnect" | "pause" | "stepIn" | "next" | "stepOut" => {
                json!({})
            }
            "continue" => json!({ "allThreadsContinued": true }),
            "threads" => json!({ "threads": [{ "id": THREAD, "name": "CMake script" }] }),
            "setBreakpoints" => self.set_breakpoints(arguments)?,
            "setExceptionBreakpoints" => {
                self.filters =
                    arguments["filters"].as_array()?.iter().filter_map(|name| Some(name.as_str()?.into())).collect();
                json!({})
            }
            "exceptionInfo" => self
                .exception
                .as_ref()
                .map(|(name, text)| json!({ "exceptionId": name, "description": text, "breakMode": "always" }))?,
            "stackTrace" => {
                let frames: Vec<Json> = cx?.call_stack().iter().enumerate().map(frame).collect();
                json!({ "totalFrames": frames.len(), "stackFrames": frames })
            }
            "scopes" => {
                let reference = cx.map(|_| self.nodes.add(Node::Top(call)))?;
                json!({ "scopes": [{ "name": "Locals", "presentationHint": "locals", "expensive": false, "variablesReference": reference }] })
            }
            "variables" => {
                json!({ "variables": self.nodes.children(cx?, arguments["variablesReference"].as_u64()? as usize)? })
            }
            "evaluate" => {
                let name = arguments["expression"].as_str()?.trim();
                let name = name.strip_prefix("${").and_then(|name| name.strip_suffix('}')).unwrap_or(name);
                let own = cx?.variables_of_call(call).find(|(known, _)| *known == name);
                let value = own.map(|(_, value)| value).or(cx?.cached(name))?;
                json!({ "result": value.to_string(), "type": "string", "variablesReference": 0 })
            }
            _ => return None,
        })
    }

    /// A breakpoint moves to the start of the command that it is in, or to the next one.
    fn set_breakpoints(&mut self, arguments: &Json) -> Option<Json> {
        let file = real(arguments["source"]["path"].as_str()?.as_bytes());
        let source = RealHost.read(&file).unwrap_or_default();
        let (tree, mut lines) = (parser::parse(model::text::without_mark(&source)), FxHashMap::default());
        let last_line = |command: &parser::Command| {
            tree.arguments_of(command).last().map_or(command.line, |argument| argument.line)
        };
        let place = |(position, wanted): (usize, &Json)| {
            let (id, wanted) = (self.sent * 1000 + position as u64, wanted["line"].as_u64().unwrap_or(0));
            let line = tree
                .commands
                .iter()
                .find(|command| u64::from(last_line(command)) >= wanted)
                .map(|command| command.line);
            lines.extend(line.map(|line| (line, id)));
            json!({ "id": id, "verified": line.is_some(), "line": line.map_or(wanted, u64::from), "source": arguments["source"] })
        };
        let placed: Vec<Json> =
            arguments["breakpoints"].as_array().into_iter().flatten().enumerate().map(place).collect();
        self.breakpoints.insert(file, lines);
        Some(json!({ "breakpoints": placed }))
    }
}

fn frame((position, place): (usize, &Location)) -> Json {
    let source = json!({ "name": Value::new(path::name(&place.file)).to_string(), "path": place.file.to_string() });
    json!({ "id": position + 1, "name": place.command.to_string(), "source": source, "line": place.line, "column": 1 })
}

fn capabilities() -> Json {
    let filters =
        FILTERS.map(|(name, label, is_chosen)| json!({ "filter": name, "label": label, "default": is_chosen }));
    let numbers: Vec<u32> = model::CMAKE_VERSION.split('.').filter_map(|number| number.parse().ok()).collect();
    json!({
        "cmakeVersion": { "major": numbers[0], "minor": numbers[1], "patch": numbers[2], "full": model::CMAKE_VERSION },
        "exceptionBreakpointFilters": filters,
        "supportsConfigurationDoneRequest": true,
        "supportsExceptionInfoRequest": true,
        "supportsEvaluateForHovers": true,
    })
}
