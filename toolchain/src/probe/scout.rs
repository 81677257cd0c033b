//! Looking ahead. A scout evaluates the project again on a dry host, replays the answers that the real run has had,
//! guesses those beyond, and offers each probe that it meets to the workers. No result depends on a guess.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use interpreter::host::{DryHost, Finished, Process};
use model::{Value, cat};
use rustc_hash::{FxHashMap, FxHashSet};

use super::places::Places;
use super::prober::{Prober, Shared};
use super::queue::Offer;
use super::site::{Site, Turn};
use super::{Digest, Job, Outcome, digest, locked};

/// Evaluates the project with this prober and its host, until the flag is set.
pub type Launch = Arc<dyn Fn(Prober, Arc<AtomicBool>) + Send + Sync>;

pub(super) struct Lookahead {
    launch: Launch,
    stack_size: usize,
    /// What the real run has had, by the name of each probe.
    outcomes: Mutex<FxHashMap<Value, Outcome>>,
    scout: Mutex<Option<Arc<Scout>>>,
    workers: Mutex<Vec<JoinHandle<()>>>,
}

#[derive(Default)]
pub(super) struct Scout {
    is_cancelled: Arc<AtomicBool>,
    /// Until it has guessed, it is on the real run's track.
    pub guesses: AtomicUsize,
    /// The jobs that it has met.
    foreseen: Mutex<FxHashSet<Digest>>,
    /// How often it has started each command line.
    repeats: Mutex<FxHashMap<Digest, usize>>,
}

fn fingerprint(job: &Job, top: &Value) -> Digest {
    let places = Places { folder: job.folder.clone(), top: top.clone() };
    digest(&(&job.files, job.steps.iter().map(|step| places.portable(&step.command)).collect::<Vec<_>>()))
}

impl Lookahead {
    pub fn new(launch: Launch, stack_size: usize) -> Lookahead {
        Lookahead { launch, stack_size, outcomes: Mutex::default(), scout: Mutex::default(), workers: Mutex::default() }
    }

    pub fn record(&self, name: &Value, outcome: &Outcome) {
        locked(&self.outcomes).insert(name.clone(), outcome.clone());
    }

    pub fn replay(&self, name: &Value) -> Option<Outcome> {
        locked(&self.outcomes).get(name).cloned()
    }

    /// The real run has to run this job itself. A scout that did not see it coming starts again.
    pub fn missed(&self, shared: &Arc<Shared>, job: &Job) {
        let (mut current, key) = (locked(&self.scout), fingerprint(job, &shared.runner.top));
        let is_on_track =
            |scout: &Arc<Scout>| scout.guesses.load(Relaxed) == 0 || locked(&scout.foreseen).contains(&key);
        if current.as_ref().is_some_and(is_on_track) || !self.start_workers(shared, job) {
            return;
        }
        let scout = Arc::new(Scout { foreseen: Mutex::new([key].into_iter().collect()), ..Scout::default() });
        current.replace(scout.clone()).iter().for_each(|old| old.is_cancelled.store(true, Relaxed));
        shared.runner.queue.clear();
        let (shared, launch) = (shared.clone(), self.launch.clone());
        let evaluate = move || {
            let (teller, asker) = (shared.clone(), scout.clone());
            let host = DryHost::new(shared.runner.host.clone(), move |process| asker.run(&teller, process));
            launch(Prober { shared, host: Arc::new(host), scout: Some(scout.clone()) }, scout.is_cancelled.clone());
            scout.guesses.fetch_add(1, Relaxed);
        };
        // Without a scout, probes only take longer.
        drop(std::thread::Builder::new().stack_size(self.stack_size).spawn(evaluate));
    }

