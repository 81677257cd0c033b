//! The codemodel: the directories, projects and targets of each configuration.

use model::install::Item;
use model::{ByteSlice, DirectoryId, Model, TargetId, Value, cat, path};
use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};
use sha3::Digest;

use super::{File, below, installers, mark, paths, relative, some, string, target};
use crate::assembly::Graph;
use crate::dependencies::Order;
use crate::run::Workers;
use crate::unit::Unit;

/// The position of each target in the configuration's list of built or of abstract targets.
pub type Positions = FxHashMap<TargetId, usize>;

/// What tells a target from those of the same name that other directories import.
pub fn id(unit: &Unit) -> Json {
    let digest = sha3::Sha3_256::digest(relative(unit.generator.top(), &unit.home().binary_dir));
    format!("{}::@{}", unit.name, digest.iter().take(10).map(|byte| format!("{byte:02x}")).collect::<String>()).into()
}

/// The paths of a directory, as each of its objects has them.
pub fn location(model: &Model, id: DirectoryId) -> Json {
    let (root, directory) = (model.root(), &model[id]);
    json!({ "build": below(&root.binary_dir, &directory.binary_dir), "source": below(&root.source_dir, &directory.source_dir) })
}

pub fn describe(model: &Model, graphs: &[Graph], workers: &Workers, files: &mut Vec<File>) -> Json {
    let configurations: Json = graphs.iter().map(|graph| configuration(graph, workers, files)).collect();
    json!({ "configurations": configurations, "paths": paths(model) })
}

fn push(owner: &mut Json, name: &str, index: usize) {
    match &mut owner[name] {
        Json::Array(indexes) => indexes.push(index.into()),
        absent => *absent = json!([index]),
    }
}

fn configuration<'a>(graph: &Graph<'a>, workers: &Workers, files: &mut Vec<File>) -> Json {
    let (generator, model) = (graph.generator, graph.generator.model);
    // The build needs only enough edges to imply the rest. A reply has them all.
    let order = Order::new(generator, &graph.units, Unit::needed_targets);
    let stem = |kind: &str, name: &[u8]| {
        cat!(kind, "-", name, if generator.configuration.is_empty() { "" } else { "-" }, generator.configuration)
    };
    let mut units: Vec<_> = generator.units().collect();
    units.sort_by_key(|unit| &unit.target.name);
    let (built, abstract_ones): (Vec<_>, Vec<_>) = units.into_iter().partition(Unit::is_in_build);
    let numbered = [&built, &abstract_ones].into_iter().flat_map(|units| units.iter().enumerate());
    let positions: Positions = numbered.map(|(position, unit)| (unit.id, position)).collect();
    let (mut directories, mut projects, mut project_of) = (Vec::<Json>::new(), Vec::<Json>::new(), Vec::<usize>::new());
    for (index, id) in model.directory_ids().enumerate() {
        let (directory, outer) = (&model[id], model[id].parent.map(|parent| project_of[parent.index()]));
        let inherited = outer
            .filter(|_| directory.parent.is_some_and(|parent| model[parent].project_name == directory.project_name));
        project_of.push(inherited.unwrap_or(projects.len()));
        if inherited.is_none() {
            outer.into_iter().for_each(|outer| push(&mut projects[outer], "childIndexes", project_of[index]));
            projects.push(json!({ "name": string(&directory.project_name), "parentIndex": outer }));
        }
        push(&mut projects[project_of[index]], "directoryIndexes", index);
        let mut described = location(model, id);
        let name: Value = path::relative(generator.top(), &directory.binary_dir).replace("/", ".").into();
        files.push(File::new(
            stem("directory", if name.is_empty() { b"." } else { &name }),
            installers::directory(generator, id, &positions),
        ));
        described["jsonFile"] = files.last().map(|file| file.name.clone()).into();
        described["childIndexes"] = some(directory.children.iter().map(|child| child.index()));
        described["minimumCMakeVersion"] = model
            .variable(id, "CMAKE_MINIMUM_REQUIRED_VERSION")
            .map(|version| json!({ "string": string(version) }))
            .into();
        (described["parentIndex"], described["projectIndex"]) =
            (directory.parent.map(DirectoryId::index).into(), project_of[index].into());
        directories.push(described);
        if directory.install_rules.iter().any(|rule| !matches!(rule.item, Item::Subdirectory(_))) {
            model.ancestry(id).for_each(|holder| directories[holder.index()]["hasInstallRule"] = mark(true));
        }
    }
    let installs = target::installs(model);
    let mut list = |units: &[Unit<'a>], key: &str| {
        let described = workers.map(units, |_, unit| {
            File::new(stem("target", &unit.name), target::describe(*unit, &installs, order.as_ref()))
        });
        let references = units.iter().zip(described).enumerate().map(|(index, (unit, file))| {
            let (directory, project) = (unit.directory.index(), project_of[unit.directory.index()]);
            push(&mut directories[directory], key, index);
            push(&mut projects[project], key, index);
            let reference = json!({ "directoryIndex": directory, "id": id(unit), "jsonFile": file.name, "name": string(&unit.name), "projectIndex": project });
            files.push(file);
            reference
        });
        references.collect::<Json>()
    };
    let (targets, abstract_ones) = (list(&built, "targetIndexes"), list(&abstract_ones, "abstractTargetIndexes"));
    json!({
        "abstractTargets": abstract_ones, "directories": directories, "name": string(&generator.configuration), "projects": projects, "targets": targets,
    })
}
