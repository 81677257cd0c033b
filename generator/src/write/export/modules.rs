//! What an export says about C++ modules. Their names are known only once the build has scanned the sources.

use model::install::ExportFile;
use model::text::quoted;
use model::{ByteSlice, DirectoryId, Value, cat, list, path, put};

use super::rewrite::prefixed;
use super::script::argument;
use super::{Exporter, export_name};
use crate::session::Generator;
use crate::unit::Unit;

/// The properties with which an importing project compiles the modules again, and whether each lists paths or targets.
const COMPILE_PROPERTIES: [(&str, bool, bool); 5] = [
    ("INCLUDE_DIRECTORIES", true, false),
    ("COMPILE_DEFINITIONS", false, false),
    ("COMPILE_OPTIONS", false, false),
    ("COMPILE_FEATURES", false, false),
    ("LINK_LIBRARIES", false, true),
];

/// The files of an installed export that describe its modules.
#[derive(Default)]
pub struct ModuleScripts {
    pub index: Option<Value>,
    /// The install script's commands that write those of `configured` which depend on the build.
    pub preparation: Vec<u8>,
    pub configured: Vec<Value>,
}

fn offers_modules(unit: &Unit) -> bool {
    unit.file_sets.values().any(|set| set.kind == "CXX_MODULES" && set.visibility.for_users())
}

pub fn compile_properties(unit: &Unit, rewrite: &dyn Fn(&[u8], bool, bool) -> Value) -> Vec<(Value, Value)> {
    if !offers_modules(unit) {
        return Vec::new();
    }
    let own = COMPILE_PROPERTIES.map(|(name, lists_paths, lists_targets)| {
        (cat!("IMPORTED_CXX_MODULES_", name), rewrite(unit.property(name), lists_paths, lists_targets))
    });
    own.into_iter()
        .chain(["CXX_EXTENSIONS", "CXX_MODULE_STD"].map(|name| (name.into(), unit.evaluated(name))))
        .collect()
}

impl Generator<'_> {
    fn configuration_in_names(&self) -> Value {
        if self.configuration.is_empty() { "noconfig".into() } else { self.configuration.clone() }
    }
}

impl Unit<'_> {
    /// The script, written during the build, that lists the target's public modules.
    pub fn module_listing(&self) -> Value {
        cat!(self.private_dir(), "/install-cxx-module-bmi-", self.generator.configuration_in_names(), ".cmake")
    }

    /// Opens a `while()` that sets `_name`, `_source` and `_interface` for each of those modules.
    pub fn module_loop(&self) -> Value {
        let each = "  while(NOT _modules STREQUAL \"\")\n  list(POP_FRONT _modules _name _source _interface)\n";
        cat!("  set(_modules \"\")\n  include(", quoted(&self.module_listing()), " OPTIONAL)\n", each)
    }
}

impl<'a> Generator<'a> {
    /// Writes the scripts below `folder`.
    pub fn module_scripts(&'a self, file: &'a ExportFile, directory: DirectoryId, folder: &[u8]) -> ModuleScripts {
        let (exporter, mut scripts) = (self.exporter(file, directory, &[], true), ModuleScripts::default());
        if !exporter.describes_modules() {
            return scripts;
        }
        let folder = path::absolute(&file.modules_directory, folder);
        let pattern = cat!("\"${CMAKE_CURRENT_LIST_DIR}/", exporter.index_name("-*"), "\"");
        let each =
            "foreach(_rmake_file IN LISTS _cmake_cxx_module_includes)\n  include(\"${_rmake_file}\")\nendforeach()\n";
        let index =
            cat!("file(GLOB _cmake_cxx_module_includes ", pattern, ")\n", each, "unset(_cmake_cxx_module_includes)\n");
        self.add_file(scripts.index.insert(path::join(&folder, exporter.index_name(""))).clone(), index.to_vec());
        scripts.configured.push(exporter.write_configured_index(&folder));
        for unit in exporter.targets.iter().filter(|unit| offers_modules(unit)) {
            let script = path::join(&folder, exporter.script_name(unit));
            let setting = quoted(&cat!(exporter.module_property(unit), "\n"));
            put!(scripts.preparation, "  set(_script ", setting, ")\n", unit.module_loop());
            for (source, place) in exporter.installed_module_sources(unit) {
                let test = cat!("  if(_source STREQUAL ", quoted(&source), ")\n");
                put!(scripts.preparation, test, "    set(_entry ", quoted(&unquoted(&place)), ")\n  endif()\n");
            }
            if let Some(place) =
                exporter.placements(unit).find_map(|member| member.module_interface_destination.as_ref())
            {
                let place = quoted(&cat!(",", unquoted(&prefixed(&unit.scope().evaluate(place))), "/"));
                put!(scripts.preparation, "  cmake_path(GET _interface FILENAME _file)\n");
                put!(scripts.preparation, "  string(APPEND _entry ", place, " \"${_file}\")\n");
            }
            put!(scripts.preparation, "  string(APPEND _script \"  \\\"${_name}=${_entry}\\\"\\n\")\n  endwhile()\n");
            put!(scripts.preparation, "  file(WRITE ", quoted(&script), " \"${_script})\\n\")\n");
            scripts.configured.push(script);
        }
        scripts
    }
}

