//! Decides which tests run when: after what they depend on, and within the jobs, locks and resources that are free.

use std::collections::BTreeSet;
use std::sync::mpsc;
use std::time::Duration;

use model::{ByteSlice, OrderedSet, Value, cat, list, path, text};

use crate::Repeat;
use crate::catalog::Test;
use crate::execute::Launch;
use crate::order::Predecessor;
use crate::outcome::{Outcome, Verdict};
use crate::records::Journal;
use crate::resources::{self, Holding, Pool};
use crate::session::Session;
use crate::tokens::Tokens;

pub struct Plan<'a> {
    pub tests: &'a [&'a Test],
    pub before: Vec<Vec<Predecessor>>,
    pub order: Vec<usize>,
    pub jobs: usize,
    pub pool: Option<Pool>,
}

#[derive(Default)]
struct Progress {
    outcome: Option<Outcome>,
    attempts: usize,
    /// How many of its predecessors have not ended.
    waits_for: usize,
    followers: Vec<usize>,
    /// Its place in the order.
    rank: usize,
    holding: Holding,
    processors: Vec<usize>,
}

enum Event {
    /// Of the test at this position.
    Ended(usize, Box<Outcome>),
    Token(jobserver::Acquired),
}

struct Scheduler<'a> {
    session: &'a Session<'a>,
    plan: Plan<'a>,
    journal: &'a mut Journal,
    progress: Vec<Progress>,
    /// The ranks of the tests whose predecessors have ended.
    ready: BTreeSet<usize>,
    locks: OrderedSet<Value>,
    free_processors: Vec<usize>,
    /// The jobs that running tests take.
    used: usize,
    running: usize,
    tokens: Option<Tokens>,
    finished: usize,
    is_stopped: bool,
}

/// The outcome of each test that had its turn, in the order of the tests.
pub fn run<'a>(session: &'a Session<'a>, plan: Plan<'a>, journal: &'a mut Journal) -> Vec<Option<Outcome>> {
    let mut progress: Vec<Progress> = plan.tests.iter().map(|_| Progress::default()).collect();
    for (rank, &position) in plan.order.iter().enumerate() {
        (progress[position].rank, progress[position].waits_for) = (rank, plan.before[position].len());
        plan.before[position].iter().for_each(|other| progress[other.position].followers.push(position));
    }
    let ready = progress.iter().filter(|progress| progress.waits_for == 0).map(|progress| progress.rank).collect();
    let is_bound = plan.tests.iter().any(|test| test.properties.is_on("PROCESSOR_AFFINITY"));
    let free_processors = if is_bound { allowed_processors(session) } else { Vec::new() };
    let locks = OrderedSet::default();
    let mut scheduler = Scheduler {
        session,
        plan,
        journal,
        progress,
        ready,
        locks,
        free_processors,
        used: 0,
        running: 0,
        tokens: None,
        finished: 0,
        is_stopped: false,
    };
    scheduler.run();
    scheduler.progress.into_iter().map(|progress| progress.outcome).collect()
}

fn allowed_processors(session: &Session) -> Vec<usize> {
    let status = session.host.read(b"/proc/self/status").unwrap_or_default();
    let ranges =
        status.lines().find_map(|line| line.strip_prefix(b"Cpus_allowed_list:")?.to_str().ok()).unwrap_or_default();
    let range = |range: &str| {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        Some(first.parse().ok()?..=last.parse().ok()?)
    };
    ranges.trim().split(',').filter_map(range).flatten().collect()
}

