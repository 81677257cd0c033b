//! Packages that describe themselves in the JSON of the Common Package Specification.

use interpreter::prelude::*;
use model::{Location, TargetId};
use serde_json::Value as Json;

use super::config::Candidate;
use super::request::Request;

const TYPES: [(&str, &str); 5] = [
    ("dylib", "SHARED"),
    ("archive", "STATIC"),
    ("module", "MODULE"),
    ("interface", "INTERFACE"),
    ("symbolic", "INTERFACE"),
];
const LANGUAGES: [(&str, &str); 6] =
    [("c", "C"), ("cpp", "CXX"), ("c++", "CXX"), ("cuda", "CUDA"), ("hip", "HIP"), ("fortran", "Fortran")];

/// One file of a package.
struct Description {
    file: Value,
    json: Json,
}

fn text_of(json: &Json) -> Option<Value> {
    json.as_str().map(Value::new)
}

fn is_no_text(json: &Json) -> bool {
    !json.is_null() && !json.is_string()
}

fn texts(json: &Json) -> Vec<Value> {
    json.as_array().into_iter().flatten().filter_map(text_of).collect()
}

fn members(json: &Json) -> impl Iterator<Item = (&String, &Json)> {
    json.as_object().into_iter().flatten()
}

fn language(name: &[u8]) -> Option<&'static str> {
    LANGUAGES.iter().find(|(known, _)| name.eq_ignore_ascii_case(known.as_bytes())).map(|&(_, language)| language)
}

impl Description {
    fn read(cx: &Context, file: Value) -> Option<Description> {
        let json: Json = serde_json::from_slice(text::without_mark(&cx.host.read(&file).ok()?)).ok()?;
        json["name"].is_string().then_some(Description { file, json })
    }

    /// What `@prefix@` stands for.
    fn prefix(&self, cx: &Context) -> Option<Value> {
        if let Some(prefix) = text_of(&self.json["prefix"]) {
            return Some(prefix).filter(|prefix| path::is_absolute(prefix));
        }
        let below = path::tidy(self.json["cps_path"].as_str()?.strip_prefix("@prefix@")?.as_bytes());
        let folder = Value::new(path::parent(&self.file));
        let spellings = [Some(folder.clone()), cx.host.canonicalize(&folder).ok()];
        spellings.into_iter().flatten().find_map(|folder| Some(Value::new(folder.strip_suffix(&below[..])?)))
    }

    /// The files beside this one that add components, and those that add a configuration.
    fn companions(&self, cx: &Context) -> (Vec<Description>, Vec<Description>) {
        let (folder, stem) = (path::parent(&self.file), path::stem(&self.file));
        let mut names: Vec<Value> =
            cx.host.list(folder).unwrap_or_default().into_iter().map(|entry| entry.name).collect();
        names.retain(|name| {
            name.ends_with(b".cps") && matches!(name.strip_prefix(stem), Some([b'-' | b':' | b'@', ..]))
        });
        names.sort();
        let files = names.iter().filter_map(|name| Description::read(cx, path::join(folder, name)));
        files
            .filter(|other| other.json["name"] == self.json["name"])
            .partition(|other| !path::name(&other.file).contains(&b'@'))
    }

    fn provides(&self, component: &Value) -> bool {
        self.json["components"].get(component.keyword()).is_some()
    }

    fn version_objection(&self, request: &Request) -> Option<Value> {
        let wanted = Some(&request.version).filter(|wanted| !wanted.text.is_empty())?;
        let Some(version) = text_of(&self.json["version"]) else {
            return Some("A version was requested, but the package does not specify a version.".into());
        };
        let oldest = text_of(&self.json["compat_version"]);
        let to_request = text::compare_versions(&version, &wanted.lowest);
        let below_limit = wanted.highest.as_ref().is_none_or(|(highest, included)| {
            let order = text::compare_versions(&version, highest);
            order.is_lt() || (order.is_eq() && *included)
        });
        let suits = match &oldest {
            _ if self.json["version_schema"].as_str().is_some_and(|schema| schema != "simple") => {
                version == wanted.lowest
            }
            Some(oldest) if !request.exact => {
                to_request.is_ge() && text::compare_versions(oldest, &wanted.lowest).is_le() && below_limit
            }
            _ => to_request.is_eq(),
        };
        let remark = oldest.map(|oldest| cat!(" (compatibility version \"", oldest, "\")")).unwrap_or_default();
        (!suits).then(|| cat!("Version \"", version, "\"", remark, " is not compatible with the version requested."))
    }
}

