//! The portable tools behind `rmake -E`.

mod bin2c;
mod files;
mod lint;
mod programs;
mod tar;

use std::sync::Arc;

use builtins::script::file::copy::When;
use builtins::script::forms::MANY;
use generator::helpers;
use interpreter::host::Stream;
use interpreter::prelude::*;
use interpreter::{Host, Mode};
use model::{CMAKE_VERSION, Diagnostic};

/// Why a tool stops early.
enum Stop {
    Usage,
    /// A line for standard error.
    Plain(Value),
    /// A line that follows `CMake Error:`.
    Error(Value),
}

/// The exit status.
type Outcome = std::result::Result<i32, Stop>;

struct Tool {
    name: &'static str,
    count: std::ops::RangeInclusive<usize>,
    operands: &'static str,
    help: &'static str,
    run: fn(&mut Context, &[Value]) -> Outcome,
}

const fn tool(
    name: &'static str,
    count: std::ops::RangeInclusive<usize>,
    operands: &'static str,
    help: &'static str,
    run: fn(&mut Context, &[Value]) -> Outcome,
) -> Tool {
    Tool { name, count, operands, help, run }
}

const COPIES: &str = "<from>... <to> | -t <to> <from>...";

#[rustfmt::skip]
static TOOLS: &[Tool] = &[
    tool("bin2c", 0..=MANY, "[<options>] [<in> [<out>]]", "write a file's bytes as a C array", bin2c::run),
    tool("capabilities", 0..=MANY, "", "describe this program in JSON", capabilities),
    tool("cat", 0..=MANY, "[--] <file>...", "print files", files::cat),
    tool("chdir", 2..=MANY, "<dir> <command>...", "run a command in a directory", programs::chdir),
    tool("compare_files", 2..=3, "[--ignore-eol] <a> <b>", "exit with 1 if two files differ", files::compare),
    tool("copy", 2..=MANY, COPIES, "copy files", |cx, words| files::copy(cx, words, When::Always)),
    tool("copy_if_different", 2..=MANY, COPIES, "copy changed files", |cx, words| files::copy(cx, words, When::Different)),
    tool("copy_if_newer", 2..=MANY, COPIES, "copy newer files", |cx, words| files::copy(cx, words, When::Newer)),
    tool("copy_directory", 2..=MANY, COPIES, "copy what directories hold", |cx, words| files::copy_trees(cx, words, When::Always)),
    tool("copy_directory_if_different", 2..=MANY, COPIES, "the same, for changed files", |cx, words| files::copy_trees(cx, words, When::Different)),
    tool("copy_directory_if_newer", 2..=MANY, COPIES, "the same, for newer files", |cx, words| files::copy_trees(cx, words, When::Newer)),
    tool("create_hardlink", 2..=2, "<old> <new>", "make a hard link", |cx, words| files::link(cx, words, false)),
    tool("create_symlink", 2..=2, "<old> <new>", "make a symbolic link", |cx, words| files::link(cx, words, true)),
    tool("echo", 0..=MANY, "<word>...", "print a line", |cx, words| print(cx, cat!(list::join_with(words, " "), "\n"))),
    tool("echo_append", 0..=MANY, "<word>...", "print with no newline", |cx, words| print(cx, list::join_with(words, " "))),
    tool("env", 0..=MANY, "[<name>=<value>]... <command>...", "run a command in a changed environment", programs::env),
    tool("environment", 0..=MANY, "", "print the environment", programs::environment),
    tool("false", 0..=MANY, "", "exit with 1", |_, _| Ok(1)),
    tool("make_directory", 1..=MANY, "<dir>...", "create directories and their parents", files::make_directories),
    tool("md5sum", 1..=MANY, "<file>...", "print checksums", |cx, words| files::sums(cx, words, "MD5")),
    tool("sha1sum", 1..=MANY, "<file>...", "print checksums", |cx, words| files::sums(cx, words, "SHA1")),
    tool("sha224sum", 1..=MANY, "<file>...", "print checksums", |cx, words| files::sums(cx, words, "SHA224")),
    tool("sha256sum", 1..=MANY, "<file>...", "print checksums", |cx, words| files::sums(cx, words, "SHA256")),
    tool("sha384sum", 1..=MANY, "<file>...", "print checksums", |cx, words| files::sums(cx, words, "SHA384")),
    tool("sha512sum", 1..=MANY, "<file>...", "print checksums", |cx, words| files::sums(cx, words, "SHA512")),
    tool("remove", 1..=MANY, "[-f] <file>...", "remove files; use rm", files::remove),
    tool("remove_directory", 1..=MANY, "<dir>...", "remove directories; use rm", files::remove_directories),
    tool("rename", 2..=2, "<old> <new>", "rename on one volume", files::rename),
    tool("rm", 1..=MANY, "[-rRf] [--] <path>...", "remove files or directories", files::rm),
    tool("server", 0..=MANY, "", "", |_, _| Err(Stop::Error("CMake server mode has been removed in favor of the file-api.".into()))),
    tool("sleep", 1..=MANY, "<seconds>...", "wait", programs::sleep),
    tool("tar", 2..=MANY, "[cxt][vf][zjJ] <archive> [<path>...]", "create, extract or list an archive", tar::run),
    tool("time", 1..=MANY, "<command>...", "run a command and print how long it took", programs::time),
    tool("touch", 1..=MANY, "<file>...", "create files or update their time", |cx, words| files::touch(cx, words, true)),
    tool("touch_nocreate", 1..=MANY, "<file>...", "update the time of files that exist", |cx, words| files::touch(cx, words, false)),
    tool("true", 0..=MANY, "", "exit with 0", |_, _| Ok(0)),
    tool("cmake_autogen", 3..=3, "", "", |cx, words| helped(helpers::qt::autogen(&*cx.host, words))),
    tool("cmake_autorcc", 3..=MANY, "", "", |cx, words| helped(helpers::qt::autorcc(&*cx.host, words))),
    tool("cmake_collate_modules", 1..=1, "", "", |cx, words| helped(helpers::collate::run(&*cx.host, words))),
    tool("cmake_scan_fortran", 4..=MANY, "", "", |cx, words| helped(helpers::fortran::run(&*cx.host, words))),
    tool("cmake_scan_includes", 3..=MANY, "", "", |cx, words| helped(helpers::includes::run(&*cx.host, words))),
    tool("cmake_transform_depfile", 4..=6, "", "", |cx, words| helped(generator::transform_depfile(&*cx.host, words))),
    tool("cmake_symlink_library", 3..=3, "", "", files::link_versions),
    tool("cmake_symlink_executable", 2..=2, "", "", files::link_versions),
    tool("__run_co_compile", 0..=MANY, "", "", lint::run),
];

