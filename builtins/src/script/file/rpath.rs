//! The forms of `file` that read and change the run-time search path of an ELF file.

use interpreter::prelude::*;

use super::elf::{Elf, Patch, SearchPath};
use crate::script::forms::reason;

type Outcome<T> = std::result::Result<T, Value>;

/// The keywords of all forms.
#[derive(Arguments)]
struct Options {
    file: Value,
    rpath: Option<Value>,
    old_rpath: Option<Value>,
    new_rpath: Option<Value>,
    install_remove_environment_rpath: bool,
    #[unparsed]
    unknown: Vec<Value>,
}

impl Options {
    /// All of `keywords` that end in `RPATH` and take a value must be given.
    fn read(cx: &Context, form: &str, arguments: &[Value], keywords: &[&str]) -> Result<Options> {
        let options = Options::parse_only(arguments, keywords)?;
        if let Some(unknown) = options.unknown.first() {
            return Err(Error::usage(cat!(form, " given unknown argument ", unknown)));
        }
        let given = [
            ("FILE", !options.file.is_empty()),
            ("RPATH", options.rpath.is_some()),
            ("OLD_RPATH", options.old_rpath.is_some()),
            ("NEW_RPATH", options.new_rpath.is_some()),
        ];
        if let Some((keyword, _)) = given.iter().find(|(keyword, is_given)| !is_given && keywords.contains(keyword)) {
            return Err(Error::usage(cat!(form, " not given ", keyword, " option.")));
        }
        if form != "RPATH_CHECK" && !cx.host.is_file(&options.file) {
            return Err(Error::usage(cat!(form, " given FILE \"", options.file, "\" that does not exist.")));
        }
        Ok(options)
    }
}

fn open(cx: &Context, file: &[u8]) -> Option<Elf> {
    Elf::read(cx.host.open(file).ok()?)
}

/// Where `part` is in a search path, as whole entries.
fn position(search_path: &[u8], part: &[u8]) -> Option<usize> {
    let is_boundary = |at: Option<&u8>| at.is_none_or(|&byte| byte == b':');
    (0..search_path.len()).find(|&at| {
        search_path[at..].starts_with(part)
            && is_boundary(search_path[..at].last())
            && is_boundary(search_path.get(at + part.len()))
    })
}

/// Edits the file in place and keeps its time. Returns whether there was anything to write.
fn apply(cx: &Context, file: &[u8], patches: &[Patch]) -> Outcome<bool> {
    let write = || {
        let before = cx.host.metadata(file)?;
        let is_locked = before.mode & 0o200 == 0;
        is_locked.then(|| cx.host.set_mode(file, before.mode | 0o200)).transpose()?;
        patches.iter().try_for_each(|(offset, bytes)| cx.host.patch(file, *offset, bytes))?;
        // Writing clears the set-user and set-group bits.
        (is_locked || before.mode & 0o6000 != 0).then(|| cx.host.set_mode(file, before.mode)).transpose()?;
        cx.host.set_modified(file, before.modified)
    };
    let written = (!patches.is_empty()).then(write).transpose();
    written.map(|written| written.is_some()).map_err(|error| cat!("Error opening file for update: ", reason(&error)))
}

/// The edits that give each search path the text that `adjust` wants, if it wants another.
fn plan(elf: Option<Elf>, new: &[u8], adjust: impl Fn(&SearchPath) -> Outcome<Option<Value>>) -> Outcome<Vec<Patch>> {
    let Some(elf) = elf.as_ref().filter(|elf| elf.search_paths().next().is_some()) else {
        return match elf {
            _ if new.is_empty() || elf.as_ref().is_some_and(|elf| !elf.is_dynamic) => Ok(Vec::new()),
            None => Err("The file format is not recognized.".into()),
            Some(_) => Err("No valid ELF RPATH or RUNPATH entry exists in the file; ".into()),
        };
    };
    let (mut patches, mut all_are_empty) = (Vec::new(), true);
    for search_path in elf.search_paths() {
        let text = adjust(search_path)?;
        all_are_empty &= text.as_ref().is_some_and(|text| text.is_empty());
        if text.as_ref().is_some_and(|text| text.len() >= search_path.room) {
            return Err(cat!("The replacement path is too long for the ", search_path.tag, " entry."));
        }
        patches.extend(text.map(|text| search_path.overwrite(&text)));
    }
    Ok(if all_are_empty { elf.without_search_paths() } else { patches })
}

