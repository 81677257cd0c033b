//! Starts one test and waits for it.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use builtins::script::forms::reason;
use interpreter::host::{Exit, Process, Redirect, Supervision};
use model::{ByteSlice, Value, cat, list, path, text};
use pattern::Pattern;

use crate::catalog::Test;
use crate::launch;
use crate::outcome::{Outcome, Verdict};
use crate::session::Session;

/// A test that is ready to start.
#[derive(Default)]
pub struct Launch {
    command: Vec<Value>,
    timeout: Option<Duration>,
    /// More variables, such as those that name its resources.
    pub variables: Vec<(Value, Value)>,
    /// The processors that it is kept to, if any.
    pub processors: Vec<usize>,
}

impl Session<'_> {
    /// The test's whole command, or an empty one after saying that its program is not there.
    pub fn command(&self, test: &Test) -> Vec<Value> {
        let configuration = self.run.configuration.as_ref().unwrap_or(Value::empty());
        match launch::find_program(self.host, test, configuration, &self.environment) {
            Ok(program) => [&[program], &test.command[1..], &self.run.extra_arguments].concat(),
            Err(_) if test.command[0] == "NOT_AVAILABLE" => Vec::new(),
            Err(places) => {
                // ctest lists each place with and without the suffix of programs, which is empty here.
                let places = list::join_with(places.iter().flat_map(|place| [place; 2]), "\n");
                self.report.print(cat!(
                    "Could not find executable ",
                    test.command[0],
                    "\nLooked in the following places:\n",
                    places,
                    "\n"
                ));
                Vec::new()
            }
        }
    }

    /// The error is the outcome of a test that cannot start.
    pub fn prepare(&self, test: &Test) -> Result<Launch, Box<Outcome>> {
        if test.is_disabled() {
            return Err(Outcome { verdict: Verdict::Disabled, ..Outcome::not_run("Disabled", "Disabled") }.into());
        }
        if !test.faults.is_empty() {
            let faults = list::join_with(&test.faults, "\n");
            self.report.print(cat!(faults, "\n"));
            return Err(Outcome::not_run("Invalid Test Properties", faults).into());
        }
        let mut launch = Launch { command: self.command(test), ..Launch::default() };
        if let Some(checker) = self.checker.as_ref().filter(|_| !launch.command.is_empty()) {
            checker.wrap(self.host, test, &mut launch.command, &mut launch.variables);
        }
        self.report.describe(test, &launch.command);
        let directory = test.working_directory();
        let absent = test.list("REQUIRED_FILES").find(|file| !self.host.exists(&path::absolute(file, &directory)));
        let (status, problem) = if let Err(error) = self.host.metadata(&directory) {
            (
                "Failed to change working directory",
                cat!("Failed to change working directory to \"", directory, "\": ", reason(&error)),
            )
        } else if let Some(file) = absent {
            ("Required Files Missing", cat!("Unable to find required file: ", file))
        } else if test.command[0] == "NOT_AVAILABLE" {
            (
                "Missing Configuration",
                match &self.run.configuration {
                    Some(name) => cat!("Test not available in configuration \"", name, "\"."),
                    None => "Test not available without configuration.  (Missing \"-C <config>\"?)".into(),
                },
            )
        } else if launch.command.is_empty() {
            ("Unable to find executable", cat!("Unable to find executable: ", test.command[0]))
        } else {
            let limit = test.seconds("TIMEOUT").or(self.default_timeout).filter(|limit| !limit.is_zero());
            launch.timeout = limit.into_iter().chain(self.time_left()).min();
            let seconds = launch.timeout.map_or(10_000_000, |limit| limit.as_secs());
            self.report.detail(|| cat!(test.number, ": Test timeout computed to be: ", seconds, "\n"));
            return Ok(launch);
        };
        self.report.complain(cat!(problem, "\n"));
        Err(Outcome::not_run(status, problem).into())
    }

    pub fn execute(&self, test: &Test, launch: Launch) -> Outcome {
        let refuse = |problem: Value| {
            self.report.complain(cat!(problem, "\n"));
            Outcome { verdict: Verdict::BadCommand, ..Outcome::not_run("Failed to start", problem) }
        };
        let mut environment = match launch::environment(test, &self.environment) {
            Ok(environment) => environment,
            Err(problem) => return refuse(problem),
        };
        launch.variables.into_iter().for_each(|(name, value)| drop(environment.to_mut().insert(name, value)));
        let watch = Watch::new(self, test, launch.timeout);
        let grace = test.seconds("TIMEOUT_SIGNAL_GRACE_PERIOD").unwrap_or(Duration::from_secs(1));
        let supervision = Supervision {
            on_output: &|chunk| watch.take(chunk),
            warning: test.timeout_signal().map(|(_, signal)| (signal, grace)),
            processors: &launch.processors,
        };
        let process = Process {
            directory: Some(test.working_directory()),
            input: None,
            error: Redirect::WithOutput,
            timeout: launch.timeout,
            supervision: Some(&supervision),
            ..Process::new(launch.command.clone(), &environment)
        };
        let start = self.host.now();
        let mut finished = match self.host.run(&process) {
            Ok(finished) => finished,
            Err(error) => {
                let problem =
                    cat!("Process not started\n ", launch.command[0], "\n[", reason(&error).to_lowercase(), "]");
                return refuse(problem);
            }
        };
        let time = self.host.now().duration_since(start).unwrap_or_default();
        // A test lasts until the processes that it has left behind have closed its output too.
        let is_late = watch.deadline.get().is_some_and(|deadline| Instant::now() >= deadline);
        let exit = if is_late { Exit::TimedOut } else { finished.exits.last().copied().unwrap_or(Exit::Code(1)) };
        if finished.output.last().is_some_and(|&last| last != b'\n') {
            finished.output.push(b'\n');
            watch.take(b"\n");
        }
        // Patterns are written for lines that end in a newline alone.
        let output =
            if finished.output.contains(&b'\r') { finished.output.replace("\r\n", "\n") } else { finished.output };
        let mut outcome = Outcome { command: launch.command, output, start: Some(start), time, ..Outcome::default() };
        outcome.judge(test, exit);
        outcome
    }
}

