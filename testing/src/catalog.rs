//! Reads the tests that the `CTestTestfile.cmake` files of a build folder declare.

use std::sync::Arc;
use std::time::Duration;

use interpreter::Host;
use interpreter::prelude::*;
use model::{Backtrace, OrderedMap, OrderedSet, Properties};

use crate::TestRun;

pub const TEST_FILE: &str = "CTestTestfile.cmake";
const LONGEST_GRACE: f64 = 60.0;
const SIGNALS: [(&str, i32); 5] = [("SIGINT", 2), ("SIGQUIT", 3), ("SIGTERM", 15), ("SIGUSR1", 10), ("SIGUSR2", 12)];

#[derive(Default)]
pub struct Test {
    /// Its position among all tests, from 1.
    pub number: usize,
    pub name: Value,
    pub command: Vec<Value>,
    pub directory: Value,
    pub properties: Properties,
    /// What is wrong with its properties, which keeps it from running.
    pub faults: Vec<Value>,
}

/// The properties to which each setting adds.
const LISTS: &str = "LABELS DEPENDS ENVIRONMENT ENVIRONMENT_MODIFICATION RESOURCE_LOCK FIXTURES_SETUP FIXTURES_CLEANUP \
    FIXTURES_REQUIRED PASS_REGULAR_EXPRESSION FAIL_REGULAR_EXPRESSION SKIP_REGULAR_EXPRESSION REQUIRED_FILES MEASUREMENT \
    ATTACHED_FILES ATTACHED_FILES_ON_FAIL";

impl Test {
    pub fn list(&self, property: &str) -> impl Iterator<Item = Value> + '_ {
        self.properties.value(property).elements()
    }

    /// A list in order and with no repeats.
    pub fn sorted(&self, property: &str) -> Vec<Value> {
        self.list(property).collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }

    pub fn number(&self, property: &str) -> Option<f64> {
        text::leading_number(self.properties.get(property)?).map(|(number, _)| number)
    }

    pub fn seconds(&self, property: &str) -> Option<Duration> {
        self.number(property).map(|seconds| Duration::try_from_secs_f64(seconds).unwrap_or_default())
    }

    pub fn processors(&self) -> usize {
        (self.number("PROCESSORS").unwrap_or(1.0) as usize).max(1)
    }

    pub fn is_disabled(&self) -> bool {
        self.properties.is_on("DISABLED")
    }

    pub fn working_directory(&self) -> Value {
        path::absolute(self.properties.value("WORKING_DIRECTORY"), &self.directory)
    }

    /// What the test gets at its timeout, before it is killed.
    pub fn timeout_signal(&self) -> Option<(&'static str, i32)> {
        SIGNALS.into_iter().find(|(name, _)| self.properties.value("TIMEOUT_SIGNAL_NAME") == name)
    }

    pub fn set(&mut self, pairs: &[Value]) {
        for [name, value] in pairs.as_chunks::<2>().0 {
            if LISTS.split_ascii_whitespace().any(|known| name == known) {
                self.properties.append(name, value, &Backtrace::NONE);
            } else {
                self.properties.set(name, value);
            }
            let problem = match (name.keyword(), self.number(name.keyword()).unwrap_or(0.0)) {
                ("TIMEOUT_SIGNAL_NAME", _) if self.timeout_signal().is_none() => "not supported on this platform",
                ("TIMEOUT_SIGNAL_GRACE_PERIOD", ..=0.0) => "is not greater than \"0\" seconds",
                ("TIMEOUT_SIGNAL_GRACE_PERIOD", grace) if grace > LONGEST_GRACE => {
                    "is not less than the maximum of \"60\" seconds"
                }
                ("RESOURCE_GROUPS", _) if crate::resources::groups(value).is_none() => "is malformed",
                _ => continue,
            };
            self.faults.push(cat!(name, " \"", value, "\" ", problem, "."));
        }
    }
}

#[derive(Default)]
pub struct Catalog {
    pub tests: Vec<Test>,
    positions: OrderedMap<Value, Vec<usize>>,
    /// The directory that is being read, after those that led to it.
    open: OrderedSet<Value>,
    /// How many tests there were when it began.
    first: usize,
    /// The variables that the files and `CTestCustom.cmake` set for ctest.
    pub variables: Properties,
}

impl Catalog {
    pub fn directory(&self) -> Value {
        self.open.last().cloned().unwrap_or_default()
    }

