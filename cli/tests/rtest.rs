//! `rtest`, on test files as a build folder has them.

mod common;

use common::{Folder, RMAKE, RTEST, is_installed};
use serde_json::{Value as Json, json};

/// Each test is a name, a shell command and its properties.
fn with_tests(tests: &[(&str, &str, &str)]) -> Folder {
    let declare = |(name, command, properties): &(&str, &str, &str)| {
        format!("add_test({name} sh -c [=[{command}]=])\nset_tests_properties({name} PROPERTIES {properties})\n")
    };
    let folder = Folder::new();
    folder.write("CTestTestfile.cmake", &tests.iter().map(declare).collect::<String>());
    folder
}

fn started(output: &str) -> Vec<&str> {
    output
        .lines()
        .filter(|line| line.trim_start().starts_with("Start "))
        .filter_map(|line| line.rsplit(' ').next())
        .collect()
}

#[test]
fn fixtures_are_added_and_ordered_and_a_failed_one_stops_its_users() {
    let folder = with_tests(&[
        ("clean", "true", "FIXTURES_CLEANUP f"),
        ("user", "touch used", "FIXTURES_REQUIRED f"),
        ("setup", "false", "FIXTURES_SETUP f"),
    ]);
    assert_eq!(
        started(&folder.fail(RTEST, "-R user -j3", "Failed test dependencies: setup")),
        ["setup", "user", "clean"]
    );
    assert!(!folder.path("used").exists());
    assert_eq!(started(&folder.succeed(RTEST, "-R user -FS f")), ["user", "clean"]);
}

#[test]
fn tests_are_chosen_by_number_label_file_and_last_failure() {
    let folder = with_tests(&[("a", "true", "LABELS x"), ("b", "test -e mended", ""), ("c", "true", "LABELS x")]);
    folder.fail(RTEST, "", "2 - b (Failed)");
    assert_eq!(folder.run(RTEST, "-Q"), (8, String::new()));
    folder.write("mended", "");
    folder.write("list", "c\r\n");
    assert_eq!(started(&folder.succeed(RTEST, "-R c -U ON")).concat(), "abc");
    for (options, names) in [
        ("--rerun-failed", "b"),
        ("-I 1,,2", "ac"),
        ("-LE x", "b"),
        ("--exclude-from-file list", "ab"),
        ("-R c -I 1,1 -U", "ac"),
        ("-L x -I 3 --timeout= -D A=1", "ac"),
    ] {
        assert_eq!(started(&folder.succeed(RTEST, options)).concat(), names, "{options}");
    }
}

#[test]
fn a_lock_keeps_parallel_tests_apart() {
    let alone = ("mkdir held && sleep 0.05 && rmdir held", "RESOURCE_LOCK l");
    with_tests(&["a", "b", "c"].map(|name| (name, alone.0, alone.1))).succeed(RTEST, "-j3");
}

#[test]
fn a_gpu_serves_no_more_tests_than_it_has_slots() {
    let hold = "g=${CTEST_RESOURCE_GROUP_0_GPUS%,*}; test -n \"$g\" && mkdir $g && sleep 0.05 && rmdir $g";
    let mut tests = ["a", "b", "c", "d"].map(|name| (name, hold, "RESOURCE_GROUPS gpus:2")).to_vec();
    tests.push(("greedy", "true", "RESOURCE_GROUPS 3,gpus:2"));
    let folder = with_tests(&tests);
    let gpus = [json!({ "id": "0", "slots": 2 }), json!({ "id": "1", "slots": 3 })];
    folder
        .write("gpus.json", &json!({ "version": { "major": 1, "minor": 0 }, "local": [{ "gpus": gpus }] }).to_string());
    let output = folder.fail(RTEST, "-j5 --resource-spec-file gpus.json", "Insufficient resources for test greedy");
    assert!(output.contains("1 tests failed out of 5"), "{output}");
}

