//! `GoogleTest`: registers each case of a GoogleTest program as a test.

use std::time::Duration;

use builtins::script::process::ending;
use interpreter::host::{Process, Redirect};
use interpreter::prelude::*;
use serde_json::Value as Json;
use sha2::{Digest, Sha256};

use crate::support::{bracketed, call, words};

const COMMANDS: &[Builtin] = &[
    Builtin::declared::<AddTests>("gtest_add_tests", add_tests),
    Builtin::declared::<DiscoverTests>("gtest_discover_tests", discover_tests),
    Builtin::declared::<DiscoverTests>("_gtest_list_tests", list_tests),
];

const SKIPPED: &str = r"\[  SKIPPED \]";

pub fn load(cx: &mut Context) -> Result {
    cx.define(COMMANDS);
    Ok(())
}

/// Adds a test for each GoogleTest macro in a target's sources.
#[derive(Arguments)]
struct AddTests {
    target: Value,
    sources: Vec<Value>,
    extra_args: Vec<Value>,
    working_directory: Option<Value>,
    test_prefix: Value,
    test_suffix: Value,
    test_list: Option<Value>,
    skip_dependency: bool,
    #[unparsed]
    positional: Vec<Value>,
}

/// Before CMP0178, the empty words of a test's command were dropped.
fn passed_on(cx: &Context, words: &[Value]) -> Vec<Value> {
    words.iter().filter(|word| !word.is_empty() || cx.policies().is_new(178)).cloned().collect()
}

fn add_tests(cx: &mut Context, arguments: &[Value]) -> Result {
    let mut call = AddTests::parse(arguments)?;
    call.extra_args = passed_on(cx, &call.extra_args);
    if let ([program, extra, files @ ..], true) = (arguments, call.positional.first() == arguments.first()) {
        let sources = files.iter().filter(|file| *file != "AUTO").cloned().collect();
        call =
            AddTests { target: program.clone(), extra_args: extra.elements().collect(), sources, ..AddTests::blank() };
    }
    if call.sources.is_empty() {
        let missing = || Error::message(cat!("\"", call.target, "\" does not define an existing CMake target")).fatal();
        let target = cx.model.find_target(cx.directory_id, &call.target).ok_or_else(missing)?;
        call.sources = cx.model[target].properties.value("SOURCES").elements().collect();
    }
    const CASE: &str = "(TYPED_TEST|TEST)_?([FP]?)[ \r\n\t]*\\([ \r\n\t]*([A-Za-z_0-9]+)[ \r\n\t]*,[ \r\n\t]*([A-Za-z_0-9]+)[ \r\n\t]*\\)";
    let pattern = cx.patterns.get(CASE.as_bytes()).map_err(|_| Error::REPORTED)?;
    let mut added = Vec::new();
    for source in &call.sources {
        let file = cx.source_path(source);
        let unreadable = |error: std::io::Error| Error::usage(cat!("cannot read ", file, ": ", error.to_string()));
        let code = cx.host.read(&file).map_err(unreadable)?;
        if !call.skip_dependency {
            cx.directory_mut().inputs.insert(file);
        }
        let (mut line, mut counted) = (1, 0);
        for found in pattern.matches(&code, pattern::Anchor::Text) {
            line += code[counted..found.whole().start].iter().filter(|&&byte| byte == b'\n').count();
            counted = found.whole().start;
            let [kind, flavour, suite, case] = [1, 2, 3, 4].map(|group| found.text(group, &code));
            let filter = match (kind, flavour) {
                (b"TEST", b"P") => cat!("*/", suite, ".", case, "/*"),
                (b"TEST", _) => cat!(suite, ".", case),
                (_, b"P") => cat!("*/", suite, "/*.", case),
                _ => cat!(suite, "/*.", case),
            };
            added.push(call.add(cx, &filter, cat!(source, ":", line))?);
        }
    }
    call.test_list.iter().for_each(|name| cx.set(name, list::join(&added)));
    Ok(())
}

