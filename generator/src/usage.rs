//! Usage requirements: a target's own settings, followed by the interfaces of all that it links.

use model::{OrderedSet, TargetKind, Traced, Value, cat, text};

use crate::expression::{Chain, Effects, Purpose, Scope};
use crate::link::Use;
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
    (LinkOptions, "INTERFACE_LINK_OPTIONS"),
    (LinkDirectories, "INTERFACE_LINK_DIRECTORIES"),
    (LinkDepends, "INTERFACE_LINK_DEPENDS"),
];

impl Requirement {
    pub const COUNT: usize = 11;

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
            let value = Scope { current: Some(self.id), origin, chain: Some(&chain), ..scope }.evaluate_bytes(entry);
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

    /// The whole of a requirement, with repeats, in `scope`, whose head is this target.
    pub fn requirement(&self, requirement: Requirement, scope: Scope) -> Vec<Traced> {
        let mut out = Vec::new();
        self.elements_of(requirement.property(), scope, &mut out);
        let purpose = if requirement.is_for_linking() && self.policies.is_new(99) { Use::Link } else { Use::Compile };
        // The sources decide which runtimes there are, so those have no say in what makes the sources.
        let shapes_sources = matches!(requirement, Sources | PrecompileHeaders | CompileFeatures);
        let runtimes = if shapes_sources { Vec::new() } else { self.runtime_closure() };
        for &dependency in self.closure(purpose).iter().chain(&runtimes) {
            let (start, dependency) = (out.len(), self.other(dependency));
            dependency.interface(requirement, scope, &mut out);
            if requirement == IncludeDirectories {
                dependency.check_include_directories(&out[start..]);
            }
        }
        out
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
            } else if !model::path::is_absolute(value) && !text::is_not_found(value) {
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
            LinkOptions => Scope { link_language: Some(language), purpose: Purpose::HostLink, ..self.scope() },
            LinkDirectories | LinkDepends => Scope { link_language: Some(language), ..self.scope() },
            _ => Scope { language, ..self.scope() },
        }
    }

    pub fn distinct_in(&self, requirement: Requirement, scope: Scope) -> Vec<Traced> {
        let (mut all, mut seen) = (self.requirement(requirement, scope), OrderedSet::default());
        all.retain(|entry| seen.insert(entry.value.clone()));
        all
    }

    /// A property that the targets it links can decide, by `INTERFACE_<name>`, when this one does not.
    /// `merge` gives the value that two settings agree on.
    pub fn agreed_property(&self, name: &[u8], merge: impl Fn(&Value, &Value) -> Option<Value>) -> Option<Value> {
        let own = self.properties.get(name).cloned();
        let mut agreed = own.clone();
        let name = Value::new(name);
        for dependency in self.closure(Use::Compile).iter().map(|&id| self.other(id)) {
            let Some(wanted) = dependency.properties.get(cat!("INTERFACE_", name)) else { continue };
            let wanted = self.scope().evaluate(wanted);
            match agreed.as_ref().map_or(Some(wanted.clone()), |agreed| merge(agreed, &wanted)) {
                Some(merged) => agreed = Some(merged),
                None if own.is_some() => self.generator.report(model::Diagnostic::bare_error(format!(
                    "Property {name} on target \"{}\" does\nnot match the INTERFACE_{name} property requirement\nof dependency \"{}\".\n",
                    self.name, dependency.name
                ))),
                None => self.generator.report(model::Diagnostic::bare_error(format!(
                    "The INTERFACE_{name} property of \"{}\" does\nnot agree with the value of {name} already determined\nfor \"{}\".\n",
                    dependency.name, self.name
                ))),
            }
        }
        agreed
    }

    pub fn agreed_truth(&self, name: &[u8]) -> Option<bool> {
        let merge = |left: &Value, right: &Value| (text::is_on(left) == text::is_on(right)).then(|| left.clone());
        self.agreed_property(name, merge).map(|value| text::is_on(&value))
    }

    pub fn is_position_independent(&self) -> Option<bool> {
        const NAME: &[u8] = b"POSITION_INDEPENDENT_CODE";
        if self.kind == TargetKind::Object { Some(self.is_on(NAME)) } else { self.agreed_truth(NAME) }
    }
}
