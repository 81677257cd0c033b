//! Writes the files from which other projects import this one's targets.

use std::cell::RefCell;

use model::install::{BuildExport, ExportFile, ExportFormat, ExportedTarget, Item};
use model::{ByteSlice, DirectoryId, OrderedMap, OrderedSet, TargetId, TargetKind, Value, cat, list, path, put, text};

use super::export_rewrite::{PREFIX, Rewriter, elements, prefixed};
use crate::expression::Scope;
use crate::session::Generator;
use crate::unit::Unit;
use crate::usage::Requirement;

/// Properties that are exported as they are.
const LITERAL: [&str; 9] = [
    "INTERFACE_POSITION_INDEPENDENT_CODE",
    "COMPATIBLE_INTERFACE_BOOL",
    "COMPATIBLE_INTERFACE_STRING",
    "COMPATIBLE_INTERFACE_NUMBER_MIN",
    "COMPATIBLE_INTERFACE_NUMBER_MAX",
    "TRANSITIVE_COMPILE_PROPERTIES",
    "TRANSITIVE_LINK_PROPERTIES",
    "DEPRECATION",
    "SPDX_LICENSE",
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

/// `_imported_files` has the name of a target and a file by turns.
const CHECK_FILES: &str = r#"while(_imported_files)
  list(GET _imported_files 0 _name)
  list(GET _imported_files 1 _file)
  list(REMOVE_AT _imported_files 0 1)
  if(NOT EXISTS "${_file}")
    message(FATAL_ERROR "The imported target \"${_name}\" references the file\n   \"${_file}\"\nbut this file does not exist.  Possible reasons include:\n* The file was deleted, renamed, or moved to another location.\n* An install or uninstall procedure did not complete successfully.\n* The installation package was faulty and contained\n   \"${CMAKE_CURRENT_LIST_FILE}\"\nbut not all the files it references.\n")
  endif()
endwhile()
unset(_imported_files)
unset(_name)
unset(_file)
"#;

pub struct Exporter<'a> {
    pub generator: &'a Generator<'a>,
    pub file: &'a ExportFile,
    pub directory: DirectoryId,
    pub targets: Vec<Unit<'a>>,
    /// Where each target is installed; nowhere, in an export of the build tree.
    placements: OrderedMap<TargetId, Vec<&'a ExportedTarget>>,
    pub for_install: bool,
    /// Targets that another export of this project defines.
    foreign: RefCell<OrderedSet<Value>>,
    /// The packages that define the targets which this export's link.
    packages: RefCell<OrderedSet<Value>>,
}

/// A quoted argument in which only the install prefix is expanded.
pub fn argument(value: &[u8]) -> Value {
    text::quoted(value).replace(cat!("\\", PREFIX), PREFIX).into()
}

/// The name of the file that describes one configuration of an installed export.
pub fn configured_name(export: &ExportFile, configuration: &[u8]) -> Value {
    let separator = if matches!(export.format, ExportFormat::Specification(_)) { "@" } else { "-" };
    cat!(path::stem(&export.file), separator, configuration, path::extension(&export.file))
}

pub fn export_name(unit: &Unit) -> Value {
    unit.properties.non_empty("EXPORT_NAME").unwrap_or(&unit.name).clone()
}

impl<'a> Generator<'a> {
    fn members(&self, file: &ExportFile) -> &'a [ExportedTarget] {
        self.model.export_sets.get(&file.set).map_or(&[], Vec::as_slice)
    }

    pub fn exporter(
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
            packages: RefCell::default(),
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
        let others: Vec<_> = all[1..]
            .iter()
            .map(|other| other.exporter(&export.file, export.directory, &export.targets, false))
            .collect();
        let content = match &export.file.format {
            ExportFormat::Script => {
                let locations = [&exporter].into_iter().chain(&others).flat_map(Exporter::locations);
                [&exporter].into_iter().chain(&others).for_each(|one| one.write_built_module_scripts(all));
                exporter.framed(&cat!(exporter.declarations(), Vec::from_iter(locations), exporter.module_include()))
            }
            ExportFormat::AndroidMk => exporter.android_makefile(b""),
            ExportFormat::Specification(package) => exporter.specification(package, b"", &others).0,
        };
        self.add_file(export.file.file.clone(), content);
    }

    /// Where the files of an export wait in the build tree to be installed.
    pub fn export_folder(&self, scope: Scope, destination: &Value) -> Value {
        let destination = path::normalize(&scope.evaluate(destination));
        let digest = crate::digest(if destination.is_empty() { b"." } else { &destination });
        cat!(self.model[scope.directory].binary_dir, "/CMakeFiles/Export/", digest)
    }

    /// Returns the main file, and the one for this configuration if any target has a file.
    pub fn write_install_export(
        &'a self,
        scope: Scope<'a>,
        file: &'a ExportFile,
        destination: &Value,
    ) -> [Option<Value>; 2] {
        let (exporter, folder) =
            (self.exporter(file, scope.directory, &[], true), self.export_folder(scope, destination));
        let destination = path::normalize(&scope.evaluate(destination));
        if self.members(file).is_empty() {
            self.report(model::Diagnostic::bare_error(format!(
                "INSTALL(EXPORT) given unknown export \"{}\"",
                file.set
            )));
            return [None, None];
        }
        let (main, configured) = match &file.format {
            ExportFormat::Script => exporter.installed_script(&destination),
            ExportFormat::AndroidMk => (exporter.android_makefile(&destination), None),
            ExportFormat::Specification(package) => exporter.specification(package, &destination, &[]),
        };
        let configuration = if self.configuration.is_empty() { "noconfig".into() } else { self.configuration.lower() };
        [(file.file.clone(), Some(main)), (configured_name(file, &configuration), configured)].map(|(name, content)| {
            self.add_file(path::join(&folder, &name), content?);
            Some(path::join(&folder, name))
        })
    }
}

