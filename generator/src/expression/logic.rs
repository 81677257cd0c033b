//! Expressions that depend on nothing but their parameters.

use std::cmp::Ordering;

use interpreter::limits;
use model::text::{self, compare_versions};
use model::{OrderedSet, Value, cat, list, path};

use super::Arity::{EndingInText, Exactly};
use super::syntax::{Call, Node};
use super::{Arity, Function, Outcome, Scope, answer, check_count};
use crate::session::locked;

/// The expressions that leave some parameters unevaluated.
pub fn short_circuit(scope: &Scope, name: &str, call: &Call) -> Option<Outcome> {
    let count = call.parameters.len();
    let truth = |position: usize, complaint: &dyn Fn() -> String| match scope.join(&call.parameters[position])?.bytes()
    {
        b"0" => Ok(false),
        b"1" => Ok(true),
        _ => Err(Value::from(complaint())),
    };
    let evaluate = |arity: Arity, body: &dyn Fn() -> Outcome| check_count(name, arity, count).and_then(|()| body());
    Some(match name {
        "0" | "INSTALL_INTERFACE" => evaluate(EndingInText(1), &|| Ok(Value::EMPTY)),
        "1" | "BUILD_INTERFACE" | "BUILD_LOCAL_INTERFACE" => evaluate(EndingInText(1), &|| scope.rest(call, 0)),
        "OUTPUT_CONFIG" | "COMMAND_CONFIG" => evaluate(EndingInText(1), &|| {
            let side = scope.outputs.map(|outputs| if name == "OUTPUT_CONFIG" { outputs } else { outputs.tool_side() });
            Scope { generator: side.unwrap_or(scope.generator), ..*scope }.rest(call, 0)
        }),
        "IF" => evaluate(Exactly(3), &|| {
            let complaint = || "First parameter to $<IF> must resolve to exactly one '0' or '1' value.".into();
            scope.join(&call.parameters[if truth(0, &complaint)? { 1 } else { 2 }])
        }),
        "AND" | "OR" => evaluate(Arity::AtLeast(1), &|| {
            let (decisive, complaint) =
                (name == "OR", || format!("Parameters to $<{name}> must resolve to either '0' or '1'."));
            for position in 0..count {
                if truth(position, &complaint)? == decisive {
                    return answer(decisive);
                }
            }
            answer(!decisive)
        }),
        "TARGET_NAME" => evaluate(EndingInText(1), &|| match call
            .parameters
            .iter()
            .flatten()
            .all(|node| matches!(node, Node::Text(_)))
        {
            true => scope.rest(call, 0),
            false => Err("$<TARGET_NAME> expression requires literal input.".into()),
        }),
        _ => return None,
    })
}

