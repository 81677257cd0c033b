//! The state of a `foreach()` loop.

use model::{Symbol, Value, cat, text};

use crate::limits::check_arguments;
use crate::{Context, Error, Result};

pub(crate) struct Loop {
    /// Each loop variable with the value to restore.
    variables: Vec<(Symbol, Option<Value>)>,
    items: Items,
}

enum Items {
    List(std::vec::IntoIter<Value>),
    /// Never built as a list.
    Range {
        next: i64,
        stop: i64,
        step: i64,
    },
    Zipped(Vec<std::vec::IntoIter<Value>>),
}

impl Loop {
    pub fn new(cx: &mut Context, arguments: &mut Vec<Value>) -> Result<Loop> {
        let name = arguments.first().ok_or_else(Error::wrong_count)?.clone();
        let (names, items) = if let Some(position) = arguments.iter().position(|argument| argument == "IN") {
            from_lists(cx, &arguments[..position], &arguments[position + 1..])?
        } else if arguments.get(1).is_some_and(|second| second == "RANGE") {
            (vec![name], range(&arguments[2..])?)
        } else {
            (vec![name], Items::List(arguments.split_off(1).into_iter()))
        };
        let keeps_unset = cx.policies().is_new(124);
        let remember = |name: Value| {
            let old = if keeps_unset { cx.get_normal(&name).cloned() } else { Some(cx.value(&name)) };
            (cx.symbol(name), old)
        };
        Ok(Loop { variables: names.into_iter().map(remember).collect(), items })
    }

    /// Sets the variables for the next round, if there is one.
    #[inline]
    pub fn advance(&mut self, cx: &mut Context) -> bool {
        let value = match &mut self.items {
            Items::List(items) => items.next(),
            Items::Range { next, stop, step } => (if *step > 0 { next <= stop } else { next >= stop }).then(|| {
                *next += *step;
                Value::from(*next - *step)
            }),
            Items::Zipped(lists) => {
                let goes_on = lists.iter().any(|list| list.len() > 0);
                for ((name, _), list) in self.variables.iter().zip(lists).filter(|_| goes_on) {
                    cx.assign(*name, list.next());
                }
                return goes_on;
            }
        };
        value.map(|value| cx.assign(self.variables[0].0, Some(value))).is_some()
    }

    pub fn finish(self, cx: &mut Context) {
        for (name, old) in self.variables {
            cx.assign(name, old);
        }
    }
}

fn range(bounds: &[Value]) -> Result<Items> {
    let number = |text: &Value| {
        let trimmed = text.trim_ascii_start();
        let sign = usize::from(matches!(trimmed.first(), Some(b'+' | b'-')));
        let digits = trimmed[sign..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let problem = if digits == 0 { "Invalid integer: '" } else { "Integer out of range: '" };
        let number = text::integer(&trimmed[..sign + digits]).filter(|&number| i32::try_from(number).is_ok());
        number.ok_or_else(|| Error::usage(cat!(problem, text, "'")))
    };
    let (start, stop, step) = match bounds {
        [stop] => (0, number(stop)?, 0),
        [start, stop] => (number(start)?, number(stop)?, 0),
        [start, stop, step] => (number(start)?, number(stop)?, number(step)?),
        _ => (0, 0, 0),
    };
    let step = if step != 0 {
        step
    } else if start > stop {
        -1
    } else {
        1
    };
    if (stop - start).signum() == -step.signum() {
        return Err(Error::usage(format!(
            "called with incorrect range specification: start {start}, stop {stop}, step {step}"
        )));
    }
    Ok(Items::Range { next: start, stop, step })
}

fn from_lists(cx: &mut Context, names: &[Value], arguments: &[Value]) -> Result<(Vec<Value>, Items)> {
    let (mut section, mut items, mut zipped) = ("", Vec::new(), Vec::new());
    for argument in arguments {
        let mut elements = |present: usize| {
            let list = cx.read_named(argument).unwrap_or(Value::empty());
            check_arguments(present, list).map(|()| list.all_elements().collect::<Vec<_>>())
        };
        match (section, argument.keyword()) {
            ("ZIP_LISTS", "LISTS" | "ITEMS") | ("LISTS" | "ITEMS" | "ZIP_LISTS", "ZIP_LISTS") => {
                return Err(Error::message("ZIP_LISTS can not be used with LISTS or ITEMS"));
            }
            (_, "LISTS" | "ITEMS") if names.len() != 1 => {
                return Err(Error::message("ITEMS or LISTS require exactly one iteration variable"));
            }
            (_, keyword @ ("LISTS" | "ITEMS" | "ZIP_LISTS")) => section = keyword,
            ("LISTS", _) => items.extend(elements(items.len())?),
            ("ITEMS", _) => items.push(argument.clone()),
            ("ZIP_LISTS", _) => zipped.push(elements(0)?.into_iter()),
            _ => return Err(Error::message(cat!("Unknown argument:\n  ", argument, "\n"))),
        }
    }
    let names = match names {
        _ if section != "ZIP_LISTS" => return Ok((names.to_vec(), Items::List(items.into_iter()))),
        [prefix] => (0..zipped.len()).map(|position| cat!(prefix, "_", position)).collect(),
        _ if names.len() == zipped.len() => names.to_vec(),
        _ => {
            return Err(Error::message(format!("Expected {} list variables, but given {}", names.len(), zipped.len())));
        }
    };
    Ok((names, Items::Zipped(zipped)))
}
