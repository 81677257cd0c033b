//! The host that acts on this machine.

use std::fs::{self, OpenOptions, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{FileExt, MetadataExt, PermissionsExt};
use std::time::{Duration, SystemTime};

use model::Value;
use model::path::{self, from_native, to_native};
use rustix::fs::{Access, AtFlags, CWD, Timespec, Timestamps};

use super::{
    Claim, DirectoryEntry, FileKind, Finished, Host, Metadata, Permission, Process, Progress, Request, Sink, Source,
    Stream, System, TransferFault, output, writing,
};
use crate::limits::LONGEST_VALUE;

#[derive(Default)]
pub struct RealHost;

impl RealHost {
    /// Why some of what was printed did not arrive, as on a full disk.
    pub fn lost_output() -> Option<(Stream, io::Error)> {
        output::first_loss()
    }
}

fn set_times(path: &[u8], time: Timespec) -> io::Result<()> {
    Ok(rustix::fs::utimensat(CWD, path, &Timestamps { last_access: time, last_modification: time }, AtFlags::empty())?)
}

fn kind_of(kind: fs::FileType) -> FileKind {
    match kind {
        _ if kind.is_file() => FileKind::File,
        _ if kind.is_dir() => FileKind::Directory,
        _ if kind.is_symlink() => FileKind::Symlink,
        _ => FileKind::Other,
    }
}

fn describe(metadata: fs::Metadata) -> io::Result<Metadata> {
    Ok(Metadata {
        kind: kind_of(metadata.file_type()),
        size: metadata.len(),
        mode: metadata.mode() & 0o7777,
        modified: metadata.modified()?,
        changed: SystemTime::UNIX_EPOCH + Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32),
        identity: (metadata.dev(), metadata.ino()),
        owner: (metadata.uid(), metadata.gid()),
    })
}

impl Host for RealHost {
    fn read(&self, path: &[u8]) -> io::Result<Vec<u8>> {
        let file = fs::File::open(to_native(path))?;
        let (metadata, mut content) = (file.metadata()?, Vec::new());
        content.try_reserve_exact(usize::try_from(metadata.len()).unwrap_or(usize::MAX))?;
        // A device or a pipe may have no end.
        let mut source = file.take(if metadata.is_file() { u64::MAX } else { LONGEST_VALUE as u64 });
        source.read_to_end(&mut content)?;
        match source.limit() {
            0 => Err(io::Error::new(io::ErrorKind::FileTooLarge, "It reaches the limit of 1 GiB.")),
            _ => Ok(content),
        }
    }

    fn open(&self, path: &[u8]) -> io::Result<Box<dyn Source>> {
        Ok(Box::new(fs::File::open(to_native(path))?))
    }

    fn create(&self, path: &[u8]) -> io::Result<Box<dyn Sink>> {
        Ok(Box::new(fs::File::create(to_native(path))?))
    }

    fn patch(&self, path: &[u8], offset: u64, content: &[u8]) -> io::Result<()> {
        OpenOptions::new().write(true).create(true).truncate(false).open(to_native(path))?.write_all_at(content, offset)
    }

    fn lock(&self, path: &[u8], timeout: Option<Duration>) -> io::Result<Box<dyn std::any::Any>> {
        Ok(Box::new(super::locks::lock_file(to_native(path), timeout)?))
    }

    fn write(&self, path: &[u8], content: &[u8]) -> io::Result<()> {
        writing::overwrite(to_native(path), content)
    }

    fn append(&self, path: &[u8], content: &[u8]) -> io::Result<()> {
        OpenOptions::new().append(true).create(true).open(to_native(path))?.write_all(content)
    }

    fn replace(&self, path: &[u8], content: &[u8], mode: Option<u32>) -> io::Result<()> {
        writing::replace(to_native(path), mode, writing::Handover::Rename, |draft| draft.write_all(content))
    }

    fn copy(&self, from: &[u8], to: &[u8]) -> io::Result<()> {
        writing::copy(to_native(from), to_native(to))
    }

    fn metadata(&self, path: &[u8]) -> io::Result<Metadata> {
        describe(fs::metadata(to_native(path))?)
    }

    fn link_metadata(&self, path: &[u8]) -> io::Result<Metadata> {
        describe(fs::symlink_metadata(to_native(path))?)
    }

    fn permits(&self, path: &[u8], permission: Permission) -> bool {
        rustix::fs::access(path, [Access::READ_OK, Access::WRITE_OK, Access::EXEC_OK][permission as usize]).is_ok()
    }

