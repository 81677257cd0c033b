//! The commands that define and set properties.

use interpreter::prelude::*;
use model::{CacheType, PropertyDefinition, PropertyScope, TargetId};

use super::property_owner::{self, Owner, Places};

const READ_ONLY: [&str; 7] = [
    "NAME",
    "TYPE",
    "MANUALLY_ADDED_DEPENDENCIES",
    "HEADER_SETS",
    "INTERFACE_HEADER_SETS",
    "SOURCE_SETS",
    "INTERFACE_SOURCE_SETS",
];
/// Setting these had no effect before CMP0160 made it an error.
const READ_ONLY_BY_POLICY: [&str; 9] = [
    "ALIAS_GLOBAL",
    "ALIASED_TARGET",
    "BINARY_DIR",
    "SOURCE_DIR",
    "IMPORTED",
    "LOCATION",
    "LOCATION_CONFIG",
    "CXX_MODULE_SETS",
    "INTERFACE_CXX_MODULE_SETS",
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Change {
    Set,
    Append,
    AppendText,
}

/// `None` removes the property.
fn change(cx: &mut Context, owner: &Owner, name: &Value, value: Option<&Value>, how: Change) -> Result {
    let completed = owner.with_extension(cx, name);
    let owner = completed.as_ref().unwrap_or(owner);
    match owner {
        Owner::Target(id) if !check_target_property(cx, *id, name, value, how)? => return Ok(()),
        Owner::Cache(entry) if change_cache_field(cx, entry, name, value, how)? => return Ok(()),
        Owner::Source(directory, file) if name == "GENERATED" => {
            super::generated::set(cx, *directory, file, value.unwrap_or(Value::empty()));
            return Ok(());
        }
        _ => {}
    }
    let origin = if matches!(owner, Owner::Target(_) | Owner::Directory(_) | Owner::FileSet(..) | Owner::Source(..)) {
        cx.backtrace()
    } else {
        model::Backtrace::NONE
    };
    match (owner.properties_mut(cx), value, how) {
        (Some(properties), Some(value), Change::Set) => properties.set_traced(name, value.clone(), &origin),
        (Some(properties), Some(value), Change::Append) => properties.append(name, value, &origin),
        (Some(properties), Some(value), Change::AppendText) => properties.append_text(name, value),
        (Some(properties), None, Change::Set) => properties.remove(name),
        _ => {}
    }
    Ok(())
}

/// Returns whether the property is to be stored.
fn check_target_property(
    cx: &mut Context,
    id: TargetId,
    name: &Value,
    value: Option<&Value>,
    how: Change,
) -> Result<bool> {
    let read_only = |cx: &Context| format!("{name} property is read-only for target(\"{}\")\n", cx.model[id].name);
    if READ_ONLY.contains(&name.keyword())
        || READ_ONLY_BY_POLICY.contains(&name.keyword()) && cx.policy_or_warn(160, read_only(cx))
    {
        return Err(Error::message(read_only(cx)));
    }
    let target = &cx.model[id];
    let own = &target.name;
    let problem = match name.keyword() {
        known if known == "IMPORTED_LIBNAME" || known.starts_with("IMPORTED_LIBNAME_") => {
            let value = value.unwrap_or(Value::empty());
            match value.find_byteset(":/\\;") {
                _ if how != Change::Set => format!("{name} property may not be APPENDed."),
                _ if !target.imported || target.kind != model::TargetKind::Interface => {
                    format!("{name} property may be set only on imported INTERFACE library targets.")
                }
                _ if value.starts_with(b"-") => format!("{name} property value\n  {value}\nmay not start with '-'."),
                Some(at) => format!("{name} property value\n  {value}\nmay not contain '{}'.", char::from(value[at])),
                None => return Ok(true),
            }
        }
        "EXPORT_NAME" | "SOURCES" if target.imported => {
            format!("{name} property can't be set on imported targets(\"{own}\")\n")
        }
        "IMPORTED_GLOBAL" if !target.imported => {
            format!("IMPORTED_GLOBAL property can't be set on non-imported targets(\"{own}\")\n")
        }
        "IMPORTED_GLOBAL" if how != Change::Set => {
            format!("IMPORTED_GLOBAL property can't be appended, only set on imported targets (\"{own}\")\n")
        }
        "IMPORTED_GLOBAL" if !value.is_some_and(|value| text::is_on(value)) => {
            format!("IMPORTED_GLOBAL property can't be set to FALSE on targets (\"{own}\")\n")
        }
        "IMPORTED_GLOBAL" if target.directory != cx.directory_id => format!(
            "Attempt to promote imported target \"{own}\" to global scope (by setting IMPORTED_GLOBAL) which is not built in this directory."
        ),
        "IMPORTED_GLOBAL" => {
            cx.model.target_names.insert(cx.model.targets[id.index()].name.clone(), id);
            cx.model[id].global = true;
            return Ok(false);
        }
        _ => return Ok(true),
    };
    Err(Error::message(problem))
}

/// Returns whether the property is one of the entry's own fields.
fn change_cache_field(
    cx: &mut Context,
    entry: &Value,
    name: &Value,
    value: Option<&Value>,
    how: Change,
) -> Result<bool> {
    let (Some(entry), value) = (cx.model.cache_entry_mut(entry), value.unwrap_or(Value::empty())) else {
        return Ok(true);
    };
    let field = match name.keyword() {
        "VALUE" => &mut entry.value,
        "HELPSTRING" => &mut entry.help,
        "TYPE" => {
            entry.kind = CacheType::parse(value)
                .ok_or_else(|| Error::usage(format!("given invalid CACHE entry TYPE \"{value}\"")))?;
            return Ok(true);
        }
        "ADVANCED" if !text::is_on(value) && !text::is_off(value) => {
            return Err(Error::usage(format!(
                "given non-boolean value \"{value}\" for CACHE property \"ADVANCED\".  "
            )));
        }
        "ADVANCED" | "STRINGS" => return Ok(false),
        _ => {
            return Err(Error::usage(format!(
                "given invalid CACHE property {name}.  Settable CACHE properties are: ADVANCED, HELPSTRING, STRINGS, TYPE, and VALUE."
            )));
        }
    };
    match how {
        Change::Set => *field = value.clone(),
        Change::Append if !value.is_empty() => field.push_element(value),
        _ => field.push(value),
    }
    Ok(true)
}

fn settable_target(cx: &Context, id: TargetId, name: &Value) -> Result<Owner> {
    if cx.model[id].name == name {
        Ok(Owner::Target(id))
    } else {
        Err(Error::usage("can not be used on an ALIAS target."))
    }
}

/// Sets one property on any number of objects of one kind.
#[derive(Arguments)]
#[arguments(unknown = "given invalid argument \"{}\".")]
pub struct SetProperty {
    #[positional]
    scope: Value,
    /// The objects, and the options that say where they are.
    #[positional]
    objects: Vec<Value>,
    #[keyword("APPEND", "APPEND_STRING")]
    how: Option<&'static str>,
    /// The name, then the values. Given again, it replaces the name and keeps the values.
    property: Vec<Vec<Value>>,
}

#[derive(Arguments)]
struct Objects {
    #[positional]
    names: Vec<Value>,
    directory: Option<Vec<Value>>,
    target_directory: Option<Vec<Value>>,
}

impl Command for SetProperty {
    fn run(self, cx: &mut Context) -> Result {
        let Some(scope) = property_owner::scope_named(&self.scope).filter(|&scope| scope != PropertyScope::Variable)
        else {
            return Err(Error::usage(format!(
                "given invalid scope {}.  Valid scopes are GLOBAL, DIRECTORY, TARGET, FILE_SET, SOURCE, TEST, CACHE, INSTALL.",
                self.scope
            )));
        };
        let Some(name) = self.property.iter().rev().find_map(|clause| clause.first()) else {
            return Err(Error::usage("not given a PROPERTY <name> argument."));
        };
        let values: Vec<Value> = self.property.iter().flat_map(|clause| clause.iter().skip(1)).cloned().collect();
        // A target's list of sources never holds an empty name.
        let drops_empty = scope == PropertyScope::Target && name == "SOURCES";
        let value = (!values.is_empty()).then(|| list::join_values(&values));
        let value =
            value.map(
                |value| if drops_empty && !text::has_expression(&value) { list::join(value.elements()) } else { value },
            );
        let how = self
            .how
            .map_or(Change::Set, |keyword| if keyword == "APPEND" { Change::Append } else { Change::AppendText });
        owners(cx, scope, &self.objects)?.iter().try_for_each(|owner| change(cx, owner, name, value.as_ref(), how))
    }
}

fn owners(cx: &Context, scope: PropertyScope, names: &[Value]) -> Result<Vec<Owner>> {
    let each = |owner: &dyn Fn(&Value) -> Result<Owner>| names.iter().map(owner).collect();
    match (scope, names) {
        (PropertyScope::Global, []) => Ok(vec![Owner::Global]),
        (PropertyScope::Global, _) => Err(Error::usage("given names for GLOBAL scope.")),
        (PropertyScope::Directory, []) => Ok(vec![Owner::Directory(cx.directory_id)]),
        (PropertyScope::Directory, [name]) => Ok(vec![Owner::Directory(property_owner::directory_or_error(cx, name)?)]),
        (PropertyScope::Directory, _) => Err(Error::usage("allows at most one name for DIRECTORY scope.")),
        (PropertyScope::Target, _) => {
            each(&|name| settable_target(cx, property_owner::target_or_error(cx, name)?, name))
        }
        (PropertyScope::FileSet, [sets @ .., keyword, target]) if keyword == "TARGET" => {
            sets.iter().map(|name| property_owner::file_set_or_error(cx, name, Some(target))).collect()
        }
        (PropertyScope::FileSet, _) => each(&|name| property_owner::file_set_or_error(cx, name, None)),
        (PropertyScope::Cache, _) => each(&|name| match cx.model.cache_entry(name) {
            Some(_) => Ok(Owner::Cache(name.clone())),
            None => Err(Error::usage(format!(
                "could not find CACHE variable {name}.  Perhaps it has not yet been created."
            ))),
        }),
        (PropertyScope::Install, _) => each(&|name| Ok(Owner::Install(name.clone()))),
        _ => {
            let Objects { names, directory: directories, target_directory: target_directories } =
                Objects::parse(names)?;
            let places = Places { directories, target_directories };
            if scope == PropertyScope::Source {
                return places.sources(cx, &names);
            }
            let directory = places.resolve(cx)?[0];
            let absent: Vec<_> = names.iter().filter(|name| !cx.model[directory].tests.contains_key(*name)).collect();
            if !absent.is_empty() {
                return Err(Error::usage(cat!(
                    "given TEST names that do not exist:\n  ",
                    list::join_with(absent, "\n  "),
                    "\n"
                )));
            }
            Ok(names.into_iter().map(|name| Owner::Test(directory, name)).collect())
        }
    }
}

fn set_pairs(cx: &mut Context, owners: &[Owner], pairs: Option<Vec<Value>>) -> Result {
    let pairs =
        pairs.ok_or_else(|| Error::usage("called with illegal arguments, maybe missing a PROPERTIES specifier?"))?;
    let (pairs, []) = pairs.as_chunks::<2>() else {
        return Err(Error::usage("called with incorrect number of arguments."));
    };
    owners.iter().try_for_each(|owner| {
        pairs.iter().try_for_each(|[name, value]| change(cx, owner, name, Some(value), Change::Set))
    })
}

/// Sets properties of the current directory.
#[derive(Arguments)]
pub struct SetDirectoryProperties {
    #[positional]
    _keyword: Value,
    #[positional]
    pairs: Vec<Value>,
}

impl Command for SetDirectoryProperties {
    fn run(self, cx: &mut Context) -> Result {
        if !self.pairs.len().is_multiple_of(2) {
            return Err(Error::usage("Wrong number of arguments"));
        }
        set_pairs(cx, &[Owner::Directory(cx.directory_id)], Some(self.pairs))
    }
}

/// Sets properties of targets.
#[derive(Arguments)]
pub struct SetTargetProperties {
    #[positional]
    targets: Vec<Value>,
    properties: Option<Vec<Value>>,
}

impl Command for SetTargetProperties {
    fn run(self, cx: &mut Context) -> Result {
        let owner = |name: &Value| match cx.model.find_target(cx.directory_id, name) {
            Some(id) => settable_target(cx, id, name),
            None => Err(Error::usage(format!("Can not find target to add properties to: {name}"))),
        };
        let owners =
            if self.properties.is_some() { self.targets.iter().map(owner).collect::<Result<_>>()? } else { Vec::new() };
        set_pairs(cx, &owners, self.properties)
    }
}

/// Sets properties of source files, as this or other directories see them.
#[derive(Arguments)]
pub struct SetSourceFilesProperties {
    /// The files, and the options that say where they are.
    #[positional]
    files: Vec<Value>,
    properties: Option<Vec<Value>>,
}

/// Properties that an old form sets without `PROPERTIES`.
#[derive(Arguments)]
#[arguments(unknown = "called with illegal arguments, maybe missing a PROPERTIES specifier?")]
struct BareSourceProperties {
    #[positional]
    files: Vec<Value>,
    generated: bool,
    compile_flags: Option<Value>,
    object_depends: Option<Value>,
}

impl Command for SetSourceFilesProperties {
    fn run(mut self, cx: &mut Context) -> Result {
        let bare = BareSourceProperties::parse(&self.files)?;
        let values = [bare.generated.then(|| "1".into()), bare.compile_flags, bare.object_depends];
        for (name, value) in ["GENERATED", "COMPILE_FLAGS", "OBJECT_DEPENDS"].into_iter().zip(values) {
            if let Some(value) = value {
                self.properties.get_or_insert_default().extend([name.into(), value]);
            }
        }
        let owners = owners(cx, PropertyScope::Source, &bare.files)?;
        set_pairs(cx, &owners, self.properties.or(Some(Vec::new())))
    }
}

/// Sets properties of tests.
#[derive(Arguments)]
pub struct SetTestsProperties {
    /// The tests, and the option that says where they are.
    #[positional]
    tests: Vec<Value>,
    properties: Option<Vec<Value>>,
}

impl Command for SetTestsProperties {
    fn run(self, cx: &mut Context) -> Result {
        let Objects { names, directory: directories, .. } = Objects::parse(&self.tests)?;
        let directory = Places { directories, ..Places::default() }.resolve(cx)?[0];
        if let Some(name) = names
            .iter()
            .find(|name| !cx.model[directory].tests.contains_key(*name))
            .filter(|_| self.properties.is_some())
        {
            return Err(Error::usage(format!("Can not find test to add properties to: {name}")));
        }
        set_pairs(cx, &names.into_iter().map(|name| Owner::Test(directory, name)).collect::<Vec<_>>(), self.properties)
    }
}

/// Declares a property, so that it can be inherited or start from a variable.
#[derive(Arguments)]
#[arguments(unknown = "given invalid argument \"{}\".")]
pub struct DefineProperty {
    #[positional]
    scope: Value,
    property: Value,
    inherited: bool,
    brief_docs: Vec<Value>,
    full_docs: Vec<Value>,
    initialize_from_variable: Option<Value>,
}

impl Command for DefineProperty {
    fn run(self, cx: &mut Context) -> Result {
        let name = self.property;
        let scope = match self.scope.keyword() {
            "CACHED_VARIABLE" => Some(PropertyScope::Cache),
            "CACHE" | "INSTALL" => None,
            _ => property_owner::scope_named(&self.scope),
        };
        let problem = match (scope, &self.initialize_from_variable) {
            (None, _) => format!(
                "given invalid scope {}.  Valid scopes are GLOBAL, DIRECTORY, TARGET, SOURCE, TEST, VARIABLE, CACHED_VARIABLE.",
                self.scope
            ),
            _ if name.is_empty() => "not given a PROPERTY <name> argument.".into(),
            (Some(scope), Some(_)) if scope != PropertyScope::Target => {
                "Scope must be TARGET if INITIALIZE_FROM_VARIABLE is specified".into()
            }
            (_, Some(variable)) if !variable.ends_with(&name) => {
                format!("Variable name \"{variable}\" does not end with property name \"{name}\"")
            }
            (_, Some(_)) if !name.contains(&b'_') => {
                format!("Property name \"{name}\" defined with INITIALIZE_FROM_VARIABLE does not contain underscore")
            }
            (_, Some(variable)) if variable.starts_with(b"CMAKE_") || variable.starts_with(b"_CMAKE_") => {
                format!("variable name \"{variable}\" is reserved")
            }
            (Some(scope), _) => {
                let (brief_docs, full_docs) =
                    (list::join_with(self.brief_docs, ""), list::join_with(self.full_docs, ""));
                let definition = PropertyDefinition {
                    inherited: self.inherited,
                    brief_docs,
                    full_docs,
                    initial_variable: self.initialize_from_variable,
                };
                cx.model.property_definitions.entry((scope, name)).or_insert(definition);
                return Ok(());
            }
        };
        Err(Error::usage(problem))
    }
}
