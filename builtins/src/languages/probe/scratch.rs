//! The project of a source file probe. It exists only in memory, for as long as it takes to derive its command lines.

use interpreter::prelude::*;
use model::{CacheType, Category, DirectoryId, Location, OrderedSet, Policy, PolicyStatus, Target, TargetKind};
use toolchain::probe::{Job, Step};

use super::{Probe, Usage};
use crate::invoke;
use crate::languages::system::{OUTER_RECORDS, records};

pub(super) const TARGET: &str = "cmTC_00000";

/// How many probes enclose a context. Each reads the files that override rules, which may start a probe themselves.
#[derive(Default)]
struct Depth(usize);
const DEEPEST: usize = 4;

/// The policies that follow the caller. All others are new.
const INHERITED_POLICIES: [u16; 8] = [83, 104, 126, 128, 155, 181, 210, 214];

/// What describes the platform, beside `CMAKE_TRY_COMPILE_PLATFORM_VARIABLES`.
const PLATFORM_VARIABLES: &[&str] = &[
    "CMAKE_CUDA_ARCHITECTURES",
    "CMAKE_CUDA_RUNTIME_LIBRARY",
    "CMAKE_ENABLE_EXPORTS",
    "CMAKE_EXECUTABLE_ENABLE_EXPORTS",
    "CMAKE_HIP_ARCHITECTURES",
    "CMAKE_HIP_PLATFORM",
    "CMAKE_HIP_RUNTIME_LIBRARY",
    "CMAKE_LINKER_TYPE",
    "CMAKE_LINK_SEARCH_END_STATIC",
    "CMAKE_LINK_SEARCH_START_STATIC",
    "CMAKE_POSITION_INDEPENDENT_CODE",
    "CMAKE_SHARED_LIBRARY_ENABLE_EXPORTS",
    "CMAKE_SYSROOT",
    "CMAKE_SYSROOT_COMPILE",
    "CMAKE_SYSROOT_LINK",
    "CMAKE_WARN_DEPRECATED",
];

/// The caller's variables that go into the cache of any probe's project.
pub(super) fn platform_settings(cx: &Context) -> Vec<(Value, Value)> {
    if cx.is_on("CMAKE_TRY_COMPILE_NO_PLATFORM_VARIABLES") {
        return Vec::new();
    }
    let mut names: Vec<Value> = PLATFORM_VARIABLES.iter().map(|name| Value::constant(name)).collect();
    let pie = ["_LINK_PIE_SUPPORTED", "_LINK_NO_PIE_SUPPORTED"].into_iter().filter(|_| cx.policies().is_new(83));
    let suffixes: Vec<Value> =
        ["_COMPILER_EXTERNAL_TOOLCHAIN", "_COMPILER_TARGET"].into_iter().chain(pie).map(Value::from).collect();
    for language in &cx.model.languages {
        names.extend(suffixes.iter().map(|suffix| cat!("CMAKE_", language, suffix)));
    }
    if cx.get("CMAKE_LINKER_TYPE").is_some() {
        let names_linker = |name: &&Value| name.starts_with(b"CMAKE_") && name.contains_str("_USING_LINKER_");
        names.extend(cx.model.symbols.iter().map(|(_, name)| name).filter(names_linker).cloned());
    }
    names.extend(cx.elements("CMAKE_TRY_COMPILE_PLATFORM_VARIABLES"));
    names.into_iter().filter_map(|name| Some((name.clone(), cx.get(name)?.clone()))).collect()
}

