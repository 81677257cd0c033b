//! Usage requirements: a target's own settings, followed by the interfaces of all that it links.

use model::{Backtrace, Diagnostic, OrderedSet, Severity, Traced, cat, list, path, text};

use crate::expression::{Chain, Effects, Purpose, Scope};
use crate::link::{Interest, Use};
use crate::unit::Unit;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Requirement {
    IncludeDirectories,
    SystemIncludeDirectories,
    CompileDefinitions,
    CompileOptions,
    CompileFeatures,
    PrecompileHeaders,
    Sources,
    AutouicOptions,
    AutomocMacroNames,
    LinkOptions,
    LinkDirectories,
    LinkDepends,
}

use Requirement::*;

const INTERFACE_PROPERTIES: [(Requirement, &str); Requirement::COUNT] = [
    (IncludeDirectories, "INTERFACE_INCLUDE_DIRECTORIES"),
    (SystemIncludeDirectories, "INTERFACE_SYSTEM_INCLUDE_DIRECTORIES"),
    (CompileDefinitions, "INTERFACE_COMPILE_DEFINITIONS"),
    (CompileOptions, "INTERFACE_COMPILE_OPTIONS"),
    (CompileFeatures, "INTERFACE_COMPILE_FEATURES"),
    (PrecompileHeaders, "INTERFACE_PRECOMPILE_HEADERS"),
    (Sources, "INTERFACE_SOURCES"),
    (AutouicOptions, "INTERFACE_AUTOUIC_OPTIONS"),
    (AutomocMacroNames, "INTERFACE_AUTOMOC_MACRO_NAMES"),
    (LinkOptions, "INTERFACE_LINK_OPTIONS"),
    (LinkDirectories, "INTERFACE_LINK_DIRECTORIES"),
    (LinkDepends, "INTERFACE_LINK_DEPENDS"),
];

impl Requirement {
    pub const COUNT: usize = 12;

    pub fn all() -> impl Iterator<Item = Requirement> {
        INTERFACE_PROPERTIES.iter().map(|&(requirement, _)| requirement)
    }

    pub fn interface_property(self) -> &'static str {
        INTERFACE_PROPERTIES[self as usize].1
    }

    pub fn property(self) -> &'static str {
        &self.interface_property()["INTERFACE_".len()..]
    }

    pub fn is_for_linking(self) -> bool {
        matches!(self, LinkOptions | LinkDirectories | LinkDepends)
    }
}

impl<'a> Unit<'a> {
    /// The elements of one of the target's own properties, evaluated for `scope`'s head.
    pub fn elements_of(&self, property: &str, scope: Scope, out: &mut Vec<Traced>) {
        let chain = Chain { target: self.id, property: property.as_bytes(), outer: scope.chain };
        for (entry, origin) in self.properties.entries(property) {
            // CMake keeps no place for these entries.
            let place = if property == "LINK_DEPENDS" { &Backtrace::NONE } else { origin };
            let value =
                Scope { current: Some(self.id), origin: place, chain: Some(&chain), ..scope }.evaluate_bytes(entry);
            out.extend(value.elements().map(|value| Traced { value, origin: origin.clone() }));
        }
    }

    /// What this target asks of `scope`'s head. It is computed once, unless it differs from user to user.
    pub fn interface(&self, requirement: Requirement, scope: Scope, out: &mut Vec<Traced>) {
        let memo = &self.memo().interface[requirement as usize];
        if let Some(entries) = memo.get() {
            return out.extend_from_slice(entries);
        }
        let (start, effects) = (out.len(), Effects::default());
        self.elements_of(requirement.interface_property(), Scope { effects: Some(&effects), ..scope }, out);
        if effects.is_none() {
            let _ = memo.set(out[start..].to_vec());
        }
        effects.pass_to(scope.effects);
    }

