//! The programs as users run them, on what the comparison with CMake cannot show.

mod common;

use std::fs;

use common::{Folder, RMAKE, RTEST, is_installed};

/// A project in `source`, built with make in `build`.
struct Project(Folder);

impl Project {
    fn new(languages: &str, body: &str) -> Project {
        let project = Project(Folder::new());
        project.describe(languages, body);
        project
    }

    fn describe(&self, languages: &str, body: &str) {
        self.write(
            "CMakeLists.txt",
            &format!("cmake_minimum_required(VERSION 3.25)\nproject(p {languages})\n{body}\n"),
        );
    }

    fn write(&self, name: &str, text: &str) {
        self.0.write(&format!("source/{name}"), text);
    }

    fn read(&self, name: &str) -> String {
        self.0.read(&format!("build/{name}"))
    }

    fn run(&self, program: &str, arguments: &[&str]) -> (i32, String) {
        self.0.run_with(program, arguments)
    }

    fn configure(&self) -> (i32, String) {
        self.run(RMAKE, &["-S", "source", "-B", "build", "-G", "Unix Makefiles"])
    }

    fn build(&self) -> String {
        let (status, output) = self.run(RMAKE, &["--build", "build"]);
        assert_eq!(status, 0, "{output}");
        output
    }
}

#[test]
fn make_rebuilds_for_a_changed_header_or_flag_and_for_nothing_else() {
    let project = Project::new("C", "add_executable(app main.c)\ntarget_compile_definitions(app PRIVATE FLAG=1)");
    project.write("main.c", "#include \"base.h\"\nint main(void) { return BASE + FLAG; }\n");
    project.write("base.h", "#define BASE 10\n");
    assert_eq!(project.configure().0, 0);
    let result = || {
        (
            project.build().contains("Building C object"),
            project.run(project.0.path("build/app").to_str().unwrap(), &[]).0,
        )
    };
    assert_eq!([result(), result()], [(true, 11), (false, 11)]);
    project.write("base.h", "#define BASE 20\n");
    assert_eq!(result(), (true, 21));
    project.describe("C", "add_executable(app main.c)\ntarget_compile_definitions(app PRIVATE FLAG=2)");
    assert_eq!([result(), result()], [(true, 22), (false, 22)]);
}

#[test]
fn make_has_the_goals_and_the_test_arguments_that_packagers_use() {
    let tests = "enable_testing()\nadd_test(NAME good COMMAND true)\nadd_test(NAME bad COMMAND false)";
    let rest = "add_custom_target(note COMMAND echo noted)\ninstall(CODE \"message(placed)\" COMPONENT docs)";
    let project = Project::new("NONE", &format!("{tests}\n{rest}"));
    assert_eq!(project.configure().0, 0);
    for (goals, expected) in [
        (&["test", "ARGS=-R good"][..], "out of 1"),
        (&["depend", "preinstall", "note/fast"], "noted"),
        (&["install/fast"], "placed"),
        (&["list_install_components"], "\"docs\""),
    ] {
        let (status, output) = project.run("make", &[&["-Cbuild"], goals].concat());
        assert!(status == 0 && output.contains(expected), "{output}");
    }
}

#[test]
fn a_parallel_make_sees_what_a_custom_target_changes_unannounced() {
    let project = Project::new(
        "C",
        r#"set(update ${CMAKE_COMMAND} -E copy_if_different)
add_custom_target(stamp COMMAND sleep 0.2 COMMAND ${update} ${CMAKE_SOURCE_DIR}/number.h number.h
  COMMAND ${CMAKE_C_COMPILER} -c -I. ${CMAKE_SOURCE_DIR}/part.c -o new.o COMMAND ${update} new.o part.o)
add_custom_command(OUTPUT copy.h COMMAND cp number.h copy.h DEPENDS ${CMAKE_BINARY_DIR}/number.h stamp)
add_custom_target(copy ALL DEPENDS copy.h)
add_executable(compiled compiled.c)
target_precompile_headers(compiled PRIVATE <stddef.h>)
add_executable(linked linked.c)
target_link_libraries(linked ${CMAKE_BINARY_DIR}/part.o)
target_include_directories(compiled PRIVATE ${CMAKE_BINARY_DIR})
add_dependencies(compiled stamp)
add_dependencies(linked stamp)"#,
    );
    project.write("part.c", "#include <number.h>\nint number = NUMBER;\n");
    project.write("compiled.c", "#include <number.h>\nint main(void) { return NUMBER; }\n");
    project.write("linked.c", "extern int number;\nint main(void) { return number; }\n");
    assert_eq!(project.configure().0, 0);
    for (number, is_new) in [(1, true), (2, true), (2, false)] {
        project.write("number.h", &format!("#define NUMBER {number}\n"));
        let (status, output) = project.run("make", &["-Cbuild", "-j4"]);
        assert!(status == 0 && output.contains("Linking") == is_new && !output.contains("Circular"), "{output}");
        let run = |name: &str| project.run(project.0.path(name).to_str().unwrap(), &[]).0;
        assert_eq!([run("build/compiled"), run("build/linked")], [number; 2]);
        assert_eq!(project.read("copy.h"), format!("#define NUMBER {number}\n"));
    }
}

