//! The features of `$<LINK_LIBRARY>` and `$<LINK_GROUP>`: which one an item gets, and how it is spelled.

use model::{Backtrace, ByteSlice, Category, Diagnostic, TargetKind, Value, cat, list, text};

use super::Item;
use crate::unit::Unit;

const DEFAULT: &str = "DEFAULT";
const LIBRARY_TYPES: [&str; 4] = ["STATIC", "SHARED", "MODULE", "EXECUTABLE"];
const PLACES: [&str; 3] = ["<LIBRARY>", "<LIB_ITEM>", "<LINK_ITEM>"];

/// The part of a feature's pattern for one `form` of item, `PATH{` or `NAME{`.
pub fn alternative(pattern: &[u8], form: &str) -> Value {
    ["PATH{", "NAME{"].into_iter().fold(pattern.into(), |pattern: Value, mark| {
        let parts = pattern.split_once_str(mark).and_then(|(before, rest)| Some((before, rest.split_once_str("}")?)));
        parts.map_or(pattern.clone(), |(before, (inside, after))| {
            cat!(before, if mark == form { inside } else { b"" }, after)
        })
    })
}

/// The entries of a list of `NAME=value` settings that `is_valid` refuses, as an error's text.
pub fn erroneous_options(variable: &[u8], options: &Value, is_valid: impl Fn(&str, &str) -> bool) -> Option<Value> {
    let wrong = options
        .elements()
        .filter(|option| !option.keyword().split_once('=').is_some_and(|(name, value)| is_valid(name, value)));
    let lines = list::join_with(wrong.map(|option| cat!("  ", option, "\n")), "");
    (!lines.is_empty()).then(|| cat!("Erroneous option(s) for '", variable, "':\n", lines))
}