/// Gives a job the command lines that build a probe.
pub(super) fn add_steps(cx: &mut Context, probe: &Probe, job: &mut Job) -> Result {
    let folder = &job.folder.clone();
    let sources: Vec<Value> = probe.sources.iter().map(|source| path::absolute(source, folder)).collect();
    let is_library = match cx.value("CMAKE_TRY_COMPILE_TARGET_TYPE").keyword() {
        kind if probe.usage == Usage::Run || matches!(kind, "" | "EXECUTABLE") => false,
        "STATIC_LIBRARY" => true,
        kind => {
            let advice = "Only 'EXECUTABLE' and 'STATIC_LIBRARY' are allowed.";
            return Err(Error::message(format!("Invalid value '{kind}' for CMAKE_TRY_COMPILE_TARGET_TYPE.  {advice}")));
        }
    };
    check_libraries(cx, probe)?;
    let languages = sources.iter().map(|source| language_of(cx, source)).collect::<Result<OrderedSet<Value>>>()?;
    let languages: Vec<Value> = languages.into_iter().collect();
    let properties = [standard_properties(cx, probe, &languages), probe.properties.clone()].concat();
    if cx.policies().is_unset(66) && cx.is_on("CMAKE_POLICY_WARNING_CMP0066") {
        let detail = "For compatibility with older versions of CMake, try_compile is not honoring caller config-specific \
                      compiler flags (e.g. CMAKE_C_FLAGS_DEBUG) in the test project.";
        cx.policy_or_warn(66, detail);
    }

    let depth = cx.state::<Depth>().0 + 1;
    if depth > DEEPEST {
        return Err(Error::message(cat!(
            "Attempt at a recursive or nested TRY_COMPILE in directory\n  ",
            folder,
            "\n"
        ))
        .fatal());
    }
    let mut scratch = start(cx, probe, folder);
    scratch.state::<Depth>().0 = depth;
    let place = Location { file: path::join(folder, "CMakeLists.txt"), line: 1, command: "add_executable".into() };
    let configured = scratch.with_frame(place, true, |scratch| {
        invoke!(scratch, "project", "CMAKE_TRY_COMPILE", languages)?;
        if probe.without_includes {
            scratch.directory_mut().properties.remove("INCLUDE_DIRECTORIES");
        }
        take_flags(cx, scratch, &languages);
        declare(cx, scratch, probe, &sources, is_library)?;
        properties
            .iter()
            .try_for_each(|(name, value)| invoke!(scratch, "set_property", "TARGET", TARGET, "PROPERTY", name, value))
    });
    let target = scratch.model.find_target(DirectoryId::ROOT, TARGET.as_bytes());
    let Some(target) = target.filter(|_| configured.is_ok() && !scratch.failed) else {
        return Err(Error::message("Failed to configure test project build system.").fatal());
    };
    // The generator looks for each source, and the probe's own are written only if it has to run.
    scratch.model.generated.extend(probe.files.iter().map(|(name, _)| path::absolute(name, folder)));
    let (variables, policies) = (scratch.snapshot(), *scratch.policies());
    let directory = scratch.directory_mut();
    (directory.variables, directory.policies, directory.finished) = (variables, policies, true);
    crate::project::complete_targets(&mut scratch);
    match generator::probe_steps(
        &scratch.model,
        &*scratch.host,
        &crate::ExpressionCommands::new(cx),
        target,
        &probe.files,
    ) {
        Ok(steps) => {
            steps.iter().for_each(|step| add_step(step, job));
            Ok(())
        }
        Err(diagnostics) => {
            diagnostics.into_iter().for_each(|diagnostic| cx.report(diagnostic));
            Err(Error::message("Failed to generate test project build system.").fatal())
        }
    }
}

fn add_step(step: &generator::Step, job: &mut Job) {
    if let Some((file, content)) = step.recipe.as_ref().and_then(|recipe| recipe.response.as_ref()) {
        job.files.push((file.file(step), content.fill(step)));
    }
    let (command, output) = (step.command().unwrap_or_default(), step.outputs.first().cloned().unwrap_or_default());
    job.steps.push(Step { command, output });
}

fn language_of(cx: &Context, source: &Value) -> Result<Value> {
    let extension = path::extension(source);
    let compiles = |language: &&Value| {
        let known = cx.value(cat!("CMAKE_", language, "_SOURCE_FILE_EXTENSIONS"));
        extension.strip_prefix(b".").is_some_and(|extension| known.elements().any(|known| known == extension))
    };
    cx.model.languages.iter().find(compiles).cloned().ok_or_else(|| {
        let mut enabled: Vec<&Value> = cx.model.languages.iter().collect();
        enabled.sort();
        Error::message(cat!(
            "Unknown extension \"",
            extension,
            "\" for file\n  ",
            source,
            "\ntry_compile() works only for enabled languages.  Currently these are:\n  ",
            list::join_with(enabled, " "),
            "\nSee project() command to enable other languages."
        ))
    })
}

