//! `CMakeCache.txt`, and the paths in it that belong to the tool rather than to the build.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use crate::{Error, lazy_regex, read_text};

const TOOL_PATHS: [(&str, &str); 4] = [
    ("CMAKE_COMMAND", "@cmake"),
    ("CMAKE_CTEST_COMMAND", "@ctest"),
    ("CMAKE_CPACK_COMMAND", "@cpack"),
    ("CMAKE_ROOT", "@root"),
];

lazy_regex!(PRIVATE = "^(_|pkgcfg_lib_|FIND_PACKAGE_MESSAGE)|-(ADVANCED|STRINGS)$");
lazy_regex!(PROBE_RESULT = "HAVE|HAS_|SUPPORT");
lazy_regex!(BOOKKEEPING = "^(CMAKE_|PC_)");

struct Entry {
    internal: bool,
    value: String,
}

pub struct Cache {
    entries: BTreeMap<String, Entry>,
    /// Longest first, since one path may start with another.
    placeholders: Vec<(String, &'static str)>,
}

impl Cache {
    pub fn read(build: &Path) -> Result<Self, Error> {
        let entries: BTreeMap<_, _> = read_text(&build.join("CMakeCache.txt"))?.lines().filter_map(entry).collect();
        let mut placeholders: Vec<_> = (TOOL_PATHS.iter())
            .filter_map(|(name, placeholder)| Some((entries.get(*name)?.value.clone(), *placeholder)))
            .chain([(build.to_string_lossy().into_owned(), "@build")])
            .filter(|(path, _)| !path.is_empty())
            .collect();
        placeholders.sort_by_key(|(path, _)| std::cmp::Reverse(path.len()));
        Ok(Self { entries, placeholders })
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        self.entries.get(name).map(|entry| entry.value.as_str())
    }

    /// The entries that a project or a user can rely on.
    pub fn public_entries(&self) -> impl Iterator<Item = (String, String)> {
        let is_probe_result = |name: &[u8]| PROBE_RESULT.is_match(name) && !BOOKKEEPING.is_match(name);
        (self.entries.iter())
            .filter(|(name, _)| !PRIVATE.is_match(name.as_bytes()))
            .filter(move |(name, entry)| !entry.internal || is_probe_result(name.as_bytes()))
            .map(|(name, entry)| (name.clone(), self.portable(&entry.value)))
    }

    /// Replaces the paths of the tool and of the build folder by placeholders.
    pub fn portable(&self, text: &str) -> String {
        self.placeholders.iter().fold(text.to_owned(), |text, (path, placeholder)| text.replace(path, placeholder))
    }

    /// A portable path in normal form, relative to the build folder where it lies inside.
    pub fn portable_path(&self, path: &str) -> String {
        let mut normal = PathBuf::new();
        for component in Path::new(&self.portable(path)).components() {
            match component {
                Component::ParentDir if normal.file_name().is_some() => drop(normal.pop()),
                Component::CurDir => {}
                _ => normal.push(component),
            }
        }
        normal.strip_prefix("@build").unwrap_or(&normal).to_string_lossy().into_owned()
    }
}

fn entry(line: &str) -> Option<(String, Entry)> {
    if line.starts_with('#') || line.starts_with("//") {
        return None;
    }
    let (name, rest) = match line.strip_prefix('"') {
        Some(quoted) => quoted.split_once("\":")?,
        None => line.split_once(':')?,
    };
    let (kind, value) = rest.split_once('=')?;
    Some((name.to_owned(), Entry { internal: kind == "INTERNAL", value: value.to_owned() }))
}
