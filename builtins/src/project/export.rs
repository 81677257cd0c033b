//! `export()`: making the targets of a build tree available to other projects.

use interpreter::prelude::*;
use model::install::{BuildExport, ExportFile, ExportFormat, FoundPackage, PackageDependency};
use model::{Category, TargetId, TargetKind};

use super::package_info::{self, invalid_arguments};

pub const HELP: &str = "Writes a file from which other projects import targets of this build tree.";

/// The value of the variable that turns on `EXPORT_PACKAGE_DEPENDENCIES`.
const DEPENDENCIES_KEY: &str = "1942b4fa-b2c5-4546-9385-83f254070067";

#[derive(Arguments)]
struct Export {
    export: Option<Value>,
    targets: Option<Vec<Value>>,
    file: Option<Value>,
    namespace: Value,
    append: bool,
    export_link_interface_libraries: bool,
    cxx_modules_directory: Option<Value>,
    android_mk: Option<Value>,
    export_package_dependencies: bool,
    #[missing]
    missing: Vec<Value>,
    #[unparsed]
    unknown: Vec<Value>,
}

const FOR_TARGETS: &[&str] = &[
    "TARGETS",
    "FILE",
    "NAMESPACE",
    "APPEND",
    "EXPORT_LINK_INTERFACE_LIBRARIES",
    "CXX_MODULES_DIRECTORY",
    "ANDROID_MK",
];
const FOR_SET: &[&str] = &["EXPORT", "FILE", "NAMESPACE", "CXX_MODULES_DIRECTORY", "EXPORT_PACKAGE_DEPENDENCIES"];

pub fn run(cx: &mut Context, arguments: &[Value]) -> Result {
    let Some((mode, rest)) = arguments.split_first() else { return Err(Error::usage("called with too few arguments")) };
    match mode.keyword() {
        "PACKAGE" => register(cx, rest),
        "PACKAGE_INFO" => export_specification(cx, package_info::Request::parse(arguments)?),
        "SETUP" => set_up(cx, Setup::parse(rest)?),
        "SBOM" => Err(Error::unimplemented("export(SBOM)")),
        "EXPORT" => {
            let known = FOR_SET.len() - usize::from(!may_export_dependencies(cx, arguments));
            export(cx, "EXPORT given unknown", Export::parse_only(arguments, &FOR_SET[..known])?)
        }
        _ => export(cx, "Unknown", Export::parse_only(arguments, FOR_TARGETS)?),
    }
}

/// Whether the project has opted in to the experimental keyword, which is pointed out at its first use.
pub fn may_export_dependencies(cx: &mut Context, arguments: &[Value]) -> bool {
    #[derive(Default)]
    struct HasWarned(bool);
    let is_used = arguments.iter().any(|word| word == "EXPORT_PACKAGE_DEPENDENCIES" || word == "PACKAGE_DEPENDENCY");
    let is_enabled = is_used && cx.value("CMAKE_EXPERIMENTAL_EXPORT_PACKAGE_DEPENDENCIES") == DEPENDENCIES_KEY;
    if is_enabled && !std::mem::replace(&mut cx.state::<HasWarned>().0, true) {
        let text = "CMake's EXPORT_PACKAGE_DEPENDENCIES support is experimental. It is meant only for experimentation and feedback to CMake developers.";
        cx.warn_about(Category::Experimental, text);
    }
    is_enabled
}

/// Records that the targets imported from position `first_target` on come from a package.
pub fn note_package(cx: &mut Context, name: &Value, first_target: usize) {
    let imported =
        cx.model.targets[first_target..].iter_mut().filter(|target| target.imported && target.package.is_none());
    if imported.map(|target| target.package = Some(name.clone())).count() > 0 {
        let directory = cx.non_empty(cat!(name, "_CONFIG")).map(|file| path::parent(&file).into());
        let package = FoundPackage { directory, version: cx.value(cat!(name, "_VERSION")) };
        cx.model.found_packages.insert(name.clone(), package);
    }
}

fn check_set(cx: &Context, set: &Value) -> Result {
    if cx.model.export_sets.contains_key(set) {
        Ok(())
    } else {
        Err(Error::usage(format!("Export set \"{set}\" not found.")))
    }
}

fn add(cx: &mut Context, file: ExportFile, targets: Vec<TargetId>) -> Result {
    let export = BuildExport { file, targets, directory: cx.directory_id, origin: cx.backtrace() };
    cx.model.build_exports.push(export);
    Ok(())
}