pub fn examine(cx: &Context, request: &Request, file: Value) -> Candidate {
    let is_known =
        |root: &Description| root.json["cps_version"].as_str().is_some_and(|version| version.starts_with("0."));
    let Some(root) = Description::read(cx, file.clone()).filter(|root| is_known(root) && root.prefix(cx).is_some())
    else {
        return Candidate {
            file,
            version: None,
            objection: Some("The package description file could not be read.".into()),
        };
    };
    let (name, (appendices, _)) = (text_of(&root.json["name"]).unwrap_or_default(), root.companions(cx));
    let is_missing =
        |component: &&Value| !root.provides(component) && !appendices.iter().any(|other| other.provides(component));
    let required = request.components.iter().filter(|(_, required)| *required == Some(true)).map(|(name, _)| name);
    let missing: Vec<&Value> = required.filter(is_missing).collect();
    let objection = if !request.names().contains(&name) {
        Some(cat!("The file describes the package \"", name, "\", which is not the requested package."))
    } else {
        let lead = if missing.len() == 1 { "Required component was" } else { "Required components were" };
        let lacking = (!missing.is_empty()).then(|| cat!(lead, " not found: ", list::join_with(missing, ", "), "."));
        root.version_objection(request).or(lacking)
    };
    Candidate { file, version: text_of(&root.json["version"]), objection }
}

/// Finds what the package needs and defines its targets.
pub fn load(cx: &mut Context, request: &Request, file: &Value) -> Result {
    let unreadable = || Error::message(cat!("Cannot read\n  ", file));
    let root = Description::read(cx, file.clone()).ok_or_else(unreadable)?;
    let (prefix, (appendices, configurations)) = (root.prefix(cx).ok_or_else(unreadable)?, root.companions(cx));
    let name = text_of(&root.json["name"]).unwrap_or_default();
    let importer = Importer { name, prefix, root: &root, configurations: &configurations };
    importer.import(cx, request, &root, true)?;
    for appendix in &appendices {
        let mut asked = request.components.iter().filter(|(component, _)| appendix.provides(component)).peekable();
        if asked.peek().is_some() || request.components.is_empty() {
            importer.import(cx, request, appendix, asked.any(|(_, required)| *required == Some(true)))?;
        }
    }
    let defaults = texts(&root.json["default_components"]);
    if !defaults.is_empty() && cx.model.find_target(cx.directory_id, &importer.name).is_none() {
        let target = importer.add_target(cx, &importer.name, "INTERFACE")?;
        let components = list::join(defaults.iter().map(|component| cat!(importer.name, "::", component)));
        cx.model[target].properties.set("INTERFACE_LINK_LIBRARIES", components);
    }
    Ok(())
}

struct Importer<'a> {
    name: Value,
    prefix: Value,
    root: &'a Description,
    configurations: &'a [Description],
}

