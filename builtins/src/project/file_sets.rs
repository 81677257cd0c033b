//! The `FILE_SET` form of `target_sources()`.

use interpreter::prelude::*;
use model::{FileSet, Properties, TargetId, TargetKind, Visibility};

use super::directory_usage::search_directory;

const KINDS: [&str; 3] = ["HEADERS", "SOURCES", "CXX_MODULES"];

#[derive(Arguments)]
#[arguments(unknown = "Unrecognized keyword: \"{}\"")]
struct Declaration {
    file_set: Value,
    r#type: Option<Value>,
    base_dirs: Vec<Value>,
    files: Vec<Value>,
}

pub fn add(cx: &mut Context, target: TargetId, visibility: Visibility, words: &[Value]) -> Result {
    let mut declarations = words.chunk_by(|_, next| next != "FILE_SET");
    declarations.try_for_each(|words| add_one(cx, target, visibility, Declaration::parse(words)?).map_err(Error::usage))
}

fn add_one(
    cx: &mut Context,
    id: TargetId,
    visibility: Visibility,
    declaration: Declaration,
) -> std::result::Result<(), String> {
    let Declaration { file_set: name, r#type: kind, mut base_dirs, files } = declaration;
    if name.is_empty() {
        return Err("FILE_SET must not be empty".into());
    }
    if cx.model[id].kind == TargetKind::Utility {
        return Err("FILE_SETs may not be added to custom targets".into());
    }
    let kind = kind.or_else(|| name[0].is_ascii_uppercase().then(|| name.clone()));
    match cx.model[id].file_sets.get(&name) {
        Some(set) if kind.as_ref().is_some_and(|kind| *kind != set.kind) => {
            return Err(format!(
                "Type \"{}\" for file set \"{name}\" does not match original type \"{}\"",
                kind.unwrap_or_default(),
                set.kind
            ));
        }
        Some(set) if set.visibility != visibility => {
            return Err(format!(
                "Scope {} for file set \"{name}\" does not match original scope {}",
                visibility.name(),
                set.visibility.name()
            ));
        }
        Some(_) => {}
        None => {
            let kind = check_new(&name, kind)?;
            cx.model[id]
                .file_sets
                .insert(name.clone(), FileSet { kind, visibility, properties: Properties::default() });
            if base_dirs.is_empty() {
                base_dirs.push(cx.directory().source_dir.clone());
            }
        }
    }
    let complete = |paths: Vec<Value>| paths.iter().map(|path| search_directory(cx, path)).collect::<Vec<_>>();
    let (base_dirs, files, origin) = (complete(base_dirs), complete(files), cx.backtrace());
    let target = &mut cx.model[id];
    let set = &mut target.file_sets[&name];
    set.properties.append("SOURCES", list::join(files), &origin);
    set.properties.append("BASE_DIRS", list::join(&base_dirs), &origin);
    for directory in base_dirs.iter().filter(|_| set.kind == "HEADERS") {
        for (property, applies) in
            [("INCLUDE_DIRECTORIES", visibility.for_self()), ("INTERFACE_INCLUDE_DIRECTORIES", visibility.for_users())]
        {
            if applies {
                target.properties.append(property, cat!("$<BUILD_INTERFACE:", directory, ">"), &origin);
            }
        }
    }
    Ok(())
}

fn check_new(name: &Value, kind: Option<Value>) -> std::result::Result<Value, &'static str> {
    let is_plain = name[0] != b'_'
        && !name[0].is_ascii_uppercase()
        && name.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if !is_plain && kind.as_ref() != Some(name) {
        return Err(
            "Non-default file set name must contain only letters, numbers, and underscores, and must not start with a capital letter or underscore",
        );
    }
    let kind = kind.ok_or("Must specify a TYPE when creating file set")?;
    if KINDS.contains(&kind.keyword()) {
        Ok(kind)
    } else {
        Err("File set TYPE may only be \"HEADERS\", \"SOURCES\" or \"CXX_MODULES\"")
    }
}
