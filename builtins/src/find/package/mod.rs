//! `find_package`: chooses between a provider, a Find module and a package's own configuration file.

mod config;
mod event;
mod layout;
mod messages;
mod request;
mod specification;

use interpreter::prelude::*;
use model::{CacheType, Policy, TargetId};

use super::locations::{environment_list, full_path};
use super::{Debugging, InDebuggedPackage, debugs_all, events, log};
use crate::Module;
use request::{FindPackage, Request};

pub const COMMAND: Builtin = Builtin::declared::<FindPackage>("find_package", find);

const DEEPEST_NESTING: usize = 500;

/// What `cmake_language(SET_DEPENDENCY_PROVIDER)` has set.
#[derive(Default)]
pub struct DependencyProvider {
    pub command: Value,
    pub methods: Vec<Value>,
    /// Only while the first `project()` runs its top-level includes.
    pub may_change: bool,
}

impl DependencyProvider {
    /// The command that handles a method such as `FIND_PACKAGE`.
    pub fn of(cx: &mut Context, method: &str) -> Option<Value> {
        let provider = cx.state::<DependencyProvider>();
        provider.methods.iter().any(|own| own == method).then(|| provider.command.clone())
    }
}

/// One search for a package that `--debug-find-pkg` names.
pub struct Search {
    pub origin: model::Backtrace,
    pub module: Option<Value>,
    /// Each file that was passed over, with the objection if it exists.
    pub rejected: Vec<(Value, Option<Value>)>,
    pub chosen: Option<Value>,
    pub is_found: bool,
}

#[derive(Default)]
pub struct Searched(pub Vec<Search>);

/// The `<name>_ROOT` prefixes of each search in progress, outermost first.
#[derive(Default)]
struct Searches(Vec<Vec<Value>>);

/// Set while a failed `UNWIND_INCLUDE` search makes the files of the enclosing package return.
#[derive(Default)]
pub struct Unwinding(pub bool);

impl Unwinding {
    /// Nothing more may be loaded on the way out.
    pub fn refuse(cx: &mut Context) -> Result {
        if cx.state::<Unwinding>().0 { Err(Error::usage("called while already in an UNWIND state")) } else { Ok(()) }
    }
}

/// The `<name>_ROOT` prefixes in force, innermost package first.
pub(super) fn roots(cx: &mut Context) -> Vec<Value> {
    cx.state::<Searches>().0.iter().rev().flatten().cloned().collect()
}

/// The same for each search that has some.
pub(super) fn roots_by_search(cx: &mut Context) -> Vec<Vec<Value>> {
    cx.state::<Searches>().0.iter().rev().filter(|roots| !roots.is_empty()).cloned().collect()
}

/// The global property with which `FetchContent_Declare(OVERRIDE_FIND_PACKAGE)` claims a package.
pub fn override_property(name: &Value) -> Value {
    cat!("_FetchContent_", name.lower(), "_override_find_package")
}

fn find(cx: &mut Context, arguments: &[Value]) -> Result {
    let request = Request::new(cx, arguments)?;
    carry_out(cx, request)
}

fn carry_out(cx: &mut Context, mut request: Request) -> Result {
    let depth = cx.state::<Searches>().0.len();
    Unwinding::refuse(cx)?;
    if request.options.unwind_include && depth == 0 {
        return Err(Error::usage("called with UNWIND_INCLUDE in an invalid context"));
    } else if depth == DEEPEST_NESTING {
        return Err(Error::usage(cat!("maximum nesting depth of ", DEEPEST_NESTING, " exceeded.")));
    }
    if request.is_disabled(cx)? {
        return Ok(());
    }
    let first_target = cx.model.targets.len();
    let is_named = cx.state::<Debugging>().packages.contains(&request.name);
    let debugged_before = std::mem::replace(&mut cx.state::<InDebuggedPackage>().0, is_named);
    request.explains = debugs_all(cx);
    let was_found = ["FOUND", "DIR"].iter().find_map(|name| cx.get(request.variable(name)));
    let was_found = was_found.map(|value| !text::is_off(value));

    let outcome =
        ask_provider(cx, &request).and_then(|provided| if provided { Ok(()) } else { search(cx, &mut request) });

    cx.state::<InDebuggedPackage>().0 = debugged_before;
    if !request.account.get_mut().is_empty() {
        log(cx, request.account.take());
    }
    if request.options.global || cx.is_on("CMAKE_FIND_PACKAGE_TARGETS_GLOBAL") {
        promote_targets(cx, first_target);
    }
    let found = record_outcome(cx, &request);
    let trail = request.trail.get_mut();
    let is_news = trail.looked_for_configs && was_found != Some(trail.chosen.is_some());
    if is_named {
        let (module, rejected, chosen) = (trail.module.clone(), trail.rejected.clone(), trail.chosen.clone());
        let search = Search { origin: cx.backtrace(), module, rejected, chosen, is_found: found };
        cx.state::<Searched>().0.push(search);
    }
    if request.explains || (is_news && events::logs_changes(cx)) {
        event::record(cx, &request);
    }
    crate::project::note_package(cx, &request.name, first_target);
    cx.state::<Unwinding>().0 = request.options.unwind_include && !found;
    outcome
}

