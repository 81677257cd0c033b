//! Writes the files from which other projects import this one's targets.

use std::cell::RefCell;

use model::install::{BuildExport, ExportFile, ExportedTarget, Item};
use model::{ByteSlice, DirectoryId, OrderedMap, OrderedSet, TargetId, TargetKind, Value, cat, list, path, put, text};

use super::export_rewrite::{PREFIX, Rewriter, prefixed};
use crate::expression::Scope;
use crate::session::Generator;
use crate::unit::Unit;
use crate::usage::Requirement;

/// Properties that are exported as they are.
const LITERAL: [&str; 8] = [
    "INTERFACE_POSITION_INDEPENDENT_CODE",
    "COMPATIBLE_INTERFACE_BOOL",
    "COMPATIBLE_INTERFACE_STRING",
    "COMPATIBLE_INTERFACE_NUMBER_MIN",
    "COMPATIBLE_INTERFACE_NUMBER_MAX",
    "TRANSITIVE_COMPILE_PROPERTIES",
    "TRANSITIVE_LINK_PROPERTIES",
    "DEPRECATION",
];
const LIBRARY_LISTS: [&str; 3] =
    ["INTERFACE_LINK_LIBRARIES", "INTERFACE_LINK_LIBRARIES_DIRECT", "INTERFACE_LINK_LIBRARIES_DIRECT_EXCLUDE"];

/// Makes a second `include()` do nothing. `_expected` lists the targets.
const GUARD: &str = r#"set(_missing "")
foreach(_name IN LISTS _expected)
  if(NOT TARGET "${_name}")
    list(APPEND _missing "${_name}")
  endif()
endforeach()
unset(_name)
if(_missing STREQUAL "")
  cmake_policy(POP)
  return()
elseif(NOT _missing STREQUAL _expected)
  message(FATAL_ERROR "Some (but not all) targets in this export set were already defined.\nNot yet defined: ${_missing}")
endif()
"#;

const CHECK_FILES: &str = r#"foreach(_file IN LISTS _expected)
  if(NOT EXISTS "${_file}")
    message(FATAL_ERROR "The package in \"${CMAKE_CURRENT_LIST_FILE}\" references the file\n  \"${_file}\"\nbut this file does not exist.")
  endif()
endforeach()
unset(_file)
"#;

struct Exporter<'a> {
    generator: &'a Generator<'a>,
    file: &'a ExportFile,
    directory: DirectoryId,
    targets: Vec<Unit<'a>>,
    /// Where each target is installed; nowhere, in an export of the build tree.
    placements: OrderedMap<TargetId, Vec<&'a ExportedTarget>>,
    for_install: bool,
    /// Targets that another export of this project defines.
    foreign: RefCell<OrderedSet<Value>>,
}

/// A quoted argument in which only the install prefix is expanded.
fn argument(value: &[u8]) -> Value {
    text::quoted(value).replace(cat!("\\", PREFIX), PREFIX).into()
}

fn export_name(unit: &Unit) -> Value {
    unit.properties.non_empty("EXPORT_NAME").unwrap_or(&unit.name).clone()
}

