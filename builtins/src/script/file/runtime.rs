//! `file(GET_RUNTIME_DEPENDENCIES)`, for ELF files.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use interpreter::Mode;
use interpreter::prelude::*;
use model::Category;
use pattern::Pattern;

use super::copy::is_same_file;
use super::elf::{Elf, SearchPath};
use super::glob::Glob;
use crate::script::forms::require_values;

#[derive(Arguments)]

pub struct Dependencies {
    resolved_dependencies_var: Option<Value>,
    unresolved_dependencies_var: Option<Value>,
    conflicting_dependencies_prefix: Option<Value>,
    rpath_prefix: Option<Value>,
    #[keyword("BUNDLE_EXECUTABLE")]
    _matters_on_macos: Value,
    #[keyword("EXECUTABLES", "LIBRARIES", "MODULES")]
    files: Vec<Value>,
    directories: Vec<Value>,
    pre_include_regexes: Vec<Value>,
    pre_exclude_regexes: Vec<Value>,
    post_include_regexes: Vec<Value>,
    post_exclude_regexes: Vec<Value>,
    post_include_files: Vec<Value>,
    post_exclude_files: Vec<Value>,
    post_exclude_files_strict: Vec<Value>,
    #[missing]
    missing: Vec<Value>,
    #[unparsed]
    unknown: Vec<Value>,
}

struct Resolver<'a> {
    options: &'a Dependencies,
    /// Pre-include, pre-exclude, post-include and post-exclude.
    filters: Vec<Vec<Arc<Pattern>>>,
    system: Vec<Value>,
    machine: Option<u16>,
    resolved: BTreeMap<Value, BTreeSet<Value>>,
    unresolved: BTreeSet<Value>,
}

fn failed(text: impl Into<Value>) -> Error {
    Error::usage(text).fatal()
}

impl Command for Dependencies {
    fn run(self, cx: &mut Context) -> Result {
        if cx.mode == Mode::Project {
            cx.warn_about(
                Category::Author,
                "You have used file(GET_RUNTIME_DEPENDENCIES) in project mode. This is probably not what you intended to \
                 do. Instead, please consider using it in an install(CODE) or install(SCRIPT) command. For example:\n  \
                 install(CODE [[\n    file(GET_RUNTIME_DEPENDENCIES\n      # ...\n      )\n    ]])",
            );
        }
        self.unknown.first().map_or(Ok(()), |word| Err(failed(cat!("Unrecognized argument: \"", word, "\""))))?;
        require_values(&self.missing).map_err(Error::fatal)?;
        if let Some(platform) =
            cx.non_empty("CMAKE_GET_RUNTIME_DEPENDENCIES_PLATFORM").filter(|name| name != "linux+elf")
        {
            return Err(match platform.bytes() {
                b"windows+pe" | b"macos+macho" => {
                    Error::unimplemented(cat!("file(GET_RUNTIME_DEPENDENCIES) for ", platform))
                }
                _ => failed(cat!("Invalid value for CMAKE_GET_RUNTIME_DEPENDENCIES_PLATFORM: ", platform)),
            });
        }
        let lists = [
            &self.pre_include_regexes,
            &self.pre_exclude_regexes,
            &self.post_include_regexes,
            &self.post_exclude_regexes,
        ];
        let mut compile = |source: &Value| {
            cx.pattern(source).ok_or_else(|| failed(cat!("could not compile regex \"", source, "\".")))
        };
        let filters = lists.iter().map(|sources| sources.iter().map(&mut compile).collect()).collect::<Result<_>>()?;
        let (system, resolved, unresolved) = (system_directories(cx), BTreeMap::new(), BTreeSet::new());
        let mut resolver = Resolver { options: &self, filters, system, machine: None, resolved, unresolved };
        self.files.iter().try_for_each(|file| resolver.scan(cx, file))?;
        self.store(cx, resolver.resolved, resolver.unresolved)
    }
}

impl Dependencies {
    fn store(
        &self,
        cx: &mut Context,
        resolved: BTreeMap<Value, BTreeSet<Value>>,
        unresolved: BTreeSet<Value>,
    ) -> Result {
        let (mut found, mut conflicts) = (Vec::new(), Vec::new());
        for (name, paths) in resolved {
            let Some(first) = paths.first() else { continue };
            if paths.iter().all(|path| is_same_file(&*cx.host, first, path)) {
                found.push(first.clone());
            } else if let Some(prefix) = &self.conflicting_dependencies_prefix {
                cx.set(cat!(prefix, "_", name), list::join(&paths));
                conflicts.push(name);
            } else {
                return Err(failed(cat!(
                    "Multiple conflicting paths found for ",
                    name,
                    ":\n  ",
                    list::join_with(&paths, "\n  ")
                )));
            }
        }
        if self.unresolved_dependencies_var.is_none() && !unresolved.is_empty() {
            return Err(failed(cat!(
                "Could not resolve runtime dependencies:\n  ",
                list::join_with(&unresolved, "\n  ")
            )));
        }
        if let Some(prefix) = &self.rpath_prefix {
            found.iter().for_each(|path| cx.set(cat!(prefix, "_", path), ""));
        }
        let names = self.conflicting_dependencies_prefix.as_ref().map(|prefix| cat!(prefix, "_FILENAMES"));
        let outputs = [&self.resolved_dependencies_var, &self.unresolved_dependencies_var, &names];
        for (name, value) in outputs.into_iter().zip([list::join(found), list::join(unresolved), list::join(conflicts)])
        {
            name.iter().for_each(|name| cx.set(name, &value));
        }
        Ok(())
    }
}

