//! `string(JSON)`.

mod reader;

use std::collections::VecDeque;
use std::rc::Rc;

use interpreter::prelude::*;
use model::json::Json;

/// Scripts query the same few texts again and again.
const REMEMBERED: usize = 4;

#[derive(Default)]
struct Documents(VecDeque<(Value, Rc<Json>)>);

/// An error, and the members and indices that led to it.
struct Fault {
    text: Value,
    path: Option<Value>,
}

type Outcome<T = Value> = std::result::Result<T, Fault>;

fn fault(text: impl Into<Value>) -> Fault {
    Fault { text: text.into(), path: None }
}

fn fault_at(path: &[Value], text: impl Into<Value>) -> Fault {
    Fault { text: text.into(), path: Some(list::join_with(path, "-")) }
}

/// The text as a JSON string, with its quotes.
pub fn json_string(text: &Value) -> Value {
    Json::String(text.clone()).to_text()
}

pub fn json(cx: &mut Context, arguments: &[Value]) -> Result {
    let failed = |text: &[u8]| Error::usage(cat!("sub-command JSON ", text, "."));
    let (out, error_out, arguments) = match arguments {
        [] => return Err(failed(b"missing out-var argument")),
        [_, option] if option == "ERROR_VARIABLE" => return Err(failed(b"missing error-var argument")),
        [out, option, error_out, rest @ ..] if option == "ERROR_VARIABLE" => (out, Some(error_out), rest),
        [out, rest @ ..] => (out, None, rest),
    };
    let (value, error) = match evaluate(cx, arguments) {
        Ok(value) => (value, Value::constant("NOTFOUND")),
        Err(fault) if error_out.is_none() => return Err(failed(&fault.text)),
        Err(fault) => (fault.path.map_or("NOTFOUND".into(), |path| cat!(path, "-NOTFOUND")), fault.text),
    };
    if let Some(error_out) = error_out {
        cx.set(error_out, error);
    }
    super::store(cx, out, value)
}

type Mode = fn(&mut Context, &Json, &[Value]) -> Outcome;

fn evaluate(cx: &mut Context, arguments: &[Value]) -> Outcome {
    let (mode, rest) = arguments.split_first().ok_or_else(|| fault("missing mode argument"))?;
    let (text, rest) = rest.split_first().unzip();
    let text = text.ok_or_else(|| fault("missing json string argument"));
    let run: Mode = match mode.bytes() {
        b"GET" => get,
        b"GET_RAW" => |_, root, path| Ok(resolve(root, path)?.to_text()),
        b"TYPE" => |_, root, path| Ok(resolve(root, path)?.type_name().into()),
        b"MEMBER" => member,
        b"LENGTH" => length,
        b"REMOVE" => remove,
        b"SET" => set,
        b"EQUAL" => |cx, left, rest| Ok(switch(*left == *second(cx, rest)?)),
        b"PARTIAL_EQUAL" => |cx, left, rest| Ok(switch(left.is_part_of(&*second(cx, rest)?))),
        b"STRING_ENCODE" => return text.map(json_string),
        _ => {
            let modes = "GET, GET_RAW, TYPE, MEMBER, LENGTH, REMOVE, SET,  EQUAL, PARTIAL_EQUAL, STRING_ENCODE";
            return Err(fault(cat!("got an invalid mode '", mode, "', expected one of ", modes)));
        }
    };
    let root = parse(cx, text?)?;
    run(cx, &root, rest.unwrap_or_default())
}

fn parse(cx: &mut Context, text: &Value) -> Outcome<Rc<Json>> {
    let documents = &mut cx.state::<Documents>().0;
    let is_same = |known: &Value| known.is_shared_with(text) || known == text;
    let document = match documents.iter().position(|(known, _)| is_same(known)).and_then(|at| documents.remove(at)) {
        Some((_, document)) => document,
        None => Rc::new(read(text)?),
    };
    documents.truncate(REMEMBERED - 1);
    documents.push_front((text.clone(), document.clone()));
    Ok(document)
}

fn read(text: &[u8]) -> Outcome<Json> {
    reader::read(text).map_err(|error| fault(cat!("failed parsing json string:\n", text, "\n", error)))
}

fn second(cx: &mut Context, rest: &[Value]) -> Outcome<Rc<Json>> {
    parse(cx, rest.first().ok_or_else(|| fault("missing second json string argument"))?)
}

