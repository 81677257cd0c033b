//! What a command writes and reads, as far as its text tells.

use interpreter::{Code, Context};
use model::{ByteSlice, Value, path};

/// No name, path or expression that is looked up is longer.
const LONGEST_TEXT: usize = 1 << 20;

/// Which of a command's arguments name something.
#[derive(Clone, Copy)]
enum Where {
    At(usize),
    Last,
    /// The one that follows any of these keywords.
    After(&'static str),
    /// Every other one after this keyword.
    Keys(&'static str),
    /// Any that is a plain name.
    Anywhere,
    Nowhere,
}
use Where::*;

/// A command, its sub-commands and its arguments. A `*` starts or ends a name, and the first row that fits counts.
type Row = (&'static str, &'static str, Where);

#[rustfmt::skip]
const VARIABLES_WRITTEN: &[Row] = &[
    ("set", "", At(0)), ("unset", "", At(0)), ("option", "", At(0)), ("math", "", At(1)), ("separate_arguments", "", At(0)),
    ("list", "LENGTH GET JOIN SUBLIST FIND", Last), ("list", "", At(1)),
    ("string", "APPEND PREPEND CONCAT", At(1)), ("string", "", Anywhere),
    ("file", "WRITE APPEND", Nowhere), ("file", "", Anywhere),
    ("execute_process", "", After("RESULT_VARIABLE RESULTS_VARIABLE OUTPUT_VARIABLE ERROR_VARIABLE")),
    ("find_package", "", Nowhere), ("find_*", "", At(0)), ("get_*", "", At(0)),
    ("check_*", "", Anywhere), ("try_*", "", Anywhere), ("cmake_path", "", Anywhere),
    ("cmake_host_system_information", "", After("RESULT")), ("cmake_dependent_option", "", At(0)),
];

/// Targets, properties and files.
#[rustfmt::skip]
const OTHERS_WRITTEN: &[Row] = &[
    ("add_library", "", At(0)), ("add_executable", "", At(0)), ("add_custom_target", "", At(0)),
    ("set_property", "", After("PROPERTY")), ("*_properties", "", Keys("PROPERTIES")),
    ("file", "WRITE APPEND TOUCH", At(1)), ("file", "DOWNLOAD", At(2)), ("configure_file", "", At(1)),
    ("execute_process", "", After("OUTPUT_FILE ERROR_FILE")),
];

#[rustfmt::skip]
const OTHERS_READ: &[Row] = &[
    ("if", "", After("TARGET EXISTS")), ("elseif", "", After("TARGET EXISTS")),
    ("get_property", "", After("PROPERTY")), ("*_property", "", Last),
    ("file", "READ STRINGS", At(1)), ("include", "", At(0)),
];

/// Whether a command has one of these names, which are separated by spaces.
pub fn is_among(name: &[u8], names: &str) -> bool {
    let is = |part: Option<&[u8]>, wanted: &str| part.is_some_and(|part| part.eq_ignore_ascii_case(wanted.as_bytes()));
    names.split(' ').any(|known| match (known.strip_suffix('*'), known.strip_prefix('*')) {
        (Some(start), _) => is(name.get(..start.len()), start),
        (_, Some(end)) => is(name.get(name.len().saturating_sub(end.len())..), end),
        _ => is(Some(name), known),
    })
}

fn is_keyword(word: &[u8], keywords: &str) -> bool {
    keywords.split(' ').any(|keyword| keyword.as_bytes() == word)
}

/// An argument with the present values of the variables in it. Nothing counts as read.
pub fn expanded(cx: &Context, code: &Code, word: &[u8]) -> Value {
    substituted(code.file(), word, |name| cx.get(name).cloned())
}

/// Text of a file with each `${name}` replaced.
pub fn substituted(file: &[u8], text: &[u8], value_of: impl Fn(&[u8]) -> Option<Value>) -> Value {
    let (mut out, mut starts) = (Vec::new(), Vec::new());
    for &byte in text {
        match starts.pop_if(|_| byte == b'}') {
            Some(start) => {
                let reference = out.split_off(start);
                match &reference[2..] {
                    b"CMAKE_CURRENT_LIST_DIR" => out.extend(path::parent(file)),
                    name => out.extend(value_of(name).unwrap_or_default().bytes()),
                }
            }
            None if byte == b'{' && out.ends_with(b"$") => {
                starts.push(out.len() - 1);
                out.push(byte);
            }
            None => out.push(byte),
        }
        if out.len() > LONGEST_TEXT {
            return Value::EMPTY;
        }
    }
    out.into()
}

pub fn plain_names<'a>(words: &[&'a [u8]]) -> Vec<&'a [u8]> {
    words.iter().copied().filter(|word| word.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')).collect()
}

fn named<'a>(table: &[Row], name: &[u8], words: &[&'a [u8]]) -> Vec<&'a [u8]> {
    let is_form = |forms: &str| forms.is_empty() || words.first().is_some_and(|first| is_keyword(first, forms));
    match table.iter().find(|(command, forms, _)| is_among(name, command) && is_form(forms)).map(|row| row.2) {
        None | Some(Nowhere) => Vec::new(),
        Some(At(position)) => words.get(position).into_iter().copied().collect(),
        Some(Last) => words.last().into_iter().copied().collect(),
        Some(After(keywords)) => words.windows(2).filter(|it| is_keyword(it[0], keywords)).map(|it| it[1]).collect(),
        Some(Keys(keyword)) => {
            words.iter().copied().skip_while(|word| !is_keyword(word, keyword)).skip(1).step_by(2).collect()
        }
        Some(Anywhere) => plain_names(words),
    }
}

pub fn variables_written<'a>(name: &[u8], words: &[&'a [u8]]) -> Vec<&'a [u8]> {
    named(VARIABLES_WRITTEN, name, words)
}

/// The targets, properties, files and environment variables.
pub fn others_written<'a>(name: &[u8], words: &[&'a [u8]]) -> Vec<&'a [u8]> {
    let environment = words.first().filter(|word| word.starts_with(b"ENV{") && is_among(name, "set unset"));
    environment.map_or_else(|| named(OTHERS_WRITTEN, name, words), |word| vec![word])
}

pub fn others_read<'a>(name: &[u8], words: &[&'a [u8]]) -> Vec<&'a [u8]> {
    let reference = |word: &'a [u8], at: usize| word.get(at + 1..=at + word[at..].find_byte(b'}')?);
    let references = words.iter().flat_map(|word| word.find_iter("$ENV{").filter_map(|at| reference(word, at)));
    references.chain(named(OTHERS_READ, name, words)).collect()
}
