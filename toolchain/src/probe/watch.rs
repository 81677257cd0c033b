//! The state of the files and folders that a step depends on.

use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use interpreter::Host;
use interpreter::host::{FileKind, Metadata};
use model::{Value, path};
use rustc_hash::{FxHashMap, FxHashSet};

use super::store::Store;
use super::{Digest, digest, locked};

/// A search folder with more folders than this below it is not watched, so its probes are not cached.
const LARGEST_TREE: usize = 50_000;

/// No header is looked for in these, and they change all the time.
const PRIVATE_FOLDERS: [&str; 2] = ["CMakeFiles", ".git"];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Watch {
    /// A file, or the names in a folder. It may be absent.
    Entry(Value),
    /// A folder and each file in it.
    Files(Value),
    /// The names in a folder and in all below it.
    Tree(Value),
}

impl Watch {
    pub(super) fn parts(&self) -> (u8, &Value) {
        match self {
            Watch::Entry(path) => (0, path),
            Watch::Files(path) => (1, path),
            Watch::Tree(path) => (2, path),
        }
    }

    pub(super) fn of_kind(kind: u8, path: Value) -> Watch {
        [Watch::Entry, Watch::Files, Watch::Tree][usize::from(kind).min(2)](path)
    }

    pub(super) fn path(&self) -> &Value {
        self.parts().1
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct State {
    pub digest: Digest,
    /// From this time on, any further change would show in the digest.
    pub settled: SystemTime,
}

impl State {
    fn of(entries: &[Option<Metadata>]) -> State {
        let stamp = |entry: &Metadata| (entry.identity, entry.size, entry.mode, entry.modified, entry.changed);
        let settled = entries.iter().flatten().map(|entry| entry.changed + clock_step(entry.changed)).max();
        let stamps: Vec<_> = entries.iter().map(|entry| entry.as_ref().map(stamp)).collect();
        State { digest: digest(&stamps), settled: settled.unwrap_or(UNIX_EPOCH) }
    }
}

/// How long a file system may go on giving changes the same time.
fn clock_step(time: SystemTime) -> Duration {
    let is_coarse = time.duration_since(UNIX_EPOCH).is_ok_and(|since| since.subsec_nanos() == 0);
    Duration::from_millis(if is_coarse { 2000 } else { 20 })
}

type Known = Mutex<FxHashMap<Watch, Arc<OnceLock<Option<State>>>>>;

/// Knows each state until it is told that something may have been written.
pub(super) struct Observer {
    host: Arc<dyn Host>,
    store: Arc<Store>,
    source_dir: Value,
    /// Outside the source tree, and inside it. A look that is under way keeps the map that it began with.
    known: Mutex<[Arc<Known>; 2]>,
}

impl Observer {
    pub fn new(host: Arc<dyn Host>, store: Arc<Store>, source_dir: Value) -> Observer {
        Observer { host, store, source_dir, known: Mutex::default() }
    }

    pub fn forget_project(&self) {
        locked(&self.known)[1] = Arc::default();
    }

    pub fn forget_all(&self) {
        *locked(&self.known) = Default::default();
    }

    /// The state by times and inodes, which never returns to an earlier one.
    pub fn stamp(&self, watch: &Watch) -> Option<State> {
        let known = locked(&self.known)[usize::from(path::within(watch.path(), &self.source_dir).is_some())].clone();
        let state = locked(&known).entry(watch.clone()).or_default().clone();
        *state.get_or_init(|| match watch {
            Watch::Entry(path) => Some(State::of(&[self.host.metadata(path).ok()])),
            Watch::Files(folder) => {
                let own = self.host.metadata(folder).ok();
                let files =
                    self.names(folder).into_iter().map(|name| self.host.metadata(&path::join(folder, name)).ok());
                Some(State::of(&[own].into_iter().chain(files).collect::<Vec<_>>()))
            }
            Watch::Tree(root) => self.stamp_tree(root),
        })
    }

    /// The state by names and bytes, which can be the same in another build folder.
    pub fn content(&self, watch: &Watch) -> Option<Digest> {
        let entry = |path: &Value| match self.host.read(path) {
            Ok(content) => digest(&content),
            Err(_) => digest(&(self.host.exists(path), self.names(path))),
        };
        Some(match watch {
            Watch::Entry(path) => entry(path),
            Watch::Files(folder) => {
                let files = self.names(folder).into_iter().map(|name| (entry(&path::join(folder, &name)), name));
                digest(&files.collect::<Vec<_>>())
            }
            Watch::Tree(root) => {
                let (mut folders, _) = self.walk(root)?;
                folders.sort();
                let listing = |folder: &Value| (Value::new(&folder[root.len()..]), self.names(folder));
                digest(&folders.iter().map(listing).collect::<Vec<_>>())
            }
        })
    }

    fn names(&self, folder: &[u8]) -> Vec<Value> {
        let mut names: Vec<Value> = self.host.list(folder).into_iter().flatten().map(|entry| entry.name).collect();
        names.sort();
        names
    }

    /// A new name changes the time of its folder, so a stored list of the folders saves reading them.
    fn stamp_tree(&self, root: &Value) -> Option<State> {
        let key = digest(&("tree", root));
        if let Some((expected, folders)) = self.store.load::<(Digest, Vec<u8>)>(key) {
            let entries: Vec<_> = folders.split(|&byte| byte == 0).map(|path| self.host.metadata(path).ok()).collect();
            let state = State::of(&entries);
            if state.digest == expected {
                return Some(state);
            }
        }
        let start = self.host.now();
        let (folders, entries) = self.walk(root)?;
        let state = State::of(&entries);
        if state.settled <= start && folders.len() > 1 {
            self.store.save(key, &(state.digest, model::list::join_with(folders, "\0").to_vec()));
        }
        Some(state)
    }

    /// The folders and links of a tree, each as it was before it was read.
    fn walk(&self, root: &Value) -> Option<(Vec<Value>, Vec<Option<Metadata>>)> {
        let (mut paths, mut entries, mut seen) = (vec![root.clone()], Vec::new(), FxHashSet::default());
        while let Some(folder) = paths.get(entries.len()).cloned() {
            let entry = self.host.metadata(&folder).ok();
            if entry.is_some_and(|entry| entry.kind == FileKind::Directory && seen.insert(entry.identity)) {
                let mut inner = self.host.list(&folder).unwrap_or_default();
                inner.retain(|entry| entry.kind != FileKind::File && !PRIVATE_FOLDERS.contains(&entry.name.keyword()));
                paths.extend(inner.iter().map(|entry| path::join(&folder, &entry.name)));
            }
            entries.push(entry);
            if paths.len() > LARGEST_TREE {
                return None;
            }
        }
        Some((paths, entries))
    }
}