/// Runs the tool that the first word names, and returns its exit status.
pub fn run(host: Arc<dyn Host>, program: &[u8], words: &[Value]) -> i32 {
    let mut cx = Context::new(host, Mode::Script, Value::EMPTY, Value::EMPTY);
    let chosen = words.split_first().and_then(|(name, operands)| {
        Some((TOOLS.iter().find(|tool| name == tool.name && tool.count.contains(&operands.len()))?, operands))
    });
    match chosen.map_or(Err(Stop::Usage), |(tool, operands)| (tool.run)(&mut cx, operands)) {
        Ok(status) => return status,
        Err(Stop::Plain(line)) => drop(complain(&cx, line)),
        Err(Stop::Error(line)) => cx.report(Diagnostic::bare_error(line)),
        Err(Stop::Usage) => cx.report(Diagnostic::bare_error(usage(program))),
    }
    1
}

fn helped(outcome: helpers::Outcome) -> Outcome {
    outcome.map(|()| 0).map_err(Stop::Error)
}

fn usage(program: &[u8]) -> Value {
    let listed = TOOLS.iter().filter(|tool| !tool.help.is_empty());
    let lines = listed.map(|tool| format!("  {:62} {}\n", format!("{} {}", tool.name, tool.operands), tool.help));
    let heading = cat!("cmake version ", CMAKE_VERSION, "\nUsage: ", program, " -E <command> [arguments...]");
    cat!(heading, "\nAvailable commands:\n", lines.collect::<String>())
}

fn print(cx: &Context, text: impl AsRef<[u8]>) -> Outcome {
    cx.host.print(Stream::Output, text.as_ref());
    Ok(0)
}

/// Prints a line on standard error, and returns the status 1.
fn complain(cx: &Context, line: impl AsRef<[u8]>) -> i32 {
    cx.host.print(Stream::Error, &cat!(line.as_ref(), "\n"));
    1
}

/// Goes on after a failure, and fails at the end.
fn each(cx: &Context, words: &[Value], mut work: impl FnMut(&Value) -> std::result::Result<(), Value>) -> Outcome {
    Ok(words.iter().map(|word| work(word).map_or_else(|line| complain(cx, line), |()| 0)).max().unwrap_or(0))
}

/// `-` is standard input.
fn input(name: &[u8]) -> &[u8] {
    if name == b"-" { b"/dev/stdin" } else { name }
}

fn capabilities(cx: &mut Context, words: &[Value]) -> Outcome {
    if !words.is_empty() {
        return Err(Stop::Plain("-E capabilities accepts no additional arguments".into()));
    }
    let requests = generator::file_api::KINDS.map(
        |(kind, major, minor)| serde_json::json!({ "kind": kind, "version": [{ "major": major, "minor": minor }] }),
    );
    let description = serde_json::json!({
        "debugger": true,
        "fileApi": { "requests": requests },
        "generators": generator::BuildTool::ALL.map(|tool| serde_json::json!({ "extraGenerators": [], "name": tool.name(), "platformSupport": false, "toolsetSupport": false })),
        "serverMode": false,
        "tls": true,
        "version": generator::file_api::release(),
    });
    print(cx, description.to_string())
}
