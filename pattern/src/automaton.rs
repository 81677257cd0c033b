//! The same pattern in the `regex` crate, whose leftmost-first matches are a backtracker's.

use regex::bytes::{Regex, RegexBuilder};

use crate::backtrack::Search;
use crate::syntax::{self, Atom, Choice, Repeat};
use crate::{Captures, GROUPS};

#[derive(Debug)]
pub struct Automaton(Regex);

impl Automaton {
    pub fn new(source: &[u8]) -> Option<Automaton> {
        let mut translated = String::new();
        translate(&syntax::parse(source).ok()?, &mut translated);
        RegexBuilder::new(&translated).unicode(false).size_limit(usize::MAX).build().ok().map(Automaton)
    }

    pub fn is_match(&self, text: &[u8]) -> bool {
        self.0.is_match(text)
    }

    pub fn search(&self, Search { text, from, origin, .. }: Search) -> Option<Captures> {
        let mut locations = self.0.capture_locations();
        self.0.captures_read_at(&mut locations, &text[origin..], from - origin)?;
        let mut captures = Captures::NONE;
        for (group, slots) in captures.0.chunks_exact_mut(2).enumerate() {
            if let Some((start, end)) = locations.get(group) {
                slots.copy_from_slice(&[origin + start, origin + end]);
            }
        }
        Some(captures)
    }
}

fn translate(choice: &Choice, out: &mut String) {
    for (index, sequence) in choice.iter().enumerate() {
        if index > 0 {
            out.push('|');
        }
        for piece in sequence {
            translate_atom(&piece.atom, out);
            out.push_str(match piece.repeat {
                Repeat::Once => "",
                Repeat::Optional => "?",
                Repeat::Star => "*",
                Repeat::Plus => "+",
            });
        }
    }
    // The crate factors out a prefix common to all alternatives, which reorders them if that prefix can match in
    // several ways. One more alternative, which never matches, prevents it.
    if choice.len() > 1 {
        out.push_str(r"|\x00");
    }
}

fn translate_atom(atom: &Atom, out: &mut String) {
    match atom {
        Atom::Literal(bytes) => bytes.iter().for_each(|byte| out.push_str(&format!(r"\x{byte:02x}"))),
        Atom::Set(set) => {
            // The text has no NUL, which keeps the class from being empty.
            out.push_str(r"[\x00");
            let members: Vec<u8> = (1..=u8::MAX).filter(|&byte| set.contains(byte)).collect();
            for range in members.chunk_by(|a, b| a + 1 == *b) {
                out.push_str(&format!(r"\x{:02x}-\x{:02x}", range[0], range[range.len() - 1]));
            }
            out.push(']');
        }
        Atom::Start => out.push_str("(?:^)"),
        Atom::End => out.push_str("(?:$)"),
        Atom::Group(number, choice) => {
            out.push_str(if *number < GROUPS { "(" } else { "(?:" });
            translate(choice, out);
            out.push(')');
        }
    }
}
