//! Prints a run in ctest's layout, which other tools parse.

use std::collections::BTreeMap;
use std::time::Duration;

use interpreter::Host;
use interpreter::host::Stream;
use model::{ByteSlice, OrderedSet, Value, cat, list, shell};

use crate::TestRun;
use crate::catalog::Test;
use crate::outcome::{Outcome, Verdict};

pub struct Report<'a> {
    host: &'a dyn Host,
    run: &'a TestRun,
    chosen: &'a [&'a Test],
    /// The widths of a test's number, of the count of finished tests, and of a name.
    widths: (usize, usize, usize),
}

/// A verdict as a test's own line has it, and as the summary does.
fn words(verdict: Verdict) -> (&'static str, &'static str) {
    match verdict {
        Verdict::Passed => ("   Passed  ", "Passed"),
        Verdict::Failed => ("***Failed  ", "Failed"),
        Verdict::Timeout => ("***Timeout ", "Timeout"),
        Verdict::Signal(11) => ("***Exception: SegFault", "SEGFAULT"),
        Verdict::Signal(4) => ("***Exception: Illegal", "ILLEGAL"),
        Verdict::Signal(8) => ("***Exception: Numerical", "NUMERICAL"),
        Verdict::Signal(2) => ("***Exception: Interrupt", "INTERRUPT"),
        Verdict::Signal(6) => ("Subprocess aborted***Exception: ", "Subprocess aborted"),
        Verdict::Signal(_) => ("Subprocess killed***Exception: ", "Subprocess killed"),
        Verdict::NotRun => ("***Not Run ", "Not Run"),
        Verdict::Skipped => ("***Skipped ", "Skipped"),
        Verdict::Disabled => ("***Not Run (Disabled) ", "Disabled"),
    }
}

impl<'a> Report<'a> {
    pub fn new(host: &'a dyn Host, run: &'a TestRun, all: &[Test], chosen: &'a [&'a Test]) -> Self {
        let longest = chosen.iter().map(|test| test.name.len()).fold(30, usize::max);
        Report { host, run, chosen, widths: (all.len().to_string().len(), chosen.len().to_string().len(), longest) }
    }

    fn print(&self, text: impl AsRef<[u8]>) {
        if !self.run.quiet {
            self.host.print(Stream::Output, text.as_ref());
        }
    }

    pub fn start(&self, top: &Value) {
        self.print(cat!("Test project ", top, "\n"));
    }

    fn title(&self, test: &Test) -> Value {
        cat!(format!("Test {:>1$}: ", format!("#{}", test.number), self.widths.0 + 1), test.name)
    }

    pub fn list(&self) {
        self.chosen.iter().for_each(|test| self.print(cat!("  ", self.title(test), "\n")));
        self.print(cat!("\nTotal Tests: ", self.chosen.len(), "\n"));
    }

    pub fn begin(&self, test: &Test) {
        self.print(cat!(
            format!("{:>2$} {:>3$}: ", "Start", test.number, 2 * self.widths.1 + 7, self.widths.0),
            test.name,
            "\n"
        ));
        if self.run.verbose {
            self.print(cat!(
                "\n",
                test.number,
                ": Test command: ",
                list::join_with(test.command.iter().map(|word| shell::word(word)), " "),
                "\n"
            ));
        }
    }

    /// `count` is how many tests have finished, unless this one runs again.
    pub fn end(&self, test: &Test, outcome: &Outcome, count: Option<usize>) {
        if self.run.verbose {
            self.print(list::join_with(outcome.output.lines().map(|line| cat!(test.number, ": ", line, "\n")), ""));
        }
        let progress = count.map(|count| format!("{count}/{}", self.chosen.len())).unwrap_or_default();
        let (dots, seconds) =
            (".".repeat(self.widths.2 + 3 - test.name.len()), format!("{:6.2} sec\n", outcome.time.as_secs_f64()));
        self.print(cat!(
            format!("{progress:>0$} ", 2 * self.widths.1 + 1),
            self.title(test),
            " ",
            dots,
            words(outcome.verdict).0,
            outcome.reason,
            seconds
        ));
        if outcome.is_failure()
            && !self.run.verbose
            && (self.run.output_on_failure || outcome.verdict == Verdict::NotRun)
        {
            self.print(cat!(outcome.output, "\n"));
        }
    }

    pub fn summary(&self, results: &[(&Test, Outcome)], time: Duration) {
        let counted = results.iter().filter(|(_, outcome)| outcome.verdict != Verdict::Disabled).count();
        let failed = results.iter().filter(|(_, outcome)| outcome.is_failure()).count();
        let percent = (100.0 * (counted - failed) as f64 / counted.max(1) as f64).round().min(99.0);
        self.print(match failed {
            0 => format!("\n100% tests passed out of {counted}\n"),
            _ => format!("\n{percent}% tests passed, {failed} tests failed out of {counted}\n"),
        });
        self.label_times(results);
        self.print(format!("\nTotal Test time (real) = {:6.2} sec\n", time.as_secs_f64()));
        for (heading, is_failure) in [("did not run", false), ("FAILED", true)] {
            let listed = results
                .iter()
                .filter(|(_, outcome)| outcome.verdict != Verdict::Passed && outcome.is_failure() == is_failure);
            let lines = list::join_with(
                listed.map(|(test, outcome)| {
                    cat!(format!("\t{:3} - ", test.number), test.name, " (", words(outcome.verdict).1, ")\n")
                }),
                "",
            );
            if !lines.is_empty() {
                self.print(cat!("\nThe following tests ", heading, ":\n", lines));
            }
        }
    }

    fn label_times(&self, results: &[(&Test, Outcome)]) {
        let mut labels = BTreeMap::<Value, (f64, usize)>::new();
        for (test, outcome) in results {
            for label in test.list("LABELS").collect::<OrderedSet<_>>() {
                let (time, count) = labels.entry(label).or_default();
                (*time, *count) =
                    (*time + outcome.time.as_secs_f64() * test.number("PROCESSORS").unwrap_or(1.0), *count + 1);
            }
        }
        let Some(width) = labels.keys().map(|label| label.len() + 3).max() else { return };
        self.print("\nLabel Time Summary:\n");
        for (label, (time, count)) in labels {
            self.print(cat!(
                label,
                " ".repeat(width - label.len()),
                format!(" = {time:6.2} sec*proc ({count} test{})\n", if count == 1 { "" } else { "s" })
            ));
        }
    }
}
