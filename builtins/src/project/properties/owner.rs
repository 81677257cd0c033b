//! Finding the objects that property commands name.

use generator::known_extensions;
use interpreter::prelude::*;
use model::{DirectoryId, Properties, PropertyScope, TargetId};

/// Something that has properties.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Owner {
    Global,
    Directory(DirectoryId),
    Target(TargetId),
    Source(DirectoryId, Value),
    FileSet(TargetId, Value),
    Test(DirectoryId, Value),
    Cache(Value),
    Install(Value),
}

const SCOPES: [(&str, PropertyScope); 9] = [
    ("GLOBAL", PropertyScope::Global),
    ("DIRECTORY", PropertyScope::Directory),
    ("TARGET", PropertyScope::Target),
    ("FILE_SET", PropertyScope::FileSet),
    ("SOURCE", PropertyScope::Source),
    ("TEST", PropertyScope::Test),
    ("VARIABLE", PropertyScope::Variable),
    ("CACHE", PropertyScope::Cache),
    ("INSTALL", PropertyScope::Install),
];

pub fn scope_named(name: &Value) -> Option<PropertyScope> {
    SCOPES.iter().find(|(known, _)| name == known).map(|&(_, scope)| scope)
}

/// A directory of the project, by its source or its binary path.
pub fn directory(cx: &Context, name: &[u8]) -> Option<DirectoryId> {
    if name.is_empty() { Some(cx.directory_id) } else { cx.model.find_directory(&cx.source_path(name)) }
}

pub fn directory_or_error(cx: &Context, name: &[u8]) -> Result<DirectoryId> {
    directory(cx, name).ok_or_else(|| {
        Error::usage(
            "DIRECTORY scope provided but requested directory was not found. This could be because the directory \
             argument was invalid or, it is valid but has not been processed yet.",
        )
    })
}

/// The options that say in which directories source files or tests are meant.
#[derive(Default)]
pub struct Places {
    pub directories: Option<Vec<Value>>,
    pub target_directories: Option<Vec<Value>>,
}

impl Places {
    pub fn resolve(&self, cx: &Context) -> Result<Vec<DirectoryId>> {
        for (keyword, names) in [("DIRECTORY", &self.directories), ("TARGET_DIRECTORY", &self.target_directories)] {
            if names.as_ref().is_some_and(Vec::is_empty) {
                return Err(Error::usage(format!(
                    "called with incorrect number of arguments no value provided to the {keyword} option"
                )));
            }
        }
        let named = self.directories.iter().flatten().map(|name| {
            directory(cx, name).ok_or_else(|| Error::usage(format!("given non-existent DIRECTORY {name}")))
        });
        let of_targets = self.target_directories.iter().flatten().map(|name| {
            let target = cx.model.find_target(cx.directory_id, name).map(|id| cx.model[id].directory);
            target.ok_or_else(|| Error::usage(format!("given non-existent target for TARGET_DIRECTORY {name}")))
        });
        let mut found = named.chain(of_targets).collect::<Result<Vec<_>>>()?;
        found.sort();
        found.dedup();
        Ok(if found.is_empty() { vec![cx.directory_id] } else { found })
    }

    /// Each file in each directory. A relative name that is meant for another directory starts from this one.
    pub fn sources(&self, cx: &Context, names: &[Value]) -> Result<Vec<Owner>> {
        let is_elsewhere = self.directories.is_some() || self.target_directories.is_some();
        let name = |name: &Value| if is_elsewhere { cx.source_path(name) } else { path::normalize(name) };
        let directories = self.resolve(cx)?;
        Ok(directories
            .into_iter()
            .flat_map(|directory| names.iter().map(move |given| Owner::Source(directory, name(given))))
            .collect())
    }
}

