//! `find_package(CUDAToolkit)`.

mod libraries;
mod targets;

use builtins::invoke;
use builtins::languages::{describe_nvcc, environment_value, find_nvcc, true_value};
use interpreter::prelude::*;
use model::CacheType;
use toolchain::cuda::{NvccLog, banner_version};
use toolchain::probe::capture;

const NVCC: &str = "CUDAToolkit_NVCC_EXECUTABLE";
const BIN_DIR: &str = "CUDAToolkit_BIN_DIR";

/// What is known of a toolkit before its libraries are looked for.
#[derive(Default)]
struct Toolkit {
    root: Value,
    version: Value,
    /// Lists of directories.
    includes: Value,
    libraries: Value,
}

pub fn find(cx: &mut Context) -> Result {
    let Some(toolkit) = locate(cx)? else { return report_absence(cx) };
    let mut parts = toolkit.version.split_str(".");
    for part in ["MAJOR", "MINOR", "PATCH"] {
        cx.set(cat!("CUDAToolkit_VERSION_", part), parts.next().unwrap_or_default());
    }
    cx.set("CUDAToolkit_VERSION", &toolkit.version);
    let target = target_directory(cx, &toolkit.root);
    cx.set("CUDAToolkit_TARGET_DIR", &target);
    let mut includes = toolkit.includes.clone();
    if includes.is_empty() {
        invoke!(
            cx,
            "find_path",
            "CUDAToolkit_INCLUDE_DIRECTORIES",
            "cuda_runtime.h",
            "HINTS",
            path::join(&target, "include")
        )?;
        cx.mark_advanced("CUDAToolkit_INCLUDE_DIRECTORIES");
        includes = cx.value("CUDAToolkit_INCLUDE_DIRECTORIES");
    }
    // The HPC SDK keeps the math libraries beside the toolkit.
    let math = cat!(path::parent(path::parent(&toolkit.root)), "/math_libs/", path::name(&toolkit.root));
    let math = Some(math).filter(|folder| cx.host.is_directory(folder));
    math.iter().for_each(|folder| includes.push_element(cat!(folder, "/include")));
    cx.set("_CUDAToolkit_INCLUDE_DIRECTORIES", &includes);

    let folders: Vec<Value> = toolkit.libraries.elements().chain([target]).collect();
    for suffixes in [["lib64", "lib"], ["lib64/stubs", "lib/stubs"]] {
        invoke!(cx, "find_library", "CUDA_CUDART", "NAMES", "cudart", "PATHS", folders, "PATH_SUFFIXES", suffixes)?;
    }
    if let Some(file) =
        versioned(cx, &path::join(&toolkit.root, "lib"), b"cudart").filter(|_| !cx.is_true("CUDA_CUDART"))
    {
        cx.force_cache("CUDA_CUDART", file, CacheType::FilePath, "Path to a library.");
    }
    cx.mark_advanced("CUDA_CUDART");
    invoke!(cx, "include", "FindPackageHandleStandardArgs")?;
    let required = ["REQUIRED_VARS", "_CUDAToolkit_INCLUDE_DIRECTORIES", "CUDA_CUDART", BIN_DIR];
    invoke!(
        cx,
        "find_package_handle_standard_args",
        "CUDAToolkit",
        required,
        "VERSION_VAR",
        "CUDAToolkit_VERSION",
        "HANDLE_VERSION_RANGE"
    )?;
    if !cx.is_true("CUDAToolkit_FOUND") {
        return Ok(());
    }
    let library_dir = Value::new(path::parent(&cx.value("CUDA_CUDART")));
    let real = |folder: &[u8]| cx.host.canonicalize(folder).ok();
    let top = toolkit.root.rsplit_once_str("/targets/").map_or(&toolkit.root[..], |(top, _)| top);
    let holds_nvvm = |folder: &&[u8]| cx.host.is_directory(&cat!(folder, "/nvvm"));
    let library_root = [top, path::parent(&library_dir), b"/usr/lib/cuda"].into_iter().find(holds_nvvm).map(Value::new);
    let search: Vec<Value> = real(&library_dir)
        .into_iter()
        .chain(toolkit.libraries.elements())
        .chain(math.map(|folder| cat!(folder, "/lib64")))
        .collect();
    library_root.into_iter().for_each(|folder| cx.set("CUDAToolkit_LIBRARY_ROOT", folder));
    cx.set("CUDAToolkit_INCLUDE_DIRS", includes);
    cx.set("CUDAToolkit_LIBRARY_DIR", library_dir);
    cx.set("CUDAToolkit_LIBRARY_SEARCH_DIRS", list::join(search));
    targets::import(cx)
}

/// NVIDIA's Python wheels have each shared library only under its versioned name.
fn versioned(cx: &Context, folder: &[u8], name: &[u8]) -> Option<Value> {
    let (entries, stem) = (cx.host.list(folder).ok()?, cat!("lib", name, ".so."));
    let names = entries.into_iter().map(|entry| entry.name).filter(|file| file.starts_with(&stem));
    names.min().map(|file| path::join(folder, file))
}

