//! Permissions by name, and `file(CHMOD)`.

use interpreter::host::FileKind;
use interpreter::prelude::*;

use crate::script::forms::require_values;

const NAMES: [(&str, u32); 11] = [
    ("OWNER_READ", 0o400),
    ("OWNER_WRITE", 0o200),
    ("OWNER_EXECUTE", 0o100),
    ("GROUP_READ", 0o40),
    ("GROUP_WRITE", 0o20),
    ("GROUP_EXECUTE", 0o10),
    ("WORLD_READ", 0o4),
    ("WORLD_WRITE", 0o2),
    ("WORLD_EXECUTE", 0o1),
    ("SETUID", 0o4000),
    ("SETGID", 0o2000),
];

pub fn bit(name: &[u8]) -> Option<u32> {
    NAMES.iter().find(|(known, _)| known.as_bytes() == name).map(|&(_, bit)| bit)
}

/// The mode, or the first name that is no permission.
pub fn mode(names: &[Value]) -> std::result::Result<u32, &Value> {
    names.iter().try_fold(0, |mode, name| Ok(mode | bit(name).ok_or(name)?))
}

/// The mode of a generated file, from the three options that exclude each other. `None` takes the input's.
pub fn choose(no_source: bool, use_source: bool, given: Option<&[Value]>) -> std::result::Result<Option<u32>, Value> {
    let both = |first: &str, second: &str| {
        Err(cat!("given both ", first, "_PERMISSIONS and ", second, "_PERMISSIONS. Only one option allowed."))
    };
    match (no_source, use_source, given) {
        (true, true, _) => both("USE_SOURCE", "NO_SOURCE"),
        (true, _, Some(_)) => both("FILE", "NO_SOURCE"),
        (_, true, Some(_)) => both("FILE", "USE_SOURCE"),
        (.., None) => Ok(no_source.then_some(0o644)),
        (.., Some([])) => Err("given FILE_PERMISSIONS without any options.".into()),
        (.., Some(names)) => mode(names).map(Some).map_err(|_| {
            let invalid = names.iter().filter(|name| bit(name).is_none());
            cat!("given invalid permission \"", list::join_with(invalid, "\",\""), "\".")
        }),
    }
}

#[derive(Arguments)]
pub struct Chmod {
    permissions: Option<Vec<Value>>,
    file_permissions: Option<Vec<Value>>,
    directory_permissions: Option<Vec<Value>>,
    #[unparsed]
    paths: Vec<Value>,
}

impl Chmod {
    pub fn run(self, cx: &mut Context, recurses: bool) -> Result {
        let failed = |text: Value| Error::usage(text).fatal();
        let given = [&self.permissions, &self.file_permissions, &self.directory_permissions];
        if given.iter().all(|names| names.is_none()) {
            return Err(failed("No permissions given".into()));
        }
        if given.iter().all(|names| names.is_some()) {
            let advice = "Remove either PERMISSIONS or FILE_PERMISSIONS or DIRECTORY_PERMISSIONS from the invocation";
            return Err(failed(advice.into()));
        }
        let keywords = ["PERMISSIONS", "FILE_PERMISSIONS", "DIRECTORY_PERMISSIONS"].into_iter().zip(given);
        let empty = keywords.filter(|(_, names)| names.as_ref().is_some_and(Vec::is_empty));
        require_values(&empty.map(|(keyword, _)| keyword.into()).collect::<Vec<_>>()).map_err(Error::fatal)?;
        let [any, file, directory] = given.map(|names| {
            names
                .as_deref()
                .map(mode)
                .transpose()
                .map_err(|name| failed(cat!(name, " is an invalid permission specifier")))
        });
        let (any, file, directory) = (any?, file?, directory?);
        let mut paths = self.paths;
        if let Some(absent) = paths.iter().find(|path| !cx.host.exists(path)) {
            return Err(failed(cat!("does not exist:\n  ", absent)));
        }
        // Everything is listed first, since a new mode may close a directory.
        let (named, mut next) = (paths.len(), 0);
        while let Some(parent) = paths.get(next).filter(|_| recurses).cloned() {
            if next < named || cx.host.link_metadata(&parent).is_ok_and(|found| found.kind == FileKind::Directory) {
                paths.extend(cx.host.list(&parent).into_iter().flatten().map(|entry| path::join(&parent, entry.name)));
            }
            next += 1;
        }
        for path in paths.iter().rev().filter(|path| cx.host.exists(path)) {
            if let Some(mode) = if cx.host.is_directory(path) { directory } else { file }.or(any) {
                cx.host.set_mode(path, mode).map_err(|_| failed(cat!("Failed to set permissions for ", path)))?;
            }
        }
        Ok(())
    }
}
