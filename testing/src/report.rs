//! Prints a run in ctest's layout, which other tools parse.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;
use std::time::Duration;

use engine::LogFailure;
use interpreter::Host;
use interpreter::host::Stream;
use model::{Value, cat, list, put};

use crate::catalog::Test;
use crate::outcome::{Outcome, Verdict};
use crate::{Display, Listing, TestRun, launch};

pub type Results<'a> = [(&'a Test, Outcome)];

#[derive(Default)]
struct Layout {
    count: usize,
    count_width: usize,
    number_width: usize,
    name_width: usize,
}

pub struct Report<'a> {
    host: &'a dyn Host,
    display: &'a Display,
    is_quiet: bool,
    /// Whether patterns chose the tests by name.
    is_filtered: bool,
    /// `Test` or `MemCheck`.
    noun: &'static str,
    log: Option<Value>,
    pub log_failure: LogFailure,
    layout: OnceLock<Layout>,
}

#[derive(Clone, Copy)]
enum Color {
    Red = 31,
    Green,
    Yellow,
    Blue,
}

/// Clears the line on which progress is shown.
const ERASE: &str = "\r\x1b[K";

impl<'a> Report<'a> {
    pub fn new(host: &'a dyn Host, run: &'a TestRun, noun: &'static str, log: Option<Value>) -> Self {
        let is_quiet = run.display.quiet || run.listing == Some(Listing::Json);
        Report {
            host,
            display: &run.display,
            is_quiet,
            is_filtered: run.selection.names != (None, None),
            noun,
            log,
            log_failure: LogFailure::default(),
            layout: OnceLock::new(),
        }
    }

    fn write(&self, stream: Stream, is_shown: bool, text: &[u8]) {
        if is_shown {
            self.host.print(stream, text);
        }
        self.log.iter().for_each(|log| drop(self.log_failure.note(log, self.host.append(log, text))));
    }

    fn colored(&self, color: Color, text: impl Into<Value>) -> Value {
        match self.host.shows_color(Stream::Output) && self.log.is_none() {
            true => cat!("\x1b[0;", color as u32, "m", text.into(), "\x1b[0;0m"),
            false => text.into(),
        }
    }

    pub fn print(&self, text: impl AsRef<[u8]>) {
        self.write(Stream::Output, !self.is_quiet, text.as_ref());
    }

    pub fn complain(&self, text: impl AsRef<[u8]>) {
        self.write(Stream::Error, true, text.as_ref());
    }

    pub fn wants_details(&self) -> bool {
        self.display.verbose || self.log.is_some()
    }

    /// What only `-V` and the log have.
    pub fn detail(&self, text: impl FnOnce() -> Value) {
        if self.wants_details() {
            self.write(Stream::Output, self.display.verbose && !self.is_quiet, &text());
        }
    }

    pub fn measure(&self, chosen: &[&Test]) {
        let digits = |number: usize| number.to_string().len();
        let longest = chosen.iter().map(|test| test.name.len()).fold(30, usize::max);
        self.layout.get_or_init(|| Layout {
            count: chosen.len(),
            count_width: digits(chosen.len()),
            number_width: digits(chosen.iter().map(|test| test.number).max().unwrap_or(0)),
            name_width: self.display.name_width.map_or(longest, |width| width.min(1 << 12)),
        });
    }

    fn layout(&self) -> &Layout {
        self.layout.get_or_init(Layout::default)
    }

    fn title(&self, test: &Test) -> Value {
        cat!(self.noun, format!(" {:>1$}: ", format!("#{}", test.number), self.layout().number_width + 1))
    }

    /// A name and the dots that lead from it to the verdict.
    pub fn leader(&self, test: &Test) -> Value {
        let mut leader = cat!(test.name, " ").to_vec();
        leader.resize(self.layout().name_width + 4, b'.');
        leader.into()
    }

    pub fn list(&self, chosen: &[&Test], command: impl Fn(&Test) -> Vec<Value>) {
        for test in chosen {
            self.describe(test, &command(test));
            if let Some(labels) = Some(test.sorted("LABELS")).filter(|labels| !labels.is_empty()) {
                self.detail(|| cat!("Labels: ", list::join_with(labels, " "), "\n"));
            }
            self.print(cat!(
                "  ",
                self.title(test),
                test.name,
                if test.is_disabled() { " (Disabled)" } else { "" },
                "\n"
            ));
        }
        self.print(cat!("\nTotal Tests: ", chosen.len(), "\n"));
    }

    pub fn list_labels(&self, chosen: &[&Test]) {
        let labels: BTreeSet<_> = chosen.iter().flat_map(|test| test.list("LABELS")).collect();
        self.print(if labels.is_empty() { "No Labels Exist\n" } else { "All Labels:\n" });
        labels.iter().for_each(|label| self.print(cat!("  ", label, "\n")));
    }

    fn shows_progress(&self) -> bool {
        self.display.progress && !self.display.verbose && !self.is_quiet
    }

    pub fn begin(&self, test: &Test, finished: usize) {
        let Layout { count, count_width, number_width, .. } = self.layout();
        self.detail(|| cat!("test ", test.number, "\n"));
        if self.shows_progress() {
            return self
                .host
                .print(Stream::Output, &cat!(ERASE, finished + 1, "/", count, " ", self.title(test), test.name));
        }
        self.print(cat!(
            format!("{:>2$} {:>number_width$}: ", "Start", test.number, 2 * count_width + 7),
            test.name,
            "\n"
        ));
    }

