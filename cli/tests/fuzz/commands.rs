//! Every command with any arguments, and generating with any properties, variables and expressions.

use std::sync::LazyLock;

use fastrand::Rng;
use model::{ByteSlice, OrderedMap, Severity, Value, cat, list, path};

use crate::machine::{evaluate, run_each};
use crate::vocabulary::{self, EXAMPLES, SETTINGS, VARIABLES, argument, expression, noun};
use crate::{bracket, fuzz, pick};

const TARGETS: &str = "project(p VERSION 1.2 LANGUAGES C CXX Fortran)
add_library(core a.c b.cpp)
add_library(shared SHARED a.c c.f90)
add_library(objects OBJECT b.cpp)
add_library(face INTERFACE)
add_library(ns::imported SHARED IMPORTED)
set_property(TARGET ns::imported PROPERTY IMPORTED_LOCATION /lib/libimported.so)
add_executable(app a.c made.c)
target_link_libraries(app PRIVATE core shared objects ns::imported)
target_link_libraries(core PUBLIC face)
target_sources(core PUBLIC FILE_SET HEADERS FILES a.h)
add_custom_command(OUTPUT made.c COMMAND make)
add_custom_target(task COMMAND app)
enable_testing()
add_test(NAME x COMMAND app)
install(TARGETS app core shared face EXPORT x FILE_SET HEADERS)
install(EXPORT x DESTINATION lib)
set(list a b c)
function(callback)
endfunction()
";

/// The project of these tests with more commands, each in a file of its own so that its errors can be told.
fn project(seed: u64, commands: &[Value]) -> Vec<(Value, Value)> {
    let version = ["3.5", "4.4"][seed as usize % 2];
    let mut lists = cat!("cmake_minimum_required(VERSION ", version, ")\n", TARGETS);
    let mut files: Vec<(Value, Value)> = ["a.c", "b.cpp", "c.f90", "a.h", "sub/CMakeLists.txt"]
        .map(|name| (cat!("/source/", name), Value::EMPTY))
        .into();
    for (position, command) in commands.iter().enumerate() {
        lists.push(cat!("include(/parts/", position, ")\n"));
        files.push((cat!("/parts/", position), command.clone()));
    }
    files.push(("/source/CMakeLists.txt".into(), lists));
    files
}

/// Evaluates the commands, and again without those that failed, so that generating runs too.
fn check(seed: u64, commands: &[Value]) {
    let mut commands = commands.to_vec();
    for _ in 0..3 {
        let Some(evaluation) = evaluate(seed, &project(seed, &commands)) else { return };
        let errors = evaluation.findings.iter().filter(|finding| finding.diagnostic.severity == Severity::Error);
        let places =
            errors.filter_map(|finding| finding.diagnostic.origin.as_ref()).flat_map(|origin| origin.locations());
        let failed: Vec<_> =
            places.filter_map(|place| model::text::integer(place.file.strip_prefix(b"/parts/")?)).collect();
        if failed.is_empty() {
            return evaluation.targets().iter().for_each(|target| drop(evaluation.contributions(target)));
        }
        failed.into_iter().for_each(|position| commands[position as usize] = Value::EMPTY);
    }
}

/// Each command with the module that defines it, if any, and its keywords.
static COMMANDS: LazyLock<OrderedMap<Value, (Value, Vec<Value>)>> = LazyLock::new(|| {
    let mut commands = OrderedMap::default();
    let is_script = |name: &str| matches!(modules::find(name.as_bytes()), Some(builtins::Module::Script(_)));
    for module in [""].into_iter().chain(modules::names().filter(|name| !is_script(name))) {
        let load = match module.strip_prefix("Find").filter(|name| !name.starts_with("Package")) {
            _ if module.is_empty() => Value::EMPTY,
            Some(package) => cat!("find_package(", package, ")\n"),
            None => cat!("include(", module, ")\n"),
        };
        let lists = cat!("cmake_minimum_required(VERSION 3.5)\nproject(p C CXX)\n", load);
        let evaluation = evaluate(0, &[("/source/CMakeLists.txt".into(), lists)]).unwrap();
        for builtin in evaluation.builtins {
            commands.entry(builtin.name.into()).or_insert_with(|| {
                let declared = builtin.keywords().into_iter().map(Value::constant);
                (load.clone(), declared.chain(vocabulary::keywords_near(builtin.name)).collect())
            });
        }
    }
    commands
});

