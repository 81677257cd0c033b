//! The system that is built for: the toolchain file, the platform's variables and the build program.

use interpreter::prelude::*;
use model::{CacheType, Category, Diagnostic};
use toolchain::platform::{EVERY_PLATFORM, Platform, UNIMPLEMENTED_PLATFORMS, UNIX_PATHS};
use toolchain::{Facts, Scope, Seeder};

use super::locate::on_path;
use super::project::include_listed;
use super::{environment_value, in_probe, include_override, true_value, write_file};
use crate::invoke;

/// In the project of a `try_compile()`, the cache entry that names the calling project's records.
pub(super) const OUTER_RECORDS: &str = "_CMAKE_OUTER_PLATFORM_INFO_DIR";

/// The folder in which a build keeps what detection has learned.
pub(super) fn records(cx: &Context) -> Value {
    let own = || cat!(cx.model.root().binary_dir, "/CMakeFiles/", model::CMAKE_VERSION);
    cx.non_empty(OUTER_RECORDS).unwrap_or_else(own)
}

/// Settles which system is meant, before any compiler is looked for.
pub(super) fn determine(cx: &mut Context) -> Result {
    if cx.get("CMAKE_SYSTEM_SPECIFIC_INITIALIZE_LOADED").is_some() {
        return Ok(());
    }
    let records = records(cx);
    if cx.get(OUTER_RECORDS).is_some() {
        cx.model.properties.set("IN_TRY_COMPILE", "1");
    } else if cx.cached("CMAKE_PLATFORM_INFO_INITIALIZED").is_none() {
        // What was learned for a cache that is gone no longer holds. An absent folder is as good as a removed one.
        cx.host.remove_tree(&records).ok();
        cx.force_cache("CMAKE_PLATFORM_INFO_INITIALIZED", "1", CacheType::Internal, "Platform information initialized");
        take_from_environment(cx);
        if let Some(program) = on_path(cx, b"uname") {
            cx.force_cache("CMAKE_UNAME", program, CacheType::Internal, "uname command");
        }
    }
    cx.set("CMAKE_PLATFORM_INFO_DIR", &records);
    cx.set("CMAKE_CFG_INTDIR", if cx.model.is_multi_config() { "${CONFIGURATION}" } else { "." });
    if cx.model.is_multi_config() {
        const NAME: &str = "CMAKE_CONFIGURATION_TYPES";
        let types = environment_value(cx, NAME).unwrap_or_else(|| "Debug;Release;RelWithDebInfo".into());
        if cx.get(NAME).is_none() {
            cx.force_cache(NAME, types, CacheType::String, "The configurations that the build folder holds.");
        }
    }
    let record = path::join(&records, "CMakeSystem.cmake");
    // A power cut can leave a new file empty.
    if !cx.host.read(&record).is_ok_and(|script| script.contains_str("CMAKE_SYSTEM_LOADED")) {
        let script = detect(cx)?;
        write_file(cx, &record, &script)?;
        let own = cx.host.system();
        invoke!(
            cx,
            "message",
            "CONFIGURE_LOG",
            cat!("The system is: ", list::join_with([own.name, own.release, own.machine], " - "), "\n")
        )?;
    }
    run_setup(cx, &record)?;
    find_build_program(cx)?;
    let name = cx.value("CMAKE_SYSTEM_NAME");
    ["UNIX", "LINUX", "BSD", "APPLE", "WIN32"].into_iter().for_each(|flag| cx.unset(flag));
    cx.set("CMAKE_EFFECTIVE_SYSTEM_NAME", &name);
    if !include_override(cx, &cat!("Platform/", name, "-Initialize"))? {
        Seeder::new(cx, "").apply(Platform::named(&name).map_or(&[], |platform| platform.identity));
    }
    cx.set("CMAKE_SYSTEM_SPECIFIC_INITIALIZE_LOADED", "1");
    cx.state::<crate::find::package::DependencyProvider>().may_change = true;
    let included = include_listed(cx, b"CMAKE_PROJECT_TOP_LEVEL_INCLUDES");
    cx.state::<crate::find::package::DependencyProvider>().may_change = false;
    included
}

/// Runs a file whose failure leaves the languages unusable.
pub(super) fn run_setup(cx: &mut Context, file: &Value) -> Result {
    cx.include_file(file, true)?;
    if cx.is_stopped() { Err(Error::REPORTED) } else { Ok(()) }
}

