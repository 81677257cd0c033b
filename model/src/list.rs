//! Semicolon-separated lists.

use std::borrow::Cow;

use bstr::ByteSlice;

use crate::Value;

/// A resumable search for the semicolons that separate: not escaped, and outside square brackets.
#[derive(Default)]
pub(crate) struct Separators {
    scanned: usize,
    nesting: isize,
    /// Whether a semicolon was passed over since this was last cleared.
    skipped: bool,
}

impl Separators {
    #[inline]
    pub(crate) fn next(&mut self, list: &[u8]) -> Option<usize> {
        while let Some(offset) = memchr::memchr3(b';', b'[', b']', &list[self.scanned..]) {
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

// An escaped semicolon survives one split and loses its backslash.
pub(crate) fn unescape(element: &[u8]) -> Cow<'_, [u8]> {
    if element.contains(&b';') { Cow::Owned(element.replace("\\;", ";")) } else { Cow::Borrowed(element) }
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
