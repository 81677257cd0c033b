//! `execute_process`.

use std::io::ErrorKind::{QuotaExceeded, ReadOnlyFilesystem, StorageFull};
use std::time::Duration;

use interpreter::host::{Exit, Finished, Process, Redirect, Stream};
use interpreter::prelude::*;
use model::secrets::without_passwords;
use model::{Category, Diagnostic};

use super::environment::{Environment, changed_environment};
use super::forms::{reason, require_values};
use super::paths::{anchored, check_writable};
use super::string::strip_end;

pub const EXECUTE_PROCESS: Builtin = Builtin::function("execute_process", ExecuteProcess::HELP, |cx, arguments| {
    arguments.first().ok_or_else(Error::wrong_count)?;
    ExecuteProcess::parse(arguments)?.run(cx)
});

const TIMED_OUT: &str = "Process terminated due to timeout";

/// Runs programs, each feeding the next.
#[derive(Arguments)]
struct ExecuteProcess {
    command: Vec<Vec<Value>>,
    working_directory: Value,
    timeout: Value,
    result_variable: Value,
    results_variable: Value,
    output_variable: Value,
    error_variable: Value,
    input_file: Value,
    output_file: Value,
    error_file: Value,
    output_quiet: bool,
    error_quiet: bool,
    command_echo: Value,
    output_strip_trailing_whitespace: bool,
    error_strip_trailing_whitespace: bool,
    encoding: Option<Value>,
    environment: Vec<Value>,
    environment_modification: Vec<Value>,
    echo_output_variable: bool,
    echo_error_variable: bool,
    command_error_is_fatal: Value,
    #[missing]
    missing: Vec<Value>,
}

/// An exit code, or the words for any other end.
type Ending = std::result::Result<i32, Value>;

impl Command for ExecuteProcess {
    fn run(self, cx: &mut Context) -> Result {
        self.check(cx)?;
        let fatal = self.fatal_commands(cx)?;
        let changed = self.changed_environment(cx)?;
        let timeout = self.timeout()?;
        self.echo(cx)?;
        let file = |name: &Value| {
            if self.working_directory.is_empty() { name.clone() } else { anchored(name, &self.working_directory) }
        };
        let open = |name: &Value| match cx.host.append(&file(name), b"") {
            Err(error) if matches!(error.kind(), StorageFull | QuotaExceeded | ReadOnlyFilesystem) => {
                Err(Error::usage(cat!("cannot write\n  ", file(name), "\nbecause: ", reason(&error))))
            }
            _ => Ok(()),
        };
        [&self.output_file, &self.error_file].into_iter().filter(|name| !name.is_empty()).try_for_each(open)?;
        let redirect = |name: &Value, variable: &Value, is_quiet: bool, echoes: bool| match () {
            // CMake runs the programs even when it cannot open a file for them.
            _ if !name.is_empty() && cx.host.append(&file(name), b"").is_ok() => Redirect::File(file(name)),
            _ if !name.is_empty() || is_quiet => Redirect::Discard,
            _ if variable.is_empty() => Redirect::Inherit,
            _ if echoes => Redirect::Echo,
            _ => Redirect::Capture,
        };
        let shares_variable = !self.error_variable.is_empty() && self.error_variable == self.output_variable;
        let shares_file = !self.error_file.is_empty() && self.error_file == self.output_file;
        let is_merged = shares_file || shares_variable && self.error_file.is_empty() && self.output_file.is_empty();
        let process = Process {
            supervision: None,
            pipeline: self.command.clone(),
            environment: changed.as_ref().unwrap_or(&cx.environment),
            directory: Some(self.working_directory.clone()).filter(|directory| !directory.is_empty()),
            input: (!self.input_file.is_empty()).then(|| {
                Some(file(&self.input_file)).filter(|file| cx.host.exists(file)).unwrap_or("/dev/null".into())
            }),
            output: redirect(&self.output_file, &self.output_variable, self.output_quiet, self.echo_output_variable),
            error: match is_merged {
                true => Redirect::WithOutput,
                false => redirect(&self.error_file, &self.error_variable, self.error_quiet, self.echo_error_variable),
            },
            timeout,
        };
        let finished = cx.host.run(&process).unwrap_or_else(|error| Finished {
            exits: vec![Exit::Code(127)],
            unstarted: vec![(0, error.to_string())],
            ..Finished::default()
        });
        let endings = endings(&finished);
        if !self.output_variable.is_empty() {
            cx.set(&self.output_variable, tidy_output(finished.output, self.output_strip_trailing_whitespace));
        }
        if !self.error_variable.is_empty() && !shares_variable {
            cx.set(&self.error_variable, tidy_output(finished.error, self.error_strip_trailing_whitespace));
        }
        let words = |ending: &Ending| ending.clone().map_or_else(|text| text, Value::from);
        if let Some(last) = endings.last().filter(|_| !self.result_variable.is_empty()) {
            cx.set(&self.result_variable, words(last));
        }
        if !self.results_variable.is_empty() {
            cx.set(&self.results_variable, list::join(endings.iter().map(words)));
        }
        judge(&fatal, &endings).map_err(|problem| Error::usage(problem).fatal())
    }
}

