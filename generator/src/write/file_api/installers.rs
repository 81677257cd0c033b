//! The object of a directory, with its install rules.

use model::install::{InstallRule, Item, Namelink};
use model::{ByteSlice, DirectoryId, TargetId, TargetKind, Value, cat, path};
use serde_json::{Value as Json, json};

use super::codemodel::{Positions, id, location};
use super::{KINDS, below, mark, string, version};
use crate::BacktraceGraph;
use crate::expression::{Purpose, Scope};
use crate::session::Generator;

/// Whether the rule is for this configuration.
pub fn applies(generator: &Generator, rule: &InstallRule) -> bool {
    let configurations = &rule.options.configurations;
    configurations.is_empty() || configurations.iter().any(|name| name.upper() == generator.config)
}

pub fn scope<'a>(generator: &'a Generator<'a>, directory: DirectoryId, rule: &'a InstallRule) -> Scope<'a> {
    Scope { purpose: Purpose::Install, ..Scope::new(generator, directory, &rule.origin) }
}

pub fn directory<'a>(generator: &'a Generator<'a>, directory: DirectoryId, positions: &Positions) -> Json {
    let model = generator.model;
    let mut graph = BacktraceGraph::new(Some(&model.root().source_dir));
    let rules = model[directory].install_rules.iter().filter(|rule| applies(generator, rule));
    let installers = rules.filter_map(|rule| {
        let (options, scope) = (&rule.options, scope(generator, directory, rule));
        let mut installer = describe(scope, rule, positions)?;
        if !matches!(rule.item, Item::Code { .. }) {
            installer["destination"] = string(&scope.evaluate(&options.destination));
        }
        let is_program_stub =
            matches!(rule.item, Item::ImportLibrary { target } if model[target].kind == TargetKind::Executable);
        installer["backtrace"] = graph.add(&rule.origin).into();
        installer["component"] = string(if options.component.is_empty() { b"Unspecified" } else { &options.component });
        installer["isForAllComponents"] = mark(options.component.is_empty());
        (installer["isExcludeFromAll"], installer["isOptional"]) =
            (mark(options.exclude_from_all), mark(options.optional || is_program_stub));
        Some(installer)
    });
    let installers: Json = installers.collect();
    json!({ "backtraceGraph": graph.to_json(), "codemodelVersion": version(KINDS[0]), "installers": installers, "paths": location(model, directory) })
}

/// A file to install, with the name that it gets unless that is its own.
fn entry(top: &Value, from: &[u8], to: &[u8]) -> Json {
    let from = below(top, from);
    let is_implied = !to.contains(&b'/')
        && from
            .as_str()
            .and_then(|from| from.as_bytes().strip_suffix(to))
            .is_some_and(|rest| rest.is_empty() || rest.ends_with(b"/"));
    if is_implied { from } else { json!({ "from": from, "to": string(to) }) }
}

