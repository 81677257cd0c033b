//! The commands that read properties.

use interpreter::prelude::*;
use model::PropertyScope;

use super::owner::{self, Owner, Places};
use super::read::{global, of_directory, of_target, of_test, read, sorted};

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
        let Some(scope) = owner::scope_named(&self.scope) else {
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
                Owner::Directory(owner::directory_or_error(cx, name.unwrap_or(Value::empty()))?)
            }
            (_, None) => return Err(Error::usage(format!("not given name for {} scope.", self.scope))),
            (PropertyScope::Target, Some(name)) => {
                return of_target(cx, owner::target_or_error(cx, name)?, name, &self.property);
            }
            (PropertyScope::Source, Some(name)) => {
                let owner = places.sources(cx, std::slice::from_ref(name))?.swap_remove(0);
                // Asking this makes the file known to the directory.
                if self.property == "GENERATED" {
                    owner.properties_mut(cx);
                }
                owner
            }
            (PropertyScope::FileSet, Some(name)) => owner::file_set_or_error(cx, name, self.target.as_ref())?,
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
        let id = owner::directory(cx, &self.directory).ok_or_else(|| {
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
