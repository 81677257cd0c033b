//! The object of a target, and what its parts share.

use model::install::{InstallRule, Item as Installed, Namelink};
use model::{Backtrace, DirectoryId, Model, OrderedMap, TargetId, TargetKind, Traced, Value, path};
use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};

use super::codemodel::{id, location};
use super::{KINDS, below, installers, mark, some, string, strings, version};
use crate::BacktraceGraph;
use crate::dependencies::Order;
use crate::expression::Scope;
use crate::graph::{Line, Step};
use crate::link::Use;
use crate::unit::Unit;
use crate::usage::Requirement;

/// The rules that install each target's own file.
pub type Installs<'a> = FxHashMap<TargetId, Vec<(DirectoryId, &'a InstallRule)>>;
/// The command that brought in each value.
pub type Origins = FxHashMap<Value, Backtrace>;

pub fn installs(model: &Model) -> Installs<'_> {
    let mut installs = Installs::default();
    for (directory, rule) in
        model.directory_ids().flat_map(|id| model[id].install_rules.iter().map(move |rule| (id, rule)))
    {
        if let Installed::Target { target, .. } | Installed::ImportLibrary { target } = rule.item {
            installs.entry(target).or_default().push((directory, rule));
        }
    }
    installs
}

pub struct Describer<'a> {
    pub unit: Unit<'a>,
    pub graph: BacktraceGraph<'a>,
    pub source_top: &'a Value,
}

/// The words of a command line, each with its quotes.
pub fn words(line: &Line) -> Vec<Value> {
    let (text, mut words, mut quote, mut is_escaped) = (line.fill(&Step::default()), vec![Vec::new()], None, false);
    for &byte in text.iter() {
        match (byte, quote) {
            _ if std::mem::take(&mut is_escaped) => {}
            (b' ', None) => {
                words.push(Vec::new());
                continue;
            }
            (b'\\', None | Some(b'"')) => is_escaped = true,
            (b'"' | b'\'', None) => quote = Some(byte),
            _ => quote = quote.filter(|&open| open != byte),
        }
        words.last_mut().into_iter().for_each(|word| word.push(byte));
    }
    words.into_iter().filter(|word| !word.is_empty()).map(Value::from).collect()
}

/// A string of flags as a run of one fragment.
pub fn untraced(flags: &Value) -> Vec<Traced> {
    vec![Traced { value: flags.clone(), origin: Backtrace::NONE }]
}

pub fn describe<'a>(unit: Unit<'a>, installs: &Installs<'a>, order: Option<&Order>) -> Json {
    let (model, source_top) = (unit.generator.model, &unit.generator.model.root().source_dir);
    let mut describer = Describer { unit, graph: BacktraceGraph::new(Some(source_top)), source_top };
    let text = |value: Value| (!value.is_empty()).then(|| string(&value));
    let is_located = unit.kind.has_artifact() && unit.import().is_none_or(|import| import.location().is_some());
    let files: Vec<_> = match unit.kind {
        TargetKind::Object if unit.imported => unit.offered_objects(),
        TargetKind::Object => unit.own_objects().map(|object| unit.published_object(object)).collect(),
        _ if !is_located => Vec::new(),
        _ => [unit.artifact().named_path()]
            .into_iter()
            .chain((!unit.imported).then(|| unit.import_library()).flatten())
            .collect(),
    };
    let mut target = json!({
        "abstract": mark(!unit.is_in_build()),
        "artifacts": some(files.iter().map(|file| json!({ "path": below(unit.generator.top(), file) }))),
        "backtrace": describer.graph.add(&unit.origin),
        "codemodelVersion": version(KINDS[0]),
        "debugger": text(unit.evaluated("DEBUGGER_WORKING_DIRECTORY")).map(|folder| json!({ "workingDirectory": folder })),
        "folder": text(unit.property("FOLDER").clone()).map(|name| json!({ "name": name })),
        "id": id(&unit),
        "imported": mark(unit.imported),
        "install": installs.get(&unit.id).map(|rules| describer.install(rules)),
        "launchers": describer.launchers(),
        "local": mark(unit.imported && !unit.global),
        "name": string(&unit.name),
        "nameOnDisk": is_located.then(|| string(&unit.artifact().name)),
        "paths": location(model, unit.directory),
        "symbolic": mark(unit.is_on("SYMBOLIC")),
        "type": unit.kind.name(),
    });
    if !unit.imported && unit.kind.has_artifact() {
        target[if unit.kind.is_linked() { "link" } else { "archive" }] = describer.link();
    }
    describer.add_dependencies(&mut target, order);
    describer.add_sources(&mut target);
    target["backtraceGraph"] = describer.graph.to_json();
    target
}

impl<'a> Describer<'a> {
    pub fn backtrace(&mut self, origin: Option<&Backtrace>) -> Json {
        origin.and_then(|origin| self.graph.add(origin)).into()
    }

