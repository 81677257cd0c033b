//! Writes the files from which other projects import this one's targets.

mod android;
mod modules;
mod properties;
mod rewrite;
mod script;
mod specification;

use std::cell::RefCell;

use model::install::{BuildExport, ExportFile, ExportFormat, ExportedTarget, Item};
use model::{DirectoryId, OrderedMap, OrderedSet, TargetId, TargetKind, Value, cat, list, path};

use self::rewrite::prefixed;
use crate::expression::Scope;
use crate::session::Generator;
use crate::unit::Unit;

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
            ExportFormat::Script => exporter.built_script(&others, all),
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

    pub fn name(&self, unit: &Unit) -> Value {
        cat!(self.file.namespace, export_name(unit))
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

    /// An object library whose objects are not installed passes on only its usage requirements.
    pub fn kind(&self, unit: &Unit) -> TargetKind {
        let lacks_objects = unit.kind == TargetKind::Object
            && self.for_install
            && self.placements(unit).all(|member| member.destination.is_none());
        if lacks_objects { TargetKind::Interface } else { unit.kind }
    }
}
