//! CMake's regular expressions, searched in linear time.
//!
//! A pattern starts on a backtracker that costs almost nothing to build and is the fastest engine on the short
//! texts that scripts match. The backtracker runs on a budget proportional to the text; a pattern that overdraws
//! it is translated for the `regex` crate, once, and searched there from then on.

#![warn(clippy::unwrap_used, clippy::expect_used)]

mod automaton;
mod backtrack;
mod byte_set;
mod cache;
mod program;
mod replace;
mod syntax;

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub use cache::Patterns;
pub use replace::{Replacement, ReplacementError};
pub use syntax::Error;

use automaton::Automaton;
use backtrack::Search;
use program::Program;

/// The groups that a script can see: the whole match and `\1` to `\9`.
pub const GROUPS: usize = 10;

/// Backtracker steps that take about as long as building an automaton.
const CREDIT: usize = 20_000;
const STEPS_PER_BYTE: usize = 8;
/// Bounds the backtracker's stack on very long texts.
const MOST_STEPS: usize = 1 << 20;

/// A compiled regular expression.
#[derive(Debug)]
pub struct Pattern {
    source: Box<[u8]>,
    program: Program,
    credit: AtomicUsize,
    automaton: OnceLock<Option<Automaton>>,
}

/// Where a match and its groups lie in the text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Captures([usize; 2 * GROUPS]);

impl Captures {
    const UNSET: usize = usize::MAX;
    const NONE: Captures = Captures([Captures::UNSET; 2 * GROUPS]);

    /// The span of a group, if it took part in the match. Group 0 is the whole match.
    #[inline]
    pub fn get(&self, index: usize) -> Option<Range<usize>> {
        let (start, end) = (*self.0.get(2 * index)?, *self.0.get(2 * index + 1)?);
        (end != Captures::UNSET).then_some(start..end)
    }

    /// The span of the whole match.
    #[inline]
    pub fn whole(&self) -> Range<usize> {
        self.0[0]..self.0[1]
    }

    /// The text of a group; empty if it took no part.
    #[inline]
    pub fn text<'t>(&self, index: usize, text: &'t [u8]) -> &'t [u8] {
        self.get(index).and_then(|span| text.get(span)).unwrap_or_default()
    }
}

/// Where `^` matches when a text is searched repeatedly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    /// At the start of the text only (CMP0186 NEW).
    Text,
    /// Wherever a search resumes (CMP0186 OLD).
    EachSearch,
}

impl Pattern {
    pub fn new(source: &[u8]) -> Result<Pattern, Error> {
        let source = before_nul(source);
        Ok(Pattern {
            program: Program::new(&syntax::parse(source)?),
            source: source.into(),
            credit: AtomicUsize::new(CREDIT),
            automaton: OnceLock::new(),
        })
    }

    pub fn source(&self) -> &[u8] {
        &self.source
    }

    /// The number of groups, up to the nine that a script can see.
    pub fn group_count(&self) -> usize {
        self.program.code.iter().filter(|instruction| matches!(instruction, program::Instruction::Save(_))).count() / 2
    }

    pub fn is_match(&self, text: &[u8]) -> bool {
        match self.automaton.get() {
            Some(Some(automaton)) => automaton.is_match(before_nul(text)),
            _ => self.search(text, 0).is_some(),
        }
    }

    /// The first match that starts at or after `from`. `^` matches only at the start of `text`.
    pub fn search(&self, text: &[u8], from: usize) -> Option<Captures> {
        self.run(Search { text: before_nul(text), from, origin: 0, reject_empty: false })
    }

    /// Every match, as `string(REGEX MATCHALL)` and `string(REGEX REPLACE)` find them.
    pub fn matches<'a>(&'a self, text: &'a [u8], anchor: Anchor) -> impl Iterator<Item = Captures> + 'a {
        let mut next = Some(Search { text: before_nul(text), from: 0, origin: 0, reject_empty: false });
        std::iter::from_fn(move || {
            let search = next.take()?;
            let captures = self.run(search)?;
            let whole = captures.whole();
            let origin = if anchor == Anchor::Text { 0 } else { whole.end };
            next = (whole.start < search.text.len()).then_some(Search {
                from: whole.end,
                origin,
                reject_empty: whole.is_empty(),
                ..search
            });
            Some(captures)
        })
    }

    fn run(&self, search: Search) -> Option<Captures> {
        let length = search.text.len().checked_sub(search.from)?;
        if self.automaton.get().is_none() {
            let credit = self.credit.load(Relaxed);
            let mut fuel = credit + (STEPS_PER_BYTE * (length + self.source.len())).min(MOST_STEPS);
            if let Ok(found) = backtrack::search(&self.program, search, &mut fuel) {
                if fuel < credit {
                    self.credit.store(fuel, Relaxed);
                }
                return found;
            }
        }
        self.run_promoted(search)
    }

    #[cold]
    fn run_promoted(&self, search: Search) -> Option<Captures> {
        let Some(automaton) = self.automaton.get_or_init(|| Automaton::new(&self.source)) else {
            return backtrack::search(&self.program, search, &mut { usize::MAX }).unwrap_or(None);
        };
        let found = automaton.search(search)?;
        if !search.reject_empty || found.whole().end > search.from {
            return Some(found);
        }
        // The automaton cannot be asked for its second choice.
        backtrack::match_remembering(&self.program, search).or_else(|| {
            let rest = Search { from: search.from + 1, ..search };
            (rest.from <= search.text.len()).then(|| automaton.search(rest))?
        })
    }
}

/// CMake's engine reads C strings.
#[inline]
fn before_nul(text: &[u8]) -> &[u8] {
    memchr::memchr(0, text).map_or(text, |end| &text[..end])
}

/// Escapes `text` so that it matches itself.
pub fn quote(text: &[u8], out: &mut Vec<u8>) {
    for &byte in text {
        if syntax::is_special(byte) || byte == b']' {
            out.push(b'\\');
        }
        out.push(byte);
    }
}

#[cfg(test)]
mod tests;
