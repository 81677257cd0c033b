//! The tokens that the grammar sees: spacing is gone, and parentheses inside a command are arguments.

use std::ops::Range;

use lexer::{Kind, Lexer, Token};

use crate::Problem;

#[derive(Clone, Copy, Debug)]
pub enum Terminal {
    Name(Token),
    Open(Token),
    Argument(Token),
    Close(Token),
    BracketComment(Token),
    Newline(Token),
    Stray(Token),
}

impl Terminal {
    pub fn token(self) -> Token {
        use Terminal::*;
        let (Name(token)
        | Open(token)
        | Argument(token)
        | Close(token)
        | BracketComment(token)
        | Newline(token)
        | Stray(token)) = self;
        token
    }
}

pub struct Terminals<'a> {
    source: &'a [u8],
    lexer: Lexer<'a>,
    depth: u32,
    previous: Kind,
    /// The start of the line of the last problem, and that problem's offset, from which the next search goes on.
    line: Range<usize>,
    /// Arguments that touch the token before them.
    pub problems: Vec<Problem>,
}

impl<'a> Terminals<'a> {
    pub fn new(source: &'a [u8]) -> Self {
        Terminals {
            source,
            lexer: Lexer::new(source),
            depth: 0,
            previous: Kind::Newline,
            line: 0..0,
            problems: Vec::new(),
        }
    }

    fn outside(&mut self, token: Token) -> Option<Terminal> {
        Some(match token.kind {
            Kind::Space | Kind::LineComment => return None,
            Kind::Identifier => Terminal::Name(token),
            Kind::Newline => Terminal::Newline(token),
            Kind::BracketComment => Terminal::BracketComment(token),
            Kind::Open => {
                self.depth = 1;
                Terminal::Open(token)
            }
            _ => Terminal::Stray(token),
        })
    }

    fn inside(&mut self, token: Token) -> Option<Terminal> {
        match token.kind {
            Kind::Space | Kind::Newline | Kind::LineComment | Kind::BracketComment => return None,
            Kind::Open => self.depth += 1,
            Kind::Close => {
                self.depth -= 1;
                if self.depth == 0 {
                    return Some(Terminal::Close(token));
                }
            }
            Kind::Identifier | Kind::Unquoted | Kind::Quoted | Kind::Bracket => self.check_separation(token),
            _ => {
                self.depth = 0;
                return Some(Terminal::Stray(token));
            }
        }
        Some(Terminal::Argument(token))
    }

    fn check_separation(&mut self, token: Token) {
        if matches!(self.previous, Kind::Space | Kind::Newline | Kind::Open) {
            return;
        }
        let is_error = token.kind == Kind::Bracket || matches!(self.previous, Kind::Bracket | Kind::BracketComment);
        let (searched, offset) = (self.line.end, token.span.start as usize);
        let newline = memchr::memrchr(b'\n', &self.source[searched..offset]);
        self.line = newline.map_or(self.line.start, |at| searched + at + 1)..offset;
        let column = self.line.len() + 1;
        let severity = if is_error { "Error" } else { "Warning" };
        let text = format!(
            "Syntax {severity} in cmake code at column {column}\nArgument not separated from preceding token by whitespace."
        );
        self.problems.push(Problem { span: token.span, line: token.line, is_error, text: text.into_bytes() });
    }
}

impl Iterator for Terminals<'_> {
    type Item = Terminal;

    fn next(&mut self) -> Option<Terminal> {
        loop {
            let token = self.lexer.next()?;
            let terminal = if self.depth == 0 { self.outside(token) } else { self.inside(token) };
            self.previous = token.kind;
            if terminal.is_some() {
                return terminal;
            }
        }
    }
}
