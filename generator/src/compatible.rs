//! Properties on which a target and all that it links must agree.

use model::{Backtrace, Diagnostic, OrderedMap, Severity, Value, cat, list, put, text};

use crate::link::{Interest, Use};
use crate::session::locked;
use crate::unit::Unit;
use crate::usage::Requirement;

const POSITION_INDEPENDENT: &[u8] = b"POSITION_INDEPENDENT_CODE";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Agreement {
    Truth,
    Greatest,
    Least,
    Text,
}

/// The property that lists the names of each kind, and how a debugging report calls the kind.
const KINDS: [(Agreement, &str, &str); 4] = [
    (Agreement::Truth, "COMPATIBLE_INTERFACE_BOOL", "Boolean compatibility"),
    (Agreement::Greatest, "COMPATIBLE_INTERFACE_NUMBER_MAX", "Numeric maximum compatibility"),
    (Agreement::Least, "COMPATIBLE_INTERFACE_NUMBER_MIN", "Numeric minimum compatibility"),
    (Agreement::Text, "COMPATIBLE_INTERFACE_STRING", "String compatibility"),
];

impl Agreement {
    fn merge(self, left: &Value, right: &Value) -> Option<Value> {
        let number =
            |value: &Value| text::leading_number(value).filter(|(_, is_whole)| *is_whole).map(|(number, _)| number);
        let takes_right = match self {
            Agreement::Truth => (text::is_on(left) == text::is_on(right)).then_some(false),
            Agreement::Text => (left == right).then_some(false),
            Agreement::Greatest => Some(number(right)? > number(left)?),
            Agreement::Least => Some(number(right)? < number(left)?),
        };
        Some(if takes_right? { right } else { left }.clone())
    }

    fn shown(self, value: Option<&Value>) -> Value {
        match self {
            Agreement::Truth => text::boolean(value.is_some_and(|value| text::is_on(value))),
            _ => value.cloned().unwrap_or("(unset)".into()),
        }
    }
}

