//! `$<LIST>`, `$<PATH>` and `$<STRING>`, which are the `list()`, `cmake_path()` and `string()` commands in another form.

use model::{ByteSlice, Policies, Value, cat, list};

use super::Arity::AtLeast;
use super::{Function, Outcome, Scope};

/// Runs scripting commands for the generator, which cannot depend on them.
pub trait Commands: Sync {
    /// Calls a command while the variable `value` holds `value`, and returns that variable afterwards.
    fn edit(&self, policies: &Policies, command: &str, arguments: &[Value], value: &Value) -> Result<Value, Value>;
}

/// An operation: its name, the least and most parameters, and the command's arguments.
/// In those, `0`, `1`… are parameters, `n..` is all from one on, and `n;` the same taken as lists.
type Operation = (&'static str, usize, usize, &'static str);

const ANY: usize = usize::MAX;

const LIST: &[Operation] = &[
    ("LENGTH", 1, 1, "LENGTH value value"),
    ("GET", 2, ANY, "GET value 1; value"),
    ("SUBLIST", 3, 3, "SUBLIST value 1 2 value"),
    ("FIND", 2, 2, "FIND value 1 value"),
    ("JOIN", 2, 2, "JOIN value 1 value"),
    ("APPEND", 2, ANY, "APPEND value 1.."),
    ("PREPEND", 2, ANY, "PREPEND value 1.."),
    ("INSERT", 3, ANY, "INSERT value 1.."),
    ("POP_BACK", 1, 1, "POP_BACK value"),
    ("POP_FRONT", 1, 1, "POP_FRONT value"),
    ("REMOVE_ITEM", 2, ANY, "REMOVE_ITEM value 1;"),
    ("REMOVE_AT", 2, ANY, "REMOVE_AT value 1;"),
    ("REMOVE_DUPLICATES", 1, 1, "REMOVE_DUPLICATES value"),
    ("FILTER", 3, 3, "FILTER value 1 REGEX 2"),
    ("TRANSFORM", 2, ANY, "TRANSFORM value 1.."),
    ("REVERSE", 1, 1, "REVERSE value"),
    ("SORT", 1, ANY, "SORT value 1.."),
];

/// `?` stands for the option that may come before the path.
const PATH: &[Operation] = &[
    ("GET_ROOT_NAME", 1, 1, "GET value ROOT_NAME value"),
    ("GET_ROOT_DIRECTORY", 1, 1, "GET value ROOT_DIRECTORY value"),
    ("GET_ROOT_PATH", 1, 1, "GET value ROOT_PATH value"),
    ("GET_FILENAME", 1, 1, "GET value FILENAME value"),
    ("GET_EXTENSION", 1, 1, "GET value EXTENSION ? value"),
    ("GET_STEM", 1, 1, "GET value STEM ? value"),
    ("GET_RELATIVE_PART", 1, 1, "GET value RELATIVE_PART value"),
    ("GET_PARENT_PATH", 1, 1, "GET value PARENT_PATH value"),
    ("IS_PREFIX", 2, 2, "IS_PREFIX value 1 ? value"),
    ("CMAKE_PATH", 1, 1, "SET value ? 0"),
    ("NATIVE_PATH", 1, 1, "NATIVE_PATH value ? value"),
    ("APPEND", 1, ANY, "APPEND value 1.."),
    ("REMOVE_FILENAME", 1, 1, "REMOVE_FILENAME value"),
    ("REPLACE_FILENAME", 2, 2, "REPLACE_FILENAME value 1"),
    ("REMOVE_EXTENSION", 1, 1, "REMOVE_EXTENSION value ?"),
    ("REPLACE_EXTENSION", 2, 2, "REPLACE_EXTENSION value ? 1"),
    ("NORMAL_PATH", 1, 1, "NORMAL_PATH value"),
    ("RELATIVE_PATH", 2, 2, "RELATIVE_PATH value BASE_DIRECTORY 1"),
    ("ABSOLUTE_PATH", 2, 2, "ABSOLUTE_PATH value BASE_DIRECTORY 1 ?"),
];
const PATH_QUESTIONS: [&str; 10] = [
    "HAS_ROOT_NAME",
    "HAS_ROOT_DIRECTORY",
    "HAS_ROOT_PATH",
    "HAS_FILENAME",
    "HAS_EXTENSION",
    "HAS_STEM",
    "HAS_RELATIVE_PART",
    "HAS_PARENT_PATH",
    "IS_ABSOLUTE",
    "IS_RELATIVE",
];

