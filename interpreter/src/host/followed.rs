//! The host of a real configure. It follows what scripts write and run, so that what is known of the machine can be
//! kept until then.

use std::any::Any;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, SystemTime};

use model::{Diagnostic, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::listings::{Answer, Listings};
use super::{
    Claim, DirectoryEntry, FileKind, Finished, Host, Metadata, Permission, Process, Progress, Request, Sink, Source,
    Stream, System, TransferFault,
};

/// A child's output is not kept for replaying when it is larger than this.
const LARGEST_ANSWER: usize = 1 << 20;

/// What may have changed on the machine.
#[derive(Default)]
pub struct Changes {
    pub written: FxHashSet<Value>,
    pub has_run_child: bool,
}

#[derive(Default)]
struct Journal {
    changes: Changes,
    /// The answers to each pipeline, in order.
    answers: FxHashMap<Vec<Vec<Value>>, Vec<Option<Finished>>>,
    children: (usize, Duration),
}

pub struct Followed {
    pub inner: Arc<dyn Host>,
    journal: Mutex<Journal>,
    listings: Listings,
    here: OnceLock<Value>,
}

impl Followed {
    pub fn new(inner: Arc<dyn Host>) -> Followed {
        Followed { inner, journal: Mutex::default(), listings: Listings::default(), here: OnceLock::new() }
    }

    fn journal(&self) -> MutexGuard<'_, Journal> {
        self.journal.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The number of child processes, and how long they took.
    pub fn children(&self) -> (usize, Duration) {
        self.journal().children
    }

    /// Those since the last call.
    pub fn take_changes(&self) -> Changes {
        std::mem::take(&mut self.journal().changes)
    }

    /// What a pipeline did when it was run for the time that `repeat` counts from 0.
    pub fn answer(&self, pipeline: &[Vec<Value>], repeat: usize) -> Option<Finished> {
        self.journal().answers.get(pipeline)?.get(repeat)?.clone()
    }

    /// Visits the answers, those to one pipeline in order.
    pub fn each_answer(&self, mut visit: impl FnMut(&[Vec<Value>], &Finished)) {
        for (pipeline, answers) in &self.journal().answers {
            answers.iter().map_while(Option::as_ref).for_each(|answer| visit(pipeline, answer));
        }
    }

    /// Says that something was written past this host.
    pub fn forget_listings(&self) {
        self.listings.forget();
    }

    /// Makes a change to some paths, which may add or remove names.
    fn rearrange<T>(&self, paths: &[&[u8]], change: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
        let result = change();
        if !result.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::NotFound) {
            self.listings.forget();
            self.journal().changes.written.extend(paths.iter().map(Value::new));
        }
        result
    }

    /// Changes a file's content or attributes, and makes it if need be.
    fn edit<T>(&self, paths: &[&[u8]], change: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
        if !paths.iter().all(|path| self.inner.exists(path)) {
            return self.rearrange(paths, change);
        }
        self.journal().changes.written.extend(paths.iter().map(Value::new));
        change()
    }

    fn kind(&self, path: &[u8]) -> Option<FileKind> {
        match self.listings.answer(&*self.inner, path) {
            Answer::Absent => None,
            Answer::Is(kind) => Some(kind),
            Answer::Unknown => self.inner.metadata(path).ok().map(|found| found.kind),
        }
    }
}

macro_rules! forward {
    ($($name:ident($($argument:ident: $kind:ty),*) -> $result:ty $(, $effect:ident $($path:ident)+)?;)*) => {$(
        fn $name(&self, $($argument: $kind),*) -> $result {
            let call = || self.inner.$name($($argument),*);
            $(let call = || self.$effect(&[$($path),+], call);)?
            call()
        }
    )*};
}

