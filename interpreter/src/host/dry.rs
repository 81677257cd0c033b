//! A host with no effects. It reads through another, keeps what is written in memory, starts nothing and prints nothing.

use std::any::Any;
use std::collections::BTreeMap;
use std::io::{self, Cursor, ErrorKind};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use model::{Value, cat, path};

use super::{
    DirectoryEntry, Exit, FileKind, Finished, Host, Metadata, Permission, Process, Progress, Request, Sink, Source,
    Stream, System, TransferFault,
};

/// As on Linux.
const LONGEST_PATH: usize = 4096;

#[derive(Clone)]
enum Node {
    File(Arc<Vec<u8>>, SystemTime),
    /// Has the content of this path on the host below.
    Copy(Value),
    /// Hides what the host below has in it.
    Directory,
    Removed,
}

/// Where the truth about a path is.
enum Found {
    File(Arc<Vec<u8>>, SystemTime),
    Directory,
    Below(Value),
}

type Answers = dyn Fn(&Process) -> Option<Finished> + Send + Sync;

pub struct DryHost {
    below: Arc<dyn Host>,
    here: Value,
    overlay: Mutex<BTreeMap<Value, Node>>,
    answers: Box<Answers>,
    environment: Vec<(Value, Value)>,
    withheld: AtomicUsize,
}

impl DryHost {
    /// `answers` says what a process would have done. Where it does not know, the process succeeds and prints nothing.
    pub fn new(
        below: Arc<dyn Host>,
        answers: impl Fn(&Process) -> Option<Finished> + Send + Sync + 'static,
    ) -> DryHost {
        let (here, environment, (overlay, withheld)) =
            (below.current_directory(), below.environment(), Default::default());
        DryHost { here, below, overlay, answers: Box::new(answers), environment, withheld }
    }

    pub fn with_environment(mut self, added: &[(Value, Value)]) -> DryHost {
        self.environment.extend_from_slice(added);
        self
    }

    /// How many processes, transfers and streams were asked for whose result is not known.
    pub fn withheld(&self) -> usize {
        self.withheld.load(Relaxed)
    }

    fn withhold<T>(&self, stand_in: T) -> T {
        self.withheld.fetch_add(1, Relaxed);
        stand_in
    }

    fn overlay(&self) -> MutexGuard<'_, BTreeMap<Value, Node>> {
        self.overlay.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn find(&self, given: &[u8]) -> io::Result<Found> {
        let (full, overlay) = (path::absolute(given, &self.here), self.overlay());
        let nearest =
            path::ancestors(&full).find_map(|ancestor| Some((overlay.get(ancestor)?, &full[ancestor.len()..])));
        match nearest {
            None => Ok(Found::Below(given.into())),
            Some((Node::Copy(original), rest)) => Ok(Found::Below(cat!(original, rest))),
            Some((Node::File(content, time), b"")) => Ok(Found::File(content.clone(), *time)),
            Some((Node::Directory, b"")) => Ok(Found::Directory),
            Some(_) => Err(ErrorKind::NotFound.into()),
        }
    }

    fn put(&self, path: &[u8], node: Node) -> io::Result<()> {
        let (full, mut overlay) = (path::absolute(path, &self.here), self.overlay());
        overlay.extract_if(cat!(full, "/")..cat!(full, "0"), |_, _| true).for_each(drop);
        overlay.insert(full, node);
        Ok(())
    }

    fn describe(&self, path: &[u8], below: impl FnOnce(&[u8]) -> io::Result<Metadata>) -> io::Result<Metadata> {
        let (kind, size, modified) = match self.find(path)? {
            Found::Below(path) => return below(&path),
            Found::File(content, time) => (FileKind::File, content.len() as u64, time),
            Found::Directory => (FileKind::Directory, 0, SystemTime::UNIX_EPOCH),
        };
        let inode = std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, path::absolute(path, &self.here));
        Ok(Metadata {
            kind,
            size,
            mode: 0o755,
            modified,
            changed: modified,
            identity: (0, inode),
            owner: (self.user(), 0),
        })
    }

    fn change(&self, path: &[u8], change: impl FnOnce(&mut Vec<u8>)) -> io::Result<()> {
        // Taking the content out lets it grow in place.
        let held = self.overlay().get_mut(&path::absolute(path, &self.here)).and_then(|node| match node {
            Node::File(content, _) => Some(std::mem::take(content)),
            _ => None,
        });
        let mut content = held.unwrap_or_else(|| self.read(path).unwrap_or_default().into());
        change(Arc::make_mut(&mut content));
        self.put(path, Node::File(content, self.now()))
    }
}