fn describe<'a>(scope: Scope<'a>, rule: &'a InstallRule, positions: &Positions) -> Option<Json> {
    let (generator, model) = (scope.generator, scope.generator.model);
    let (source_top, binary_top, home) = (&model.root().source_dir, generator.top(), &model[scope.directory]);
    let listed = |names: &[Value]| {
        names.iter().flat_map(|name| scope.evaluate(name).elements().collect::<Vec<_>>()).collect::<Vec<_>>()
    };
    let full = |name: &Value| path::absolute(name, &home.source_dir);
    let reference = |target: TargetId| json!({ "id": id(&generator.unit(target)), "index": positions.get(&target) });
    let with_paths = |mut installer: Json, paths: Vec<Json>| {
        (!paths.is_empty()).then(|| installer["paths"] = paths.into())?;
        Some(installer)
    };
    match &rule.item {
        Item::Subdirectory(_) => None,
        Item::Files { files, rename, .. } => {
            let name =
                |file: &Value| rename.as_ref().map_or_else(|| path::name(file).into(), |name| scope.evaluate(name));
            with_paths(
                json!({ "type": "file" }),
                listed(files).iter().map(|file| entry(source_top, &full(file), &name(file))).collect(),
            )
        }
        Item::Directories { directories, .. } => {
            let one = |given: &Value| {
                entry(source_top, &full(given), if given.ends_with(b"/") { b"." } else { path::name(given) })
            };
            with_paths(json!({ "type": "directory" }), listed(directories).iter().map(one).collect())
        }
        Item::Target { target, namelink } => {
            let unit = generator.unit(*target);
            let mut installer =
                json!({ "targetId": id(&unit), "targetIndex": positions.get(target), "type": "target" });
            if unit.kind == TargetKind::Object {
                return with_paths(
                    installer,
                    unit.installed_objects()
                        .iter()
                        .map(|(object, name)| {
                            entry(binary_top, &unit.published_object(object).replace("/./", "/.//"), name)
                        })
                        .collect(),
                );
            }
            let artifact = unit.artifact();
            if unit.kind != TargetKind::Executable && artifact.name != artifact.real_name {
                installer["targetInstallNamelink"] = if *namelink == Namelink::Only { "only" } else { "skip" }.into();
            }
            with_paths(installer, unit.installed_files(*namelink).iter().map(|file| below(binary_top, file)).collect())
        }
        Item::FileSet { target, name } => {
            let unit = generator.unit(*target);
            let set = unit.file_sets.get(name).filter(|set| set.visibility.for_users())?;
            let layout = unit.file_set_layout(name);
            let files = layout
                .iter()
                .flat_map(|(folder, files)| files.iter().map(move |file| (file, path::join(folder, path::name(file)))));
            let installer = json!({
                "fileSetDirectories": unit.file_set_paths(name, "BASE_DIRS").iter().map(|base| below(source_top, base)).collect::<Json>(),
                "fileSetName": string(name),
                "fileSetTarget": reference(*target),
                "fileSetType": string(&set.kind),
                "type": "fileSet",
            });
            with_paths(
                installer,
                files.map(|(file, to)| entry(source_top, file, to.strip_prefix(b"/").unwrap_or(&to))).collect(),
            )
        }
        Item::Export(export) => {
            let members =
                model.export_sets.get(&export.set).into_iter().flatten().filter(|member| !member.namelink_only);
            let file = cat!(generator.export_folder(scope, &rule.options.destination), "/", export.file);
            let targets: Json = members.map(|member| reference(member.target)).collect();
            with_paths(
                json!({ "exportName": string(&export.set), "exportTargets": targets, "type": "export" }),
                vec![below(binary_top, &file)],
            )
        }
        Item::Code { text, .. } => {
            let script = text
                .strip_prefix(b"include(\"")
                .and_then(|rest| rest.strip_suffix(b"\")"))
                .filter(|file| !file.contains_str("\""));
            Some(script.map_or(
                json!({ "type": "code" }),
                |file| json!({ "scriptFile": below(source_top, &scope.evaluate_bytes(file)), "type": "script" }),
            ))
        }
        Item::ImportLibrary { target } => {
            let unit = generator.unit(*target);
            let installer = json!({ "targetId": id(&unit), "targetIndex": positions.get(target), "targetIsImportLibrary": true, "type": "target" });
            with_paths(installer, unit.import_library().iter().map(|file| below(binary_top, file)).collect())
        }
        Item::ModuleInterfaces { target } => {
            Some(json!({ "cxxModuleBmiTarget": reference(*target), "type": "cxxModuleBmi" }))
        }
        Item::ImportedRuntime { .. } => Some(json!({ "type": "importedRuntimeArtifacts" })),
        Item::RuntimeDependencies { set, .. } => Some(json!({
            // The set that `RUNTIME_DEPENDENCIES` makes has a list for a name.
            "runtimeDependencySetName": (!set.contains(&b';')).then(|| string(set)),
            "runtimeDependencySetType": "library",
            "type": "runtimeDependencySet",
        })),
    }
}
