//! `find_package(CUDA)`, which predates the CUDA language.

pub mod architectures;
mod commands;
mod helpers;
mod wrap;

use builtins::invoke;
use builtins::languages::{describe_nvcc, environment_value, true_value};
use interpreter::prelude::*;
use model::CacheType;
use toolchain::at_least;
use toolchain::cuda::{NvccLog, banner_version};

const ROOT: &str = "CUDA_TOOLKIT_ROOT_DIR";
const TARGET_DIR: &str = "CUDA_TOOLKIT_TARGET_DIR";
const NVCC: &str = "CUDA_NVCC_EXECUTABLE";
const STATIC_RUNTIME: &str = "CUDA_USE_STATIC_CUDA_RUNTIME";

const SWITCHES: [(&str, &str, &str); 7] = [
    ("CUDA_ATTACH_VS_BUILD_RULE_TO_CUDA_FILE", "ON", "Attach the build rule to the CUDA source file."),
    ("CUDA_BUILD_CUBIN", "OFF", "Also compile each CUDA source to a cubin file."),
    ("CUDA_BUILD_EMULATION", "OFF", "Build in emulation mode."),
    ("CUDA_HOST_COMPILATION_CPP", "ON", "Treat host code as C++."),
    ("CUDA_PROPAGATE_HOST_FLAGS", "ON", "Pass the C or C++ flags to the host compiler."),
    ("CUDA_SEPARABLE_COMPILATION", "OFF", "Compile device code so that it can be linked."),
    ("CUDA_VERBOSE_BUILD", "OFF", "Print the commands that compile CUDA sources."),
];

const IMAGE_LIBRARIES: [&str; 11] =
    ["nppc", "nppial", "nppicc", "nppidei", "nppif", "nppig", "nppim", "nppist", "nppisu", "nppitc", "npps"];
const LIBRARIES: [&str; 10] = [
    "cudart_static",
    "cudadevrt",
    "cupti",
    "cufft",
    "cublas",
    "cusparse",
    "curand",
    "cusolver",
    "nvToolsExt",
    "OpenCL",
];

pub fn find(cx: &mut Context) -> Result {
    offer_settings(cx)?;
    forget_if_moved(cx);
    find_compiler(cx)?;
    find_headers(cx)?;
    find_libraries(cx)?;
    for name in [ROOT, TARGET_DIR] {
        cx.force_cache(
            cat!(name, "_INTERNAL"),
            cx.value(name),
            CacheType::Internal,
            "What the other entries were found for.",
        );
    }
    cx.set("CUDA_NVCC_INCLUDE_DIRS_USER", "");
    invoke!(cx, "include", "FindPackageHandleStandardArgs")?;
    let runtime = if cx.is_true(STATIC_RUNTIME) { "CUDA_cudart_static_LIBRARY" } else { "CUDA_CUDART_LIBRARY" };
    invoke!(
        cx,
        "find_package_handle_standard_args",
        "CUDA",
        "REQUIRED_VARS",
        ROOT,
        NVCC,
        "CUDA_INCLUDE_DIRS",
        runtime,
        "VERSION_VAR",
        "CUDA_VERSION"
    )?;
    cx.define(commands::COMMANDS);
    cx.define(helpers::COMMANDS);
    architectures::define(cx)
}

/// The configurations that have flag variables.
fn configurations(cx: &Context) -> model::OrderedSet<Value> {
    cx.elements("CMAKE_BUILD_TYPE")
        .into_iter()
        .chain(["Debug", "MinSizeRel", "Release", "RelWithDebInfo"].map(Value::from))
        .collect()
}

fn offer_settings(cx: &mut Context) -> Result {
    let wide = (
        "CUDA_64_BIT_DEVICE_CODE",
        if cx.value("CMAKE_SIZEOF_VOID_P") == "8" { "ON" } else { "OFF" },
        "Compile 64-bit device code.",
    );
    for (name, default, help) in SWITCHES.into_iter().chain([wide]) {
        if cx.get_normal(name).is_none() || !cx.policies().is_new(77) {
            cx.default_cache(name, default, CacheType::Bool, help);
        }
        cx.mark_advanced(name);
    }
    let suffixes = configurations(cx).into_iter().map(|name| cat!("_", name.upper()));
    for name in [Value::EMPTY].into_iter().chain(suffixes).map(|suffix| cat!("CUDA_NVCC_FLAGS", suffix)) {
        cx.default_cache(
            &name,
            cx.value(cat!(name, "_INIT")).trim_ascii(),
            CacheType::String,
            "A list of arguments for nvcc.",
        );
        cx.mark_advanced(name);
    }
    cx.default_cache("CUDA_GENERATED_OUTPUT_DIR", "", CacheType::Path, "Where compiled CUDA files go.");
    cx.mark_advanced("CUDA_GENERATED_OUTPUT_DIR");
    // nvcc cannot run a host compiler through ccache.
    let is_real = |program: &Value| !cx.host.canonicalize(program).is_ok_and(|real| real.ends_with(b"/ccache"));
    let host = environment_value(cx, "CUDAHOSTCXX").or_else(|| cx.non_empty("CMAKE_C_COMPILER").filter(is_real));
    cx.default_cache(
        "CUDA_HOST_COMPILER",
        host.unwrap_or_default(),
        CacheType::FilePath,
        "Host side compiler used by NVCC",
    );
    Ok(())
}