fn take_from_environment(cx: &mut Context) {
    const SETTINGS: [(&str, CacheType, &str); 6] = [
        ("CMAKE_TOOLCHAIN_FILE", CacheType::FilePath, "The CMake toolchain file"),
        ("CMAKE_BUILD_TYPE", CacheType::String, BUILD_TYPE_HELP),
        ("CMAKE_COLOR_DIAGNOSTICS", CacheType::Bool, "Enable colored diagnostics throughout."),
        (
            "CMAKE_CROSSCOMPILING_EMULATOR",
            CacheType::String,
            "Emulator to run executables and tests when cross compiling.",
        ),
        ("CMAKE_TEST_LAUNCHER", CacheType::String, "The command that starts each test's program."),
        ("CMAKE_DISABLE_PRECOMPILE_HEADERS", CacheType::Bool, "Whether targets ignore their precompiled headers."),
    ];
    for (name, kind, help) in SETTINGS {
        if let Some(value) = environment_value(cx, name).filter(|_| cx.get(name).is_none())
            && (name != "CMAKE_BUILD_TYPE" || !cx.model.is_multi_config())
        {
            cx.force_cache(name, value, kind, help);
        }
    }
}

pub(super) const BUILD_TYPE_HELP: &str =
    "Choose the type of build, options are: None Debug Release RelWithDebInfo MinSizeRel ...";

/// Returns the script that describes the host and the target system, and runs the toolchain file between the two.
fn detect(cx: &mut Context) -> Result<Vec<u8>> {
    let own = cx.host.system();
    let host = describe("CMAKE_HOST_SYSTEM", [own.name.clone(), own.release.clone(), own.machine.clone()]);
    host.iter().for_each(|(name, value)| cx.set(name, value));
    let toolchain_file =
        true_value(cx, "CMAKE_TOOLCHAIN_FILE").map(|given| read_toolchain_file(cx, &given)).transpose()?;
    let (system, is_cross) = if cx.is_true("CMAKE_SYSTEM_NAME") {
        let given = ["NAME", "VERSION", "PROCESSOR"].map(|part| cx.value(cat!("CMAKE_SYSTEM_", part)));
        (given, cx.get("CMAKE_CROSSCOMPILING").cloned().unwrap_or_else(|| "TRUE".into()))
    } else {
        if cx.is_true("CMAKE_CROSSCOMPILING") {
            let text = "CMAKE_CROSSCOMPILING has been set by the project, toolchain file, or user.  CMake is resetting it \
                        to false because CMAKE_SYSTEM_NAME was not set.  To indicate cross compilation, only \
                        CMAKE_SYSTEM_NAME needs to be set.";
            cx.warn_about(Category::Author, text);
        }
        let version = cx.get("CMAKE_SYSTEM_VERSION").cloned().unwrap_or(own.release);
        ([own.name, version, own.machine], "FALSE".into())
    };
    let mut target = describe("CMAKE_SYSTEM", system);
    target.set(b"CMAKE_CROSSCOMPILING", is_cross);
    target.set(b"CMAKE_SYSTEM_LOADED", "1".into());
    let include = toolchain_file.map(|file| cat!("include(", text::quoted(&file), ")\n")).unwrap_or_default();
    Ok(cat!(host.script(), include, target.script()).to_vec())
}

fn describe(prefix: &str, [name, version, processor]: [Value; 3]) -> Facts {
    let mut facts = Facts::default();
    facts.set(prefix.as_bytes(), if version.is_empty() { name.clone() } else { cat!(name, "-", version) });
    for (part, value) in [("_NAME", name), ("_VERSION", version), ("_PROCESSOR", processor)] {
        facts.set(&cat!(prefix, part), value);
    }
    facts
}

fn read_toolchain_file(cx: &mut Context, given: &Value) -> Result<Value> {
    const FOUND: &str = "_CMAKE_INCLUDED_TOOLCHAIN_FILE";
    let in_build = path::absolute(given, &cx.model.root().binary_dir);
    invoke!(
        cx,
        "include",
        if cx.host.is_file(&in_build) { &in_build } else { given },
        "OPTIONAL",
        "RESULT_VARIABLE",
        FOUND
    )?;
    let missing = || Error::message(cat!("Could not find toolchain file:\n \"", given, "\"")).fatal();
    let file = true_value(cx, FOUND).ok_or_else(missing)?;
    cx.force_cache("CMAKE_TOOLCHAIN_FILE", &file, CacheType::FilePath, "The CMake toolchain file");
    Ok(file)
}

