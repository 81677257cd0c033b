//! Parses arguments by a struct's declaration. See `#[derive(Arguments)]` for the attributes.

use model::{ByteSlice, Value, Visibility};

use crate::{Error, Result};

/// How a field gets its arguments.
#[derive(Clone, Copy)]
pub enum Slot {
    Positional,
    Keywords(&'static [&'static str]),
    Unparsed,
    Missing,
}

/// A command's own words for bad arguments. They follow the command's name, and `{}` stands for the argument.
pub struct Wording {
    pub too_few: &'static str,
    pub unknown: &'static str,
    /// Empty when a keyword may come without its value.
    pub missing: &'static str,
}

impl Wording {
    pub const USUAL: Wording = Wording {
        too_few: "called with incorrect number of arguments",
        unknown: "given unknown argument \"{}\".",
        missing: "",
    };
}

/// What a field can take next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Appetite {
    Full,
    /// Exactly one value.
    One,
    /// Any number of values, none too.
    Many,
}

/// A type that collects arguments.
pub trait Field {
    /// Starts at one of the field's keywords. A positional field starts with an empty one.
    fn open(&mut self, keyword: &'static str) -> Appetite;
    fn push(&mut self, value: &Value) -> Appetite;
    /// Whether a positional field takes an argument even if that looks like a keyword.
    fn is_required(&self) -> bool {
        false
    }
}

/// A field type that has its own keywords.
pub trait Keywords {
    const KEYWORDS: &'static [&'static str];
}

/// A keyword alone.
impl Field for bool {
    fn open(&mut self, _: &'static str) -> Appetite {
        *self = true;
        Appetite::Full
    }

    fn push(&mut self, _: &Value) -> Appetite {
        Appetite::Full
    }
}

/// The last of several keywords that exclude each other.
impl Field for Option<&'static str> {
    fn open(&mut self, keyword: &'static str) -> Appetite {
        *self = Some(keyword);
        Appetite::Full
    }

    fn push(&mut self, _: &Value) -> Appetite {
        Appetite::Full
    }
}

/// Each use of any of several keywords that take no value.
impl Field for Vec<&'static str> {
    fn open(&mut self, keyword: &'static str) -> Appetite {
        Vec::push(self, keyword);
        Appetite::Full
    }

    fn push(&mut self, _: &Value) -> Appetite {
        Appetite::Full
    }
}

/// One value, empty when it is not given.
impl Field for Value {
    fn open(&mut self, _: &'static str) -> Appetite {
        Appetite::One
    }

    fn push(&mut self, value: &Value) -> Appetite {
        *self = value.clone();
        Appetite::Full
    }

    fn is_required(&self) -> bool {
        true
    }
}

/// The values after every use of the keyword.
impl Field for Vec<Value> {
    fn open(&mut self, _: &'static str) -> Appetite {
        Appetite::Many
    }

    fn push(&mut self, value: &Value) -> Appetite {
        Vec::push(self, value.clone());
        Appetite::Many
    }
}

/// `Some` once the keyword is given; for a positional field, once it has a value.
impl<T: Field + Default> Field for Option<T> {
    fn open(&mut self, keyword: &'static str) -> Appetite {
        if keyword.is_empty() { T::default().open(keyword) } else { self.get_or_insert_default().open(keyword) }
    }

    fn push(&mut self, value: &Value) -> Appetite {
        self.get_or_insert_default().push(value)
    }
}

/// One list for each use of the keyword.
impl Field for Vec<Vec<Value>> {
    fn open(&mut self, _: &'static str) -> Appetite {
        Vec::push(self, Vec::new());
        Appetite::Many
    }

    fn push(&mut self, value: &Value) -> Appetite {
        self.last_mut().map_or(Appetite::Full, |group| Field::push(group, value))
    }
}

/// Each use of any of several keywords, in order, with its values.
impl Field for Vec<(&'static str, Vec<Value>)> {
    fn open(&mut self, keyword: &'static str) -> Appetite {
        Vec::push(self, (keyword, Vec::new()));
        Appetite::Many
    }

    fn push(&mut self, value: &Value) -> Appetite {
        self.last_mut().map_or(Appetite::Full, |(_, group)| Field::push(group, value))
    }
}

/// Values under `PRIVATE`, `PUBLIC` and `INTERFACE`, in order.
#[derive(Default)]
pub struct Scoped(pub Vec<(Visibility, Vec<Value>)>);

impl Keywords for Scoped {
    const KEYWORDS: &'static [&'static str] = &["PRIVATE", "PUBLIC", "INTERFACE"];
}

