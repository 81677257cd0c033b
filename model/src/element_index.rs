//! Where the elements of a long list are. A value only grows in place, so the index resumes where it stopped.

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
}

impl ElementIndex {
    pub fn catch_up(&mut self, list: &[u8]) {
        while let Some(at) = self.scan.next(list) {
            self.separators.push(at);
        }
    }

    pub fn count(&self) -> usize {
        self.separators.len() + 1
    }

    pub fn get<'a>(&self, list: &'a [u8], position: usize) -> Option<Cow<'a, [u8]>> {
        (position < self.count()).then(|| element(list, &self.separators, position))
    }

    pub fn position(&mut self, list: &[u8], wanted: &[u8]) -> Option<usize> {
        let at = |position: usize| element(list, &self.separators, position);
        let hash = |element: &[u8]| FxBuildHasher.hash_one(element);
        // The last element may still grow, so it stays out of the table.
        let last = self.separators.len();
        if self.searches < SCANS {
            self.searches += 1;
            return (0..=last).find(|&position| *at(position) == *wanted);
        }
        for position in self.hashed..last {
            let text = at(position);
            self.firsts.entry(hash(&text), |&other| at(other) == text, |&other| hash(&at(other))).or_insert(position);
        }
        self.hashed = last;
        let found = self.firsts.find(hash(wanted), |&position| *at(position) == *wanted).copied();
        found.or_else(|| (*at(last) == *wanted).then_some(last))
    }
}

fn element<'a>(list: &'a [u8], separators: &[usize], position: usize) -> Cow<'a, [u8]> {
    let start = position.checked_sub(1).map_or(0, |before| separators[before] + 1);
    list::unescape(&list[start..separators.get(position).copied().unwrap_or(list.len())])
}
