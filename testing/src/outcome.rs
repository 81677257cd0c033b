//! How a test ended.

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime};

use builtins::script::process::ending;
use interpreter::host::Exit;
use model::{Value, cat, list, text};
use pattern::Pattern;

use crate::catalog::Test;
use crate::markup::Markup;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Verdict {
    #[default]
    Passed,
    Failed,
    Timeout,
    Signal(i32),
    /// Something that it needs is missing, or its fixture failed.
    NotRun,
    /// Its program is there, but the system refuses to start it or its environment is invalid.
    BadCommand,
    Skipped,
    Disabled,
}

impl Verdict {
    /// As the summary has it.
    pub fn name(self) -> Value {
        Value::constant(match self {
            Verdict::Passed => "Passed",
            Verdict::Failed => "Failed",
            Verdict::Timeout => "Timeout",
            Verdict::Signal(11) => "SEGFAULT",
            Verdict::Signal(4) => "ILLEGAL",
            Verdict::Signal(8) => "NUMERICAL",
            Verdict::Signal(2) => "INTERRUPT",
            Verdict::Signal(number) => return ending(Exit::Signal(number)).err().unwrap_or_default(),
            Verdict::NotRun => "Not Run",
            Verdict::BadCommand => "BAD_COMMAND",
            Verdict::Skipped => "Skipped",
            Verdict::Disabled => "Disabled",
        })
    }
}

#[derive(Default)]
pub struct Outcome {
    pub verdict: Verdict,
    /// Which pattern decided.
    pub reason: Value,
    /// Why it did not run or was skipped, in a few words.
    pub status: Value,
    pub command: Vec<Value>,
    pub exit: Option<Exit>,
    pub output: Vec<u8>,
    pub markup: Markup,
    pub start: Option<SystemTime>,
    pub time: Duration,
}

impl Outcome {
    pub fn not_run(status: &str, output: impl AsRef<[u8]>) -> Outcome {
        Outcome {
            verdict: Verdict::NotRun,
            status: status.into(),
            output: output.as_ref().to_vec(),
            ..Outcome::default()
        }
    }

    pub fn is_failure(&self) -> bool {
        !matches!(self.verdict, Verdict::Passed | Verdict::Skipped | Verdict::Disabled)
    }

    /// The test's own and those that it has printed, in order and with no repeats.
    pub fn labels(&self, test: &Test) -> BTreeSet<Value> {
        test.list("LABELS").chain(self.markup.labels.iter().cloned()).collect()
    }

    /// Gives the verdict from the exit and the output.
    pub fn judge(&mut self, test: &Test, exit: Exit) {
        (self.exit, self.markup) = (Some(exit), Markup::read(&self.output));
        let code = match exit {
            Exit::Code(code) => code,
            Exit::Signal(signal) => return self.verdict = Verdict::Signal(signal),
            Exit::TimedOut => return self.verdict = Verdict::Timeout,
        };
        let found = |property: &str| {
            test.list(property).find(|source| Pattern::new(source).is_ok_and(|pattern| pattern.is_match(&self.output)))
        };
        let required = list::join_with(test.list("PASS_REGULAR_EXPRESSION").map(|source| cat!(source, "\n")), "");
        let (succeeded, reason) = match (found("FAIL_REGULAR_EXPRESSION"), found("PASS_REGULAR_EXPRESSION")) {
            (Some(source), _) => (false, cat!("Error regular expression found in output. Regex=[", source, "]")),
            (_, Some(source)) => (true, cat!("Required regular expression found. Regex=[", source, "]")),
            _ if required.is_empty() => (code == 0, Value::EMPTY),
            _ => (false, cat!("Required regular expression not found. Regex=[", required, "]")),
        };
        (self.verdict, self.reason, self.status) = if let Some(source) = found("SKIP_REGULAR_EXPRESSION") {
            let reason = cat!("Skip regular expression found in output. Regex=[", source, "]");
            (Verdict::Skipped, reason, "SKIP_REGULAR_EXPRESSION_MATCHED".into())
        } else if text::integer(test.properties.value("SKIP_RETURN_CODE")) == Some(code.into()) {
            (Verdict::Skipped, reason, cat!("SKIP_RETURN_CODE=", code))
        } else if succeeded == test.properties.is_on("WILL_FAIL") {
            (Verdict::Failed, reason, Value::EMPTY)
        } else {
            (Verdict::Passed, reason, Value::EMPTY)
        };
    }
}
