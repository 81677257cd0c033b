//! Configuring the top directory and those below it.

use std::cell::Cell;

use interpreter::prelude::*;
use model::install::{InstallRule, Item, Options};
use model::{Backtrace, Category, Diagnostic, Directory, DirectoryId, TargetKind};

/// The properties with which a subdirectory starts out.
const INHERITED: [&str; 9] = [
    "INCLUDE_DIRECTORIES",
    "COMPILE_DEFINITIONS",
    "COMPILE_OPTIONS",
    "LINK_OPTIONS",
    "LINK_DIRECTORIES",
    "LINK_LIBRARIES",
    "LABELS",
    "INCLUDE_REGULAR_EXPRESSION",
    "SYSTEM",
];

/// A short top file with only these commands may leave out `cmake_minimum_required()`.
const TRIVIAL_COMMANDS: &str =
    "project set if endif else elseif add_executable add_library target_link_libraries option message";

/// Directories of `subdirs()`, which wait for the end of their parent.
#[derive(Default)]
struct Postponed(Vec<DirectoryId>);

/// Runs the top `CMakeLists.txt`.
pub fn configure_root(cx: &mut Context) -> Result {
    check_paths(&cx.directory().source_dir, &cx.directory().binary_dir)?;
    choose_strategies(cx);
    let needs_version = Cell::new(false);
    let supply_project = |cx: &mut Context, commands: &[Value]| {
        let is_trivial =
            commands.len() < 30 && commands.iter().all(|name| TRIVIAL_COMMANDS.split(' ').any(|known| name == known));
        needs_version.set(!is_trivial && !commands.iter().any(|name| name == "cmake_minimum_required"));
        if commands.iter().any(|name| name == "project") {
            return Ok(());
        }
        cx.warn_about(
            Category::Author,
            "No project() command is present.  The top-level CMakeLists.txt file must contain a literal, direct call \
             to the project() command.  Add a line of code such as\n  project(ProjectName)\nnear the top of the file, \
             but after cmake_minimum_required().\nCMake is pretending there is a \"project(Project)\" command on the \
             first line.",
        );
        cx.call("project", &["Project".into()])
    };
    let check_and_finish = |cx: &mut Context| {
        finish(cx);
        if needs_version.get() && !cx.is_stopped() && cx.get("CMAKE_MINIMUM_REQUIRED_VERSION").is_none() {
            cx.error(
                "No cmake_minimum_required command is present.  A line of code such as\n  cmake_minimum_required(VERSION 4.4)\n\
                 should be added at the top of the file.  The version specified may be lower if you wish to support older \
                 CMake versions for this project.  For more information run \"cmake --help-policy CMP0000\".",
            );
        }
    };
    cx.configure_directory(DirectoryId::ROOT, supply_project, check_and_finish)?;
    check_reserved_names(cx);
    complete_targets(cx);
    Ok(())
}

fn check_paths(source_dir: &Value, binary_dir: &Value) -> Result {
    generator::check_directory(source_dir).and(generator::check_directory(binary_dir)).map_err(Error::message)
}

/// The environment proposes how private directories are named, and the cache remembers it.
fn choose_strategies(cx: &mut Context) {
    for (name, _) in generator::STRATEGIES {
        if let Some(strategy) = cx.env(name).filter(|_| cx.cached(name).is_none()).cloned() {
            cx.force_cache(
                name,
                strategy,
                model::CacheType::String,
                "How the private directories of targets are named",
            );
        }
    }
}

/// Where a directory's evaluation stands: at the current command, at the one that led here, or at its end.
pub fn position_in(cx: &mut Context, id: DirectoryId) -> Backtrace {
    if id == cx.directory_id {
        return cx.backtrace();
    }
    let directory = &cx.model[id];
    let is_open = |rule: &&InstallRule| matches!(rule.item, Item::Subdirectory(child) if !cx.model[child].finished);
    let file = model::Location { file: path::join(&directory.source_dir, "CMakeLists.txt"), ..Default::default() };
    directory.install_rules.iter().rfind(is_open).map_or_else(|| Backtrace::NONE.then(file), |rule| rule.origin.clone())
}

