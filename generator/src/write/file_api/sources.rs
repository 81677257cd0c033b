//! The sources of a target's object, with their groups and file sets.

use model::{Backtrace, OrderedMap, SourceGroup, TargetKind, Value, cat, path};
use pattern::Pattern;
use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};

use super::compiling::CompileGroups;
use super::target::{Describer, Origins};
use super::{below, mark, some, string};
use crate::expression::{Purpose, Scope};
use crate::link::Use;
use crate::usage::Requirement;

/// The groups that every directory has. A later one goes before an earlier one.
const USUAL_GROUPS: [(&str, &str); 7] = [
    ("", ""),
    (
        "Source Files",
        r"\.(C|F|M|c|c\+\+|cc|cpp|mpp|cxx|ixx|cppm|ccm|cxxm|c\+\+m|cu|f|f90|for|fpp|ftn|m|mm|rc|def|r|odl|idl|hpj|bat)$",
    ),
    ("Header Files", r"\.(h|hh|h\+\+|hm|hpp|hxx|in|txx|inl)$"),
    ("Precompile Header File", r"cmake_pch(_[^.]+)?\.(h|hxx)$"),
    ("CMake Rules", r"\.rule$"),
    ("Resources", r"\.(pdf|plist|png|jpeg|jpg|storyboard|xcassets)$"),
    ("Object Files", r"\.(lo|o|obj)$"),
];

/// The groups of an IDE's tree that a target's files fall into.
struct Groups<'a> {
    declared: &'a [SourceGroup],
    patterns: Vec<(Value, Pattern)>,
    /// The positions of each group's sources, and of its interface sources.
    members: OrderedMap<Value, [Vec<usize>; 2]>,
}

impl<'a> Groups<'a> {
    fn new(declared: &'a [SourceGroup]) -> Self {
        let usual = USUAL_GROUPS.into_iter().map(|(name, source)| (name.into(), source.into()));
        let own = declared.iter().filter_map(|group| Some((group.name.clone(), group.pattern.clone()?)));
        let compile = |(name, source): (Value, Value)| Some((name, Pattern::new(&source).ok()?));
        Groups { declared, patterns: usual.chain(own).filter_map(compile).collect(), members: OrderedMap::default() }
    }

    fn name_of(&self, file: &Value) -> Value {
        let named = self.declared.iter().rev().find(|group| group.files.contains(file)).map(|group| &group.name);
        let matched = || self.patterns.iter().rev().find(|(_, pattern)| pattern.is_match(file)).map(|(name, _)| name);
        named.or_else(matched).cloned().unwrap_or_default()
    }

    /// Returns the group's position.
    fn add(&mut self, name: Value, is_interface: bool, position: usize) -> usize {
        let entry = self.members.entry(name);
        let index = entry.index();
        entry.or_default()[usize::from(is_interface)].push(position);
        index
    }
}

