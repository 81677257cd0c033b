//! Writes an export in the Common Package Specification.

use std::collections::{BTreeMap, BTreeSet};

use model::install::PackageInfo;
use model::json::Json;
use model::{ByteSlice, Category, Diagnostic, OrderedSet, TargetId, TargetKind, Value, cat, path, text};

use super::rewrite::{PREFIX, elements, prefixed};
use super::{Exporter, export_name};
use crate::unit::Unit;

const VERSION: &str = "0.14.1";

/// The lists that pass unchanged.
const LISTS: [(&str, &str); 4] = [
    ("INTERFACE_COMPILE_OPTIONS", "compile_flags"),
    ("INTERFACE_LINK_OPTIONS", "link_flags"),
    ("INTERFACE_LINK_DIRECTORIES", "link_directories"),
    ("INTERFACE_LINK_DEPENDS", "link_depends"),
];

/// A JSON object that leaves out what is empty.
#[derive(Default)]
struct Object(BTreeMap<Value, Json>);

fn string(text: &[u8]) -> Json {
    Json::String(text.replace(PREFIX, "@prefix@").into())
}

impl Object {
    fn text(&mut self, key: &str, text: impl AsRef<[u8]>) {
        self.0.extend(Some(text.as_ref()).filter(|text| !text.is_empty()).map(|text| (key.into(), string(text))));
    }

    fn list(&mut self, key: &str, items: impl IntoIterator<Item = Value>) {
        let items: Vec<_> = items.into_iter().map(|item| string(&item)).collect();
        self.0.extend((!items.is_empty()).then(|| (key.into(), Json::Array(items))));
    }

    fn object(&mut self, key: impl Into<Value>, Object(members): Object) {
        self.0.extend((!members.is_empty()).then(|| (key.into(), Json::Object(members))));
    }

    fn within(self, key: impl Into<Value>) -> Object {
        let mut outer = Object::default();
        outer.object(key, self);
        outer
    }

    fn into_text(self) -> Vec<u8> {
        Json::Object(self.0).to_text().to_vec()
    }
}

struct Writer<'e, 'a> {
    exporter: &'e Exporter<'a>,
    /// The components that are used of each other package.
    required: BTreeMap<Value, BTreeSet<Value>>,
}

impl Exporter<'_> {
    /// The main file, and for an installation the one of this configuration if any target has a file.
    /// `others` are the same export in the other configurations of the build tree.
    pub fn specification(
        &self,
        package: &PackageInfo,
        destination: &[u8],
        others: &[Exporter],
    ) -> (Vec<u8>, Option<Vec<u8>>) {
        self.check_package(package);
        let (generator, mut writer) = (self.generator, Writer { exporter: self, required: BTreeMap::new() });

        let (mut root, mut components, mut configured) = (Object::default(), Object::default(), Object::default());
        for unit in &self.targets {
            let (mut component, files) = (writer.component(unit), writer.files(unit));
            match self.for_install {
                true => configured.object(export_name(unit), files),
                false => {
                    let mut all = files.within(self.configuration_name());
                    for other in others {
                        let files =
                            Writer { exporter: other, required: BTreeMap::new() }.files(&other.generator.unit(unit.id));
                        all.object(other.configuration_name(), files);
                    }
                    component.object("configurations", all);
                }
            }
            components.object(export_name(unit), component);
        }
        root.text("name", &package.name);
        root.text("cps_version", VERSION);
        match path::is_absolute(destination) {
            true => root.text("prefix", generator.variable(self.directory, "CMAKE_INSTALL_PREFIX")),
            false => root.text("cps_path", path::tidy(&path::join(b"@prefix@", destination))),
        }
        package.metadata.iter().for_each(|(key, text)| root.text(key, text));
        root.list("default_components", package.default_targets.clone());
        root.list("configurations", package.default_configurations.clone());
        root.0.insert("components".into(), Json::Object(components.0));
        root.object("requires", writer.requirements());
        let configured = (!configured.0.is_empty()).then(|| {
            let mut file = configured.within("components");
            file.text("name", &package.name);
            file.text("configuration", self.configuration_name());
            file.into_text()
        });
        (root.into_text(), configured)
    }

    fn configuration_name(&self) -> Value {
        Some(&self.generator.configuration).filter(|name| !name.is_empty()).cloned().unwrap_or("noconfig".into())
    }

    fn check_package(&self, package: &PackageInfo) {
        let (name, set) = (&package.name, &self.file.set);
        for target in
            package.default_targets.iter().filter(|&name| self.targets.iter().all(|unit| export_name(unit) != name))
        {
            self.refuse(format!("Package \"{name}\" specifies DEFAULT_TARGETS \"{target}\", which is not a target in the export set \"{set}\"."));
        }
        let fact = |key: &str| package.metadata.iter().find(|(known, _)| *known == key).map(|(_, text)| text);
        let is_simple = |version: &Value| {
            let numbers = &version[..version.find_byteset("-+").unwrap_or(version.len())];
            numbers.split_str(".").all(|number| !number.is_empty() && number.iter().all(u8::is_ascii_digit))
        };
        match fact("version_schema").map_or("simple", Value::keyword) {
            "simple" => {
                for version in
                    ["version", "compat_version"].into_iter().filter_map(fact).filter(|version| !is_simple(version))
                {
                    self.refuse(format!(
                        "Package \"{name}\" version \"{version}\" does not conform to the \"simple\" schema."
                    ));
                }
            }
            "custom" | "rpm" | "dpkg" | "pep440" => {}
            schema => {
                let text = format!("Package \"{name}\" uses unrecognized version schema \"{schema}\".");
                self.generator.report(Diagnostic::in_category(
                    Category::Author,
                    &self.generator.directory_origin(self.directory),
                    text,
                ));
            }
        }
    }
}

