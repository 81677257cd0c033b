//! `string`.

mod generate;
mod json;
mod regex;

use interpreter::prelude::*;
pub use json::json_string;
pub use regex::Replacer;

use super::configure::Substitution;
use super::forms::{Form, MANY, concatenate, dispatch, form, free, lenient_integer, unknown_form};
use super::hash::{Algorithm, hex};
use super::timestamp;

pub const STRING: Builtin = Builtin::function("string", "Searches, changes, compares and generates text.", string)
    .with_words(|| FORMS.iter().map(|form| form.name).collect());

const ONE_OR_MORE: &str = "sub-command {} requires at least one argument.";
const TWO: &str = "sub-command {} requires two arguments.";
const NO_OUTPUT: &str = "no output variable specified";

static FORMS: &[Form] = &[
    form("REGEX", 1..=MANY, "sub-command REGEX requires a mode to be specified.", regex::regex),
    form("APPEND", 1..=MANY, ONE_OR_MORE, append),
    form("REPLACE", 4..=MANY, "sub-command REPLACE requires at least four arguments.", replace),
    form("TOUPPER", 2..=MANY, NO_OUTPUT, |cx, arguments| convert(cx, arguments, Value::upper)),
    form("TOLOWER", 2..=MANY, NO_OUTPUT, |cx, arguments| convert(cx, arguments, Value::lower)),
    form("LENGTH", 2..=2, TWO, |cx, arguments| convert(cx, arguments, |text| text.len().into())),
    form("SUBSTRING", 4..=4, "sub-command SUBSTRING requires four arguments.", substring),
    form("FIND", 3..=4, "sub-command FIND requires 3 or 4 parameters.", find),
    form("STRIP", 2..=2, TWO, |cx, arguments| convert(cx, arguments, |text| strip(text).into())),
    form("CONCAT", 1..=MANY, ONE_OR_MORE, |cx, arguments| {
        store(cx, &arguments[0], limits::join(&arguments[1..], b"")?)
    }),
    form("PREPEND", 1..=MANY, ONE_OR_MORE, prepend),
    form("JOIN", 2..=MANY, "sub-command JOIN requires at least two arguments.", |cx, arguments| {
        store(cx, &arguments[1], limits::join(&arguments[2..], &arguments[0])?)
    }),
    form("COMPARE", 1..=MANY, "sub-command COMPARE requires a mode to be specified.", compare),
    form("MAKE_C_IDENTIFIER", 2..=2, TWO, |cx, arguments| convert(cx, arguments, |text| text::c_identifier(text))),
    form("GENEX_STRIP", 2..=2, TWO, |cx, arguments| convert(cx, arguments, |text| text::without_expressions(text))),
    form("HEX", 2..=2, "Incorrect number of arguments", |cx, arguments| convert(cx, arguments, |text| hex(text))),
    form("ASCII", 2..=MANY, "No output variable specified", generate::ascii),
    form("RANDOM", 1..=MANY, ONE_OR_MORE, generate::random),
    form("TIMESTAMP", 1..=MANY, ONE_OR_MORE, timestamp),
    form("UUID", 1..=MANY, "UUID sub-command requires an output variable.", generate::uuid),
    form("CONFIGURE", 1..=MANY, "No input string specified.", |cx, arguments| Configure::parse(arguments)?.run(cx)),
    free("REPEAT", generate::repeat),
    free("JSON", json::json),
];

fn string(cx: &mut Context, arguments: &[Value]) -> Result {
    dispatch(FORMS, cx, arguments).unwrap_or_else(|| {
        let name = arguments.first().ok_or_else(|| Error::usage("must be called with at least one argument."))?;
        match (Algorithm::parse(name), arguments) {
            (Some(algorithm), [_, out, input]) => store(cx, out, hex(&algorithm.digest(input))),
            (Some(_), _) => Err(Error::usage(cat!(name, " requires an output variable and an input string"))),
            (None, _) => unknown_form(name),
        }
    })
}

/// Sets the output variable, as the last step of a command.
#[inline]
pub fn store(cx: &mut Context, name: &Value, value: impl Into<Value>) -> Result {
    cx.set(name, value);
    Ok(())
}

#[inline]
fn convert(cx: &mut Context, arguments: &[Value], change: impl FnOnce(&Value) -> Value) -> Result {
    store(cx, &arguments[1], change(&arguments[0]))
}

/// The text without the white space of C's `isspace` at either end.
pub fn strip(text: &[u8]) -> &[u8] {
    let start = text.iter().take_while(|byte| is_space(byte)).count();
    strip_end(&text[start..])
}