impl Describer<'_> {
    /// Every file of a target that is built, with the command that named it.
    fn files(&self) -> OrderedMap<Value, Backtrace> {
        let (unit, generator, home) = (self.unit, self.unit.generator, self.unit.home());
        let (scope, sources, implicit) = (
            Scope { purpose: Purpose::Sources, ..unit.scope() },
            unit.sources(),
            generator.directory_origin(unit.directory),
        );
        let named = self.origins(Requirement::Sources, scope).into_iter().chain(unit.file_set_sources(scope)).rev();
        let mut origins: Origins = named
            .flat_map(|entry| {
                [&home.source_dir, &home.binary_dir]
                    .map(|base| (path::absolute(&entry.value, base), entry.origin.clone()))
            })
            .collect();
        for item in unit.own_items(Use::Link).iter().rev() {
            let library = item.target.map(|id| unit.other(id)).filter(|other| other.kind == TargetKind::Object);
            for object in library.iter().flat_map(|library| library.offered_objects()) {
                origins.entry(object).or_insert(item.origin.clone());
            }
        }
        let listed: OrderedMap<_, _> = sources
            .files
            .iter()
            .map(|file| (file.clone(), origins.get(file).unwrap_or(&unit.origin).clone()))
            .collect();
        let added = sources.compiled.iter().filter(|compiled| !listed.contains_key(&compiled.source));
        let mut files: OrderedMap<_, _> = added.map(|compiled| (compiled.source.clone(), implicit.clone())).collect();
        files.extend(listed);
        let owner = unit.header_owner();
        let headers = owner.sources().compiled.iter().rev().filter(|compiled| compiled.is_header);
        let headers = headers.filter(|header| unit.own_languages().contains(&header.language));
        let headers = headers.filter_map(|compiled| owner.header_path(compiled.language.keyword()));
        files.extend(headers.map(|header| (header, implicit.clone())));
        let stamp = unit
            .command
            .as_ref()
            .is_some_and(|command| !command.lines.is_empty() || !command.depends.is_empty())
            .then(|| cat!(home.binary_dir, "/CMakeFiles/", generator.qualified(unit.name.clone(), "-")));
        files.extend(stamp.iter().map(|stamp| (stamp.clone(), unit.origin.clone())));
        files.extend(stamp.map(|stamp| (cat!(stamp, ".rule"), implicit.clone())));
        for &rule in &unit.tracing().rules {
            let is_generated = |file: &Value| generator.is_generated(file);
            let holder = match &generator.rule(rule).main_dependency {
                Some(name) => Some(generator.dependency_path(rule.0, name, &is_generated)),
                None => generator.rule_outputs(rule).first().map(|output| cat!(output, ".rule")),
            };
            holder.into_iter().for_each(|file| _ = files.entry(file).or_insert(implicit.clone()));
        }
        files
    }

    pub fn add_sources(&mut self, target: &mut Json) {
        let (unit, top) = (self.unit, self.source_top);
        let (mut groups, mut compiling) = (Groups::new(&unit.home().source_groups), CompileGroups::default());
        let (mut sets_of, mut offered) = (FxHashMap::<Value, Vec<usize>>::default(), Vec::new());
        unit.elements_of("INTERFACE_SOURCES", unit.scope(), &mut offered);
        let mut offered: model::OrderedSet<_> = offered.into_iter().map(|entry| entry.value).collect();
        target["fileSets"] = some(unit.file_sets.iter().enumerate().map(|(index, (name, set))| {
            let mut files = unit.file_set_paths(name, "SOURCES");
            files.sort_unstable();
            files.iter().for_each(|file| sets_of.entry(file.clone()).or_default().push(index));
            offered.extend(files.into_iter().filter(|_| set.visibility.for_users()));
            let bases: Json = unit.file_set_paths(name, "BASE_DIRS").iter().map(|base| below(top, base)).collect();
            json!({ "baseDirectories": bases, "name": string(name), "type": string(&set.kind), "visibility": set.visibility.name() })
        }));
        let is_object = |file: &Value| {
            crate::sources::is_object(file)
                && unit.is_in_build()
                && unit.sources().object_libraries.iter().any(|&id| unit.other(id).owns_object(file))
        };
        let mut describe = |file: &Value, is_interface: bool, position: usize| {
            let (sets, is_object) = (sets_of.get(file), is_object(file));
            let is_stamp = unit.kind == TargetKind::Utility && path::name(path::parent(file)) == b"CMakeFiles";
            let group = if is_object { "Object Libraries".into() } else { groups.name_of(file) };
            json!({
                "fileSetIndex": sets.and_then(|sets| sets.last()),
                "fileSetIndexes": sets,
                "isGenerated": mark(is_object || is_stamp || file.ends_with(b".rule") || unit.generator.is_generated(file)),
                "path": below(top, file),
                "sourceGroupIndex": groups.add(group, is_interface, position),
            })
        };
        let (files, compiled) =
            if unit.is_in_build() { (self.files(), &unit.sources().compiled[..]) } else { Default::default() };
        let compiled: FxHashMap<_, _> = compiled.iter().map(|compiled| (&compiled.source, compiled)).collect();
        let sources = files.iter().enumerate().map(|(position, (file, origin))| {
            let mut source = describe(file, false, position);
            source["backtrace"] = self.graph.add(origin).into();
            source["backtraces"] = some(source["backtrace"].as_u64());
            source["compileGroupIndex"] =
                compiled.get(file).map(|compiled| compiling.add(self, compiled, position)).into();
            source
        });
        target["sources"] = sources.collect();
        target["interfaceSources"] =
            some(offered.iter().enumerate().map(|(position, file)| describe(file, true, position)));
        target["compileGroups"] = compiling.finish();
        target["sourceGroups"] = some(groups.members.into_iter().map(|(name, [own, offered])| {
            json!({ "interfaceSourceIndexes": some(offered), "name": string(&name), "sourceIndexes": own })
        }));
    }
}
