//! Named values on a directory, target, source, test or cache entry.

use crate::{Backtrace, OrderedMap, Value, text};

#[derive(Clone, Debug, Default)]
struct Property {
    value: Value,
    /// Where each traced entry starts in the value, and what added it.
    origins: Vec<(usize, Backtrace)>,
}

#[derive(Clone, Debug, Default)]
pub struct Properties(OrderedMap<Value, Property>);

impl Properties {
    #[inline]
    pub fn get(&self, name: impl AsRef<[u8]>) -> Option<&Value> {
        self.0.get(name.as_ref()).map(|property| &property.value)
    }

    /// The value, or the empty one.
    pub fn value(&self, name: impl AsRef<[u8]>) -> &Value {
        self.get(name).unwrap_or(Value::empty())
    }

    pub fn non_empty(&self, name: impl AsRef<[u8]>) -> Option<&Value> {
        self.get(name).filter(|value| !value.is_empty())
    }

    pub fn is_on(&self, name: impl AsRef<[u8]>) -> bool {
        text::is_on(self.value(name))
    }

    pub fn set(&mut self, name: impl Into<Value>, value: impl Into<Value>) {
        self.0.insert(name.into(), Property { value: value.into(), origins: Vec::new() });
    }

    pub fn set_traced(&mut self, name: impl Into<Value>, value: Value, origin: &Backtrace) {
        self.0.insert(name.into(), Property { value, origins: vec![(0, origin.clone())] });
    }

    pub fn remove(&mut self, name: impl AsRef<[u8]>) {
        self.0.shift_remove(name.as_ref());
    }

    /// Adds list elements at the end. An empty entry changes nothing.
    pub fn append(&mut self, name: impl Into<Value>, entry: impl AsRef<[u8]>, origin: &Backtrace) {
        if !entry.as_ref().is_empty() {
            let property = self.0.entry(name.into()).or_default();
            property.value.push_element(&entry);
            property.origins.push((property.value.len() - entry.as_ref().len(), origin.clone()));
        }
    }

    /// Adds text at the end, with no semicolon.
    pub fn append_text(&mut self, name: impl Into<Value>, text: &[u8]) {
        if !text.is_empty() {
            self.0.entry(name.into()).or_default().value.push(text);
        }
    }

    /// Adds list elements at the front. An empty entry changes nothing.
    pub fn prepend(&mut self, name: impl Into<Value>, entry: impl AsRef<[u8]>, origin: &Backtrace) {
        let name = name.into();
        if entry.as_ref().is_empty() {
            return;
        }
        let mut joined = Properties::default();
        joined.append(&name, entry, origin);
        joined.extend_from(self, &name);
        self.0.extend(joined.0);
    }

    /// Appends the entries of another object's property.
    pub fn extend_from(&mut self, other: &Properties, name: impl AsRef<[u8]>) {
        let Some((name, property)) = other.0.get_key_value(name.as_ref()) else { return };
        if self.0.contains_key(name) {
            other.entries(name).for_each(|(entry, origin)| self.append(name, entry, origin));
        } else {
            self.0.insert(name.clone(), property.clone());
        }
    }

    /// The pieces that separate commands added, each with its origin. A piece may itself be a list.
    pub fn entries(&self, name: impl AsRef<[u8]>) -> impl Iterator<Item = (&[u8], &Backtrace)> {
        static UNKNOWN: Backtrace = Backtrace::NONE;
        let property = self.0.get(name.as_ref());
        let value = property.map_or(&[][..], |property| &property.value);
        let origins = property.map_or(&[][..], |property| &property.origins);
        let end = move |next: usize| origins.get(next).map_or(value.len(), |(start, _)| start.saturating_sub(1));
        let traced = origins
            .iter()
            .enumerate()
            .map(move |(at, (start, origin))| (&value[*start..end(at + 1).max(*start)], origin));
        std::iter::once((&value[..end(0)], &UNKNOWN)).chain(traced).filter(|(entry, _)| !entry.is_empty())
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Value, &Value)> {
        self.0.iter().map(|(name, property)| (name, &property.value))
    }
}

/// The kind of object that a property belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PropertyScope {
    Global,
    Directory,
    Target,
    Source,
    FileSet,
    Test,
    Variable,
    Cache,
    Install,
}

/// What `define_property()` declares.
#[derive(Clone, Debug, Default)]
pub struct PropertyDefinition {
    pub inherited: bool,
    pub brief_docs: Value,
    pub full_docs: Value,
    pub initial_variable: Option<Value>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_keep_their_boundaries() {
        let mut properties = Properties::default();
        properties.set("P", "a;b");
        properties.append("P", "$<1:c;d>", &Backtrace::NONE);
        properties.prepend("P", "e", &Backtrace::NONE);
        let entries: Vec<_> = properties.entries("P").map(|(entry, _)| Value::new(entry)).collect();
        assert_eq!(entries, ["e", "a;b", "$<1:c;d>"]);
    }
}
