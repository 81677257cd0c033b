//! One pass over the tests of a build folder, from reading them to the reports.

use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use builtins::script::environment::Environment;
use builtins::script::forms::reason;
use interpreter::Host;
use interpreter::host::{Process, Redirect, Stream};
use jiff::tz::TimeZone;
use model::{ByteSlice, OrderedSet, Value, cat, path, shell, text};

use crate::catalog::{self, Catalog, Test};
use crate::configuration::Configuration;
use crate::memcheck::Checker;
use crate::records::{self, Costs, Journal};
use crate::report::{Report, Results};
use crate::resources::Pool;
use crate::schedule::{self, Plan};
use crate::{Action, Jobs, Listing, TestRun, json, order};

/// The exit status when a test fails, and when one fails under a memory checker.
const FAILURE: i32 = 8;
const MEMORY_FAILURE: i32 = 16;

pub struct Session<'a> {
    pub host: &'a dyn Host,
    pub run: &'a TestRun,
    pub top: Value,
    pub configuration: Configuration,
    /// What every test inherits.
    pub environment: Environment,
    pub report: Report<'a>,
    pub checker: Option<Checker>,
    pub default_timeout: Option<Duration>,
    pub load_limit: Option<usize>,
    pub output_limits: [usize; 2],
    action: Option<Action>,
    stop: Option<SystemTime>,
    zone: TimeZone,
}

/// A failure that is on record has no text.
type Failure = Option<Value>;

/// Returns the exit status.
pub fn run(host: &Arc<dyn Host>, run: &TestRun, action: Option<Action>) -> i32 {
    let mut session = match Session::new(&**host, run, action) {
        Ok(session) => session,
        Err(problem) => {
            host.print(Stream::Error, &cat!(problem, "\n"));
            return 1;
        }
    };
    let (outcome, unwritten) = (session.work(host), session.report.log_failure.get());
    if outcome.is_ok() && unwritten.is_none() {
        return 0;
    }
    let problem = outcome.err().flatten();
    problem.iter().chain(unwritten).for_each(|problem| session.report.complain(cat!(problem, "\n")));
    if !run.display.quiet {
        session.report.complain("Errors while running CTest\n");
    }
    if !run.display.quiet && !run.display.output_on_failure {
        let advice = "Use \"--rerun-failed --output-on-failure\" to re-run the failed cases verbosely.\n";
        session.report.complain(cat!("Output from these tests are in: ", session.top, "/", records::LOG, "\n", advice));
    }
    if action == Some(Action::MemCheck) { MEMORY_FAILURE } else { FAILURE }
}

impl<'a> Session<'a> {
    fn new(host: &'a dyn Host, run: &'a TestRun, action: Option<Action>) -> Result<Self, Value> {
        let here = host.current_directory();
        let top = path::absolute(&run.directory, &here);
        host.metadata(&top)
            .map_err(|error| cat!("Failed to change working directory to \"", top, "\": ", reason(&error)))?;
        let log = run.display.log.as_ref().map(|file| path::absolute(file, &here));
        log.iter().try_for_each(|log| {
            host.update(log, b"", None).map(drop).map_err(|error| cat!("Cannot write ", log, ": ", reason(&error)))
        })?;
        let configuration = Configuration::read(host, &top, &run.overwrites)?;
        let mut environment: Environment = host.environment().into_iter().collect();
        environment.shift_remove(&b"CTEST_RESOURCE_GROUP_COUNT"[..]);
        let marks = if run.is_interactive.unwrap_or(action.is_none()) {
            vec![("CTEST_INTERACTIVE_DEBUG_MODE", "1")]
        } else {
            vec![("DART_TEST_FROM_DART", "1"), ("DASHBOARD_TEST_FROM_CTEST", model::CMAKE_VERSION)]
        };
        environment.extend(marks.into_iter().map(|(name, value)| (name.into(), value.into())));
        environment.extend(run.configuration.iter().map(|name| ("CMAKE_CONFIG_TYPE".into(), name.clone())));
        let number = |name: &str| text::leading_number(configuration.get(name)?).map(|(number, _)| number);
        let (zone, is_checked) = (TimeZone::system(), action == Some(Action::MemCheck));
        Ok(Session {
            report: Report::new(host, run, if is_checked { "MemCheck" } else { "Test" }, log),
            checker: is_checked.then(|| Checker::new(&configuration, &top)).transpose()?,
            default_timeout: run.timeout.or_else(|| Duration::try_from_secs_f64(number("TimeOut")?).ok()),
            load_limit: run.load.or(number("TestLoad").map(|load| load as usize)).filter(|&load| load > 0),
            output_limits: [1024, 300 * 1024],
            stop: run.stop_time.as_ref().map(|time| next_occurrence(time, host.now(), &zone)).transpose()?,
            host,
            run,
            top,
            configuration,
            environment,
            action,
            zone,
        })
    }

