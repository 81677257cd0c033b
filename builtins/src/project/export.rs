//! `export()`: making the targets of a build tree available to other projects.

use interpreter::prelude::*;
use model::install::{BuildExport, ExportFile};
use model::{TargetId, TargetKind};

pub const HELP: &str = "Writes a file from which other projects import targets of this build tree.";

#[derive(Arguments)]
#[arguments(unknown = "Unknown argument: \"{}\".")]
struct Export {
    export: Option<Value>,
    targets: Option<Vec<Value>>,
    file: Option<Value>,
    namespace: Value,
    append: bool,
    export_link_interface_libraries: bool,
    #[keyword("CXX_MODULES_DIRECTORY")]
    _modules_directory: Value,
    #[keyword("ANDROID_MK", "EXPORT_PACKAGE_DEPENDENCIES", "PACKAGE_INFO", "SBOM", "SETUP")]
    unsupported: Vec<(&'static str, Vec<Value>)>,
}

pub fn run(cx: &mut Context, arguments: &[Value]) -> Result {
    match arguments {
        [] | [_] => Err(Error::usage("called with too few arguments")),
        [keyword, rest @ ..] if keyword == "PACKAGE" => register(cx, rest),
        _ => export(cx, Export::parse(arguments)?),
    }
}

fn export(cx: &mut Context, request: Export) -> Result {
    if let Some((keyword, _)) = request.unsupported.first() {
        return Err(Error::unimplemented(format!("export({keyword})")));
    }
    let file = match (request.file.filter(|file| !file.is_empty()), &request.export) {
        (Some(file), _) if path::extension(&file) == b".cmake" => cx.binary_path(&file),
        (Some(file), _) => {
            return Err(Error::usage(format!(
                "FILE option given filename \"{file}\" which does not have an extension of \".cmake\".\n"
            )));
        }
        (None, Some(set)) => cx.binary_path(&cat!(set, ".cmake")),
        (None, None) => return Err(Error::usage("FILE <filename> option missing.")),
    };
    let targets = match (&request.export, &request.targets) {
        (Some(set), _) if cx.model.export_sets.contains_key(set) => Vec::new(),
        (Some(set), _) => return Err(Error::usage(format!("Export set \"{set}\" not found."))),
        (None, Some(names)) => names.iter().map(|name| exportable(cx, name)).collect::<Result<_>>()?,
        (None, None) => return Err(Error::usage("EXPORT or TARGETS specifier missing.")),
    };
    if let Some(position) = cx.model.build_exports.iter().position(|earlier| earlier.file.file == file) {
        if request.append {
            cx.model.build_exports[position].targets.extend(targets);
            return Ok(());
        }
        let repeated = format!(
            "command already specified for the file\n  {}\nDid you miss 'APPEND' keyword?",
            path::name(&file).as_bstr()
        );
        if cx.policy_or_warn(103, format!("export() {repeated}")) {
            return Err(Error::usage(repeated));
        }
        cx.model.build_exports.remove(position);
    }
    let set = request.export.unwrap_or_default();
    let file = ExportFile {
        set,
        file,
        namespace: request.namespace,
        old_link_interface: request.export_link_interface_libraries,
    };
    let export = BuildExport { file, targets, directory: cx.directory_id, origin: cx.backtrace() };
    cx.model.build_exports.push(export);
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
