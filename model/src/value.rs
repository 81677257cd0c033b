//! The one data type of the language: a byte string that is shared rather than copied.

use std::borrow::{Borrow, Cow};
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::{Arc, Mutex, PoisonError};

use bstr::ByteSlice;

use crate::element_index::ElementIndex;
use crate::inline::Inline;
use crate::list;

/// From this length on a value is worth an element index.
const INDEXED: usize = 192;

/// A byte string. Cloning is O(1), and appending is amortised O(1) while the value is not shared.
pub struct Value(Repr);

// A tag as wide as a word keeps every move of a value, or of an `Option` of one, to whole words.
#[derive(Clone)]
#[repr(u64)]
enum Repr {
    Inline(Inline),
    Static(&'static [u8]),
    Fixed(Arc<[u8]>),
    Growing(Arc<Buffer>),
}

struct Buffer {
    bytes: Vec<u8>,
    /// What lies before this has been popped.
    start: usize,
    index: Mutex<Option<Box<ElementIndex>>>,
}

impl Value {
    pub const EMPTY: Value = Value::constant("");
    /// A value shorter than this is copied out of the buffer that it was made in, so spare room there costs nothing.
    pub const COPIED: usize = INDEXED;
    /// The length that evaluation lets no value reach.
    pub const TOO_LONG: usize = 1 << 30;

    pub const fn constant(text: &'static str) -> Value {
        Value(Repr::Static(text.as_bytes()))
    }

    #[inline]
    pub fn new(text: impl AsRef<[u8]>) -> Value {
        let text = text.as_ref();
        Inline::new(text).map_or_else(|| Value::allocated(text), |short| Value(Repr::Inline(short)))
    }

    fn allocated(text: &[u8]) -> Value {
        if text.len() < INDEXED { Value(Repr::Fixed(text.into())) } else { Value::growing(text.to_vec()) }
    }

    fn growing(bytes: Vec<u8>) -> Value {
        Value(Repr::Growing(Arc::new(Buffer { bytes, start: 0, index: Mutex::new(None) })))
    }

    /// A shared empty value, for functions that return a reference.
    pub fn empty() -> &'static Value {
        static EMPTY: Value = Value::EMPTY;
        &EMPTY
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        match &self.0 {
            Repr::Inline(short) => short.bytes(),
            Repr::Static(bytes) => bytes,
            Repr::Fixed(bytes) => bytes,
            Repr::Growing(buffer) => &buffer.bytes[buffer.start..],
        }
    }

    /// Quicker than comparing the length.
    #[inline]
    pub fn is_too_long(&self) -> bool {
        matches!(&self.0, Repr::Growing(buffer) if buffer.bytes.len() - buffer.start >= Value::TOO_LONG)
    }

    /// Like `extend_from_slice`. A short value is copied whole and then cut, which needs no call of `memcpy`.
    #[inline]
    pub fn append_to(&self, out: &mut Vec<u8>) {
        let Repr::Inline(short) = &self.0 else { return out.extend_from_slice(self) };
        let length = out.len() + short.bytes().len();
        out.extend_from_slice(short.padded());
        out.truncate(length);
    }

    /// The value as text to `match` keywords against; empty when it is not UTF-8.
    pub fn keyword(&self) -> &str {
        str::from_utf8(self).unwrap_or("")
    }

    /// Whether both are the same text in the same place, which is quicker to know than equality.
    #[inline]
    pub fn is_shared_with(&self, other: &Value) -> bool {
        std::ptr::eq(self.bytes(), other.bytes())
    }

    pub fn upper(&self) -> Value {
        self.mapped(<[u8]>::make_ascii_uppercase)
    }

    pub fn lower(&self) -> Value {
        self.mapped(<[u8]>::make_ascii_lowercase)
    }

    fn mapped(&self, change: impl FnOnce(&mut [u8])) -> Value {
        let mut bytes = smallvec::SmallVec::<[u8; 64]>::from_slice(self);
        change(&mut bytes);
        Value::new(bytes)
    }

