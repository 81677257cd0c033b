//! The properties that an exported target has in the importing project.

use model::{ByteSlice, OrderedMap, TargetKind, Value, cat, list, path, text};

use super::Exporter;
use super::rewrite::{PREFIX, Rewriter, elements, prefixed};
use crate::unit::Unit;
use crate::usage::Requirement;

/// Properties that are exported as they are.
const LITERAL: [&str; 9] = [
    "INTERFACE_POSITION_INDEPENDENT_CODE",
    "COMPATIBLE_INTERFACE_BOOL",
    "COMPATIBLE_INTERFACE_STRING",
    "COMPATIBLE_INTERFACE_NUMBER_MIN",
    "COMPATIBLE_INTERFACE_NUMBER_MAX",
    "TRANSITIVE_COMPILE_PROPERTIES",
    "TRANSITIVE_LINK_PROPERTIES",
    "DEPRECATION",
    "SPDX_LICENSE",
];
const LIBRARY_LISTS: [&str; 3] =
    ["INTERFACE_LINK_LIBRARIES", "INTERFACE_LINK_LIBRARIES_DIRECT", "INTERFACE_LINK_LIBRARIES_DIRECT_EXCLUDE"];

impl<'a> Exporter<'a> {
    /// A target's properties for the importing project. With `renames`, the targets in them get their names there.
    pub fn properties(&self, unit: &Unit, renames: bool) -> OrderedMap<Value, Value> {
        let rename = |name: &[u8]| self.find(unit, name).filter(|_| renames).and_then(|id| self.reference(unit, id));
        self.check_exportable(unit);
        let rewrite = |value: &[u8], lists_paths: bool, lists_targets: bool| {
            Rewriter { for_install: self.for_install, lists_paths, lists_targets, rename: &rename }.rewrite(value)
        };
        let mut properties = OrderedMap::<Value, Value>::default();
        // A build tree's package leaves it to the importer which headers are the system's.
        let is_exported = |one: &Requirement| self.for_install || *one != Requirement::SystemIncludeDirectories;
        for requirement in Requirement::all().filter(is_exported) {
            use Requirement::*;
            let (name, lists_paths) = (
                requirement.interface_property(),
                matches!(
                    requirement,
                    IncludeDirectories | SystemIncludeDirectories | Sources | LinkDirectories | LinkDepends
                ),
            );
            let mut value = rewrite(unit.property(name), lists_paths, false);
            for directory in self
                .placements(unit)
                .flat_map(|member| &member.include_destinations)
                .filter(|_| requirement == IncludeDirectories)
            {
                if ["$<CONFIG", "$<TARGET_POLICY"].iter().any(|mark| directory.contains_str(mark)) {
                    self.refuse(format!(
                        "Target \"{}\" is installed with INCLUDES DESTINATION set to a context sensitive path.  Paths which depend on the \
                         configuration, policy values or the link interface are not supported.  Consider using target_include_directories instead.",
                        unit.name
                    ));
                }
                value.push_element(prefixed(&rewrite(directory, true, false)));
            }
            if lists_paths && requirement != SystemIncludeDirectories && self.for_install {
                self.check_relocatable(unit, name, &value);
            }
            properties.insert(name.into(), value);
        }
        let is_linkable = unit.kind != TargetKind::Executable || unit.is_on("ENABLE_EXPORTS");
        properties.extend(
            LIBRARY_LISTS
                .iter()
                .filter(|_| is_linkable)
                .map(|&name| (name.into(), rewrite(unit.property(name), false, true))),
        );
        let declared =
            LITERAL[1..7].iter().flat_map(|list| unit.property(list).elements()).map(|name| cat!("INTERFACE_", name));
        properties.extend(declared.map(|name| (name.clone(), rewrite(unit.property(name), false, false))));
        let literal = LITERAL.into_iter().map(Value::from).chain(unit.property("EXPORT_PROPERTIES").elements());
        properties.extend(literal.map(|name| (name.clone(), unit.property(name).clone())));
        let switches = [
            ("ENABLE_EXPORTS", "ENABLE_EXPORTS", "1"),
            ("IMPORTED_NO_SYSTEM", "IMPORTED_NO_SYSTEM", "1"),
            ("EXPORT_NO_SYSTEM", "SYSTEM", "0"),
            ("SYMBOLIC", "SYMBOLIC", "1"),
        ];
        properties.extend(
            switches
                .into_iter()
                .filter(|(own, ..)| unit.is_on(own))
                .map(|(_, name, value)| (name.into(), value.into())),
        );
        properties.extend(super::modules::compile_properties(unit, &rewrite));
        properties.retain(|_, value| !value.is_empty());
        properties
    }

