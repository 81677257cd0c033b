//! The targets that check that each header of a file set compiles on its own.

use interpreter::prelude::*;
use model::{Backtrace, DirectoryId, Policy, PolicyStatus, TargetId, TargetKind, Traced, Visibility};

use super::targets::add_target;

/// Each kind of check with its property, and the file sets that it covers.
type Check = (&'static str, &'static str, fn(Visibility) -> bool);
const CHECKS: [Check; 2] = [
    ("interface", "VERIFY_INTERFACE_HEADER_SETS", Visibility::for_users),
    ("private", "VERIFY_PRIVATE_HEADER_SETS", Visibility::for_self),
];

/// What makes a private header compile as it does in its own target.
const COMPILE_PROPERTIES: [&str; 6] = [
    "COMPILE_DEFINITIONS",
    "COMPILE_FEATURES",
    "COMPILE_FLAGS",
    "COMPILE_OPTIONS",
    "INCLUDE_DIRECTORIES",
    "LINK_LIBRARIES",
];

/// The names of the checking targets so far, for each of [`CHECKS`].
#[derive(Default)]
struct Added([Vec<Value>; 2]);

/// Adds the checks for the targets of the current directory, and at the top the targets that run them all.
pub fn add_header_checks(cx: &mut Context) -> Result {
    for id in cx.directory().targets.clone() {
        for (position, check @ (kind, property, _)) in CHECKS.iter().enumerate() {
            let target = &cx.model[id];
            if !target.properties.is_on(property) || target.kind == TargetKind::Utility || target.imported {
                continue;
            }
            if *kind == "private" || has_users(cx, id) {
                let name = add_check(cx, id, check)?;
                cx.state::<Added>().0[position].push(name);
            }
        }
    }
    if cx.directory_id != DirectoryId::ROOT {
        return Ok(());
    }
    let mut groups = Vec::new();
    for ((kind, ..), names) in
        CHECKS.iter().zip(std::mem::take(&mut cx.state::<Added>().0)).filter(|(_, names)| !names.is_empty())
    {
        groups.push(add_group(cx, cat!("all_verify_", kind, "_header_sets"), names)?);
    }
    if groups.is_empty() { Ok(()) } else { add_group(cx, "all_verify_header_sets".into(), groups).map(drop) }
}

fn has_users(cx: &mut Context, id: TargetId) -> bool {
    let target = &cx.model[id];
    if target.kind != TargetKind::Executable || target.properties.is_on("ENABLE_EXPORTS") || target.policies.is_new(209)
    {
        return target.kind != TargetKind::Module;
    }
    if target.policies.is_unset(209)
        && target.file_sets.values().any(|set| set.kind == "HEADERS" && set.visibility.for_users())
    {
        let text = format!(
            "{}\nExecutable target \"{}\" has interface header file sets, but it does not enable exports. Those headers would be \
             verified under CMP0209 NEW behavior.",
            Policy(209).warning(),
            target.name
        );
        let origin = cx.backtrace();
        cx.report(model::Diagnostic::in_category(model::Category::Policy, &origin, text));
    }
    false
}

/// The file sets that a check covers.
fn chosen_sets<'t>(target: &'t model::Target, (kind, _, covers): &Check) -> Result<Vec<&'t model::FileSet>> {
    let property = cat!(kind.to_uppercase(), "_HEADER_SETS_TO_VERIFY");
    let (named, is_covered) =
        (target.properties.value(&property), |set: &&model::FileSet| set.kind == "HEADERS" && covers(set.visibility));
    let unknown: std::collections::BTreeSet<_> =
        named.elements().filter(|name| target.file_sets.get(name).filter(is_covered).is_none()).collect();
    if !unknown.is_empty() {
        return Err(Error::message(format!(
            "Property {property} of target \"{}\" contained the following header sets that are nonexistent or not {}:\n  {}",
            target.name,
            kind.to_uppercase(),
            list::join_with(unknown, "\n  ")
        )));
    }
    let sets = target.file_sets.iter().filter(|(name, _)| named.is_empty() || named.has_element(name));
    Ok(sets.map(|(_, set)| set).filter(is_covered).collect())
}

