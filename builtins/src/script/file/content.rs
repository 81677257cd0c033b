//! The forms of `file` that read or write one file.

use std::io::{self, Read as _, Seek, SeekFrom};

use interpreter::prelude::*;

use super::{copy, from_source};
use crate::script::forms::{concatenate, reason};
use crate::script::hash::{Algorithm, hex};
use crate::script::paths::check_writable;
use crate::script::string::store;
use crate::script::timestamp;

#[derive(Arguments)]
pub struct Read {
    #[positional]
    file: Value,
    #[positional]
    out: Value,
    offset: Value,
    limit: Value,
    hex: bool,
    #[unparsed]
    _ignored: Vec<Value>,
}

impl Command for Read {
    fn run(self, cx: &mut Context) -> Result {
        let file = from_source(cx, &self.file);
        let failed =
            |error: io::Error| Error::usage(cat!("failed to open for reading (", reason(&error), "):\n  ", file));
        let limit = text::integer(&self.limit).and_then(|limit| usize::try_from(limit).ok());
        let offset = text::integer(&self.offset).unwrap_or(0) as u64;
        let (mut content, mut source) = (Vec::new(), cx.host.open(&file).map_err(failed)?);
        if offset == 0 || source.seek(SeekFrom::Start(offset)).is_ok() {
            match read_start(source, limit, self.hex, &mut content) {
                Err(error) if error.kind() != io::ErrorKind::IsADirectory => return Err(failed(error)),
                _ => {}
            }
        }
        limits::check_length(content.len() << u8::from(self.hex))?;
        store(cx, &self.out, if self.hex { hex(&content) } else { as_text(content, limit).into() })
    }
}

/// Reads no more than a limit needs. Text may lose half its bytes, and needs to know whether its last line ends.
fn read_start(source: impl io::Read, limit: Option<usize>, is_hex: bool, content: &mut Vec<u8>) -> io::Result<()> {
    const LONGEST: u64 = limits::LONGEST_VALUE as u64;
    let most = limit.map_or(u64::MAX, |limit| (limit as u64).saturating_mul(if is_hex { 1 } else { 2 }));
    let mut start = source.take(most.min(LONGEST >> u8::from(is_hex)));
    start.read_to_end(content)?;
    if !is_hex && most < LONGEST && start.limit() == 0 && !content.ends_with(b"\n") {
        content.extend(
            io::BufReader::new(start.into_inner().take(LONGEST))
                .bytes()
                .map_while(io::Result::ok)
                .find(|&byte| byte == b'\n'),
        );
    }
    Ok(())
}

/// Drops the carriage return that ends a line. A line that the limit cuts keeps its newline.
fn as_text(content: Vec<u8>, limit: Option<usize>) -> Vec<u8> {
    if limit.is_none() && !content.contains(&b'\r') {
        return content;
    }
    let (mut text, mut room) = (Vec::new(), limit.unwrap_or(usize::MAX));
    for line in content.lines_with_terminator() {
        if room == 0 {
            break;
        }
        let (line, newline) = line.split_at(line.len() - usize::from(line.ends_with(b"\n")));
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        put!(text, line[..line.len().min(room)], newline);
        room = room.saturating_sub(line.len() + newline.len());
    }
    text
}

pub fn write(cx: &mut Context, arguments: &[Value], appends: bool) -> Result {
    let (file, content) = (from_source(cx, &arguments[0]), concatenate(&arguments[1..]));
    check_writable(cx, &file, || cat!("attempted to write a file: ", file, " into a source directory."))?;
    let host = &cx.host;
    let write = || if appends { host.append(&file, &content) } else { host.write(&file, &content) };
    let written = write().or_else(|error| match (error.kind(), host.metadata(&file)) {
        (io::ErrorKind::NotFound, _) => host.create_directories(path::parent(&file)).and_then(|()| write()),
        (io::ErrorKind::PermissionDenied, Ok(old)) if host.set_mode(&file, old.mode | 0o200).is_ok() => {
            write().and(host.set_mode(&file, old.mode))
        }
        _ => Err(error),
    });
    written.map_err(|error| Error::usage(cat!("failed to open for writing (", reason(&error), "):\n  ", file)))
}

pub fn hash(cx: &mut Context, algorithm: Algorithm, file: &Value, out: &Value) -> Result {
    let hash = cx.host.open(file).and_then(|source| algorithm.of_stream(source));
    let failed = |error| Error::usage(cat!(algorithm.name, " failed to read file \"", file, "\": ", reason(&error)));
    store(cx, out, hash.map_err(failed)?)
}

pub fn size(cx: &mut Context, arguments: &[Value]) -> Result {
    let file = &arguments[0];
    let found = cx.host.metadata(file).ok().filter(|_| cx.host.is_file(file));
    let found = found.ok_or_else(|| Error::usage(cat!("SIZE requested of path that is not readable:\n  ", file)))?;
    store(cx, &arguments[1], found.size)
}

pub fn timestamp(cx: &mut Context, arguments: &[Value]) -> Result {
    if arguments.len() > 4 {
        return Err(Error::usage("sub-command TIMESTAMP takes at most four arguments."));
    }
    let modified = cx.host.metadata(&from_source(cx, &arguments[0])).map(|found| found.modified).ok();
    let text = timestamp::format(cx, modified.unwrap_or(std::time::UNIX_EPOCH), &arguments[2..])?;
    store(cx, &arguments[1], modified.map_or(Value::EMPTY, |_| text))
}

#[derive(Arguments)]
#[arguments(
    too_few = "READ_SYMLINK requires a file name and output variable",
    unknown = "READ_SYMLINK unknown argument:\n  {}"
)]
pub struct ReadSymlink {
    #[positional]
    link: Value,
    #[positional]
    out: Value,
    result: Value,
}

impl Command for ReadSymlink {
    fn run(self, cx: &mut Context) -> Result {
        let target = cx.host.read_link(&self.link).map(|target| cx.set(&self.out, target));
        let outcome = target.map_err(|_| cat!("READ_SYMLINK requested of path that is not a symlink:\n  ", self.link));
        super::tree::conclude(cx, &self.result, outcome, |problem| problem)
    }
}

#[derive(Arguments)]
#[arguments(too_few = "DIFFERENT not given result variable name.", unknown = "DIFFERENT given unknown argument {}")]
pub struct Different {
    #[positional]
    out: Value,
    files: Vec<Value>,
}

impl Command for Different {
    fn run(self, cx: &mut Context) -> Result {
        let [left, right] = &self.files[..] else {
            return Err(Error::usage("DIFFERENT not given FILES option with two file names."));
        };
        store(cx, &self.out, text::digit(copy::differ(&*cx.host, left, right)))
    }
}
