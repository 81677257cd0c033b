//! `separate_arguments`.

use interpreter::prelude::*;
use model::shell;

use super::paths;

pub const SEPARATE_ARGUMENTS: Builtin = Builtin::declared::<SeparateArguments>("separate_arguments", run);

/// Splits a command line into a list.
#[derive(Arguments)]
struct SeparateArguments {
    #[keyword("UNIX_COMMAND", "WINDOWS_COMMAND", "NATIVE_COMMAND")]
    dialects: Vec<&'static str>,
    program: bool,
    separate_args: bool,
    #[unparsed]
    lines: Vec<Value>,
}

fn run(cx: &mut Context, arguments: &[Value]) -> Result {
    let (name, options) =
        arguments.split_first().ok_or_else(|| Error::usage("must be given at least one argument."))?;
    if options.is_empty() {
        if let Some(list) = cx.read_named(name).map(|value| value.replace(" ", ";")) {
            cx.set(name, list);
        }
        return Ok(());
    }
    let SeparateArguments { mut dialects, program, separate_args, lines } = SeparateArguments::parse(options)?;
    dialects.dedup();
    let dialect = match dialects[..] {
        [dialect] => dialect,
        [] => {
            return Err(Error::usage(
                "missing required option: 'UNIX_COMMAND' or 'WINDOWS_COMMAND' or 'NATIVE_COMMAND'",
            ));
        }
        _ => return Err(Error::usage("'UNIX_COMMAND', 'WINDOWS_COMMAND' and 'NATIVE_COMMAND' are mutually exclusive")),
    };
    if separate_args && !program {
        return Err(Error::usage("`SEPARATE_ARGS` option requires `PROGRAM' option"));
    }
    let line = match &lines[..] {
        [] => Value::empty(),
        [line] => line,
        _ => return Err(Error::usage("given unexpected argument(s)")),
    };
    if program && !separate_args {
        let split = paths::split_program(cx, line).map(|(program, rest)| cat!(program, ";", rest));
        cx.set(name, split.unwrap_or_default());
        return Ok(());
    }
    let mut words = if dialect == "WINDOWS_COMMAND" { split_windows(line) } else { shell::split(line) };
    if program && let Some(first) = words.first_mut() {
        match paths::find_program(cx, first) {
            Some(found) => *first = found,
            None => words.clear(),
        }
    }
    cx.set(name, list::join(words.iter().map(|word| word.replace(";", "\\;"))));
    Ok(())
}

// Backslashes are literal, except before a quote, where each pair is one and an odd one escapes it.
fn split_windows(line: &[u8]) -> Vec<Value> {
    let (mut words, mut word) = (Vec::new(), None::<Vec<u8>>);
    let (mut is_quoted, mut backslashes) = (false, 0);
    for &byte in line {
        if byte.is_ascii_whitespace() && !is_quoted {
            words.extend(word.take().map(Value::from));
        } else if byte == b'"' {
            let word = word.get_or_insert_default();
            word.truncate(word.len() - usize::div_ceil(backslashes, 2));
            if backslashes % 2 == 1 { word.push(byte) } else { is_quoted = !is_quoted }
        } else {
            word.get_or_insert_default().push(byte);
        }
        backslashes = if byte == b'\\' { backslashes + 1 } else { 0 };
    }
    words.extend(word.map(Value::from));
    words
}
