//! What scripts and projects alike can be started with.

use model::{CacheType, Value};

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The full path of the `rmake` program, which builds and scripts call as `CMAKE_COMMAND`.
    pub program: Value,
    /// Applied in order.
    pub cache_edits: Vec<CacheEdit>,
    pub reporting: crate::Reporting,
    pub parallelism: crate::Parallelism,
}

#[derive(Clone, Debug)]
pub enum CacheEdit {
    /// `-D`
    Define { name: Value, kind: CacheType, value: Value },
    /// `-U`: a pattern with `*` and `?`.
    Remove(Value),
    /// `-C`: a script that sets cache entries.
    Preload(Value),
}

impl CacheEdit {
    /// Reads `name:type=value` or `name=value`.
    pub fn parse_definition(text: &[u8]) -> Option<CacheEdit> {
        let (name, kind, value) = crate::cache_file::parse_entry(text)?;
        Some(CacheEdit::Define { name: name.into(), kind, value: value.into() })
    }
}