fn switch(truth: bool) -> Value {
    Value::constant(if truth { "ON" } else { "OFF" })
}

/// The last step of `path` as an index below `limit`.
fn index(path: &[Value], limit: usize) -> Outcome<usize> {
    let text = path.last().unwrap_or(Value::empty());
    match text::integer(text).and_then(|index| usize::try_from(index).ok()) {
        None => Err(fault_at(path, cat!("expected an array index, got: '", text, "'"))),
        Some(index) if index < limit => Ok(index),
        Some(_) => Err(fault_at(path, cat!("expected an index less than ", limit, " got '", text, "'"))),
    }
}

fn resolve<'a>(root: &'a Json, path: &[Value]) -> Outcome<&'a Json> {
    path.iter().enumerate().try_fold(root, |parent, (depth, step)| {
        let path = &path[..=depth];
        let steps = || list::join_with(path, " ");
        match parent {
            Json::Array(elements) => Ok(&elements[index(path, elements.len())?]),
            Json::Object(members) => {
                members.get(step).ok_or_else(|| fault_at(path, cat!("member '", steps(), "' not found")))
            }
            _ => {
                let need =
                    cat!("', need element of OBJECT or ARRAY type to lookup '", step, "' got ", parent.type_name());
                Err(fault_at(path, cat!("invalid path '", steps(), need)))
            }
        }
    })
}

/// A copy of the document as text, after `change` has had the value at `path`.
fn edit(root: &Json, path: &[Value], change: impl FnOnce(&mut Json) -> Outcome<()>) -> Outcome {
    resolve(root, path)?;
    let mut copy = root.clone();
    let place = path.iter().try_fold(&mut copy, |parent, step| match parent {
        Json::Array(elements) => elements.get_mut(text::integer(step)? as usize),
        Json::Object(members) => members.get_mut(step),
        _ => None,
    });
    place.map_or(Ok(()), change)?;
    Ok(copy.to_text())
}

fn wrong_type(mode: &str, wanted: &str, found: &Json) -> Value {
    cat!(mode, " needs to be called with an element of type ", wanted, ", got ", found.type_name())
}

fn get(_: &mut Context, root: &Json, path: &[Value]) -> Outcome {
    Ok(match resolve(root, path)? {
        Json::Null => Value::EMPTY,
        Json::Boolean(truth) => switch(*truth),
        Json::String(text) => text.clone(),
        other => other.to_text(),
    })
}

fn length(_: &mut Context, root: &Json, path: &[Value]) -> Outcome {
    let value = resolve(root, path)?;
    value.length().map(Value::from).ok_or_else(|| fault_at(path, wrong_type("LENGTH", "ARRAY or OBJECT", value)))
}

fn member(_: &mut Context, root: &Json, path: &[Value]) -> Outcome {
    let (_, parent) = path.split_last().ok_or_else(|| fault("missing member index"))?;
    match resolve(root, parent)? {
        Json::Object(members) => Ok(members.keys().nth(index(path, members.len())?).cloned().unwrap_or_default()),
        other => Err(fault_at(parent, wrong_type("MEMBER", "OBJECT", other))),
    }
}

fn remove(_: &mut Context, root: &Json, path: &[Value]) -> Outcome {
    let (last, parent) = path.split_last().ok_or_else(|| fault("missing member or index to remove"))?;
    edit(root, parent, |value| {
        match value {
            Json::Array(elements) => drop(elements.remove(index(path, elements.len())?)),
            Json::Object(members) => drop(members.remove(last)),
            _ => return Err(fault_at(parent, wrong_type("REMOVE", "ARRAY or OBJECT", value))),
        }
        Ok(())
    })
}

fn set(_: &mut Context, root: &Json, arguments: &[Value]) -> Outcome {
    let (text, path) = arguments.split_last().ok_or_else(|| fault("missing new value remove"))?;
    let (last, parent) = path.split_last().ok_or_else(|| fault("missing member name to add"))?;
    let new = read(text)?;
    edit(root, parent, |value| {
        match value {
            Json::Array(elements) => match elements.get_mut(index(path, usize::MAX)?) {
                Some(element) => *element = new,
                None => elements.push(new),
            },
            Json::Object(members) => drop(members.insert(last.clone(), new)),
            _ => return Err(fault(wrong_type("SET", "OBJECT or ARRAY", value))),
        }
        Ok(())
    })
}
