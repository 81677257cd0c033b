//! Lists and extracts archives. Nothing is written outside the destination, whatever an archive holds.

use std::io::{self, Read, Write};

use archive::{Entry, Kind, Owner};
use interpreter::Host;
use interpreter::host::{FileKind, Stream};
use interpreter::prelude::*;
use rustc_hash::FxHashSet;

use super::complain;
use crate::script::file::glob::to_regex;
use crate::script::forms::reason;
use crate::script::timestamp;

#[derive(Default)]
pub struct Unpacking {
    /// Names or wildcards of the entries to take; none means all.
    pub patterns: Vec<Value>,
    pub is_verbose: bool,
    /// Leaves the files with the present time.
    pub touches: bool,
}

impl Unpacking {
    /// Reports what goes wrong, and returns whether all went well.
    pub fn list(&self, cx: &mut Context, input: &[u8]) -> bool {
        let (host, zone) = (cx.host.clone(), timestamp::local_zone(cx));
        self.each(cx, input, input, |entry, _| {
            let line = if self.is_verbose { describe(entry, &zone, &*host) } else { Value::new(&entry.name) };
            host.print(Stream::Output, &cat!(line, "\n"));
            Ok(())
        })
    }

    /// Like [`Unpacking::list`]. A relative `input` starts from the destination, which exists.
    pub fn extract(&self, cx: &mut Context, input: &[u8], destination: &[u8]) -> bool {
        let (host, root) = (cx.host.clone(), crate::script::paths::resolved(cx, destination));
        let mut writer = Writer {
            host: &*host,
            root,
            checked: FxHashSet::default(),
            directories: Vec::new(),
            allowed: None,
            touches: self.touches,
        };
        let is_done = self.each(cx, &path::absolute(input, destination), input, |entry, content| {
            if self.is_verbose {
                host.print(Stream::Output, &cat!("x ", entry.name, "\n"));
            }
            writer.write(entry, content)
        });
        writer.finish().map_or_else(|error| complain(cx, reason(&error)), |()| is_done)
    }

    fn each(
        &self,
        cx: &mut Context,
        file: &[u8],
        given: &[u8],
        mut visit: impl FnMut(&Entry, &mut dyn Read) -> io::Result<()>,
    ) -> bool {
        const NOT_OPENED: &str = "Problem with archive_read_open_filename(): ";
        let Ok(source) = cx.host.open(file) else {
            return complain(cx, cat!(NOT_OPENED, "Failed to open '", given, "'"));
        };
        // A wildcard also crosses slashes, and a directory stands for all in it.
        let compile = |pattern: &Value| {
            let regex = to_regex(&path::normalize(pattern)).replace("[^/]", ".");
            Some((cx.pattern(&cat!("^", regex, "(/|$)"))?, false))
        };
        let Some(mut wanted) = self.patterns.iter().map(compile).collect::<Option<Vec<_>>>() else {
            return complain(cx, "Failed to add to inclusion list");
        };
        let mut failed_at = None;
        let outcome = archive::read(source, &mut |entry, content| {
            let (name, mut is_wanted) = (path::normalize(&entry.name), wanted.is_empty());
            for (_, was_found) in wanted.iter_mut().filter(|(pattern, _)| pattern.is_match(&name)) {
                (*was_found, is_wanted) = (true, true);
            }
            if is_wanted { visit(entry, content).inspect_err(|_| failed_at = Some(entry.name.clone())) } else { Ok(()) }
        });
        match (outcome, failed_at, wanted.iter().position(|(_, was_found)| !was_found)) {
            (Err(error), Some(name), _) => {
                complain(cx, cat!("Problem with archive_write_header(): ", reason(&error)));
                complain(cx, cat!("Current file:\n  ", name))
            }
            (Err(error), ..) if error.kind() == io::ErrorKind::Unsupported => {
                complain(cx, cat!(NOT_OPENED, reason(&error)))
            }
            (Err(error), ..) => complain(cx, cat!("Problem with archive_read_next_header(): ", reason(&error))),
            (.., Some(absent)) => complain(cx, cat!("tar: ", self.patterns[absent], ": Not found in archive")),
            _ => true,
        }
    }
}

