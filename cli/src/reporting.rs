//! The options that choose what a run reports.

use engine::{LogLevel, Reporting, Trace, Value, WarningOption};
use model::{ByteSlice, Category, cat, list};

use crate::configure::Request;
use crate::options::{Checked, Row, Taken, Words, add, flag, put, strict, variadic};
use crate::{complain, say};

/// Older options, with the `-W` option that each stands for.
const OLDER: [(&str, &str); 6] = [
    ("dev", "author"),
    ("no-dev", "no-author"),
    ("error=dev", "error=author"),
    ("no-error=dev", "no-error=author"),
    ("--warn-uninitialized", "uninitialized"),
    ("--no-warn-unused-cli", "no-unused-cli"),
];

#[rustfmt::skip]
pub static OPTIONS: &[Row<Request>] = &[
    strict("-W", "[no-][error=]<category>", "Show, hide or fail on a category of warnings.", "-W must be followed with [no-]<name>.",
        warn),
    variadic("--warn-uninitialized --no-warn-unused-cli", "", "", |request, taken, _| warn(request, taken.name.into())),
    flag("--warn-unused-vars", "", |_| {}),
    flag("--check-system-vars", "Look for uninitialized variables outside the project too.", |request| {
        announced(request, "Also check system files when warning about unused and uninitialized variables.").checks_system_files = true;
    }),
    variadic("--log-level --loglevel", "<level>", "ERROR, WARNING, NOTICE, STATUS, VERBOSE, DEBUG or TRACE.", log_level),
    flag("--log-context", "Start messages with CMAKE_MESSAGE_CONTEXT.", |request| of(request).log_context = true),
    strict("--sarif-output", "<file>", "Also write the errors and warnings as SARIF.", "No file specified for --sarif-output",
        |request, file| put(&mut of(request).sarif, file)),
    flag("--debug-output", "Follow each status message with the files that led to it.", |request| {
        announced(request, "Running with debug output on.").shows_callers = true;
    }),
    flag("--debug-trycompile", "Keep the folder of each try_compile().", |request| announced(request, "debug trycompile on").keeps_probes = true),
    flag("--debug-find", "Show where the find commands look.", |request| searching(request, "".into()).searches.everything = true),
    strict("--debug-find-pkg", "<name>,...", "The same, for these packages.", "Provide a package argument for --debug-find-pkg",
        |request, names| {
        searching(request, subjects("package", &names)).searches.packages.extend(listed(&names));
        Ok(())
    }),
    strict("--debug-find-var", "<name>,...", "The same, for these result variables.", "No variable(s) specified for --debug-find-var",
        |request, names| {
        searching(request, subjects("variable", &names)).searches.variables.extend(listed(&names));
        Ok(())
    }),
    flag("--trace", "Print each command as it runs.", |request| tracing(request, ".").expands = false),
    flag("--trace-expand", "The same, with variables expanded.", |request| tracing(request, ", but with variables expanded.").expands = true),
    strict("--trace-format", "<human|json-v1>", "The form of the trace.", "Invalid format specified for --trace-format",
        |request, format| match format.keyword() {
        "human" | "json-v1" => put(&mut tracing(request, " and sets the trace output format.").is_json, format != "human"),
        _ => Err("Invalid format specified for --trace-format. Valid formats are human, json-v1.".into()),
    }),
    strict("--trace-source", "<file>", "Trace only this file; may be repeated.", "No file specified for --trace-source",
        |request, files| {
        tracing(request, ", but output only lines of a specified file. Multiple options are allowed.").sources.extend(files.elements());
        Ok(())
    }),
    strict("--trace-redirect", "<file>", "Write the trace there.", "No file specified for --trace-redirect",
        |request, file| {
        let notice = cat!(" and redirect trace output to a file instead of stderr.\nTrace will be written to ", file);
        put(&mut tracing(request, &notice.to_string()).file, file)
    }),
    strict("--profiling-format", "google-trace", "The form of the profile.", "No format specified for --profiling-format",
        |request, format| put(&mut request.profiling_format, format)),
    strict("--profiling-output", "<file>", "Write the time of each command there.", "No path specified for --profiling-output",
        |request, file| put(&mut of(request).profile, file)),
];

fn of(request: &mut Request) -> &mut Reporting {
    &mut request.configure.settings.reporting
}

fn announced(request: &mut Request, line: impl AsRef<[u8]>) -> &mut Reporting {
    let _ = say(cat!(line.as_ref(), "\n"));
    of(request)
}

fn searching(request: &mut Request, subject: Value) -> &mut Reporting {
    announced(request, cat!("Running with debug output on for the 'find' commands", subject, "."))
}

fn tracing<'a>(request: &'a mut Request, manner: &str) -> &'a mut Trace {
    announced(request, cat!("Put cmake in trace mode", manner)).trace.get_or_insert_default()
}

fn listed(names: &Value) -> impl Iterator<Item = Value> {
    names.split_str(",").map(Value::new)
}

fn subjects(kind: &str, names: &Value) -> Value {
    cat!(" for ", kind, "(s) ", list::join_with(listed(names), " "))
}

fn log_level(request: &mut Request, taken: Taken, words: &mut Words) -> Checked {
    let invalid = cat!("Invalid level specified for ", taken.name);
    put(&mut of(request).log_level, taken.value(words).and_then(|name| LogLevel::parse(&name)).ok_or(invalid)?)
}

pub fn check(request: &Request) -> Checked {
    match (&request.profiling_format, &request.configure.settings.reporting.profile) {
        (Some(_), None) => Err("--profiling-format specified but no --profiling-output!".into()),
        (format, Some(_)) if format.as_ref().is_none_or(|format| format != "google-trace") => {
            Err("Invalid format specified for --profiling-format".into())
        }
        _ => Ok(()),
    }
}

/// Takes what follows `-W`.
fn warn(request: &mut Request, mut text: Value) -> Checked {
    if let Some((old, new)) = OLDER.iter().find(|(old, _)| text == old) {
        complain(cat!("The ", old, " option is deprecated.  Use -W", new, " instead.\n"));
        text = Value::constant(new);
    }
    let (is_negated, text) = text.strip_prefix(b"no-").map_or((false, &text[..]), |rest| (true, rest));
    let (is_error, name) = text.strip_prefix(b"error=").map_or((false, text), |rest| (true, rest));
    let category = Category::ALL.into_iter().find(|category| category.name().as_bytes() == name);
    let category = category.ok_or_else(|| match name {
        [] => "No warning name provided.".into(),
        _ => cat!("The warning category \"", name, "\" is not known."),
    })?;
    add(&mut of(request).warnings, WarningOption::new(category, is_error, !is_negated))
}