fn add_group(cx: &mut Context, name: Value, members: Vec<Value>) -> Result<Value> {
    let id = add_target(cx, &name, TargetKind::Utility, &[])?;
    cx.model[id].properties.set("EXCLUDE_FROM_ALL", "TRUE");
    cx.model[id].dependencies.extend(members.into_iter().map(|value| Traced { value, origin: Backtrace::NONE }));
    Ok(name)
}

fn add_check(cx: &mut Context, id: TargetId, check @ (kind, ..): &Check) -> Result<Value> {
    let (model, original) = (&cx.model, cx.model[id].clone());
    let name = cat!(original.name, "_verify_", kind, "_header_sets");
    let used: Vec<_> =
        original.properties.value("SOURCES").elements().filter_map(|file| model.language_of(&file)).collect();
    let preferred = |languages: &[&Value]| {
        ["CXX", "C"].into_iter().find(|language| languages.iter().any(|known| *known == language))
    };
    let default = preferred(&used).or_else(|| preferred(&model.languages.iter().collect::<Vec<_>>()));
    let mut sources = Vec::new();
    for set in chosen_sets(&original, check)? {
        let [bases, files] = ["BASE_DIRS", "SOURCES"].map(|property| match set.properties.value(property) {
            text if text::has_expression(text) => {
                let paths =
                    generator::evaluate_early(&cx.model, &*cx.host, &crate::ExpressionCommands::new(cx), id, text);
                list::join(paths.elements().map(|name| cx.source_path(&name)))
            }
            text => text.clone(),
        });
        for file in files.elements().map(|file| path::normalize(&file)) {
            let own = cx.directory().source(&file).map(|source| source.properties.clone()).unwrap_or_default();
            let language = own.non_empty("LANGUAGE").map(Value::keyword).or(default).filter(|_| {
                !set.properties.get("SKIP_LINTING").or(own.get("SKIP_LINTING")).is_some_and(|skips| text::is_on(skips))
            });
            let spelling =
                bases.elements().find_map(|base| path::within(&file, &path::normalize(&base)).map(Value::new));
            let (Some(language @ ("C" | "CXX")), Some(spelling)) = (language, spelling) else { continue };
            let source = cx.binary_path(&cat!(name, "/", spelling, ".", language.to_lowercase()));
            let content = cat!(
                "/* NOLINTNEXTLINE(misc-header-include-cycle,misc-include-cleaner) */\n#include <",
                spelling,
                "> /* IWYU pragma: associated */\n"
            );
            cx.host
                .update(&source, &content, None)
                .map_err(|error| Error::message(cat!("Cannot write ", source, ": ", error.to_string())))?;
            sources.push((source, Value::from(language), file));
        }
    }
    if sources.is_empty() {
        return add_group(cx, name, Vec::new());
    }
    sources.sort_by(|left, right| path::parent(&left.0).cmp(path::parent(&right.0)));
    let mut files = Vec::new();
    for (source, language, header) in sources {
        let is_generated = cx.directory().generated.contains(&header);
        let properties = &mut cx.directory_mut().source_mut(&source).properties;
        properties.set("LANGUAGE", language);
        if is_generated {
            properties.set("OBJECT_DEPENDS", header);
        }
        files.push(source);
    }
    let check = add_target(cx, &name, TargetKind::Object, &files)?;
    cx.model[check].policies.set(Policy(119), PolicyStatus::New);
    let properties = &mut cx.model[check].properties;
    for property in COMPILE_PROPERTIES {
        properties.remove(property);
        if *kind == "private" {
            properties.extend_from(&original.properties, property);
        }
    }
    if *kind == "interface" {
        properties.set("LINK_LIBRARIES", &original.name);
    }
    ["EXCLUDE_FROM_ALL", "DISABLE_PRECOMPILE_HEADERS"].into_iter().for_each(|property| properties.set(property, "ON"));
    ["AUTOMOC", "AUTORCC", "AUTOUIC", "UNITY_BUILD", "CXX_SCAN_FOR_MODULES"]
        .into_iter()
        .for_each(|property| properties.set(property, "OFF"));
    Ok(name)
}
