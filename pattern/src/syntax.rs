//! The dialect: `^ $ . [] () | * + ?`, and a backslash that makes any byte literal.

use std::fmt;

use crate::byte_set::ByteSet;

const MOST_GROUPS: usize = 31;
const LONGEST_PATTERN: usize = 65_535;

/// Why a pattern does not compile. It displays as the lines that CMake prints on standard output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    TooBig,
    TooManyGroups,
    UnmatchedParenthesis,
    EmptyOperand,
    NestedRepetition,
    InvalidRange,
    UnmatchedBracket,
    NothingToRepeat,
    TrailingBackslash,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const PREFIX: &str = "RegularExpression::compile(): ";
        let reason = match self {
            Error::EmptyOperand => {
                return write!(
                    f,
                    "RegularExpression::compile() : *+ operand could be empty.\n{PREFIX}Error in compile."
                );
            }
            Error::TooBig => return write!(f, "{PREFIX}Expression too big."),
            Error::TooManyGroups => "Too many parentheses.",
            Error::UnmatchedParenthesis => "Unmatched parentheses.",
            Error::NestedRepetition => "Nested *?+.",
            Error::InvalidRange => "Invalid range in [].",
            Error::UnmatchedBracket => "Unmatched [].",
            Error::NothingToRepeat => "?+* follows nothing.",
            Error::TrailingBackslash => "Trailing backslash.",
        };
        write!(f, "{PREFIX}{reason}\n{PREFIX}Error in compile.")
    }
}

impl std::error::Error for Error {}

/// Alternatives in order of preference, each a sequence.
pub type Choice<'a> = Vec<Vec<Piece<'a>>>;

#[derive(Debug)]
pub struct Piece<'a> {
    pub atom: Atom<'a>,
    pub repeat: Repeat,
}

#[derive(Debug)]
pub enum Atom<'a> {
    /// One byte, when it is repeated.
    Literal(&'a [u8]),
    Set(ByteSet),
    Start,
    End,
    Group(usize, Choice<'a>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repeat {
    Once,
    Optional,
    Star,
    Plus,
}

impl Atom<'_> {
    fn has_width(&self) -> bool {
        let piece_has_width =
            |piece: &Piece| matches!(piece.repeat, Repeat::Once | Repeat::Plus) && piece.atom.has_width();
        match self {
            Atom::Literal(_) | Atom::Set(_) => true,
            Atom::Start | Atom::End => false,
            Atom::Group(_, choice) => choice.iter().all(|sequence| sequence.iter().any(piece_has_width)),
        }
    }
}

pub fn parse(source: &[u8]) -> Result<Choice<'_>, Error> {
    if source.len() >= LONGEST_PATTERN {
        return Err(Error::TooBig);
    }
    let mut parser = Parser { rest: source, groups: 0 };
    let choice = parser.choice()?;
    if parser.rest.is_empty() { Ok(choice) } else { Err(Error::UnmatchedParenthesis) }
}

#[inline]
pub fn is_special(byte: u8) -> bool {
    matches!(byte, b'\\' | b'^' | b'$' | b'.' | b'[' | b'(' | b')' | b'*' | b'+' | b'?' | b'|')
}

struct Parser<'a> {
    rest: &'a [u8],
    groups: usize,
}

impl<'a> Parser<'a> {
    fn next(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn next_if(&mut self, accept: impl Fn(u8) -> bool) -> Option<u8> {
        if accept(*self.rest.first()?) { self.next() } else { None }
    }

    fn eat(&mut self, expected: u8) -> bool {
        self.next_if(|byte| byte == expected).is_some()
    }

    fn choice(&mut self) -> Result<Choice<'a>, Error> {
        let mut choice = Vec::new();
        loop {
            let mut sequence = Vec::new();
            while !matches!(self.rest, [] | [b'|' | b')', ..]) {
                sequence.push(self.piece()?);
            }
            choice.push(sequence);
            if !self.eat(b'|') {
                return Ok(choice);
            }
        }
    }

    fn piece(&mut self) -> Result<Piece<'a>, Error> {
        let is_repetition = |byte| matches!(byte, b'?' | b'*' | b'+');
        let atom = self.atom()?;
        let repeat = match self.next_if(is_repetition) {
            None => return Ok(Piece { atom, repeat: Repeat::Once }),
            Some(b'?') => Repeat::Optional,
            Some(_) if !atom.has_width() => return Err(Error::EmptyOperand),
            Some(b'*') => Repeat::Star,
            Some(_) => Repeat::Plus,
        };
        match self.next_if(is_repetition) {
            Some(_) => Err(Error::NestedRepetition),
            None => Ok(Piece { atom, repeat }),
        }
    }

    fn atom(&mut self) -> Result<Atom<'a>, Error> {
        let plain = self.rest.iter().take_while(|&&byte| !is_special(byte)).count();
        if plain > 0 {
            // A repetition takes only the last byte.
            let is_cut = plain > 1 && matches!(self.rest.get(plain), Some(b'?' | b'*' | b'+'));
            return Ok(Atom::Literal(self.rest.split_off(..plain - usize::from(is_cut)).unwrap_or_default()));
        }
        Ok(match self.next().unwrap_or_default() {
            b'^' => Atom::Start,
            b'$' => Atom::End,
            b'.' => Atom::Set(ByteSet::ALL),
            b'[' => Atom::Set(self.class()?),
            b'(' => self.group()?,
            b'\\' => Atom::Literal(self.rest.split_off(..1).ok_or(Error::TrailingBackslash)?),
            _ => return Err(Error::NothingToRepeat),
        })
    }

    fn group(&mut self) -> Result<Atom<'a>, Error> {
        if self.groups == MOST_GROUPS {
            return Err(Error::TooManyGroups);
        }
        self.groups += 1;
        let group = Atom::Group(self.groups, self.choice()?);
        if self.eat(b')') { Ok(group) } else { Err(Error::UnmatchedParenthesis) }
    }

    // A backslash is ordinary here, and the end of one range may start the next.
    fn class(&mut self) -> Result<ByteSet, Error> {
        let negated = self.eat(b'^');
        let mut previous = self.next().ok_or(Error::UnmatchedBracket)?;
        let mut set = ByteSet::of(previous);
        loop {
            let byte = self.next().ok_or(Error::UnmatchedBracket)?;
            if byte == b']' {
                return Ok(if negated { set.complement() } else { set });
            }
            previous = match self.next_if(|last| byte == b'-' && last != b']') {
                Some(last) if last < previous => return Err(Error::InvalidRange),
                Some(last) => {
                    (previous..last).for_each(|member| set.insert(member));
                    last
                }
                None => byte,
            };
            set.insert(previous);
        }
    }
}
