//! The zip format.

use std::io::{self, Read, Seek, Write};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use zip::write::FullFileOptions;
use zip::{CompressionMethod, DateTime, ExtraField, ZipArchive, ZipWriter};

use crate::{Compression, DIRECTORY, Entry, Kind, Settings, Visitor, kind_from_mode, utf8};

const EXTENDED_TIMESTAMP: u16 = 0x5455;

pub fn read(source: impl Read + Seek, visit: &mut Visitor) -> io::Result<()> {
    let mut archive = ZipArchive::new(source)?;
    for index in 0..archive.len() {
        let mut member = archive.by_index(index)?;
        let mode = if member.is_dir() {
            member.unix_mode().unwrap_or(0o775) | DIRECTORY
        } else {
            member.unix_mode().unwrap_or(0o664)
        };
        let exact = member.extra_data_fields().find_map(|field| match field {
            ExtraField::ExtendedTimestamp(times) => times.mod_time().map(i64::from),
            _ => None,
        });
        let kind = kind_from_mode(mode, &mut member)?;
        let entry = Entry {
            name: member.name_raw().into(),
            mode: mode & 0o7777,
            size: if kind == Kind::File { member.size() } else { 0 },
            modified: exact.or_else(|| from_local(member.last_modified()?)).unwrap_or(0),
            kind,
            ..Entry::default()
        };
        visit(&entry, &mut member)?;
    }
    Ok(())
}

pub fn write(
    sink: impl Write + Seek,
    settings: Settings,
    entries: impl FnOnce(&mut Visitor) -> io::Result<()>,
) -> io::Result<()> {
    let (method, level) = match settings.compression {
        None | Some(Compression::Deflate) => (CompressionMethod::Deflated, settings.level),
        Some(Compression::None) => (CompressionMethod::Stored, None),
        Some(Compression::Bzip2) => (CompressionMethod::Bzip2, settings.level),
        Some(Compression::Zstd) => (CompressionMethod::Zstd, settings.level),
        Some(other) => return Err(io::Error::other(format!("{other:?} compression is not implemented for zip"))),
    };
    let mut writer = ZipWriter::new(sink);
    entries(&mut |entry, content| {
        let name = utf8(&entry.name)?;
        let mut options = FullFileOptions::default()
            .unix_permissions(entry.mode)
            .last_modified_time(to_local(entry.modified).unwrap_or_default())
            .large_file(entry.size >= u64::from(u32::MAX));
        let time = [&[1][..], &(entry.modified as u32).to_le_bytes()].concat();
        options.add_extra_field(EXTENDED_TIMESTAMP, time, false)?;
        match &entry.kind {
            Kind::Directory => writer.add_directory(name, options)?,
            Kind::Symlink(target) => writer.add_symlink(name, utf8(target)?, options)?,
            _ => {
                writer.start_file(name, options.compression_method(method).compression_level(level.map(i64::from)))?;
                io::copy(content, &mut writer)?;
            }
        }
        Ok(())
    })?;
    writer.finish()?;
    Ok(())
}

fn from_local(time: DateTime) -> Option<i64> {
    let date = jiff::civil::Date::new(time.year() as i16, time.month() as i8, time.day() as i8).ok()?;
    let clock = jiff::civil::Time::new(time.hour() as i8, time.minute() as i8, time.second() as i8, 0).ok()?;
    Some(TimeZone::system().to_timestamp(date.to_datetime(clock)).ok()?.as_second())
}

fn to_local(seconds: i64) -> Option<DateTime> {
    let time = TimeZone::system().to_datetime(Timestamp::from_second(seconds).ok()?);
    let [month, day, hour, minute, second] =
        [time.month(), time.day(), time.hour(), time.minute(), time.second()].map(|part| part as u8);
    DateTime::from_date_and_time(time.year() as u16, month, day, hour, minute, second).ok()
}
