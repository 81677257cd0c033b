//! Turns the ordered entries of a link line into its words and its search paths.

use model::{ByteSlice, TargetKind, Value, cat, path, text};
use rustc_hash::FxHashSet;

use super::Item;
use super::directories::SearchPath;
use super::order::Entry;
use crate::graph::Line;
use crate::unit::Unit;
use crate::usage::Requirement;

#[derive(Default)]
pub struct Libraries {
    pub line: Line,
    /// Where in the line each of [`Unit::line_entries`] ends.
    pub ends: Vec<usize>,
    /// Files whose change makes the target link again.
    pub files: Vec<Value>,
    /// For `-L`.
    pub link_directories: Vec<Value>,
    /// Where the shared libraries are.
    pub runtime_directories: Vec<Value>,
    /// Where the shared libraries are that those load.
    pub indirect_directories: Vec<Value>,
}

struct Builder<'a> {
    head: Unit<'a>,
    language: &'a str,
    /// What goes before the path of a library.
    file_flag: &'a Value,
    shared_suffixes: &'a Value,
    result: Libraries,
    /// For linking, for running, and for what is only loaded.
    paths: [SearchPath; 3],
    starts_static: bool,
    /// Whether `-l` now means archives only.
    is_static: bool,
    /// The feature whose words are open, with the words that close it.
    open_feature: Option<(Value, Vec<Value>)>,
}

const DLL_SUFFIXES: [&[u8]; 3] = [b".dll.a", b".dll", b".lib"];

/// The name between `lib` and the suffix, and whether the file is an archive. `extra` lists more shared suffixes.
fn library_name<'f>(file: &'f [u8], extra: &Value) -> Option<(&'f [u8], bool)> {
    let is_version = |rest: &[u8]| {
        rest.is_empty() || rest.starts_with(b".") && rest.iter().all(|&byte| byte == b'.' || byte.is_ascii_digit())
    };
    let shared = file.rfind(".so").filter(|&at| is_version(&file[at + 3..])).map(|at| &file[..at]);
    let shared = shared
        .or_else(|| extra.elements().find_map(|suffix| file.strip_suffix(suffix.bytes())))
        .map(|stem| (stem, false));
    let (stem, is_archive) = file.strip_suffix(b".a").map(|stem| (stem, true)).or(shared)?;
    (!stem.contains(&b'/') && !stem.contains(&b':')).then(|| (stem.strip_prefix(b"lib").unwrap_or(stem), is_archive))
}

impl<'a> Unit<'a> {
    pub fn libraries(&self) -> &'a Libraries {
        self.memo().libraries.get(self, || {
            let (language, mut builder) = (self.link_language(), Builder::new(*self));
            for directory in self.distinct(Requirement::LinkDirectories, language) {
                if !path::is_absolute(&directory.value) {
                    self.policy_problem(
                        81,
                        format!(
                            "Found relative path while evaluating link directories of \"{}\":\n  \"{}\"\n",
                            self.name, directory.value
                        ),
                    );
                }
                builder.paths[..2].iter_mut().for_each(|search| search.add(&directory.value, None));
            }
            for entry in self.line_entries() {
                builder.add_entry(&entry);
                builder.result.ends.push(builder.result.line.len());
            }
            builder.finish()
        })
    }

    /// The link order, with the objects of other targets first and once.
    pub fn line_entries(&self) -> impl Iterator<Item = Entry> {
        let is_object = |entry: &Entry| matches!(entry, Entry::Library(item) if self.is_offered_object(item));
        let (mut objects, libraries): (Vec<_>, Vec<_>) = self.link_order().into_iter().partition(is_object);
        let mut seen = FxHashSet::default();
        objects.retain(|entry| matches!(entry, Entry::Library(item) if seen.insert(item.name.clone())));
        objects.into_iter().chain(libraries)
    }

    /// Whether the item is from `$<TARGET_OBJECTS>`.
    pub fn is_offered_object(&self, item: &Item) -> bool {
        item.target.is_none()
            && crate::sources::is_object(&item.name)
            && (item.name.contains_str("/./") || self.generator.is_one_of_many && item.name.contains_str(".dir/"))
    }
}

