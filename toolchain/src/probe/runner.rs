//! Gets the result of each step of a job: from memory, from the user's cache, or by running it.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use interpreter::Host;
use model::{Value, cat, put};

use super::line::plain_words;
use super::memory::{Entry, Memory};
use super::places::Places;
use super::queue::{Offer, Queue};
use super::reads::{Tracker, speaks_english};
use super::site::{Site, Turn};
use super::surveys::Surveys;
use super::task::{Planner, Task};
use super::{Outcome, Step, Usage, Watch, capture, digest};

/// Counts of steps.
#[derive(Default)]
pub struct Tally {
    pub needed: AtomicUsize,
    /// Those that evaluation had to run itself.
    pub run: AtomicUsize,
    pub run_ahead: AtomicUsize,
}

pub(super) struct Runner {
    /// Nothing that the runner does through it counts as a change to the machine.
    pub host: Arc<dyn Host>,
    pub top: Value,
    pub planner: Planner,
    pub memory: Memory,
    pub queue: Queue,
    pub tally: Tally,
    pub surveys: Surveys,
    /// The folder in which jobs run ahead. It is outside the project, whose scripts may list their own folders.
    pub outpost: OnceLock<Option<Value>>,
}

impl Runner {
    pub fn new(host: Arc<dyn Host>, source_dir: Value, top: Value, cache: Option<Value>) -> Runner {
        Runner {
            planner: Planner::new(host.clone()),
            memory: Memory::new(host.clone(), source_dir, top.clone(), cache),
            queue: Queue::default(),
            tally: Tally::default(),
            surveys: Surveys::default(),
            outpost: OnceLock::new(),
            host,
            top,
        }
    }

    /// Takes a job's steps in order. `on_miss` is told before one is run that a scout could have foreseen.
    pub fn run(&self, site: &mut Site, on_miss: &dyn Fn()) -> Option<Outcome> {
        let job = site.job;
        let mut outcome = Outcome { log: cat!("Change Dir: '", job.folder, "'\n\n").to_vec(), ..Outcome::default() };
        for (index, step) in job.steps.iter().enumerate() {
            let is_needed = index + 1 < job.steps.len() || job.usage != Usage::Nothing;
            let own = self.step(site, step, is_needed, on_miss)?;
            put!(outcome.log, "[", index + 1, "/", job.steps.len(), "] ", step.command, "\n");
            if !own.succeeded {
                put!(outcome.log, "FAILED: ", step.output, "\n");
            }
            put!(outcome.log, own.log);
            (outcome.succeeded, outcome.product) = (own.succeeded, own.product);
            if !own.succeeded {
                break;
            }
        }
        Some(outcome)
    }

    /// `None` when it is not this turn's business to run the step.
    pub fn step(&self, site: &mut Site, step: &Step, is_needed: bool, on_miss: &dyn Fn()) -> Option<Outcome> {
        let is_needed = is_needed && !step.output.is_empty();
        self.tally.needed.fetch_add(usize::from(site.turn == Turn::Own), Relaxed);
        let Some(task) = self.planner.task(site, step) else {
            return (site.turn == Turn::Own).then(|| self.run_uncached(site, step, is_needed));
        };
        let _claim = loop {
            match (site.turn != Turn::Recall).then(|| self.queue.claim(task.key)) {
                Some(None) if site.turn == Turn::Ahead => return None,
                Some(None) => self.queue.wait_for(task.key).into_iter().for_each(|offer| self.run_ahead(&offer)),
                claim => break claim,
            }
        };
        let fits = |entry: &Arc<Entry>| {
            let is_at_home =
                site.job.usage == Usage::Nothing || entry.origin.is_none_or(|it| it == digest(&site.nominal));
            is_at_home && (!is_needed || entry.status != 0 || entry.output.is_some())
        };
        if let Some(entry) = self.memory.recall(task.key, &site.actual).filter(fits) {
            let product = entry.output.clone().filter(|_| is_needed);
            product.iter().for_each(|content| site.hold(&step.output, content.clone()));
            let log = site.nominal.restore(&entry.log).to_vec();
            return Some(Outcome { succeeded: entry.status == 0, log, product });
        }
        match site.turn {
            Turn::Recall => return None,
            Turn::Ahead => self.tally.run_ahead.fetch_add(1, Relaxed),
            Turn::Own => {
                on_miss();
                self.tally.run.fetch_add(1, Relaxed)
            }
        };
        Some(self.execute(site, step, &task, is_needed))
    }

