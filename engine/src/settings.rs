//! What scripts and projects alike can be started with.

use interpreter::Host;
use model::{CacheType, OrderedMap, Value, cat};

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The full path of the `rmake` program, which builds and scripts call as `CMAKE_COMMAND`.
    pub program: Value,
    /// Applied in order.
    pub cache_edits: Vec<CacheEdit>,
    pub reporting: crate::Reporting,
    pub parallelism: crate::Parallelism,
    pub observing: Option<Observing>,
}

/// Makes the observer of an evaluation, such as a debugger.
#[derive(Clone)]
pub struct Observing(pub std::sync::Arc<dyn Fn() -> Box<dyn interpreter::Observer> + Send + Sync>);

impl std::fmt::Debug for Observing {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("Observing")
    }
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

/// The folder of the user's own settings, such as File API queries for every build.
pub fn configuration_folder(host: &dyn Host) -> Option<Value> {
    let environment: OrderedMap<_, _> = host.environment().into_iter().collect();
    let places = [("CMAKE_CONFIG_DIR", ""), ("XDG_CONFIG_HOME", "/cmake"), ("HOME", "/.config/cmake")];
    places.iter().find_map(|(name, rest)| Some(cat!(environment.get(name.as_bytes())?, rest)))
}