impl<'a> Builder<'a> {
    fn new(head: Unit<'a>) -> Self {
        let (language, starts_static) = (head.link_language(), head.is_on("LINK_SEARCH_START_STATIC"));
        Builder {
            head,
            language,
            file_flag: head.language_or_general(language, "LINK_LIBRARY_FILE_FLAG"),
            shared_suffixes: head.variable("CMAKE_EXTRA_SHARED_LIBRARY_SUFFIXES"),
            result: Libraries::default(),
            paths: Default::default(),
            starts_static,
            is_static: starts_static,
            open_feature: None,
        }
    }

    fn add_entry(&mut self, entry: &Entry) {
        match entry {
            Entry::Library(item) => self.add_item(item),
            Entry::Loaded(item) => {
                let unit = item.target.map(|id| self.head.other(id));
                // The linker cannot find a stub by the name that is loaded, so it gets the file.
                if let Some(stub) = unit.filter(|unit| is_stub(unit) && !unit.has_dlls()) {
                    self.add_target(&stub);
                } else if let Some((directory, name)) =
                    unit.map_or_else(|| self.loaded_file(&item.name), |unit| loaded_target(&unit))
                {
                    self.paths[1..].iter_mut().for_each(|search| search.add(&directory, Some(name.clone())));
                }
            }
            Entry::Group { feature, members } => {
                let words = self.head.feature_words("GROUP", feature);
                self.head.add_link_options(&mut self.result.line, words.first().cloned(), self.language);
                members.iter().for_each(|member| self.add_item(member));
                self.use_feature(None);
                self.head.add_link_options(&mut self.result.line, words.get(1).cloned(), self.language);
            }
        }
    }

    /// Closes and opens the words around a run of libraries, and returns the pattern for each of them.
    fn use_feature(&mut self, feature: Option<&Value>) -> Option<Value> {
        let words = feature.map(|feature| self.head.feature_words("LIBRARY", feature)).unwrap_or_default();
        if self.open_feature.as_ref().map(|(open, _)| open) != feature {
            let closing = self.open_feature.take().into_iter().flat_map(|(_, closing)| closing);
            let opening = words.first().filter(|_| words.len() == 3).cloned();
            self.head.add_link_options(&mut self.result.line, closing.chain(opening), self.language);
            self.open_feature = feature.map(|feature| (feature.clone(), words.get(2).cloned().into_iter().collect()));
        }
        words.get(words.len() / 2).cloned()
    }

    fn add_item(&mut self, item: &Item) {
        let unit = item.target.map(|id| self.head.other(id));
        if let Some(notice) = unit.and_then(|unit| unit.target.properties.non_empty("DEPRECATION")) {
            let text = format!(
                "The library that is being linked to, {}, is marked as being deprecated by the owner.  The message provided by the developer is: \n{notice}\n",
                item.name
            );
            self.head.generator.report(model::Diagnostic::in_category(model::Category::Author, &item.origin, text));
        }
        let has_file = unit.is_none_or(|unit| !matches!(unit.kind, TargetKind::Interface | TargetKind::Object));
        let pattern = if has_file { self.use_feature(item.feature.as_ref()) } else { None };
        let before = pattern.as_ref().map(|_| std::mem::take(&mut self.result.line));
        match unit {
            Some(unit) => self.add_target(&unit),
            None if path::is_absolute(&item.name) && self.head.generator.host.is_directory(&item.name) => {
                self.drop_directory(item)
            }
            None => self.add_name(&item.name),
        }
        if let Some((pattern, before)) = pattern.zip(before) {
            let word = std::mem::replace(&mut self.result.line, before).fill(&Default::default());
            let (form, bare) =
                (if word.starts_with(b"-l") { "NAME{" } else { "PATH{" }, word.strip_prefix(b"-l").unwrap_or(&word));
            let chosen = super::features::alternative(&pattern, form);
            let text: Value =
                chosen.replace("<LINK_ITEM>", &word).replace("<LIBRARY>", bare).replace("<LIB_ITEM>", bare).into();
            if text.starts_with(b"LINKER:") {
                self.head.add_link_options(&mut self.result.line, Some(text), self.language)
            } else {
                _ = self.result.line.text(text)
            }
        }
    }

