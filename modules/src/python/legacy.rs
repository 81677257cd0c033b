//! `FindPythonInterp` and `FindPythonLibs`, which policy CMP0148 removes.

use interpreter::prelude::*;
use model::CacheType;

use super::development::header_version;
use super::interpreter::Interpreter;
use super::{NEWEST_MINOR, series};
use crate::standard_args::conclude;
use crate::support::{found, search, words};

/// The releases to look for: the project's own, the one that the sibling module has found, then all that may suit.
fn releases(cx: &Context, package: &str, sibling_version: &str) -> Vec<Value> {
    let wanted = cx.value(cat!(package, "_FIND_VERSION"));
    let exact = cx.is_true(cat!(package, "_FIND_VERSION_EXACT")) && wanted.contains(&b'.');
    let suits = |release: &Value| match text::compare_versions(release, &series(&wanted)) {
        _ if wanted.is_empty() => true,
        order => release[0] == wanted[0] && (order.is_eq() || (order.is_gt() && !exact)),
    };
    let known =
        NEWEST_MINOR.iter().flat_map(|&(major, newest)| (0..=newest).rev().map(move |minor| cat!(major, ".", minor)));
    let sibling = cx.non_empty(sibling_version).map(|version| series(&version));
    cx.elements("Python_ADDITIONAL_VERSIONS").into_iter().chain(sibling).chain(known.filter(suits)).collect()
}

pub fn find_interpreter(cx: &mut Context) -> Result {
    let wanted = cx.value("PythonInterp_FIND_VERSION");
    let first = match wanted.first() {
        Some(major) if wanted.contains(&b'.') => words![cat!("python", series(&wanted)), cat!("python", [*major])],
        Some(_) => words![cat!("python", wanted)],
        None => Vec::new(),
    };
    let mut others: Vec<Value> = releases(cx, "PythonInterp", "PYTHONLIBS_VERSION_STRING")
        .iter()
        .map(|release| cat!("python", release))
        .collect();
    // The plain name comes after the releases that the project prefers, and before all others.
    let preferred = cx.elements("Python_ADDITIONAL_VERSIONS").len()
        + usize::from(cx.non_empty("PYTHONLIBS_VERSION_STRING").is_some());
    others.insert(preferred, "python".into());
    let names = words!["NAMES", first, others];
    let program = search(cx, "find_program", "PYTHON_EXECUTABLE", names)?;
    if let Some(version) =
        program.and_then(|program| Interpreter::describe(cx, &program)).map(|python| python.fact("VERSION"))
    {
        for (part, number) in ["MAJOR", "MINOR", "PATCH"].iter().zip(version.split_str(".")) {
            cx.set(cat!("PYTHON_VERSION_", part), number);
        }
        cx.set("PYTHON_VERSION_STRING", version.strip_suffix(b".0").unwrap_or(&version));
    }
    conclude(cx, words!["PythonInterp", "REQUIRED_VARS", "PYTHON_EXECUTABLE", "VERSION_VAR", "PYTHON_VERSION_STRING"])
        .map(drop)
}

pub fn find_libraries(cx: &mut Context) -> Result {
    ["Internal/PythonModules", "SelectLibraryConfigurations"].iter().try_for_each(|name| crate::include(cx, name))?;
    let beside_interpreter =
        found(cx, "PYTHON_EXECUTABLE").map(|program| Value::new(path::parent(path::parent(&program))));
    if let Some(given) = found(cx, "PYTHON_INCLUDE_PATH").filter(|_| cx.get("PYTHON_INCLUDE_DIR").is_none()) {
        cx.default_cache("PYTHON_INCLUDE_DIR", given, CacheType::Path, "The directory of Python.h");
    }
    for release in releases(cx, "PythonLibs", "PYTHON_VERSION_STRING") {
        let names = ["mu", "m", "u", ""].map(|abi| cat!("python", release, abi));
        let options = words!["NAMES", names, "NAMES_PER_DIR", "HINTS", beside_interpreter, "PATH_SUFFIXES", "lib"];
        let Some(library) = search(cx, "find_library", "PYTHON_LIBRARY", options)? else { continue };
        let beside_library = cat!(path::parent(path::parent(&library)), "/include");
        let hints = words![beside_library, beside_interpreter.as_ref().map(|prefix| path::join(prefix, "include"))];
        if search(
            cx,
            "find_path",
            "PYTHON_INCLUDE_DIR",
            words!["NAMES", "Python.h", "HINTS", hints, "PATH_SUFFIXES", names],
        )?
        .is_some()
        {
            break;
        }
    }
    let (headers, library) = (cx.value("PYTHON_INCLUDE_DIR"), cx.value("PYTHON_LIBRARY"));
    if let Some(version) = header_version(cx, &headers) {
        cx.set("PYTHONLIBS_VERSION_STRING", version);
    }
    cx.default_cache(
        "PYTHON_LIBRARY_DEBUG",
        "PYTHON_LIBRARY_DEBUG-NOTFOUND",
        CacheType::FilePath,
        "The debug build of Python's library",
    );
    cx.mark_advanced("PYTHON_LIBRARY_DEBUG");
    let results = [
        ("INCLUDE_DIRS", &headers),
        ("INCLUDE_PATH", &headers),
        ("LIBRARIES", &library),
        ("LIBRARY_RELEASE", &library),
    ];
    results.into_iter().for_each(|(name, value)| cx.set(cat!("PYTHON_", name), value));
    let debug = found(cx, "PYTHON_LIBRARY_DEBUG").unwrap_or_default();
    cx.set("PYTHON_LIBRARY_DEBUG", debug);
    cx.set("PYTHON_DEBUG_LIBRARIES", "");
    let required = ["PYTHON_LIBRARIES", "PYTHON_INCLUDE_DIRS"];
    conclude(cx, words!["PythonLibs", "REQUIRED_VARS", required, "VERSION_VAR", "PYTHONLIBS_VERSION_STRING"]).map(drop)
}