    fn check_exportable(&self, unit: &Unit) {
        for name in unit.property("EXPORT_PROPERTIES").elements() {
            let problem = match () {
                () if name.starts_with(b"IMPORTED_") || name.starts_with(b"INTERFACE_") => {
                    "IMPORTED_* and INTERFACE_* properties are reserved."
                }
                () if text::has_expression(unit.property(&name)) => {
                    "this property contains a generator expression. This is not allowed."
                }
                () => continue,
            };
            self.refuse(format!(
                "Target \"{}\" contains property \"{name}\" in EXPORT_PROPERTIES but {problem}",
                unit.name
            ));
        }
        if !self.file.old_link_interface && !old_link_interface(unit).is_empty() {
            self.refuse(format!(
                "Target \"{}\" has policy CMP0022 enabled, but also has old-style LINK_INTERFACE_LIBRARIES properties populated, but it \
                 was exported without the EXPORT_LINK_INTERFACE_LIBRARIES to export the old-style properties", unit.name
            ));
        }
    }

    /// An installed package must not point into the trees that it was built from.
    fn check_relocatable(&self, unit: &Unit, property: &str, paths: &Value) {
        let (generator, root) = (self.generator, self.generator.model.root());
        let prefix = unit.variable("CMAKE_INSTALL_PREFIX");
        for path in elements(paths).into_iter().filter(|path| !path.starts_with(b"$<")) {
            let is_installed =
                |tree: &Value| path::within(&path, prefix).is_some() && path::within(prefix, tree).is_some();
            let tree = [("build", &root.binary_dir), ("source", &root.source_dir)]
                .into_iter()
                .find(|(_, tree)| path::within(&path, tree).is_some() && !is_installed(tree));
            let problem = match tree {
                Some((tree, _)) => format!("path:\n  \"{path}\"\nwhich is prefixed in the {tree} directory."),
                None if path::is_absolute(&path) || path.starts_with(PREFIX.as_bytes()) => continue,
                None => format!("relative path:\n  \"{path}\""),
            };
            generator.error(
                &generator.directory_origin(unit.directory),
                format!("Target \"{}\" {property} property contains {problem}", unit.name),
            );
        }
    }

    /// The properties that describe a target's files in this configuration, without `IMPORTED_`, and those files.
    pub fn configured_properties(&self, unit: &Unit<'a>) -> (Vec<(&'static str, Value)>, Value) {
        let mut properties = vec![match unit.kind {
            TargetKind::Object => (
                "OBJECTS",
                list::join(
                    unit.installed_objects()
                        .into_iter()
                        .map(|(object, name)| self.place(unit, unit.published_object(object), &name)),
                ),
            ),
            _ => ("LOCATION", self.location(unit)),
        }];
        if let Some(library) = unit.import_library() {
            properties
                .retain(|_| !self.for_install || self.placements(unit).any(|member| member.destination.is_some()));
            let place = self.placements(unit).find_map(|member| member.import_library_destination.as_ref());
            let installed =
                place.map(|place| path::join(&prefixed(&unit.scope().evaluate(place)), path::name(&library)));
            properties.extend(if self.for_install { installed } else { Some(library) }.map(|file| ("IMPLIB", file)));
        }
        let files = list::join(properties.iter().map(|(_, files)| files));
        match unit.kind {
            TargetKind::Static => properties.push(("LINK_INTERFACE_LANGUAGES", list::join(unit.own_languages()))),
            _ if unit.has_dlls() => {}
            TargetKind::Shared | TargetKind::Module if unit.artifact().soname.is_empty() => {
                properties.push(("NO_SONAME", "TRUE".into()))
            }
            TargetKind::Shared => properties.push(("SONAME", unit.artifact().soname.clone())),
            _ => {}
        }
        let loaded = unit.private_shared_items(unit.link_scope()).into_iter().filter_map(|item| item.target);
        // The importing project can do without the libraries that are only loaded.
        let needed = self.foreign.borrow().len();
        properties.push(("LINK_DEPENDENT_LIBRARIES", list::join(loaded.filter_map(|id| self.reference(unit, id)))));
        self.foreign.borrow_mut().truncate(needed);
        let renamed = |name: Value| self.find(unit, &name).and_then(|id| self.reference(unit, id)).unwrap_or(name);
        properties.push(("LINK_INTERFACE_LIBRARIES", list::join(old_link_interface(unit).elements().map(renamed))));
        properties.push(("LINK_INTERFACE_MULTIPLICITY", unit.property("LINK_INTERFACE_MULTIPLICITY").clone()));
        (properties, files)
    }
}

fn old_link_interface<'a>(unit: &Unit<'a>) -> &'a Value {
    const NAME: &str = "LINK_INTERFACE_LIBRARIES";
    if unit.kind == TargetKind::Interface {
        Value::empty()
    } else {
        unit.config_property(NAME).unwrap_or(unit.property(NAME))
    }
}