impl AddTests {
    fn add(&self, cx: &mut Context, filter: &Value, place: Value) -> Result<Value> {
        let disabled = filter.contains_str("DISABLED_");
        let name = cat!(self.test_prefix, filter.replace("DISABLED_", ""), self.test_suffix);
        let folder = self.working_directory.as_ref().map(|folder| words!["WORKING_DIRECTORY", folder]);
        let options = words![disabled.then_some("--gtest_also_run_disabled_tests"), cat!("--gtest_filter=", filter)];
        call!(cx, "add_test", "NAME", name, folder, "COMMAND", self.target, options, self.extra_args)?;
        // These tests use an emulator only when cross-compiling, whatever the project says of CMP0158.
        if let Some(test) = cx.directory_mut().tests.get_mut(&name) {
            test.policies.set(model::Policy(158), model::PolicyStatus::New);
        }
        let property = if disabled { ["DISABLED", "TRUE"] } else { ["SKIP_REGULAR_EXPRESSION", SKIPPED] };
        call!(cx, "set_tests_properties", name, "PROPERTIES", property, "DEF_SOURCE_LINE", place)?;
        Ok(name)
    }
}

/// Adds a test for each case that a GoogleTest program lists once it is built.
#[derive(Arguments)]
struct DiscoverTests {
    #[positional]
    target: Value,
    extra_args: Vec<Value>,
    discovery_extra_args: Vec<Value>,
    properties: Vec<Value>,
    test_filter: Vec<Value>,
    working_directory: Value,
    test_prefix: Value,
    test_suffix: Value,
    test_list: Value,
    discovery_timeout: Value,
    xml_output_dir: Value,
    discovery_mode: Value,
    no_pretty_types: bool,
    no_pretty_values: bool,
    #[unparsed]
    _ignored: Vec<Value>,
}

fn discover_tests(cx: &mut Context, arguments: &[Value]) -> Result {
    let call = DiscoverTests::parse(arguments)?;
    let missing = || Error::usage(cat!("given \"", call.target, "\", which is not a target"));
    let target = &cx.model[cx.model.find_target(cx.directory_id, &call.target).ok_or_else(missing)?];
    let emulated = !cx.policies().is_new(158) || cx.is_on("CMAKE_CROSSCOMPILING");
    let launchers = ["TEST_LAUNCHER", if emulated { "CROSSCOMPILING_EMULATOR" } else { "" }];
    let launcher = list::join(launchers.iter().filter_map(|name| target.properties.non_empty(name)));
    let launcher = list::join(passed_on(cx, &launcher.all_elements().collect::<Vec<_>>()));
    let (real_name, program) = (target.name.clone(), cat!("$<TARGET_FILE:", call.target, ">"));

    let digest = Sha256::digest(list::join(&arguments[1..]));
    let digest: String = digest[..4].iter().map(|byte| format!("{byte:02x}")).collect();
    let stem = cx.binary_path(&text::c_identifier(&cat!(call.target, "_", digest)));
    let [script, tests, loader] = ["discovery", "tests", "include"].map(|role| cat!(stem, "_", role, ".cmake"));
    let defaults = call.working_directory.is_empty().then(|| words!["WORKING_DIRECTORY", cx.directory().binary_dir]);
    let keeps_empty_words = if cx.policies().is_new(178) { "1" } else { "0" };
    let listing = words![tests, launcher, program, keeps_empty_words, arguments.to_vec(), defaults];
    let content = cat!("include(GoogleTest)\n_gtest_list_tests(", bracketed(&listing), ")\n");
    call!(cx, "file", "GENERATE", "OUTPUT", script, "CONTENT", content)?;

    let command = words![cx.value("CMAKE_COMMAND"), "-P", script];
    let mode = Some(call.discovery_mode).filter(|mode| !mode.is_empty());
    let refresh = match mode.unwrap_or_else(|| cx.value("CMAKE_GTEST_DISCOVER_TESTS_DISCOVERY_MODE")).keyword() {
        "" | "POST_BUILD" => {
            // The script ignores these words. They make the build wait for the targets that they name.
            let mentions = words![launcher, list::join(arguments)].into_iter().filter(|text| text.contains_str("$<"));
            let mentions: Vec<Value> = mentions.map(|text| text.replace("\n", " ").into()).collect();
            let step = words!["POST_BUILD", "BYPRODUCTS", tests, "COMMAND", command, "--", mentions, "VERBATIM"];
            call!(cx, "add_custom_command", "TARGET", real_name, step)?;
            Value::EMPTY
        }
        "PRE_TEST" => {
            let [program, tests, script] = [program, tests.clone(), script].map(|file| bracketed(&[file]));
            let stale = cat!(
                "EXISTS ",
                program,
                " AND (",
                program,
                " IS_NEWER_THAN ",
                tests,
                " OR ",
                script,
                " IS_NEWER_THAN ",
                tests,
                ")"
            );
            cat!(
                "if(",
                stale,
                ")\n  execute_process(COMMAND ",
                bracketed(&command),
                " COMMAND_ERROR_IS_FATAL ANY)\nendif()\n"
            )
        }
        mode => return Err(Error::message(cat!("Unknown DISCOVERY_MODE: ", mode)).fatal()),
    };
    let (tests, absent) = (bracketed(&[tests]), bracketed(&[cat!(call.target, "_NOT_BUILT")]));
    let content = cat!(
        refresh,
        "if(EXISTS ",
        tests,
        ")\n  include(",
        tests,
        ")\nelse()\n  add_test(",
        absent,
        " ",
        absent,
        ")\nendif()\n"
    );
    call!(cx, "file", "GENERATE", "OUTPUT", loader, "CONTENT", content)?;
    call!(cx, "set_property", "DIRECTORY", "APPEND", "PROPERTY", "TEST_INCLUDE_FILES", loader)
}

