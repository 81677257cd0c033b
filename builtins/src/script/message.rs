//! `message`.

use interpreter::host::Stream;
use interpreter::prelude::*;
use model::Category;

use super::forms::concatenate;

pub const MESSAGE: Builtin = Builtin::function("message", "Prints a message, a warning or an error.", message)
    .with_words(|| {
        "FATAL_ERROR SEND_ERROR WARNING AUTHOR_WARNING DEPRECATION NOTICE STATUS VERBOSE DEBUG TRACE"
            .split(' ')
            .collect()
    });

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LogLevel {
    Error,
    Warning,
    Notice,
    Status,
    Verbose,
    Debug,
    Trace,
}

impl LogLevel {
    const NAMES: [(LogLevel, &str); 7] = [
        (LogLevel::Error, "ERROR"),
        (LogLevel::Warning, "WARNING"),
        (LogLevel::Notice, "NOTICE"),
        (LogLevel::Status, "STATUS"),
        (LogLevel::Verbose, "VERBOSE"),
        (LogLevel::Debug, "DEBUG"),
        (LogLevel::Trace, "TRACE"),
    ];

    /// In any letter case.
    pub fn parse(name: &[u8]) -> Option<LogLevel> {
        Self::NAMES.iter().find(|(_, known)| name.eq_ignore_ascii_case(known.as_bytes())).map(|&(level, _)| level)
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }

    /// The command line's level, or else the variable's.
    pub fn current(cx: &mut Context) -> LogLevel {
        let chosen = cx.state::<Logging>().level;
        chosen.or_else(|| LogLevel::parse(cx.get("CMAKE_MESSAGE_LOG_LEVEL")?)).unwrap_or(LogLevel::Status)
    }
}

/// Kept in [`Context::state`].
#[derive(Default)]
pub struct Logging {
    /// From `--log-level`.
    pub level: Option<LogLevel>,
    /// From `--log-context`.
    pub shows_context: bool,
    /// From `--debug-output`.
    pub shows_callers: bool,
    /// What `CHECK_START` has opened.
    pub(super) checks: Vec<Value>,
}

fn message(cx: &mut Context, arguments: &[Value]) -> Result {
    let (first, rest) = arguments.split_first().ok_or_else(Error::wrong_count)?;
    let mode = first.keyword();
    let (level, words) = match mode {
        "FATAL_ERROR" | "SEND_ERROR" => (LogLevel::Error, rest),
        "AUTHOR_WARNING" | "DEPRECATION" | "WARNING" => (LogLevel::Warning, rest),
        "CHECK_START" | "CHECK_PASS" | "CHECK_FAIL" | "STATUS" => (LogLevel::Status, rest),
        "VERBOSE" => (LogLevel::Verbose, rest),
        "DEBUG" => (LogLevel::Debug, rest),
        "TRACE" => (LogLevel::Trace, rest),
        "NOTICE" => (LogLevel::Notice, rest),
        "CONFIGURE_LOG" => return super::configure_log::log_message(cx, &concatenate(rest)),
        _ => (LogLevel::Notice, arguments),
    };
    let category = match mode {
        "AUTHOR_WARNING" => Some(Category::Author),
        "DEPRECATION" => Some(Category::Deprecated),
        _ => None,
    };
    if level > LogLevel::current(cx) && !category.is_some_and(|category| cx.is_error(category)) {
        return Ok(());
    }
    let text = concatenate(words);
    match (mode, category) {
        (_, Some(category)) => cx.warn_about(category, text),
        ("FATAL_ERROR", _) => return Err(Error::message(text).fatal()),
        ("SEND_ERROR", _) => cx.error(text),
        ("WARNING", _) => cx.warn(text),
        ("CHECK_START", _) => {
            print(cx, level, &text);
            cx.state::<Logging>().checks.push(text);
        }
        ("CHECK_PASS" | "CHECK_FAIL", _) => match cx.state::<Logging>().checks.pop() {
            Some(check) => print(cx, level, &cat!(check, " - ", text)),
            None => cx.warn_about(Category::Author, cat!("Ignored ", mode, " without CHECK_START")),
        },
        _ => print(cx, level, &text),
    }
    Ok(())
}

fn print(cx: &mut Context, level: LogLevel, text: &[u8]) {
    let mut indent = Vec::new();
    if cx.state::<Logging>().shows_context || cx.is_on("CMAKE_MESSAGE_CONTEXT_SHOW") {
        let context = list::join_with(cx.elements("CMAKE_MESSAGE_CONTEXT"), ".");
        if !context.is_empty() {
            put!(indent, "[", context, "] ");
        }
    }
    cx.elements("CMAKE_MESSAGE_INDENT").iter().for_each(|part| put!(indent, part));
    let (stream, lead) = if level == LogLevel::Notice { (Stream::Error, "") } else { (Stream::Output, "-- ") };
    let line = if indent.is_empty() {
        cat!(lead, text, "\n")
    } else {
        cat!(lead, indent, text.replace("\n", cat!("\n", indent)), "\n")
    };
    cx.host.print(stream, &line);
    if stream == Stream::Output && cx.state::<Logging>().shows_callers {
        let files: Vec<_> = cx.file_stack().collect();
        let numbered = files.iter().enumerate().rev().map(|(position, file)| cat!("[", position + 1, "]\t", file));
        cx.host.print(stream, &cat!("   Called from: ", list::join_with(numbered, "\n                "), "\n"));
    }
}
