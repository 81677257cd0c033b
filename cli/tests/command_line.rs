//! Presets, the File API, shims, `--verify` and the rest of the command line.

mod common;

use common::{Folder, RMAKE, RPACK, RTEST, is_installed};
use serde_json::{Value as Json, json};

fn with_presets(body: &str, presets: Json) -> Folder {
    let folder = Folder::with_project("NONE", body);
    folder.write("CMakePresets.json", &format!("\u{feff}{presets:#}").replace('\n', "\r\n"));
    folder
}

#[test]
fn a_preset_inherits_expands_and_yields_to_the_command_line() {
    let folder = with_presets(
        "message(STATUS \"<${A}|${B}|${C}|$ENV{OUTER}>\")",
        json!({ "version": 12, "include": ["more/base.json"], "configurePresets": [
            { "name": "é", "inherits": "base", "cacheVariables": { "B": "$env{OUTER}", "C": null } },
        ] }),
    );
    let base = json!({ "version": 12, "configurePresets": [{
        "name": "base", "hidden": true, "binaryDir": "out/${presetName}",
        "cacheVariables": { "A": "${fileDir}", "B": "0", "C": "0" },
        "environment": { "OUTER": "$env{INNER}${dollar}", "INNER": "x" },
    }] });
    folder.write("more/base.json", &base.to_string());
    assert!(folder.succeed(RMAKE, "--preset é").contains("/more|x$||x$>"));
    assert!(folder.succeed(RMAKE, "-DB=own --preset é").contains("|own||"));
    assert!(folder.path("out/é/CMakeCache.txt").exists());
    assert_eq!(folder.succeed(RMAKE, "--list-presets"), "Available configure presets:\n\n  \"é\"\n");
}

