//! Gets the result of each step of a job: from memory, from the user's cache, or by running it.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::SystemTime;

use interpreter::Host;
use interpreter::host::{Exit, Finished, Process};
use model::{ByteSlice, OrderedSet, Value, cat, path, put};
use rustc_hash::FxHashMap;

use super::driver::{Kind, LOADER_CACHE, Survey, Surveyor, is_binary};
use super::line::{Action, plain_words};
use super::places::{Places, is_marked};
use super::queue::{Offer, Queue};
use super::reads::{Run, Tracker, speaks_english};
use super::site::{Site, Turn};
use super::store::Store;
use super::task::{LOADER_VARIABLES, Planner, Task, compiler_variables, variables};
use super::watch::Observer;
use super::{Digest, Environment, Outcome, Step, Usage, Watch, capture, digest, in_english, locked};

/// A result, with what it holds for. Its paths and its log are portable.
struct Entry {
    status: i32,
    log: Vec<u8>,
    /// The file that a step made, if there is a use for it; or what a query printed as errors.
    output: Option<Value>,
    /// Stands for the folders in which it was made, if the output names them.
    origin: Option<Digest>,
    watches: Vec<Watch>,
    state: Digest,
}

type Stored = (i32, Vec<u8>, Option<Vec<u8>>, Option<Digest>, Vec<(u8, Vec<u8>)>, Digest);

impl Entry {
    fn from_stored((status, log, output, origin, watches, state): Stored) -> Entry {
        let watches = watches.into_iter().map(|(kind, path)| Watch::of_kind(kind, path.into())).collect();
        Entry { status, log, output: output.map(Value::from), origin, watches, state }
    }

    fn stored(&self) -> impl borsh::BorshSerialize {
        let watches: Vec<_> = self.watches.iter().map(Watch::parts).map(|(kind, path)| (kind, path.bytes())).collect();
        (self.status, &self.log, self.output.as_ref().map(Value::bytes), self.origin, watches, self.state)
    }
}

/// A question for an installed program, which has no effects.
#[derive(Clone, Debug, Default)]
pub struct Query {
    /// The program has a full path.
    pub words: Vec<Value>,
    /// The starts of the names of the environment variables that the answer depends on, between spaces.
    pub variables: &'static str,
    /// What else it depends on, beside the program.
    pub watches: Vec<Watch>,
}

/// Counts of steps.
#[derive(Default)]
pub struct Tally {
    pub needed: AtomicUsize,
    /// Those that evaluation had to run itself.
    pub run: AtomicUsize,
    pub run_ahead: AtomicUsize,
}

type Surveys = Vec<(Value, Arc<OnceLock<Option<Arc<Survey>>>>)>;

pub(super) struct Runner {
    /// Nothing that the runner does through it counts as a change to the machine.
    pub host: Arc<dyn Host>,
    pub top: Value,
    pub planner: Planner,
    pub observer: Observer,
    pub queue: Queue,
    pub tally: Tally,
    store: Arc<Store>,
    entries: Mutex<FxHashMap<Digest, Arc<Entry>>>,
    /// For each compiler and its options, by language.
    surveys: Mutex<FxHashMap<Digest, Surveys>>,
    /// The folder in which jobs run ahead. It is outside the project, whose scripts may list their own folders.
    pub outpost: OnceLock<Option<Value>>,
}

