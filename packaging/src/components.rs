//! Which components go into which package.

use std::collections::BTreeMap;

use interpreter::prelude::*;

use crate::formats::Family;
use crate::job::Job;

/// What becomes one package.
#[derive(Default)]
pub struct Part {
    /// The component or the group, where there are several packages.
    pub name: Option<Value>,
    pub is_group: bool,
    /// Each with the folder that it is installed in. None means all of the project at once.
    pub components: Vec<(Value, Value)>,
}

/// A name as it can stand in a file's.
pub fn as_file_name(name: &Value) -> Value {
    if name.find_byteset("/\\:").is_some() || name == "." || name == ".." {
        generator::digest(name)
    } else {
        name.clone()
    }
}

impl Job<'_> {
    /// The components of a project whose entry in `CPACK_INSTALL_CMAKE_PROJECTS` names `selection`.
    pub fn components_of(&self, selection: &Value) -> Vec<Value> {
        let is_wanted = match self.format.family {
            Family::Archive | Family::Script => self.cx.is_on("CPACK_ARCHIVE_COMPONENT_INSTALL"),
            Family::Debian => self.cx.is_on("CPACK_DEB_COMPONENT_INSTALL"),
            Family::External => true,
        };
        let is_split = is_wanted && !self.cx.is_on("CPACK_MONOLITHIC_INSTALL");
        if is_split { self.cx.elements(cat!("CPACK_COMPONENTS_", selection.upper())) } else { Vec::new() }
    }

    pub fn component_setting(&self, component: &Value, name: &str) -> Option<Value> {
        self.cx.non_empty(cat!("CPACK_COMPONENT_", component.upper(), "_", name))
    }

    fn grouping(&self) -> &'static str {
        let older = [
            ("ONE_PER_GROUP", "CPACK_COMPONENTS_ONE_PACKAGE_PER_GROUP"),
            ("IGNORE", "CPACK_COMPONENTS_IGNORE_GROUPS"),
            ("ALL_COMPONENTS_IN_ONE", "CPACK_COMPONENTS_ALL_IN_ONE_PACKAGE"),
        ];
        let named = older.iter().find(|(name, _)| self.cx.value("CPACK_COMPONENTS_GROUPING") == name);
        named.or_else(|| older.iter().find(|(_, variable)| self.cx.get(variable).is_some())).unwrap_or(&older[0]).0
    }

    pub fn parts(&self) -> Vec<Part> {
        let projects = self.cx.elements("CPACK_INSTALL_CMAKE_PROJECTS");
        let components: model::OrderedSet<_> =
            projects.as_chunks::<4>().0.iter().flat_map(|project| self.components_of(&project[2])).collect();
        let (grouping, mut parts) = (self.grouping(), BTreeMap::<_, Part>::new());
        for component in components {
            let group = self.component_setting(&component, "GROUP").filter(|_| grouping == "ONE_PER_GROUP");
            let (is_group, name) =
                (group.is_some(), (grouping != "ALL_COMPONENTS_IN_ONE").then(|| group.unwrap_or(component.clone())));
            // An archive merges the folders of its components. A Debian package is one folder.
            let folder = if self.format.family == Family::Debian {
                name.clone().unwrap_or(grouping.into())
            } else {
                component.clone()
            };
            let part = parts.entry((!is_group, name.clone())).or_insert_with(|| Part {
                name,
                is_group,
                components: Vec::new(),
            });
            part.components.push((component, path::join(&self.stage, as_file_name(&folder))));
        }
        if parts.is_empty() { vec![Part::default()] } else { parts.into_values().collect() }
    }
}