    /// A file that only records the run. The tests go on where it cannot be written, and the run then fails.
    pub fn record(&self, name: &[u8], text: &[u8]) {
        let file = path::absolute(name, &self.top);
        self.report.log_failure.note(&file, self.host.update(&file, text, None)).ok();
    }

    pub fn format_time(&self, time: SystemTime, format: &str) -> Value {
        jiff::ZonedDateTime::new(jiff::Timestamp::try_from(time).unwrap_or_default(), self.zone.clone())
            .strftime(format)
            .to_string()
            .into()
    }

    pub fn date(&self, time: SystemTime) -> Value {
        self.format_time(time, "%b %d %H:%M %Z")
    }

    /// Until the stop time.
    pub fn time_left(&self) -> Option<Duration> {
        self.stop.map(|stop| stop.duration_since(self.host.now()).unwrap_or_default())
    }

    fn work(&mut self, host: &Arc<dyn Host>) -> Result<(), Failure> {
        let (run, noun) = (self.run, if self.checker.is_some() { "MEMCHECK" } else { "TEST" });
        self.report.print(cat!(
            if self.checker.is_some() { "Memory check" } else { "Test" },
            " project ",
            self.top,
            "\n"
        ));
        let Catalog { tests: mut all, variables, .. } = catalog::load(host, &self.top, run).ok_or(None)?;
        for (position, outcome) in ["PASSED", "FAILED"].into_iter().enumerate() {
            let custom = text::integer(variables.value(cat!("CTEST_CUSTOM_MAXIMUM_", outcome, "_TEST_OUTPUT_SIZE")));
            let limit = run.display.output_limits[position].or(custom.map(|limit| limit.max(0) as usize));
            self.output_limits[position] = limit.unwrap_or(self.output_limits[position]);
        }
        let ignored = if self.checker.is_some() { "CTEST_CUSTOM_MEMCHECK_IGNORE" } else { "CTEST_CUSTOM_TESTS_IGNORE" };
        run.selection.renumber(&mut all, variables.value(ignored))?;
        let mut chosen = self.choose(&all)?;
        let done = if run.resumes { Journal::finished_before(self) } else { OrderedSet::default() };
        chosen.retain(|test| !done.contains(&test.number));
        self.report.measure(&chosen);
        if let Some(listing) = run.listing {
            match listing {
                Listing::Names => self.report.list(&chosen, |test| self.command(test)),
                Listing::Labels => self.report.list_labels(&chosen),
                Listing::Json => {
                    let text = json::listing(&chosen, &order::predecessors(&chosen), run, |test| self.command(test));
                    self.host.print(Stream::Output, text.as_bytes());
                }
            }
            return Ok(());
        }
        let resource_file = run.resource_file.as_ref().or(variables.non_empty("CTEST_RESOURCE_SPEC_FILE"));
        let pool = resource_file.map(|file| Pool::read(self.host, &path::absolute(file, &self.top))).transpose()?;
        self.run_hooks(variables.value(cat!("CTEST_CUSTOM_PRE_", noun)))?;
        let succeeded = self.run_tests(&chosen, pool, Journal::open(self, all.len(), &done))?;
        self.run_hooks(variables.value(cat!("CTEST_CUSTOM_POST_", noun)))?;
        succeeded.then_some(()).ok_or(None)
    }

    fn run_hooks(&self, commands: &Value) -> Result<(), Value> {
        commands.elements().try_for_each(|command| {
            let process = Process::new(shell::split(&command), &self.environment);
            let process = Process {
                directory: Some(self.top.clone()),
                output: Redirect::Inherit,
                error: Redirect::Inherit,
                ..process
            };
            self.host
                .run(&process)
                .is_ok_and(|finished| finished.succeeded())
                .then_some(())
                .ok_or_else(|| cat!("Problem running command: ", command))
        })
    }

    pub fn jobserver(&self) -> Option<&jobserver::Client> {
        self.run.settings.parallelism.jobserver.as_ref()
    }