    /// The whole of a requirement, possibly with repeats, in `scope`, whose head is this target.
    pub fn requirement(&self, requirement: Requirement, scope: Scope) -> Vec<Traced> {
        let mut out = Vec::new();
        self.elements_of(requirement.property(), scope, &mut out);
        let purpose = if requirement.is_for_linking() && self.policies.is_new(99) { Use::Link } else { Use::Compile };
        // The sources decide which runtimes there are, so those have no say in what makes the sources.
        let shapes_sources = matches!(requirement, Sources | PrecompileHeaders | CompileFeatures);
        let runtimes = if shapes_sources { Vec::new() } else { self.runtime_closure() };
        let linked = self.linked_with(purpose, Interest::Requirement(requirement));
        for dependency in linked.into_iter().chain(runtimes.into_iter().map(|id| self.other(id))) {
            let start = out.len();
            dependency.interface(requirement, scope, &mut out);
            match requirement {
                IncludeDirectories => dependency.check_include_directories(&out[start..]),
                Sources => dependency.check_interface_sources(&out[start..], scope),
                _ => {}
            }
        }
        if self.is_debugged(requirement.property()) {
            self.explain(requirement, &out);
        }
        out
    }

    fn check_interface_sources(&self, sources: &[Traced], scope: Scope) {
        if let Some(Traced { value, .. }) = sources.iter().find(|source| !path::is_absolute(&source.value)) {
            self.directory_error(format!(
                "Target \"{}\" contains relative path in its INTERFACE_SOURCES:\n  \"{value}\"",
                self.name
            ));
            scope.mark_failed();
        }
    }

    fn check_include_directories(&self, directories: &[Traced]) {
        for Traced { value, .. } in directories {
            if self.imported && !self.generator.directory_exists(value) {
                let text = format!(
                    "Imported target \"{}\" includes non-existent path\n  \"{value}\"\nin its INTERFACE_INCLUDE_DIRECTORIES.  \
                     Possible reasons include:\n* The path was deleted, renamed, or moved to another location.\n* An install or \
                     uninstall procedure did not complete successfully.\n* The installation package was faulty and references \
                     files it does not provide.\n",
                    self.name
                );
                self.generator.error(&self.generator.directory_origin(self.directory), text);
            } else if !path::is_absolute(value) && !text::is_not_found(value) {
                let text = format!(
                    "Target \"{}\" contains relative path in its INTERFACE_INCLUDE_DIRECTORIES:\n  \"{value}\"",
                    self.name
                );
                self.generator.error(&self.generator.directory_origin(self.directory), text);
            }
        }
    }

    /// A requirement for compiling or linking in one language, each element once.
    pub fn distinct(&self, requirement: Requirement, language: &str) -> Vec<Traced> {
        self.distinct_in(requirement, self.scope_for(requirement, language))
    }

    pub fn scope_for<'s>(&self, requirement: Requirement, language: &'s str) -> Scope<'s>
    where
        'a: 's,
    {
        match requirement {
            LinkOptions => {
                Scope { language, link_language: Some(language), purpose: Purpose::HostLink, ..self.scope() }
            }
            LinkDirectories | LinkDepends => Scope { language, link_language: Some(language), ..self.scope() },
            _ => Scope { language, ..self.scope() },
        }
    }

    pub fn distinct_in(&self, requirement: Requirement, scope: Scope) -> Vec<Traced> {
        let (mut all, mut seen) = (self.requirement(requirement, scope), OrderedSet::default());
        all.retain(|entry| seen.insert(entry.value.clone()));
        all
    }

    /// Whether the project wants to be told where a property's value comes from.
    pub fn is_debugged(&self, property: impl AsRef<[u8]>) -> bool {
        self.variable("CMAKE_DEBUG_TARGET_PROPERTIES").has_element(property)
    }

    fn explain(&self, requirement: Requirement, entries: &[Traced]) {
        let subject = match requirement {
            IncludeDirectories => "includes".into(),
            _ => requirement.property().to_lowercase().replace('_', " "),
        };
        let mut seen = OrderedSet::default();
        for entry in entries.chunk_by(|left, right| left.origin.top() == right.origin.top()) {
            let new = entry.iter().filter(|element| seen.insert(&element.value));
            let lines = list::join_with(new.map(|element| cat!(" * ", element.value, "\n")), "");
            if !lines.is_empty() {
                let text = cat!("Used ", subject, " for target ", self.name, ":\n", lines);
                self.generator
                    .report(Diagnostic { severity: Severity::Log, ..Diagnostic::error(&entry[0].origin, text) });
            }
        }
    }
}