impl Importer<'_> {
    /// A file that is not `needed` is left out when its own requirements are missing.
    fn import(&self, cx: &mut Context, request: &Request, description: &Description, needed: bool) -> Result {
        cx.directory_mut().inputs.insert(description.file.clone());
        if let Some(missing) = self.within(cx, description, |cx| find_requirements(cx, request, description, needed))? {
            return match needed {
                true if request.is_requirement => Err(Error::REPORTED),
                true => Err(Error::usage(cat!("could not find ", missing, ", required by ", self.name, "."))),
                false => Ok(()),
            };
        }
        self.within(cx, description, |cx| {
            for key in ["license", "default_license"].into_iter().filter(|key| is_no_text(&description.json[key])) {
                cx.warn(cat!("Package attribute \"", key, "\" is not a string."));
            }
            members(&description.json["components"])
                .try_for_each(|(name, component)| self.define(cx, description, name, component))
        })
    }

    /// Makes diagnostics name the file, and the main file above an appendix.
    fn within<T>(&self, cx: &mut Context, description: &Description, body: impl FnOnce(&mut Context) -> T) -> T {
        let place = |description: &Description| Location { file: description.file.clone(), ..Location::default() };
        cx.with_frame(place(self.root), false, |cx| match description.file == self.root.file {
            true => body(cx),
            false => cx.with_frame(place(description), false, body),
        })
    }

    fn add_target(&self, cx: &mut Context, name: &Value, kind: &str) -> Result<TargetId> {
        cx.call("add_library", &[name.clone(), kind.into(), "IMPORTED".into()])?;
        cx.model.find_target(cx.directory_id, name).ok_or(Error::REPORTED)
    }

    fn define(&self, cx: &mut Context, home: &Description, name: &str, component: &Json) -> Result {
        let (full_name, kind) = (cat!(self.name, "::", name), component["type"].as_str().unwrap_or_default());
        if cx.model.find_target(cx.directory_id, &full_name).is_some() {
            return Ok(());
        }
        let Some((_, library)) = TYPES.iter().find(|(known, _)| kind.eq_ignore_ascii_case(known)) else {
            cx.warn(cat!("component \"", full_name, "\" has unknown type \"", kind, "\" and was not imported"));
            return Ok(());
        };
        let target = self.add_target(cx, &full_name, library)?;
        let defaults = [home, self.root].map(|file| [&file.json["default_license"], &file.json["license"]]);
        let licenses = [&component["license"]].into_iter().chain(defaults.into_iter().flatten());
        let facts = [
            ("SPDX_LICENSE", licenses.filter_map(text_of).next().filter(|license| !license.is_empty())),
            ("SYMBOLIC", (kind == "symbolic").then(|| "TRUE".into())),
            (model::FROM_SPECIFICATION, Some("TRUE".into())),
        ];
        facts
            .into_iter()
            .for_each(|(name, value)| value.into_iter().for_each(|value| cx.model[target].properties.set(name, value)));
        self.apply(cx, target, component, None);
        let inline = members(&component["configurations"])
            .map(|(configuration, attributes)| (Value::new(configuration), attributes));
        let apart = self
            .configurations
            .iter()
            .filter_map(|file| Some((text_of(&file.json["configuration"])?, file.json["components"].get(name)?)));
        let mut configurations: Vec<_> = inline.chain(apart).collect();
        let preferred = texts(&self.root.json["configurations"]);
        configurations.sort_by_key(|(name, _)| {
            preferred.iter().position(|other| other.eq_ignore_ascii_case(name)).unwrap_or(usize::MAX)
        });
        for (configuration, attributes) in configurations {
            cx.model[target].properties.append(
                "IMPORTED_CONFIGURATIONS",
                configuration.upper(),
                &model::Backtrace::NONE,
            );
            self.apply(cx, target, attributes, Some(&configuration));
        }
        Ok(())
    }

    fn path(&self, given: &Value) -> Value {
        match given.strip_prefix(b"@prefix@") {
            Some(rest) => cat!(self.prefix, rest),
            None => path::absolute(given, path::parent(&self.root.file)),
        }
    }

    fn apply(&self, cx: &mut Context, target: TargetId, attributes: &Json, configuration: Option<&Value>) {
        let components = |key: &str| -> Vec<Value> {
            let name = |given: &Value| match given.split_once_str(":") {
                Some((package, component)) => {
                    cat!(if package.is_empty() { &self.name[..] } else { package }, "::", component)
                }
                None => given.clone(),
            };
            texts(&attributes[key]).iter().map(name).collect()
        };
        let wrapped =
            |key: &str, how: &'static str| components(key).into_iter().map(move |name| cat!("$<", how, ":", name, ">"));
        let links = components("requires")
            .into_iter()
            .chain(wrapped("compile_requires", "COMPILE_ONLY"))
            .chain(wrapped("link_requires", "LINK_ONLY"));
        let definitions = |json: &Json| -> Vec<Value> {
            members(json)
                .map(|(name, value)| text_of(value).map_or_else(|| name.into(), |value| cat!(name, "=", value)))
                .collect()
        };
        let usage = [
            (
                "INCLUDE_DIRECTORIES",
                by_language(&attributes["includes"], |json| texts(json).iter().map(|given| self.path(given)).collect()),
            ),
            ("COMPILE_DEFINITIONS", by_language(&attributes["definitions"], definitions)),
            (
                "COMPILE_FEATURES",
                texts(&attributes["compile_features"]).iter().filter_map(|feature| standard(feature)).collect(),
            ),
            ("LINK_LIBRARIES", links.chain(texts(&attributes["link_libraries"])).collect()),
        ];
        let is_archive = cx.model[target].kind == model::TargetKind::Static;
        let languages =
            texts(&attributes["link_languages"]).into_iter().filter(|_| is_archive).filter_map(|name| language(&name));
        let mut text = |property: &'static str, key: &str, is_path: bool| {
            if is_no_text(&attributes[key]) {
                let name = &cx.model[target].name;
                cx.warn(format!(
                    "Failed to set property \"{property}\" on target \"{name}\": attribute \"{key}\" is not a string."
                ));
            }
            let given = text_of(&attributes[key]).map(|given| if is_path { self.path(&given) } else { given });
            (property, given.unwrap_or_default())
        };
        let artifacts = [
            text("LOCATION", "location", true),
            text("IMPLIB", "link_location", true),
            text("SONAME", "link_name", false),
            ("LINK_DEPENDENT_LIBRARIES", list::join(components("dyld_requires"))),
            ("LINK_INTERFACE_LANGUAGES", list::join(languages)),
        ];
        let (properties, origin) = (&mut cx.model[target].properties, &model::Backtrace::NONE);
        for (name, entry) in usage.iter().flat_map(|(name, entries)| entries.iter().map(move |entry| (name, entry))) {
            let entry = configuration
                .map_or_else(|| entry.clone(), |configuration| cat!("$<$<CONFIG:", configuration, ">:", entry, ">"));
            properties.append(cat!("INTERFACE_", name), entry, origin);
        }
        let ending = configuration.map(|configuration| cat!("_", configuration.upper())).unwrap_or_default();
        artifacts
            .into_iter()
            .for_each(|(name, value)| properties.append(cat!("IMPORTED_", name, ending), value, origin));
    }
}