/// Runs the built program, and writes the script that adds its cases.
fn list_tests(cx: &mut Context, arguments: &[Value]) -> Result {
    let [output, launcher, program, keeps_empty_words, options @ ..] = arguments else {
        return Err(Error::wrong_count());
    };
    let (mut call, report) = (DiscoverTests::parse(options)?, cat!(output, ".json"));
    call.extra_args.retain(|word| !word.is_empty() || keeps_empty_words == "1");
    let command = words![launcher.all_elements().collect::<Vec<_>>(), program];
    let filter = (!call.test_filter.is_empty()).then(|| cat!("--gtest_filter=", list::join(&call.test_filter)));
    let words =
        words![command, "--gtest_list_tests", cat!("--gtest_output=json:", report), filter, call.discovery_extra_args];
    let seconds = text::leading_number(&call.discovery_timeout).map_or(5.0, |(seconds, _)| seconds);
    let process = Process {
        directory: Some(call.working_directory.clone()),
        timeout: Duration::try_from_secs_f64(seconds).ok().filter(|time| !time.is_zero()),
        error: Redirect::WithOutput,
        ..Process::new(words, &cx.environment)
    };
    let failure = |cause: Value| {
        Error::message(format!(
            "Error running test executable.\n  Path: '{program}'\n  Working directory: '{}'\n  Timeout: '{seconds}'\n{cause}",
            call.working_directory
        ))
    };
    let finished = cx.host.run(&process).map_err(|error| failure(cat!("  Result: ", error.to_string())))?;
    if !finished.succeeded() {
        return Err(failure(cat!(
            "  Result: ",
            ending(finished.exits[0]).map_or_else(|why| why, Value::from),
            "\n  Output:\n    ",
            finished.output.replace("\n", "\n    ")
        )));
    }
    let places: Json =
        cx.host.read(&report).ok().and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default();
    cx.host.remove_file(&report).ok();
    let script = call.script(&command, &finished.output, &places);
    cx.host
        .replace(output, &script, None)
        .map_err(|error| Error::message(cat!("Cannot write ", output, ": ", error.to_string())))
}

/// Where each case is defined, by its full name.
fn definitions(report: &Json) -> model::OrderedMap<Value, Value> {
    let items = |list: &Json| list.as_array().cloned().unwrap_or_default();
    let cases = items(&report["testsuites"]).into_iter().flat_map(|suite| {
        items(&suite["testsuite"]).into_iter().filter_map(move |case| {
            let name = cat!(suite["name"].as_str()?, ".", case["name"].as_str()?);
            Some((name, cat!(case["file"].as_str()?, ":", case["line"].as_u64()?)))
        })
    });
    cases.collect()
}

