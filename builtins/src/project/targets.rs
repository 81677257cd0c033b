//! Creating executables, libraries and aliases.

use interpreter::prelude::*;
use model::{Category, Target, TargetId, TargetKind, Traced};

use super::initial_properties::initialize;

/// The names of the targets that every build has.
const RESERVED: [&str; 10] = [
    "all",
    "ALL_BUILD",
    "help",
    "install",
    "INSTALL",
    "preinstall",
    "clean",
    "edit_cache",
    "rebuild_cache",
    "ZERO_CHECK",
];

/// The directory properties with which a built target starts out.
const FROM_DIRECTORY: [&str; 4] = ["INCLUDE_DIRECTORIES", "COMPILE_OPTIONS", "LINK_OPTIONS", "LINK_DIRECTORIES"];

const LIBRARY_KINDS: [(&str, TargetKind); 6] = [
    ("STATIC", TargetKind::Static),
    ("SHARED", TargetKind::Shared),
    ("MODULE", TargetKind::Module),
    ("OBJECT", TargetKind::Object),
    ("INTERFACE", TargetKind::Interface),
    ("UNKNOWN", TargetKind::Unknown),
];

/// Adds a program to the build, or names one that exists.
#[derive(Arguments)]
pub struct AddExecutable {
    #[positional]
    name: Value,
    win32: bool,
    macosx_bundle: bool,
    exclude_from_all: bool,
    imported: bool,
    global: bool,
    alias: bool,
    #[unparsed]
    sources: Vec<Value>,
}

impl Command for AddExecutable {
    fn run(self, cx: &mut Context) -> Result {
        check_name(&self.name, self.imported || self.alias)?;
        let options =
            [("WIN32", self.win32), ("MACOSX_BUNDLE", self.macosx_bundle), ("EXCLUDE_FROM_ALL", self.exclude_from_all)];
        if let Some((option, _)) = options.iter().find(|(_, given)| *given && self.imported) {
            return Err(Error::usage(format!("may not be given {option} for an IMPORTED target.")));
        }
        if self.alias {
            return add_alias(cx, &self.name, &self.sources, [self.exclude_from_all, self.imported], true);
        }
        if self.imported {
            return add_imported_target(cx, &self.name, TargetKind::Executable, self.global).map(drop);
        }
        let id = add_target(cx, &self.name, TargetKind::Executable, &self.sources)?;
        let properties = &mut cx.model[id].properties;
        for (name, (_, given)) in ["WIN32_EXECUTABLE", "MACOSX_BUNDLE", "EXCLUDE_FROM_ALL"].into_iter().zip(options) {
            if given {
                properties.set(name, if name == "EXCLUDE_FROM_ALL" { "TRUE" } else { "ON" });
            }
        }
        Ok(())
    }
}

