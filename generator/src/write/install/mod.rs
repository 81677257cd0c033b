//! Writes each directory's `cmake_install.cmake`.

mod rule;

use model::install::Item;
use model::text::quoted;
use model::{Diagnostic, DirectoryId, Value, cat, list, path, put, text};

use crate::multi_config::{installed_by_default, script_for_each};
use crate::session::Generator;

/// Lists the directories that can be installed at the same time, with a zero byte between two.
pub const PARALLEL_INSTALL: &str = "CMakeFiles/parallel-install";

/// Defaults that a caller overrides with `-D`, and the names that older callers use.
const PROLOGUE: &str = r#"string(REGEX REPLACE "/$" "" CMAKE_INSTALL_PREFIX "${CMAKE_INSTALL_PREFIX}")
if(NOT DEFINED CMAKE_INSTALL_CONFIG_NAME)
  set(CMAKE_INSTALL_CONFIG_NAME "${_built_configuration}")
  if(BUILD_TYPE)
    set(CMAKE_INSTALL_CONFIG_NAME "${BUILD_TYPE}")
  endif()
  message(STATUS "Install configuration: \"${CMAKE_INSTALL_CONFIG_NAME}\"")
endif()
if(COMPONENT AND NOT CMAKE_INSTALL_COMPONENT)
  set(CMAKE_INSTALL_COMPONENT "${COMPONENT}")
  message(STATUS "Install component: \"${COMPONENT}\"")
endif()
"#;

const MANIFEST: &str = r#"set(_manifest install_manifest)
if(CMAKE_INSTALL_LOCAL_ONLY)
  set(_manifest install_local_manifest)
elseif(CMAKE_INSTALL_COMPONENT MATCHES "[^a-zA-Z0-9_.+-]" AND CMAKE_INSTALL_COMPONENT)
  string(MD5 _digest "${CMAKE_INSTALL_COMPONENT}")
  string(APPEND _manifest "_${_digest}")
elseif(CMAKE_INSTALL_COMPONENT)
  string(APPEND _manifest "_${CMAKE_INSTALL_COMPONENT}")
endif()
list(JOIN CMAKE_INSTALL_MANIFEST_FILES "\n" _installed)
file(WRITE "${CMAKE_CURRENT_LIST_DIR}/${_manifest}.txt" "${_installed}")
"#;

impl<'a> Generator<'a> {
    /// The directories whose rules an installation of the whole project runs.
    pub fn installed_directories(&self) -> impl Iterator<Item = DirectoryId> {
        let is_excluded =
            |id: DirectoryId| id != DirectoryId::ROOT && self.model[id].properties.is_on("EXCLUDE_FROM_ALL");
        self.model.directory_ids().filter(move |&id| !self.model.ancestry(id).any(is_excluded))
    }

    /// Returns the file, if the directory has one.
    pub fn write_install_script(&'a self, id: DirectoryId, all: &[&'a Generator<'a>]) -> Option<Value> {
        let directory = &self.model[id];
        if text::is_on(self.top_variable("CMAKE_SKIP_INSTALL_RULES")) {
            if directory.install_rules.iter().any(|rule| !matches!(rule.item, Item::Subdirectory(_))) {
                let text = "CMAKE_SKIP_INSTALL_RULES was enabled even though installation rules have been specified";
                self.report(Diagnostic::warning(&self.directory_origin(DirectoryId::ROOT), text));
            }
            return None;
        }
        let mut out = cat!("# Installs what ", directory.source_dir, " declares. Written by rmake.\n").to_vec();
        let variable = |name: &str| self.model.variable(id, name);
        let prefix = variable("CMAKE_STAGING_PREFIX").or(variable("CMAKE_INSTALL_PREFIX"));
        let names = [
            "CMAKE_INSTALL_SO_NO_EXE",
            "CMAKE_CROSSCOMPILING",
            "CMAKE_OBJDUMP",
            "CMAKE_GET_RUNTIME_DEPENDENCIES_PLATFORM",
            "CMAKE_GET_RUNTIME_DEPENDENCIES_TOOL",
            "CMAKE_GET_RUNTIME_DEPENDENCIES_COMMAND",
            "CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS",
        ];
        for (name, value) in
            [("CMAKE_INSTALL_PREFIX", prefix)].into_iter().chain(names.map(|name| (name, variable(name))))
        {
            value.into_iter().for_each(|value| {
                put!(out, "if(NOT DEFINED ", name, ")\n  set(", name, " ", quoted(value), ")\nendif()\n")
            });
        }
        put!(out, "set(_built_configuration ", quoted(installed_by_default(all)), ")\n", PROLOGUE);
        // Before CMP0082, subdirectories came after the directory's own rules.
        let mut rules: Vec<_> = directory.install_rules.iter().collect();
        rules.sort_by_key(|rule| !directory.policies.is_new(82) && matches!(rule.item, Item::Subdirectory(_)));
        for rule in rules {
            out.extend(script_for_each(all, "CMAKE_INSTALL_CONFIG_NAME", b"", |one, out| {
                one.write_install_rule(out, id, rule)
            }));
        }
        for target in directory.targets.iter().map(|&target| &self.model[target]) {
            let scripts = ["PRE_INSTALL_SCRIPT", "POST_INSTALL_SCRIPT"]
                .into_iter()
                .filter_map(|name| target.properties.non_empty(name));
            scripts.for_each(|script| put!(out, "include(", quoted(script), ")\n"));
        }
        match id {
            DirectoryId::ROOT => {
                let separate = self.installed_directories().filter(|_| self.model.properties.is_on("INSTALL_PARALLEL"));
                let names = list::join_with(separate.map(|id| &self.model[id].binary_dir), "\0");
                self.add_file(path::join(self.top(), PARALLEL_INSTALL), names.to_vec());
                put!(out, "\n", MANIFEST);
            }
            _ => put!(out, "\nif(CMAKE_INSTALL_LOCAL_ONLY)\n", MANIFEST, "endif()\n"),
        }
        let file = path::join(&directory.binary_dir, "cmake_install.cmake");
        self.add_file(file.clone(), out);
        Some(file)
    }
}
