//! The header search directories of a compile command.

use std::cell::LazyCell;

use model::{OrderedSet, Value, path, text};
use rustc_hash::FxHashSet;

use crate::expression::Scope;
use crate::graph::Line;
use crate::link::{Interest, Use};
use crate::unit::Unit;
use crate::usage::Requirement;

impl Unit<'_> {
    /// The directories to search, without those that the compiler searches anyway.
    pub fn include_directories(&self, language: &str) -> Vec<Value> {
        let (generator, home, mut all) = (self.generator, self.home(), OrderedSet::default());
        if text::is_on(self.variable("CMAKE_INCLUDE_CURRENT_DIR")) {
            all.extend([home.binary_dir.clone(), home.source_dir.clone()]);
        }
        let mut named: Vec<_> =
            self.distinct(Requirement::IncludeDirectories, language).into_iter().map(|entry| entry.value).collect();
        if let Some(relative) =
            named.iter().find(|directory| !path::is_absolute(directory) && !text::is_not_found(directory))
        {
            let text = format!(
                "Found relative path while evaluating include directories of \"{}\":\n  \"{relative}\"\n",
                self.name
            );
            generator.error(&generator.directory_origin(self.directory), text);
        }
        if text::is_on(self.variable("CMAKE_INCLUDE_DIRECTORIES_PROJECT_BEFORE")) {
            let root = generator.model.root();
            named.sort_by_key(|directory| {
                [&root.source_dir, &root.binary_dir].iter().all(|tree| path::within(directory, tree).is_none())
            });
        }
        let standard: Vec<_> = self.setting("CMAKE_{}_STANDARD_INCLUDE_DIRECTORIES", language).elements().collect();
        // A Fortran compiler does not look for modules in its implicit directories, so those must be named.
        let implicit = self.setting("CMAKE_{}_IMPLICIT_INCLUDE_DIRECTORIES", language).elements();
        let mut implicit: Vec<_> = implicit.filter(|_| language != "Fortran").collect();
        implicit.extend(
            implicit.iter().any(|directory| directory.ends_with(b"/usr/include")).then(|| "/usr/include".into()),
        );
        let implicit = LazyCell::new(|| {
            let mut real: FxHashSet<_> =
                implicit.iter().chain(&standard).map(|directory| generator.real_path(directory)).collect();
            // What `CPATH` adds is searched like `-I`, so naming it again keeps its place.
            for directory in generator.search_variable.split(|&byte| byte == b':') {
                real.remove(&generator.real_path(&directory.into()));
            }
            real
        });
        all.extend(
            named
                .iter()
                .map(|directory| path::tidy(directory))
                .filter(|directory| !implicit.contains(&generator.real_path(directory))),
        );
        all.extend(self.unity_base());
        all.extend(standard.iter().map(|directory| path::tidy(directory)));
        all.into_iter().collect()
    }

    pub fn system_directories(&self, language: &str) -> FxHashSet<Value> {
        let (scope, mut entries) = (Scope { language, ..self.scope() }, Vec::new());
        let runtimes = self.runtime_closure().into_iter().map(|id| self.other(id));
        for dependency in self.linked_with(Use::Compile, Interest::SystemHeaders).into_iter().chain(runtimes) {
            dependency.interface(Requirement::SystemIncludeDirectories, scope, &mut entries);
            let opts_out = dependency.imported
                && (self.is_on("NO_SYSTEM_FROM_IMPORTED") || dependency.is_on("IMPORTED_NO_SYSTEM"));
            if dependency.is_on("SYSTEM") && !opts_out {
                dependency.interface(Requirement::IncludeDirectories, scope, &mut entries);
            }
        }
        let own = self.system_includes.iter().chain([self.setting("CMAKE_{}_STANDARD_INCLUDE_DIRECTORIES", language)]);
        let own = own.flat_map(|entry| scope.evaluate(entry).elements().collect::<Vec<_>>());
        entries.into_iter().map(|entry| entry.value).chain(own).map(|directory| path::tidy(&directory)).collect()
    }

    fn flags_for(&self, directories: Vec<Value>, language: &str) -> Line {
        let mut line = Line::default();
        if directories.is_empty() {
            return line;
        }
        let [plain_flag, system_flag] =
            ["CMAKE_INCLUDE_FLAG_{}", "CMAKE_INCLUDE_SYSTEM_FLAG_{}"].map(|name| self.setting(name, language));
        let system = self.system_directories(language);
        let (last, first): (Vec<_>, Vec<_>) = directories.iter().partition(|directory| system.contains(*directory));
        first.into_iter().for_each(|directory| _ = line.flag(plain_flag, directory));
        last.into_iter().for_each(|directory| {
            _ = line.flag(if system_flag.is_empty() { plain_flag } else { system_flag }, directory)
        });
        line
    }

    pub fn include_flags(&self, language: &str) -> Line {
        self.flags_for(self.include_directories(language), language)
    }

    /// The flags for a source's own `INCLUDE_DIRECTORIES`.
    pub fn source_include_flags(&self, directories: &Value, language: &str) -> Line {
        let distinct: OrderedSet<_> = directories.elements().map(|directory| path::tidy(&directory)).collect();
        self.flags_for(distinct.into_iter().collect(), language)
    }
}