fn find_build_program(cx: &mut Context) -> Result {
    const PROGRAM: &str = "CMAKE_MAKE_PROGRAM";
    let generator = cx.value("CMAKE_GENERATOR");
    if in_probe(cx) {
        return Ok(());
    }
    for (part, noun) in [("INSTANCE", "instance"), ("PLATFORM", "platform"), ("TOOLSET", "toolset")] {
        if let Some(given) = cx.non_empty(cat!("CMAKE_GENERATOR_", part)) {
            let lack = format!("does not support {noun} specification, but {noun}");
            return Err(Error::message(cat!(
                "Generator\n  ",
                generator,
                "\n",
                lack,
                "\n  ",
                given,
                "\nwas specified."
            ))
            .fatal());
        }
    }
    if !cx.is_true(PROGRAM) {
        if generator.starts_with(b"Ninja") {
            let help = "Program used to build from build.ninja files.";
            invoke!(
                cx,
                "find_program",
                PROGRAM,
                "NAMES",
                "ninja-build",
                "ninja",
                "samu",
                "NAMES_PER_DIR",
                "DOC",
                help
            )?;
        } else {
            invoke!(cx, "find_program", PROGRAM, "NAMES", "gmake", "make", "smake")?;
        }
        cx.mark_advanced(PROGRAM);
    }
    let Some(program) = true_value(cx, PROGRAM) else {
        cx.report(Diagnostic::bare_error(cat!(
            "CMake was unable to find a build program corresponding to \"",
            generator,
            "\".  CMAKE_MAKE_PROGRAM is not set.  You probably need to select a different build tool."
        )));
        return Err(Error::REPORTED);
    };
    if generator.starts_with(b"Ninja") && on_path(cx, &program).is_none() {
        return Err(Error::message(cat!(
            "Running\n '",
            program,
            "' '--version'\nfailed with:\n no such file or directory"
        )));
    }
    Ok(())
}

/// Sets what the platform says about files, flags and search paths.
pub(super) fn seed(cx: &mut Context) -> Result {
    if cx.get("CMAKE_SYSTEM_SPECIFIC_INFORMATION_LOADED").is_some() {
        return Ok(());
    }
    Seeder::new(cx, "").apply(EVERY_PLATFORM);
    cx.model.properties.set("TARGET_SUPPORTS_SHARED_LIBS", "TRUE");
    offer_settings(cx);
    let name = cx.value("CMAKE_SYSTEM_NAME");
    let module = cat!("Platform/", name);
    cx.set("CMAKE_SYSTEM_INFO_FILE", &module);
    if !include_override(cx, &module)? {
        if let Some(platform) = Platform::named(&name) {
            seed_platform(cx, platform);
        } else if UNIMPLEMENTED_PLATFORMS.contains(&name.keyword()) {
            return Err(Error::unimplemented(cat!("building for CMAKE_SYSTEM_NAME ", name)));
        } else if !in_probe(cx) {
            let advice =
                " to use this system, please post your config file on discourse.cmake.org so it can be added to cmake";
            invoke!(cx, "message", cat!("System is unknown to cmake, create:\n", module, advice))?;
        }
    }
    if cx.get("CMAKE_MODULE_EXISTS").is_none() {
        cx.set("CMAKE_SHARED_MODULE_PREFIX", cx.value("CMAKE_SHARED_LIBRARY_PREFIX"));
        cx.set("CMAKE_SHARED_MODULE_SUFFIX", cx.value("CMAKE_SHARED_LIBRARY_SUFFIX"));
    }
    cx.set("CMAKE_SYSTEM_SPECIFIC_INFORMATION_LOADED", "1");
    Ok(())
}

fn offer_settings(cx: &mut Context) {
    const SWITCHES: [(&str, &str, &str); 5] = [
        ("CMAKE_SKIP_RPATH", "NO", "If set, runtime paths are not added when using shared libraries."),
        ("CMAKE_SKIP_INSTALL_RPATH", "NO", "If set, installed files get no runtime paths, while built ones do."),
        ("CMAKE_VERBOSE_MAKEFILE", "FALSE", "If set, the build prints each command that it runs."),
        ("CMAKE_EXPORT_COMPILE_COMMANDS", "", "Enable/Disable output of compile commands during generation."),
        ("CMAKE_EXPORT_BUILD_DATABASE", "", "Enable/Disable output of build database during the build."),
    ];
    for (name, default, help) in SWITCHES {
        if !default.is_empty() || cx.get(name).is_none() {
            let from_environment = environment_value(cx, name).filter(|_| default.is_empty());
            cx.default_cache(name, from_environment.unwrap_or_else(|| default.into()), CacheType::Bool, help);
            cx.mark_advanced(name);
        }
    }
    if cx.value("CMAKE_GENERATOR").contains_str("Make") && cx.get("CMAKE_COLOR_DIAGNOSTICS").is_none() {
        cx.default_cache("CMAKE_COLOR_MAKEFILE", "ON", CacheType::Bool, "Enable/Disable color output during build.");
        cx.mark_advanced("CMAKE_COLOR_MAKEFILE");
    }
    if cx.get("CMAKE_AUTOMOC_PATH_PREFIX").is_none() {
        cx.set("CMAKE_AUTOMOC_PATH_PREFIX", "OFF");
    }
    let prefix = environment_value(cx, "CMAKE_INSTALL_PREFIX");
    if cx.get("CMAKE_INSTALL_PREFIX").is_none() && prefix.is_none() {
        cx.set("CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT", "1");
    }
    let help = "Install path prefix, prepended onto install directories.";
    cx.default_cache("CMAKE_INSTALL_PREFIX", prefix.unwrap_or_else(|| "/usr/local".into()), CacheType::Path, help);
}

