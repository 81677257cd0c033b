//! `cmake_path`.

pub mod lexical;

use interpreter::prelude::*;

use super::forms::{Form, MANY, dispatch, form, keyword_errors, unknown_form};
use super::string::store;

pub const CMAKE_PATH: Builtin =
    Builtin::function("cmake_path", "Takes paths apart and puts them together.", cmake_path)
        .with_words(|| FORMS.iter().map(|form| form.name).collect());

const TWO: &str = "{} must be called with two arguments.";
const TWO_OR_THREE: &str = "{} must be called with two or three arguments.";
const THREE_OR_FOUR: &str = "{} must be called with three or four arguments.";

static FORMS: &[Form] = &[
    form("GET", 3..=MANY, "GET must be called with at least three arguments.", get),
    form("SET", 2..=3, TWO_OR_THREE, set),
    form("APPEND", 1..=MANY, "", append),
    form("APPEND_STRING", 1..=MANY, "", |cx, arguments| {
        change(cx, "", arguments, &[], MANY, |_, path, options| cat!(path, list::join_with(&options.inputs, "")))
    }),
    form("REMOVE_FILENAME", 1..=MANY, "", |cx, arguments| {
        change(cx, "REMOVE_FILENAME", arguments, &[], 0, |_, path, _| lexical::without_name(path).into())
    }),
    form("REPLACE_FILENAME", 1..=MANY, "", |cx, arguments| {
        change(cx, "REPLACE_FILENAME", arguments, &[], 1, |_, path, options| match path::name(path) {
            b"" => path.into(),
            _ => lexical::append(lexical::without_name(path), options.input()),
        })
    }),
    form("REMOVE_EXTENSION", 1..=MANY, "", |cx, arguments| {
        change(cx, "REMOVE_EXTENSION", arguments, &["LAST_ONLY"], 0, replace_extension)
    }),
    form("REPLACE_EXTENSION", 1..=MANY, "", |cx, arguments| {
        change(cx, "REPLACE_EXTENSION", arguments, &["LAST_ONLY"], 1, replace_extension)
    }),
    form("NORMAL_PATH", 1..=MANY, "", |cx, arguments| {
        change(cx, "NORMAL_PATH", arguments, &[], 0, |_, path, _| lexical::normal(path))
    }),
    form("RELATIVE_PATH", 1..=MANY, "", |cx, arguments| {
        change(cx, "RELATIVE_PATH", arguments, &["BASE_DIRECTORY"], 0, |cx, path, options| {
            lexical::relative(path, options.base(cx))
        })
    }),
    form("ABSOLUTE_PATH", 1..=MANY, "", |cx, arguments| {
        change(cx, "ABSOLUTE_PATH", arguments, &["BASE_DIRECTORY", "NORMALIZE"], 0, |cx, path, options| {
            let full = lexical::append(options.base(cx), path);
            options.normalized(&if lexical::is_absolute(path) { full } else { path::squeezed(&full) })
        })
    }),
    form("NATIVE_PATH", 2..=3, TWO_OR_THREE, |cx, arguments| {
        let (path, options) =
            (input(cx, &arguments[0])?, Options::read("NATIVE_PATH", &arguments[1..], &["NORMALIZE"], 1)?);
        store(cx, output(options.input())?, options.normalized(&path))
    }),
    form("CONVERT", 3..=4, THREE_OR_FOUR, convert),
    form("COMPARE", 4..=4, "COMPARE must be called with four arguments.", compare),
    form("IS_ABSOLUTE", 2..=2, TWO, |cx, arguments| test(cx, arguments, lexical::is_absolute)),
    form("IS_RELATIVE", 2..=2, TWO, |cx, arguments| test(cx, arguments, |path| !lexical::is_absolute(path))),
    form("IS_PREFIX", 3..=4, THREE_OR_FOUR, is_prefix),
    form("HASH", 2..=2, TWO, |cx, arguments| {
        let hash = lexical::hash(&lexical::normal(&input(cx, &arguments[0])?));
        store(cx, output(&arguments[1])?, format!("{hash:x}"))
    }),
];