#[test]
fn make_gives_each_command_its_own_shell() {
    let commands =
        r##"COMMAND cd .. COMMAND @echo "#" COMMAND -false COMMAND echo \${PORT} $(CMAKE_BINARY_DIR) > seen"##;
    let project = Project::new("NONE", &format!("add_custom_target(each ALL {commands})"));
    assert_eq!(project.configure().0, 0);
    assert_eq!(project.run("make", &["-Cbuild", "PORT=usb"]).0, 0);
    assert_eq!(project.read("seen"), format!("usb {}\n", project.0.path("build").display()));
}

#[test]
fn a_command_gets_its_arguments_as_text_and_the_make_variable() {
    let command = r#"COMMAND printf "%s\\n" [[$HOME `id` "a b" #;]] > text.txt COMMAND $(MAKE) --version > make.txt"#;
    let project = Project::new("NONE", &format!("add_custom_target(texts ALL {command} VERBATIM)"));
    assert_eq!(project.configure().0, 0);
    project.build();
    assert_eq!(project.read("text.txt"), "$HOME `id` \"a b\" #;\n");
    assert!(project.read("make.txt").starts_with("GNU Make"));
}

#[test]
fn bad_input_is_named_and_leaves_the_earlier_build_as_it_was() {
    let project = Project::new("C", "set(KEPT yes CACHE STRING \"\")\nadd_library(one SHARED unit.c)");
    project.write("unit.c", "int unit;\n");
    assert_eq!(project.configure().0, 0);
    let good = project.read("Makefile");
    let cycle = "add_library(a SHARED unit.c)\nadd_library(b SHARED unit.c)\ntarget_link_libraries(a b)\ntarget_link_libraries(b a)";
    for (body, complaint) in [
        ("add_library(one unit.c", "Function missing ending \")\""),
        ("add_librar(one unit.c)", "CMakeLists.txt:3 (add_librar):\n  Unknown CMake command"),
        ("add_library(one absent.c)", "Cannot find source file:\n\n    absent.c"),
        ("find_package(Absent REQUIRED)", "\"Absent\""),
        (cycle, "strongly connected component (cycle)"),
    ] {
        project.describe("C", body);
        let (status, output) = project.configure();
        assert!(status == 1 && output.contains(complaint), "{output}");
        assert_eq!(project.read("Makefile"), good);
        assert!(project.read("CMakeCache.txt").contains("KEPT:STRING=yes"));
    }
}

#[test]
fn tests_get_their_verdicts_and_their_fixtures() {
    let project = Project::new(
        "NONE",
        r#"enable_testing()
        function(check name script)
          add_test(NAME ${name} COMMAND sh -c "${script}")
          set_tests_properties(${name} PROPERTIES ${ARGN})
        endfunction()
        check(reads "test -f made && echo $WORD" FIXTURES_REQUIRED file ENVIRONMENT WORD=hello PASS_REGULAR_EXPRESSION hello)
        check(makes "touch made" FIXTURES_SETUP file)
        check(removes "rm made" FIXTURES_CLEANUP file)
        check(breaks "exit 1" FIXTURES_SETUP broken)
        check(blocked true FIXTURES_REQUIRED broken)
        check(skips "exit 77" SKIP_RETURN_CODE 77)
        check(hangs "sleep 60" TIMEOUT 0.1)
        check(inverted false WILL_FAIL ON)"#,
    );
    assert_eq!(project.configure().0, 0);
    let (status, output) = project.run(RTEST, &["--test-dir", "build", "-R", "reads"]);
    assert!(status == 0 && output.contains("100% tests passed out of 3"), "{output}");
    let (status, output) = project.run(RTEST, &["--test-dir", "build", "-j", "3"]);
    let ending = "did not run:\n\t  6 - skips (Skipped)\n\nThe following tests FAILED:\n\t  4 - breaks (Failed)\n\t  5 - blocked (Not Run)\n\t  7 - hangs (Timeout)\n";
    assert!(status == 8 && output.contains(ending), "{output}");
    assert!(project.run(RTEST, &["--test-dir", "build", "--rerun-failed", "-N"]).1.contains("Total Tests: 3"));
}