impl<'a> Generator<'a> {
    fn members(&self, file: &ExportFile) -> &'a [ExportedTarget] {
        self.model.export_sets.get(&file.set).map_or(&[], Vec::as_slice)
    }

    fn exporter(
        &'a self,
        file: &'a ExportFile,
        directory: DirectoryId,
        named: &[TargetId],
        for_install: bool,
    ) -> Exporter<'a> {
        let mut exporter = Exporter {
            generator: self,
            file,
            directory,
            targets: Vec::new(),
            placements: OrderedMap::default(),
            for_install,
            foreign: RefCell::default(),
        };
        let members = self.members(file).iter().filter(|member| !member.namelink_only).map(|member| member.target);
        for id in named.iter().copied().chain(members) {
            match exporter.placements.insert(id, Vec::new()) {
                None => exporter.targets.push(self.unit(id)),
                Some(_) => exporter
                    .error(format!("includes target \"{}\" more than once in the export set.", self.model[id].name)),
            }
        }
        for member in self.members(file).iter().filter(|_| for_install) {
            exporter.placements.entry(member.target).and_modify(|placements| placements.push(member));
        }
        exporter
    }

    pub fn write_build_export(&'a self, export: &'a BuildExport, all: &[&'a Generator<'a>]) {
        let exporter = self.exporter(&export.file, export.directory, &export.targets, false);
        let mut body = [exporter.declarations(), exporter.locations()].concat();
        for other in &all[1..] {
            body.extend(other.exporter(&export.file, export.directory, &export.targets, false).locations());
        }
        self.add_file(export.file.file.clone(), exporter.framed(&body));
    }

    /// Returns the main file, and the one for this configuration if any target has a file.
    pub fn write_install_export(
        &'a self,
        scope: Scope<'a>,
        file: &'a ExportFile,
        destination: &Value,
    ) -> [Option<Value>; 2] {
        let (exporter, destination) =
            (self.exporter(file, scope.directory, &[], true), path::normalize(&scope.evaluate(destination)));
        let folder = cat!(self.model[scope.directory].binary_dir, "/CMakeFiles/Export/", crate::digest(&destination));
        let (stem, mut body) = (path::stem(&file.file), Vec::new());
        if path::is_absolute(&destination) {
            put!(
                body,
                "set(_IMPORT_PREFIX ",
                text::quoted(self.variable(scope.directory, "CMAKE_INSTALL_PREFIX")),
                ")\n"
            );
        } else {
            // A package under /usr can be found through the link /lib, which is one level less deep.
            let original = path::absolute(&destination, self.variable(scope.directory, "CMAKE_INSTALL_PREFIX"));
            put!(body, "get_filename_component(_IMPORT_PREFIX \"${CMAKE_CURRENT_LIST_DIR}\" REALPATH)\n");
            put!(
                body,
                "if(NOT _IMPORT_PREFIX STREQUAL ",
                text::quoted(&original),
                ")\n  set(_IMPORT_PREFIX \"${CMAKE_CURRENT_LIST_DIR}\")\nendif()\n"
            );
            put!(
                body,
                "get_filename_component(_IMPORT_PREFIX \"${_IMPORT_PREFIX}",
                "/..".repeat(path::components(&destination).count()),
                "\" ABSOLUTE)\n"
            );
            put!(body, "if(_IMPORT_PREFIX STREQUAL \"/\")\n  set(_IMPORT_PREFIX \"\")\nendif()\n");
        }
        put!(body, exporter.declarations(), "\nset(_expected \"\")\n");
        put!(body, "file(GLOB _configurations \"${CMAKE_CURRENT_LIST_DIR}/", stem, "-*.cmake\")\n");
        put!(
            body,
            "foreach(_file IN LISTS _configurations)\n  include(\"${_file}\")\nendforeach()\nunset(_configurations)\nunset(_IMPORT_PREFIX)\n",
            CHECK_FILES
        );
        let (main, locations) = (path::join(&folder, &file.file), exporter.locations());
        let configuration = if self.configuration.is_empty() { "noconfig".into() } else { self.configuration.lower() };
        let configured = (!locations.is_empty()).then(|| cat!(folder, "/", stem, "-", configuration, ".cmake"));
        self.add_file(main.clone(), exporter.framed(&body));
        configured
            .iter()
            .for_each(|file| self.add_file(file.clone(), cat!("# Written by rmake.\n", locations).to_vec()));
        [Some(main), configured]
    }
}

impl<'a> Exporter<'a> {
    fn error(&self, problem: String) {
        let text = match self.for_install {
            true => format!("install(EXPORT \"{}\" ...) {problem}", self.file.set),
            false => format!("export called with {}", problem.trim_start_matches("includes ")),
        };
        self.generator.error(&self.generator.directory_origin(self.directory), text);
    }

    fn name(&self, unit: &Unit) -> Value {
        cat!(self.file.namespace, export_name(unit))
    }

    fn framed(&self, body: &[u8]) -> Vec<u8> {
        let mut out =
            b"# Imported targets, written by rmake.\ncmake_policy(PUSH)\ncmake_policy(VERSION 3.5...4.2)\n".to_vec();
        put!(
            out,
            "set(_expected ",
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
        put!(out, "unset(_expected)\nunset(_missing)\ncmake_policy(POP)\n");
        out
    }

    /// The other exports of the same kind that have a target.
    fn exports_with(&self, id: TargetId) -> Vec<&'a ExportFile> {
        let (generator, model) = (self.generator, self.generator.model);
        let has = |file: &ExportFile| generator.members(file).iter().any(|member| member.target == id);
        if !self.for_install {
            return model
                .build_exports
                .iter()
                .filter(|export| export.targets.contains(&id) || has(&export.file))
                .map(|export| &export.file)
                .collect();
        }
        let rules = model.directories.iter().flat_map(|directory| &directory.install_rules);
        rules
            .filter_map(|rule| if let Item::Export(file) = &rule.item { Some(file) } else { None })
            .filter(|file| has(file))
            .collect()
    }

