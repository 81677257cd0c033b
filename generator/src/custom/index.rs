//! Which command makes which file, and so which commands a target needs.

use model::{Backtrace, CustomCommand, DirectoryId, OrderedMap, OrderedSet, TargetId, Value, cat, path};
use rustc_hash::{FxHashMap, FxHashSet};

use super::RuleId;
use crate::session::Generator;
use crate::unit::Unit;

#[derive(Clone, Copy)]
enum Producer {
    Rule(usize),
    /// The file is a byproduct of this target's own commands.
    Target(TargetId),
}

/// What makes which file.
#[derive(Default)]
pub struct Rules {
    producers: FxHashMap<(DirectoryId, Value), Producer>,
    /// The rules that have a source as their main dependency.
    attached: FxHashMap<(DirectoryId, Value), usize>,
    generated: FxHashSet<Value>,
    /// The outputs of `file(GENERATE)`, each with its directory unless it is for another configuration.
    written: FxHashMap<Value, Option<DirectoryId>>,
}

/// What a target's sources and commands lead to.
#[derive(Default)]
pub struct Tracing {
    pub rules: OrderedSet<RuleId>,
    /// The targets that those run or read, each with the first command that runs it.
    pub targets: OrderedMap<TargetId, Backtrace>,
}

impl<'a> Generator<'a> {
    /// Indexes the outputs of all commands. `written` are the files that generating itself writes.
    pub fn index_rules(&'a self, written: FxHashMap<Value, Option<DirectoryId>>) {
        let mut rules = Rules { generated: written.keys().cloned().collect(), written, ..Rules::default() };
        let mut add = |directory: DirectoryId, command: &'a CustomCommand, producer: Producer| {
            for file in [&command.outputs, &command.byproducts]
                .into_iter()
                .flat_map(|names| self.full_paths(directory, command, names))
            {
                rules.generated.insert(file.clone());
                rules.producers.entry((directory, file)).or_insert(producer);
            }
        };
        for directory in self.model.directory_ids() {
            self.model[directory]
                .custom_commands
                .iter()
                .enumerate()
                .for_each(|(position, command)| add(directory, command, Producer::Rule(position)));
        }
        for unit in self.units() {
            unit.own_commands().for_each(|command| add(unit.directory, command, Producer::Target(unit.id)));
        }
        for directory in self.model.directory_ids() {
            let home = &self.model[directory];
            for (position, command) in home.custom_commands.iter().enumerate() {
                let earlier =
                    command.outputs.first().map(|output| (output, &home.custom_commands[home.custom_outputs[output]]));
                let clashes = |other: &CustomCommand| {
                    other.lines != command.lines
                        && other.outputs[0] == command.outputs[0]
                        && [other, command].iter().all(|rule| rule.main_dependency.is_none())
                };
                if let Some((output, _)) = earlier.filter(|(_, other)| clashes(other)) {
                    self.error(
                        &command.origin,
                        cat!(
                            "Attempt to add a custom rule to output\n  ",
                            output,
                            ".rule\nwhich already has a custom rule."
                        ),
                    );
                }
                let main = command
                    .main_dependency
                    .iter()
                    .map(|name| self.dependency_path(directory, name, &|file| rules.generated.contains(file)));
                main.collect::<Vec<_>>()
                    .into_iter()
                    .for_each(|file| _ = rules.attached.entry((directory, file)).or_insert(position));
            }
        }
        let _ = self.rules.set(rules);
    }

    pub fn is_generated(&self, file: &Value) -> bool {
        self.model.generated.contains(file) || self.rules.get().is_some_and(|rules| rules.generated.contains(file))
    }

    /// Before CMP0118, a directory could use only the generated sources that it had marked itself.
    pub fn is_generated_for(&self, directory: DirectoryId, file: &Value) -> bool {
        let home = &self.model[directory];
        let is_own = |rules: &Rules| {
            rules.producers.contains_key(&(directory, file.clone()))
                || rules.written.get(file).is_some_and(|owner| owner.is_none_or(|owner| owner == directory))
        };
        self.is_generated(file)
            && (home.policies.is_new(118)
                || home.policies.is_new(163)
                || home.marks_generated(file)
                || self.rules.get().is_some_and(is_own))
    }

    /// The main dependency of the rule that makes a file, as it is named there.
    pub fn main_dependency_of(&self, directory: DirectoryId, file: &Value) -> Option<&'a Value> {
        let rules = self.rules.get().filter(|rules| !rules.attached.is_empty())?;
        match *rules.producers.get(&(directory, file.clone()))? {
            Producer::Rule(position) => self.rule((directory, position)).main_dependency.as_ref(),
            Producer::Target(_) => None,
        }
    }

    pub fn rule_attached_to(&self, directory: DirectoryId, file: &Value) -> Option<usize> {
        self.rules.get().filter(|rules| !rules.attached.is_empty())?.attached.get(&(directory, file.clone())).copied()
    }
}

impl<'a> Unit<'a> {
    /// The commands that belong to the target itself.
    fn own_commands(&self) -> impl Iterator<Item = &'a CustomCommand> + use<'a> {
        self.target.command.as_deref().into_iter().chain(self.target.build_events.iter().map(|(_, command)| command))
    }

    pub fn tracing(&self) -> &'a Tracing {
        self.memo().tracing.get(self, || {
            let (generator, mut tracing) = (self.generator, Tracing::default());
            let (Some(rules), sources) = (generator.rules.get(), &self.sources().files) else { return tracing };
            let object_depends =
                sources.iter().flat_map(|file| self.source_properties(file).value("OBJECT_DEPENDS").elements());
            let mut files: Vec<_> = object_depends
                .map(|name| path::absolute(&name, &self.home().binary_dir))
                .chain(sources.iter().cloned())
                .collect();
            let mut commands: Vec<_> = self.own_commands().collect();
            let add = |position: usize, tracing: &mut Tracing| {
                tracing.rules.insert((self.directory, position)).then(|| generator.rule((self.directory, position)))
            };
            commands.extend(
                sources.iter().filter_map(|file| add(generator.rule_attached_to(self.directory, file)?, &mut tracing)),
            );
            while !files.is_empty() || !commands.is_empty() {
                for file in files.drain(..).filter(|_| !rules.producers.is_empty()) {
                    match rules.producers.get(&(self.directory, file)) {
                        Some(&Producer::Rule(position)) => commands.extend(add(position, &mut tracing)),
                        Some(&Producer::Target(id)) if id != self.id => {
                            _ = tracing.targets.entry(id).or_insert(Backtrace::NONE)
                        }
                        _ => {}
                    }
                }
                for command in commands.drain(..) {
                    let mut evaluated = generator.evaluate_command(self.directory, command);
                    evaluated.files.append(&mut evaluated.twins);
                    evaluated.files.sort_unstable();
                    files.extend(evaluated.files);
                    for (position, id) in evaluated.targets.into_iter().enumerate() {
                        let origin = (position < evaluated.run_count).then(|| command.origin.clone());
                        tracing.targets.entry(id).or_insert(origin.unwrap_or_default());
                    }
                }
            }
            tracing
        })
    }
}