fn export(cx: &mut Context, unknown: &str, request: Export) -> Result {
    if let Some(word) = request.unknown.first() {
        return Err(Error::usage(format!("{unknown} argument: \"{word}\".")));
    }
    let texts = [
        ("EXPORT", &request.export),
        ("FILE", &request.file),
        ("CXX_MODULES_DIRECTORY", &request.cxx_modules_directory),
    ];
    let empty: Vec<_> = texts
        .iter()
        .filter(|(_, text)| text.as_ref().is_some_and(|text| text.is_empty()))
        .map(|(keyword, _)| *keyword)
        .collect();
    if let Some(problem) = invalid_arguments("EXPORT", &request.missing, &empty).filter(|_| request.export.is_some()) {
        if cx.policies().is_unset(208) {
            cx.warn_about(Category::Author, cat!("export ", problem));
        }
        if cx.policy_or_warn(208, "") {
            return Err(Error::usage(problem));
        }
    }
    let format = if request.android_mk.is_some() { ExportFormat::AndroidMk } else { ExportFormat::Script };
    let name = match (request.android_mk, request.file.filter(|file| !file.is_empty()), &request.export) {
        (Some(file), ..) => file,
        (_, Some(file), _) if path::extension(&file) == b".cmake" => file,
        (_, Some(file), _) => {
            return Err(Error::usage(format!(
                "FILE option given filename \"{file}\" which does not have an extension of \".cmake\".\n"
            )));
        }
        (.., Some(set)) => cat!(set, ".cmake"),
        _ if request.export_link_interface_libraries => ".cmake".into(),
        _ => return Err(Error::usage("FILE <filename> option missing.")),
    };
    let targets = match (&request.export, &request.targets) {
        (Some(set), _) => check_set(cx, set).map(|()| Vec::new())?,
        (None, Some(names)) => names.iter().map(|name| exportable(cx, name)).collect::<Result<_>>()?,
        (None, None) => return Err(Error::usage("EXPORT or TARGETS specifier missing.")),
    };
    let file = cx.binary_path(&name);
    if let Some(position) = cx.model.build_exports.iter().position(|earlier| earlier.file.file == file) {
        if request.append {
            cx.model.build_exports[position].targets.extend(targets);
            return Ok(());
        }
        let repeated = format!("command already specified for the file\n  {name}\nDid you miss 'APPEND' keyword?");
        if cx.policy_or_warn(103, format!("export() {repeated}")) {
            return Err(Error::usage(repeated));
        }
        cx.model.build_exports.remove(position);
    }
    let file = ExportFile {
        set: request.export.unwrap_or_default(),
        file,
        namespace: request.namespace,
        old_link_interface: request.export_link_interface_libraries,
        modules_directory: request.cxx_modules_directory.unwrap_or_default(),
        finds_dependencies: request.export_package_dependencies,
        format,
    };
    add(cx, file, targets)
}

fn export_specification(cx: &mut Context, request: package_info::Request) -> Result {
    if let Some((keyword, _)) = request.for_install.first() {
        return Err(Error::usage(format!("PACKAGE_INFO given unknown argument: \"{keyword}\".")));
    }
    let (export, directory) = request.describe(cx)?;
    check_set(cx, &export.set)?;
    let file = cx.binary_path(&cat!("cps/", directory, "/", export.file));
    if cx.model.build_exports.iter().any(|earlier| earlier.file.file == file) {
        return Err(Error::usage(format!("command already specified for the file {}.", export.file)));
    }
    add(cx, ExportFile { file, ..export }, Vec::new())
}

#[derive(Arguments)]
#[arguments(unknown = "SETUP given unknown argument: \"{}\".")]
struct Setup {
    #[positional]
    set: Value,
    package_dependency: Vec<Vec<Value>>,
    /// Only Apple's frameworks have such settings.
    #[keyword("TARGET")]
    _targets: Vec<Value>,
}

#[derive(Arguments)]
#[arguments(unknown = "PACKAGE_DEPENDENCY given unknown argument: \"{}\".")]
struct Dependency {
    #[positional]
    package: Value,
    enabled: Option<Value>,
    extra_args: Vec<Value>,
}

fn set_up(cx: &mut Context, setup: Setup) -> Result {
    cx.model.export_sets.entry(setup.set.clone()).or_default();
    for words in &setup.package_dependency {
        if !may_export_dependencies(cx, &["PACKAGE_DEPENDENCY".into()]) {
            return Err(Error::usage("SETUP given unknown argument: \"PACKAGE_DEPENDENCY\"."));
        }
        let Dependency { package, enabled, extra_args } = Dependency::parse(words)?;
        let enabled = match enabled.filter(|setting| setting != "AUTO") {
            Some(setting) if !text::is_on(&setting) && !text::is_off(&setting) => {
                return Err(Error::usage(format!("Invalid enable setting for package dependency: \"{setting}\"")));
            }
            setting => setting.map(|setting| text::is_on(&setting)),
        };
        cx.model
            .package_dependencies
            .insert((setup.set.clone(), package), PackageDependency { enabled, arguments: extra_args });
    }
    Ok(())
}

fn exportable(cx: &Context, name: &Value) -> Result<TargetId> {
    let problem = match cx.model.target_names.get(name).map(|&id| (id, &cx.model[id])) {
        Some((_, target)) if target.name != name => format!("given ALIAS target \"{name}\" which may not be exported."),
        Some((_, target)) if target.kind == TargetKind::Utility => {
            format!("given custom target \"{name}\" which may not be exported.")
        }
        Some((id, _)) => return Ok(id),
        None => format!("given target \"{name}\" which is not built by this project."),
    };
    Err(Error::usage(problem))
}

/// Lists the build tree in the user's package registry, where `find_package()` looks.
fn register(cx: &mut Context, arguments: &[Value]) -> Result {
    let package = match arguments {
        [package] if package.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(byte)) => package,
        [package] => {
            return Err(Error::usage(format!(
                "PACKAGE given invalid package name \"{package}\".  Package names must match \"^[A-Za-z0-9_.-]+$\"."
            )));
        }
        [] => return Err(Error::usage("PACKAGE must be given a package name.")),
        _ => return Err(Error::usage(format!("PACKAGE given unknown argument: {}", arguments[1]))),
    };
    let is_wanted = if cx.policies().is_new(90) {
        cx.is_on("CMAKE_EXPORT_PACKAGE_REGISTRY")
    } else {
        !cx.is_on("CMAKE_EXPORT_NO_PACKAGE_REGISTRY")
    };
    let Some(home) = cx.env("HOME").filter(|_| is_wanted) else { return Ok(()) };
    let directory = &cx.directory().binary_dir;
    let entry = cat!(home, "/.cmake/packages/", package, "/", generator::digest(directory));
    if let Err(error) = cx.host.update(&entry, &cat!(directory, "\n"), None) {
        cx.warn(cat!("Cannot create package registry file:\n  ", entry, "\n", error.to_string(), "\n"));
    }
    Ok(())
}
