//! Compiled patterns by their text.

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::{Error, Pattern};

const GENERATION: usize = 1024;

/// Keeps the patterns in recent use. One that goes unused for a whole generation is dropped.
#[derive(Debug, Default)]
pub struct Patterns {
    current: FxHashMap<Box<[u8]>, Arc<Pattern>>,
    previous: FxHashMap<Box<[u8]>, Arc<Pattern>>,
    /// The hashes of patterns seen once. Most are never seen again, and keeping them would only cool the memory.
    seen: Vec<u32>,
}

impl Patterns {
    pub fn get(&mut self, source: &[u8]) -> Result<Arc<Pattern>, Error> {
        if let Some(pattern) = self.current.get(source) {
            return Ok(pattern.clone());
        }
        let (key, pattern) = match self.previous.remove_entry(source) {
            Some(entry) => entry,
            None if self.is_new(source) => return Pattern::new(source).map(Arc::new),
            None => (source.into(), Arc::new(Pattern::new(source)?)),
        };
        if self.current.len() == GENERATION {
            std::mem::swap(&mut self.current, &mut self.previous);
            self.current.clear();
        }
        self.current.insert(key, pattern.clone());
        Ok(pattern)
    }

    fn is_new(&mut self, source: &[u8]) -> bool {
        let hash = FxBuildHasher.hash_one(source);
        self.seen.resize(4 * GENERATION, 0);
        std::mem::replace(&mut self.seen[(hash >> 32) as usize % (4 * GENERATION)], hash as u32) != hash as u32
    }
}