impl Writer<'_, '_> {
    fn refuse_expression(&self, unit: &Unit, subject: &str) {
        self.exporter.refuse(format!(
            "{subject} of target \"{}\" contains a generator expression. This is not allowed.",
            unit.name
        ));
    }

    fn component(&mut self, unit: &Unit) -> Object {
        let (exporter, mut component) = (self.exporter, Object::default());
        let kind = match exporter.kind(unit) {
            TargetKind::Executable => "executable",
            TargetKind::Static => "archive",
            TargetKind::Shared => "dylib",
            TargetKind::Module => "module",
            TargetKind::Interface if unit.is_on("SYMBOLIC") => "symbolic",
            TargetKind::Interface => "interface",
            _ => "unknown",
        };
        component.text("type", kind);
        component.text("license", unit.property("SPDX_LICENSE"));
        let properties = exporter.properties(unit, false);
        self.add_links(
            unit,
            properties.get(&b"INTERFACE_LINK_LIBRARIES"[..]).unwrap_or(Value::empty()),
            &mut component,
        );
        let plain = |name: &str| match properties.get(name.as_bytes()) {
            Some(value) if text::has_expression(value) => {
                self.refuse_expression(unit, &format!("Property \"{name}\""));
                Vec::new()
            }
            value => value.into_iter().flat_map(Value::elements).collect(),
        };
        let mut definitions = Object::default();
        for definition in plain("INTERFACE_COMPILE_DEFINITIONS") {
            let (name, value) = definition
                .split_once_str("=")
                .map_or((&definition[..], Json::Null), |(name, value)| (name, string(value)));
            definitions.0.insert(name.into(), value);
        }
        component.object("definitions", definitions.within("*"));
        let standard = |feature: Value| {
            [("cxx_std_", "c++"), ("c_std_", "c")]
                .into_iter()
                .find_map(|(own, name)| Some(cat!(name, feature.strip_prefix(own.as_bytes())?)))
        };
        component.list(
            "compile_features",
            plain("INTERFACE_COMPILE_FEATURES").into_iter().filter_map(standard).collect::<BTreeSet<_>>(),
        );
        LISTS.into_iter().for_each(|(property, key)| component.list(key, plain(property)));
        let mut includes: OrderedSet<_> = plain("INTERFACE_INCLUDE_DIRECTORIES").into_iter().collect();
        includes.extend(self.header_destinations(unit, false));
        component.list("includes", includes);
        component
    }

    /// Where header sets are installed: the places that can differ between configurations, or the others.
    fn header_destinations(&self, unit: &Unit, varying: bool) -> OrderedSet<Value> {
        let is_offered = |name: &Value| {
            unit.file_sets.get(name).is_some_and(|set| set.kind == "HEADERS" && set.visibility.for_users())
        };
        let sets = self.exporter.placements(unit).flat_map(|member| &member.file_sets);
        let sets = sets.filter(|(name, destination)| is_offered(name) && text::has_expression(destination) == varying);
        sets.map(|(_, destination)| prefixed(&unit.scope().evaluate(destination))).collect()
    }

