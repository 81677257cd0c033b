//! `file(GLOB)` and `file(GLOB_RECURSE)`.

use std::sync::Arc;

use interpreter::host::FileKind;
use interpreter::prelude::*;
use interpreter::{Host, Mode};
use model::{Backtrace, Category, CheckedGlob, Diagnostic};
use pattern::Pattern;

use super::{convert, from_source};

/// The regular expression for a pattern with `*`, `?` and `[]`, without anchors.
pub fn to_regex(mut glob: &[u8]) -> Vec<u8> {
    let mut out = Vec::new();
    while let Some(&byte) = glob.split_off_first() {
        let negated = usize::from(matches!(glob.first(), Some(b'!' | b'^')));
        let class_end = (byte == b'[').then(|| glob.get(negated + 1..)?.find_byte(b']')).flatten();
        match (byte, class_end.map(|at| at + negated + 1)) {
            (b'*', _) => put!(out, "[^/]*"),
            (b'?', _) => put!(out, "[^/]"),
            (_, Some(end)) => {
                put!(out, &"[^"[..1 + negated], glob[negated..=end]);
                glob = &glob[end + 1..];
            }
            _ => pattern::quote(&[byte], &mut out),
        }
    }
    out
}

#[derive(Clone, Default)]
pub struct Glob {
    pub recurses: bool,
    pub lists_directories: bool,
    pub follows_links: bool,
}

struct Walk<'a> {
    options: &'a Glob,
    host: &'a dyn Host,
    found: Vec<Value>,
    /// The real directories whose links are being followed.
    followed: Vec<Value>,
    cycles: Vec<Value>,
}

impl Glob {
    /// The sorted paths that match a full pattern.
    pub fn find(&self, cx: &mut Context, expression: &[u8]) -> Vec<Value> {
        // The brackets in the name of a directory that exists are text, so that a project can lie in `work[2]`.
        let is_in_directory = |at: usize| {
            expression[at..].find_byte(b'/').is_some_and(|end| cx.host.is_directory(&expression[..at + end]))
        };
        let is_wild = |&at: &usize| match expression[at] {
            _ if expression[at - 1] == b'\\' => false,
            b'[' => !is_in_directory(at),
            byte => byte == b'*' || byte == b'?',
        };
        let plain = (1..expression.len()).find(is_wild).unwrap_or(expression.len());
        let (top, rest) = expression.split_at(expression[..plain].rfind_byte(b'/').map_or(0, |at| at + 1));
        let names = rest.split_str("/").filter(|name| !name.is_empty());
        let patterns: Option<Vec<_>> = names.map(|name| cx.pattern(&cat!("^", to_regex(name), "$"))).collect();
        let mut walk =
            Walk { options: self, host: &*cx.host, found: Vec::new(), followed: Vec::new(), cycles: Vec::new() };
        walk.descend(top, &patterns.unwrap_or_default());
        let Walk { mut found, cycles, .. } = walk;
        for cycle in cycles {
            cx.warn_about(
                Category::Author,
                cat!("Cyclic recursion detected while globbing for '", expression, "':\n", cycle),
            );
        }
        found.sort_unstable();
        found
    }
}

impl Walk<'_> {
    fn descend(&mut self, directory: &[u8], patterns: &[Arc<Pattern>]) {
        let Some((pattern, deeper)) = patterns.split_first() else { return };
        let recurses = self.options.recurses && deeper.is_empty();
        for entry in self.host.list(directory).into_iter().flatten() {
            let is_match = pattern.is_match(&entry.name);
            if !is_match && (!recurses || entry.kind == FileKind::File) {
                continue;
            }
            let (path, is_link) = (path::join(directory, &entry.name), entry.kind == FileKind::Symlink);
            let is_directory = entry.kind == FileKind::Directory || is_link && self.host.is_directory(&path);
            if !deeper.is_empty() {
                self.descend(&path, deeper);
            } else if recurses && is_directory && !is_link {
                self.enter(path, patterns);
            } else if recurses && is_directory && self.options.follows_links {
                self.follow(directory, path, patterns);
            } else if is_match && (recurses || !is_directory || self.options.lists_directories) {
                self.found.push(path);
            }
        }
    }

    fn enter(&mut self, directory: Value, patterns: &[Arc<Pattern>]) {
        self.descend(&directory, patterns);
        self.found.extend(self.options.lists_directories.then_some(directory));
    }

    fn follow(&mut self, directory: &[u8], link: Value, patterns: &[Arc<Pattern>]) {
        let Ok(real) = self.host.canonicalize(directory) else { return };
        if let Some(first) = self.followed.iter().position(|earlier| *earlier == real) {
            return self.cycles.push(cat!(
                list::join_with(&self.followed[first..], "\n"),
                "\n",
                real,
                "/",
                path::name(&link)
            ));
        }
        self.followed.push(real);
        self.enter(link, patterns);
        self.followed.pop();
    }
}

