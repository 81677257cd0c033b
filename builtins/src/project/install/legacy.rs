//! The commands that `install()` supersedes.

use interpreter::prelude::*;
use model::install::{Item, Options};

use super::{add_rule, component};

/// These commands write the destination with a leading slash, and mean it from the prefix.
fn below_prefix(destination: &[u8]) -> Value {
    Some(path::tidy(destination.strip_prefix(b"/").unwrap_or(destination)))
        .filter(|rest| !rest.is_empty())
        .unwrap_or(".".into())
}

fn matching(cx: &mut Context, expression: &[u8]) -> Result<Vec<Value>> {
    let pattern =
        cx.pattern(expression).ok_or_else(|| Error::usage(cat!("could not compile regex \"", expression, "\".")))?;
    let entries = cx.host.list(&cx.directory().source_dir).unwrap_or_default();
    let mut names: Vec<_> = entries.into_iter().map(|entry| entry.name).filter(|name| pattern.is_match(name)).collect();
    names.sort();
    Ok(names)
}

fn add_files(cx: &mut Context, destination: &Value, names: &[Value], executable: bool) -> Result {
    let locate = |name: &Value| match (cx.binary_path(name), cx.source_path(name)) {
        _ if name.starts_with(b"$<") => name.clone(),
        (built, source) if !cx.host.exists(&built) && cx.host.exists(&source) => source,
        (built, _) => built,
    };
    let item = Item::Files { files: names.iter().map(locate).collect(), executable, rename: None };
    add_rule(
        cx,
        item,
        Options { destination: below_prefix(destination), component: component(cx, None), ..Options::default() },
    );
    Ok(())
}

/// Installs files: those named, those of a regular expression, or those named but with another extension.
#[derive(Arguments)]
pub struct InstallFiles {
    #[positional]
    destination: Value,
    #[positional]
    selection: Vec<Value>,
    files: Option<Vec<Value>>,
}

impl Command for InstallFiles {
    fn run(self, cx: &mut Context) -> Result {
        let names = match (self.files, &self.selection[..]) {
            (Some(names), _) => names,
            (None, []) => return Err(Error::wrong_count()),
            (None, [expression]) => matching(cx, expression)?,
            (None, [extension, names @ ..]) => {
                names.iter().map(|name| cat!(name[..name.len() - path::extension(name).len()], extension)).collect()
            }
        };
        add_files(cx, &self.destination, &names, false)
    }
}

/// Installs scripts: those named, or those of a regular expression.
#[derive(Arguments)]
pub struct InstallPrograms {
    #[positional]
    destination: Value,
    #[positional]
    selection: Vec<Value>,
    files: Option<Vec<Value>>,
}

impl Command for InstallPrograms {
    fn run(self, cx: &mut Context) -> Result {
        let names = match (self.files, &self.selection[..]) {
            (Some(names), _) => names,
            (None, []) => return Err(Error::wrong_count()),
            (None, [expression]) => matching(cx, expression)?,
            (None, names) => names.to_vec(),
        };
        add_files(cx, &self.destination, &names, true)
    }
}

/// Installs targets into one directory.
#[derive(Arguments)]
pub struct InstallTargets {
    #[positional]
    destination: Value,
    #[keyword("RUNTIME_DIRECTORY")]
    _for_dlls: Value,
    #[unparsed]
    targets: Vec<Value>,
}

impl Command for InstallTargets {
    fn run(self, cx: &mut Context) -> Result {
        if let Some(name) = self.targets.iter().find(|name| cx.model.find_target(cx.directory_id, name).is_none()) {
            return Err(Error::usage(cat!("Cannot find target: \"", name, "\" to install.")));
        }
        super::targets::install(
            cx,
            &[self.targets, vec!["DESTINATION".into(), below_prefix(&self.destination)]].concat(),
            false,
        )
    }
}
