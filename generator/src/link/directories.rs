//! Search paths, ordered so that each library is found where it was named and not in another directory.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use model::{Diagnostic, OrderedMap, OrderedSet, TargetKind, Value, cat, list, path, put};
use rustc_hash::{FxHashMap, FxHashSet};
use toolchain::elf::Elf;

use crate::components::components;
use crate::session::{Generator, locked};
use crate::unit::Unit;

/// The directories of one search path, in the order of their first mention.
#[derive(Default)]
pub struct SearchPath {
    /// Each directory with the names that must be found in it.
    directories: OrderedMap<Value, OrderedSet<Value>>,
}

impl SearchPath {
    pub fn add(&mut self, directory: &[u8], names: impl IntoIterator<Item = Value>) {
        self.directories.entry(path::tidy(directory)).or_default().extend(names);
    }

    pub fn is_empty(&self) -> bool {
        self.directories.is_empty()
    }

    /// Without the directories that the tool searches anyway. With `warns`, the user is told when no order is safe.
    pub fn ordered(self, head: &Unit, implicit: &FxHashSet<Value>, warns: bool) -> Vec<Value> {
        let generator = head.generator;
        let is_implicit =
            |directory: &Value| implicit.contains(directory) || implicit.contains(&generator.real_path(directory));
        let (unnamed, named): (Vec<_>, Vec<_>) =
            self.directories.into_iter().partition(|(directory, _)| is_implicit(directory));
        // A directory comes after the owners of the names that it would hide.
        let hidden_by = |directory: &Value, owners: &'_ [(Value, OrderedSet<Value>)]| -> Vec<(usize, Value)> {
            let listing = LazyCell::new(|| generator.listing(directory));
            let identity = |directory: &Value, name: &Value| {
                generator.host.metadata(&path::join(directory, name)).map(|file| file.identity).ok()
            };
            let is_hidden = |owner: &Value, name: &Value| {
                listing.contains(name) && identity(directory, name).is_none_or(|own| Some(own) != identity(owner, name))
            };
            let others = owners.iter().enumerate().filter(|(_, (owner, _))| owner != directory);
            others
                .flat_map(|(position, (owner, names))| {
                    names.iter().filter(|name| is_hidden(owner, name)).map(move |name| (position, name.clone()))
                })
                .collect()
        };
        let warn = |reason: &str, details: Vec<u8>| {
            let text = cat!(
                "Cannot generate a safe runtime search path for target ",
                head.name,
                " because ",
                reason,
                ":\n",
                details,
                "Some of these libraries may not be found correctly."
            );
            generator.report(Diagnostic::warning(&head.origin, text));
        };
        let mut hiders = BTreeMap::<_, Vec<u8>>::new();
        for (directory, _) in named.iter().filter(|_| warns) {
            hidden_by(directory, &unnamed)
                .into_iter()
                .for_each(|library| put!(*hiders.entry(library.clone()).or_default(), "    ", directory, "\n"));
        }
        if !hiders.is_empty() {
            let lines = hiders.iter().map(|((owner, name), places)| {
                cat!("  runtime library [", name, "] in ", unnamed[*owner].0, " may be hidden by files in:\n", places)
            });
            warn(
                "files in some directories may conflict with libraries in implicit directories",
                list::join_with(lines, "").to_vec(),
            );
        }
        let hidden: Vec<_> = named.iter().map(|(directory, _)| hidden_by(directory, &named)).collect();
        let edges: Vec<Vec<usize>> =
            hidden.iter().map(|names| names.iter().map(|(owner, _)| *owner).collect()).collect();
        let groups = components(&edges);
        if warns && groups.len() < named.len() {
            let mut details = Vec::new();
            for (position, ((directory, _), names)) in named.iter().zip(&hidden).enumerate() {
                put!(details, "  dir ", position, " is [", directory, "]\n");
                for (owner, name) in names.chunk_by(|one, next| one.0 == next.0).map(|names| &names[0]) {
                    put!(details, "    dir ", *owner, " must precede it due to runtime library [", name, "]\n");
                }
            }
            warn("there is a cycle in the constraint graph", details);
        }
        groups
            .into_iter()
            .flat_map(|members| members.into_iter().rev())
            .map(|position| named[position].0.clone())
            .collect()
    }
}

impl<'a> Generator<'a> {
    /// The files in a directory, and the shared libraries that the build will put there.
    pub fn listing(&'a self, directory: &Value) -> Arc<FxHashSet<Value>> {
        let known = locked(&self.listings).get(directory).cloned();
        known.unwrap_or_else(|| {
            let names = self.host.list(directory).unwrap_or_default().into_iter().map(|entry| entry.name);
            let built = self.built_libraries.get_or_init(|| {
                let mut built = FxHashMap::<Value, Vec<Value>>::default();
                for unit in self.units().filter(|unit| unit.kind == TargetKind::Shared && !unit.imported) {
                    let artifact = unit.artifact();
                    built
                        .entry(artifact.directory.clone())
                        .or_default()
                        .extend([&artifact.name, &artifact.soname].map(Value::clone));
                }
                built
            });
            let names = names.chain(built.get(directory).into_iter().flatten().cloned());
            locked(&self.listings).entry(directory.clone()).or_insert(Arc::new(names.collect())).clone()
        })
    }

    fn canonical(&self, directory: &Value) -> Option<Value> {
        let known = locked(&self.real_paths).get(directory).cloned();
        known.unwrap_or_else(|| {
            let real = self.host.canonicalize(directory).ok();
            locked(&self.real_paths).insert(directory.clone(), real.clone());
            real
        })
    }

    /// The path without links, or as it is when it does not exist.
    pub fn real_path(&self, directory: &Value) -> Value {
        self.canonical(directory).unwrap_or_else(|| directory.clone())
    }

    pub fn directory_exists(&self, directory: &Value) -> bool {
        self.canonical(directory).is_some()
    }

    /// The name by which programs load a shared library, if it has one.
    pub fn soname(&self, file: &Value) -> Option<Value> {
        let known = locked(&self.sonames).get(file).cloned();
        known.unwrap_or_else(|| {
            // What is no ELF file may still be a link to the library's versioned name.
            let linked = || self.host.read_link(file).ok().filter(|target| target.starts_with(path::name(file)));
            let soname = self.host.open(file).ok().and_then(Elf::read).map_or_else(linked, |elf| elf.soname);
            locked(&self.sonames).insert(file.clone(), soname.clone());
            soname
        })
    }
}
