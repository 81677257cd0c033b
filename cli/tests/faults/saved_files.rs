//! Files as editors on other systems save them, and text pasted from a web page.

use crate::common::{Folder, RMAKE, RTEST};

/// A file with its text, and a run whose output shows that it was understood.
const CASES: [(&str, &str, &str, &str, &str); 6] = [
    (
        "CMakePresets.json",
        "{\"version\": 3,\n\"configurePresets\": [{\"name\": \"p\", \"binaryDir\": \"b\", \"cacheVariables\": {\"A\": \"é\"}}]}\n",
        RMAKE,
        "--preset p",
        "<é>",
    ),
    ("b/CMakeCache.txt", "A:STRING=é\n// help\nB:BOOL=ON\n", RMAKE, "-S . -B b", "<é>"),
    ("initial", "set(A é CACHE STRING \"\")\n", RMAKE, "-C initial -S . -B b", "<é>"),
    ("CTestTestfile.cmake", "add_test(t echo <é>)\n", RTEST, "-V", "1: <é>\n"),
    (
        "resources",
        "{\"version\": {\"major\": 1, \"minor\": 0},\n\"local\": [{\"gpus\": [{\"id\": \"7\"}]}]}\n",
        RTEST,
        "-V --resource-spec-file resources",
        "id:7,slots:1",
    ),
    ("names", "t\n", RTEST, "--tests-from-file names", "out of 1"),
];

fn with_file(name: &str, content: &[u8]) -> Folder {
    let folder = Folder::with_project("NONE", "message(STATUS <${A}>)");
    folder.write("CTestTestfile.cmake", "add_test(t env)\nset_tests_properties(t PROPERTIES RESOURCE_GROUPS gpus:1)");
    folder.write(name, content);
    folder
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    for (name, text, program, arguments, expected) in CASES {
        let output =
            with_file(name, format!("\u{feff}{}", text.replace('\n', "\r\n")).as_bytes()).succeed(program, arguments);
        assert!(output.contains(expected), "{name}: {output}");
    }
}

#[test]
fn utf_16_is_named() {
    for (name, text, program, arguments, _) in CASES {
        for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
            let content: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect();
            with_file(name, &content).fail(program, arguments, "UTF-8");
        }
    }
}

#[test]
fn a_no_break_space_is_named() {
    for (name, text, program, arguments, _) in &CASES[..5] {
        with_file(name, format!("\u{a0}{text}").as_bytes()).fail(program, arguments, "no-break space");
    }
    let folder = Folder::with_project("NONE", "");
    for line in
        ["-S\u{a0}. -B b", "-S . -B b -DA=1\u{a0}-DB=2", "--build\u{a0}b", "-B b -S .\u{a0}", "--test -R\u{a0}t"]
    {
        let (status, output) = folder.shell(&format!("$RMAKE {line}"));
        assert!(status == 1 && output.contains("no-break space"), "{line}: {output}");
    }
    assert_eq!(folder.shell("$RMAKE -S . -B b -DTITLE=a\u{a0}b").0, 0);
}
