//! Custom commands: which targets need which, and their steps.

use std::sync::Arc;

use model::{
    BuildEvent, ByteSlice, CustomCommand, DirectoryId, OrderedSet, TargetId, TargetKind, Value, cat, list, path, text,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::BuildTool;
use crate::expression::{Effects, Scope};
use crate::graph::{Line, Recipe, Step};
use crate::link::LONGEST_COMMAND;
use crate::session::Generator;
use crate::unit::Unit;

const OPERATORS: [&str; 12] = ["<", ">", "<<", ">>", "|", "||", "&&", "&>", "1>", "2>", "2>&1", "1>&2"];

/// A directory's `add_custom_command(OUTPUT)`, by its position.
pub type RuleId = (DirectoryId, usize);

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
    /// The targets that those run or read.
    pub targets: OrderedSet<TargetId>,
}

/// A command with its expressions evaluated.
struct Evaluated {
    lines: Vec<Vec<Value>>,
    /// Full paths.
    files: Vec<Value>,
    targets: Vec<TargetId>,
    /// The names of the targets that it needs from another configuration.
    tools: Vec<Value>,
}

impl<'a> Generator<'a> {
    /// The command line of the tool itself, to continue.
    pub fn tool(&self) -> Line {
        Line::default().word(self.top_variable("CMAKE_COMMAND")).clone()
    }

