//! Modules that ask the compiler a question.

mod check;
mod declarations;
mod features;
mod flags;
mod language;
mod legacy;
mod sources;
mod state;
mod threads;
mod type_size;

use builtins::Module;
use builtins::languages::{seed_platform, seed_unix_paths};
use interpreter::prelude::*;
use model::OrderedSet;
use toolchain::platform::Platform;

#[derive(Default)]
struct Included(OrderedSet<&'static str>);

/// Whether a module is included for the first time. A later inclusion leaves a project's override in place.
fn is_first(cx: &mut Context, name: &'static str) -> bool {
    cx.state::<Included>().0.insert(name)
}

fn include(cx: &mut Context, names: &[&str]) -> Result {
    let mut modules = MODULES.iter().filter(|(name, _)| names.contains(name));
    modules.try_for_each(|(name, module)| module.run(cx, name.as_bytes(), true))
}

/// A row for a module that defines commands, and first includes other modules.
macro_rules! defines {
    ($name:literal, [$($command:expr),*] $(, includes $included:expr)?) => {
        ($name, Module::Native(|cx| {
            const COMMANDS: &[Builtin] = &[$($command),*];
            if is_first(cx, $name) {
                $(include(cx, &$included)?;)?
                cx.define(COMMANDS);
            }
            Ok(())
        }))
    };
}

/// A row for a module whose one command is a general one with the language filled in.
macro_rules! shorthand {
    ($name:literal, $language:literal, $kind:literal $(, includes $included:expr)?) => {
        ($name, Module::Native(|cx| {
            if !is_first(cx, $name) {
                return Ok(());
            }
            $(include(cx, &$included)?;)?
            define_shorthand(cx, $name, $language, $kind)
        }))
    };
}

/// The checks for any language, under the names by which projects' copies of CMake's modules call them.
fn define_general(cx: &mut Context) -> Result {
    const GENERAL: &[Builtin] = &[
        Builtin::of::<sources::SourceCompiles>("cmake_check_source_compiles"),
        Builtin::of::<sources::SourceRuns>("cmake_check_source_runs"),
        Builtin::of::<flags::CompilerFlag>("cmake_check_compiler_flag"),
        Builtin::of::<flags::LinkerFlag>("cmake_check_linker_flag"),
    ];
    if is_first(cx, "the general checks") {
        cx.define(GENERAL);
    }
    Ok(())
}

/// These are macros, because projects escape their code for the second evaluation that a macro gives it.
fn define_shorthand(cx: &mut Context, module: &str, language: &str, kind: &str) -> Result {
    define_general(cx)?;
    let name = format!("check_{language}_{kind}").to_uppercase();
    let extension = if (language, kind) == ("Fortran", "source_compiles") { "SRC_EXT F" } else { "" };
    let call =
        format!("cmake_check_{kind}({language} \"${{_checked_text}}\" ${{_check_result}} {extension} ${{ARGN}})");
    let script = format!("macro({name} _checked_text _check_result)\n  {call}\nendmacro()\n");
    cx.evaluate_text(&Module::path(cx, module.as_bytes()), script.as_bytes(), true)
}

fn platform(cx: &mut Context, name: &str) -> Result {
    Platform::named(name.as_bytes()).into_iter().for_each(|platform| seed_platform(cx, platform));
    Ok(())
}

pub const MODULES: &[(&str, Module)] = &[
    defines!("CheckSourceCompiles", [Builtin::of::<sources::SourceCompiles>("check_source_compiles")]),
    defines!("CheckSourceRuns", [Builtin::of::<sources::SourceRuns>("check_source_runs")]),
    defines!("CheckCompilerFlag", [Builtin::of::<flags::CompilerFlag>("check_compiler_flag")]),
    defines!("CheckLinkerFlag", [Builtin::of::<flags::LinkerFlag>("check_linker_flag")]),
    defines!(
        "CMakeCheckCompilerFlagCommonPatterns",
        [Builtin::of::<flags::CommonPatterns>("check_compiler_flag_common_patterns")]
    ),
    shorthand!("CheckCSourceCompiles", "C", "source_compiles"),
    shorthand!("CheckCXXSourceCompiles", "CXX", "source_compiles"),
    shorthand!("CheckFortranSourceCompiles", "Fortran", "source_compiles"),
    shorthand!("CheckOBJCSourceCompiles", "OBJC", "source_compiles"),
    shorthand!("CheckOBJCXXSourceCompiles", "OBJCXX", "source_compiles"),
    shorthand!("CheckCSourceRuns", "C", "source_runs"),
    shorthand!("CheckCXXSourceRuns", "CXX", "source_runs"),
    shorthand!("CheckFortranSourceRuns", "Fortran", "source_runs"),
    shorthand!("CheckOBJCSourceRuns", "OBJC", "source_runs"),
    shorthand!("CheckOBJCXXSourceRuns", "OBJCXX", "source_runs"),
    shorthand!("CheckCCompilerFlag", "C", "compiler_flag", includes ["CheckCSourceCompiles", "CMakeCheckCompilerFlagCommonPatterns"]),
    shorthand!("CheckCXXCompilerFlag", "CXX", "compiler_flag", includes ["CheckCXXSourceCompiles", "CMakeCheckCompilerFlagCommonPatterns"]),
    shorthand!("CheckFortranCompilerFlag", "Fortran", "compiler_flag", includes["CheckFortranSourceCompiles"]),
    shorthand!("CheckOBJCCompilerFlag", "OBJC", "compiler_flag", includes["CheckOBJCSourceCompiles"]),
    shorthand!("CheckOBJCXXCompilerFlag", "OBJCXX", "compiler_flag", includes["CheckOBJCXXSourceCompiles"]),
    defines!("CheckIncludeFile", [declarations::INCLUDE_FILE]),
    defines!("CheckIncludeFileCXX", [declarations::INCLUDE_FILE_CXX]),
    defines!("CheckIncludeFiles", [Builtin::of::<declarations::IncludeFiles>("check_include_files")]),
    defines!("CheckFunctionExists", [declarations::FUNCTION_EXISTS]),
    defines!("CheckFortranFunctionExists", [declarations::FORTRAN_FUNCTION_EXISTS]),
    defines!("CheckVariableExists", [declarations::VARIABLE_EXISTS]),
    defines!("CheckLibraryExists", [declarations::LIBRARY_EXISTS]),
    defines!("CheckSymbolExists", [declarations::SYMBOL_EXISTS]),
    defines!("CheckCXXSymbolExists", [declarations::CXX_SYMBOL_EXISTS], includes["CheckSymbolExists"]),
    defines!("CheckPrototypeDefinition", [declarations::PROTOTYPE_DEFINITION]),
    defines!("CheckStructHasMember", [sources::STRUCT_HAS_MEMBER], includes ["CheckSourceCompiles", "CheckCSourceCompiles", "CheckCXXSourceCompiles"]),
    defines!("CheckTypeSize", [Builtin::of::<type_size::TypeSize>("check_type_size")], includes ["CheckIncludeFile", "CheckIncludeFileCXX"]),
    defines!("CheckIPOSupported", [Builtin::of::<features::IpoSupported>("check_ipo_supported")]),
    defines!("CheckPIESupported", [Builtin::of::<features::PieSupported>("check_pie_supported")]),
    defines!("TestBigEndian", [Builtin::of::<features::BigEndian>("test_big_endian")], includes["CheckTypeSize"]),
    defines!("CheckLanguage", [Builtin::of::<language::CheckLanguage>("check_language")]),
    defines!("CMakePushCheckState", [state::PUSH, state::POP, state::RESET]),
    defines!("TestCXXAcceptsFlag", [Builtin::of::<legacy::AcceptsFlag>("check_cxx_accepts_flag")]),
    ("TestForANSIForScope", Module::Native(|cx| legacy::FOR_SCOPE.run(cx))),
    ("TestForSSTREAM", Module::Native(|cx| legacy::STRING_STREAM.run(cx))),
    ("TestForSTDNamespace", Module::Native(|cx| legacy::NAMESPACE.run(cx))),
    ("TestForANSIStreamHeaders", Module::Native(legacy::stream_headers)),
    ("FindThreads", Module::Native(threads::find)),
    ("Internal/CheckCompilerFlag", Module::Native(define_general)),
    ("Internal/CheckLinkerFlag", Module::Native(define_general)),
    ("Internal/CheckSourceCompiles", Module::Native(define_general)),
    ("Internal/CheckSourceRuns", Module::Native(define_general)),
    ("Platform/Generic", Module::Native(|cx| platform(cx, "Generic"))),
    ("Platform/Linux", Module::Native(|cx| platform(cx, "Linux"))),
    (
        "Platform/UnixPaths",
        Module::Native(|cx| {
            seed_unix_paths(cx);
            Ok(())
        }),
    ),
];
