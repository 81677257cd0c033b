//! `list`.

mod callback;
mod sort;
mod transform;

use std::borrow::Cow;

use callback::Callback;
use interpreter::prelude::*;
use rustc_hash::FxHashSet;

use super::forms::{Form, MANY, dispatch, form, lenient_integer, unknown_form};
use super::string::store;

pub const LIST: Builtin = Builtin::function("list", "Reads, searches, changes and sorts lists.", list)
    .with_words(|| FORMS.iter().map(|form| form.name).collect());

const ONLY_ONE: &str = "sub-command {} only takes one argument.";
const THREE_OR_MORE: &str = "sub-command {} requires at least three arguments.";

static FORMS: &[Form] = &[
    form("APPEND", 1..=MANY, "", append),
    form("GET", 3..=MANY, THREE_OR_MORE, get),
    form("LENGTH", 2..=2, "sub-command LENGTH requires two arguments.", |cx, arguments| {
        let count = cx.read_named(&arguments[0]).map_or(0, Value::element_count);
        store(cx, &arguments[1], count)
    }),
    form("FIND", 3..=3, "sub-command FIND requires three arguments.", |cx, arguments| {
        let position = cx.read_named(&arguments[0]).and_then(|list| list.element_position(&arguments[1]));
        store(cx, &arguments[2], position.map_or(-1, |position| position as i64))
    }),
    form("REMOVE_ITEM", 1..=MANY, "", remove_items),
    form("REMOVE_DUPLICATES", 1..=1, ONLY_ONE, remove_duplicates),
    form("REMOVE_AT", 2..=MANY, "sub-command REMOVE_AT requires at least two arguments.", remove_at),
    form("POP_FRONT", 1..=MANY, "", |cx, arguments| pop(cx, arguments, Value::pop_front)),
    form("POP_BACK", 1..=MANY, "", |cx, arguments| pop(cx, arguments, Value::pop_back)),
    form("PREPEND", 1..=MANY, "", prepend),
    form("INSERT", 3..=MANY, THREE_OR_MORE, insert),
    form("JOIN", 3..=3, "sub-command JOIN requires three arguments ({n} found).", |cx, arguments| {
        let joined = cx.read_named(&arguments[0]).map(|list| limits::join(list::split(list), &arguments[1]));
        store(cx, &arguments[2], joined.transpose()?.unwrap_or_default())
    }),
    form("SUBLIST", 4..=4, "sub-command SUBLIST requires four arguments ({n} found).", sublist),
    form("FILTER", 2..=MANY, "sub-command FILTER requires an operator to be specified.", filter),
    form("TRANSFORM", 2..=MANY, "sub-command TRANSFORM requires an action to be specified.", transform::transform),
    form("SORT", 1..=7, "sub-command SORT only takes up to six arguments.", sort::sort),
    form("REVERSE", 1..=1, ONLY_ONE, |cx, arguments| {
        edit(cx, &arguments[0], |_, elements| {
            elements.reverse();
            Ok(())
        })
    }),
];

fn list(cx: &mut Context, arguments: &[Value]) -> Result {
    if arguments.len() < 2 {
        return Err(Error::usage("must be called with at least two arguments."));
    }
    dispatch(FORMS, cx, arguments).unwrap_or_else(|| unknown_form(&arguments[0]))
}

type Elements<'a> = Vec<Cow<'a, [u8]>>;

/// Changes the elements of a list, if it is defined.
fn edit(cx: &mut Context, name: &Value, change: impl FnOnce(&mut Context, &mut Elements) -> Result) -> Result {
    let Some(list) = cx.read_named(name).cloned() else { return Ok(()) };
    let mut elements = list::split(&list).collect();
    change(cx, &mut elements)?;
    store(cx, name, list::join(elements))
}

fn index(cx: &mut Context, text: &Value) -> Result<i64> {
    match text::integer(text) {
        Some(index) => Ok(i64::from(index as i32)),
        None if cx.policy_or_warn(121, cat!("Invalid list index \"", text, "\".")) => {
            Err(Error::usage(cat!("index: ", text, " is not a valid index")))
        }
        None => Ok(lenient_integer(text).into()),
    }
}

/// The position that an index means, counting a negative one from the end. `last` is the highest that is allowed.
fn position(index: i64, count: usize, last: usize) -> std::result::Result<usize, Value> {
    let position = usize::try_from(if index < 0 { index + count as i64 } else { index }).ok();
    let position = position.filter(|&position| position <= last && (count > 0 || index == 0));
    position.ok_or_else(|| cat!("index: ", index, " out of range (", -(count as i64), ", ", last, ")"))
}

fn append(cx: &mut Context, arguments: &[Value]) -> Result {
    if let [name, first, rest @ ..] = arguments {
        let name = cx.symbol(name);
        cx.modify(name, |list| {
            list.push_element(first);
            for element in rest {
                list.push(";");
                list.push(element);
            }
        });
    }
    Ok(())
}

fn prepend(cx: &mut Context, arguments: &[Value]) -> Result {
    if arguments.len() > 1 {
        let (name, front) = (cx.symbol(&arguments[0]), list::join_values(&arguments[1..]));
        cx.modify(name, |list| *list = if list.is_empty() { front } else { cat!(front, ";", *list) });
    }
    Ok(())
}

