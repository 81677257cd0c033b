//! How the language reads text as a truth value, a number or a version.

use std::cmp::Ordering;

use crate::Value;

#[inline]
fn is_one_of(text: &[u8], words: &[&str]) -> bool {
    words.iter().any(|word| text.eq_ignore_ascii_case(word.as_bytes()))
}

/// Whether the text is one of the true constants.
#[inline]
pub fn is_on(text: &[u8]) -> bool {
    text.len() <= 4 && is_one_of(text, &["1", "ON", "TRUE", "YES", "Y"])
}

/// Whether the text is one of the false constants. Most text is neither on nor off.
#[inline]
pub fn is_off(text: &[u8]) -> bool {
    text.len() <= 6 && is_one_of(text, &["", "0", "OFF", "FALSE", "NO", "N", "IGNORE"]) || is_not_found(text)
}

#[inline]
pub fn is_not_found(text: &[u8]) -> bool {
    text.ends_with(b"-NOTFOUND") || text == b"NOTFOUND"
}

/// `1` or `0`.
pub fn digit(truth: bool) -> Value {
    Value::constant(if truth { "1" } else { "0" })
}

/// `TRUE` or `FALSE`.
pub fn boolean(truth: bool) -> Value {
    Value::constant(if truth { "TRUE" } else { "FALSE" })
}

/// The whole text as a decimal integer, after any leading space.
#[inline]
pub fn integer(text: &[u8]) -> Option<i64> {
    short_integer(text).or_else(|| str::from_utf8(text.trim_ascii_start()).ok()?.parse().ok())
}

/// The usual case: nothing but a few digits.
#[inline]
pub fn short_integer(text: &[u8]) -> Option<i64> {
    let add = |number: i64, byte: &u8| byte.is_ascii_digit().then(|| number * 10 + i64::from(byte - b'0'));
    (1..16).contains(&text.len()).then(|| text.iter().try_fold(0, add))?
}

/// The number with which the text starts, as C reads it, and whether that was the whole text.
pub fn leading_number(text: &[u8]) -> Option<(f64, bool)> {
    if let Some(number) = short_integer(text) {
        return Some((number as f64, true));
    }
    let text = text.trim_ascii_start();
    let sign = usize::from(matches!(text.first(), Some(b'+' | b'-')));
    let run =
        |from: usize, belongs: fn(&u8) -> bool| from + text[from..].iter().take_while(|byte| belongs(byte)).count();
    if let [b'0', b'x' | b'X', first, ..] = &text[sign..]
        && first.is_ascii_hexdigit()
    {
        let end = run(sign + 2, u8::is_ascii_hexdigit);
        let digits = text[sign + 2..end].iter().filter_map(|&digit| char::from(digit).to_digit(16));
        let size = digits.fold(0.0, |total, digit| total * 16.0 + f64::from(digit));
        return Some((if text[0] == b'-' { -size } else { size }, end == text.len()));
    }
    let mut end = run(sign, u8::is_ascii_digit);
    if text.get(end) == Some(&b'.') {
        end = run(end + 1, u8::is_ascii_digit);
    }
    if end == sign {
        let starts_with = |word: &&str| text[sign..].get(..word.len()).is_some_and(|start| is_one_of(start, &[word]));
        end += ["infinity", "inf", "nan"].into_iter().find(starts_with)?.len();
    } else if matches!(text.get(end), Some(b'e' | b'E')) {
        let digits = end + 1 + usize::from(matches!(text.get(end + 1), Some(b'+' | b'-')));
        end = Some(run(digits, u8::is_ascii_digit)).filter(|&after| after > digits).unwrap_or(end);
    }
    Some((str::from_utf8(&text[..end]).ok()?.parse().ok()?, end == text.len()))
}

/// Compares dotted versions by their numbers. A missing component is 0, and other text ends a version.
pub fn compare_versions(mut left: &[u8], mut right: &[u8]) -> Ordering {
    fn component<'a>(version: &mut &'a [u8]) -> &'a [u8] {
        let (digits, rest) = version.split_at(version.iter().take_while(|byte| byte.is_ascii_digit()).count());
        *version = rest.strip_prefix(b".").unwrap_or(rest);
        &digits[digits.iter().take_while(|&&digit| digit == b'0').count()..]
    }
    while [left, right].iter().any(|version| version.first().is_some_and(u8::is_ascii_digit)) {
        let (left, right) = (component(&mut left), component(&mut right));
        let order = left.len().cmp(&right.len()).then_with(|| left.cmp(right));
        if order.is_ne() {
            return order;
        }
    }
    Ordering::Equal
}

/// The order of `strverscmp`: digits compare as numbers, and as fractions after a leading zero.
pub fn compare_naturally(left: &[u8], right: &[u8]) -> Ordering {
    let shared = left.iter().zip(right).take_while(|(left, right)| left == right).count();
    let start = shared - left[..shared].iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    let number = |text: &'_ [u8]| text[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let (left_digits, right_digits) = (number(left), number(right));
    let by_bytes = left[shared..].cmp(&right[shared..]);
    if left_digits == 0 || right_digits == 0 {
        by_bytes
    } else if left[start] != b'0' && right[start] != b'0' {
        left_digits.cmp(&right_digits).then(by_bytes)
    } else if shared > start && left[start..shared].iter().all(|&digit| digit == b'0') {
        // After nothing but zeros, the number that goes on is the smaller.
        (start + left_digits == shared).cmp(&(start + right_digits == shared)).then(by_bytes)
    } else {
        by_bytes
    }
}

