//! Runs a probe's program, or asks the user what it would do on the target system.

use interpreter::host::{Process, Redirect};
use interpreter::prelude::*;
use model::{CacheType, Diagnostic, shell};

use super::Built;
use crate::languages::{true_value, write_file};
use crate::script::process::ending;

/// How to run a program, and what is wanted of it.
#[derive(Default)]
pub struct Execution {
    /// The variable for the exit status, which also names the answers that a cross build asks for.
    pub variable: Value,
    pub cached: bool,
    pub arguments: Vec<Value>,
    /// `None` is the one that rmake was started in.
    pub directory: Option<Value>,
    pub wants_output: bool,
    /// Whether standard error is wanted apart from standard output.
    pub wants_apart: bool,
}

#[derive(Default)]
pub struct Streams {
    /// The exit code, or `FAILED_TO_RUN`.
    pub status: Value,
    pub output: Value,
    pub error: Value,
}

/// Whether this run has begun `TryRunResults.cmake`.
#[derive(Default)]
struct Asked(Vec<u8>);

impl Execution {
    /// Runs the program and stores its exit status.
    pub fn run(&self, cx: &mut Context, built: &Built) -> Result<Streams> {
        let emulator: Vec<Value> =
            true_value(cx, "CMAKE_CROSSCOMPILING_EMULATOR").unwrap_or_default().elements().collect();
        if emulator.is_empty() && cx.is_on("CMAKE_CROSSCOMPILING") {
            return self.ask_user(cx, built);
        }
        let words = [emulator, vec![built.file(cx)?], shell::split(&list::join_with(&self.arguments, " "))].concat();
        let error = if self.wants_apart { Redirect::Capture } else { Redirect::WithOutput };
        let process = Process { directory: self.directory.clone(), error, ..Process::new(words, &cx.environment) };
        let mut finished = cx.host.run(&process).unwrap_or_default();
        let status = match finished.exits.last().map(|&exit| ending(exit)) {
            Some(Ok(code)) => cat!(code),
            other => {
                let cause = other.and_then(std::result::Result::err).unwrap_or_default();
                put!(*if self.wants_apart { &mut finished.error } else { &mut finished.output }, cause);
                "FAILED_TO_RUN".into()
            }
        };
        if self.cached {
            cx.force_cache(&self.variable, &status, CacheType::Internal, "Result of try_run()");
        } else {
            cx.set(&self.variable, &status);
        }
        Ok(Streams { status, output: finished.output.into(), error: finished.error.into() })
    }

    fn ask_user(&self, cx: &mut Context, built: &Built) -> Result<Streams> {
        let outputs: &[&str] = match (self.wants_apart, self.wants_output) {
            (true, _) => &["__TRYRUN_OUTPUT_STDOUT", "__TRYRUN_OUTPUT_STDERR"],
            (false, true) => &["__TRYRUN_OUTPUT"],
            (false, false) => &[],
        };
        let names: Vec<Value> = [""].iter().chain(outputs).map(|suffix| cat!(self.variable, suffix)).collect();
        if names.iter().any(|name| cx.get(name).is_none()) {
            let top = cx.model.root().binary_dir.clone();
            let (results, copy) =
                (path::join(&top, "TryRunResults.cmake"), cat!(top, "/cmTC-", text::c_identifier(&self.variable)));
            cx.host
                .copy(&built.file(cx)?, &copy)
                .map_err(|error| Error::message(cat!("Cannot copy to\n  ", copy, "\n", error.to_string())))?;
            let arguments = list::join_with(&self.arguments, " ").replace("\n", " ");
            let mut script = std::mem::take(&mut cx.state::<Asked>().0);
            put!(
                script,
                "# Run this on the target system, fill in what it does, and pass a copy of this file with -C:\n"
            );
            put!(script, "#   ", copy.replace("\n", " "), " ", arguments, "\n");
            let mut text = cat!(
                "try_run() invoked in cross-compiling mode, please set the following cache variables appropriately:\n"
            );
            for name in &names {
                let (blank, help) = if *name == self.variable {
                    ("PLEASE_FILL_OUT-FAILED_TO_RUN", "Result from try_run")
                } else {
                    ("PLEASE_FILL_OUT-NOTFOUND", "Output from try_run")
                };
                cx.default_cache(name, blank, CacheType::String, help);
                cx.mark_advanced(name);
                put!(
                    script,
                    "set(",
                    text::quoted(name),
                    " ",
                    text::quoted(&cx.value(name)),
                    " CACHE STRING \"",
                    help,
                    "\" FORCE)\n"
                );
                text.push(cat!("   ", name, " (advanced)\n"));
            }
            write_file(cx, &results, &script)?;
            cx.state::<Asked>().0 = script;
            cx.report(Diagnostic::bare_error(cat!(text, "For details see ", results)));
            return Ok(Streams { status: cx.value(&self.variable), ..Streams::default() });
        }
        let answer = |position: usize| names.get(position).map(|name| cx.value(name)).unwrap_or_default();
        Ok(Streams { status: answer(0), output: answer(1), error: answer(2) })
    }
}
