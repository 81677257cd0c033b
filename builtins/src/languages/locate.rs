//! Which program is a language's compiler.

use interpreter::host::Permission;
use interpreter::prelude::*;
use model::{CacheType, shell};
use toolchain::{Family, Language};

use super::{environment_value, hip, true_value};
use crate::invoke;

/// The full path of a program that is named by a path, or by a name on the `PATH`.
pub(super) fn on_path(cx: &Context, name: &[u8]) -> Option<Value> {
    let is_program = |file: &Value| cx.host.is_file(file) && cx.host.permits(file, Permission::Execute);
    let base = cx.host.current_directory();
    if name.contains(&b'/') {
        return Some(path::absolute(name, &base)).filter(is_program);
    }
    cx.env("PATH")?.split_str(":").map(|folder| path::absolute(&path::join(folder, name), &base)).find(is_program)
}

/// The program that an environment variable names, and the arguments after it.
pub(super) fn from_environment(cx: &Context, variable: &str) -> Result<Option<(Value, Value)>> {
    let Some(line) = environment_value(cx, variable) else { return Ok(None) };
    if let Some(program) = on_path(cx, &line) {
        return Ok(Some((program, Value::EMPTY)));
    }
    let ends = line.find_iter(" ").map(|end| line.split_at(end));
    let mut splits = ends.filter_map(|(first, rest)| match &shell::split(first)[..] {
        [name] => Some((on_path(cx, name)?, Value::new(rest))),
        _ => None,
    });
    let text =
        || cat!("Could not find the compiler specified in the environment variable ", variable, ":\n", line, ".");
    splits.next().map(Some).ok_or_else(|| Error::message(text()))
}

/// Sets `CMAKE_<LANG>_COMPILER` to a full path if one can be found, and `_ARG1` to the arguments that belong to it.
pub(super) fn compiler(cx: &mut Context, language: &Language) -> Result {
    let (variable, arguments) = (language.variable("COMPILER"), language.variable("COMPILER_ARG1"));
    let help = cat!(language.name, " compiler");
    if let Some(given) = true_value(cx, &variable) {
        let words: Vec<Value> = given.elements().collect();
        let (name, rest) = words.split_first().unwrap_or((&given, &[]));
        if !rest.is_empty() {
            cx.set(&arguments, list::join_with(rest, " "));
        }
        let program = if name.contains(&b'/') {
            Some(path::absolute(name, &cx.host.current_directory()))
        } else {
            search(cx, name)?
        };
        if let Some(program) = program.filter(|program| cx.host.exists(program)) {
            if cx.cached(&variable).is_some() {
                cx.force_cache(&variable, &program, CacheType::String, help);
            }
            cx.set(&variable, program);
        }
    } else if let Some((program, rest)) = from_environment(cx, language.compiler_variable)? {
        if !rest.is_empty() {
            cx.force_cache(arguments, rest, CacheType::String, cat!("Arguments to ", help));
        }
        cx.unset(&variable);
        cx.force_cache(&variable, program, CacheType::FilePath, help);
    } else {
        let (names, hints) = (candidates(cx, language), hints(cx, language));
        invoke!(cx, "find_program", variable, "NAMES", names, "PATHS", hints, "NO_DEFAULT_PATH", "DOC", help)?;
        let toolkit = environment_value(cx, "CUDA_PATH").filter(|_| language.family == Family::Cuda);
        let fallback = toolkit.map(|root| path::join(&root, "bin"));
        invoke!(cx, "find_program", variable, "NAMES", names, "PATHS", fallback, "DOC", help)?;
    }
    if cx.get(&variable).is_some_and(|given| given.is_empty()) {
        cx.force_cache(&variable, cat!(variable, "-NOTFOUND"), CacheType::FilePath, cat!(language.name, " compiler"));
    }
    cx.mark_advanced(variable);
    Ok(())
}

fn search(cx: &mut Context, name: &Value) -> Result<Option<Value>> {
    const FOUND: &str = "_CMAKE_COMPILER_WITH_PATH";
    cx.unset(FOUND);
    invoke!(cx, "find_program", FOUND, "NAMES", name, "NO_CACHE")?;
    Ok(true_value(cx, FOUND))
}