impl Host for DryHost {
    fn read(&self, path: &[u8]) -> io::Result<Vec<u8>> {
        match self.find(path)? {
            Found::File(content, _) => Ok(content.to_vec()),
            Found::Directory => Err(ErrorKind::IsADirectory.into()),
            // Reading a pipe or a terminal would take what it holds from its real reader.
            Found::Below(path) if self.below.metadata(&path)?.kind == FileKind::Other => Ok(Vec::new()),
            Found::Below(path) => self.below.read(&path),
        }
    }

    fn open(&self, path: &[u8]) -> io::Result<Box<dyn Source>> {
        match self.find(path)? {
            Found::Below(path) if self.below.metadata(&path)?.kind == FileKind::File => self.below.open(&path),
            _ => Ok(Box::new(Cursor::new(self.read(path)?))),
        }
    }

    fn create(&self, _: &[u8]) -> io::Result<Box<dyn Sink>> {
        self.withhold(Err(ErrorKind::ReadOnlyFilesystem.into()))
    }

    fn patch(&self, path: &[u8], offset: u64, content: &[u8]) -> io::Result<()> {
        self.change(path, |old| {
            let start = usize::try_from(offset).unwrap_or(usize::MAX).min(old.len());
            old.resize(old.len().max(start + content.len()), 0);
            old[start..start + content.len()].copy_from_slice(content);
        })
    }

    fn lock(&self, _: &[u8], _: Option<Duration>) -> io::Result<Box<dyn Any>> {
        Ok(Box::new(()))
    }

    fn write(&self, path: &[u8], content: &[u8]) -> io::Result<()> {
        // A real write fails without its folder, and the caller then makes it.
        self.create_directories(path::parent(&path::absolute(path, &self.here)))?;
        self.put(path, Node::File(content.to_vec().into(), self.now()))
    }

    fn append(&self, path: &[u8], content: &[u8]) -> io::Result<()> {
        self.change(path, |old| old.extend_from_slice(content))
    }

    fn replace(&self, path: &[u8], content: &[u8], _: Option<u32>) -> io::Result<()> {
        self.write(path, content)
    }

    fn copy(&self, from: &[u8], to: &[u8]) -> io::Result<()> {
        self.metadata(from)?;
        let (from, to) = (path::absolute(from, &self.here), path::absolute(to, &self.here));
        let inner = self
            .overlay()
            .range(cat!(from, "/")..cat!(from, "0"))
            .map(|(path, node)| (cat!(to, &path[from.len()..]), node.clone()))
            .collect::<Vec<_>>();
        self.put(
            &to,
            match self.find(&from)? {
                Found::File(content, time) => Node::File(content, time),
                Found::Directory => Node::Directory,
                Found::Below(original) => Node::Copy(original),
            },
        )?;
        self.overlay().extend(inner);
        Ok(())
    }

    fn metadata(&self, path: &[u8]) -> io::Result<Metadata> {
        self.describe(path, |path| self.below.metadata(path))
    }

    fn link_metadata(&self, path: &[u8]) -> io::Result<Metadata> {
        self.describe(path, |path| self.below.link_metadata(path))
    }

    fn permits(&self, path: &[u8], permission: Permission) -> bool {
        self.find(path)
            .is_ok_and(|found| !matches!(found, Found::Below(path) if !self.below.permits(&path, permission)))
    }

    fn list(&self, directory: &[u8]) -> io::Result<Vec<DirectoryEntry>> {
        let mut entries = match self.find(directory)? {
            Found::Below(path) => self.below.list(&path)?,
            Found::Directory => Vec::new(),
            Found::File(..) => return Err(ErrorKind::NotADirectory.into()),
        };
        let start = path::join(&path::absolute(directory, &self.here), "");
        let own: Vec<Value> = (self.overlay().range(start.clone()..))
            .map_while(|(path, _)| path.strip_prefix(start.bytes()))
            .filter(|name| !name.contains(&b'/'))
            .map(Value::new)
            .collect();
        entries.retain(|entry| own.binary_search(&entry.name).is_err());
        let describe = |name: Value| Some(DirectoryEntry { kind: self.metadata(&cat!(start, name)).ok()?.kind, name });
        entries.extend(own.into_iter().filter_map(describe));
        Ok(entries)
    }

