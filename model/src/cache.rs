//! The settings that a build folder remembers.

use crate::{OrderedMap, Properties, Symbol, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CacheType {
    Bool,
    Path,
    FilePath,
    String,
    Internal,
    Static,
    #[default]
    Uninitialized,
}

impl CacheType {
    const NAMES: [(CacheType, &str); 7] = [
        (CacheType::Bool, "BOOL"),
        (CacheType::Path, "PATH"),
        (CacheType::FilePath, "FILEPATH"),
        (CacheType::String, "STRING"),
        (CacheType::Internal, "INTERNAL"),
        (CacheType::Static, "STATIC"),
        (CacheType::Uninitialized, "UNINITIALIZED"),
    ];

    pub fn parse(name: &[u8]) -> Option<CacheType> {
        Self::NAMES.iter().find(|(_, known)| known.as_bytes() == name).map(|&(kind, _)| kind)
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }
}

#[derive(Clone, Debug, Default)]
pub struct CacheEntry {
    pub value: Value,
    pub kind: CacheType,
    pub help: Value,
    /// The entry only holds properties, and reads as not defined.
    pub is_placeholder: bool,
    /// `ADVANCED`, `MODIFIED` and `STRINGS`.
    pub properties: Properties,
}

pub type Cache = OrderedMap<Symbol, CacheEntry>;
