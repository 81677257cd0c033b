//! Scripts and templates as editors, Windows and web pages leave them.

mod common;

use common::{Folder, RMAKE};

fn as_on_windows(text: &str) -> String {
    format!("\u{feff}{}", text.replace('\n', "\r\n"))
}

/// The error of a script, on one line.
fn error_of(script: &[u8]) -> String {
    let folder = Folder::new();
    std::fs::write(folder.path("script.cmake"), script).unwrap();
    folder.fail(RMAKE, "-P script.cmake", "CMake Error").split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn a_mark_and_crlf_change_nothing() {
    let files = [
        ("CMakeLists.txt", "cmake_minimum_required(VERSION 4.0)\nproject(p NONE)\ninclude(more.cmake)\n"),
        ("more.cmake", "set(B \"b\\\nb\" [[\nc\n]]) # a comment\nconfigure_file(template out)\n"),
        ("toolchain.cmake", "set(A a)\n"),
        ("template", "#cmakedefine UNSET\n#cmakedefine A\n@A@ ${B}\n"),
    ];
    for save in [str::to_owned, as_on_windows] {
        let folder = Folder::new();
        files.iter().for_each(|(name, text)| folder.write(name, &save(text)));
        folder.succeed(RMAKE, "-S . -B build --toolchain toolchain.cmake");
        assert_eq!(folder.read("build/out"), "/* #undef UNSET */\n#define A\na bb;c\n\n");
    }
}

#[test]
fn a_wide_encoding_is_named() {
    let units = || "message(a)\n".encode_utf16();
    let little: Vec<u8> = units().flat_map(u16::to_le_bytes).collect();
    let big: Vec<u8> = units().flat_map(u16::to_be_bytes).collect();
    let widest: Vec<u8> = units().flat_map(|unit| u32::from(unit).to_be_bytes()).collect();
    assert!(error_of(&[b"\xff\xfe", &little[..]].concat()).contains("Byte-Order-Mark that is not UTF-8"));
    for unmarked in [little, big, widest] {
        assert!(error_of(&unmarked).contains("saved as UTF-16 or UTF-32"));
    }
    assert!(error_of(b"set(a)\rset(b)\r").contains("A carriage return alone does not end a line"));
}

#[test]
fn a_pasted_character_is_named_where_it_causes_an_error() {
    let cases = [
        ("set\u{a0}(x 1)", "Line 1 holds a no-break space (U+00A0)"),
        ("\n\u{a0}\u{a0}set(x 1)", "Line 2 holds a no-break space"),
        ("if(1 AND\n1\u{a0}STREQUAL 1)\nendif()", "Line 2 holds a no-break space"),
        ("mess\u{200b}age(a)", "Line 1 holds a zero-width space (U+200B)"),
        ("include(\"script.cmake\u{200b}\")", "Line 1 holds a zero-width space"),
        ("set(a)\n\u{feff}set(b)", "Line 2 holds a byte-order mark"),
        ("string(TOUPPER \u{201c}a b\u{201d} x)\nstring(LENGTH \u{201c}a b\u{201d} x)", "Line 2 holds a curly quote"),
        ("message(\"a\u{201d})\nmessage(b)", "Line 1 holds a curly quote (U+201D)"),
        ("message(\u{201c}a (b\u{201d})", "Line 1 holds a curly quote (U+201C)"),
    ];
    for (script, cause) in cases {
        let error = error_of(script.as_bytes());
        assert!(error.contains(cause), "{script}: {error}");
    }
    let folder = Folder::with_project("C", "add_executable(app main.c\u{a0})");
    folder.fail(RMAKE, "-S . -B build", "Line 3 holds a no-break space");
}

#[test]
fn a_no_break_space_that_joins_arguments_is_named_without_an_error() {
    let folder = Folder::new();
    folder.write("script", "set(a \"b\u{a0}c\") # \u{a0}\nset(a\u{a0}1)\nmessage(a\u{a0}b)");
    let output = folder.succeed(RMAKE, "-P script");
    assert!(output.contains("script:2") && output.matches("U+00A0").count() == 1, "{output}");
}

#[test]
fn typography_in_a_script_s_own_text_is_not_blamed() {
    for script in ["message(FATAL_ERROR It\u{2019}s wrong)", "string(LENGTH \"\u{201c}a\u{201d}\") # \u{a0}"] {
        assert!(!error_of(script.as_bytes()).contains("holds"));
    }
}
