//! The search for one file, directory, library or program, and the cache entry that remembers it.

mod account;

use interpreter::host::Permission;
use interpreter::prelude::*;
use model::{CacheType, Category, Policy};

use super::locations::{ItemDirectories, Switches, environment_list};
use super::{Debugging, check_registry_view, debugs_all, events, library, package};
use account::Trail;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    File,
    Path,
    Library,
    Program,
}

impl Kind {
    fn mode(self) -> &'static str {
        ["file", "path", "library", "program"][self as usize]
    }

    /// The middle of the names of the variables that steer the search.
    fn subject(self) -> &'static str {
        ["INCLUDE", "INCLUDE", "LIBRARY", "PROGRAM"][self as usize]
    }
}

/// Searches for a file, the directory that holds one, a library or a program, and caches the result in a variable.
#[derive(Arguments)]
pub struct FindItem {
    #[positional]
    variable: Value,
    /// Names; in the short form, one name and then directories.
    #[positional]
    leading: Vec<Value>,
    names: Vec<Value>,
    names_per_dir: bool,
    hints: Vec<Value>,
    paths: Vec<Value>,
    path_suffixes: Vec<Value>,
    registry_view: Option<Value>,
    validator: Option<Value>,
    doc: Option<Value>,
    no_cache: bool,
    required: bool,
    optional: bool,
    #[keywords]
    switches: Switches,
    #[unparsed]
    _ignored: Vec<Value>,
}

const LONG_FORM: [&str; 7] = ["NAMES", "NAMES_PER_DIR", "HINTS", "PATHS", "PATH_SUFFIXES", "REQUIRED", "OPTIONAL"];

pub fn find(cx: &mut Context, kind: Kind, arguments: &[Value]) -> Result {
    if arguments.len() < 2 {
        return Err(Error::wrong_count());
    }
    let (arguments, doc) = expand_environment(cx, arguments);
    let mut item = FindItem::parse(&arguments)?;
    item.doc = doc;
    if item.leading.len() > 1 && !arguments.iter().any(|word| LONG_FORM.contains(&word.keyword())) {
        item.paths = item.leading.split_off(1);
    }
    item.names.splice(0..0, std::mem::take(&mut item.leading));
    item.check(cx)?;
    let explains = debugs_all(cx) || cx.state::<Debugging>().variables.contains(&item.variable);
    match cx.get(&item.variable).filter(|value| !text::is_not_found(value)).cloned() {
        Some(known) => {
            if explains {
                item.names.clear();
                item.explain(cx, kind, &Trail::default(), Some(&known));
                item.record(cx, kind, &Trail::default(), Some(&known));
            }
            item.keep(cx, kind, known);
        }
        None => item.search_and_store(cx, kind, explains)?,
    }
    Ok(())
}

/// Every program that `find_program` would accept with these arguments, in the order of its search.
pub fn every_program(cx: &mut Context, arguments: &[Value]) -> Result<Vec<Value>> {
    let item = FindItem::parse(arguments)?;
    let mut directories = item.directories(cx, Kind::Program);
    directories.retain(|directory| cx.host.is_directory(directory));
    let files = directories.iter().flat_map(|directory| item.names.iter().map(|name| path::join(directory, name)));
    Ok(files.filter(|file| cx.host.is_file(file) && cx.host.permits(file, Permission::Execute)).collect())
}

/// Replaces each `ENV name` by the directories it lists, and takes out `DOC text`, which ends no list.
fn expand_environment(cx: &Context, arguments: &[Value]) -> (Vec<Value>, Option<Value>) {
    let (mut expanded, mut doc, mut words) = (Vec::with_capacity(arguments.len()), None, arguments.iter());
    while let Some(word) = words.next() {
        match word.keyword() {
            "ENV" => expanded.extend(words.next().into_iter().flat_map(|name| environment_list(cx, name))),
            "DOC" => doc = words.next().cloned(),
            _ => expanded.push(word.clone()),
        }
    }
    (expanded, doc)
}

impl FindItem {
    fn check(&self, cx: &Context) -> Result {
        check_registry_view(self.registry_view.as_ref())?;
        if self.required && self.optional {
            return Err(Error::usage("cannot be both REQUIRED and OPTIONAL"));
        }
        match &self.validator {
            Some(name) if name.is_empty() => Err(Error::usage("missing required argument for VALIDATOR")),
            Some(name) if !cx.has_command(name) => {
                Err(Error::usage(cat!("command specified for VALIDATOR is undefined: ", name, ".")))
            }
            Some(name) if !cx.is_function(name) => {
                Err(Error::usage(cat!("command specified for VALIDATOR is not a function: ", name, ".")))
            }
            _ => Ok(()),
        }
    }

    /// The type and the help of the cache entry: those it has, or else those of this call.
    fn declaration(&self, cx: &Context, kind: Kind) -> (CacheType, Value) {
        match cx.model.cache_entry(&self.variable) {
            Some(entry) if entry.kind != CacheType::Uninitialized => (entry.kind, entry.help.clone()),
            _ => {
                let noun = ["file", "file", "library", "program"][kind as usize];
                let help = self.doc.clone().unwrap_or_else(|| cat!("Path to a ", noun, "."));
                (if kind == Kind::Path { CacheType::Path } else { CacheType::FilePath }, help)
            }
        }
    }

    /// Accepts the value that the variable has already.
    fn keep(&self, cx: &mut Context, kind: Kind, known: Value) {
        let untyped = cx.model.cache_entry(&self.variable).is_some_and(|entry| entry.kind == CacheType::Uninitialized);
        let mut value = known.clone();
        if cx.policies().is_new(125) && !known.is_empty() {
            let full = path::absolute(&known, &cx.host.current_directory());
            value = if full != known && cx.host.exists(&full) { full } else { value };
        }
        if self.no_cache || untyped || value != known {
            self.store(cx, kind, value, true);
        }
    }