impl Scheduler<'_> {
    fn run(&mut self) {
        let (session, (sender, events)) = (self.session, mpsc::channel());
        let (server, courier) = (session.jobserver().filter(|_| self.plan.jobs > 1), sender.clone());
        self.tokens =
            server.and_then(|server| Tokens::new(server, move |token| drop(courier.send(Event::Token(token)))));
        std::thread::scope(|scope| {
            loop {
                let mut headroom = session.load_limit.map(|limit| limit.saturating_sub(self.system_load()));
                while let Some(position) = self.next(headroom) {
                    let test = self.plan.tests[position];
                    headroom = headroom.map(|room| room.saturating_sub(self.weight(test)));
                    match self.start(position) {
                        Err(outcome) => self.finish(position, *outcome),
                        Ok(launch) if self.plan.jobs == 1 => self.finish(position, session.execute(test, launch)),
                        Ok(launch) => {
                            let sender = sender.clone();
                            let work =
                                move || sender.send(Event::Ended(position, session.execute(test, launch).into())).ok();
                            if let Err(error) = std::thread::Builder::new().spawn_scoped(scope, work) {
                                self.finish(position, Outcome::not_run("Failed to start", error.to_string()));
                            }
                        }
                    }
                }
                self.tokens.iter_mut().for_each(|tokens| tokens.return_spare(self.running));
                let event = match session.load_limit.filter(|_| !self.is_stopped && !self.ready.is_empty()) {
                    None if self.running == 0 => break,
                    None => events.recv().ok(),
                    Some(limit) => {
                        self.mention_load(limit);
                        // The load may fall with no test ending.
                        events.recv_timeout(Duration::from_secs(1)).ok()
                    }
                };
                match (event, &mut self.tokens) {
                    (Some(Event::Ended(position, outcome)), _) => self.finish(position, *outcome),
                    (Some(Event::Token(token)), Some(tokens)) => tokens.receive(token),
                    _ => {}
                }
            }
        });
        self.tokens = None;
    }

    fn mention_load(&self, limit: usize) {
        if self.running == 0 {
            let load = || cat!("System Load: ", self.system_load(), ", Max Allowed Load: ", limit);
            self.session.report.detail(|| cat!("***** WAITING, ", load(), "*****\n"));
        }
    }

    fn system_load(&self) -> usize {
        let averages = self.session.host.read(b"/proc/loadavg").unwrap_or_default();
        text::leading_number(&averages).map_or(0, |(load, _)| load.ceil() as usize)
    }

    fn weight(&self, test: &Test) -> usize {
        test.processors().min(self.plan.jobs)
    }

    fn share(&self, test: &Test) -> usize {
        if test.properties.is_on("RUN_SERIAL") { self.plan.jobs } else { self.weight(test) }
    }

    /// Takes the first ready test for which there is room, with its resources.
    fn next(&mut self, headroom: Option<usize>) -> Option<usize> {
        if !self.is_stopped && !self.ready.is_empty() && self.session.time_left().is_some_and(|left| left.is_zero()) {
            self.session.report.complain("The stop time has been passed. Stopping all tests.\n");
            self.is_stopped = true;
        }
        if self.is_stopped || self.used >= self.plan.jobs || headroom == Some(0) {
            return None;
        }
        if self.ready.is_empty() || self.tokens.as_mut().is_some_and(|tokens| !tokens.allow(self.running)) {
            return None;
        }
        let mut pool = self.plan.pool.take();
        let admit = |&rank: &usize| {
            let test = self.plan.tests[self.plan.order[rank]];
            // A test that needs more than the whole limit would otherwise wait for ever.
            let is_light = headroom.is_none_or(|room| {
                self.weight(test) <= room || self.used == 0 && Some(self.weight(test)) >= self.session.load_limit
            });
            let fits = is_light
                && self.share(test) <= self.plan.jobs - self.used
                && test.list("RESOURCE_LOCK").all(|lock| !self.locks.contains(&lock));
            let groups =
                fits.then(|| resources::groups(test.properties.value("RESOURCE_GROUPS")).unwrap_or_default())?;
            let Some(pool) = &mut pool else { return Some((rank, Holding::default())) };
            Some((rank, pool.take(&groups).ok().or_else(|| pool.shortage(&groups).map(|_| Holding::default()))?))
        };
        let admitted = self.ready.iter().find_map(admit);
        self.plan.pool = pool;
        let (rank, holding) = admitted?;
        let position = self.plan.order[rank];
        self.ready.remove(&rank);
        self.progress[position].holding = holding;
        self.running += 1;
        self.used += self.share(self.plan.tests[position]);
        self.locks.extend(self.plan.tests[position].list("RESOURCE_LOCK"));
        if self.plan.tests[position].properties.is_on("PROCESSOR_AFFINITY") {
            let count = self.weight(self.plan.tests[position]).min(self.free_processors.len());
            self.progress[position].processors = self.free_processors.drain(..count).collect();
        }
        Some(position)
    }

    fn start(&mut self, position: usize) -> Result<Launch, Box<Outcome>> {
        let (test, report) = (self.plan.tests[position], &self.session.report);
        self.progress[position].attempts += 1;
        report.begin(test, self.finished);
        let refuse = |status: &str, text: Value| {
            report.print(cat!(text, "\n"));
            Err(Outcome::not_run(status, text).into())
        };
        let has_failed = |other: &&Predecessor| {
            other.is_needed && self.progress[other.position].outcome.as_ref().is_some_and(Outcome::is_failure)
        };
        let failed: BTreeSet<_> = self.plan.before[position]
            .iter()
            .filter(has_failed)
            .map(|other| &self.plan.tests[other.position].name)
            .collect();
        if !failed.is_empty() && !test.is_disabled() {
            return refuse(
                "Fixture dependency failed",
                cat!("Failed test dependencies: ", list::join_with(failed, " ")),
            );
        }
        let groups = resources::groups(test.properties.value("RESOURCE_GROUPS")).unwrap_or_default();
        let pool = self.plan.pool.as_ref().filter(|_| !test.is_disabled());
        if let Some((pool, shortage)) = pool.and_then(|pool| Some((pool, pool.shortage(&groups)?))) {
            let text = cat!(
                "Insufficient resources for test ",
                test.name,
                ":\n\n",
                shortage,
                "\nResource spec file:\n\n  ",
                pool.file,
                "\n"
            );
            report.complain(&text);
            return Err(Outcome::not_run("Insufficient resources", text).into());
        }
        let mut launch = self.session.prepare(test)?;
        launch
            .variables
            .extend(pool.into_iter().flat_map(|pool| pool.variables(&self.progress[position].holding, groups.len())));
        launch.processors = self.progress[position].processors.clone();
        Ok(launch)
    }

    fn finish(&mut self, position: usize, mut outcome: Outcome) {
        let (test, run) = (self.plan.tests[position], self.session.run);
        self.running -= 1;
        self.used -= self.share(test);
        test.list("RESOURCE_LOCK").for_each(|lock| _ = self.locks.swap_remove(&lock));
        self.adopt_specification(test, &mut outcome);
        let progress = &mut self.progress[position];
        self.free_processors.append(&mut progress.processors);
        self.plan.pool.iter_mut().for_each(|pool| pool.give_back(&std::mem::take(&mut progress.holding)));
        let (mode, most) = run.repeat.unwrap_or((Repeat::UntilFail, 1));
        let is_repeated = progress.attempts < most
            && match mode {
                Repeat::UntilFail => outcome.verdict == Verdict::Passed,
                Repeat::UntilPass => outcome.is_failure() && outcome.verdict != Verdict::NotRun,
                Repeat::AfterTimeout => outcome.verdict == Verdict::Timeout,
            };
        // The count stands at the attempt that is usually the only one to matter.
        let shows_count = progress.attempts == if mode == Repeat::UntilFail { most.max(1) } else { 1 };
        self.session.report.end(test, &outcome, shows_count.then_some(self.finished + 1));
        self.journal.add(self.session, test, &outcome, !is_repeated);
        if is_repeated {
            self.ready.insert(progress.rank);
            return;
        }
        self.finished += 1;
        self.is_stopped |= run.stop_on_failure && outcome.is_failure();
        progress.outcome = Some(outcome);
        for follower in std::mem::take(&mut progress.followers) {
            let follower = &mut self.progress[follower];
            follower.waits_for -= 1;
            self.ready.extend((follower.waits_for == 0).then_some(follower.rank));
        }
    }

    /// Reads the resource specification that a test has written.
    fn adopt_specification(&mut self, test: &Test, outcome: &mut Outcome) {
        let Some(file) = test.properties.non_empty("GENERATED_RESOURCE_SPEC_FILE") else { return };
        if outcome.verdict == Verdict::Passed && self.plan.pool.is_none() {
            match Pool::read(self.session.host, &path::absolute(file, &test.directory)) {
                Ok(pool) => self.plan.pool = Some(pool),
                Err(problem) => (outcome.verdict, outcome.reason) = (Verdict::Failed, problem),
            }
        }
    }
}
