//! What an analysis has found, and the questions that it answers.

use std::sync::Arc;

use builtins::ExpressionCommands;
use builtins::find::package::{Search, Searched};
use generator::{CompileCommand, Contribution, Inspector};
use interpreter::{Builtin, Context, Defined, Host};
use model::{Backtrace, DirectoryId, Location, Model, TargetId, TargetKind, Value, path};

use super::recorder::{Assignment, Facts, Finding, Sample};
use super::subjects::substituted;
use crate::manual::names;

pub struct Evaluation {
    /// All that configuring gave.
    pub model: Model,
    /// In the order in which they were raised.
    pub findings: Vec<Finding>,
    /// The functions and macros.
    pub defined: Vec<Defined>,
    /// The commands written in Rust, with those that included modules have added.
    pub builtins: Vec<&'static Builtin>,
    pub(super) searches: Vec<Search>,
    /// Holds the files that the evaluation wrote.
    host: Arc<dyn Host>,
    expressions: ExpressionCommands,
    facts: Facts,
}

#[derive(Clone, Debug)]
pub struct TargetSummary {
    pub name: Value,
    pub kind: TargetKind,
    pub is_imported: bool,
    pub origin: Backtrace,
    id: TargetId,
}

impl Evaluation {
    pub(super) fn new(mut cx: Context, mut facts: Facts) -> Evaluation {
        if !cx.model.root().finished {
            cx.model[DirectoryId::ROOT].variables = cx.snapshot();
        }
        Evaluation {
            findings: std::mem::take(&mut facts.findings),
            defined: cx.defined_commands(),
            builtins: cx.builtins().collect(),
            searches: std::mem::take(&mut cx.state::<Searched>().0),
            host: cx.host.clone(),
            expressions: ExpressionCommands::new(&cx),
            model: std::mem::take(&mut cx.model),
            facts,
        }
    }

