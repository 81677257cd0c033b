//! Runs the tests of a build folder, as ctest does.

#![warn(clippy::unwrap_used, clippy::expect_used)]

mod build_and_test;
mod catalog;
mod configuration;
mod discovery;
mod execute;
mod json;
mod launch;
mod markup;
mod memcheck;
mod order;
mod outcome;
mod records;
mod report;
mod resources;
mod schedule;
mod selection;
mod session;
mod tokens;
mod xml;

use std::sync::Arc;
use std::time::Duration;

pub use build_and_test::BuildAndTest;
use engine::{Host, Settings};
use model::Value;
pub use selection::Selection;

/// When a test runs again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repeat {
    UntilFail,
    UntilPass,
    AfterTimeout,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Jobs {
    Count(usize),
    /// As many as there are processors, and at least two.
    Processors,
    Unlimited,
}

impl Jobs {
    pub fn parse(level: &[u8]) -> Option<Jobs> {
        match str::from_utf8(level).ok()?.trim() {
            "" => Some(Jobs::Processors),
            count => count.parse().ok().map(|count| if count == 0 { Jobs::Unlimited } else { Jobs::Count(count) }),
        }
    }
}

/// What to print instead of running tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listing {
    Names,
    Json,
    Labels,
}

/// A step of a dashboard that rtest takes. Each leaves an XML file under `Testing`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Test,
    MemCheck,
}

/// Which part of a long output a report drops.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Truncation {
    #[default]
    Tail,
    Middle,
    Head,
}

#[derive(Clone, Debug, Default)]
pub struct Display {
    pub verbose: bool,
    pub output_on_failure: bool,
    pub quiet: bool,
    /// Shows one line that changes, for a terminal.
    pub progress: bool,
    pub hides_label_summary: bool,
    pub hides_subproject_summary: bool,
    pub name_width: Option<usize>,
    /// A file that gets all that is printed.
    pub log: Option<Value>,
    pub junit: Option<Value>,
    /// How many bytes the XML reports keep of the output of a test that passed, and of one that failed.
    pub output_limits: [Option<usize>; 2],
    pub truncation: Truncation,
}

#[derive(Clone, Debug, Default)]
pub struct TestRun {
    /// Empty for the current directory.
    pub directory: Value,
    pub configuration: Option<Value>,
    pub selection: Selection,
    pub listing: Option<Listing>,
    pub actions: Vec<Action>,
    /// The kind of dashboard that the XML files name.
    pub model: Option<Value>,
    /// `Name=value` settings that replace those of `DartConfiguration.tcl`.
    pub overwrites: Vec<Value>,
    pub jobs: Option<Jobs>,
    /// No test starts that would take the system's load above this.
    pub load: Option<usize>,
    pub resource_file: Option<Value>,
    /// For tests that have none of their own.
    pub timeout: Option<Duration>,
    /// A time of day after which no test runs.
    pub stop_time: Option<Value>,
    pub repeat: Option<(Repeat, usize)>,
    pub shuffles: bool,
    pub seed: Option<u64>,
    pub stop_on_failure: bool,
    /// Leaves out the tests that an interrupted run has finished.
    pub resumes: bool,
    /// Whether it is an error, or nothing at all, that there is no test. `None` only says so.
    pub needs_tests: Option<bool>,
    pub is_interactive: Option<bool>,
    /// Added to the command of every test.
    pub extra_arguments: Vec<Value>,
    pub display: Display,
    pub settings: Settings,
}

impl TestRun {
    /// Returns the exit status.
    pub fn run(&self, host: &Arc<dyn Host>) -> i32 {
        if self.actions.is_empty() {
            return session::run(host, self, None);
        }
        self.actions.iter().fold(0, |status, &action| status | session::run(host, self, Some(action)))
    }
}
