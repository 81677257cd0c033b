//! The dynamic section of an ELF file, and the edits that change its run-time search path.

use std::io::{Read, Seek};

use model::Value;
use object::elf::{self, FileHeader32, FileHeader64};
use object::read::elf::{Dyn, FileHeader, SectionHeader};
use object::{Endianness, ReadCache, ReadRef};

/// Bytes to write at an offset.
pub type Patch = (u64, Vec<u8>);

#[derive(Default)]
pub struct Elf {
    pub machine: u16,
    pub is_dynamic: bool,
    pub needed: Vec<Value>,
    pub soname: Option<Value>,
    pub rpath: Option<SearchPath>,
    pub runpath: Option<SearchPath>,
    /// The dynamic section without its search paths.
    bare_section: Patch,
}

pub struct SearchPath {
    pub tag: &'static str,
    pub text: Value,
    pub offset: u64,
    /// The bytes up to the next string.
    pub room: usize,
}

impl SearchPath {
    /// Writes `text`, which must be shorter than the room.
    pub fn overwrite(&self, text: &[u8]) -> Patch {
        let mut bytes = text.to_vec();
        bytes.resize(self.room, 0);
        (self.offset, bytes)
    }
}

/// Whether the test holds for a part of a file that a program has in memory. Of any other file, all counts.
pub fn loads(file: &[u8], test: impl Fn(&[u8]) -> bool) -> bool {
    fn parts<H: FileHeader<Endian = Endianness>>(file: &[u8]) -> Option<Vec<&[u8]>> {
        let header = H::parse(file).ok()?;
        let endian = header.endian().ok()?;
        let sections = header.section_headers(endian, file).ok()?.iter();
        let loaded = sections.filter(|section| section.sh_flags(endian).contains(elf::SHF_ALLOC));
        loaded.map(|section| section.data(endian, file).ok()).collect()
    }
    let parts = || parts::<FileHeader64<Endianness>>(file).or_else(|| parts::<FileHeader32<Endianness>>(file));
    test(file) && parts().is_none_or(|parts| parts.into_iter().any(test))
}

impl Elf {
    /// `None` when the file is not ELF.
    pub fn read(file: impl Read + Seek) -> Option<Elf> {
        let data = &ReadCache::new(file);
        Elf::parse::<FileHeader64<Endianness>>(data).or_else(|| Elf::parse::<FileHeader32<Endianness>>(data))
    }

    fn parse<'a, H: FileHeader<Endian = Endianness>>(data: impl ReadRef<'a>) -> Option<Elf> {
        let header = H::parse(data).ok()?;
        let endian = header.endian().ok()?;
        let mut file = Elf { machine: header.e_machine(endian).0, ..Elf::default() };
        let sections = header.section_headers(endian, data).ok()?;
        let Some(section) = sections.iter().find(|section| section.sh_type(endian) == elf::SHT_DYNAMIC) else {
            return Some(file);
        };
        file.is_dynamic = true;
        let table = sections.get(section.sh_link(endian) as usize)?;
        let strings = table.data(endian, data).ok()?;
        file.bare_section.0 = section.sh_offset(endian).into();
        let mut removed = 0;
        for entry in section.data_as_array::<H::Dyn, _>(endian, data).ok()? {
            let number: u64 = entry.d_val(endian).into();
            let string = |tag| {
                let rest = strings.get(usize::try_from(number).ok()?..)?;
                let length = memchr::memchr(0, rest).unwrap_or(rest.len());
                let room = length + rest[length..].iter().take_while(|&&byte| byte == 0).count();
                let offset = table.sh_offset(endian).into() + number;
                Some(SearchPath { tag, text: rest[..length].into(), offset, room })
            };
            let mut bytes = object::bytes_of(entry).to_vec();
            match entry.d_tag(endian) {
                elf::DT_NEEDED => file.needed.push(string("NEEDED")?.text),
                elf::DT_SONAME => file.soname = Some(string("SONAME")?.text),
                tag @ (elf::DT_RPATH | elf::DT_RUNPATH) => {
                    let (slot, name) =
                        if tag == elf::DT_RPATH { (&mut file.rpath, "RPATH") } else { (&mut file.runpath, "RUNPATH") };
                    slot.get_or_insert(string(name)?);
                    removed += bytes.len() as u64;
                    continue;
                }
                // This entry holds a distance from itself, and it is about to move.
                elf::DT_MIPS_RLD_MAP_REL if file.machine == elf::EM_MIPS.0 => {
                    let width = bytes.len() / 2;
                    bytes[width..].copy_from_slice(&number.wrapping_add(removed).to_le_bytes()[..width]);
                    if endian == Endianness::Big {
                        bytes[width..].reverse();
                    }
                }
                _ => {}
            }
            file.bare_section.1.extend(bytes);
        }
        Some(file)
    }

    pub fn search_paths(&self) -> impl Iterator<Item = &SearchPath> {
        self.rpath.iter().chain(&self.runpath)
    }

    /// The edits that remove every search path.
    pub fn without_search_paths(&self) -> Vec<Patch> {
        let mut patches: Vec<Patch> = self.search_paths().map(|path| path.overwrite(b"")).collect();
        if !patches.is_empty() {
            patches.push(self.bare_section.clone());
        }
        patches
    }
}
