//! Where the elements of a long list are. When the list grows, the index resumes where it stopped.

use std::borrow::Cow;
use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::list::{self, Separators};

/// Searches that scan before a hash table pays.
const SCANS: u32 = 3;

#[derive(Default)]
pub struct ElementIndex {
    scan: Separators,
    separators: Vec<usize>,
    /// The first position of each distinct element among the first `hashed`.
    firsts: HashTable<usize>,
    hashed: usize,
    searches: u32,
    /// The elements that have been popped from the front. Fields count them, and methods do not.
    dropped: usize,
    has_empty: bool,
}

impl ElementIndex {
    pub fn catch_up(&mut self, list: &[u8]) {
        while let Some(at) = self.scan.next(list) {
            self.has_empty |= at == self.separators.last().map_or(0, |before| before + 1);
            self.separators.push(at);
        }
    }

    pub fn count(&self) -> usize {
        self.separators.len() + 1 - self.dropped
    }

    pub fn has_inner_semicolon(&self) -> bool {
        self.scan.skipped
    }

    pub fn is_tidy(&self, list: &[u8]) -> bool {
        !self.has_empty && !self.scan.skipped && !list.ends_with(b";")
    }

    /// Returns where the rest starts.
    pub fn drop_first(&mut self, count: usize) -> usize {
        self.dropped += count;
        self.forget_positions();
        self.separators[self.dropped - 1] + 1
    }

    /// Returns where the rest ends.
    pub fn drop_last(&mut self, count: usize) -> usize {
        let end = self.separators[self.separators.len() - count];
        self.separators.truncate(self.separators.len() - count);
        self.scan = Separators { scanned: end, ..Separators::default() };
        self.forget_positions();
        end
    }

    fn forget_positions(&mut self) {
        (self.firsts, self.hashed, self.searches) = (HashTable::new(), self.dropped, 0);
    }

    pub fn get<'a>(&self, list: &'a [u8], position: usize) -> Option<Cow<'a, [u8]>> {
        (position < self.count()).then(|| list::unescape(span(list, &self.separators, self.dropped + position)))
    }

    pub fn position(&mut self, list: &[u8], wanted: &[u8]) -> Option<usize> {
        let is_plain = !self.scan.skipped;
        let at = |position: usize| match span(list, &self.separators, position) {
            text if is_plain => Cow::Borrowed(text),
            text => list::unescape(text),
        };
        let hash = |element: &[u8]| FxBuildHasher.hash_one(element);
        // The last element may still grow, so it stays out of the table.
        let last = self.separators.len();
        if self.searches < SCANS {
            self.searches += 1;
            return (self.dropped..=last).position(|position| *at(position) == *wanted);
        }
        for position in self.hashed..last {
            let text = at(position);
            self.firsts.entry(hash(&text), |&other| at(other) == text, |&other| hash(&at(other))).or_insert(position);
        }
        self.hashed = last;
        let found = self.firsts.find(hash(wanted), |&position| *at(position) == *wanted).copied();
        found.or_else(|| (*at(last) == *wanted).then_some(last)).map(|position| position - self.dropped)
    }
}

#[inline]
fn span<'a>(list: &'a [u8], separators: &[usize], position: usize) -> &'a [u8] {
    let start = position.checked_sub(1).map_or(0, |before| separators[before] + 1);
    &list[start..separators.get(position).copied().unwrap_or(list.len())]
}