#[test]
fn a_timeout_warns_and_then_ends_the_whole_tree() {
    let folder = with_tests(&[
        ("tree", "sh -c 'echo $$ > inner; echo begun; exec sleep 600' & wait", "TIMEOUT_AFTER_MATCH \"0.01;begun\""),
        (
            "polite",
            "trap 'touch warned; exit' TERM; echo begun; while :; do sleep 0.01; done",
            "TIMEOUT_AFTER_MATCH \"0.01;begun\" TIMEOUT_SIGNAL_NAME SIGTERM TIMEOUT_SIGNAL_GRACE_PERIOD 59",
        ),
    ]);
    assert!(
        folder.fail(RTEST, "", "tree (Timeout)").contains("***Timeout (SIGTERM)") && folder.path("warned").exists()
    );
    let is_gone = || {
        std::fs::read_to_string(format!("/proc/{}/stat", folder.read("inner").trim()))
            .map_or(true, |state| state.contains(") Z"))
    };
    assert!((0..3000).any(|_| is_gone() || (std::thread::sleep(std::time::Duration::from_millis(10)), false).1));
}

#[test]
fn a_cycle_of_dependencies_is_an_error() {
    with_tests(&[("a", "true", "DEPENDS b"), ("b", "true", "DEPENDS a")]).fail(RTEST, "", "a cycle exists");
}

#[test]
fn junit_and_json_hold_any_text() {
    let folder = with_tests(&[("a<b", "printf '&\\001\\377'; false", "LABELS \"y;x\" TIMEOUT 9")]);
    folder.fail(RTEST, "--output-junit out.xml", "Failed");
    let xml = folder.read("out.xml");
    assert!(xml.contains("name=\"a&lt;b\"") && xml.contains("&amp;[NON-XML-CHAR-0x1][NON-UTF-8-BYTE-0xFF]"), "{xml}");
    let test = &serde_json::from_str::<Json>(&folder.succeed(RTEST, "--show-only=json-v1")).unwrap()["tests"][0];
    assert_eq!(
        test["properties"].as_array().unwrap()[..2],
        [json!({ "name": "LABELS", "value": ["x", "y"] }), json!({ "name": "TIMEOUT", "value": 9.0 })]
    );
}

#[test]
fn a_program_lists_its_own_tests() {
    let folder = Folder::with_project(
        "NONE",
        "enable_testing()\ndiscover_tests(COMMAND sh ${CMAKE_SOURCE_DIR}/t.sh DISCOVERY_ARGS list DISCOVERY_MATCH \"^(.+),(.+)$\"\n\
         TEST_NAME t.\\\\1 TEST_ARGS \\\\1 TEST_PROPERTIES LABELS \\\\2)",
    );
    folder.write("t.sh", "case $1 in list) printf 'one,x\\nnoise\\ntwo,y\\n' ;; one) exit 1 ;; esac");
    folder.succeed(RMAKE, "-B build");
    assert_eq!(started(&folder.fail(RTEST, "--test-dir build", "t.one (Failed)")), ["t.one", "t.two"]);
    folder.succeed(RTEST, "--test-dir build -L y");
}

#[test]
fn a_project_is_built_and_then_checked_for_leaks() {
    let folder =
        Folder::with_project("C", "include(CTest)\nadd_executable(leak a.c)\nadd_test(NAME leak COMMAND leak)");
    folder.write("a.c", "#include <stdlib.h>\nint main(int count, char **words) { return !malloc(9) + count - 1; }\n");
    assert_eq!(folder.run(RTEST, "--build-and-test . build --test-command leak a b").0, 2);
    if is_installed("valgrind") {
        assert!(folder.succeed(RTEST, "--test-dir build -T memcheck").contains("Memory Leak - 1"));
    }
    folder.fail(RTEST, "-T submit", "does not implement the dashboard step submit");
}

#[test]
fn the_log_of_compute_sanitizer_is_counted() {
    let folder = with_tests(&[("kernel", "true", "")]);
    folder.write("compute-sanitizer", "#!/bin/sh\necho '========= Invalid __global__ read of size 4 bytes' > \"$2\"\n");
    folder.succeed("chmod", "+x compute-sanitizer");
    let options = format!("-T memcheck --overwrite MemoryCheckCommand={}", folder.path("compute-sanitizer").display());
    assert!(folder.succeed(RTEST, &options).contains("Invalid __global__ read - 1"));
}

