//! The format of `.pc` files.

use interpreter::prelude::*;
use rustc_hash::FxHashMap;

/// What all references of a file may add up to.
const LONGEST_EXPANSION: usize = 64 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strictness {
    Strict,
    Permissive,
    BestEffort,
}

/// A file's keywords, with the variables in them replaced.
#[derive(Clone, Default)]
pub struct Description(FxHashMap<Value, Value>);

impl Description {
    /// The error is the stage that has failed.
    pub fn read(
        content: &[u8],
        mut variables: FxHashMap<Value, Value>,
        strictness: Strictness,
    ) -> std::result::Result<Description, &'static str> {
        let (mut keywords, mut is_sound) = (FxHashMap::<Value, Value>::default(), true);
        let mut room = LONGEST_EXPANSION;
        for line in logical_lines(content) {
            let length =
                line.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte)).count();
            let (key, separator, text) = match (&line[..length], line[length..].trim_ascii_start()) {
                (key @ [_, ..], [separator @ (b'=' | b':'), text @ ..]) => (key, *separator, text.trim_ascii()),
                _ if strictness == Strictness::BestEffort => continue,
                _ => return Err("Parsing"),
            };
            let value =
                expand(text, &variables, &mut is_sound, &mut room).ok_or("Staying below the limit of 64 MiB")?;
            if separator == b'=' {
                is_sound &= variables.insert(key.into(), value).is_none();
                continue;
            }
            let key = Value::from(key.replace("CFlags", "Cflags"));
            let earlier = keywords.get(&key).map(|earlier| cat!(earlier, " "));
            is_sound &= earlier.is_none();
            keywords.insert(key, cat!(earlier.unwrap_or_default(), value));
        }
        let is_complete =
            ["Name", "Description", "Version"].iter().all(|&key| keywords.contains_key(&Value::from(key)));
        match strictness {
            Strictness::Strict if !is_sound || !is_complete => Err("Resolution"),
            Strictness::Permissive if !is_complete => Err("Resolution"),
            _ => Ok(Description(keywords)),
        }
    }

    pub fn text(&self, keyword: &str) -> Value {
        self.0.get(&Value::from(keyword)).cloned().unwrap_or_default()
    }

    /// The packages that a keyword lists, each with its version requirement.
    pub fn packages(&self, keyword: &str) -> Vec<(Value, Value)> {
        let text = self.text(keyword);
        let is_operator = |byte: &u8| b"<>=!".contains(byte);
        let words = text.split(|byte| byte.is_ascii_whitespace() || *byte == b',');
        let mut tokens = words.flat_map(|word| word.chunk_by(|left, right| is_operator(left) == is_operator(right)));
        let mut packages: Vec<(Value, Value)> = Vec::new();
        while let Some(token) = tokens.next() {
            match packages.last_mut() {
                Some(last) if is_operator(&token[0]) => last.1 = cat!(token, tokens.next().unwrap_or_default()),
                _ => packages.push((token.into(), Value::EMPTY)),
            }
        }
        packages
    }
}

/// The lines that say something, with continuations joined and comments removed.
fn logical_lines(content: &[u8]) -> Vec<Vec<u8>> {
    let (mut lines, mut line) = (Vec::new(), Vec::new());
    for physical in text::without_mark(content).lines().chain([&b""[..]]) {
        let comment = physical.find_iter("#").find(|&at| !physical[..at].ends_with(b"\\"));
        let text = physical[..comment.unwrap_or(physical.len())].trim_ascii().replace("\\#", "#");
        match text.strip_suffix(b"\\") {
            Some(start) => line.extend(start),
            None => lines.push([std::mem::take(&mut line), text].concat()),
        }
    }
    lines.retain(|line| !line.is_empty());
    lines
}

fn expand(
    mut text: &[u8],
    variables: &FxHashMap<Value, Value>,
    all_defined: &mut bool,
    room: &mut usize,
) -> Option<Value> {
    let mut out = Vec::new();
    while let Some((before, after)) = text.split_once_str("$") {
        out.extend(before);
        text = match after.strip_prefix(b"{").and_then(|rest| rest.split_once_str("}")) {
            Some((name, rest)) => {
                let value = variables.get(&Value::new(name));
                *all_defined &= value.is_some();
                *room = room.checked_sub(value.map_or(0, |value| value.len()))?;
                value.into_iter().for_each(|value| value.append_to(&mut out));
                rest
            }
            None => {
                out.push(b'$');
                after.strip_prefix(b"$").unwrap_or(after)
            }
        };
    }
    Some(cat!(out, text))
}
