//! The command line of `--verify`.

use std::path::PathBuf;

use compare::verify::{Verification, cmake_version};
use engine::{CMAKE_VERSION, Value};
use model::cat;
use model::path::{from_native, to_native};

use crate::options::{Row, Words, describe, put, setting, variadic};
use crate::{Outcome, Start, complain, help, say};

/// The exit status when the builds differ, and when they could not be compared.
const DIFFERENT: i32 = 1;
const UNKNOWN: i32 = 2;

#[rustfmt::skip]
pub static OPTIONS: &[Row<Option<Value>>] = &[
    setting("--cmake", "<program>", "The CMake to compare with, instead of the first on PATH.", put),
    variadic("-B -G", "", "", |_, taken, _| Err(cat!("--verify takes no ", taken.name, ", since it writes Ninja files into a temporary folder."))),
];

pub fn run(words: Words, start: &Start) -> Outcome {
    verify(words, start).or_else(|problem| {
        complain(cat!(problem, "\n"));
        Ok(UNKNOWN)
    })
}

fn verify(mut words: Words, start: &Start) -> Outcome {
    let (mut named, mut arguments) = (None, Vec::new());
    while !words.is_empty() {
        if !words.apply(OPTIONS, &mut named)? {
            arguments.extend(words.any().map(|word| to_native(&word).into()));
        }
    }
    if arguments.is_empty() {
        return Err(help::usage("--verify -S <source-dir> [options]", &describe(OPTIONS)));
    }
    let search = std::env::var_os("PATH").unwrap_or_default();
    let candidates: Vec<PathBuf> = match &named {
        Some(program) => vec![to_native(program).into()],
        None => std::env::split_paths(&search).map(|folder| folder.join("cmake")).collect(),
    };
    let found = candidates.into_iter().find_map(|program| Some((cmake_version(&program)?, program)));
    let (version, cmake) = found.ok_or("--verify found no CMake to compare with. Name one with --cmake <program>.")?;
    say(format!("-- Comparing with CMake {version} at {}\n", cmake.display()))?;
    let verification = Verification { cmake, rmake: to_native(&start.settings.program).into(), arguments };
    let verdict = verification
        .run(|folder| start.host.remove_if_killed(&from_native(folder)))
        .map_err(|error| error.to_string())?;
    verdict.differences.iter().try_for_each(|difference| say(format!("{difference}\n")).map(drop))?;
    let [reference, own] = verdict.times.map(|time| time.as_secs_f64());
    say(format!("-- CMake took {reference:.2} s, and rmake {own:.2} s\n"))?;
    if verdict.differences.is_empty() {
        return say("-- The builds are the same\n");
    }
    let caveat = if version == CMAKE_VERSION {
        String::new()
    } else {
        format!(". rmake follows CMake {CMAKE_VERSION}, which may explain some")
    };
    say(format!("-- Differences: {}{caveat}\n", verdict.differences.len())).map(|_| DIFFERENT)
}
