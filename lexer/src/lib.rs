//! Turns the bytes of a CMake file into tokens. Every byte belongs to one token, so lexing never fails.

#![warn(clippy::unwrap_used, clippy::expect_used)]

use std::ops::Range;

use logos::Logos;

/// What a token is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Space,
    Newline,
    LineComment,
    BracketComment,
    Open,
    Close,
    Identifier,
    Unquoted,
    Quoted,
    Bracket,
    UnterminatedString,
    UnterminatedBracket,
    BadCharacter,
}

impl Kind {
    /// The name that syntax errors use.
    pub fn description(self) -> &'static str {
        match self {
            Kind::Space => "space",
            Kind::Newline => "newline",
            Kind::LineComment => "comment",
            Kind::BracketComment => "bracket comment",
            Kind::Open => "left paren",
            Kind::Close => "right paren",
            Kind::Identifier => "identifier",
            Kind::Unquoted => "unquoted argument",
            Kind::Quoted => "quoted argument",
            Kind::Bracket => "bracket argument",
            Kind::UnterminatedString => "unterminated string",
            Kind::UnterminatedBracket => "unterminated bracket",
            Kind::BadCharacter => "bad character",
        }
    }
}

/// A run of bytes in the source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    fn new(range: Range<usize>) -> Span {
        Span { start: range.start as u32, end: range.end as u32 }
    }

    pub fn of(self, source: &[u8]) -> &[u8] {
        &source[self.start as usize..self.end as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
    /// The token without its quotes or brackets.
    pub content: Span,
    /// The line on which the token starts, from 1.
    pub line: u32,
}

/// The start of a token. Comments, strings and brackets are finished by a search for their end.
#[derive(Logos, Clone, Copy)]
#[logos(utf8 = false)]
#[logos(subpattern plain = br##"(?-u:[^ \x00\t\r\n()#\\"\[=]|\\[^\x00\n])"##)]
#[logos(subpattern make = br"\$\([A-Za-z0-9_]*\)")]
#[logos(subpattern legacy = br#"(?&make)|(?&plain)|"((?&make)|(?&plain)|[ \t\[=])*""#)]
enum Start {
    #[regex(br"[ \t\r]+")]
    Space,
    #[token(b"\n")]
    Newline,
    #[token(b"#")]
    LineComment,
    #[regex(br"#\[=*\[")]
    BracketComment,
    #[token(b"(")]
    Open,
    #[token(b")")]
    Close,
    #[regex(br"[A-Za-z_][A-Za-z0-9_]*", priority = 10)]
    Identifier,
    #[regex(br"((?&make)|(?&plain)|=|\[=*(?&legacy))((?&legacy)|[\[=])*", priority = 1)]
    #[token(b"[")]
    Unquoted,
    #[token(b"\"")]
    Quoted,
    #[regex(br"\[=*\[")]
    Bracket,
}

/// The tokens of a source of less than 4 GiB.
pub struct Lexer<'a> {
    starts: logos::Lexer<'a, Start>,
    line: u32,
}

impl<'a> Lexer<'a> {
    pub fn new(source: &'a [u8]) -> Self {
        Lexer { starts: Start::lexer(source), line: 1 }
    }

    /// The line on which the next token starts.
    pub fn line(&self) -> u32 {
        self.line
    }

    /// Consumes content up to `length`, then a closing delimiter; or everything, when there is none.
    fn finish(&mut self, length: Option<usize>, closer: usize) -> Range<usize> {
        let (start, rest) = (self.starts.span().end, self.starts.remainder());
        let content = &rest[..length.unwrap_or(rest.len())];
        self.line += memchr::memchr_iter(b'\n', content).count() as u32;
        self.starts.bump(length.map_or(rest.len(), |length| length + closer));
        start..start + content.len()
    }

    fn finish_bracket(&mut self, kind: Kind, opener: usize) -> (Kind, Range<usize>) {
        let rest = self.starts.remainder();
        let closes = |&at: &usize| {
            rest.get(at + opener - 1) == Some(&b']') && rest[at + 1..at + opener - 1].iter().all(|&byte| byte == b'=')
        };
        let length = memchr::memchr_iter(b']', rest).find(closes);
        let mut content = self.finish(length, opener);
        content.start += usize::from(rest.first() == Some(&b'\n'));
        (if length.is_some() { kind } else { Kind::UnterminatedBracket }, content)
    }

    fn finish_string(&mut self) -> (Kind, Range<usize>) {
        let rest = self.starts.remainder();
        let unescaped = |&at: &usize| rest[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0;
        let length = memchr::memchr_iter(b'"', rest).find(unescaped);
        (if length.is_some() { Kind::Quoted } else { Kind::UnterminatedString }, self.finish(length, 1))
    }
}

impl Iterator for Lexer<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        let start = self.starts.next()?;
        let (line, matched) = (self.line, self.starts.span());
        let is_word = matches!(start, Ok(Start::Identifier | Start::Unquoted) | Err(()));
        let (kind, content) = match start {
            _ if is_word
                && (matches!(self.starts.remainder(), [0, ..] | [b'\\', 0, ..]) || self.starts.slice() == [0]) =>
            {
                let length = self.starts.remainder().iter().position(|byte| b" \t\r\n()".contains(byte));
                (Kind::BadCharacter, matched.start..self.finish(length, 0).end)
            }
            Ok(Start::Space) => (Kind::Space, matched),
            Ok(Start::Newline) => {
                self.line += 1;
                (Kind::Newline, matched)
            }
            Ok(Start::LineComment) => {
                let length = memchr::memchr2(b'\n', 0, self.starts.remainder());
                (Kind::LineComment, self.finish(length, 0))
            }
            Ok(Start::BracketComment) => self.finish_bracket(Kind::BracketComment, matched.len() - 1),
            Ok(Start::Open) => (Kind::Open, matched),
            Ok(Start::Close) => (Kind::Close, matched),
            Ok(Start::Identifier) => (Kind::Identifier, matched),
            Ok(Start::Unquoted) => (Kind::Unquoted, matched),
            Ok(Start::Quoted) => self.finish_string(),
            Ok(Start::Bracket) => self.finish_bracket(Kind::Bracket, matched.len()),
            Err(()) => (Kind::BadCharacter, matched),
        };
        Some(Token { kind, span: Span::new(self.starts.span()), content: Span::new(content), line })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lex(source: &str) -> Vec<(Kind, &str)> {
        let tokens = Lexer::new(source.as_bytes()).filter(|token| token.kind != Kind::Space);
        tokens.map(|token| (token.kind, str::from_utf8(token.content.of(source.as_bytes())).unwrap())).collect()
    }

    #[test]
    fn legacy_quotes_stay_in_one_unquoted_argument() {
        assert_eq!(
            lex(r#"A=""${X}"" -I"a b"$(C)"#),
            [(Kind::Unquoted, r#"A=""${X}"""#), (Kind::Unquoted, r#"-I"a b"$(C)"#)]
        );
    }

    #[test]
    fn a_bracket_ends_at_its_own_length_and_drops_a_first_newline() {
        assert_eq!(lex("[=[\na]]b]=] #[[c]]"), [(Kind::Bracket, "a]]b"), (Kind::BracketComment, "c")]);
    }

    #[test]
    fn an_escaped_quote_does_not_end_a_string() {
        assert_eq!(lex(r#""a\"b\\" "c"#), [(Kind::Quoted, r#"a\"b\\"#), (Kind::UnterminatedString, "c")]);
    }
}
