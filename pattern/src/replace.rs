//! Replacement expressions: `\0` to `\9`, `\n` and `\\`.

use std::fmt;

use crate::{Anchor, Captures, Pattern};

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

    /// Appends the replacement for one match in `text`.
    pub fn expand(&self, captures: &Captures, text: &[u8], out: &mut Vec<u8>) {
        let mut bytes = self.expression.iter();
        while let Some(&byte) = bytes.next() {
            match (byte == b'\\').then(|| bytes.next()).flatten() {
                Some(digit @ b'0'..=b'9') => out.extend_from_slice(captures.text(usize::from(digit - b'0'), text)),
                Some(b'n') => out.push(b'\n'),
                _ => out.push(byte),
            }
        }
    }
}

impl Pattern {
    /// Appends `text` to `out` with every match replaced, and returns the last match.
    pub fn replace_all(&self, text: &[u8], with: Replacement, anchor: Anchor, out: &mut Vec<u8>) -> Option<Captures> {
        let mut copied = 0;
        let mut last = None;
        for captures in self.matches(text, anchor) {
            out.extend_from_slice(&text[copied..captures.whole().start]);
            with.expand(&captures, text, out);
            copied = captures.whole().end;
            last = Some(captures);
        }
        out.extend_from_slice(&text[copied..]);
        last
    }
}
