//! Puts variables into templates: `configure_file`, `file(CONFIGURE)` and `string(CONFIGURE)`.

use interpreter::prelude::*;
use interpreter::template::{Domain, is_name_byte};
use model::{Category, Diagnostic};

use super::file::permissions;
use super::forms::{reason, require_values};
use super::paths::{check_writable, collapse};

pub const CONFIGURE_FILE: Builtin = Builtin::of::<ConfigureFile>("configure_file");

#[derive(Clone, Copy, Debug, Default)]
pub struct Substitution {
    /// Leaves `${name}` alone.
    pub at_only: bool,
    pub escape_quotes: bool,
}

impl Substitution {
    /// The text with its `#cmakedefine` lines decided and its references replaced.
    pub fn apply(self, cx: &mut Context, template: &[u8]) -> Result<Value> {
        let mut out = Vec::with_capacity(template.len());
        self.write(cx, template, &mut out)?;
        Ok(out.into())
    }

    /// Like [`Substitution::apply`], one line at a time, each ended by `newline`.
    pub fn apply_to_lines(self, cx: &mut Context, template: &[u8], newline: &str) -> Result<Vec<u8>> {
        let mut out = Vec::with_capacity(template.len());
        for line in template.lines_with_terminator() {
            let line = line.strip_suffix(b"\n").unwrap_or(line);
            self.write(cx, line.strip_suffix(b"\r").unwrap_or(line), &mut out)?;
            put!(out, newline);
        }
        Ok(out)
    }

    fn write(self, cx: &mut Context, template: &[u8], out: &mut Vec<u8>) -> Result {
        let mut decided = Vec::new();
        let mut text = template;
        if template.contains(&b'#') && template.contains_str("cmakedefine") {
            template.lines_with_terminator().for_each(|line| decide_definition(cx, line, &mut decided));
            text = &decided;
        }
        let expanded = self.expand(cx, text, out);
        limits::check_length(out.len())?;
        expanded.map_err(|problem| {
            let place = cx.backtrace().top().cloned().unwrap_or_default();
            let lead = cat!("Syntax error in cmake code at\n  ", place.file, ":", place.line);
            Error::message(cat!(lead, "\nwhen parsing string\n  ", text, "\n", problem)).fatal()
        })
    }

    fn expand(self, cx: &mut Context, mut rest: &[u8], out: &mut Vec<u8>) -> std::result::Result<(), Value> {
        // Each unclosed reference, and where its name starts in `out`.
        let mut open: Vec<(Domain, usize)> = Vec::new();
        while out.len() < limits::LONGEST_VALUE {
            let plain = match open.last() {
                Some(_) => rest.iter().position(|&byte| !is_name_byte(byte)),
                None if self.at_only => memchr::memchr(b'@', rest),
                None => memchr::memchr2(b'@', b'$', rest),
            };
            let (text, special) = rest.split_at(plain.unwrap_or(rest.len()));
            out.extend_from_slice(text);
            let Some((&byte, after)) = special.split_first() else { break };
            rest = after;
            let (word, after) = rest.split_at(rest.iter().take_while(|&&byte| is_name_byte(byte)).count());
            match (byte, after, open.last()) {
                (b'@', [b'@', after @ ..], _) if !word.is_empty() => {
                    self.insert(cx, Domain::Variable, word, out);
                    rest = after;
                }
                (b'$', [b'{', after @ ..], _) => {
                    open.push((Domain::parse(word)?, out.len()));
                    rest = after;
                }
                (b'}', _, Some(&(domain, start))) => {
                    open.pop();
                    let name = out.split_off(start);
                    self.insert(cx, domain, &name, out);
                }
                (b'$' | b'\\' | b'\n', ..) | (.., None) => out.push(byte),
                (.., Some(&(_, start))) => {
                    return Err(cat!("Invalid character ('", [byte], "') in a variable name: '", out[start..], "'"));
                }
            }
        }
        if open.is_empty() { Ok(()) } else { Err("There is an unterminated variable reference.".into()) }
    }

