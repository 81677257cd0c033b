//! The small languages inside arguments.

use fastrand::Rng;
use model::{Value, list};

use crate::machine::run_each;
use crate::{bracket, fuzz, pick, soup};

/// Runs scripts in which each `%` is an argument made of some pieces, and each `#` the same as it is written.
fn fuzz_scripts(scripts: &[impl AsRef<str> + Clone], pieces: &str, most: usize) {
    let script = |rng: &mut Rng| {
        let template = pick(rng, scripts);
        let fill = |&byte: &u8| match byte {
            b'%' => bracket(soup(rng, pieces, most)),
            b'#' => soup(rng, pieces, most),
            _ => Value::new([byte]),
        };
        list::join_with(template.as_ref().as_bytes().iter().map(fill), "")
    };
    fuzz(8, |rng| (0..200).map(|_| script(rng)).collect(), |_, scripts| run_each(&[], scripts));
}

#[test]
fn any_source_runs_or_is_refused() {
    let pieces = "set(a~ message( if( else() endif() foreach(a~ endforeach() function(f) endfunction() macro(m~a) endmacro() \
                  block( endblock() return( break() f() m( ( ) ) )\n \n ~ a \" \\ # [[ ]] #[[ $( = \0 \r \u{a0} \u{201c} \u{feff}";
    fuzz_scripts(&["#"], pieces, 14);
}

#[test]
fn any_references_are_expanded_or_refused() {
    let scripts = [
        "set(a \"#\")",
        "set(b #)",
        "string(CONFIGURE % c)",
        "string(CONFIGURE % c @ONLY ESCAPE_QUOTES)",
        "macro(m a)\nset(c \"#\" #)\nendmacro()\nm(% %)",
        "function(f)\ncmake_parse_arguments(PARSE_ARGV # p a b %)\nendfunction()\nf(% a b %)",
    ];
    fuzz_scripts(
        &scripts,
        "${ ${ } } $ENV{ $CACHE{ $ a b ARGV ARGN ARGC 1 0 @ \\ \\; \\n ; #cmakedefine~ #cmakedefine01~ \n",
        7,
    );
}

#[test]
fn any_condition_is_decided_or_refused() {
    let pieces = "NOT~ AND~ OR~ (~ )~ (~a~)~ a~ 1~ 0~ \"\"~ 1.2.3~ -0x1~ 1e~ ${x}~ DEFINED~ EXISTS~ ENV{}~ CACHE{~ POLICY~ CMP0001~ \
                  TARGET~ TEST~ COMMAND~ MATCHES~ IN_LIST~ EQUAL~ STRLESS~ VERSION_LESS~ PATH_EQUAL~ IS_NEWER_THAN~ IS_ABSOLUTE~";
    fuzz_scripts(&["if(#)\nelseif(#)\nendif()", "while(#)\nbreak()\nendwhile()"], pieces, 7);
}

#[test]
fn any_sum_is_computed_or_refused() {
    let pieces =
        "( ) + - - * / % << >> | & ^ ~ 0 1 2 63 64 0x 0xffffffffffffffff 9223372036854775807 (-9223372036854775807-1)";
    fuzz_scripts(
        &["math(EXPR x %)", "math(EXPR x % OUTPUT_FORMAT HEXADECIMAL)", "foreach(x RANGE #)\nbreak()\nendforeach()"],
        pieces,
        7,
    );
}

#[test]
fn any_pattern_matches_or_is_refused() {
    let scripts = [
        "string(REGEX MATCH % x %)",
        "string(REGEX MATCHALL % x %)",
        "string(REGEX REPLACE % % x %)",
        "cmake_policy(SET CMP0186 NEW)\nstring(REGEX REPLACE % % x %)",
        "set(x % %)\nlist(TRANSFORM x REPLACE % % REGEX %)",
        "file(GLOB_RECURSE x %)",
    ];
    fuzz_scripts(&scripts, "a a b ab . ( ) (a) [ ] [^ [a-b] - | * + ? ^ $ \\ \\1 \\0 \\n é \0", 5);
}

