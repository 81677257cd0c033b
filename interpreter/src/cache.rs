//! Writing cache entries.

use model::{CacheEntry, CacheType, Value, cat, list, path, text};

use crate::{Access, Context};

impl Context {
    /// Writes a cache entry whatever it held, as `set(… CACHE … FORCE)` does.
    pub fn force_cache(
        &mut self,
        name: impl AsRef<[u8]>,
        value: impl Into<Value>,
        kind: CacheType,
        help: impl Into<Value>,
    ) {
        let (name, mut value) = (self.symbol(name), value.into());
        if value.is_too_long() {
            return self.refuse_length();
        }
        self.cached_symbol(name);
        let entry = self.model.cache.entry(name).or_default();
        if matches!(kind, CacheType::Path | CacheType::FilePath) {
            value = list::join(value.elements().map(|element| path::tidy(&at_home(element, &self.environment))));
        }
        *entry = CacheEntry {
            value,
            kind,
            help: help.into(),
            is_placeholder: false,
            properties: std::mem::take(&mut entry.properties),
        };
        if !self.policies().is_new(126) && self.scopes.get(name).is_some() {
            if self.is_on("CMAKE_POLICY_WARNING_CMP0126") {
                let lead = "For compatibility with older versions of CMake, normal variable \"";
                self.policy_or_warn(
                    126,
                    cat!(lead, self.model.symbols.name(name), "\" will be removed from the current scope."),
                );
            }
            self.scopes.set(name, None);
        }
        self.tell_observer(|observer, cx| observer.accessed(cx, name, Access::Modified));
    }

    /// Writes a cache entry unless the user or an earlier run has, as `set(… CACHE …)` does.
    pub fn default_cache(
        &mut self,
        name: impl AsRef<[u8]>,
        value: impl Into<Value>,
        kind: CacheType,
        help: impl Into<Value>,
    ) {
        let value = match self.model.cache_entry(&name).filter(|entry| !entry.is_placeholder) {
            None => value.into(),
            Some(entry) if entry.kind != CacheType::Uninitialized => {
                self.cached(name);
                return;
            }
            Some(entry) if matches!(kind, CacheType::Path | CacheType::FilePath) => {
                let base = self.host.current_directory();
                let full = |element: Value| {
                    if text::is_off(&element) {
                        element
                    } else {
                        path::absolute(&at_home(element, &self.environment), &base)
                    }
                };
                list::join(entry.value.elements().map(full))
            }
            Some(entry) => entry.value.clone(),
        };
        self.force_cache(name, value, kind, help);
    }

    pub fn remove_cache(&mut self, name: impl AsRef<[u8]>) {
        if let Some(name) = self.model.symbols.find(name.as_ref()) {
            self.model.cache.swap_remove(&name);
        }
    }

    pub fn mark_advanced(&mut self, name: impl AsRef<[u8]>) {
        if let Some(entry) = self.model.cache_entry_mut(name) {
            entry.properties.set("ADVANCED", "1");
        }
    }
}

/// A path of the cache may start with `~` for the home directory.
fn at_home(path: Value, environment: &model::OrderedMap<Value, Value>) -> Value {
    match (path.bytes(), environment.get(&b"HOME"[..])) {
        ([b'~', rest @ ..], Some(home)) if rest.first().is_none_or(|&next| next == b'/') => cat!(home, rest),
        _ => path,
    }
}
