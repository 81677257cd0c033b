//! The names whose meaning rests on a guess.

use model::Value;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub struct Guessed {
    pub variables: FxHashSet<Value>,
    /// Targets, properties, files and environment variables.
    pub others: FxHashSet<Value>,
    /// In lower case: the packages that were not looked for.
    pub prefixes: FxHashSet<Value>,
    /// For each open scope, whether the variables that it hides are guessed.
    hidden: Vec<FxHashMap<Value, bool>>,
}

impl Guessed {
    pub fn has_variable(&self, name: &[u8], is_set: bool) -> bool {
        self.variables.contains(name) || !is_set && self.has_prefix(name, b'_')
    }

    pub fn has_other(&self, name: &[u8]) -> bool {
        self.others.contains(name) || self.has_prefix(name, b':')
    }

    fn has_prefix(&self, name: &[u8], separator: u8) -> bool {
        let mut ends = (0..name.len()).filter(|&end| name[end] == separator);
        !self.prefixes.is_empty() && ends.any(|end| self.prefixes.contains(&Value::new(&name[..end]).lower()))
    }

    pub fn add(&mut self, more: &Guessed) {
        more.variables.iter().for_each(|name| self.add_everywhere(name));
        self.others.extend(more.others.iter().cloned());
        self.prefixes.extend(more.prefixes.iter().cloned());
    }

    /// For a cache entry, and for a variable whose scope is not known.
    pub fn add_everywhere(&mut self, name: &Value) {
        self.variables.insert(name.clone());
        self.hidden.iter_mut().filter_map(|scope| scope.get_mut(name)).for_each(|is_guessed| *is_guessed = true);
    }

    /// Opens or closes scopes until so many enclose the current one.
    pub fn enter(&mut self, depth: usize) {
        while self.hidden.len() > depth {
            for (name, is_guessed) in self.hidden.pop().into_iter().flatten() {
                self.mark(&name, is_guessed);
            }
        }
        self.hidden.resize_with(depth, Default::default);
    }

    pub fn assign(&mut self, name: &Value, is_guessed: bool) {
        let was_guessed = self.mark(name, is_guessed);
        if let Some(scope) = self.hidden.last_mut().filter(|_| was_guessed != is_guessed) {
            scope.entry(name.clone()).or_insert(was_guessed);
        }
    }

    /// Like [`Guessed::assign`], for the enclosing scope.
    pub fn assign_above(&mut self, name: &Value, is_guessed: bool) {
        let Some((own, outer)) = self.hidden.split_last_mut() else { return };
        let was_guessed = own.insert(name.clone(), is_guessed).unwrap_or_else(|| self.variables.contains(name));
        if let Some(scope) = outer.last_mut() {
            scope.entry(name.clone()).or_insert(was_guessed);
        }
    }

    /// Returns whether it was guessed before.
    fn mark(&mut self, name: &Value, is_guessed: bool) -> bool {
        if is_guessed { !self.variables.insert(name.clone()) } else { self.variables.remove(name) }
    }
}
