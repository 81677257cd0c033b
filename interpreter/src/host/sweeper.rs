//! Cleaning up after a process that was killed. No handler runs on `SIGKILL`, so a second process does it: it is told
//! of each child and each temporary path through a pipe, and acts when the pipe closes.

use std::io::{self, BufRead, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use model::path::{self, to_native};
use model::{Value, cat};
use rustc_hash::FxHashSet;
use rustix::process::Signal;

use super::{Host, RealHost, family};

/// How long children have to remove what they have half written.
const GRACE: Duration = Duration::from_secs(2);

enum State {
    Absent,
    /// It starts when there is first something to tell.
    Appointed(Box<Command>),
    Running(Child),
}

static STATE: Mutex<State> = Mutex::new(State::Absent);

fn state() -> MutexGuard<'static, State> {
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// While this lives, a killed process leaves no child and no temporary path of [`RealHost`] behind.
pub struct Sweeper(());

impl Sweeper {
    /// `command` is a program that calls [`Sweeper::serve`].
    pub fn appoint(command: Command) -> Sweeper {
        *state() = State::Appointed(command.into());
        Sweeper(())
    }

    /// Reads notes until their writer ends, and then clears up after it.
    pub fn serve(notes: impl BufRead) {
        rustix::thread::set_name(family::SWEEPER_NAME).ok();
        let (mut children, mut paths) = (FxHashSet::<u32>::default(), Vec::new());
        let id = |digits: &[u8]| str::from_utf8(digits).ok()?.parse::<u32>().ok();
        for note in notes.split(0).map_while(Result::ok) {
            match &note[..] {
                [b'+', digits @ ..] => children.extend(id(digits)),
                [b'-', digits @ ..] => _ = id(digits).map(|child| children.remove(&child)),
                [b'/', ..] => paths.push(note),
                _ => {}
            }
        }
        end(children);
        for path in paths {
            RealHost.remove(&path).ok();
        }
    }
}

// A process that ends by itself has cleared up. Waiting spares a container without an init the zombie.
impl Drop for Sweeper {
    fn drop(&mut self) {
        if let State::Running(mut sweeper) = std::mem::replace(&mut *state(), State::Absent) {
            sweeper.kill().and_then(|()| sweeper.wait()).ok();
        }
    }
}

fn end(children: impl IntoIterator<Item = u32>) {
    let (mut left, start) = (family::freeze(children), Instant::now());
    for signal in [Signal::TERM, Signal::CONT] {
        left.iter().for_each(|&process| family::send(process, signal));
    }
    while !left.is_empty() && start.elapsed() < GRACE {
        std::thread::sleep(Duration::from_millis(2));
        left.retain(|&process| family::is_running(process));
    }
    family::kill(left);
}

fn launch(command: &mut Command) -> io::Result<Child> {
    // In a group of its own, it outlives Ctrl-C.
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0).spawn()
}

/// Starts the sweeper, if one is appointed. Without it only the cleaning is lost.
pub(super) fn wake() {
    let mut state = state();
    if let State::Appointed(command) = &mut *state {
        *state = launch(command).map_or(State::Absent, State::Running);
    }
}

// A pipe takes a short note whole or not at all. A path that was cut would name a folder higher up.
fn tell(note: Value) {
    if let State::Running(Child { stdin: Some(pipe), .. }) = &mut *state()
        && note.len() < rustix::pipe::PIPE_BUF
        && !note.contains(&0)
    {
        pipe.write_all(&cat!(note, "\0")).ok();
    }
}

pub(super) fn child_started(child: &Child) {
    tell(cat!("+", child.id()));
}

pub(super) fn child_ended(child: &Child) {
    tell(cat!("-", child.id()));
}

pub(super) fn remove_if_killed(file: &[u8]) {
    if let Ok(full) = std::path::absolute(to_native(file)) {
        wake();
        tell(path::from_native(full));
    }
}
