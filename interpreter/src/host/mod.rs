//! Every effect of evaluation: files, processes, the clock, the environment and output.
//! Evaluation depends on nothing but a host's answers, so another host can replay or withhold them.

mod dry;
mod family;
mod followed;
mod listings;
mod locks;
mod network;
mod output;
mod process;
mod real;
mod sweeper;
mod writing;

use std::io;
use std::time::{Duration, SystemTime};

pub use dry::DryHost;
pub use followed::Followed;
pub use locks::Claim;
use model::{Diagnostic, OrderedMap, Value, path};
pub use network::{Progress, Request, TransferFault};
pub use real::RealHost;
pub use sweeper::Sweeper;

/// How many links Linux follows in one path.
const LINK_LIMIT: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Output,
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Permission {
    Read,
    Write,
    Execute,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    File,
    Directory,
    Symlink,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Metadata {
    pub kind: FileKind,
    pub size: u64,
    /// The permission bits.
    pub mode: u32,
    pub modified: SystemTime,
    /// When anything about it last changed, which no program can set.
    pub changed: SystemTime,
    /// The device and the inode.
    pub identity: (u64, u64),
    /// The user and the group.
    pub owner: (u32, u32),
}

#[derive(Clone, Debug)]
pub struct DirectoryEntry {
    pub name: Value,
    /// Of the entry itself, not of what a link points to.
    pub kind: FileKind,
}

/// Where a child's output goes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Redirect {
    #[default]
    Capture,
    /// Captures it, and also passes it on as it comes.
    Echo,
    Inherit,
    Discard,
    File(Value),
    /// For standard error: the same place as standard output.
    WithOutput,
}

/// Programs that run at the same time, each feeding the next.
#[derive(Clone)]
pub struct Process<'a> {
    /// A program without a slash is searched on the `PATH` of `environment`.
    pub pipeline: Vec<Vec<Value>>,
    pub environment: &'a OrderedMap<Value, Value>,
    pub directory: Option<Value>,
    /// A file; `None` inherits.
    pub input: Option<Value>,
    pub output: Redirect,
    pub error: Redirect,
    pub timeout: Option<Duration>,
    pub supervision: Option<&'a Supervision<'a>>,
}

/// The closer watch that a test runner keeps.
pub struct Supervision<'a> {
    /// Gets captured output as it comes, and may answer with a new time limit that starts now.
    pub on_output: &'a dyn Fn(&[u8]) -> Option<Duration>,
    /// A signal that the timeout sends first, and how long the process then has to end.
    pub warning: Option<(i32, Duration)>,
    /// The processors that it may run on; none means all.
    pub processors: &'a [usize],
}

impl<'a> Process<'a> {
    /// One program with no input, whose two streams are captured apart.
    pub fn new(words: Vec<Value>, environment: &'a OrderedMap<Value, Value>) -> Self {
        let (output, error, input) = (Redirect::Capture, Redirect::Capture, Some("/dev/null".into()));
        Process {
            pipeline: vec![words],
            environment,
            directory: None,
            input,
            output,
            error,
            timeout: None,
            supervision: None,
        }
    }

