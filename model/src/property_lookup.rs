//! Reading properties as scripts and generator expressions do: with those that are computed or inherited.

use crate::{DirectoryId, FileSet, Model, PropertyScope, Target, TargetId, Value, cat, list, text};

/// The prefix of each file set type's target properties.
const FILE_SET_PREFIXES: [(&str, &str); 3] =
    [("HEADERS", "HEADER"), ("SOURCES", "SOURCE"), ("CXX_MODULES", "CXX_MODULE")];

impl Model {
    /// What an `INHERITED` property of `scope` has from the directory, its ancestors or the global scope.
    pub fn inherited_property(&self, scope: PropertyScope, directory: DirectoryId, name: &[u8]) -> Option<Value> {
        let definitions = Some(&self.property_definitions).filter(|definitions| !definitions.is_empty())?;
        definitions.get(&(scope, Value::new(name))).filter(|definition| definition.inherited)?;
        let from_directory = self.ancestry(directory).find_map(|directory| self[directory].properties.get(name));
        from_directory.or_else(|| self.properties.get(name)).cloned()
    }

    pub fn target_property(&self, id: TargetId, name: &[u8]) -> Option<Value> {
        let target = &self[id];
        match name {
            b"NAME" => return Some(target.name.clone()),
            b"TYPE" => return Some(Value::constant(target.kind.name())),
            b"IMPORTED" => return Some(text::boolean(target.imported)),
            b"IMPORTED_GLOBAL" => return Some(text::boolean(target.imported && target.global)),
            b"SOURCE_DIR" => return Some(self[target.directory].source_dir.clone()),
            b"BINARY_DIR" => return Some(self[target.directory].binary_dir.clone()),
            b"MANUALLY_ADDED_DEPENDENCIES" if !target.dependencies.is_empty() => {
                let mut names: Vec<_> = target.dependencies.iter().map(|dependency| &dependency.value).collect();
                names.sort();
                names.dedup();
                return Some(list::join(names));
            }
            _ => {}
        }
        let stored = target.properties.get(name).cloned().or_else(|| imported_location(target, name));
        stored
            .or_else(|| file_set_property(target, name))
            .or_else(|| self.inherited_property(PropertyScope::Target, target.directory, name))
    }
}

/// The configuration that `LOCATION`, `LOCATION_<CONFIG>` or `<CONFIG>_LOCATION` asks about.
pub fn location_configuration(property: &[u8]) -> Option<&[u8]> {
    let before =
        property.strip_suffix(b"_LOCATION").filter(|before| *before != b"IMPORTED" && !before.starts_with(b"XCODE_"));
    (property == b"LOCATION").then_some(&b""[..]).or(property.strip_prefix(b"LOCATION_")).or(before)
}

fn imported_location(target: &Target, name: &[u8]) -> Option<Value> {
    let configuration = location_configuration(name).filter(|_| target.imported)?.to_ascii_uppercase();
    let location = target.imported_as(&configuration).and_then(|imported| imported.location().cloned());
    Some(location.unwrap_or_else(|| cat!(target.name, "-NOTFOUND")))
}

fn file_set_property(target: &Target, name: &[u8]) -> Option<Value> {
    let (of_interface, name) = name.strip_prefix(b"INTERFACE_").map_or((false, name), |rest| (true, rest));
    let (kind, rest) =
        FILE_SET_PREFIXES.iter().find_map(|(kind, prefix)| Some((kind, name.strip_prefix(prefix.as_bytes())?)))?;
    if rest == b"_SETS" {
        let is_listed =
            |set: &FileSet| if of_interface { set.visibility.for_users() } else { set.visibility.for_self() };
        return Some(list::join(
            target.file_sets.iter().filter(|(_, set)| set.kind == kind && is_listed(set)).map(|(name, _)| name),
        ));
    }
    let parts = [("_SET", "SOURCES"), ("_DIRS", "BASE_DIRS")];
    let (set, part) = parts.iter().find_map(|(lead, part)| Some((rest.strip_prefix(lead.as_bytes())?, part)))?;
    let set = if set.is_empty() { kind.as_bytes() } else { set.strip_prefix(b"_")? };
    Some(target.file_sets.get(set).filter(|set| set.kind == kind && !of_interface)?.properties.value(part).clone())
}
