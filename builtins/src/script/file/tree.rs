//! The forms of `file` that make, move and remove entries of directories.

use std::io;

use interpreter::Host;
use interpreter::host::FileKind;
use interpreter::prelude::*;
use model::{Category, Policy};

use super::copy::{self, When};
use super::from_source;
use crate::script::forms::{reason, require_values};
use crate::script::paths::check_writable;

/// Stores `0` or the problem in the `RESULT` variable. Without one, a problem is an error, which `word` words.
pub fn conclude(
    cx: &mut Context,
    result: &Value,
    outcome: std::result::Result<(), Value>,
    word: impl FnOnce(Value) -> Value,
) -> Result {
    if result.is_empty() {
        return outcome.map_err(|problem| Error::usage(word(problem)));
    }
    cx.set(result, outcome.err().unwrap_or("0".into()));
    Ok(())
}

#[derive(Arguments)]
pub struct MakeDirectory {
    #[positional]
    directories: Vec<Value>,
    result: Value,
    #[unparsed]
    unexpected: Vec<Value>,
    #[missing]
    missing: Vec<Value>,
}

impl Command for MakeDirectory {
    fn run(self, cx: &mut Context) -> Result {
        require_values(&self.missing)?;
        if !self.unexpected.is_empty() {
            let unexpected = list::join_with(&self.unexpected, "\n  ");
            return Err(Error::usage(cat!("MAKE_DIRECTORY called with unexpected\narguments:\n  ", unexpected)));
        }
        for directory in &self.directories {
            let directory = from_source(cx, directory);
            check_writable(cx, &directory, || {
                cat!("attempted to create a directory: ", directory, " into a source directory.")
            })?;
            if let Err(error) = cx.host.create_directories(&directory) {
                let problem = cat!("Failed to create directory: ", directory, " Error: ", reason(&error));
                let word = |_| cat!("failed to create directory:\n  ", directory, "\nbecause: ", reason(&error));
                return conclude(cx, &self.result, Err(problem), word);
            }
        }
        conclude(cx, &self.result, Ok(()), |problem| problem)
    }
}

/// Removes a directory with all in it, read-only directories too.
pub fn remove_tree(host: &dyn Host, directory: &[u8]) -> io::Result<()> {
    fn unlock(host: &dyn Host, directory: &[u8]) -> io::Result<()> {
        host.set_mode(directory, host.metadata(directory)?.mode | 0o700)?;
        let below = host.list(directory)?.into_iter().filter(|entry| entry.kind == FileKind::Directory);
        below.into_iter().try_for_each(|entry| unlock(host, &path::join(directory, entry.name)))
    }
    host.remove_tree(directory).or_else(|_| unlock(host, directory).and_then(|()| host.remove_tree(directory)))
}

pub fn remove(cx: &mut Context, arguments: &[Value], recurses: bool) -> Result {
    for name in arguments {
        if name.is_empty() {
            let form = if recurses { "REMOVE_RECURSE" } else { "REMOVE" };
            cx.warn_about(Category::Author, cat!("Ignoring empty file name in ", form, "."));
            continue;
        }
        let file = from_source(cx, name);
        // What cannot be removed is no error.
        if cx.host.remove_file(&file).is_err() && recurses {
            let _ = remove_tree(&*cx.host, &file);
        }
    }
    Ok(())
}

pub fn touch(host: &dyn Host, file: &[u8], creates: bool) -> io::Result<()> {
    match (host.exists(file), creates) {
        (true, _) => host.touch(file),
        (false, true) => host.append(file, b""),
        (false, false) => Ok(()),
    }
}

pub fn touch_all(cx: &mut Context, arguments: &[Value], creates: bool) -> Result {
    arguments.iter().try_for_each(|name| {
        let file = from_source(cx, name);
        check_writable(cx, &file, || cat!("attempted to touch a file: ", file, " in a source directory."))?;
        touch(&*cx.host, &file, creates).map_err(|_| Error::usage(cat!("problem touching file: ", file)))
    })
}

fn failure_to(action: &str, from: &[u8], to: &[u8], problem: &[u8]) -> Value {
    cat!(action, "\n  ", from, "\nto\n  ", to, "\nbecause: ", problem, "\n")
}

#[derive(Arguments)]
#[arguments(
    too_few = "RENAME must be called with at least two additional arguments",
    unknown = "RENAME unknown argument:\n  {}"
)]
pub struct Rename {
    #[positional]
    from: Value,
    #[positional]
    to: Value,
    result: Value,
    no_replace: bool,
}