/// A line of the listing: the name, and the type or value after it.
fn split_parameter(line: &[u8]) -> (&[u8], Option<&[u8]>) {
    match line.trim_ascii().split_once_str("  # ") {
        Some((name, remark)) => (name, remark.split_once_str(" = ").map(|(_, parameter)| parameter)),
        None => (line.trim_ascii(), None),
    }
}

impl DiscoverTests {
    fn script(&self, command: &[Value], listing: &[u8], report: &Json) -> Vec<u8> {
        let (places, mut script, mut names) = (definitions(report), Vec::new(), Vec::new());
        let (mut suite, mut type_name) = (&b""[..], None);
        for line in listing.lines().filter(|line| !line.trim_ascii().is_empty()) {
            let (name, parameter) = split_parameter(line);
            if !line.starts_with(b"  ") {
                (suite, type_name) = (name.strip_suffix(b".").unwrap_or_default(), parameter);
                continue;
            } else if suite.is_empty() {
                continue;
            }
            let (full_name, test) = (cat!(suite, ".", name), self.test_name((suite, type_name), (name, parameter)));
            let report = (!self.xml_output_dir.is_empty()).then(|| {
                cat!(
                    "--gtest_output=xml:",
                    self.xml_output_dir,
                    "/",
                    self.test_prefix,
                    full_name,
                    self.test_suffix,
                    ".xml"
                )
            });
            let options =
                words![cat!("--gtest_filter=", full_name), "--gtest_also_run_disabled_tests", report, self.extra_args];
            let disabled =
                [suite, name].iter().any(|part| part.starts_with(b"DISABLED_") || part.contains_str("/DISABLED_"));
            let properties = words![
                disabled.then_some(["DISABLED", "YES"]),
                places.get(&full_name).map(|place| words!["DEF_SOURCE_LINE", place]),
                [
                    "WORKING_DIRECTORY".into(),
                    self.working_directory.clone(),
                    "SKIP_REGULAR_EXPRESSION".into(),
                    SKIPPED.into()
                ],
                self.properties
            ];
            put!(script, "add_test(", bracketed(&words![test, command, options]), ")\n");
            put!(script, "set_tests_properties(", bracketed(&words![test, "PROPERTIES", properties]), ")\n");
            names.extend(test.find_byteset("[]").is_none().then(|| Value::from(test.replace(";", "\\;"))));
        }
        let variable = if self.test_list.is_empty() { cat!(self.target, "_TESTS") } else { self.test_list.clone() };
        put!(script, "set(", bracketed(&words![variable, names]), ")\n");
        script
    }

    /// Shows a type or a value in place of its position.
    fn test_name(&self, suite: (&[u8], Option<&[u8]>), case: (&[u8], Option<&[u8]>)) -> Value {
        let is_position = |text: &[u8]| text.iter().all(u8::is_ascii_digit);
        let (suite, type_name) = match (suite.0.rsplit_once_str("/"), suite.1) {
            (Some((name, position)), Some(_)) if self.no_pretty_types => (name, cat!("<", position, ">")),
            (None, _) if self.no_pretty_types => (suite.0, Value::EMPTY),
            (split, Some(type_name)) => (split.map_or(suite.0, |(name, _)| name), cat!("<", type_name, ">")),
            (_, None) => (suite.0, Value::EMPTY),
        };
        let case = match (case.0.rsplit_once_str("/"), case.1) {
            (Some((name, position)), Some(value)) if !self.no_pretty_values && is_position(position) => {
                cat!(name, "/", value)
            }
            _ => case.0.into(),
        };
        let enabled = |name: &[u8]| Value::new(name.strip_prefix(b"DISABLED_").unwrap_or(name));
        cat!(self.test_prefix, enabled(suite), ".", enabled(&case), type_name, self.test_suffix)
    }
}
