//! What a run leaves under `Testing/Temporary`: its log, its failures, and how long tests take.

use std::io::{BufWriter, Write};

use interpreter::host::Sink;
use model::{ByteSlice, OrderedMap, OrderedSet, Value, cat, list, path, put, text};

use crate::catalog::Test;
use crate::outcome::{Outcome, Verdict};
use crate::report::Results;
use crate::session::Session;

pub const LOG: &str = "Testing/Temporary/LastTest.log";
/// Names the tests that last failed, one `number:name` a line.
pub const FAILED_LOG: &str = "Testing/Temporary/LastTestsFailed.log";
const DISABLED_LOG: &str = "Testing/Temporary/LastTestsDisabled.log";
/// The numbers of the tests that have ended, while a run lasts.
const CHECKPOINT: &str = "Testing/Temporary/CTestCheckpoint.txt";
const RULE: &str = "----------------------------------------------------------\n";

/// The files that grow as tests end. A failed write is noted by the file itself.
pub struct Journal {
    log: Option<BufWriter<Box<dyn Sink>>>,
    checkpoint: Option<Box<dyn Sink>>,
    total: usize,
}

impl Journal {
    pub fn open(session: &Session, total: usize, done: &OrderedSet<usize>) -> Journal {
        let (host, failure) = (session.host, &session.report.log_failure);
        let create = |name| {
            let file = path::join(&session.top, name);
            failure
                .note(&file, host.create_directories(path::parent(&file)).and_then(|()| failure.create(host, &file)))
                .ok()
        };
        let mut journal = Journal { log: create(LOG).map(BufWriter::new), checkpoint: create(CHECKPOINT), total };
        done.iter().for_each(|&number| journal.check_off(number));
        journal.write(&cat!("Start testing: ", session.date(session.host.now()), "\n", RULE));
        journal
    }

    /// The tests that an interrupted run has finished.
    pub fn finished_before(session: &Session) -> OrderedSet<usize> {
        let text = session.host.read(&path::join(&session.top, CHECKPOINT)).unwrap_or_default();
        text.lines().filter_map(|line| text::integer(line)?.try_into().ok()).collect()
    }

    fn write(&mut self, text: &[u8]) {
        self.log.iter_mut().for_each(|log| drop(log.write_all(text)));
    }

    fn check_off(&mut self, number: usize) {
        self.checkpoint.iter_mut().for_each(|file| drop(file.write_all(&cat!(number, "\n"))));
    }

    pub fn add(&mut self, session: &Session, test: &Test, outcome: &Outcome, is_last_attempt: bool) {
        let (name, mut out, seconds) = (&test.name, Vec::new(), outcome.time.as_secs());
        for verb in ["Testing", "Test"] {
            put!(out, test.number, "/", self.total, " ", verb, ": ", name, "\n");
        }
        put!(
            out,
            "Command: \"",
            list::join_with(&outcome.command, "\" \""),
            "\"\nDirectory: ",
            test.working_directory(),
            "\n"
        );
        put!(
            out,
            "\"",
            name,
            "\" start time: ",
            outcome.start.map(|start| session.date(start)).unwrap_or_default(),
            "\n"
        );
        put!(out, "Output:\n", RULE, outcome.output, "<end of output>\n");
        put!(out, format!("Test time = {:6.2} sec\n", outcome.time.as_secs_f64()), RULE);
        match (outcome.is_failure(), outcome.reason.is_empty()) {
            (is_failure, true) => put!(out, if is_failure { "Test Failed.\n" } else { "Test Passed.\n" }),
            (is_failure, false) => {
                put!(out, "Test ", if is_failure { "Fail" } else { "Pass" }, " Reason:\n", outcome.reason, "\n")
            }
        }
        put!(out, "\"", name, "\" end time: ", session.date(session.host.now()), "\n\"", name, "\" time elapsed: ");
        put!(out, format!("{:02}:{:02}:{:02}\n", seconds / 3600, seconds / 60 % 60, seconds % 60), RULE, "\n");
        self.write(&out);
        if is_last_attempt {
            self.check_off(test.number);
        }
    }

    pub fn close(mut self, session: &Session, results: &Results) {
        self.write(&cat!("End testing: ", session.date(session.host.now()), "\n"));
        let _ = session.host.remove_file(&path::join(&session.top, CHECKPOINT));
        let is_disabled = |outcome: &Outcome| matches!(outcome.verdict, Verdict::Disabled | Verdict::Skipped);
        for (file, belongs) in [(FAILED_LOG, Outcome::is_failure as fn(&Outcome) -> bool), (DISABLED_LOG, is_disabled)]
        {
            let listed = results.iter().filter(|(_, outcome)| belongs(outcome));
            let lines = list::join_with(listed.map(|(test, _)| cat!(test.number, ":", test.name, "\n")), "");
            if !lines.is_empty() {
                session.record(file.as_bytes(), &lines);
            }
        }
    }
}

/// How often each test has passed with its average time, and which failed last.
#[derive(Default)]
pub struct Costs {
    file: Value,
    times: OrderedMap<Value, (u32, f64)>,
    failed: OrderedSet<Value>,
}

impl Costs {
    pub fn read(session: &Session) -> Costs {
        let name =
            session.configuration.get("CostDataFile").map_or(&b"Testing/Temporary/CTestCostData.txt"[..], |name| name);
        let file = path::absolute(name, &session.top);
        let text = session.host.read(&file).unwrap_or_default();
        let mut lines = text.lines();
        let entry = |line: &[u8]| {
            let mut words = line.rsplitn_str(3, " ");
            let (average, runs) = (text::leading_number(words.next()?)?.0, text::integer(words.next()?)?);
            Some((words.next()?.into(), (runs.try_into().ok()?, average)))
        };
        let times = lines.by_ref().take_while(|line| *line != b"---").filter_map(entry).collect();
        Costs { file, times, failed: lines.map(Value::new).collect() }
    }

    pub fn average(&self, name: &Value) -> Option<f64> {
        self.times.get(name).map(|&(_, average)| average)
    }

    pub fn has_failed(&self, name: &Value) -> bool {
        self.failed.contains(name)
    }

    pub fn save(mut self, session: &Session, results: &Results) {
        let mut out = Vec::new();
        for (test, outcome) in results {
            let (runs, average) = self.times.entry(test.name.clone()).or_default();
            if outcome.verdict == Verdict::Passed {
                *runs = runs.saturating_add(1);
                *average += (outcome.time.as_secs_f64() - *average) / f64::from(*runs);
            }
        }
        self.times.iter().for_each(|(name, (runs, average))| put!(out, name, format!(" {runs} {average:.6}\n")));
        put!(out, "---\n");
        results.iter().filter(|(_, outcome)| outcome.is_failure()).for_each(|(test, _)| put!(out, test.name, "\n"));
        session.record(&self.file, &out);
    }
}
