//! A macro's arguments. By definition they replace text; where that makes no difference they are read like variables.

use std::cell::OnceCell;

use model::{ByteSlice, Symbol, Value, cat, list};

use crate::call::Definition;
use crate::limits::check_length;
use crate::{Result, names};

pub(crate) struct MacroFrame<'a> {
    definition: &'a Definition,
    arguments: &'a [Value],
    count: Value,
    all: OnceCell<Value>,
    rest: OnceCell<Value>,
    /// An argument holds something that would be read as an escape or a reference.
    pub has_syntax: bool,
}

fn has_syntax(argument: &Value) -> bool {
    memchr::memchr2_iter(b'\\', b'$', argument).any(|at| !argument[at..].starts_with(b"$<"))
}

impl<'a> MacroFrame<'a> {
    pub fn new(definition: &'a Definition, arguments: &'a [Value]) -> Self {
        let (count, has_syntax) = (arguments.len().into(), arguments.iter().any(has_syntax));
        MacroFrame { definition, arguments, count, all: OnceCell::new(), rest: OnceCell::new(), has_syntax }
    }

    #[inline]
    pub fn get(&self, name: Symbol) -> Option<&Value> {
        let parameters = &self.definition.parameters;
        if let Some(position) = parameters.iter().position(|(parameter, _)| *parameter == name) {
            return self.arguments.get(position);
        }
        match name {
            names::ARGC => Some(&self.count),
            names::ARGV => Some(self.all.get_or_init(|| list::join_values(self.arguments))),
            names::ARGN => Some(self.rest.get_or_init(|| list::join_values(&self.arguments[parameters.len()..]))),
            _ if name.index() < names::NUMBERED_ARGUMENTS => self.arguments.get(name.index()),
            _ => None,
        }
    }

    /// Whether a later replacement might match a reference with this name.
    pub fn could_replace(&self, name: &[u8]) -> bool {
        let is_automatic =
            name.strip_prefix(b"ARG").is_some_and(|rest| matches!(rest.first(), Some(b'C' | b'N' | b'V')));
        is_automatic || self.definition.parameters.iter().any(|(_, parameter)| parameter == name)
    }

    /// Replaces the references one name after the other, so that an argument's own references can be replaced too.
    pub fn substitute(&self, mut text: Vec<u8>) -> Result<Vec<u8>> {
        let replace = |text: &mut Vec<u8>, name: &[u8], value: &[u8]| -> Result {
            if text.contains_str(name) {
                let reference = cat!("${", name, "}");
                check_length(text.find_iter(&reference).count() * value.len())?;
                *text = text.replace(reference, value);
            }
            Ok(())
        };
        for ((_, name), value) in self.definition.parameters.iter().zip(self.arguments) {
            replace(&mut text, name, value)?;
        }
        if text.contains_str("${ARG") {
            for (name, symbol) in [("ARGC", names::ARGC), ("ARGN", names::ARGN), ("ARGV", names::ARGV)] {
                replace(&mut text, name.as_bytes(), self.get(symbol).unwrap_or(Value::empty()))?;
            }
            for (position, value) in self.arguments.iter().enumerate() {
                replace(&mut text, &cat!("ARGV", position), value)?;
            }
        }
        Ok(text)
    }
}