    /// The name in the importing project of a target that `user` mentions.
    fn reference(&self, user: &Unit, id: TargetId) -> Value {
        let unit = user.other(id);
        if unit.imported {
            return unit.name.clone();
        }
        if self.placements.contains_key(&id) {
            return self.name(&unit);
        }
        let others = self.exports_with(id);
        let lead = format!("includes target \"{}\" which requires target \"{}\" that is not in", user.name, unit.name);
        match others[..] {
            [] => self.error(format!("{lead} any export set.")),
            [first, ..] if others.iter().all(|other| other.namespace == first.namespace && (other.set == first.set && !first.set.is_empty() || other.file == first.file)) => {
                let name = cat!(first.namespace, export_name(&unit));
                self.foreign.borrow_mut().insert(name.clone());
                return name;
            }
            _ => self.error(format!(
                "{lead} this export set, but in multiple other export sets: {}.\nAn exported target cannot depend upon another target \
                 which is exported multiple times. Consider consolidating the exports of the \"{}\" target to a single export.",
                list::join_with(others.iter().map(|other| &other.file), ", "),
                unit.name
            )),
        }
        unit.name.clone()
    }

    fn placements(&self, unit: &Unit) -> impl Iterator<Item = &'a ExportedTarget> {
        self.placements.get(&unit.id).into_iter().flatten().copied()
    }

    fn properties(&self, unit: &Unit) -> OrderedMap<Value, Value> {
        let model = self.generator.model;
        let everywhere = |name: &[u8]| {
            model
                .find_target(unit.directory, name)
                .or_else(|| model.directories.iter().find_map(|other| other.local_targets.get(name).copied()))
        };
        let rename = |name: &[u8]| everywhere(name).map(|id| self.reference(unit, id));
        let rewrite = |value: &[u8], lists_paths: bool, lists_targets: bool| {
            Rewriter { for_install: self.for_install, lists_paths, lists_targets, rename: &rename }.rewrite(value)
        };
        let mut properties = OrderedMap::<Value, Value>::default();
        for requirement in Requirement::all() {
            use Requirement::*;
            let (name, lists_paths) = (
                requirement.interface_property(),
                matches!(
                    requirement,
                    IncludeDirectories | SystemIncludeDirectories | Sources | LinkDirectories | LinkDepends
                ),
            );
            let mut value = rewrite(unit.property(name), lists_paths, false);
            for directory in self
                .placements(unit)
                .flat_map(|member| &member.include_destinations)
                .filter(|_| requirement == IncludeDirectories)
            {
                value.push_element(prefixed(&rewrite(directory, true, false)));
            }
            if lists_paths && requirement != SystemIncludeDirectories && self.for_install {
                self.check_relocatable(unit, name, &value);
            }
            properties.insert(name.into(), value);
        }
        let is_linkable = unit.kind != TargetKind::Executable || unit.is_on("ENABLE_EXPORTS");
        properties.extend(
            LIBRARY_LISTS
                .iter()
                .filter(|_| is_linkable)
                .map(|&name| (name.into(), rewrite(unit.property(name), false, true))),
        );
        let declared =
            LITERAL[1..7].iter().flat_map(|list| unit.property(list).elements()).map(|name| cat!("INTERFACE_", name));
        properties.extend(declared.map(|name| (name.clone(), rewrite(unit.property(name), false, false))));
        let literal = LITERAL.into_iter().map(Value::from).chain(unit.property("EXPORT_PROPERTIES").elements());
        properties.extend(literal.map(|name| (name.clone(), unit.property(name).clone())));
        let switches = [
            ("ENABLE_EXPORTS", "ENABLE_EXPORTS", "1"),
            ("IMPORTED_NO_SYSTEM", "IMPORTED_NO_SYSTEM", "1"),
            ("EXPORT_NO_SYSTEM", "SYSTEM", "0"),
        ];
        properties.extend(
            switches
                .into_iter()
                .filter(|(own, ..)| unit.is_on(own))
                .map(|(_, name, value)| (name.into(), value.into())),
        );
        properties.retain(|_, value| !value.is_empty());
        properties
    }

    /// An installed package must not point into the trees that it was built from.
    fn check_relocatable(&self, unit: &Unit, property: &str, paths: &Value) {
        let (generator, root) = (self.generator, self.generator.model.root());
        let prefix = unit.variable("CMAKE_INSTALL_PREFIX");
        for path in paths.elements().filter(|path| {
            !paths.contains_str("$<") || !path.contains_str("$<") && path::is_absolute(path) && !path.ends_with(b">")
        }) {
            let is_installed =
                |tree: &Value| path::within(&path, prefix).is_some() && path::within(prefix, tree).is_some();
            let tree = [("build", &root.binary_dir), ("source", &root.source_dir)]
                .into_iter()
                .find(|(_, tree)| path::within(&path, tree).is_some() && !is_installed(tree));
            let problem = match tree {
                Some((tree, _)) => format!("path:\n  \"{path}\"\nwhich is prefixed in the {tree} directory."),
                None if path::is_absolute(&path) || path.starts_with(PREFIX.as_bytes()) => continue,
                None => format!("relative path:\n  \"{path}\""),
            };
            generator.error(
                &generator.directory_origin(unit.directory),
                format!("Target \"{}\" {property} property contains {problem}", unit.name),
            );
        }
    }

    fn declarations(&self) -> Vec<u8> {
        let mut out = Vec::new();
        for unit in &self.targets {
            let (name, kind) = (self.name(unit), self.kind(unit));
            match kind.name().strip_suffix("_LIBRARY") {
                Some(kind) => put!(out, "\nadd_library(", name, " ", kind, " IMPORTED)\n"),
                None => put!(out, "\nadd_executable(", name, " IMPORTED)\n"),
            }
            write_properties(&mut out, &name, self.properties(unit));
            self.write_file_sets(&mut out, unit, &name);
        }
        out
    }

    /// An object library whose objects are not installed passes on only its usage requirements.
    fn kind(&self, unit: &Unit) -> TargetKind {
        let lacks_objects = unit.kind == TargetKind::Object
            && self.for_install
            && self.placements(unit).all(|member| member.destination.is_none());
        if lacks_objects { TargetKind::Interface } else { unit.kind }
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
                    None if !self.for_install => {
                        (unit.file_set_paths(name, "BASE_DIRS"), layout.into_values().flatten().collect())
                    }
                    None => return unit.error(format!(
                        "install TARGETS target {} is exported but not all of its interface file sets are installed",
                        unit.name
                    )),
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
            let destination = self
                .placements(unit)
                .filter(|member| !member.namelink_only)
                .find_map(|member| member.destination.as_ref());
            let destination = destination.map(|destination| prefixed(&unit.scope().evaluate(destination)));
            let place = |built: Value, installed: &Value| {
                destination.as_ref().map_or(built, |destination| path::join(destination, installed))
            };
            let mut properties = vec![match unit.kind {
                TargetKind::Object => (
                    "OBJECTS",
                    list::join(unit.installed_objects().into_iter().map(|(object, name)| place(object.clone(), &name))),
                ),
                _ => ("LOCATION", place(unit.artifact().path(), &unit.artifact().real_name)),
            }];
            let files = argument(&properties[0].1);
            match unit.kind {
                TargetKind::Static => properties.push(("LINK_INTERFACE_LANGUAGES", list::join(unit.own_languages()))),
                TargetKind::Shared | TargetKind::Module if unit.artifact().soname.is_empty() => {
                    properties.push(("NO_SONAME", "TRUE".into()))
                }
                TargetKind::Shared => properties.push(("SONAME", unit.artifact().soname.clone())),
                _ => {}
            }
            let loaded = unit.private_shared_items(unit.link_scope()).into_iter().filter_map(|item| item.target);
            properties.push(("LINK_DEPENDENT_LIBRARIES", list::join(loaded.map(|id| self.reference(unit, id)))));
            properties.push(("LINK_INTERFACE_MULTIPLICITY", unit.property("LINK_INTERFACE_MULTIPLICITY").clone()));
            let name = self.name(unit);
            put!(out, "\nset_property(TARGET ", name, " APPEND PROPERTY IMPORTED_CONFIGURATIONS ", config, ")\n");
            let named = properties
                .into_iter()
                .filter(|(_, value)| !value.is_empty())
                .map(|(name, value)| (cat!("IMPORTED_", name, "_", config), value));
            write_properties(&mut out, &name, named.collect());
            if self.for_install {
                put!(out, "list(APPEND _expected ", files, ")\n");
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
