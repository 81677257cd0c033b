//! Locks: that of `file(LOCK)`, and the one that lets one run at a time into a folder.

use std::any::Any;
use std::fs::{self, File, TryLockError};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, Instant};

use rustix::fs::FlockOperation::{LockExclusive, NonBlockingLockExclusive};
use rustix::io::Errno;

use super::family;

// CMake takes record locks, which `flock` would not see.
pub fn lock_file(path: &Path, timeout: Option<Duration>) -> io::Result<File> {
    let (file, start) = (File::options().append(true).create(true).open(path)?, Instant::now());
    let operation = if timeout.is_some() { NonBlockingLockExclusive } else { LockExclusive };
    loop {
        match rustix::fs::fcntl_lock(&file, operation) {
            Ok(()) => return Ok(file),
            Err(Errno::AGAIN | Errno::ACCESS | Errno::INTR) if timeout.is_none_or(|limit| start.elapsed() < limit) => {
                std::thread::sleep(Duration::from_millis(10));
            }
            Err(Errno::AGAIN | Errno::ACCESS) => return Err(io::ErrorKind::TimedOut.into()),
            Err(error) => return Err(error.into()),
        }
    }
}

/// The right to work in a folder.
pub enum Claim {
    /// It lasts until this is dropped, or the process ends. No child shares it.
    Own(Box<dyn Any>),
    /// The folder belongs to a process that has started this one, and waits for it.
    Nested,
}

// The lock is on the folder itself, so nothing that a run removes can take it away.
pub fn claim(path: &Path, before_waiting: &dyn Fn()) -> io::Result<Claim> {
    let folder = File::open(path)?;
    match folder.try_lock() {
        Err(TryLockError::WouldBlock) => {
            let locked = folder.metadata()?;
            if family::ancestors().any(|process| holds(process, &locked)) {
                return Ok(Claim::Nested);
            }
            before_waiting();
            folder.lock()?;
        }
        // A file system without such locks is still one to build on.
        Ok(()) | Err(TryLockError::Error(_)) => {}
    }
    Ok(Claim::Own(Box::new(folder)))
}

fn holds(process: u32, folder: &fs::Metadata) -> bool {
    fs::read_dir(format!("/proc/{process}/fd")).into_iter().flatten().flatten().any(|open| {
        let details = || fs::read_to_string(format!("/proc/{process}/fdinfo/{}", open.file_name().display()));
        fs::metadata(open.path()).is_ok_and(|file| (file.dev(), file.ino()) == (folder.dev(), folder.ino()))
            && details().is_ok_and(|details| details.contains("FLOCK"))
    })
}
