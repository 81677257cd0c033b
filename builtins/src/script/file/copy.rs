//! Comparing and copying files and directories, for `file` and the `-E` tools.

use std::io::{self, BufRead, BufReader};

use interpreter::Host;
use interpreter::host::FileKind;
use model::path;

/// Which files are copied over one that is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum When {
    Always,
    Different,
    Newer,
}

/// Files that cannot be read differ.
pub fn differ(host: &dyn Host, left: &[u8], right: &[u8]) -> bool {
    let compare = || -> io::Result<bool> {
        if host.metadata(left)?.size != host.metadata(right)?.size {
            return Ok(true);
        }
        let open = |file| host.open(file).map(|source| BufReader::with_capacity(1 << 16, source));
        let (mut left, mut right) = (open(left)?, open(right)?);
        loop {
            let (ours, theirs) = (left.fill_buf()?, right.fill_buf()?);
            let length = ours.len().min(theirs.len());
            if length == 0 || ours[..length] != theirs[..length] {
                return Ok(!ours.is_empty() || !theirs.is_empty());
            }
            left.consume(length);
            right.consume(length);
        }
    };
    compare().unwrap_or(true)
}

pub fn is_same_file(host: &dyn Host, left: &[u8], right: &[u8]) -> bool {
    matches!((host.metadata(left), host.metadata(right)), (Ok(left), Ok(right)) if left.identity == right.identity)
}

/// Copies content and permissions to a new file, so that a running program or a linked file is not changed.
pub fn replace_file(host: &dyn Host, from: &[u8], to: &[u8], when: When) -> io::Result<()> {
    let source = host.metadata(from)?;
    let is_current = host.metadata(to).is_ok_and(|old| match when {
        _ if old.identity == source.identity => true,
        When::Always => false,
        When::Different => !differ(host, from, to),
        When::Newer => old.modified >= source.modified,
    });
    if is_current { Ok(()) } else { host.copy(from, to) }
}

/// Like [`replace_file`], into a directory if `to` is one, and creating the directories above it.
pub fn copy_file(host: &dyn Host, from: &[u8], to: &[u8], when: When) -> io::Result<()> {
    if host.metadata(from)?.kind == FileKind::Directory {
        return host.create_directories(to);
    }
    let to = if host.is_directory(to) { path::join(to, path::name(from)) } else { to.into() };
    host.create_directories(path::parent(&to))?;
    replace_file(host, from, &to, when)
}

/// Copies what a directory holds, following links.
pub fn copy_directory(host: &dyn Host, from: &[u8], to: &[u8], when: When) -> io::Result<()> {
    fn descend(host: &dyn Host, from: &[u8], to: &[u8], when: When, top: &[u8]) -> io::Result<()> {
        let entries = host.list(from)?;
        host.create_directories(to)?;
        entries.into_iter().try_for_each(|entry| {
            let (from, to) = (path::join(from, &entry.name), path::join(to, &entry.name));
            match host.is_directory(&from) {
                // A destination inside the source would be copied into itself without end.
                true if is_same_file(host, &from, top) => Ok(()),
                true => descend(host, &from, &to, when, top),
                false => copy_file(host, &from, &to, when),
            }
        })
    }
    descend(host, from, to, when, to)
}
