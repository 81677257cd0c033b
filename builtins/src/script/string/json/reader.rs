//! The JSON that CMake reads: comments, trailing commas and text after the value are allowed.

use std::collections::BTreeMap;

use model::{ByteSlice, Value, cat};

use model::json::Json;

const DEEPEST: usize = 1000;

/// The value, or the error with its line and column.
pub fn read(text: &[u8]) -> Result<Json, Value> {
    Reader { text: model::text::without_mark(text), position: 0 }.value(1)
}

struct Reader<'a> {
    text: &'a [u8],
    position: usize,
}

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a [u8] {
        &self.text[self.position..]
    }

    fn skip_while(&mut self, belongs: impl Fn(&u8) -> bool) {
        self.position += self.rest().iter().take_while(|byte| belongs(byte)).count();
    }

    fn eat(&mut self, word: &str) -> bool {
        let found = self.rest().starts_with(word.as_bytes());
        self.position += if found { word.len() } else { 0 };
        found
    }

    fn skip_space(&mut self) {
        self.skip_while(|byte| matches!(byte, b' ' | b'\t' | b'\r' | b'\n'));
    }

    fn skip_space_and_comments(&mut self) {
        loop {
            self.skip_space();
            match self.rest() {
                [b'/', b'/', ..] => self.skip_while(|byte| !matches!(byte, b'\r' | b'\n')),
                [b'/', b'*', body @ ..] => match body.find("*/") {
                    Some(length) => self.position += length + 4,
                    None => return,
                },
                _ => return,
            }
        }
    }

    fn value(&mut self, depth: usize) -> Result<Json, Value> {
        self.skip_space_and_comments();
        if depth > DEEPEST {
            return Err(self.error(self.position, cat!("Values are nested more than ", DEEPEST, " deep.")));
        }
        match self.rest().first() {
            Some(b'{') => self.object(depth),
            Some(b'[') => self.array(depth),
            Some(b'0'..=b'9' | b'-' | b'+') if self.rest().get(1) != Some(&b'I') => self.number(),
            Some(b't') if self.eat("true") => Ok(Json::Boolean(true)),
            Some(b'f') if self.eat("false") => Ok(Json::Boolean(false)),
            Some(b'n') if self.eat("null") => Ok(Json::Null),
            _ => self.string("Syntax error: value, object or array expected.").map(Json::String),
        }
    }

    fn object(&mut self, depth: usize) -> Result<Json, Value> {
        self.position += 1;
        let mut members = BTreeMap::new();
        loop {
            self.skip_space_and_comments();
            if self.eat("}") {
                return Ok(Json::Object(members));
            }
            let name = self.string("Missing '}' or object member name")?;
            self.skip_space();
            if !self.eat(":") {
                return Err(self.error(self.position, "Missing ':' after object member name"));
            }
            members.insert(name, self.value(depth + 1)?);
            self.separator(b'}', "Missing ',' or '}' in object declaration")?;
        }
    }

    fn array(&mut self, depth: usize) -> Result<Json, Value> {
        self.position += 1;
        let mut elements = Vec::new();
        loop {
            self.skip_space_and_comments();
            if self.eat("]") {
                return Ok(Json::Array(elements));
            }
            elements.push(self.value(depth + 1)?);
            self.separator(b']', "Missing ',' or ']' in array declaration")?;
        }
    }

    fn separator(&mut self, closer: u8, missing: &str) -> Result<(), Value> {
        self.skip_space_and_comments();
        if self.eat(",") || self.rest().first() == Some(&closer) {
            Ok(())
        } else {
            Err(self.error(self.position, missing))
        }
    }

    fn number(&mut self) -> Result<Json, Value> {
        let start = self.position;
        self.position += 1;
        self.skip_while(u8::is_ascii_digit);
        if self.eat(".") {
            self.skip_while(u8::is_ascii_digit);
        }
        if self.eat("e") || self.eat("E") {
            let _ = self.eat("+") || self.eat("-");
            self.skip_while(u8::is_ascii_digit);
        }
        let text = self.text[start..self.position].to_str_lossy();
        let integer = if text == "-" { Some(0) } else { text.parse::<i128>().ok() };
        match integer.filter(|number| (i64::MIN.into()..=u64::MAX.into()).contains(number) && !text.starts_with('+')) {
            Some(number) => Ok(Json::Integer(number)),
            None => text.parse().map(Json::Real).map_err(|_| self.error(start, format!("'{text}' is not a number."))),
        }
    }

    fn string(&mut self, missing: &str) -> Result<Value, Value> {
        let start = self.position;
        if !self.eat("\"") {
            return Err(self.error(start, missing));
        }
        let mut end = self.position;
        loop {
            let next = self.text.get(end..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest));
            end += next.ok_or_else(|| self.error(start, missing))?;
            if self.text[end] == b'"' {
                break;
            }
            end += 2;
        }
        let mut rest = &self.text[self.position..end];
        self.position = end + 1;
        let mut text = Vec::new();
        while let Some(at) = memchr::memchr(b'\\', rest) {
            text.extend_from_slice(&rest[..at]);
            rest = &rest[at + 1..];
            unescape(&mut rest, &mut text).map_err(|reason| {
                cat!(self.error(start, reason), "See ", self.place(end - rest.len()), " for detail.\n")
            })?;
        }
        Ok(if text.is_empty() { rest.into() } else { cat!(text, rest) })
    }

    fn place(&self, position: usize) -> Value {
        let before = self.text[..position].replace("\r\n", "\n");
        let lines = || before.split(|byte| matches!(byte, b'\r' | b'\n'));
        cat!("Line ", lines().count(), ", Column ", lines().next_back().map_or(0, <[u8]>::len) + 1)
    }

    fn error(&self, position: usize, reason: impl AsRef<[u8]>) -> Value {
        cat!("* ", self.place(position), "\n  ", reason.as_ref(), "\n")
    }
}

fn unescape(rest: &mut &[u8], out: &mut Vec<u8>) -> Result<(), &'static str> {
    let byte = match rest.split_off_first() {
        Some(&byte @ (b'"' | b'/' | b'\\')) => byte,
        Some(b'b') => 8,
        Some(b'f') => 12,
        Some(b'n') => b'\n',
        Some(b'r') => b'\r',
        Some(b't') => b'\t',
        Some(b'u') => {
            let character = char::from_u32(code_point(rest)?).unwrap_or(char::REPLACEMENT_CHARACTER);
            out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
            return Ok(());
        }
        _ => return Err("Bad escape sequence in string"),
    };
    out.push(byte);
    Ok(())
}

fn code_point(rest: &mut &[u8]) -> Result<u32, &'static str> {
    let first = code_unit(rest)?;
    if !(0xd800..0xdc00).contains(&first) {
        return Ok(first);
    }
    if rest.len() < 6 {
        return Err("additional six characters expected to parse unicode surrogate pair.");
    }
    if rest.split_off_first() != Some(&b'\\') || rest.split_off_first() != Some(&b'u') {
        return Err("expecting another \\u token to begin the second half of a unicode surrogate pair");
    }
    Ok(0x10000 + ((first & 0x3ff) << 10) + (code_unit(rest)? & 0x3ff))
}

fn code_unit(rest: &mut &[u8]) -> Result<u32, &'static str> {
    if rest.len() < 4 {
        return Err("Bad unicode escape sequence in string: four digits expected.");
    }
    (0..4).try_fold(0, |unit, _| {
        let digit = rest.split_off_first().and_then(|&digit| char::from(digit).to_digit(16));
        Ok(unit << 4 | digit.ok_or("Bad unicode escape sequence in string: hexadecimal digit expected.")?)
    })
}