    fn add_target(&mut self, unit: &Unit) {
        match unit.kind {
            TargetKind::Interface => {
                unit.import().and_then(|import| import.location()).into_iter().for_each(|name| self.add_name(name))
            }
            TargetKind::Object => {}
            // A custom target often has the name of the library that it builds.
            TargetKind::Utility => self.add_name(&unit.name),
            TargetKind::Executable if !unit.has_dlls() => {}
            kind => {
                let file = unit.import_library().unwrap_or_else(|| unit.artifact().path());
                if kind != TargetKind::Shared || !self.head.is_on("LINK_DEPENDS_NO_SHARED") {
                    self.result.files.push(file.clone());
                }
                if kind != TargetKind::Static {
                    self.search_static(false);
                }
                if kind == TargetKind::Shared
                    && unit
                        .import()
                        .and_then(|import| import.get("IMPORTED_NO_SONAME"))
                        .is_some_and(|value| text::is_on(value))
                {
                    self.add_searched(&file);
                } else {
                    self.result.line.flag(self.file_flag, &self.head.generator.short(&file));
                }
                let loaded = if kind == TargetKind::Unknown { self.loaded_file(&file) } else { loaded_target(unit) };
                loaded.into_iter().for_each(|(directory, name)| self.paths[1].add(&directory, Some(name)));
            }
        }
    }

    /// The directory of a shared library that is given by its full path, and the name by which it is loaded.
    fn loaded_file(&self, file: &Value) -> Option<(Value, Value)> {
        library_name(path::name(file), self.shared_suffixes)
            .filter(|(_, is_archive)| !is_archive && path::is_absolute(file))?;
        Some((path::parent(file).into(), self.head.generator.soname(file).unwrap_or_else(|| path::name(file).into())))
    }

    /// A library without a soname would be recorded by its path, so the linker is made to search for it.
    fn add_searched(&mut self, file: &Value) {
        self.paths[0].add(path::parent(file), Some(path::name(file).into()));
        self.add_name(&path::name(file).into());
    }

    fn add_name(&mut self, name: &Value) {
        if path::is_absolute(name) {
            return self.add_file(name);
        }
        if name.starts_with(b"LINKER:") {
            return self.head.add_link_options(&mut self.result.line, Some(name.clone()), self.language);
        }
        if matches!(name.first(), Some(b'-' | b'$' | b'`')) {
            self.search_static(self.starts_static);
            self.result.line.build_text(name);
            return;
        }
        let of_dll = DLL_SUFFIXES.iter().filter(|_| self.head.has_dlls()).find_map(|suffix| name.strip_suffix(*suffix));
        let of_dll = of_dll.map(|stem| (stem.strip_prefix(b"lib").unwrap_or(stem), false));
        let (bare, is_archive) =
            of_dll.or(library_name(name, self.shared_suffixes)).unwrap_or((name, self.starts_static));
        self.search_static(is_archive);
        let setting = |name: &str| self.head.language_or_general(self.language, name);
        self.result.line.build_text(&cat!(setting("LINK_LIBRARY_FLAG"), bare, setting("LINK_LIBRARY_SUFFIX")));
    }

    fn drop_directory(&self, Item { name, origin, .. }: &Item) {
        let text = format!(
            "Target \"{}\" requests linking to directory \"{name}\".  Targets may link only to libraries.  CMake is dropping the item.",
            self.head.name
        );
        self.head.generator.report(model::Diagnostic::warning(origin, text));
    }