impl Host for Followed {
    forward! {
        read(path: &[u8]) -> io::Result<Vec<u8>>;
        open(path: &[u8]) -> io::Result<Box<dyn Source>>;
        create(path: &[u8]) -> io::Result<Box<dyn Sink>>, edit path;
        patch(path: &[u8], offset: u64, content: &[u8]) -> io::Result<()>, edit path;
        write(path: &[u8], content: &[u8]) -> io::Result<()>, edit path;
        append(path: &[u8], content: &[u8]) -> io::Result<()>, edit path;
        replace(path: &[u8], content: &[u8], mode: Option<u32>) -> io::Result<()>, rearrange path;
        copy(from: &[u8], to: &[u8]) -> io::Result<()>, rearrange to;
        metadata(path: &[u8]) -> io::Result<Metadata>;
        link_metadata(path: &[u8]) -> io::Result<Metadata>;
        remove_file(path: &[u8]) -> io::Result<()>, rearrange path;
        remove_tree(path: &[u8]) -> io::Result<()>, rearrange path;
        rename(from: &[u8], to: &[u8]) -> io::Result<()>, rearrange from to;
        symlink(target: &[u8], link: &[u8]) -> io::Result<()>, rearrange link;
        hard_link(original: &[u8], link: &[u8]) -> io::Result<()>, rearrange link;
        read_link(path: &[u8]) -> io::Result<Value>;
        set_mode(path: &[u8], mode: u32) -> io::Result<()>, rearrange path;
        set_modified(path: &[u8], time: SystemTime) -> io::Result<()>, edit path;
        touch(path: &[u8]) -> io::Result<()>, edit path;
        transfer(request: Request, receive: &mut dyn FnMut(Progress) -> io::Result<()>) -> Result<(), TransferFault>;
        now() -> SystemTime;
        system() -> System;
        user() -> u32;
        is_terminal() -> bool;
        shows_color(stream: Stream) -> bool;
        claim(folder: &[u8], before_waiting: &dyn Fn()) -> io::Result<Claim>;
        remove_if_killed(path: &[u8]) -> ();
        environment() -> Vec<(Value, Value)>;
        print(stream: Stream, text: &[u8]) -> ();
        report(diagnostic: &Diagnostic, rendered: &[u8]) -> ();
    }

    // Whoever held the lock may have done anything.
    fn lock(&self, path: &[u8], timeout: Option<Duration>) -> io::Result<Box<dyn Any>> {
        self.journal().changes.has_run_child = true;
        self.rearrange(&[path], || self.inner.lock(path, timeout))
    }

    fn create_directories(&self, path: &[u8]) -> io::Result<()> {
        if self.is_directory(path) { Ok(()) } else { self.rearrange(&[path], || self.inner.create_directories(path)) }
    }

    fn permits(&self, path: &[u8], permission: Permission) -> bool {
        !matches!(self.listings.answer(&*self.inner, path), Answer::Absent) && self.inner.permits(path, permission)
    }

    fn list(&self, directory: &[u8]) -> io::Result<Vec<DirectoryEntry>> {
        self.listings.list(&*self.inner, directory)
    }

    fn canonicalize(&self, path: &[u8]) -> io::Result<Value> {
        self.listings.canonicalize(&*self.inner, path)
    }

    fn exists(&self, path: &[u8]) -> bool {
        self.kind(path).is_some()
    }

    fn is_directory(&self, path: &[u8]) -> bool {
        self.kind(path) == Some(FileKind::Directory)
    }

    fn is_file(&self, path: &[u8]) -> bool {
        self.kind(path).is_some_and(|kind| kind != FileKind::Directory)
    }

    fn current_directory(&self) -> Value {
        self.here.get_or_init(|| self.inner.current_directory()).clone()
    }

    fn run(&self, process: &Process) -> io::Result<Finished> {
        let start = self.now();
        let result = self.inner.run(process);
        self.listings.forget();
        let (took, mut journal) = (self.now().duration_since(start).unwrap_or_default(), self.journal());
        (journal.children, journal.changes.has_run_child) = ((journal.children.0 + 1, journal.children.1 + took), true);
        let answer = result.as_ref().ok().filter(|answer| answer.output.len() + answer.error.len() <= LARGEST_ANSWER);
        journal.answers.entry(process.pipeline.clone()).or_default().push(answer.cloned());
        result
    }
}

#[cfg(test)]
mod tests {
    use model::path;

    use super::*;
    use crate::RealHost;

    #[test]
    fn what_is_known_of_a_folder_ends_with_any_change() {
        let folder = tempfile::tempdir().unwrap();
        let top = RealHost.canonicalize(&path::from_native(folder.path())).unwrap();
        let (host, at) = (Followed::new(Arc::new(RealHost)), |name: &str| path::join(&top, name));
        let agrees = || {
            for name in
                ["file", "FILE", "link", "link/file", "inner", "inner/file", "made"].repeat(12).into_iter().map(at)
            {
                assert_eq!(host.is_file(&name), RealHost.is_file(&name), "{name}");
                assert_eq!(host.is_directory(&name), RealHost.is_directory(&name), "{name}");
                assert_eq!(host.canonicalize(&name).ok(), RealHost.canonicalize(&name).ok(), "{name}");
            }
        };
        let environment = host.environment().into_iter().collect();
        let changes: [&dyn Fn() -> io::Result<()>; 7] = [
            &|| host.write(&at("file"), b""),
            &|| host.symlink(b"inner", &at("link")),
            &|| host.create_directories(&at("inner")),
            &|| host.append(&at("link/file"), b""),
            &|| host.run(&Process::new(vec!["touch".into(), at("made")], &environment)).map(drop),
            &|| host.rename(&at("inner"), &at("moved")),
            &|| host.remove_file(&at("file")),
        ];
        for change in changes {
            agrees();
            change().unwrap();
        }
        agrees();
    }
}
