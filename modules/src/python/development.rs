//! Python's headers and library, and the command that builds an extension module.

use interpreter::prelude::*;
use model::shell;

use super::interpreter::Interpreter;
use super::{DEVELOPMENT, Request, has_free_threaded_stable_abi, series};
use crate::support::{call, capture, import, look_up, output_of, words};

pub fn find(cx: &mut Context, request: &Request, python: Option<&Interpreter>) -> Result {
    let releases = match python {
        Some(python) => vec![cat!(series(&python.fact("VERSION")), python.fact("abi"))],
        None => request.series(cx),
    };
    let names: Vec<Value> = releases.iter().map(|release| cat!("python", release)).collect();
    let own_headers =
        python.map(|python| python.fact("include")).filter(|folder| cx.host.exists(&path::join(folder, "Python.h")));
    let headers = match request.artifact(cx, "INCLUDE_DIR").or(own_headers) {
        None => {
            let folders: Vec<Value> = names.iter().flat_map(|name| [cat!("include/", name), name.clone()]).collect();
            look_up(cx, "find_path", words!["NAMES", "Python.h", "HINTS", request.roots(cx), "PATH_SUFFIXES", folders])?
        }
        known => known,
    };
    let Some((version, headers)) = headers.and_then(|headers| Some((header_version(cx, &headers)?, headers))) else {
        return Ok(());
    };
    cx.set(request.variable("INCLUDE_DIRS"), &headers);
    if !request.wants("Interpreter") {
        describe_abi(cx, request, python, &headers)?;
        request.set_version(cx, &version);
    } else if python.is_some_and(|python| series(&python.fact("VERSION")) != series(&version)) {
        return Ok(());
    }
    let include = ("INTERFACE_INCLUDE_DIRECTORIES", headers);
    for component in DEVELOPMENT[..2].iter().filter(|component| request.wants(component)) {
        request.set_found(cx, component, true);
        import(
            cx,
            cat!(request.prefix, "::", &component["Development.".len()..]),
            "INTERFACE",
            std::slice::from_ref(&include),
        )?;
    }
    if request.wants("Development.Embed") {
        let name = if python.is_some() { names[0].clone() } else { cat!("python", series(&version)) };
        if let Some(library) = find_library(cx, request, python, &name)? {
            announce_library(cx, request, python, library, include)?;
        }
    }
    define_add_library(cx, request)
}

/// Where no interpreter can be asked, as in a cross build, the `-config` script beside the headers tells.
fn describe_abi(cx: &mut Context, request: &Request, python: Option<&Interpreter>, headers: &Value) -> Result {
    let (abi, free_threaded) = match python {
        Some(python) => (python.fact("SOABI"), python.fact("FREE_THREADED")),
        None => {
            let (script, system) = (cat!(path::name(headers), "-config"), cx.value("CMAKE_LIBRARY_ARCHITECTURE"));
            let place = words!["PATHS", cat!(headers, "/../../bin"), "NO_DEFAULT_PATH", "NO_CMAKE_FIND_ROOT_PATH"];
            let script = look_up(cx, "find_program", words!["NAMES", cat!(system, "-", script), script, place])?;
            let suffix = script.and_then(|script| output_of(cx, words![script, "--extension-suffix"]));
            // The script of the building machine would name the wrong system.
            let suffix = suffix.filter(|suffix| suffix.contains_str(&system)).unwrap_or_default();
            let abi = Value::new(suffix.split_str(".").nth(1).unwrap_or_default());
            (abi, if headers.ends_with(b"t") { "ON" } else { "OFF" }.into())
        }
    };
    cx.set(request.variable("SOABI"), abi);
    cx.set(request.variable("FREE_THREADED"), free_threaded);
    Ok(())
}

/// The version that `patchlevel.h` states.
pub fn header_version(cx: &mut Context, headers: &[u8]) -> Option<Value> {
    let content = cx.host.read(&path::join(headers, "patchlevel.h")).ok()?;
    Some(capture(cx, "define[ \t]+PY_VERSION[ \t]+\"([0-9.]+)", &content)?.swap_remove(0))
}

fn find_library(
    cx: &mut Context,
    request: &Request,
    python: Option<&Interpreter>,
    name: &Value,
) -> Result<Option<Value>> {
    if let Some(given) = request.artifact(cx, "LIBRARY") {
        return Ok(Some(given));
    }
    let own = python.map(|python| [python.fact("libdir"), cat!(python.fact("prefix"), "/lib"), python.fact("libpl")]);
    let wants_static = request.hint(cx, "USE_STATIC_LIBS");
    let suffixes = match (wants_static.is_empty(), text::is_on(&wants_static)) {
        (true, _) => &[".so", ".a"][..],
        (_, true) => &[".a"],
        (_, false) => &[".so"],
    };
    let files: Vec<Value> = suffixes.iter().map(|suffix| cat!("lib", name, suffix)).collect();
    let options = words!["NAMES", files, "NAMES_PER_DIR", "HINTS", own, request.roots(cx), "PATH_SUFFIXES", "lib"];
    match look_up(cx, "find_library", words![options, "NO_DEFAULT_PATH"])? {
        None => look_up(cx, "find_library", options),
        found => Ok(found),
    }
}

