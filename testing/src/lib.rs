//! Runs the tests of a build folder, as ctest does.

mod catalog;
mod outcome;
mod report;
mod schedule;
mod selection;

use std::sync::Arc;
use std::time::Duration;

use engine::{Host, Settings};
use interpreter::host::Stream;
use model::{Value, cat, list, path, text};

use crate::report::Report;

/// Names the tests that failed in the last run, one `number:name` a line.
const FAILED_LOG: &str = "Testing/Temporary/LastTestsFailed.log";
/// The exit status when a test fails.
const FAILURE: i32 = 8;

/// When a test runs again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repeat {
    UntilFail,
    UntilPass,
    AfterTimeout,
}

#[derive(Clone, Debug, Default)]
pub struct TestRun {
    /// Empty for the current directory.
    pub directory: Value,
    pub configuration: Option<Value>,
    /// Patterns that a test's name must match, and must not.
    pub names: (Option<Value>, Option<Value>),
    /// Patterns that each some label must match, and patterns that exclude a test when each matches some label.
    pub labels: (Vec<Value>, Vec<Value>),
    pub only_failed: bool,
    pub only_list: bool,
    pub jobs: Option<usize>,
    /// For tests that have none of their own.
    pub timeout: Option<Duration>,
    pub repeat: Option<(Repeat, usize)>,
    pub stop_on_failure: bool,
    pub needs_tests: bool,
    pub verbose: bool,
    pub output_on_failure: bool,
    pub quiet: bool,
    pub settings: Settings,
}

impl TestRun {
    /// Returns the exit status.
    pub fn run(&self, host: &Arc<dyn Host>) -> i32 {
        self.try_run(host).unwrap_or_else(|problem| {
            host.print(Stream::Error, &cat!(problem, "\n"));
            FAILURE
        })
    }

    fn try_run(&self, host: &Arc<dyn Host>) -> Result<i32, Value> {
        let top = path::absolute(&self.directory, &host.current_directory());
        let all = catalog::load(host, &top, self)?;
        let log = path::join(&top, FAILED_LOG);
        let failed_before = self.only_failed.then(|| host.read(&log).unwrap_or_default());
        let chosen = selection::choose(&all, self, failed_before.as_deref())?;
        let report = Report::new(&**host, self, &all, &chosen);
        report.start(&top);
        if self.only_list {
            report.list();
            return Ok(0);
        }
        if chosen.iter().all(|test| test.properties.is_on("DISABLED")) {
            host.print(Stream::Error, b"No tests were found!!!\n");
            return Ok(if self.needs_tests { FAILURE } else { 0 });
        }
        let environment: model::OrderedMap<_, _> = host.environment().into_iter().collect();
        let from_environment =
            environment.get(&b"CTEST_PARALLEL_LEVEL"[..]).and_then(|level| usize::try_from(text::integer(level)?).ok());
        let jobs = match self.jobs.or(from_environment).unwrap_or(1) {
            0 => host.system().cores,
            jobs => jobs,
        };
        let start = host.now();
        let results = schedule::run(&**host, self, &chosen, &environment, jobs, &report);
        report.summary(&results, host.now().duration_since(start).unwrap_or_default());
        let failed: Vec<_> = results
            .iter()
            .filter(|(_, outcome)| outcome.is_failure())
            .map(|(test, _)| cat!(test.number, ":", test.name, "\n"))
            .collect();
        if failed.is_empty() {
            return Ok(0);
        }
        host.update(&log, &list::join_with(failed, ""), None)
            .map_err(|error| cat!("Cannot write ", log, ": ", error.to_string()))?;
        Err("Errors while running CTest".into())
    }
}