    /// Where each element of a requirement is from. What comes from another target is from the command that links it.
    pub fn origins(&self, requirement: Requirement, scope: Scope) -> Vec<Traced> {
        let (unit, mut all) = (self.unit, Vec::new());
        unit.elements_of(requirement.property(), scope, &mut all);
        for (id, origin) in self.linked_through(if requirement.is_for_linking() { Use::Link } else { Use::Compile }) {
            let start = all.len();
            unit.other(id).interface(requirement, scope, &mut all);
            all[start..].iter_mut().for_each(|entry| entry.origin = origin.clone());
        }
        all
    }

    /// The same as a map, in which `keys` gives the forms that each element takes.
    pub fn origins_by(&self, requirement: Requirement, language: &str, keys: impl Fn(&Value) -> Vec<Value>) -> Origins {
        let entries = self.origins(requirement, self.unit.scope_for(requirement, language)).into_iter().rev();
        entries
            .flat_map(|Traced { value, origin }| keys(&value).into_iter().map(move |key| (key, origin.clone())))
            .collect()
    }

    /// Each target that this one reaches, with the first of its own links that leads there.
    pub fn linked_through(&self, purpose: Use) -> OrderedMap<TargetId, Backtrace> {
        let (unit, scope, mut reached) = (self.unit, self.scope_of_links(purpose), OrderedMap::default());
        for item in unit.own_items_in(scope).iter() {
            let mut waiting: Vec<_> = item.target.into_iter().collect();
            while let Some(id) = waiting.pop() {
                if !reached.contains_key(&id) {
                    reached.insert(id, item.origin.clone());
                    waiting.extend(unit.other(id).interface_items(scope).iter().rev().filter_map(|item| item.target));
                }
            }
        }
        reached
    }

    pub fn fragment(&mut self, words: &[Value], origin: Option<&Backtrace>, role: Option<&str>) -> Option<Json> {
        let text = (!words.is_empty()).then(|| string(&model::list::join_with(words, " ")))?;
        Some(json!({ "backtrace": self.backtrace(origin), "fragment": text, "role": role }))
    }

    /// Splits a line so that each element of the `runs` that it holds is a fragment, and so is what lies between them.
    pub fn fragments(&mut self, line: &Line, runs: &[Vec<Traced>], role: Option<&str>) -> Vec<Json> {
        let (all, mut pieces) = (words(line), Vec::new());
        let mut rest = &all[..];
        for run in runs.iter().rev() {
            let parts: Vec<_> = run.iter().map(|part| (words(&Line::of(&part.value)), Some(&part.origin))).collect();
            let wanted: Vec<_> = parts.iter().flat_map(|(words, _)| words.clone()).collect();
            if let Some(start) = rest.windows(wanted.len().max(1)).rposition(|window| window == wanted) {
                pieces.push((rest[start + wanted.len()..].to_vec(), None));
                pieces.extend(parts.into_iter().rev());
                rest = &rest[..start];
            }
        }
        pieces.push((rest.to_vec(), None));
        pieces.into_iter().rev().filter_map(|(words, origin)| self.fragment(&words, origin, role)).collect()
    }

    /// The words that a requirement's options become, each with its origin.
    pub fn option_words(
        &self,
        requirement: Requirement,
        language: &str,
        spell: impl Fn(&Value) -> Line,
    ) -> Vec<Traced> {
        let origins = self.origins_by(requirement, language, |option| vec![option.clone()]);
        let of_option = |option: Traced| {
            let origin = origins.get(&option.value).cloned().unwrap_or(option.origin);
            words(&spell(&option.value)).into_iter().map(move |value| Traced { value, origin: origin.clone() })
        };
        self.unit.distinct(requirement, language).into_iter().flat_map(of_option).collect()
    }

    fn install(&mut self, rules: &[(DirectoryId, &'a InstallRule)]) -> Json {
        let (unit, generator) = (self.unit, self.unit.generator);
        let is_idle = |rule: &InstallRule| {
            matches!(rule.item, Installed::Target { namelink: Namelink::Only, .. }) && unit.kind != TargetKind::Shared
        };
        let destinations = rules.iter().filter(|(_, rule)| !is_idle(rule)).map(|&(directory, rule)| {
            let path = installers::scope(generator, directory, rule).evaluate(&rule.options.destination);
            json!({ "backtrace": self.graph.add(&rule.origin), "path": string(&path) })
        });
        json!({ "destinations": destinations.collect::<Json>(), "prefix": { "path": string(&path::tidy(unit.variable("CMAKE_INSTALL_PREFIX"))) } })
    }

    fn launchers(&self) -> Json {
        let unit = self.unit;
        let commands = [("test", unit.evaluated("TEST_LAUNCHER").elements().collect()), ("emulator", unit.emulator())];
        some(commands.iter().filter(|_| unit.kind == TargetKind::Executable).filter_map(
            |(kind, words): &(&str, Vec<Value>)| {
                let (command, arguments) = words.split_first()?;
                let arguments = (!arguments.is_empty()).then(|| strings(arguments.iter().cloned()));
                Some(json!({ "arguments": arguments, "command": below(self.source_top, command), "type": kind }))
            },
        ))
    }

    pub fn sysroot(&self, own_variable: &str) -> Json {
        let root = [own_variable, "CMAKE_SYSROOT"].into_iter().find_map(|name| self.unit.find_variable(name));
        root.map(|root| json!({ "path": string(root) })).into()
    }
}
