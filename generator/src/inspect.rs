//! Questions about a configured project, answered without generating it.

use std::collections::VecDeque;

use interpreter::Host;
use model::{Backtrace, DirectoryId, Model, OrderedMap, OrderedSet, TargetId, Traced, Value, cat, path, shell};

use crate::Commands;
use crate::expression::Scope;
use crate::flags::option_words;
use crate::link::Use;
use crate::session::Generator;
use crate::unit::Unit;
use crate::usage::Requirement;

/// How one source is compiled.
#[derive(Clone, Debug)]
pub struct CompileCommand {
    pub source: Value,
    pub object: Value,
    /// For a shell, in the top build folder.
    pub command: Value,
}

/// One flag or library of a target, and how it got there.
#[derive(Clone, Debug)]
pub struct Contribution {
    pub kind: &'static str,
    /// As a compiler would get it.
    pub text: Value,
    /// The command that added it.
    pub origin: Backtrace,
    /// The variable that it comes from, if no command added it.
    pub variable: Option<Value>,
    /// The targets that carried it, nearest first, each with the command that links it.
    pub chain: Vec<Traced>,
}

const KINDS: [(Requirement, &str, &str); 7] = [
    (Requirement::CompileDefinitions, "definition", "-D"),
    (Requirement::IncludeDirectories, "include directory", "-I"),
    (Requirement::CompileOptions, "compile option", ""),
    (Requirement::CompileFeatures, "compile feature", ""),
    (Requirement::PrecompileHeaders, "precompiled header", ""),
    (Requirement::LinkOptions, "link option", ""),
    (Requirement::LinkDirectories, "link directory", "-L"),
];

/// Borrows what questions are answered from.
#[derive(Clone, Copy)]
pub struct Inspector<'a> {
    pub model: &'a Model,
    pub host: &'a dyn Host,
    pub commands: &'a dyn Commands,
}

impl Inspector<'_> {
    fn with<T>(&self, ask: impl for<'g> FnOnce(&'g Generator<'g>) -> T) -> T {
        let base = Generator::new(self.model, self.host, self.commands);
        let first = self
            .model
            .variable(DirectoryId::ROOT, self.model.configurations_variable())
            .and_then(|all| all.elements().next());
        let one = first.filter(|_| self.model.is_multi_config()).map(|name| base.for_configuration(&name, None));
        let generator = one.as_ref().unwrap_or(&base);
        generator
            .index_rules(generator.requests().iter().map(|it| (it.path.clone(), Some(it.scope.directory))).collect());
        ask(generator)
    }

    pub fn compile_commands(&self, targets: &[TargetId]) -> Vec<CompileCommand> {
        self.with(|generator| {
            let mut steps = Vec::new();
            let units =
                targets.iter().map(|&id| generator.unit(id)).filter(|unit| unit.is_in_build() && unit.kind.compiles());
            units.for_each(|unit| unit.compile_steps(Value::empty(), None, &mut steps));
            let describe = |step: &crate::Step| {
                let object = path::absolute(step.outputs.first()?, generator.top());
                Some(CompileCommand { source: step.inputs.first()?.clone(), object, command: step.command()? })
            };
            steps.iter().filter_map(describe).collect()
        })
    }

    /// The value of text with generator expressions, or the error that it gives.
    pub fn evaluate(&self, directory: DirectoryId, target: Option<TargetId>, text: &Value) -> Result<Value, Value> {
        self.with(|generator| {
            let unit = target.map(|id| generator.unit(id));
            let language = unit.map(|unit| unit.link_language()).unwrap_or_default();
            generator.take_diagnostics();
            let general = Scope::new(generator, directory, &Backtrace::NONE);
            let value = unit
                .map_or(general, |unit| Scope { language, link_language: Some(language), ..unit.scope() })
                .evaluate(text);
            generator.take_diagnostics().into_iter().next().map_or(Ok(value), |problem| Err(problem.text))
        })
    }

    /// In the order of the command line, as far as there is one.
    pub fn contributions(&self, target: TargetId) -> Vec<Contribution> {
        self.with(|generator| generator.unit(target).contributions())
    }
}

