//! The grammar's actions: they fill the tree and word the syntax errors.

use std::convert::Infallible;

use lalrpop_util::{ErrorRecovery, ParseError};
use lexer::{Kind, Lexer, Span, Token};

use crate::terminals::Terminal;
use crate::{Argument, Command, Problem, Quoting, Tree};

type Recovery = ErrorRecovery<(), Terminal, Infallible>;

#[derive(Clone, Copy)]
pub enum Expected {
    Name,
    Open,
    Newline,
}

pub struct Builder<'a> {
    source: &'a [u8],
    pub tree: Tree,
}

impl<'a> Builder<'a> {
    pub fn new(source: &'a [u8]) -> Self {
        let (commands, arguments) = (Vec::with_capacity(source.len() / 48), Vec::with_capacity(source.len() / 20));
        Builder { source, tree: Tree { commands, arguments, ..Tree::default() } }
    }

    pub fn argument(&mut self, token: Token) {
        let quoting = match token.kind {
            Kind::Quoted => Quoting::Quoted,
            Kind::Bracket => Quoting::Bracket,
            _ => Quoting::Unquoted,
        };
        self.tree.arguments.push(Argument { content: token.content, line: token.line, quoting });
    }

    pub fn command(&mut self, name: Token, close: Token) {
        let first = self.tree.commands.last().map_or(0, |previous| previous.arguments.end);
        let arguments = first..self.tree.arguments.len() as u32;
        self.tree.commands.push(Command { name: name.span, line: name.line, end: close.span.end, arguments });
    }

    pub fn recover(&mut self, expected: Expected, recovery: Recovery) {
        let Some(token) = unexpected(&recovery) else {
            let mut lexer = Lexer::new(self.source);
            let span = lexer.by_ref().last().map_or(Span::default(), |token| token.span);
            let text = b"Unexpected end of file.\nParse error.  Function missing opening \"(\".".to_vec();
            return self.tree.problems.push(Problem { span, line: lexer.line(), is_error: true, text });
        };
        let wanted = match expected {
            Expected::Open => "\"(\"",
            Expected::Newline if token.kind == Kind::Identifier => "a newline",
            Expected::Name | Expected::Newline => "a command name",
        };
        self.reject(&format!("Parse error.  Expected {wanted}, got"), token);
    }

    /// Keeps the unfinished command, which an editor wants to complete.
    pub fn recover_command(&mut self, name: Token, recovery: Recovery) {
        const MISSING: &str = "Parse error.  Function missing ending \")\".";
        self.command(name, name);
        match unexpected(&recovery) {
            Some(token) => self.reject(&format!("{MISSING}  Instead found"), token),
            None => {
                let text = format!("{MISSING}  End of file reached.").into_bytes();
                self.tree.problems.push(Problem { span: name.span, line: name.line, is_error: true, text });
            }
        }
    }

    fn reject(&mut self, lead: &str, token: Token) {
        let found = token.content.of(self.source);
        let unterminated = matches!(token.kind, Kind::UnterminatedString | Kind::UnterminatedBracket | Kind::Newline);
        let line = token.line
            + if unterminated { memchr::memchr_iter(b'\n', token.span.of(self.source)).count() as u32 } else { 0 };
        let lead = format!("{lead} {} with text \"", token.kind.description());
        let text = [lead.as_bytes(), found, b"\"."].concat();
        self.tree.problems.push(Problem { span: token.span, line, is_error: true, text });
    }
}

fn unexpected(recovery: &Recovery) -> Option<Token> {
    match &recovery.error {
        ParseError::UnrecognizedToken { token, .. } | ParseError::ExtraToken { token } => Some(token.1.token()),
        _ => None,
    }
}
