//! A target's source files: where each is, and what becomes of it.

use interpreter::host::Host;
use model::{Model, OrderedSet, Properties, TargetId, TargetKind, Traced, Value, cat, path};

use rustc_hash::FxHashSet;

use crate::expression::{Effects, Purpose, Scope};
use crate::link::Use;

use crate::unit::Unit;
use crate::usage::Requirement;

/// The extensions of C and its relatives.
pub const SOURCE_EXTENSIONS: &str = ".c .C .c++ .cc .cpp .cxx .cu .mpp .m .M .mm .ixx .cppm .ccm .cxxm .c++m";
const OTHER_EXTENSIONS: &str = ".h .hh .h++ .hm .hpp .hxx .in .txx .f .F .for .f77 .f90 .f95 .f03 .hip .ispc";

/// What a name without its extension may stand for, in the order tried.
pub fn known_extensions() -> impl Iterator<Item = &'static str> + Clone {
    SOURCE_EXTENSIONS.split(' ').chain(OTHER_EXTENSIONS.split(' '))
}

pub fn is_object(file: &[u8]) -> bool {
    matches!(path::extension(file), b".o" | b".obj" | b".lo") || file.ends_with(b".rc.res")
}

#[derive(Clone, Default)]
pub struct Sources {
    /// Every listed file, by full path.
    pub files: Vec<Value>,
    pub compiled: Vec<Compiled>,
    /// The languages of files that are listed and not compiled. They count when linking.
    pub other_languages: OrderedSet<Value>,
    /// Object files that something else makes.
    pub objects: Vec<Value>,
    /// The object libraries that those come from.
    pub object_libraries: Vec<TargetId>,
    /// A generator expression has failed, so the list says nothing.
    pub is_broken: bool,
}

#[derive(Clone)]
pub struct Compiled {
    pub source: Value,
    pub language: Value,
    /// The full path of what the compiler writes.
    pub object: Value,
    /// The compiler writes a precompiled header, which is not linked.
    pub is_header: bool,
}

/// Whether a relative name means this file of the source directory even when the build makes one of that name. So a rule
/// can copy a data file with `OUTPUT name DEPENDS name`.
pub fn outranks_output(model: &Model, host: &dyn Host, file: &Value) -> bool {
    let is_code = known_extensions().any(|known| known.as_bytes() == path::extension(file));
    !is_code && model.language_of(file).is_none() && host.is_file(file)
}

