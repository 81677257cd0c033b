//! Reading and writing variables.

use model::{Category, Snapshot, Symbol, Value, cat, path, text};
use pattern::Captures;

use crate::{Action, Context, names};

/// What happened to a watched variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    UnknownRead,
    Modified,
    Removed,
}

impl Context {
    #[inline]
    pub fn symbol(&mut self, name: impl AsRef<[u8]>) -> Symbol {
        self.model.symbols.intern(name.as_ref())
    }

    /// The name `ARGV<position>`.
    #[inline]
    pub fn argument_symbol(&mut self, position: usize) -> Symbol {
        let Some(beyond) = position.checked_sub(names::NUMBERED_ARGUMENTS) else { return Symbol::from_index(position) };
        while self.argument_symbols.len() <= beyond {
            let name = self.symbol(cat!("ARGV", names::NUMBERED_ARGUMENTS + self.argument_symbols.len()));
            self.argument_symbols.push(name);
        }
        self.argument_symbols[beyond]
    }

    /// A variable, or else the cache entry. No watch fires.
    #[inline]
    pub fn get(&self, name: impl AsRef<[u8]>) -> Option<&Value> {
        self.get_symbol(self.model.symbols.find(name.as_ref())?)
    }

    #[inline]
    pub fn get_symbol(&self, name: Symbol) -> Option<&Value> {
        self.scopes.get(name).or_else(|| self.cached_symbol(name))
    }

    pub(crate) fn cached_symbol(&self, name: Symbol) -> Option<&Value> {
        self.model.read_cache(name).filter(|entry| !entry.is_placeholder).map(|entry| &entry.value)
    }

    /// Like [`Context::get`], owned, and empty when there is none.
    pub fn value(&self, name: impl AsRef<[u8]>) -> Value {
        self.get(name).cloned().unwrap_or_default()
    }

    pub fn non_empty(&self, name: impl AsRef<[u8]>) -> Option<Value> {
        self.get(name).filter(|value| !value.is_empty()).cloned()
    }

    /// The non-empty elements of a variable.
    pub fn elements(&self, name: impl AsRef<[u8]>) -> Vec<Value> {
        self.get(name).map(|value| value.elements().collect()).unwrap_or_default()
    }

    /// Whether a variable holds a true constant.
    pub fn is_on(&self, name: impl AsRef<[u8]>) -> bool {
        self.get(name).is_some_and(|value| text::is_on(value))
    }

    /// What `if(name)` says: the variable holds anything but a false constant.
    pub fn is_true(&self, name: impl AsRef<[u8]>) -> bool {
        self.get(name).is_some_and(|value| !text::is_off(value))
    }

    /// A variable, without the cache.
    pub fn get_normal(&self, name: impl AsRef<[u8]>) -> Option<&Value> {
        self.scopes.get(self.model.symbols.find(name.as_ref())?)
    }

    pub fn cached(&self, name: impl AsRef<[u8]>) -> Option<&Value> {
        self.cached_symbol(self.model.symbols.find(name.as_ref())?)
    }

    /// Reads as a script does: a watch fires first.
    #[inline]
    pub fn read(&mut self, name: Symbol) -> Option<&Value> {
        if self.is_watched(name) {
            self.tell_watchers(name, if self.get_symbol(name).is_some() { Access::Read } else { Access::UnknownRead });
        }
        self.get_symbol(name)
    }

    /// [`Context::read`] by name.
    #[inline]
    pub fn read_named(&mut self, name: &[u8]) -> Option<&Value> {
        self.read(self.model.symbols.find(name)?)
    }

    #[inline]
    pub fn is_watched(&self, name: Symbol) -> bool {
        self.shows_reads || self.watcher.is_some() && self.watched.contains(&name) || names::controls_deprecation(name)
    }

    #[inline]
    fn notify(&mut self, name: Symbol, access: Access) {
        if self.is_watched(name) {
            self.tell_watchers(name, access);
        }
    }

    #[cold]
    fn tell_watchers(&mut self, name: Symbol, access: Access) {
        if names::controls_deprecation(name) && access != Access::UnknownRead {
            self.policy_or_warn(218, "");
        }
        self.tell_observer(|observer, cx| observer.accessed(cx, name, access));
        if let Some(watcher) = self.watcher {
            let value = self.get_symbol(name).filter(|_| access != Access::Removed).cloned();
            watcher(self, name, access, value.as_ref());
        }
    }

    #[inline]
    pub(crate) fn reports_uninitialized(&self) -> bool {
        self.actions()[Category::Uninitialized as usize] != Action::Ignore
    }

