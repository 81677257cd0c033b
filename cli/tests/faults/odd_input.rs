//! Random command lines, and random content in what rtest reads.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::common::{Folder, RMAKE};

/// None names anything outside the folder of the test.
#[rustfmt::skip]
const VALUES: &[&[u8]] = &[
    b"", b"0", b"2", b"-1", b"1e999", b"nan", b"99999999999999999999", b"a", b"a=b", b"a:b=", b"=", b";", b":", b",,,", b"(", b"-",
    b"--", b"\xc3\xa9", b"\xff", b"\n", b"CMakeLists.txt", b"CTestTestfile.cmake", b"until-pass:2", b"2,a:1", b"1;a", b"cf", b"xf",
];

/// These wait for a client or the clock, or need another program.
const SLOW: [&str; 4] = ["--debugger", "--test-load", "sleep", "--verify"];

const PROPERTIES: &str = "TIMEOUT TIMEOUT_AFTER_MATCH TIMEOUT_SIGNAL_NAME TIMEOUT_SIGNAL_GRACE_PERIOD COST PROCESSORS \
    PROCESSOR_AFFINITY RESOURCE_GROUPS RESOURCE_LOCK RUN_SERIAL DEPENDS FIXTURES_SETUP FIXTURES_REQUIRED FIXTURES_CLEANUP LABELS \
    ENVIRONMENT ENVIRONMENT_MODIFICATION PASS_REGULAR_EXPRESSION SKIP_RETURN_CODE WILL_FAIL WORKING_DIRECTORY MEASUREMENT \
    GENERATED_RESOURCE_SPEC_FILE REQUIRED_FILES DISABLED _BACKTRACE_TRIPLES";

const RECORDS: [&str; 6] = [
    "DartConfiguration.tcl",
    "Testing/TAG",
    "Testing/Temporary/CTestCostData.txt",
    "Testing/Temporary/CTestCheckpoint.txt",
    "Testing/Temporary/LastTestsFailed.log",
    "resources",
];

/// Each mode, with the options or tools that its help names.
static MODES: LazyLock<Vec<(&str, Vec<String>)>> = LazyLock::new(|| {
    let names = |asking: &str| {
        let (_, help) = Folder::new().run(RMAKE, asking);
        let listed = help.lines().filter_map(|line| line.strip_prefix("  ")?.split([' ', ',', '[']).next());
        listed.filter(|name| !name.is_empty() && !SLOW.contains(name)).map(String::from).collect()
    };
    let asked = [("-N", "--help"), ("--build", "--help"), ("--install", "--help"), ("--test", "--test --help")];
    let asked = asked.into_iter().chain([("--package", "--package --help"), ("-E", "-E")]);
    asked.map(|(mode, asking)| (mode, names(asking))).collect()
});

/// Whether rmake ends with a status of its own choosing.
fn check_run(folder: &Folder, words: &[Vec<u8>]) -> Result<(), TestCaseError> {
    let ended = folder.command(RMAKE).args(words.iter().map(|word| OsStr::from_bytes(word))).output().unwrap();
    let errors = String::from_utf8_lossy(&ended.stderr);
    prop_assert!(ended.status.code().is_some_and(|code| code < 100) && !errors.contains("panicked"), "{errors}");
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_command_line_panics(mode: Index, options in prop::collection::vec((any::<Index>(), select(VALUES), 0..4), 1..4)) {
        let (folder, (mode, names)) = (Folder::with_project("NONE", ""), mode.get(&MODES));
        folder.write("CTestTestfile.cmake", "add_test(a true)");
        let mut words = vec![mode.as_bytes().to_vec()];
        for (name, value, form) in options {
            let name = name.get(names).as_bytes();
            words.extend(match form {
                0 => vec![name.to_vec()],
                1 => vec![[name, b"=", value].concat()],
                _ => [name].into_iter().chain([value].repeat(form as usize - 1)).map(Vec::from).collect(),
            });
        }
        check_run(&folder, &words)?;
    }

    #[test]
    fn nothing_that_rtest_reads_makes_it_panic(
        properties in prop::collection::vec((select(&["a", "b"][..]), any::<Index>(), select(VALUES)), 0..6),
        records in prop::collection::vec((select(&RECORDS[..]), "(a|TimeOut:|---|[ \n:é0-9.e-]|9{20}|inf){0,12}"), 0..3),
        options in prop::sample::subsequence(&["-j2", "-F", "-V", "--rerun-failed", "-Ttest", "--output-junit=x", "--show-only=json-v1"][..], 0..4),
    ) {
        let (folder, names) = (Folder::new(), PROPERTIES.split_whitespace().collect::<Vec<_>>());
        let mut tests = b"add_test(a echo a)\nadd_test(b false)\n".to_vec();
        for (test, name, value) in properties {
            tests.extend([format!("set_tests_properties({test} PROPERTIES {} [[", name.get(&names)).as_bytes(), value, b"]])\n"].concat());
        }
        folder.write("CTestTestfile.cmake", &tests);
        folder.write("resources", r#"{"version": {"major": 1, "minor": 0}, "local": [{"a": [{"id": "0", "slots": 2}]}]}"#);
        records.iter().for_each(|(name, text)| folder.write(name, text));
        let words = ["--test", "--resource-spec-file=resources"].into_iter().chain(options);
        check_run(&folder, &words.map(Vec::from).collect::<Vec<_>>())?;
    }
}
