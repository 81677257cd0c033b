//! The CUDA language's toolkit, host compiler and architectures.

use interpreter::Host;
use interpreter::prelude::*;
use model::{CacheType, shell};
use toolchain::Seeder;
use toolchain::cuda::{self, NvccLog, RUNTIME_LIBRARIES};
use toolchain::identify::Macros;
use toolchain::implicit::LinkLine;
use toolchain::probe::in_english;

use super::identify::Question;
use super::{environment_value, locate, true_value};
use crate::invoke;

const ARCHITECTURES: &str = "CMAKE_CUDA_ARCHITECTURES";
pub(super) const DEFAULT_ARCHITECTURE: &str = "_CMAKE_CUDA_DEFAULT_ARCHITECTURE";
const HOST_COMPILER: &str = "CMAKE_CUDA_HOST_COMPILER";
/// Makes nvcc list the commands that would build a program, without reading the source.
const DRY_RUN: [&str; 2] = ["--dryrun", "empty.cu"];

/// Settles what nvcc gets as `-ccbin`: a compiler, or the folder that holds one. The environment has the last word.
pub(super) fn choose_host_compiler(cx: &mut Context) -> Result {
    const FROM_ENVIRONMENT: &str = "CUDAHOSTCXX";
    if let Some(given) = environment_value(cx, FROM_ENVIRONMENT) {
        let program = if cx.host.is_directory(&given) { None } else { locate::from_environment(cx, FROM_ENVIRONMENT)? };
        cx.set(HOST_COMPILER, program.map_or(given, |(program, _)| program));
    } else if let Some(given) = true_value(cx, HOST_COMPILER).filter(|it| !path::is_absolute(it) || !cx.host.exists(it))
    {
        let missing = || cat!("Could not find the compiler specified in the variable ", HOST_COMPILER, ":\n ", given);
        let program = locate::on_path(cx, &given).ok_or_else(|| Error::message(missing()))?;
        cx.model.cache_entry_mut(HOST_COMPILER).into_iter().for_each(|entry| entry.value = program.clone());
        cx.set(HOST_COMPILER, program);
    }
    Ok(())
}

/// What an nvcc says about its toolkit.
pub fn describe_nvcc(cx: &mut Context, nvcc: &Value) -> Vec<u8> {
    let host = true_value(cx, HOST_COMPILER).map(|program| cat!("-ccbin=", program));
    let words = [nvcc.clone()].into_iter().chain(host).chain(DRY_RUN.map(Value::from));
    let (prober, environment) = (super::probe::prober(cx), in_english(&cx.environment));
    let folder = cat!(cx.model.root().binary_dir, "/CMakeFiles/CUDAToolkit");
    let ask = |words: &Vec<Value>| prober.ask_compiler(words, &environment, &folder, &DRY_RUN[1].into()).log;
    prober.in_parallel(&[words.collect()], ask).concat()
}

/// Identifies nvcc and its host compiler. Returns false for any other compiler.
pub(super) fn identify_nvcc(question: &Question, facts: &mut Seeder) -> bool {
    let outcome = question.ask(&DRY_RUN.map(Value::from));
    let log = NvccLog(&outcome.log);
    let (Some(version), Some(host_compiler)) = (log.version(), log.host_compiler()) else { return false };
    let locate = |program: &Value| {
        let mut files =
            log.setting("PATH").unwrap_or_default().split_str(":").map(|folder| path::join(folder, program));
        let found = files.find(|file| !path::is_absolute(program) && question.host.is_file(file));
        found.map_or_else(|| program.clone(), |file| path::normalize(&file))
    };
    let link = log.host_link();
    let standard = shell::split(&outcome.log).into_iter().find(|word| word.starts_with(b"-std="));
    let words = [locate(&host_compiler)]
        .into_iter()
        .chain(standard)
        .chain(["-x", "c++", "-E", "-dM", "empty.cu"].map(Value::from));
    let host_log = question.run(&words.collect::<Vec<_>>()).log;
    let macros = Macros(&host_log);
    let (host_id, host_version) = macros.identity().unwrap_or_default();
    macros.describe_target(facts);
    facts.set("CMAKE_CUDA_COMPILER_ID", "NVIDIA");
    facts.set("CMAKE_CUDA_COMPILER_VERSION", version);
    facts.set("CMAKE_CUDA_COMPILER_FRONTEND_VARIANT", "");
    facts.set("CMAKE_CUDA_SIMULATE_ID", host_id);
    facts.set("CMAKE_CUDA_SIMULATE_VERSION", list::join_with(host_version.split_str(".").take(2), "."));
    facts.set("CMAKE_CUDA_HOST_COMPILER_ID", host_id);
    facts.set("CMAKE_CUDA_HOST_COMPILER_VERSION", host_version);
    facts.set("CMAKE_CUDA_HOST_LINK_LAUNCHER", link.first().map(locate).unwrap_or_default());
    facts.set(DEFAULT_ARCHITECTURE, log.default_architecture().unwrap_or_default());
    let line = LinkLine::from_words(&link);
    let uses = |library: &str| line.libraries.iter().any(|name| name == library);
    let runtime = if uses("cudart_static") {
        "STATIC"
    } else if uses("cudart") {
        "SHARED"
    } else {
        "NONE"
    };
    facts.set("CMAKE_CUDA_RUNTIME_LIBRARY_DEFAULT", runtime);
    let libraries = line.libraries.iter().filter(|name| !RUNTIME_LIBRARIES.contains(&name.keyword()));
    facts.set("CMAKE_CUDA_HOST_IMPLICIT_LINK_LIBRARIES", list::join(libraries));
    // In NVIDIA's Python wheels, nvcc names a lib64 that is not there.
    let is_misled = !line.directories.iter().any(|folder| question.host.is_directory(folder));
    let beside = log
        .toolkit_root()
        .map(|root| path::join(&root, "lib"))
        .filter(|folder| is_misled && question.host.is_directory(folder));
    facts.set("CMAKE_CUDA_HOST_IMPLICIT_LINK_DIRECTORIES", list::join(line.directories.iter().chain(&beside)));
    facts.set("CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES", list::join(log.include_directories()));
    describe_layout(question.host, &log, &question.program(), facts);
    true
}

