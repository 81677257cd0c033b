//! Replacement expressions: `\0` to `\9`, `\n` and `\\`.

use std::fmt;

use crate::Captures;

/// A replacement expression whose escapes are known to be valid.
#[derive(Clone, Copy, Debug)]
pub struct Replacement<'a> {
    expression: &'a [u8],
    highest_group: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReplacementError {
    TrailingBackslash,
    UnknownEscape(u8),
}

impl fmt::Display for ReplacementError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            ReplacementError::TrailingBackslash => f.write_str("replace-expression ends in a backslash"),
            ReplacementError::UnknownEscape(byte) => {
                write!(f, "Unknown escape \"\\{}\" in replace-expression", char::from(*byte))
            }
        }
    }
}

impl std::error::Error for ReplacementError {}

impl<'a> Replacement<'a> {
    pub fn new(expression: &'a [u8]) -> Result<Self, ReplacementError> {
        let (mut bytes, mut highest_group) = (expression.iter(), 0);
        while bytes.any(|&byte| byte == b'\\') {
            match bytes.next() {
                Some(digit @ b'0'..=b'9') => highest_group = highest_group.max(usize::from(digit - b'0')),
                Some(b'n' | b'\\') => {}
                Some(&other) => return Err(ReplacementError::UnknownEscape(other)),
                None => return Err(ReplacementError::TrailingBackslash),
            }
        }
        Ok(Replacement { expression, highest_group })
    }

    pub fn highest_group(&self) -> usize {
        self.highest_group
    }

    /// The replacement for one match in `text`, piece by piece.
    #[inline]
    pub fn pieces(&self, captures: &Captures, text: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
        let mut rest = self.expression;
        std::iter::from_fn(move || {
            let piece;
            (piece, rest) = match rest {
                [] => return None,
                [b'\\', digit @ b'0'..=b'9', rest @ ..] => (captures.text(usize::from(digit - b'0'), text), rest),
                [b'\\', b'n', rest @ ..] => (&b"\n"[..], rest),
                [b'\\', _, rest @ ..] => (&b"\\"[..], rest),
                _ => rest.split_at(memchr::memchr(b'\\', rest).unwrap_or(rest.len())),
            };
            Some(piece)
        })
    }
}
