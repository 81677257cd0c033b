//! `FetchContent` and `ExternalProject`, which get a dependency's sources in the same way, at different times.

mod archive;
mod content;
mod external;
mod git;
mod options;
mod populate;
mod runner;
mod steps;

use std::io;

use builtins::Module;
use interpreter::host::{FileKind, Process, Redirect};
use interpreter::prelude::*;
use sha2::{Digest, Sha256};

use toolchain::user_cache::{self, DOWNLOADS};

use crate::support::draft_beside;

pub const MODULES: &[(&str, Module)] =
    &[("ExternalProject", Module::Native(external::load)), ("FetchContent", Module::Native(content::load))];

fn fatal(text: impl Into<Value>) -> Error {
    Error::message(text).fatal()
}

/// Names the file in the error of an operation on it.
fn at<T>(file: &[u8], outcome: io::Result<T>) -> Result<T> {
    outcome.map_err(|error| fatal(cat!(file, ": ", error.to_string())))
}

fn fingerprint(words: &[Value]) -> Value {
    Sha256::digest(list::join_with(words, "\0")).iter().map(|byte| format!("{byte:02x}")).collect::<String>().into()
}

/// A place in the user's cache of downloads, if there is one that can be written.
fn cached(cx: &Context, name: &[u8]) -> Option<Value> {
    let folder = DOWNLOADS.open(&*cx.host, &user_cache::enabled_home(&cx.environment)?)?;
    let place = path::join(&folder, name);
    if !cx.host.exists(&place) {
        user_cache::trim(&*cx.host, &folder, DOWNLOADS.limit);
    }
    Some(place)
}

/// Makes a file or folder under another name, and puts it at `destination` only once it is whole.
fn replace_with(cx: &mut Context, destination: &Value, make: impl FnOnce(&mut Context, &Value) -> Result) -> Result {
    let draft = draft_beside(&*cx.host, destination);
    at(destination, cx.host.create_directories(path::parent(destination)))?;
    let outcome = make(cx, &draft).and_then(|()| {
        if cx.host.is_directory(&draft) {
            at(destination, cx.host.remove(destination))?;
        }
        at(destination, cx.host.rename(&draft, destination))
    });
    cx.host.remove(&draft).ok();
    outcome
}

fn copy_tree(cx: &Context, from: &[u8], to: &[u8]) -> Result {
    at(to, cx.host.create_directories(to))?;
    for entry in at(from, cx.host.list(from))? {
        let (source, copy) = (path::join(from, &entry.name), path::join(to, &entry.name));
        match entry.kind {
            // The copy may be made inside the original.
            FileKind::Directory if source == to => {}
            FileKind::Directory => copy_tree(cx, &source, &copy)?,
            FileKind::Symlink => {
                at(&source, cx.host.read_link(&source).and_then(|target| cx.host.symlink(&target, &copy)))?
            }
            _ => at(&source, cx.host.copy(&source, &copy))?,
        }
    }
    Ok(())
}

/// Runs a program and gives what it prints. A failure shows the command and all its output.
fn run(cx: &Context, words: Vec<Value>, directory: &[u8]) -> Result<Value> {
    let shown = list::join_with(&words, " ");
    let process = Process {
        directory: Some(directory.into()),
        error: Redirect::WithOutput,
        ..Process::new(words, &cx.environment)
    };
    match cx.host.run(&process) {
        Ok(finished) if finished.succeeded() => Ok(finished.output.trim_ascii_end().into()),
        Ok(finished) => {
            let output = finished.output.trim_ascii_end().replace("\n", "\n  ");
            Err(fatal(cat!("This command failed in ", directory, ":\n  ", shown, "\nIt printed:\n  ", output)))
        }
        Err(error) => Err(fatal(cat!("Cannot run\n  ", shown, "\n", error.to_string()))),
    }
}