    fn create_directories(&self, path: &[u8]) -> io::Result<()> {
        let full = path::absolute(path, &self.here);
        if full.len() <= 1 || self.is_directory(&full) {
            return Ok(());
        }
        if full.len() >= LONGEST_PATH {
            return Err(ErrorKind::InvalidFilename.into());
        }
        self.create_directories(path::parent(&full))?;
        self.put(&full, Node::Directory)
    }

    fn remove_file(&self, path: &[u8]) -> io::Result<()> {
        self.remove_tree(path)
    }

    fn remove_tree(&self, path: &[u8]) -> io::Result<()> {
        self.link_metadata(path).and_then(|_| self.put(path, Node::Removed))
    }

    fn rename(&self, from: &[u8], to: &[u8]) -> io::Result<()> {
        self.copy(from, to).and_then(|()| self.remove_tree(from))
    }

    fn symlink(&self, target: &[u8], link: &[u8]) -> io::Result<()> {
        let target = path::absolute(target, path::parent(&path::absolute(link, &self.here)));
        self.copy(&target, link).or_else(|_| self.put(link, Node::Copy(target)))
    }

    fn hard_link(&self, original: &[u8], link: &[u8]) -> io::Result<()> {
        self.copy(original, link)
    }

    fn read_link(&self, path: &[u8]) -> io::Result<Value> {
        match self.find(path)? {
            Found::Below(path) => self.below.read_link(&path),
            _ => Err(ErrorKind::InvalidInput.into()),
        }
    }

    fn canonicalize(&self, path: &[u8]) -> io::Result<Value> {
        match self.find(path)? {
            Found::Below(path) => self.below.canonicalize(&path),
            _ => Ok(path::absolute(path, &self.here)),
        }
    }

    fn set_mode(&self, path: &[u8], _: u32) -> io::Result<()> {
        self.metadata(path).map(drop)
    }

    fn set_modified(&self, path: &[u8], _: SystemTime) -> io::Result<()> {
        self.metadata(path).map(drop)
    }

    fn touch(&self, path: &[u8]) -> io::Result<()> {
        self.metadata(path).map(drop)
    }

    fn run(&self, process: &Process) -> io::Result<Finished> {
        let guess =
            || self.withhold(Finished { exits: vec![Exit::Code(0); process.pipeline.len()], ..Finished::default() });
        Ok((self.answers)(process).unwrap_or_else(guess))
    }

    fn transfer(&self, _: Request, _: &mut dyn FnMut(Progress) -> io::Result<()>) -> Result<(), TransferFault> {
        self.withhold(Err(TransferFault::new(7, "this evaluation has no network")))
    }

    fn now(&self) -> SystemTime {
        self.below.now()
    }

    fn system(&self) -> System {
        self.below.system()
    }

    fn user(&self) -> u32 {
        self.below.user()
    }

    fn environment(&self) -> Vec<(Value, Value)> {
        self.environment.clone()
    }

    fn current_directory(&self) -> Value {
        self.here.clone()
    }

    fn print(&self, _: Stream, _: &[u8]) {}
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::RealHost;

    #[test]
    fn writes_show_in_memory_and_never_on_disk() {
        let folder = tempfile::tempdir().unwrap();
        let at = |name: &str| path::join(&path::from_native(folder.path()), name);
        ["kept", "gone"].iter().for_each(|name| RealHost.write(&at(name), b"old").unwrap());
        let dry = DryHost::new(Arc::new(RealHost), |_| None);
        dry.append(&at("kept"), b" and new").unwrap();
        dry.update(&at("made/deep/file"), b"made", None).unwrap();
        dry.rename(&at("made"), &at("moved")).unwrap();
        dry.remove_file(&at("gone")).unwrap();
        let names = |host: &dyn Host| {
            let mut names: Vec<Value> = host.list(&at("")).unwrap().into_iter().map(|entry| entry.name).collect();
            names.sort();
            names
        };
        assert_eq!(names(&dry), ["kept", "moved"]);
        assert_eq!(dry.read(&at("kept")).unwrap(), b"old and new");
        assert_eq!(dry.read(&at("moved/deep/file")).unwrap(), b"made");
        assert_eq!(names(&RealHost), ["gone", "kept"]);
        assert_eq!(RealHost.read(&at("kept")).unwrap(), b"old");
    }
}
