//! `cmake_language`. The arguments of a call that it makes are evaluated by that call, so it expands its own one by one.

mod defer;

use std::collections::VecDeque;

use interpreter::prelude::*;
use interpreter::{Call, Invocation, Mode};

use super::message::LogLevel;
use super::string::store;
use crate::find::package::DependencyProvider;

pub const CMAKE_LANGUAGE: Builtin =
    Builtin::function("cmake_language", "Calls, evaluates and defers commands.", |cx, arguments| {
        Call::verbatim(cx, &"cmake_language".into(), arguments.iter().map(Value::bytes)).run(cx)
    })
    .with_shortcut(|cx, call| Some(cmake_language(cx, Words { call, position: 0, ready: VecDeque::new() })));

fn failed(text: impl Into<Value>) -> Error {
    Error::usage(text).fatal()
}

struct Words<'a> {
    call: Invocation<'a>,
    /// The first argument that is not expanded.
    position: usize,
    ready: VecDeque<Value>,
}

impl Words<'_> {
    fn next(&mut self, cx: &mut Context) -> Result<Option<Value>> {
        while self.ready.is_empty() && self.position < self.call.arguments.len() {
            self.position += 1;
            cx.with_arguments(self.call, self.position - 1..self.position, |_, words| {
                self.ready.extend(words.drain(..));
                Ok(())
            })?;
        }
        Ok(self.ready.pop_front())
    }

    fn need(&mut self, cx: &mut Context, missing: &str) -> Result<Value> {
        self.next(cx)?.ok_or_else(|| failed(missing))
    }

    fn rest(self, cx: &mut Context) -> Result<Vec<Value>> {
        let mut words = self.ready.into();
        cx.expand(self.call, self.position..self.call.arguments.len(), &mut words)?;
        Ok(words)
    }

    /// The name of the command to call, which leaves only that command's arguments.
    fn callee(&mut self, cx: &mut Context, is_deferred: bool) -> Result<Value> {
        let name = self.need(cx, "CALL missing command name")?;
        if !self.ready.is_empty() {
            return Err(failed("CALL command's arguments must be literal"));
        }
        let lower = name.lower();
        let is_jump = lower == "break" || lower == "continue" || lower == "return" && !is_deferred;
        if interpreter::is_flow_control(&lower) && !is_jump {
            return Err(failed(cat!("invalid command specified: ", name)));
        }
        Ok(name)
    }

    fn into_call(self, name: &Value) -> Result<Call> {
        Call::from_tail(self.call, name, self.position..self.call.arguments.len())
    }
}

fn cmake_language(cx: &mut Context, mut words: Words) -> Result {
    match words.need(cx, "called with incorrect number of arguments")?.bytes() {
        b"CALL" => {
            let name = words.callee(cx, false)?;
            if interpreter::is_flow_control(&name.lower()) || name.lower() == "cmake_language" || cx.is_observed() {
                return words.into_call(&name)?.run(cx);
            }
            let call = words.call;
            cx.with_arguments(call, words.position..call.arguments.len(), |cx, arguments| {
                cx.call_here(&name, arguments)
            })
        }
        b"DEFER" => defer::defer(cx, words),
        b"EVAL" => words.rest(cx).and_then(|words| evaluate(cx, &words)),
        b"EXIT" => words.need(cx, "EXIT requires one argument").and_then(|code| exit(cx, &code)),
        b"GET_MESSAGE_LOG_LEVEL" => match &words.rest(cx)?[..] {
            [out] => {
                let level = LogLevel::current(cx);
                store(cx, out, level.name())
            }
            _ => Err(failed("sub-command GET_MESSAGE_LOG_LEVEL expects exactly one argument")),
        },
        b"GET_EXPERIMENTAL_FEATURE_ENABLED" => words.rest(cx).and_then(|words| experiment(cx, &words)),
        b"TRACE" => words.rest(cx).and_then(|words| trace(cx, &words)),
        b"SET_DEPENDENCY_PROVIDER" => Provider::parse(&words.rest(cx)?).map_err(Error::fatal)?.run(cx),
        _ => Err(failed("called with unknown meta-operation")),
    }
}

fn evaluate(cx: &mut Context, words: &[Value]) -> Result {
    match words.iter().position(|word| word == "CODE") {
        Some(0) => {}
        Some(_) => return Err(failed("called with unsupported arguments between EVAL and CODE arguments")),
        None if words.is_empty() => return Err(Error::wrong_count().fatal()),
        None => return Err(failed("called without CODE argument")),
    }
    // Each level of a recursion makes the name longer, and a backtrace has them all.
    const LONGEST_NAME: usize = 8 << 10;
    let place = cx.location();
    let name = if place.file.len() < LONGEST_NAME { cat!(place.file, ":", place.line, ":EVAL") } else { place.file };
    cx.evaluate_text(&name, &limits::join(&words[1..], b" ")?, false)
}

