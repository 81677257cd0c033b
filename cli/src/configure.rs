//! The command line that configures a project or runs a script.

use std::sync::Arc;

use engine::{CacheEdit, CacheType, Configure, Host, Script, Settings, Value};
use model::{Backtrace, Diagnostic, cat, path};

use crate::Outcome;
use crate::words::Words;

/// Options that are another spelling of `-D`.
const SHORTHANDS: [(&str, &str, CacheType); 2] = [
    ("--toolchain", "CMAKE_TOOLCHAIN_FILE", CacheType::FilePath),
    ("--install-prefix", "CMAKE_INSTALL_PREFIX", CacheType::Path),
];

pub fn run(all: &[Value], host: &Arc<dyn Host>, settings: Settings) -> Outcome {
    let mut words = Words::new(&all[1..]);
    let mut configure = Configure { settings, ..Configure::default() };
    let mut reporting = crate::reporting::Options::default();
    while !words.is_empty() {
        if reporting.read(&mut words, &**host)? {
            continue;
        }
        if let Some(file) = words.value(&["-P"])? {
            // Options may also follow the script, up to the script's own arguments.
            while !words.is_empty() && !words.flag(&["--"]) {
                if !reporting.read(&mut words, &**host)? {
                    words.skip();
                }
            }
            configure.settings.reporting = reporting.finish()?;
            return Ok(Script { file, command_line: all.to_vec(), settings: configure.settings }.run(host.clone()));
        } else if let Some(edit) = cache_edit(&mut words)? {
            configure.settings.cache_edits.push(edit);
        } else if let Some(directory) = words.value(&["-S", "-H"])? {
            set_source_dir(&mut configure, directory, &**host);
        } else if let Some(directory) = words.value(&["-B"])? {
            configure.binary_dir = Some(directory);
        } else if let Some(generator) = words.value(&["-G"])? {
            configure.generator = Some(generator);
        } else if words.flag(&["--fresh"]) {
            configure.fresh = true;
        } else if words.flag(&["--timings"]) {
            configure.timings = true;
        } else if words.flag(&["--regenerate-during-build"]) {
            // The build passes this for tools that watch its command lines; it changes nothing.
        } else if let Some(operand) = words.operand() {
            take_path(&mut configure, operand, &**host);
        } else {
            return Err(words.unknown());
        }
    }
    configure.settings.reporting = reporting.finish()?;
    Ok(configure.run(host.clone()))
}

fn cache_edit(words: &mut Words) -> Result<Option<CacheEdit>, Value> {
    for (option, name, kind) in SHORTHANDS {
        if let Some(value) = words.value(&[option])? {
            return Ok(Some(CacheEdit::Define { name: name.into(), kind, value }));
        }
    }
    if let Some(definition) = words.value(&["-D"])? {
        let malformed = || cat!("Parse error in command line argument: ", definition, "\n Should be: VAR:type=value\n");
        return CacheEdit::parse_definition(&definition).ok_or_else(malformed).map(Some);
    }
    if let Some(pattern) = words.value(&["-U"])? {
        return Ok(Some(CacheEdit::Remove(pattern)));
    }
    Ok(words.value(&["-C"])?.map(CacheEdit::Preload))
}

/// A bare path is a build folder if it has a cache, and a source folder otherwise.
fn take_path(configure: &mut Configure, given: Value, host: &dyn Host) {
    let names_file = [&b"CMakeCache.txt"[..], b"CMakeLists.txt"].contains(&path::name(&given));
    let directory: Value = if names_file { path::parent(&given).into() } else { given.clone() };
    let has = |name: &str| host.exists(&path::join(&directory, name));
    if has("CMakeCache.txt") && configure.binary_dir.is_none() {
        configure.binary_dir = Some(directory);
    } else if configure.source_dir.is_none() || has("CMakeLists.txt") {
        set_source_dir(configure, directory, host);
    } else if configure.binary_dir.is_none() && host.is_directory(&directory) {
        configure.binary_dir = Some(directory);
    } else {
        warn_ignored(&given, host);
    }
}

fn set_source_dir(configure: &mut Configure, directory: Value, host: &dyn Host) {
    if let Some(earlier) = configure.source_dir.replace(directory.clone()).filter(|earlier| *earlier != directory) {
        warn_ignored(&earlier, host);
    }
}

fn warn_ignored(given: &[u8], host: &dyn Host) {
    let warning =
        Diagnostic::warning(&Backtrace::NONE, cat!("Ignoring extra path from command line:\n \"", given, "\""));
    host.report(&warning, &interpreter::render(&warning, b""));
}
