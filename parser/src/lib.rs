//! Turns the tokens of a CMake file into a syntax tree. Parsing never fails: it notes a problem and goes on.

#![warn(clippy::unwrap_used, clippy::expect_used)]

mod builder;
mod terminals;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, clippy::unwrap_used)]
    grammar
);

use std::borrow::Cow;
use std::ops::Range;

pub use lexer::Span;

/// The commands of one file. Spans refer to the source that was parsed.
#[derive(Debug, Default)]
pub struct Tree {
    pub commands: Vec<Command>,
    pub arguments: Vec<Argument>,
    /// In source order.
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug)]
pub struct Command {
    pub name: Span,
    pub line: u32,
    /// The offset just past the closing parenthesis.
    pub end: u32,
    /// Indices into [`Tree::arguments`].
    pub arguments: Range<u32>,
}

#[derive(Clone, Copy, Debug)]
pub struct Argument {
    pub content: Span,
    pub line: u32,
    pub quoting: Quoting,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quoting {
    Unquoted,
    Quoted,
    Bracket,
}

#[derive(Clone, Debug)]
pub struct Problem {
    pub span: Span,
    pub line: u32,
    pub is_error: bool,
    pub text: Vec<u8>,
}

impl Tree {
    pub fn arguments_of(&self, command: &Command) -> &[Argument] {
        &self.arguments[command.arguments.start as usize..command.arguments.end as usize]
    }
}

impl Argument {
    /// The argument before evaluation; a quoted one loses its line continuations.
    pub fn text<'a>(&self, source: &'a [u8]) -> Cow<'a, [u8]> {
        let mut rest = self.content.of(source);
        if self.quoting != Quoting::Quoted || memchr::memchr(b'\n', rest).is_none() {
            return Cow::Borrowed(rest);
        }
        let mut text = Vec::with_capacity(rest.len());
        while let Some(at) = memchr::memchr(b'\\', rest) {
            let end = rest.len().min(at + 2);
            text.extend_from_slice(&rest[..if rest[end - 1] == b'\n' { at } else { end }]);
            rest = &rest[end..];
        }
        text.extend_from_slice(rest);
        Cow::Owned(text)
    }
}

/// Parses a source of less than 4 GiB.
pub fn parse(source: &[u8]) -> Tree {
    let mut builder = builder::Builder::new(source);
    let mut terminals = terminals::Terminals::new(source);
    // Every line of the grammar has an error production, so the result carries nothing new.
    let _ = grammar::FileParser::new().parse(&mut builder, terminals.by_ref().map(|terminal| ((), terminal, ())));
    let mut tree = builder.tree;
    tree.problems.append(&mut terminals.problems);
    tree.problems.sort_by_key(|problem| problem.span.start);
    tree
}

#[cfg(test)]
mod tests {
    use super::*;

    fn problems(source: &str) -> Vec<String> {
        let tree = parse(source.as_bytes());
        tree.problems.iter().map(|problem| format!("{}: {}", problem.line, problem.text.escape_ascii())).collect()
    }

    #[test]
    fn inner_parentheses_are_arguments() {
        let source = b"if((a) \"b\\\nc\")";
        let tree = parse(source);
        let texts: Vec<_> = tree.arguments.iter().map(|argument| argument.text(source)).collect();
        assert_eq!(texts, [&b"("[..], b"a", b")", b"bc"]);
    }

    #[test]
    fn parsing_goes_on_after_an_error() {
        let source = "stray words\nset(a) set(b)\n)\nlast(";
        assert_eq!(
            problems(source),
            [
                r#"1: Parse error.  Expected \"(\", got identifier with text \"words\"."#,
                r#"2: Parse error.  Expected a newline, got identifier with text \"set\"."#,
                r#"3: Parse error.  Expected a command name, got right paren with text \")\"."#,
                r#"4: Parse error.  Function missing ending \")\".  End of file reached."#,
            ]
        );
    }
}