    fn store(&self, cx: &mut Context, kind: Kind, mut value: Value, was_known: bool) {
        if self.no_cache {
            return cx.set(&self.variable, value);
        }
        let (cache_type, help) = self.declaration(cx, kind);
        let untyped = cx.model.cache_entry(&self.variable).is_some_and(|entry| entry.kind == CacheType::Uninitialized);
        if untyped && !cx.policies().is_new(125) {
            cx.default_cache(&self.variable, if was_known { Value::EMPTY } else { value.clone() }, cache_type, help);
            if was_known {
                value = cx.cached(&self.variable).cloned().unwrap_or_default();
            }
        } else {
            cx.force_cache(&self.variable, &value, cache_type, help);
        }
        if cx.get_normal(&self.variable).is_some() {
            cx.set(&self.variable, value);
        }
    }

    fn search_and_store(&self, cx: &mut Context, kind: Kind, explains: bool) -> Result {
        let mut trail = Trail { directories: self.directories(cx, kind), misses: Vec::new() };
        let found = self.search(cx, kind, &mut trail)?;
        if explains {
            self.explain(cx, kind, &trail, found.as_ref());
        }
        let is_news = found.is_some() || cx.get(&self.variable).is_none();
        if explains || (is_news && events::logs_changes(cx)) {
            self.record(cx, kind, &trail, found.as_ref());
        }
        let is_missing = found.is_none();
        self.store(cx, kind, found.unwrap_or_else(|| cat!(self.variable, "-NOTFOUND")), false);
        if is_missing && (self.required || (!self.optional && cx.is_on("CMAKE_FIND_REQUIRED"))) {
            let noun = if matches!(kind, Kind::File | Kind::Path) { "files" } else { "names" };
            let names = list::join_with(&self.names, ", ");
            let text = cat!("Could not find ", self.variable, " using the following ", noun, ": ", names);
            return Err(Error::message(text).fatal());
        }
        Ok(())
    }

    fn directories(&self, cx: &mut Context, kind: Kind) -> Vec<Value> {
        let (roots, given) = (package::roots(cx), [&self.hints[..], &self.paths, &self.path_suffixes]);
        let directories = ItemDirectories::new(cx, kind.subject()).list(&self.switches, roots, given);
        if kind == Kind::Library { library::with_variants(cx, directories) } else { directories }
    }

    fn search(&self, cx: &mut Context, kind: Kind, trail: &mut Trail) -> Result<Option<Value>> {
        let Trail { directories, misses } = trail;
        let per_directory = self.names_per_dir && matches!(kind, Kind::Library | Kind::Program);
        let here = cx.host.current_directory();
        for names in self.names.chunks(if per_directory { self.names.len().max(1) } else { 1 }) {
            let files = |name| if kind == Kind::Library { library::file_names(cx, name) } else { vec![name.clone()] };
            let names: Vec<(&Value, Vec<Value>)> = names.iter().map(|name| (name, files(name))).collect();
            let as_given = names.iter().filter(|(name, _)| kind == Kind::Program && name.contains(&b'/'));
            let below = directories.iter().flat_map(|directory| names.iter().map(move |name| (directory, name)));
            for (directory, (name, files)) in as_given.map(|name| (&here, name)).chain(below) {
                for file in files {
                    if let Some(result) = self.try_candidate(cx, kind, directory, file)? {
                        return Ok(Some(result));
                    }
                }
                misses.push((directory.clone(), Value::from(*name)));
            }
        }
        Ok(None)
    }

    fn try_candidate(&self, cx: &mut Context, kind: Kind, directory: &[u8], file: &[u8]) -> Result<Option<Value>> {
        let candidate =
            if kind == Kind::Program { path::absolute(file, directory) } else { path::join(directory, file) };
        if !is_usable(cx, kind, &candidate) {
            return Ok(None);
        }
        let result = match kind {
            // A directory loses its trailing slash only in the cache.
            Kind::Path => path::join(directory, ""),
            // Behind a link, `..` does not undo the name before it.
            Kind::File => path::tidy(&candidate),
            Kind::Library | Kind::Program => path::normalize(&candidate),
        };
        Ok(self.validates(cx, result.clone())?.then_some(result))
    }

    fn validates(&self, cx: &mut Context, candidate: Value) -> Result<bool> {
        const VERDICT: &str = "CMAKE_FIND_VALIDATOR_STATUS";
        let Some(validator) = &self.validator else { return Ok(true) };
        cx.scoped(|cx| {
            cx.set(VERDICT, "ON");
            cx.call(validator, &[VERDICT.into(), candidate]).map(|()| cx.is_on(VERDICT))
        })
    }
}

fn is_usable(cx: &mut Context, kind: Kind, candidate: &[u8]) -> bool {
    match kind {
        Kind::File | Kind::Path => cx.host.exists(candidate),
        Kind::Library => cx.host.is_file(candidate),
        Kind::Program => cx.host.is_file(candidate) && may_run(cx, candidate),
    }
}

fn may_run(cx: &mut Context, program: &[u8]) -> bool {
    let [readable, executable] = [Permission::Read, Permission::Execute].map(|right| cx.host.permits(program, right));
    if readable != executable && cx.policies().is_unset(109) {
        let state = match executable {
            true => "executable but not readable.  CMake is ignoring it for compatibility.",
            false => "readable but not executable.  CMake is using it for compatibility.",
        };
        cx.warn_about(Category::Policy, cat!(Policy(109).warning(), "\nThe file\n  ", program, "\nis ", state));
    }
    if cx.policies().is_new(109) { executable } else { readable }
}
