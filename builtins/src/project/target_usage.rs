//! The `target_*` commands that add to a property and to its `INTERFACE_` twin.

use interpreter::arguments::Scoped;
use interpreter::prelude::*;
use model::{TargetId, TargetKind, Visibility};

use super::directory_usage::search_directory;
use super::file_sets;

/// One call, checked.
struct Usage {
    target: TargetId,
    property: &'static str,
    sections: Vec<(Visibility, Vec<Value>)>,
    before: bool,
    system: bool,
}

/// The words between the target and the first scope.
type Options<'a> = (&'a [Value], &'a [&'a str]);

impl Usage {
    /// `subject` names the property in errors; `options` are those given and those allowed.
    fn new(
        cx: &Context,
        name: &Value,
        property: &'static str,
        subject: &str,
        (given, allowed): Options,
        scoped: Scoped,
    ) -> Result<Usage> {
        if given.is_empty() && scoped.0.is_empty() {
            return Err(Error::wrong_count());
        }
        let Some(id) = cx.model.find_target(cx.directory_id, name) else {
            return Err(Error::message(format!(
                "Cannot specify {subject} for target \"{name}\" which is not built by this project."
            )));
        };
        let target = &cx.model[id];
        let takes_sources = property == "SOURCES";
        let filled = || scoped.0.iter().filter(|(_, items)| !items.is_empty()).map(|(visibility, _)| *visibility);
        let has_own = filled().any(Visibility::for_self);
        let problem = match target.kind {
            _ if target.name != name => "can not be used on an ALIAS target.",
            _ if target.properties.is_on("SYMBOLIC") => "can not be used on a SYMBOLIC target.",
            TargetKind::Utility if !takes_sources => "called with non-compilable target type",
            _ if given.iter().any(|option| !allowed.contains(&option.keyword())) => "called with invalid arguments",
            TargetKind::Interface if has_own && !takes_sources => {
                "may only set INTERFACE properties on INTERFACE targets"
            }
            _ if has_own && target.imported => "may only set INTERFACE properties on IMPORTED targets",
            TargetKind::Utility if filled().any(Visibility::for_users) => {
                "may only set PRIVATE properties on custom targets"
            }
            _ => {
                let has = |option: &str| given.iter().any(|given| given == option);
                return Ok(Usage {
                    target: id,
                    property,
                    sections: scoped.0,
                    before: has("BEFORE"),
                    system: has("SYSTEM"),
                });
            }
        };
        Err(Error::usage(problem))
    }

    fn map(mut self, convert: impl Fn(&Value) -> Value) -> Usage {
        self.sections.iter_mut().flat_map(|(_, items)| items).for_each(|item| *item = convert(item));
        self
    }

    fn apply(&self, cx: &mut Context) -> Result {
        let origin = cx.backtrace();
        // BEFORE once had no effect on a target's own compile options.
        let own_before = self.before && (self.property != "COMPILE_OPTIONS" || cx.policies().is_new(101));
        let target = &mut cx.model[self.target];
        for (visibility, items) in &self.sections {
            let entry = list::join_values(items);
            let own = visibility.for_self().then(|| (Value::constant(self.property), own_before));
            for (name, before) in
                own.into_iter().chain(visibility.for_users().then(|| (cat!("INTERFACE_", self.property), self.before)))
            {
                if before {
                    target.properties.prepend(name, &entry, &origin)
                } else {
                    target.properties.append(name, &entry, &origin)
                }
            }
            if self.system && visibility.for_self() {
                target.system_includes.extend_from_slice(items);
            }
            if self.system && visibility.for_users() {
                target.properties.append("INTERFACE_SYSTEM_INCLUDE_DIRECTORIES", &entry, &origin);
            }
        }
        Ok(())
    }
}