impl Command for Rename {
    fn run(self, cx: &mut Context) -> Result {
        let (from, to) = (from_source(cx, &self.from), from_source(cx, &self.to));
        let is_refused = self.no_replace && cx.host.link_metadata(&to).is_ok();
        let outcome = if is_refused {
            Err("NO_REPLACE".into())
        } else {
            cx.host.rename(&from, &to).map_err(|error| reason(&error).into())
        };
        conclude(cx, &self.result, outcome, |problem| {
            failure_to("RENAME failed to rename", &from, &to, if is_refused { b"path not replaced" } else { &problem })
        })
    }
}

#[derive(Arguments)]
#[arguments(
    too_few = "COPY_FILE must be called with at least two additional arguments",
    unknown = "COPY_FILE unknown argument:\n  {}"
)]
pub struct CopyFile {
    #[positional]
    from: Value,
    #[positional]
    to: Value,
    result: Value,
    only_if_different: bool,
    #[keyword("INPUT_MAY_BE_RECENT")]
    _matters_on_windows: bool,
}

impl Command for CopyFile {
    fn run(self, cx: &mut Context) -> Result {
        let (from, to) = (from_source(cx, &self.from), from_source(cx, &self.to));
        for (path, problem) in [(&from, "cannot copy a directory"), (&to, "cannot copy to a directory")] {
            if cx.host.is_directory(path) {
                return conclude(cx, &self.result, Err(problem.into()), |problem| {
                    cat!("COPY_FILE ", problem, "\n  ", path)
                });
            }
        }
        let when = if self.only_if_different { When::Different } else { When::Always };
        let outcome = copy::replace_file(&*cx.host, &from, &to, when)
            .map_err(|error| cat!(reason(&error), if cx.host.open(&from).is_ok() { " (output)" } else { " (input)" }));
        conclude(cx, &self.result, outcome, |problem| failure_to("COPY_FILE failed to copy", &from, &to, &problem))
    }
}

#[derive(Arguments)]
#[arguments(
    too_few = "CREATE_LINK must be called with at least two additional arguments",
    unknown = "unknown argument: \"{}\""
)]
pub struct CreateLink {
    #[positional]
    original: Value,
    #[positional]
    link: Value,
    result: Value,
    copy_on_error: bool,
    symbolic: bool,
}

impl Command for CreateLink {
    fn run(self, cx: &mut Context) -> Result {
        let outcome = self.create(cx);
        conclude(cx, &self.result, outcome, |problem| problem)
    }
}

impl CreateLink {
    fn create(&self, cx: &mut Context) -> std::result::Result<(), Value> {
        let (host, original, link) = (cx.host.clone(), &self.original, &self.link);
        if original == link {
            return Err("CREATE_LINK cannot use same file and newfile".into());
        }
        if !self.symbolic && !host.exists(original) {
            return Err(cat!("Cannot hard link '", original, "' as it does not exist."));
        }
        let is_directory = host.is_directory(original);
        let copies_tree = self.copy_on_error && is_directory && cx.policies().is_new(205);
        if let Ok(old) = host.link_metadata(link) {
            let replaces_tree =
                copies_tree && old.kind == FileKind::Directory && !copy::is_same_file(&*host, original, link);
            let removed = if replaces_tree { remove_tree(&*host, link) } else { host.remove_file(link) };
            let lead = "' because existing path cannot be removed: ";
            removed.map_err(|error| cat!("Failed to create link '", link, lead, reason(&error), "\n"))?;
        }
        let failed = |kind: &str, problem: &str| cat!("failed to create ", kind, " '", link, "': ", problem);
        let linked = match (self.symbolic, is_directory) {
            (true, _) => host.symlink(original, link).map_err(|error| failed("symbolic link", &reason(&error))),
            (false, false) => host.hard_link(original, link).map_err(|error| failed("link", &reason(&error))),
            (false, true) => Err(failed("link", "not supported")),
        };
        let effects = [
            (!self.symbolic, "Hard link creation is not supported for directories."),
            (self.copy_on_error, "It will be copied recursively when CMP0205 is set to NEW."),
        ];
        let is_undecided = is_directory && cx.policies().is_unset(205);
        for (_, effect) in effects.into_iter().filter(|(applies, _)| *applies && is_undecided) {
            cx.warn_about(
                Category::Policy,
                cat!("Path\n  ", original, "\nis a directory. ", effect, "\n", Policy(205).warning()),
            );
        }
        if linked.is_ok() || !self.copy_on_error {
            return linked;
        }
        let copy = if copies_tree { copy::copy_directory } else { copy::copy_file };
        copy(&*host, original, link, When::Always).map_err(|error| cat!("Copy failed: ", reason(&error)))
    }
}
