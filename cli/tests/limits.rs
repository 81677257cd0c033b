//! Inputs on which CMake crashes, hangs or loses data, so that it has no answer to compare with.

mod common;

use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use common::{Folder, RMAKE};
use engine::host::DryHost;
use engine::{Configure, Host, RealHost, Script};

const GIB_IN_KIB: usize = 1 << 20;
const DEEPEST_RECURSION: &str = "set(CMAKE_MAXIMUM_RECURSION_DEPTH 999999)\n";

/// Whether rmake succeeded, and its standard error, under a cap on memory and processor time. A signal fails the test.
#[track_caller]
fn capped(folder: &Path, memory: usize, arguments: &str) -> (bool, String) {
    let line = format!("ulimit -v {memory} && ulimit -t 120 && exec \"$0\" {arguments}");
    let mut shell = Command::new("sh");
    shell.args(["-c", &line, RMAKE]).current_dir(folder).env("XDG_CACHE_HOME", folder.join("cache"));
    let output = shell.env("PATH", conformance::tools::search_path().unwrap()).output().unwrap();
    let error = String::from_utf8_lossy(&output.stderr[..output.stderr.len().min(200_000)]).into_owned();
    assert!(matches!(output.status.code(), Some(0 | 1)), "{}\n{error}", output.status);
    (output.status.success(), error.split_whitespace().collect::<Vec<_>>().join(" "))
}

#[track_caller]
fn run(folder: &Path, script: &str) -> (bool, String) {
    std::fs::write(folder.join("script.cmake"), script).unwrap();
    capped(folder, 6 * GIB_IN_KIB, "-P script.cmake")
}

#[track_caller]
fn run_alone(script: &str) -> (bool, String) {
    run(&Folder::new().path(""), script)
}

/// The body starts on line 3.
#[track_caller]
fn configure(languages: &str, body: &str) -> (Folder, (bool, String)) {
    let folder = Folder::with_project(languages, body);
    folder.write("a.c", "");
    let outcome = capped(&folder.path(""), 6 * GIB_IN_KIB, "-S . -B build -G Ninja");
    (folder, outcome)
}

#[track_caller]
fn assert_refused((succeeded, error): (bool, String), place: &str, reason: &str) {
    assert!(!succeeded && error.contains(place) && error.contains(reason), "wanted {place} and {reason} in: {error}");
}

fn nested(depth: usize, open: &str, inner: &str, close: &str) -> String {
    [&open.repeat(depth), inner, &close.repeat(depth)].concat()
}

/// Runs `link` for each `i` below `length`, with `j` one more.
fn chain(length: usize, link: &str) -> String {
    format!("foreach(j RANGE 1 {length})\nmath(EXPR i ${{j}}-1)\n{link}\nendforeach()\n")
}

#[test]
fn deep_blocks_give_the_right_answer() {
    let blocks = |open: &str, close: &str| nested(50_000, open, "message(1)\nset(x 0)\n", close);
    let scripts = [
        blocks("if(1)\n", "endif()\n"),
        blocks("foreach(i 1)\n", "endforeach()\n"),
        format!("set(x 1)\n{}", blocks("while(x)\n", "endwhile()\n")),
        blocks("block()\n", "endblock()\n"),
        blocks("function(f)\n", "endfunction()\n") + &chain(50_000, "f()"),
        blocks("macro(f)\n", "endmacro()\n") + "f()\nf()\nmessage(1)",
    ];
    for script in scripts {
        assert_eq!(run_alone(&script), (true, "1".into()));
    }
}

