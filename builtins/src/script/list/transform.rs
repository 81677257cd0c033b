//! `list(TRANSFORM)`.

use std::sync::Arc;

use interpreter::prelude::*;
use pattern::Pattern;

use super::{Callback, position};
use crate::script::string::{Replacer, store, strip};

/// Each action with the number of its arguments.
const ACTIONS: [(&str, usize); 8] = [
    ("APPEND", 1),
    ("PREPEND", 1),
    ("TOUPPER", 0),
    ("TOLOWER", 0),
    ("STRIP", 0),
    ("GENEX_STRIP", 0),
    ("REPLACE", 2),
    ("APPLY", 1),
];

enum Selector<'a> {
    At(Vec<i64>),
    For { start: i64, stop: i64, step: usize },
    Regex(Arc<Pattern>),
    Predicate(Callback<'a>),
}

fn failed(problem: impl AsRef<[u8]>) -> Error {
    Error::usage(cat!("sub-command TRANSFORM, ", problem.as_ref()))
}

pub fn transform(cx: &mut Context, arguments: &[Value]) -> Result {
    let (name, action) = (&arguments[0], &arguments[1]);
    let known = ACTIONS.iter().find(|(known, _)| action == known);
    let &(action, count) = known.ok_or_else(|| failed(cat!(action, " invalid action.")))?;
    let split = arguments[2..].split_at_checked(count);
    let (operands, options) =
        split.ok_or_else(|| failed(cat!("action ", action, " expects ", count, " argument(s).")))?;
    let (selector, out) = parse_options(cx, options)?;
    let out = out.unwrap_or(name);
    let Some(list) = cx.read_named(name) else { return store(cx, out, "") };
    let mut elements: Vec<Value> = list.all_elements().collect();
    let replacer = (action == "REPLACE")
        .then(|| Replacer::new(cx, "sub-command TRANSFORM, action REPLACE", &operands[0], &operands[1]))
        .transpose()?;
    let function = (action == "APPLY")
        .then(|| Callback::new(cx, "sub-command TRANSFORM, action APPLY", &operands[0]))
        .transpose()?;
    let mut written = 0;
    for position in positions(selector.as_ref(), elements.len())? {
        let element = &elements[position];
        match &selector {
            Some(Selector::Regex(pattern)) if !pattern.is_match(element) => continue,
            Some(Selector::Predicate(predicate)) if !predicate.holds(cx, &[element])? => continue,
            _ => {}
        }
        elements[position] = match (action, &replacer, &function) {
            (_, Some(replacer), _) => replacer.apply(cx, element)?,
            (.., Some(function)) => function.call(cx, &[element])?,
            ("APPEND", ..) => cx.build(|out| put!(*out, element, operands[0])),
            ("PREPEND", ..) => cx.build(|out| put!(*out, operands[0], element)),
            ("TOUPPER", ..) => element.upper(),
            ("TOLOWER", ..) => element.lower(),
            ("STRIP", ..) => strip(element).into(),
            _ => text::without_expressions(element),
        };
        written += elements[position].len();
        limits::check_length(written)?;
    }
    store(cx, out, list::join(elements))
}

fn positions(selector: Option<&Selector>, count: usize) -> Result<Vec<usize>> {
    let place = |name: &str, index: i64| {
        let found = position(index, count, count.saturating_sub(1)).ok().filter(|_| count > 0);
        let range = || cat!(" out of range (-", count, ", ", count as i64 - 1, ").");
        found.ok_or_else(|| {
            failed(cat!("selector ", name, ", index: ", if index < 0 { index + count as i64 } else { index }, range()))
        })
    };
    match selector {
        Some(Selector::At(indices)) => indices.iter().map(|&index| place("AT", index)).collect(),
        Some(&Selector::For { start, stop, step }) => {
            let (start, stop) = (place("FOR", start)?, place("FOR", stop)?);
            if start > stop {
                return Err(failed(cat!(
                    "selector FOR expects <start> to be no greater than <stop> (",
                    start,
                    " > ",
                    stop,
                    ")"
                )));
            }
            Ok((start..=stop).step_by(step).collect())
        }
        _ => Ok((0..count).collect()),
    }
}

/// The selector and the output variable. How many arguments a selector takes depends on their being numbers.
fn parse_options<'a>(cx: &mut Context, mut rest: &'a [Value]) -> Result<(Option<Selector<'a>>, Option<&'a Value>)> {
    let (mut selector, mut out) = (None, None);
    while let Some((keyword, values)) = rest.split_first() {
        let numbers: Vec<i64> = values.iter().map_while(|value| text::integer(value)).collect();
        let first = |what: &str| values.first().ok_or_else(|| failed(what));
        let (chosen, taken) = match (keyword.keyword(), &selector) {
            ("OUTPUT_VARIABLE", _) => {
                out = Some(first("OUTPUT_VARIABLE expects variable name argument.")?);
                rest = &values[1..];
                continue;
            }
            ("AT" | "FOR" | "REGEX" | "PREDICATE", Some((earlier, _))) => {
                return Err(failed(cat!("selector already specified (", earlier, ").")));
            }
            ("AT", _) if numbers.is_empty() => return Err(failed("selector AT expects at least one numeric value.")),
            ("AT", _) => (Selector::At(numbers.clone()), numbers.len()),
            ("FOR", _) => (parse_range(values.len(), &numbers)?, numbers.len().min(3)),
            ("REGEX", _) => {
                let source = first("selector REGEX expects 'regular expression' argument.")?;
                let invalid = || failed(cat!("selector REGEX failed to compile regex \"", source, "\"."));
                (Selector::Regex(cx.pattern(source).ok_or_else(invalid)?), 1)
            }
            ("PREDICATE", _) => {
                let name = first("selector PREDICATE expects 'function name' argument.")?;
                (Selector::Predicate(Callback::new(cx, "sub-command TRANSFORM, selector PREDICATE", name)?), 1)
            }
            _ => return Err(failed(cat!("'", list::join_with(rest, " "), "': unexpected argument(s)."))),
        };
        (selector, rest) = (Some((keyword, chosen)), &values[taken..]);
    }
    Ok((selector.map(|(_, selector)| selector), out))
}

fn parse_range(available: usize, numbers: &[i64]) -> Result<Selector<'static>> {
    match *numbers {
        _ if available < 2 => Err(failed("selector FOR expects, at least, two arguments.")),
        [] | [_] => Err(failed("selector FOR expects, at least, two numeric values.")),
        [start, stop] => Ok(Selector::For { start, stop, step: 1 }),
        [start, stop, step, ..] if step > 0 => Ok(Selector::For { start, stop, step: step as usize }),
        _ => Err(failed("selector FOR expects positive numeric value for <step>.")),
    }
}
