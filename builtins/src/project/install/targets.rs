//! `install(TARGETS)` and `install(IMPORTED_RUNTIME_ARTIFACTS)`.

use interpreter::arguments::Slot;
use interpreter::prelude::*;
use model::install::{ExportedTarget, Item, Namelink, Options};
use model::{Category, Target, TargetId, TargetKind};

use super::{Common, add_rule, directory_for, files};

#[derive(Arguments)]
struct Sections {
    /// The targets, and the options for all their parts.
    #[positional]
    general: Vec<Value>,
    #[keyword(
        "ARCHIVE",
        "LIBRARY",
        "RUNTIME",
        "OBJECTS",
        "FRAMEWORK",
        "BUNDLE",
        "PRIVATE_HEADER",
        "PUBLIC_HEADER",
        "RESOURCE",
        "FILE_SET",
        "CXX_MODULES_BMI"
    )]
    parts: Vec<(&'static str, Vec<Value>)>,
    /// `DESTINATION`, then directories.
    includes: Vec<Vec<Value>>,
}

struct Request {
    general: Common,
    /// A file set is known by its name, any other part by its keyword.
    parts: Vec<(&'static str, Common)>,
    include_destinations: Vec<Value>,
}

pub fn is_keyword(word: &Value) -> bool {
    let is_in = |slot: &Slot| matches!(slot, Slot::Keywords(names) if names.iter().any(|name| word == name));
    Common::SLOTS.iter().chain(Sections::SLOTS).any(is_in)
}

fn refuse_namelink(part: &Common) -> Result {
    let Some(option) = part.namelink.or(part.namelink_component.as_ref().map(|_| "NAMELINK_COMPONENT")) else {
        return Ok(());
    };
    Err(Error::usage(format!(
        "TARGETS given {option} option not in LIBRARY or ARCHIVE group.  The {option} option may be specified only following LIBRARY or ARCHIVE."
    )))
}

impl Request {
    fn parse(cx: &mut Context, mode: &str, words: &[Value]) -> Result<Request> {
        let mut sections = Sections::parse(words)?;
        // A keyword that comes twice continues its section.
        for position in (0..sections.parts.len()).rev() {
            let keyword = sections.parts[position].0;
            if let Some(first) =
                sections.parts[..position].iter().position(|(other, _)| *other == keyword && keyword != "FILE_SET")
            {
                let (_, more) = sections.parts.remove(position);
                sections.parts[first].1.extend(more);
            }
        }
        let general = Common::read(cx, mode, &sections.general)?;
        let parts = sections.parts.iter().map(|(keyword, words)| {
            let part = Common::read(cx, mode, words)?;
            let stray = part
                .subjects
                .get(usize::from(*keyword == "FILE_SET"))
                .map(Value::keyword)
                .or(part.export.as_ref().map(|_| "EXPORT"));
            if let Some(word) = stray {
                return Err(Error::usage(format!("{mode} given unknown argument \"{word}\".")));
            }
            if !matches!(*keyword, "LIBRARY" | "ARCHIVE") {
                refuse_namelink(&part)?;
            }
            Ok((*keyword, part))
        });
        let include_destinations = sections.includes.iter().flat_map(|words| words.iter().skip(1)).cloned().collect();
        refuse_namelink(&general)?;
        Ok(Request { general, parts: parts.collect::<Result<_>>()?, include_destinations })
    }

    /// A part's options, filled up with the general ones.
    fn merged(&self, part: Option<&Common>) -> Common {
        let (general, own) = (&self.general, part.unwrap_or(&self.general).clone());
        let or_general = |own: Vec<Value>, general: &Vec<Value>| if own.is_empty() { general.clone() } else { own };
        Common {
            destination: own.destination.or_else(|| general.destination.clone()),
            component: own.component.or_else(|| general.component.clone()),
            namelink: own.namelink.or(general.namelink),
            namelink_component: own.namelink_component.or_else(|| general.namelink_component.clone()),
            configurations: or_general(own.configurations, &general.configurations),
            permissions: or_general(own.permissions, &general.permissions),
            exclude_from_all: own.exclude_from_all || general.exclude_from_all,
            optional: own.optional || general.optional,
            ..own
        }
    }

    /// The runtime dependency set that the targets join.
    fn runtime_set(&self, cx: &Context, mode: &str) -> Result<Option<Value>> {
        let problem = match (&self.general.runtime_dependency_set, self.general.runtime_dependencies) {
            (set, false) => return Ok(set.clone()),
            (Some(_), true) => "cannot have both RUNTIME_DEPENDENCIES and RUNTIME_DEPENDENCY_SET",
            _ if cx.is_on("CMAKE_CROSSCOMPILING") => "RUNTIME_DEPENDENCIES is not supported when cross-compiling",
            // No argument can have this name, since it is a list.
            _ => return Ok(Some(cat!(cx.directory_id.index(), ";", cx.directory().install_rules.len()))),
        };
        Err(Error::usage(format!("{mode} {problem}.")))
    }