    fn insert(self, cx: &mut Context, domain: Domain, name: &[u8], out: &mut Vec<u8>) {
        if domain == Domain::Variable && name == b"CMAKE_CURRENT_LIST_LINE" {
            return put!(*out, cx.backtrace().top().map_or(0, |place| place.line));
        }
        match cx.look_up(domain, name) {
            Some(value) if self.escape_quotes => put!(*out, value.replace("\"", "\\\"")),
            Some(value) => put!(*out, value),
            None => {}
        }
    }
}

fn decide_definition(cx: &mut Context, line: &[u8], out: &mut Vec<u8>) {
    let (line, newline) = line.split_at(line.len() - usize::from(line.ends_with(b"\n")));
    let found = ["cmakedefine", "cmakedefine01"].into_iter().find_map(|word| Some((word, find_directive(line, word)?)));
    let Some((word, (lead, name))) = found else { return put!(*out, line, newline) };
    let is_on = cx.read_named(name).is_some_and(|value| !text::is_off(value));
    let defined = line.replace(cat!(lead, word), cat!(lead, "define"));
    match (word, is_on) {
        ("cmakedefine", true) => put!(*out, defined, newline),
        ("cmakedefine", false) => put!(*out, "/* #undef ", name, " */", newline),
        _ => put!(*out, defined, " ", text::digit(is_on), newline),
    }
}

