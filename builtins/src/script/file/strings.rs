//! `file(STRINGS)`.

use std::io::{self, Read};
use std::sync::Arc;

use interpreter::host::FileKind;
use interpreter::prelude::*;
use pattern::Pattern;

use super::from_source;
use crate::script::string::store;

#[derive(Arguments)]
#[arguments(unknown = "STRINGS given unknown argument \"{}\"")]
pub struct Strings {
    #[positional]
    file: Value,
    #[positional]
    out: Value,
    length_minimum: Option<Value>,
    length_maximum: Option<Value>,
    limit_count: Option<Value>,
    limit_input: Option<Value>,
    limit_output: Option<Value>,
    newline_consume: bool,
    no_hex_conversion: bool,
    regex: Option<Value>,
    encoding: Option<Value>,
}

/// Each encoding with its byte-order mark and the size of its code unit. A longer mark comes before its prefix.
const ENCODINGS: [(&str, &[u8], usize); 5] = [
    ("UTF-8", b"\xef\xbb\xbf", 1),
    ("UTF-32LE", b"\xff\xfe\0\0", 4),
    ("UTF-32BE", b"\0\0\xfe\xff", 4),
    ("UTF-16LE", b"\xff\xfe", 2),
    ("UTF-16BE", b"\xfe\xff", 2),
];

fn limit(option: &str, value: &Option<Value>) -> Result<Option<usize>> {
    let parse = |value: &Value| {
        let number = text::leading_number(value).map(|(number, _)| number).filter(|&number| number >= 0.0);
        number.ok_or_else(|| {
            Error::usage(cat!("STRINGS option ", option, " value \"", value, "\" is not an unsigned integer."))
        })
    };
    value.as_ref().map(|value| Ok(parse(value)? as usize)).transpose()
}

/// The strings that pass the filters, as a list.
struct Collector {
    shortest: usize,
    pattern: Option<Arc<Pattern>>,
    /// How many more strings and bytes may be kept.
    count: usize,
    room: usize,
    list: Vec<u8>,
    last_match: Option<Value>,
}

impl Collector {
    fn offer(&mut self, text: &[u8]) {
        if self.count == 0
            || text.len() < self.shortest
            || self.pattern.as_ref().is_some_and(|pattern| !pattern.is_match(text))
        {
            return;
        }
        self.last_match = self.pattern.as_ref().map(|_| text.into());
        self.room = self.room.saturating_sub(text.len() + 1);
        if self.room == 0 {
            self.count = 0;
            return;
        }
        self.count -= 1;
        if text.contains(&b';') { put!(self.list, text.replace(";", "\\;"), ";") } else { put!(self.list, text, ";") }
    }
}

impl Command for Strings {
    fn run(self, cx: &mut Context) -> Result {
        let unbounded = |limit: Option<usize>| limit.filter(|&limit| limit > 0).unwrap_or(usize::MAX);
        let mut compile = |source: &Value| {
            let invalid = || Error::usage(cat!("STRINGS option REGEX value \"", source, "\" could not be compiled."));
            cx.pattern(source).ok_or_else(invalid)
        };
        let mut collector = Collector {
            shortest: limit("LENGTH_MINIMUM", &self.length_minimum)?.unwrap_or(0),
            count: unbounded(limit("LIMIT_COUNT", &self.limit_count)?),
            room: limit("LIMIT_OUTPUT", &self.limit_output)?.unwrap_or(usize::MAX),
            pattern: self.regex.as_ref().map(&mut compile).transpose()?,
            list: Vec::new(),
            last_match: None,
        };
        let longest = unbounded(limit("LENGTH_MAXIMUM", &self.length_maximum)?);
        let (content, is_utf8) = self.read(cx)?;
        self.scan(&content, is_utf8, longest, &mut collector);
        if let Some(pattern) = &collector.pattern {
            if cx.policies().is_new(159) {
                cx.clear_matches();
                if let Some(text) = &collector.last_match
                    && let Some(captures) = pattern.search(text, 0)
                {
                    cx.store_matches(text, &captures);
                }
            } else if cx.is_on("CMAKE_POLICY_WARNING_CMP0159") {
                cx.policy_or_warn(159, "For compatibility, CMake is leaving CMAKE_MATCH_<n> unchanged.");
            }
        }
        collector.list.pop();
        store(cx, &self.out, collector.list)
    }
}

