//! `-E __run_co_compile`, by which a build runs linters and then the compiler.

use interpreter::host::{Process, Redirect, Stream};
use interpreter::prelude::*;

use super::{Outcome, Stop, programs};

/// What the tools are to examine.
#[derive(Default)]
struct Subject<'a> {
    source: Value,
    object: Value,
    /// The compiler and its arguments.
    compile: &'a [Value],
}

/// Each tool returns the status with which the step fails, or 0.
type Linter = fn(&Context, Vec<Value>, &Subject) -> Outcome;

const LINTERS: [(&str, Linter); 7] = [
    ("--iwyu", include_what_you_use),
    ("--tidy", tidy),
    ("--pvs-studio", pvs_studio),
    ("--cpplint", cpplint),
    ("--cppcheck", cppcheck),
    ("--icstat", icstat),
    ("--lwyu", link_what_you_use),
];

pub fn run(cx: &mut Context, words: &[Value]) -> Outcome {
    let end = words.iter().position(|word| word == "--");
    let mut subject = Subject { compile: end.map_or(&[], |end| &words[end + 1..]), ..Subject::default() };
    let (mut launcher, mut linters) = (Vec::new(), Vec::new());
    for word in &words[..end.unwrap_or(words.len())] {
        let (option, value) = word.split_once_str("=").unwrap_or_default();
        match (option, Value::new(value), LINTERS.iter().find(|(name, _)| name.as_bytes() == option)) {
            (_, command, Some((_, linter))) if !command.is_empty() => linters.push((linter, command)),
            (b"--source", file, _) => subject.source = file,
            (b"--object", file, _) => subject.object = file,
            (b"--launcher", command, _) => launcher = command.all_elements().collect(),
            _ => return Err(Stop::Plain(cat!("__run_co_compile given unknown argument: ", word))),
        }
    }
    if linters.is_empty() {
        let options = list::join_with(LINTERS.map(|(name, _)| cat!("\n  ", name, "=")), "");
        return Err(Stop::Plain(cat!(
            "__run_co_compile missing command to run. Looking for one or more of the following:",
            options
        )));
    }
    if subject.compile.is_empty() && !words.iter().any(|word| word.starts_with(b"--lwyu=")) {
        return Err(Stop::Plain("__run_co_compile missing compile command after --".into()));
    }
    for (linter, command) in linters {
        match linter(cx, command.all_elements().collect(), &subject)? {
            0 => {}
            status => return Ok(status),
        }
    }
    launcher.extend_from_slice(subject.compile);
    Ok(if subject.compile.is_empty() { 0 } else { programs::run(cx, &launcher, &cx.environment, None) })
}

/// The status, the output and the errors.
fn capture(cx: &Context, words: Vec<Value>, error: Redirect) -> std::result::Result<(i32, Vec<u8>, Vec<u8>), Stop> {
    let program = words.first().cloned().unwrap_or_default();
    let finished = cx.host.run(&Process { error, ..Process::new(words, &cx.environment) });
    let finished = finished.map_err(|error| Stop::Plain(cat!("Error running '", program, "': ", error.to_string())))?;
    Ok((finished.status(), finished.output, finished.error))
}

fn show(cx: &Context, text: &[u8]) {
    cx.host.print(Stream::Error, text);
}

/// The tool's status means something only if it was asked to.
fn include_what_you_use(cx: &Context, mut words: Vec<Value>, subject: &Subject) -> Outcome {
    let is_strict = words.windows(2).any(|pair| pair[0] == "-Xiwyu" && pair[1].starts_with(b"--error"));
    words.extend(subject.compile.iter().skip(1).cloned());
    let (status, _, errors) = capture(cx, words, Redirect::Capture)?;
    if ["should remove these lines:", "should add these lines:"].iter().any(|mark| errors.contains_str(mark)) {
        show(cx, &cat!("Warning: include-what-you-use reported diagnostics:\n", errors, "\n"));
    }
    Ok(if is_strict { status } else { 0 })
}

