//! A target's source files: where each is, and what becomes of it.

use model::{ByteSlice, OrderedSet, Properties, TargetId, TargetKind, Traced, Value, cat, path, text};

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

#[derive(Clone, Default)]
pub struct Sources {
    /// Every listed file, by full path.
    pub files: Vec<Value>,
    pub compiled: Vec<Compiled>,
    /// Object files that something else makes.
    pub objects: Vec<Value>,
    /// The object libraries that those come from.
    pub object_libraries: Vec<TargetId>,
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

impl<'a> Unit<'a> {
    pub fn sources(&self) -> &'a Sources {
        self.memo().sources.get(self, || {
            let effects = Effects::default();
            let files = self.listed_files(&effects);
            let mut sources = Sources { object_libraries: effects.dependencies.take(), ..Sources::default() };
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
        self.home().source(file).map_or(&NONE, |source| &source.properties)
    }

    fn listed_files(&self, effects: &Effects) -> OrderedSet<Value> {
        let scope = Scope { purpose: Purpose::Sources, effects: Some(effects), ..self.scope() };
        let mut names = self.requirement(Requirement::Sources, scope);
        let linked = self.own_items(Use::Compile);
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
        for set in self.file_sets.values() {
            for (entry, origin) in
                set.properties.entries("SOURCES").filter(|_| set.visibility.for_self() || set.kind == "HEADERS")
            {
                names.extend(
                    scope.evaluate_bytes(entry).elements().map(|value| Traced { value, origin: origin.clone() }),
                );
            }
        }
        let is_object = |name: &Value| {
            name.ends_with(b".o") && effects.dependencies.borrow().iter().any(|&id| self.other(id).owns_object(name))
        };
        names
            .iter()
            .filter_map(
                |name| if is_object(&name.value) { Some(path::normalize(&name.value)) } else { self.locate(name) },
            )
            .collect()
    }

    pub fn owns_object(&self, file: &[u8]) -> bool {
        let inside = path::within(file, &self.home().binary_dir).and_then(|rest| rest.strip_prefix(b"CMakeFiles/"));
        self.imported
            || inside
                .and_then(|rest| rest.strip_prefix(self.name.bytes()))
                .is_some_and(|rest| rest.starts_with(b".dir/"))
    }

    /// A relative name is a generated file if there is one, then a file of the source, then of the binary directory.
    fn locate(&self, Traced { value: name, origin }: &Traced) -> Option<Value> {
        let (generator, home) = (self.generator, self.home());
        let [in_source, in_binary] = [&home.source_dir, &home.binary_dir].map(|base| path::absolute(name, base));
        if let Some(file) = [&in_binary, &in_source].into_iter().find(|file| generator.is_generated(file)) {
            return Some(file.clone());
        }
        let extensions = known_extensions().filter(|_| !self.policies.is_new(115));
        for base in [in_source, in_binary] {
            let mut guesses = extensions.clone().map(|extension| cat!(base, extension));
            if generator.host.exists(&base) {
                return Some(base);
            } else if let Some(file) = guesses.find(|file| generator.is_generated(file) || generator.host.exists(file))
            {
                return Some(file);
            }
        }
        let tried = model::list::join_with(extensions, " ");
        let tried = if tried.is_empty() { tried } else { cat!("\nTried extensions ", tried) };
        generator.error(
            if origin.top().is_some() { origin } else { &self.origin },
            cat!("Cannot find source file:\n  ", name, tried),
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
        if self.generator.rule_attached_to(self.directory, file).is_some() || properties.is_on("HEADER_FILE_ONLY") {
            return;
        }
        if properties.is_on("EXTERNAL_OBJECT") || [&b".o"[..], b".obj", b".lo"].contains(&path::extension(file)) {
            return sources.objects.push(file.clone());
        }
        let language = properties.non_empty("LANGUAGE").or_else(|| self.generator.model.language_of(file));
        if let Some(language) = language.filter(|_| !in_header_set()) {
            let object = self.object_for(file, &self.object_name(file, properties), language.keyword());
            sources.compiled.push(Compiled {
                source: file.clone(),
                language: language.clone(),
                object,
                is_header: false,
            });
        }
    }

    /// The object for a source whose path, made safe, is `name`.
    pub fn object_for(&self, source: &[u8], name: &[u8], language: &str) -> Value {
        let own_extension = self.device_output_extension(language);
        let replaces = own_extension.is_some()
            || text::is_on(self.setting("CMAKE_{}_OUTPUT_EXTENSION_REPLACE", language))
            || self.source_properties(source).is_on("KEEP_EXTENSION");
        let name = if replaces { &name[..name.len() - path::extension(name).len()] } else { name };
        let extension =
            own_extension.map_or(self.setting("CMAKE_{}_OUTPUT_EXTENSION", language).bytes(), str::as_bytes);
        cat!(self.private_dir(), "/", name, if extension.is_empty() { b".o" } else { extension })
    }

    /// The source's path from the source or the binary directory, whichever is nearer, made safe to append.
    fn object_name(&self, file: &Value, properties: &Properties) -> Value {
        if let Some(name) = properties.non_empty("OBJECT_NAME") {
            return self.scope().evaluate(name);
        }
        let (home, root) = (self.home(), self.generator.model.root());
        let trees = [(&home.source_dir, &root.source_dir), (&home.binary_dir, &root.binary_dir)];
        let [from_source, from_binary] = trees.map(|(base, top)| {
            let holds = |directory: &[u8], path: &[u8]| path::within(path, directory).is_some();
            let stays_inside = holds(base, file) || holds(top, base) && holds(top, file);
            if stays_inside { path::relative(base, file) } else { file.clone() }
        });
        let quality = |name: &Value| (!path::is_absolute(name), !path::is_absolute(name) && !name.starts_with(b"."));
        let is_binary_nearer = match quality(&from_binary).cmp(&quality(&from_source)) {
            std::cmp::Ordering::Equal => from_binary.len() < from_source.len(),
            order => order.is_gt(),
        };
        let name = if is_binary_nearer { from_binary } else { from_source };
        let safe = name.trim_start_with(|letter| letter == '/').replace("../", "__/");
        safe.into_iter().map(|byte| if matches!(byte, b':' | b' ') { b'_' } else { byte }).collect::<Vec<u8>>().into()
    }
}