/// What was found for another toolkit is looked for again.
fn forget_if_moved(cx: &mut Context) {
    if cx.value(ROOT) == cx.value(cat!(ROOT, "_INTERNAL")) {
        return;
    }
    let libraries =
        LIBRARIES.iter().chain(&IMAGE_LIBRARIES).chain(&["CUDART", "CUDA"]).map(|name| cat!("CUDA_", name, "_LIBRARY"));
    let others = [TARGET_DIR, NVCC, "CUDA_VERSION", "CUDA_TOOLKIT_INCLUDE"].map(Value::from);
    libraries.chain(others).for_each(|name| cx.remove_cache(name));
}

fn find_compiler(cx: &mut Context) -> Result {
    if !cx.is_true(ROOT) {
        const FOUND: &str = "_CUDA_NVCC_IN_TOOLKIT";
        let stated = ["ENV", "CUDA_TOOLKIT_ROOT", "ENV", "CUDA_PATH", "ENV", "CUDA_BIN_PATH"];
        let search = ["NAMES", "nvcc", "NO_CACHE", "PATHS"];
        invoke!(cx, "find_program", FOUND, search, stated, "PATH_SUFFIXES", "bin", "NO_DEFAULT_PATH")?;
        invoke!(cx, "find_program", FOUND, search, "/opt/cuda/bin", "/usr/local/cuda/bin")?;
        if let Some(nvcc) = true_value(cx, FOUND) {
            // The program may be a wrapper, or lie outside the toolkit as conda's does.
            let root = NvccLog(&describe_nvcc(cx, &nvcc)).toolkit_root();
            let root = root.unwrap_or_else(|| path::parent(path::parent(&nvcc)).into());
            cx.force_cache(ROOT, root, CacheType::Path, "Toolkit location.");
        } else if cx.is_true("CUDA_FIND_REQUIRED") {
            return Err(Error::message("Specify CUDA_TOOLKIT_ROOT_DIR").fatal());
        } else if !cx.is_true("CUDA_FIND_QUIETLY") {
            invoke!(cx, "message", "CUDA_TOOLKIT_ROOT_DIR not found or specified")?;
        }
    }
    let root = cx.value(ROOT);
    let for_target = cat!(root, "/targets/", cx.value("CMAKE_SYSTEM_PROCESSOR"), "-linux");
    cx.set(
        TARGET_DIR,
        if cx.is_true("CMAKE_CROSSCOMPILING") && cx.host.is_directory(&for_target) { for_target } else { root.clone() },
    );
    if let Some(nvcc) = environment_value(cx, NVCC) {
        cx.default_cache(NVCC, nvcc, CacheType::FilePath, "The CUDA compiler");
    }
    let places = ["ENV", "CUDA_PATH", "ENV", "CUDA_BIN_PATH", "PATH_SUFFIXES", "bin", "bin64", "NO_DEFAULT_PATH"];
    invoke!(cx, "find_program", NVCC, "NAMES", "nvcc", "PATHS", root, places, "NO_CMAKE_FIND_ROOT_PATH")?;
    invoke!(cx, "find_program", NVCC, "nvcc")?;
    cx.mark_advanced(NVCC);
    if let Some(nvcc) = true_value(cx, NVCC).filter(|_| !cx.is_true("CUDA_VERSION")) {
        let banner = crate::support::remembered_output(cx, vec![nvcc, "--version".into()]).unwrap_or_default();
        let release = list::join_with(banner_version(&banner).unwrap_or_default().split_str(".").take(2), ".");
        cx.force_cache("CUDA_VERSION", release, CacheType::String, "Version of CUDA as computed from nvcc.");
        cx.mark_advanced("CUDA_VERSION");
    }
    let version = cx.value("CUDA_VERSION");
    let (major, minor) = version.split_once_str(".").unwrap_or_default();
    cx.set("CUDA_VERSION_MAJOR", major);
    cx.set("CUDA_VERSION_MINOR", minor);
    cx.set("CUDA_VERSION_STRING", version);
    Ok(())
}