/// The `#` with its indentation, and the name that follows the directive.
fn find_directive<'a>(line: &'a [u8], word: &str) -> Option<(&'a [u8], &'a [u8])> {
    let blanks = |text: &[u8]| text.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    memchr::memchr_iter(b'#', line).find_map(|at| {
        let (lead, rest) = line[at..].split_at(1 + blanks(&line[at + 1..]));
        let rest = rest.strip_prefix(word.as_bytes()).filter(|rest| blanks(rest) > 0)?;
        let rest = &rest[blanks(rest)..];
        Some((lead, &rest[..rest.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_').count()]))
    })
}

/// What ends a line under `NEWLINE_STYLE`. The error starts with `lead`.
pub fn newline(style: Option<&Value>, lead: &str) -> Result<Option<&'static str>> {
    let problem = match style.map(Value::bytes) {
        None => return Ok(None),
        Some(b"LF" | b"UNIX") => return Ok(Some("\n")),
        Some(b"CRLF" | b"DOS" | b"WIN32") => return Ok(Some("\r\n")),
        Some(b"") => "must set a style: LF, CRLF, UNIX, DOS, or WIN32",
        Some(_) => "sets an unknown style, only LF, CRLF, UNIX, DOS, and WIN32 are supported",
    };
    Err(Error::usage(cat!(lead, "NEWLINE_STYLE ", problem)))
}

/// Writes a file that configuring produces, unless it already has this content.
pub fn write_output(cx: &mut Context, file: &Value, content: &[u8], mode: Option<u32>) -> Result {
    cx.directory_mut().outputs.insert(file.clone());
    let failed = |error| Error::usage(cat!("could not write\n  ", file, "\nbecause: ", reason(&error)));
    cx.host.update(file, content, mode).map(drop).map_err(failed)
}

/// Copies a file, and replaces its references to variables.
#[derive(Arguments)]
#[arguments(too_few = "called with incorrect number of arguments, expected 2")]
struct ConfigureFile {
    #[positional]
    input: Value,
    #[positional]
    output: Value,
    copyonly: bool,
    escape_quotes: bool,
    #[keyword("@ONLY")]
    at_only: bool,
    #[keyword("IMMEDIATE")]
    _obsolete: bool,
    newline_style: Option<Value>,
    no_source_permissions: bool,
    use_source_permissions: bool,
    file_permissions: Option<Vec<Value>>,
    #[unparsed]
    unknown: Vec<Value>,
}

impl Command for ConfigureFile {
    fn run(self, cx: &mut Context) -> Result {
        let input = collapse(cx, &self.input, &cx.directory().source_dir);
        if cx.host.is_directory(&input) {
            return Err(Error::usage(cat!("input location\n  ", input, "\nis a directory but a file was expected.")));
        }
        let mut output = collapse(cx, &self.output, &cx.directory().binary_dir);
        if cx.host.is_directory(&output) {
            output = path::join(&output, path::name(&input));
        }
        check_writable(cx, &output, || cat!("attempted to configure a file: ", output, " into a source directory."))?;
        let newline = newline(self.newline_style.as_ref(), "")?;
        if self.copyonly && newline.is_some() {
            return Err(Error::usage("COPYONLY could not be used in combination with NEWLINE_STYLE"));
        }
        let mode = self.mode()?;
        if !self.unknown.is_empty() {
            let unknown = list::join_with(&self.unknown, "\n ");
            cx.warn_about(Category::Author, cat!("configure_file called with unknown argument(s):\n ", unknown, "\n"));
        }
        let source = cx.host.metadata(&input).and_then(|metadata| Ok((metadata.mode, cx.host.read(&input)?)));
        let (source_mode, mut content) = source.map_err(|_| {
            cx.report(Diagnostic::bare_error(cat!("File ", input, " does not exist.")));
            Error::usage("Problem configuring file")
        })?;
        cx.directory_mut().inputs.insert(input.clone());
        if !self.copyonly {
            if text::is_wide(&content) {
                return Err(Error::message(cat!("File starts with a Byte-Order-Mark that is not UTF-8:\n  ", input)));
            }
            let substitution = Substitution { at_only: self.at_only, escape_quotes: self.escape_quotes };
            content = substitution.apply_to_lines(cx, &content, newline.unwrap_or("\n"))?;
        }
        write_output(cx, &output, &content, Some(mode.unwrap_or(source_mode)))
    }
}

impl ConfigureFile {
    /// `None` takes the input's.
    fn mode(&self) -> Result<Option<u32>> {
        let (no_source, use_source) = (self.no_source_permissions, self.use_source_permissions);
        permissions::choose(no_source, use_source, self.file_permissions.as_deref()).map_err(Error::usage)
    }
}

/// Writes a file from a template that is given as text.
#[derive(Arguments)]
#[arguments(unknown = "CONFIGURE Unrecognized argument: \"{}\"")]
pub struct FileConfigure {
    output: Option<Value>,
    content: Option<Value>,
    escape_quotes: bool,
    #[keyword("@ONLY")]
    at_only: bool,
    newline_style: Option<Value>,
    #[missing]
    missing: Vec<Value>,
}

impl Command for FileConfigure {
    fn run(mut self, cx: &mut Context) -> Result {
        self.missing.retain(|keyword| keyword != "NEWLINE_STYLE");
        require_values(&self.missing).map_err(Error::fatal)?;
        let mandatory = |keyword: &str| Error::usage(cat!("CONFIGURE ", keyword, " option is mandatory.")).fatal();
        let output = self.output.ok_or_else(|| mandatory("OUTPUT"))?;
        let template = self.content.ok_or_else(|| mandatory("CONTENT"))?;
        let newline = newline(self.newline_style.as_ref(), "CONFIGURE ")?;
        let output = collapse(cx, &output, &cx.directory().binary_dir);
        if let Some(at) = output.find_byteset("<>") {
            let text = cat!(
                "CONFIGURE called with OUTPUT containing a \"",
                [output[at]],
                "\".  This character is not allowed."
            );
            return Err(Error::usage(text));
        }
        check_writable(cx, &output, || cat!("attempted to write a file: ", output, " into a source directory."))?;
        let substitution = Substitution { at_only: self.at_only, escape_quotes: self.escape_quotes };
        let mut content = substitution.apply_to_lines(cx, &template, newline.unwrap_or("\n"))?;
        if newline.is_none() && !template.ends_with(b"\n") {
            content.pop();
        }
        write_output(cx, &output, &content, None)
    }
}
