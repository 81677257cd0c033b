//! `--show-only=json-v1`, which IDEs read.

use std::collections::BTreeMap;

use generator::BacktraceGraph;
use model::{Backtrace, ByteSlice, Location, Value, text};
use serde_json::{Value as Json, json};

use crate::catalog::Test;
use crate::order::Predecessor;
use crate::resources;

#[derive(Clone, Copy)]
enum Form {
    List,
    Sorted,
    Truth,
    Real,
    Text,
    Own(fn(&Test) -> Option<Json>),
}

/// The properties that ctest knows, in its order. `DEPENDS` also has what fixtures imply.
#[rustfmt::skip]
const KNOWN: &[(&str, Form)] = &[
    ("ATTACHED_FILES_ON_FAIL", Form::List), ("ATTACHED_FILES", Form::List),
    ("COST", Form::Own(|test| test.number("COST").filter(|&cost| cost != 0.0).map(Json::from))), ("DEPENDS", Form::List),
    ("DISABLED", Form::Truth), ("ENVIRONMENT", Form::List), ("ENVIRONMENT_MODIFICATION", Form::List),
    ("FAIL_REGULAR_EXPRESSION", Form::List), ("SKIP_REGULAR_EXPRESSION", Form::List), ("FIXTURES_CLEANUP", Form::Sorted),
    ("FIXTURES_REQUIRED", Form::Sorted), ("FIXTURES_SETUP", Form::Sorted), ("GENERATED_RESOURCE_SPEC_FILE", Form::Text),
    ("LABELS", Form::Sorted), ("MEASUREMENT", Form::Own(measurements)), ("PASS_REGULAR_EXPRESSION", Form::List),
    ("RESOURCE_GROUPS", Form::Own(resource_groups)), ("PROCESSOR_AFFINITY", Form::Truth),
    ("PROCESSORS", Form::Own(|test| (test.processors() > 1).then(|| test.processors().into()))),
    ("REQUIRED_FILES", Form::List), ("RESOURCE_LOCK", Form::Sorted), ("RUN_SERIAL", Form::Truth),
    ("SKIP_RETURN_CODE", Form::Own(|test| text::integer(test.properties.value("SKIP_RETURN_CODE")).filter(|&code| code >= 0).map(Json::from))),
    ("TIMEOUT", Form::Real), ("TIMEOUT_SIGNAL_NAME", Form::Text), ("TIMEOUT_SIGNAL_GRACE_PERIOD", Form::Real),
    ("TIMEOUT_AFTER_MATCH", Form::Own(timeout_after_match)), ("WILL_FAIL", Form::Truth),
    ("WORKING_DIRECTORY", Form::Own(|test| Some(test.working_directory().to_string().into()))),
    ("_BACKTRACE_TRIPLES", Form::Own(|_| None)),
];

fn array(values: impl IntoIterator<Item = Value>) -> Option<Json> {
    non_empty(values.into_iter().map(|value| value.to_string().into()).collect())
}

fn non_empty(elements: Vec<Json>) -> Option<Json> {
    (!elements.is_empty()).then(|| elements.into())
}

fn measurements(test: &Test) -> Option<Json> {
    let measurement = |text: Value| {
        let (name, value) = text.split_once_str("=").unwrap_or((&text, b"1"));
        json!({ "measurement": name.to_str_lossy(), "value": value.to_str_lossy() })
    };
    non_empty(test.sorted("MEASUREMENT").into_iter().map(measurement).collect())
}

fn resource_groups(test: &Test) -> Option<Json> {
    let need = |(kind, slots): &resources::Need| json!({ ".type": kind, "slots": slots });
    let groups = resources::groups(test.properties.value("RESOURCE_GROUPS"))?;
    non_empty(groups.iter().map(|needs| json!({ "requirements": needs.iter().map(need).collect::<Json>() })).collect())
}

fn timeout_after_match(test: &Test) -> Option<Json> {
    Some(
        json!({ "regex": array(test.list("TIMEOUT_AFTER_MATCH").skip(1))?, "timeout": test.number("TIMEOUT_AFTER_MATCH") }),
    )
}

fn properties(test: &Test, predecessors: impl Iterator<Item = Value>) -> Json {
    let depends = array(test.list("DEPENDS").chain(predecessors).collect::<model::OrderedSet<_>>());
    let known = KNOWN.iter().filter_map(|&(name, form)| {
        let value = match form {
            _ if name == "DEPENDS" => depends.clone(),
            Form::List => array(test.list(name)),
            Form::Sorted => array(test.sorted(name)),
            Form::Truth => test.properties.is_on(name).then_some(true.into()),
            Form::Real => test.number(name).map(Json::from),
            Form::Text => test.properties.non_empty(name).map(|text| text.to_string().into()),
            Form::Own(make) => make(test),
        };
        Some((name.to_owned(), value?))
    });
    let own: BTreeMap<_, _> =
        test.properties.iter().filter(|(name, _)| KNOWN.iter().all(|(known, _)| name != known)).collect();
    let own = own.into_iter().map(|(name, value)| (name.to_string(), value.to_string().into()));
    known.chain(own).map(|(name, value)| json!({ "name": name, "value": value })).collect()
}

fn origin(test: &Test) -> Backtrace {
    let words: Vec<_> = test.properties.value("_BACKTRACE_TRIPLES").all_elements().collect();
    words.as_chunks().0.iter().rev().fold(Backtrace::NONE, |caller, [file, line, command]| {
        caller.then(Location {
            file: file.clone(),
            line: line.keyword().parse().unwrap_or(0),
            command: command.clone(),
        })
    })
}

pub fn listing(
    tests: &[&Test],
    before: &[Vec<Predecessor>],
    run: &crate::TestRun,
    command: impl Fn(&Test) -> Vec<Value>,
) -> String {
    let mut graph = BacktraceGraph::new(None);
    let describe = |(test, before): (&&Test, &Vec<Predecessor>)| {
        let mut described = json!({
            "backtrace": graph.add(&origin(test)),
            "command": array(command(test)),
            "config": run.configuration.as_ref().map(Value::to_string),
            "name": test.name.to_string(),
            "properties": properties(test, before.iter().map(|other| tests[other.position].name.clone())),
        });
        described.as_object_mut().into_iter().for_each(|members| members.retain(|_, value| !value.is_null()));
        described
    };
    let tests: Json = tests.iter().zip(before).map(describe).collect();
    let whole = json!({ "backtraceGraph": graph.to_json(), "kind": "ctestInfo", "tests": tests, "version": { "major": 1, "minor": 0 } });
    format!("{whole:#}\n")
}
