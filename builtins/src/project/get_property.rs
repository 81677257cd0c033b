//! The commands that read properties.

use interpreter::Mode;
use interpreter::prelude::*;
use model::{DirectoryId, PropertyScope, TargetId, TargetKind};

use super::property_owner::{self, Owner, Places};

fn sorted<T: AsRef<[u8]>>(names: impl Iterator<Item = T>) -> Value {
    let names: Vec<_> = names.collect();
    let mut names: Vec<&[u8]> = names.iter().map(T::as_ref).collect();
    names.sort_unstable();
    list::join(names)
}

fn cache_names(cx: &Context) -> impl Iterator<Item = &Value> {
    cx.model.cache.keys().map(|&name| cx.model.symbols.name(name))
}

fn global(cx: &Context, name: &Value) -> Option<Value> {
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

fn of_directory(cx: &Context, id: DirectoryId, name: &Value) -> Option<Value> {
    let (model, directory) = (&cx.model, &cx.model[id]);
    let targets = |imported: bool| {
        directory.targets.iter().map(|&id| &model[id]).filter(move |target| target.imported == imported)
    };
    Some(match name.keyword() {
        "SOURCE_DIR" => directory.source_dir.clone(),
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
fn of_target(cx: &Context, id: TargetId, given: &Value, name: &Value) -> Result<Option<Value>> {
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

fn of_test(cx: &Context, id: DirectoryId, test: &Value, name: &Value) -> Option<Value> {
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

fn read(cx: &mut Context, owner: &Owner, name: &Value) -> Option<Value> {
    match owner.with_extension(cx, name).as_ref().unwrap_or(owner) {
        Owner::Global => global(cx, name),
        Owner::Directory(_) if name == "LISTFILE_STACK" => Some(file_stack(cx)),
        Owner::Directory(id) => of_directory(cx, *id, name),
        Owner::Target(id) => cx.model.target_property(*id, name),
        Owner::Source(id, file) => of_source(cx, *id, file, name),
        Owner::FileSet(id, set) => cx.model[*id].file_sets.get(set)?.property(name),
        Owner::Test(id, test) => of_test(cx, *id, test, name),
        Owner::Cache(entry) => of_cache_entry(cx, entry, name),
        Owner::Install(file) => cx.model.installed_files.get(file)?.get(name).cloned(),
    }
}

/// Reads one property of one object, or what is known about the property itself.
#[derive(Arguments)]
#[arguments(unknown = "given invalid argument \"{}\".")]
pub struct GetProperty {
    #[positional]
    variable: Value,
    #[positional]
    scope: Value,
    #[positional]
    object: Option<Value>,
    directory: Option<Vec<Value>>,
    target_directory: Option<Vec<Value>>,
    target: Option<Value>,
    property: Value,
    #[keyword("SET", "DEFINED", "BRIEF_DOCS", "FULL_DOCS")]
    question: Option<&'static str>,
}

impl Command for GetProperty {
    fn run(self, cx: &mut Context) -> Result {
        let Some(scope) = property_owner::scope_named(&self.scope) else {
            return Err(Error::usage(format!(
                "given invalid scope {}.  Valid scopes are GLOBAL, DIRECTORY, TARGET, FILE_SET, SOURCE, TEST, VARIABLE, CACHE, INSTALL.",
                self.scope
            )));
        };
        if self.property.is_empty() {
            return Err(Error::usage("not given a PROPERTY <name> argument."));
        }
        let definition = || cx.model.property_definitions.get(&(scope, self.property.clone()));
        let documentation =
            |text: Option<&Value>| text.filter(|text| !text.is_empty()).cloned().unwrap_or("NOTFOUND".into());
        let answer = match self.question {
            Some("DEFINED") => Some(text::digit(definition().is_some())),
            Some("BRIEF_DOCS") => Some(documentation(definition().map(|definition| &definition.brief_docs))),
            Some("FULL_DOCS") => Some(documentation(definition().map(|definition| &definition.full_docs))),
            Some(_) => Some(text::digit(self.value(cx, scope)?.is_some())),
            None => self.value(cx, scope)?,
        };
        let variable = cx.symbol(&self.variable);
        cx.assign(variable, answer);
        Ok(())
    }
}

impl GetProperty {
    fn value(&self, cx: &mut Context, scope: PropertyScope) -> Result<Option<Value>> {
        let places = Places { directories: self.directory.clone(), target_directories: self.target_directory.clone() };
        let owner = match (scope, self.object.as_ref().filter(|object| !object.is_empty())) {
            (PropertyScope::Global, None) => Owner::Global,
            (PropertyScope::Variable, None) => return Ok(cx.get(&self.property).cloned()),
            (PropertyScope::Global | PropertyScope::Variable, _) => {
                return Err(Error::usage(format!("given name for {} scope.", self.scope)));
            }
            (PropertyScope::Directory, name) => {
                Owner::Directory(property_owner::directory_or_error(cx, name.unwrap_or(Value::empty()))?)
            }
            (_, None) => return Err(Error::usage(format!("not given name for {} scope.", self.scope))),
            (PropertyScope::Target, Some(name)) => {
                return of_target(cx, property_owner::target_or_error(cx, name)?, name, &self.property);
            }
            (PropertyScope::Source, Some(name)) => {
                let owner = places.sources(cx, std::slice::from_ref(name))?.swap_remove(0);
                // Asking this makes the file known to the directory.
                if self.property == "GENERATED" {
                    owner.properties_mut(cx);
                }
                owner
            }
            (PropertyScope::FileSet, Some(name)) => property_owner::file_set_or_error(cx, name, self.target.as_ref())?,
            (PropertyScope::Test, Some(name)) => match places.resolve(cx)?[0] {
                directory if cx.model[directory].tests.contains_key(name) => Owner::Test(directory, name.clone()),
                _ => return Err(Error::usage(format!("given TEST name that does not exist: {name}"))),
            },
            (PropertyScope::Cache, Some(name)) => Owner::Cache(name.clone()),
            (PropertyScope::Install, Some(name)) => Owner::Install(name.clone()),
        };
        Ok(read(cx, &owner, &self.property))
    }
}

fn or_not_found(value: Option<Value>) -> Value {
    value.unwrap_or(Value::constant("NOTFOUND"))
}

/// Reads a global property.
#[derive(Arguments)]
pub struct GetCmakeProperty {
    #[positional]
    variable: Value,
    #[positional]
    property: Value,
    #[positional]
    _ignored: Vec<Value>,
}

impl Command for GetCmakeProperty {
    fn run(self, cx: &mut Context) -> Result {
        let value = match self.property.keyword() {
            "VARIABLES" => of_directory(cx, cx.directory_id, &self.property),
            "MACROS" => Some(of_directory(cx, cx.directory_id, &self.property).unwrap_or_default()),
            "COMPONENTS" => Some(sorted(cx.model.install_components.iter())),
            _ => global(cx, &self.property),
        };
        cx.set(self.variable, or_not_found(value));
        Ok(())
    }
}

/// Reads a property or a variable of a directory.
#[derive(Arguments)]
#[arguments(missing = "{} argument provided without subsequent arguments")]
pub struct GetDirectoryProperty {
    #[positional]
    variable: Value,
    directory: Value,
    definition: Option<Value>,
    #[unparsed]
    property: Vec<Value>,
}

impl Command for GetDirectoryProperty {
    fn run(self, cx: &mut Context) -> Result {
        let id = property_owner::directory(cx, &self.directory).ok_or_else(|| {
            Error::usage(
                "DIRECTORY argument provided but requested directory not found. This could be because the directory \
                 argument was invalid or, it is valid but has not been processed yet.",
            )
        })?;
        let value = match (&self.definition, self.property.first()) {
            (Some(name), _) if id == cx.directory_id => cx.get(name).cloned(),
            (Some(name), _) => cx.model.variable(id, name).cloned(),
            (None, Some(name)) if name.is_empty() => {
                return Err(Error::usage("given empty string for the property name to get"));
            }
            (None, Some(name)) => read(cx, &Owner::Directory(id), name),
            (None, None) => return Err(Error::wrong_count()),
        };
        cx.set(self.variable, value.unwrap_or_default());
        Ok(())
    }
}

/// Reads a property of a target. One that is not set gives `<variable>-NOTFOUND`.
#[derive(Arguments)]
#[arguments(unknown = "called with incorrect number of arguments")]
pub struct GetTargetProperty {
    #[positional]
    variable: Value,
    #[positional]
    target: Value,
    #[positional]
    property: Value,
}

impl Command for GetTargetProperty {
    fn run(self, cx: &mut Context) -> Result {
        let Some(id) = cx.model.find_target(cx.directory_id, &self.target) else {
            return Err(Error::message(format!(
                "get_target_property() called with non-existent target \"{}\".",
                self.target
            )));
        };
        let value = of_target(cx, id, &self.target, &self.property)?;
        cx.set(&self.variable, value.unwrap_or_else(|| cat!(self.variable, "-NOTFOUND")));
        Ok(())
    }
}

/// Reads a property of a source file. One that is not set gives `NOTFOUND`.
#[derive(Arguments)]
pub struct GetSourceFileProperty {
    #[positional]
    variable: Value,
    #[positional]
    file: Value,
    directory: Option<Value>,
    target_directory: Option<Value>,
    #[unparsed]
    property: Vec<Value>,
}

impl Command for GetSourceFileProperty {
    fn run(self, cx: &mut Context) -> Result {
        let [property] = &self.property[..] else { return Err(Error::wrong_count()) };
        let places = Places {
            directories: self.directory.map(|name| vec![name]),
            target_directories: self.target_directory.map(|name| vec![name]),
        };
        let owner = places.sources(cx, &[self.file])?.swap_remove(0);
        let value = read(cx, &owner, property)
            .filter(|value| property != "GENERATED" || value == "1" || owner.is_known_source(cx));
        cx.set(self.variable, or_not_found(value));
        Ok(())
    }
}

/// Reads a property of a test. One that is not set gives `NOTFOUND`.
#[derive(Arguments)]
pub struct GetTestProperty {
    #[positional]
    test: Value,
    #[positional]
    property: Value,
    directory: Option<Value>,
    #[unparsed]
    variable: Vec<Value>,
}

impl Command for GetTestProperty {
    fn run(self, cx: &mut Context) -> Result {
        let variable = self.variable.first().ok_or_else(Error::wrong_count)?;
        let directory =
            Places { directories: self.directory.map(|name| vec![name]), ..Places::default() }.resolve(cx)?[0];
        cx.set(variable, or_not_found(of_test(cx, directory, &self.test, &self.property)));
        Ok(())
    }
}
