//! Custom commands, and what their words mean.

mod index;
mod steps;

use model::{ByteSlice, CustomCommand, DirectoryId, TargetId, TargetKind, Value, path, text};

pub use self::index::{Rules, Tracing};
use crate::expression::{Effects, Scope};
use crate::graph::Line;
use crate::session::Generator;
use crate::unit::Unit;

/// A directory's `add_custom_command(OUTPUT)`, by its position.
pub type RuleId = (DirectoryId, usize);

/// A command with its expressions evaluated.
struct Evaluated {
    lines: Vec<Vec<Value>>,
    /// Full paths.
    files: Vec<Value>,
    /// What the relative names among those mean in the binary directory. The rules for these are built too.
    twins: Vec<Value>,
    /// Whether one of the files is in the build tree, and nothing says that it makes it.
    reads_undeclared: bool,
    targets: Vec<TargetId>,
    /// How many of those its lines name. The rest are from `DEPENDS`.
    run_count: usize,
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
        Scope { head, current, outputs, is_command_word: true, ..Scope::new(self, directory, &command.origin) }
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
        let scope = Scope { is_command_word: false, ..self.command_scope(directory, command) };
        let full = |name: Value| path::absolute(&name, &self.model[directory].binary_dir);
        names.iter().flat_map(|name| self.command_word(&scope, name).elements().map(full).collect::<Vec<_>>()).collect()
    }

    pub fn dependency_path(&self, directory: DirectoryId, name: &[u8], is_generated: &dyn Fn(&Value) -> bool) -> Value {
        let [in_source, in_binary] = [&self.model[directory].source_dir, &self.model[directory].binary_dir]
            .map(|base| path::absolute(name, base));
        let is_source = || match is_generated(&in_binary) {
            true => crate::outranks_output(self.model, self.host, &in_source),
            false => is_generated(&in_source) || self.host.exists(&in_source),
        };
        if in_source != in_binary && is_source() { in_source } else { in_binary }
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
        let (mut files, mut reads_undeclared, run_count) = (Vec::new(), false, effects.dependencies.borrow().len());
        let mut twins = Vec::new();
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
                None => {
                    let file = self.dependency_path(directory, &name, &|file| self.is_generated(file));
                    reads_undeclared |= path::within(&file, self.top()).is_some() && !self.is_generated(&file);
                    twins.extend(
                        (!path::is_absolute(&name)).then(|| path::absolute(&name, &self.model[directory].binary_dir)),
                    );
                    files.push(file);
                }
            }
        }
        let needed = effects.tools.take().into_iter().filter(|&id| Some(id) != command.target).map(|id| tools.unit(id));
        let tools = needed.filter(Unit::is_in_build).map(|unit| unit.final_output()).collect();
        Evaluated { lines, files, twins, reads_undeclared, targets: effects.dependencies.take(), run_count, tools }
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
    /// What runs this program on the build machine, when it is built for another.
    pub fn emulator(&self) -> Vec<Value> {
        let is_needed = !self.imported && text::is_on(self.variable("CMAKE_CROSSCOMPILING"));
        self.evaluated("CROSSCOMPILING_EMULATOR").elements().filter(|_| is_needed).collect()
    }
}
