//! `External`: describes the project in JSON, and leaves the packaging to the project's own script.

use interpreter::prelude::*;
use model::OrderedSet;
use serde_json::{Map, Value as Json, json};

use crate::Fallible;
use crate::job::{self, Job, failed};

/// How a variable appears in the description.
#[derive(Clone, Copy)]
enum Form {
    Text,
    /// Left out where the variable is empty.
    Optional,
    /// The object's name where the variable is empty.
    Title,
    Truth,
    List,
}

/// Each is a member's name, the end of its variable's name, and its form.
type Members = [(&'static str, &'static str, Form)];

#[rustfmt::skip]
const ROOT: &Members = &[
    ("packageName", "PACKAGE_NAME", Form::Optional), ("packageVersion", "PACKAGE_VERSION", Form::Optional),
    ("packageDescriptionFile", "PACKAGE_DESCRIPTION_FILE", Form::Optional),
    ("packageDescriptionSummary", "PACKAGE_DESCRIPTION_SUMMARY", Form::Optional), ("buildConfig", "BUILD_CONFIG", Form::Optional),
    ("defaultDirectoryPermissions", "INSTALL_DEFAULT_DIRECTORY_PERMISSIONS", Form::Optional), ("setDestdir", "SET_DESTDIR", Form::Truth),
    ("stripFiles", "STRIP_FILES", Form::Truth), ("warnOnAbsoluteInstallDestination", "WARN_ON_ABSOLUTE_INSTALL_DESTINATION", Form::Truth),
    ("errorOnAbsoluteInstallDestination", "ERROR_ON_ABSOLUTE_INSTALL_DESTINATION", Form::Truth),
];

#[rustfmt::skip]
const COMPONENT: &Members = &[
    ("displayName", "DISPLAY_NAME", Form::Title), ("description", "DESCRIPTION", Form::Text), ("isHidden", "HIDDEN", Form::Truth),
    ("isRequired", "REQUIRED", Form::Truth), ("isDisabledByDefault", "DISABLED", Form::Truth), ("group", "GROUP", Form::Optional),
    ("dependencies", "DEPENDS", Form::List), ("installationTypes", "INSTALL_TYPES", Form::List),
    ("isDownloaded", "DOWNLOADED", Form::Truth), ("archiveFile", "ARCHIVE_FILE", Form::Text),
];

#[rustfmt::skip]
const GROUP: &Members = &[
    ("displayName", "DISPLAY_NAME", Form::Title), ("description", "DESCRIPTION", Form::Text),
    ("parentGroup", "PARENT_GROUP", Form::Optional), ("isExpandedByDefault", "EXPANDED", Form::Truth), ("isBold", "BOLD_TITLE", Form::Truth),
];

fn array<'a>(values: impl IntoIterator<Item = &'a Value>) -> Json {
    values.into_iter().map(Value::to_string).collect()
}

/// These names, and all that they lead to.
fn closure(names: impl IntoIterator<Item = Value>, next: impl Fn(&Value) -> Value) -> OrderedSet<Value> {
    let (mut all, mut position): (OrderedSet<_>, _) = (names.into_iter().collect(), 0);
    while let Some(more) = all.get_index(position).map(&next) {
        all.extend(more.elements());
        position += 1;
    }
    all
}

