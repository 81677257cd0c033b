//! The tools that work on files.

use std::io::{self, Read};

use builtins::script::file::copy::{self, When};
use builtins::script::file::tree;
use builtins::script::forms::reason;
use builtins::script::hash::Algorithm;
use interpreter::host::{FileKind, Stream};
use interpreter::prelude::*;
use model::Diagnostic;

use super::{Outcome, Stop, complain, each, input};

pub fn cat(cx: &mut Context, words: &[Value]) -> Outcome {
    let end = words.iter().position(|word| word == "--");
    let standard = words.is_empty().then(|| (0, Value::from("-")));
    for (position, file) in
        words.iter().cloned().enumerate().filter(|(position, _)| Some(*position) != end).chain(standard)
    {
        let problem = match file.bytes() {
            [b'-', _, ..] if end.is_none_or(|end| position < end) => ": option not handled".into(),
            _ if cx.host.is_directory(&file) => ": is a directory (ignoring)".into(),
            _ => match print_file(cx, input(&file)) {
                Ok(()) => continue,
                Err(error) => cat!(": ", reason(&error).to_lowercase(), " (ignoring)"),
            },
        };
        cx.report(Diagnostic::bare_error(cat!(file, problem)));
    }
    Ok(cx.failed.into())
}

fn print_file(cx: &Context, file: &[u8]) -> io::Result<()> {
    let (mut source, mut chunk) = (cx.host.open(file)?, vec![0; 1 << 16]);
    loop {
        match source.read(&mut chunk)? {
            0 => return Ok(()),
            length => cx.host.print(Stream::Output, &chunk[..length]),
        }
    }
}

pub fn compare(cx: &mut Context, words: &[Value]) -> Outcome {
    Ok(match words {
        [left, right] => copy::differ(&*cx.host, left, right).into(),
        [option, left, right] if option == "--ignore-eol" => match (cx.host.read(left), cx.host.read(right)) {
            (Ok(left), Ok(right)) => left.lines().ne(right.lines()).into(),
            _ => 1,
        },
        _ => 1 + complain(cx, "CMake Error: compare_files takes --ignore-eol and two files."),
    })
}

/// The sources, the destination, and whether `-t` named it.
fn operands(words: &[Value]) -> std::result::Result<(Vec<Value>, &Value, bool), Stop> {
    match (words.iter().position(|word| word == "-t"), words.split_last()) {
        (Some(at), _) => {
            let target = words.get(at + 1).ok_or_else(|| Stop::Error("Invalid value used with -t".into()))?;
            Ok(([&words[..at], &words[at + 2..]].concat(), target, true))
        }
        (None, last) => last.map(|(target, sources)| (sources.to_vec(), target, false)).ok_or(Stop::Usage),
    }
}

fn wording(when: When) -> (&'static str, &'static str) {
    match when {
        When::Always => ("copy", ""),
        When::Different => ("copy_if_different", " (if different) from"),
        When::Newer => ("copy_if_newer", " (if newer) from"),
    }
}

pub fn copy(cx: &mut Context, words: &[Value], when: When) -> Outcome {
    let ((sources, target, is_named), (name, condition)) = (operands(words)?, wording(when));
    if (is_named || sources.len() > 1) && !cx.host.is_directory(target) {
        return Err(Stop::Plain(cat!("Error: Target (for ", name, " command) \"", target, "\" is not a directory.")));
    }
    each(cx, &sources, |source| {
        let failed =
            |error| cat!("Error copying file", condition, " \"", source, "\" to \"", target, "\": ", reason(&error));
        copy::copy_file(&*cx.host, source, target, when).map_err(failed)
    })
}

pub fn copy_trees(cx: &mut Context, words: &[Value], when: When) -> Outcome {
    let (sources, target, _) = operands(words)?;
    each(cx, &sources, |source| {
        let failed =
            |error| cat!("Error copying directory from \"", source, "\" to \"", target, "\": ", reason(&error));
        copy::copy_directory(&*cx.host, source, target, when).map_err(failed)
    })
}

pub fn link(cx: &mut Context, words: &[Value], is_symbolic: bool) -> Outcome {
    let (old, new, host) = (&words[0], &words[1], &cx.host);
    let failed = |kind: &str, problem: Value| Stop::Plain(cat!("failed to create ", kind, problem));
    if !is_symbolic && !host.exists(old) {
        return Err(failed("hard link", cat!(" because source path '", old, "' does not exist ")));
    }
    if !is_symbolic
        && host
            .link_metadata(new)
            .is_ok_and(|new| host.link_metadata(old).is_ok_and(|old| old.identity == new.identity))
    {
        return Ok(0);
    }
    let kind = if is_symbolic { "symbolic link" } else { "hard link" };
    if host.link_metadata(new).is_ok() {
        let stuck =
            |error| failed(kind, cat!(" '", new, "' because existing path cannot be removed: ", reason(&error)));
        host.remove_file(new).map_err(stuck)?;
    }
    let linked = if is_symbolic { host.symlink(old, new) } else { host.hard_link(old, new) };
    let kind = if is_symbolic { kind } else { "link" };
    linked.map(|()| 0).map_err(|error| Stop::Error(cat!("failed to create ", kind, " '", new, "': ", reason(&error))))
}