const STRING: &[Operation] = &[
    ("LENGTH", 1, 1, "LENGTH 0 value"),
    ("SUBSTRING", 3, 3, "SUBSTRING 0 1 2 value"),
    ("JOIN", 2, ANY, "JOIN 0 value 1.."),
    ("ASCII", 1, ANY, "ASCII 0.. value"),
    ("APPEND", 2, ANY, "APPEND value 1.."),
    ("PREPEND", 2, ANY, "PREPEND value 1.."),
    ("TOLOWER", 1, 1, "TOLOWER 0 value"),
    ("TOUPPER", 1, 1, "TOUPPER 0 value"),
    ("HEX", 1, 1, "HEX 0 value"),
    ("MAKE_C_IDENTIFIER", 1, 1, "MAKE_C_IDENTIFIER 0 value"),
];

pub const FUNCTIONS: &[Function] =
    &[("LIST", AtLeast(2), of_list), ("PATH", AtLeast(2), of_path), ("STRING", AtLeast(1), of_string)];

fn edit(scope: &Scope, command: &str, arguments: &[Value], value: &Value) -> Outcome {
    scope.generator.commands.edit(&scope.generator.model[scope.directory].policies, command, arguments, value)
}

fn find(family: &str, table: &[Operation], name: &Value, count: usize) -> Outcome<&'static str> {
    let &(_, least, most, arguments) =
        table.iter().find(|(known, ..)| name == known).ok_or_else(|| cat!(name, ": invalid option."))?;
    if (least..=most).contains(&count) {
        return Ok(arguments);
    }
    let number = ["no parameters", "one parameter", "two parameters", "three parameters"][least];
    Err(cat!(
        "$<",
        family,
        ":",
        name,
        "> expression requires ",
        if least == most { "exactly " } else { "at least " },
        number,
        "."
    ))
}

fn arguments(template: &str, given: &[Value], option: Option<&Value>) -> Vec<Value> {
    let mut words = Vec::new();
    for word in template.split(' ') {
        match (word.as_bytes()[0], &word[1..]) {
            (b'?', _) => words.extend(option.cloned()),
            (digit @ b'0'..=b'9', how) => {
                let rest = &given[usize::from(digit - b'0')..];
                match how {
                    ";" => words.extend(rest.iter().flat_map(Value::all_elements)),
                    ".." => words.extend_from_slice(rest),
                    _ => words.push(rest[0].clone()),
                }
            }
            _ => words.push(word.into()),
        }
    }
    words
}

/// `NAME:value` as two words.
fn pairs(options: &[Value]) -> Vec<Value> {
    options.iter().flat_map(|option| option.splitn_str(2, ":").map(Value::new)).collect()
}

fn of_list(scope: &Scope, given: &[Value]) -> Outcome {
    let (name, mut given) = (&given[0], given[1..].to_vec());
    let template = find("LIST", LIST, name, given.len())?;
    if name == "SORT" {
        let options = pairs(&given.split_off(1));
        given.extend(options);
    } else if let Some(position) = given.iter().skip(2).position(|word| word == "AT").filter(|_| name == "TRANSFORM") {
        let indices = given.split_off(position + 3);
        given.extend(indices.iter().flat_map(Value::elements));
    }
    edit(scope, "list", &arguments(template, &given, None), &given[0])
}