#[test]
fn a_test_driver_runs_the_test_that_is_named() {
    let project =
        Project::new("C", "create_test_sourcelist(sources driver.c one.c two.c)\nadd_executable(driver ${sources})");
    project.write("one.c", "int one(int count, char* words[]) { return words[count - 1][0]; }\n");
    project.write("two.c", "int two(int count, char* words[]) { return words[count] ? 0 : 2; }\n");
    assert_eq!(project.configure().0, 0);
    project.build();
    let run = |arguments: &[&str]| project.run(project.0.path("build/driver").to_str().unwrap(), arguments);
    assert_eq!([run(&["ONE", "A"]).0, run(&["-R", "w"]).0], [65, 2]);
    assert_eq!(run(&["-N"]), (0, "one\ntwo\n".into()));
}

#[test]
fn each_configuration_builds_and_installs_apart_and_may_use_the_tools_of_another() {
    let body = r#"add_executable(tool tool.c)
target_compile_definitions(tool PRIVATE "NAME=\"$<CONFIG>\"")
add_custom_command(OUTPUT $<CONFIG>.txt COMMAND tool > $<CONFIG>.txt)
add_custom_target(text ALL DEPENDS $<CONFIG>.txt)
install(FILES ${CMAKE_BINARY_DIR}/$<CONFIG>.txt DESTINATION . RENAME installed.txt)"#;
    let project = Project::new("C", body);
    project.write("tool.c", "#include <stdio.h>\nint main(void) { fputs(NAME, stdout); return 0; }\n");
    for arguments in [
        &["-S", "source", "-B", "build", "-G", "Ninja Multi-Config", "-DCMAKE_CROSS_CONFIGS=all"][..],
        &["--build", "build", "--config", "RelWithDebInfo"],
        &["--build", "build", "--config", "Release", "--target", "text:Debug"],
        &["--install", "build", "--config", "RelWithDebInfo", "--prefix", "build"],
    ] {
        let (status, output) = project.run(RMAKE, arguments);
        assert_eq!(status, 0, "{output}");
    }
    assert_eq!([project.read("Debug.txt"), project.read("installed.txt")], ["Release", "RelWithDebInfo"]);
    assert!(!project.0.path("build/Debug/tool").exists());
}

#[test]
fn make_compiles_a_fortran_module_before_its_users_and_them_again_when_it_changes() {
    if !is_installed("gfortran") {
        return eprintln!("skipped: gfortran is not installed");
    }
    let body = "add_executable(app main.f90)\nadd_library(parts user.f90 base.f90)\ntarget_link_libraries(app parts)";
    let project = Project::new("Fortran", body);
    project.write("main.f90", "use user\ncall exit(twice)\nend\n");
    project.write("user.f90", "module user\nuse base\ninteger, parameter :: twice = 2 * once\nend module\n");
    project.write("base.f90", "module base\ninclude 'once.inc'\nend module\n");
    project.write("once.inc", "integer, parameter :: once = 3\n");
    assert_eq!(project.configure().0, 0);
    let app = project.0.path("build/app");
    let result = || (project.build().contains("Fortran"), project.run(app.to_str().unwrap(), &[]).0);
    assert_eq!([result(), result()], [(true, 6), (false, 6)]);
    project.write("once.inc", "integer, parameter :: once = 4\n");
    assert_eq!([result(), result()], [(true, 8), (false, 8)]);
}

#[test]
fn a_compile_command_too_long_for_the_system_goes_through_a_file() {
    // Quotes take twice the room in the shell's command that they take in the arguments which GCC passes on.
    let body = r#"add_executable(app main.c)
string(REPEAT "\"" 100 quotes)
foreach(number RANGE 700)
  target_compile_definitions(app PRIVATE N${number}=${number} Q${number}=${quotes})
endforeach()"#;
    let project = Project::new("C", body);
    project.write("main.c", "int main(void) { return N700 - N693; }\n");
    assert_eq!(project.configure().0, 0);
    project.build();
    assert_eq!(project.run(project.0.path("build/app").to_str().unwrap(), &[]).0, 7);
}

#[test]
fn a_path_on_the_command_line_goes_up_from_where_a_link_leads() {
    let project = Project::new("NONE", "message(\"${CMAKE_SOURCE_DIR} ${CMAKE_BINARY_DIR}\")");
    let top = project.0.path("").canonicalize().unwrap();
    fs::create_dir_all(top.join("far/real")).unwrap();
    std::os::unix::fs::symlink("far/real", top.join("link")).unwrap();
    let (status, output) = project.run(RMAKE, &["-S", "link/../../source", "-B", "link/../out"]);
    assert_eq!(status, 0, "{output}");
    assert!(output.contains(&format!("{0}/source {0}/far/out\n", top.display())), "{output}");
}

