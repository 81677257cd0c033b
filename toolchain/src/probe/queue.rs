//! Shares the cores between evaluation and the jobs that run ahead of it.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use model::Value;
use rustc_hash::FxHashSet;

use super::{Digest, Job, locked};

/// How many processes may run at once.
#[derive(Clone, Debug, Default)]
pub struct Parallelism {
    /// `None` is the number of cores.
    pub limit: Option<usize>,
    /// Every process but the first needs one of its tokens.
    pub jobserver: Option<jobserver::Client>,
}

/// The right to run one more process.
pub(super) struct Token(#[expect(dead_code, reason = "dropping it returns it")] Option<jobserver::Acquired>);

impl Parallelism {
    pub(super) fn token(&self) -> Option<Token> {
        self.jobserver.as_ref().map_or(Some(Token(None)), |server| Some(Token(Some(server.try_acquire().ok()??))))
    }
}

/// A job that evaluation may come to, with the sources that only the scout's memory holds.
pub(super) struct Offer {
    pub job: Job,
    pub sources: Vec<(Value, Value)>,
}

#[derive(Default)]
struct Shared {
    offers: VecDeque<Offer>,
    /// The keys of the steps that are being looked up or run.
    claimed: FxHashSet<Digest>,
    /// The threads that have a job, apart from those that wait for another's step.
    busy: usize,
    is_closed: bool,
}

#[derive(Default)]
pub(super) struct Queue {
    shared: Mutex<Shared>,
    changed: Condvar,
}

/// Undoes something when it is dropped.
pub(super) struct Guard<'a> {
    queue: &'a Queue,
    claim: Option<Digest>,
}

impl Drop for Guard<'_> {
    fn drop(&mut self) {
        self.queue.change(|shared| match self.claim {
            Some(key) => drop(shared.claimed.remove(&key)),
            None => shared.busy -= 1,
        });
    }
}

impl Queue {
    fn change(&self, change: impl FnOnce(&mut Shared)) {
        change(&mut locked(&self.shared));
        self.changed.notify_all();
    }

    fn wait_while(&self, waits: impl FnMut(&mut Shared) -> bool) -> MutexGuard<'_, Shared> {
        self.changed.wait_while(locked(&self.shared), waits).unwrap_or_else(PoisonError::into_inner)
    }

    pub fn claim(&self, key: Digest) -> Option<Guard<'_>> {
        let is_free = locked(&self.shared).claimed.insert(key);
        is_free.then(|| Guard { queue: self, claim: Some(key) })
    }

    pub fn occupy(&self) -> Guard<'_> {
        locked(&self.shared).busy += 1;
        Guard { queue: self, claim: None }
    }

    /// Waits until a step is done, or until there is other work to do meanwhile.
    pub fn wait_for(&self, key: Digest) -> Option<Offer> {
        let mut shared = self.wait_while(|shared| shared.claimed.contains(&key) && shared.offers.is_empty());
        shared
            .claimed
            .contains(&key)
            .then(|| shared.offers.pop_front())
            .flatten()
            .inspect(|_| self.changed.notify_all())
    }

    /// Adds a job once fewer than `room` wait, unless it is no longer wanted by then.
    pub fn offer(&self, offer: Offer, room: usize, is_wanted: impl Fn() -> bool) {
        let mut shared = self.wait_while(|shared| shared.offers.len() >= room && is_wanted());
        if is_wanted() && !shared.is_closed {
            shared.offers.push_back(offer);
            self.changed.notify_all();
        }
    }

    /// The next job for a worker, once it may run one. `None` when there will be no more.
    pub fn next(&self, limit: usize, parallelism: &Parallelism) -> Option<(Offer, Guard<'_>, Token)> {
        loop {
            let mut shared =
                self.wait_while(|shared| !shared.is_closed && (shared.offers.is_empty() || shared.busy >= limit));
            if shared.is_closed {
                return None;
            }
            if let Some(token) = parallelism.token() {
                let offer = shared.offers.pop_front()?;
                shared.busy += 1;
                self.changed.notify_all();
                return Some((offer, Guard { queue: self, claim: None }, token));
            }
            drop(self.changed.wait_timeout(shared, Duration::from_millis(10)));
        }
    }

    pub fn clear(&self) {
        self.change(|shared| shared.offers.clear());
    }

    pub fn close(&self) {
        self.change(|shared| (shared.is_closed, shared.offers) = (true, VecDeque::new()));
    }
}