    /// The commands of a build event may read the properties of their target.
    fn command_scope(&'a self, directory: DirectoryId, command: &'a CustomCommand) -> Scope<'a> {
        let (head, current, outputs) = (command.target, command.target, Some(self));
        Scope { head, current, outputs, ..Scope::new(self, directory, &command.origin) }
    }

    /// The configuration that runs a command in this one's place, because both would make the same file.
    pub fn stand_in(&'a self, directory: DirectoryId, command: &'a CustomCommand) -> Option<&'a Generator<'a>> {
        let made = |side: &'a Generator<'a>| {
            [&command.outputs, &command.byproducts].map(|names| side.full_paths(directory, command, names)).concat()
        };
        self.tools.filter(|&tools| made(tools).iter().any(|file| made(self).contains(file)))
    }

    /// Evaluates a word of a command, in which `CMAKE_CFG_INTDIR` stands for the configuration.
    fn command_word(&self, scope: &Scope, word: &Value) -> Value {
        let word = scope.evaluate(word);
        if self.is_one_of_many { word.replace("${CONFIGURATION}", &self.configuration).into() } else { word }
    }

    fn full_paths(&'a self, directory: DirectoryId, command: &'a CustomCommand, names: &[Value]) -> Vec<Value> {
        let scope = self.command_scope(directory, command);
        let full = |name: Value| path::absolute(&name, &self.model[directory].binary_dir);
        names.iter().flat_map(|name| self.command_word(&scope, name).elements().map(full).collect::<Vec<_>>()).collect()
    }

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

    pub fn rule_attached_to(&self, directory: DirectoryId, file: &Value) -> Option<usize> {
        self.rules.get().filter(|rules| !rules.attached.is_empty())?.attached.get(&(directory, file.clone())).copied()
    }

    pub fn dependency_path(&self, directory: DirectoryId, name: &[u8], is_generated: &dyn Fn(&Value) -> bool) -> Value {
        let [in_source, in_binary] = [&self.model[directory].source_dir, &self.model[directory].binary_dir]
            .map(|base| path::absolute(name, base));
        if in_source != in_binary
            && !is_generated(&in_binary)
            && (is_generated(&in_source) || self.host.exists(&in_source))
        {
            in_source
        } else {
            in_binary
        }
    }

    /// The target that a `DEPENDS` entry means: its name, or the full path of its file.
    fn target_named(&'a self, directory: DirectoryId, name: &[u8]) -> Option<Unit<'a>> {
        let stripped = path::name(name).strip_suffix(b".exe").filter(|_| !self.model[directory].policies.is_new(212));
        let unit = self.unit(
            stripped.into_iter().chain([path::name(name)]).find_map(|name| self.model.find_target(directory, name))?,
        );
        (!path::is_absolute(name)
            || unit.kind.has_artifact() && unit.artifact().directory == path::normalize(path::parent(name)))
        .then_some(unit)
    }

    fn evaluate_command(&'a self, directory: DirectoryId, command: &'a CustomCommand) -> Evaluated {
        if let Some(tools) = self.stand_in(directory, command) {
            return Evaluated { targets: Vec::new(), ..tools.evaluate_command(directory, command) };
        }
        let (effects, tools) = (Effects::default(), self.tool_side());
        let scope = Scope { effects: Some(&effects), ..self.command_scope(directory, command) };
        let tool_scope = Scope { generator: tools, ..scope };
        let mut lines = Vec::new();
        for words in &command.lines {
            let scopes = std::iter::once(&tool_scope).chain(std::iter::repeat(&scope));
            let values = words.iter().zip(scopes).map(|(word, scope)| self.command_word(scope, word));
            let mut line: Vec<_> = if command.expands_lists {
                values.flat_map(|value| value.elements().collect::<Vec<_>>()).collect()
            } else {
                values.collect()
            };
            let program =
                line.first().and_then(|name| self.model.find_target(directory, name)).map(|id| tools.unit(id));
            if let Some(program) = program.filter(|program| program.kind == TargetKind::Executable) {
                tool_scope.depend_on(program.id);
                let emulator = program.emulator();
                if program.imported || !emulator.is_empty() || !text::is_on(program.variable("CMAKE_CROSSCOMPILING")) {
                    line.splice(..1, emulator.into_iter().chain([program.artifact().named_path()]));
                }
            }
            lines.extend(line.first().is_some_and(|program| !program.is_empty()).then_some(line));
        }
        let mut files = Vec::new();
        for name in command
            .main_dependency
            .iter()
            .chain(&command.depends)
            .flat_map(|names| self.command_word(&scope, names).elements().collect::<Vec<_>>())
        {
            match tools.target_named(directory, &name) {
                Some(unit) => {
                    tool_scope.depend_on(unit.id);
                    files.extend(
                        (unit.kind.has_artifact() || unit.kind == TargetKind::Unknown)
                            .then(|| unit.artifact().named_path()),
                    );
                }
                None => files.push(self.dependency_path(directory, &name, &|file| self.is_generated(file))),
            }
        }
        let needed = effects.tools.take().into_iter().filter(|&id| Some(id) != command.target).map(|id| tools.unit(id));
        let tools = needed.filter(Unit::is_in_build).map(|unit| unit.final_output()).collect();
        Evaluated { lines, files, targets: effects.dependencies.take(), tools }
    }

    fn command_line(
        &'a self,
        directory: DirectoryId,
        command: &'a CustomCommand,
        lines: &[Vec<Value>],
        outputs: &[Value],
    ) -> Line {
        let (mut all, home) = (Line::default(), &self.model[directory].binary_dir);
        if !lines.is_empty() {
            let place = command
                .working_directory
                .as_ref()
                .map(|place| self.command_word(&self.command_scope(directory, command), place));
            all.text("cd").word(path::absolute(&place.unwrap_or_default(), home));
        }
        let own = command.target.and_then(|id| self.model[id].properties.get("RULE_LAUNCH_CUSTOM"));
        let launcher = own.or_else(|| self.inherited(directory, "RULE_LAUNCH_CUSTOM")).map(|launcher| {
            let word = |text: Option<&Value>| text.map(|text| model::shell::word(text)).unwrap_or_default();
            let places = [
                ("<OUTPUT>", word(outputs.first().map(|output| self.short(output)).as_ref())),
                ("<TARGET_NAME>", word(command.target.map(|id| &self.model[id].name))),
                ("<TARGET_SUPPORT_DIR>", "TARGET_SUPPORT_DIR".into()),
                ("<CMAKE_CURRENT_BINARY_DIR>", word(Some(home))),
                ("<CMAKE_BINARY_DIR>", word(Some(self.top()))),
            ];
            let launcher = self.command_scope(directory, command).evaluate(launcher).to_vec();
            places.iter().fold(launcher, |launcher, (place, text)| launcher.replace(place, text))
        });
        for words in lines {
            let mut line = Line::default();
            line.text(launcher.as_deref().unwrap_or_default());
            for (position, word) in words.iter().enumerate() {
                match () {
                    () if OPERATORS.contains(&word.keyword()) => line.text(word),
                    () if command.verbatim || position == 0 => line.word(word),
                    () if word.len() > 1 && word.starts_with(b"\"") && word.ends_with(b"\"") => line.build_text(word),
                    // A dollar at the end escapes the space after it.
                    () => line.build_text(&cat!(word.replace(" ", "\\ "), if word.ends_with(b"$") { " " } else { "" })),
                };
            }
            all.then(&line);
        }
        all
    }

    /// The step for a command with these outputs, which are full paths.
    pub fn command_step(
        &'a self,
        directory: DirectoryId,
        command: &'a CustomCommand,
        named_outputs: Vec<Value>,
        waits: Vec<Value>,
    ) -> Step {
        let Evaluated { lines, files, tools, .. } = self.evaluate_command(directory, command);
        let waits = [waits, tools].concat();
        let (home, scope) = (&self.model[directory], self.command_scope(directory, command));
        let is_symbolic = |file: &Value| {
            command.outputs.is_empty() || home.source(file).is_some_and(|source| source.properties.is_on("SYMBOLIC"))
        };
        let full: OrderedSet<_> =
            named_outputs.iter().cloned().chain(self.full_paths(directory, command, &command.byproducts)).collect();
        let mut step = Step { inputs: files.iter().map(|file| self.short(file)).collect(), waits, ..Step::default() };
        step.outputs = full.iter().map(|file| self.short(file)).collect();
        // Compilers name headers by their full paths, and Ninja compares paths as text.
        step.side_outputs = full.into_iter().filter(|file| self.short(file) != file).collect();
        let mut recipe =
            Recipe { command: self.command_line(directory, command, &lines, &named_outputs), ..Recipe::default() };
        if recipe.command.is_empty() {
            return step;
        }
        let shown = || {
            cat!(
                "Generating ",
                list::join_with(
                    named_outputs.iter().map(|file| path::within(file, &home.binary_dir).unwrap_or(file)),
                    ", "
                )
            )
        };
        let comment = command.comment.as_ref().map(|comment| scope.evaluate(comment));
        recipe.description =
            Line::of(comment.unwrap_or_else(|| if command.outputs.is_empty() { Value::EMPTY } else { shown() }));
        recipe.may_keep_outputs = !named_outputs.iter().any(is_symbolic) || !command.byproducts.is_empty();
        recipe.pool = if command.uses_terminal { Some("console".into()) } else { command.job_pool.clone() };
        if let Some(given) =
            command.depfile.as_ref().map(|depfile| scope.evaluate(depfile)).filter(|depfile| !depfile.is_empty())
        {
            let is_transformed = command.policies.is_new(116) || self.build_tool == BuildTool::Make;
            if !is_transformed
                && command.policies.is_unset(116)
                && (directory != DirectoryId::ROOT || self.wants_warning(directory, 116))
            {
                self.policy_warning(&command.origin, 116, "");
            }
            if is_transformed {
                self.rewrite_depfile(&mut recipe, &step.outputs[0], &home.binary_dir, &given);
            } else {
                // Ninja deletes a depfile that it has read into its log.
                recipe.keeps_depfile = step.outputs.contains(&self.short(&path::absolute(&given, self.top())));
                recipe.depfile = Some(Line::of(given));
            }
        }
        if recipe.command.len() > LONGEST_COMMAND {
            let script = self.local(cat!("CMakeFiles/scripts/", crate::digest(&step.outputs[0]), ".sh"));
            recipe.response = Some((
                Line::of(&script),
                std::mem::replace(&mut recipe.command, Line::of("/bin/sh").word(script).clone()),
            ));
        }
        Step { recipe: Some(Arc::new(recipe)), ..step }
    }

    pub fn rule(&self, (directory, position): RuleId) -> &'a CustomCommand {
        &self.model[directory].custom_commands[position]
    }

    pub fn rule_byproducts(&'a self, id: RuleId) -> Vec<Value> {
        self.full_paths(id.0, self.rule(id), &self.rule(id).byproducts)
    }

    /// The full paths of a rule's outputs, without its byproducts.
    pub fn rule_outputs(&'a self, id: RuleId) -> Vec<Value> {
        self.full_paths(id.0, self.rule(id), &self.rule(id).outputs)
    }
}

