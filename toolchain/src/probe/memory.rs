//! The results that are known, each for as long as what it depends on stays the same.

use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use interpreter::Host;
use model::{Value, path};
use rustc_hash::FxHashMap;

use super::places::{Places, is_marked};
use super::store::Store;
use super::watch::Observer;
use super::{Digest, Watch, digest, locked};

/// A result, with what it holds for. Its paths and its log are portable.
pub(super) struct Entry {
    pub status: i32,
    pub log: Vec<u8>,
    /// The file that a step made, if there is a use for it; or what a query printed as errors.
    pub output: Option<Value>,
    /// Stands for the folders in which it was made, if the output names them.
    pub origin: Option<Digest>,
    pub watches: Vec<Watch>,
    pub state: Digest,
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

pub(super) struct Memory {
    pub observer: Observer,
    top: Value,
    store: Arc<Store>,
    entries: Mutex<FxHashMap<Digest, Arc<Entry>>>,
}

impl Memory {
    pub fn new(host: Arc<dyn Host>, source_dir: Value, top: Value, cache: Option<Value>) -> Memory {
        let store = Arc::new(Store::new(host.clone(), cache));
        Memory { observer: Observer::new(host, store.clone(), source_dir), top, store, entries: Mutex::default() }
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

    pub fn recall(&self, key: Digest, places: &Places) -> Option<Arc<Entry>> {
        let held = locked(&self.entries).get(&key).cloned();
        let entry = held.or_else(|| {
            let entry = Arc::new(Entry::from_stored(self.store.load(key)?));
            Some(locked(&self.entries).entry(key).or_insert(entry).clone())
        })?;
        (self.state(&entry.watches, places)?.0 == entry.state).then_some(entry)
    }

    /// Keeps a result, unless something that it depends on may have changed while it was made.
    pub fn remember(&self, key: Digest, entry: Entry, places: &Places, start: SystemTime, is_lasting: bool) {
        let is_shared = |watch: &Watch| places.top != self.top && path::within(watch.path(), &self.top).is_some();
        let state = self.state(&entry.watches, places).filter(|(_, settled)| *settled <= start);
        // Evaluation goes on writing in the build folder while a job runs ahead.
        if let Some((state, _)) = state.filter(|_| !entry.watches.iter().any(is_shared)) {
            let entry = Arc::new(Entry { state, ..entry });
            locked(&self.entries).insert(key, entry.clone());
            is_lasting.then(|| self.store.save(key, &entry.stored()));
        }
    }
}