pub const FUNCTIONS: &[Function] = &[
    ("BOOL", Exactly(1), |_, given| answer(!text::is_off(&given[0]))),
    ("NOT", Exactly(1), |_, given| match given[0].bytes() {
        b"0" | b"1" => answer(given[0] == "0"),
        _ => Err("$<NOT> parameter must resolve to exactly one '0' or '1' value.".into()),
    }),
    ("ANGLE-R", Exactly(0), |_, _| Ok(">".into())),
    ("COMMA", Exactly(0), |_, _| Ok(",".into())),
    ("SEMICOLON", Exactly(0), |_, _| Ok(";".into())),
    ("QUOTE", Exactly(0), |_, _| Ok("\"".into())),
    ("STREQUAL", Exactly(2), |_, given| answer(given[0] == given[1])),
    ("STRLESS", Exactly(2), |_, given| answer(given[0] < given[1])),
    ("STRLESS_EQUAL", Exactly(2), |_, given| answer(given[0] <= given[1])),
    ("STRGREATER", Exactly(2), |_, given| answer(given[0] > given[1])),
    ("STRGREATER_EQUAL", Exactly(2), |_, given| answer(given[0] >= given[1])),
    ("EQUAL", Exactly(2), |_, given| answer(integer(&given[0])? == integer(&given[1])?)),
    ("VERSION_LESS", Exactly(2), |_, given| versions(given, Ordering::is_lt)),
    ("VERSION_LESS_EQUAL", Exactly(2), |_, given| versions(given, Ordering::is_le)),
    ("VERSION_EQUAL", Exactly(2), |_, given| versions(given, Ordering::is_eq)),
    ("VERSION_GREATER_EQUAL", Exactly(2), |_, given| versions(given, Ordering::is_ge)),
    ("VERSION_GREATER", Exactly(2), |_, given| versions(given, Ordering::is_gt)),
    ("IN_LIST", Exactly(2), |scope, given| {
        let has_empty = || given[1].is_empty() || given[1].has_element("");
        if given[0].is_empty() && scope.policies().is_unset(85) && has_empty() {
            scope.generator.policy_warning(
                scope.origin,
                85,
                cat!("Search Item:\n  \"\"\nList:\n  \"", given[1], "\"\n"),
            );
        }
        answer(if given[0].is_empty() {
            scope.policies().is_new(85) && has_empty()
        } else {
            given[1].has_element(&given[0])
        })
    }),
    ("LOWER_CASE", EndingInText(1), |_, given| Ok(given[0].lower())),
    ("UPPER_CASE", EndingInText(1), |_, given| Ok(given[0].upper())),
    ("MAKE_C_IDENTIFIER", EndingInText(1), |_, given| Ok(text::c_identifier(&given[0]))),
    ("JOIN", EndingInText(2), |_, given| {
        limits::join(given[0].elements(), &given[1]).map_err(|_| limits::TOO_LONG.into())
    }),
    ("REMOVE_DUPLICATES", Exactly(1), |_, given| Ok(list::join(given[0].all_elements().collect::<OrderedSet<_>>()))),
    ("FILTER", Exactly(3), filter),
    ("PATH_EQUAL", Exactly(2), |_, given| answer(path::squeezed(&given[0]) == path::squeezed(&given[1]))),
    ("SHELL_PATH", Exactly(1), |_, given| match given[0].elements().find(|path| !path::is_absolute(path)) {
        None if given[0].elements().next().is_some() => Ok(list::join_with(given[0].elements(), ":")),
        relative => Err(cat!("\"", relative.unwrap_or_default(), "\" is not an absolute path.")),
    }),
];

fn versions(given: &[Value], holds: fn(Ordering) -> bool) -> Outcome {
    answer(holds(compare_versions(&given[0], &given[1])))
}

/// An integer as C writes it, or in binary after `0b`.
fn integer(text: &Value) -> Outcome<i64> {
    let lower = text.keyword().trim_start().to_ascii_lowercase();
    let digits = lower.strip_prefix(['+', '-']).unwrap_or(&lower);
    let prefixed = [("0x", 16), ("0b", 2), ("0", 8)]
        .into_iter()
        .find_map(|(prefix, radix)| Some((digits.strip_prefix(prefix)?, radix)));
    let (digits, radix) = prefixed.filter(|_| digits != "0").unwrap_or((digits, 10));
    let size = i64::from_str_radix(digits, radix)
        .map_err(|_| cat!("$<EQUAL> parameter ", text, " is not a valid integer."))?;
    Ok(if lower.starts_with('-') { size.wrapping_neg() } else { size })
}

fn filter(scope: &Scope, given: &[Value]) -> Outcome {
    if given[1] != "INCLUDE" && given[1] != "EXCLUDE" {
        return Err("$<FILTER:...> second parameter must be either INCLUDE or EXCLUDE".into());
    }
    let pattern =
        locked(&scope.generator.patterns).get(&given[2]).map_err(|_| "$<FILTER:...> failed to compile regex")?;
    Ok(list::join(given[0].all_elements().filter(|element| pattern.is_match(element) == (given[1] == "INCLUDE"))))
}