#[test]
fn tests_take_their_turns_from_the_job_server_of_make() {
    // Each waits until two have started, and fails if a third runs beside it.
    let pair = "touch started-$$ running-$$; until [ $(ls started-* | wc -l) -ge 2 ]; do sleep 0.01; done; \
                sleep 0.1; count=$(ls running-* | wc -l); rm running-$$; [ $count -le 2 ]";
    let folder = with_tests(&["a", "b", "c", "d", "e"].map(|name| (name, pair, "TIMEOUT 100")));
    folder.write("Makefile", &format!("all:\n\t+{RTEST} -j 5\n"));
    let output = folder.succeed("make", "-j2");
    assert!(output.contains("100% tests passed out of 5") && !output.contains("jobserver"), "{output}");
}

#[test]
fn a_test_belongs_to_its_working_directory() {
    let folder = Folder::new();
    folder.write("CTestTestfile.cmake", "subdirs(sub)");
    folder.write(
        "sub/CTestTestfile.cmake",
        "add_test(away ./run)\nset_tests_properties(away PROPERTIES WORKING_DIRECTORY scripts)\nadd_test(home true)\n\
         set_directory_properties(PROPERTIES LABELS x)",
    );
    folder.write("scripts/run", "#!/bin/sh\n");
    // A program that cannot start is a failure, where JUnit has a missing one as skipped.
    folder.fail(RTEST, "--output-junit out.xml", "away (BAD_COMMAND)");
    assert!(folder.read("out.xml").contains("<failure message=\"BAD_COMMAND\"/>"));
    folder.succeed("chmod", "+x scripts/run");
    assert_eq!(started(&folder.succeed(RTEST, "-LE x")), ["away"]);
}

#[test]
fn gpus_are_given_in_the_order_of_their_ids() {
    let folder = with_tests(&[
        ("one", "test $CTEST_RESOURCE_GROUP_0_GPUS = id:0,slots:1", "RESOURCE_GROUPS gpus:1"),
        ("none", "test $CTEST_RESOURCE_GROUP_COUNT = 0", ""),
    ]);
    folder.write(
        "gpus.json",
        r#"{"version": {"major": 1, "minor": 0}, "local": [{"gpus": [{"id": "1"}, {"id": "0"}]}]}"#,
    );
    folder.succeed(RTEST, "--resource-spec-file gpus.json");
}

#[test]
fn a_test_prints_its_own_labels_details_and_measurements() {
    let printed = r#"echo 'a<CTestLabel>late</CTestLabel><CTestDetails>Fine</CTestDetails>b</CTestLabel><CTestMeasurement type="numeric/double" name="speed">3.5</CTestMeasurement>c'"#;
    let folder = with_tests(&[("t", printed, "")]);
    assert!(folder.succeed(RTEST, "-T test --output-junit out.xml").contains("Label Time Summary:\nlate "));
    let junit = folder.read("out.xml");
    assert!(junit.contains("value=\"late\"") && junit.contains("<system-out>ab&lt;/CTestLabel&gt;c\n<"), "{junit}");
    let (_, xml) = folder.shell("cat Testing/*/Test.xml");
    assert!(["name=\"speed\"", "<Value>3.5<", "<Value>Fine<"].iter().all(|part| xml.contains(part)), "{xml}");
}

#[test]
fn a_process_that_keeps_the_output_open_runs_into_the_timeout() {
    with_tests(&[("server", "sleep 5 &", "TIMEOUT 0.2")]).fail(RTEST, "", "server (Timeout)");
}

#[test]
fn an_ignored_test_has_no_number_and_sets_up_nothing() {
    let folder = with_tests(&[("setup", "false", "FIXTURES_SETUP f"), ("user", "true", "FIXTURES_REQUIRED f")]);
    folder.write("CTestCustom.cmake", "set(CTEST_CUSTOM_TESTS_IGNORE setup)");
    assert!(folder.succeed(RTEST, "").contains("1/1 Test #1: user"));
}