fn tidy(cx: &Context, mut words: Vec<Value>, subject: &Subject) -> Outcome {
    for file in words.iter().filter_map(|word| word.strip_prefix(b"--export-fixes=")) {
        // The tool writes the file only when it has fixes, and says so itself if it cannot.
        let _ = (cx.host.remove_file(file), cx.host.create_directories(path::parent(file)));
    }
    let has_database = words.iter().any(|word| word == "-p" || word.starts_with(b"-p="));
    words.push(subject.source.clone());
    words.extend(["--".into()].iter().chain(subject.compile).filter(|_| !has_database).cloned());
    let (status, output, errors) = capture(cx, words, Redirect::Capture)?;
    show(cx, &cat!(output, if status == 0 { &[][..] } else { &errors }));
    Ok(status)
}

fn cpplint(cx: &Context, mut words: Vec<Value>, subject: &Subject) -> Outcome {
    words.push(subject.source.clone());
    let (_, output, _) = capture(cx, words, Redirect::WithOutput)?;
    if !output.is_empty() {
        show(cx, &cat!("Warning: cpplint diagnostics:\n", output));
    }
    Ok(0)
}

fn cppcheck(cx: &Context, mut words: Vec<Value>, subject: &Subject) -> Outcome {
    if !words.iter().any(|word| word.starts_with(b"--project=")) {
        let is_understood = |word: &&Value| matches!(word.get(..2), Some(b"-D" | b"-I" | b"-U")) && word.len() > 2;
        words.extend(subject.compile.iter().filter(is_understood).chain([&subject.source]).cloned());
    }
    let (status, output, errors) = capture(cx, words, Redirect::Capture)?;
    let marks = ["(error)", "(warning)", "(style)", "(performance)", "(portability)", "(information)"];
    let heading = match marks.iter().any(|mark| errors.contains_str(mark)) {
        true if status == 0 => "Warning: cppcheck reported diagnostics:\n",
        true => "Error: cppcheck reported failure:\n",
        false => "",
    };
    show(cx, &cat!(heading, output, errors));
    Ok(status)
}

/// A program of the same package as `tool`: beside it, or else on the path.
fn companion(cx: &Context, tool: &[u8], name: &str) -> Value {
    Some(path::join(path::parent(tool), name)).filter(|file| cx.host.is_file(file)).unwrap_or(name.into())
}

fn pvs_studio(cx: &Context, mut words: Vec<Value>, subject: &Subject) -> Outcome {
    let [log, report] = ["-pvs.log", "-pvs.err"].map(|suffix| cat!(subject.object, suffix));
    let converter = companion(cx, &words[0], "plog-converter");
    words.extend([
        "--source-file".into(),
        subject.source.clone(),
        "--output-file".into(),
        log.clone(),
        "--cl-params".into(),
    ]);
    words.extend(subject.compile.iter().skip(1).cloned());
    for words in [words, vec![converter, "-t".into(), "errorfile".into(), "-o".into(), report.clone(), log.clone()]] {
        let (status, output, errors) = capture(cx, words, Redirect::Capture)?;
        if status != 0 {
            cx.host.print(Stream::Output, &output);
            show(cx, &errors);
            return Ok(status);
        }
    }
    // The first line is the same advice in every report.
    show(cx, cx.host.read(&report).unwrap_or_default().split_once_str("\n").unwrap_or_default().1);
    let _ = cx.host.remove_file(&log);
    Ok(0)
}

fn icstat(cx: &Context, mut words: Vec<Value>, subject: &Subject) -> Outcome {
    let mut commands = Vec::new();
    let checks = words.iter().find_map(|word| word.strip_prefix(b"--checks=")).map(Value::new);
    if let Some(file) = checks.filter(|file| !cx.host.exists(file)) {
        commands.push(vec![
            companion(cx, &words[0], "ichecks"),
            "--default".into(),
            "stdchecks".into(),
            "--output".into(),
            file,
        ]);
    }
    words.extend(["analyze".into(), "--".into()].iter().chain(subject.compile).cloned());
    for words in commands.into_iter().chain([words]) {
        let (status, output, _) = capture(cx, words, Redirect::WithOutput)?;
        show(cx, &output);
        if status != 0 {
            return Ok(status);
        }
    }
    Ok(0)
}

fn link_what_you_use(cx: &Context, mut words: Vec<Value>, subject: &Subject) -> Outcome {
    words.push(subject.source.clone());
    let (_, output, _) = capture(cx, words, Redirect::Capture)?;
    if output.contains_str("Unused direct dependencies:") {
        show(cx, &cat!("Warning: ", output));
    }
    Ok(0)
}
