//! Compiled patterns by their text.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::{Error, Pattern};

const GENERATION: usize = 1024;

/// Keeps the patterns in recent use. One that goes unused for a whole generation is dropped.
#[derive(Debug, Default)]
pub struct Patterns {
    current: FxHashMap<Box<[u8]>, Arc<Pattern>>,
    previous: FxHashMap<Box<[u8]>, Arc<Pattern>>,
}

impl Patterns {
    pub fn get(&mut self, source: &[u8]) -> Result<Arc<Pattern>, Error> {
        if let Some(pattern) = self.current.get(source) {
            return Ok(pattern.clone());
        }
        let (key, pattern) = match self.previous.remove_entry(source) {
            Some(entry) => entry,
            None => (source.into(), Arc::new(Pattern::new(source)?)),
        };
        if self.current.len() == GENERATION {
            std::mem::swap(&mut self.current, &mut self.previous);
            self.current.clear();
        }
        self.current.insert(key, pattern.clone());
        Ok(pattern)
    }
}
