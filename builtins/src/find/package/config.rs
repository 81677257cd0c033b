//! Config mode: finds a package's own configuration file, checks its version and loads it.

use interpreter::prelude::*;

use super::layout::{self, Layouts};
use super::request::{Request, version_variables};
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
    scripts: Vec<Value>,
    specifications: Vec<Value>,
    ignored: Vec<Value>,
    considered: Vec<Candidate>,
    /// For the debug log.
    prefix_groups: Vec<(Value, Vec<Value>)>,
    tried: Vec<Value>,
}

/// Returns whether a configuration file suits. A `tentative` search that finds none reports nothing.
pub fn find(cx: &mut Context, request: &Request, tentative: bool) -> Result<bool> {
    let mut search = Search {
        request,
        scripts: request.script_names(),
        specifications: request.specification_names(),
        ignored: ignored(cx, "IGNORE_PATH"),
        considered: Vec::new(),
        prefix_groups: Vec::new(),
        tried: Vec::new(),
    };
    let chosen = if request.uses_configs { search.run(cx)? } else { None };
    if request.explains && request.uses_configs {
        search.explain(cx, chosen.as_ref());
    }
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
            cx.flow = interpreter::Flow::Stop;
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
    Ok(usable)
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
            let (directory, files) = (source_path(cx, known), [&self.specifications[..], &self.scripts].concat());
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
        let prefixes = self.prefix_groups.iter().flat_map(|(_, prefixes)| prefixes.clone());
        let prefixes = prefixes.filter(|prefix| !unwanted.contains(prefix)).collect();
        let suffixes: Vec<Value> = options.path_suffixes.iter().filter_map(|suffix| clean_suffix(suffix)).collect();
        let (mut layouts, files) =
            (Layouts::new(cx, self.request), [self.scripts.clone(), self.specifications.clone()]);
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
            if self.request.explains {
                self.tried.push(file.clone());
            }
            if !exists || !cx.host.is_file(&file) {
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
        let mut out = Vec::new();
        let mut section = |heading: &[u8], items: &[Value]| {
            put!(
                out,
                heading,
                "\n",
                if items.is_empty() { "  none\n".into() } else { super::request::indented(items) }
            );
        };
        self.prefix_groups.iter().for_each(|(heading, prefixes)| section(heading, prefixes));
        if ROOT_VARIABLES.iter().any(|name| cx.non_empty(name).is_some()) && !self.prefix_groups.is_empty() {
            for (position, name) in ROOT_VARIABLES.iter().enumerate() {
                let lead = if position == 0 { "Prepending the following roots to each prefix:\n" } else { "" };
                section(&cat!(lead, name), &cx.elements(name));
            }
        }
        let name = &self.request.name;
        section(&cat!("find_package considered the following locations for ", name, "'s Config module:"), &self.tried);
        match chosen {
            Some(candidate) => put!(out, "The file was found at\n  ", candidate.file, "\n"),
            None => put!(out, "The file was not found.\n"),
        }
        self.request.account.borrow_mut().extend(out);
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
