//! Finds the modules that a Fortran source provides and uses, and the files that it includes.

use interpreter::Host;
use model::{ByteSlice, OrderedSet, Value, cat, path, text};

use super::collate::{Scan, WHOLE_MODULE};
use super::{Outcome, read, write};
use crate::depfile::depfile;

const FIXED_FORM_EXTENSIONS: [&str; 5] = [".f", ".for", ".ftn", ".fpp", ".f77"];

#[derive(Clone, Copy)]
enum Form {
    Free,
    /// With the last column that holds code.
    Fixed(usize),
}

/// `cmake_scan_fortran <source> <output> <result> <whether intrinsic modules count> <compiler flag>...`.
pub fn run(host: &dyn Host, words: &[Value]) -> Outcome {
    let (scan, files) = scan(host, &words[0], &read(host, &words[0])?, &words[4..], text::is_on(&words[3]))?;
    let inputs = files.into_iter().filter(|file| *file != words[1] && host.is_file(file));
    write(host, &cat!(words[1], ".d"), &depfile(&words[1], inputs))?;
    write(host, &words[2], &scan.to_bytes())
}

/// The modules of a source, and the files that it was made from.
pub(crate) fn scan(
    host: &dyn Host,
    source: &Value,
    content: &[u8],
    flags: &[Value],
    intrinsic: bool,
) -> Outcome<(Scan, OrderedSet<Value>)> {
    let (form, mut found) = (form_of(source, flags), Found { intrinsic, ..Found::default() });
    let after_flag = |(at, flag): (usize, &'_ Value)| match flag.strip_prefix(b"-I")? {
        b"" => flags.get(at + 1).cloned(),
        directory => Some(directory.into()),
    };
    let searched = flags.iter().enumerate().filter_map(after_flag);
    let directories: Vec<Value> = [path::parent(source).into()].into_iter().chain(searched).collect();
    let (mut files, mut next) = (OrderedSet::from_iter([source.clone()]), 0);
    while let Some(file) = files.get_index(next) {
        if next == 0 {
            found.read(content, form)
        } else {
            found.read(&read(host, file)?, form)
        }
        let base = host.current_directory();
        for name in std::mem::take(&mut found.includes) {
            let mut places =
                directories.iter().map(|directory| path::absolute(&name, &path::absolute(directory, &base)));
            files.extend(places.find(|file| host.is_file(file)));
        }
        next += 1;
    }
    files.extend(found.marked);
    Ok((found.scan, files))
}

fn form_of(source: &[u8], flags: &[Value]) -> Form {
    let stated = flags.iter().rfind(|flag| matches!(flag.keyword(), "-ffixed-form" | "-ffree-form"));
    let by_name =
        || FIXED_FORM_EXTENSIONS.iter().any(|known| path::extension(source).eq_ignore_ascii_case(known.as_bytes()));
    let width = match flags.iter().rev().find_map(|flag| flag.strip_prefix(b"-ffixed-line-length-")) {
        Some(width) => text::integer(width).filter(|&width| width > 0).map_or(usize::MAX, |width| width as usize),
        None => 72,
    };
    if stated.map_or_else(by_name, |flag| flag == "-ffixed-form") { Form::Fixed(width) } else { Form::Free }
}

#[derive(Default)]
struct Found {
    intrinsic: bool,
    scan: Scan,
    includes: Vec<Value>,
    /// The files that the preprocessor's line markers name.
    marked: OrderedSet<Value>,
    /// The statement so far, and the quote that is open in it.
    statement: Vec<u8>,
    quote: Option<u8>,
}

impl Found {
    fn read(&mut self, content: &[u8], form: Form) {
        let mut is_continued = false;
        for line in model::text::without_mark(content).lines() {
            if let Some(directive) = line.strip_prefix(b"#") {
                self.note_marker(directive);
                continue;
            }
            let Some((continues, code)) = code_of(line, form) else { continue };
            match (continues, is_continued) {
                (false, false) => self.end_statement(),
                (false, true) => self.statement.push(b' '),
                (true, _) => {}
            }
            self.add_code(code);
            match form {
                Form::Free => is_continued = self.statement.pop_if(|last| *last == b'&').is_some(),
                // A short line counts as filled with blanks.
                Form::Fixed(width) => self.statement.extend((line.trim_ascii_end().len() < width).then_some(b' ')),
            }
        }
        self.end_statement();
    }

    fn note_marker(&mut self, directive: &[u8]) {
        let name = directive.split_once_str("\"").and_then(|(_, rest)| Some(rest.rsplit_once_str("\"")?.0));
        self.marked.extend(name.map(|name| name.replace("\\\"", "\"").replace("\\\\", "\\").into()));
    }

