//! Runs one test and judges it.

use std::time::Duration;

use interpreter::Host;
use interpreter::host::{Exit, Process, Redirect};
use model::{ByteSlice, OrderedMap, Value, cat, list, path, text};
use pattern::Pattern;

use crate::TestRun;
use crate::catalog::Test;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Passed,
    Failed,
    Timeout,
    Signal(i32),
    /// It could not be started, or its fixture failed.
    NotRun,
    Skipped,
    Disabled,
}

pub struct Outcome {
    pub verdict: Verdict,
    pub reason: Value,
    pub output: Vec<u8>,
    pub time: Duration,
}

impl Outcome {
    pub fn without_running(verdict: Verdict, output: impl AsRef<[u8]>) -> Outcome {
        Outcome { verdict, reason: Value::EMPTY, output: output.as_ref().to_vec(), time: Duration::ZERO }
    }

    pub fn is_failure(&self) -> bool {
        !matches!(self.verdict, Verdict::Passed | Verdict::Skipped | Verdict::Disabled)
    }
}

fn environment_of(test: &Test, inherited: &OrderedMap<Value, Value>) -> Result<OrderedMap<Value, Value>, Value> {
    let mut environment = inherited.clone();
    for setting in test.list("ENVIRONMENT") {
        match setting.split_once_str("=") {
            Some((name, value)) => environment.insert(name.into(), value.into()),
            None => environment.shift_remove(&setting),
        };
    }
    let before = environment.clone();
    for change in test.list("ENVIRONMENT_MODIFICATION") {
        builtins::script::process::modify_environment(&mut environment, &before, &change)
            .map_err(|_| cat!("Invalid ENVIRONMENT_MODIFICATION: ", change, "\n"))?;
    }
    Ok(environment)
}

pub fn run(host: &dyn Host, run: &TestRun, test: &Test, inherited: &OrderedMap<Value, Value>) -> Outcome {
    if test.properties.is_on("DISABLED") {
        return Outcome::without_running(Verdict::Disabled, "");
    }
    let directory = path::absolute(test.properties.value("WORKING_DIRECTORY"), &test.directory);
    if let Some(file) = test.list("REQUIRED_FILES").find(|file| !host.exists(&path::absolute(file, &directory))) {
        return Outcome::without_running(Verdict::NotRun, cat!("Unable to find required file: ", file, "\n"));
    }
    let environment = match environment_of(test, inherited) {
        Ok(environment) => environment,
        Err(problem) => return Outcome::without_running(Verdict::NotRun, problem),
    };
    // A bare name is a program of the test's own directory before it is one on the path.
    let (mut command, local) = (test.command.clone(), path::absolute(&test.command[0], &test.directory));
    if host.is_file(&local) {
        command[0] = local;
    }
    let own_limit = test.number("TIMEOUT").map(|seconds| Duration::try_from_secs_f64(seconds).unwrap_or_default());
    let timeout = own_limit.or(run.timeout).filter(|limit| !limit.is_zero());
    let process = Process {
        directory: Some(directory),
        error: Redirect::WithOutput,
        timeout,
        ..Process::new(command, &environment)
    };
    let start = host.now();
    match host.run(&process) {
        Err(error) => Outcome::without_running(
            Verdict::NotRun,
            cat!("Unable to run ", test.command[0], ": ", error.to_string(), "\n"),
        ),
        Ok(finished) => {
            let (verdict, reason) =
                judge(test, finished.exits.last().copied().unwrap_or(Exit::Code(1)), &finished.output);
            Outcome {
                verdict,
                reason,
                output: finished.output,
                time: host.now().duration_since(start).unwrap_or_default(),
            }
        }
    }
}

fn judge(test: &Test, exit: Exit, output: &[u8]) -> (Verdict, Value) {
    let code = match exit {
        Exit::Code(code) => code,
        Exit::Signal(signal) => return (Verdict::Signal(signal), Value::EMPTY),
        Exit::TimedOut => return (Verdict::Timeout, Value::EMPTY),
    };
    let found = |property: &str| {
        test.list(property).find(|source| Pattern::new(source).is_ok_and(|pattern| pattern.is_match(output)))
    };
    if found("SKIP_REGULAR_EXPRESSION").is_some()
        || text::integer(test.properties.value("SKIP_RETURN_CODE")) == Some(code.into())
    {
        return (Verdict::Skipped, Value::EMPTY);
    }
    let required = list::join_with(test.list("PASS_REGULAR_EXPRESSION").map(|source| cat!(source, "\n")), "");
    let reason = match found("FAIL_REGULAR_EXPRESSION") {
        Some(source) => cat!("Error regular expression found in output. Regex=[", source, "]"),
        None if !required.is_empty() && found("PASS_REGULAR_EXPRESSION").is_none() => {
            cat!("Required regular expression not found. Regex=[", required, "]")
        }
        None => Value::EMPTY,
    };
    let succeeded = reason.is_empty() && (code == 0 || !required.is_empty());
    if succeeded == test.properties.is_on("WILL_FAIL") {
        (Verdict::Failed, reason)
    } else {
        (Verdict::Passed, Value::EMPTY)
    }
}
