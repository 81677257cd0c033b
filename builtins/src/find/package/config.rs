//! Config mode: finds a package's own configuration file, checks its version and loads it.

use interpreter::prelude::*;

use super::event::Trail;
use super::layout::{self, Layouts, PrefixGroup};
use super::request::{Request, indented, version_variables};
use super::{Unwinding, messages, specification, store_directory};
use crate::find::locations::{ROOT_VARIABLES, clean_suffix, ignored, source_path};

/// A configuration file that exists, whether or not it suits.
#[derive(Clone)]
pub struct Candidate {
    pub file: Value,
    /// `None` when the package does not say.
    pub version: Option<Value>,
    /// Why it does not suit.
    pub objection: Option<Value>,
}

struct Search<'a> {
    request: &'a Request,
    ignored: Vec<Value>,
    considered: Vec<Candidate>,
    prefix_groups: Vec<PrefixGroup>,
    rejected: Vec<(Value, Option<Value>)>,
}

/// Returns whether a configuration file suits. A `tentative` search that finds none reports nothing.
pub fn find(cx: &mut Context, request: &Request, tentative: bool) -> Result<bool> {
    let mut search = Search {
        request,
        ignored: ignored(cx, "IGNORE_PATH"),
        considered: Vec::new(),
        prefix_groups: Vec::new(),
        rejected: Vec::new(),
    };
    let chosen = if request.uses_configs { search.run(cx)? } else { None };
    if request.explains && request.uses_configs {
        search.explain(cx, chosen.as_ref());
    }
    request.trail.replace(Trail {
        rejected: search.rejected,
        chosen: chosen.as_ref().map(|candidate| candidate.file.clone()),
        module: None,
        looked_for_configs: request.uses_configs,
    });
    if chosen.is_none() && tentative {
        return Ok(false);
    }
    let loaded = match &chosen {
        Some(candidate) => load(cx, request, candidate),
        None => {
            messages::report_missing(cx, request, &search.considered);
            Ok(false)
        }
    };
    let found = matches!(loaded, Ok(true));
    cx.set(request.variable("FOUND"), text::digit(found));
    let config = cx.symbol(request.variable("CONFIG"));
    cx.assign(config, chosen.as_ref().filter(|_| found).map(|candidate| candidate.file.clone()));
    let considered = search.considered.iter();
    cx.set(request.variable("CONSIDERED_CONFIGS"), list::join(considered.clone().map(|candidate| &candidate.file)));
    cx.set(request.variable("CONSIDERED_VERSIONS"), list::join(considered.map(Candidate::version_text)));
    match loaded? {
        false if request.required.is_some() => {
            // The package that has asked for this one adds its own error.
            if !request.is_requirement {
                cx.flow = interpreter::Flow::Stop;
            }
            Err(Error::REPORTED)
        }
        _ => Ok(chosen.is_some()),
    }
}

/// Returns whether the package declares itself usable.
fn load(cx: &mut Context, request: &Request, candidate: &Candidate) -> Result<bool> {
    let [found, excuse, version] = ["FOUND", "NOT_FOUND_MESSAGE", "VERSION"].map(|name| request.variable(name));
    if !cx.is_on(&found) {
        cx.unset(&found);
    }
    cx.unset(&excuse);
    for (name, value) in version_variables(&version, &candidate.version.clone().unwrap_or_default()) {
        if value.is_empty() { cx.unset(name) } else { cx.set(name, value) }
    }
    if candidate.file.ends_with(b".cps") {
        return specification::load(cx, request, &candidate.file).map(|()| true);
    }
    cx.include_file(&candidate.file, !request.options.no_policy_scope)?;
    let unwound = std::mem::take(&mut cx.state::<Unwinding>().0);
    let usable = !unwound && cx.get(&found).is_none_or(|value| text::is_on(value));
    if !usable {
        messages::report_refusal(cx, request, &candidate.file);
    }
    let wanted = request.components.iter().filter(|_| usable && request.is_requirement);
    let targets = wanted.map(|(component, _)| cat!(request.name, "::", component));
    let missing: Vec<Value> = targets.filter(|name| cx.model.find_target(cx.directory_id, name).is_none()).collect();
    if !missing.is_empty() {
        messages::report_missing_targets(cx, request, &candidate.file, &missing);
    }
    Ok(usable && missing.is_empty())
}

impl Candidate {
    pub fn version_text(&self) -> Value {
        self.version.clone().unwrap_or("unknown".into())
    }
}

