//! `install(FILES)`, `install(PROGRAMS)` and `install(DIRECTORY)`.

use interpreter::prelude::*;
use model::install::Item;

use super::super::directory_usage::search_directory;
use super::{Common, add_rule, check_permissions, directory_for};

fn destination(cx: &Context, mode: &str, common: &Common) -> Result<Value> {
    let problem = match (&common.destination, &common.r#type) {
        (Some(destination), None) => return Ok(destination.clone()),
        (None, Some(kind)) => match directory_for(cx, kind.keyword()).filter(|_| !kind.is_empty()) {
            Some(directory) => return Ok(directory),
            None => format!("given non-type \"{kind}\" with TYPE argument."),
        },
        (Some(_), Some(_)) => "given both TYPE and DESTINATION arguments. You may only specify one.".into(),
        (None, None) => "given no DESTINATION!".into(),
    };
    Err(Error::usage(format!("{mode} {problem}")))
}

/// Full paths of files that are no directories.
pub fn full_files(cx: &Context, mode: &str, names: &[Value]) -> Result<Vec<Value>> {
    let complete = |name: &Value| match search_directory(cx, name) {
        file if !text::has_expression(&file) && cx.host.is_directory(&file) && cx.host.read_link(&file).is_err() => {
            Err(Error::usage(format!("{mode} given directory \"{name}\" to install.")))
        }
        file => Ok(file),
    };
    names.iter().map(complete).collect()
}

pub fn install_files(cx: &mut Context, mode: &Value, words: &[Value]) -> Result {
    let mode = mode.keyword();
    let common = Common::read(mode, words)?;
    if common.subjects.is_empty() {
        return Ok(());
    }
    if common.rename.is_some() && common.subjects.len() > 1 {
        return Err(Error::usage(format!("{mode} given RENAME option with more than one file.")));
    }
    let files = full_files(cx, mode, &common.subjects)?;
    let options = common.options(cx, &destination(cx, mode, &common)?);
    add_rule(cx, Item::Files { files, executable: mode == "PROGRAMS", rename: common.rename }, options);
    Ok(())
}

#[derive(Arguments)]
struct Directories {
    #[positional]
    directories: Vec<Value>,
    /// Options that every rule has.
    #[keyword("DESTINATION", "TYPE", "COMPONENT", "CONFIGURATIONS", "OPTIONAL", "EXCLUDE_FROM_ALL")]
    common: Vec<(&'static str, Vec<Value>)>,
    /// Options that `file(INSTALL)` takes as they are, in order.
    #[keyword("PATTERN", "REGEX", "EXCLUDE", "PERMISSIONS")]
    matches: Vec<(&'static str, Vec<Value>)>,
    #[keyword(
        "FILE_PERMISSIONS",
        "DIRECTORY_PERMISSIONS",
        "USE_SOURCE_PERMISSIONS",
        "FILES_MATCHING",
        "EXCLUDE_EMPTY_DIRECTORIES"
    )]
    settings: Vec<(&'static str, Vec<Value>)>,
    message_never: bool,
}

fn flatten(groups: impl IntoIterator<Item = (&'static str, Vec<Value>)>) -> Vec<Value> {
    groups.into_iter().flat_map(|(keyword, values)| [Value::constant(keyword)].into_iter().chain(values)).collect()
}

pub fn install_directories(cx: &mut Context, words: &[Value]) -> Result {
    let parsed = Directories::parse(words)?;
    let common = Common::read("DIRECTORY", &flatten(parsed.common))?;
    if let Some((keyword @ ("EXCLUDE" | "PERMISSIONS"), _)) = parsed.matches.first() {
        return Err(Error::usage(format!(
            "DIRECTORY does not allow \"{keyword}\" before a PATTERN or REGEX is given."
        )));
    }
    for (keyword, values) in parsed.settings.iter().chain(&parsed.matches) {
        match values.get(usize::from(matches!(*keyword, "PATTERN" | "REGEX"))) {
            Some(_) if keyword.ends_with("PERMISSIONS") && *keyword != "USE_SOURCE_PERMISSIONS" => {
                check_permissions("DIRECTORY", values)?
            }
            Some(extra) => return Err(Error::usage(format!("DIRECTORY given unknown argument \"{extra}\"."))),
            None => {}
        }
    }
    if parsed.directories.is_empty() && common.destination.is_none() {
        return Ok(());
    }
    let directories: Vec<_> = parsed.directories.iter().map(|name| search_directory(cx, name)).collect();
    if let Some(position) = directories.iter().position(|directory| cx.host.is_file(directory)) {
        return Err(Error::usage(format!(
            "DIRECTORY given non-directory \"{}\" to install.",
            parsed.directories[position]
        )));
    }
    let mut options = common.options(cx, &destination(cx, "DIRECTORY", &common)?);
    options.message = parsed.message_never.then_some("MESSAGE_NEVER").or(options.message);
    add_rule(
        cx,
        Item::Directories { directories, filters: flatten(parsed.settings.into_iter().chain(parsed.matches)) },
        options,
    );
    Ok(())
}