    fn jobs(&self) -> usize {
        match self.run.jobs.or_else(|| Jobs::parse(self.environment.get(&b"CTEST_PARALLEL_LEVEL"[..])?)) {
            None => 1,
            Some(Jobs::Count(count)) => count,
            Some(Jobs::Processors) if self.jobserver().is_none() => self.host.system().cores.max(2),
            Some(Jobs::Processors | Jobs::Unlimited) => u32::MAX as usize,
        }
    }

    fn run_tests(&self, chosen: &[&Test], pool: Option<Pool>, mut journal: Journal) -> Result<bool, Value> {
        let (start, jobs, costs, before) =
            (self.host.now(), self.jobs(), Costs::read(self), order::predecessors(chosen));
        let clock = start.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos() as u64;
        let seed = self.run.shuffles.then(|| self.run.seed.unwrap_or(clock));
        self.report.detail(|| "Checking test dependency graph...\nChecking test dependency graph end\n".into());
        seed.iter().for_each(|seed| self.report.detail(|| cat!("Test order random seed: ", seed, "\n")));
        let order = order::order(chosen, &before, (jobs > 1).then_some(&costs), seed)?;
        let outcomes = schedule::run(self, Plan { tests: chosen, before, order, jobs, pool }, &mut journal);
        let results: Vec<_> =
            chosen.iter().zip(outcomes).filter_map(|(&test, outcome)| Some((test, outcome?))).collect();
        let time = self.host.now().duration_since(start).unwrap_or_default();
        journal.close(self, &results);
        costs.save(self, &results);
        let is_empty = chosen.iter().all(|test| test.is_disabled());
        if !is_empty {
            self.report.summary(
                &results,
                time,
                self.configuration.get("LabelsForSubprojects").unwrap_or(Value::empty()),
            );
        } else if self.run.needs_tests != Some(false) {
            self.report.complain("No tests were found!!!\n");
        }
        self.write_reports(&results, start, time);
        let is_complete = results.len() == chosen.len() && !(is_empty && self.run.needs_tests == Some(true));
        Ok(is_complete && !results.iter().any(|(_, outcome)| outcome.is_failure()))
    }

    fn write_reports(&self, results: &Results, start: SystemTime, time: Duration) {
        self.run.display.junit.iter().for_each(|file| self.record(file, self.junit(results, start, time).as_bytes()));
        let Some(action) = self.action else { return };
        let findings = self.checker.as_ref().map(|checker| checker.examine(self.host, &self.report, results));
        // The steps of one day share a folder.
        let now = jiff::Timestamp::try_from(start).unwrap_or_default().strftime("%Y%m%d-%H%M").to_string();
        let earlier = self.host.read(&path::join(&self.top, "Testing/TAG")).unwrap_or_default();
        let tag = earlier
            .lines()
            .next()
            .filter(|tag| tag.len() == now.len() && tag[..9] == now.as_bytes()[..9])
            .unwrap_or(now.as_bytes());
        let model = self.run.model.clone().unwrap_or("Experimental".into());
        self.record(b"Testing/TAG", &cat!(tag, "\n", model, "\n", model, "\n"));
        let name = if action == Action::Test { "Test.xml" } else { "DynamicAnalysis.xml" };
        self.record(
            &cat!("Testing/", tag, "/", name),
            self.dashboard(cat!(tag, "-", model), results, start, findings.as_deref()).as_bytes(),
        );
    }
}

/// When it is next a time of day such as `18:30:00` or `18:30:00 -0400`.
fn next_occurrence(given: &Value, now: SystemTime, zone: &TimeZone) -> Result<SystemTime, Value> {
    let find = || {
        let (time, offset) = given.keyword().trim().split_once(' ').unwrap_or((given.keyword().trim(), ""));
        let zone = match offset {
            "" => zone.clone(),
            "UTC" | "GMT" => TimeZone::UTC,
            _ => TimeZone::fixed(jiff::fmt::strtime::parse("%z", offset).ok()?.offset()?),
        };
        let now = jiff::ZonedDateTime::new(jiff::Timestamp::try_from(now).ok()?, zone);
        let today = now.with().time(jiff::civil::Time::strptime("%H:%M:%S", time).ok()?).build().ok()?;
        if today > now { today } else { today.tomorrow().ok()? }.timestamp().try_into().ok()
    };
    find().ok_or_else(|| cat!("Invalid stop time \"", given, "\". It must be like 18:30:00 or 18:30:00 -0400."))
}