impl Unit<'_> {
    /// A property that the targets it links can decide, by `INTERFACE_<name>`, when this one does not.
    fn agreed(&self, name: &[u8], kind: Agreement) -> Option<Value> {
        let (own, name) = (self.properties.get(name), Value::new(name));
        let interface = cat!("INTERFACE_", name);
        let linked = match name.bytes() {
            POSITION_INDEPENDENT => self.linked_with(Use::Compile, Interest::PositionIndependence),
            _ => self.closure(Use::Compile).iter().map(|&id| self.other(id)).collect(),
        };
        let is_implied = own.is_none() && locked(&self.memo().implied).contains(&name);
        let (mut agreed, mut account) = (own.cloned().or(is_implied.then_some(Value::EMPTY)), Vec::new());
        for dependency in linked {
            let Some(wanted) = dependency.properties.get(&interface).map(|wanted| self.scope().evaluate(wanted)) else {
                continue;
            };
            let merged = agreed.as_ref().map_or(Some(wanted.clone()), |agreed| kind.merge(agreed, &wanted));
            let verdict = match kind {
                _ if agreed.is_none() => "Interface set",
                Agreement::Truth | Agreement::Text if merged.is_some() => "Agree",
                Agreement::Truth | Agreement::Text => "Disagree",
                _ if merged == agreed => "Ignored",
                _ => "Dominant",
            };
            put!(
                account,
                " * Target \"",
                dependency.name,
                "\" property value \"",
                kind.shown(Some(&wanted)),
                "\" (",
                verdict,
                ")\n"
            );
            let (target, other) = (&self.name, &dependency.name);
            let conflict = match merged {
                Some(merged) => {
                    agreed = Some(merged);
                    continue;
                }
                None if own.is_some() => format!(
                    "Property {name} on target \"{target}\" does\nnot match the {interface} property requirement\nof dependency \"{other}\".\n"
                ),
                None if is_implied => format!(
                    "Property {name} on target \"{target}\" is\nimplied to be {} because it was used to determine the link libraries\n\
                     already. The {interface} property on\ndependency \"{other}\" is in conflict.\n",
                    if kind == Agreement::Truth { "FALSE" } else { "empty" }
                ),
                None => format!(
                    "The {interface} property of \"{other}\" does\nnot agree with the value of {name} already determined\nfor \"{target}\".\n"
                ),
            };
            self.generator.report(Diagnostic::bare_error(conflict));
            break;
        }
        if self.is_debugged(&name) {
            let start = match own {
                Some(_) => cat!("has property content \"", kind.shown(own), "\""),
                None => if is_implied { "property is implied by use." } else { "property not set." }.into(),
            };
            let text = format!(
                "{} of property \"{name}\" for target \"{}\" (result: \"{}\"):\n * Target \"{1}\" {start}\n",
                KINDS[kind as usize].2,
                self.name,
                kind.shown(agreed.as_ref())
            );
            self.generator.report(Diagnostic {
                severity: Severity::Log,
                ..Diagnostic::error(&Backtrace::NONE, cat!(text, account))
            });
        }
        agreed
    }

    pub fn is_position_independent(&self) -> Option<bool> {
        self.agreed(POSITION_INDEPENDENT, Agreement::Truth).map(|value| text::is_on(&value))
    }

    /// The properties that the linked targets list as ones to agree on, each with the ways in which.
    fn compatible_names(&self) -> OrderedMap<Value, Vec<Agreement>> {
        let mut names = OrderedMap::<Value, Vec<Agreement>>::default();
        if self.imported || !self.kind.has_artifact() || !self.generator.has_compatible_properties {
            return names;
        }
        for (kind, list, _) in KINDS {
            for name in self.closure(Use::Compile).iter().flat_map(|&id| self.other(id).property(list).elements()) {
                let kinds = names.entry(name).or_default();
                kinds.extend(Some(kind).filter(|kind| kinds.last() != Some(kind)));
            }
        }
        names
    }

    /// The agreed value of a property, if it is one to agree on.
    pub fn compatible_property(&self, name: &Value) -> Option<Value> {
        if name == POSITION_INDEPENDENT && self.kind.has_artifact() && !self.imported {
            return self
                .properties
                .get(name)
                .is_none()
                .then(|| text::digit(self.is_position_independent() == Some(true)));
        }
        match self.compatible_names().get(name)?[0] {
            Agreement::Truth => {
                Some(text::digit(self.agreed(name, Agreement::Truth).is_some_and(|value| text::is_on(&value))))
            }
            kind => self.agreed(name, kind),
        }
    }

    pub fn check_compatibility(&self) {
        for (name, kinds) in self.compatible_names() {
            let lists: Vec<_> = kinds.iter().map(|&kind| KINDS[kind as usize].1).collect();
            let is_builtin = name == POSITION_INDEPENDENT || Requirement::all().any(|known| name == known.property());
            let mut linked = self.closure(Use::Compile).iter().map(|&id| self.other(id));
            if let Some(owner) = linked.find(|unit| is_builtin && unit.property(lists[0]).has_element(&name)) {
                return self.directory_error(format!(
                    "Target \"{}\" has property \"{name}\" listed in its {1} property.  This is not allowed.  Only \
                     user-defined properties may appear listed in the {1} property.",
                    owner.name, lists[0]
                ));
            }
            if let [others @ .., last] = &lists[..]
                && !others.is_empty()
            {
                return self.directory_error(format!(
                    "Property \"{name}\" appears in both the {} and the {last} property in the dependencies of target \"{}\".  \
                     This is not allowed. A property may only require compatibility in a boolean interpretation, a numeric \
                     minimum, a numeric maximum or a string interpretation, but not a mixture.",
                    list::join_with(others, ", "), self.name
                ));
            }
            self.agreed(&name, kinds[0]);
        }
    }
}