impl ExecuteProcess {
    fn check(&self, cx: &mut Context) -> Result {
        require_values(&self.missing)?;
        if !self.output_file.is_empty() {
            let refusal = || cat!("attempted to output into a file: ", self.output_file, " into a source directory.");
            check_writable(cx, &self.output_file, refusal)?;
        }
        if self.command.is_empty() {
            return Err(Error::usage(" called with no COMMAND argument."));
        }
        if self.command.iter().any(Vec::is_empty) {
            return Err(Error::usage(" given COMMAND argument with no value."));
        }
        let is_known =
            |name: &&Value| matches!(name.bytes(), b"NONE" | b"AUTO" | b"ANSI" | b"OEM" | b"UTF8" | b"UTF-8");
        if let Some(name) = self.encoding.as_ref().filter(|name| !is_known(name)) {
            cx.warn_about(Category::Author, cat!("ENCODING option given unknown value \"", name, "\".  Ignoring."));
        }
        Ok(())
    }

    fn timeout(&self) -> Result<Option<Duration>> {
        if self.timeout.is_empty() {
            return Ok(None);
        }
        let seconds = text::leading_number(&self.timeout);
        let (seconds, _) =
            seconds.ok_or_else(|| Error::usage(" called with TIMEOUT value that could not be parsed."))?;
        Ok(Duration::try_from_secs_f64(seconds).ok().filter(|timeout| !timeout.is_zero()))
    }

    /// `ANY`, `LAST`, `NONE` or nothing.
    fn fatal_commands(&self, cx: &Context) -> Result<Value> {
        const USUAL: &str = "CMAKE_EXECUTE_PROCESS_COMMAND_ERROR_IS_FATAL";
        let is_known = |choice: &Value| matches!(choice.bytes(), b"" | b"ANY" | b"LAST" | b"NONE");
        if !is_known(&self.command_error_is_fatal) {
            return Err(Error::usage("COMMAND_ERROR_IS_FATAL option can be ANY, LAST or NONE"));
        }
        if [&self.command_error_is_fatal, &self.result_variable, &self.results_variable]
            .iter()
            .any(|given| !given.is_empty())
        {
            return Ok(self.command_error_is_fatal.clone());
        }
        let choice = cx.value(USUAL);
        let invalid =
            || cat!("Using ", USUAL, " with invalid value \"", choice, "\". This variable can be ANY, LAST or NONE");
        if is_known(&choice) { Ok(choice) } else { Err(Error::usage(invalid())) }
    }