impl Runner {
    pub fn new(host: Arc<dyn Host>, source_dir: Value, top: Value, cache: Option<Value>) -> Runner {
        let store = Arc::new(Store::new(host.clone(), cache));
        Runner {
            planner: Planner::new(host.clone()),
            observer: Observer::new(host.clone(), store.clone(), source_dir),
            queue: Queue::default(),
            tally: Tally::default(),
            entries: Mutex::default(),
            surveys: Mutex::default(),
            outpost: OnceLock::new(),
            host,
            top,
            store,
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
        if let Some(entry) = self.recall(task.key, &site.actual).filter(fits) {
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
            self.observer.forget_all();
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
        let watches = self.survey(site, task, &run).and_then(|survey| tracker.watches(&run, &survey));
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
            self.remember(task.key, entry, &site.actual, start, is_lasting);
        }
        outcome
    }

    fn survey(&self, site: &Site, task: &Task, run: &Run) -> Option<Arc<Survey>> {
        if task.driver.kind == Kind::Archiver {
            return Some(Arc::default());
        }
        let (line, environment) = (&task.line, in_english(&site.job.environment));
        let with = |selectors: &[Value], log: &[u8]| {
            let compiler = [std::slice::from_ref(&task.driver.program), selectors].concat();
            let key = digest(&(&compiler, &task.driver.helpers, compiler_variables(&environment)));
            let (language, survey) = {
                let mut surveys = locked(&self.surveys);
                let known = surveys.entry(key).or_default();
                // What a link searches is the same in every language.
                let is_apt = |(language, _): &&(Value, _)| line.language.as_ref().is_none_or(|own| own == language);
                known.iter().find(is_apt).cloned().unwrap_or_else(|| {
                    known.push((line.language.clone().unwrap_or("c".into()), Arc::default()));
                    known[known.len() - 1].clone()
                })
            };
            let surveyor = Surveyor { host: &*self.host, environment: &environment, folder: &site.actual.folder };
            let ask = || surveyor.survey(task.driver.kind, &compiler, language.keyword(), log).map(Arc::new);
            survey.get_or_init(ask).clone()
        };
        let is_typical = line.header_folders.is_empty() && line.action != Action::Link;
        let survey = with(&line.selectors, if is_typical { &run.log } else { b"" });
        // A compiler that rejects the options does so again while it is the same compiler.
        let survey =
            survey.or_else(|| (run.status != Some(0) && run.log.contains_str(" option")).then(|| with(&[], b""))?)?;
        let paths = survey.tools.iter().map(Watch::path).chain(&survey.headers).chain(&survey.libraries);
        paths.into_iter().all(|path| path::within(path, &self.top).is_none()).then_some(survey)
    }

    /// The state of all that is watched, and from when on it is sure.
    fn state(&self, watches: &[Watch], places: &Places) -> Option<(Digest, SystemTime)> {
        let mut settled = SystemTime::UNIX_EPOCH;
        let state = |watch: &Watch| {
            let (kind, path) = watch.parts();
            if is_marked(path) || path::within(path, &self.top).is_some() {
                return self.observer.content(&Watch::of_kind(kind, places.restore(path)));
            }
            let state = self.observer.stamp(watch)?;
            settled = settled.max(state.settled);
            Some(state.digest)
        };
        let states = watches.iter().map(state).collect::<Option<Vec<Digest>>>()?;
        Some((digest(&states), settled))
    }

    fn recall(&self, key: Digest, places: &Places) -> Option<Arc<Entry>> {
        let held = locked(&self.entries).get(&key).cloned();
        let entry = held.or_else(|| {
            let entry = Arc::new(Entry::from_stored(self.store.load(key)?));
            Some(locked(&self.entries).entry(key).or_insert(entry).clone())
        })?;
        (self.state(&entry.watches, places)?.0 == entry.state).then_some(entry)
    }

    /// Keeps a result, unless something that it depends on may have changed while it was made.
    fn remember(&self, key: Digest, entry: Entry, places: &Places, start: SystemTime, is_lasting: bool) {
        let is_shared = |watch: &Watch| places.top != self.top && path::within(watch.path(), &self.top).is_some();
        let state = self.state(&entry.watches, places).filter(|(_, settled)| *settled <= start);
        // Evaluation goes on writing in the build folder while a job runs ahead.
        if let Some((state, _)) = state.filter(|_| !entry.watches.iter().any(is_shared)) {
            let entry = Arc::new(Entry { state, ..entry });
            locked(&self.entries).insert(key, entry.clone());
            is_lasting.then(|| self.store.save(key, &entry.stored()));
        }
    }

    /// The answer to a query, from the cache or else, if `may_run`, from the program. `None` for a script.
    pub fn query(&self, query: &Query, environment: &Environment, may_run: bool) -> Option<Finished> {
        let program = query.words.first().filter(|program| path::is_absolute(program))?;
        let key = digest(&(&query.words, &query.watches, variables(environment, &[LOADER_VARIABLES, query.variables])));
        let places = Places { folder: Value::EMPTY, top: self.top.clone() };
        if let Some(entry) = self.recall(key, &places) {
            let (output, error) = (entry.log.clone(), entry.output.iter().flat_map(|text| text.to_vec()).collect());
            return Some(Finished { exits: vec![Exit::Code(entry.status)], output, error, ..Finished::default() });
        }
        let is_named = |word: &Value| path::is_absolute(word) && path::within(word, &self.top).is_some();
        if !may_run || !is_binary(&*self.host, program) || is_named(program) {
            return None;
        }
        let start = self.host.now();
        let finished = self.host.run(&Process::new(query.words.clone(), environment)).unwrap_or_default();
        let own = [program.clone(), LOADER_CACHE.into()].map(Watch::Entry);
        let watches: OrderedSet<Watch> = own.into_iter().chain(query.watches.iter().cloned()).collect();
        if let Some(status @ (0 | 1)) =
            finished.code().filter(|_| watches.iter().all(|it| path::is_absolute(it.path())))
        {
            let (log, output) = (finished.output.clone(), Some(Value::new(&finished.error)));
            let entry = Entry { status, log, output, origin: None, watches: watches.into_iter().collect(), state: 0 };
            self.remember(key, entry, &places, start, !super::reads::has_mishap(&finished.error));
        }
        Some(finished)
    }

    /// Whether a job is likely to succeed. Most that fail lack a header.
    pub fn guess(&self, site: &Site) -> bool {
        let Some(task) = site.job.steps.first().and_then(|step| self.planner.task(site, step)) else { return true };
        let surveys: Vec<Arc<Survey>> =
            locked(&self.surveys).values().flatten().filter_map(|(_, survey)| survey.get()?.clone()).collect();
        let folders = || surveys.iter().flat_map(|survey| &survey.headers).chain(&task.line.header_folders);
        let source = task.line.sources.first().and_then(|source| site.content(&*self.host, source)).unwrap_or_default();
        let certain = source.lines().take_while(|line| !line.starts_with(b"#if"));
        let mut headers = certain.filter_map(|line| line.strip_prefix(b"#include <")?.split_str(">").next());
        // The last header is the likeliest to be new.
        surveys.is_empty()
            || headers
                .by_ref()
                .last()
                .is_none_or(|name| folders().any(|folder| self.host.exists(&path::join(folder, name))))
    }
}
