//! The text of one file, with its syntax and the protocol's positions in it.

use std::ops::Range;

use model::{ByteSlice, Value};
use parser::{Argument, Command, Span, Tree};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};
use serde_json::{Value as Json, json};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.').remove(b'~');

pub fn path_of(uri: &Json) -> Option<Value> {
    let rest = uri.as_str()?.strip_prefix("file://")?;
    Some(model::path::normalize(&percent_decode_str(&rest[rest.find('/')?..]).collect::<Vec<u8>>()))
}

pub fn uri_of(path: &[u8]) -> String {
    format!("file://{}", percent_encode(path, ESCAPED))
}

pub fn bytes_of(span: Span) -> Range<usize> {
    span.start as usize..span.end as usize
}

#[derive(Default)]
pub struct Document {
    pub path: Value,
    pub text: String,
    pub tree: Tree,
    line_starts: Vec<usize>,
}

impl Document {
    pub fn new(path: Value, mut text: String) -> Document {
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Document { path, tree: parser::parse(text.as_bytes()), text, line_starts }
    }

    pub fn slice(&self, range: Range<usize>) -> &[u8] {
        self.text.as_bytes().get(range).unwrap_or_default()
    }

    /// In lower case.
    pub fn name_of(&self, command: &Command) -> Value {
        Value::new(self.slice(bytes_of(command.name))).lower()
    }

    pub fn words_of(&self, command: &Command) -> impl Iterator<Item = &[u8]> {
        self.tree.arguments_of(command).iter().map(|argument| self.slice(bytes_of(argument.content)))
    }

    /// Columns count UTF-16 units. A position past the end of a line means its end.
    pub fn offset(&self, position: &Json) -> usize {
        let number = |name: &str| position[name].as_u64().unwrap_or(0) as usize;
        let Some(&start) = self.line_starts.get(number("line")) else { return self.text.len() };
        let (line, mut left) = (self.text[start..].lines().next().unwrap_or_default(), number("character"));
        let is_past = |(_, letter): &(usize, char)| {
            let is_past = left == 0;
            left = left.saturating_sub(letter.len_utf16());
            is_past
        };
        start + line.char_indices().find(is_past).map_or(line.len(), |(at, _)| at)
    }

    fn position(&self, offset: usize) -> Json {
        let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        let before = &self.text[self.line_starts[line]..self.text.floor_char_boundary(offset)];
        json!({ "line": line, "character": before.encode_utf16().count() })
    }

    pub fn range(&self, range: Range<usize>) -> Json {
        json!({ "start": self.position(range.start), "end": self.position(range.end) })
    }

    pub fn location(&self, range: Range<usize>) -> Json {
        json!({ "uri": uri_of(&self.path), "range": self.range(range) })
    }

    /// The command that starts on a line, which counts from 1.
    pub fn command_on(&self, line: u32) -> Option<&Command> {
        self.tree
            .commands
            .get(self.tree.commands.partition_point(|command| command.line < line))
            .filter(|it| it.line == line)
    }

    /// A word in the command on a line, or else the command's name, or else the start of the line.
    pub fn spot(&self, line: u32, word: &[u8]) -> Range<usize> {
        let start = self.line_starts.get((line as usize).saturating_sub(1)).copied().unwrap_or(0);
        let Some(command) = self.command_on(line) else { return start..start };
        let is_it = |argument: &&Argument| self.slice(bytes_of(argument.content)) == word;
        bytes_of(self.tree.arguments_of(command).iter().find(is_it).map_or(command.name, |argument| argument.content))
    }

    /// The command at an offset, with the position of the argument there.
    pub fn command_at(&self, offset: usize) -> Option<(&Command, Option<usize>)> {
        let command =
            self.tree.commands[..self.tree.commands.partition_point(|it| it.name.start as usize <= offset)].last()?;
        let holds = |span: Span| (span.start as usize..=span.end as usize).contains(&offset);
        let argument = self.tree.arguments_of(command).iter().position(|argument| holds(argument.content));
        (argument.is_some() || holds(command.name)).then_some((command, argument))
    }

