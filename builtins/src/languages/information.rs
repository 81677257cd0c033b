//! Seeds the flag and rule variables of a language whose compiler is known.

use interpreter::prelude::*;
use model::{CacheType, shell};
use toolchain::platform::Platform;
use toolchain::{Compiler, Family, Language, Seeder, rules};

use super::system::BUILD_TYPE_HELP;
use super::{cuda, environment_value, include_override, true_value};
use crate::invoke;

pub(super) fn seed(cx: &mut Context, language: &Language) -> Result {
    Seeder::new(cx, language.name).apply(language.facts);
    if language.name == "CXX" && cx.is_true("CMAKE_C_COMPILER_ID_RUN") {
        // C has the first claim to Objective-C's files.
        let name = language.variable("SOURCE_FILE_EXTENSIONS");
        cx.set(&name, list::join(cx.value(&name).elements().filter(|extension| extension != "m")));
    }
    cx.set(language.variable("OUTPUT_EXTENSION"), if cx.is_true("UNIX") { ".o" } else { ".obj" });
    if language.family == Family::Cuda {
        cuda::seed_toolkit_flags(cx);
    }
    if language.name == "ASM_NASM" && !cx.is_true("CMAKE_ASM_NASM_OBJECT_FORMAT") {
        let is_narrow =
            ["C", "CXX"].into_iter().find_map(|other| cx.non_empty(cat!("CMAKE_", other, "_SIZEOF_DATA_PTR")));
        let is_wide = is_narrow.map_or_else(|| cx.value("CMAKE_SYSTEM_PROCESSOR").ends_with(b"64"), |size| size == "8");
        let formats = if cx.is_true("WIN32") { ["win32", "win64"] } else { ["elf", "elf64"] };
        cx.set("CMAKE_ASM_NASM_OBJECT_FORMAT", formats[usize::from(is_wide)]);
    }
    seed_compiler(cx, language)?;
    if cx.value(language.variable("HOST_COMPILER_ID")) == "Clang" {
        Seeder::new(cx, language.name).apply(toolchain::cuda::WITH_CLANG_HOST);
    }
    for variable in ["CMAKE_USER_MAKE_RULES_OVERRIDE".into(), cat!("CMAKE_USER_MAKE_RULES_OVERRIDE_", language.name)] {
        if let Some(file) = true_value(cx, &variable) {
            invoke!(cx, "include", file, "RESULT_VARIABLE", variable)?;
        }
    }
    offer_flags(cx, language);
    let mut seeder = Seeder::new(cx, language.name);
    seeder.apply(rules::FROM_C);
    seeder.apply(rules::COMMAND_LINES);
    Ok(())
}

fn seed_compiler(cx: &mut Context, language: &Language) -> Result {
    let (id, system) = (cx.value(language.variable("COMPILER_ID")), cx.value("CMAKE_SYSTEM_NAME"));
    let pair = cat!(id, "-", language.name);
    if !id.is_empty() && !include_override(cx, &cat!("Compiler/", pair))? {
        let unknown = || Error::unimplemented(cat!("the ", id, " compiler for ", language.name));
        Compiler::find(&id, language.name).ok_or_else(unknown)?.seed(&mut Seeder::new(cx, language.name));
    }
    // The assembler itself takes other options than the compiler that usually drives it.
    if language.name == "ASM" && cx.value("CMAKE_ASM_COMPILER_ID_VENDOR_MATCH") == "GNU assembler" {
        cx.set("CMAKE_ASM_DEFINE_FLAG", "--defsym ");
        cx.set("CMAKE_DEPFILE_FLAGS_ASM", "--MD <DEP_FILE>");
        Seeder::new(cx, language.name).apply(&[rules::LINK_WITHOUT_DRIVER]);
    }
    complete_predefines_command(cx, language);
    include_override(cx, &cat!("Platform/", system, "-", pair, "-", cx.value("CMAKE_SYSTEM_PROCESSOR")))?;
    let is_dialect = language.family == Family::Assembly && language.name != "ASM";
    if !include_override(cx, &cat!("Platform/", system, "-", pair))?
        && let Some(platform) = Platform::named(&system).filter(|_| !id.is_empty() && !is_dialect)
    {
        Seeder::new(cx, language.name).apply(platform.for_gnu_drivers);
    }
    Ok(())
}