/// An option holds for the patterns after it.
#[derive(Arguments)]
struct Clauses {
    #[positional]
    out: Value,
    #[positional]
    patterns: Vec<Value>,
    #[keyword("LIST_DIRECTORIES", "RELATIVE", "FOLLOW_SYMLINKS", "CONFIGURE_DEPENDS")]
    clauses: Vec<(&'static str, Vec<Value>)>,
}

pub fn run(cx: &mut Context, arguments: &[Value], recurses: bool) -> Result {
    let Clauses { out, patterns, clauses } = Clauses::parse(arguments)?;
    let mut glob = Glob { recurses, lists_directories: !recurses, follows_links: false };
    let (mut base, mut is_checked, mut has_searched, mut all) = (None, false, false, Vec::new());
    let count = clauses.len();
    for (position, (keyword, values)) in std::iter::once(("", patterns)).chain(clauses).enumerate() {
        let mut patterns = &values[..];
        let wanted = match keyword {
            "LIST_DIRECTORIES" => {
                let switch = patterns.split_off_first().filter(|switch| text::is_on(switch) || text::is_off(switch));
                glob.lists_directories =
                    text::is_on(switch.ok_or_else(|| Error::usage("LIST_DIRECTORIES missing bool value."))?);
                None
            }
            "RELATIVE" => {
                let directory = patterns.split_off_first().cloned();
                base =
                    Some(directory.ok_or_else(|| Error::usage("GLOB requires a directory after the RELATIVE tag."))?);
                Some("GLOB requires a glob expression after the directory.")
            }
            "FOLLOW_SYMLINKS" => {
                glob.follows_links = recurses;
                recurses.then_some("GLOB_RECURSE requires a glob expression after FOLLOW_SYMLINKS.")
            }
            "CONFIGURE_DEPENDS" => {
                if has_searched {
                    cx.warn_about(
                        Category::Author,
                        "CONFIGURE_DEPENDS flag was given after a glob expression was already evaluated.",
                    );
                }
                if cx.mode == Mode::Script {
                    return Err(Error::message("CONFIGURE_DEPENDS is invalid for script and find package modes."));
                }
                is_checked = true;
                Some("GLOB requires a glob expression after CONFIGURE_DEPENDS.")
            }
            _ => None,
        };
        if let Some(complaint) = wanted.filter(|_| patterns.is_empty() && position == count) {
            return Err(Error::usage(complaint));
        }
        for pattern in patterns {
            let expression = from_source(cx, pattern);
            let mut found = glob.find(cx, &expression);
            if let Some(base) = base.as_ref().filter(|base| !base.is_empty()) {
                let relative =
                    |file: &Value| if path::is_absolute(base) { convert::way(cx, base, file) } else { Value::EMPTY };
                found = found.iter().map(relative).collect();
                found.sort_unstable();
            }
            if is_checked {
                record(cx, &glob, base.as_ref(), (&out, expression), &found);
            }
            has_searched |= !is_checked;
            all.append(&mut found);
        }
    }
    all.sort();
    all.dedup();
    cx.set(out, list::join(all));
    Ok(())
}

/// The variable and the call of each use of a checked glob, in the order of [`model::Model::checked_globs`].
#[derive(Default)]
struct Uses(Vec<Vec<(Value, Backtrace)>>);

fn record(cx: &mut Context, glob: &Glob, base: Option<&Value>, (out, expression): (&Value, Value), found: &[Value]) {
    let mut arguments: Vec<Value> = glob.follows_links.then(|| "FOLLOW_SYMLINKS".into()).into_iter().collect();
    arguments.extend(["LIST_DIRECTORIES".into(), text::boolean(glob.lists_directories)]);
    arguments.extend(base.into_iter().flat_map(|base| ["RELATIVE".into(), base.clone()]));
    arguments.push(expression.clone());
    let (origin, globs) = (cx.backtrace(), &mut cx.model.checked_globs);
    let known = globs.iter().position(|known| known.recursive == glob.recurses && known.arguments == arguments);
    let index = known.unwrap_or_else(|| {
        globs.push(CheckedGlob { recursive: glob.recurses, arguments, found: found.to_vec() });
        globs.len() - 1
    });
    let has_changed = globs[index].found != found;
    let (top, uses) = (cx.model.root().source_dir.clone(), &mut cx.state::<Uses>().0);
    uses.resize_with(uses.len().max(index + 1), Vec::new);
    if !has_changed {
        return uses[index].push((out.clone(), origin));
    }
    let places = uses[index].iter().filter_map(|(name, origin)| {
        let call = origin.top()?;
        Some(cat!(
            "\n  ",
            name,
            " at ",
            path::within(&call.file, &top).unwrap_or(&call.file),
            ":",
            call.line,
            " (",
            call.command,
            ")"
        ))
    });
    let problem =
        "\nwas already present in the glob cache but the directory contents have changed during the configuration run.";
    let text = cat!(
        "The glob expression\n ",
        expression,
        problem,
        "\nMatching glob expressions:",
        list::join_with(places, "")
    );
    cx.report(Diagnostic::error(&origin, text));
}