impl Strings {
    /// The content with one byte for each wide code unit, and whether it is UTF-8.
    fn read(&self, cx: &Context) -> Result<(Vec<u8>, bool)> {
        let named = |name: &Value| {
            let unknown = || Error::usage(cat!("STRINGS option ENCODING \"", name, "\" not recognized."));
            ENCODINGS.into_iter().find(|(known, ..)| name == known).ok_or_else(unknown)
        };
        let (named, file) = (self.encoding.as_ref().map(named).transpose()?, from_source(cx, &self.file));
        let input = limit("LIMIT_INPUT", &self.limit_input)?;
        let mut content = content_of(cx, &file, input).map_err(|error| match error.kind() {
            io::ErrorKind::FileTooLarge => Error::beyond_limit(limits::TOO_LONG),
            _ => Error::usage(cat!("STRINGS file \"", file, "\" cannot be read.")),
        })?;
        if let Some(binary) = (!self.no_hex_conversion).then(|| decode_records(&content)).flatten() {
            content = binary;
        }
        let marked = ENCODINGS.into_iter().find(|(_, mark, _)| content.starts_with(mark));
        content.truncate(input.unwrap_or(usize::MAX));
        content.drain(..marked.map_or(0, |(_, mark, _)| mark.len().min(content.len())));
        let Some((name, _, width @ 2..)) = named.or(marked) else { return Ok((content, named.or(marked).is_some())) };
        let narrow = |unit: &[u8]| {
            let (low, high) =
                if name.ends_with("LE") { unit.split_first() } else { unit.split_last() }.unwrap_or((&0, &[]));
            if high.iter().all(|&byte| byte == 0) { *low } else { 0 }
        };
        Ok((content.chunks_exact(width).map(narrow).collect(), false))
    }

    fn scan(&self, mut rest: &[u8], is_utf8: bool, longest: usize, collector: &mut Collector) {
        let is_text = |byte: &&u8| matches!(byte, b' '..=b'~' | b'\t') || self.newline_consume && **byte == b'\n';
        let mut current = Vec::new();
        while let Some(&byte) = rest.first().filter(|_| collector.count > 0) {
            let length = match bstr::decode_utf8(rest) {
                (Some(_), length @ 2..) if is_utf8 => length,
                _ => rest.iter().take(longest.wrapping_sub(current.len())).take_while(is_text).count(),
            };
            current.extend_from_slice(&rest[..length]);
            rest = &rest[length.max(1)..];
            let ends = if length == 0 { byte != b'\r' } else { current.len() == longest };
            if ends {
                // Only a newline ends an empty string.
                if !current.is_empty() || byte == b'\n' {
                    collector.offer(&current);
                }
                current.clear();
            }
        }
        if !current.is_empty() {
            collector.offer(&current);
        }
    }
}

/// All of a file, whose records may need decoding, but only as much of a device as is wanted.
fn content_of(cx: &Context, file: &[u8], wanted: Option<usize>) -> io::Result<Vec<u8>> {
    let is_device = |&count: &usize| {
        count < limits::LONGEST_VALUE && cx.host.metadata(file).is_ok_and(|found| found.kind == FileKind::Other)
    };
    let Some(count) = wanted.filter(is_device) else {
        return cx
            .host
            .read(file)
            .or_else(|error| if cx.host.is_directory(file) { Ok(Vec::new()) } else { Err(error) });
    };
    let mut content = Vec::new();
    cx.host.open(file)?.take(count as u64).read_to_end(&mut content).map(|_| content)
}

/// The data of an Intel hex or Motorola S-record file.
fn decode_records(content: &[u8]) -> Option<Vec<u8>> {
    let lead = *content.first().filter(|lead| matches!(lead, b':' | b'S'))?;
    let mut data = Vec::new();
    for line in content.lines() {
        let header = match line {
            [b':', _, _, _, _, _, _, b'0', b'0', ..] if lead == b':' => 9,
            [b':', _, _, _, _, _, _, b'0', b'1'..=b'5', _, _, ..] if lead == b':' => line.len() - 2,
            [b'S', kind @ b'1'..=b'3', ..] if lead == b'S' => 6 + 2 * usize::from(kind - b'0'),
            [b'S', b'0' | b'5' | b'7'..=b'9', _, _, _, _, _, _, _, _, ..] if lead == b'S' => line.len() - 2,
            _ => return None,
        };
        (line[1..].iter().all(u8::is_ascii_hexdigit) && line.len() % 2 == usize::from(lead == b':')).then_some(())?;
        for pair in line.get(header..line.len() - 2)?.chunks(2) {
            data.push(u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok()?);
        }
    }
    Some(data)
}
