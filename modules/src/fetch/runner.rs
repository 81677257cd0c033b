//! What the scripts of an external project's steps do at build time.

use interpreter::host::{Process, Redirect};
use interpreter::prelude::*;
use model::secrets::without_passwords;

use super::options::Options;
use super::{at, fatal, git, populate};
use crate::support::{bracketed, status, words};

pub const COMMAND: Builtin = Builtin::function("_externalproject_run", "Runs a step of an external project.", run);

/// A script that does `task` with these arguments.
pub fn script(task: &str, arguments: &[Value]) -> Value {
    cat!("include(ExternalProject)\n_ExternalProject_Run(", task, " ", bracketed(arguments), ")\n")
}

fn run(cx: &mut Context, arguments: &[Value]) -> Result {
    let (task, arguments) = arguments.split_first().ok_or_else(Error::wrong_count)?;
    match task.keyword() {
        "mkdir" => arguments.iter().try_for_each(|folder| at(folder, cx.host.create_directories(folder))),
        "download" => populate::download(cx, &Options::parse(arguments)?),
        "update" => git::update(cx, &Options::parse(arguments)?, cx.is_on("can_fetch")).map(drop),
        "log" => Logged::parse(arguments)?.run(cx),
        task => Err(Error::usage(cat!("does not know the task ", task))),
    }
}

/// Runs commands with their output in files.
#[derive(Arguments)]
struct Logged {
    #[positional]
    stem: Value,
    #[positional]
    merged: Value,
    #[positional]
    shows_failure: Value,
    command: Vec<Vec<Value>>,
}

impl Command for Logged {
    fn run(self, cx: &mut Context) -> Result {
        /// How much of a log's end is shown.
        const SHOWN: usize = 10240;
        let merged = text::is_on(&self.merged);
        let files = if merged {
            words![cat!(self.stem, ".log")]
        } else {
            words![cat!(self.stem, "-out.log"), cat!(self.stem, "-err.log")]
        };
        files.iter().try_for_each(|file| at(file, cx.host.write(file, b"")))?;
        let see = cat!(self.stem, if merged { ".log" } else { "-*.log" });
        // A generator expression that does not apply leaves an empty word.
        let lines =
            self.command.into_iter().map(|line| Vec::from_iter(line.into_iter().filter(|word| !word.is_empty())));
        for line in lines.filter(|line| !line.is_empty()) {
            let error = if merged { Redirect::WithOutput } else { Redirect::Capture };
            let finished =
                at(&line[0], cx.host.run(&Process { error, ..Process::new(line.clone(), &cx.environment) }))?;
            for (file, output) in files.iter().zip([&finished.output, &finished.error]) {
                at(file, cx.host.append(file, &without_passwords(output)))?;
            }
            if finished.succeeded() {
                continue;
            }
            let labels = if merged { &["Log"][..] } else { &["stdout", "stderr"] };
            for (label, file) in labels.iter().zip(&files).filter(|_| text::is_on(&self.shows_failure)) {
                let output = at(file, cx.host.read(file))?;
                let end = &output[output.len().saturating_sub(SHOWN)..];
                status(cx, cat!(label, " output is:\n", end))?;
            }
            let shown = list::join_with(line.iter().map(|word| cat!(" '", word, "'")), "");
            return Err(fatal(cat!("Command failed:\n", shown, "\nSee also\n  ", see)));
        }
        status(cx, cat!(path::name(&self.stem), " command succeeded.  See also ", see))
    }
}