fn check_libraries(cx: &Context, probe: &Probe) -> Result {
    let targets = probe.link_libraries.iter().flatten().filter_map(|name| cx.model.find_target(cx.directory_id, name));
    let is_unlinkable = |target: &&Target| match target.kind {
        TargetKind::Executable => !target.properties.is_on("ENABLE_EXPORTS"),
        kind => matches!(kind, TargetKind::Utility | TargetKind::Module | TargetKind::Object),
    };
    targets.map(|id| &cx.model[id]).find(is_unlinkable).map_or(Ok(()), |target| {
        let rule = "Only libraries may be used as try_compile or try_run IMPORTED LINK_LIBRARIES.";
        Err(Error::message(cat!(rule, "  Got ", target.name, " of type ", target.kind.name(), ".")))
    })
}

/// The caller's choice of language standards, where it applies.
fn standard_properties(cx: &mut Context, probe: &Probe, languages: &[Value]) -> Vec<(Value, Value)> {
    const SUFFIXES: [&str; 3] = ["_STANDARD", "_STANDARD_REQUIRED", "_EXTENSIONS"];
    let names = languages.iter().flat_map(|language| SUFFIXES.map(|suffix| cat!(language, suffix)));
    let chosen: Vec<_> = names.filter_map(|name| Some((name.clone(), cx.non_empty(cat!("CMAKE_", name))?))).collect();
    let is_asked =
        probe.properties.iter().any(|(name, _)| SUFFIXES.iter().any(|suffix| name.ends_with(suffix.as_bytes())));
    if is_asked || cx.policies().is_new(67) {
        return chosen;
    }
    if cx.policies().is_unset(67) && !chosen.is_empty() && cx.is_on("CMAKE_POLICY_WARNING_CMP0067") {
        let ignored = list::join_with(chosen.iter().map(|(name, _)| cat!("  CMAKE_", name, "\n")), "");
        let detail = "For compatibility with older versions of CMake, try_compile is not honoring language standard \
                      variables in the test project:\n";
        cx.warn_about(Category::Policy, cat!(Policy(67).warning(), "\n", detail, ignored));
    }
    Vec::new()
}

/// A context that knows the caller's toolchain, before `project()`.
fn start(cx: &mut Context, probe: &Probe, folder: &Value) -> Context {
    let mut scratch = crate::services(cx).context(cx.host.clone(), folder.clone());
    scratch.environment = cx.environment.clone();
    scratch.set_actions(*cx.actions());
    scratch.outer_depth = cx.depth();
    for policy in Policy::all() {
        let is_old = INHERITED_POLICIES.contains(&policy.0) && !cx.policies().is_new(policy.0);
        scratch.set_policy(policy, if is_old { PolicyStatus::Old } else { PolicyStatus::New });
    }
    scratch.set("CMAKE_MINIMUM_REQUIRED_VERSION", model::CMAKE_VERSION);
    let tools = ["CMAKE_COMMAND", "CMAKE_ROOT", "CMAKE_GENERATOR", "CMAKE_MAKE_PROGRAM"]
        .map(|name| (name.into(), cx.value(name)));
    let configuration =
        cx.non_empty("CMAKE_TRY_COMPILE_CONFIGURATION").or_else(|| cx.model.is_multi_config().then(|| "Debug".into()));
    let own = [(OUTER_RECORDS.into(), records(cx)), ("CMAKE_BUILD_TYPE".into(), configuration.unwrap_or_default())];
    for (name, value) in tools.into_iter().chain(own).chain(probe.settings.clone()).chain(platform_settings(cx)) {
        scratch.force_cache(name, value, CacheType::Uninitialized, Value::EMPTY);
    }
    let overrides = cx.model.languages.iter().map(|language| cat!("CMAKE_USER_MAKE_RULES_OVERRIDE_", language));
    let shared = [
        "CMAKE_MODULE_PATH",
        "CMAKE_USER_MAKE_RULES_OVERRIDE",
        "CMAKE_POLICY_VERSION_MINIMUM",
        "CMAKE_MAXIMUM_RECURSION_DEPTH",
    ]
    .map(Value::from);
    for name in shared.into_iter().chain(overrides) {
        cx.get(&name).into_iter().for_each(|value| scratch.set(&name, value));
    }
    scratch
}