fn locate(cx: &mut Context) -> Result<Option<Toolkit>> {
    if let Some(root) = true_value(cx, "CMAKE_CUDA_COMPILER_TOOLKIT_ROOT") {
        cx.set(BIN_DIR, cat!(root, "/bin"));
        cx.set(NVCC, cat!(root, "/bin/nvcc"));
        let [version, includes, libraries] =
            ["COMPILER_TOOLKIT_VERSION", "TOOLKIT_INCLUDE_DIRECTORIES", "HOST_IMPLICIT_LINK_DIRECTORIES"]
                .map(|name| cx.value(cat!("CMAKE_CUDA_", name)));
        return Ok(Some(Toolkit { root, version, includes, libraries }));
    }
    let named = true_value(cx, "CMAKE_CUDA_COMPILER").or_else(|| environment_value(cx, "CUDACXX"));
    let beside = named.filter(|program| path::is_absolute(program)).map(|program| Value::new(path::parent(&program)));
    if let Some(folder) = true_value(cx, BIN_DIR).or(beside) {
        invoke!(cx, "find_program", NVCC, "NAMES", "nvcc", "PATHS", folder, "NO_DEFAULT_PATH")?;
    }
    let toolkit = match find_nvcc(cx, NVCC, true)? {
        Some(nvcc) => ask(cx, &nvcc),
        None => match without_compiler(cx)? {
            Some(toolkit) => toolkit,
            None => return Ok(None),
        },
    };
    cx.force_cache(BIN_DIR, cat!(toolkit.root, "/bin"), CacheType::Path, "");
    [BIN_DIR, NVCC].into_iter().for_each(|name| cx.mark_advanced(name));
    Ok(Some(toolkit))
}

/// Asks nvcc about its toolkit, unless the same file has answered in this build folder before.
fn ask(cx: &mut Context, nvcc: &Value) -> Toolkit {
    let names = ["NVCC", "ROOT", "VERSION", "INCLUDES", "LIBRARIES"].map(|name| cat!("_CUDAToolkit_KNOWN_", name));
    let identity = cat!(nvcc, format!(" {:?}", cx.host.metadata(nvcc).ok().map(|file| (file.modified, file.size))));
    if cx.cached(&names[0]) != Some(&identity) {
        let output = describe_nvcc(cx, nvcc);
        let log = NvccLog(&output);
        let banner = || {
            banner_version(
                &capture(
                    &*cx.host,
                    &cx.environment,
                    &cx.model.root().binary_dir,
                    vec![nvcc.clone(), "--version".into()],
                )
                .log,
            )
        };
        let root = log.toolkit_root().unwrap_or_else(|| path::parent(path::parent(nvcc)).into());
        let version = log.version().or_else(banner).unwrap_or_default();
        let answers =
            [identity, root, version, list::join(log.include_directories()), list::join(log.library_directories())];
        names.iter().zip(answers).for_each(|(name, answer)| cx.force_cache(name, answer, CacheType::Internal, ""));
    }
    let [_, root, version, includes, libraries] = names.map(|name| cx.value(name));
    Toolkit { root, version, includes, libraries }
}

/// A toolkit that has only its libraries states its version in a file.
fn without_compiler(cx: &mut Context) -> Result<Option<Toolkit>> {
    const FILE: &str = "CUDAToolkit_SENTINEL_FILE";
    let stated = cx.non_empty("CUDAToolkit_ROOT").or_else(|| environment_value(cx, "CUDAToolkit_ROOT"));
    let roots = stated.map_or_else(
        || environment_value(cx, "CUDA_PATH").into_iter().chain(["/usr/local/cuda".into()]).collect(),
        |root| vec![root],
    );
    invoke!(cx, "find_file", FILE, "NAMES", "version.txt", "version.json", "PATHS", roots, "NO_DEFAULT_PATH")?;
    cx.mark_advanced(FILE);
    Ok(true_value(cx, FILE).map(|file| {
        let text = cx.host.read(&file).unwrap_or_default();
        let mut numbers = text.split(|byte| !byte.is_ascii_digit() && *byte != b'.');
        let version = numbers.find(|number| number.split_str(".").filter(|part| !part.is_empty()).count() == 3);
        Toolkit { root: path::parent(&file).into(), version: version.unwrap_or_default().into(), ..Toolkit::default() }
    }))
}

/// A toolkit for cross-compiling has one folder for each target.
fn target_directory(cx: &Context, root: &Value) -> Value {
    let names: &[&str] = match cx.value("CMAKE_SYSTEM_PROCESSOR").keyword() {
        _ if !cx.is_true("CMAKE_CROSSCOMPILING") => &[],
        "aarch64" => &["aarch64-linux", "sbsa-linux"],
        "x86_64" => &["x86_64-linux"],
        _ => &[],
    };
    let mut folders = names.iter().map(|name| cat!(root, "/targets/", name));
    folders.find(|folder| cx.host.is_directory(folder)).unwrap_or_else(|| root.clone())
}

fn report_absence(cx: &mut Context) -> Result {
    let place = match (cx.non_empty("CUDAToolkit_ROOT"), environment_value(cx, "CUDAToolkit_ROOT")) {
        (Some(root), _) => cat!("path specified by variable CUDAToolkit_ROOT=", root),
        (None, Some(root)) => cat!("path specified by environment variable CUDAToolkit_ROOT=", root),
        (None, None) => "any searched paths, please set CUDAToolkit_ROOT".into(),
    };
    let text = cat!("Could not find `nvcc` executable in ", place);
    cx.set("CUDAToolkit_FOUND", "FALSE");
    if cx.is_true("CUDAToolkit_FIND_REQUIRED") {
        Err(Error::message(text).fatal())
    } else if cx.is_true("CUDAToolkit_FIND_QUIETLY") {
        Ok(())
    } else {
        invoke!(cx, "message", "STATUS", text)
    }
}
