//! The entry of a `find_package` call in `CMakeConfigureLog.yaml`.

use interpreter::prelude::*;

use super::request::{Request, RequiredBy};
use crate::find::events::{Event, SETTINGS};
use crate::find::locations::Origin;

/// What a search has looked at.
#[derive(Default)]
pub struct Trail {
    /// Each file that was passed over, with the objection if it exists.
    pub rejected: Vec<(Value, Option<Value>)>,
    /// The configuration file that was loaded.
    pub chosen: Option<Value>,
    /// The Find module that was run.
    pub module: Option<Value>,
    pub looked_for_configs: bool,
}

const PACKAGE_SETTINGS: [(&str, Origin); 3] = [
    ("CMAKE_FIND_USE_PACKAGE_ROOT_PATH", Origin::PackageRoot),
    ("CMAKE_FIND_USE_CMAKE_PACKAGE_REGISTRY", Origin::UserRegistry),
    ("CMAKE_FIND_USE_SYSTEM_PACKAGE_REGISTRY", Origin::SystemRegistry),
];

fn is_specification(file: &[u8]) -> bool {
    file.ends_with(b".cps")
}

fn place(event: &mut Event, file: &Value, is_module: bool) {
    event.string("path", file);
    event.string(
        "mode",
        if is_module {
            "module"
        } else if is_specification(file) {
            "cps"
        } else {
            "config"
        },
    );
}

pub fn record(cx: &mut Context, request: &Request) {
    let (trail, mut event) = (request.trail.take(), Event::default());
    event.string("name", &request.name);
    event.mappings("components", &request.components, |event, (name, required)| {
        event.string("name", name);
        event.flag("required", *required == Some(true));
        event.flag("found", cx.is_on(cat!(request.name, "_", name, "_FOUND")));
    });
    let files = if trail.looked_for_configs { request.file_names() } else { Vec::new() };
    event.mappings("configs", files, |event, file| {
        event.string("filename", &file);
        event.string("kind", if is_specification(&file) { "cps" } else { "cmake" });
    });
    event.mapping("version_request", |event| version_request(event, request));
    event.mapping("settings", |event| settings(event, cx, request, trail.looked_for_configs));
    let module_failed = !cx.is_true(request.variable("FOUND"));
    event.mappings("candidates", trail.module.iter().filter(|_| module_failed), |event, file| {
        place(event, file, true);
        event.string("reason", "not_found");
        cx.non_empty(request.variable("NOT_FOUND_MESSAGE")).iter().for_each(|why| event.string("message", why));
    });
    event.mappings("candidates", trail.rejected.iter().filter(|_| trail.module.is_none()), |event, (file, why)| {
        place(event, file, false);
        event.string("reason", if why.is_some() { "insufficient_version" } else { "no_exist" });
        why.iter().for_each(|why| event.string("message", why));
    });
    match trail.module.as_ref().filter(|_| !module_failed).or(trail.chosen.as_ref()) {
        Some(file) => event.mapping("found", |event| {
            place(event, file, trail.module.is_some());
            event.string("version", cx.value(request.variable("VERSION")));
        }),
        None => event.word("found", "null"),
    }
    event.finish(cx, "find_package-v1", "PACKAGE", request.uses_modules.then_some("CMAKE_MODULE_PATH"));
}

fn version_request(event: &mut Event, request: &Request) {
    let version = &request.version;
    if !version.text.is_empty() {
        event.string("version", &version.lowest);
        event.string("version_complete", &version.text);
    }
    if let Some((_, included)) = version.highest {
        event.string("min", "INCLUDE");
        event.string("max", if included { "INCLUDE" } else { "EXCLUDE" });
    }
    event.flag("exact", request.exact);
}

fn settings(event: &mut Event, cx: &Context, request: &Request, looked_for_configs: bool) {
    let options = &request.options;
    let required = match request.required {
        None if request.optional => "optional_explicit",
        None => "optional",
        Some(RequiredBy::Keyword) => "required_explicit",
        Some(RequiredBy::PackageVariable) => "required_from_package_variable",
        Some(RequiredBy::FindVariable) => "required_from_find_variable",
    };
    event.string("required", required);
    event.flag("quiet", options.quiet);
    event.flag("global", options.global);
    event.flag("policy_scope", !options.no_policy_scope);
    event.flag("bypass_provider", options.bypass_provider);
    event.strings("hints", &options.hints);
    event.strings("names", if looked_for_configs { request.names() } else { Vec::new() });
    event.strings("search_paths", &options.paths);
    event.strings("path_suffixes", std::iter::once(Value::empty()).chain(&options.path_suffixes));
    options.registry_view.iter().for_each(|view| event.string("registry_view", view));
    event.mapping("paths", |event| {
        event.flag(SETTINGS[0].0, options.switches.uses_defaults());
        event.settings(cx, &options.switches, &[&SETTINGS[1..], &PACKAGE_SETTINGS].concat());
        event.string("CMAKE_FIND_ROOT_PATH_MODE", options.switches.root_mode(cx, "PACKAGE"));
    });
}