fn candidates(cx: &Context, language: &Language) -> Vec<Value> {
    let driver = ["CMAKE_C_COMPILER", "CMAKE_CXX_COMPILER"].into_iter().find_map(|name| true_value(cx, name));
    if let Some(driver) = driver.filter(|_| language.name == "ASM") {
        return driver.elements().take(1).collect();
    }
    let prefix = cx.value("_CMAKE_TOOLCHAIN_PREFIX");
    let prefixed = language.compilers.iter().filter(|_| !prefix.is_empty()).map(|name| cat!(prefix, name));
    // A compiler that is enabled in the same call has been found, but has not said yet what it is.
    let is_gnu = |other: &&str| match cx.non_empty(cat!("CMAKE_", other, "_COMPILER_ID")) {
        Some(id) => id == "GNU",
        None => true_value(cx, cat!("CMAKE_", other, "_COMPILER"))
            .and_then(|program| cx.host.canonicalize(&program).ok())
            .is_some_and(|real| path::name(&real).split_str("-").any(|part| matches!(part, b"gcc" | b"g++"))),
    };
    let preferred = (language.name == "Fortran" && ["C", "CXX"].iter().any(is_gnu)).then(|| "gfortran".into());
    prefixed.chain(preferred).chain(language.compilers.iter().map(|name| Value::from(*name))).collect()
}

/// Compilers that belong together are installed together.
fn hints(cx: &Context, language: &Language) -> Vec<Value> {
    let own = (language.family == Family::Hip).then(|| hip::ask_hipconfig(cx, "--hipclangpath")).flatten();
    let others =
        ["C", "CXX", "Fortran"].into_iter().filter_map(|other| true_value(cx, cat!("CMAKE_", other, "_COMPILER")));
    own.into_iter()
        .chain(others.filter(|program| path::is_absolute(program)).map(|program| path::parent(&program).into()))
        .collect()
}

/// Fails unless the compiler of a language is a file that exists.
pub(super) fn require(cx: &Context, name: &Value) -> Result {
    let variable = cat!("CMAKE_", name, "_COMPILER");
    let problem = match true_value(cx, &variable) {
        None => cat!("No ", variable, " could be found.\n"),
        Some(program) if !path::is_absolute(&program) => {
            cat!("The ", variable, ":\n  ", program, "\nis not a full path and was not found in the PATH.\n")
        }
        Some(program) if !cx.host.exists(&program) => {
            cat!("The ", variable, ":\n  ", program, "\nis not a full path to an existing compiler tool.\n")
        }
        Some(_) => return Ok(()),
    };
    let alternative =
        cx.non_empty(cat!(variable, "_ENV_VAR")).map(|name| cat!("either the environment variable \"", name, "\" or "));
    Err(Error::message(cat!(
        problem,
        "Tell CMake where to find the compiler by setting ",
        alternative.unwrap_or_default(),
        "the CMake cache entry ",
        variable,
        " to the full path to the compiler, or to the compiler name if it is in the PATH."
    )))
}

/// Asks for a fresh start when the cache names another compiler than the one that was detected.
pub(super) fn notice_change(cx: &mut Context, name: &Value) {
    let variable = cat!("CMAKE_", name, "_COMPILER");
    let Some(wanted) = cx.cached(&variable).cloned() else { return };
    let program = wanted.elements().next().unwrap_or_default();
    let program = if path::is_absolute(&program) { Some(program) } else { on_path(cx, &program) };
    let detected = cx.value(&variable);
    if program.is_none_or(|program| path::normalize(&program) != path::normalize(&detected))
        && wanted != path::name(&detected)
    {
        let mut changes = cx.model.properties.value(super::CHANGED_VARIABLES).clone();
        changes.push_element(cat!(variable, ";", wanted.replace(";", "\\;")));
        cx.model.properties.set(super::CHANGED_VARIABLES, changes);
    }
}