fn announce_library(
    cx: &mut Context,
    request: &Request,
    python: Option<&Interpreter>,
    library: Value,
    include: (&str, Value),
) -> Result {
    let is_static = library.ends_with(b".a");
    let facts = if request.wants("Interpreter") { &["libs"][..] } else { &["libs", "syslibs"] };
    let flags = python.filter(|_| is_static).into_iter().flat_map(|python| facts.iter().map(|fact| python.fact(fact)));
    let needs = list::join(flags.flat_map(|flags| shell::split(&flags)).filter(|flag| flag.starts_with(b"-l")));
    for (name, value) in
        [("LIBRARIES", &library[..]), ("LIBRARY_RELEASE", &library), ("LIBRARY_DIRS", path::parent(&library))]
    {
        cx.set(request.variable(name), value);
    }
    cx.set(request.variable("RUNTIME_LIBRARY_DIRS"), if is_static { &[][..] } else { path::parent(&library) });
    request.set_found(cx, "Development.Embed", true);
    request.set_found(cx, "Development", request.wants("Development"));
    let properties = [
        include,
        ("IMPORTED_LOCATION", library.clone()),
        ("IMPORTED_LINK_INTERFACE_LANGUAGES", "C".into()),
        ("INTERFACE_LINK_LIBRARIES", needs),
    ];
    import(cx, cat!(request.prefix, "::Python"), if is_static { "STATIC" } else { "SHARED" }, &properties).map(drop)
}

/// Defines `<prefix>_add_library()`.
fn define_add_library(cx: &mut Context, request: &Request) -> Result {
    const COMMANDS: &[Builtin] = &[Builtin::of::<AddLibrary>("__python_add_library")];
    cx.define(COMMANDS);
    let prefix = text::quoted(&request.prefix);
    let name = text::quoted(&request.variable("add_library"));
    let definition = cat!("macro(", name, ")\n__python_add_library(", prefix, " ${ARGV})\nendmacro()");
    let file = builtins::Module::path(cx, &cat!("Find", request.package));
    cx.evaluate_text(&file, &definition, false)
}

/// Adds a library that links to Python; a module is named as Python expects.
#[derive(Arguments)]
struct AddLibrary {
    #[positional]
    prefix: Value,
    #[positional]
    name: Value,
    #[keyword("STATIC", "SHARED", "MODULE")]
    kind: Option<&'static str>,
    use_sabi: Option<Value>,
    with_soabi: bool,
    #[unparsed]
    sources: Vec<Value>,
}

impl Command for AddLibrary {
    fn run(self, cx: &mut Context) -> Result {
        let (kind, prefix) = (self.kind.unwrap_or("MODULE"), &self.prefix);
        let (target, component) = match (kind, &self.use_sabi) {
            ("MODULE", None) => ("Module", "Module"),
            ("MODULE", Some(_)) => ("SABIModule", "SABIModule"),
            _ => ("Python", "Embed"),
        };
        let target = cat!(prefix, "::", target);
        if cx.model.find_target(cx.directory_id, &target).is_none() {
            let hint = cat!("Did you miss to request COMPONENT 'Development.", component, "'?");
            return Err(Error::message(cat!(
                prefix,
                "_ADD_LIBRARY: dependent target '",
                target,
                "' is not defined.\n   ",
                hint
            )));
        }
        call!(cx, "add_library", self.name, kind, self.sources)?;
        call!(cx, "target_link_libraries", self.name, "PRIVATE", target)?;
        if kind != "MODULE" {
            return Ok(());
        }
        call!(cx, "set_property", "TARGET", self.name, "PROPERTY", "PREFIX", "")?;
        if let Some(version) = &self.use_sabi {
            let invalid =
                || Error::message(cat!(prefix, "_ADD_LIBRARY: ", version, ": invalid version for 'USE_SABI'."));
            let minor = version.strip_prefix(b"3.").and_then(text::integer).filter(|minor| *minor >= 2);
            let level = minor.map(|minor| format!("0x03{minor:02x}0000")).or((version == "3").then(|| "3".into()));
            let name = if has_free_threaded_stable_abi(cx, prefix) { "Py_TARGET_ABI3T" } else { "Py_LIMITED_API" };
            call!(cx, "target_compile_definitions", self.name, "PRIVATE", cat!(name, "=", level.ok_or_else(invalid)?))?;
        }
        match cx.non_empty(cat!(prefix, if self.use_sabi.is_some() { "_SOSABI" } else { "_SOABI" })) {
            Some(abi) if self.with_soabi => {
                let suffix = cat!(".", abi, cx.value("CMAKE_SHARED_MODULE_SUFFIX"));
                call!(cx, "set_property", "TARGET", self.name, "PROPERTY", "SUFFIX", suffix)
            }
            _ => Ok(()),
        }
    }
}
