//! Which C++ sources are scanned for modules, and the steps that scan and compile them.

use model::{ByteSlice, OrderedMap, Value, cat, path, text};

use crate::BuildTool;
use crate::compile::Parts;
use crate::expression::Scope;
use crate::graph::{Line, Piece, Recipe};
use crate::helpers::Settings;
use crate::helpers::collate::MAP_SUFFIX;
use crate::sources::Compiled;
use crate::standard::rank;
use crate::unit::Unit;

const SCAN_RULE: &str = "CMAKE_CXX_SCANDEP_SOURCE";
const CHOICE: &str = "CXX_SCAN_FOR_MODULES";

#[derive(Default)]
pub struct Modules {
    /// The files of the `CXX_MODULES` sets, and whether other targets may import each.
    pub files: OrderedMap<Value, bool>,
    /// Whether the target's standard has modules.
    are_possible: bool,
    /// Whether a source is scanned when it does not say.
    is_scanned: bool,
}

impl<'a> Unit<'a> {
    pub fn modules(&self) -> &'a Modules {
        self.memo().modules.get(self, || {
            let sets = self.file_sets.iter().filter(|(_, set)| set.kind == "CXX_MODULES");
            let files = sets.flat_map(|(name, set)| {
                self.file_set_paths(name, "SOURCES").into_iter().map(|file| (file, set.visibility.for_users()))
            });
            let files: OrderedMap<_, _> = files.collect();
            let has_modules = |level: Value| rank("CXX", &level) >= rank("CXX", b"20");
            let are_possible = !self.imported && self.standard("CXX").is_some_and(has_modules);
            Modules { is_scanned: are_possible && self.scans_by_default(!files.is_empty()), are_possible, files }
        })
    }

    fn scans_by_default(&self, has_modules: bool) -> bool {
        let stated = self.properties.get(CHOICE).map(|wanted| text::is_on(wanted));
        // CMake's Makefiles have no modules, so their commands stay the same unless the project has some.
        let is_offered = || self.generator.build_tool != BuildTool::Make || self.generator.has_module_sets;
        let by_policy =
            || (has_modules || self.policies.is_new(155)) && self.find_variable(SCAN_RULE).is_some() && is_offered();
        stated.unwrap_or_else(by_policy)
    }

    pub(super) fn scans_cxx(&self, compiled: &Compiled) -> bool {
        let (modules, source) = (self.modules(), &compiled.source);
        if !modules.are_possible {
            return false;
        }
        match self.source_properties(source).get(CHOICE) {
            _ if modules.files.contains_key(source) => true,
            Some(wanted) => text::is_on(wanted),
            // Precompiled headers and unity sources have no modules.
            None => modules.is_scanned && path::within(source, &self.shared_private_dir()).is_none(),
        }
    }

    /// Reports modules that the target cannot build.
    pub fn check_modules(&self) {
        let error = |text: String| self.generator.error(&self.generator.directory_origin(self.directory), text);
        let (name, compiled) = (&self.name, &self.sources().compiled);
        let files = self.generator.has_module_sets.then(|| &self.modules().files).filter(|files| !files.is_empty());
        if let Some(wanted) = self.properties.non_empty("CXX_MODULE_STD").filter(|_| self.kind.compiles()) {
            // Every user of the target must come to the same answer.
            if wanted.contains_str("$<CONFIG") {
                return error(format!(
                    "The \"CXX_MODULE_STD\" property on the target \"{name}\" contains a context-sensitive condition that is not supported."
                ));
            }
            let is_on =
                text::is_on(&Scope::new(self.generator, self.directory, &model::Backtrace::NONE).evaluate(wanted));
            let applies = is_on && self.standard("CXX").is_some_and(|level| rank("CXX", &level) >= rank("CXX", b"23"));
            if applies && self.find_variable("CMAKE_EXPERIMENTAL_CXX_IMPORT_STD").is_some() {
                return self.unimplemented("the experimental `import std`");
            } else if applies {
                return error(format!(
                    "The \"CXX_MODULE_STD\" property on target \"{name}\" requires toolchain support, but it was not provided.  \
                     Reason:\n  Toolchain does not support discovering module metadata"
                ));
            }
        }
        if files.is_some() && self.find_variable("CMAKE_CXX_COMPILER_LOADED").is_none() {
            return error(format!(
                "The target named \"{name}\" has C++ sources that use modules, but the \"CXX\" language has not been enabled."
            ));
        }
        if files.is_some() && !self.modules().are_possible {
            let found = self
                .standard("CXX")
                .map_or("no C++ standard found".into(), |level| format!("found \"cxx_std_{level}\""));
            return error(format!(
                "The target named \"{name}\" has C++ sources that use modules, but does not include \"cxx_std_20\" (or newer) \
                 among its `target_compile_features`; {found}."
            ));
        }
        if self.find_variable(SCAN_RULE).is_none() && (files.is_some() || self.scans("CXX")) {
            return error(format!(
                "The target named \"{name}\" has C++ sources that may use modules, but the compiler does not provide a way to \
                 discover the import graph dependencies.  See the cmake-cxxmodules(7) manual for details.  Use the \
                 CMAKE_CXX_SCAN_FOR_MODULES variable to enable or disable scanning."
            ));
        }
        let Some(files) = files else { return };
        let languages: OrderedMap<_, _> = compiled.iter().map(|one| (&one.source, one.language.keyword())).collect();
        for file in files.keys() {
            match languages.get(file) {
                Some(&"CXX") => {}
                Some(_) => error(format!(
                    "Target \"{name}\" contains the source\n  {file}\nin a file set of type \"CXX_MODULES\" but the source is not \
                     classified as a \"CXX\" source."
                )),
                None => error(format!(
                    "Target \"{name}\" has source file\n  {file}\nin a \"FILE_SET TYPE CXX_MODULES\" but it is not scheduled for \
                     compilation."
                )),
            }
        }
    }

    /// The recipes that compile and scan.
    pub fn cxx_module_recipes(&self, rule: &Value, parts: &Parts) -> (Recipe, Option<Recipe>) {
        let map = [("MODULE_MAP_FILE", &Line::beside_output(MAP_SUFFIX))];
        let compile =
            self.compile_recipe("CXX", rule, parts, &self.expand(self.variable("CMAKE_CXX_MODULE_MAP_FLAG"), &map));
        let files = [
            ("OBJECT", &Line(vec![Piece::Related])),
            ("DYNDEP_FILE", &Line(vec![Piece::Outputs])),
            ("PREPROCESSED_SOURCE", &Line::beside_output(".i")),
        ];
        let (parts, response) = self.shortened("CXX", parts);
        let scan = Recipe {
            response,
            command: self.compiler_command("CXX", self.variable(SCAN_RULE), &parts, Some("SCANNER"), &files),
            description: Line::of("Scanning").line(&Line(vec![Piece::Inputs])).text("for CXX dependencies").clone(),
            depfile: Some(Line::beside_output(".d")),
            ..Recipe::default()
        };
        (compile, Some(scan))
    }

    pub(super) fn cxx_collation(&self) -> Settings {
        let (generator, mut settings) = (self.generator, Settings::default());
        settings.add("format", self.variable("CMAKE_CXX_MODULE_MAP_FORMAT"));
        settings.add("directory", generator.short(&self.private_dir()));
        settings.extend("listing", (!self.modules().files.is_empty()).then(|| self.module_listing()));
        for Compiled { source, object, .. } in &self.sources().compiled {
            if let Some(&is_public) = self.modules().files.get(source) {
                settings.add(if is_public { "public" } else { "private" }, generator.short(object));
                settings.add(cat!("source of ", generator.short(object)), source);
            }
        }
        settings
    }
}
