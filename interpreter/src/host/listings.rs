//! What is known of folders since the last change, which answers most questions about paths without a system call.

use std::hash::BuildHasher;
use std::io::{self, ErrorKind};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use hashbrown::{HashMap, HashTable};
use model::{Value, path};
use rustc_hash::FxBuildHasher;

use super::{DirectoryEntry, FileKind, Host};

const SHARDS: usize = 16;

/// A script that waits for another program's file in a loop must come to see it.
const MOST_ANSWERS: usize = 100_000;

/// Reading a folder costs as much as this many questions, and one more for each so many bytes of it.
const QUESTIONS_PER_LISTING: u64 = 6;
const BYTES_PER_QUESTION: u64 = 1024;

/// What a folder's listing says about a name.
pub(super) enum Answer {
    Absent,
    /// Not a link.
    Is(FileKind),
    Unknown,
}

struct Listing {
    entries: Vec<DirectoryEntry>,
    /// Positions, by the hash of the name in lower case. It is made for the first question.
    index: HashTable<usize>,
}

#[derive(Default)]
struct Folder {
    questions: u64,
    /// `Some(None)` for a folder that is not there.
    size: Option<Option<u64>>,
    listing: Option<Listing>,
    real: Option<Value>,
}

#[derive(Default)]
struct Shard {
    era: usize,
    answers: usize,
    folders: HashMap<Value, Folder, FxBuildHasher>,
}

#[derive(Default)]
pub(super) struct Listings {
    era: AtomicUsize,
    shards: [Mutex<Shard>; SHARDS],
}

/// The same for names that differ only in case, since some file systems take them for the same.
fn caseless_hash(name: &[u8]) -> u64 {
    let (words, rest) = name.as_chunks::<8>();
    let last = rest.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
    let mix = |hash: u64, word: u64| FxBuildHasher.hash_one((hash, word | 0x2020_2020_2020_2020));
    words.iter().map(|word| u64::from_le_bytes(*word)).fold(mix(0, last), mix)
}

impl Listing {
    fn answer(&mut self, name: &[u8]) -> Answer {
        let hash = |position: &usize| caseless_hash(&self.entries[*position].name);
        if self.index.is_empty() {
            self.index.reserve(self.entries.len(), hash);
            (0..self.entries.len()).for_each(|position| _ = self.index.insert_unique(hash(&position), position, hash));
        }
        let is_like = |position: &usize| self.entries[*position].name.eq_ignore_ascii_case(name);
        match self.index.find(caseless_hash(name), is_like).map(|&position| &self.entries[position]) {
            Some(entry) if entry.name == name && entry.kind != FileKind::Symlink => Answer::Is(entry.kind),
            // Snapshot folders are hidden from listings, and accents have several spellings.
            None if name.is_ascii() && !name.starts_with(b".") => Answer::Absent,
            _ => Answer::Unknown,
        }
    }
}

impl Listings {
    pub fn forget(&self) {
        self.era.fetch_add(1, Relaxed);
    }

    fn with_folder<T>(&self, folder: &[u8], work: impl FnOnce(&mut Folder) -> T) -> T {
        let folder = folder.strip_suffix(b"/").filter(|rest| !rest.is_empty()).unwrap_or(folder);
        let shard = &self.shards[(FxBuildHasher.hash_one(folder) >> 32) as usize % SHARDS];
        let (mut shard, era) = (shard.lock().unwrap_or_else(PoisonError::into_inner), self.era.load(Relaxed));
        if shard.era != era || shard.answers > MOST_ANSWERS {
            *shard = Shard { era, ..Shard::default() };
        }
        shard.answers += 1;
        match shard.folders.get_mut(folder) {
            Some(known) => work(known),
            None => work(shard.folders.entry(folder.into()).or_default()),
        }
    }

    pub fn list(&self, host: &dyn Host, folder: &[u8]) -> io::Result<Vec<DirectoryEntry>> {
        self.with_folder(folder, |known| {
            let listing = match &mut known.listing {
                Some(listing) => listing,
                none => none.insert(Listing { entries: host.list(folder)?, index: HashTable::new() }),
            };
            Ok(listing.entries.clone())
        })
    }

    pub fn answer(&self, host: &dyn Host, file: &[u8]) -> Answer {
        let (folder, name) = (path::parent(file), path::name(file));
        if folder.is_empty() || name.is_empty() {
            return Answer::Unknown;
        }
        self.with_folder(folder, |known| {
            if let Some(answer @ Answer::Is(_)) = known.listing.as_mut().map(|listing| listing.answer(name)) {
                return answer;
            }
            known.questions += 1;
            if known.questions < 3 {
                return Answer::Unknown;
            }
            let look = || match host.metadata(folder) {
                Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => None,
                found => Some(found.map_or(0, |found| found.size)),
            };
            match *known.size.get_or_insert_with(look) {
                None => return Answer::Absent,
                // Such a folder makes up its entries when they are asked for, as an automounter's does.
                Some(0) => return Answer::Unknown,
                Some(size)
                    if known.listing.is_none()
                        && known.questions == QUESTIONS_PER_LISTING + size / BYTES_PER_QUESTION =>
                {
                    known.listing = host.list(folder).ok().map(|entries| Listing { entries, index: HashTable::new() });
                }
                Some(_) => {}
            }
            known.listing.as_mut().map_or(Answer::Unknown, |listing| listing.answer(name))
        })
    }

    pub fn canonicalize(&self, host: &dyn Host, file: &[u8]) -> io::Result<Value> {
        let (folder, name) = (path::parent(file), path::name(file));
        let is_plain = || match self.answer(host, file) {
            Answer::Is(_) => true,
            _ => host.link_metadata(file).is_ok_and(|found| found.kind != FileKind::Symlink),
        };
        if folder.is_empty() || matches!(name, b"" | b"." | b"..") || !is_plain() {
            return host.canonicalize(file);
        }
        let real = match self.with_folder(folder, |known| known.real.clone()) {
            Some(real) => real,
            None if folder == b"/" => folder.into(),
            None => self.canonicalize(host, folder)?,
        };
        Ok(path::join(self.with_folder(folder, |known| known.real.insert(real).clone()).bytes(), name))
    }
}