fn describe_layout(host: &dyn Host, log: &NvccLog, nvcc: &[u8], facts: &mut Seeder) {
    let root = log.toolkit_root().unwrap_or_else(|| path::parent(path::parent(nvcc)).into());
    let candidates = [log.library_root(), Some("/usr/lib/cuda".into()), Some("/usr/lib/nvidia-cuda-toolkit".into())];
    let holds_libdevice = |folder: &Value| host.is_directory(&cat!(folder, "/nvvm/libdevice"));
    let library_root = [Some(root.clone())].into_iter().chain(candidates).flatten().find(holds_libdevice);
    let has_stub = |folder: &Value| host.exists(&cat!(folder, "/bin/crt/link.stub"));
    let tools = Some(Value::from("/usr/lib/nvidia-cuda-toolkit"))
        .filter(|debian| !has_stub(&root) && root == "/usr" && has_stub(debian));
    facts.set("CMAKE_CUDA_COMPILER_TOOLKIT_VERSION", log.version().unwrap_or_default());
    facts.set("CMAKE_CUDA_COMPILER_LIBRARY_ROOT", library_root.unwrap_or_else(|| root.clone()));
    facts.set("CMAKE_CUDA_COMPILER_TOOLKIT_LIBRARY_ROOT", tools.unwrap_or_else(|| root.clone()));
    facts.set("CMAKE_CUDA_DEVICE_LINKER", cat!(root, "/bin/nvlink"));
    facts.set("CMAKE_CUDA_FATBINARY", cat!(root, "/bin/fatbinary"));
    facts.set("CMAKE_CUDA_COMPILER_TOOLKIT_ROOT", root);
}

/// Looks for nvcc where the user points, on the `PATH`, and where NVIDIA's installer puts it.
/// The result goes in `variable`, in the cache if asked.
pub fn find_nvcc(cx: &mut Context, variable: &str, cached: bool) -> Result<Option<Value>> {
    let no_cache = (!cached).then_some("NO_CACHE");
    let roots: Vec<Value> =
        cx.non_empty("CUDAToolkit_ROOT").into_iter().chain(environment_value(cx, "CUDAToolkit_ROOT")).collect();
    invoke!(
        cx,
        "find_program",
        variable,
        "NAMES",
        "nvcc",
        "PATHS",
        roots,
        "PATH_SUFFIXES",
        "bin",
        "NO_DEFAULT_PATH",
        no_cache
    )?;
    if !cx.is_true(variable) && roots.is_empty() {
        let entries = cx.host.list(b"/usr/local").unwrap_or_default();
        let mut versions: Vec<&[u8]> = entries.iter().filter_map(|entry| entry.name.strip_prefix(b"cuda-")).collect();
        versions.sort_by(|left, right| text::compare_versions(right, left));
        let installed: Vec<Value> = versions.into_iter().map(|version| cat!("/usr/local/cuda-", version)).collect();
        let places = ["PATHS", "ENV", "CUDA_PATH", "/usr/local/cuda"];
        invoke!(cx, "find_program", variable, "NAMES", "nvcc", places, installed, "PATH_SUFFIXES", "bin", no_cache)?;
    }
    Ok(true_value(cx, variable))
}