    fn add_code(&mut self, code: &[u8]) {
        for &byte in code {
            match (byte, self.quote) {
                (b'!', None) => break,
                (b';', None) => {
                    self.end_statement();
                    continue;
                }
                (b'"' | b'\'', None) => self.quote = Some(byte),
                (_, Some(open)) if byte == open => self.quote = None,
                _ => {}
            }
            self.statement.push(byte);
        }
        self.statement.truncate(self.statement.trim_ascii_end().len());
    }

    fn end_statement(&mut self) {
        let statement = std::mem::take(&mut self.statement);
        self.quote = None;
        let statement = statement.trim_ascii_start().trim_start_with(|letter| letter.is_ascii_digit());
        let lower = statement.to_ascii_lowercase();
        let Scan { provides, requires } = &mut self.scan;
        match tokens(&lower).take(8).collect::<Vec<_>>()[..] {
            [b"module", name] => _ = provides.insert(name.into()),
            [b"submodule", b"(", root, b")", name] => {
                requires.insert(cat!(WHOLE_MODULE, root));
                provides.insert(cat!(root, "@", name));
            }
            [b"submodule", b"(", root, b":", parent, b")", name] => {
                requires.insert(cat!(root, "@", parent));
                provides.insert(cat!(root, "@", name));
            }
            [b"use", b",", b"intrinsic", ..] if !self.intrinsic => {}
            [b"use", b",", _, b":", b":", name, ..]
            | [b"use", b":", b":", name, ..]
            | [b"use", name]
            | [b"use", name, b",", ..] => {
                requires.insert(name.into());
            }
            [b"include", quote @ (b"\"" | b"'"), ..] => {
                self.includes.extend(statement.split_str(quote).nth(1).map(Value::new))
            }
            _ => {}
        }
    }
}

/// The code on a line that is no comment, and whether a mark joins it to the line before.
fn code_of(line: &[u8], form: Form) -> Option<(bool, &[u8])> {
    // After `!$` comes code that is compiled with OpenMP.
    let (continues, code) = match form {
        Form::Free => {
            let code = line.trim_ascii_start();
            let code = code.strip_prefix(b"!$ ").unwrap_or(code).trim_ascii_start();
            code.strip_prefix(b"&").map_or((false, code), |rest| (true, rest))
        }
        Form::Fixed(width) => match line {
            [b'c' | b'C' | b'*' | b'!', b'$', b' ', ..] => (false, line.get(6..)?),
            [b'c' | b'C' | b'*' | b'!', ..] => return None,
            _ => match line.iter().take(6).position(|&byte| byte == b'\t').map(|tab| &line[tab + 1..]) {
                Some([b'1'..=b'9', code @ ..]) => (true, code),
                Some(code) => (false, code),
                None if line.iter().take(5).any(|&byte| byte == b'!') => return None,
                None => (!matches!(line.get(5)?, b' ' | b'0'), line.get(6..line.len().min(width))?),
            },
        },
    };
    (continues || !matches!(code.trim_ascii_start(), [] | [b'!', ..])).then_some((continues, code))
}

/// Names, and single other characters.
fn tokens(statement: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_$".contains(byte);
    statement
        .chunk_by(move |left, right| is_in_name(left) && is_in_name(right))
        .filter(|token| !token[0].is_ascii_whitespace())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(source: &str, form: Form) -> [String; 3] {
        let mut found = Found::default();
        found.read(source.as_bytes(), form);
        let Scan { provides, requires } = found.scan;
        [Vec::from_iter(provides), Vec::from_iter(requires), found.includes]
            .map(|names| model::list::join(names).to_string())
    }

    #[test]
    fn free_form_has_comments_strings_and_continuations() {
        let source = "MODULE Own ! use no\r\n use A; use, non_intrinsic :: b, only: x\n use, intrinsic :: iso_c_binding\n\
                      use &\n ! between\n  c&\n &d\n print *, 'use no; use none'\n use = 1\n module procedure p\n\
                      !$ use omp\n include 'Some.inc'\nend module\nsubmodule (own:mid) leaf\n";
        assert_eq!(found(source, Form::Free), ["own;own@leaf", "a;b;cd;omp;own@mid", "Some.inc"]);
    }

    #[test]
    fn fixed_form_goes_by_columns() {
        let source = format!(
            "C     use no\n{:72}SEQ00010\n      USE\n     &  A\n\tuse b\n*     module no\n",
            "      MODULE OWN"
        );
        assert_eq!(found(&source, Form::Fixed(72)), ["own", "a;b", ""]);
    }
}
