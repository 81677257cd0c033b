//! Puts the steps of a configuration together as the text of a manifest.

use std::sync::atomic::{AtomicUsize, Ordering};

use model::{DirectoryId, Value, path};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::BuildTool;
use crate::dependencies::Order;
use crate::file_api::Reply;
use crate::graph::Step;
use crate::run::Workers;
use crate::session::Generator;
use crate::unit::Unit;
use crate::write::compile_commands;
use crate::write::requested::Request;

/// Each file that the build tool reads, by its path from the top build folder, in the order of writing.
pub type Manifests = Vec<(Value, Vec<u8>)>;

/// Some steps as text, with the files that they make and the generated files that they read.
pub struct Section {
    pub manifest: Vec<u8>,
    commands: Vec<u8>,
    pub made: Vec<Value>,
    /// What cleaning removes, where the tool cannot work that out.
    pub built: Vec<Value>,
    /// Each with what the step that reads it waits for.
    expected: Vec<(Value, Vec<Value>)>,
}

/// The steps of one configuration.
pub struct Graph<'a> {
    pub generator: &'a Generator<'a>,
    /// Those of the directories that have a build type of their own.
    others: &'a [Generator<'a>],
    pub units: Vec<Unit<'a>>,
    requests: Vec<Request<'a>>,
    /// One for each unit, and then one for each custom command.
    pub sections: Vec<Section>,
}

impl Graph<'_> {
    pub fn made(&self) -> impl Iterator<Item = &Value> {
        self.sections.iter().flat_map(|section| &section.made)
    }
}

/// Which of the other generators, if any, has the build type of a directory.
fn position_for(others: &[Generator], directory: DirectoryId) -> Option<usize> {
    others.iter().position(|other| other.configuration == other.build_type_of(directory))
}

pub struct Assembly<'a> {
    pub generator: &'a Generator<'a>,
    workers: &'a Workers,
    /// How many labels sections have taken.
    labels: AtomicUsize,
}

impl<'a> Assembly<'a> {
    pub fn new(generator: &'a Generator<'a>, workers: &'a Workers) -> Self {
        Assembly { generator, workers, labels: AtomicUsize::new(0) }
    }

    pub fn section(&self, steps: Vec<Step>) -> Section {
        section(self.generator, steps, self.labels.fetch_add(1, Ordering::Relaxed))
    }