/// Clang compiles with the headers and libraries of a toolkit that it does not belong to.
fn describe_toolkit_for_clang(cx: &mut Context, facts: &mut Seeder) -> Result {
    let missing =
        "Failed to find nvcc.\nCompiler requires the CUDA toolkit.  Please set the CUDAToolkit_ROOT variable.";
    let nvcc = find_nvcc(cx, "_CMAKE_CUDA_NVCC", false)?.ok_or_else(|| Error::message(missing))?;
    let output = describe_nvcc(cx, &nvcc);
    describe_layout(&*cx.host, &NvccLog(&output), &nvcc, facts);
    let root = facts.value("CMAKE_CUDA_COMPILER_TOOLKIT_ROOT");
    let holding = |folders: &[&str], file: &str| {
        folders.iter().map(|folder| path::join(&root, folder)).find(|folder| cx.host.exists(&path::join(folder, file)))
    };
    let headers = holding(&["include"], "cuda_runtime.h").into_iter().chain(holding(&["include/cccl"], "cuda"));
    facts.set("CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES", list::join(headers));
    facts.set(
        "CMAKE_CUDA_HOST_IMPLICIT_LINK_DIRECTORIES",
        holding(&["lib64", "lib"], "libcudart_static.a").unwrap_or_default(),
    );
    facts.set("CMAKE_CUDA_HOST_IMPLICIT_LINK_LIBRARIES", "");
    facts.set("CMAKE_CUDA_RUNTIME_LIBRARY_DEFAULT", "STATIC");
    facts.set(DEFAULT_ARCHITECTURE, NvccLog(&output).default_architecture().unwrap_or_default());
    Ok(())
}

/// Completes the facts about an identified compiler, and settles the default architectures.
pub(super) fn describe_toolkit(cx: &mut Context, facts: &mut Seeder) -> Result {
    let is_nvcc = facts.value("CMAKE_CUDA_COMPILER_ID") == "NVIDIA";
    if !is_nvcc {
        describe_toolkit_for_clang(cx, facts)?;
    }
    let compiler_version = facts.version();
    let toolkit = facts.value("CMAKE_CUDA_COMPILER_TOOLKIT_VERSION");
    let all = cuda::architectures(&toolkit, (!is_nvcc).then_some(&compiler_version));
    facts.set("CMAKE_CUDA_ARCHITECTURES_ALL", cuda::architecture_list(&all));
    facts.set("CMAKE_CUDA_ARCHITECTURES_ALL_MAJOR", cuda::architecture_list(&cuda::majors(&all)));
    facts.set("CMAKE_CUDA_HOST_COMPILER_ENV_VAR", "CUDAHOSTCXX");
    facts.set(HOST_COMPILER, cx.value(HOST_COMPILER));
    if let Some(wanted) = environment_value(cx, "CUDAARCHS").filter(|_| cx.get(ARCHITECTURES).is_none()) {
        cx.default_cache(ARCHITECTURES, wanted, CacheType::String, "CUDA architectures");
    }
    match cx.get(ARCHITECTURES) {
        Some(given) if given.is_empty() => Err(Error::message("CMAKE_CUDA_ARCHITECTURES must be non-empty if set.")),
        Some(given) if !text::is_off(given) && !cuda::is_architecture_list(given) => Err(Error::message(cat!(
            "CMAKE_CUDA_ARCHITECTURES:\n  ",
            given,
            "\nis not one of the following:\n  * a semicolon-separated list of integers, each optionally\n    \
             followed by '-real' or '-virtual'\n  * a special value: all, all-major, native\n"
        ))),
        None if !is_nvcc || cx.policies().is_new(104) => {
            cx.default_cache(ARCHITECTURES, facts.value(DEFAULT_ARCHITECTURE), CacheType::String, "CUDA architectures");
            Ok(())
        }
        _ => Ok(()),
    }
}

/// Sets the pieces of the rule variables that depend on the toolkit.
pub(super) fn seed_toolkit_flags(cx: &mut Context) {
    let folders =
        cx.elements("CMAKE_CUDA_HOST_IMPLICIT_LINK_DIRECTORIES").into_iter().map(|folder| cat!(" -L\"", folder, "\""));
    let libraries = cx.elements("CMAKE_CUDA_HOST_IMPLICIT_LINK_LIBRARIES").into_iter();
    let libraries =
        libraries.map(|name| if name.contains(&b'/') { cat!(" \"", name, "\"") } else { cat!(" -l", name) });
    cx.set("_CMAKE_CUDA_TOOLKIT_LINKS", list::join_with(folders.chain(libraries), ""));
    if cx.is_true(HOST_COMPILER) {
        cx.set("_CMAKE_CUDA_HOST_COMPILER_FLAG", " -ccbin=<CMAKE_CUDA_HOST_COMPILER>");
    }
}
