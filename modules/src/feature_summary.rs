//! `FeatureSummary`: reports which packages were found and which features are on.

use interpreter::prelude::*;

use crate::dependent_option::all_hold;
use crate::support::{call, status, words};

const COMMANDS: &[Builtin] = &[
    Builtin::of::<Summary>("feature_summary"),
    Builtin::of::<PackageProperties>("set_package_properties"),
    Builtin::of::<FeatureInfo>("add_feature_info"),
    Builtin::function("set_package_info", "Describes a package.", set_info),
    Builtin::function("set_feature_info", "Describes a package.", set_info),
    Builtin::function("print_enabled_features", "Lists the features that are on.", |cx, _| {
        call!(cx, "feature_summary", "WHAT", "ENABLED_FEATURES", "DESCRIPTION", "Enabled features:")
    }),
    Builtin::function("print_disabled_features", "Lists the features that are off.", |cx, _| {
        call!(cx, "feature_summary", "WHAT", "DISABLED_FEATURES", "DESCRIPTION", "Disabled features:")
    }),
];

pub fn load(cx: &mut Context) -> Result {
    cx.define(COMMANDS);
    let defaults = [
        ("FeatureSummary_PKG_TYPES", "RUNTIME;OPTIONAL;RECOMMENDED;REQUIRED"),
        ("FeatureSummary_REQUIRED_PKG_TYPES", "REQUIRED"),
        ("FeatureSummary_DEFAULT_PKG_TYPE", "OPTIONAL"),
    ];
    for (name, value) in defaults {
        if cx.model.properties.get(name).is_none() {
            cx.model.properties.set(name, value);
        }
    }
    Ok(())
}

fn global(cx: &Context, name: impl AsRef<[u8]>) -> Value {
    cx.model.properties.value(name).clone()
}

fn property(subject: &Value, fact: &str) -> Value {
    cat!("_CMAKE_", subject, "_", fact)
}

/// Says what a package is and how much the project needs it.
#[derive(Arguments)]
#[arguments(unknown = "given unknown keyword \"{}\"")]
struct PackageProperties {
    #[positional]
    name: Value,
    #[keyword("PROPERTIES")]
    _marker: bool,
    description: Value,
    url: Value,
    purpose: Value,
    r#type: Value,
}

impl Command for PackageProperties {
    fn run(self, cx: &mut Context) -> Result {
        for (fact, value) in [("DESCRIPTION", self.description), ("URL", self.url)] {
            let earlier = global(cx, property(&self.name, fact));
            if !value.is_empty() && !earlier.is_empty() && earlier != value {
                let text = format!("already set to \"{earlier}\", overriding it with \"{value}\"");
                let owner = if fact == "URL" { Value::EMPTY } else { cat!(" for package ", self.name) };
                status(cx, cat!("Warning: Property ", fact, owner, " ", text))?;
            }
            cx.model.properties.set(property(&self.name, fact), if value.is_empty() { earlier } else { value });
        }
        cx.model.properties.append(property(&self.name, "PURPOSE"), self.purpose, &model::Backtrace::NONE);
        let (types, kind) = (global(cx, "FeatureSummary_PKG_TYPES"), self.r#type);
        if kind.is_empty() {
            return Ok(());
        }
        let Some(rank) = types.element_position(&kind) else {
            let text = cat!(
                "Bad package property type ",
                kind,
                " used in SET_PACKAGE_PROPERTIES(). Valid types are ",
                types,
                "."
            );
            return Err(Error::message(text).fatal());
        };
        if Some(rank) > types.element_position(global(cx, property(&self.name, "TYPE"))) {
            cx.model.properties.set(property(&self.name, "TYPE"), kind);
        }
        Ok(())
    }
}

fn set_info(cx: &mut Context, arguments: &[Value]) -> Result {
    let (name, facts) = arguments.split_first().ok_or_else(Error::wrong_count)?;
    for (fact, value) in ["DESCRIPTION", "URL", "PURPOSE"].into_iter().zip(facts) {
        cx.model.properties.set(property(name, fact), value);
    }
    Ok(())
}

/// Records a feature as on or off.
#[derive(Arguments)]
struct FeatureInfo {
    #[positional]
    name: Value,
    #[positional]
    conditions: Value,
    #[positional]
    description: Value,
    #[unparsed]
    _ignored: Vec<Value>,
}

impl Command for FeatureInfo {
    fn run(self, cx: &mut Context) -> Result {
        let is_on = !self.conditions.is_empty() && all_hold(cx, &self.conditions, 183)?;
        let list = if is_on { "ENABLED_FEATURES" } else { "DISABLED_FEATURES" };
        cx.model.properties.append(list, &self.name, &model::Backtrace::NONE);
        cx.model.properties.set(property(&self.name, "DESCRIPTION"), self.description);
        Ok(())
    }
}

/// Prints or stores lists of packages and features.
#[derive(Arguments)]
#[arguments(unknown = "given unknown keyword \"{}\"")]
struct Summary {
    what: Vec<Value>,
    filename: Option<Value>,
    var: Option<Value>,
    description: Value,
    append: bool,
    default_description: bool,
    include_quiet_packages: bool,
    fatal_on_missing_required_packages: bool,
    quiet_on_empty: bool,
}

/// One list of a summary.
struct Section {
    title: Value,
    /// The global property that holds the names.
    source: &'static str,
    package_type: Option<Value>,
}

impl Section {
    fn named(cx: &Context, name: &Value) -> Result<Section> {
        let sources = [
            ("ENABLED_FEATURES", "features", "been enabled"),
            ("DISABLED_FEATURES", "features", "been disabled"),
            ("PACKAGES_FOUND", "packages", "been found"),
            ("PACKAGES_NOT_FOUND", "packages", "not been found"),
        ];
        let section = sources.into_iter().find_map(|(source, noun, outcome)| {
            let package_type = match name.strip_suffix(source.as_bytes())? {
                [] => None,
                [kind @ .., b'_'] if noun == "packages" && global(cx, "FeatureSummary_PKG_TYPES").has_element(kind) => {
                    Some(Value::new(kind))
                }
                _ => return None,
            };
            let subject = package_type.as_ref().map_or(noun.into(), |kind| {
                let own = cx.model.properties.non_empty(cat!("FeatureSummary_", kind, "_DESCRIPTION"));
                own.cloned().unwrap_or_else(|| cat!(kind, " packages"))
            });
            Some(Section { title: cat!("The following ", subject, " have ", outcome, ":"), source, package_type })
        });
        section.ok_or_else(|| {
            Error::message(cat!(
                "The WHAT argument of FEATURE_SUMMARY() is set to ",
                name,
                ", which is not a valid value."
            ))
            .fatal()
        })
    }