impl<'a> Unit<'a> {
    pub fn sources(&self) -> &'a Sources {
        let circular = || {
            self.error(format!(
                "The SOURCES of \"{}\" use a generator expression that depends on the SOURCES themselves.",
                self.name
            ))
        };
        self.memo().sources.get_or_report(circular, || {
            let effects = Effects::default();
            let files = self.listed_files(&effects);
            let mut sources = Sources {
                object_libraries: effects.dependencies.take(),
                is_broken: effects.failed.get(),
                ..Sources::default()
            };
            for file in files.iter().filter(|_| self.kind.compiles()) {
                self.classify(file, &mut sources);
            }
            sources.files = files.into_iter().collect();
            self.unify(&mut sources);
            self.add_precompiled_headers(&mut sources);
            sources
        })
    }

    /// The objects that this target compiles and that can be linked.
    pub fn own_objects(&self) -> impl Iterator<Item = &'a Value> + use<'a> {
        self.sources().compiled.iter().filter(|compiled| !compiled.is_header).map(|compiled| &compiled.object)
    }

    /// What `$<TARGET_OBJECTS>` stands for.
    pub fn offered_objects(&self) -> Vec<Value> {
        match self.import() {
            Some(import) => import.location().into_iter().flat_map(Value::elements).collect(),
            None => self.own_objects().cloned().collect(),
        }
    }

    pub fn source_properties(&self, file: &[u8]) -> &'a Properties {
        static NONE: std::sync::LazyLock<Properties> = std::sync::LazyLock::new(Properties::default);
        self.set_members()
            .get(file)
            .unwrap_or_else(|| self.home().source(file).map_or(&NONE, |source| &source.properties))
    }

    fn listed_files(&self, effects: &Effects) -> OrderedSet<Value> {
        let scope = Scope { purpose: Purpose::Sources, effects: Some(effects), ..self.scope() };
        let mut names = self.requirement(Requirement::Sources, scope);
        let linked = self.own_items(Use::Link);
        for library in linked
            .iter()
            .filter_map(|item| item.target)
            .map(|id| self.other(id))
            .filter(|unit| unit.kind == TargetKind::Object)
        {
            if self.kind.has_artifact() {
                effects.dependencies.borrow_mut().push(library.id);
                names.extend(
                    library.offered_objects().into_iter().map(|value| Traced { value, origin: self.origin.clone() }),
                );
            }
        }

        names.extend(self.file_set_sources(scope));
        let is_offered = |name: &Value| {
            is_object(name) && effects.dependencies.borrow().iter().any(|&id| self.other(id).owns_object(name))
        };
        // Once the full path of a file in the binary directory is named, its relative name means that one too.
        let in_binary = |name: &Value| path::within(name, &self.home().binary_dir).map(Value::new);
        let built: FxHashSet<_> = names.iter().filter_map(|name| in_binary(&name.value)).collect();
        let mut files = OrderedSet::default();
        // The first missing file ends the search, and takes those of the same command with it.
        for entry in
            names.chunk_by(|left, right| left.origin.top() == right.origin.top()).filter(|_| !effects.failed.get())
        {
            let found = entry.iter().map(|name| {
                if is_offered(&name.value) {
                    Some(path::normalize(&name.value))
                } else if built.contains(&name.value) {
                    self.locate(&Traced {
                        value: path::join(&self.home().binary_dir, &name.value),
                        origin: name.origin.clone(),
                    })
                } else {
                    self.locate(name)
                }
            });
            let Some(found) = found.collect::<Option<Vec<_>>>() else { break };
            files.extend(found);
        }
        files
    }

    pub fn owns_object(&self, file: &[u8]) -> bool {
        self.imported || path::within(file, &self.private_dir()).is_some()
    }

    /// A relative name is a generated file if there is one, then a file of the source, then of the binary directory.
    fn locate(&self, Traced { value: name, origin }: &Traced) -> Option<Value> {
        let (generator, home) = (self.generator, self.home());
        let [in_source, in_binary] = [&home.source_dir, &home.binary_dir].map(|base| path::absolute(name, base));
        let is_generated = |file: &Value| generator.is_generated_for(self.directory, file);
        let origin = if origin.top().is_some() { origin } else { &self.origin };
        let extensions = known_extensions().filter(|_| !home.policies.is_new(115));
        // Before CMP0187, a name without an extension meant the rule's output that has one.
        let merges = path::extension(name).is_empty() && !(home.policies.is_new(115) && home.policies.is_new(187));
        let twins = known_extensions().filter(|_| merges).map(|extension| cat!(in_binary, extension));
        let is_earlier = |twin: &Value| {
            home.generated.get_index_of(twin).is_some_and(|at| Some(at) < home.generated.get_index_of(&in_binary))
        };
        if let Some(file) = twins.filter(is_earlier).chain([in_binary.clone(), in_source.clone()]).find(is_generated) {
            return Some(if file != in_source && outranks_output(generator.model, generator.host, &in_source) {
                in_source
            } else {
                file
            });
        }
        // A file that some target lists by its full path goes before a guess, such as its template.
        let is_listed = |id: &TargetId| {
            let listed = generator.model[*id].properties.value("SOURCES");
            listed.split(|byte| b";:>".contains(byte)).any(|piece| in_binary == piece)
        };
        let has_name = |id: &TargetId| generator.model[*id].properties.value("SOURCES").has_element(name);
        for base in [in_source, in_binary.clone()] {
            let mut guesses = extensions.clone().map(|extension| cat!(base, extension));
            if generator.host.exists(&base) {
                return Some(base);
            } else if let Some(file) = guesses.find(|file| is_generated(file) || generator.host.exists(file)) {
                if generator.host.exists(&in_binary) && home.targets.iter().any(is_listed) {
                    return Some(in_binary.clone());
                } else if home.policies.is_unset(115)
                    && !home.targets.iter().take_while(|&&id| id != self.id).any(has_name)
                {
                    generator.policy_warning(origin, 115, cat!("File:\n  ", file));
                }
                return Some(file);
            }
        }
        let tried = model::list::join_with(extensions, " ");
        let tried = if tried.is_empty() { tried } else { cat!("\nTried extensions ", tried) };
        let hint = "\nHint: the FILE_SET keyword may only appear after a visibility specifier or another FILE_SET within the target_sources() command.";
        let name = home.source_name(name).unwrap_or(name);
        generator.error(
            origin,
            cat!("Cannot find source file:\n  ", name, tried, if name == "FILE_SET" { hint } else { "" }),
        );
        None
    }

    fn classify(&self, file: &Value, sources: &mut Sources) {
        let properties = self.source_properties(file);
        let in_header_set = || {
            self.file_sets
                .values()
                .any(|set| set.kind == "HEADERS" && set.properties.value("SOURCES").has_element(file))
        };
        let language = properties.non_empty("LANGUAGE").or_else(|| self.generator.model.language_of(file));
        let made_from = self.generator.main_dependency_of(self.directory, file);
        sources.other_languages.extend(made_from.and_then(|name| self.generator.model.language_of(name)).cloned());
        if self.generator.rule_attached_to(self.directory, file).is_some() || properties.is_on("HEADER_FILE_ONLY") {
            sources.other_languages.extend(language.cloned());
        } else if properties.is_on("EXTERNAL_OBJECT") || is_object(file) {
            sources.other_languages.extend(language.cloned());
            sources.objects.push(file.clone());
        } else if language.is_some() && in_header_set() {
            sources.other_languages.extend(language.cloned());
        } else if let Some(language) = language {
            let object = self.object_of(file, language.keyword());
            sources.compiled.push(Compiled {
                source: file.clone(),
                language: language.clone(),
                object,
                is_header: false,
            });
        }
    }
}
