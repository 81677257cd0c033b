//! Writes the commands of one install rule.

use model::install::{ExportFile, InstallRule, Item, Namelink, Options};
use model::text::quoted;
use model::{Backtrace, ByteSlice, DirectoryId, TargetKind, Value, cat, list, path, put, text};

use crate::expression::{Purpose, Scope};
use crate::session::Generator;
use crate::unit::Unit;
use crate::write::export::configured_name;
use crate::write::tests::is_one_of;

const ABSOLUTE: &str = r#"  if(CMAKE_WARN_ON_ABSOLUTE_INSTALL_DESTINATION)
    message(WARNING "ABSOLUTE path INSTALL DESTINATION : ${CMAKE_ABSOLUTE_DESTINATION_FILES}")
  endif()
  if(CMAKE_ERROR_ON_ABSOLUTE_INSTALL_DESTINATION)
    message(FATAL_ERROR "ABSOLUTE path INSTALL DESTINATION forbidden (by caller): ${CMAKE_ABSOLUTE_DESTINATION_FILES}")
  endif()
"#;

/// Writes the commands of one rule.
struct Writer<'a> {
    out: Vec<u8>,
    scope: Scope<'a>,
    options: &'a Options,
    /// The destination as script text. Like file names, it may refer to variables of the install script.
    destination: Value,
}

impl<'a> Generator<'a> {
    pub fn write_install_rule(
        &'a self,
        out: &mut Vec<u8>,
        directory: DirectoryId,
        InstallRule { item, options, origin }: &'a InstallRule,
    ) {
        let scope = Scope { purpose: Purpose::Install, ..Scope::new(self, directory, &Backtrace::NONE) };
        let destination = scope.evaluate(&options.destination);
        // An empty one is an error once the rule runs.
        let destination = if destination.is_empty() || path::is_absolute(&destination) {
            destination
        } else {
            cat!("${CMAKE_INSTALL_PREFIX}/", destination)
        };
        let mut writer = Writer { out: Vec::new(), scope, options, destination };
        let mut conditions = Vec::new();
        match item {
            Item::Files { files, executable, rename } => {
                let rename = rename
                    .iter()
                    .flat_map(|name| ["RENAME".into(), cat!("\"", scope.evaluate(name), "\"")])
                    .collect::<Vec<_>>();
                writer.install(if *executable { "PROGRAM" } else { "FILE" }, &rename, &writer.paths(files), &[]);
            }
            Item::Directories { directories, filters } => {
                let filters: Vec<_> = filters.iter().map(|word| quoted(word)).collect();
                writer.install("DIRECTORY", &[], &writer.paths(directories), &filters);
            }
            Item::Target { target, namelink } => writer.install_target(self.unit(*target), *namelink, origin),
            Item::ImportLibrary { target } => {
                let optional = (!options.optional).then(|| "OPTIONAL".into());
                writer.install(
                    "STATIC_LIBRARY",
                    optional.as_slice(),
                    self.unit(*target).import_library().as_slice(),
                    &[],
                )
            }
            Item::ModuleInterfaces { target }
                if !self.model[*target].file_sets.values().any(|set| set.kind == "CXX_MODULES") => {}
            Item::ModuleInterfaces { target } => {
                put!(writer.out, self.unit(*target).module_loop());
                writer.install("FILE", &[], &["${_interface}".into()], &[]);
                put!(writer.out, "  endwhile()\n");
            }
            Item::ImportedRuntime { target } => writer.install_imported(self.unit(*target)),
            Item::FileSet { target, name } => writer.install_file_set(self.unit(*target), name),
            Item::Code { text, evaluated } => {
                put!(writer.out, "  ", if *evaluated { scope.evaluate(text) } else { text.clone() }, "\n")
            }
            Item::Export(export) => writer.install_export(export),
            Item::RuntimeDependencies { set, filters } => writer.install_dependencies(set, filters),
            Item::Subdirectory(child) if self.model[*child].properties.is_on("EXCLUDE_FROM_ALL") => {}
            Item::Subdirectory(child) => {
                conditions.push("NOT CMAKE_INSTALL_LOCAL_ONLY".into());
                put!(
                    writer.out,
                    "  include(",
                    quoted(&path::join(&self.model[*child].binary_dir, "cmake_install.cmake")),
                    ")\n"
                );
            }
        }
        if options.component.is_empty() && options.exclude_from_all {
            conditions.push("CMAKE_INSTALL_COMPONENT".into());
        } else if !options.component.is_empty() {
            let or_all = if options.exclude_from_all { "" } else { " OR NOT CMAKE_INSTALL_COMPONENT" };
            conditions.push(cat!("(CMAKE_INSTALL_COMPONENT STREQUAL ", quoted(&options.component), or_all, ")"));
        }
        conditions.extend(
            (!options.configurations.is_empty())
                .then(|| is_one_of("CMAKE_INSTALL_CONFIG_NAME", &options.configurations)),
        );
        if !writer.out.is_empty() {
            conditions.extend(conditions.is_empty().then(|| "TRUE".into()));
            put!(*out, "\nif(", list::join_with(conditions, " AND "), ")\n", writer.out, "endif()\n");
        }
    }
}

