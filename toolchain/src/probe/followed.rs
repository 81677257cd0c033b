//! The host of a real configure, which notes what its scripts write and what its child processes answer.

use std::any::Any;
use std::io;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use interpreter::Host;
use interpreter::host::{
    DirectoryEntry, Finished, Metadata, Permission, Process, Progress, Request, Sink, Source, Stream, System,
    TransferFault,
};
use model::{Diagnostic, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Digest, digest, locked};

/// A child's output is not kept for a scout when it is larger than this.
const LARGEST_ANSWER: usize = 1 << 20;

/// What may have changed on the machine.
#[derive(Default)]
pub(super) struct Changes {
    pub written: FxHashSet<Value>,
    pub has_run_child: bool,
}

pub struct Followed {
    pub(super) inner: Arc<dyn Host>,
    changes: Mutex<Changes>,
    /// The answers to each command line, in order.
    answers: Mutex<FxHashMap<Digest, Vec<Option<Finished>>>>,
    /// The number of children, and how long they took.
    children: Mutex<(usize, Duration)>,
}

impl Followed {
    pub fn new(inner: Arc<dyn Host>) -> Followed {
        Followed { inner, changes: Mutex::default(), answers: Mutex::default(), children: Mutex::default() }
    }

    pub fn children(&self) -> (usize, Duration) {
        *locked(&self.children)
    }

    pub(super) fn take_changes(&self) -> Changes {
        std::mem::take(&mut locked(&self.changes))
    }

    pub(super) fn answer(&self, command: Digest, repeat: usize) -> Option<Finished> {
        locked(&self.answers).get(&command)?.get(repeat)?.clone()
    }
}

macro_rules! forward {
    ($($name:ident($($argument:ident: $kind:ty),*) -> $result:ty $(, writes $($written:ident)+)?;)*) => {$(
        fn $name(&self, $($argument: $kind),*) -> $result {
            $($(locked(&self.changes).written.insert($written.into());)+)?
            self.inner.$name($($argument),*)
        }
    )*};
}

impl Host for Followed {
    forward! {
        read(path: &[u8]) -> io::Result<Vec<u8>>;
        open(path: &[u8]) -> io::Result<Box<dyn Source>>;
        create(path: &[u8]) -> io::Result<Box<dyn Sink>>, writes path;
        patch(path: &[u8], offset: u64, content: &[u8]) -> io::Result<()>, writes path;
        lock(path: &[u8], timeout: Option<Duration>) -> io::Result<Box<dyn Any>>, writes path;
        write(path: &[u8], content: &[u8]) -> io::Result<()>, writes path;
        append(path: &[u8], content: &[u8]) -> io::Result<()>, writes path;
        replace(path: &[u8], content: &[u8], mode: Option<u32>) -> io::Result<()>, writes path;
        copy(from: &[u8], to: &[u8]) -> io::Result<()>, writes to;
        metadata(path: &[u8]) -> io::Result<Metadata>;
        link_metadata(path: &[u8]) -> io::Result<Metadata>;
        permits(path: &[u8], permission: Permission) -> bool;
        list(directory: &[u8]) -> io::Result<Vec<DirectoryEntry>>;
        create_directories(path: &[u8]) -> io::Result<()>, writes path;
        remove_file(path: &[u8]) -> io::Result<()>, writes path;
        remove_tree(path: &[u8]) -> io::Result<()>, writes path;
        rename(from: &[u8], to: &[u8]) -> io::Result<()>, writes from to;
        symlink(target: &[u8], link: &[u8]) -> io::Result<()>, writes link;
        hard_link(original: &[u8], link: &[u8]) -> io::Result<()>, writes link;
        read_link(path: &[u8]) -> io::Result<Value>;
        canonicalize(path: &[u8]) -> io::Result<Value>;
        set_mode(path: &[u8], mode: u32) -> io::Result<()>, writes path;
        set_modified(path: &[u8], time: SystemTime) -> io::Result<()>, writes path;
        touch(path: &[u8]) -> io::Result<()>, writes path;
        transfer(request: Request, receive: &mut dyn FnMut(Progress) -> io::Result<()>) -> Result<(), TransferFault>;
        now() -> SystemTime;
        system() -> System;
        user() -> u32;
        environment() -> Vec<(Value, Value)>;
        current_directory() -> Value;
        print(stream: Stream, text: &[u8]) -> ();
        report(diagnostic: &Diagnostic, rendered: &[u8]) -> ();
    }

    fn run(&self, process: &Process) -> io::Result<Finished> {
        let start = self.now();
        let result = self.inner.run(process);
        let mut children = locked(&self.children);
        *children = (children.0 + 1, children.1 + self.now().duration_since(start).unwrap_or_default());
        locked(&self.changes).has_run_child = true;
        let answer = result.as_ref().ok().filter(|answer| answer.output.len() + answer.error.len() <= LARGEST_ANSWER);
        locked(&self.answers).entry(digest(&process.pipeline)).or_default().push(answer.cloned());
        result
    }
}
