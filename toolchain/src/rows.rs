//! Table rows that seed CMake's variables.
//!
//! In a row, `{L}` stands for the language and `${NAME}` for a variable's value.

use interpreter::Context;
use model::text::{compare_versions, is_off};
use model::{ByteSlice, Value, cat};

/// The variables that rows read and write.
pub trait Scope {
    fn get(&self, name: &[u8]) -> Option<Value>;
    fn set(&mut self, name: &[u8], value: Value);
}

impl Scope for Context {
    fn get(&self, name: &[u8]) -> Option<Value> {
        Context::get(self, name).cloned()
    }

    fn set(&mut self, name: &[u8], value: Value) {
        Context::set(self, name, value);
    }
}

#[derive(Clone, Copy)]
enum Action {
    Set,
    /// Leaves what a toolchain file or an earlier row has set.
    Fallback,
    /// Leaves even an empty value.
    Initial,
    AppendText,
    AppendElements,
}

#[derive(Clone, Copy)]
pub struct Row {
    action: Action,
    name: &'static str,
    value: &'static str,
    /// Empty for all.
    languages: &'static [&'static str],
    since: &'static str,
}

const fn row(action: Action, name: &'static str, value: &'static str) -> Row {
    Row { action, name, value, languages: &[], since: "0" }
}

pub const fn set(name: &'static str, value: &'static str) -> Row {
    row(Action::Set, name, value)
}

pub const fn fallback(name: &'static str, value: &'static str) -> Row {
    row(Action::Fallback, name, value)
}

pub const fn initial(name: &'static str, value: &'static str) -> Row {
    row(Action::Initial, name, value)
}

pub const fn append(name: &'static str, text: &'static str) -> Row {
    row(Action::AppendText, name, text)
}

pub const fn extend(name: &'static str, elements: &'static str) -> Row {
    row(Action::AppendElements, name, elements)
}

impl Row {
    pub const fn only(self, languages: &'static [&'static str]) -> Row {
        Row { languages, ..self }
    }

    /// The first version of the compiler that the row holds for.
    pub const fn since(self, since: &'static str) -> Row {
        Row { since, ..self }
    }
}

pub fn at_least(version: &[u8], wanted: &str) -> bool {
    compare_versions(version, wanted.as_bytes()).is_ge()
}

/// A scope as one language sees it.
pub struct Seeder<'a> {
    scope: &'a mut dyn Scope,
    pub language: &'a str,
}

impl<'a> Seeder<'a> {
    pub fn new(scope: &'a mut dyn Scope, language: &'a str) -> Seeder<'a> {
        Seeder { scope, language }
    }

    // Each probe seeds hundreds of names, and a general search costs more to set up than this takes.
    fn with_language(&self, text: &str) -> Vec<u8> {
        let (mut done, mut rest) = (Vec::with_capacity(text.len() + 8), text.as_bytes());
        while let Some(at) = rest.array_windows().position(|part| part == b"{L}") {
            done.extend_from_slice(&rest[..at]);
            done.extend_from_slice(self.language.as_bytes());
            rest = &rest[at + "{L}".len()..];
        }
        done.extend_from_slice(rest);
        done
    }

    pub fn get(&self, name: &str) -> Option<Value> {
        self.scope.get(&self.with_language(name))
    }

    pub fn value(&self, name: &str) -> Value {
        self.get(name).unwrap_or_default()
    }

    pub fn set(&mut self, name: &str, value: impl Into<Value>) {
        self.scope.set(&self.with_language(name), value.into());
    }

    pub fn version(&self) -> Value {
        self.value("CMAKE_{L}_COMPILER_VERSION")
    }

    pub fn apply(&mut self, rows: &[Row]) {
        let version = self.version();
        for row in rows {
            if !(row.languages.is_empty() || row.languages.contains(&self.language)) || !at_least(&version, row.since) {
                continue;
            }
            let value = match row.action {
                Action::Set => self.expand(row.value),
                Action::Fallback if is_off(&self.value(row.name)) => self.expand(row.value),
                Action::Initial if self.get(row.name).is_none() => self.expand(row.value),
                Action::Fallback | Action::Initial => continue,
                Action::AppendText => cat!(self.value(row.name), self.expand(row.value)),
                Action::AppendElements => {
                    let mut list = self.value(row.name);
                    list.push_element(self.expand(row.value));
                    list
                }
            };
            self.set(row.name, value);
        }
    }

    fn expand(&self, template: &'static str) -> Value {
        if !template.contains('{') {
            return Value::constant(template);
        }
        let template = self.with_language(template);
        let (mut text, mut rest) = (Vec::new(), &template[..]);
        while let Some((before, reference)) = rest.split_once_str("${")
            && let Some((name, after)) = reference.split_once_str("}")
        {
            text.extend_from_slice(before);
            text.extend_from_slice(&self.scope.get(name).unwrap_or_default());
            rest = after;
        }
        cat!(text, rest)
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use crate::Facts;

    pub fn scope(variables: &[(&str, &str)]) -> Facts {
        let mut facts = Facts::default();
        variables.iter().for_each(|(name, value)| facts.set(name.as_bytes(), Value::from(*value)));
        facts
    }

    #[test]
    fn rows_follow_language_version_and_earlier_values() {
        let mut variables = scope(&[("CMAKE_C_COMPILER_VERSION", "9.4"), ("KEPT", "mine")]);
        Seeder::new(&mut variables, "C").apply(&[
            set("A_{L}", "old"),
            set("A_{L}", "new").since("10"),
            set("A_{L}", "other").only(&["CXX"]),
            fallback("KEPT", "theirs"),
            append("A_{L}", " ${KEPT}"),
        ]);
        assert_eq!(variables.get(b"A_C").unwrap(), "old mine");
    }
}