/// Changes a few arguments, at least one.
fn mutate(rng: &mut Rng, arguments: &mut Vec<Value>, keywords: &[Value]) {
    for _ in 0..pick(rng, &[1, 1, 1, 2, 3]) {
        let at = rng.usize(..=arguments.len());
        match rng.usize(..8) {
            0 => arguments.truncate(at),
            1 if at < arguments.len() => drop(arguments.remove(at)),
            2..=4 if at < arguments.len() => arguments[at] = argument(rng),
            5 | 6 if !keywords.is_empty() => drop(arguments.splice(at..at, [pick(rng, keywords), argument(rng)])),
            _ => arguments.insert(at, argument(rng)),
        }
    }
}

fn call(rng: &mut Rng, name: &Value) -> Value {
    let (load, keywords) = &COMMANDS[name];
    let mut arguments = EXAMPLES.get(name).filter(|_| rng.bool()).map(|all| pick(rng, all)).unwrap_or_default();
    if arguments.is_empty() {
        let word =
            |rng: &mut Rng| if keywords.is_empty() || rng.usize(..5) < 3 { argument(rng) } else { pick(rng, keywords) };
        // A sub-command is among the first keywords.
        let form = (!keywords.is_empty()).then(|| pick(rng, &keywords[..keywords.len().min(40)]));
        let first = form.filter(|_| rng.bool()).unwrap_or_else(|| noun(rng));
        arguments = [first].into_iter().chain((0..rng.usize(..7)).map(|_| word(rng))).collect();
    }
    mutate(rng, &mut arguments, keywords);
    cat!(load, name, "(", list::join_with(arguments, " "), ")")
}

/// Sets a property or a variable that may matter to anything.
fn setting(rng: &mut Rng) -> Value {
    let value = |rng: &mut Rng| if rng.usize(..4) == 0 { pick(rng, &SETTINGS) } else { argument(rng) };
    let target = pick(rng, &["app", "core", "shared", "objects", "face", "ns::imported", "task"]);
    let owner = match rng.usize(..12) {
        0..=2 => return cat!("set(", pick(rng, &VARIABLES), " ", value(rng), ")"),
        3 => cat!("SOURCE ", pick(rng, &["a.c", "b.cpp", "c.f90", "made.c"])),
        4 => pick(rng, &["GLOBAL", "DIRECTORY", "TEST x"]).into(),
        _ => cat!("TARGET ", target),
    };
    let name = cat!(pick(rng, &["", "", "", "", "INTERFACE_"]), pick(rng, &SETTINGS));
    cat!(
        "set_property(",
        owner,
        " PROPERTY ",
        name,
        " ",
        list::join_with((0..rng.usize(1..3)).map(|_| value(rng)), " "),
        ")"
    )
}

#[test]
fn the_project_of_these_tests_is_generated() {
    for seed in 0..3 {
        let evaluation = evaluate(seed, &project(seed, &[])).unwrap();
        assert!(
            evaluation.findings.iter().all(|it| it.diagnostic.severity != Severity::Error),
            "{:?}",
            evaluation.findings
        );
        assert_eq!(evaluation.compile_commands(&evaluation.targets()).len(), 7);
    }
}

#[test]
fn any_command_takes_any_arguments() {
    const AT_ONCE: usize = 80;
    let make = |rng: &mut Rng| {
        let first = rng.get_seed() as usize * AT_ONCE;
        let mut commands: Vec<Value> = (0..rng.usize(..4)).map(|_| setting(rng)).collect();
        // Every command has its turn, and those with many forms have more.
        for position in first..first + AT_ONCE {
            let (large, own) =
                (["file", "string", "list", "install", "cmake_path", "find_package"], position % COMMANDS.len());
            commands.push(call(rng, COMMANDS.get_index(own).unwrap().0));
            let name = pick(rng, &large).into();
            commands.extend(rng.bool().then(|| call(rng, &name)));
        }
        commands
    };
    fuzz(2 * COMMANDS.len().div_ceil(AT_ONCE) as u64, make, check);
}