impl<'a> Unit<'a> {
    /// The commands that belong to the target itself.
    fn own_commands(&self) -> impl Iterator<Item = &'a CustomCommand> + use<'a> {
        self.target.command.as_deref().into_iter().chain(self.target.build_events.iter().map(|(_, command)| command))
    }

    /// What runs this program on the build machine, when it is built for another.
    pub fn emulator(&self) -> Vec<Value> {
        let is_needed = !self.imported && text::is_on(self.variable("CMAKE_CROSSCOMPILING"));
        self.evaluated("CROSSCOMPILING_EMULATOR").elements().filter(|_| is_needed).collect()
    }

    /// The comments of the commands attached to these events.
    pub fn event_comments(&self, events: &[BuildEvent]) -> Vec<Value> {
        let comment = |command: &'a CustomCommand| {
            Some(self.generator.command_scope(self.directory, command).evaluate(command.comment.as_ref()?))
        };
        self.attached(events).filter_map(comment).filter(|comment| !comment.is_empty()).collect()
    }

    fn attached(&self, events: &[BuildEvent]) -> impl Iterator<Item = &'a CustomCommand> {
        let all = &self.target.build_events;
        events.iter().flat_map(move |event| all.iter().filter(move |(own, _)| own == event)).map(|(_, command)| command)
    }

    /// The commands attached to these events. Their byproducts become outputs of `step`.
    pub fn event_commands(&self, events: &[BuildEvent], step: &mut Step) -> Line {
        let (generator, mut line) = (self.generator, Line::default());
        for command in self.attached(events) {
            if generator.stand_in(self.directory, command).is_some() {
                continue;
            }
            let evaluated = generator.evaluate_command(self.directory, command);
            line.then(&generator.command_line(self.directory, command, &evaluated.lines, &[]));
            step.waits.extend(evaluated.tools);
            for file in generator.full_paths(self.directory, command, &command.byproducts) {
                step.side_outputs.extend([generator.short(&file), file].into_iter().collect::<OrderedSet<_>>());
            }
        }
        line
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
                        Some(&Producer::Target(id)) => _ = tracing.targets.insert(id),
                        None => {}
                    }
                }
                for evaluated in commands.drain(..).map(|command| generator.evaluate_command(self.directory, command)) {
                    files.extend(evaluated.files);
                    tracing.targets.extend(evaluated.targets);
                }
            }
            tracing.targets.shift_remove(&self.id);
            tracing
        })
    }
}
