//! The real standard output and error.

use std::io::{self, IsTerminal};
use std::os::fd::BorrowedFd;
use std::sync::OnceLock;

use rustix::event::{PollFd, PollFlags};
use rustix::io::Errno;

use super::Stream;

static LOSS: OnceLock<(Stream, Errno)> = OnceLock::new();

fn descriptor(stream: Stream) -> BorrowedFd<'static> {
    match stream {
        Stream::Output => rustix::stdio::stdout(),
        Stream::Error => rustix::stdio::stderr(),
    }
}

/// A failure does not stop the run. It is kept for the end, unless the reader has only gone away.
pub fn print(stream: Stream, mut text: &[u8]) {
    let file = descriptor(stream);
    while !text.is_empty() {
        match rustix::io::write(file, text) {
            Ok(count) => text = text.get(count..).unwrap_or_default(),
            Err(Errno::INTR) => {}
            // Some callers hand down a pipe that does not block.
            Err(Errno::AGAIN) => _ = rustix::event::poll(&mut [PollFd::new(&file, PollFlags::OUT)], None),
            Err(Errno::PIPE) => return,
            Err(error) => return LOSS.set((stream, error)).unwrap_or_default(),
        }
    }
}

pub fn first_loss() -> Option<(Stream, io::Error)> {
    LOSS.get().map(|&(stream, error)| (stream, error.into()))
}

pub fn is_terminal(stream: Stream) -> bool {
    descriptor(stream).is_terminal()
}

pub fn shows_color(stream: Stream) -> bool {
    let setting = |name: &str| std::env::var_os(name).unwrap_or_default();
    let is_active = |name: &str| !setting(name).is_empty() && setting(name) != "0";
    let is_able = || is_terminal(stream) && !setting("TERM").is_empty() && setting("TERM") != "dumb";
    !is_active("NO_COLOR") && (is_active("CLICOLOR_FORCE") || setting("CLICOLOR") != "0" && is_able())
}
