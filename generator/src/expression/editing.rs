//! `$<LIST>` and `$<PATH>`, which are the `list()` and `cmake_path()` commands in another form.

use model::{Policies, Value, cat, list};

use super::Arity::AtLeast;
use super::{Function, Outcome, Scope};
use crate::session::locked;

/// Runs scripting commands for the generator, which cannot depend on them.
pub trait Commands: Sync {
    /// Calls a command while the variable `value` holds `value`, and returns that variable afterwards.
    fn edit(&self, policies: &Policies, command: &str, arguments: &[Value], value: &Value) -> Result<Value, Value>;
}

/// An operation: its name, the least and most parameters, and the command's arguments.
/// In those, `0`, `1`… are parameters, `n..` is all from one on, and `n;` the same taken as lists.
pub type Operation = (&'static str, usize, usize, &'static str);

pub const ANY: usize = usize::MAX;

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

pub const FUNCTIONS: &[Function] =
    &[("LIST", AtLeast(2), of_list), ("PATH", AtLeast(2), of_path), ("STRING", AtLeast(1), super::strings::of_string)];

pub fn edit(scope: &Scope, command: &str, arguments: &[Value], value: &Value) -> Outcome {
    scope.generator.commands.edit(&scope.generator.model[scope.directory].policies, command, arguments, value)
}

/// The arguments for an operation with `count` parameters. `label` is how errors name it.
pub fn find(label: &[u8], table: &[Operation], name: &Value, count: usize) -> Outcome<&'static str> {
    let &(_, least, most, arguments) =
        table.iter().find(|(known, ..)| name == known).ok_or_else(|| cat!(name, ": invalid option."))?;
    let (bound, number) = match () {
        () if (least..=most).contains(&count) => return Ok(arguments),
        () if least == most => ("requires exactly", least),
        () if count < least => ("requires at least", least),
        () => ("expects at most", most),
    };
    let number = ["no parameters", "one parameter", "two parameters", "three parameters", "four parameters"][number];
    Err(cat!("$<", label, "> expression ", bound, " ", number, "."))
}

pub fn arguments(template: &str, given: &[Value], option: Option<&Value>) -> Vec<Value> {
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

/// The options of `SORT`, each with its values.
const SORT_OPTIONS: [(&str, &[&str]); 3] = [
    ("COMPARE", &["STRING", "FILE_BASENAME", "NATURAL"]),
    ("CASE", &["SENSITIVE", "INSENSITIVE"]),
    ("ORDER", &["ASCENDING", "DESCENDING"]),
];

/// Each `NAME:value` as two words.
fn sort_options(options: &[Value]) -> Outcome<Vec<Value>> {
    let mut words = Vec::<Value>::new();
    for option in options {
        let (name, value) = option.keyword().split_once(':').unwrap_or_default();
        let problem = match SORT_OPTIONS.iter().find(|(known, _)| *known == name) {
            None => format!("option \"{option}\" is invalid."),
            Some(_) if words.iter().any(|word| word == name) => {
                format!("{name} option has been specified multiple times.")
            }
            Some((_, values)) if !values.contains(&value) => {
                format!("an invalid {name} option has been specified: \"{value}\".")
            }
            Some(_) => {
                words.extend([name.into(), value.into()]);
                continue;
            }
        };
        return Err(cat!("sub-command SORT, ", problem));
    }
    Ok(words)
}

fn of_list(scope: &Scope, given: &[Value]) -> Outcome {
    let (name, mut given) = (&given[0], given[1..].to_vec());
    let template = find(&cat!("LIST:", name), LIST, name, given.len())?;
    let selector = given.iter().skip(2).position(|word| word == "AT");
    match (name.keyword(), selector) {
        ("GET", _) if given[0].is_empty() => return Err("given empty list".into()),
        ("REMOVE_AT", _) if given[0].is_empty() => return Err(cat!("index: ", given[1], " out of range (0, 0)")),
        ("FILTER", _) if given[1] != "INCLUDE" && given[1] != "EXCLUDE" => {
            let advice = "\". It must be either INCLUDE or EXCLUDE.";
            return Err(cat!("sub-command FILTER does not recognize operator \"", given[1], advice));
        }
        ("FILTER", _) if locked(&scope.generator.patterns).get(&given[2]).is_err() => {
            return Err(cat!("sub-command FILTER, failed to compile regex \"", given[2], "\"."));
        }
        ("SORT", _) => {
            let options = sort_options(&given.split_off(1))?;
            given.extend(options);
        }
        ("TRANSFORM", Some(position)) => {
            for index in given.split_off(position + 3).iter().flat_map(Value::elements) {
                model::text::integer(&index)
                    .ok_or_else(|| cat!("sub-command TRANSFORM, selector AT: '", index, "': unexpected argument."))?;
                given.push(index);
            }
        }
        _ => {}
    }
    // An unknown action is reported as preformatted text.
    let indented = |problem: Value| if problem.ends_with(b"invalid action.") { cat!(" ", problem) } else { problem };
    edit(scope, "list", &arguments(template, &given, None), &given[0]).map_err(indented)
}

fn of_path(scope: &Scope, given: &[Value]) -> Outcome {
    let (name, given) = (&given[0], &given[1..]);
    let truth = |answer: Value| model::text::digit(model::text::is_on(&answer));
    if let Some(question) = PATH_QUESTIONS.into_iter().find(|question| name == question) {
        find(&cat!("PATH:", name), &[(question, 1, 1, "")], name, given.len())?;
        return edit(scope, "cmake_path", &[name.clone(), "value".into(), "value".into()], &given[0]).map(truth);
    }
    let takes_option = PATH.iter().any(|(known, .., template)| name == known && template.contains('?'));
    let option = given.first().filter(|first| takes_option && (*first == "LAST_ONLY" || *first == "NORMALIZE"));
    let mut given = given[usize::from(option.is_some())..].to_vec();
    let template =
        find(&list::join_with([&cat!("PATH:", name)].into_iter().chain(option), ","), PATH, name, given.len())?;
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
