//! The commands that set properties.

use interpreter::prelude::*;
use model::{OrderedSet, PropertyScope, TargetId};

use super::change::{Change, change};
use super::owner::{self, Owner, Places};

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
        let Some(scope) = owner::scope_named(&self.scope).filter(|&scope| scope != PropertyScope::Variable) else {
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
        // An object that is named twice is appended to once.
        let objects: OrderedSet<_> = owners(cx, scope, &self.objects)?.into_iter().collect();
        objects.iter().try_for_each(|owner| change(cx, owner, name, value.as_ref(), how))
    }
}

fn owners(cx: &Context, scope: PropertyScope, names: &[Value]) -> Result<Vec<Owner>> {
    let each = |owner: &dyn Fn(&Value) -> Result<Owner>| names.iter().map(owner).collect();
    match (scope, names) {
        (PropertyScope::Global, []) => Ok(vec![Owner::Global]),
        (PropertyScope::Global, _) => Err(Error::usage("given names for GLOBAL scope.")),
        (PropertyScope::Directory, []) => Ok(vec![Owner::Directory(cx.directory_id)]),
        (PropertyScope::Directory, [name, others @ ..]) if others.iter().all(|other| other == name) => {
            Ok(vec![Owner::Directory(owner::directory_or_error(cx, name)?)])
        }
        (PropertyScope::Directory, _) => Err(Error::usage("allows at most one name for DIRECTORY scope.")),
        (PropertyScope::Target, _) => each(&|name| settable_target(cx, owner::target_or_error(cx, name)?, name)),
        (PropertyScope::FileSet, [sets @ .., keyword, target]) if keyword == "TARGET" => {
            sets.iter().map(|name| owner::file_set_or_error(cx, name, Some(target))).collect()
        }
        (PropertyScope::FileSet, _) => each(&|name| owner::file_set_or_error(cx, name, None)),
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

/// The words after the first `PROPERTIES`, where a further one is a name or a value like any other.
fn pairs_of(clauses: Vec<Vec<Value>>) -> Option<Vec<Value>> {
    clauses.into_iter().reduce(|pairs, more| [pairs, vec!["PROPERTIES".into()], more].concat())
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
    properties: Vec<Vec<Value>>,
}

impl Command for SetTargetProperties {
    fn run(self, cx: &mut Context) -> Result {
        let owner = |name: &Value| match cx.model.find_target(cx.directory_id, name) {
            Some(id) => settable_target(cx, id, name),
            None => Err(Error::usage(format!("Can not find target to add properties to: {name}"))),
        };
        let owners = if self.properties.is_empty() {
            Vec::new()
        } else {
            self.targets.iter().map(owner).collect::<Result<_>>()?
        };
        set_pairs(cx, &owners, pairs_of(self.properties))
    }
}

/// Sets properties of source files, as this or other directories see them.
#[derive(Arguments)]
pub struct SetSourceFilesProperties {
    /// The files, and the options that say where they are.
    #[positional]
    files: Vec<Value>,
    properties: Vec<Vec<Value>>,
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
    fn run(self, cx: &mut Context) -> Result {
        let mut pairs = Vec::new();
        let bare = BareSourceProperties::parse(&self.files)?;
        let values = [bare.generated.then(|| "1".into()), bare.compile_flags, bare.object_depends];
        for (name, value) in ["GENERATED", "COMPILE_FLAGS", "OBJECT_DEPENDS"].into_iter().zip(values) {
            if let Some(value) = value {
                pairs.extend([name.into(), value]);
            }
        }
        pairs.extend(pairs_of(self.properties).into_iter().flatten());
        let owners = owners(cx, PropertyScope::Source, &bare.files)?;
        set_pairs(cx, &owners, Some(pairs))
    }
}

/// Sets properties of tests.
#[derive(Arguments)]
pub struct SetTestsProperties {
    /// The tests, and the option that says where they are.
    #[positional]
    tests: Vec<Value>,
    properties: Vec<Vec<Value>>,
}

impl Command for SetTestsProperties {
    fn run(self, cx: &mut Context) -> Result {
        let Objects { names, directory: directories, .. } = Objects::parse(&self.tests)?;
        if directories.as_ref().is_some_and(Vec::is_empty) {
            return Err(Error::message("Error after keyword \"DIRECTORY\":\n  missing required value\n"));
        }
        let directory = Places { directories, ..Places::default() }.resolve(cx)?[0];
        if let Some(name) = names
            .iter()
            .find(|name| !cx.model[directory].tests.contains_key(*name))
            .filter(|_| !self.properties.is_empty())
        {
            return Err(Error::usage(format!("Can not find test to add properties to: {name}")));
        }
        set_pairs(
            cx,
            &names.into_iter().map(|name| Owner::Test(directory, name)).collect::<Vec<_>>(),
            pairs_of(self.properties),
        )
    }
}