fn ask_provider(cx: &mut Context, request: &Request) -> Result<bool> {
    let provider = DependencyProvider::of(cx, "FIND_PACKAGE").filter(|_| !request.options.bypass_provider);
    let Some(provider) = provider else { return Ok(false) };
    cx.call(provider, &[&["FIND_PACKAGE".into()], &request.arguments[..]].concat())?;
    Ok(cx.is_on(request.variable("FOUND")))
}

fn search(cx: &mut Context, request: &mut Request) -> Result {
    let roots = root_prefixes(cx, &request.name);
    cx.state::<Searches>().0.push(roots);
    // Every generated configuration file sets this, and the one that is asking may still need its own.
    let prefix = cx.symbol("PACKAGE_PREFIX_DIR");
    let own_prefix = cx.get_symbol(prefix).cloned();
    let outcome = with_variables(cx, request.interface_variables(cx), |cx| {
        follow_redirection(cx, request)?;
        if !request.uses_modules {
            return config::find(cx, request, false).map(drop);
        }
        let prefers_config = request.uses_configs && cx.is_on("CMAKE_FIND_PACKAGE_PREFER_CONFIG");
        if (prefers_config && config::find(cx, request, true)?) || run_module(cx, request)? {
            return Ok(());
        }
        if request.uses_configs && cx.is_on("CMAKE_FIND_PACKAGE_WARN_NO_MODULE") {
            messages::warn_of_no_module(cx, request);
        }
        config::find(cx, request, false).map(drop)
    });
    cx.assign(prefix, own_prefix);
    cx.state::<Searches>().0.pop();
    outcome
}

/// Runs `body` with variables set, and gives them their earlier values afterwards.
pub fn with_variables<T>(cx: &mut Context, variables: Vec<(Value, Value)>, body: impl FnOnce(&mut Context) -> T) -> T {
    let mut earlier = Vec::with_capacity(variables.len());
    for (name, value) in variables {
        let name = cx.symbol(name);
        earlier.push((name, cx.get_symbol(name).cloned()));
        cx.assign(name, Some(value));
    }
    let result = body(cx);
    earlier.into_iter().rev().for_each(|(name, value)| cx.assign(name, value));
    result
}

fn root_prefixes(cx: &mut Context, name: &Value) -> Vec<Value> {
    let (mut from_variables, mut from_environment) = (Vec::new(), Vec::new());
    let (exact, upper) = (cat!(name, "_ROOT"), cat!(name.upper(), "_ROOT"));
    for (variable, policy) in [(&exact, 74), (&upper, 144)] {
        let is_new = |value: &Value, plain: Option<&Value>| !value.is_empty() && (policy == 74 || plain != Some(value));
        let values = [
            ("CMake", cx.get(variable).filter(|value| is_new(value, cx.get(&exact))).cloned()),
            ("Environment", cx.env(variable).filter(|value| is_new(value, cx.env(&exact))).cloned()),
        ];
        if cx.policies().is_new(policy) {
            let here = cx.host.current_directory();
            from_variables.extend(cx.elements(variable).iter().map(|root| full_path(cx, root, &here)));
            from_environment.extend(environment_list(cx, variable));
            continue;
        }
        if cx.policies().is_unset(policy) && values.iter().any(|(_, value)| value.is_some()) {
            messages::warn_of_ignored_root(cx, Policy(policy), variable, values);
        }
        break;
    }
    [from_variables, from_environment].concat()
}