    fn list(&self, directory: &[u8]) -> io::Result<Vec<DirectoryEntry>> {
        let describe = |entry: fs::DirEntry| {
            Ok(DirectoryEntry { name: from_native(entry.file_name()), kind: kind_of(entry.file_type()?) })
        };
        fs::read_dir(to_native(directory))?.map(|entry| describe(entry?)).collect()
    }

    fn create_directories(&self, path: &[u8]) -> io::Result<()> {
        // A last `.` would hide the name before it from the search for missing parents.
        fs::create_dir_all(to_native(path).components().collect::<std::path::PathBuf>())
    }

    fn remove_file(&self, path: &[u8]) -> io::Result<()> {
        fs::remove_file(to_native(path))
    }

    fn remove_tree(&self, path: &[u8]) -> io::Result<()> {
        fs::remove_dir_all(to_native(path))
    }

    fn rename(&self, from: &[u8], to: &[u8]) -> io::Result<()> {
        fs::rename(to_native(from), to_native(to))
    }

    fn symlink(&self, target: &[u8], link: &[u8]) -> io::Result<()> {
        std::os::unix::fs::symlink(to_native(target), to_native(link))
    }

    fn hard_link(&self, original: &[u8], link: &[u8]) -> io::Result<()> {
        fs::hard_link(to_native(original), to_native(link))
    }

    fn read_link(&self, path: &[u8]) -> io::Result<Value> {
        fs::read_link(to_native(path)).map(from_native)
    }

    fn canonicalize(&self, path: &[u8]) -> io::Result<Value> {
        fs::canonicalize(to_native(path)).map(from_native)
    }

    fn set_mode(&self, path: &[u8], mode: u32) -> io::Result<()> {
        fs::set_permissions(to_native(path), Permissions::from_mode(mode))
    }

    fn set_modified(&self, path: &[u8], time: SystemTime) -> io::Result<()> {
        let since = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        set_times(path, Timespec::try_from(since).map_err(io::Error::other)?)
    }

    fn touch(&self, path: &[u8]) -> io::Result<()> {
        set_times(path, Timespec { tv_sec: 0, tv_nsec: rustix::fs::UTIME_NOW })
    }

    fn run(&self, process: &Process) -> io::Result<Finished> {
        super::process::run(process)
    }

    fn transfer(
        &self,
        request: Request,
        receive: &mut dyn FnMut(Progress) -> io::Result<()>,
    ) -> Result<(), TransferFault> {
        super::network::transfer(request, receive)
    }

    fn now(&self) -> SystemTime {
        SystemTime::now()
    }

    fn system(&self) -> System {
        let names = rustix::system::uname();
        System {
            name: names.sysname().to_bytes().into(),
            release: names.release().to_bytes().into(),
            version: names.version().to_bytes().into(),
            machine: names.machine().to_bytes().into(),
            host_name: names.nodename().to_bytes().into(),
            cores: std::thread::available_parallelism().map_or(1, usize::from),
        }
    }

    fn is_terminal(&self) -> bool {
        output::is_terminal(Stream::Error)
    }

    fn shows_color(&self, stream: Stream) -> bool {
        output::shows_color(stream)
    }

    fn claim(&self, folder: &[u8], before_waiting: &dyn Fn()) -> io::Result<Claim> {
        super::locks::claim(to_native(folder), before_waiting)
    }

    fn remove_if_killed(&self, path: &[u8]) {
        super::sweeper::remove_if_killed(path);
    }

    fn user(&self) -> u32 {
        rustix::process::geteuid().as_raw()
    }

    fn environment(&self) -> Vec<(Value, Value)> {
        std::env::vars_os().map(|(name, value)| (from_native(name), from_native(value))).collect()
    }

    // The shell's name for the directory keeps the links that the user went through.
    fn current_directory(&self) -> Value {
        let identity = |path: &[u8]| self.metadata(path).map(|metadata| metadata.identity).ok();
        let logical = std::env::var_os("PWD").map(|name| path::normalize(&from_native(name)));
        let logical = logical.filter(|name| name.starts_with(b"/") && identity(name) == identity(b"."));
        logical.unwrap_or_else(|| std::env::current_dir().map(from_native).unwrap_or_default())
    }

    fn print(&self, stream: Stream, text: &[u8]) {
        output::print(stream, text);
    }
}