/// Adds a library to the build, or names one that exists.
#[derive(Arguments)]
pub struct AddLibrary {
    #[positional]
    name: Value,
    #[keyword("STATIC", "SHARED", "MODULE", "OBJECT", "INTERFACE", "UNKNOWN")]
    kinds: Vec<(&'static str, Vec<Value>)>,
    exclude_from_all: bool,
    imported: bool,
    global: bool,
    alias: bool,
    symbolic: bool,
    #[unparsed]
    sources: Vec<Value>,
}

impl Command for AddLibrary {
    fn run(self, cx: &mut Context) -> Result {
        let named = |keyword: &str| LIBRARY_KINDS.iter().find(|(name, _)| *name == keyword).map(|&(_, kind)| kind);
        let kinds: Vec<_> = self.kinds.iter().filter_map(|(keyword, _)| named(keyword)).collect();
        let sources: Vec<_> = self.kinds.into_iter().flat_map(|(_, sources)| sources).chain(self.sources).collect();
        let is_interface = kinds.contains(&TargetKind::Interface);
        let conflict = match () {
            () if is_interface && self.alias => "INTERFACE library specified with conflicting ALIAS type.",
            () if kinds.len() > 1 && kinds[0] == TargetKind::Interface && kinds[1] != TargetKind::Interface => {
                let keyword = LIBRARY_KINDS.iter().find(|(_, kind)| *kind == kinds[1]).map_or("", |(name, _)| name);
                return Err(Error::usage(format!("INTERFACE library specified with conflicting {keyword} type.")));
            }
            () if is_interface && kinds.len() > 1 => "INTERFACE library specified with conflicting/multiple types.",
            () if self.global && !self.imported && is_interface => {
                "GLOBAL option may only be used with IMPORTED libraries."
            }
            () if self.symbolic && !is_interface => "SYMBOLIC option may only be used with INTERFACE libraries",
            () if self.imported && self.exclude_from_all => "excludeFromAll with IMPORTED target makes no sense.",
            () if self.imported && kinds.is_empty() && !self.alias => {
                "called with IMPORTED argument but no library type."
            }
            () => "",
        };
        if !conflict.is_empty() {
            return Err(Error::usage(conflict));
        }
        check_name(&self.name, self.imported || self.alias)?;
        if self.alias {
            return add_alias(cx, &self.name, &sources, [self.exclude_from_all, self.imported], false);
        }
        let default = if cx.is_true("BUILD_SHARED_LIBS") { TargetKind::Shared } else { TargetKind::Static };
        let kind = kinds.last().copied().unwrap_or(default);
        let id = if self.imported {
            add_imported_target(cx, &self.name, kind, self.global)?
        } else if kind == TargetKind::Unknown {
            return Err(Error::message("The UNKNOWN library type may be used only for IMPORTED libraries."));
        } else {
            let kind = supported_kind(cx, kind)?;
            add_target(cx, &self.name, kind, &sources)?
        };
        for (name, given) in [("EXCLUDE_FROM_ALL", self.exclude_from_all), ("SYMBOLIC", self.symbolic)] {
            if given {
                cx.model[id].properties.set(name, "TRUE");
            }
        }
        Ok(())
    }
}

/// A platform without dynamic linking builds static libraries instead.
fn supported_kind(cx: &mut Context, kind: TargetKind) -> Result<TargetKind> {
    if !kind.is_linked() || cx.model.properties.is_on("TARGET_SUPPORTS_SHARED_LIBS") {
        return Ok(kind);
    }
    let option = if kind == TargetKind::Shared { "SHARED" } else { "MODULE" };
    let problem =
        format!("ADD_LIBRARY called with {option} option but the target platform does not support dynamic linking.");
    if cx.policies().is_new(164) {
        return Err(Error::message(problem).fatal());
    }
    if cx.policies().is_unset(164) {
        cx.warn_about(Category::Author, problem + " Building a STATIC library instead. This may lead to problems.");
    }
    Ok(TargetKind::Static)
}

pub fn check_name(name: &Value, allows_colons: bool) -> Result {
    let is_allowed =
        |byte: &u8| byte.is_ascii_alphanumeric() || b"_.+-".contains(byte) || allows_colons && *byte == b':';
    if !name.is_empty() && name.iter().all(is_allowed) && !RESERVED.contains(&name.keyword()) {
        return Ok(());
    }
    Err(Error::message(format!(
        "The target name \"{name}\" is reserved or not valid for certain CMake features, such as generator \
         expressions, and may result in undefined behavior."
    )))
}

fn add_alias(
    cx: &mut Context,
    name: &Value,
    operands: &[Value],
    [excluded, imported]: [bool; 2],
    of_executable: bool,
) -> Result {
    let original = match operands {
        _ if excluded => return Err(Error::usage("EXCLUDE_FROM_ALL with ALIAS makes no sense.")),
        _ if imported => return Err(Error::usage("IMPORTED with ALIAS is not allowed.")),
        [original] => original,
        _ => return Err(Error::usage("ALIAS requires exactly one target argument.")),
    };
    let refuse = |reason: String| Err(Error::usage(format!("cannot create ALIAS target \"{name}\" because {reason}.")));
    if cx.policies().is_new(107) && cx.model.find_target(cx.directory_id, name).is_some() {
        return refuse("another target with the same name already exists".into());
    }
    let Some(id) = cx.model.find_target(cx.directory_id, original) else {
        return refuse(format!("target \"{original}\" does not already exist"));
    };
    let target = &cx.model[id];
    if target.name != original {
        return refuse(format!("target \"{original}\" is itself an ALIAS"));
    }
    if target.kind == TargetKind::Utility || (target.kind == TargetKind::Executable) != of_executable {
        return refuse(format!(
            "target \"{original}\" is not {}",
            if of_executable { "an executable" } else { "a library" }
        ));
    }
    if target.global { &mut cx.model.target_names } else { &mut cx.directory_mut().local_targets }
        .insert(name.clone(), id);
    Ok(())
}

/// Creates a target that stands for something outside the build.
pub fn add_imported_target(cx: &mut Context, name: &Value, kind: TargetKind, global: bool) -> Result<TargetId> {
    if cx.model.find_target(cx.directory_id, name).is_some() {
        return Err(Error::usage(format!(
            "cannot create imported target \"{name}\" because another target with the same name already exists."
        )));
    }
    let global = global || cx.is_on("CMAKE_FIND_PACKAGE_TARGETS_GLOBAL");
    let mut target = Target { imported: true, global, ..new_target(cx, name, kind) };
    target.properties.set("SYSTEM", "ON");
    initialize(cx, &mut target);
    if matches!(kind, TargetKind::Shared | TargetKind::Module) {
        target.properties.set("POSITION_INDEPENDENT_CODE", "True");
    }
    Ok(cx.model.add_target(target))
}

fn new_target(cx: &mut Context, name: &Value, kind: TargetKind) -> Target {
    let (origin, policies) = (cx.backtrace(), *cx.policies());
    Target { name: name.clone(), kind, directory: cx.directory_id, global: true, policies, origin, ..Target::default() }
}

/// Creates a target that the build makes.
pub fn add_target(cx: &mut Context, name: &Value, kind: TargetKind, sources: &[Value]) -> Result<TargetId> {
    let namesake = namesake(cx, name, kind);
    if namesake.is_none() {
        check_unique(cx, name)?;
    }
    let mut target = new_target(cx, name, kind);
    initialize(cx, &mut target);
    let directory = cx.directory();
    FROM_DIRECTORY.iter().for_each(|name| target.properties.extend_from(&directory.properties, name));
    target.system_includes = directory.system_includes.clone();
    if matches!(kind, TargetKind::Shared | TargetKind::Module) {
        target.properties.set("POSITION_INDEPENDENT_CODE", "True");
    }
    if directory.properties.is_on("SYSTEM") {
        target.properties.set("SYSTEM", "ON");
    }
    target.properties.append("SOURCES", list::join(sources.iter().filter(|source| !source.is_empty())), &target.origin);
    let id = cx.model.add_target(target);
    // Each directory goes on to mean its own by the name.
    for id in namesake.into_iter().flat_map(|other| [other, id]) {
        let home = cx.model[id].directory;
        cx.model[home].local_targets.insert(name.clone(), id);
    }
    if kind.compiles() {
        super::link_libraries::start(cx, id)?;
    }
    Ok(id)
}

/// The custom target of another directory whose name a new one may share.
fn namesake(cx: &Context, name: &Value, kind: TargetKind) -> Option<TargetId> {
    let is_allowed = kind == TargetKind::Utility && cx.model.properties.is_on("ALLOW_DUPLICATE_CUSTOM_TARGETS");
    let is_foreign = |&id: &TargetId| cx.model[id].kind == kind && cx.model[id].directory != cx.directory_id;
    cx.model.find_target(cx.directory_id, name).filter(|id| is_allowed && is_foreign(id))
}

fn check_unique(cx: &Context, name: &Value) -> Result {
    let Some(existing) = cx.model.find_target(cx.directory_id, name).map(|id| &cx.model[id]) else { return Ok(()) };
    let refuse = |reason: &str| Err(Error::usage(format!("cannot create target \"{name}\" because {reason}")));
    let description = match existing.kind {
        _ if existing.name != name => return refuse("an alias with the same name already exists."),
        _ if existing.imported => return refuse("an imported target with the same name already exists."),
        TargetKind::Executable => "an executable ",
        TargetKind::Static => "a static library ",
        TargetKind::Shared => "a shared library ",
        TargetKind::Module => "a module library ",
        TargetKind::Utility => "a custom target ",
        TargetKind::Interface => "an interface library ",
        _ => "",
    };
    refuse(&format!(
        "another target with the same name already exists.  The existing target is {description}created in source \
         directory \"{}\".  See documentation for policy CMP0002 for more details.",
        cx.model[existing.directory].source_dir
    ))
}

/// Makes a target wait for other targets.
#[derive(Arguments)]
pub struct AddDependencies {
    #[positional]
    target: Value,
    #[positional]
    dependencies: Vec<Value>,
}

impl Command for AddDependencies {
    fn run(self, cx: &mut Context) -> Result {
        let name = &self.target;
        let Some(id) = cx.model.find_target(cx.directory_id, name) else {
            return Err(Error::message(format!(
                "Cannot add target-level dependencies to non-existent target \"{name}\".\nThe add_dependencies works for \
                 top-level logical targets created by the add_executable, add_library, or add_custom_target commands.  \
                 If you want to add file-level dependencies see the DEPENDS option of the add_custom_target and \
                 add_custom_command commands."
            )));
        };
        if cx.model[id].name != name {
            return Err(Error::message(format!("Cannot add target-level dependencies to alias target \"{name}\".\n")));
        }
        let origin = cx.backtrace();
        cx.model[id]
            .dependencies
            .extend(self.dependencies.into_iter().map(|value| Traced { value, origin: origin.clone() }));
        Ok(())
    }
}
