//! Search paths, ordered so that each library is found where it was named and not in another directory.

use std::sync::Arc;

use model::{OrderedMap, OrderedSet, Value, path};
use rustc_hash::FxHashSet;
use toolchain::elf::Elf;

use crate::components::components;
use crate::session::{Generator, locked};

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

    /// Without the directories that the tool searches anyway.
    pub fn ordered(mut self, generator: &Generator, implicit: &FxHashSet<Value>) -> Vec<Value> {
        let is_implicit =
            |directory: &Value| implicit.contains(directory) || implicit.contains(&generator.real_path(directory));
        self.directories.retain(|directory, _| !is_implicit(directory));
        let directories = &self.directories;
        let hides = |directory: &Value, owner: &Value, name: &Value| {
            let identity = |directory: &Value| {
                generator.host.metadata(&path::join(directory, name)).map(|file| file.identity).ok()
            };
            generator.listing(directory).contains(name)
                && (identity(directory).is_none() || identity(directory) != identity(owner))
        };
        // A directory comes after the owners of the names that it would hide.
        let after = |directory: &Value| {
            let owners = directories.iter().enumerate().filter(|(_, (owner, _))| *owner != directory);
            owners
                .filter(|(_, (owner, names))| names.iter().any(|name| hides(directory, owner, name)))
                .map(|(position, _)| position)
                .collect()
        };
        let edges: Vec<Vec<usize>> = directories.keys().map(after).collect();
        components(&edges)
            .into_iter()
            .flatten()
            .filter_map(|position| Some(directories.get_index(position)?.0.clone()))
            .collect()
    }
}

impl Generator<'_> {
    /// The libraries in a directory.
    pub fn listing(&self, directory: &Value) -> Arc<FxHashSet<Value>> {
        let known = locked(&self.listings).get(directory).cloned();
        known.unwrap_or_else(|| {
            let names = self.host.list(directory).unwrap_or_default().into_iter().map(|entry| entry.name);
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
