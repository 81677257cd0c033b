//! Everything that configuring produces.

use std::ops::{Index, IndexMut};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::install::{BuildExport, ExportedTarget, FoundPackage, PackageDependency};
use crate::{
    Cache, CacheEntry, Directory, DirectoryId, OrderedMap, OrderedSet, Properties, PropertyDefinition, PropertyScope,
    Symbol, Symbols, Target, TargetId, Value,
};

#[derive(Clone, Default)]
pub struct Model {
    /// The names of variables and cache entries.
    pub symbols: Symbols,
    pub cache: Cache,
    pub properties: Properties,
    pub property_definitions: OrderedMap<(PropertyScope, Value), PropertyDefinition>,
    /// Properties of installed files, by their relative path.
    pub installed_files: OrderedMap<Value, Properties>,
    pub directories: Vec<Directory>,
    /// Directories by their source and binary paths.
    pub directory_paths: OrderedMap<Value, DirectoryId>,
    pub targets: Vec<Target>,
    /// The names and aliases that every directory can see.
    pub target_names: OrderedMap<Value, TargetId>,
    /// The enabled languages.
    pub languages: OrderedSet<Value>,
    /// The language that claims each file extension, written without its dot.
    pub language_by_extension: OrderedMap<Value, Value>,
    /// Full paths of the files that the build makes, as far as they are known while configuring.
    pub generated: OrderedSet<Value>,
    pub export_sets: OrderedMap<Value, Vec<ExportedTarget>>,
    pub build_exports: Vec<BuildExport>,
    /// By export set and package.
    pub package_dependencies: OrderedMap<(Value, Value), PackageDependency>,
    pub found_packages: OrderedMap<Value, FoundPackage>,
    /// The targets whose shared libraries each runtime dependency set installs.
    pub runtime_sets: OrderedMap<Value, Vec<TargetId>>,
    pub install_components: OrderedSet<Value>,
    /// The `file(GLOB)` calls that the build checks: the arguments that follow the variable, and the result.
    pub checked_globs: Vec<CheckedGlob>,
    pub requests: Requests,
    /// Cache entries from the command line, and whether anything has read them.
    pub command_line_names: OrderedMap<Symbol, Arc<AtomicBool>>,
}

/// What the user asks of one run, beyond the cache.
#[derive(Clone, Debug, Default)]
pub struct Requests {
    pub tolerates_compile_warnings: bool,
    pub tolerates_link_warnings: bool,
    /// The process ends after this run, so freeing its memory would only take time.
    pub is_last: bool,
    /// The name that stands before `CMakeLists.txt` in each directory.
    pub project_file: Option<Value>,
    /// The folder of the user's own File API queries.
    pub configuration_folder: Option<Value>,
    /// The kinds of File API object that `cmake_file_api()` asks for, by their positions.
    pub api_objects: Vec<usize>,
    /// The file for the graph of the targets, and the `GRAPHVIZ_*` options.
    pub graphviz: Option<(Value, Properties)>,
}

#[derive(Clone, Debug)]
pub struct CheckedGlob {
    pub recursive: bool,
    /// Options and one full pattern, as `file(GLOB)` takes them after the variable.
    pub arguments: Vec<Value>,
    pub found: Vec<Value>,
}

impl Model {
    pub fn root(&self) -> &Directory {
        &self[DirectoryId::ROOT]
    }

    pub fn add_directory(&mut self, directory: Directory) -> DirectoryId {
        let id = DirectoryId(self.directories.len() as u32);
        if let Some(parent) = directory.parent {
            self[parent].children.push(id);
        }
        for path in [&directory.source_dir, &directory.binary_dir] {
            self.directory_paths.entry(path.clone()).or_insert(id);
        }
        self.directories.push(directory);
        id
    }

    /// The first directory with this source or binary path.
    pub fn find_directory(&self, path: &[u8]) -> Option<DirectoryId> {
        self.directory_paths.get(path).copied()
    }

    pub fn add_target(&mut self, target: Target) -> TargetId {
        let id = TargetId(self.targets.len() as u32);
        let directory = &mut self.directories[target.directory.index()];
        directory.targets.push(id);
        let names = if target.global { &mut self.target_names } else { &mut directory.local_targets };
        names.insert(target.name.clone(), id);
        self.targets.push(target);
        id
    }

    pub fn directory_ids(&self) -> impl DoubleEndedIterator<Item = DirectoryId> + use<> {
        (0..self.directories.len() as u32).map(DirectoryId)
    }

    pub fn target_ids(&self) -> impl DoubleEndedIterator<Item = TargetId> + use<> {
        (0..self.targets.len() as u32).map(TargetId)
    }

    /// The directory, its parent, and so on up to the root.
    pub fn ancestry(&self, directory: DirectoryId) -> impl Iterator<Item = DirectoryId> {
        std::iter::successors(Some(directory), |&directory| self[directory].parent)
    }

    /// The target that a name or an alias means in a directory.
    pub fn find_target(&self, directory: DirectoryId, name: &[u8]) -> Option<TargetId> {
        self[directory].local_targets.get(name).or_else(|| self.target_names.get(name)).copied()
    }

    /// Whether the build folder holds several configurations.
    pub fn is_multi_config(&self) -> bool {
        self.cache_entry("CMAKE_GENERATOR").is_some_and(|entry| entry.value.ends_with(b"Multi-Config"))
    }

    /// The variable that lists the configurations of the build.
    pub fn configurations_variable(&self) -> &'static str {
        if self.is_multi_config() { "CMAKE_CONFIGURATION_TYPES" } else { "CMAKE_BUILD_TYPE" }
    }

    pub fn cache_entry(&self, name: impl AsRef<[u8]>) -> Option<&CacheEntry> {
        self.cache.get(&self.symbols.find(name.as_ref())?)
    }

    pub fn cache_entry_mut(&mut self, name: impl AsRef<[u8]>) -> Option<&mut CacheEntry> {
        self.cache.get_mut(&self.symbols.find(name.as_ref())?)
    }

    /// A variable as the directory left it, or else the cache entry.
    pub fn variable(&self, directory: DirectoryId, name: impl AsRef<[u8]>) -> Option<&Value> {
        let symbol = self.symbols.find(name.as_ref())?;
        self[directory].variables.get(symbol).or_else(|| self.read_cache(symbol).map(|entry| &entry.value))
    }

    /// A cache entry, which then counts as used.
    #[inline]
    pub fn read_cache(&self, name: Symbol) -> Option<&CacheEntry> {
        let entry = self.cache.get(&name)?;
        if let Some(used) = self.command_line_names.get(&name).filter(|used| !used.load(Ordering::Relaxed)) {
            used.store(true, Ordering::Relaxed);
        }
        Some(entry)
    }
}

macro_rules! indexed_by {
    ($id:ty, $field:ident, $item:ty) => {
        impl Index<$id> for Model {
            type Output = $item;

            #[inline]
            fn index(&self, id: $id) -> &$item {
                &self.$field[id.index()]
            }
        }

        impl IndexMut<$id> for Model {
            #[inline]
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$field[id.index()]
            }
        }
    };
}
indexed_by!(DirectoryId, directories, Directory);
indexed_by!(TargetId, targets, Target);