/// What `include(Platform/<name>)` does.
pub fn seed_platform(cx: &mut Context, platform: &Platform) {
    platform.tables.iter().for_each(|rows| Seeder::new(cx, "").apply(rows));
    if !platform.shared_libraries {
        cx.model.properties.set("TARGET_SUPPORTS_SHARED_LIBS", "FALSE");
    }
    if platform.unix_paths {
        seed_unix_paths(cx);
    }
    if platform.name == "Linux" {
        let is_debian = cx.host.exists(b"/etc/debian_version");
        let no_execute = cx.get("CMAKE_INSTALL_SO_NO_EXE").cloned().unwrap_or_else(|| text::digit(is_debian));
        let help = "Install .so files without execute permission.";
        cx.force_cache("CMAKE_INSTALL_SO_NO_EXE", no_execute, CacheType::Internal, help);
        // These distributions keep the native libraries in lib, and only foreign ones beside it.
        if !cx.is_true("CMAKE_CROSSCOMPILING") && !cx.is_true("CMAKE_SYSROOT") && !cx.is_true("CMAKE_COMPILER_SYSROOT")
        {
            let unused: &[&str] = if is_debian {
                &["LIB32", "LIB64"]
            } else if cx.host.exists(b"/etc/arch-release") {
                &["LIB64"]
            } else {
                &[]
            };
            for folder in unused {
                cx.model.properties.set(cat!("FIND_LIBRARY_USE_", folder, "_PATHS"), "FALSE");
            }
        }
    }
}

/// What `include(Platform/UnixPaths)` does.
pub fn seed_unix_paths(cx: &mut Context) {
    const PREFIXES: &str = "CMAKE_SYSTEM_PREFIX_PATH";
    if cx.get("_CMAKE_UNIX_PATHS_LOADED").is_some() {
        return;
    }
    cx.set("_CMAKE_UNIX_PATHS_LOADED", "1");
    let sysroot = true_value(cx, "CMAKE_COMPILER_SYSROOT");
    let mut prefixes: Vec<Value> = sysroot.iter().cloned().chain(cx.elements(PREFIXES)).collect();
    prefixes.extend(["/usr/local", "/usr", "/"].map(Value::from));
    prefixes.extend(cx.non_empty("CMAKE_COMMAND").map(|command| path::parent(path::parent(&command)).into()));
    for kind in ["INSTALL", "STAGING"] {
        let prefix =
            cx.non_empty(cat!("CMAKE_", kind, "_PREFIX")).filter(|_| !cx.is_true("CMAKE_FIND_NO_INSTALL_PREFIX"));
        prefixes.extend(prefix.clone());
        // NO_CMAKE_INSTALL_PREFIX removes this occurrence of the prefix, and leaves any earlier one.
        let count = prefixes.iter().filter(|known| Some(*known) == prefix.as_ref()).count();
        cx.set(cat!("_", PREFIXES, "_", kind, "_PREFIX_COUNT"), cat!(count));
        cx.set(cat!("_", PREFIXES, "_", kind, "_PREFIX_VALUE"), prefix.unwrap_or_default());
    }
    cx.set(PREFIXES, list::join(prefixes));
    Seeder::new(cx, "").apply(UNIX_PATHS);
    if let Some(conda) =
        environment_value(cx, "CONDA_PREFIX").filter(|prefix| sysroot.is_some() && cx.host.exists(prefix))
    {
        cx.set(PREFIXES, cat!(cx.value(PREFIXES), ";", conda));
    }
    for folder in ["LIB32", "LIB64", "LIBX32"] {
        cx.model.properties.set(cat!("FIND_LIBRARY_USE_", folder, "_PATHS"), "TRUE");
    }
}
