//! A target's file sets: their files, their layout, and the settings that they give their members.

use model::{Backtrace, FileSet, OrderedMap, Properties, Traced, Value, cat, list, path};
use rustc_hash::FxHashMap;

use crate::expression::Scope;
use crate::link::{Interest, Use};
use crate::unit::Unit;

/// The properties of each compiled member of a file set: its own, with those of the set.
pub type Members = FxHashMap<Value, Properties>;

/// Settings that replace a member's own.
const SWITCHES: [&str; 5] = [
    "SKIP_LINTING",
    "SKIP_PRECOMPILE_HEADERS",
    "SKIP_UNITY_BUILD_INCLUSION",
    "JOB_POOL_COMPILE",
    "CXX_SCAN_FOR_MODULES",
];

impl<'a> Unit<'a> {
    /// The full paths, as they were spelled, that one of a file set's properties lists.
    fn spelled_paths(&self, set: &FileSet, property: &str, scope: Scope) -> Vec<Traced> {
        let mut paths = Vec::new();
        for (entry, origin) in set.properties.entries(property) {
            let full =
                |name: Value| if path::is_absolute(&name) { name } else { path::join(&self.home().source_dir, name) };
            let names = Scope { origin, ..scope }.evaluate_bytes(entry);
            paths.extend(names.elements().map(|name| Traced { value: full(name), origin: origin.clone() }));
        }
        paths
    }

    /// The full paths that one of a file set's properties lists.
    pub fn file_set_paths(&self, name: &Value, property: &str) -> Vec<Value> {
        let paths =
            self.file_sets.get(name).into_iter().flat_map(|set| self.spelled_paths(set, property, self.scope()));
        paths.map(|entry| path::normalize(&entry.value)).collect()
    }

    /// A file set's files, by their directory below the base directory.
    pub fn file_set_layout(&self, name: &Value) -> OrderedMap<Value, Vec<Value>> {
        let mut layout = OrderedMap::<Value, Vec<Value>>::default();
        let Some(set) = self.file_sets.get(name) else { return layout };
        let spelled = self.spelled_paths(set, "BASE_DIRS", self.scope());
        let bases: Vec<_> = spelled.iter().map(|base| path::normalize(&base.value)).collect();
        for (later, earlier) in (0..bases.len()).flat_map(|later| (0..later).map(move |earlier| (later, earlier))) {
            let holds = |outer: usize, inner: usize| {
                path::within(&bases[inner], &bases[outer]).is_some_and(|rest| !rest.is_empty())
            };
            if holds(earlier, later) || holds(later, earlier) {
                let lead = "Base directories in file set cannot be subdirectories of each other:\n  ";
                self.generator
                    .error(&spelled[later].origin, cat!(lead, spelled[earlier].value, "\n  ", spelled[later].value));
                return layout;
            }
        }
        for Traced { value, origin } in self.spelled_paths(set, "SOURCES", self.scope()) {
            let file = path::normalize(&value);
            let Some(rest) = bases.iter().find_map(|base| path::within(&file, base)) else {
                let bases = list::join_with(spelled.iter().map(|base| &base.value), "\n  ");
                self.generator.error(
                    &origin,
                    cat!("File:\n  ", value, "\nmust be in one of the file set's base directories:\n  ", bases),
                );
                break;
            };
            layout.entry(path::parent(rest).into()).or_default().push(file);
        }
        layout.sort_keys();
        layout
    }

    /// The sets whose files this target compiles, each with the prefix of the settings that apply here.
    fn compiled_sets(&self) -> impl Iterator<Item = (Unit<'a>, &'a FileSet, &'static str)> {
        let own = self.target.file_sets.values().filter(|set| set.kind != "HEADERS" && set.visibility.for_self());
        let offered = self.linked_with(Use::Compile, Interest::SourceSets).into_iter().flat_map(|unit| {
            let sets = unit.target.file_sets.values().filter(|set| set.kind == "SOURCES" && set.visibility.for_users());
            sets.map(move |set| (unit, set, "INTERFACE_"))
        });
        own.map(|set| (*self, set, "")).chain(offered)
    }

    /// The files that file sets add to the target's sources.
    pub fn file_set_sources(&self, scope: Scope) -> Vec<Traced> {
        let headers = self.file_sets.values().filter(|set| set.kind == "HEADERS").map(|set| (*self, set));
        let sets = self.compiled_sets().map(|(unit, set, _)| (unit, set)).chain(headers);
        sets.flat_map(|(unit, set)| unit.spelled_paths(set, "SOURCES", scope)).collect()
    }

    pub fn set_members(&self) -> &'a Members {
        self.memo().set_members.get(self, || {
            let mut members = Members::default();
            for (unit, set, prefix) in self.compiled_sets() {
                for file in
                    unit.spelled_paths(set, "SOURCES", self.scope()).iter().map(|file| path::normalize(&file.value))
                {
                    let mut properties =
                        self.home().source(&file).map(|source| source.properties.clone()).unwrap_or_default();
                    for name in ["COMPILE_DEFINITIONS", "COMPILE_OPTIONS"] {
                        properties.append(name, set.properties.value(cat!(prefix, name)), &Backtrace::NONE);
                    }
                    properties.prepend(
                        "INCLUDE_DIRECTORIES",
                        set.properties.value(cat!(prefix, "INCLUDE_DIRECTORIES")),
                        &Backtrace::NONE,
                    );
                    for name in SWITCHES {
                        set.properties.get(name).into_iter().for_each(|value| properties.set(name, value));
                    }
                    members.entry(file).or_insert(properties);
                }
            }
            members
        })
    }

    pub fn check_file_sets(&self) {
        let mut owners = FxHashMap::default();
        for (name, set) in &self.file_sets {
            for file in self.file_set_layout(name).into_values().flatten().filter(|_| set.kind != "HEADERS") {
                if owners.insert(file.clone(), name).is_some_and(|earlier| earlier != name) {
                    self.policy_problem(
                        211,
                        format!(
                            "In target \"{}\" the file\n  {file}\nalready belongs to file set \"{name}\".",
                            self.name
                        ),
                    );
                }
            }
        }
    }
}