    /// One program that shares this one's input and output.
    pub fn attached(words: Vec<Value>, environment: &'a OrderedMap<Value, Value>) -> Self {
        Process { input: None, output: Redirect::Inherit, error: Redirect::Inherit, ..Process::new(words, environment) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Code(i32),
    Signal(i32),
    TimedOut,
}

#[derive(Clone, Debug, Default)]
pub struct Finished {
    /// One for each program of the pipeline.
    pub exits: Vec<Exit>,
    /// The programs of a longer pipeline that could not be started, by position, with the reason. They exit with 127.
    pub unstarted: Vec<(usize, String)>,
    pub output: Vec<u8>,
    pub error: Vec<u8>,
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        self.code() == Some(0)
    }

    /// The exit status to pass on, which is 1 for any end but an exit.
    pub fn status(&self) -> i32 {
        self.code().unwrap_or(1)
    }

    /// The status with which the last program exited, if it did.
    pub fn code(&self) -> Option<i32> {
        if let Exit::Code(code) = self.exits.last()? { Some(*code) } else { None }
    }
}

#[derive(Clone, Debug, Default)]
pub struct System {
    pub name: Value,
    pub release: Value,
    pub version: Value,
    pub machine: Value,
    pub host_name: Value,
    pub cores: usize,
}

pub trait Source: io::Read + io::Seek {}
impl<T: io::Read + io::Seek> Source for T {}

pub trait Sink: io::Write + io::Seek {}
impl<T: io::Write + io::Seek> Sink for T {}

/// Paths are bytes; a relative one starts from [`Host::current_directory`].
pub trait Host: Send + Sync {
    fn read(&self, path: &[u8]) -> io::Result<Vec<u8>>;
    /// For a file that is too large to hold.
    fn open(&self, path: &[u8]) -> io::Result<Box<dyn Source>>;
    /// Empties or creates a file, to be written as a stream.
    fn create(&self, path: &[u8]) -> io::Result<Box<dyn Sink>>;
    /// Overwrites a part of a file, creating it if need be.
    fn patch(&self, path: &[u8], offset: u64, content: &[u8]) -> io::Result<()>;
    /// Holds an advisory lock until the result is dropped. `None` waits for ever.
    fn lock(&self, path: &[u8], timeout: Option<Duration>) -> io::Result<Box<dyn std::any::Any>>;
    /// Writes in place, as a shell's `>` does. If there is no room, the old content stays.
    fn write(&self, path: &[u8], content: &[u8]) -> io::Result<()>;
    fn append(&self, path: &[u8], content: &[u8]) -> io::Result<()>;
    /// Puts a whole new file at the path, or leaves the old one. `None` gives the usual permissions.
    fn replace(&self, path: &[u8], content: &[u8], mode: Option<u32>) -> io::Result<()>;
    /// Replaces a file with one that has the content and permissions of another.
    fn copy(&self, from: &[u8], to: &[u8]) -> io::Result<()>;
    /// Follows links.
    fn metadata(&self, path: &[u8]) -> io::Result<Metadata>;
    fn link_metadata(&self, path: &[u8]) -> io::Result<Metadata>;
    fn permits(&self, path: &[u8], permission: Permission) -> bool;
    /// In no particular order.
    fn list(&self, directory: &[u8]) -> io::Result<Vec<DirectoryEntry>>;
    fn create_directories(&self, path: &[u8]) -> io::Result<()>;
    fn remove_file(&self, path: &[u8]) -> io::Result<()>;
    /// Removes a directory with all in it, following no link.
    fn remove_tree(&self, path: &[u8]) -> io::Result<()>;
    fn rename(&self, from: &[u8], to: &[u8]) -> io::Result<()>;
    fn symlink(&self, target: &[u8], link: &[u8]) -> io::Result<()>;
    fn hard_link(&self, original: &[u8], link: &[u8]) -> io::Result<()>;
    fn read_link(&self, path: &[u8]) -> io::Result<Value>;
    fn canonicalize(&self, path: &[u8]) -> io::Result<Value>;
    fn set_mode(&self, path: &[u8], mode: u32) -> io::Result<()>;
    fn set_modified(&self, path: &[u8], time: SystemTime) -> io::Result<()>;
    /// Gives a file the time that writing it now would.
    fn touch(&self, path: &[u8]) -> io::Result<()>;
    /// Fails only when a file cannot be opened, or a lone program cannot be started.
    fn run(&self, process: &Process) -> io::Result<Finished>;
    /// Makes an HTTP request, and hands over the answer as it comes.
    fn transfer(
        &self,
        request: Request,
        receive: &mut dyn FnMut(Progress) -> io::Result<()>,
    ) -> Result<(), TransferFault>;
    fn now(&self) -> SystemTime;
    fn system(&self) -> System;
    /// The id of the user whom new files belong to.
    fn user(&self) -> u32;
    /// As it was when evaluation began.
    fn environment(&self) -> Vec<(Value, Value)>;
    fn current_directory(&self) -> Value;
    fn print(&self, stream: Stream, text: &[u8]);

