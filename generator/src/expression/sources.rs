//! Expressions about source files and file sets.

use model::{DirectoryId, FileSet, Value, cat, path, text};

use super::Arity::{AtLeast, Exactly};
use super::properties::is_property_name;
use super::{Function, Outcome, Scope, answer};
use crate::unit::Unit;

pub const FUNCTIONS: &[Function] = &[
    ("SOURCE_EXISTS", AtLeast(1), |scope, given| match given {
        [_, _, _, ..] => Err("$<SOURCE_EXISTS:...> expression requires at most two parameters.".into()),
        _ => answer(source(scope, "SOURCE_EXISTS:src", given)?.is_some()),
    }),
    ("SOURCE_PROPERTY", AtLeast(2), source_property),
    ("FILE_SET_EXISTS", Exactly(2), |scope, given| {
        answer(file_set(scope, "FILE_SET_EXISTS:fileset,TARGET:tgt", given)?.is_some())
    }),
    ("FILE_SET_PROPERTY", Exactly(3), |scope, given| {
        const FORM: &str = "FILE_SET_PROPERTY:fileset,TARGET:tgt,prop";
        require(FORM, "FILE_SET", &given[0])?;
        check_property(FORM, &given[2])?;
        let set = file_set(scope, FORM, given)?
            .ok_or_else(|| cat!("FILE_SET \"", given[0], "\" is not known from CMake."))?;
        Ok(set.property(&given[2]).unwrap_or_default())
    }),
];

fn require(form: &str, subject: &str, name: &Value) -> Outcome<()> {
    if name.is_empty() {
        Err(cat!("$<", form, "> expression requires a non-empty ", subject, " name."))
    } else {
        Ok(())
    }
}

fn check_property(form: &str, name: &Value) -> Outcome<()> {
    require(form, "property", name)?;
    if is_property_name(name) { Ok(()) } else { Err("Property name not supported.".into()) }
}

/// What follows `keyword`, if the option starts with it.
fn option<'v>(given: &'v Value, keyword: &str) -> Option<Outcome<&'v [u8]>> {
    let value = given.strip_prefix(keyword.as_bytes())?;
    Some(if value.is_empty() { Err(cat!("No value provided for the ", keyword, " option.")) } else { Ok(value) })
}

fn target<'a>(scope: &Scope<'a>, name: &[u8]) -> Outcome<Unit<'a>> {
    scope.find_target(name).ok_or_else(|| cat!("Non-existent target: ", name))
}

fn file_set<'a>(scope: &Scope<'a>, form: &str, given: &[Value]) -> Outcome<Option<&'a FileSet>> {
    require(form, "FILE_SET", &given[0])?;
    let name = option(&given[1], "TARGET:").ok_or("Invalid option. TARGET: expected.")??;
    Ok(target(scope, name)?.target.file_sets.get(&given[0]))
}

fn directory(scope: &Scope, given: &Value) -> Outcome<DirectoryId> {
    if let Some(name) = option(given, "TARGET_DIRECTORY:") {
        return Ok(target(scope, name?)?.directory);
    }
    let name = option(given, "DIRECTORY:").ok_or("Invalid option. DIRECTORY: or TARGET_DIRECTORY: expected.")??;
    let full = path::absolute(name, &scope.generator.model[scope.directory].source_dir);
    scope.generator.model.find_directory(&full).ok_or_else(|| cat!("Directory \"", full, "\" is not known from CMake."))
}

/// The directory that is meant and the file's name there, if that directory knows the file.
fn source(scope: &Scope, form: &str, given: &[Value]) -> Outcome<Option<(DirectoryId, Value)>> {
    require(form, "source", &given[0])?;
    let model = scope.generator.model;
    let (id, name) = match given.get(1) {
        Some(place) => (directory(scope, place)?, path::absolute(&given[0], &model[scope.directory].source_dir)),
        None => (scope.directory, path::normalize(&given[0])),
    };
    let home = &model[id];
    let spellings = |name: &[u8]| [&home.source_dir, &home.binary_dir].map(|base| path::absolute(name, base));
    let wanted = spellings(&name);
    let mut listed = home.targets.iter().flat_map(|&target| model[target].properties.value("SOURCES").elements());
    let is_known = home.source(&name).is_some()
        || wanted.iter().any(|file| home.marks_generated(file))
        || listed.any(|file| spellings(&file).iter().any(|file| wanted.contains(file)));
    Ok(is_known.then_some((id, name)))
}

fn source_property(scope: &Scope, given: &[Value]) -> Outcome {
    const FORM: &str = "SOURCE_PROPERTY:src,prop";
    let (place @ ([_] | [_, _]), [property]) = given.split_at(given.len() - 1) else {
        return Err("$<SOURCE_PROPERTY:...> expression requires at most three parameters.".into());
    };
    require(FORM, "source", &given[0])?;
    check_property(FORM, property)?;
    let (id, name) =
        source(scope, FORM, place)?.ok_or_else(|| cat!("Source file \"", given[0], "\" is not known from CMake."))?;
    let (generator, home) = (scope.generator, &scope.generator.model[id]);
    let (stored, output) =
        (home.source(&name).and_then(|source| source.properties.get(property)), home.generated_path(&name));
    let value = match property.keyword() {
        "GENERATED" => Some(text::digit(generator.is_generated_for(id, &output))),
        "LOCATION" if generator.is_generated_for(id, &output) => Some(output),
        "LOCATION" => Some(path::absolute(&name, &home.source_dir)),
        "LANGUAGE" => stored.or_else(|| generator.model.language_of(&name)).cloned(),
        _ => stored.cloned().or_else(|| generator.model.inherited_property(model::PropertyScope::Source, id, property)),
    };
    Ok(value.unwrap_or_default())
}
