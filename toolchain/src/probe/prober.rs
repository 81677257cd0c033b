//! How an evaluation, real or scouting, has its probes answered.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use interpreter::Host;
use interpreter::host::{Finished, Followed, Process};
use model::{Value, path};

use super::queue::Parallelism;
use super::runner::Runner;
use super::scout::{Launch, Lookahead, Scout};
use super::site::{Site, Turn};
use super::{Environment, Job, Outcome, Query, Step, Tally, locked};
use crate::user_cache;

#[derive(Clone, Default)]
pub struct Setup {
    pub source_dir: Value,
    pub binary_dir: Value,
    pub parallelism: Parallelism,
}

pub(super) struct Shared {
    pub runner: Runner,
    pub parallelism: Parallelism,
    /// Without it, anything may have changed between two probes.
    pub followed: Option<Arc<Followed>>,
    lookahead: Option<Lookahead>,
    limit: OnceLock<usize>,
    /// The source and build folders, with links resolved.
    own_folders: OnceLock<Vec<Value>>,
    source_dir: Value,
    waited: Mutex<Duration>,
}

impl Shared {
    pub fn limit(&self) -> usize {
        *self.limit.get_or_init(|| self.parallelism.limit.unwrap_or_else(|| self.runner.host.system().cores))
    }
}

#[derive(Clone)]
pub struct Prober {
    pub(super) shared: Arc<Shared>,
    /// The evaluation's own host.
    pub(super) host: Arc<dyn Host>,
    pub(super) scout: Option<Arc<Scout>>,
}

impl Prober {
    /// One that looks no further than it is asked.
    pub fn alone(host: Arc<dyn Host>, setup: Setup) -> Prober {
        Prober::new(host.clone(), host, None, None, setup)
    }

    /// One for an evaluation on `dry`, which runs nothing: it knows what the cache on `real` holds, and guesses the rest.
    pub fn recalling(real: Arc<dyn Host>, dry: Arc<dyn Host>, setup: Setup) -> Prober {
        let prober = Prober::new(dry, real, None, None, setup);
        prober.shared.runner.queue.close();
        Prober { scout: Some(Arc::default()), ..prober }
    }

    pub fn guesses(&self) -> usize {
        self.scout.as_ref().map_or(0, |scout| scout.guesses.load(Relaxed))
    }

    /// One for an evaluation on `followed`. A scout runs `launch` on a stack of this size.
    pub fn leading(followed: Arc<Followed>, setup: Setup, launch: Launch, stack_size: usize) -> Prober {
        let lookahead = Some(Lookahead::new(launch, stack_size));
        Prober::new(followed.clone(), followed.inner.clone(), Some(followed), lookahead, setup)
    }

    fn new(
        host: Arc<dyn Host>,
        inner: Arc<dyn Host>,
        followed: Option<Arc<Followed>>,
        lookahead: Option<Lookahead>,
        Setup { source_dir, binary_dir, parallelism }: Setup,
    ) -> Prober {
        let cache = user_cache::enabled_home(&inner.environment().into_iter().collect());
        let runner = Runner::new(inner, source_dir.clone(), binary_dir, cache);
        let (limit, own_folders, waited) = Default::default();
        let shared = Shared { runner, parallelism, followed, lookahead, limit, own_folders, source_dir, waited };
        Prober { shared: Arc::new(shared), host, scout: None }
    }

    pub fn host(&self) -> &Arc<dyn Host> {
        &self.host
    }

    pub fn limit(&self) -> usize {
        self.shared.limit()
    }

    pub fn tally(&self) -> &Tally {
        &self.shared.runner.tally
    }

    /// How long evaluation has waited for probes and queries.
    pub fn waited(&self) -> Duration {
        *locked(&self.shared.waited)
    }

    /// Says that evaluation is over.
    pub fn stop(&self) {
        self.shared.lookahead.iter().for_each(|lookahead| lookahead.stop(&self.shared));
    }

    /// Leaves no process and no temporary folder behind.
    pub fn finish(&self) {
        self.shared.lookahead.iter().for_each(|lookahead| lookahead.finish(&self.shared));
    }

    /// Forgets what evaluation may have changed since the last probe.
    fn refresh(&self) {
        let Shared { runner, followed, own_folders, source_dir, .. } = &*self.shared;
        let changes = followed.as_ref().map(|followed| followed.take_changes());
        let resolve = |file: &Value| path::ancestors(file).find_map(|file| self.host.canonicalize(file).ok());
        let own = own_folders.get_or_init(|| [source_dir, &runner.top].into_iter().filter_map(resolve).collect());
        let is_own =
            |file: &Value| resolve(file).is_some_and(|file| own.iter().any(|own| path::within(&file, own).is_some()));
        match changes {
            Some(changes) if !changes.has_run_child && changes.written.is_empty() => {}
            Some(changes) if !changes.has_run_child && changes.written.iter().all(is_own) => {
                runner.memory.observer.forget_project()
            }
            _ => {
                runner.memory.observer.forget_all();
                runner.planner.forget();
            }
        }
    }