    fn inspector(&self) -> Inspector<'_> {
        Inspector { model: &self.model, host: &*self.host, commands: &self.expressions }
    }

    /// The files that ran, apart from bundled modules.
    pub fn files(&self) -> impl Iterator<Item = &Value> {
        self.facts.files.keys()
    }

    /// The directory in which a file first ran, or else the top one.
    pub fn directory_of(&self, file: &[u8]) -> DirectoryId {
        self.facts
            .files
            .get(file)
            .copied()
            .or_else(|| self.model.find_directory(path::parent(file)))
            .unwrap_or_default()
    }

    /// A variable as the top directory left it, or else the cache entry.
    pub fn variable(&self, name: impl AsRef<[u8]>) -> Option<&Value> {
        self.model.variable(DirectoryId::ROOT, name)
    }

    /// The same for the directory of a file.
    pub fn final_value(&self, file: &[u8], name: &[u8]) -> Sample {
        let value = self.model.variable(self.directory_of(file), name).cloned();
        let is_guessed = self.facts.guessed.has_variable(name, value.is_some());
        Sample { value, is_guessed, is_written: false }
    }

    /// The names that had a value at some time.
    pub fn variable_names(&self, file: &[u8]) -> Vec<&Value> {
        let (own, index) = (self.model[self.directory_of(file)].variables.iter(), self.facts.files.get_index_of(file));
        let local = self.facts.samples.keys().filter(|((file, _), _)| Some(*file) == index).map(|(_, name)| *name);
        let all = own.map(|(name, _)| name).chain(self.model.cache.keys().copied()).chain(local);
        all.map(|name| self.model.symbols.name(name)).collect()
    }

    /// The names in a list of [`names`], for this project's languages.
    pub fn documented(&self, list: &'static str) -> Vec<Value> {
        names::spelled_out(
            list,
            &self.model.languages.iter().filter(|name| *name != "NONE").cloned().collect::<Vec<_>>(),
        )
    }

    /// The values that the command which starts on a line of a sampled file read from a variable or gave to it.
    pub fn samples(&self, file: &[u8], line: u32, name: &[u8]) -> &[Sample] {
        let key = || Some(((self.facts.files.get_index_of(file)?, line), self.model.symbols.find(name)?));
        key().and_then(|key| self.facts.samples.get(&key)).map_or(&[], Vec::as_slice)
    }

    /// Whether the command that starts on a line read or wrote a variable.
    pub fn uses(&self, file: &[u8], line: u32, name: &[u8]) -> bool {
        let key = || Some(((self.facts.files.get_index_of(file)?, line), self.model.symbols.find(name)?));
        key().is_some_and(|key| self.facts.uses.contains_key(&key))
    }

    /// The commands that wrote a variable, by file in the order of running, and then by line.
    pub fn writers(&self, name: &[u8]) -> Vec<Location> {
        let name = self.model.symbols.find(name);
        let wrote = self.facts.uses.iter().filter(|((_, own), is_written)| Some(*own) == name && **is_written);
        let mut sites: Vec<_> = wrote.map(|((site, _), _)| *site).collect();
        sites.sort_unstable();
        let place = |(file, line)| {
            Some(Location { file: self.facts.files.get_index(file)?.0.clone(), line, ..Location::default() })
        };
        sites.into_iter().filter_map(place).collect()
    }

    /// Each assignment of a followed variable, in order.
    pub fn assignments(&self, name: &[u8]) -> &[Assignment] {
        self.model.symbols.find(name).and_then(|name| self.facts.assignments.get(&name)).map_or(&[], Vec::as_slice)
    }

    /// Text with each `${name}` replaced by what it was at a line.
    pub fn expand(&self, file: &[u8], line: u32, text: &[u8]) -> Value {
        substituted(file, text, |name| {
            let read = self.samples(file, line, name).iter().find(|sample| !sample.is_written).cloned();
            read.unwrap_or_else(|| self.final_value(file, name)).value
        })
    }

    fn summary(&self, id: TargetId) -> TargetSummary {
        let target = &self.model[id];
        TargetSummary {
            name: target.name.clone(),
            kind: target.kind,
            is_imported: target.imported,
            origin: target.origin.clone(),
            id,
        }
    }

    pub fn targets(&self) -> Vec<TargetSummary> {
        self.model.target_ids().map(|id| self.summary(id)).collect()
    }

    /// The target with this name or alias, in any directory.
    pub fn target(&self, name: impl AsRef<[u8]>) -> Option<TargetSummary> {
        let mut directories = self.model.directory_ids();
        directories.find_map(|directory| self.model.find_target(directory, name.as_ref())).map(|id| self.summary(id))
    }

    /// A target's flags and libraries, each with its origin.
    pub fn contributions(&self, target: &TargetSummary) -> Vec<Contribution> {
        self.inspector().contributions(target.id)
    }

    pub fn compile_commands(&self, targets: &[TargetSummary]) -> Vec<CompileCommand> {
        self.inspector().compile_commands(&targets.iter().map(|target| target.id).collect::<Vec<_>>())
    }

    /// The value of text with generator expressions in the directory of a file, or the error that it gives.
    pub fn expression(&self, file: &[u8], target: Option<&TargetSummary>, text: &Value) -> Result<Value, Value> {
        self.inspector().evaluate(self.directory_of(file), target.map(|target| target.id), text)
    }

    /// The names of the properties that anything has, and those that CMake documents.
    pub fn property_names(&self) -> Vec<Value> {
        let Model { targets, directories, properties, .. } = &self.model;
        let tests =
            directories.iter().flat_map(|directory| directory.tests.values().take(1)).map(|test| &test.properties);
        let sources = directories
            .iter()
            .flat_map(|directory| directory.sources.values().take(1))
            .map(|source| &source.properties);
        // Targets that one helper declares have the same properties.
        let distinct = targets.chunk_by(|left, right| left.origin.top() == right.origin.top()).map(|run| &run[0]);
        let all = distinct
            .map(|target| &target.properties)
            .chain([&self.model.root().properties, properties])
            .chain(tests)
            .chain(sources);
        let used: model::OrderedSet<&Value> =
            all.flat_map(|properties| properties.iter().map(|(name, _)| name)).collect();
        used.into_iter().cloned().chain(self.documented(names::PROPERTIES)).collect()
    }

    /// The names that `include()` takes in the directory of a file.
    pub fn module_names(&self, file: &[u8]) -> Vec<Value> {
        let folders = self.final_value(file, b"CMAKE_MODULE_PATH").value.unwrap_or_default();
        let entries = folders.elements().flat_map(|folder| self.host.list(&folder).unwrap_or_default());
        let own = entries.filter_map(|entry| entry.name.strip_suffix(b".cmake").map(Value::new));
        own.chain(modules::names().map(Value::constant)).collect()
    }
}