    /// Returns whether there are any.
    fn start_workers(&self, shared: &Arc<Shared>, job: &Job) -> bool {
        let host = &*shared.runner.host;
        let open = || {
            let temporary = job.environment.get(&b"TMPDIR"[..]).filter(|folder| folder.starts_with(b"/"));
            let name = digest(&(host.now(), &shared.runner.top, std::process::id())) as u64;
            let folder = cat!(temporary.map_or(&b"/tmp"[..], Value::bytes), format!("/rmake-{name:016x}"));
            (shared.limit() > 1).then(|| host.remove_if_killed(&folder))?;
            host.create_directories(&folder).and_then(|()| host.set_mode(&folder, 0o700)).ok()?;
            let work = |shared: Arc<Shared>| {
                while let Some((offer, _busy, _token)) = shared.runner.queue.next(shared.limit(), &shared.parallelism) {
                    shared.runner.run_ahead(&offer);
                }
            };
            let spawn = |shared: Arc<Shared>| std::thread::Builder::new().spawn(move || work(shared)).ok();
            locked(&self.workers).extend((1..shared.limit()).filter_map(|_| spawn(shared.clone())));
            Some(folder)
        };
        shared.runner.outpost.get_or_init(open).is_some()
    }

    /// Ends the scout, and starts no further job.
    pub fn stop(&self, shared: &Shared) {
        locked(&self.scout).iter().for_each(|scout| scout.is_cancelled.store(true, Relaxed));
        shared.runner.queue.close();
    }

    /// Waits for the jobs that are running, and removes their folder.
    pub fn finish(&self, shared: &Shared) {
        self.stop(shared);
        std::mem::take(&mut *locked(&self.workers)).into_iter().for_each(|worker| drop(worker.join()));
        shared
            .runner
            .outpost
            .get()
            .into_iter()
            .flatten()
            .for_each(|folder| drop(shared.runner.host.remove_tree(folder)));
    }
}

impl Scout {
    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Relaxed)
    }

    fn run(&self, shared: &Shared, process: &Process) -> Option<Finished> {
        let command = digest(&process.pipeline);
        let repeat = *locked(&self.repeats).entry(command).and_modify(|count| *count += 1).or_default();
        let answer = shared.followed.as_ref().and_then(|real| real.answer(&process.pipeline, repeat));
        self.guesses.fetch_add(usize::from(answer.is_none()), Relaxed);
        answer
    }

    pub fn guess(&self, succeeded: bool) -> Outcome {
        self.guesses.fetch_add(1, Relaxed);
        Outcome { succeeded, ..Outcome::default() }
    }

    /// The outcome of a job if it is in. Otherwise the job is offered, and its outcome guessed.
    pub fn meet(&self, prober: &Prober, job: &Job) -> Outcome {
        let (shared, runner) = (&prober.shared, &prober.shared.runner);
        locked(&self.foreseen).insert(fingerprint(job, &runner.top));
        let mut site = Site::new(job, Turn::Recall, &runner.top);
        let tasks: Vec<_> = job.steps.iter().filter_map(|step| runner.planner.task(&site, step)).collect();
        let lines: Vec<_> = tasks.iter().map(|task| &task.line).collect();
        let is_built = |file: &&Value| model::path::is_absolute(file) && site.nominal.occur_in(file);
        let unheld = lines
            .iter()
            .flat_map(|line| &line.sources)
            .filter(is_built)
            .filter(|file| site.held(&site.portable(file)).is_none());
        let sources: Vec<(Value, Value)> =
            unheld.filter_map(|file| Some((file.clone(), prober.host.read(file).ok()?.into()))).collect();
        // What else the build folder holds is the real run's to read.
        let mut named =
            lines.iter().flat_map(|line| [&line.files, &line.header_folders, &line.library_folders]).flatten();
        let is_apart = !named.any(|file| is_built(&file));
        sources.iter().for_each(|(file, content)| site.hold(file, content.clone()));
        runner.run(&mut site, &|| ()).unwrap_or_else(|| {
            let outcome =
                self.guess(tasks.iter().all(|task| runner.surveys.expect_success(&*runner.host, &site, task)));
            if is_apart {
                runner.queue.offer(Offer { job: job.clone(), sources }, 2 * shared.limit(), || !self.is_cancelled());
            }
            outcome
        })
    }
}