impl Owner {
    /// The source file that a name without its extension stands for, unless `property` marks the name as an output.
    pub fn with_extension(&self, cx: &Context, property: &[u8]) -> Option<Owner> {
        let Owner::Source(id, name) = self else { return None };
        let extension = path::extension(name);
        if describes_output(property) || known_extensions().any(|known| known.as_bytes() == extension) {
            return None;
        }
        let directory = &cx.model[*id];
        let is_file = |name: &[u8]| {
            let places = [&directory.source_dir, &directory.binary_dir].map(|base| path::absolute(name, base));
            cx.model.generated.contains(&places[1]) || places.iter().any(|file| cx.host.is_file(file))
        };
        if is_file(name) {
            return None;
        }
        known_extensions()
            .map(|extension| cat!(name, extension))
            .find(|name| is_file(name))
            .map(|name| Owner::Source(*id, name))
    }

    /// Whether a source file has properties, or was named when a target was created.
    pub fn is_known_source(&self, cx: &Context) -> bool {
        let Owner::Source(id, name) = self else { return false };
        let lists = |target: &model::Target| {
            let first = target.properties.entries("SOURCES").next();
            first.is_some_and(|(files, origin)| {
                origin.top() == target.origin.top() && files.contains_str(path::name(name))
            })
        };
        cx.model[*id].source(name).is_some() || cx.model[*id].targets.iter().any(|&target| lists(&cx.model[target]))
    }

    /// The stored properties. The owner has been checked to exist.
    pub fn properties_mut<'a>(&self, cx: &'a mut Context) -> Option<&'a mut Properties> {
        let model = &mut cx.model;
        Some(match self {
            Owner::Global => &mut model.properties,
            Owner::Directory(id) => &mut model[*id].properties,
            Owner::Target(id) => &mut model[*id].properties,
            Owner::Source(id, name) => &mut model[*id].source_mut(name).properties,
            Owner::FileSet(id, name) => &mut model[*id].file_sets.get_mut(name)?.properties,
            Owner::Test(id, name) => &mut model[*id].tests.get_mut(name)?.properties,
            Owner::Cache(name) => &mut model.cache_entry_mut(name)?.properties,
            Owner::Install(name) => model.installed_files.entry(name.clone()).or_default(),
        })
    }
}

/// Gives the properties that were set on a name without its extension to the file that has appeared since.
pub fn complete_source_names(cx: &mut Context) {
    let id = cx.directory_id;
    let names: Vec<_> = cx.model[id].sources.keys().filter(|name| path::extension(name).is_empty()).cloned().collect();
    for name in names {
        let earlier = cx.model[id].sources[&name].properties.clone();
        let Some(owner) = Owner::Source(id, name).with_extension(cx, b"") else { continue };
        let Some(properties) = owner.properties_mut(cx) else { continue };
        for (property, _) in earlier.iter().filter(|(property, _)| !describes_output(property)) {
            if properties.get(property).is_none() {
                properties.extend_from(&earlier, property);
            }
        }
    }
}

fn describes_output(property: &[u8]) -> bool {
    matches!(property, b"GENERATED" | b"SYMBOLIC")
}

pub fn target_or_error(cx: &Context, name: &Value) -> Result<TargetId> {
    let missing = || Error::usage(format!("could not find TARGET {name}.  Perhaps it has not yet been created."));
    cx.model.find_target(cx.directory_id, name).ok_or_else(missing)
}

pub fn file_set_or_error(cx: &Context, name: &Value, target: Option<&Value>) -> Result<Owner> {
    let target = target.ok_or_else(|| Error::usage("required TARGET option is missing"))?;
    let missing = || Error::usage(format!("given non-existent TARGET {target}"));
    let id = cx.model.find_target(cx.directory_id, target).ok_or_else(missing)?;
    if !cx.model[id].file_sets.contains_key(name) {
        return Err(Error::usage(format!(
            "could not find FILE_SET {name} for TARGET {target}.  Perhaps it has not yet been created."
        )));
    }
    Ok(Owner::FileSet(id, name.clone()))
}
