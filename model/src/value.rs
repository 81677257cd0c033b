//! The one data type of the language: a byte string that is shared rather than copied.

use std::borrow::{Borrow, Cow};
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::{Arc, Mutex, PoisonError};

use bstr::ByteSlice;

use crate::element_index::ElementIndex;
use crate::list;

const INLINE: usize = 22;
/// From this length on a value is worth an element index.
const INDEXED: usize = 192;

/// A byte string. Cloning is O(1), and appending is amortised O(1) while the value is not shared.
#[derive(Clone)]
pub struct Value(Repr);

#[derive(Clone)]
enum Repr {
    Inline { length: u8, bytes: [u8; INLINE] },
    Static(&'static [u8]),
    Fixed(Arc<[u8]>),
    Growing(Arc<Buffer>),
}

struct Buffer {
    bytes: Vec<u8>,
    index: Mutex<Option<Box<ElementIndex>>>,
}

impl Value {
    pub const EMPTY: Value = Value::constant("");

    pub const fn constant(text: &'static str) -> Value {
        Value(Repr::Static(text.as_bytes()))
    }

    #[inline]
    pub fn new(text: impl AsRef<[u8]>) -> Value {
        let text = text.as_ref();
        if text.len() <= INLINE {
            let mut bytes = [0; INLINE];
            bytes[..text.len()].copy_from_slice(text);
            Value(Repr::Inline { length: text.len() as u8, bytes })
        } else if text.len() < INDEXED {
            Value(Repr::Fixed(text.into()))
        } else {
            Value::growing(text.to_vec())
        }
    }

    fn growing(bytes: Vec<u8>) -> Value {
        Value(Repr::Growing(Arc::new(Buffer { bytes, index: Mutex::new(None) })))
    }

    /// A shared empty value, for functions that return a reference.
    pub fn empty() -> &'static Value {
        static EMPTY: Value = Value::EMPTY;
        &EMPTY
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        match &self.0 {
            Repr::Inline { length, bytes } => &bytes[..usize::from(*length).min(INLINE)],
            Repr::Static(bytes) => bytes,
            Repr::Fixed(bytes) => bytes,
            Repr::Growing(buffer) => &buffer.bytes,
        }
    }

    /// The value as text to `match` keywords against; empty when it is not UTF-8.
    pub fn keyword(&self) -> &str {
        str::from_utf8(self).unwrap_or("")
    }

    pub fn upper(&self) -> Value {
        self.to_ascii_uppercase().into()
    }

    pub fn lower(&self) -> Value {
        self.to_ascii_lowercase().into()
    }

    /// Appends text.
    pub fn push(&mut self, text: impl AsRef<[u8]>) {
        let text = text.as_ref();
        match &mut self.0 {
            _ if text.is_empty() => return,
            Repr::Inline { length, bytes } if usize::from(*length) + text.len() <= INLINE => {
                bytes[usize::from(*length)..][..text.len()].copy_from_slice(text);
                *length += text.len() as u8;
                return;
            }
            Repr::Growing(buffer) => {
                if let Some(buffer) = Arc::get_mut(buffer) {
                    return buffer.bytes.extend_from_slice(text);
                }
            }
            _ => {}
        }
        if self.is_empty() {
            *self = Value::new(text);
            return;
        }
        let length = self.len() + text.len();
        let mut bytes = Vec::with_capacity(length + length / 2);
        bytes.extend_from_slice(self);
        bytes.extend_from_slice(text);
        *self = if length <= INLINE { Value::new(bytes) } else { Value::growing(bytes) };
    }

    /// Appends a list element, after a semicolon unless the value is empty.
    pub fn push_element(&mut self, element: impl AsRef<[u8]>) {
        if !self.is_empty() {
            self.push(";");
        }
        self.push(element);
    }

    /// The non-empty list elements.
    pub fn elements(&self) -> impl Iterator<Item = Value> + '_ {
        self.all_elements().filter(|element| !element.is_empty())
    }

    /// The list elements, empty ones too. The empty value has none.
    pub fn all_elements(&self) -> impl Iterator<Item = Value> + '_ {
        list::split(self).map(|element| if element.len() == self.len() { self.clone() } else { element.into() })
    }

    /// The number of [`Value::all_elements`], in amortised O(1).
    pub fn element_count(&self) -> usize {
        self.with_index(|index| index.count()).unwrap_or_else(|| list::split(self).count())
    }

    /// One of [`Value::all_elements`], in amortised O(1).
    pub fn element(&self, position: usize) -> Option<Value> {
        let element = self.with_index(|index| index.get(self, position));
        element.unwrap_or_else(|| list::split(self).nth(position)).map(Value::from)
    }

    /// Where `wanted` first is among [`Value::all_elements`], in amortised O(1).
    pub fn element_position(&self, wanted: impl AsRef<[u8]>) -> Option<usize> {
        let wanted = wanted.as_ref();
        let position = self.with_index(|index| index.position(self, wanted));
        position.unwrap_or_else(|| list::split(self).position(|element| *element == *wanted))
    }

    pub fn has_element(&self, wanted: impl AsRef<[u8]>) -> bool {
        self.element_position(wanted).is_some()
    }

    /// Removes up to `count` elements from the start, and returns them.
    pub fn pop_front(&mut self, count: usize) -> Vec<Value> {
        let mut elements = self.all_elements();
        let taken = elements.by_ref().take(count).collect();
        *self = list::join(elements);
        taken
    }

    /// Removes up to `count` elements from the end, and returns them last first.
    pub fn pop_back(&mut self, count: usize) -> Vec<Value> {
        let mut elements: Vec<Value> = self.all_elements().collect();
        let taken = elements.drain(elements.len().saturating_sub(count)..).rev().collect();
        *self = list::join(elements);
        taken
    }

    fn with_index<T>(&self, query: impl FnOnce(&mut ElementIndex) -> T) -> Option<T> {
        let Repr::Growing(buffer) = &self.0 else { return None };
        let mut index = buffer.index.lock().unwrap_or_else(PoisonError::into_inner);
        let index = index.get_or_insert_default();
        index.catch_up(&buffer.bytes);
        Some(query(index))
    }
}