    /// Does the work for all items, at the same time as far as that is allowed. The work may call this prober.
    pub fn in_parallel<T: Sync, R: Send>(&self, items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
        if self.scout.is_some() || items.is_empty() {
            return items.iter().map(work).collect();
        }
        let start = self.host.now();
        self.refresh();
        let run_before = self.tally().run.load(Relaxed);
        let spare = if items.len() > 1 { items.len().min(self.shared.limit()).saturating_sub(1) } else { 0 };
        let (pending, done) = (Mutex::new(items.iter().enumerate()), Mutex::new(Vec::new()));
        let take_turns = || {
            let _busy = self.shared.runner.queue.occupy();
            while let Some((position, item)) = { locked(&pending).next() } {
                let result = work(item);
                locked(&done).push((position, result));
            }
        };
        std::thread::scope(|scope| {
            for token in (0..spare).map_while(|_| self.shared.parallelism.token()) {
                // This thread does the share of one that cannot start.
                drop(std::thread::Builder::new().spawn_scoped(scope, || (take_turns(), drop(token))));
            }
            take_turns();
        });
        if self.tally().run.load(Relaxed) != run_before {
            self.shared.followed.iter().for_each(|followed| followed.forget_listings());
        }
        *locked(&self.shared.waited) += self.host.now().duration_since(start).unwrap_or_default();
        let mut done = std::mem::take(&mut *locked(&done));
        done.sort_by_key(|(position, _)| *position);
        done.into_iter().map(|(_, result)| result).collect()
    }

    /// For a scout, the outcome that the real run had for the probe of this name.
    pub fn replay(&self, name: &Value) -> Option<Outcome> {
        self.scout.as_ref().and(self.shared.lookahead.as_ref())?.replay(name)
    }

    /// Runs independent jobs, each with a name that no other probe of this evaluation has.
    pub fn run_all(&self, jobs: &[(&Value, &Job)]) -> Vec<Outcome> {
        let Shared { runner, lookahead, .. } = &*self.shared;
        self.in_parallel(jobs, |(name, job)| {
            if let Some(scout) = &self.scout {
                return scout.meet(self, job);
            }
            let on_miss = || lookahead.iter().for_each(|lookahead| lookahead.missed(&self.shared, job));
            let outcome = runner.run(&mut Site::new(job, Turn::Own, &runner.top), &on_miss).unwrap_or_default();
            lookahead.iter().for_each(|lookahead| lookahead.record(name, &outcome));
            outcome
        })
    }

    /// What a compiler prints about itself or about an empty source. Call it from [`Prober::in_parallel`].
    pub fn ask_compiler(&self, words: &[Value], environment: &Environment, folder: &Value, source: &Value) -> Outcome {
        let command = shlex::bytes::try_join(words.iter().map(Value::bytes)).unwrap_or_default().into();
        let files = vec![(source.clone(), Value::EMPTY)];
        let job = Job { folder: folder.clone(), environment: environment.clone(), files, ..Job::default() };
        let (runner, step) = (&self.shared.runner, Step { command, output: Value::EMPTY });
        let mut site = Site::new(&job, if self.scout.is_some() { Turn::Recall } else { Turn::Own }, &runner.top);
        let guess = || self.scout.as_ref().map(|scout| scout.guess(false));
        runner.step(&mut site, &step, false, &|| ()).or_else(guess).unwrap_or_default()
    }

    /// Has the queries answered, with their two streams apart. One that cannot start has no exit.
    pub fn query_all(&self, queries: &[Query], environment: &Environment) -> Vec<Finished> {
        let runner = &self.shared.runner;
        // Threads cost more than look-ups do.
        let known =
            self.in_parallel(&[()], |()| queries.iter().map(|query| runner.query(query, environment, false)).collect());
        let known: Vec<Option<Finished>> = known.into_iter().next().unwrap_or_default();
        let open: Vec<&Query> =
            queries.iter().zip(&known).filter(|(_, known)| known.is_none()).map(|(query, _)| query).collect();
        let mut answers =
            self.in_parallel(&open, |query| runner.query(query, environment, self.scout.is_none())).into_iter();
        let run = |query: &Query| self.host.run(&Process::new(query.words.clone(), environment)).unwrap_or_default();
        let answer = |(known, query): (Option<Finished>, &Query)| {
            known.or_else(|| answers.next().flatten()).unwrap_or_else(|| run(query))
        };
        known.into_iter().zip(queries).map(answer).collect()
    }
}
