//! The objects that need only the model: the cache, the inputs, the toolchains and the log.

use std::collections::{BTreeMap, BTreeSet};

use model::{CheckedGlob, DirectoryId, Model, Value, cat, path, text};
use serde_json::{Value as Json, json};

use super::{below, mark, paths, some, string, strings};

pub fn configure_log(model: &Model) -> Json {
    json!({
        "eventKindNames": ["message-v1", "try_compile-v1", "try_run-v1", "find-v1", "find_package-v1"],
        "path": string(&path::join(&model.root().binary_dir, "CMakeFiles/CMakeConfigureLog.yaml")),
    })
}

pub fn cache(model: &Model) -> Json {
    let entries: BTreeMap<_, _> = model.cache.iter().map(|(&name, entry)| (model.symbols.name(name), entry)).collect();
    let entries = entries.into_iter().map(|(name, entry)| {
        let properties: BTreeMap<&[u8], _> = entry.properties.iter().map(|(name, value)| (name.bytes(), value)).chain([(&b"HELPSTRING"[..], &entry.help)]).collect();
        let properties = properties.into_iter().map(|(name, value)| json!({ "name": string(name), "value": string(value) }));
        json!({ "name": string(name), "properties": some(properties), "type": entry.kind.name(), "value": string(&entry.value) })
    });
    json!({ "entries": entries.collect::<Json>() })
}

pub fn inputs(model: &Model) -> Json {
    let (root, modules) = (model.root(), model.variable(DirectoryId::ROOT, "CMAKE_ROOT").unwrap_or(Value::empty()));
    let describe = |file: Value| {
        let [is_bundled, is_source, is_built] =
            [modules, &root.source_dir, &root.binary_dir].map(|top| path::within(&file, top).is_some());
        json!({
            "isCMake": mark(is_bundled),
            "isExternal": mark(!is_source && !is_built),
            "isGenerated": mark(is_built && root.source_dir != root.binary_dir),
            "path": if is_bundled { string(&file) } else { below(&root.source_dir, &file) },
        })
    };
    let files = model.directories.iter().flat_map(|directory| {
        let declared = directory
            .properties
            .value("CMAKE_CONFIGURE_DEPENDS")
            .elements()
            .map(|file| path::absolute(&file, &directory.source_dir));
        let templates = directory.generated_files.iter().filter(|file| !file.input_is_content);
        let templates = templates.map(|file| path::absolute(&file.input, &directory.source_dir));
        directory.inputs.iter().cloned().chain(declared).chain(templates)
    });
    let mut globs: Vec<_> = model.checked_globs.iter().collect();
    globs.sort_by_key(|glob| (glob.recursive, glob.arguments.last()));
    json!({ "globsDependent": some(globs.into_iter().map(glob)), "inputs": files.map(describe).collect::<Json>(), "paths": paths(model) })
}

fn glob(glob: &CheckedGlob) -> Json {
    let after = |keyword: &str| glob.arguments.iter().skip_while(|word| *word != keyword).nth(1);
    json!({
        "expression": glob.arguments.last().map(|expression| string(expression)),
        "followSymlinks": mark(after("FOLLOW_SYMLINKS").is_some()),
        "listDirectories": mark(after("LIST_DIRECTORIES").is_some_and(|value| text::is_on(value))),
        "paths": strings(glob.found.iter().cloned()),
        "recurse": mark(glob.recursive),
        "relative": after("RELATIVE").map(|base| string(base)),
    })
}

pub fn toolchains(model: &Model) -> Json {
    let describe = |language: &Value| {
        let variable = |name: &str| model.variable(DirectoryId::ROOT, cat!("CMAKE_", language, "_", name));
        let (one, many) = (
            |name| variable(name).map(|value| string(value)),
            |name| variable(name).map(|value| strings(value.elements())),
        );
        json!({
            "compiler": {
                "commandFragment": variable("COMPILER_ARG1").map(|words| words.trim_ascii()).filter(|words| !words.is_empty()).map(string),
                "id": one("COMPILER_ID"),
                "implicit": {
                    "includeDirectories": many("IMPLICIT_INCLUDE_DIRECTORIES"),
                    "linkDirectories": many("IMPLICIT_LINK_DIRECTORIES"),
                    "linkFrameworkDirectories": many("IMPLICIT_LINK_FRAMEWORK_DIRECTORIES"),
                    "linkLibraries": many("IMPLICIT_LINK_LIBRARIES"),
                },
                "path": one("COMPILER"),
                "target": one("COMPILER_TARGET"),
                "version": one("COMPILER_VERSION"),
            },
            "language": string(language),
            "sourceFileExtensions": many("SOURCE_FILE_EXTENSIONS"),
        })
    };
    json!({ "toolchains": model.languages.iter().collect::<BTreeSet<_>>().into_iter().map(describe).collect::<Json>() })
}