fn check_reserved_names(cx: &mut Context) {
    let [packages, packages_source] =
        ["CPackConfig.cmake", "CPackSourceConfig.cmake"].map(|file| cx.host.exists(&cx.binary_path(file.as_bytes())));
    let reserved = [
        ("test", cx.is_on("CMAKE_TESTING_ENABLED"), "CTest testing"),
        ("package", packages, "CPack packaging"),
        ("package_source", packages_source, "CPack source packaging"),
    ];
    if let Some(target) = cx.model.target_names.get(&b"codegen"[..]).map(|&id| &cx.model[id]) {
        let (origin, policies, text) =
            (target.origin.clone(), cx.model.root().policies, "The target name \"codegen\" is reserved.");
        if policies.is_new(171) {
            cx.report(Diagnostic::error(&origin, text));
        } else if policies.is_unset(171) {
            cx.report(Diagnostic::in_category(
                Category::Policy,
                &origin,
                cat!(model::Policy(171).warning(), "\n", text),
            ));
        }
    }
    for (name, _, feature) in reserved.into_iter().filter(|(_, is_enabled, _)| *is_enabled) {
        if let Some(target) =
            cx.model.target_names.get(name.as_bytes()).map(|&id| &cx.model[id]).filter(|target| !target.imported)
        {
            cx.report(Diagnostic::error(
                &target.origin,
                format!("The target name \"{name}\" is reserved when {feature} is enabled."),
            ));
        }
    }
}

/// What happens in a directory's scope after its last command.
fn finish(cx: &mut Context) {
    super::properties::complete_source_names(cx);
    if let Err(error) = super::header_checks::add_header_checks(cx) {
        cx.report_unplaced(&error);
    }
    let here = Some(cx.directory_id);
    let waiting = std::mem::take(&mut cx.state::<Postponed>().0);
    let (own, others): (Vec<_>, Vec<_>) = waiting.into_iter().partition(|&child| cx.model[child].parent == here);
    cx.state::<Postponed>().0 = others;
    for child in own {
        if !cx.is_stopped()
            && let Err(error) = configure_child(cx, child)
        {
            cx.report_unplaced(&error);
        }
    }
}

/// Gives targets what their directories say of all targets, whenever that was said.
pub fn complete_targets(cx: &mut Context) {
    let model = &mut cx.model;
    for id in model.target_ids() {
        let directory = model[id].directory;
        if model[id].imported {
            continue;
        }
        let exports_own_directories =
            model.variable(directory, "CMAKE_INCLUDE_CURRENT_DIR_IN_INTERFACE").is_some_and(|value| text::is_on(value));
        let (target, directory) = (&mut model.targets[id.index()], &model.directories[directory.index()]);
        if exports_own_directories
            && target.kind != TargetKind::Utility
            && (target.kind != TargetKind::Executable || target.properties.is_on("ENABLE_EXPORTS"))
        {
            let entry = cat!("$<BUILD_INTERFACE:", directory.binary_dir, ";", directory.source_dir, ">");
            target.properties.append("INTERFACE_INCLUDE_DIRECTORIES", entry, &Backtrace::NONE);
        }
        if target.kind != TargetKind::Interface {
            target.properties.extend_from(&directory.properties, "COMPILE_DEFINITIONS");
        }
    }
}

/// Configures another directory as part of this build.
#[derive(Arguments)]
pub struct AddSubdirectory {
    #[positional]
    source_dir: Value,
    exclude_from_all: bool,
    system: bool,
    #[unparsed]
    binary_dir: Vec<Value>,
}

