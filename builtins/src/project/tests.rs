//! Declaring tests.

use interpreter::prelude::*;
use model::{Discovery, Test};

pub const HELP: &str = "Adds a test for ctest to run.";

/// Makes this directory, and those added below it later, list their tests for ctest.
#[derive(Arguments)]
pub struct EnableTesting {
    #[positional]
    _ignored: Vec<Value>,
}

impl Command for EnableTesting {
    fn run(self, cx: &mut Context) -> Result {
        cx.set("CMAKE_TESTING_ENABLED", "1");
        Ok(())
    }
}

#[derive(Arguments)]
#[arguments(unknown = " given unknown argument:\n  {}\n")]
struct NamedTest {
    #[positional]
    name: Option<Value>,
    command: Vec<Vec<Value>>,
    configurations: Vec<Value>,
    working_directory: Option<Value>,
    command_expand_lists: bool,
    /// Only `CMAKE_TEST_BUILD_DEPENDS` gives these an effect.
    build_depends: Vec<Value>,
}

pub fn add_test(cx: &mut Context, arguments: &[Value]) -> Result {
    let mut test = Test { policies: *cx.policies(), origin: cx.backtrace(), ..Test::default() };
    let name = match arguments {
        [first, rest @ ..] if first == "NAME" => {
            let mut named = NamedTest::parse(rest)?;
            let name = named.name.unwrap_or_default();
            if named.command.len() > 1 {
                return Err(Error::usage(" may be given at most one COMMAND."));
            }
            if arguments.iter().filter(|word| *word == "COMMAND_EXPAND_LISTS").count() > 1 {
                return Err(Error::usage(" may be given at most one COMMAND_EXPAND_LISTS."));
            }
            test.command = named.command.pop().unwrap_or_default();
            for (keyword, is_missing) in [("NAME", name.is_empty()), ("COMMAND", test.command.is_empty())] {
                if is_missing {
                    return Err(Error::usage(format!(" must be given non-empty {keyword}.")));
                }
            }
            if let Some(directory) = named.working_directory.filter(|directory| !directory.is_empty()) {
                test.properties.set("WORKING_DIRECTORY", directory);
            }
            (test.configurations, test.expands_lists) = (named.configurations, named.command_expand_lists);
            test.build_depends = named.build_depends;
            name
        }
        [name, command @ ..] if !command.is_empty() => {
            (test.command, test.old_style) = (command.to_vec(), true);
            name.clone()
        }
        _ => return Err(Error::wrong_count()),
    };
    match cx.directory_mut().tests.get_mut(&name) {
        Some(earlier) if earlier.old_style && test.old_style => earlier.command = test.command,
        Some(_) => {
            let noun = if test.old_style { "name" } else { "NAME" };
            return Err(Error::usage(format!(" given test {noun} \"{name}\" which already exists in this directory.")));
        }
        None => drop(cx.directory_mut().tests.insert(name, test)),
    }
    Ok(())
}

/// Has ctest ask a program for its tests, each time before it runs them.
#[derive(Arguments)]
#[arguments(unknown = "given unknown argument \"{}\".")]
pub struct DiscoverTests {
    pub command: Vec<Value>,
    command_expand_lists: bool,
    configurations: Vec<Value>,
    pub discovery_args: Vec<Value>,
    pub discovery_match: Value,
    pub discovery_properties: Vec<Value>,
    pub test_name: Value,
    pub test_args: Vec<Value>,
    pub test_properties: Vec<Value>,
}

impl Command for DiscoverTests {
    fn run(self, cx: &mut Context) -> Result {
        let single = |value: Value| if value.is_empty() { Vec::new() } else { vec![value] };
        let settings = vec![
            ("DISCOVERY_ARGS", self.discovery_args),
            ("DISCOVERY_MATCH", single(self.discovery_match)),
            ("DISCOVERY_PROPERTIES", self.discovery_properties),
            ("TEST_NAME", single(self.test_name)),
            ("TEST_ARGS", self.test_args),
            ("TEST_PROPERTIES", self.test_properties),
        ];
        for (keyword, values) in
            settings.iter().map(|(keyword, values)| (*keyword, values)).chain([("COMMAND", &self.command)])
        {
            match keyword.ends_with("_PROPERTIES") {
                true if values.len() % 2 == 1 => return Err(Error::usage(cat!(keyword, " must be key-value pairs."))),
                false if values.is_empty() => return Err(Error::usage(cat!("must be given non-empty ", keyword, "."))),
                _ => {}
            }
        }
        let (command, configurations, expands_lists) = (self.command, self.configurations, self.command_expand_lists);
        let test = Test {
            command,
            configurations,
            expands_lists,
            policies: *cx.policies(),
            origin: cx.backtrace(),
            ..Test::default()
        };
        let directory = cx.directory_mut();
        directory.test_discoveries.push(Discovery { position: directory.tests.len(), test, settings });
        Ok(())
    }
}

/// Gives the command line that builds this project.
#[derive(Arguments)]
#[arguments(too_few = "requires at least one argument naming a CMake variable", unknown = "unknown argument \"{}\"")]
pub struct BuildCommand {
    #[positional]
    variable: Value,
    /// The old form names a make program, and has a cache entry as its result.
    #[positional]
    make_program: Option<Value>,
    configuration: Option<Value>,
    parallel_level: Option<Value>,
    target: Option<Value>,
    #[keyword("PROJECT_NAME")]
    _project_name: Option<Value>,
}

impl Command for BuildCommand {
    fn run(self, cx: &mut Context) -> Result {
        let configuration =
            self.configuration.or_else(|| cx.env("CMAKE_CONFIG_TYPE").cloned()).or(Some("Release".into()));
        let mut line = cat!(model::shell::word(&cx.value("CMAKE_COMMAND")), " --build .");
        for (option, value) in [("config", configuration), ("parallel", self.parallel_level), ("target", self.target)] {
            if let Some(value) = value.filter(|value| !value.is_empty()) {
                line.push(cat!(" --", option, " \"", value, "\""));
            }
        }
        if self.make_program.is_none() {
            cx.set(self.variable, line);
        } else if cx.get(&self.variable).is_none() {
            cx.force_cache(
                self.variable,
                line,
                model::CacheType::String,
                "Command used to build entire project from the command line.",
            );
        }
        Ok(())
    }
}