fn find_headers(cx: &mut Context) -> Result {
    const INCLUDE: &str = "CUDA_TOOLKIT_INCLUDE";
    let places = ["ENV", "CUDA_PATH", "ENV", "CUDA_INC_PATH", "PATH_SUFFIXES", "include", "NO_DEFAULT_PATH"];
    invoke!(cx, "find_path", INCLUDE, "device_functions.h", "PATHS", cx.value(TARGET_DIR), places)?;
    invoke!(cx, "find_path", INCLUDE, "device_functions.h")?;
    cx.mark_advanced(INCLUDE);
    cx.set("CUDA_HAS_FP16", text::boolean(cx.host.exists(&cat!(cx.value(INCLUDE), "/cuda_fp16.h"))));
    cx.set("CUDA_INCLUDE_DIRS", cx.value(INCLUDE));
    invoke!(
        cx,
        "find_path",
        "CUDA_SDK_ROOT_DIR",
        "common/inc/cutil.h",
        "HINTS",
        "ENV",
        "NVSDKCOMPUTE_ROOT",
        "ENV",
        "NVSDKCUDA_ROOT"
    )
}

/// Looks in the toolkit first, and then in the system.
fn find_library(cx: &mut Context, variable: &Value, names: &Value, help: &Value, subfolder: &[u8]) -> Result {
    let (names, suffixes) = (Vec::from_iter(names.elements()), ["lib64", "lib"].map(|folder| cat!(subfolder, folder)));
    let places = ["ENV", "CUDA_PATH", "ENV", "CUDA_LIB_PATH", "NO_DEFAULT_PATH", "PATH_SUFFIXES"];
    invoke!(
        cx,
        "find_library",
        variable,
        "NAMES",
        names,
        "PATHS",
        cx.value(TARGET_DIR),
        places,
        suffixes,
        "DOC",
        help
    )?;
    if !cx.is_true("CMAKE_CROSSCOMPILING") {
        invoke!(cx, "find_library", variable, "NAMES", names, "PATHS", "/usr/lib/nvidia-current", "DOC", help)?;
    }
    Ok(())
}

fn find_toolkit_library(cx: &mut Context, name: &Value, subfolder: &[u8]) -> Result {
    let variable = cat!("CUDA_", name, "_LIBRARY");
    find_library(cx, &variable, name, &cat!("\"", name, "\" library"), subfolder)?;
    invoke!(cx, "mark_as_advanced", variable)
}

fn find_libraries(cx: &mut Context) -> Result {
    let variable = |name: &str| cat!("CUDA_", name, "_LIBRARY");
    for (entry, name) in [("CUDART", "cudart"), ("CUDA", "cuda")] {
        find_library(cx, &variable(entry), &name.into(), &"Path to a library.".into(), b"")?;
        cx.mark_advanced(variable(entry));
    }
    let has_compression = !at_least(&cx.value("CUDA_VERSION"), "11");
    for name in LIBRARIES.into_iter().chain(IMAGE_LIBRARIES).chain(has_compression.then_some("nppicom")) {
        find_toolkit_library(cx, &name.into(), if name == "cupti" { b"extras/CUPTI/" } else { b"" })?;
    }
    cx.set("CUDA_npp_LIBRARY", list::join(IMAGE_LIBRARIES.map(|name| cx.value(variable(name)))));
    cx.set("CUDA_CUFFT_LIBRARIES", cx.value(variable("cufft")));
    cx.set("CUDA_CUBLAS_LIBRARIES", cx.value(variable("cublas")));
    if cx.is_true(variable("cudart_static")) {
        invoke!(cx, "option", STATIC_RUNTIME, "Use the static version of the CUDA runtime library if available", "ON")?;
    } else {
        cx.force_cache(STATIC_RUNTIME, "OFF", CacheType::Internal, "");
    }
    let mut runtime = vec![cx.value(variable("CUDART"))];
    if cx.is_true(STATIC_RUNTIME) {
        invoke!(cx, "find_package", "Threads", "REQUIRED", cx.is_true("CUDA_FIND_QUIETLY").then_some("QUIET"))?;
        invoke!(cx, "find_library", variable("rt"), "rt")?;
        cx.mark_advanced(variable("rt"));
        runtime = vec![cx.value(variable("cudart_static")), "Threads::Threads".into()];
        runtime.extend(cx.elements("CMAKE_DL_LIBS").into_iter().chain(true_value(cx, variable("rt"))));
    }
    cx.set("CUDA_LIBRARIES", list::join(runtime));
    Ok(())
}