impl Command for AddSubdirectory {
    fn run(self, cx: &mut Context) -> Result {
        let source_dir = cx.source_path(&self.source_dir);
        if !cx.host.is_directory(&source_dir) {
            return Err(Error::usage(cat!(
                "given source \"",
                self.source_dir,
                "\" which is not an existing directory."
            )));
        }
        let given: Vec<_> = self.binary_dir.iter().filter(|name| !name.is_empty()).collect();
        let binary_dir = match (&given[..], path::within(&source_dir, &cx.directory().source_dir)) {
            ([given], _) => cx.binary_path(given),
            ([], Some(rest)) => cx.binary_path(rest),
            ([], None) => {
                return Err(Error::usage(format!(
                    "not given a binary directory but the given source directory \"{source_dir}\" is not a \
                     subdirectory of \"{}\".  When specifying an out-of-tree source a binary directory must be \
                     explicitly specified.",
                    cx.directory().source_dir
                )));
            }
            _ => return Err(Error::wrong_count()),
        };
        let child = add_child(cx, source_dir, binary_dir, self.exclude_from_all)?;
        if self.system {
            cx.model[child].properties.set("SYSTEM", "TRUE");
        }
        configure_child(cx, child)
    }
}

/// Configures directories after the current one. `add_subdirectory()` supersedes it.
#[derive(Arguments)]
pub struct Subdirs {
    #[positional]
    directories: Vec<Value>,
    exclude_from_all: Vec<Value>,
    #[keyword("PREORDER")]
    _preorder: bool,
}

impl Command for Subdirs {
    fn run(self, cx: &mut Context) -> Result {
        for (names, excluded) in [(self.directories, false), (self.exclude_from_all, true)] {
            for name in names {
                let source_dir = cx.source_path(&name);
                if !cx.host.is_directory(&source_dir) {
                    return Err(Error::usage(cat!("Incorrect SUBDIRS command. Directory: ", name, " does not exist.")));
                }
                let binary_dir = cx.binary_path(if path::is_absolute(&name) { path::name(&name) } else { &name });
                let child = add_child(cx, source_dir, binary_dir, excluded)?;
                cx.state::<Postponed>().0.push(child);
            }
        }
        Ok(())
    }
}

fn add_child(cx: &mut Context, source_dir: Value, binary_dir: Value, excluded: bool) -> Result<DirectoryId> {
    if cx.is_deferring() {
        return Err(Error::message("Subdirectories may not be created during deferred execution."));
    }
    if cx.model.find_directory(&binary_dir).is_some_and(|other| cx.model[other].binary_dir == binary_dir) {
        return Err(Error::message(format!(
            "The binary directory\n  {binary_dir}\nis already used to build a source directory.  It cannot be used to \
             build source directory\n  {source_dir}\nSpecify a unique binary directory name."
        )));
    }
    check_paths(&source_dir, &binary_dir)?;
    let private = path::join(&binary_dir, "CMakeFiles");
    let cannot_create =
        |error: std::io::Error| Error::usage(cat!("cannot create ", private, ": ", error.to_string())).fatal();
    cx.host.create_directories(&private).map_err(cannot_create)?;
    let child = cx.model.add_directory(Directory {
        source_dir,
        binary_dir,
        parent: Some(cx.directory_id),
        ..Directory::default()
    });
    if excluded {
        cx.model[child].properties.set("EXCLUDE_FROM_ALL", "TRUE");
    }
    let origin = cx.backtrace();
    cx.directory_mut().install_rules.push(InstallRule {
        item: Item::Subdirectory(child),
        options: Options::default(),
        origin,
    });
    Ok(child)
}

fn configure_child(cx: &mut Context, id: DirectoryId) -> Result {
    let (earlier, later) = cx.model.directories.split_at_mut(id.index());
    let (parent, child) = (&earlier[cx.directory_id.index()], &mut later[0]);
    for name in INHERITED {
        if child.properties.get(name).is_none() {
            child.properties.extend_from(&parent.properties, name);
        }
    }
    child.project_name = parent.project_name.clone();
    child.local_targets = parent.local_targets.clone();
    child.definition_flags = parent.definition_flags.clone();
    child.system_includes = parent.system_includes.clone();
    let source_dir = child.source_dir.clone();
    if !cx.host.exists(&cx.project_file(&source_dir)) {
        return Err(Error::message(cat!(
            "The source directory\n  ",
            source_dir,
            "\ndoes not contain a CMakeLists.txt file."
        )));
    }
    cx.configure_directory(id, |_, _| Ok(()), finish)
}
