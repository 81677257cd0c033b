//! The tools that run another program, or wait.

use std::time::Duration;

use builtins::script::environment::{Environment, modify_environment};
use builtins::script::process::{ending, why_not_started};
use interpreter::host::Process;
use interpreter::prelude::*;
use model::Diagnostic;

use super::{Outcome, Stop, complain, print};

pub fn run(cx: &Context, words: &[Value], environment: &Environment, directory: Option<Value>) -> i32 {
    let process = Process { directory, ..Process::attached(words.to_vec(), environment) };
    let finished = cx.host.run(&process).map_err(|error| why_not_started(&error.to_string()));
    finished
        .and_then(|finished| finished.exits.into_iter().try_fold(0, |_, exit| ending(exit)))
        .unwrap_or_else(|line| complain(cx, line))
}

pub fn chdir(cx: &mut Context, words: &[Value]) -> Outcome {
    if !cx.host.exists(&words[0]) {
        return Err(Stop::Error(cat!("Directory does not exist for chdir command: ", words[0])));
    }
    Ok(run(cx, &words[1..], &cx.environment, Some(words[0].clone())))
}

pub fn env(cx: &mut Context, mut words: &[Value]) -> Outcome {
    let failed = |problem: Value| Stop::Plain(cat!("cmake -E env: ", problem));
    let mut changed = cx.environment.clone();
    while let Some((word, mut rest)) = words.split_first() {
        let change = match (word.bytes(), word.strip_prefix(b"--unset="), word.split_once_str("=")) {
            (b"--", ..) => {
                words = rest;
                break;
            }
            (b"--modify", ..) => {
                rest.split_off_first().ok_or_else(|| failed("--modify missing a parameter".into()))?.clone()
            }
            (_, Some(name), _) => cat!(name, "=unset:"),
            ([b'-', ..], ..) => return Err(failed(cat!("unknown option '", word, "'"))),
            (.., Some((name, value))) => cat!(name, "=set:", value),
            _ => break,
        };
        modify_environment(&mut changed, &cx.environment, &change).map_err(|problem| {
            cx.report(Diagnostic::bare_error(problem));
            failed(cat!("invalid parameter to --modify: ", change))
        })?;
        words = rest;
    }
    if words.is_empty() { Err(failed("no command given".into())) } else { Ok(run(cx, words, &changed, None)) }
}

pub fn environment(cx: &mut Context, _: &[Value]) -> Outcome {
    print(cx, list::join_with(cx.environment.iter().map(|(name, value)| cat!(name, "=", value, "\n")), ""))
}

pub fn sleep(_: &mut Context, words: &[Value]) -> Outcome {
    let mut total = Duration::ZERO;
    for word in words {
        let seconds = text::leading_number(word.strip_suffix(b"s").unwrap_or(word)).filter(|(_, is_whole)| *is_whole);
        let span = seconds.and_then(|(seconds, _)| Duration::try_from_secs_f64(seconds).ok());
        total =
            total.saturating_add(span.ok_or_else(|| Stop::Plain(cat!("Unknown sleep time format \"", word, "\".")))?);
    }
    std::thread::sleep(total);
    Ok(0)
}

pub fn time(cx: &mut Context, words: &[Value]) -> Outcome {
    let start = cx.host.now();
    let status = run(cx, words, &cx.environment, None);
    let elapsed = cx.host.now().duration_since(start).unwrap_or_default();
    print(cx, format!("Elapsed time (seconds): {:.6}\n", elapsed.as_secs_f64())).map(|_| status)
}