/// A line like that of `ls -l`.
fn describe(entry: &Entry, zone: &jiff::tz::TimeZone, host: &dyn Host) -> Value {
    const HALF_YEAR: u64 = 365 * 86_400 / 2;
    let (letter, link) = match &entry.kind {
        Kind::File => ('-', Value::EMPTY),
        Kind::Directory => ('d', Value::EMPTY),
        Kind::Symlink(target) => ('l', cat!(" -> ", target)),
        Kind::HardLink(target) => ('h', cat!(" link to ", target)),
        Kind::Special => ('p', Value::EMPTY),
    };
    let bits: String = "rwxrwxrwx"
        .chars()
        .zip((0..9).rev())
        .map(|(flag, bit)| if entry.mode >> bit & 1 == 1 { flag } else { '-' })
        .collect();
    let name =
        |owner: &Owner| if owner.name.is_empty() { owner.id.to_string() } else { owner.name.to_str_lossy().into() };
    let (user, group) = (name(&entry.user), name(&entry.group));
    let is_recent = entry.modified.abs_diff(super::seconds(host.now())) <= HALF_YEAR;
    let time = jiff::Timestamp::from_second(entry.modified).unwrap_or_default().to_zoned_datetime(zone.clone());
    let (time, width) =
        (time.strftime(if is_recent { "%e %b %H:%M" } else { "%e %b  %Y" }), 12usize.saturating_sub(group.len()));
    cat!(format!("{letter}{bits}  0 {user:6} {group} {:>width$} {time} ", entry.size), entry.name, link)
}

struct Writer<'a> {
    host: &'a dyn Host,
    /// The destination, without links.
    root: Value,
    /// Directories known to exist inside the destination.
    checked: FxHashSet<Value>,
    /// Their mode and time are set last, since filling them needs the one and changes the other.
    /// Each is held by its real path, which no later link can lead elsewhere.
    directories: Vec<(Value, Entry)>,
    /// The permissions that the umask leaves.
    allowed: Option<u32>,
    touches: bool,
}

impl Writer<'_> {
    /// Where an entry goes, once the directories above it exist and are known to lie inside.
    fn place(&mut self, name: &[u8]) -> io::Result<Value> {
        if name.starts_with(b"/") {
            return Err(io::Error::other("Path is absolute"));
        }
        if path::components(name).any(|part| part == b"..") {
            return Err(io::Error::other("Path contains '..'"));
        }
        let mut place = self.root.clone();
        for part in path::components(name) {
            if !self.checked.contains(&place) {
                if self.host.link_metadata(&place).is_err() {
                    self.host.create_directories(&place)?;
                } else if path::within(&self.host.canonicalize(&place)?, &self.root).is_none() {
                    return Err(io::Error::other(format!("Cannot extract through symlink {}", name.as_bstr())));
                } else if !self.host.is_directory(&place) {
                    // A file could give way to a link, and would still count as checked.
                    return Err(io::ErrorKind::NotADirectory.into());
                }
                self.checked.insert(place.clone());
            }
            place = path::join(&place, part);
        }
        Ok(place)
    }

    fn write(&mut self, entry: &Entry, content: &mut dyn Read) -> io::Result<()> {
        let (place, host) = (self.place(&entry.name)?, self.host);
        if entry.kind == Kind::Directory && host.is_directory(&place) || entry.kind == Kind::Special {
            return Ok(());
        }
        if let Ok(old) = host.link_metadata(&place) {
            host.remove_file(&place)?;
            if old.kind == FileKind::Symlink {
                self.checked.clear();
            }
        }
        match &entry.kind {
            Kind::Symlink(target) => host.symlink(target, &place),
            Kind::HardLink(original) => host.hard_link(&self.place(original)?, &place),
            Kind::Directory => {
                host.create_directories(&place)?;
                host.canonicalize(&place).map(|real| self.directories.push((real, entry.clone())))
            }
            _ => {
                let mut file = io::BufWriter::with_capacity(1 << 16, host.create(&place)?);
                if io::copy(content, &mut file)? < entry.size {
                    return Err(io::Error::other("Truncated archive"));
                }
                file.flush()?;
                self.stamp(entry, &place)
            }
        }
    }

    fn stamp(&mut self, entry: &Entry, place: &[u8]) -> io::Result<()> {
        let fresh = || self.host.metadata(place).map_or(0o755, |new| new.mode & 0o777 | (new.mode & 0o444) >> 2);
        self.host.set_mode(place, entry.mode & *self.allowed.get_or_insert_with(fresh))?;
        let time = timestamp::from_seconds(entry.modified).filter(|_| !self.touches);
        time.map_or(Ok(()), |time| self.host.set_modified(place, time))
    }

    fn finish(mut self) -> io::Result<()> {
        std::mem::take(&mut self.directories).iter().rev().try_for_each(|(place, entry)| self.stamp(entry, place))
    }
}
