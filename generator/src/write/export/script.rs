//! An export as a CMake script.

use model::{ByteSlice, OrderedMap, OrderedSet, TargetKind, Value, cat, list, path, put, text};

use super::Exporter;
use super::rewrite::{PREFIX, prefixed};
use crate::session::Generator;
use crate::unit::Unit;

/// Makes a second `include()` do nothing. `_rmake_expected` lists the targets.
const GUARD: &str = r#"set(_rmake_missing "")
foreach(_rmake_name IN LISTS _rmake_expected)
  if(NOT TARGET "${_rmake_name}")
    list(APPEND _rmake_missing "${_rmake_name}")
  endif()
endforeach()
unset(_rmake_name)
if(_rmake_missing STREQUAL "")
  unset(_rmake_expected)
  unset(_rmake_missing)
  cmake_policy(POP)
  return()
elseif(NOT _rmake_missing STREQUAL _rmake_expected)
  message(FATAL_ERROR "Some (but not all) targets in this export set were already defined.\nNot yet defined: ${_rmake_missing}")
endif()
"#;

/// `_rmake_imported_files` has the name of a target and a file by turns.
const CHECK_FILES: &str = r#"while(_rmake_imported_files)
  list(GET _rmake_imported_files 0 _rmake_name)
  list(GET _rmake_imported_files 1 _rmake_file)
  list(REMOVE_AT _rmake_imported_files 0 1)
  if(NOT EXISTS "${_rmake_file}")
    message(FATAL_ERROR "The imported target \"${_rmake_name}\" references the file\n   \"${_rmake_file}\"\nbut this file does not exist.  Possible reasons include:\n* The file was deleted, renamed, or moved to another location.\n* An install or uninstall procedure did not complete successfully.\n* The installation package was faulty and contained\n   \"${CMAKE_CURRENT_LIST_FILE}\"\nbut not all the files it references.\n")
  endif()
endwhile()
unset(_rmake_imported_files)
unset(_rmake_name)
unset(_rmake_file)
"#;

/// A quoted argument in which only the install prefix is expanded.
pub fn argument(value: &[u8]) -> Value {
    text::quoted(value).replace(cat!("\\", PREFIX), PREFIX).into()
}

