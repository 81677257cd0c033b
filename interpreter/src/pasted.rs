//! Names the cause of an error that comes from how a file was saved, or from a character pasted into it.

use model::{ByteSlice, Diagnostic, Value, cat};
use parser::{Argument, Problem, Quoting, Tree};

use crate::Context;

const SPACE: &str = "Put an ordinary space in its place.";
pub(crate) const JOINED: &str = "A no-break space (U+00A0) does not separate arguments.  Put an ordinary space in its \
                                 place, or quotes around the argument.";
const REMOVE: &str = "Remove it.";
const QUOTE: &str = "Only the straight \" quotes an argument.";

/// What a character that passes for another, or for none, is called, and what to do about it.
fn describe(letter: char) -> Option<(&'static str, &'static str)> {
    Some(match letter {
        '\u{a0}' | '\u{202f}' => ("a no-break space", SPACE),
        '\u{2000}'..='\u{200a}' | '\u{3000}' => ("a typographic space", SPACE),
        '\u{200b}' | '\u{2060}' => ("a zero-width space", REMOVE),
        '\u{ad}' | '\u{200c}'..='\u{200f}' => ("an invisible character", REMOVE),
        '\u{feff}' => ("a byte-order mark", REMOVE),
        '\u{2018}' | '\u{2019}' | '\u{201c}'..='\u{201e}' => ("a curly quote", QUOTE),
        _ => return None,
    })
}

/// A paragraph on the first such character of a text that starts on a line.
fn first_in(text: &[u8], line: u32) -> Option<Value> {
    let (at, letter, (name, advice)) =
        text.char_indices().find_map(|(at, _, letter)| Some((at, letter, describe(letter)?)))?;
    let line = line as usize + text[..at].find_iter("\n").count();
    Some(format!("\nLine {line} holds {name} (U+{:04X}).  {advice}", u32::from(letter)).into())
}

fn first_among<'a>(source: &[u8], mut arguments: impl Iterator<Item = &'a Argument>) -> Option<Value> {
    arguments.find_map(|argument| first_in(argument.content.of(source), argument.line))
}

/// The text of a problem of syntax, with its likely cause.
pub fn explained(source: &[u8], tree: &Tree, problem: &Problem) -> Value {
    cat!(problem.text, problem.is_error.then(|| syntax_cause(source, tree, problem)).flatten().unwrap_or_default())
}

fn syntax_cause(source: &[u8], tree: &Tree, problem: &Problem) -> Option<Value> {
    let (before, found) = (&source[..problem.span.start as usize], problem.span.of(source));
    if matches!(source, [0, _, 0, ..] | [_, 0, _, 0, ..]) {
        return Some("\nThe file seems to be saved as UTF-16 or UTF-32.  Save it as UTF-8.".into());
    }
    if before.trim_end_with(|letter| letter == ' ' || letter == '\t').ends_with(b"\r") {
        return Some("\nA carriage return alone does not end a line.  Save the file with LF or CRLF.".into());
    }
    let first_line = found.lines().next().unwrap_or_default();
    let inner_lines = if problem.text.contains_str("unterminated") { found.find_iter("\n").count() } else { 0 };
    first_in(first_line, problem.line.saturating_sub(inner_lines as u32)).or_else(|| {
        let begun = tree.commands.partition_point(|command| command.name.start <= problem.span.start);
        let unclosed = tree.commands[..begun].last().filter(|command| command.end == command.name.end)?;
        first_among(source, tree.arguments_of(unclosed).iter())
    })
}

/// The lines on which a no-break space joins what looks like two arguments.
pub(crate) fn joined_arguments(source: &[u8], tree: &Tree) -> Vec<u32> {
    const NO_BREAK: &str = "\u{a0}";
    if !source.contains_str(NO_BREAK) {
        return Vec::new();
    }
    let is_joined = |it: &&Argument| it.quoting == Quoting::Unquoted && it.content.of(source).contains_str(NO_BREAK);
    let line = |command| Some(tree.arguments_of(command).iter().find(is_joined)?.line);
    // A message shows the same either way.
    tree.commands.iter().filter(|it| !it.name.of(source).eq_ignore_ascii_case(b"message")).filter_map(line).collect()
}

impl Context {
    /// A paragraph on such a character in the failed command. One between quotes counts only if the error shows it.
    pub(crate) fn pasted_cause(&self, diagnostic: &Diagnostic) -> Option<Value> {
        let place = diagnostic.origin.as_ref()?.top()?;
        // What a script says is its own wording.
        let program = self.programs.get(&place.file).filter(|_| !place.command.eq_ignore_ascii_case(b"message"))?;
        let commands = &program.tree.commands;
        let command = commands.get(commands.partition_point(|command| command.line < place.line));
        let arguments = program.tree.arguments_of(command.filter(|command| command.line == place.line)?);
        let is_suspect = |argument: &&Argument| {
            let shown = |letter| describe(letter).is_some() && diagnostic.text.find_char(letter).is_some();
            argument.quoting == Quoting::Unquoted || argument.content.of(&program.source).chars().any(shown)
        };
        first_among(&program.source, arguments.iter().filter(is_suspect)).filter(|_| !place.command.is_empty())
    }
}
