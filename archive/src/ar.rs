//! The `ar` format, which holds the parts of a Debian package or of a static library.

use std::io::{self, BufRead, Read, Write};

use crate::{Entry, Owner, Visitor};

pub const MAGIC: &[u8; 8] = b"!<arch>\n";

fn damaged() -> io::Error {
    io::Error::other("Damaged ar archive")
}

/// A blank field is zero.
fn number(field: &[u8], radix: u32) -> io::Result<u64> {
    match str::from_utf8(field.trim_ascii()).map_err(|_| damaged())? {
        "" => Ok(0),
        digits => u64::from_str_radix(digits, radix).map_err(|_| damaged()),
    }
}

pub(crate) fn read(mut source: impl BufRead, visit: &mut Visitor) -> io::Result<()> {
    let (mut header, mut long_names) = ([0; 60], Vec::new());
    source.read_exact(&mut header[..MAGIC.len()])?;
    while !source.fill_buf()?.is_empty() {
        source.read_exact(&mut header)?;
        let size = if header.ends_with(b"`\n") { number(&header[48..58], 10)? } else { return Err(damaged()) };
        let mut content = source.by_ref().take(size);
        let name = match header[..16].trim_ascii_end() {
            b"/" | b"/SYM64/" => None,
            b"//" => content.read_to_end(&mut long_names).map(|_| None)?,
            [b'/', offset @ ..] => {
                let rest = long_names.get(number(offset, 10)? as usize..).ok_or_else(damaged)?;
                rest.split(|&byte| byte == b'\n').next()
            }
            [b'#', b'1', b'/', _, ..] => {
                return Err(io::Error::other("BSD's long names in ar archives are not implemented"));
            }
            name => Some(name),
        };
        if let Some(name) = name {
            let owner = |field| number(field, 10).map(|id| Owner { id, name: Vec::new() });
            let entry = Entry {
                name: name.strip_suffix(b"/").unwrap_or(name).into(),
                modified: number(&header[16..28], 10)? as i64,
                user: owner(&header[28..34])?,
                group: owner(&header[34..40])?,
                mode: number(&header[40..48], 8)? as u32 & 0o7777,
                size,
                ..Entry::default()
            };
            visit(&entry, &mut content)?;
        }
        io::copy(&mut content, &mut io::sink())?;
        if content.limit() > 0 {
            return Err(damaged());
        }
        io::copy(&mut source.by_ref().take(size % 2), &mut io::sink())?;
    }
    Ok(())
}

/// Adds a member to an `ar` archive, as deb(5) has it.
pub fn append(sink: &mut impl Write, name: &[u8], time: i64, size: u64, content: &mut dyn Read) -> io::Result<()> {
    if size >= 10_000_000_000 {
        return Err(io::Error::other("a Debian package holds less than 10 GB"));
    }
    let time = time.clamp(0, 999_999_999_999);
    writeln!(sink, "{:<16}{time:<12}0     0     100644  {size:<10}`", crate::utf8(name)?)?;
    io::copy(content, sink)?;
    sink.write_all(&b"\n"[..size as usize % 2])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn members(file: &[u8]) -> io::Result<Vec<String>> {
        let mut found = Vec::new();
        crate::read(io::Cursor::new(file), &mut |entry, content| {
            found.push(format!("{} {:o} {}", entry.name.escape_ascii(), entry.mode, io::read_to_string(content)?));
            Ok(())
        })?;
        Ok(found)
    }

    fn archive(parts: &[(&str, &str)]) -> Vec<u8> {
        let mut file = MAGIC.to_vec();
        for (name, text) in parts {
            append(&mut file, name.as_bytes(), 1, text.len() as u64, &mut text.as_bytes()).unwrap();
        }
        file
    }

    #[test]
    fn long_names_are_looked_up_and_damage_is_an_error() {
        let file = archive(&[("/", "index"), ("//", "a/\na_rather_long_name.o/\n"), ("b/", "odd"), ("/3", "even")]);
        assert_eq!(members(&file).unwrap(), ["b 644 odd", "a_rather_long_name.o 644 even"]);
        assert!(members(&file[..file.len() - 1]).is_err());
        assert!(members(&archive(&[("/9", "x")])).is_err());
    }
}
