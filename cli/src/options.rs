//! Options as tables, in CMake's conventions: `-Xvalue`, `-X value`, `--name=value`, `--name value`.
//! Parsing, the help pages and the shell completions all come from the same rows.

use model::{Value, cat};

/// The error says what is wrong with the command line.
pub type Checked = Result<(), Value>;

/// What the user is told of an option.
#[derive(Clone, Copy)]
pub struct Description {
    /// Separated by spaces.
    pub names: &'static str,
    pub operand: &'static str,
    /// An option with none is not listed.
    pub help: &'static str,
}

impl Description {
    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.names.split(' ')
    }
}

pub struct Row<T> {
    pub description: Description,
    /// The error for a missing value, where CMake has one of its own.
    missing: &'static str,
    action: Action<T>,
}

enum Action<T> {
    Flag(fn(&mut T)),
    One(fn(&mut T, Value) -> Checked),
    Words(fn(&mut T, Taken, &mut Words) -> Checked),
    Missing,
}

/// An option's name as it was given, and the value that was attached to it.
pub struct Taken {
    pub name: &'static str,
    pub attached: Option<Value>,
}

impl Taken {
    /// The attached value, or else the next word unless that is an option.
    pub fn value(self, words: &mut Words) -> Option<Value> {
        self.attached.or_else(|| words.operand())
    }
}

const fn row<T>(names: &'static str, operand: &'static str, help: &'static str, action: Action<T>) -> Row<T> {
    Row { description: Description { names, operand, help }, missing: "", action }
}

pub const fn flag<T>(names: &'static str, help: &'static str, apply: fn(&mut T)) -> Row<T> {
    row(names, "", help, Action::Flag(apply))
}

/// An option that needs one value.
pub const fn setting<T>(
    names: &'static str,
    operand: &'static str,
    help: &'static str,
    apply: fn(&mut T, Value) -> Checked,
) -> Row<T> {
    row(names, operand, help, Action::One(apply))
}

/// The same, with the error for a value that is absent, empty or another option.
pub const fn strict<T>(
    names: &'static str,
    operand: &'static str,
    help: &'static str,
    missing: &'static str,
    apply: fn(&mut T, Value) -> Checked,
) -> Row<T> {
    Row { missing, ..setting(names, operand, help, apply) }
}

/// An option that takes what it needs of the words after it.
pub const fn variadic<T>(
    names: &'static str,
    operand: &'static str,
    help: &'static str,
    apply: fn(&mut T, Taken, &mut Words) -> Checked,
) -> Row<T> {
    row(names, operand, help, Action::Words(apply))
}

/// Options that only CMake has, so that the error names them.
pub const fn unimplemented<T>(names: &'static str) -> Row<T> {
    row(names, "", "", Action::Missing)
}

impl<T> Row<T> {
    fn take(&self, word: &[u8]) -> Option<Taken> {
        let readings = self.description.names().filter_map(|name| {
            let is_short = name.len() == 2 && name != "--";
            let attached = match (word.strip_prefix(name.as_bytes())?, &self.action) {
                ([], _) => None,
                (_, Action::Flag(_)) => return None,
                ([b'=' | b' ', value @ ..], _) => Some(value.into()),
                (value, _) if is_short || name == "--parallel" => Some(value.into()),
                _ => return None,
            };
            Some(Taken { name, attached })
        });
        readings.max_by_key(|taken| taken.name.len())
    }
}

pub fn put<T>(place: &mut T, value: impl Into<T>) -> Checked {
    *place = value.into();
    Ok(())
}

pub fn add<T>(list: &mut Vec<T>, value: T) -> Checked {
    list.push(value);
    Ok(())
}

pub fn describe<T>(rows: &[Row<T>]) -> Vec<Description> {
    rows.iter().map(|row| row.description).filter(|description| !description.help.is_empty()).collect()
}

/// A cursor over the command line.
pub struct Words<'a>(&'a [Value]);

impl<'a> Words<'a> {
    pub fn new(words: &'a [Value]) -> Self {
        Words(words)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn take_if(&mut self, wanted: impl FnOnce(&Value) -> bool) -> Option<Value> {
        let (first, rest) = self.0.split_first().filter(|(first, _)| wanted(first))?;
        self.0 = rest;
        Some(first.clone())
    }

    pub fn any(&mut self) -> Option<Value> {
        self.take_if(|_| true)
    }

    /// Takes the next word unless it is an option.
    pub fn operand(&mut self) -> Option<Value> {
        self.take_if(|word| !word.starts_with(b"-"))
    }

    pub fn operands(&mut self) -> Vec<Value> {
        std::iter::from_fn(|| self.operand()).collect()
    }

    pub fn rest(&mut self) -> Vec<Value> {
        std::mem::take(&mut self.0).to_vec()
    }

    /// Applies the next option if one of the rows has it. The longest name wins, so `-LE` is not `-L E`.
    pub fn apply<T>(&mut self, rows: &[Row<T>], to: &mut T) -> Result<bool, Value> {
        let Some((word, rest)) = self.0.split_first() else { return Ok(false) };
        let found =
            rows.iter().filter_map(|row| Some((row, row.take(word)?))).max_by_key(|(_, taken)| taken.name.len());
        let Some((row, taken)) = found else { return Ok(false) };
        let name = taken.name;
        self.0 = rest;
        match row.action {
            Action::Flag(apply) => apply(to),
            Action::Words(apply) => apply(to, taken, self)?,
            Action::Missing => return Err(cat!("rmake does not implement the option ", name, ".")),
            // A `setting` takes any word, such as a pattern that starts with a dash.
            Action::One(apply) if row.missing.is_empty() => {
                let value = taken.attached.or_else(|| self.any());
                apply(to, value.ok_or_else(|| cat!("Invalid value used with ", name))?)?;
            }
            Action::One(apply) => apply(to, taken.value(self).filter(|value| !value.is_empty()).ok_or(row.missing)?)?,
        }
        Ok(true)
    }

    /// Applies all the words, each of which must be in one of the tables.
    pub fn apply_all<T>(&mut self, tables: &[&[Row<T>]], to: &mut T) -> Checked {
        'words: while !self.is_empty() {
            for rows in tables {
                if self.apply(rows, to)? {
                    continue 'words;
                }
            }
            return Err(self.unknown());
        }
        Ok(())
    }

    /// The error for a next word that nothing takes.
    pub fn unknown(&self) -> Value {
        cat!("Unknown argument ", self.0.first().unwrap_or(Value::empty()))
    }
}
