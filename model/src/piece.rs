//! Building text from pieces: `cat!` and `put!`.

use std::borrow::Cow;

use crate::Value;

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

macro_rules! integer_pieces {
    ($($integer:ty),*) => {$(
        impl Piece for $integer {
            fn write_to(&self, out: &mut Vec<u8>) {
                out.extend_from_slice(itoa::Buffer::new().format(*self).as_bytes());
            }
        }
    )*};
}
integer_pieces!(i32, i64, u32, u64, usize);

/// Joins text, bytes and integers into a [`Value`], byte for byte.
#[macro_export]
macro_rules! cat {
    ($($piece:expr),+ $(,)?) => {{
        let mut bytes = Vec::with_capacity($crate::Value::COPIED);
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