#[test]
fn deep_references_and_parentheses_give_the_right_answer() {
    let (references, groups) = (nested(100_000, "${", "1", "}"), nested(100_000, "(", "1", ")"));
    let scripts = [
        format!("set(1 1)\nmessage({references})"),
        format!("set(1 1)\nstring(CONFIGURE [[{references}]] x)\nmessage(${{x}})"),
        format!("math(EXPR x {groups:?})\nmessage(${{x}})"),
        format!("math(EXPR x {}1)\nmessage(${{x}})", "-".repeat(100_000)),
        format!("if({groups})\nmessage(1)\nendif()"),
        format!("if({}1)\nmessage(1)\nendif()", "1 AND ".repeat(100_000)),
        format!("string(GENEX_STRIP 1{} x)\nmessage(${{x}})", nested(100_000, "$<1:", "a", ">")),
        format!("set(x {})\nmessage(1)", r#"a\;$(b)"c"[="#.repeat(100_000)),
    ];
    for script in scripts {
        assert_eq!(run_alone(&script), (true, "1".into()));
    }
}

#[test]
fn deep_json_and_patterns_are_refused() {
    let json = "string(REPEAT [ 100000 x)\nstring(JSON y GET \"${x}\")";
    assert_refused(run_alone(json), "script.cmake:2", "nested more than 1000 deep");
    let pattern = format!("string(REGEX MATCH {:?} x a)", nested(30_000, "(", "a", ")"));
    assert_refused(run_alone(&pattern), "script.cmake:1", "Failed to compile regex");
}

#[test]
fn endless_recursion_is_refused() {
    let scripts = [
        "function(f)\nf()\nf()\nendfunction()\nf()",
        "macro(f)\nf()\nendmacro()\nf()",
        "include(script.cmake)",
        "function(f)\ncmake_language(CALL f)\nendfunction()\nf()",
        "set(x b a)\nfunction(f)\nlist(SORT x COMPARATOR f)\nendfunction()\nf()",
    ];
    for script in scripts {
        assert_refused(run_alone(script), "script.cmake:", "Maximum recursion depth of 1000 exceeded");
        assert_refused(run_alone(&[DEEPEST_RECURSION, script].concat()), "script.cmake:", "depth of 20000 exceeded");
    }
    let watch = "function(f)\nvariable_watch(x f)\nset(x 1)\nendfunction()\nf()";
    assert_refused(run_alone(watch), "script.cmake:", "Maximum recursion depth of 1000 exceeded");
    let eval = "set(x [[cmake_language(EVAL CODE \"${x}\")]])\ncmake_language(EVAL CODE \"${x}\")";
    assert_refused(run_alone(&format!("set(CMAKE_MAXIMUM_RECURSION_DEPTH 99)\n{eval}")), ":EVAL:1", "of 99 exceeded");
    assert_refused(run_alone(&[DEEPEST_RECURSION, eval].concat()), "script.cmake:3:EVAL", "depth of 20000 exceeded");
}

#[test]
fn endless_directories_packages_and_deferrals_are_refused() {
    let cases = [
        ("math(EXPR n 0${n}+1)\nadd_subdirectory(. ${CMAKE_BINARY_DIR}/${n})", "depth of 1000 exceeded"),
        ("file(WRITE Finda.cmake find_package(a))\nset(CMAKE_MODULE_PATH .)\nfind_package(a)", "depth of 500 exceeded"),
        ("function(f)\ncmake_language(DEFER CALL f)\nendfunction()\nf()\nf()", "limit of 100000 others"),
    ];
    for (body, limit) in cases {
        assert_refused(configure("NONE", body).1, "CMake Error at ", limit);
    }
}

#[test]
fn a_value_that_would_be_too_long_is_refused() {
    let long = "string(REPEAT a 100000 a)\nstring(REPEAT \"a;\" 100000 list)\n";
    let commands = [
        "string(REPEAT ab 99999999999 x)",
        "string(RANDOM LENGTH 2000000000 x)",
        "string(REPLACE a ${a} x ${a})",
        "string(REGEX REPLACE a ${a} x ${a})",
        "list(JOIN list ${a} x)",
        "list(TRANSFORM list APPEND ${a})",
        "string(REPEAT @a@ 100000 x)\nstring(CONFIGURE ${x} x)",
        "while(1)\nset(a \"${a}${a}\")\nendwhile()",
        "foreach(i RANGE 2000000000)\nlist(APPEND x ${a})\nendforeach()",
        "macro(m x)\nm(\"${x}${x}${x}${x}${x}${x}${x}${x}${x}${x}${x}\")\nendmacro()\nm(${a})",
    ];
    for command in commands {
        assert_refused(run_alone(&[long, command].concat()), "script.cmake:", "the limit of 1 GiB");
    }
}

#[test]
fn a_list_that_would_be_too_many_arguments_is_refused() {
    for command in ["list(APPEND x ${x})", "foreach(i IN LISTS x)\nendforeach()"] {
        let script = format!("string(REPEAT \"a;\" 34000000 x)\n{command}");
        assert_refused(run_alone(&script), "script.cmake:2", "limit of 33554432 arguments");
    }
}

#[test]
fn a_device_without_end_is_read_up_to_the_limit() {
    for script in ["file(READ /dev/zero x HEX)", "file(STRINGS /dev/zero x)"] {
        assert_refused(run_alone(script), "script.cmake:1", "limit of 1 GiB");
    }
    let script = "file(STRINGS /dev/zero a LIMIT_INPUT 9)\nfile(READ /dev/zero b LIMIT 2 HEX)\nmessage(${a}${b})";
    assert_eq!(run_alone(script), (true, "0000".into()));
}

#[test]
fn a_lack_of_memory_ends_with_a_message() {
    let folder = Folder::new();
    folder.write("script.cmake", "string(REPEAT a 900000000 x)");
    folder.write("small.cmake", "message(1)");
    assert_refused(capped(&folder.path(""), GIB_IN_KIB / 2, "-P script.cmake"), "CMake Error", "run out of memory");
    assert_eq!(capped(&folder.path(""), GIB_IN_KIB / 2, "-P small.cmake"), (true, "1".into()));
}

#[test]
fn expressions_nest_up_to_their_limit() {
    let generate = |text: String| configure("NONE", &format!("file(GENERATE OUTPUT out CONTENT {text})"));
    assert_eq!(generate(nested(2000, "$<1:", "a", ">")).0.read("build/out"), "a");
    assert_refused(generate(nested(100_000, "$<1:", "a", ">")).1, "CMakeLists.txt:3", "deeper than the limit of 2000");
    let unclosed = ["$<1:", &"a,".repeat(100)].concat().repeat(1900);
    assert_eq!(generate(format!("{unclosed}$<1:b>")).0.read("build/out"), unclosed + "b");
    let joins = format!("\"{}\"", nested(100, &format!("$<JOIN:{},", "a;".repeat(1000)), "x", ">"));
    assert_refused(generate(joins).1, "CMakeLists.txt:3", "the limit of 1 GiB");
}

#[test]
fn properties_that_evaluate_each_other_without_end_are_refused() {
    let read = |number: &str| format!("$<GENEX_EVAL:$<TARGET_PROPERTY:t,P{number}>>");
    let cases = [
        (1, read("${j}"), "Self reference"),
        (60, read("${i}").repeat(2), "limit of 500000 others"),
        (1000, nested(1000, "$<1:", &read("${i}"), ">"), "deeper than the limit of 2000"),
    ];
    for (length, value, reason) in cases {
        let links = chain(length, &format!("set_property(TARGET t PROPERTY P${{j}} {value})"));
        let last = read(&length.to_string());
        let body = format!("add_custom_target(t)\n{links}file(GENERATE OUTPUT out CONTENT {last})");
        assert_refused(configure("NONE", &body).1, "CMakeLists.txt:8", reason);
    }
}

#[test]
fn an_interface_that_is_reached_on_many_paths_is_read_once() {
    let read = |target: &str| format!("$<TARGET_PROPERTY:{target},INTERFACE_COMPILE_DEFINITIONS>");
    let below = read("l${i}");
    let link = format!("add_library(l${{j}} INTERFACE)\ntarget_compile_definitions(l${{j}} INTERFACE {below} {below})");
    let first = "add_library(l0 INTERFACE)\ntarget_compile_definitions(l0 INTERFACE A)\n";
    let body = format!("{first}{}file(GENERATE OUTPUT out CONTENT {})", chain(60, &link), read("l60"));
    assert_eq!(configure("NONE", &body).0.read("build/out"), "A");
}

#[test]
fn long_chains_of_commands_and_interfaces_are_built() {
    let commands = chain(100_000, "add_custom_command(OUTPUT f${j} COMMAND make DEPENDS f${i})");
    let body = format!("add_custom_command(OUTPUT f0 COMMAND first)\n{commands}add_custom_target(t DEPENDS f100000)");
    assert!(configure("NONE", &body).0.read("build/build.ninja").contains("first"));
    let links = chain(100_000, "add_library(l${j} INTERFACE)\ntarget_link_libraries(l${j} INTERFACE l${i})");
    let body = format!("{links}add_executable(app a.c)\ntarget_link_libraries(app l100000)");
    assert!(configure("C", &body).0.read("build/build.ninja").contains("-ll0"));
}

#[test]
fn a_long_chain_of_names_is_followed_on_any_thread() {
    let link = "add_executable(p${j} a.c)\nset_target_properties(p${j} PROPERTIES SUFFIX .${j} \
                OUTPUT_NAME $<TARGET_FILE_BASE_NAME:p${i}>)";
    let links = chain(5000, link).replace("RANGE 1 5000", "RANGE 5000 1 -1");
    let (folder, outcome) = configure("C", &format!("{links}add_executable(p0 a.c)"));
    assert!(outcome.0 && folder.read("build/build.ninja").contains("p0.5000"), "{}", outcome.1);
}

#[test]
fn a_longer_chain_of_libraries_than_the_limit_is_refused() {
    let links = chain(20_001, "add_library(l${j} a.c)\ntarget_link_libraries(l${j} PRIVATE l${i})");
    assert_refused(configure("C", &links).1, "CMakeLists.txt:5", "longer than the limit of 20000");
}

#[test]
fn pkg_config_files_may_require_each_other_and_not_grow_without_end() {
    let folder = Folder::with_project("NONE", "cmake_pkg_config(IMPORT a REQUIRED PC_PATH ${CMAKE_SOURCE_DIR})");
    let describe = |rest: &str| format!("Name: n\nDescription: d\nVersion: 1\n{rest}");
    folder.write("a.pc", &describe("Requires: b"));
    folder.write("b.pc", &describe("Requires: a"));
    assert_eq!(capped(&folder.path(""), GIB_IN_KIB, "-S . -B build"), (true, String::new()));
    folder.write("b.pc", &describe(&format!("x=x\n{}", "x=${x}${x}\n".repeat(60))));
    assert_refused(capped(&folder.path(""), GIB_IN_KIB, "-S . -B build"), "b.pc", "limit of 64 MiB");
}

#[test]
fn the_library_needs_no_large_stack() {
    let json = format!("string(JSON x SET {0:?} a {0:?})\n", nested(990, "{\"a\":", "1", "}"));
    let recursion = format!("{DEEPEST_RECURSION}{json}function(f)\nf()\nendfunction()\nf()");
    let expression = nested(2000, "$<1:", "a", ">");
    let host = Arc::new(DryHost::new(Arc::new(RealHost), |_| None));
    host.update(b"/nowhere/script.cmake", recursion.as_bytes(), None).unwrap();
    let lists =
        format!("cmake_minimum_required(VERSION 4.0)\nproject(p NONE)\nfile(GENERATE OUTPUT o CONTENT {expression})");
    host.update(b"/nowhere/CMakeLists.txt", lists.as_bytes(), None).unwrap();
    let (source_dir, binary_dir) = (Some("/nowhere".into()), Some("/nowhere/build".into()));
    let configure = Configure { source_dir, binary_dir, ..Configure::default() };
    let script = Script { file: "/nowhere/script.cmake".into(), ..Script::default() };
    let shared = host.clone();
    let statuses = std::thread::spawn(move || (script.run(shared.clone()), configure.run(shared)));
    assert_eq!((statuses.join().unwrap(), host.read(b"/nowhere/build/o").unwrap()), ((1, 0), b"a".to_vec()));
}