impl Field for Scoped {
    fn open(&mut self, keyword: &'static str) -> Appetite {
        self.0.extend(Visibility::parse(keyword.as_bytes()).map(|visibility| (visibility, Vec::new())));
        Appetite::Many
    }

    fn push(&mut self, value: &Value) -> Appetite {
        self.0.last_mut().map_or(Appetite::Full, |(_, group)| Field::push(group, value))
    }
}

/// A struct that declares a command's arguments.
pub trait Arguments: Sized {
    const HELP: &'static str;
    const SLOTS: &'static [Slot];
    const WORDING: Wording;

    #[doc(hidden)]
    fn blank() -> Self;
    #[doc(hidden)]
    fn field(&mut self, index: usize) -> &mut dyn Field;

    fn parse(arguments: &[Value]) -> Result<Self> {
        Self::parse_by(arguments, |argument| find_keyword(Self::SLOTS, argument))
    }

    /// For one struct that serves several forms: only `keywords` count as such.
    fn parse_only(arguments: &[Value], keywords: &[&str]) -> Result<Self> {
        Self::parse_by(arguments, |argument| {
            find_keyword(Self::SLOTS, argument).filter(|(_, word)| keywords.contains(word))
        })
    }

    #[doc(hidden)]
    fn parse_by(mut arguments: &[Value], find: impl Fn(&[u8]) -> Option<(usize, &'static str)>) -> Result<Self> {
        let mut parsed = Self::blank();
        for index in (0..Self::SLOTS.len()).filter(|&index| matches!(Self::SLOTS[index], Slot::Positional)) {
            let field = parsed.field(index);
            if field.is_required() {
                let Some((first, rest)) = arguments.split_first() else {
                    return Err(Error::usage(Self::WORDING.too_few));
                };
                field.push(first);
                arguments = rest;
            } else {
                fill(&find, field, "", &mut arguments);
            }
        }
        while let Some((first, rest)) = arguments.split_first() {
            arguments = rest;
            let Some((index, keyword)) = find(first) else {
                let index = Self::SLOTS.iter().position(|slot| matches!(slot, Slot::Unparsed));
                parsed.field(index.ok_or_else(|| worded(Self::WORDING.unknown, first))?).push(first);
                continue;
            };
            if !fill(&find, parsed.field(index), keyword, &mut arguments) {
                if let Some(index) = Self::SLOTS.iter().position(|slot| matches!(slot, Slot::Missing)) {
                    parsed.field(index).push(first);
                } else if !Self::WORDING.missing.is_empty() {
                    return Err(worded(Self::WORDING.missing, first));
                }
            }
        }
        Ok(parsed)
    }
}

/// Gives a field the arguments up to the next keyword. Returns whether it got what it needs.
fn fill(
    find: impl Fn(&[u8]) -> Option<(usize, &'static str)>,
    field: &mut dyn Field,
    keyword: &'static str,
    arguments: &mut &[Value],
) -> bool {
    let mut appetite = field.open(keyword);
    while appetite != Appetite::Full
        && let Some((first, rest)) = arguments.split_first()
        && find(first).is_none()
    {
        appetite = field.push(first);
        *arguments = rest;
    }
    appetite != Appetite::One
}

#[inline]
fn find_keyword(slots: &[Slot], argument: &[u8]) -> Option<(usize, &'static str)> {
    if argument.first().is_none_or(u8::is_ascii_lowercase) {
        return None;
    }
    slots.iter().enumerate().find_map(|(index, slot)| match slot {
        Slot::Keywords(words) => words.iter().find(|word| word.as_bytes() == argument).map(|&word| (index, word)),
        _ => None,
    })
}

fn worded(template: &str, argument: &[u8]) -> Error {
    Error::usage(template.as_bytes().replace("{}", argument))
}

#[cfg(test)]
mod tests {
    use crate::prelude::*;

    #[derive(Arguments)]
    struct Example {
        #[positional]
        name: Value,
        #[positional]
        sources: Vec<Value>,
        quiet: bool,
        command: Vec<Vec<Value>>,
        comment: Option<Value>,
        #[unparsed]
        unparsed: Vec<Value>,
        #[missing]
        missing: Vec<Value>,
    }

    #[test]
    fn each_kind_of_field_takes_its_share() {
        let words: Vec<_> = "QUIET a b COMMENT COMMAND x COMMAND y z QUIET stray".split(' ').map(Value::from).collect();
        let example = Example::parse(&words).unwrap();
        assert_eq!((example.name, example.quiet, example.comment), ("QUIET".into(), true, Some("".into())));
        assert_eq!([example.sources, example.unparsed, example.missing], [&["a", "b"][..], &["stray"], &["COMMENT"]]);
        assert_eq!(example.command, [&["x"][..], &["y", "z"]]);
    }
}