    /// `written` are the files that generating writes for other configurations.
    pub fn graph<'g>(
        &self,
        generator: &'g Generator<'g>,
        others: &'g [Generator<'g>],
        written: &[Value],
    ) -> Option<Graph<'g>> {
        let (workers, all) = (self.workers, [generator].into_iter().chain(others).collect::<Vec<_>>());
        let choice = |directory| position_for(others, directory).map_or(0, |position| position + 1);
        let mut requests = Vec::new();
        for (position, one) in all.iter().enumerate() {
            requests.extend(one.requests().into_iter().filter(|request| choice(request.scope.directory) == position));
        }
        let own = requests
            .iter()
            .flat_map(|request| request.source_names().map(|file| (file, Some(request.scope.directory))));
        let written: FxHashMap<_, _> = written.iter().map(|file| (file.clone(), None)).chain(own).collect();
        all.iter().for_each(|one| one.index_rules(written.clone()));
        let units = generator.units().filter(|unit| unit.is_in_build());
        let units: Vec<_> = units.map(|unit| Unit { generator: all[choice(unit.directory)], ..unit }).collect();
        workers.map(&units, |_, unit| (unit.check(), unit.awaited_targets().len()));
        (!generator.has_failed()).then_some(())?;
        let order = Order::new(generator, &units, Unit::awaited_targets)?;
        let rules = generator.used_rules(&units, &order);
        let first = self.labels.fetch_add(units.len() + rules.len(), Ordering::Relaxed);
        let mut sections =
            workers.map(&units, |position, unit| section(generator, unit.steps(&order), first + position));
        sections.extend(workers.map(&rules, |position, (rule, waits)| {
            let step = all[choice(rule.0)].rule_step(*rule, waits);
            let mut steps = generator.stand_in_steps(&step);
            steps.push(step);
            let mut section = section(generator, steps, first + units.len() + position);
            section.built.retain(|_| !generator.model[rule.0].properties.is_on("CLEAN_NO_CUSTOM"));
            section
        }));
        sections.extend(generator.imported_module_steps(&units).into_iter().map(|steps| self.section(steps)));
        Some(Graph { generator, others, units, requests, sections })
    }

    /// Adds the files that are no manifest to the outputs. Returns the files whose change or loss calls for a new run.
    pub fn add_files<'g>(&self, graphs: &[Graph<'g>]) -> Vec<Value> {
        let (model, all): (_, Vec<_>) = (self.generator.model, graphs.iter().map(|graph| graph.generator).collect());
        let mut watched = all[0].write_requests(graphs.iter().flat_map(|graph| &graph.requests));
        let others = graphs[0].others;
        let scripts = self.workers.map(&model.directory_ids().collect::<Vec<_>>(), |_, &directory| {
            let own = position_for(others, directory).map(|position| [&others[position]]);
            let all = own.as_ref().map_or(&all[..], |own| &own[..]);
            [all[0].write_tests(directory, all), all[0].write_install_script(directory, all)]
        });
        watched.extend(scripts.into_iter().flatten().flatten());
        all[0].model.build_exports.iter().for_each(|export| all[0].write_build_export(export, &all));
        self.generator.remove_stale_fixes(graphs.iter().flat_map(|graph| &graph.units));
        self.generator.write_package_properties(&all);
        self.generator.reply.get_or_init(|| Reply::new(model, self.generator.host, Some((graphs, self.workers))));
        all[0].model.requests.graphviz.iter().for_each(|(file, options)| all[0].write_graphviz(file, options));
        let sections = graphs.iter().flat_map(|graph| &graph.sections);
        if let Some(commands) = compile_commands::file(sections.map(|section| &section.commands[..])) {
            self.generator.add_file(path::join(self.generator.top(), "compile_commands.json"), commands);
        }
        watched
    }

    /// The manifest of a build with one configuration.
    pub fn single(&self) -> Option<Manifests> {
        let (generator, tool) = (self.generator, self.generator.build_tool);
        let others = generator.for_other_build_types();
        let graph = self.graph(generator, &others, &[])?;
        let read = self.add_files(std::slice::from_ref(&graph));
        let mut made: FxHashSet<_> = graph.made().cloned().collect();
        if tool == BuildTool::Make {
            generator.add_make_files(graph.sections.iter().flat_map(|section| &section.built));
        }
        let mut last = generator.named_steps(&graph.units, &mut made);
        last.push(generator.clean_step(None));
        last.extend(generator.upkeep_steps(vec![generator.local(tool.manifest())], read, &mut made));
        last.extend(side_effects(&graph.sections, &mut made));
        let (last, (header, footer)) = (self.section(last), tool.frame(generator));
        let steps = graph.sections.iter().chain([&last]).map(|section| &section.manifest[..]);
        let parts: Vec<_> = [&header[..]].into_iter().chain(steps).chain([footer.as_bytes()]).collect();
        Some(vec![(tool.manifest(), parts.concat())])
    }
}

/// A file marked as generated that no step declares is made as a side effect, so Ninja must not miss it.
pub fn side_effects<'s>(sections: impl IntoIterator<Item = &'s Section>, made: &mut FxHashSet<Value>) -> Vec<Step> {
    let mut expected = model::OrderedMap::<&Value, &[Value]>::default();
    for (file, waits) in sections.into_iter().flat_map(|section| &section.expected) {
        // What its one reader waits for must make it. With more readers, one could be among those.
        expected.entry(file).and_modify(|waits| *waits = &[]).or_insert(waits);
    }
    let unmade = expected.into_iter().filter(|&(file, _)| made.insert(file.clone()));
    unmade.map(|(file, waits)| Step { outputs: vec![file.clone()], waits: waits.to_vec(), ..Step::default() }).collect()
}

fn section(generator: &Generator, steps: Vec<Step>, label: usize) -> Section {
    steps.iter().for_each(|step| generator.check_files(step));
    let (manifest, commands) = (
        generator.build_tool.section(generator, &steps, label),
        compile_commands::section(&steps, &generator.working_dir()),
    );
    let inputs = steps
        .iter()
        .filter(|step| step.recipe.is_some())
        .flat_map(|step| step.inputs.iter().map(move |file| (file, step)));
    let expected = inputs
        .filter(|(file, _)| generator.model.generated.contains(*file))
        .map(|(file, step)| (file.clone(), step.waits.clone()))
        .collect();
    let built = steps.iter().filter(|step| step.recipe.is_some() && generator.build_tool != BuildTool::Ninja);
    let built = built.flat_map(|step| step.outputs.iter().chain(&step.side_outputs)).cloned().collect();
    Section {
        built,
        manifest,
        commands,
        expected,
        made: steps.into_iter().flat_map(|step| step.outputs.into_iter().chain(step.side_outputs)).collect(),
    }
}