/// Follows a test's output line by line, to show it and to apply `TIMEOUT_AFTER_MATCH`.
struct Watch<'a> {
    session: &'a Session<'a>,
    test: &'a Test,
    patterns: Vec<Pattern>,
    /// The new limit, until a pattern has matched.
    limit: Cell<Option<Duration>>,
    deadline: Cell<Option<Instant>>,
    /// The start of a line whose end has not come.
    pending: RefCell<Vec<u8>>,
}

impl<'a> Watch<'a> {
    fn new(session: &'a Session<'a>, test: &'a Test, timeout: Option<Duration>) -> Self {
        let mut words = test.list("TIMEOUT_AFTER_MATCH");
        let limit =
            words.next().and_then(|seconds| Duration::try_from_secs_f64(text::leading_number(&seconds)?.0).ok());
        let patterns = words.flat_map(|source| Pattern::new(&source)).collect();
        let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout)).into();
        Watch { session, test, patterns, deadline, limit: limit.into(), pending: RefCell::default() }
    }

    fn take(&self, chunk: &[u8]) -> Option<Duration> {
        if !self.session.report.wants_details() && self.limit.get().is_none() {
            return None;
        }
        let (mut pending, number, report) = (self.pending.borrow_mut(), self.test.number, &self.session.report);
        pending.extend_from_slice(chunk);
        let end = pending.len() - chunk.len() + chunk.rfind_byte(b'\n')?;
        let whole: Vec<u8> = pending.drain(..=end).collect();
        report.detail(|| list::join_with(whole.lines().map(|line| cat!(number, ": ", line, "\n")), ""));
        let limit = self.patterns.iter().any(|pattern| pattern.is_match(&whole)).then(|| self.limit.take())??;
        report.detail(|| cat!(number, ": Test timeout changed to ", limit.as_secs(), "\n"));
        self.deadline.set(Instant::now().checked_add(limit));
        Some(limit)
    }
}
