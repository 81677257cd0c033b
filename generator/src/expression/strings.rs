//! `$<STRING>`, which is the `string()` command in another form.

use model::{Value, cat, list, text};

use super::editing::{ANY, Operation, arguments, edit, find};
use super::{Outcome, Scope};
use crate::session::locked;

/// An operation with no arguments here has options, which [`of_string`] reads.
const OPERATIONS: &[Operation] = &[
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
    ("STRIP", 2, 2, "STRIP 1 value"),
    ("QUOTE", 2, 2, "REGEX QUOTE value 1"),
    ("FIND", 2, 3, ""),
    ("MATCH", 2, 3, ""),
    ("REPLACE", 3, 4, ""),
    ("HASH", 2, 2, ""),
    ("TIMESTAMP", 0, 2, ""),
    ("RANDOM", 0, 3, ""),
    ("UUID", 2, 4, ""),
];

const ALGORITHMS: &str = "MD5;SHA1;SHA224;SHA256;SHA384;SHA512;SHA3_224;SHA3_256;SHA3_384;SHA3_512";

/// Whether an option has the second of its two values.
fn is_second(keyword: &str, value: &[u8], [first, second]: [&str; 2]) -> Outcome<bool> {
    let position = [first, second].iter().position(|known| known.as_bytes() == value);
    Ok(position
        .ok_or_else(|| cat!("Invalid value for '", keyword, ":' option. '", first, "' or '", second, "' expected."))?
        == 1)
}

/// The subject, what to look for in it, and whether the option that may come with them has its second value.
fn search(given: &[Value], keyword: &str, values: [&str; 2]) -> Outcome<([Value; 2], bool)> {
    let option =
        |word: &Value| word.strip_prefix(cat!(keyword, ":").bytes()).map(|value| is_second(keyword, value, values));
    let (wanted, choice) = match given {
        [_, left, right] => {
            let found =
                option(right).map(|choice| (left, choice)).or_else(|| option(left).map(|choice| (right, choice)));
            found.ok_or_else(|| cat!("Expected option '", keyword, ":' is missing."))?
        }
        _ => (&given[1], Ok(false)),
    };
    Ok(([given[0].clone(), wanted.clone()], choice?))
}

fn expect(word: &Value, allowed: &[&str]) -> Outcome<()> {
    let complaint = || cat!("'", word, "' is unexpected. '", list::join_with(allowed, "' or '"), "' expected.");
    if allowed.contains(&word.keyword()) { Ok(()) } else { Err(complaint()) }
}

/// The keywords and values of `string(RANDOM)` or `string(UUID)`.
fn named_options(given: &[Value], allowed: &[&str]) -> Outcome<Vec<Value>> {
    let mut words = Vec::new();
    for option in given {
        let parts = option.keyword().split_once(':').filter(|(keyword, _)| allowed.contains(keyword));
        let (keyword, value) = parts.ok_or_else(|| cat!(option, ": invalid parameter."))?;
        match keyword {
            "LENGTH" | "RANDOM_SEED" if text::integer(value.as_bytes()).is_none() => {
                return Err(cat!(option, ": invalid numeric value for '", keyword, ":' option."));
            }
            "NAMESPACE" if value.is_empty() => return Err("Invalid value for 'NAMESPACE:' option.".into()),
            "TYPE" => _ = is_second(keyword, value.as_bytes(), ["MD5", "SHA1"])?,
            "CASE" => {
                words.extend((!is_second(keyword, value.as_bytes(), ["UPPER", "LOWER"])?).then(|| "UPPER".into()));
                continue;
            }
            _ => {}
        }
        words.extend([keyword.into(), value.into()]);
    }
    Ok(words)
}

pub fn of_string(scope: &Scope, given: &[Value]) -> Outcome {
    let (name, given) = (&given[0], &given[1..]);
    if name.is_empty() {
        return Err("$<STRING> expression requires at least one parameter.".into());
    }
    let template = find(&cat!("STRING:", name), OPERATIONS, name, given.len())?;
    let with = |template: &str, given: &[Value]| arguments(template, given, None);
    let check_pattern = |pattern: &Value| {
        locked(&scope.generator.patterns)
            .get(pattern)
            .map(drop)
            .map_err(|_| cat!("Failed to compile regex \"", pattern, "\""))
    };
    let arguments = match name.keyword() {
        "SUBSTRING" => match given[1..].iter().find(|index| text::integer(index).is_none()) {
            Some(index) => return Err(cat!("index: \"", index, "\" is not a valid index")),
            None => with(template, given),
        },
        "STRIP" => expect(&given[0], &["SPACES"]).map(|()| with(template, given))?,
        "QUOTE" => expect(&given[0], &["REGEX"]).map(|()| with(template, given))?,
        "FIND" => match search(given, "FROM", ["BEGIN", "END"])? {
            (operands, true) => with("FIND 0 1 value REVERSE", &operands),
            (operands, false) => with("FIND 0 1 value", &operands),
        },
        "MATCH" => {
            let (operands, finds_all) = search(given, "SEEK", ["ONCE", "ALL"])?;
            check_pattern(&operands[1])?;
            with(if finds_all { "REGEX MATCHALL 1 value 0" } else { "REGEX MATCH 1 value 0" }, &operands)
        }
        "REPLACE" if given.len() == 3 => with("REPLACE 1 2 value 0", given),
        "REPLACE" if given[0] == "REGEX" => {
            check_pattern(&given[2]).map(|()| with("REGEX REPLACE 2 3 value 1", given))?
        }
        "REPLACE" => expect(&given[0], &["STRING", "REGEX"]).map(|()| with("REPLACE 2 3 value 1", given))?,
        "HASH" => match given[1].strip_prefix(b"ALGORITHM:") {
            None => return Err(cat!(given[1], ": invalid parameter. Option 'ALGORITHM:' expected.")),
            Some([]) => return Err("Missing value for 'ALGORITHM:' option.".into()),
            Some(algorithm) if Value::constant(ALGORITHMS).has_element(algorithm) => {
                vec![algorithm.into(), "value".into(), given[0].clone()]
            }
            Some(algorithm) => return Err(cat!(algorithm, ": invalid hash algorithm.")),
        },
        "TIMESTAMP" => {
            let (zone, format): (Vec<_>, Vec<_>) = given.iter().cloned().partition(|word| word == "UTC");
            if format.len() > 1 {
                return Err("'UTC' option is expected.".into());
            }
            [with("TIMESTAMP value", given), format, zone].concat()
        }
        "RANDOM" => {
            [with("RANDOM", given), named_options(given, &["LENGTH", "ALPHABET", "RANDOM_SEED"])?, with("value", given)]
                .concat()
        }
        "UUID" => [with("UUID value", given), named_options(given, &["NAMESPACE", "NAME", "TYPE", "CASE"])?].concat(),
        _ => with(template, given),
    };
    edit(scope, "string", &arguments, given.first().unwrap_or(Value::empty()))
}
