//! Inputs on which CMake crashes, hangs or loses data, so that it has no answer to compare with.

use std::io::Cursor;
use std::path::Path;
use std::process::Command;

use archive::{Entry, Kind, Settings};

/// Whether the script succeeded, and its standard error.
fn run(folder: &Path, script: &str) -> (bool, String) {
    std::fs::write(folder.join("script.cmake"), script).unwrap();
    let mut rmake = Command::new(env!("CARGO_BIN_EXE_rmake"));
    let output = rmake.args(["-P", "script.cmake"]).current_dir(folder).output().unwrap();
    (output.status.success(), String::from_utf8_lossy(&output.stderr).split_whitespace().collect::<Vec<_>>().join(" "))
}

fn run_alone(script: &str) -> (bool, String) {
    run(tempfile::tempdir().unwrap().path(), script)
}

#[test]
fn deep_nesting_gives_the_right_answer() {
    let nested = |open: &str, inner: &str, close: &str| [&open.repeat(50_000), inner, &close.repeat(50_000)].concat();
    let scripts = [
        nested("if(1)\n", "message(1)\n", "endif()\n"),
        format!("set(1 1)\nmessage({})", nested("${", "1", "}")),
        format!("math(EXPR x {:?})\nmessage(${{x}})", nested("(", "1", ")")),
        format!("if({})\nmessage(1)\nendif()", nested("(", "1", ")")),
    ];
    for script in scripts {
        assert_eq!(run_alone(&script), (true, "1".into()));
    }
}

#[test]
fn what_passes_a_limit_is_refused_by_name() {
    let cases = [
        ("string(REPEAT ab 99999999999 x)", "limit of 1 GiB"),
        ("string(REPEAT [ 5000 x)\nstring(JSON y GET \"${x}\")", "nested more than 1000 deep"),
        ("include(script.cmake)", "Maximum recursion depth of 1000 exceeded"),
        ("set\u{a0}(x 1)", "no-break space"),
    ];
    for (script, limit) in cases {
        let (succeeded, error) = run_alone(script);
        assert!(!succeeded && error.contains(limit), "{script}: {error}");
    }
}

#[test]
fn an_archive_writes_nothing_outside_its_destination() {
    let entry = |name: &str, kind| Entry { name: name.into(), kind, mode: 0o644, ..Entry::default() };
    let archives = [
        vec![entry("../outside", Kind::File)],
        vec![entry("up", Kind::Symlink("..".into())), entry("up/outside", Kind::File)],
        vec![entry("up", Kind::Symlink("..".into())), entry("copy", Kind::HardLink("up/script.cmake".into()))],
    ];
    for entries in archives {
        let (folder, mut packed) = (tempfile::tempdir().unwrap(), Cursor::new(Vec::new()));
        archive::write(&mut packed, Settings::default(), |add| {
            entries.iter().try_for_each(|entry| add(entry, &mut std::io::empty()))
        })
        .unwrap();
        std::fs::write(folder.path().join("packed.tar"), packed.into_inner()).unwrap();
        let (succeeded, _) = run(folder.path(), "file(ARCHIVE_EXTRACT INPUT packed.tar DESTINATION inside)");
        assert!(!succeeded && !folder.path().join("outside").exists() && !folder.path().join("inside/copy").exists());
    }
}

#[test]
fn a_failed_download_keeps_the_file_that_was_there() {
    let script =
        "file(WRITE kept old)\nfile(DOWNLOAD file://${CMAKE_SOURCE_DIR}/absent kept)\nfile(READ kept x)\nmessage(${x})";
    assert_eq!(run_alone(script), (true, "old".into()));
}