impl Default for Value {
    fn default() -> Value {
        Value::EMPTY
    }
}

impl Deref for Value {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        self.bytes()
    }
}

impl AsRef<[u8]> for Value {
    #[inline]
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl Borrow<[u8]> for Value {
    #[inline]
    fn borrow(&self) -> &[u8] {
        self
    }
}

impl From<Vec<u8>> for Value {
    fn from(bytes: Vec<u8>) -> Value {
        if bytes.len() < INDEXED { Value::new(bytes) } else { Value::growing(bytes) }
    }
}

impl From<String> for Value {
    fn from(text: String) -> Value {
        text.into_bytes().into()
    }
}

impl From<Cow<'_, [u8]>> for Value {
    #[inline]
    fn from(text: Cow<'_, [u8]>) -> Value {
        match text {
            Cow::Borrowed(bytes) => Value::new(bytes),
            Cow::Owned(bytes) => bytes.into(),
        }
    }
}

impl From<&Value> for Value {
    #[inline]
    fn from(value: &Value) -> Value {
        value.clone()
    }
}

impl<const N: usize> From<&[u8; N]> for Value {
    fn from(bytes: &[u8; N]) -> Value {
        Value::new(bytes)
    }
}

impl<T: AsRef<[u8]> + ?Sized> PartialEq<T> for Value {
    #[inline]
    fn eq(&self, other: &T) -> bool {
        self.bytes() == other.as_ref()
    }
}

impl Eq for Value {}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Value) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Value {
    fn cmp(&self, other: &Value) -> Ordering {
        self.bytes().cmp(other)
    }
}

impl Hash for Value {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.bytes().hash(state);
    }
}

/// Lossy: bytes that are not UTF-8 are replaced. Use [`cat!`](crate::cat) for text that must pass unchanged.
impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self.as_bstr(), formatter)
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self.as_bstr(), formatter)
    }
}

/// Something that [`cat!`](crate::cat) can join: text, bytes or an integer.
pub trait Piece {
    fn write_to(&self, out: &mut Vec<u8>);
}

impl<T: Piece + ?Sized> Piece for &T {
    fn write_to(&self, out: &mut Vec<u8>) {
        (**self).write_to(out);
    }
}

impl<const N: usize> Piece for [u8; N] {
    fn write_to(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(self);
    }
}

macro_rules! text_pieces {
    ($($text:ty),*) => {$(
        impl Piece for $text {
            #[inline]
            fn write_to(&self, out: &mut Vec<u8>) {
                out.extend_from_slice(self.as_ref());
            }
        }
    )*};
}
text_pieces!(str, String, [u8], Vec<u8>, Cow<'_, [u8]>, Value);

macro_rules! borrowed_values {
    ($($text:ty),*) => {$(
        impl From<&$text> for Value {
            #[inline]
            fn from(text: &$text) -> Value {
                Value::new(text)
            }
        }
    )*};
}
borrowed_values!(str, String, [u8], Vec<u8>);

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl Piece for $integer {
            fn write_to(&self, out: &mut Vec<u8>) {
                out.extend_from_slice(itoa::Buffer::new().format(*self).as_bytes());
            }
        }

        impl From<$integer> for Value {
            fn from(number: $integer) -> Value {
                Value::new(itoa::Buffer::new().format(number))
            }
        }
    )*};
}
integers!(i32, i64, u32, u64, usize);

/// Joins text, bytes and integers into a [`Value`], byte for byte.
#[macro_export]
macro_rules! cat {
    ($($piece:expr),+ $(,)?) => {{
        let mut bytes = Vec::with_capacity(64);
        $crate::put!(bytes, $($piece),+);
        $crate::Value::from(bytes)
    }};
}

/// Appends text, bytes and integers to a `Vec<u8>`.
#[macro_export]
macro_rules! put {
    ($out:expr, $($piece:expr),+ $(,)?) => {{
        $($crate::Piece::write_to(&$piece, &mut $out);)+
    }};
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn appending_leaves_a_copy_alone() {
        let mut value = Value::new("x".repeat(300));
        let copy = value.clone();
        value.push("y");
        assert_eq!((copy.len(), value.len(), size_of::<Option<Value>>()), (300, 301, 24));
    }

    #[test]
    fn the_index_follows_appends() {
        let mut value = Value::EMPTY;
        for number in 0..200usize {
            value.push_element(cat!("[a;b]\\;", number));
            assert_eq!(value.element_count(), number + 1);
            assert_eq!(value.element_position(cat!("[a;b];", number / 2)), Some(number / 2));
            assert_eq!(value.element(number), Some(cat!("[a;b];", number)));
        }
    }
}