/// Declares a command that takes a target, options and scoped items, which `$run` gets as a [`Usage`].
macro_rules! usage_command {
    ($(#[$help:meta])* $name:ident, $property:literal, $subject:literal, $options:expr, $run:expr) => {
        $(#[$help])*
        #[derive(Arguments)]
        pub struct $name {
            #[positional]
            target: Value,
            #[positional]
            options: Vec<Value>,
            #[keywords]
            items: Scoped,
        }

        impl Command for $name {
            fn run(self, cx: &mut Context) -> Result {
                let run: fn(&mut Context, Usage) -> Result = $run;
                run(cx, Usage::new(cx, &self.target, $property, $subject, (&self.options, &$options), self.items)?)
            }
        }
    };
}

usage_command!(
    /// Adds preprocessor definitions to a target, to the targets that link it, or to both.
    CompileDefinitions, "COMPILE_DEFINITIONS", "compile definitions", [],
    |cx, usage| usage.map(|item| item.strip_prefix(b"-D").map_or_else(|| item.clone(), Value::new)).apply(cx)
);
usage_command!(
    /// Adds compiler options to a target, to the targets that link it, or to both.
    CompileOptions, "COMPILE_OPTIONS", "compile options", ["BEFORE"], |cx, usage| usage.apply(cx)
);
usage_command!(
    /// Adds linker options to a target, to the targets that link it, or to both.
    LinkOptions, "LINK_OPTIONS", "link options", ["BEFORE"], |cx, usage| usage.apply(cx)
);
usage_command!(
    /// Adds header search directories to a target, to the targets that link it, or to both.
    IncludeDirectories, "INCLUDE_DIRECTORIES", "include directories", ["SYSTEM", "BEFORE", "AFTER"],
    |cx, usage| usage.map(|item| include_directory(cx, item)).apply(cx)
);
usage_command!(
    /// Adds library search directories to a target, to the targets that link it, or to both.
    LinkDirectories, "LINK_DIRECTORIES", "link directories", ["BEFORE"],
    |cx, usage| usage.map(|item| search_directory(cx, &path::tidy(item))).apply(cx)
);
usage_command!(
    /// Requires language features of the compiler for a target, for the targets that link it, or for both.
    CompileFeatures, "COMPILE_FEATURES", "compile features", [], require_features
);
usage_command!(
    /// Adds source files or file sets to a target, to the targets that link it, or to both.
    Sources, "SOURCES", "sources", [], add_sources
);

/// The first piece of an expression that a list has split counts as a relative path, unless it has a `>`.
fn include_directory(cx: &Context, given: &Value) -> Value {
    if given.starts_with(b"$<") && !given.contains(&b'>') {
        path::join(&cx.directory().source_dir, given)
    } else {
        search_directory(cx, given)
    }
}

/// A feature that is known now raises the target's standard now, where scripts can see it.
fn require_features(cx: &mut Context, usage: Usage) -> Result {
    let own = usage.sections.iter().filter(|(visibility, _)| visibility.for_self()).flat_map(|(_, features)| features);
    for feature in own.filter(|feature| !text::has_expression(feature)) {
        let target = &cx.model[usage.target];
        let standard = |language: &str| target.properties.get(cat!(language, "_STANDARD")).cloned();
        let raised = generator::standard_for_feature(&|name| cx.get(name).cloned(), &target.name, feature, &standard);
        if let Some((language, level)) = raised.map_err(Error::usage)? {
            cx.model[usage.target].properties.set(cat!(language, "_STANDARD"), level);
        }
    }
    usage.apply(cx)
}

fn add_sources(cx: &mut Context, mut usage: Usage) -> Result {
    let is_file_set =
        |(_, items): &mut (Visibility, Vec<Value>)| items.first().is_some_and(|first| first == "FILE_SET");
    for (visibility, items) in usage.sections.extract_if(.., is_file_set).collect::<Vec<_>>() {
        file_sets::add(cx, usage.target, visibility, &items)?;
    }
    let (name, is_own_directory) =
        (cx.model[usage.target].name.clone(), cx.model[usage.target].directory == cx.directory_id);
    for (visibility, items) in &mut usage.sections {
        let complete: Vec<_> = items.iter().map(|item| search_directory(cx, item)).collect();
        if complete == *items || is_own_directory && !visibility.for_users() {
            continue;
        }
        let detail = if visibility.for_users() {
            format!("An interface source of target \"{name}\" has a relative path.")
        } else {
            format!("A private source from a directory other than that of target \"{name}\" has a relative path.")
        };
        if !cx.policy_or_warn(76, detail) {
            continue;
        }
        if is_own_directory && *visibility == Visibility::Public {
            let own = vec![(Visibility::Private, std::mem::take(items))];
            Usage { sections: own, target: usage.target, property: "SOURCES", before: false, system: false }
                .apply(cx)?;
            *visibility = Visibility::Interface;
        }
        *items = complete;
    }
    usage.apply(cx)
}

/// Adds headers to precompile to a target, to the targets that link it, or to both.
#[derive(Arguments)]
pub struct PrecompileHeaders {
    #[positional]
    target: Value,
    #[positional]
    options: Vec<Value>,
    #[keywords]
    headers: Scoped,
}

impl Command for PrecompileHeaders {
    fn run(self, cx: &mut Context) -> Result {
        let (options, donor) = match &self.options[..] {
            [keyword, donor] if keyword == "REUSE_FROM" => (&self.options[..1], Some(donor)),
            options => (options, None),
        };
        let usage = Usage::new(
            cx,
            &self.target,
            "PRECOMPILE_HEADERS",
            "precompile headers",
            (options, &["REUSE_FROM"]),
            self.headers,
        )?;
        if let Some(donor) = donor {
            cx.model[usage.target].properties.set("PRECOMPILE_HEADERS_REUSE_FROM", donor);
        }
        let is_spelled_out = |header: &Value| matches!(header.first(), Some(b'<' | b'"'));
        usage.map(|header| if is_spelled_out(header) { header.clone() } else { search_directory(cx, header) }).apply(cx)
    }
}