/// The directories of `ld.so.conf`, then those that the loader always has.
fn system_directories(cx: &mut Context) -> Vec<Value> {
    fn read(cx: &mut Context, file: &[u8], depth: u8, out: &mut Vec<Value>) {
        for line in cx.host.read(file).unwrap_or_default().lines().map(<[u8]>::trim_ascii) {
            match line.strip_prefix(b"include ") {
                Some(pattern) if depth > 0 => {
                    let files = Glob::default().find(cx, &path::absolute(pattern.trim_ascii(), path::parent(file)));
                    files.iter().for_each(|file| read(cx, file, depth - 1, out));
                }
                _ => out.extend(line.starts_with(b"/").then(|| path::tidy(line))),
            }
        }
    }
    let mut directories = Vec::new();
    read(cx, b"/etc/ld.so.conf", 8, &mut directories);
    directories.extend(["/lib64", "/usr/lib64", "/lib", "/usr/lib"].map(Value::from));
    directories
}

impl Resolver<'_> {
    fn matches(&self, filter: usize, text: &[u8]) -> bool {
        self.filters[filter].iter().any(|pattern| pattern.is_match(text))
    }

    fn is_excluded(&self, cx: &Context, file: &[u8]) -> bool {
        let is_among = |files: &[Value]| files.iter().any(|other| is_same_file(&*cx.host, other, file));
        let is_wanted = self.matches(2, file) || is_among(&self.options.post_include_files);
        is_among(&self.options.post_exclude_files_strict)
            || !is_wanted && (self.matches(3, file) || is_among(&self.options.post_exclude_files))
    }

    /// Goes breadth first and resolves each name once, as the loader does.
    fn scan(&mut self, cx: &mut Context, root: &Value) -> Result {
        let open = |cx: &Context, file: &[u8]| Elf::read(cx.host.open(file).ok()?);
        let (mut queue, mut seen) = (VecDeque::from([(root.clone(), Vec::new())]), BTreeSet::new());
        while let Some((file, inherited)) = queue.pop_front() {
            let elf = open(cx, &file).ok_or_else(|| failed(cat!("Failed to read the ELF file:\n  ", file)))?;
            if *self.machine.get_or_insert(elf.machine) != elf.machine {
                return Err(failed("All files must have the same architecture."));
            }
            let entries = |search: &Option<SearchPath>| -> Vec<Value> {
                let origin =
                    |entry: &[u8]| entry.replace("${ORIGIN}", "$ORIGIN").replace("$ORIGIN", path::parent(&file)).into();
                search
                    .iter()
                    .flat_map(|search| search.text.split_str(":"))
                    .filter(|entry| !entry.is_empty())
                    .map(origin)
                    .collect()
            };
            let rpaths = [entries(&elf.rpath), inherited].concat();
            let own = if elf.runpath.is_some() { entries(&elf.runpath) } else { rpaths.clone() };
            for name in elf.needed.iter().filter(|name| seen.insert((*name).clone())) {
                if !self.matches(0, name) && self.matches(1, name) {
                    continue;
                }
                if name.contains(&b'/') {
                    return Err(failed("Paths to dependencies are not supported"));
                }
                let has = |directory: &&Value| {
                    open(cx, &cat!(directory, "/", name)).is_some_and(|found| found.machine == elf.machine)
                };
                let usual = own.iter().chain(&self.system).find(has);
                let Some(directory) = usual.or_else(|| self.options.directories.iter().find(has)) else {
                    self.unresolved.insert(name.clone());
                    continue;
                };
                if usual.is_none() {
                    let advice = "\nSee file(GET_RUNTIME_DEPENDENCIES) documentation for more information.";
                    cx.warn(cat!("Dependency ", name, " found in search directory:\n  ", directory, advice));
                }
                let found = cat!(directory, "/", name);
                let found = if cx.policies().is_new(207) { path::normalize(&found) } else { found };
                if !self.is_excluded(cx, &found) && self.resolved.entry(name.clone()).or_default().insert(found.clone())
                {
                    queue.push_back((found, rpaths.clone()));
                }
            }
        }
        Ok(())
    }
}