    pub fn run_ahead(&self, offer: &Offer) {
        static SITES: AtomicUsize = AtomicUsize::new(0);
        let Some(Some(outpost)) = self.outpost.get() else { return };
        let (mut site, root) =
            (Site::new(&offer.job, Turn::Ahead, &self.top), cat!(outpost, "/", SITES.fetch_add(1, Relaxed)));
        site.actual = Places { folder: cat!(root, "/probe"), top: cat!(root, "/build") };
        offer.sources.iter().for_each(|(file, content)| site.hold(file, content.clone()));
        self.run(&mut site, &|| ());
        // It is there only if a step was run.
        self.host.remove_tree(&root).ok();
    }

    fn conclude(&self, site: &mut Site, step: &Step, mut outcome: Outcome, is_needed: bool) -> Outcome {
        if outcome.succeeded && is_needed {
            outcome.product = self.host.read(&site.actual_path(&step.output)).ok().map(Value::from);
            outcome.product.iter().for_each(|content| site.hold_written(&step.output, content.clone()));
        }
        outcome
    }

    fn lay_out(&self, site: &mut Site, step: &Step) -> Option<Outcome> {
        let error = site.lay_out(&*self.host, &step.output).err()?;
        Some(Outcome { log: cat!(site.actual.folder, ": ", error.to_string(), "\n").to_vec(), ..Outcome::default() })
    }

    fn run_uncached(&self, site: &mut Site, step: &Step, is_needed: bool) -> Outcome {
        self.tally.run.fetch_add(1, Relaxed);
        self.lay_out(site, step).unwrap_or_else(|| {
            let words = plain_words(&step.command).filter(|words| words[0].contains(&b'/'));
            let words = words.unwrap_or_else(|| vec!["/bin/sh".into(), "-c".into(), step.command.clone()]);
            let outcome = capture(&*self.host, &site.job.environment, &site.actual.folder, words);
            self.memory.observer.forget_all();
            self.conclude(site, step, outcome, is_needed)
        })
    }

    fn execute(&self, site: &mut Site, step: &Step, task: &Task, is_needed: bool) -> Outcome {
        if let Some(failure) = self.lay_out(site, step) {
            return failure;
        }
        let start = self.host.now();
        let tracker = Tracker { host: &*self.host, task, site };
        let run = tracker.run();
        let watches =
            self.surveys.survey(&*self.host, site, task, &run).and_then(|survey| tracker.watches(&run, &survey));
        let log = site.actual.portable(&run.log);
        let outcome =
            Outcome { succeeded: run.status == Some(0), log: site.nominal.restore(&log).to_vec(), product: None };
        let outcome = self.conclude(site, step, outcome, is_needed);
        if let Some((status, watches)) = run.status.zip(watches) {
            let portable = |path: &Value| {
                if task.names_top { site.actual.portable(path) } else { site.actual.without_folder(path) }
            };
            let watches = watches.iter().map(|watch| Watch::of_kind(watch.parts().0, portable(watch.path())));
            let watches = watches.filter(|watch| site.held(watch.path()).is_none()).collect();
            let is_bound = outcome
                .product
                .as_ref()
                .is_some_and(|bytes| crate::elf::loads(bytes, |part| site.actual.occur_in(part)));
            let (output, origin) = (outcome.product.clone(), is_bound.then(|| digest(&site.actual)));
            let entry = Entry { status, log: log.to_vec(), output, origin, watches, state: 0 };
            let is_lasting = status == 0 || speaks_english(&site.job.environment);
            self.memory.remember(task.key, entry, &site.actual, start, is_lasting);
        }
        outcome
    }
}