fn cmake_path(cx: &mut Context, arguments: &[Value]) -> Result {
    let [name, _, ..] = arguments else { return Err(Error::usage("must be called with at least two arguments.")) };
    dispatch(FORMS, cx, arguments).unwrap_or_else(|| match name.strip_prefix(b"HAS_").and_then(component) {
        None => unknown_form(name),
        Some(_) if arguments.len() != 3 => Err(Error::usage(TWO.replace("{}", name.keyword()))),
        Some(part) => test(cx, &arguments[1..], |path| !part(path, true).is_empty()),
    })
}

/// Takes a part of a path; the flag is `LAST_ONLY`.
type Component = fn(&[u8], bool) -> &[u8];

fn component(name: &[u8]) -> Option<Component> {
    Some(match name {
        b"ROOT_NAME" => |_, _| b"",
        b"ROOT_DIRECTORY" | b"ROOT_PATH" => |path, _| lexical::root(path),
        b"FILENAME" => |path, _| path::name(path),
        b"EXTENSION" => lexical::extension,
        b"STEM" => lexical::stem,
        b"RELATIVE_PART" => |path, _| lexical::relative_part(path),
        b"PARENT_PATH" => |path, _| lexical::parent(path),
        _ => return None,
    })
}

/// The keywords of all forms.
#[derive(Arguments)]
struct Options {
    output_variable: Option<Value>,
    base_directory: Option<Value>,
    last_only: bool,
    normalize: bool,
    #[unparsed]
    inputs: Vec<Value>,
    #[missing]
    missing: Vec<Value>,
}

impl Options {
    /// Only `keywords` count as such, and at most `most` other arguments may come.
    fn read(form: &str, arguments: &[Value], keywords: &[&str], most: usize) -> Result<Options> {
        let options = Options::parse_only(arguments, keywords)?;
        let missing = options.missing.iter().map(|keyword| (keyword.clone(), "missing required value".into()));
        let unnamed = options.output_variable.as_ref().filter(|name| name.is_empty());
        keyword_errors(missing.chain(unnamed.map(|_| ("OUTPUT_VARIABLE".into(), "empty string not allowed".into()))))?;
        if options.inputs.len() > most {
            return Err(Error::usage(cat!(form, " called with unexpected arguments.")));
        }
        Ok(options)
    }

    fn input(&self) -> &Value {
        self.inputs.first().unwrap_or(Value::empty())
    }

    fn base<'a>(&'a self, cx: &'a Context) -> &'a Value {
        self.base_directory.as_ref().unwrap_or(&cx.directory().source_dir)
    }

    fn normalized(&self, path: &Value) -> Value {
        if self.normalize { lexical::normal(path) } else { path.clone() }
    }
}

fn input(cx: &mut Context, name: &Value) -> Result<Value> {
    cx.read_named(name).cloned().ok_or_else(|| Error::usage("undefined variable for input path."))
}

fn output(name: &Value) -> Result<&Value> {
    if name.is_empty() { Err(Error::usage("Invalid name for output variable.")) } else { Ok(name) }
}

fn target(name: &Value) -> Result<&Value> {
    if name.is_empty() { Err(Error::usage("Invalid name for path variable.")) } else { Ok(name) }
}

fn switch(cx: &mut Context, name: &Value, truth: bool) -> Result {
    store(cx, output(name)?, if truth { "ON" } else { "OFF" })
}

fn test(cx: &mut Context, arguments: &[Value], holds: impl FnOnce(&[u8]) -> bool) -> Result {
    let truth = holds(&input(cx, &arguments[0])?);
    switch(cx, &arguments[1], truth)
}