    fn install_dependencies(&self, cx: &mut Context, set: Value) {
        let (part, parts) =
            (self.part("LIBRARY"), [&self.general].into_iter().chain(self.parts.iter().map(|(_, part)| part)));
        let filters = parts.flat_map(|part| part.dependency_filters.clone()).collect();
        let options =
            part.options(cx, &part.destination.clone().or_else(|| directory_for(cx, "LIB")).unwrap_or_default());
        add_rule(cx, Item::RuntimeDependencies { set, filters }, options);
    }

    fn part(&self, keyword: &str) -> Common {
        self.merged(self.parts.iter().find(|(name, _)| *name == keyword).map(|(_, part)| part))
    }
}

pub fn install(cx: &mut Context, words: &[Value], imported: bool) -> Result {
    let mode = if imported { "IMPORTED_RUNTIME_ARTIFACTS" } else { "TARGETS" };
    let request = Request::parse(cx, mode, words)?;
    let targets = request
        .general
        .subjects
        .iter()
        .map(|name| installable(cx, mode, name, imported))
        .collect::<Result<Vec<_>>>()?;
    let runtime_set = request.runtime_set(cx, mode)?;
    for target in targets {
        if let Some(set) = runtime_set.clone().filter(|_| cx.model[target].kind.is_linked()) {
            cx.model.runtime_sets.entry(set).or_default().push(target);
        }
        let import_library_destination = install_import_library(cx, &request, target);
        let main = install_main_file(cx, &request, target)?;
        if imported {
            continue;
        }
        cx.model[target].installed = true;
        let was_placed = main.as_ref().is_some_and(|(part, _)| part.destination.is_some());
        let namelink_only = main.as_ref().is_some_and(|(part, _)| part.namelink == Some("NAMELINK_ONLY"));
        let mut file_sets = Vec::new();
        if !namelink_only {
            install_listed_files(cx, &request, target, was_placed)?;
            file_sets = install_file_sets(cx, &request, target);
        }
        let module_interface_destination = install_module_interfaces(cx, &request, target);
        if let Some(set) = request.general.export.clone().filter(|set| !set.is_empty()) {
            let is_left_out = |(name, set): (&Value, &model::FileSet)| {
                set.visibility.for_users() && file_sets.iter().all(|(installed, _)| installed != name)
            };
            if !namelink_only && cx.model[target].file_sets.iter().any(is_left_out) {
                let name = &cx.model[target].name;
                return Err(Error::usage(format!(
                    "TARGETS target {name} is exported but not all of its interface file sets are installed"
                )));
            }
            let (destination, include_destinations) =
                (main.map(|(_, destination)| destination), request.include_destinations.clone());
            cx.model.export_sets.entry(set).or_default().push(ExportedTarget {
                target,
                destination,
                import_library_destination,
                module_interface_destination,
                include_destinations,
                file_sets,
                namelink_only,
            });
        }
    }
    if let Some(set) = runtime_set.filter(|_| request.general.runtime_dependencies) {
        request.install_dependencies(cx, set);
    }
    Ok(())
}

pub fn install_runtime_set(cx: &mut Context, words: &[Value]) -> Result {
    let request = Request::parse(cx, "RUNTIME_DEPENDENCY_SET", words)?;
    match &request.general.subjects[..] {
        [set] => request.install_dependencies(cx, set.clone()),
        [] => return Err(Error::usage("RUNTIME_DEPENDENCY_SET not given a runtime dependency set.")),
        [_, extra, ..] => {
            return Err(Error::usage(format!("RUNTIME_DEPENDENCY_SET given unknown argument \"{extra}\".")));
        }
    }
    Ok(())
}

fn installable(cx: &Context, mode: &str, name: &Value, imported: bool) -> Result<TargetId> {
    let found = cx.model.find_target(cx.directory_id, name).filter(|&id| cx.model[id].imported == imported);
    let problem = match found.map(|id| (id, &cx.model[id])) {
        None => "does not exist",
        Some((_, target)) if target.name != name => "is an alias",
        Some((_, target)) if target.kind == TargetKind::Utility || imported && !target.kind.is_linked() => {
            "is not an executable, library, or module"
        }
        Some((id, _)) => return Ok(id),
    };
    Err(Error::usage(format!("{mode} given target \"{name}\" which {problem}.")))
}

fn has_dlls(cx: &Context) -> bool {
    cx.non_empty("CMAKE_IMPORT_LIBRARY_SUFFIX").is_some()
}

/// A DLL and its import library have default places only while neither is given one.
fn install_import_library(cx: &mut Context, request: &Request, target: TargetId) -> Option<Value> {
    let (Target { kind, imported, properties, .. }, part) = (&cx.model[target], request.part("ARCHIVE"));
    let is_dll = *kind == TargetKind::Shared;
    let exports = is_dll || *kind == TargetKind::Executable && properties.is_on("ENABLE_EXPORTS");
    (exports && !imported && has_dlls(cx)).then_some(())?;
    let default = directory_for(cx, "LIB").filter(|_| is_dll && request.part("RUNTIME").destination.is_none());
    let options = part.options(cx, &part.destination.clone().or(default)?);
    add_rule(cx, Item::ImportLibrary { target }, options.clone());
    Some(options.destination)
}

fn install_module_interfaces(cx: &mut Context, request: &Request, target: TargetId) -> Option<Value> {
    let part = request.part("CXX_MODULES_BMI");
    let is_asked = request.parts.iter().any(|(keyword, _)| *keyword == "CXX_MODULES_BMI");
    let has_modules = cx.model[target].file_sets.values().any(|set| set.kind == "CXX_MODULES");
    let destination = part.destination.as_ref().filter(|destination| !destination.is_empty())?;
    // Without modules the rule installs nothing, but the File API still lists it.
    let options =
        if is_asked || has_modules { part.options(cx, destination) } else { part.quiet_options(cx, destination) };
    add_rule(cx, Item::ModuleInterfaces { target }, options.clone());
    (is_asked || has_modules).then_some(options.destination)
}

/// Returns the options that applied and the destination, if the target has something to install.
fn install_main_file(cx: &mut Context, request: &Request, target: TargetId) -> Result<Option<(Common, Value)>> {
    let (kind, imported) = (cx.model[target].kind, cx.model[target].imported);
    let (keyword, default) = match kind {
        TargetKind::Executable => ("RUNTIME", directory_for(cx, "BIN")),
        TargetKind::Static => ("ARCHIVE", directory_for(cx, "LIB")),
        TargetKind::Shared if has_dlls(cx) => {
            ("RUNTIME", directory_for(cx, "BIN").filter(|_| imported || request.part("ARCHIVE").destination.is_none()))
        }
        TargetKind::Shared => ("LIBRARY", directory_for(cx, "LIB")),
        TargetKind::Module => ("LIBRARY", directory_for(cx, "LIB").filter(|_| imported)),
        TargetKind::Object => ("OBJECTS", None),
        _ => {
            let component = super::component(cx, request.general.component.as_ref());
            cx.model.install_components.extend(request.general.destination.as_ref().map(|_| component));
            return Ok(None);
        }
    };
    let part = request.part(keyword);
    let Some(destination) = part.destination.clone().or(default) else {
        let missing = format!("TARGETS given no LIBRARY DESTINATION for module target \"{}\".", cx.model[target].name);
        return if kind == TargetKind::Module { Err(Error::usage(missing)) } else { Ok(None) };
    };
    let options = part.options(cx, &destination);
    let destination = options.destination.clone();
    if imported {
        add_rule(cx, Item::ImportedRuntime { target }, options);
        return Ok(Some((part, destination)));
    }
    let has_link = keyword == "LIBRARY";
    if !has_link || part.namelink != Some("NAMELINK_ONLY") {
        add_rule(cx, Item::Target { target, namelink: Namelink::Skip }, options.clone());
    }
    if has_link && part.namelink != Some("NAMELINK_SKIP") {
        let component = part.namelink_component.clone().unwrap_or(options.component);
        add_rule(cx, Item::Target { target, namelink: Namelink::Only }, Options { component, ..options });
    }
    Ok(Some((part, destination)))
}

/// The files that the `PUBLIC_HEADER`, `PRIVATE_HEADER` and `RESOURCE` properties list.
fn install_listed_files(cx: &mut Context, request: &Request, target: TargetId, was_placed: bool) -> Result {
    for keyword in ["PRIVATE_HEADER", "PUBLIC_HEADER", "RESOURCE"] {
        let names: Vec<_> = cx.model[target].properties.value(keyword).elements().collect();
        if names.is_empty() {
            continue;
        }
        let (files, part) = (files::full_files(cx, keyword, &names)?, request.part(keyword));
        let default = directory_for(cx, "INCLUDE").filter(|_| keyword != "RESOURCE" && !was_placed);
        if let Some(destination) = part.destination.clone().or(default) {
            let options = part.options(cx, &destination);
            add_rule(cx, Item::Files { files, executable: false, rename: None }, options);
        } else {
            let text = format!("Target {} has {keyword} files but no {keyword} DESTINATION.", cx.model[target].name);
            cx.warn_about(Category::Author, text);
        }
    }
    Ok(())
}

fn install_file_sets(cx: &mut Context, request: &Request, target: TargetId) -> Vec<(Value, Value)> {
    let sets = request.parts.iter().filter(|(keyword, _)| *keyword == "FILE_SET");
    let named = sets.filter_map(|(_, part)| Some((part.subjects.first()?.clone(), request.merged(Some(part)))));
    let install = |(name, part): (Value, Common)| {
        let destination = part.destination.clone().or_else(|| directory_for(cx, "INCLUDE")).unwrap_or_default();
        let options = part.options(cx, &destination);
        add_rule(cx, Item::FileSet { target, name: name.clone() }, options.clone());
        (name, options.destination)
    };
    named.map(install).collect()
}