/// The text with an underscore for each byte that a C identifier cannot hold, and before a leading digit.
pub fn c_identifier(text: &[u8]) -> Value {
    let lead = text.first().is_some_and(u8::is_ascii_digit).then_some(b'_');
    let body = text.iter().map(|&byte| if byte.is_ascii_alphanumeric() { byte } else { b'_' });
    lead.into_iter().chain(body).collect::<Vec<u8>>().into()
}

/// The text as a quoted argument that evaluates to itself.
pub fn quoted(text: &[u8]) -> Value {
    let mut out = Vec::with_capacity(text.len() + 2);
    out.push(b'"');
    write_escaped(&mut out, text, &const { Specials::of(b"\"\\$") }, |out, byte| out.extend([b'\\', byte]));
    out.push(b'"');
    out.into()
}

/// The position of the first byte that passes a test. One that has no branches is made on many bytes at once.
#[inline]
pub(crate) fn first_where(text: &[u8], test: impl Fn(u8) -> bool) -> Option<usize> {
    const WIDTH: usize = 16;
    let holds = |chunk: &[u8; WIDTH]| chunk.iter().fold(false, |found, &byte| found | test(byte));
    let (chunks, _) = text.as_chunks();
    let start = match chunks.iter().position(holds) {
        Some(chunk) => chunk * WIDTH,
        None if text.last_chunk().is_some_and(|last| !holds(last)) => return None,
        None => chunks.len() * WIDTH,
    };
    text[start..].iter().position(|&byte| test(byte)).map(|at| start + at)
}

/// A few bytes that a format escapes or refuses.
pub struct Specials {
    bytes: [u8; 6],
    below: u8,
}

impl Specials {
    pub const fn of<const COUNT: usize>(few: &[u8; COUNT]) -> Specials {
        let mut bytes = [few[0]; 6];
        bytes.split_at_mut(COUNT).0.copy_from_slice(few);
        Specials { bytes, below: 0 }
    }

    pub const fn and_controls(self) -> Specials {
        Specials { below: b' ', ..self }
    }

    // In a crate that is compiled for size, the search would go a byte at a time.
    #[inline(never)]
    pub fn first_in(&self, text: &[u8]) -> Option<usize> {
        first_where(text, |byte| self.bytes.iter().fold(byte < self.below, |found, &other| found | (byte == other)))
    }
}

/// Appends text, leaving its special bytes to `escape`.
#[inline]
pub fn write_escaped(out: &mut Vec<u8>, mut text: &[u8], specials: &Specials, escape: impl Fn(&mut Vec<u8>, u8)) {
    while let Some(at) = specials.first_in(text) {
        out.extend_from_slice(&text[..at]);
        escape(out, text[at]);
        text = &text[at + 1..];
    }
    out.extend_from_slice(text);
}

/// Whether the text holds a generator expression.
pub fn has_expression(text: &[u8]) -> bool {
    let start = memchr::memchr_iter(b'$', text).find(|&at| text.get(at + 1) == Some(&b'<'));
    start.is_some_and(|at| text[at..].contains(&b'>'))
}

/// The text without its generator expressions, and without the empty list elements that they leave.
pub fn without_expressions(mut text: &[u8]) -> Value {
    let mut out = Vec::with_capacity(text.len());
    while let Some(start) = find(text, b"$<") {
        let mut depth = 0;
        let closes = |&at: &usize| {
            depth += i32::from(text[at..].starts_with(b"$<")) - i32::from(text[at] == b'>');
            depth == 0
        };
        let Some(end) = (start..text.len()).find(closes) else { break };
        out.extend_from_slice(&text[..start]);
        text = &text[end + 1..];
    }
    out.extend_from_slice(text);
    crate::list::join(out.split(|&byte| byte == b';').filter(|element| !element.is_empty()))
}

/// Where `wanted` first is, without the cost of preparing a search when the text is short.
#[inline]
pub fn find(text: &[u8], wanted: &[u8]) -> Option<usize> {
    match wanted {
        [] => Some(0),
        [byte] => memchr::memchr(*byte, text),
        [first, ..] if text.len() < 256 => memchr::memchr_iter(*first, text).find(|&at| text[at..].starts_with(wanted)),
        _ => memchr::memmem::find(text, wanted),
    }
}

/// Whether a file starts with the byte-order mark of UTF-16 or UTF-32.
pub fn is_wide(content: &[u8]) -> bool {
    matches!(content, [0xfe, 0xff, ..] | [0xff, 0xfe] | [0xff, 0xfe, _, _, ..] | [0, 0, 0xfe, 0xff, ..])
}

/// A file's content without the byte-order mark of UTF-8.
pub fn without_mark(content: &[u8]) -> &[u8] {
    content.strip_prefix("\u{feff}".as_bytes()).unwrap_or(content)
}

/// The text of a file that a person has saved, without its byte-order mark. The error says why it cannot be read.
pub fn of_file(content: &[u8]) -> Result<&[u8], &'static str> {
    if is_wide(content) || matches!(content, [0, 1..=255, 0, ..] | [1..=255, 0, 1..=255, 0, ..]) {
        return Err("It is saved as UTF-16 or UTF-32. Save it as UTF-8.");
    }
    Ok(content.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(content))
}

/// A line to add to the error for a text, which names a space that only looks like one.
pub fn odd_space_note(text: &[u8]) -> &'static str {
    if find(text, "\u{a0}".as_bytes()).is_some() { "\nThe text holds a no-break space (U+00A0)." } else { "" }
}