fn rewrite(
    cx: &Context,
    form: &str,
    options: &Options,
    adjust: impl Fn(&SearchPath, &Value) -> Outcome<Option<Value>>,
) -> Result {
    let (file, new) = (&options.file, options.new_rpath.as_ref().unwrap_or(Value::empty()));
    let changed =
        plan(open(cx, file), new, |search_path| adjust(search_path, new)).and_then(|patches| apply(cx, file, &patches));
    let failed = |problem| {
        Error::usage(cat!(form, " could not write new RPATH:\n  ", new, "\nto the file:\n  ", file, "\n", problem))
    };
    if changed.map_err(failed)? {
        cx.status(cat!("Set non-toolchain portion of runtime path of \"", file, "\" to \"", new, "\""));
    }
    Ok(())
}

pub fn change(cx: &mut Context, arguments: &[Value]) -> Result {
    let keywords = ["FILE", "OLD_RPATH", "NEW_RPATH", "INSTALL_REMOVE_ENVIRONMENT_RPATH"];
    let options = Options::read(cx, "RPATH_CHANGE", arguments, &keywords)?;
    let old = options.old_rpath.as_ref().unwrap_or(Value::empty());
    rewrite(cx, "RPATH_CHANGE", &options, |SearchPath { tag, text, .. }, new| {
        let Some(start) = position(text, old) else {
            let mismatch = || {
                cat!("The current ", tag, " is:\n  ", text, "\nwhich does not contain:\n  ", old, "\nas was expected.")
            };
            return position(text, new).map(|_| None).ok_or_else(mismatch);
        };
        let (mut before, after) = (&text[..start], &text[start + old.len()..]);
        if options.install_remove_environment_rpath {
            before = b"";
        } else if new.is_empty() && after.is_empty() {
            before = before.strip_suffix(b":").unwrap_or(before);
        }
        Ok(Some(cat!(before, new, after)))
    })
}

pub fn set(cx: &mut Context, arguments: &[Value]) -> Result {
    let options = Options::read(cx, "RPATH_SET", arguments, &["FILE", "NEW_RPATH"])?;
    rewrite(cx, "RPATH_SET", &options, |search_path, new| Ok((search_path.text != *new).then(|| new.clone())))
}

pub fn remove(cx: &mut Context, arguments: &[Value]) -> Result {
    let file = Options::read(cx, "RPATH_REMOVE", arguments, &["FILE"])?.file;
    let patches = open(cx, &file).map(|elf| elf.without_search_paths()).unwrap_or_default();
    let failed =
        |problem| Error::usage(cat!("RPATH_REMOVE could not remove RPATH from file: \n  ", file, "\n", problem));
    if apply(cx, &file, &patches).map_err(failed)? {
        cx.status(cat!("Removed runtime path from \"", file, "\""));
    }
    Ok(())
}

/// Removes an installed file whose search path is out of date, so that it is installed again.
pub fn check(cx: &mut Context, arguments: &[Value]) -> Result {
    let Options { file, rpath, .. } = Options::read(cx, "RPATH_CHECK", arguments, &["FILE", "RPATH"])?;
    let (wanted, elf) = (rpath.unwrap_or_default(), open(cx, &file).unwrap_or_default());
    let is_current = match elf.search_paths().next() {
        None => wanted.is_empty(),
        Some(present) => !wanted.is_empty() && position(&present.text, &wanted).is_some(),
    };
    if !is_current && cx.host.is_file(&file) {
        let _ = cx.host.remove_file(&file);
    }
    Ok(())
}

#[derive(Arguments)]
struct ReadElf {
    #[positional]
    file: Value,
    rpath: Option<Value>,
    runpath: Option<Value>,
    capture_error: Option<Value>,
    #[unparsed]
    _ignored: Vec<Value>,
}

pub fn read(cx: &mut Context, arguments: &[Value]) -> Result {
    let ReadElf { file, rpath, runpath, capture_error, .. } = ReadElf::parse(arguments)?;
    if !cx.host.is_file(&file) {
        return Err(Error::usage(cat!("READ_ELF given FILE \"", file, "\" that does not exist.")));
    }
    let Some(elf) = open(cx, &file) else {
        let invalid = || Error::usage(cat!("READ_ELF given FILE:\n  ", file, "\nthat is not a valid ELF file."));
        return capture_error.map(|out| cx.set(out, "not a valid ELF file")).ok_or_else(invalid);
    };
    for (out, search_path) in [rpath.zip(elf.rpath), runpath.zip(elf.runpath)].into_iter().flatten() {
        cx.set(out, search_path.text.replace(":", ";"));
    }
    Ok(())
}