impl<'a> Exporter<'a> {
    /// The one file for the build tree. `others` export the further configurations.
    pub fn built_script(&self, others: &[Exporter<'a>], all: &[&'a Generator<'a>]) -> Vec<u8> {
        let exporters = || [self].into_iter().chain(others);
        exporters().for_each(|one| one.write_built_module_scripts(all));
        let declarations = self.declarations();
        let locations: Vec<_> = exporters().flat_map(Exporter::locations).collect();
        self.framed(&cat!(declarations, locations, self.module_include()))
    }

    /// The main file, and the one for this configuration if any target has a file.
    pub fn installed_script(&self, destination: &Value) -> (Vec<u8>, Option<Vec<u8>>) {
        let (stem, mut body) = (path::stem(&self.file.file), self.prefix_search(destination));
        put!(body, self.declarations(), "\n");
        put!(body, "file(GLOB _rmake_configurations \"${CMAKE_CURRENT_LIST_DIR}/", stem, "-*.cmake\")\n");
        put!(
            body,
            "foreach(_rmake_file IN LISTS _rmake_configurations)\n  include(\"${_rmake_file}\")\nendforeach()\nunset(_rmake_configurations)\n",
            self.module_include(),
            "unset(_IMPORT_PREFIX)\n",
            CHECK_FILES
        );
        let locations = Some(self.locations()).filter(|locations| !locations.is_empty());
        (self.framed(&body), locations.map(|locations| cat!("# Written by rmake.\n", locations).to_vec()))
    }

    /// Sets the prefix from the place of the file.
    fn prefix_search(&self, destination: &Value) -> Vec<u8> {
        let prefix = self.generator.variable(self.directory, "CMAKE_INSTALL_PREFIX");
        let fixed = cat!("set(_IMPORT_PREFIX ", text::quoted(prefix), ")\n");
        if path::is_absolute(destination) {
            return fixed.to_vec();
        }
        // Package managers that move the file, such as vcpkg, find these lines by their text.
        let up = |from: &str| cat!("get_filename_component(_IMPORT_PREFIX \"${", from, "}\" PATH)\n");
        let mut out = up("CMAKE_CURRENT_LIST_FILE").to_vec();
        path::components(destination).for_each(|_| put!(out, up("_IMPORT_PREFIX")));
        // A package under /usr can be found through the link /lib, which is one level less deep.
        let original = path::absolute(destination, prefix);
        if original.starts_with(b"/usr/lib") {
            put!(out, "get_filename_component(_rmake_file \"${CMAKE_CURRENT_LIST_DIR}\" REALPATH)\n");
            put!(out, "if(_rmake_file STREQUAL ", text::quoted(&original), ")\n  ", fixed, "endif()\n");
        }
        put!(out, "if(_IMPORT_PREFIX STREQUAL \"/\")\n  set(_IMPORT_PREFIX \"\")\nendif()\n");
        out
    }

    /// The calls that find the packages which the targets need. They return from the file when one is missing.
    fn dependency_searches(&self) -> Vec<u8> {
        let (model, linked) = (self.generator.model, self.packages.borrow());
        let settings = |name: &Value| model.package_dependencies.get(&(self.file.set.clone(), name.clone()));
        let named = model.package_dependencies.keys().filter(|(set, _)| *set == self.file.set).map(|(_, name)| name);
        let candidates: OrderedSet<_> = named.chain(model.found_packages.keys()).chain(linked.iter()).collect();
        let mut out = Vec::new();
        for name in candidates.into_iter().filter(|_| self.file.finds_dependencies) {
            if settings(name).and_then(|settings| settings.enabled).unwrap_or(linked.contains(name)) {
                put!(
                    out,
                    if out.is_empty() { "include(CMakeFindDependencyMacro)\n" } else { "" },
                    "find_dependency(",
                    name
                );
                settings(name)
                    .into_iter()
                    .flat_map(|settings| &settings.arguments)
                    .for_each(|word| put!(out, " ", text::quoted(word)));
                put!(out, ")\n");
            }
        }
        out
    }

    fn framed(&self, body: &[u8]) -> Vec<u8> {
        let mut out = b"# Imported targets, written by rmake.\n".to_vec();
        put!(out, self.dependency_searches(), "cmake_policy(PUSH)\ncmake_policy(VERSION 3.5...4.2)\n");
        put!(
            out,
            "set(_rmake_expected ",
            argument(&list::join(self.targets.iter().map(|unit| self.name(unit)))),
            ")\n",
            GUARD,
            body
        );
        for name in self.foreign.borrow().iter() {
            put!(
                out,
                "if(NOT TARGET ",
                name,
                " AND CMAKE_FIND_PACKAGE_NAME)\n  set(${CMAKE_FIND_PACKAGE_NAME}_FOUND FALSE)\n"
            );
            put!(
                out,
                "  set(${CMAKE_FIND_PACKAGE_NAME}_NOT_FOUND_MESSAGE \"The following imported targets are referenced, but are missing: ",
                name,
                "\")\nendif()\n"
            );
        }
        put!(out, "unset(_rmake_expected)\nunset(_rmake_missing)\ncmake_policy(POP)\n");
        out
    }

    fn declarations(&self) -> Vec<u8> {
        let mut out = Vec::new();
        for unit in &self.targets {
            let (name, kind) = (self.name(unit), self.kind(unit));
            match kind.name().strip_suffix("_LIBRARY") {
                Some(kind) => put!(out, "\nadd_library(", name, " ", kind, " IMPORTED)\n"),
                None => put!(out, "\nadd_executable(", name, " IMPORTED)\n"),
            }
            write_properties(&mut out, &name, self.properties(unit, true));
            self.write_file_sets(&mut out, unit, &name);
        }
        out
    }

    fn write_file_sets(&self, out: &mut Vec<u8>, unit: &Unit, target: &Value) {
        for (name, set) in unit.file_sets.iter().filter(|(_, set)| set.visibility.for_users()) {
            let layout = unit.file_set_layout(name);
            let destination =
                self.placements(unit).flat_map(|member| &member.file_sets).find(|(installed, _)| installed == name);
            let (bases, files): (Vec<_>, Vec<_>) =
                match destination.map(|(_, destination)| prefixed(&unit.scope().evaluate(destination))) {
                    Some(base) => {
                        let files = layout.iter().flat_map(|(directory, files)| {
                            files.iter().map(|file| path::join(&path::join(&base, directory.clone()), path::name(file)))
                        });
                        (vec![base.clone()], files.collect())
                    }
                    None if !self.for_install
                        && self.generator.members(self.file).iter().all(|member| {
                            member.target != unit.id
                                || member.namelink_only
                                || member.file_sets.iter().any(|(installed, _)| installed == name)
                        }) =>
                    {
                        (unit.file_set_paths(name, "BASE_DIRS"), layout.into_values().flatten().collect())
                    }
                    None => {
                        return self.refuse(format!(
                            "File set \"{name}\" is listed in interface file sets of {} but has not been exported",
                            unit.name
                        ));
                    }
                };
            let [bases, files] =
                [bases, files].map(|paths| list::join_with(paths.iter().map(|path| argument(path)), " "));
            put!(
                *out,
                "if(CMAKE_VERSION VERSION_LESS 3.23)\n  set_property(TARGET ",
                target,
                " APPEND PROPERTY INTERFACE_INCLUDE_DIRECTORIES ",
                bases,
                ")\n"
            );
            put!(
                *out,
                "else()\n  target_sources(",
                target,
                " INTERFACE FILE_SET ",
                name,
                " TYPE ",
                set.kind,
                " BASE_DIRS ",
                bases,
                " FILES ",
                files,
                ")\nendif()\n"
            );
        }
    }

    /// Where the files of this configuration are.
    fn locations(&self) -> Vec<u8> {
        let config = if self.generator.config.is_empty() { "NOCONFIG".into() } else { self.generator.config.clone() };
        let mut out = Vec::new();
        for unit in self.targets.iter().filter(|unit| self.kind(unit) != TargetKind::Interface) {
            let (properties, files) = self.configured_properties(unit);
            let name = self.name(unit);
            put!(out, "\nset_property(TARGET ", name, " APPEND PROPERTY IMPORTED_CONFIGURATIONS ", config, ")\n");
            let named = properties
                .into_iter()
                .filter(|(_, value)| !value.is_empty())
                .map(|(name, value)| (cat!("IMPORTED_", name, "_", config), value));
            write_properties(&mut out, &name, named.collect());
            for file in files.elements().filter(|_| self.for_install) {
                put!(out, "list(APPEND _rmake_imported_files ", name, " ", argument(&file), ")\n");
            }
        }
        out
    }
}

fn write_properties(out: &mut Vec<u8>, target: &Value, properties: OrderedMap<Value, Value>) {
    if !properties.is_empty() {
        put!(*out, "set_target_properties(", target, " PROPERTIES\n");
        properties.iter().for_each(|(name, value)| put!(*out, "  ", name, " ", argument(value), "\n"));
        put!(*out, ")\n");
    }
}