impl Unit<'_> {
    /// The values of one of a feature's attributes, if it has that one.
    pub fn feature_attribute(&self, feature: &Value, attribute: &str) -> Option<Value> {
        let names = [cat!(self.link_language(), "_"), Value::EMPTY]
            .map(|infix| cat!("CMAKE_", infix, "LINK_LIBRARY_", feature, "_ATTRIBUTES"));
        let name = names.iter().find(|name| !self.variable(name).is_empty())?;
        let is_valid = |name: &str, values: &str| match name {
            "LIBRARY_TYPE" => values.split(',').all(|kind| LIBRARY_TYPES.contains(&kind)),
            "DEDUPLICATION" => ["YES", "NO", DEFAULT].contains(&values),
            _ => name == "OVERRIDE" && !values.is_empty(),
        };
        if let Some(text) = erroneous_options(name, self.variable(name), is_valid) {
            self.generator.error(&Backtrace::NONE, text);
        }
        self.variable(name)
            .elements()
            .find_map(|entry| Some(entry.strip_prefix(cat!(attribute, "=").bytes())?.replace(",", ";").into()))
    }

    /// The feature that the target's own properties impose on an item.
    pub fn imposed_feature(&self, name: &Value) -> Option<Value> {
        let own = Some(self.link_scope().evaluate(self.property(cat!("LINK_LIBRARY_OVERRIDE_", name))))
            .filter(|own| !own.is_empty());
        own.or_else(|| {
            let listed: Value =
                self.link_scope().evaluate(self.property("LINK_LIBRARY_OVERRIDE")).replace(",", ";").into();
            let mut words = listed.elements();
            words.next().filter(|_| words.any(|library| library == name))
        })
    }

    /// The feature that an item asks for, unless it does not apply to that kind of library.
    pub fn applicable_feature(&self, item: &Item, feature: Option<Value>) -> Option<Value> {
        let feature = feature.filter(|feature| feature != DEFAULT)?;
        let Some(unit) = item.target.map(|id| self.other(id)).filter(|unit| unit.kind != TargetKind::Unknown) else {
            return Some(feature);
        };
        let (kind, types) =
            (unit.kind.name().trim_end_matches("_LIBRARY"), self.feature_attribute(&feature, "LIBRARY_TYPE"));
        if types.map_or(LIBRARY_TYPES.contains(&kind), |types| types.has_element(kind)) {
            return Some(feature);
        }
        self.warn_of_unapplied("LIBRARY", &feature, &format!("{} '{}'", unit.kind.name(), unit.name));
        None
    }

    pub fn warn_of_unapplied(&self, kind: &str, feature: &Value, subject: &str) {
        let text = format!(
            "The feature '{feature}', specified as part of a generator-expression '$<LINK_{kind}:{feature}>', will not be applied to the {subject}."
        );
        self.generator.report(Diagnostic::in_category(Category::Author, &self.origin, text));
    }

    /// The one feature of an item that has been named with two.
    pub fn settle_features(&self, name: &Value, earlier: Option<Value>, later: Option<Value>) -> Option<Value> {
        let overrides = |one: &Option<Value>, other: &Option<Value>| {
            let overridden = one.as_ref().and_then(|feature| self.feature_attribute(feature, "OVERRIDE"));
            overridden.is_some_and(|features| features.has_element(other.as_ref().map_or(DEFAULT, Value::keyword)))
        };
        let phrase = |feature: &Option<Value>| {
            feature.as_ref().map_or("without any feature or 'DEFAULT' feature".into(), |feature| {
                format!("with the feature '{feature}'")
            })
        };
        let problem = match (overrides(&later, &earlier), overrides(&earlier, &later)) {
            _ if earlier == later => return earlier,
            (true, false) => return later,
            (false, true) => return earlier,
            (true, true) => format!(
                " is specified with the features '{}' and '{}', and both have an 'OVERRIDE' attribute that overrides the other. Such cycles are not allowed.",
                later.unwrap_or_default(),
                earlier.clone().unwrap_or_default()
            ),
            (false, false) => format!(
                ", specified {}, has already occurred {}, which is not allowed.",
                phrase(&later),
                phrase(&earlier)
            ),
        };
        self.refuse_item(name, &problem);
        earlier
    }

    pub fn refuse_item(&self, name: &Value, problem: &str) {
        self.error(format!("Impossible to link target '{}' because the link item '{name}'{problem}", self.name));
    }

    /// The words of a feature of `kind`, `LIBRARY` or `GROUP`: what opens it, a library's pattern, and what closes it.
    pub fn feature_words(&self, kind: &str, feature: &Value) -> Vec<Value> {
        let language = self.link_language();
        let names =
            [format!("CMAKE_{language}_LINK_{kind}_USING_{feature}"), format!("CMAKE_LINK_{kind}_USING_{feature}")];
        let supported = names.iter().find_map(|name| Some((name, self.find_variable(cat!(name, "_SUPPORTED"))?)));
        let name = supported.filter(|(_, answer)| text::is_on(answer)).map(|(name, _)| name);
        let Some((name, definition)) = name.and_then(|name| Some((name, self.find_variable(name)?))) else {
            self.error(format!(
                "Feature '{feature}', specified through generator-expression '$<LINK_{kind}>' to link target '{}', is not {} for the '{language}' link language.",
                self.name, if name.is_some() { "defined" } else { "supported" }
            ));
            return Vec::new();
        };
        let words: Vec<_> = definition.all_elements().collect();
        let lacks_place = |pattern: &[u8]| !PLACES.iter().any(|place| pattern.contains_str(place));
        let missing = "\"<LIBRARY>\", \"<LIB_ITEM>\", or \"<LINK_ITEM>\" patterns are missing";
        let flaw = match (kind, &words[..]) {
            ("GROUP", [_, _]) => return words,
            ("LIBRARY", []) => missing.to_owned(),
            ("LIBRARY", [pattern] | [_, pattern, _]) if lacks_place(pattern) => missing.to_owned(),
            ("LIBRARY", [pattern] | [_, pattern, _]) => {
                match ["PATH{", "NAME{"].into_iter().find(|form| lacks_place(&alternative(pattern, form))) {
                    Some(form) => format!("{missing} for \"{form}}}\" alternative"),
                    None => return words,
                }
            }
            _ => "wrong number of elements".to_owned(),
        };
        self.error(format!(
            "Feature '{feature}', specified by variable '{name}', is malformed ({flaw}) and cannot be used to link target '{}'.", self.name
        ));
        Vec::new()
    }
}