    fn add_file(&mut self, file: &Value) {
        let generator = self.head.generator;
        self.result.files.push(file.clone());
        let loaded = self.loaded_file(file);
        if loaded.is_some()
            && generator.soname(file).is_none()
            && text::is_on(self.head.variable("CMAKE_PLATFORM_USES_PATH_WHEN_NO_SONAME"))
        {
            self.add_searched(file);
        } else {
            self.search_static(self.starts_static && loaded.is_none());
            self.result.line.flag(self.file_flag, &generator.short(file));
        }
        loaded.into_iter().for_each(|(directory, name)| self.paths[1].add(&directory, Some(name)));
    }

    fn search_static(&mut self, wanted: bool) {
        if std::mem::replace(&mut self.is_static, wanted) != wanted {
            let kind = if self.head.kind == TargetKind::Executable { "EXE" } else { self.head.file_kind() };
            self.result.line.text(self.head.variable(cat!(
                "CMAKE_",
                kind,
                "_LINK_",
                if wanted { "STATIC_" } else { "DYNAMIC_" },
                self.language,
                "_FLAGS"
            )));
        }
    }

    fn finish(mut self) -> Libraries {
        let (head, language) = (self.head, self.language);
        self.use_feature(None);
        self.search_static(self.starts_static || head.is_on("LINK_SEARCH_END_STATIC"));
        // The linking compiler adds its own runtime, but not that of other languages.
        let supplied = head.setting("CMAKE_{}_IMPLICIT_LINK_LIBRARIES", language);
        for other in head.languages().all.iter().map(Value::keyword) {
            let mut names: Vec<_> = head.runtime_libraries(other).elements().collect();
            if other != language {
                names.extend(head.setting("CMAKE_{}_IMPLICIT_LINK_LIBRARIES", other).elements());
                head.setting("CMAKE_{}_IMPLICIT_LINK_DIRECTORIES", other)
                    .elements()
                    .for_each(|directory| self.paths[0].add(&directory, None));
            }
            names
                .iter()
                .filter(|name| !supplied.has_element(name) || name.starts_with(b"-") && !name.starts_with(b"-l"))
                .for_each(|name| self.add_name(name));
        }
        let platform = head.variable("CMAKE_PLATFORM_IMPLICIT_LINK_DIRECTORIES");
        let architecture = head.variable("CMAKE_LIBRARY_ARCHITECTURE");
        let with_architecture = platform
            .elements()
            .filter(|_| !architecture.is_empty())
            .map(|directory| path::join(&directory, architecture));
        let implicit = platform
            .elements()
            .chain(with_architecture)
            .chain(head.setting("CMAKE_{}_IMPLICIT_LINK_DIRECTORIES", language).elements());
        let is_needed = self.paths.iter().any(|search| !search.is_empty());
        let implicit = implicit.take_while(|_| is_needed);
        let implicit: FxHashSet<_> = implicit.map(|directory| head.generator.real_path(&directory)).collect();
        let [linked, loaded, indirect] = self.paths;
        Libraries {
            link_directories: linked.ordered(&head, &implicit, false),
            runtime_directories: loaded.ordered(&head, &implicit, head.has_library_run_path()),
            indirect_directories: indirect.ordered(&head, &implicit, false),
            ..self.result
        }
    }
}

/// Whether a library is known only by a file to link against, from where it is not loaded.
fn is_stub(unit: &Unit) -> bool {
    unit.import().is_some_and(|import| import.get("IMPORTED_LOCATION").is_none())
}

fn loaded_target(unit: &Unit) -> Option<(Value, Value)> {
    let artifact = (unit.kind == TargetKind::Shared && !is_stub(unit) && !unit.has_dlls()).then(|| unit.artifact())?;
    Some((
        artifact.directory.clone(),
        if artifact.soname.is_empty() { &artifact.name } else { &artifact.soname }.clone(),
    ))
}