fn take_flags(cx: &Context, scratch: &mut Context, languages: &[Value]) {
    let configuration = cx.non_empty("CMAKE_TRY_COMPILE_CONFIGURATION").map_or("DEBUG".into(), |name| name.upper());
    for language in languages {
        let flags = cat!("CMAKE_", language, "_FLAGS");
        scratch.set(&flags, cat!(cx.value(&flags), " ", scratch.value("COMPILE_DEFINITIONS")));
        // Nothing is built twice, so nobody reads a dependency file.
        scratch.unset(cat!("CMAKE_DEPFILE_FLAGS_", language));
        scratch.unset(cat!("CMAKE_", language, "_LINK_DEPENDS_USE_LINKER"));
        let link_flags = cat!("CMAKE_", language, "_LINK_FLAGS");
        let copied =
            [(66, cat!(flags, "_", configuration)), (210, cat!(link_flags, "_", configuration)), (210, link_flags)];
        for (_, name) in copied.into_iter().filter(|(policy, _)| cx.policies().is_new(*policy)) {
            scratch.set(&name, cx.value(&name));
        }
    }
    scratch.set(
        "CMAKE_EXE_LINKER_FLAGS",
        cat!(cx.value("CMAKE_EXE_LINKER_FLAGS"), " ", scratch.value("EXE_LINKER_FLAGS")),
    );
    scratch.set("CMAKE_CXX_SCAN_FOR_MODULES", "OFF");
}

fn declare(cx: &Context, scratch: &mut Context, probe: &Probe, sources: &[Value], is_library: bool) -> Result {
    let definitions: Vec<Value> = probe.definitions.iter().flat_map(Value::elements).collect();
    for (command, arguments) in [
        ("include_directories", scratch.elements("INCLUDE_DIRECTORIES")),
        ("link_directories", scratch.elements("LINK_DIRECTORIES")),
        ("add_definitions", definitions),
    ] {
        if !arguments.is_empty() {
            scratch.call(command, &arguments)?;
        }
    }
    let options = list::join(&probe.link_options);
    if is_library {
        invoke!(scratch, "add_library", TARGET, "STATIC", sources)?;
        invoke!(scratch, "set_property", "TARGET", TARGET, "PROPERTY", "STATIC_LIBRARY_OPTIONS", options)?;
    } else {
        invoke!(scratch, "add_executable", TARGET, sources)?;
        invoke!(scratch, "target_link_options", TARGET, "PRIVATE", options)?;
    }
    let libraries = probe.link_libraries.clone().unwrap_or_else(|| scratch.elements("LINK_LIBRARIES"));
    if probe
        .link_libraries
        .iter()
        .flatten()
        .any(|name| text::has_expression(name) || cx.model.find_target(cx.directory_id, name).is_some())
    {
        share_imported_targets(cx, scratch);
    }
    let libraries: Vec<Value> =
        libraries.iter().map(|name| Value::new(name.trim_ascii())).filter(|name| !name.is_empty()).collect();
    invoke!(scratch, "target_link_libraries", TARGET, libraries)
}

/// Imported targets can name each other in any property, so all that the caller sees come along.
fn share_imported_targets(cx: &Context, scratch: &mut Context) {
    for (name, &id) in cx.directory().local_targets.iter().chain(&cx.model.target_names) {
        let target = &cx.model[id];
        if target.imported && scratch.model.find_target(DirectoryId::ROOT, name).is_none() {
            let (name, dependencies) = (name.clone(), Vec::new());
            scratch.model.add_target(Target { name, directory: DirectoryId::ROOT, dependencies, ..target.clone() });
        }
    }
}