    fn add_links(&mut self, unit: &Unit, libraries: &Value, component: &mut Object) {
        const SUBJECT: &str = "\"INTERFACE_LINK_LIBRARIES\"";
        let mut lists = BTreeMap::<&str, Vec<Value>>::new();
        for element in elements(libraries) {
            let wrapped = [("LINK_ONLY", "link_requires"), ("COMPILE_ONLY", "compile_requires")].into_iter().find_map(
                |(mark, key)| {
                    Some((
                        Value::new(element.strip_prefix(cat!("$<", mark, ":").bytes())?.strip_suffix(b">")?),
                        Some(mark),
                        key,
                    ))
                },
            );
            let (names, mark, key) = wrapped.unwrap_or((element, None, "requires"));
            if text::has_expression(&names) {
                let subject =
                    mark.map_or(format!("Property {SUBJECT}"), |mark| format!("$<{mark}:...> expression in {SUBJECT}"));
                return self.refuse_expression(unit, &subject);
            }
            for name in names.elements().filter(|name| !name.starts_with(crate::LOOKUP_MARK.as_bytes())) {
                match self.exporter.find(unit, &name) {
                    Some(id) => lists.entry(key).or_default().extend(self.requirement(unit, id)),
                    None => lists.entry("link_libraries").or_default().push(name),
                }
            }
        }
        lists.into_iter().for_each(|(key, names)| component.list(key, names));
    }

    /// What differs from one configuration to the next.
    fn files(&mut self, unit: &Unit) -> Object {
        let mut files = Object::default();
        files.list("includes", self.header_destinations(unit, true));
        if unit.kind.has_artifact() {
            files.text("location", self.exporter.location(unit));
            let loaded = unit.private_shared_items(unit.link_scope()).into_iter().filter_map(|item| item.target);
            files.list("dyld_requires", loaded.filter_map(|id| self.requirement(unit, id)).collect::<Vec<_>>());
            let languages = unit.own_languages().iter().filter(|_| unit.kind == TargetKind::Static);
            files.list(
                "link_languages",
                languages.map(|language| if language == "CXX" { "cpp".into() } else { language.lower() }),
            );
        }
        files
    }

    /// How the specification names a target that `user` links: `package:component`.
    fn requirement(&mut self, user: &Unit, id: TargetId) -> Option<Value> {
        let unit = user.other(id);
        if self.exporter.has(id) {
            return Some(cat!(":", export_name(&unit)));
        }
        let name = self.exporter.reference(user, id)?;
        let origin = unit.properties.non_empty("EXPORT_FIND_PACKAGE_NAME").or(unit.package.as_ref());
        let problem = match (name.split_once_str("::"), origin.filter(|_| unit.imported)) {
            (_, None) if unit.imported => {
                format!("imported target \"{name}\" which does not come from any known package.")
            }
            (_, Some(package)) if !name.starts_with(&cat!(package, "::")) => format!(
                "target \"{name}\", which comes from the \"{package}\" package, but does not belong to the package's canonical \
                 namespace (\"{package}::\"). This is not allowed."
            ),
            (None, _) => {
                format!("target \"{name}\", which does not use the standard namespace separator. This is not allowed.")
            }
            (Some((package, component)), _) if cat!(package, "::") == self.exporter.file.namespace => {
                return Some(cat!(":", component));
            }
            (Some((package, component)), _) => {
                self.required.entry(package.into()).or_default().insert(component.into());
                return Some(cat!(package, ":", component));
            }
        };
        self.exporter.refuse(format!("Target \"{}\" references {problem}", user.name));
        None
    }

    fn requirements(self) -> Object {
        let mut all = Object::default();
        for (name, components) in self.required {
            let mut requirement = Object::default();
            requirement.list("components", components);
            if let Some(found) =
                self.exporter.generator.model.found_packages.get(&name).filter(|found| found.directory.is_some())
            {
                requirement.list("hints", found.directory.clone());
                requirement.0.insert("version".into(), string(&found.version));
            }
            all.object(name, requirement);
        }
        all
    }
}