/// The entries of an attribute that may be given for each language, those for all languages first.
fn by_language(json: &Json, entries: impl Fn(&Json) -> Vec<Value>) -> Vec<Value> {
    let specific = members(json).filter_map(|(name, own)| Some((language(name.as_bytes())?, entries(own))));
    let specific = specific.flat_map(|(language, own)| {
        own.into_iter().map(move |entry| cat!("$<$<COMPILE_LANGUAGE:", language, ">:", entry, ">"))
    });
    entries(if json.is_object() { &json["*"] } else { json }).into_iter().chain(specific).collect()
}

/// `cxx_std_17` for `c++17`.
fn standard(feature: &[u8]) -> Option<Value> {
    let (name, year) = feature.split_at(feature.iter().position(u8::is_ascii_digit)?);
    Some(cat!(language(name)?.to_lowercase(), "_std_", year))
}

/// Returns the first package that cannot be found.
fn find_requirements(
    cx: &mut Context,
    request: &Request,
    description: &Description,
    needed: bool,
) -> Result<Option<Value>> {
    for (package, requirement) in members(&description.json["requires"]) {
        let (package, components) = (Value::new(package), texts(&requirement["components"]));
        let mut arguments: Vec<Value> =
            [Some(package.clone()), text_of(&requirement["version"])].into_iter().flatten().collect();
        arguments.push("CONFIG".into());
        arguments.push(if needed && request.required.is_some() { "REQUIRED" } else { "OPTIONAL" }.into());
        arguments.extend((request.options.quiet || !needed).then(|| "QUIET".into()));
        for (keyword, values) in [("COMPONENTS", &components), ("HINTS", &texts(&requirement["hints"]))] {
            arguments.extend([keyword.into()].into_iter().chain(values.iter().cloned()));
        }
        let request = Request { is_requirement: true, ..Request::new(cx, &arguments)? };
        let outcome = super::carry_out(cx, request);
        if outcome.as_ref().is_err_and(|error| error.text().is_some()) {
            return outcome.map(|()| None);
        } else if !cx.is_on(cat!(package, "_FOUND")) {
            return Ok(Some(package));
        }
    }
    Ok(None)
}
