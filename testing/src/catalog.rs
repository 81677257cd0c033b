//! Reads the tests that the `CTestTestfile.cmake` files of a build folder declare.

use std::sync::Arc;

use interpreter::Host;
use interpreter::prelude::*;
use model::{Backtrace, OrderedMap, Properties};

use crate::TestRun;

pub struct Test {
    /// Its position among all tests, from 1.
    pub number: usize,
    pub name: Value,
    pub command: Vec<Value>,
    pub directory: Value,
    pub properties: Properties,
}

impl Test {
    pub fn list(&self, property: &str) -> impl Iterator<Item = Value> + '_ {
        self.properties.value(property).elements()
    }

    pub fn number(&self, property: &str) -> Option<f64> {
        text::leading_number(self.properties.get(property)?).map(|(number, _)| number)
    }
}

/// The properties to which each setting adds.
const LISTS: [&str; 8] = [
    "LABELS",
    "DEPENDS",
    "ENVIRONMENT",
    "ENVIRONMENT_MODIFICATION",
    "RESOURCE_LOCK",
    "FIXTURES_SETUP",
    "FIXTURES_CLEANUP",
    "FIXTURES_REQUIRED",
];

#[derive(Default)]
struct Catalog {
    tests: Vec<Test>,
    positions: OrderedMap<Value, Vec<usize>>,
    directory: Value,
}

const COMMANDS: &[Builtin] = &[
    Builtin::function("add_test", "Declares a test.", add_test),
    Builtin::function("set_tests_properties", "Sets properties of tests.", set_tests_properties),
    Builtin::function("set_directory_properties", "Labels the tests of this directory.", set_directory_properties),
    Builtin::function("subdirs", "Reads the tests of other directories.", read_directories),
    Builtin::function("add_subdirectory", "Reads the tests of another directory.", read_directories),
];

pub fn load(host: &Arc<dyn Host>, top: &Value, run: &TestRun) -> std::result::Result<Vec<Test>, Value> {
    if !host.is_directory(top) {
        return Err(cat!("Failed to change working directory to \"", top, "\": No such file or directory"));
    }
    let mut cx = engine::script_context(host.clone(), &run.settings, top);
    cx.define(COMMANDS);
    cx.set("CTEST_CONFIGURATION_TYPE", run.configuration.clone().unwrap_or_default());
    if read_directories(&mut cx, std::slice::from_ref(top)).is_err() || cx.failed {
        return Err("The list of tests could not be read.".into());
    }
    if cx.non_empty("CTEST_RESOURCE_SPEC_FILE").is_some() {
        return Err("rmake does not implement resource specification files.".into());
    }
    Ok(std::mem::take(&mut cx.state::<Catalog>().tests))
}

fn read_directories(cx: &mut Context, names: &[Value]) -> Result {
    let outer = cx.state::<Catalog>().directory.clone();
    for directory in names.iter().map(|name| path::absolute(name, &outer)) {
        let file = path::join(&directory, "CTestTestfile.cmake");
        if cx.host.exists(&file) {
            cx.state::<Catalog>().directory = directory;
            cx.include_file(&file, false)?;
        }
    }
    cx.state::<Catalog>().directory = outer;
    Ok(())
}

fn add_test(cx: &mut Context, arguments: &[Value]) -> Result {
    let (name, command) =
        arguments.split_first().filter(|(_, command)| !command.is_empty()).ok_or_else(Error::wrong_count)?;
    let catalog = cx.state::<Catalog>();
    let position = catalog.tests.len();
    catalog.positions.entry(name.clone()).or_default().push(position);
    let (name, directory) = (name.clone(), catalog.directory.clone());
    catalog.tests.push(Test {
        number: position + 1,
        name,
        command: command.to_vec(),
        directory,
        properties: Properties::default(),
    });
    Ok(())
}

fn set(test: &mut Test, pairs: &[Value]) {
    for [name, value] in pairs.as_chunks::<2>().0 {
        if LISTS.contains(&name.keyword()) {
            test.properties.append(name, value, &Backtrace::NONE)
        } else {
            test.properties.set(name, value)
        }
    }
}

fn set_tests_properties(cx: &mut Context, arguments: &[Value]) -> Result {
    let (names, pairs) =
        arguments.split_at(arguments.iter().position(|word| word == "PROPERTIES").ok_or_else(Error::wrong_count)?);
    let Catalog { tests, positions, .. } = cx.state();
    names
        .iter()
        .filter_map(|name| positions.get(name))
        .flatten()
        .for_each(|&position| set(&mut tests[position], &pairs[1..]));
    Ok(())
}

fn set_directory_properties(cx: &mut Context, arguments: &[Value]) -> Result {
    let Catalog { tests, directory, .. } = cx.state();
    tests
        .iter_mut()
        .filter(|test| test.directory == *directory)
        .for_each(|test| set(test, arguments.get(1..).unwrap_or_default()));
    Ok(())
}