pub fn strip_end(text: &[u8]) -> &[u8] {
    &text[..text.len() - text.iter().rev().take_while(|byte| is_space(byte)).count()]
}

fn is_space(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

fn append(cx: &mut Context, arguments: &[Value]) -> Result {
    if arguments.len() > 1 {
        let name = cx.symbol(&arguments[0]);
        cx.modify(name, |text| arguments[1..].iter().for_each(|piece| text.push(piece)));
    }
    Ok(())
}

fn prepend(cx: &mut Context, arguments: &[Value]) -> Result {
    if arguments.len() > 1 {
        let name = cx.symbol(&arguments[0]);
        cx.modify(name, |text| *text = cat!(concatenate(&arguments[1..]), *text));
    }
    Ok(())
}

fn replace(cx: &mut Context, arguments: &[Value]) -> Result {
    let (wanted, replacement, input) = (arguments[0].bytes(), arguments[1].bytes(), concatenate(&arguments[3..]));
    let mut rest = input.bytes();
    let Some(mut at) = text::find(rest, wanted).filter(|_| !wanted.is_empty()) else {
        return store(cx, &arguments[2], input);
    };
    if input.len().saturating_mul(replacement.len()) >= limits::LONGEST_VALUE {
        limits::check_length(input.find_iter(wanted).count() * replacement.len())?;
    }
    let replaced = cx.build(|out| {
        loop {
            put!(*out, rest[..at], replacement);
            rest = &rest[at + wanted.len()..];
            match text::find(rest, wanted) {
                Some(next) => at = next,
                None => break put!(*out, rest),
            }
        }
    });
    store(cx, &arguments[2], replaced)
}

fn substring(cx: &mut Context, arguments: &[Value]) -> Result {
    let (text, start, length) = (&arguments[0], lenient_integer(&arguments[1]), lenient_integer(&arguments[2]));
    let rest = usize::try_from(start).ok().and_then(|start| text.get(start..));
    let rest = rest.ok_or_else(|| Error::usage(cat!("begin index: ", start, " is out of range 0 - ", text.len())))?;
    if length < -1 {
        return Err(Error::usage(cat!("end index: ", length, " should be -1 or greater")));
    }
    store(cx, &arguments[3], &rest[..rest.len().min(length as usize)])
}

fn find(cx: &mut Context, arguments: &[Value]) -> Result {
    let (text, wanted) = (&arguments[0], &arguments[1]);
    let position = match arguments.get(3) {
        None => text::find(text, wanted),
        Some(option) if option == "REVERSE" => text.rfind(wanted),
        Some(_) => return Err(Error::usage("sub-command FIND: unknown last parameter")),
    };
    store(cx, &arguments[2], position.map_or(-1, |position| position as i64))
}

fn compare(cx: &mut Context, arguments: &[Value]) -> Result {
    use std::cmp::Ordering;
    let mode = &arguments[0];
    let holds = match mode.bytes() {
        b"LESS" => Ordering::is_lt,
        b"LESS_EQUAL" => Ordering::is_le,
        b"EQUAL" => Ordering::is_eq,
        b"NOTEQUAL" => Ordering::is_ne,
        b"GREATER_EQUAL" => Ordering::is_ge,
        b"GREATER" => Ordering::is_gt,
        _ => return Err(Error::usage(cat!("sub-command COMPARE does not recognize mode ", mode))),
    };
    let [_, left, right, out, ..] = arguments else {
        return Err(Error::usage(cat!(
            "sub-command COMPARE, mode ",
            mode,
            " needs at least 5 arguments total to command."
        )));
    };
    store(cx, out, text::digit(holds(left.cmp(right))))
}

fn timestamp(cx: &mut Context, arguments: &[Value]) -> Result {
    if arguments.len() > 3 {
        return Err(Error::usage("sub-command TIMESTAMP takes at most three arguments."));
    }
    let now = timestamp::now(cx)?;
    store(cx, &arguments[0], timestamp::format(cx, now, &arguments[1..])?)
}

#[derive(Arguments)]
#[arguments(too_few = "No output variable specified.", unknown = "Unrecognized argument \"{}\"")]
struct Configure {
    #[positional]
    template: Value,
    #[positional]
    out: Value,
    #[keyword("@ONLY")]
    at_only: bool,
    escape_quotes: bool,
}

impl Command for Configure {
    fn run(self, cx: &mut Context) -> Result {
        let text =
            Substitution { at_only: self.at_only, escape_quotes: self.escape_quotes }.apply(cx, &self.template)?;
        store(cx, &self.out, text)
    }
}
