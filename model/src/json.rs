//! JSON values, written the way `string(JSON)` writes them.
//!
//! Scripts observe this layout, the lenient syntax and the error texts, and strings need not be UTF-8, so a general
//! JSON library does not serve.

use std::collections::BTreeMap;

use crate::{Value, put};

/// An array of simple values stays on one line while it is shorter than this.
const MARGIN: usize = 74;

#[derive(Clone, Debug, PartialEq)]
pub enum Json {
    Null,
    Boolean(bool),
    Integer(i128),
    Real(f64),
    String(Value),
    Array(Vec<Json>),
    Object(BTreeMap<Value, Json>),
}

impl Json {
    pub fn type_name(&self) -> &'static str {
        match self {
            Json::Null => "NULL",
            Json::Boolean(_) => "BOOLEAN",
            Json::Integer(_) | Json::Real(_) => "NUMBER",
            Json::String(_) => "STRING",
            Json::Array(_) => "ARRAY",
            Json::Object(_) => "OBJECT",
        }
    }

    /// The number of elements or members.
    pub fn length(&self) -> Option<usize> {
        match self {
            Json::Array(elements) => Some(elements.len()),
            Json::Object(members) => Some(members.len()),
            _ => None,
        }
    }

    /// Whether `whole` has everything that this has. Each element takes the first free one that fits.
    pub fn is_part_of(&self, whole: &Json) -> bool {
        match (self, whole) {
            (Json::Object(wanted), Json::Object(members)) => {
                wanted.iter().all(|(name, value)| members.get(name).is_some_and(|member| value.is_part_of(member)))
            }
            (Json::Array(wanted), Json::Array(elements)) => {
                let mut free: Vec<&Json> = elements.iter().collect();
                wanted.iter().all(|value| {
                    free.iter().position(|element| value.is_part_of(element)).map(|at| free.remove(at)).is_some()
                })
            }
            _ => self == whole,
        }
    }

    pub fn to_text(&self) -> Value {
        let mut out = Vec::new();
        self.write(0, false, &mut out);
        out.into()
    }

    /// A block that is a member's value starts on a line of its own.
    fn write(&self, depth: usize, is_member: bool, out: &mut Vec<u8>) {
        let open = |bracket, out: &mut Vec<u8>| {
            if is_member {
                new_line(depth, out);
            }
            out.push(bracket);
        };
        let close = |bracket, out: &mut Vec<u8>| {
            out.pop();
            new_line(depth, out);
            out.push(bracket);
        };
        match self {
            Json::Null => put!(*out, "null"),
            Json::Boolean(truth) => put!(*out, if *truth { "true" } else { "false" }),
            Json::Integer(number) => put!(*out, number.to_string()),
            Json::Real(number) => put!(*out, real(*number)),
            Json::String(text) => write_string(text, out),
            Json::Array(elements) if elements.is_empty() => put!(*out, "[]"),
            Json::Object(members) if members.is_empty() => put!(*out, "{}"),
            Json::Array(elements) if write_on_one_line(elements, out) => {}
            Json::Array(elements) => {
                open(b'[', out);
                for element in elements {
                    new_line(depth + 1, out);
                    element.write(depth + 1, false, out);
                    out.push(b',');
                }
                close(b']', out);
            }
            Json::Object(members) => {
                open(b'{', out);
                for (name, value) in members {
                    new_line(depth + 1, out);
                    write_string(name, out);
                    put!(*out, " : ");
                    value.write(depth + 1, true, out);
                    out.push(b',');
                }
                close(b'}', out);
            }
        }
    }
}

fn new_line(depth: usize, out: &mut Vec<u8>) {
    out.push(b'\n');
    out.resize(out.len() + 2 * depth, b' ');
}

fn write_on_one_line(elements: &[Json], out: &mut Vec<u8>) -> bool {
    if elements.len() * 3 >= MARGIN || elements.iter().any(|element| element.length() > Some(0)) {
        return false;
    }
    let start = out.len();
    for (index, element) in elements.iter().enumerate() {
        put!(*out, if index == 0 { "[ " } else { ", " });
        element.write(0, false, out);
    }
    put!(*out, " ]");
    let fits = out.len() - start < MARGIN;
    if !fits {
        out.truncate(start);
    }
    fits
}

/// C's `%.17g`, with `.0` after a whole number.
fn real(number: f64) -> String {
    let scientific = format!("{number:.16e}");
    let Some((mantissa, Ok(exponent))) = scientific.split_once('e').map(|(left, right)| (left, right.parse::<i32>()))
    else {
        return if number < 0.0 { "-1e+9999" } else { "1e+9999" }.into();
    };
    if !(-4..17).contains(&exponent) {
        return format!("{}e{exponent:+03}", mantissa.trim_end_matches('0').trim_end_matches('.'));
    }
    let fixed = format!("{number:.*}", (16 - exponent) as usize);
    let (whole, fraction) = fixed.split_once('.').unwrap_or((&fixed, ""));
    format!("{whole}.{:0<1}", fraction.trim_end_matches('0'))
}

fn write_string(mut text: &[u8], out: &mut Vec<u8>) {
    out.push(b'"');
    while let Some(&byte) = text.first() {
        let mut length = 1;
        match byte {
            b'"' | b'\\' => put!(*out, [b'\\', byte]),
            8 => put!(*out, "\\b"),
            12 => put!(*out, "\\f"),
            b'\n' => put!(*out, "\\n"),
            b'\r' => put!(*out, "\\r"),
            b'\t' => put!(*out, "\\t"),
            b' '..=127 => out.push(byte),
            _ => {
                let character;
                (character, length) = leading_character(text);
                character.encode_utf16(&mut [0; 2]).iter().for_each(|unit| put!(*out, format!("\\u{unit:04x}")));
            }
        }
        text = &text[length..];
    }
    out.push(b'"');
}

/// Decodes as CMake does: the first byte gives the length, and the others are not checked.
fn leading_character(text: &[u8]) -> (char, usize) {
    let (length, mask, least) = match text[0] {
        0..0x80 => (1, 0x7f, 0),
        0x80..0xe0 => (2, 0x1f, 0x80),
        0xe0..0xf0 => (3, 0x0f, 0x800),
        0xf0..0xf8 => (4, 0x07, 0x10000),
        _ => return (char::REPLACEMENT_CHARACTER, 1),
    };
    let Some(rest) = text.get(1..length) else { return (char::REPLACEMENT_CHARACTER, 1) };
    let code = rest.iter().fold(u32::from(text[0] & mask), |code, byte| code << 6 | u32::from(byte & 0x3f));
    (char::from_u32(code).filter(|_| code >= least).unwrap_or(char::REPLACEMENT_CHARACTER), length)
}
