//! A cursor over the command line, in CMake's conventions: `-Xvalue`, `-X value`, `--name=value`, `--name value`.

use model::{Value, cat};

pub struct Words<'a>(&'a [Value]);

impl<'a> Words<'a> {
    pub fn new(words: &'a [Value]) -> Self {
        Words(words)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Takes the next word if it is one of these.
    pub fn flag(&mut self, names: &[&str]) -> bool {
        self.take_if(|word| names.contains(&word.keyword())).is_some()
    }

    /// Takes the next word unless it is an option.
    pub fn operand(&mut self) -> Option<Value> {
        self.take_if(|word| !word.starts_with(b"-"))
    }

    pub fn skip(&mut self) {
        self.take_if(|_| true);
    }

    fn take_if(&mut self, wanted: impl FnOnce(&Value) -> bool) -> Option<Value> {
        let (first, rest) = self.0.split_first().filter(|(first, _)| wanted(first))?;
        self.0 = rest;
        Some(first.clone())
    }

    /// Takes one of these options with its value, which may be absent.
    pub fn optional_value(&mut self, names: &[&str]) -> Option<Option<Value>> {
        let (first, rest) = self.0.split_first()?;
        let attached = names.iter().find_map(|name| {
            let attached = first.strip_prefix(name.as_bytes())?;
            attached.strip_prefix(b"=").or((attached.is_empty() || name.len() == 2).then_some(attached))
        })?;
        self.0 = rest;
        Some(if attached.is_empty() { self.operand() } else { Some(attached.into()) })
    }

    /// Takes one of these options with its value.
    pub fn value(&mut self, names: &[&str]) -> Result<Option<Value>, Value> {
        let missing =
            || cat!(names[0], " must be followed with ", if names[0] == "-D" { "VAR=VALUE." } else { "a value." });
        self.optional_value(names).map(|value| value.ok_or_else(missing)).transpose()
    }

    /// Takes one of these options with all the operands after it.
    pub fn values(&mut self, names: &[&str]) -> Result<Option<Vec<Value>>, Value> {
        Ok(self.value(names)?.map(|first| std::iter::successors(Some(first), |_| self.operand()).collect()))
    }

    pub fn rest(&mut self) -> Vec<Value> {
        std::mem::take(&mut self.0).to_vec()
    }

    /// The error for a next word that nothing takes.
    pub fn unknown(&self) -> Value {
        cat!("Unknown argument ", self.0.first().unwrap_or(Value::empty()))
    }
}
