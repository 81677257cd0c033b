//! Writing real files so that a failure or a kill spoils as little as can be.

use std::fs::{self, File, OpenOptions, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::Path;

use rustix::fs::{AtFlags, CWD, Mode, OFlags, RenameFlags};

/// Keeps the file itself, with its links and permissions. If there is no room, it also keeps its content.
// Emptying a file first would make ext4 flush the new content at once.
pub fn overwrite(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut file = OpenOptions::new().write(true).create(true).truncate(content.is_empty()).open(path)?;
    let old = file.metadata()?;
    if !old.is_file() {
        return file.write_all(content);
    }
    // The part that needs new room goes first, since that can be undone.
    let (head, tail) = content.split_at(content.len().min(usize::try_from(old.len()).unwrap_or(usize::MAX)));
    file.write_all_at(tail, old.len()).inspect_err(|_| shorten(&file, path, old.len()))?;
    file.write_all_at(head, 0).inspect_err(|_| shorten(&file, path, 0))?;
    if old.len() > content.len() as u64 { file.set_len(content.len() as u64) } else { Ok(()) }
}

/// An empty file would pass for one that has been written, so none is left.
fn shorten(file: &File, path: &Path, length: u64) {
    file.set_len(length).ok();
    if length == 0 && !path.is_symlink() {
        fs::remove_file(path).ok();
    }
}

/// How a new file takes the place of an old one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Handover {
    /// ext4 and btrfs then write the content out first, so that a power cut leaves one of the two.
    Rename,
    /// Several times quicker, for a regular file whose content exists elsewhere too.
    Swap,
}

/// Puts a whole new file at the path, or leaves the old one. `fill` may be called twice.
pub fn replace(
    path: &Path,
    mode: Option<u32>,
    handover: Handover,
    fill: impl Fn(&mut File) -> io::Result<()>,
) -> io::Result<()> {
    if is_open_stream(path) {
        return fill(&mut OpenOptions::new().append(true).open(path)?);
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let complete = |file: &mut File| {
        fill(file).and_then(|()| mode.map_or(Ok(()), |mode| file.set_permissions(Permissions::from_mode(mode))))
    };
    // A draft with no name vanishes with a killed process. Not every file system has them.
    let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
    if let Ok(mut draft) = rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666)).map(File::from) {
        complete(&mut draft)?;
        if give_name(&draft, folder, path, handover).is_ok() {
            return Ok(());
        }
    }
    let mut draft = tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
    complete(draft.as_file_mut())?;
    Ok(draft.persist(path).map(drop)?)
}

fn give_name(draft: &File, folder: &Path, path: &Path, handover: Handover) -> io::Result<()> {
    let own = format!("/proc/self/fd/{}", draft.as_raw_fd());
    let link = |name: &Path| io::Result::Ok(rustix::fs::linkat(CWD, &own, CWD, name, AtFlags::SYMLINK_FOLLOW)?);
    match (handover == Handover::Rename).then(|| link(path)) {
        Some(Err(error)) if error.kind() == ErrorKind::AlreadyExists => {}
        Some(linked) => return linked,
        None => {}
    }
    let named = tempfile::Builder::new().make_in(folder, link)?;
    let swap = || rustix::fs::renameat_with(CWD, named.path(), CWD, path, RenameFlags::EXCHANGE);
    // After a swap, the temporary name takes the old file with it.
    if handover == Handover::Swap && swap().is_ok() { Ok(()) } else { Ok(named.persist(path)?) }
}

/// Copies to a new file, so that a running program or a linked file is not changed.
pub fn copy(from: &Path, to: &Path) -> io::Result<()> {
    let in_place = || fs::copy(from, to).map(drop);
    let source = fs::metadata(from)?;
    let is_regular = fs::symlink_metadata(to).map(|old| old.is_file());
    if !source.is_file() || matches!(is_regular, Ok(false)) && is_device(to) {
        return in_place();
    }
    let handover = if matches!(is_regular, Ok(true)) { Handover::Swap } else { Handover::Rename };
    let fill = |draft: &mut File| io::copy(&mut File::open(from)?, draft).map(drop);
    match replace(to, Some(source.permissions().mode()), handover, fill) {
        // A file may be writable in a folder that is not, or be a mount point.
        Err(error) if matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ResourceBusy) => in_place(),
        copied => copied,
    }
}

/// Whether the path is something to write into rather than to replace, such as `/dev/null` or a pipe.
fn is_device(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// Such a name is a link of the system's, whatever kind of file the stream leads to.
fn is_open_stream(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|name| path.starts_with(name))
}