fn exit(cx: &mut Context, code: &Value) -> Result {
    if cx.mode != Mode::Script {
        return Err(failed("EXIT can be used only in SCRIPT mode"));
    }
    let number = text::integer(code);
    Err(cx.exit(number.ok_or_else(|| failed(cat!("EXIT requires one integral argument, got \"", code, "\"")))? as i32))
}

/// Each experimental feature of CMake, with the variable that turns it on.
const EXPERIMENTS: [(&str, &str); 6] = [
    ("CxxImportStd", "CMAKE_EXPERIMENTAL_CXX_IMPORT_STD"),
    ("ExportBuildDatabase", "CMAKE_EXPERIMENTAL_EXPORT_BUILD_DATABASE"),
    ("ExportPackageDependencies", "CMAKE_EXPERIMENTAL_EXPORT_PACKAGE_DEPENDENCIES"),
    ("GenerateSbom", "CMAKE_EXPERIMENTAL_GENERATE_SBOM"),
    ("MappedPackageInfo", "CMAKE_EXPERIMENTAL_MAPPED_PACKAGE_INFO"),
    ("Rust", "CMAKE_EXPERIMENTAL_RUST"),
];

fn experiment(cx: &mut Context, words: &[Value]) -> Result {
    let [name, out] = words else {
        return Err(failed("sub-command GET_EXPERIMENTAL_FEATURE_ENABLED expects exactly two arguments"));
    };
    match EXPERIMENTS.iter().find(|(known, _)| name == known) {
        None => Err(failed(cat!("Experimental feature name \"", name, "\" does not exist."))),
        Some((_, gate)) if cx.non_empty(gate).is_some() => {
            Err(Error::unimplemented(cat!("the experimental feature ", name)))
        }
        Some(_) => store(cx, out, "FALSE"),
    }
}

fn trace(cx: &mut Context, words: &[Value]) -> Result {
    let (switch, options) = words.split_first().ok_or_else(|| failed("TRACE missing a boolean value"))?;
    let request = match (text::is_on(switch), options) {
        (false, []) => None,
        (false, _) => return Err(failed("TRACE OFF given too many arguments")),
        (true, []) => Some(false),
        (true, [option]) if option == "EXPAND" => Some(true),
        (true, [option]) => return Err(failed(cat!("TRACE ON given an invalid argument ", option))),
        (true, _) => return Err(failed("TRACE ON given too many arguments")),
    };
    if let Some(expands) = request {
        cx.with_tracer(|tracer| tracer.requests.push(expands));
        return Ok(());
    }
    let closed = cx.with_tracer(|tracer| tracer.requests.pop());
    closed.map(drop).ok_or_else(|| failed("TRACE OFF request without a corresponding TRACE ON"))
}

#[derive(Arguments)]
#[arguments(unknown = "Unrecognized keyword: \"{}\"")]
struct Provider {
    #[positional]
    command: Option<Value>,
    supported_methods: Vec<Value>,
}

impl Command for Provider {
    fn run(self, cx: &mut Context) -> Result {
        let (command, methods) = (self.command.unwrap_or_default(), self.supported_methods);
        if !cx.state::<DependencyProvider>().may_change {
            return Err(failed(
                "Dependency providers can only be set as part of the first call to project(). More specifically, \
                 cmake_language(SET_DEPENDENCY_PROVIDER) can only be called while the first project() command processes \
                 files listed in CMAKE_PROJECT_TOP_LEVEL_INCLUDES.",
            ));
        }
        let is_known =
            |method: &&Value| matches!(method.bytes(), b"FIND_PACKAGE" | b"FETCHCONTENT_MAKEAVAILABLE_SERIAL");
        match (command.is_empty(), methods.is_empty(), methods.iter().find(|method| !is_known(method))) {
            (true, false, _) => {
                return Err(failed("Must specify a non-empty command name when provider methods are given"));
            }
            (false, ..) if !cx.has_command(&command) => {
                return Err(failed(cat!("Command \"", command, "\" is not a defined command")));
            }
            (false, true, _) => return Err(failed("Must specify at least one provider method")),
            (.., Some(method)) => return Err(failed(cat!("Unknown dependency provider method \"", method, "\""))),
            _ => {}
        }
        let provider = cx.state::<DependencyProvider>();
        (provider.command, provider.methods) = (command, methods);
        Ok(())
    }
}
