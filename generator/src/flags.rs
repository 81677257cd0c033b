//! The flags and definitions that a compiler gets for a target, and for one of its sources.

use std::collections::BTreeSet;

use model::{ByteSlice, Diagnostic, Properties, TargetKind, Value, cat, shell, text};
use pattern::Pattern;

use crate::expression::Scope;
use crate::graph::{Line, Step};
use crate::unit::Unit;
use crate::usage::Requirement;

/// The source properties that give a file a command of its own.
pub const OWN_FLAGS: [&str; 4] = ["COMPILE_FLAGS", "COMPILE_OPTIONS", "COMPILE_DEFINITIONS", "INCLUDE_DIRECTORIES"];

/// An option is one word, unless it starts with `SHELL:`.
pub fn option_words(option: &Value) -> Vec<Value> {
    option.strip_prefix(b"SHELL:").map_or_else(|| vec![option.clone()], shell::split)
}

fn without_flag(definition: Value) -> Value {
    definition.strip_prefix(b"-D").map(Value::new).unwrap_or(definition)
}

impl Unit<'_> {
    pub fn optimizes_whole_program(&self, language: &str) -> bool {
        const NAME: &str = "INTERPROCEDURAL_OPTIMIZATION";
        // Directories are asked only for the form that names the build type, if there is one.
        let (model, config) = (self.generator.model, &self.generator.config);
        let of_directory = || {
            let name = if config.is_empty() { NAME.into() } else { cat!(NAME, "_", config) };
            model.ancestry(self.directory).find_map(|id| model[id].properties.get(&name))
        };
        let wanted = self.config_property(NAME).or(self.properties.get(NAME)).or_else(of_directory);
        if !wanted.is_some_and(|wanted| text::is_on(wanted)) || !["C", "CXX", "CUDA", "Fortran"].contains(&language) {
            return false;
        }
        if self.policies.is_unset(69) {
            let text = cat!(
                model::Policy(69).warning(),
                "\nINTERPROCEDURAL_OPTIMIZATION property will be ignored for target '",
                self.name,
                "'."
            );
            self.generator.report(Diagnostic::in_category(model::Category::Policy, &self.origin, text));
        }
        self.policies.is_new(69)
    }

    /// The flags that the language's compiler gets both to compile and to link.
    pub fn language_flags(&self, language: &str, links: bool) -> Line {
        let mut line = Line::default();
        self.variables_with_config(&cat!("CMAKE_", language, "_FLAGS"))
            .into_iter()
            .for_each(|flags| _ = line.build_text(flags));
        if !links || text::is_on(self.setting("CMAKE_{}_LINK_WITH_STANDARD_COMPILE_OPTION", language)) {
            line.words(self.standard_options(language).into_iter().flat_map(Value::elements));
        }
        self.add_gpu_flags(&mut line, language, links);
        if self.optimizes_whole_program(language) {
            line.words(self.setting("CMAKE_{}_COMPILE_OPTIONS_IPO", language).elements());
        }
        line
    }

    pub fn compile_flags(&self, language: &str) -> Line {
        let mut line = self.language_flags(language, false);
        let option = |name: &str| self.variable(cat!("CMAKE_", language, "_COMPILE_OPTIONS_", name));
        if language == "Fortran" {
            self.add_module_directory_flag(&mut line);
        }
        if self.is_position_independent() == Some(true) {
            let for_program =
                Some(option("PIE")).filter(|flags| self.kind == TargetKind::Executable && !flags.is_empty());
            line.words(for_program.unwrap_or(option("PIC")).elements());
        }
        self.add_visibility_flags(&mut line, language);
        if let Some(wanted) = self.find_variable("CMAKE_COLOR_DIAGNOSTICS") {
            line.words(
                option(if text::is_on(wanted) { "COLOR_DIAGNOSTICS" } else { "COLOR_DIAGNOSTICS_OFF" }).elements(),
            );
        }
        let mut own = Line::default();
        own.build_text(&self.home().definition_flags).build_text(self.property("COMPILE_FLAGS"));
        own.words(
            self.distinct(Requirement::CompileOptions, language).iter().flat_map(|option| option_words(&option.value)),
        );
        // A tool that is no full compiler gets only the options that it understands.
        match self.find_variable(cat!("CMAKE_", language, "_FLAG_REGEX")).and_then(|source| Pattern::new(source).ok()) {
            Some(known) => {
                line.words(shell::split(&own.fill(&Step::default())).iter().filter(|word| known.is_match(word)))
            }
            None => line.line(&own),
        };
        let is_strict =
            self.is_on("COMPILE_WARNING_AS_ERROR") && !self.generator.model.requests.tolerates_compile_warnings;
        line.words(option("WARNING_AS_ERROR").elements().filter(|_| is_strict));
        line
    }

    pub fn add_visibility_flags(&self, line: &mut Line, language: &str) {
        let flag = self.setting("CMAKE_{}_COMPILE_OPTIONS_VISIBILITY", language);
        match self.properties.get(cat!(language, "_VISIBILITY_PRESET")).filter(|_| !flag.is_empty()) {
Some(preset) if ["hidden", "default", "protected", "internal"].contains(&preset.keyword()) => _ = line.text(cat!(flag, preset)),
            Some(preset) => self.generator.report(Diagnostic::bare_error(format!(
                "Target {} uses unsupported value \"{preset}\" for {language}_VISIBILITY_PRESET. The supported values are: default, hidden, protected, and internal.",
                self.name
            ))),
            None => {}
        }
        if self.is_on("VISIBILITY_INLINES_HIDDEN") && matches!(language, "CXX" | "OBJCXX" | "HIP") {
            line.text(self.setting("CMAKE_{}_COMPILE_OPTIONS_VISIBILITY_INLINES_HIDDEN", language));
        }
    }

    /// The macro by which a library's headers know that they are building it.
    fn export_macro(&self) -> Option<Value> {
        let exports = matches!(self.kind, TargetKind::Shared | TargetKind::Module)
            || self.kind == TargetKind::Executable && self.is_on("ENABLE_EXPORTS");
        exports.then(|| {
            self.properties
                .get("DEFINE_SYMBOL")
                .cloned()
                .unwrap_or_else(|| text::c_identifier(&cat!(self.name, "_EXPORTS")))
        })
    }

    pub fn definition_flags(&self, definitions: &BTreeSet<Value>, language: &str) -> Line {
        let (mut line, flag) = (
            Line::default(),
            self.find_variable(cat!("CMAKE_", language, "_DEFINE_FLAG")).map_or(&b"-D"[..], Value::bytes),
        );
        for definition in definitions.iter().map(Value::bytes).filter(|definition| !definition.is_empty()) {
            let (name, value) =
                definition.split_once_str("=").map_or((definition, None), |(name, value)| (name, Some(value)));
            let dropped = match () {
                () if name.contains(&b'(') => {
                    "Function-style preprocessor definitions may not be passed on the compiler command line because many compilers do not support it."
                }
                () if definition.contains(&b'#') => {
                    "Preprocessor definitions containing '#' may not be passed on the compiler command line because many compilers do not support it."
                }
                () => {
                    match value {
                        Some(value) => line.flag(cat!(flag, name, "="), value),
                        None => line.text(cat!(flag, name)),
                    };
                    continue;
                }
            };
            let text = cat!(
                dropped,
                "\nCMake is dropping a preprocessor definition: ",
                definition,
                "\nConsider defining the macro in a (configured) header file.\n"
            );
            self.generator.report(Diagnostic { origin: None, ..Diagnostic::warning(&self.origin, text) });
        }
        line
    }

    pub fn definitions(&self, language: &str) -> BTreeSet<Value> {
        let definitions =
            self.distinct(Requirement::CompileDefinitions, language).into_iter().map(|definition| definition.value);
        definitions.chain(self.export_macro().iter().flat_map(Value::elements)).map(without_flag).collect()
    }

    /// The target's flags with what a source adds.
    pub fn source_flags(&self, language: &str, shared: &Line, own: &Properties, header_options: &[Value]) -> Line {
        let scope = Scope { language, ..self.scope() };
        let evaluated = |name: &str| scope.evaluate(own.value(name));
        let mut flags = Line::default();
        if own.get("LANGUAGE").is_some() && self.policies.is_new(119) {
            flags.words(self.setting("CMAKE_{}_COMPILE_OPTIONS_EXPLICIT_LANGUAGE", language).elements());
        }
        flags.line(shared);
        if language == "Fortran" {
            self.add_fortran_source_flags(&mut flags, own);
        }
        flags
            .build_text(&evaluated("COMPILE_FLAGS"))
            .words(evaluated("COMPILE_OPTIONS").elements())
            .words(header_options);
        flags
    }

    /// The definitions that a source adds to the target's.
    pub fn source_definitions(&self, language: &str, own: &Properties) -> BTreeSet<Value> {
        let scope = Scope { language, ..self.scope() };
        let evaluated = |name: &str| scope.evaluate(own.value(name));
        let mut definitions: BTreeSet<_> = evaluated("COMPILE_DEFINITIONS").elements().map(without_flag).collect();
        definitions
            .extend(evaluated(&format!("COMPILE_DEFINITIONS_{}", self.generator.config)).elements().map(without_flag));
        let folder = || cat!("CMAKE_INTDIR=\"", self.generator.configuration, "\"");
        definitions.extend(self.generator.is_one_of_many.then(folder));
        definitions
    }
}
