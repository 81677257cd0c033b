//! `-L`: the cache of a build folder, for a person to read.

use interpreter::Host;
use interpreter::prelude::*;
use model::{CacheType, Model};
use pattern::Pattern;

use crate::cache_file;

#[derive(Clone, Debug, Default)]
pub struct CacheListing {
    pub advanced: bool,
    pub help: bool,
    /// A regular expression that the names must match.
    pub pattern: Option<Value>,
}

impl CacheListing {
    pub fn text(&self, host: &dyn Host, binary_dir: &[u8]) -> std::result::Result<Value, Value> {
        let mut model = Model::default();
        cache_file::load(host, binary_dir, &mut model).map_err(|error| error.text().cloned().unwrap_or_default())?;
        let source = self.pattern.clone().unwrap_or_default();
        let pattern = Pattern::new(&source).map_err(|_| cat!("Invalid regular expression \"", source, "\""))?;
        let mut entries: Vec<_> = model.cache.iter().map(|(&name, entry)| (model.symbols.name(name), entry)).collect();
        entries.retain(|(name, entry)| {
            !matches!(entry.kind, CacheType::Internal | CacheType::Static | CacheType::Uninitialized)
                && (self.advanced || !entry.properties.is_on("ADVANCED"))
                && pattern.is_match(name)
        });
        entries.sort_unstable_by_key(|&(name, _)| name);
        let lines = entries.into_iter().map(|(name, entry)| {
            let line = cat!(name, ":", entry.kind.name(), "=", entry.value, "\n");
            if self.help { cat!("// ", entry.help, "\n", line, "\n") } else { line }
        });
        Ok(cat!("-- Cache values\n", list::join_with(lines, "")))
    }
}