/// Adds the words that belong to the compiler, without which `ccache g++` or a cross Clang is another compiler.
fn complete_predefines_command(cx: &mut Context, language: &Language) {
    let name = language.variable("COMPILER_PREDEFINES_COMMAND");
    let mut words = cx.elements(&name);
    if words.first() != cx.get(language.variable("COMPILER")) || words.is_empty() {
        return;
    }
    words.splice(1..1, shell::split(&cx.value(language.variable("COMPILER_ARG1"))));
    let [option, target] = ["COMPILE_OPTIONS_TARGET", "COMPILER_TARGET"].map(|it| cx.non_empty(language.variable(it)));
    words.extend(option.zip(target).map(|(option, target)| cat!(option, target)));
    cx.set(name, list::join(words));
}

/// Puts the flag variables in the cache, starting from the environment and their `_INIT` variables.
pub(super) fn offer_flags(cx: &mut Context, language: &Language) {
    let (flags, initial) = (language.variable("FLAGS"), language.variable("FLAGS_INIT"));
    cx.set(&initial, cat!(cx.env(language.flags_variable).unwrap_or(Value::empty()), " ", cx.value(&initial)));
    offer_build_type(cx);
    offer_per_configuration(cx, &flags, &format!("Flags used by the {} compiler", language.name));
    if language.family == Family::Assembly {
        return;
    }
    offer_linker_flags(cx);
    let libraries = language.variable("STANDARD_LIBRARIES");
    if let Some(initial) = true_value(cx, cat!(libraries, "_INIT")) {
        cx.default_cache(
            &libraries,
            initial,
            CacheType::String,
            cat!("Libraries linked by default with ", language.name, "."),
        );
        cx.mark_advanced(libraries);
    }
    for launcher in ["COMPILER_LAUNCHER", "LINKER_LAUNCHER"].map(|suffix| language.variable(suffix)) {
        if let Some(program) = environment_value(cx, &launcher).filter(|_| !cx.is_true(&launcher)) {
            cx.default_cache(launcher, program, CacheType::String, cat!("Launcher for ", language.name, "."));
        }
    }
}

/// What every linked language brings, for one that a project defines itself.
pub fn offer_common_settings(cx: &mut Context) -> Result {
    offer_build_type(cx);
    offer_linker_flags(cx);
    Ok(())
}

/// Makes a cache entry. What the project has set before enabling the language stays, also before CMP0126.
fn offer(cx: &mut Context, name: &[u8], default: Value, help: Value) {
    cx.scoped(|cx| cx.default_cache(name, default, CacheType::String, help));
}

fn offer_build_type(cx: &mut Context) {
    if !cx.is_true("CMAKE_NO_BUILD_TYPE") && !cx.model.is_multi_config() {
        offer(cx, b"CMAKE_BUILD_TYPE", cx.value("CMAKE_BUILD_TYPE_INIT"), BUILD_TYPE_HELP.into());
    }
}

fn offer_linker_flags(cx: &mut Context) {
    let from_environment = cx.env("LDFLAGS").cloned().unwrap_or_default();
    for (kind, help) in [
        ("EXE", "Flags used by the linker"),
        ("SHARED", "Flags used by the linker during the creation of shared libraries"),
        ("MODULE", "Flags used by the linker during the creation of modules"),
        ("STATIC", "Flags used by the archiver during the creation of static libraries"),
    ] {
        let initial = format!("CMAKE_{kind}_LINKER_FLAGS_INIT");
        if kind != "STATIC" {
            cx.set(&initial, cat!(cx.value(&initial), " ", from_environment));
        }
        offer_per_configuration(cx, &format!("CMAKE_{kind}_LINKER_FLAGS"), help);
    }
    cx.set("CMAKE_BUILD_TOOL", cx.value("CMAKE_MAKE_PROGRAM"));
}

fn offer_per_configuration(cx: &mut Context, variable: &str, help: &str) {
    let mut configurations = vec![Value::EMPTY];
    if !cx.is_true("CMAKE_NOT_USING_CONFIG_FLAGS") {
        configurations.extend(["DEBUG", "MINSIZEREL", "RELEASE", "RELWITHDEBINFO"].map(Value::from));
        configurations.extend(cx.value(cx.model.configurations_variable()).upper().elements());
    }
    for configuration in configurations {
        let (name, help) = if configuration.is_empty() {
            (cat!(variable), cat!(help, " during all build types."))
        } else {
            (cat!(variable, "_", configuration), cat!(help, " during ", configuration, " builds."))
        };
        offer(cx, &name, cx.value(cat!(name, "_INIT")).trim_ascii().into(), help);
        cx.mark_advanced(name);
    }
}