    fn entries(&self, cx: &Context, with_quiet: bool) -> Vec<Value> {
        let required = global(cx, "FeatureSummary_REQUIRED_PKG_TYPES");
        let entry = |name: &Value| {
            let fact = |fact: &str| cx.model.properties.non_empty(property(name, fact));
            let kind = fact("TYPE").cloned().unwrap_or_else(|| global(cx, "FeatureSummary_DEFAULT_PKG_TYPE"));
            let is = |flag: &str| fact(flag).is_some_and(|value| text::is_on(value));
            let is_hidden = is("QUIET") && !with_quiet && !required.has_element(&kind);
            if self.package_type.as_ref().is_some_and(|wanted| *wanted != kind)
                || is_hidden
                || is("TRANSITIVE_DEPENDENCY")
            {
                return None;
            }
            let version = fact("REQUIRED_VERSION").map(|version| cat!(" (required version ", version, ")"));
            let details = words![
                version,
                fact("DESCRIPTION").map(|text| cat!(", ", text)),
                fact("URL").map(|url| cat!(", <", url, ">"))
            ];
            let purposes: Vec<Value> =
                fact("PURPOSE").into_iter().flat_map(Value::elements).map(|purpose| cat!("\n   ", purpose)).collect();
            Some(list::join_with(words!["\n * ", name, details, purposes], ""))
        };
        let names: model::OrderedSet<Value> = global(cx, self.source).elements().collect();
        names.iter().filter_map(entry).collect()
    }

    fn misses_required(&self, cx: &Context) -> bool {
        let is_required = |kind: &Value| global(cx, "FeatureSummary_REQUIRED_PKG_TYPES").has_element(kind);
        self.source == "PACKAGES_NOT_FOUND"
            && self.package_type.as_ref().is_some_and(is_required)
            && !self.entries(cx, true).is_empty()
    }
}

impl Summary {
    fn text(&self, cx: &Context, sections: &[Section]) -> Value {
        let entries = |section: &Section| list::join_with(section.entries(cx, self.include_quiet_packages), "");
        if let [section] = sections {
            let title = if self.default_description { cat!(section.title, "\n") } else { self.description.clone() };
            let entries = entries(section);
            return if entries.is_empty() && self.quiet_on_empty { entries } else { cat!(title, entries, "\n") };
        }
        let parts =
            sections.iter().map(|section| (section, entries(section))).filter(|(_, entries)| !entries.is_empty());
        let body = list::join_with(parts.map(|(section, entries)| cat!(section.title, "\n", entries, "\n")), "\n-- ");
        if self.description.is_empty() || body.is_empty() {
            cat!(self.description, body)
        } else {
            cat!(self.description, "\n-- ", body)
        }
    }
}

impl Command for Summary {
    fn run(mut self, cx: &mut Context) -> Result {
        if self.what.is_empty() {
            return Err(Error::message("The call to FEATURE_SUMMARY() doesn't set the required WHAT argument.").fatal());
        } else if self.default_description && !self.description.is_empty() {
            cx.warn("DEFAULT_DESCRIPTION option discarded since DESCRIPTION is set.");
            self.default_description = false;
        }
        if self.what == ["ALL"] {
            let typed = |ending: &str| {
                global(cx, "FeatureSummary_PKG_TYPES").elements().map(|kind| cat!(kind, ending)).collect::<Vec<_>>()
            };
            self.what =
                words!["ENABLED_FEATURES", typed("_PACKAGES_FOUND"), "DISABLED_FEATURES", typed("_PACKAGES_NOT_FOUND")];
        }
        let sections = self.what.iter().map(|name| Section::named(cx, name)).collect::<Result<Vec<_>>>()?;
        let text = self.text(cx, &sections);
        if !text.is_empty() || !self.quiet_on_empty {
            match (&self.filename, &self.var) {
                (Some(file), _) => call!(cx, "file", if self.append { "APPEND" } else { "WRITE" }, file, text)?,
                (None, None) => status(cx, &text)?,
                (None, Some(_)) => {}
            }
            self.var.iter().for_each(|name| cx.set(name, &text));
        }
        if self.fatal_on_missing_required_packages && sections.iter().any(|section| section.misses_required(cx)) {
            return Err(Error::message(
                "feature_summary() Error: REQUIRED package(s) are missing, aborting CMake run.",
            )
            .fatal());
        }
        Ok(())
    }
}