fn of_path(scope: &Scope, given: &[Value]) -> Outcome {
    let (name, given) = (&given[0], &given[1..]);
    let truth = |answer: Value| model::text::digit(model::text::is_on(&answer));
    if let Some(question) = PATH_QUESTIONS.into_iter().find(|question| name == question) {
        find("PATH", &[(question, 1, 1, "")], name, given.len())?;
        return edit(scope, "cmake_path", &[name.clone(), "value".into(), "value".into()], &given[0]).map(truth);
    }
    let takes_option = PATH.iter().any(|(known, .., template)| name == known && template.contains('?'));
    let option = given.first().filter(|first| takes_option && (*first == "LAST_ONLY" || *first == "NORMALIZE"));
    let mut given = given[usize::from(option.is_some())..].to_vec();
    let template = find("PATH", PATH, name, given.len())?;
    if name == "IS_PREFIX" {
        return edit(scope, "cmake_path", &arguments(template, &given, option), &given[0]).map(truth);
    }
    let paths: Vec<_> = given[0].elements().chain(given[0].is_empty().then_some(Value::EMPTY)).collect();
    let each = |path: Value| {
        given[0] = path;
        edit(scope, "cmake_path", &arguments(template, &given, option), &given[0])
    };
    paths.into_iter().map(each).collect::<Outcome<Vec<_>>>().map(list::join)
}

fn of_string(scope: &Scope, given: &[Value]) -> Outcome {
    let (name, given) = (&given[0], &given[1..]);
    let words: Vec<_> = given.iter().map(Value::keyword).collect();
    let with = |template: &str| arguments(template, given, None);
    let arguments = match (name.keyword(), &words[..]) {
        ("FIND", [_, _]) => with("FIND 0 1 value"),
        ("FIND", [_, "FROM:BEGIN", _]) => with("FIND 0 2 value"),
        ("FIND", [_, "FROM:END", _]) => with("FIND 0 2 value REVERSE"),
        ("MATCH", [_, _]) => with("REGEX MATCH 1 value 0"),
        ("MATCH", [_, "SEEK:ONCE", _]) => with("REGEX MATCH 2 value 0"),
        ("MATCH", [_, "SEEK:ALL", _]) => with("REGEX MATCHALL 2 value 0"),
        ("REPLACE", [_, _, _]) => with("REPLACE 1 2 value 0"),
        ("REPLACE", ["STRING", _, _, _]) => with("REPLACE 2 3 value 1"),
        ("REPLACE", ["REGEX", _, _, _]) => with("REGEX REPLACE 2 3 value 1"),
        ("STRIP", ["SPACES", _]) => with("STRIP 1 value"),
        ("QUOTE", ["REGEX", _]) => with("REGEX QUOTE value 1"),
        ("HASH", [_, algorithm]) if algorithm.starts_with("ALGORITHM:") => {
            [&pairs(&given[1..])[1..], &with("value 0")].concat()
        }
        ("TIMESTAMP", _) => {
            let (zone, format): (Vec<_>, Vec<_>) = given.iter().cloned().partition(|word| word == "UTC");
            [with("TIMESTAMP value"), format, zone].concat()
        }
        ("RANDOM", _) => [with("RANDOM"), pairs(given), with("value")].concat(),
        ("UUID", _) => {
            let (case, options): (Vec<_>, Vec<_>) = given.iter().cloned().partition(|word| word.starts_with(b"CASE:"));
            [
                with("UUID value"),
                pairs(&options),
                case.iter().filter(|case| *case == "CASE:UPPER").map(|_| "UPPER".into()).collect(),
            ]
            .concat()
        }
        ("FIND" | "MATCH" | "REPLACE" | "STRIP" | "QUOTE" | "HASH", _) => {
            return Err(cat!("$<STRING:", name, "> expression has invalid parameters."));
        }
        _ => with(find("STRING", STRING, name, given.len())?),
    };
    edit(scope, "string", &arguments, given.first().unwrap_or(Value::empty()))
}