/// The text between the quotes of an argument in an export file.
fn unquoted(value: &[u8]) -> Value {
    let whole = argument(value);
    whole[1..whole.len() - 1].into()
}

impl Exporter<'_> {
    fn describes_modules(&self) -> bool {
        let is_script = matches!(self.file.format, model::install::ExportFormat::Script);
        is_script && (!self.file.modules_directory.is_empty() || self.targets.iter().any(offers_modules))
    }

    fn index_name(&self, suffix: impl AsRef<[u8]>) -> Value {
        let names =
            || crate::objects::short_hash(&list::join_with(self.targets.iter().map(|unit| &unit.name), ""), 6).into();
        cat!(
            "cxx-modules-",
            if self.file.set.is_empty() { names() } else { self.file.set.clone() },
            suffix.as_ref(),
            ".cmake"
        )
    }

    fn script_name(&self, unit: &Unit) -> Value {
        cat!("target-", export_name(unit).replace(":", "_"), "-", self.generator.configuration_in_names(), ".cmake")
    }

    /// The start of the command that lists a target's modules.
    fn module_property(&self, unit: &Unit) -> Value {
        let property = cat!("IMPORTED_CXX_MODULES_", self.generator.configuration_in_names().upper());
        cat!("set_property(TARGET ", quoted(&self.name(unit)), " APPEND PROPERTY ", property)
    }

    /// The line by which the main file reads the modules' scripts, if there are any.
    pub fn module_include(&self) -> Value {
        let index = path::join(&self.file.modules_directory, self.index_name(""));
        if self.describes_modules() { include(&index, "") } else { Value::EMPTY }
    }

    fn write_configured_index(&self, folder: &Value) -> Value {
        let file = path::join(folder, self.index_name(cat!("-", self.generator.configuration_in_names())));
        let lines =
            self.targets.iter().filter(|unit| offers_modules(unit)).map(|unit| include(&self.script_name(unit), ""));
        self.generator.add_file(file.clone(), cat!("# Written by rmake.\n", list::join_with(lines, "")).to_vec());
        file
    }

    /// Each public module's source, with where it is installed.
    fn installed_module_sources(&self, unit: &Unit) -> Vec<(Value, Value)> {
        let mut sources = Vec::new();
        for (name, destination) in self.placements(unit).flat_map(|member| &member.file_sets) {
            let is_modules = unit.file_sets.get(name).is_some_and(|set| set.kind == "CXX_MODULES");
            for (directory, files) in unit.file_set_layout(name).into_iter().filter(|_| is_modules) {
                let place = path::join(&prefixed(&unit.scope().evaluate(destination)), directory);
                sources.extend(files.into_iter().map(|file| (file.clone(), path::join(&place, path::name(&file)))));
            }
        }
        sources
    }

    /// The scripts of an export from the build tree, for this one of `all` configurations.
    pub fn write_built_module_scripts(&self, all: &[&Generator]) {
        if !self.describes_modules() {
            return;
        }
        let (generator, folder) =
            (self.generator, path::absolute(&self.file.modules_directory, path::parent(&self.file.file)));
        let option = if generator.is_one_of_many { " OPTIONAL" } else { "" };
        let lines = all.iter().map(|one| include(&self.index_name(cat!("-", one.configuration_in_names())), option));
        generator.add_file(path::join(&folder, self.index_name("")), list::join_with(lines, "").to_vec());
        self.write_configured_index(&folder);
        for unit in self.targets.iter().filter(|unit| offers_modules(unit)) {
            let entry = cat!("  ", self.module_property(unit), " \"${_name}=${_source},${_interface}\")\n");
            let script = cat!("block()\n", unit.module_loop(), entry, "  endwhile()\nendblock()\n");
            generator.add_file(path::join(&folder, self.script_name(unit)), script.to_vec());
        }
    }
}

fn include(file: &[u8], option: &str) -> Value {
    cat!("include(\"${CMAKE_CURRENT_LIST_DIR}/", unquoted(file), "\"", option, ")\n")
}