fn get(cx: &mut Context, arguments: &[Value]) -> Result {
    let [name, indices @ .., out] = arguments else { return Err(Error::wrong_count()) };
    let Some(list) = cx.read_named(name).cloned() else { return store(cx, out, "NOTFOUND") };
    let count = list.element_count();
    let last = count.checked_sub(1).ok_or_else(|| Error::usage("GET given empty list"))?;
    let mut element = |text: &Value| {
        let position = position(index(cx, text)?, count, last).map_err(Error::usage)?;
        Ok(list.element(position).unwrap_or_default())
    };
    let found = match indices {
        [only] => element(only)?,
        _ => indices.iter().enumerate().try_fold(Value::EMPTY, |mut found, (position, index)| {
            found.push(if position == 0 { "" } else { ";" });
            found.push(element(index)?);
            limits::check_length(found.len()).map(|()| found)
        })?,
    };
    store(cx, out, found)
}

fn sublist(cx: &mut Context, arguments: &[Value]) -> Result {
    let list = cx.read_named(&arguments[0]).cloned().unwrap_or_default();
    let count = list.element_count();
    if count == 0 {
        return store(cx, &arguments[3], "");
    }
    let (start, length) = (index(cx, &arguments[1])?, index(cx, &arguments[2])?);
    if !(0..count as i64).contains(&start) {
        return Err(Error::usage(cat!("begin index: ", start, " is out of range 0 - ", count - 1)));
    }
    if length < -1 {
        return Err(Error::usage(cat!("length: ", length, " should be -1 or greater")));
    }
    store(cx, &arguments[3], list::join(list::split(&list).skip(start as usize).take(length as usize)))
}

fn insert(cx: &mut Context, arguments: &[Value]) -> Result {
    let index = index(cx, &arguments[1])?;
    let list = cx.read_named(&arguments[0]).cloned().unwrap_or_default();
    let mut elements: Elements = list::split(&list).collect();
    let at = position(index, elements.len(), elements.len()).map_err(Error::usage)?;
    elements.splice(at..at, arguments[2..].iter().map(|element| Cow::Borrowed(element.bytes())));
    store(cx, &arguments[0], list::join(elements))
}

fn pop(cx: &mut Context, arguments: &[Value], take: fn(&mut Value, usize) -> Vec<Value>) -> Result {
    let (name, outs) = (cx.symbol(&arguments[0]), &arguments[1..]);
    let mut taken = Vec::new();
    if cx.get_symbol(name).is_some_and(|list| !list.is_empty()) {
        taken = cx.modify(name, |list| take(list, outs.len().max(1)));
    }
    let mut taken = taken.into_iter();
    for out in outs {
        let (out, element) = (cx.symbol(out), taken.next());
        if out != name || element.is_none() {
            cx.assign(out, element);
        }
    }
    Ok(())
}

fn remove_items(cx: &mut Context, arguments: &[Value]) -> Result {
    let (name, items) = (&arguments[0], &arguments[1..]);
    if items.is_empty() {
        return Ok(());
    }
    edit(cx, name, |_, elements| {
        if let [item] = items {
            elements.retain(|element| item != element);
        } else {
            let items: FxHashSet<&[u8]> = items.iter().map(Value::bytes).collect();
            elements.retain(|element| !items.contains(&**element));
        }
        Ok(())
    })
}

fn remove_duplicates(cx: &mut Context, arguments: &[Value]) -> Result {
    edit(cx, &arguments[0], |_, elements| {
        let mut seen = FxHashSet::with_capacity_and_hasher(elements.len(), Default::default());
        elements.retain(|element| seen.insert(element.clone()));
        Ok(())
    })
}

fn remove_at(cx: &mut Context, arguments: &[Value]) -> Result {
    let empty = || Error::usage(cat!("index: ", list::join_with(arguments, ", "), " out of range (0, 0)"));
    cx.get(&arguments[0]).ok_or_else(empty)?;
    edit(cx, &arguments[0], |cx, elements| {
        let (mut kept, last) = (vec![true; elements.len()], elements.len().checked_sub(1).ok_or_else(empty)?);
        for text in &arguments[1..] {
            kept[position(index(cx, text)?, elements.len(), last).map_err(Error::usage)?] = false;
        }
        let mut kept = kept.into_iter();
        elements.retain(|_| kept.next() == Some(true));
        Ok(())
    })
}

fn filter(cx: &mut Context, arguments: &[Value]) -> Result {
    let failed = |text: Value| Error::usage(cat!("sub-command FILTER", text));
    let [name, operator, mode, rest @ ..] = arguments else {
        return Err(failed(" requires a mode to be specified.".into()));
    };
    if operator != "INCLUDE" && operator != "EXCLUDE" {
        return Err(failed(cat!(" does not recognize operator ", operator)));
    }
    let includes = operator == "INCLUDE";
    edit(cx, name, |cx, elements| {
        match (mode.bytes(), rest) {
            (b"REGEX", [source]) => {
                let pattern = cx.pattern(source);
                let pattern =
                    pattern.ok_or_else(|| failed(cat!(", mode REGEX failed to compile regex \"", source, "\".")))?;
                elements.retain(|element| pattern.is_match(element) == includes);
            }
            (b"PREDICATE", [function]) => {
                let predicate = Callback::new(cx, "sub-command FILTER, mode PREDICATE", function)?;
                for element in std::mem::take(elements) {
                    elements.extend((predicate.holds(cx, &[&element])? == includes).then_some(element));
                }
            }
            (b"REGEX" | b"PREDICATE", _) => return Err(failed(cat!(", mode ", mode, " requires five arguments."))),
            _ => return Err(failed(cat!(" does not recognize mode ", mode))),
        }
        Ok(())
    })
}
