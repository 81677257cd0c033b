//! The compile groups of a target's object: the sources that share their flags.

use model::{Backtrace, OrderedMap, OrderedSet, Properties, Traced, Value, cat, path};
use serde_json::{Value as Json, json};

use super::target::{Describer, Origins, untraced, words};
use super::{mark, some, string};
use crate::expression::Scope;
use crate::flags::{OWN_FLAGS, option_words};
use crate::graph::Line;
use crate::sources::Compiled;
use crate::standard::origin_of;
use crate::usage::Requirement;

#[derive(Default)]
pub struct CompileGroups {
    /// The position of the group for each language and options for precompiled headers, unless a source has settings.
    usual: OrderedMap<(Value, Vec<Value>), usize>,
    /// The positions of each group's sources.
    groups: OrderedMap<Json, Vec<usize>>,
}

impl CompileGroups {
    /// Returns the position of the source's group.
    pub fn add(&mut self, describer: &mut Describer, compiled: &Compiled, position: usize) -> usize {
        let own = describer.unit.source_properties(&compiled.source);
        let options = describer.unit.precompiled_header_use(compiled, own).0;
        let mut describe = || {
            let group = self.groups.entry(describer.compile_group(compiled.language.keyword(), own, &options));
            let index = group.index();
            group.or_default();
            index
        };
        let index = match own.iter().any(|(name, _)| OWN_FLAGS.iter().any(|known| name.starts_with(known.as_bytes()))) {
            true => describe(),
            false => *self.usual.entry((compiled.language.clone(), options.clone())).or_insert_with(describe),
        };
        self.groups[index].push(position);
        index
    }

    pub fn finish(self) -> Json {
        some(self.groups.into_iter().map(|(mut group, sources)| {
            group["sourceIndexes"] = sources.into();
            group
        }))
    }
}

impl Describer<'_> {
    fn compile_group(&mut self, language: &str, own: &Properties, header_options: &[Value]) -> Json {
        let (unit, scope) = (self.unit, Scope { language, ..self.unit.scope() });
        let of_source = |name: &str| {
            let elements = |(entry, origin): (&[u8], &Backtrace)| {
                scope.evaluate_bytes(entry).elements().map(|value| (value, origin.clone())).collect::<Vec<_>>()
            };
            own.entries(name).flat_map(elements).collect::<Vec<_>>()
        };
        let shared = self.option_words(Requirement::CompileOptions, language, |option| {
            Line::default().words(option_words(option)).clone()
        });
        let runs = [untraced(unit.property("COMPILE_FLAGS")), shared];
        let mut fragments = self.fragments(&unit.compile_flags(language), &runs, None);
        let flags = words(Line::default().build_text(&scope.evaluate(own.value("COMPILE_FLAGS"))));
        fragments.extend(self.fragment(&flags, None, None));
        for (entry, origin) in own.entries("COMPILE_OPTIONS") {
            let options = words(Line::default().words(scope.evaluate_bytes(entry).elements()));
            fragments.extend(self.fragment(&options, Some(origin), None));
        }
        fragments.extend(self.fragment(&words(Line::default().words(header_options)), None, None));

        let bare = |definition: &Value| Value::new(definition.strip_prefix(b"-D").unwrap_or(definition));
        let mut origins =
            self.origins_by(Requirement::CompileDefinitions, language, |definition| vec![bare(definition)]);
        origins.extend(of_source("COMPILE_DEFINITIONS"));
        let definitions = unit.definitions(language).into_iter().chain(unit.source_definitions(language, own));
        let definitions: std::collections::BTreeSet<_> = definitions.map(|definition| bare(&definition)).collect();
        let defines = some(
            definitions
                .iter()
                .map(|name| json!({ "backtrace": self.backtrace(origins.get(name)), "define": string(name) })),
        );

        let headers = self.origins(Requirement::PrecompileHeaders, scope);
        let header =
            |Traced { value, origin }: &Traced| json!({ "backtrace": self.graph.add(origin), "header": string(value) });
        let headers = some(headers.iter().map(header));
        json!({
            "compileCommandFragments": some(fragments),
            "defines": defines,
            "includes": self.includes(language, of_source("INCLUDE_DIRECTORIES")),
            "language": language,
            "languageStandard": self.standard(language),
            "precompileHeaders": headers,
            "sysroot": self.sysroot("CMAKE_SYSROOT_COMPILE"),
        })
    }

    fn includes(&mut self, language: &str, of_source: Vec<(Value, Backtrace)>) -> Json {
        let (unit, system) = (self.unit, self.unit.system_directories(language));
        let mut origins: Origins =
            self.origins_by(Requirement::IncludeDirectories, language, |directory| vec![path::tidy(directory)]);
        let own: OrderedSet<_> = of_source.iter().map(|(directory, _)| path::tidy(directory)).collect();
        origins.extend(of_source.into_iter().map(|(directory, origin)| (path::tidy(&directory), origin)));
        let mut shared = unit.include_directories(language);
        shared.sort_by_key(|directory| system.contains(directory));
        some(own.iter().chain(&shared).map(|directory| {
            json!({ "backtrace": self.backtrace(origins.get(directory)), "isSystem": mark(system.contains(directory)), "path": string(directory) })
        }))
    }

    fn standard(&mut self, language: &str) -> Json {
        let (unit, property) = (self.unit, cat!(language, "_STANDARD"));
        let Some(level) = unit.standard(language).filter(|level| !level.is_empty()) else { return Json::Null };
        let mut features = self.origins(Requirement::CompileFeatures, unit.scope());
        features.retain(|entry| origin_of(&entry.value).is_some_and(|(of, needed)| of == language && level == needed));
        let set = unit.properties.entries(&property).filter(|(value, _)| features.is_empty() && level == value);
        let set = set.map(|(_, origin)| if origin.top().is_some() { origin } else { &unit.origin });
        let origins = set.chain(features.iter().map(|entry| &entry.origin));
        let origins: OrderedSet<_> = origins.filter_map(|origin| self.graph.add(origin)).collect();
        json!({ "backtraces": some(origins), "standard": string(&level) })
    }
}