    /// Appends text.
    pub fn push(&mut self, text: impl AsRef<[u8]>) {
        let text = text.as_ref();
        if let Repr::Inline(short) = &mut self.0
            && short.push(text)
        {
            return;
        }
        match &mut self.0 {
            _ if text.is_empty() => return,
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
        *self = if length <= Inline::CAPACITY { Value::new(bytes) } else { Value::growing(bytes) };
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
        self.with_index(|index, _| index.count()).unwrap_or_else(|| list::split(self).count())
    }

    /// One of [`Value::all_elements`], in amortised O(1).
    pub fn element(&self, position: usize) -> Option<Value> {
        let element = self.with_index(|index, list| index.get(list, position));
        element.unwrap_or_else(|| list::split(self).nth(position)).map(Value::from)
    }

    /// Where `wanted` first is among [`Value::all_elements`], in amortised O(1).
    pub fn element_position(&self, wanted: impl AsRef<[u8]>) -> Option<usize> {
        let wanted = wanted.as_ref();
        let position = self.with_index(|index, list| index.position(list, wanted));
        position.unwrap_or_else(|| list::split(self).position(|element| *element == *wanted))
    }

    pub fn has_element(&self, wanted: impl AsRef<[u8]>) -> bool {
        self.element_position(wanted).is_some()
    }

    /// Whether splitting and joining gives the same text: no element is empty or holds a semicolon.
    pub fn is_tidy_list(&self) -> bool {
        let indexed = self.with_index(|index, list| index.is_tidy(list));
        indexed.unwrap_or_else(|| {
            !self.is_empty() && list::split(self).all(|element| !element.is_empty() && !element.contains(&b';'))
        })
    }

    /// Removes up to `count` elements from the start, and returns them. Amortised O(1) for each.
    pub fn pop_front(&mut self, count: usize) -> Vec<Value> {
        let taken = self.all_elements().take(count).collect();
        let in_place = self.shorten(count, |bytes, start, index| {
            *start = index.drop_first(count);
            if *start > bytes.len() / 2 {
                bytes.drain(..std::mem::take(start));
                *index = ElementIndex::default();
            }
        });
        if !in_place {
            *self = list::join(list::split(self).skip(count));
        }
        taken
    }

    /// Removes up to `count` elements from the end, and returns them last first. Amortised O(1) for each.
    pub fn pop_back(&mut self, count: usize) -> Vec<Value> {
        let all = self.element_count();
        let kept = all.saturating_sub(count);
        let taken = (kept..all).rev().filter_map(|position| self.element(position)).collect();
        if !self.shorten(count, |bytes, _, index| bytes.truncate(index.drop_last(count))) {
            *self = list::join(list::split(self).take(kept));
        }
        taken
    }

    /// Edits an unshared list that keeps at least two elements and has no escapes to lose.
    fn shorten(&mut self, count: usize, edit: impl FnOnce(&mut Vec<u8>, &mut usize, &mut ElementIndex)) -> bool {
        let Repr::Growing(buffer) = &mut self.0 else { return false };
        let Some(Buffer { bytes, start, index }) = Arc::get_mut(buffer) else { return false };
        let index = index.get_mut().unwrap_or_else(PoisonError::into_inner).get_or_insert_default();
        index.catch_up(bytes);
        (index.count() > count + 1 && !index.has_inner_semicolon()).then(|| edit(bytes, start, index)).is_some()
    }

    fn with_index<'a, T>(&'a self, query: impl FnOnce(&mut ElementIndex, &'a [u8]) -> T) -> Option<T> {
        let Repr::Growing(buffer) = &self.0 else { return None };
        let mut index = buffer.index.lock().unwrap_or_else(PoisonError::into_inner);
        let index = index.get_or_insert_default();
        index.catch_up(&buffer.bytes);
        Some(query(index, &buffer.bytes))
    }
}

impl Clone for Value {
    #[inline]
    fn clone(&self) -> Value {
        match &self.0 {
            Repr::Inline(short) => Value(Repr::Inline(*short)),
            other => Value(other.clone()),
        }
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
        impl From<$integer> for Value {
            #[inline]
            fn from(number: $integer) -> Value {
                Value::new(itoa::Buffer::new().format(number))
            }
        }
    )*};
}
integers!(i32, i64, u32, u64, usize);

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cat;

    #[test]
    fn appending_leaves_a_copy_alone() {
        let mut value = Value::new("x".repeat(300));
        let copy = value.clone();
        value.push("y");
        assert_eq!((copy.len(), value.len(), size_of::<Option<Value>>()), (300, 301, 32));
    }

    #[test]
    fn a_queue_keeps_its_order_and_its_index() {
        let (mut value, mut model) = (Value::EMPTY, std::collections::VecDeque::new());
        for number in 0..900usize {
            match number % 7 {
                2 => assert_eq!(value.pop_front(1), Vec::from_iter(model.pop_front())),
                5 => assert_eq!(value.pop_back(1), Vec::from_iter(model.pop_back())),
                _ => {
                    model.push_back(cat!("item", number % 50));
                    value.push_element(cat!("item", number % 50));
                }
            }
            assert_eq!((&value, value.element_count()), (&list::join(&model), model.len()));
            for wanted in ["item1", "item20", "item33", "item49", "absent"] {
                assert_eq!(value.element_position(wanted), model.iter().position(|item| item == wanted));
            }
        }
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
