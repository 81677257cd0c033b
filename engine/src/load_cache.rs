//! `load_cache`, which lives beside the reader of cache files.

use interpreter::Mode;
use interpreter::prelude::*;
use model::{CacheType, Model};

use crate::cache_file::{self, CACHE_FILE};

pub const COMMANDS: &[Builtin] = &[Builtin::of::<LoadCache>("load_cache")];

/// Reads entries from the cache of another build folder.
#[derive(Arguments)]
#[arguments(too_few = "called with wrong number of arguments.")]
struct LoadCache {
    #[positional]
    folder: Value,
    #[positional]
    more_folders: Vec<Value>,
    read_with_prefix: Option<Vec<Value>>,
    exclude: Vec<Value>,
    include_internals: Vec<Value>,
}

impl Command for LoadCache {
    fn run(self, cx: &mut Context) -> Result {
        let mut other = Model::default();
        if let Some(words) = &self.read_with_prefix {
            let (prefix, names) =
                words.split_first().ok_or_else(|| Error::usage("READ_WITH_PREFIX form must specify a prefix."))?;
            if !cache_file::load(&*cx.host, &self.folder, &mut other)? {
                return Err(Error::usage(cat!("Cannot load cache file from ", self.folder, "/", CACHE_FILE)));
            }
            for (name, entry) in names.iter().filter_map(|name| Some((name, other.cache_entry(name)?))) {
                let variable = cx.symbol(cat!(prefix, name));
                cx.assign(variable, Some(entry.value.clone()).filter(|value| !value.is_empty()));
            }
            return Ok(());
        }
        if cx.mode == Mode::Script {
            return Err(Error::usage("Only load_cache(READ_WITH_PREFIX) may be used in script mode"));
        }
        for folder in std::iter::once(&self.folder).chain(&self.more_folders) {
            cache_file::load(&*cx.host, folder, &mut other)?;
        }
        for (&symbol, entry) in &other.cache {
            let name = other.symbols.name(symbol);
            if !self.exclude.contains(name)
                && (entry.kind != CacheType::Internal || self.include_internals.contains(name))
            {
                let own = cx.symbol(name);
                let help = cat!("DO NOT EDIT, ", name, " loaded from external file.");
                cx.model.cache.insert(own, model::CacheEntry { kind: CacheType::Internal, help, ..entry.clone() });
            }
        }
        Ok(())
    }
}