/// Makes each name a link to the one before it.
pub fn link_versions(cx: &mut Context, words: &[Value]) -> Outcome {
    let mut pairs = words.windows(2).filter(|pair| pair[0] != pair[1]);
    pairs.try_fold(0, |_, pair| link(cx, &[path::name(&pair[0]).into(), pair[1].clone()], true))
}

pub fn make_directories(cx: &mut Context, words: &[Value]) -> Outcome {
    each(cx, words, |directory| {
        cx.host
            .create_directories(directory)
            .map_err(|error| cat!("Error creating directory \"", directory, "\": ", reason(&error)))
    })
}

pub fn sums(cx: &mut Context, words: &[Value], algorithm: &str) -> Outcome {
    let algorithm = Algorithm::parse(algorithm.as_bytes()).ok_or(Stop::Usage)?;
    let print = |file: &Value| {
        if cx.host.is_directory(file) {
            return complain(cx, cat!("Error: ", file, " is a directory"));
        }
        let sum = cx.host.open(input(file)).and_then(|source| algorithm.of_stream(source));
        let line = sum.map(|sum| cx.host.print(Stream::Output, &cat!(sum, "  ", file, "\n")));
        line.map_or_else(|error| complain(cx, cat!(file, ": ", reason(&error))), |()| 0)
    };
    Ok(words.iter().map(print).sum::<i32>().min(255))
}

pub fn remove(cx: &mut Context, words: &[Value]) -> Outcome {
    let is_forced = words.iter().any(|word| word == "-f");
    let stays = |file: &&Value| *file != "-f" && cx.host.remove_file(file).is_err() && cx.host.exists(file);
    Ok((words.iter().filter(stays).count() > 0 && !is_forced).into())
}

fn remove_directory(cx: &Context, directory: &[u8]) -> std::result::Result<(), Value> {
    let removed = cx.host.remove_file(directory).or_else(|_| tree::remove_tree(&*cx.host, directory));
    removed.map_err(|error| cat!("Error removing directory \"", directory, "\": ", reason(&error)))
}

pub fn remove_directories(cx: &mut Context, words: &[Value]) -> Outcome {
    each(cx, words, |directory| if cx.host.is_directory(directory) { remove_directory(cx, directory) } else { Ok(()) })
}

pub fn rename(cx: &mut Context, words: &[Value]) -> Outcome {
    let failed =
        |error| Stop::Plain(cat!("Error renaming from \"", words[0], "\" to \"", words[1], "\": ", reason(&error)));
    cx.host.rename(&words[0], &words[1]).map(|()| 0).map_err(failed)
}

pub fn rm(cx: &mut Context, words: &[Value]) -> Outcome {
    let (mut recurses, mut is_forced, mut takes_options, mut paths) = (false, false, true, 0);
    for word in words {
        if let Some(letters) = word.strip_prefix(b"-").filter(|_| takes_options) {
            if letters != b"-" && !letters.iter().all(|letter| b"rRf".contains(letter)) {
                return Err(Stop::Error(cat!("Unknown -E rm argument: ", word)));
            }
            takes_options = letters != b"-";
            is_forced |= letters.contains(&b'f');
            recurses |= letters.find_byteset("rR").is_some();
            continue;
        }
        paths += 1;
        let removed = match cx.host.link_metadata(word).map(|found| found.kind) {
            Err(_) if word.is_empty() => Err("CMake Error: Missing file/directory to remove".into()),
            Err(_) if is_forced => Ok(()),
            Err(_) => Err(cat!("CMake Error: File to remove does not exist and force is not set: ", word)),
            Ok(FileKind::Directory) if recurses => remove_directory(cx, word),
            Ok(FileKind::Directory) => Err(cat!("Error removing directory \"", word, "\" without recursive option.")),
            Ok(_) => cx
                .host
                .remove_file(word)
                .map_err(|error| cat!("CMake Error: File can't be removed: ", word, ": ", reason(&error))),
        };
        cx.failed |= removed.is_err_and(|line| complain(cx, line) != 0);
    }
    if paths == 0 { Err(Stop::Error("Missing file/directory to remove".into())) } else { Ok(cx.failed.into()) }
}

pub fn touch(cx: &mut Context, words: &[Value], creates: bool) -> Outcome {
    let name = if creates { "touch" } else { "touch_nocreate" };
    let failed = |file| Stop::Plain(cat!("cmake -E ", name, ": failed to update \"", file, "\"."));
    words.iter().try_for_each(|file| tree::touch(&*cx.host, file, creates).map_err(|_| failed(file))).map(|()| 0)
}
