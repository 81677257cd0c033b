//! Semicolon-separated lists.

use std::borrow::Cow;

use bstr::ByteSlice;

use crate::Value;

/// A resumable search for the semicolons that separate: not escaped, and outside square brackets.
#[derive(Default)]
pub(crate) struct Separators {
    pub scanned: usize,
    pub nesting: isize,
    /// Whether a semicolon was passed over since this was last cleared.
    pub skipped: bool,
}

impl Separators {
    #[inline]
    pub(crate) fn next(&mut self, list: &[u8]) -> Option<usize> {
        while let Some(offset) = find_special(&list[self.scanned..]) {
            let at = self.scanned + offset;
            self.scanned = at + 1;
            match list[at] {
                b'[' => self.nesting += 1,
                b']' => self.nesting -= 1,
                _ if self.nesting == 0 && (at == 0 || list[at - 1] != b'\\') => return Some(at),
                _ => self.skipped = true,
            }
        }
        self.scanned = list.len();
        None
    }
}

/// Most elements end within a few bytes, sooner than a vector search starts.
#[inline]
fn find_special(text: &[u8]) -> Option<usize> {
    const NEAR: usize = 12;
    let near = text.iter().take(NEAR).position(|byte| matches!(byte, b';' | b'[' | b']'));
    near.or_else(|| Some(NEAR + memchr::memchr3(b';', b'[', b']', text.get(NEAR..)?)?))
}

/// Whether the text could have several elements.
#[inline]
pub fn has_semicolon(text: &[u8]) -> bool {
    if text.len() < 16 {
        text.iter().fold(false, |found, &byte| found | (byte == b';'))
    } else {
        memchr::memchr(b';', text).is_some()
    }
}

// An escaped semicolon survives one split and loses its backslash.
pub(crate) fn unescape(element: &[u8]) -> Cow<'_, [u8]> {
    if has_semicolon(element) { Cow::Owned(element.replace("\\;", ";")) } else { Cow::Borrowed(element) }
}

/// The elements of a list, empty ones too. The empty list has none.
pub fn split(list: &[u8]) -> impl Iterator<Item = Cow<'_, [u8]>> {
    let mut separators = Separators::default();
    let mut start = (!list.is_empty()).then_some(0);
    std::iter::from_fn(move || {
        let from = start?;
        let end = separators.next(list);
        start = end.map(|at| at + 1);
        let element = &list[from..end.unwrap_or(list.len())];
        Some(if std::mem::take(&mut separators.skipped) { unescape(element) } else { Cow::Borrowed(element) })
    })
}

/// Joins elements with semicolons.
pub fn join<T: AsRef<[u8]>>(elements: impl IntoIterator<Item = T>) -> Value {
    join_with(elements, ";")
}

pub fn join_with<T: AsRef<[u8]>>(elements: impl IntoIterator<Item = T>, separator: impl AsRef<[u8]>) -> Value {
    let mut bytes = Vec::with_capacity(128);
    for (position, element) in elements.into_iter().enumerate() {
        if position > 0 {
            bytes.extend_from_slice(separator.as_ref());
        }
        bytes.extend_from_slice(element.as_ref());
    }
    bytes.into()
}

/// Like [`join`], and shares a single value instead of copying it.
#[inline]
pub fn join_values(values: &[Value]) -> Value {
    match values {
        [] => Value::EMPTY,
        [only] => only.clone(),
        _ => join(values),
    }
}