    /// Warns about a reference to a variable that nothing has set or unset.
    #[cold]
    pub(crate) fn check_initialized(&mut self, name: Symbol) {
        let (file, root) = (self.location().file, self.model.root());
        let is_in =
            |directory: &Value| path::within(&file, directory).is_some_and(|rest| !rest.starts_with(b"CMakeFiles/"));
        let is_checked = self.checks_system_files || is_in(&root.source_dir) || is_in(&root.binary_dir);
        if is_checked && self.get_symbol(name).is_none() && !self.cleared.contains(&name) {
            let text = cat!("uninitialized variable '", self.model.symbols.name(name), "'");
            self.warn_about(Category::Uninitialized, text);
        }
    }

    #[inline]
    pub fn set(&mut self, name: impl AsRef<[u8]>, value: impl Into<Value>) {
        let name = self.symbol(name);
        self.assign(name, Some(value.into()));
    }

    pub fn unset(&mut self, name: impl AsRef<[u8]>) {
        let name = self.symbol(name);
        self.assign(name, None);
    }

    /// Sets or unsets a variable in the current scope.
    #[inline]
    pub fn assign(&mut self, name: Symbol, value: Option<Value>) {
        let access = if value.is_some() { Access::Modified } else { Access::Removed };
        match &value {
            Some(value) if value.is_too_long() => return self.refuse_length(),
            None if self.reports_uninitialized() => drop(self.cleared.insert(name)),
            _ => {}
        }
        self.scopes.set(name, value);
        self.notify(name, access);
    }

    /// Changes a variable in place, which makes appending amortised O(1). It starts as what a read gives.
    #[inline]
    pub fn modify<T>(&mut self, name: Symbol, change: impl FnOnce(&mut Value) -> T) -> T {
        if (self.shows_reads || self.watcher.is_some()) && self.is_watched(name) {
            self.read(name);
        }
        let start = self.scopes.get(name).is_none().then(|| self.cached_symbol(name).cloned()).flatten();
        let value = self.scopes.get_mut(name).get_or_insert_with(|| start.unwrap_or_default());
        let result = change(value);
        if value.is_too_long() {
            *value = Value::EMPTY;
            self.refuse_length();
        }
        self.notify(name, Access::Modified);
        result
    }

    /// Sets or unsets a variable in the enclosing scope.
    pub fn assign_in_parent(&mut self, name: Symbol, value: Option<Value>) {
        if value.as_ref().is_some_and(Value::is_too_long) {
            return self.refuse_length();
        }
        let told = self.observer.as_ref().and_then(|_| value.clone());
        let watched = self.watcher.map(|watcher| (watcher, value.clone()));
        if self.scopes.set_in_parent(name, value) {
            self.tell_observer(|observer, cx| observer.assigned_above(cx, name, told.as_ref()));
            if let Some((watcher, value)) = watched {
                watcher(self, name, Access::Modified, value.as_ref());
            }
        } else {
            let text = cat!("Cannot set \"", self.model.symbols.name(name), "\": current scope has no parent.");
            self.warn_about(Category::Author, text);
        }
    }

    /// Runs `body` in a variable scope of its own.
    pub fn scoped<T>(&mut self, body: impl FnOnce(&mut Context) -> T) -> T {
        self.scopes.push();
        let result = body(self);
        self.scopes.pop();
        result
    }

    /// The variables of the current scope, without the cache, in no particular order.
    pub fn variables(&self) -> impl Iterator<Item = (&Value, &Value)> {
        self.variables_at(self.scopes.depth())
    }

    pub(crate) fn variables_at(&self, depth: u32) -> impl Iterator<Item = (&Value, &Value)> {
        self.scopes.iter_at(depth).map(|(name, value)| (self.model.symbols.name(name), value))
    }

    pub fn snapshot(&mut self) -> Snapshot {
        self.scopes.snapshot()
    }

    pub fn env(&self, name: impl AsRef<[u8]>) -> Option<&Value> {
        self.environment.get(name.as_ref())
    }

    /// Empties the `CMAKE_MATCH_<n>` variables of the last match.
    pub fn clear_matches(&mut self) {
        let Some(count) = self.get_symbol(names::MATCH_COUNT) else { return };
        if count == "0" && self.get_symbol(names::matched(0)).is_none_or(|whole| whole.is_empty()) {
            return;
        }
        for group in 0..=text::integer(count).unwrap_or(0).clamp(0, 9) as usize {
            if self.get_symbol(names::matched(group)).is_some_and(|value| !value.is_empty()) {
                self.assign(names::matched(group), Some(Value::EMPTY));
            }
        }
        self.assign(names::MATCH_COUNT, Some(Value::constant("0")));
    }

    /// Sets `CMAKE_MATCH_<n>` for each group that matched some of `text`.
    pub fn store_matches(&mut self, text: &[u8], captures: &Captures) {
        let mut count = Value::EMPTY;
        for group in 0..10 {
            if let Some(range) = captures.get(group).filter(|range| !range.is_empty()) {
                self.assign(names::matched(group), Some(Value::new(&text[range])));
                count = Value::new([b'0' + group as u8]);
            }
        }
        self.assign(names::MATCH_COUNT, Some(count));
    }
}
