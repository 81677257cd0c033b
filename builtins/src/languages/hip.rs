//! The HIP language's ROCm installation and architectures.

use interpreter::prelude::*;
use model::CacheType;
use toolchain::Seeder;
use toolchain::identify::driver_option;
use toolchain::probe::capture;

use super::locate::on_path;
use super::true_value;
use crate::invoke;

const ROOT: &str = "CMAKE_HIP_COMPILER_ROCM_ROOT";
const ARCHITECTURES: &str = "CMAKE_HIP_ARCHITECTURES";

fn output_of(cx: &Context, words: Vec<Value>) -> Option<Value> {
    let outcome = capture(&*cx.host, &cx.environment, &cx.model.root().binary_dir, words);
    outcome.succeeded.then(|| Value::new(outcome.log.trim_ascii()))
}

pub(super) fn ask_hipconfig(cx: &Context, option: &str) -> Option<Value> {
    let answer = output_of(cx, vec![on_path(cx, b"hipconfig")?, option.into()])?;
    answer.lines().next_back().map(Value::new)
}

/// Notes the installation that Clang says it has found.
pub(super) fn note_installation(log: &[u8], facts: &mut Seeder) {
    let found =
        log.lines().find_map(|line| line.strip_prefix(b"Found HIP installation: ")?.rsplit_once_str(", version"));
    facts.set(ROOT, found.map(|(folder, _)| path::normalize(folder)).unwrap_or_default());
}

/// Finds the runtime's package, and settles the platform and the default architectures.
pub(super) fn describe_runtime(cx: &mut Context, facts: &mut Seeder) -> Result {
    let compiler = cx.value("CMAKE_HIP_COMPILER");
    if path::name(&compiler).contains_str("hipcc") {
        return Err(Error::message(cat!(
            "CMAKE_HIP_COMPILER is set to the hipcc wrapper:\n ",
            compiler,
            "\nThis is not supported.  Use Clang directly, or let CMake pick a default."
        )));
    }
    cx.default_cache("CMAKE_HIP_PLATFORM", "amd", CacheType::String, "HIP platform");
    if cx.value("CMAKE_HIP_PLATFORM") != "amd" || path::name(&compiler) == b"nvcc" {
        return Err(Error::unimplemented("the HIP language on a CMAKE_HIP_PLATFORM other than amd"));
    }
    let reported = Some(facts.value(ROOT)).filter(|root| !root.is_empty());
    let root = true_value(cx, ROOT).or(reported).or_else(|| ask_hipconfig(cx, "--rocmpath"));
    let root = root.ok_or_else(|| Error::message("Failed to find ROCm root directory."))?;
    let multiarch = cat!("lib/", facts.value("CMAKE_HIP_COMPILER_ARCHITECTURE_ID"), "-linux-gnu");
    let folders = [cat!("lib"), cat!("lib64"), multiarch].map(|folder| path::join(&root, folder));
    let package = |folder: &Value| cat!(folder, "/cmake/hip-lang/hip-lang-config.cmake");
    let stated = true_value(cx, "CMAKE_HIP_COMPILER_ROCM_LIB");
    let Some(libraries) = stated.or_else(|| folders.iter().find(|folder| cx.host.exists(&package(folder))).cloned())
    else {
        return Err(Error::message(cat!(
            "The ROCm root directory:\n ",
            root,
            "\ndoes not contain the HIP runtime CMake package, expected at one of:\n ",
            list::join_with(folders.iter().map(package), "\n "),
            "\n"
        )));
    };
    // The runtime's package looks for others, and is read before the compiler has been tested.
    let architecture = path::within(&libraries, &folders[0]).filter(|name| !name.is_empty()).map(Value::new);
    cx.non_empty("CMAKE_LIBRARY_ARCHITECTURE")
        .or(architecture)
        .into_iter()
        .for_each(|name| facts.set("CMAKE_LIBRARY_ARCHITECTURE", name));
    facts.set("CMAKE_SIZEOF_VOID_P", facts.value("CMAKE_HIP_SIZEOF_DATA_PTR"));
    facts.set("CMAKE_HIP_COMPILER_ROCM_LIB", libraries);
    if cx.get(ARCHITECTURES).is_none() {
        let found = installed_architectures(cx, &root).or_else(|| default_architecture(cx, compiler));
        let found = found.ok_or_else(|| Error::message("Failed to find a default HIP architecture."))?;
        cx.default_cache(ARCHITECTURES, found, CacheType::String, "HIP architectures");
    }
    facts.set(ROOT, root);
    Ok(())
}

fn installed_architectures(cx: &Context, root: &[u8]) -> Option<Value> {
    let enumerator =
        on_path(cx, &cat!(root, "/bin/rocm_agent_enumerator")).or_else(|| on_path(cx, b"rocm_agent_enumerator"))?;
    let listing = output_of(cx, vec![enumerator, "-t".into(), "GPU".into()])?;
    let names = listing.lines().filter_map(|line| line.split_str(":").next());
    let devices: model::OrderedSet<&[u8]> =
        names.filter(|name| name.starts_with(b"gfx") && *name != b"gfx000").collect();
    (!devices.is_empty()).then(|| list::join(devices))
}

fn default_architecture(cx: &Context, compiler: Value) -> Option<Value> {
    let options = ["-###", "-x", "hip", "--cuda-device-only", "-nogpuinc", "-nogpulib", "-c", "/dev/null"];
    driver_option(&output_of(cx, [compiler].into_iter().chain(options.map(Value::from)).collect())?, "-target-cpu")
}

/// Imports the targets that every HIP target links.
pub(super) fn import_runtime(cx: &mut Context) -> Result {
    cx.set("hip-lang_DIR", cat!(cx.value("CMAKE_HIP_COMPILER_ROCM_LIB"), "/cmake/hip-lang"));
    invoke!(cx, "find_package", "hip-lang", "CONFIG", "QUIET", "NO_DEFAULT_PATH", "REQUIRED")?;
    let runtime = cx.value("_CMAKE_HIP_DEVICE_RUNTIME_TARGET");
    cx.set("CMAKE_HIP_RUNTIME_LIBRARIES_STATIC", &runtime);
    cx.set("CMAKE_HIP_RUNTIME_LIBRARIES_SHARED", runtime);
    Ok(())
}