#[test]
fn any_scripting_command_takes_any_arguments() {
    let scriptable = builtins::FAMILIES.into_iter().flatten().filter(|builtin| builtin.scriptable);
    // One with many keywords has more turns.
    let turns = |name: Value| vec![name.clone(); 1 + COMMANDS[&name].1.len() / 8];
    let names: Vec<Value> = scriptable.flat_map(|builtin| turns(builtin.name.into())).collect();
    let files = ["a.c", "b.cpp", "sub/a.h"].map(|name| (cat!("/source/", name), "a\n".into()));
    let make = |rng: &mut Rng| {
        let calls = (0..400).map(|_| (pick(rng, &names), rng.fork())).map(|(name, mut rng)| call(&mut rng, &name));
        ["set(list a b c)\nfunction(callback)\nendfunction()".into()].into_iter().chain(calls).collect()
    };
    fuzz(6, make, |_, scripts| run_each(&files, scripts));
}

#[test]
fn any_settings_are_generated_or_refused() {
    fuzz(12, |rng| (0..60).map(|_| setting(rng)).collect(), check);
}

#[test]
fn any_module_takes_any_variables() {
    let modules: Vec<&str> = modules::names().collect();
    let make = |rng: &mut Rng| {
        let load = |rng: &mut Rng| match pick(rng, &modules) {
            module if module.starts_with("Find") => cat!("find_package(", module[4..], " ", argument(rng), ")"),
            module => cat!("include(", module, ")"),
        };
        let set = |rng: &mut Rng| cat!("set(", pick(rng, &VARIABLES), " ", argument(rng), ")");
        (0..60).map(|position| if position % 8 == 7 { load(rng) } else { set(rng) }).collect()
    };
    fuzz(4, make, check);
}

#[test]
fn any_expression_has_a_value_or_an_error() {
    let evaluation = evaluate(1, &project(1, &[])).unwrap();
    let heads = [None, evaluation.target("app"), evaluation.target("ns::imported")];
    let check = |seed: u64, texts: &[Value]| {
        texts
            .iter()
            .for_each(|text| drop(evaluation.expression(b"/source/x", heads[seed as usize % 3].as_ref(), text)));
    };
    fuzz(30, |rng| (0..100).map(|_| expression(rng, 3)).collect(), check);
}

#[test]
fn any_expression_may_stand_in_any_place() {
    const PLACES: [&str; 8] = [
        "target_link_libraries(core PUBLIC @)",
        "target_link_options(shared PUBLIC @)",
        "target_compile_options(core PUBLIC @)",
        "target_include_directories(core PUBLIC @)",
        "target_sources(objects PUBLIC @)",
        "add_custom_command(TARGET app POST_BUILD COMMAND @)",
        "install(FILES @ DESTINATION @)",
        "file(GENERATE OUTPUT @ CONTENT @)",
    ];
    let command = |rng: &mut Rng| pick(rng, &PLACES).as_bytes().replace("@", bracket(expression(rng, 2))).into();
    fuzz(8, |rng| (0..30).map(|_| command(rng)).collect(), check);
}

#[test]
fn any_case_of_the_corpus_may_have_slips() {
    let corpus = vocabulary::files("corpus");
    let is_top = |file: &Value| match file.split_str("/").collect::<Vec<_>>()[..] {
        [b"configure" | b"scripts", name] => name.ends_with(b".cmake"),
        [_, _, name] => name == b"CMakeLists.txt",
        _ => false,
    };
    let tops: Vec<_> = corpus.iter().filter(|(file, _)| is_top(file)).collect();
    let top_of = |seed: u64| pick(&mut Rng::with_seed(seed), &tops);
    let make = |rng: &mut Rng| {
        let mut calls = vocabulary::calls(&top_of(rng.get_seed()).1);
        for _ in 0..=calls.len() / 10 {
            let position = rng.usize(..calls.len());
            let (name, arguments) = &mut calls[position];
            if let Some((_, keywords)) = COMMANDS.get(name) {
                mutate(rng, arguments, keywords);
            }
        }
        calls.iter().map(|(name, arguments)| cat!(name, "(", list::join_with(arguments, " "), ")")).collect()
    };
    fuzz(15, make, |seed, commands| {
        let beside = corpus.iter().filter_map(|(file, content)| {
            Some((cat!("/source/", path::within(file, path::parent(&top_of(seed).0))?), content.clone()))
        });
        let lists = ("/source/CMakeLists.txt".into(), list::join_with(commands, "\n"));
        evaluate(seed, &beside.chain([lists]).collect::<Vec<_>>());
    });
}
