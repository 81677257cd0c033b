//! Reads and writes tar, zip, 7z and ar archives as streams of entries. Nothing here touches the disk.

#![warn(clippy::unwrap_used, clippy::expect_used)]

pub mod ar;
mod compression;
mod lzw;
mod seven_zip;
mod tarball;
mod zip_file;

use std::io::{self, BufReader, Read, Seek, Write};

pub use compression::Compression;

/// One member of an archive.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Entry {
    pub name: Vec<u8>,
    pub kind: Kind,
    /// The permission bits.
    pub mode: u32,
    pub size: u64,
    /// Seconds since 1970.
    pub modified: i64,
    pub user: Owner,
    pub group: Owner,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Owner {
    pub id: u64,
    /// Empty when it is not known.
    pub name: Vec<u8>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    File,
    Directory,
    Symlink(Vec<u8>),
    HardLink(Vec<u8>),
    /// A device or a pipe.
    Special,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    SevenZip,
    GnuTar,
    Pax,
    /// Pax with extended headers only where they are needed.
    #[default]
    RestrictedPax,
    /// One compressed file.
    Raw,
    Zip,
}

impl Format {
    pub fn parse(name: &[u8]) -> Option<Format> {
        Some(match name {
            b"7zip" => Format::SevenZip,
            b"gnutar" => Format::GnuTar,
            b"pax" => Format::Pax,
            b"paxr" => Format::RestrictedPax,
            b"raw" => Format::Raw,
            b"zip" => Format::Zip,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    pub format: Format,
    /// `None` takes the format's own.
    pub compression: Option<Compression>,
    /// `None` takes the method's own.
    pub level: Option<u32>,
}

/// Receives each entry with its content.
pub type Visitor<'a> = dyn FnMut(&Entry, &mut dyn Read) -> io::Result<()> + 'a;

/// Visits the entries of an archive, whose format its first bytes tell. An unknown format is `Unsupported`.
pub fn read(mut source: impl Read + Seek, visit: &mut Visitor) -> io::Result<()> {
    let mut magic = Vec::new();
    source.by_ref().take(6).read_to_end(&mut magic)?;
    source.rewind()?;
    let source = BufReader::with_capacity(1 << 16, source);
    match magic.as_slice() {
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => zip_file::read(source, visit),
        b"!<arch" => ar::read(source, visit),
        b"7z\xbc\xaf\x27\x1c" => seven_zip::read(source, visit),
        _ => tarball::read(Compression::of_stream(&magic).decoder(source)?, visit),
    }
}

/// Writes an archive of the entries that `entries` hands to its argument.
pub fn write(
    sink: impl Write + Seek,
    settings: Settings,
    entries: impl FnOnce(&mut Visitor) -> io::Result<()>,
) -> io::Result<()> {
    let mut sink = io::BufWriter::with_capacity(1 << 16, sink);
    let compression = settings.compression.unwrap_or(Compression::None);
    match settings.format {
        Format::Zip => zip_file::write(&mut sink, settings, entries),
        Format::SevenZip => seven_zip::write(&mut sink, settings, entries),
        Format::Raw => compression.encode(&mut sink, settings.level, |sink| write_raw(sink, entries)),
        format => compression.encode(&mut sink, settings.level, |sink| tarball::write(sink, format, entries)),
    }?;
    sink.flush()
}

fn write_raw(sink: &mut dyn Write, entries: impl FnOnce(&mut Visitor) -> io::Result<()>) -> io::Result<()> {
    let mut written = false;
    entries(&mut |entry, content| {
        if entry.kind != Kind::File {
            return Err(io::Error::other("Raw format only supports filetype AE_IFREG"));
        }
        if std::mem::replace(&mut written, true) {
            return Err(io::Error::other("Raw format only supports one entry per archive"));
        }
        io::copy(content, sink).map(drop)
    })
}

const FILE_TYPE: u32 = 0o170000;
const REGULAR: u32 = 0o100000;
const DIRECTORY: u32 = 0o040000;
const SYMLINK: u32 = 0o120000;

/// Zip and 7z keep the type in a Unix mode, and a link's target as its content.
fn kind_from_mode(mode: u32, content: &mut dyn Read) -> io::Result<Kind> {
    Ok(match mode & FILE_TYPE {
        DIRECTORY => Kind::Directory,
        SYMLINK => {
            let mut target = Vec::new();
            content.take(4096).read_to_end(&mut target)?;
            Kind::Symlink(target)
        }
        _ => Kind::File,
    })
}

fn utf8(name: &[u8]) -> io::Result<&str> {
    str::from_utf8(name).map_err(|_| io::Error::other(format!("the name \"{}\" is not UTF-8", name.escape_ascii())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_format_gives_back_what_was_put_in() {
        let entry = |name: &str, kind, size| Entry {
            name: name.into(),
            kind,
            mode: 0o750,
            size,
            modified: 1_000_000_001,
            ..Entry::default()
        };
        let entries = [
            entry("d/", Kind::Directory, 0),
            entry(&format!("./d/{}", "é".repeat(90)), Kind::File, 4),
            entry("d/link", Kind::Symlink("t".repeat(120).into()), 0),
        ];
        let methods = [Compression::None, Compression::Deflate, Compression::Bzip2, Compression::Xz, Compression::Zstd];
        let tarballs = methods.into_iter().chain([Compression::Lzma]).map(|method| (Format::Pax, Some(method)));
        let others =
            [Format::GnuTar, Format::RestrictedPax, Format::Zip, Format::SevenZip].map(|format| (format, None));
        for (format, compression) in tarballs.chain(others) {
            let mut file = io::Cursor::new(Vec::new());
            write(&mut file, Settings { format, compression, level: Some(1) }, |add| {
                entries.iter().try_for_each(|entry| add(entry, &mut &b"text"[..entry.size as usize]))
            })
            .unwrap();
            let mut found = Vec::new();
            read(io::Cursor::new(file.into_inner()), &mut |entry, content| {
                assert_eq!(io::read_to_string(content)?, &"text"[..entry.size as usize]);
                found.push(entry.clone());
                Ok(())
            })
            .unwrap();
            assert!(found.len() == 3 && entries.iter().all(|entry| found.contains(entry)), "{format:?}: {found:?}");
        }
    }
}