    /// Whether a person reads the errors as they come.
    fn is_terminal(&self) -> bool {
        false
    }

    fn shows_color(&self, _stream: Stream) -> bool {
        false
    }

    /// Keeps other runs out of a folder, after waiting for one that is in it.
    fn claim(&self, _folder: &[u8], _before_waiting: &dyn Fn()) -> io::Result<Claim> {
        Ok(Claim::Own(Box::new(())))
    }

    /// Says that a path is temporary, and that no other run uses its name.
    fn remove_if_killed(&self, _path: &[u8]) {}

    /// Takes a diagnostic, with its text in CMake's layout.
    fn report(&self, _diagnostic: &Diagnostic, rendered: &[u8]) {
        self.print(Stream::Error, rendered);
    }

    /// The full name of a path on the command line. Links stay in it, but `..` leaves the place where a link leads.
    fn locate(&self, given: &[u8]) -> Value {
        let mut place = if given.starts_with(b"/") { "/".into() } else { self.current_directory() };
        for name in path::components(given) {
            for _ in 0..if name == b".." { LINK_LIMIT } else { 0 } {
                let Ok(target) = self.read_link(&place) else { break };
                // The link's own `..` must not pass through a link either.
                let (plain, real) = (path::absolute(&target, path::parent(&place)), self.canonicalize(&place).ok());
                place = match real {
                    Some(real) if self.canonicalize(&plain).ok().as_ref() != Some(&real) => real,
                    _ => plain,
                };
            }
            place = path::normalize(&path::join(&place, name));
        }
        place
    }

    fn exists(&self, path: &[u8]) -> bool {
        self.metadata(path).is_ok()
    }

    fn is_directory(&self, path: &[u8]) -> bool {
        self.metadata(path).is_ok_and(|metadata| metadata.kind == FileKind::Directory)
    }

    /// Whether the path leads to something other than a directory.
    fn is_file(&self, path: &[u8]) -> bool {
        self.metadata(path).is_ok_and(|metadata| metadata.kind != FileKind::Directory)
    }

    /// The first program of this name in a list of folders such as `PATH`.
    fn find_program(&self, search: Option<&Value>, name: &[u8]) -> Option<Value> {
        let folders = search.filter(|_| !name.contains(&b'/'))?.split(|&byte| byte == b':');
        folders
            .map(|folder| path::join(folder, name))
            .find(|file| self.permits(file, Permission::Execute) && self.is_file(file))
    }

    /// Removes whatever is at the path, if anything is.
    fn remove(&self, path: &[u8]) -> io::Result<()> {
        match self.link_metadata(path) {
            Ok(found) if found.kind == FileKind::Directory => self.remove_tree(path),
            Ok(_) => self.remove_file(path),
            Err(_) => Ok(()),
        }
    }

    /// Makes the file hold `content`, creating its directory, and leaves it untouched if it already does.
    /// Returns whether it was written.
    fn update(&self, path: &[u8], content: &[u8], mode: Option<u32>) -> io::Result<bool> {
        match self.metadata(path) {
            // A device is neither read, which may never end, nor replaced.
            Ok(old) if old.kind == FileKind::Other => return self.write(path, content).map(|()| true),
            Ok(old) if old.size == content.len() as u64 && self.read(path).is_ok_and(|old| old == content) => {
                return mode
                    .filter(|&mode| mode != old.mode)
                    .map_or(Ok(()), |mode| self.set_mode(path, mode))
                    .map(|()| false);
            }
            Ok(_) => {}
            Err(_) => self.create_directories(path::parent(path))?,
        }
        self.replace(path, content, mode).map(|()| true)
    }
}
