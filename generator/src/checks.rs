//! What makes a project impossible to generate as it was declared.

use model::{ByteSlice, Diagnostic, Value, cat, path};

use crate::session::Generator;
use crate::unit::Unit;

/// The cache entries that choose between full and short directory names, with the word by which errors tell them apart.
pub const STRATEGIES: [(&str, &str); 2] =
    [("CMAKE_INTERMEDIATE_DIR_STRATEGY", ""), ("CMAKE_AUTOGEN_INTERMEDIATE_DIR_STRATEGY", "autogen ")];

impl Unit<'_> {
    /// Reports what is wrong with the target as it was declared.
    pub fn check(&self) {
        self.check_items();
        self.check_file_sets();
        self.check_header_reuse();
        self.check_compatibility();
        self.check_sources();
        self.check_modules();
    }

    fn check_sources(&self) {
        let sources = self.sources();
        if self.kind.compiles() && sources.files.is_empty() && !sources.is_broken {
            self.error(format!("No SOURCES given to target: {}", self.name));
        }
        let is_enabled = |language: &Value| {
            self.generator.model.languages.contains(language)
                || !self.setting("CMAKE_{}_COMPILE_OBJECT", language.keyword()).is_empty()
        };
        if let Some(compiled) = sources.compiled.iter().find(|compiled| !is_enabled(&compiled.language)) {
            self.directory_error(format!(
                "The language {} was requested for compilation but was not enabled.  To enable a language it needs to be \
                 specified in a 'project' or 'enable_language' command in the root CMakeLists.txt", compiled.language
            ));
        }
        let mut chosen = rustc_hash::FxHashSet::default();

        if let Some(compiled) = sources.compiled.iter().find(|compiled| !chosen.insert(&compiled.object)) {
            self.directory_error(cat!("multiple rules generate ", self.generator.short(&compiled.object)));
        }
        self.check_install_names();
        for source in
            sources.compiled.iter().map(|compiled| &compiled.source).filter(|_| !self.home().sources.is_empty())
        {
            let directories = self.source_properties(source).value("INCLUDE_DIRECTORIES");
            if let Some(relative) =
                directories.elements().find(|name| !directories.contains_str("$<") && !path::is_absolute(name))
            {
                let lead = "Found relative path while evaluating include directories of \"";
                self.directory_error(cat!(lead, path::name(source), "\":\n  \"", relative, "\"\n"));
            }
        }
        let definitions = sources
            .files
            .iter()
            .filter(|file| self.kind == model::TargetKind::Object && path::extension(file) == b".def");
        let names = model::list::join_with(definitions.map(|file| cat!("  ", path::name(file), "\n")), "");
        if !names.is_empty() {
            self.error(format!(
                "OBJECT library \"{}\" contains:\n{names}but may contain only sources that compile, header files, and other \
                 files that would not affect linking of a normal library.", self.name
            ));
        }
    }
}

impl<'a> Generator<'a> {
    pub fn check_settings(&'a self) {
        for (name, subject) in STRATEGIES {
            if let Some(entry) =
                self.model.cache_entry(name).filter(|entry| entry.value != "FULL" && entry.value != "SHORT")
            {
                self.error(
                    &model::Backtrace::NONE,
                    format!("Unsupported {subject}intermediate directory strategy '{}'", entry.value),
                );
            }
        }
        let of_many = ["CMAKE_DEFAULT_BUILD_TYPE", "CMAKE_CROSS_CONFIGS", "CMAKE_DEFAULT_CONFIGS"];
        let is_single = !self.model.is_multi_config() && !self.model.properties.is_on("IN_TRY_COMPILE");
        let is_misplaced = |name: &&str| is_single && self.model.variable(model::DirectoryId::ROOT, name).is_some();
        if let Some(name) = of_many.into_iter().find(is_misplaced) {
            let generator = self.top_variable("CMAKE_GENERATOR");
            let text =
                format!("Generator\n  {generator}\ndoes not support variable\n  {name}\nbut it has been specified.");
            self.error(&model::Backtrace::NONE, text);
        }
        if self.model.properties.is_on("GLOBAL_DEPENDS_DEBUG_MODE") {
            self.error(&model::Backtrace::NONE, "rmake does not implement GLOBAL_DEPENDS_DEBUG_MODE.  Use --graphviz.");
        }
        if !self.top_variable("CMAKE_EXPERIMENTAL_EXPORT_BUILD_DATABASE").is_empty()
            && model::text::is_on(self.top_variable("CMAKE_EXPORT_BUILD_DATABASE"))
        {
            self.error(&model::Backtrace::NONE, "rmake does not implement CMAKE_EXPORT_BUILD_DATABASE.");
        }
        let mut owners = rustc_hash::FxHashMap::default();
        for id in self
            .model
            .target_ids()
            .filter(|&id| self.has_short_paths() && self.model[id].kind.compiles() && !self.model[id].imported)
        {
            let unit = self.unit(id);
            if let Some(other) = owners.insert(unit.private_dir(), &unit.target.name) {
                let text = format!(
                    "The '{other}' and '{}' targets share an intermediate directory\n  {}\nwhich may cause problems with the build graph. \
                     This project is not compatible with the `SHORT` target intermediate directory strategy. Possible remedies include: \
                     moving the target into different directories or renaming a target.",
                    unit.name,
                    unit.private_dir()
                );
                self.report(Diagnostic::warning(&self.directory_origin(unit.directory), text));
            }
        }
    }

    /// Reports the results of failed searches that targets use.
    pub fn check_found(&self) {
        let mut uses = std::collections::BTreeMap::<Value, Vec<u8>>::new();
        for target in self.model.targets.iter().filter(|target| target.kind.compiles() && !target.imported) {
            for property in ["LINK_LIBRARIES", "INCLUDE_DIRECTORIES"]
                .into_iter()
                .filter(|name| target.properties.value(name).contains_str("-NOTFOUND"))
            {
                let (list, place) = (target.properties.value(property), &self.model[target.directory].source_dir);
                for name in list
                    .elements()
                    .filter_map(|element| element.strip_suffix(b"-NOTFOUND").map(path::name).map(Value::new))
                {
                    let is_advanced =
                        self.model.cache_entry(&name).is_some_and(|entry| entry.properties.is_on("ADVANCED"));
                    let how = if property == "LINK_LIBRARIES" {
                        cat!("\n    linked by target \"", target.name, "\"")
                    } else {
                        "\n   used as include directory".into()
                    };
                    model::put!(
                        *uses.entry(cat!(name, if is_advanced { " (ADVANCED)" } else { "" })).or_default(),
                        how,
                        " in directory ",
                        place
                    );
                }
            }
        }
        if !uses.is_empty() {
            self.report(Diagnostic::bare_error(cat!(
                "The following variables are used in this project, but they are set to NOTFOUND.\nPlease set them or make sure they are set and tested correctly in the CMake files:\n",
                model::list::join_with(uses.iter().map(|(name, how)| cat!(name, how, "\n")), "")
            )));
        }
    }
}