#[test]
fn a_module_that_is_installed_for_cmake_goes_below_the_prefix() {
    let project = Project::new("NONE", "install(FILES FindThing.cmake DESTINATION ${CMAKE_ROOT}/Modules/)");
    project.write("FindThing.cmake", "# thing");
    assert_eq!(project.configure().0, 0);
    assert_eq!(project.run(RMAKE, &["--install", "build", "--prefix", "build/prefix"]).0, 0);
    assert_eq!(project.read("prefix/share/cmake-4.4/Modules/FindThing.cmake"), "# thing");
}

#[test]
fn mistakes_that_only_generating_shows_are_refused() {
    let mistakes = [
        (
            "add_library(offer INTERFACE)
            set_property(TARGET offer PROPERTY INTERFACE_LINK_LIBRARIES_DIRECT_EXCLUDE $<LINK_LIBRARY:WHOLE_ARCHIVE,m>)
            target_link_libraries(user offer)",
            "$<LINK_LIBRARY:...> may only be used",
        ),
        ("target_link_libraries(user $<TARGET_RUNTIME_DLLS:user>)", "SOURCES themselves"),
        ("set_property(TARGET user PROPERTY LINK_LIBRARIES \"::@(99)\")", "the target was not found"),
        ("add_custom_target(run COMMAND echo $<1:$<OUTPUT_CONFIG:a>>)", "known generator expression"),
        ("set_property(GLOBAL PROPERTY GLOBAL_DEPENDS_DEBUG_MODE ON)", "not implement GLOBAL_DEPENDS_DEBUG_MODE"),
        (
            "set(CMAKE_EXPERIMENTAL_EXPORT_BUILD_DATABASE key)\nset(CMAKE_EXPORT_BUILD_DATABASE ON)",
            "not implement CMAKE_EXPORT_BUILD_DATABASE",
        ),
        (
            "add_custom_command(OUTPUT made.h COMMAND true IMPLICIT_DEPENDS C user.c)
            target_sources(user PRIVATE made.h)
            set_property(TARGET user PROPERTY IMPLICIT_DEPENDS_INCLUDE_TRANSFORM [[NAME(%)=<%.h>]])",
            "not implement IMPLICIT_DEPENDS_INCLUDE_TRANSFORM",
        ),
    ];
    let project = Project::new("C", "");
    project.write("user.c", "");
    for (mistake, complaint) in mistakes {
        project.describe("C", &format!("add_executable(user user.c)\n{mistake}"));
        let (status, output) = project.configure();
        assert!(status == 1 && output.contains(complaint), "{output}");
    }
}

#[test]
fn make_announces_no_rule_without_rule_messages() {
    for (wanted, is_announced) in [("ON", true), ("OFF", false)] {
        let body = format!(
            "set_property(GLOBAL PROPERTY RULE_MESSAGES {wanted})\nadd_custom_target(t ALL true COMMENT Hello)"
        );
        let project = Project::new("NONE", &body);
        assert_eq!(project.configure().0, 0);
        let (status, output) = project.run(RMAKE, &["--build", "build"]);
        assert_eq!((status, output.contains("Hello")), (0, is_announced), "{output}");
    }
}

#[test]
fn make_runs_a_command_again_when_a_header_of_its_implicit_dependency_changes() {
    let body = "include_directories(.)
        add_custom_command(OUTPUT out COMMAND ${CMAKE_COMMAND} -E touch out COMMENT Making IMPLICIT_DEPENDS C main.in)
        add_custom_target(t ALL DEPENDS out)";
    let project = Project::new("NONE", body);
    project.write("main.in", "\u{feff}# include \"near.h\"\r\n#include <absent.h>\r\n");
    project.write("near.h", "#include <far.h>\n#include \"near.h\"");
    project.write("far.h", "");
    assert_eq!(project.configure().0, 0);
    let makes = || project.run(RMAKE, &["--build", "build"]).1.contains("Making");
    assert_eq!([makes(), makes()], [true, false]);
    let header = fs::File::open(project.0.path("source/far.h")).unwrap();
    header.set_modified(std::time::SystemTime::now()).unwrap();
    assert!(makes());
}

#[test]
fn make_takes_a_command_that_is_aware_of_the_job_server_for_a_make() {
    for (is_aware, runs) in [("TRUE", true), ("FALSE", false)] {
        let project = Project::new("NONE", &format!("add_custom_target(t ALL touch ran JOB_SERVER_AWARE {is_aware})"));
        assert_eq!(project.configure().0, 0);
        // Only such a command gets the job server, and only such a one runs under -n.
        assert_eq!(project.run("make", &["-C", "build", "-n"]).0, 0);
        assert_eq!(project.0.path("build/ran").exists(), runs);
    }
}
