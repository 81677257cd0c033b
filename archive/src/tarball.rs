//! The tar formats.

use std::io::{self, Read, Write};

use tar::{Archive, Builder, EntryType, Header};

use crate::{Entry, Format, Kind, Owner, Visitor};

const BLOCK: usize = 512;
const NAME_FIELD: usize = 100;

pub fn read(mut source: impl Read, visit: &mut Visitor) -> io::Result<()> {
    let mut first = Vec::new();
    source.by_ref().take(BLOCK as u64).read_to_end(&mut first)?;
    if !starts_archive(&first) {
        return Err(io::Error::new(io::ErrorKind::Unsupported, "Unrecognized archive format"));
    }
    for member in Archive::new(first.chain(source)).entries()? {
        let mut member = member?;
        let header = member.header();
        let name = member.path_bytes().into_owned();
        let target = || member.link_name_bytes().unwrap_or_default().into_owned();
        let kind = match header.entry_type() {
            EntryType::XGlobalHeader => continue,
            EntryType::Symlink => Kind::Symlink(target()),
            EntryType::Link => Kind::HardLink(target()),
            EntryType::Char | EntryType::Block | EntryType::Fifo => Kind::Special,
            kind if kind.is_dir() || name.ends_with(b"/") => Kind::Directory,
            _ => Kind::File,
        };
        let owner =
            |id: io::Result<u64>, name: Option<&[u8]>| Owner { id: id.unwrap_or(0), name: name.unwrap_or(b"").into() };
        let entry = Entry {
            mode: header.mode()? & 0o7777,
            size: member.size(),
            modified: header.mtime().unwrap_or(0) as i64,
            user: owner(header.uid(), header.username_bytes()),
            group: owner(header.gid(), header.groupname_bytes()),
            name,
            kind,
        };
        visit(&entry, &mut member)?;
    }
    Ok(())
}

fn starts_archive(block: &[u8]) -> bool {
    if block.len() < BLOCK {
        return block.is_empty();
    }
    let header = Header::from_byte_slice(block);
    let mut summed = header.clone();
    summed.set_cksum();
    block.iter().all(|&byte| byte == 0) || header.cksum().ok() == summed.cksum().ok()
}

pub fn write(
    sink: &mut dyn Write,
    format: Format,
    entries: impl FnOnce(&mut Visitor) -> io::Result<()>,
) -> io::Result<()> {
    let mut builder = Builder::new(sink);
    entries(&mut |entry, content| {
        let (kind, target) = match &entry.kind {
            Kind::File => (EntryType::Regular, &[][..]),
            Kind::Directory => (EntryType::Directory, &[][..]),
            Kind::Symlink(target) => (EntryType::Symlink, &target[..]),
            Kind::HardLink(target) => (EntryType::Link, &target[..]),
            Kind::Special => (EntryType::Fifo, &[][..]),
        };
        let long = [("path", EntryType::GNULongName, &entry.name[..]), ("linkpath", EntryType::GNULongLink, target)];
        let mut long = long.into_iter().filter(|(_, _, text)| text.len() > NAME_FIELD);
        if format == Format::GnuTar {
            long.try_for_each(|(_, kind, text)| {
                let carrier = Entry { name: b"././@LongLink".into(), size: text.len() as u64 + 1, ..Entry::default() };
                builder.append(&header(format, &carrier, kind, b""), text.chain(&[0][..]))
            })?;
        } else {
            builder.append_pax_extensions(long.map(|(key, _, text)| (key, text)))?;
        }
        // A file that changes while it is read must not shift the entries after it.
        builder.append(&header(format, entry, kind, target), content.chain(io::repeat(0)).take(entry.size))
    })?;
    builder.finish()
}

fn header(format: Format, entry: &Entry, kind: EntryType, target: &[u8]) -> Header {
    fn fill(field: &mut [u8], text: &[u8]) {
        field.iter_mut().zip(text).for_each(|(slot, byte)| *slot = *byte);
    }
    let mut header = if format == Format::GnuTar { Header::new_gnu() } else { Header::new_ustar() };
    // The library's setters tidy names, and callers look entries up by the name that they gave.
    fill(&mut header.as_old_mut().name, &entry.name);
    fill(&mut header.as_old_mut().linkname, target);
    header.set_entry_type(kind);
    header.set_mode(entry.mode);
    header.set_size(entry.size);
    header.set_mtime(entry.modified.max(0) as u64);
    header.set_uid(entry.user.id);
    header.set_gid(entry.group.id);
    // The names are optional, so one that does not fit is left out.
    let _ = header.set_username(&String::from_utf8_lossy(&entry.user.name));
    let _ = header.set_groupname(&String::from_utf8_lossy(&entry.group.name));
    header.set_cksum();
    header
}