/// Sends the search to `CMAKE_FIND_PACKAGE_REDIRECTS_DIR` when `FetchContent` provides the package.
fn follow_redirection(cx: &mut Context, request: &mut Request) -> Result {
    let Some(folder) = cx.non_empty("CMAKE_FIND_PACKAGE_REDIRECTS_DIR") else { return Ok(()) };
    for name in request.names() {
        if cx.model.properties.is_on(override_property(&name)) {
            cx.call("FetchContent_MakeAvailable", std::slice::from_ref(&name))?;
        }
        let files = [cat!(name.lower(), "-config.cmake"), cat!(name, "Config.cmake")];
        if files.iter().any(|file| cx.host.exists(&path::join(&folder, file))) {
            (request.uses_modules, request.uses_configs, request.options.names) = (false, true, vec![name]);
            request.options.configs.clear();
            store_directory(cx, request, folder);
            break;
        }
    }
    Ok(())
}

fn store_directory(cx: &mut Context, request: &Request, directory: Value) {
    let help = cat!("The directory containing a CMake configuration file for ", request.name, ".");
    let variable = request.variable("DIR");
    cx.force_cache(&variable, &directory, CacheType::Path, help);
    if cx.get_normal(&variable).is_some() {
        cx.set(variable, directory);
    }
}

/// Runs `Find<name>.cmake`, and returns whether there is one.
fn run_module(cx: &mut Context, request: &Request) -> Result<bool> {
    let name = cat!("Find", request.name);
    let mut candidates: Vec<Value> =
        cx.elements("CMAKE_MODULE_PATH").iter().map(|folder| cat!(path::tidy(folder), "/", name, ".cmake")).collect();
    let own = candidates.iter().position(|file| cx.host.is_file(file));
    // A bundled module gets the bundled modules that it was written against.
    let bundled = if own.is_none() || Module::is_running(cx) { Module::bundled(cx, &name) } else { None };
    candidates.truncate(own.map_or(candidates.len(), |at| at + 1));
    let file = if bundled.is_some() { Some(Module::path(cx, &name)) } else { own.and_then(|_| candidates.pop()) };
    if request.explains {
        candidates.extend(bundled.is_none().then(|| Module::path(cx, &name)));
        request.account.borrow_mut().extend(&*messages::module_search(&name, &candidates, file.as_ref()));
    }
    let Some(file) = file else { return Ok(false) };
    request.trail.borrow_mut().module = Some(file.clone());
    let (marker, policy_scope) = (request.variable("FIND_MODULE"), !request.options.no_policy_scope);
    cx.set(&marker, "1");
    let outcome = match bundled {
        Some(module) => module.run(cx, &name, policy_scope),
        None => cx.include_file(&path::absolute(&file, &cx.host.current_directory()), policy_scope),
    };
    cx.unset(&marker);
    let found = request.variable("FOUND");
    if request.explains && cx.get(&found).is_some() && !cx.is_true(&found) {
        put!(*request.account.borrow_mut(), "The module is considered not found due to ", found, " being FALSE.");
    }
    outcome.map(|()| true)
}

/// Lets every directory see the imported targets that were made since there were `first` targets.
fn promote_targets(cx: &mut Context, first: usize) {
    let is_new = |id: &TargetId| id.index() >= first;
    let local = &mut cx.directory_mut().local_targets;
    let promoted: Vec<_> = local.iter().filter(|(_, id)| is_new(id)).map(|(name, id)| (name.clone(), *id)).collect();
    local.retain(|_, id| !is_new(id));
    for (name, id) in promoted {
        cx.model[id].global = true;
        cx.model.target_names.insert(name, id);
    }
}

/// Keeps the global properties that `FeatureSummary` reads, and returns whether the package was found.
fn record_outcome(cx: &mut Context, request: &Request) -> bool {
    let name = &request.name;
    let found = cx.is_on(request.variable("FOUND")) || cx.is_on(cat!(name.upper(), "_FOUND"));
    let properties = &mut cx.model.properties;
    for (property, belongs) in [("PACKAGES_FOUND", found), ("PACKAGES_NOT_FOUND", !found)] {
        let others = properties.value(property).elements().filter(|other| other != name);
        let names = list::join(others.chain(belongs.then(|| name.clone())));
        properties.set(property, names);
    }
    let property = |fact: &str| cat!("_CMAKE_", name, "_", fact);
    properties.set(property("TRANSITIVE_DEPENDENCY"), "FALSE");
    properties.set(property("QUIET"), text::boolean(request.options.quiet));
    properties.set(property("REQUIRED_VERSION"), request.version_constraint());
    if request.required.is_some() {
        properties.set(property("TYPE"), "REQUIRED");
    }
    found
}