impl Job<'_> {
    /// Returns the paths of the description and of what the script has built.
    pub fn external(&mut self) -> Fallible<Vec<Value>> {
        let requested = self.cx.elements("CPACK_EXTERNAL_REQUESTED_VERSIONS");
        if !requested.is_empty() && !requested.iter().any(|version| version == "1.0") {
            return Err("Could not find a suitable version in CPACK_EXTERNAL_REQUESTED_VERSIONS".into());
        }
        let file = cat!(self.stage, self.format.extension);
        let text = format!("{:#}\n", self.description());
        self.cx.host.update(&file, text.as_bytes(), None).map_err(failed("write", &file))?;
        if let Some(script) = self.cx.non_empty("CPACK_EXTERNAL_PACKAGE_SCRIPT") {
            if !path::is_absolute(&script) {
                return Err("CPACK_EXTERNAL_PACKAGE_SCRIPT does not contain a full file path".into());
            }
            job::include(self.cx, &script)?;
        }
        Ok([vec![file], self.cx.elements("CPACK_EXTERNAL_BUILT_PACKAGES")].concat())
    }

    /// An object from the variables whose names start with `lead`.
    fn object(&self, lead: &[u8], name: &Value, members: &Members) -> Json {
        let member = |&(member, end, form): &(&str, &str, Form)| {
            let value = self.cx.value(cat!(lead, end));
            let value = match form {
                Form::Optional if value.is_empty() => return None,
                Form::Title if value.is_empty() => name.to_string().into(),
                Form::Text | Form::Optional | Form::Title => value.to_string().into(),
                Form::Truth => (!text::is_off(&value)).into(),
                Form::List => array(&value.elements().collect::<Vec<_>>()),
            };
            Some((member.to_owned(), value))
        };
        members.iter().filter_map(member).collect::<Map<_, _>>().into()
    }

    /// An object for each name, from the variables `CPACK_<kind>_<NAME>_*`.
    fn objects(&self, kind: &str, names: &OrderedSet<Value>, members: &Members) -> Json {
        let describe = |name: &Value| {
            let mut object = self.object(&cat!("CPACK_", kind, "_", name.upper(), "_"), name, members);
            object["name"] = name.to_string().into();
            (name.to_string(), object)
        };
        names.iter().map(describe).collect::<Map<_, _>>().into()
    }

    fn description(&self) -> Json {
        let setting = |component: &Value, name: &str| self.component_setting(component, name).unwrap_or_default();
        let parent = |group: &Value| setting(&cat!("GROUP_", group), "PARENT_GROUP");
        let (mut projects, mut components, mut types) = (Vec::new(), Vec::new(), OrderedSet::default());
        for [directory, name, selection, below] in self.cx.elements("CPACK_INSTALL_CMAKE_PROJECTS").as_chunks().0 {
            let own = self.components_of(selection);
            let own_types = match own.is_empty() {
                true => Vec::new(),
                false => self.cx.elements(cat!("CPACK_", selection.upper(), "_INSTALL_TYPES")),
            };
            projects.push(json!({
                "projectName": name.to_string(), "component": selection.to_string(), "directory": directory.to_string(),
                "subDirectory": below.to_string(), "components": array(&own), "installationTypes": array(&own_types),
            }));
            components.extend(own);
            types.extend(own_types);
        }
        let components = closure(components, |name| setting(name, "DEPENDS"));
        let groups = closure(components.iter().filter_map(|name| self.component_setting(name, "GROUP")), parent);
        components.iter().for_each(|name| types.extend(setting(name, "INSTALL_TYPES").elements()));

        let mut root = self.object(b"CPACK_", Value::empty(), ROOT);
        if root["setDestdir"] == true {
            root["packagingInstallPrefix"] = self.cx.value("CPACK_PACKAGING_INSTALL_PREFIX").to_string().into();
        }
        (root["formatVersionMajor"], root["formatVersionMinor"], root["projects"]) =
            (1.into(), 0.into(), projects.into());
        root["components"] = self.objects("COMPONENT", &components, COMPONENT);
        root["componentGroups"] = self.objects("COMPONENT_GROUP", &groups, GROUP);
        for group in &groups {
            let object = &mut root["componentGroups"][group.to_string()];
            object["components"] = array(components.iter().filter(|name| setting(name, "GROUP") == *group));
            object["subgroups"] = array(groups.iter().filter(|name| parent(name) == *group));
        }
        root["installationTypes"] =
            self.objects("INSTALL_TYPE", &types, &[("displayName", "DISPLAY_NAME", Form::Title)]);
        for (name, index) in types.iter().zip(1..) {
            root["installationTypes"][name.to_string()]["index"] = index.into();
        }
        root
    }
}