#[test]
fn any_json_is_read_or_refused() {
    let modes =
        ["GET", "GET_RAW", "TYPE", "MEMBER", "LENGTH", "REMOVE", "SET", "EQUAL", "PARTIAL_EQUAL", "STRING_ENCODE"];
    let forms = ["%", "% %", "[[{\"a\":[0,{\"a\":1.5}]}]] a # %"];
    let scripts: Vec<String> =
        modes.iter().flat_map(|mode| forms.map(|form| format!("string(JSON x {mode} {form})"))).collect();
    let pieces = "{ } [ ] , : \" \"a\" \"a\": a 0 1 - . e 1e308 1e-320 true null \\ \\u \\ud800 \\u0000 /* */ // \n [0] {\"a\":0}";
    fuzz_scripts(&scripts, pieces, 5);
}

#[test]
fn any_path_is_taken_apart() {
    #[rustfmt::skip]
    let forms = [
        "GET p ROOT_NAME x", "GET p ROOT_PATH x", "GET p FILENAME x", "GET p EXTENSION x", "GET p STEM LAST_ONLY x",
        "GET p RELATIVE_PART x", "GET p PARENT_PATH x", "NORMAL_PATH p", "APPEND p % %", "APPEND_STRING p %", "REMOVE_FILENAME p",
        "REPLACE_FILENAME p %", "REMOVE_EXTENSION p", "REPLACE_EXTENSION p LAST_ONLY %", "RELATIVE_PATH p BASE_DIRECTORY %",
        "ABSOLUTE_PATH p BASE_DIRECTORY % NORMALIZE", "IS_PREFIX p % NORMALIZE x", "COMPARE % EQUAL % x", "HASH p x",
        "CONVERT % TO_CMAKE_PATH_LIST x NORMALIZE",
    ];
    let mut scripts: Vec<String> = forms.map(|form| format!("set(p %)\ncmake_path({form})")).into();
    for mode in ["DIRECTORY", "NAME", "EXT", "NAME_WE", "LAST_EXT", "NAME_WLE", "ABSOLUTE", "REALPATH", "PROGRAM"] {
        scripts.push(format!("get_filename_component(x % {mode})"));
    }
    scripts.extend(
        ["file(RELATIVE_PATH x % %)", "file(TO_CMAKE_PATH % x)", "file(REAL_PATH % x EXPAND_TILDE)"].map(String::from),
    );
    fuzz_scripts(&scripts, "/ / / . .. a b.c : \\ é", 5);
}

#[test]
fn any_command_line_or_list_is_split() {
    let scripts = [
        "separate_arguments(x UNIX_COMMAND %)",
        "separate_arguments(x WINDOWS_COMMAND %)",
        "separate_arguments(x UNIX_COMMAND PROGRAM %)",
        "separate_arguments(x UNIX_COMMAND PROGRAM SEPARATE_ARGS %)",
        "string(REPEAT % 60 x)\nlist(POP_FRONT x a b)\nlist(APPEND x %)\nlist(POP_BACK x)\nlist(GET x -1 0 y)\nlist(FIND x % y)",
        "string(REPEAT % 20 x)\nlist(SORT x COMPARE NATURAL)\nlist(REMOVE_AT x 0)\nset(x ${x} %)\nstring(GENEX_STRIP \"${x}\" x)",
    ];
    fuzz_scripts(&scripts, "a 0 01 1 ~ ~ \" ' \\ \\ ; ; [ ] $< > /bin/cc", 6);
}

#[test]
fn any_time_is_formatted() {
    let scripts =
        ["string(TIMESTAMP x %)", "string(TIMESTAMP x % UTC)", "set(ENV{SOURCE_DATE_EPOCH} %)", "set(ENV{TZ} %)"];
    fuzz_scripts(
        &scripts,
        "% %Y %y %s %f %U %V %j %z %Z %a 253402207200 -377705023201 -62167219201 1 EST5EDT , M3.2.0",
        2,
    );
}

#[test]
fn any_version_is_compared_or_refused() {
    let scripts = [
        "if(% VERSION_LESS %)\nendif()",
        "cmake_minimum_required(VERSION %)",
        "cmake_policy(VERSION %)",
        "find_package(Absent % QUIET)",
        "include(FindPackageHandleStandardArgs)\nset(v %)\nset(A_FIND_VERSION %)\nfind_package_handle_standard_args(A VERSION_VAR v)",
    ];
    fuzz_scripts(&scripts, "0 1 3 4 10 3.5 . . . ... ...< a", 6);
}
