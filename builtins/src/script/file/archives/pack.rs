//! Puts files into an archive.

use std::io;

use archive::{Format, Settings, Visitor};
use interpreter::host::{FileKind, Stream};
use interpreter::prelude::*;
use jiff::fmt::strtime::BrokenDownTime;

use super::{Entries, complain};
use crate::script::forms::reason;
use crate::script::timestamp;

pub struct Packing {
    pub settings: Settings,
    /// The full path from which the archive and the files are named.
    pub directory: Value,
    /// A date for every entry; empty keeps their own.
    pub time: Value,
    pub is_verbose: bool,
}

struct Packer<'a, 'v> {
    options: &'a Packing,
    add: &'a mut Visitor<'v>,
    entries: Entries<'a>,
    /// The archive itself, which may lie among the files.
    output: Option<(u64, u64)>,
    is_complete: bool,
}

impl Packing {
    /// Reports what goes wrong, and returns whether every file went in.
    pub fn run(&self, cx: &mut Context, output: &[u8], paths: &[Value]) -> bool {
        let time = match self.time.is_empty() {
            true => cx.env("SOURCE_DATE_EPOCH").and_then(|seconds| text::integer(seconds)),
            false => match parse_date(cx, &self.time.to_string()) {
                None => return complain(cx, cat!("unable to parse mtime '", self.time, "'")),
                time => time,
            },
        };
        let (file, host, mut is_complete) = (path::absolute(output, &self.directory), cx.host.clone(), false);
        let sink = match host.create(&file) {
            Ok(sink) => sink,
            Err(error) => return complain(cx, cat!("Cannot open output file \"", output, "\": ", reason(&error))),
        };
        let written = archive::write(sink, self.settings, |add| {
            let entries = Entries::new(&*host, [None; 2], time);
            let output = host.metadata(&file).ok().map(|file| file.identity);
            let mut packer = Packer { options: self, add, entries, output, is_complete: true };
            for given in paths {
                let name = if given.starts_with(b"/") {
                    path::relative(&self.directory, &path::normalize(given))
                } else {
                    given.clone()
                };
                packer.visit(cx, if name.is_empty() { b"." } else { &name })?;
            }
            is_complete = packer.is_complete;
            Ok(())
        });
        let Err(error) = written else { return is_complete };
        // A build would take a cut archive for a current one.
        if host.link_metadata(&file).is_ok_and(|cut| cut.kind == FileKind::File) {
            host.remove_file(&file).ok();
        }
        complain(cx, reason(&error))
    }
}

impl Packer<'_, '_> {
    fn visit(&mut self, cx: &mut Context, name: &[u8]) -> io::Result<()> {
        let (file, host) = (path::join(&self.options.directory, name), cx.host.clone());
        let Ok(found) = host.link_metadata(&file) else {
            self.is_complete =
                complain(cx, cat!("Unable to read from file:\n  ", name, "\nbecause:\n  Can't lstat ", name));
            return Ok(());
        };
        if Some(found.identity) == self.output {
            return Ok(());
        }
        let (entry, mut content) = match self.entries.open(name, &file, &found) {
            Ok(opened) => opened,
            Err(error) => {
                self.is_complete = complain(cx, cat!("Error opening \"", name, "\": ", reason(&error)));
                return Ok(());
            }
        };
        let is_implied = name == b"." && matches!(self.options.settings.format, Format::Zip | Format::SevenZip);
        let name = if is_implied { &[][..] } else { &entry.name };
        if !is_implied {
            if self.options.is_verbose {
                host.print(Stream::Output, &cat!(name.strip_suffix(b"/").unwrap_or(name), "\n"));
            }
            (self.add)(&entry, &mut content)?;
        }
        let below = if found.kind == FileKind::Directory { host.list(&file)? } else { Vec::new() };
        below.into_iter().try_for_each(|entry| self.visit(cx, &cat!(name, entry.name)))
    }
}

/// Seconds since 1970, from `@seconds` or a date with an optional time and zone.
fn parse_date(cx: &Context, text: &str) -> Option<i64> {
    if let Some(seconds) = text.strip_prefix('@') {
        return seconds.parse().ok();
    }
    let in_utc = ["UTC", "GMT", "Z"].into_iter().find_map(|zone| text.strip_suffix(zone));
    let dates = ["%Y-%m-%d", "%Y/%m/%d", "%m/%d/%Y", "%d %b %Y", "%b %d %Y", "%b %d, %Y", "%a, %d %b %Y"];
    let times = [" %H:%M:%S", "T%H:%M:%S", " %H:%M", ""];
    let formats = dates.iter().flat_map(|date| {
        times.iter().flat_map(move |time| ["", " %z", "%:z"].map(|zone| format!("{date}{time}{zone}")))
    });
    let parsed =
        formats.into_iter().find_map(|format| BrokenDownTime::parse(format, in_utc.unwrap_or(text).trim()).ok())?;
    let zone = match (parsed.offset(), in_utc) {
        (Some(offset), _) => offset.to_time_zone(),
        (_, Some(_)) => jiff::tz::TimeZone::UTC,
        _ => timestamp::local_zone(cx),
    };
    Some(zone.to_timestamp(parsed.to_datetime().ok()?).ok()?.as_second())
}
