//! The value of a property: stored, inherited or computed.

use interpreter::Mode;
use interpreter::prelude::*;
use model::{DirectoryId, PropertyScope, TargetId, TargetKind};

use super::owner::Owner;

pub fn sorted<T: AsRef<[u8]>>(names: impl Iterator<Item = T>) -> Value {
    let names: Vec<_> = names.collect();
    let mut names: Vec<&[u8]> = names.iter().map(T::as_ref).collect();
    names.sort_unstable();
    list::join(names)
}

fn cache_names(cx: &Context) -> impl Iterator<Item = &Value> {
    cx.model.cache.keys().map(|&name| cx.model.symbols.name(name))
}

pub fn global(cx: &Context, name: &Value) -> Option<Value> {
    Some(match name.keyword() {
        "CACHE_VARIABLES" => sorted(cache_names(cx)),
        "COMMANDS" => list::join(cx.command_names()),
        "ENABLED_LANGUAGES" => sorted(cx.model.languages.iter()),
        "GENERATOR_IS_MULTI_CONFIG" => text::digit(cx.model.is_multi_config()),
        "CMAKE_ROLE" => Value::constant(if cx.mode == Mode::Script { "SCRIPT" } else { "PROJECT" }),
        "IN_TRY_COMPILE" => cx.model.properties.get(name).cloned().unwrap_or(text::digit(false)),
        _ => return cx.model.properties.get(name).cloned().or_else(|| generator::known_features(name)),
    })
}

pub fn of_directory(cx: &Context, id: DirectoryId, name: &Value) -> Option<Value> {
    let (model, directory) = (&cx.model, &cx.model[id]);
    let targets = |imported: bool| {
        directory.targets.iter().map(|&id| &model[id]).filter(move |target| target.imported == imported)
    };
    Some(match name.keyword() {
        "SOURCE_DIR" => directory.source_dir.clone(),
        "LISTFILE_STACK" => path::join(&directory.source_dir, "CMakeLists.txt"),
        "BINARY_DIR" => directory.binary_dir.clone(),
        "PARENT_DIRECTORY" => directory.parent.map(|parent| model[parent].source_dir.clone()).unwrap_or_default(),
        "SUBDIRECTORIES" => list::join(directory.children.iter().map(|&child| &model[child].source_dir)),
        "BUILDSYSTEM_TARGETS" => list::join(targets(false).map(|target| &target.name)),
        "IMPORTED_TARGETS" => list::join(targets(true).map(|target| &target.name)),
        "TESTS" => sorted(directory.tests.keys()),

        "CACHE_VARIABLES" => sorted(cache_names(cx)),
        "VARIABLES" if id == cx.directory_id => sorted(cx.variables().map(|(name, _)| name).chain(cache_names(cx))),
        "VARIABLES" => {
            sorted(directory.variables.iter().map(|(name, _)| model.symbols.name(name)).chain(cache_names(cx)))
        }
        "INCLUDE_DIRECTORIES" | "COMPILE_OPTIONS" | "COMPILE_DEFINITIONS" | "LINK_OPTIONS" | "LINK_DIRECTORIES" => {
            directory.properties.value(name).clone()
        }
        "INCLUDE_REGULAR_EXPRESSION" => directory.properties.get(name).cloned().unwrap_or("^.*$".into()),
        _ => {
            return directory
                .properties
                .get(name)
                .cloned()
                .or_else(|| model.inherited_property(PropertyScope::Directory, id, name));
        }
    })
}

/// The files that are being read, outermost first.
fn file_stack(cx: &mut Context) -> Value {
    let origin = cx.backtrace();
    let mut files: Vec<_> =
        origin.locations().filter(|location| location.line == 0).map(|location| &location.file).collect();
    files.reverse();
    list::join(files)
}

/// `given` is the target's name or an alias.
pub fn of_target(cx: &Context, id: TargetId, given: &Value, name: &Value) -> Result<Option<Value>> {
    let target = &cx.model[id];
    let is_alias = target.name != given;
    if !target.imported
        && target.kind != TargetKind::Utility
        && target.kind != TargetKind::Interface
        && target.properties.get(name).is_none()
        && model::location_configuration(name).is_some()
    {
        return Err(Error::message(format!(
            "The LOCATION property may not be read from target \"{}\".  Use the target name directly with add_custom_command, \
             or use the generator expression $<TARGET_FILE>, as appropriate.\n",
            target.name
        )));
    }
    Ok(match name.keyword() {
        "ALIASED_TARGET" => is_alias.then(|| target.name.clone()),
        "SYMBOLIC" => Some(text::boolean(target.properties.is_on(name))),
        "ALIAS_GLOBAL" => is_alias.then(|| text::boolean(cx.model.target_names.contains_key(given))),
        _ => cx.model.target_property(id, name),
    })
}

fn of_source(cx: &Context, id: DirectoryId, file: &Value, name: &Value) -> Option<Value> {
    let (model, directory) = (&cx.model, &cx.model[id]);
    let stored = directory.source(file).and_then(|source| source.properties.get(name)).cloned();
    let [in_source, in_binary] = [&directory.source_dir, &directory.binary_dir].map(|base| path::absolute(file, base));
    let is_generated = model.generated.contains(&in_binary);
    match name.keyword() {
        "LOCATION" => Some(if is_generated || !cx.host.exists(&in_source) && cx.host.exists(&in_binary) {
            in_binary
        } else {
            in_source
        }),
        "GENERATED" => Some(text::digit(super::generated::is_generated(cx, id, file))),
        "LANGUAGE" => stored.or_else(|| model.language_of(file).cloned()),
        _ => stored.or_else(|| model.inherited_property(PropertyScope::Source, id, name)),
    }
}

pub fn of_test(cx: &Context, id: DirectoryId, test: &Value, name: &Value) -> Option<Value> {
    let stored = cx.model[id].tests.get(test)?.properties.get(name).cloned();
    stored.or_else(|| cx.model.inherited_property(PropertyScope::Test, id, name))
}

fn of_cache_entry(cx: &Context, entry: &Value, name: &Value) -> Option<Value> {
    let entry = cx.model.cache_entry(entry)?;
    match name.keyword() {
        "VALUE" => Some(entry.value.clone()),
        "HELPSTRING" => Some(entry.help.clone()),
        "TYPE" => Some(Value::constant(entry.kind.name())),
        _ => entry.properties.get(name).cloned(),
    }
}

pub fn read(cx: &mut Context, owner: &Owner, name: &Value) -> Option<Value> {
    match owner.with_extension(cx, name).as_ref().unwrap_or(owner) {
        Owner::Global => global(cx, name),
        Owner::Directory(id) if name == "LISTFILE_STACK" && *id == cx.directory_id => Some(file_stack(cx)),
        Owner::Directory(id) => of_directory(cx, *id, name),
        Owner::Target(id) => cx.model.target_property(*id, name),
        Owner::Source(id, file) => of_source(cx, *id, file, name),
        Owner::FileSet(id, set) => cx.model[*id].file_sets.get(set)?.property(name),
        Owner::Test(id, test) => of_test(cx, *id, test, name),
        Owner::Cache(entry) => of_cache_entry(cx, entry, name),
        Owner::Install(file) => cx.model.installed_files.get(file)?.get(name).cloned(),
    }
}