#[test]
fn a_bad_presets_file_is_refused_with_its_place() {
    for (text, expected) in [
        (
            "{\"version\": 3,\n\"configurePresets\": [{\"name\": \"a\",\n\"binaryDir\": 1}]}",
            "CMakePresets.json:3: \"binaryDir\"",
        ),
        ("{\"version\": 3,\n,}", "CMakePresets.json:2: Syntax error"),
        (r#"{"version": 3, "include": []}"#, "File version must be 4 or higher"),
        (r#"{"version": 4, "include": ["CMakePresets.json"]}"#, "Cyclic include"),
        (r#"{"version": 3, "configurePresets": [{"name": "a", "inherits": "a"}]}"#, "Cyclic preset inheritance"),
        (
            r#"{"version": 3, "configurePresets": [{"name": "a", "environment": {"A": "$env{A}"}}]}"#,
            "Invalid macro expansion",
        ),
        (&"[".repeat(100_000), "Syntax error"),
    ] {
        let folder = Folder::new();
        folder.write("CMakePresets.json", text);
        folder.fail(RMAKE, "--list-presets", expected);
    }
}

#[test]
fn a_workflow_configures_builds_tests_and_packages() {
    let step = |kind| json!({ "type": kind, "name": "p" });
    let folder = with_presets(
        "enable_testing()\nadd_custom_target(make_file touch made)\ninstall(FILES ${CMAKE_BINARY_DIR}/made DESTINATION .)\n\
         add_test(wanted sh -c \"test $MARK = 1\")\nadd_test(other false)\ninclude(CPack)",
        json!({
            "version": 6,
            "configurePresets": [{ "name": "p", "binaryDir": "build", "environment": { "MARK": "1" } }],
            "buildPresets": [{ "name": "p", "configurePreset": "p", "targets": "make_file" }],
            "testPresets": [{ "name": "p", "configurePreset": "p", "filter": { "include": { "name": "wanted" } } }],
            "packagePresets": [{ "name": "p", "configurePreset": "p", "generators": ["ZIP"] }],
            "workflowPresets": [{ "name": "p", "steps": (["configure", "build", "test", "package"].map(step)) }],
        }),
    );
    assert!(folder.succeed(RMAKE, "--workflow p").contains("100% tests passed out of 1"));
    assert!(folder.path("build/p-1.2-Linux.zip").exists());
    folder.fail(RTEST, "--preset p -R other", "1 tests failed");
}

fn reply(folder: &Folder, reference: &Json) -> Json {
    serde_json::from_str(
        &folder.read(&format!("build/.cmake/api/v1/reply/{}", reference["jsonFile"].as_str().unwrap())),
    )
    .unwrap()
}

/// The one index, or the one error.
fn index(folder: &Folder, kind: &str) -> Json {
    let names =
        std::fs::read_dir(folder.path("build/.cmake/api/v1/reply")).unwrap().map(|entry| entry.unwrap().file_name());
    let names: Vec<_> = names.map(|name| name.into_string().unwrap()).filter(|name| name.starts_with(kind)).collect();
    assert_eq!(names.len(), 1);
    reply(folder, &json!({ "jsonFile": names[0] }))
}

#[test]
fn the_codemodel_has_flags_links_and_where_they_come_from() {
    let folder = Folder::with_project(
        "C",
        "add_library(base a.c)\ntarget_compile_definitions(base PUBLIC \"TEXT=a b\")\nadd_executable(app a.c)\n\
         target_link_libraries(app base)\nif(FAIL)\nmessage(FATAL_ERROR no)\nendif()",
    );
    folder.write("a.c", "");
    folder.write(
        "build/.cmake/api/v1/query/client-a/query.json",
        r#"{"requests": [{"kind": "codemodel", "version": 2}, {"kind": "x"}]}"#,
    );
    (0..2).for_each(|_| drop(folder.succeed(RMAKE, "-B build")));
    let responses = &index(&folder, "index")["reply"]["client-a"]["query.json"]["responses"];
    assert_eq!(responses[1]["error"], "unknown request kind 'x'");
    let app = reply(&folder, &reply(&folder, &responses[0])["configurations"][0]["targets"][0]);
    let define = &app["compileGroups"][0]["defines"][0];
    let origin = &app["backtraceGraph"]["nodes"][define["backtrace"].as_u64().unwrap() as usize];
    assert_eq!((&define["define"], &origin["line"]), (&json!("TEXT=a b"), &json!(6)));
    assert_eq!(app["link"]["commandFragments"].as_array().unwrap().last().unwrap()["fragment"], "libbase.a");
    folder.fail(RMAKE, "build -DFAIL=1", "incomplete");
    assert_eq!(
        index(&folder, "error")["reply"]["client-a"]["query.json"]["responses"][0]["error"],
        "no buildsystem generated"
    );
    assert_eq!(index(&folder, "index")["objects"][0]["kind"], "codemodel");
}

#[test]
fn shims_survive_a_resolved_link_and_replace_no_other_program() {
    let folder = Folder::new();
    (0..2).for_each(|_| drop(folder.succeed(RMAKE, "--install-shims bin")));
    let resolved = folder.path("bin/cmake").canonicalize().unwrap();
    for name in ["cmake", "ctest", "cpack"] {
        assert!(
            folder
                .succeed(resolved.with_file_name(name).to_str().unwrap(), "--version")
                .starts_with(&format!("{name} version 4.4.2"))
        );
    }
    folder.write("other/cpack", "real");
    folder.fail(RMAKE, "--install-shims other", "not one of rmake's shims");
    assert!(folder.read("other/cpack") == "real" && !folder.path("other/cmake").exists());
}

fn with_program() -> (Folder, String) {
    let folder =
        Folder::with_project("C", "add_executable(app a.c)\ntarget_compile_definitions(app PRIVATE CODE=${CODE})");
    folder.write("a.c", "int main(void) { return CODE; }\n");
    (folder, conformance::tools::cmake().unwrap().display().to_string())
}

#[test]
fn a_build_folder_of_cmake_is_taken_over_with_its_settings() {
    for generator in ["Ninja", "Unix Makefiles"] {
        let (mut folder, cmake) = with_program();
        folder.set("CMAKE_GENERATOR", generator);
        folder.succeed(&cmake, "-B build -DCODE=7");
        folder.succeed(&cmake, "--build build");
        folder.succeed(RMAKE, "build");
        folder.write("a.c", "int main(void) { return CODE + 1; }\n");
        folder.succeed(RMAKE, "--build build");
        assert_eq!(folder.run(folder.path("build/app").to_str().unwrap(), "").0, 8);
        assert!(!folder.read("build/CMakeCache.txt").contains(&cmake));
    }
}

#[test]
fn verify_tells_the_same_build_from_another() {
    let (folder, cmake) = with_program();
    assert!(
        folder.succeed(RMAKE, &format!("--verify --cmake {cmake} -S . -DCODE=0")).contains("The builds are the same")
    );
    folder.write("differ.cmake", "if(CMAKE_COMMAND MATCHES \"/rmake$\")\nadd_compile_options(-DOTHER)\nendif()");
    folder.fail(RMAKE, &format!("--verify --cmake {cmake} -S . -DCMAKE_PROJECT_INCLUDE=differ.cmake"), "-DOTHER");
    assert_eq!(folder.run(RMAKE, &format!("--verify --cmake {RMAKE} -S .")).0, 2);
}

#[test]
fn a_run_can_list_its_cache_draw_its_targets_and_log_its_warnings() {
    let folder = Folder::with_project(
        "NONE",
        "option(OWN \"Help.\" ON)\nadd_library(a INTERFACE)\ntarget_link_libraries(a INTERFACE m)\nmessage(WARNING \"a \\\"b\\\"\")",
    );
    let output = folder.succeed(
        RMAKE,
        "-B build -LH --graphviz=a.dot --sarif-output=log.json -DCMAKE_BIULD_TYPE=x -DCMAKE_BUILD_TYPE=x",
    );
    assert!(
        output.contains("// Help.\nOWN:BOOL=ON\n") && output.contains("project:\n\n    CMAKE_BIULD_TYPE\n\n"),
        "{output}"
    );
    assert!(folder.read("a.dot").contains("\"node0\" -> \"node1\" [ style = dashed ] // a -> m"));
    let result = &serde_json::from_str::<Json>(&folder.read("log.json")).unwrap()["runs"][0]["results"][0];
    assert_eq!(
        (&result["message"]["text"], &result["locations"][0]["physicalLocation"]["region"]["startLine"]),
        (&json!("a \"b\""), &json!(6))
    );
}

#[test]
fn help_and_completions_come_from_the_declarations() {
    let folder = Folder::new();
    assert!(folder.succeed(RMAKE, "--help-command discover_tests").contains("\n  DISCOVERY_MATCH\n"));
    assert!(folder.succeed(RPACK, "--help").contains("TZST"));
    assert!(folder.succeed(RMAKE, "--help-variable-list").contains("\nCMAKE_<LANG>_FLAGS\n"));
    assert!(folder.succeed(RMAKE, "--help-property-list").contains("\nCUDA_ARCHITECTURES\n"));
    folder.fail(RMAKE, "--help-variable UNIX", "does not implement the option --help-variable");
    for shell in ["bash", "zsh", "fish"].into_iter().filter(|shell| is_installed(shell)) {
        folder.write(shell, &folder.succeed(RMAKE, &format!("--completions {shell}")));
        folder.succeed(shell, &format!("-n {shell}"));
    }
    folder.write("try", ". ./bash; COMP_WORDS=(rmake --build . --cl); COMP_CWORD=3; _rmake; echo \"${COMPREPLY[@]}\"");
    assert_eq!(folder.succeed("bash", "try"), "--clean-first\n");
}

#[test]
fn the_environment_gives_a_new_folder_its_defaults() {
    let body = "add_executable(app main.c)\ntarget_precompile_headers(app PRIVATE <absent.h>)\n\
                enable_testing()\nadd_test(NAME runs COMMAND app)";
    let mut folder = Folder::with_project("C", body);
    folder.write("main.c", "int main(void) { return 1; }\n");
    folder.set("CMAKE_DISABLE_PRECOMPILE_HEADERS", "ON");
    folder.set("CMAKE_TEST_LAUNCHER", "echo;launched");
    folder.succeed(RMAKE, "-B build");
    folder.succeed(RMAKE, "--build build");
    assert!(folder.succeed(RTEST, "--test-dir build -V").contains("1: launched /"));
}

#[test]
fn a_package_is_found_from_the_command_line() {
    let folder = Folder::new();
    folder.write("FooConfig.cmake", "set(Foo_INCLUDE_DIRS /foo/a /foo/b)\nset(FOO_LIBRARIES m dl)");
    let ask = |name: &str, mode: &str| {
        let place = folder.path("").display().to_string();
        folder.run(
            RMAKE,
            &format!("--find-package -DNAME={name} -DCOMPILER_ID=GNU -DLANGUAGE=C -DMODE={mode} -DFoo_DIR={place}"),
        )
    };
    assert_eq!(ask("Foo", "EXIST"), (0, "Foo found.\n".into()));
    assert_eq!(ask("Foo", "COMPILE"), (0, "-I/foo/a -I/foo/b\n".into()));
    assert_eq!(ask("Foo", "LINK"), (0, "-lm -ldl\n".into()));
    assert_eq!(ask("Absent", "LINK"), (1, "Absent not found.\n".into()));
    assert_eq!(folder.path("").read_dir().unwrap().count(), 2);
}

#[test]
fn system_information_lists_the_variables_of_a_project() {
    let folder = Folder::new();
    folder.succeed(RMAKE, "--system-information facts");
    assert!(folder.read("facts").contains("\nCMAKE_SYSTEM_NAME == \"Linux\"\n"));
}

#[test]
fn colors_can_be_forced_and_forbidden() {
    let folder = Folder::new();
    folder.write("script", "message(WARNING w)");
    folder.write("CTestTestfile.cmake", "add_test(t true)");
    for (settings, is_colored) in
        [("", false), ("CLICOLOR_FORCE=1 CLICOLOR=0", true), ("CLICOLOR_FORCE=1 NO_COLOR=1", false)]
    {
        let run = |line: &str| folder.shell(&format!("unset NO_COLOR CLICOLOR_FORCE; {settings} {line}")).1;
        assert_eq!(
            run("$RMAKE -P script") == "\x1b[33mCMake Warning at script:1 (message):\n  w\n\n\x1b[0m\n",
            is_colored
        );
        assert_eq!(run("$RTEST").contains("\x1b[0;32m100% tests passed\x1b[0;0m out of 1"), is_colored);
    }
}

#[test]
fn editors_are_told_that_there_is_a_debugger() {
    assert!(Folder::new().succeed(RMAKE, "-E capabilities").contains(r#""debugger":true"#));
}

#[test]
fn a_superbuild_can_tell_the_projects_definitions_by_their_help() {
    let body = "foreach(name MINE CMAKE_PREFIX_PATH CMAKE_INSTALL_LIBDIR ZLIB_ROOT BUILD_TESTING)\n\
                get_property(help CACHE ${name} PROPERTY HELPSTRING)\n\
                if(help STREQUAL \"No help, variable specified on the command line.\")\n\
                list(APPEND passed ${name}=${${name}})\nendif()\nendforeach()\nmessage(\"<${passed}>\")";
    let arguments = "-B build -DMINE=1 -DCMAKE_PREFIX_PATH=2 -DCMAKE_INSTALL_LIBDIR=3 -DZLIB_ROOT=4 -DBUILD_TESTING=5";
    let output = Folder::with_project("NONE", body).succeed(RMAKE, arguments);
    assert!(output.contains("<MINE=1;CMAKE_INSTALL_LIBDIR=3>"), "{output}");
}

#[test]
fn an_empty_install_option_is_as_if_it_were_absent() {
    let folder = Folder::with_project(
        "NONE",
        "install(CODE [[message(\"<${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_CONFIG_NAME}>\")]])",
    );
    folder.succeed(RMAKE, "-B build -DCMAKE_INSTALL_PREFIX=/chosen -DCMAKE_BUILD_TYPE=Debug");
    assert!(folder.succeed(RMAKE, "--install build --prefix= --config= --component=").contains("</chosen Debug>"));
}

#[test]
fn a_script_with_no_interpreter_line_runs_in_the_shell() {
    let folder = Folder::new();
    folder.write("script", "echo ran $1\n");
    folder.succeed("chmod", "+x script");
    assert_eq!(folder.succeed(RMAKE, "-E env ./script well"), "ran well\n");
}