/// A form that changes a path in place, or into `OUTPUT_VARIABLE`.
fn change(
    cx: &mut Context,
    form: &str,
    arguments: &[Value],
    keywords: &[&str],
    most: usize,
    changed: fn(&Context, &[u8], &Options) -> Value,
) -> Result {
    let options = Options::read(form, &arguments[1..], &[keywords, &["OUTPUT_VARIABLE"]].concat(), most)?;
    let path = input(cx, &arguments[0])?;
    let path = changed(cx, &path, &options);
    store(cx, options.output_variable.as_ref().unwrap_or(&arguments[0]), path)
}

fn replace_extension(_: &Context, path: &[u8], options: &Options) -> Value {
    let extension = options.input();
    let dot = if extension.first().is_some_and(|&first| first != b'.') { "." } else { "" };
    cat!(lexical::without_extension(path, options.last_only), dot, extension)
}

fn get(cx: &mut Context, arguments: &[Value]) -> Result {
    let name = &arguments[1];
    let keywords = if name == "EXTENSION" || name == "STEM" { &["LAST_ONLY"][..] } else { &[] };
    let part = component(name).ok_or_else(|| Error::usage(cat!("GET called with an unknown action: ", name, ".")))?;
    let options = Options::read("GET", &arguments[2..], keywords, 1)?;
    let (out, path) = (output(options.input())?, input(cx, &arguments[0])?);
    store(cx, out, part(&path, options.last_only))
}

fn set(cx: &mut Context, arguments: &[Value]) -> Result {
    let (name, options) = (target(&arguments[0])?, Options::read("SET", &arguments[1..], &["NORMALIZE"], 1)?);
    let path = options.inputs.first().ok_or_else(|| Error::usage("SET called with unexpected arguments."))?;
    store(cx, name, path::squeezed(&options.normalized(path)))
}

fn append(cx: &mut Context, arguments: &[Value]) -> Result {
    let (name, options) = (target(&arguments[0])?, Options::read("", &arguments[1..], &["OUTPUT_VARIABLE"], MANY)?);
    let start = cx.read_named(name).cloned().unwrap_or_default();
    let path = options.inputs.iter().fold(start, |path, tail| lexical::append(&path, tail));
    store(cx, options.output_variable.as_ref().unwrap_or(name), path::squeezed(&path))
}

fn convert(cx: &mut Context, arguments: &[Value]) -> Result {
    let (paths, action) = (&arguments[0], &arguments[1]);
    if action != "TO_CMAKE_PATH_LIST" && action != "TO_NATIVE_PATH_LIST" {
        return Err(Error::usage(cat!("CONVERT called with an unknown action: ", action, ".")));
    }
    let (out, options) = (output(&arguments[2])?, Options::read("CONVERT", &arguments[3..], &["NORMALIZE"], 0)?);
    let converted = if action == "TO_CMAKE_PATH_LIST" {
        list::join(super::paths::split_search_path(paths).map(|path| path::squeezed(&options.normalized(&path.into()))))
    } else {
        list::join_with(paths.elements().map(|path| options.normalized(&path)), ":")
    };
    store(cx, out, converted)
}

fn compare(cx: &mut Context, arguments: &[Value]) -> Result {
    let operator = &arguments[1];
    if operator != "EQUAL" && operator != "NOT_EQUAL" {
        return Err(Error::usage(cat!("COMPARE called with an unknown comparison operator: ", operator, ".")));
    }
    let is_equal = path::squeezed(&arguments[0]) == path::squeezed(&arguments[2]);
    switch(cx, &arguments[3], is_equal == (operator == "EQUAL"))
}

fn is_prefix(cx: &mut Context, arguments: &[Value]) -> Result {
    let options = Options::read("IS_PREFIX", &arguments[1..], &["NORMALIZE"], 2)?;
    let [path, out] = &options.inputs[..] else {
        return Err(Error::usage("IS_PREFIX called with unexpected arguments."));
    };
    let prefix = input(cx, &arguments[0])?;
    switch(cx, out, lexical::is_prefix(&options.normalized(&prefix), &options.normalized(path)))
}