/// The run path of an installed file as script text. Before CMP0095 the script expanded the variables in it.
fn spelled_rpath(unit: &Unit, origin: &Backtrace) -> Value {
    let rpath = unit.install_rpath();
    if unit.policies.is_unset(95) && rpath.contains_str("${") {
        let detail = format!(
            "RPATH entries for target '{}' will not be escaped in the intermediary cmake_install.cmake script.",
            unit.name
        );
        unit.generator.policy_warning(origin, 95, detail);
    }
    if unit.policies.is_new(95) { quoted(&rpath) } else { cat!("\"", rpath, "\"") }
}

impl Unit<'_> {
    /// The target's file and its links, or only the link that users name.
    pub fn installed_files(&self, namelink: Namelink) -> Vec<Value> {
        let artifact = self.artifact();
        let is_namelink = |name: &&Value| {
            self.kind != TargetKind::Executable && artifact.name != artifact.real_name && artifact.name == *name
        };
        let names = [&artifact.real_name].into_iter().chain(artifact.links().into_iter().map(|(link, _)| link));
        names
            .filter(|name| is_namelink(name) == (namelink == Namelink::Only))
            .map(|name| artifact.path_of(name))
            .collect()
    }
}

impl Writer<'_> {
    fn paths(&self, names: &[Value]) -> Vec<Value> {
        let base = &self.scope.generator.model[self.scope.directory].source_dir;
        let full = |name: Value| if path::is_absolute(&name) { name } else { path::join(base, name) };
        names.iter().flat_map(|name| self.scope.evaluate(name).elements().map(full).collect::<Vec<_>>()).collect()
    }

    /// The quoted path at which a file ends up.
    fn installed(&self, name: &[u8]) -> Value {
        cat!("\"$ENV{DESTDIR}", self.destination, "/", name, "\"")
    }

    fn install(&mut self, kind: &str, before: &[Value], files: &[Value], after: &[Value]) {
        self.install_in(&self.destination.clone(), kind, before, files, after);
    }

    fn install_in(&mut self, destination: &Value, kind: &str, before: &[Value], files: &[Value], after: &[Value]) {
        let Options { optional, message, permissions, .. } = self.options;
        if files.is_empty() && kind != "DIRECTORY" {
            return;
        }
        if path::is_absolute(destination) {
            let places = list::join(files.iter().map(|file| path::join(destination, path::name(file))));
            put!(self.out, "  list(APPEND CMAKE_ABSOLUTE_DESTINATION_FILES \"", places, "\")\n", ABSOLUTE);
        }
        put!(
            self.out,
            "  file(INSTALL DESTINATION \"",
            destination,
            "\" TYPE ",
            kind,
            if *optional { " OPTIONAL" } else { "" }
        );
        let keywords =
            message.iter().copied().chain((!permissions.is_empty()).then_some("PERMISSIONS")).map(Value::from);
        keywords.chain(permissions.iter().chain(before).cloned()).for_each(|word| put!(self.out, " ", word));
        put!(self.out, " FILES");
        // An empty directory name makes the destination and nothing else.
        files
            .iter()
            .chain(files.is_empty().then_some(Value::empty()))
            .for_each(|file| put!(self.out, "\n    \"", file.replace("\\\"", "\"").replace("\"", "\\\""), "\""));
        after.iter().for_each(|word| put!(self.out, " ", word));
        put!(self.out, ")\n");
    }

    fn install_target(&mut self, unit: Unit, namelink: Namelink, origin: &Backtrace) {
        if unit.kind == TargetKind::Object {
            for (object, name) in unit.installed_objects() {
                self.install_in(
                    &path::join(&self.destination, path::parent(&name)),
                    "FILE",
                    &["RENAME".into(), quoted(path::name(&name))],
                    std::slice::from_ref(object),
                    &[],
                );
            }
            return;
        }
        let (artifact, kind) =
            (unit.artifact(), if unit.kind == TargetKind::Module { "MODULE" } else { unit.kind.name() });
        let files = unit.installed_files(namelink);
        if namelink == Namelink::Only || !unit.kind.is_linked() {
            return self.install(kind, &[], &files, &[]);
        }
        let file = self.installed(&artifact.real_name);
        let if_regular = cat!("  if(EXISTS ", file, " AND NOT IS_SYMLINK ", file, ")\n");
        let [old, new] = if unit.changes_rpath() {
            [quoted(&unit.build_rpath()), spelled_rpath(&unit, origin)]
        } else {
            Default::default()
        };
        if unit.changes_rpath() {
            put!(self.out, if_regular, "    file(RPATH_CHECK FILE ", file, " RPATH ", new, ")\n  endif()\n");
        }
        self.install(kind, &[], &files, &[]);
        put!(self.out, if_regular);
        if old != new {
            let option =
                if unit.is_on("INSTALL_REMOVE_ENVIRONMENT_RPATH") { " INSTALL_REMOVE_ENVIRONMENT_RPATH" } else { "" };
            put!(
                self.out,
                "    file(RPATH_CHANGE\n      FILE ",
                file,
                "\n      OLD_RPATH ",
                old,
                "\n      NEW_RPATH ",
                new,
                option,
                ")\n"
            );
        }
        if !text::is_off(unit.variable("CMAKE_STRIP")) {
            put!(
                self.out,
                "    if(CMAKE_INSTALL_DO_STRIP)\n      execute_process(COMMAND ",
                quoted(unit.variable("CMAKE_STRIP")),
                " ",
                file,
                ")\n    endif()\n"
            );
        }
        put!(self.out, "  endif()\n");
    }

    fn install_imported(&mut self, unit: Unit) {
        let artifact = unit.artifact();
        let link = (!artifact.soname.is_empty() && artifact.soname != artifact.real_name)
            .then(|| artifact.path_of(&artifact.soname));
        let kind = if unit.kind == TargetKind::Module { "MODULE" } else { unit.kind.name() };
        self.install(kind, &[], &[artifact.path()].into_iter().chain(link).collect::<Vec<_>>(), &[]);
    }

    fn install_file_set(&mut self, unit: Unit, name: &Value) {
        if !unit.file_sets.get(name).is_some_and(|set| set.visibility.for_users()) {
            return;
        }
        for (directory, files) in unit.file_set_layout(name) {
            self.install_in(&path::tidy(&path::join(&self.destination, directory)), "FILE", &[], &files, &[]);
        }
    }

    fn install_dependencies(&mut self, set: &Value, filters: &[(&str, Vec<Value>)]) {
        let generator = self.scope.generator;
        let members: Vec<_> =
            generator.model.runtime_sets.get(set).into_iter().flatten().map(|&id| generator.unit(id)).collect();
        let files_of = |kind: TargetKind| {
            members.iter().filter(|unit| unit.kind == kind).map(|unit| unit.artifact().path()).collect()
        };
        let built = generator.units().filter(|unit| unit.kind == TargetKind::Shared && !unit.imported);
        let mut arguments: Vec<(&str, Vec<Value>)> = vec![
            ("EXECUTABLES", files_of(TargetKind::Executable)),
            ("LIBRARIES", files_of(TargetKind::Shared)),
            ("MODULES", files_of(TargetKind::Module)),
            (
                "POST_EXCLUDE_FILES_STRICT",
                built.chain(members.iter().copied()).map(|unit| unit.artifact().path()).collect(),
            ),
        ];
        let evaluated = |values: &[Value]| {
            values.iter().map(|value| self.scope.evaluate(value)).filter(|value| !value.is_empty()).collect()
        };
        arguments.extend(filters.iter().map(|(keyword, values)| (*keyword, evaluated(values))));
        put!(self.out, "  file(GET_RUNTIME_DEPENDENCIES RESOLVED_DEPENDENCIES_VAR _dependencies");
        for (keyword, values) in arguments.iter().filter(|(_, values)| !values.is_empty()) {
            put!(self.out, "\n    ", keyword, " ", list::join_with(values.iter().map(|value| quoted(value)), " "));
        }
        put!(self.out, ")\n  foreach(_dependency IN LISTS _dependencies)\n");
        self.install("SHARED_LIBRARY", &[], &["${_dependency}".into()], &["FOLLOW_SYMLINK_CHAIN".into()]);
        put!(self.out, "  endforeach()\n");
    }

    fn install_export(&mut self, export: &ExportFile) {
        let generator = self.scope.generator;
        let [Some(main), configured] = generator.write_install_export(self.scope, export, &self.options.destination)
        else {
            return;
        };
        // Files for other configurations describe the targets of the export that is being replaced.
        let (installed, others) = (self.installed(&export.file), self.installed(&configured_name(export, b"*")));
        put!(
            self.out,
            "  file(DIFFERENT _differs FILES ",
            installed,
            " ",
            quoted(&main),
            ")\n  file(GLOB _others ",
            others,
            ")\n"
        );
        put!(self.out, "  if(_differs AND _others AND EXISTS ", installed, ")\n    list(JOIN _others \", \" _names)\n");
        let unquoted = &installed[1..installed.len() - 1];
        put!(
            self.out,
            "    message(STATUS \"Old export file \\\"",
            unquoted,
            "\\\" will be replaced.  Removing files [${_names}].\")\n"
        );
        put!(self.out, "    file(REMOVE ${_others})\n  endif()\n");
        let modules = generator.module_scripts(export, self.scope.directory, path::parent(&main));
        let modules_place = path::tidy(&path::join(&self.destination, &export.modules_directory));
        self.install("FILE", &[], &[main], &[]);
        self.install_in(&modules_place, "FILE", &[], modules.index.as_slice(), &[]);
        put!(
            self.out,
            "  if(",
            is_one_of("CMAKE_INSTALL_CONFIG_NAME", std::slice::from_ref(&generator.configuration)),
            ")\n"
        );
        self.install("FILE", &[], configured.as_slice(), &[]);
        put!(self.out, modules.preparation);
        self.install_in(&modules_place, "FILE", &[], &modules.configured, &[]);
        put!(self.out, "  endif()\n");
    }
}
