//! A process's ancestors and descendants, as `/proc` shows them.

use std::fs;

use model::OrderedSet;
use rustix::process::{Pid, Signal};

/// The name under which a [`Sweeper`](super::Sweeper) runs. It is no one's to end, since it has work left then.
pub const SWEEPER_NAME: &std::ffi::CStr = c"rmake-sweeper";

/// One that has ended in the meantime needs no signal.
pub fn send(process: u32, signal: Signal) {
    let _ = Pid::from_raw(process as i32).map(|id| rustix::process::kill_process(id, signal));
}

fn status(process: u32, field: &str) -> Option<String> {
    let text = fs::read(format!("/proc/{process}/status")).ok()?;
    String::from_utf8_lossy(&text).lines().find_map(|line| Some(line.strip_prefix(field)?.trim().into()))
}

pub fn is_running(process: u32) -> bool {
    status(process, "State:").is_some_and(|state| !state.starts_with(['Z', 'X']))
}

/// Those of this process, nearest first.
pub fn ancestors() -> impl Iterator<Item = u32> {
    let parent = |&process: &u32| status(process, "PPid:")?.parse().ok().filter(|&parent| parent != 0);
    std::iter::successors(parent(&std::process::id()), parent)
}

/// These processes and all that they have started. Each is visited before its children are looked up.
fn descend(roots: impl IntoIterator<Item = u32>, visit: impl Fn(u32)) -> Vec<u32> {
    let (mut pending, mut found): (Vec<u32>, _) = (roots.into_iter().collect(), OrderedSet::default());
    while let Some(process) = pending.pop() {
        if status(process, "Name:").is_some_and(|name| name.as_bytes() == SWEEPER_NAME.to_bytes())
            || !found.insert(process)
        {
            continue;
        }
        visit(process);
        for thread in fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten() {
            let children = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
            pending.extend(children.split_whitespace().filter_map(|id| id.parse::<u32>().ok()));
        }
    }
    found.into_iter().collect()
}

/// Stops these processes and all that they have started, so that none starts more, and returns them.
pub fn freeze(roots: impl IntoIterator<Item = u32>) -> Vec<u32> {
    // A group that loses its leader while a member is stopped gets `SIGHUP`. A parent that dies of it hides its
    // children, so all are listed before any is stopped.
    descend(descend(roots, drop).into_iter().rev(), |process| send(process, Signal::STOP))
}

/// Ends these processes and all that they have started.
pub fn kill(roots: impl IntoIterator<Item = u32>) {
    freeze(roots).into_iter().for_each(|process| send(process, Signal::KILL));
}
