//! The 7z format.

use std::io::{self, Read, Seek, Write};

use sevenz_rust2::encoder_options::{
    Bzip2Options, DeflateOptions, Lzma2Options, LzmaOptions, PpmdOptions, ZstandardOptions,
};
use sevenz_rust2::{ArchiveEntry, ArchiveReader, ArchiveWriter, EncoderMethod, Password};

use crate::{Compression, DIRECTORY, Entry, Kind, REGULAR, SYMLINK, Settings, Visitor, kind_from_mode, utf8};

/// The attribute which says that the upper half is a Unix mode.
const HAS_MODE: u32 = 0x8000;
const TICKS_PER_SECOND: i64 = 10_000_000;
const SECONDS_FROM_1601_TO_1970: i64 = 11_644_473_600;

pub fn read(source: impl Read + Seek, visit: &mut Visitor) -> io::Result<()> {
    let mut reader = ArchiveReader::new(source, Password::empty()).map_err(io::Error::other)?;
    let mut outcome = Ok(());
    let each = |member: &ArchiveEntry, content: &mut dyn Read| {
        // A solid block is one stream, so what the visitor leaves must still be consumed.
        outcome = entry(member, content)
            .and_then(|entry| visit(&entry, content))
            .and_then(|()| io::copy(content, &mut io::sink()).map(drop));
        Ok(outcome.is_ok())
    };
    reader.for_each_entries(each).map_err(io::Error::other)?;
    outcome
}

fn entry(member: &ArchiveEntry, content: &mut dyn Read) -> io::Result<Entry> {
    let mode = match (member.windows_attributes & HAS_MODE != 0, member.is_directory) {
        (true, _) => member.windows_attributes >> 16,
        (false, true) => DIRECTORY | 0o777,
        (false, false) => REGULAR | 0o666,
    };
    let kind = kind_from_mode(mode, content)?;
    let slash = if kind == Kind::Directory && !member.name.ends_with('/') { "/" } else { "" };
    Ok(Entry {
        name: format!("{}{slash}", member.name).into(),
        mode: mode & 0o7777,
        size: if kind == Kind::File { member.size } else { 0 },
        modified: u64::from(member.last_modified_date) as i64 / TICKS_PER_SECOND - SECONDS_FROM_1601_TO_1970,
        kind,
        ..Entry::default()
    })
}

pub fn write(
    sink: impl Write + Seek,
    settings: Settings,
    entries: impl FnOnce(&mut Visitor) -> io::Result<()>,
) -> io::Result<()> {
    let level = settings.level.unwrap_or(6);
    let method = match settings.compression.unwrap_or(Compression::Lzma) {
        Compression::None => EncoderMethod::COPY.into(),
        Compression::Deflate => DeflateOptions::from_level(level).into(),
        Compression::Bzip2 => Bzip2Options::from_level(level).into(),
        Compression::Lzma => LzmaOptions::from_level(level).into(),
        Compression::Xz => Lzma2Options::from_level(level).into(),
        Compression::Compress => return Err(io::ErrorKind::Unsupported.into()),
        Compression::Ppmd => PpmdOptions::from_level(level).into(),
        Compression::Zstd => ZstandardOptions::from_level(level).into(),
    };
    let mut writer = ArchiveWriter::new(sink).map_err(io::Error::other)?;
    writer.set_content_methods(vec![method]);
    entries(&mut |entry, content| {
        let mut target;
        let (file_type, content): (_, Option<&mut dyn Read>) = match &entry.kind {
            Kind::Directory => (DIRECTORY, None),
            Kind::Symlink(link) => {
                target = link.as_slice();
                (SYMLINK, Some(&mut target))
            }
            _ => (REGULAR, (entry.size > 0).then_some(content)),
        };
        let ticks = entry.modified.saturating_add(SECONDS_FROM_1601_TO_1970).saturating_mul(TICKS_PER_SECOND);
        let member = ArchiveEntry {
            name: utf8(&entry.name)?.trim_end_matches('/').into(),
            has_stream: content.is_some(),
            is_directory: file_type == DIRECTORY,
            has_last_modified_date: true,
            last_modified_date: (ticks.max(0) as u64).into(),
            has_windows_attributes: true,
            windows_attributes: (file_type | entry.mode) << 16
                | HAS_MODE
                | if file_type == DIRECTORY { 0x10 } else { 0x20 },
            ..ArchiveEntry::default()
        };
        writer.push_archive_entry(member, content).map(drop).map_err(io::Error::other)
    })?;
    writer.finish().map(drop)
}