    pub fn describe(&self, test: &Test, command: &[Value]) {
        self.detail(|| {
            let (number, mut out) = (test.number, Vec::new());
            put!(out, "\n", number, ": ", self.noun, " command: ", launch::shown(command), "\n");
            put!(out, number, ": Working Directory: ", test.working_directory(), "\n");
            for (property, heading) in
                [("ENVIRONMENT", "variables"), ("ENVIRONMENT_MODIFICATION", "variable modifications")]
            {
                for (position, setting) in test.list(property).enumerate() {
                    if position == 0 {
                        put!(out, number, ": Environment ", heading, ": \n");
                    }
                    put!(out, number, ":  ", setting, "\n");
                }
            }
            out.into()
        });
    }

    /// `count` is how many tests have finished, unless this attempt is not counted.
    pub fn end(&self, test: &Test, outcome: &Outcome, count: Option<usize>) {
        if self.shows_progress() {
            self.host.print(Stream::Output, ERASE.as_bytes());
            if outcome.verdict == Verdict::Passed {
                return;
            }
        }
        let verdict = match outcome.verdict {
            Verdict::Passed => "   Passed  ".into(),
            Verdict::Failed => cat!("***Failed  ", outcome.reason),
            Verdict::Timeout => {
                cat!("***Timeout ", test.timeout_signal().map(|(name, _)| cat!("(", name, ") ")).unwrap_or_default())
            }
            Verdict::Signal(11) => "***Exception: SegFault".into(),
            Verdict::Signal(4) => "***Exception: Illegal".into(),
            Verdict::Signal(8) => "***Exception: Numerical".into(),
            Verdict::Signal(2) => "***Exception: Interrupt".into(),
            Verdict::Signal(_) => cat!(outcome.verdict.name(), "***Exception: "),
            Verdict::Disabled => "***Not Run (Disabled) ".into(),
            Verdict::NotRun | Verdict::BadCommand => "***Not Run ".into(),
            Verdict::Skipped => "***Skipped ".into(),
        };
        let progress = count.map(|count| format!("{count}/{}", self.layout().count)).unwrap_or_default();
        let progress = format!("{progress:>0$} ", 2 * self.layout().count_width + 1);
        self.print(cat!(
            progress,
            self.title(test),
            self.leader(test),
            verdict,
            format!("{:6.2} sec\n", outcome.time.as_secs_f64())
        ));
        if outcome.is_failure() && outcome.exit.is_some() && self.display.output_on_failure {
            self.print(cat!(outcome.output, "\n"));
        }
    }

    pub fn summary(&self, results: &Results, time: Duration, subprojects: &Value) {
        let passed = results.iter().filter(|(_, outcome)| outcome.verdict == Verdict::Passed);
        if self.is_filtered && passed.clone().next().is_some() {
            self.detail(|| {
                cat!(
                    "\nThe following tests passed:\n",
                    list::join_with(passed.map(|(test, _)| cat!("\t", test.name, "\n")), "")
                )
            });
        }
        let counted = results.iter().filter(|(_, outcome)| outcome.verdict != Verdict::Disabled).count();
        let failed = results.iter().filter(|(_, outcome)| outcome.is_failure()).count();
        let percent = (100.0 * (counted - failed) as f64 / counted.max(1) as f64).round().min(99.0);
        let score = match failed {
            0 => self.colored(Color::Green, "100% tests passed"),
            _ => cat!(format!("{percent}% tests passed, "), self.colored(Color::Red, cat!(failed, " tests failed"))),
        };
        self.print(cat!("\n", score, " out of ", counted, "\n"));
        self.label_times("Subproject", results, |label| {
            !self.display.hides_subproject_summary && subprojects.has_element(label)
        });
        self.label_times("Label", results, |label| {
            !self.display.hides_label_summary && !subprojects.has_element(label)
        });
        self.print(format!("\nTotal Test time (real) = {:6.2} sec\n", time.as_secs_f64()));
        for (heading, is_failure) in [("did not run", false), ("FAILED", true)] {
            let listed = results
                .iter()
                .filter(|(_, outcome)| outcome.verdict != Verdict::Passed && outcome.is_failure() == is_failure);
            let line = |(test, outcome): &(&Test, Outcome)| {
                let (name, labels) =
                    (cat!(test.name, " (", outcome.verdict.name(), ")"), list::join_with(outcome.labels(test), " "));
                let gap = " ".repeat(50usize.saturating_sub(name.len()).max(1));
                let labels = if is_failure && !labels.is_empty() { cat!(gap, labels) } else { Value::EMPTY };
                let color = match outcome.verdict {
                    _ if !is_failure => Color::Blue,
                    Verdict::NotRun => Color::Yellow,
                    _ => Color::Red,
                };
                cat!("\t", self.colored(color, cat!(format!("{:3} - ", test.number), name)), labels, "\n")
            };
            let lines = list::join_with(listed.map(line), "");
            if !lines.is_empty() {
                self.print(cat!("\nThe following tests ", heading, ":\n", lines));
            }
        }
    }

    fn label_times(&self, heading: &str, results: &Results, is_wanted: impl Fn(&Value) -> bool) {
        let mut labels = BTreeMap::<Value, (f64, usize)>::new();
        for (test, outcome) in results {
            for label in outcome.labels(test).into_iter().filter(&is_wanted) {
                let (time, count) = labels.entry(label).or_default();
                (*time, *count) = (*time + outcome.time.as_secs_f64() * test.processors() as f64, *count + 1);
            }
        }
        let Some(width) = labels.keys().map(|label| label.len() + 3).max() else { return };
        self.print(cat!("\n", heading, " Time Summary:\n"));
        for (label, (time, count)) in labels {
            let times = format!(" = {time:6.2} sec*proc ({count} test{})\n", if count == 1 { "" } else { "s" });
            self.print(cat!(label, " ".repeat(width - label.len()), times));
        }
    }
}