impl Unit<'_> {
    /// For each target that this one reaches, the one before it on a shortest way and the command that links the two.
    fn ways(&self, purpose: Use) -> OrderedMap<TargetId, (TargetId, Backtrace)> {
        let (scope, mut ways, mut waiting) =
            (self.library_scope(purpose), OrderedMap::default(), VecDeque::from([self.id]));
        while let Some(id) = waiting.pop_front() {
            let items = if id == self.id { self.own_items_in(scope) } else { self.other(id).interface_items(scope) };
            for (next, origin) in items.iter().filter_map(|item| Some((item.target?, &item.origin))) {
                if next != self.id && !ways.contains_key(&next) {
                    ways.insert(next, (id, origin.clone()));
                    waiting.push_back(next);
                }
            }
        }
        ways
    }

    fn contributions(&self) -> Vec<Contribution> {
        let ways = [self.ways(Use::Compile), self.ways(Use::Link)];
        let (mut found, mut seen) = (Vec::new(), OrderedSet::default());
        let mut add =
            |kind, text: Value, origin: &Backtrace, variable: Option<&Value>, (mut owner, purpose): (TargetId, Use)| {
                let mut chain = Vec::new();
                while let Some((before, origin)) = ways[purpose as usize].get(&owner) {
                    chain.insert(0, Traced { value: self.other(owner).name.clone(), origin: origin.clone() });
                    owner = *before;
                }
                if seen.insert((kind, text.clone(), origin.top().map(|place| (place.file.clone(), place.line)))) {
                    found.push(Contribution { kind, text, origin: origin.clone(), variable: variable.cloned(), chain });
                }
            };
        let own = (self.id, Use::Compile);
        let mut languages: Vec<&str> = self.own_languages().iter().map(Value::keyword).collect();
        let linked = ["EXE", "SHARED", "MODULE"].into_iter().find(|kind| self.kind.name().starts_with(kind));
        let stems = languages.iter().map(|language| ("compile option", cat!("CMAKE_", language, "_FLAGS")));
        for (kind, stem) in stems.chain(linked.map(|kind| ("link option", cat!("CMAKE_", kind, "_LINKER_FLAGS")))) {
            for name in [stem.clone(), cat!(stem, "_", self.generator.config)] {
                shell::split(self.variable(&name))
                    .into_iter()
                    .for_each(|flag| add(kind, flag, &Backtrace::NONE, Some(&name), own));
            }
        }
        let plain = [
            ("compile option", &self.home().definition_flags),
            ("compile option", self.property("COMPILE_FLAGS")),
            ("link option", self.property("LINK_FLAGS")),
        ];
        for (kind, flags) in plain {
            shell::split(flags).into_iter().for_each(|flag| add(kind, flag, &Backtrace::NONE, None, own));
        }
        languages.extend(languages.is_empty().then_some(""));
        for (requirement, kind, lead) in KINDS {
            let purpose =
                if requirement.is_for_linking() && self.policies.is_new(99) { Use::Link } else { Use::Compile };
            for (language, &owner) in languages
                .iter()
                .flat_map(|language| [&self.id].into_iter().chain(self.closure(purpose)).map(move |id| (language, id)))
            {
                let (scope, mut entries) = (self.scope_for(requirement, language), Vec::new());
                match owner == self.id {
                    true => self.elements_of(requirement.property(), scope, &mut entries),
                    false => self.other(owner).interface(requirement, scope, &mut entries),
                }
                for Traced { value, origin } in &entries {
                    option_words(value)
                        .iter()
                        .for_each(|word| add(kind, cat!(lead, word), origin, None, (owner, purpose)));
                }
            }
        }
        let scope = self.library_scope(Use::Link);
        for &owner in [self.id].iter().chain(self.closure(Use::Link)) {
            let items =
                if owner == self.id { self.own_items_in(scope) } else { self.other(owner).interface_items(scope) };
            items.iter().for_each(|item| add("library", item.name.clone(), &item.origin, None, (owner, Use::Link)));
        }
        found
    }
}