    pub fn add(&mut self, name: Value, command: Vec<Value>) -> &mut Test {
        let (position, directory) = (self.tests.len(), self.directory());
        self.positions.entry(name.clone()).or_default().push(position);
        self.tests.push(Test { number: position + 1, name, command, directory, ..Test::default() });
        &mut self.tests[position]
    }
}

const COMMANDS: &[Builtin] = &[
    Builtin::function("add_test", "Declares a test.", add_test),
    Builtin::function("discover_tests", "Declares the tests that a program lists.", crate::discovery::discover_tests),
    Builtin::function("set_tests_properties", "Sets properties of tests.", set_tests_properties),
    Builtin::function("set_directory_properties", "Labels the tests of this directory.", set_directory_properties),
    Builtin::function("subdirs", "Reads the tests of other directories.", read_directories),
    Builtin::function("add_subdirectory", "Reads the tests of another directory.", read_directories),
];

/// `None` when a file has an error, which is then on record.
pub fn load(host: &Arc<dyn Host>, top: &Value, run: &TestRun) -> Option<Catalog> {
    let mut cx = engine::script_context(host.clone(), &run.settings, top);
    cx.define(COMMANDS);
    cx.set("CTEST_CONFIGURATION_TYPE", run.configuration.clone().unwrap_or_default());
    let mut custom = ["CTestCustom.cmake", "CTestCustom.ctest"].into_iter().map(|name| path::join(top, name));
    custom.find(|file| host.exists(file)).map_or(Ok(()), |file| cx.include_file(&file, false)).ok()?;
    read_directories(&mut cx, std::slice::from_ref(top)).ok().filter(|()| !cx.failed)?;
    let mut catalog = std::mem::take(cx.state::<Catalog>());
    // ctest stands in the top folder when it starts a test, wherever that was declared.
    for test in &mut catalog.tests {
        if let Some(given) = test.properties.non_empty("WORKING_DIRECTORY") {
            let full = path::absolute(given, top);
            test.properties.set("WORKING_DIRECTORY", full);
        }
    }
    cx.variables()
        .filter(|(name, _)| name.starts_with(b"CTEST_"))
        .for_each(|(name, value)| catalog.variables.set(name, value));
    Some(catalog)
}

fn read_directories(cx: &mut Context, names: &[Value]) -> Result {
    let (outer, first) = (cx.state::<Catalog>().directory(), cx.state::<Catalog>().first);
    for directory in names.iter().map(|name| path::absolute(name, &outer)) {
        let mut files = [TEST_FILE, "DartTestfile.txt"].into_iter().map(|name| path::join(&directory, name));
        let Some(file) = files.find(|file| cx.host.exists(file)) else { continue };
        let catalog = cx.state::<Catalog>();
        if !catalog.open.insert(directory.clone()) {
            return Err(Error::usage(cat!("leads back to ", directory)));
        }
        catalog.first = catalog.tests.len();
        // Relative paths in the file, as in include(), start from its own directory.
        let earlier = std::mem::replace(&mut cx.directory_mut().source_dir, directory);
        let result = cx.include_file(&file, false);
        cx.directory_mut().source_dir = earlier;
        cx.state::<Catalog>().open.pop();
        result?;
    }
    cx.state::<Catalog>().first = first;
    if names.is_empty() { Err(Error::wrong_count()) } else { Ok(()) }
}

fn add_test(cx: &mut Context, arguments: &[Value]) -> Result {
    let (name, command) =
        arguments.split_first().filter(|(_, command)| !command.is_empty()).ok_or_else(Error::wrong_count)?;
    cx.state::<Catalog>().add(name.clone(), command.to_vec());
    Ok(())
}

fn set_tests_properties(cx: &mut Context, arguments: &[Value]) -> Result {
    let (names, pairs) =
        arguments.split_at(arguments.iter().position(|word| word == "PROPERTIES").ok_or_else(Error::wrong_count)?);
    let Catalog { tests, positions, .. } = cx.state();
    names
        .iter()
        .filter_map(|name| positions.get(name))
        .flatten()
        .for_each(|&position| tests[position].set(&pairs[1..]));
    Ok(())
}

fn set_directory_properties(cx: &mut Context, arguments: &[Value]) -> Result {
    let catalog = cx.state::<Catalog>();
    let directory = catalog.directory();
    // For ctest, a test belongs to the directory in which it runs.
    let own = catalog.tests[catalog.first..].iter_mut().filter(|test| test.working_directory() == directory);
    own.for_each(|test| test.set(arguments.get(1..).unwrap_or_default()));
    Ok(())
}
