//! `string(REGEX)`.

use std::sync::Arc;

use interpreter::prelude::*;
use pattern::{Anchor, Pattern, Replacement};

use super::store;
use crate::script::forms::{Form, MANY, concatenate, dispatch, form};

const NEEDS_FIVE: &str = "sub-command REGEX, mode {} needs at least 5 arguments total to command.";

static MODES: &[Form] = &[
    form("REPLACE", 4..=MANY, "sub-command REGEX, mode {} needs at least 6 arguments total to command.", replace),
    form("MATCH", 3..=MANY, NEEDS_FIVE, match_first),
    form("MATCHALL", 3..=MANY, NEEDS_FIVE, match_all),
    form("QUOTE", 2..=MANY, "sub-command REGEX, mode {} needs at least 4 arguments total to command.", quote),
];

pub fn regex(cx: &mut Context, arguments: &[Value]) -> Result {
    dispatch(MODES, cx, arguments)
        .unwrap_or_else(|| Err(Error::usage(cat!("sub-command REGEX does not recognize mode ", arguments[0]))))
}

fn anchor(cx: &Context) -> Anchor {
    if cx.policies().is_new(186) { Anchor::Text } else { Anchor::EachSearch }
}

fn not_compiled(lead: &str, source: &[u8]) -> Error {
    Error::usage(cat!(lead, ": Failed to compile regex \"", source, "\"."))
}

fn match_first(cx: &mut Context, arguments: &[Value]) -> Result {
    cx.clear_matches();
    let pattern =
        cx.pattern(&arguments[0]).ok_or_else(|| not_compiled("sub-command REGEX, mode MATCH", &arguments[0]))?;
    let input = concatenate(&arguments[2..]);
    let found = pattern.search(&input, 0).map(|captures| {
        cx.store_matches(&input, &captures);
        &input[captures.whole()]
    });
    store(cx, &arguments[1], found.unwrap_or_default())
}

fn match_all(cx: &mut Context, arguments: &[Value]) -> Result {
    cx.clear_matches();
    let pattern =
        cx.pattern(&arguments[0]).ok_or_else(|| not_compiled("sub-command REGEX, mode MATCHALL", &arguments[0]))?;
    let (input, anchor, mut last) = (concatenate(&arguments[2..]), anchor(cx), None);
    let found = cx.build(|out| {
        for captures in pattern.matches(&input, anchor) {
            put!(*out, if last.is_none() { "" } else { ";" });
            put!(*out, input[captures.whole()]);
            last = Some(captures);
        }
    });
    if let Some(captures) = last {
        cx.store_matches(&input, &captures);
    }
    store(cx, &arguments[1], found)
}

fn replace(cx: &mut Context, arguments: &[Value]) -> Result {
    let replacer = Replacer::new(cx, "sub-command REGEX, mode REPLACE", &arguments[0], &arguments[1])?;
    let replaced = replacer.apply(cx, &concatenate(&arguments[3..]))?;
    store(cx, &arguments[2], replaced)
}

fn quote(cx: &mut Context, arguments: &[Value]) -> Result {
    let quoted = cx.build(|out| arguments[1..].iter().for_each(|text| pattern::quote(text, out)));
    store(cx, &arguments[0], quoted)
}

/// A pattern with its replacement. Its errors start with `lead`.
pub struct Replacer<'a> {
    lead: &'static str,
    pattern: Arc<Pattern>,
    expression: &'a [u8],
    replacement: Replacement<'a>,
}

impl<'a> Replacer<'a> {
    pub fn new(cx: &mut Context, lead: &'static str, source: &[u8], expression: &'a [u8]) -> Result<Self> {
        let pattern = cx.pattern(source);
        let replacement = Replacement::new(expression).map_err(|error| Error::usage(format!("{lead}: {error}.")))?;
        cx.clear_matches();
        Ok(Replacer { lead, pattern: pattern.ok_or_else(|| not_compiled(lead, source))?, expression, replacement })
    }

    /// Replaces every match, and leaves the last in `CMAKE_MATCH_<n>`.
    pub fn apply(&self, cx: &mut Context, input: &Value) -> Result<Value> {
        let (anchor, mut last) = (anchor(cx), None);
        let mut length = Ok(());
        let replaced = cx.build(|out| {
            let mut copied = 0;
            for captures in self.pattern.matches(input, anchor) {
                put!(*out, input[copied..captures.whole().start]);
                for piece in self.replacement.pieces(&captures, input) {
                    length = limits::check_length(out.len() + piece.len());
                    if length.is_err() {
                        return out.clear();
                    }
                    out.extend_from_slice(piece);
                }
                (copied, last) = (captures.whole().end, Some(captures));
            }
            put!(*out, input[if last.is_some() { copied } else { input.len() }..]);
        });
        length?;
        let Some(captures) = last else { return Ok(input.clone()) };
        cx.clear_matches();
        cx.store_matches(input, &captures);
        if self.replacement.highest_group() > self.pattern.group_count() {
            let problem = cat!("\" contains an out-of-range escape for regex \"", self.pattern.source(), "\".");
            return Err(Error::usage(cat!(self.lead, ": replace expression \"", self.expression, problem)));
        }
        Ok(replaced)
    }
}