impl<'a> Exporter<'a> {
    /// The main file, and the one for this configuration if any target has a file.
    fn installed_script(&self, destination: &Value) -> (Vec<u8>, Option<Vec<u8>>) {
        let (stem, mut body) = (path::stem(&self.file.file), Vec::new());
        let prefix = self.generator.variable(self.directory, "CMAKE_INSTALL_PREFIX");
        if path::is_absolute(destination) {
            put!(body, "set(_IMPORT_PREFIX ", text::quoted(prefix), ")\n");
        } else {
            // A package under /usr can be found through the link /lib, which is one level less deep.
            let original = path::absolute(destination, prefix);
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
                "/..".repeat(path::components(destination).count()),
                "\" ABSOLUTE)\n"
            );
            put!(body, "if(_IMPORT_PREFIX STREQUAL \"/\")\n  set(_IMPORT_PREFIX \"\")\nendif()\n");
        }
        put!(body, self.declarations(), "\n");
        put!(body, "file(GLOB _configurations \"${CMAKE_CURRENT_LIST_DIR}/", stem, "-*.cmake\")\n");
        put!(
            body,
            "foreach(_file IN LISTS _configurations)\n  include(\"${_file}\")\nendforeach()\nunset(_configurations)\n",
            self.module_include(),
            "unset(_IMPORT_PREFIX)\n",
            CHECK_FILES
        );
        let locations = Some(self.locations()).filter(|locations| !locations.is_empty());
        (self.framed(&body), locations.map(|locations| cat!("# Written by rmake.\n", locations).to_vec()))
    }

    /// Reports a problem in the directory that asked for the export.
    pub fn refuse(&self, text: impl Into<Value>) {
        self.generator.error(&self.generator.directory_origin(self.directory), text);
    }

    fn error(&self, problem: String) {
        self.refuse(match &self.file.format {
            _ if !self.for_install => format!("export called with {}", problem.trim_start_matches("includes ")),
            ExportFormat::Specification(_) => format!("install(PACKAGE_INFO \"{}\" ...) {problem}", self.file.set),
            _ => format!("install(EXPORT \"{}\" ...) {problem}", self.file.set),
        });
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

    pub fn name(&self, unit: &Unit) -> Value {
        cat!(self.file.namespace, export_name(unit))
    }

    fn framed(&self, body: &[u8]) -> Vec<u8> {
        let mut out = b"# Imported targets, written by rmake.\n".to_vec();
        put!(out, self.dependency_searches(), "cmake_policy(PUSH)\ncmake_policy(VERSION 3.5...4.2)\n");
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

    /// The exports of the same kind that have a target, each with the name by which errors show it.
    fn exports_with(&self, id: TargetId) -> Vec<(&'a ExportFile, Value)> {
        let (generator, model) = (self.generator, self.generator.model);
        let has = |file: &ExportFile| generator.members(file).iter().any(|member| member.target == id);
        let built = model
            .build_exports
            .iter()
            .filter(|export| !self.for_install && (export.targets.contains(&id) || has(&export.file)));
        let rules =
            model.directories.iter().flat_map(|directory| &directory.install_rules).filter(|_| self.for_install);
        let installed = rules.filter_map(|rule| match &rule.item {
            Item::Export(file) if has(file) => Some((file, path::join(&rule.options.destination, &file.file))),
            _ => None,
        });
        let mut all: Vec<_> = built.map(|export| (&export.file, export.file.file.clone())).chain(installed).collect();
        all.retain(|(file, _)| {
            matches!(file.format, ExportFormat::AndroidMk) == matches!(self.file.format, ExportFormat::AndroidMk)
        });
        all.sort_by_key(|(file, _)| if self.for_install { &file.set } else { &file.file });
        all
    }

    pub fn has(&self, id: TargetId) -> bool {
        self.placements.contains_key(&id)
    }

    /// The name in the importing project of a target that `user` mentions, unless it has none.
    pub fn reference(&self, user: &Unit, id: TargetId) -> Option<Value> {
        let unit = user.other(id);
        if self.has(id) && !unit.imported {
            return Some(self.name(&unit));
        }
        let package = unit.properties.non_empty("EXPORT_FIND_PACKAGE_NAME").or(unit.package.as_ref());
        self.packages.borrow_mut().extend(package.cloned());
        if unit.imported {
            return Some(unit.name.clone());
        }
        let others = self.exports_with(id);
        let lead = format!("includes target \"{}\" which requires target \"{}\" that is not in", user.name, unit.name);
        let Some(&(first, _)) = others.first() else {
            self.error(format!("{lead} any export set."));
            return None;
        };
        let is_one_set = others
            .iter()
            .all(|(other, _)| other.set == first.set && (!first.set.is_empty() || other.file == first.file));
        if is_one_set && others.iter().all(|(other, _)| other.namespace == first.namespace) {
            let name = cat!(first.namespace, export_name(&unit));
            self.foreign.borrow_mut().insert(name.clone());
            return Some(name);
        }
        self.error(format!(
            "{lead} this export set, but in {}: {}.\nAn exported target cannot depend upon another target which is exported in more \
             than one export set or with more than one namespace. Consider consolidating the exports of the \"{}\" target to a single export.",
            if is_one_set { "another export set which is exported multiple times with different namespaces" } else { "multiple other export sets" },
            list::join_with(others.iter().map(|(_, shown)| shown), ", "),
            unit.name
        ));
        None
    }

    /// The target that a word in one of `user`'s properties means.
    pub fn find(&self, user: &Unit, name: &[u8]) -> Option<TargetId> {
        let model = self.generator.model;
        model
            .find_target(user.directory, name)
            .or_else(|| model.directories.iter().find_map(|other| other.local_targets.get(name).copied()))
    }

    /// Where a target's main file is for the importing project.
    pub fn location(&self, unit: &Unit) -> Value {
        self.place(unit, unit.artifact().path(), &unit.artifact().real_name)
    }

    fn place(&self, unit: &Unit, built: Value, installed: &Value) -> Value {
        let destination =
            self.placements(unit).filter(|member| !member.namelink_only).find_map(|member| member.destination.as_ref());
        destination.map_or(built, |destination| path::join(&prefixed(&unit.scope().evaluate(destination)), installed))
    }

    pub fn placements(&self, unit: &Unit) -> impl Iterator<Item = &'a ExportedTarget> {
        self.placements.get(&unit.id).into_iter().flatten().copied()
    }

    /// A target's properties for the importing project. With `renames`, the targets in them get their names there.
    pub fn properties(&self, unit: &Unit, renames: bool) -> OrderedMap<Value, Value> {
        let rename = |name: &[u8]| self.find(unit, name).filter(|_| renames).and_then(|id| self.reference(unit, id));
        self.check_exportable(unit);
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
                if ["$<CONFIG", "$<TARGET_POLICY"].iter().any(|mark| directory.contains_str(mark)) {
                    self.refuse(format!(
                        "Target \"{}\" is installed with INCLUDES DESTINATION set to a context sensitive path.  Paths which depend on the \
                         configuration, policy values or the link interface are not supported.  Consider using target_include_directories instead.",
                        unit.name
                    ));
                }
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
            ("SYMBOLIC", "SYMBOLIC", "1"),
        ];
        properties.extend(
            switches
                .into_iter()
                .filter(|(own, ..)| unit.is_on(own))
                .map(|(_, name, value)| (name.into(), value.into())),
        );
        properties.extend(super::export_modules::compile_properties(unit, &rewrite));
        properties.retain(|_, value| !value.is_empty());
        properties
    }

    fn check_exportable(&self, unit: &Unit) {
        for name in unit.property("EXPORT_PROPERTIES").elements() {
            let problem = match () {
                () if name.starts_with(b"IMPORTED_") || name.starts_with(b"INTERFACE_") => {
                    "IMPORTED_* and INTERFACE_* properties are reserved."
                }
                () if text::has_expression(unit.property(&name)) => {
                    "this property contains a generator expression. This is not allowed."
                }
                () => continue,
            };
            self.refuse(format!(
                "Target \"{}\" contains property \"{name}\" in EXPORT_PROPERTIES but {problem}",
                unit.name
            ));
        }
        if !self.file.old_link_interface && !old_link_interface(unit).is_empty() {
            self.refuse(format!(
                "Target \"{}\" has policy CMP0022 enabled, but also has old-style LINK_INTERFACE_LIBRARIES properties populated, but it \
                 was exported without the EXPORT_LINK_INTERFACE_LIBRARIES to export the old-style properties", unit.name
            ));
        }
    }

    /// An installed package must not point into the trees that it was built from.
    fn check_relocatable(&self, unit: &Unit, property: &str, paths: &Value) {
        let (generator, root) = (self.generator, self.generator.model.root());
        let prefix = unit.variable("CMAKE_INSTALL_PREFIX");
        for path in elements(paths).into_iter().filter(|path| !path.starts_with(b"$<")) {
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
            write_properties(&mut out, &name, self.properties(unit, true));
            self.write_file_sets(&mut out, unit, &name);
        }
        out
    }

    /// An object library whose objects are not installed passes on only its usage requirements.
    pub fn kind(&self, unit: &Unit) -> TargetKind {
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
            let mut properties = vec![match unit.kind {
                TargetKind::Object => (
                    "OBJECTS",
                    list::join(
                        unit.installed_objects()
                            .into_iter()
                            .map(|(object, name)| self.place(unit, unit.published_object(object), &name)),
                    ),
                ),
                _ => ("LOCATION", self.location(unit)),
            }];
            if let Some(library) = unit.import_library() {
                properties
                    .retain(|_| !self.for_install || self.placements(unit).any(|member| member.destination.is_some()));
                let place = self.placements(unit).find_map(|member| member.import_library_destination.as_ref());
                let installed =
                    place.map(|place| path::join(&prefixed(&unit.scope().evaluate(place)), path::name(&library)));
                properties
                    .extend(if self.for_install { installed } else { Some(library) }.map(|file| ("IMPLIB", file)));
            }
            let files = list::join(properties.iter().map(|(_, files)| files));
            match unit.kind {
                TargetKind::Static => properties.push(("LINK_INTERFACE_LANGUAGES", list::join(unit.own_languages()))),
                _ if unit.has_dlls() => {}
                TargetKind::Shared | TargetKind::Module if unit.artifact().soname.is_empty() => {
                    properties.push(("NO_SONAME", "TRUE".into()))
                }
                TargetKind::Shared => properties.push(("SONAME", unit.artifact().soname.clone())),
                _ => {}
            }
            let loaded = unit.private_shared_items(unit.link_scope()).into_iter().filter_map(|item| item.target);
            // The importing project can do without the libraries that are only loaded.
            let needed = self.foreign.borrow().len();
            properties.push(("LINK_DEPENDENT_LIBRARIES", list::join(loaded.filter_map(|id| self.reference(unit, id)))));
            self.foreign.borrow_mut().truncate(needed);
            let renamed = |name: Value| self.find(unit, &name).and_then(|id| self.reference(unit, id)).unwrap_or(name);
            properties.push(("LINK_INTERFACE_LIBRARIES", list::join(old_link_interface(unit).elements().map(renamed))));
            properties.push(("LINK_INTERFACE_MULTIPLICITY", unit.property("LINK_INTERFACE_MULTIPLICITY").clone()));
            let name = self.name(unit);
            put!(out, "\nset_property(TARGET ", name, " APPEND PROPERTY IMPORTED_CONFIGURATIONS ", config, ")\n");
            let named = properties
                .into_iter()
                .filter(|(_, value)| !value.is_empty())
                .map(|(name, value)| (cat!("IMPORTED_", name, "_", config), value));
            write_properties(&mut out, &name, named.collect());
            for file in files.elements().filter(|_| self.for_install) {
                put!(out, "list(APPEND _imported_files ", name, " ", argument(&file), ")\n");
            }
        }
        out
    }
}

fn old_link_interface<'a>(unit: &Unit<'a>) -> &'a Value {
    const NAME: &str = "LINK_INTERFACE_LIBRARIES";
    if unit.kind == TargetKind::Interface {
        Value::empty()
    } else {
        unit.config_property(NAME).unwrap_or(unit.property(NAME))
    }
}

fn write_properties(out: &mut Vec<u8>, target: &Value, properties: OrderedMap<Value, Value>) {
    if !properties.is_empty() {
        put!(*out, "set_target_properties(", target, " PROPERTIES\n");
        properties.iter().for_each(|(name, value)| put!(*out, "  ", name, " ", argument(value), "\n"));
        put!(*out, ")\n");
    }
}