impl Search<'_> {
    fn run(&mut self, cx: &mut Context) -> Result<Option<Candidate>> {
        let variable = self.request.variable("DIR");
        if let Some(known) = cx.get(&variable).filter(|directory| !text::is_off(directory)) {
            let (directory, files) = (source_path(cx, known), self.request.file_names());
            if let Some(candidate) = self.look_in(cx, &directory, &files)? {
                return Ok(Some(candidate));
            }
        }
        let chosen = self.look_everywhere(cx)?;
        let directory = chosen.as_ref().map(|candidate| path::parent(&candidate.file).into());
        store_directory(cx, self.request, directory.unwrap_or_else(|| cat!(variable, "-NOTFOUND")));
        Ok(chosen)
    }

    fn look_everywhere(&mut self, cx: &mut Context) -> Result<Option<Candidate>> {
        let options = &self.request.options;
        self.prefix_groups = layout::prefix_groups(cx, self.request);
        let unwanted = [ignored(cx, "IGNORE_PREFIX_PATH"), self.ignored.clone()].concat();
        let prefixes = self.prefix_groups.iter().flat_map(|group| group.prefixes.clone());
        let prefixes = prefixes.filter(|prefix| !unwanted.contains(prefix)).collect();
        let suffixes: Vec<Value> = options.path_suffixes.iter().filter_map(|suffix| clean_suffix(suffix)).collect();
        let mut layouts = Layouts::new(cx, self.request);
        let files: [Vec<Value>; 2] =
            self.request.file_names().into_iter().partition::<Vec<_>, _>(|name| name.ends_with(b".cmake")).into();
        for prefix in options.switches.reroot(cx, "PACKAGE", prefixes) {
            if unwanted.contains(&prefix) || !cx.host.is_directory(&prefix) {
                continue;
            }
            for (directory, for_specifications) in layouts.below(cx, &prefix) {
                let deeper = suffixes.iter().map(|suffix| path::join(&directory, suffix));
                for directory in std::iter::once(directory.clone()).chain(deeper) {
                    if let Some(candidate) = self.look_in(cx, &directory, &files[usize::from(for_specifications)])? {
                        return Ok(Some(candidate));
                    }
                }
            }
        }
        Ok(None)
    }

    fn look_in(&mut self, cx: &mut Context, directory: &Value, files: &[Value]) -> Result<Option<Candidate>> {
        if self.ignored.contains(directory) {
            return Ok(None);
        }
        let exists = cx.host.is_directory(directory);
        for file in files.iter().map(|name| path::join(directory, name)) {
            if !exists || !cx.host.is_file(&file) {
                self.rejected.push((file, None));
                continue;
            }
            let mut candidate = self.examine(cx, file)?;
            self.considered.push(candidate.clone());
            if candidate.objection.is_none() {
                if cx.is_on("CMAKE_FIND_PACKAGE_RESOLVE_SYMLINKS") {
                    candidate.file = cx.host.canonicalize(&candidate.file).unwrap_or(candidate.file);
                }
                return Ok(Some(candidate));
            }
            self.rejected.push((candidate.file, candidate.objection));
        }
        Ok(None)
    }

    fn examine(&self, cx: &mut Context, file: Value) -> Result<Candidate> {
        let request = self.request;
        let Some(stem) = file.strip_suffix(b".cmake") else { return Ok(specification::examine(cx, request, file)) };
        let version_files = ["-version.cmake", "Version.cmake"].map(|ending| cat!(stem, ending));
        let (version, suits) = match version_files.iter().find(|file| cx.host.is_file(file)) {
            Some(version_file) => cx.scoped(|cx| ask_version_file(cx, request, version_file))?,
            None => (None, request.version.text.is_empty()),
        };
        let objection = (!suits).then(|| "The version found is not compatible with the version requested.".into());
        Ok(Candidate { file, version, objection })
    }

    fn explain(&self, cx: &Context, chosen: Option<&Candidate>) {
        let mut out = self.request.account.borrow_mut();
        let tried = indented(self.rejected.iter().map(|(file, _)| file).chain(chosen.map(|candidate| &candidate.file)));
        if self.prefix_groups.is_empty() {
            return put!(*out, tried);
        }
        let none = |is_empty: bool| if is_empty { "  none\n" } else { "" };
        for group in &self.prefix_groups {
            put!(*out, group.heading, "\n", indented(&group.prefixes), none(group.origin_is_empty));
        }
        if ROOT_VARIABLES.iter().any(|name| cx.non_empty(name).is_some()) {
            put!(*out, "Prepending the following roots to each prefix:\n");
            for name in ROOT_VARIABLES {
                put!(*out, name, "\n", indented(cx.elements(name)), none(cx.non_empty(name).is_none()));
            }
        }
        put!(
            *out,
            "find_package considered the following locations for ",
            self.request.name,
            "'s Config module:\n",
            tried
        );
        match chosen {
            Some(candidate) => put!(*out, "The file was found at\n  ", candidate.file, "\n"),
            None => put!(*out, "The file was not found.\n"),
        }
    }
}

/// The version that the file states, and whether it suits the request.
fn ask_version_file(cx: &mut Context, request: &Request, file: &Value) -> Result<(Option<Value>, bool)> {
    for answer in ["", "_UNSUITABLE", "_COMPATIBLE", "_EXACT"] {
        cx.unset(cat!("PACKAGE_VERSION", answer));
    }
    cx.set("PACKAGE_FIND_NAME", &request.name);
    request.version.variables(b"PACKAGE_FIND_VERSION").into_iter().for_each(|(name, value)| cx.set(name, value));
    cx.include_file(file, true)?;
    let matches = request.version.text.is_empty()
        || cx.is_on("PACKAGE_VERSION_EXACT")
        || (!request.exact && cx.is_on("PACKAGE_VERSION_COMPATIBLE"));
    Ok((cx.non_empty("PACKAGE_VERSION"), matches && !cx.is_on("PACKAGE_VERSION_UNSUITABLE")))
}