    /// For each command that opens a block, the position of the one that closes it. A stray command has `None`.
    pub fn blocks(&self) -> Vec<(usize, Option<usize>)> {
        const OPENERS: [&str; 6] = ["if", "foreach", "while", "function", "macro", "block"];
        let (mut open, mut blocks) = (Vec::<(usize, Value)>::new(), Vec::new());
        for (position, name) in self.tree.commands.iter().map(|command| self.name_of(command)).enumerate() {
            let is_inside = |kind: &[u8]| open.last().is_some_and(|(_, opener)| opener == kind);
            match name.keyword() {
                own if OPENERS.contains(&own) => open.push((position, name)),
                "else" | "elseif" if !is_inside(b"if") => blocks.push((position, None)),
                own => match own.strip_prefix("end").filter(|kind| OPENERS.contains(kind)) {
                    Some(kind) if is_inside(kind.as_bytes()) => {
                        blocks.extend(open.pop().map(|(start, _)| (start, Some(position))))
                    }
                    Some(_) => blocks.push((position, None)),
                    None => {}
                },
            }
        }
        blocks.extend(open.into_iter().map(|(start, _)| (start, None)));
        blocks
    }

    /// The mistakes of syntax and of nesting.
    pub fn problems(&self) -> Vec<(Range<usize>, Value)> {
        let errors = self.tree.problems.iter().filter(|problem| problem.is_error);
        let explained = |problem| interpreter::explained(self.text.as_bytes(), &self.tree, problem);
        let errors: Vec<_> = errors.map(|problem| (bytes_of(problem.span), explained(problem))).collect();
        let strays = self.blocks().into_iter().filter(|(_, end)| end.is_none() && errors.is_empty());
        let stray = |(start, _): (usize, _)| {
            (bytes_of(self.tree.commands[start].name), "Flow control statements are not properly nested.".into())
        };
        let strays: Vec<_> = strays.map(stray).collect();
        [errors, strays].concat()
    }

    /// Text that can be evaluated, with every command on its own line: a broken command is blanked up to the next line
    /// that starts a command, and open blocks are closed at the end.
    pub fn repaired(&self) -> Value {
        const MOST_REPAIRS: usize = 32;
        let mut text = self.text.clone().into_bytes();
        for _ in 0..MOST_REPAIRS {
            let draft = Document::new(Value::EMPTY, text.to_str_lossy().into_owned());
            let Some((range, _)) = draft.problems().into_iter().next() else { break };
            let unclosed = draft.tree.commands.iter().find(|command| command.end == command.name.end);
            let start = unclosed.map_or(range.start, |command| range.start.min(command.name.start as usize));
            let name = Value::new(draft.slice(range)).lower();
            if draft.tree.problems.iter().all(|problem| !problem.is_error) && !name.starts_with(b"e") {
                text.extend(model::cat!("\nend", name, "()\n").bytes());
                continue;
            }
            let start = text[..start].rfind_byte(b'\n').map_or(0, |at| at + 1);
            let starts_command = |line: &&[u8]| {
                let name = line.split_once_str("(").map(|(name, _)| name.trim_ascii());
                name.is_some_and(|name| {
                    !name.is_empty() && name.iter().all(|&byte| byte == b'_' || byte.is_ascii_alphanumeric())
                })
            };
            let mut lines = text[start..].lines_with_terminator();
            let length: usize =
                lines.next().into_iter().chain(lines.take_while(|line| !starts_command(line))).map(<[u8]>::len).sum();
            text[start..start + length].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
        }
        text.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn document(text: &str) -> Document {
        Document::new(Value::EMPTY, text.into())
    }

    #[test]
    fn columns_count_utf16_units() {
        let document = document("a\r\nset(é😀 x)\n");
        let offset = document.offset(&json!({ "line": 1, "character": 8 }));
        assert_eq!(
            (&document.text[offset..], document.position(offset)),
            ("x)\n", json!({ "line": 1, "character": 8 }))
        );
        assert_eq!(document.offset(&json!({ "line": 0, "character": 9 })), 1);
    }

    #[test]
    fn unfinished_code_keeps_its_other_commands_on_their_lines() {
        let repaired = document("if(a)\n  set(x \"${y\n   more\nset(z 1)\nendforeach()\n").repaired();
        let repaired = document(&repaired.to_string());
        assert!(repaired.problems().is_empty());
        let commands =
            repaired.tree.commands.iter().map(|command| format!("{} {}", command.line, repaired.name_of(command)));
        assert_eq!(commands.collect::<Vec<_>>(), ["1 if", "4 set", "7 endif"]);
    }
}
