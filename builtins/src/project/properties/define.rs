//! `define_property()`.

use interpreter::prelude::*;
use model::{PropertyDefinition, PropertyScope};

use super::owner;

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
            _ => owner::scope_named(&self.scope),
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