    fn echo(&self, cx: &Context) -> Result {
        const USUAL: &str = "CMAKE_EXECUTE_PROCESS_COMMAND_ECHO";
        const EXPECTED: &str = "' expected STDERR|STDOUT|NONE";
        let choice = if self.command_echo.is_empty() { cx.value(USUAL) } else { self.command_echo.clone() };
        let stream = match choice.bytes() {
            b"" | b"NONE" => return Ok(()),
            b"STDOUT" => Stream::Output,
            b"STDERR" => Stream::Error,
            _ if self.command_echo.is_empty() => {
                return Err(Error::message(cat!(USUAL, " set to '", choice, EXPECTED, ".")).fatal());
            }
            _ => return Err(Error::message(cat!(" called with '", choice, EXPECTED, " for COMMAND_ECHO.")).fatal()),
        };
        for words in &self.command {
            cx.host.print(stream, &without_passwords(&cat!("'", list::join_with(words, "' '"), "'\n")));
        }
        Ok(())
    }

    fn changed_environment(&self, cx: &mut Context) -> Result<Option<Environment>> {
        if self.environment.is_empty() && self.environment_modification.is_empty() {
            return Ok(None);
        }
        let changed = changed_environment(&cx.environment, &self.environment, &self.environment_modification);
        changed.map(|changed| Some(changed.into_owned())).map_err(|problem| {
            cx.report(Diagnostic::bare_error(problem));
            Error::usage("unknown error.")
        })
    }
}

fn tidy_output(mut text: Vec<u8>, strips: bool) -> Value {
    if memchr::memchr2(b'\r', 0, &text).is_some() {
        text = text.replace("\r\n", "\n").replace("\0", "");
    }
    if strips {
        text.truncate(strip_end(&text).len());
    }
    text.into()
}

fn endings(finished: &Finished) -> Vec<Ending> {
    if finished.exits.contains(&Exit::TimedOut) {
        return vec![Err(TIMED_OUT.into())];
    }
    let mut endings: Vec<Ending> = finished.exits.iter().map(|&exit| ending(exit)).collect();
    for (position, error) in &finished.unstarted {
        endings[*position] = Err(why_not_started(error));
    }
    endings
}

pub fn why_not_started(error: &str) -> Value {
    reason(&std::io::Error::other(error)).to_lowercase().into()
}

pub fn ending(exit: Exit) -> Ending {
    #[rustfmt::skip]
    const SIGNALS: [&str; 31] = [
        "SIGHUP", "User interrupt", "SIGQUIT", "Illegal instruction", "SIGTRAP", "Subprocess aborted", "Bus error",
        "Floating-point exception", "Subprocess killed", "SIGUSR1", "Segmentation fault", "SIGUSR2", "SIGPIPE", "SIGALRM",
        "Subprocess terminated", "SIGSTKFLT", "SIGCHLD", "SIGCONT", "SIGSTOP", "SIGTSTP", "SIGTTIN", "SIGTTOU", "SIGURG",
        "SIGXCPU", "SIGXFSZ", "SIGVTALRM", "SIGPROF", "SIGWINCH", "SIGPOLL", "SIGPWR", "SIGSYS",
    ];
    match exit {
        Exit::Code(code) => Ok(code),
        Exit::Signal(number @ 1..=31) => Err(SIGNALS[number as usize - 1].into()),
        Exit::Signal(number) => Err(cat!("Signal ", number)),
        Exit::TimedOut => Err(TIMED_OUT.into()),
    }
}

fn judge(fatal: &Value, endings: &[Ending]) -> std::result::Result<(), Value> {
    let describe = |(position, ending): (usize, &Ending)| match ending {
        Ok(0) => None,
        Ok(code) => Some(cat!("  ", position + 1, ": \"Child return code: ", code, "\"\n")),
        Err(text) => Some(cat!("  ", position + 1, ": \"Abnormal exit with child return code: ", text, "\"\n")),
    };
    match (fatal.bytes(), endings) {
        (b"ANY" | b"LAST", [Err(text)]) if text == TIMED_OUT => Err(text.clone()),
        (b"ANY", _) if endings.iter().any(|ending| *ending != Ok(0)) => {
            Err(cat!("failed command indexes:\n", list::join_with(endings.iter().enumerate().filter_map(describe), "")))
        }
        (b"LAST", [.., Err(text)]) => Err(cat!("Abnormal exit: ", text)),
        (b"LAST", [.., Ok(code)]) if *code != 0 => Err("last command failed".into()),
        _ => Ok(()),
    }
}
