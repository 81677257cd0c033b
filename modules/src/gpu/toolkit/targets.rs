//! The `CUDA::` targets of a toolkit that has been found.

use builtins::invoke;
use builtins::languages::{environment_value, true_value};
use interpreter::prelude::*;
use toolchain::at_least;

use super::libraries::{Home, LIBRARIES, Library, SYSTEM};

const PROFILING_HEADERS: &str = "CUDAToolkit_CUPTI_INCLUDE_DIR";

fn exists(cx: &Context, name: impl AsRef<[u8]>) -> bool {
    cx.model.find_target(cx.directory_id, &cat!("CUDA::", name.as_ref())).is_some()
}

/// Creates an imported library with the properties that are not empty.
fn create(cx: &mut Context, name: impl AsRef<[u8]>, kind: &str, properties: &[(&str, Value)]) -> Result {
    let target = cat!("CUDA::", name.as_ref());
    invoke!(cx, "add_library", target, kind, "IMPORTED")?;
    let mut given = properties.iter().filter(|(_, value)| !value.is_empty());
    given.try_for_each(|(property, value)| invoke!(cx, "set_property", "TARGET", target, "PROPERTY", property, value))
}

fn headers(folders: &Value) -> [(&'static str, Value); 2] {
    [("INTERFACE_INCLUDE_DIRECTORIES", folders.clone()), ("INTERFACE_SYSTEM_INCLUDE_DIRECTORIES", folders.clone())]
}

pub fn import(cx: &mut Context) -> Result {
    // Private to CMake's module, but projects call it for libraries that older releases lack.
    const COMMANDS: &[Builtin] = &[Builtin::of::<ImportLibrary>("_cudatoolkit_find_and_add_import_lib")];
    cx.define(COMMANDS);
    let includes = cx.value("CUDAToolkit_INCLUDE_DIRS");
    let interfaces = [
        ("toolkit", ("INTERFACE_LINK_DIRECTORIES", cx.value("CUDAToolkit_LIBRARY_DIR"))),
        ("nvtx3", ("INTERFACE_LINK_LIBRARIES", cx.value("CMAKE_DL_LIBS"))),
    ];
    for (name, own) in interfaces {
        if !exists(cx, name) {
            create(cx, name, "INTERFACE", &[&headers(&includes)[..], &[own]].concat())?;
        }
    }
    if !exists(cx, SYSTEM) {
        let libraries = system_libraries(cx)?;
        create(cx, SYSTEM, "INTERFACE", &[("INTERFACE_LINK_LIBRARIES", libraries)])?;
    }
    let beside = ["../extras/CUPTI/include", "../../../extras/CUPTI/include", "."];
    let folders: Vec<Value> =
        includes.elements().flat_map(|folder| beside.map(|rest| cat!(folder, "/", rest))).collect();
    if !cx.is_true(PROFILING_HEADERS) {
        let found = folders.iter().find(|folder| cx.host.exists(&cat!(folder, "/cupti.h")));
        let found = found.map(|folder| Value::new(folder.strip_suffix(b"/.").unwrap_or(folder)));
        cx.force_cache(
            PROFILING_HEADERS,
            found.unwrap_or_else(|| cat!(PROFILING_HEADERS, "-NOTFOUND")),
            model::CacheType::Path,
            "Path to a file.",
        );
        cx.mark_advanced(PROFILING_HEADERS);
    }
    let version = cx.value("CUDAToolkit_VERSION");
    for library in LIBRARIES.iter().filter(|library| library.dropped.is_empty() || !at_least(&version, library.dropped))
    {
        if library.home != Home::Profiling || cx.is_true(PROFILING_HEADERS) {
            import_library(cx, library)?;
        }
    }
    invoke!(
        cx,
        "find_program",
        "CUDA_bin2c_EXECUTABLE",
        "NAMES",
        "bin2c",
        "HINTS",
        cx.value(super::BIN_DIR),
        "NO_DEFAULT_PATH"
    )?;
    cx.mark_advanced("CUDA_bin2c_EXECUTABLE");
    if let Some(program) = true_value(cx, "CUDA_bin2c_EXECUTABLE").filter(|_| !exists(cx, "bin2c")) {
        invoke!(cx, "add_executable", "CUDA::bin2c", "IMPORTED")?;
        invoke!(cx, "set_property", "TARGET", "CUDA::bin2c", "PROPERTY", "IMPORTED_LOCATION", program)?;
    }
    Ok(())
}

fn system_libraries(cx: &mut Context) -> Result<Value> {
    let mut libraries = Vec::new();
    if cx.is_true("CMAKE_C_COMPILER_LOADED") || cx.is_true("CMAKE_CXX_COMPILER_LOADED") {
        invoke!(cx, "find_package", "Threads", "REQUIRED")?;
        libraries.extend(["Threads::Threads".into()].into_iter().chain(cx.elements("CMAKE_DL_LIBS")));
    }
    invoke!(cx, "find_library", "CUDAToolkit_rt_LIBRARY", "rt")?;
    cx.mark_advanced("CUDAToolkit_rt_LIBRARY");
    libraries.extend(true_value(cx, "CUDAToolkit_rt_LIBRARY"));
    Ok(list::join(libraries))
}

/// Looks for a library of the toolkit and, if it is there, imports it as `CUDA::<name>`.
#[derive(Arguments, Default)]
struct ImportLibrary {
    #[positional]
    name: Value,
    alt: Vec<Value>,
    only_search_for: Vec<Value>,
    deps: Vec<Value>,
    library_search_dirs: Vec<Value>,
    extra_path_suffixes: Vec<Value>,
    extra_include_dirs: Vec<Value>,
}

impl Command for ImportLibrary {
    fn run(self, cx: &mut Context) -> Result {
        let file = self.find(cx)?;
        file.map_or(Ok(()), |file| self.create(cx, file))
    }
}

impl ImportLibrary {
    /// The library's file, unless its target exists.
    fn find(&self, cx: &mut Context) -> Result<Option<Value>> {
        let variable = cat!("CUDA_", self.name, "_LIBRARY");
        let names = match &self.only_search_for[..] {
            [] => [std::slice::from_ref(&self.name), &self.alt].concat(),
            names => names.to_vec(),
        };
        let hints = match &self.library_search_dirs[..] {
            [] => cx.elements("CUDAToolkit_LIBRARY_SEARCH_DIRS"),
            folders => folders.to_vec(),
        };
        let search = [&["NAMES".into()], &names[..], &["HINTS".into()], &hints].concat();
        let places = ["ENV", "CUDA_PATH", "PATH_SUFFIXES"];
        invoke!(
            cx,
            "find_library",
            variable,
            search,
            places,
            "nvidia/current",
            "lib64",
            "lib",
            self.extra_path_suffixes
        )?;
        // A stub stands in only for a library that is nowhere else.
        invoke!(cx, "find_library", variable, search, places, "lib64/stubs", "lib/stubs", "stubs")?;
        if !cx.is_true(&variable) && !cx.value("CUDA_CUDART").ends_with(b".so") {
            let folder = cx.value("CUDAToolkit_LIBRARY_DIR");
            if let Some(file) = names.iter().find_map(|name| super::versioned(cx, &folder, name)) {
                cx.force_cache(&variable, file, model::CacheType::FilePath, "Path to a library.");
            }
        }
        cx.mark_advanced(&variable);
        Ok(true_value(cx, &variable).filter(|_| !exists(cx, &self.name)))
    }

    fn create(&self, cx: &mut Context, file: Value) -> Result {
        let mut includes = cx.value("CUDAToolkit_INCLUDE_DIRS");
        for folder in &self.extra_include_dirs {
            if includes.element_position(folder).is_none() {
                includes.push_element(folder);
            }
        }
        let needs = self.deps.iter().filter(|name| exists(cx, name)).map(|name| cat!("CUDA::", name));
        let system = cx.non_empty("CMAKE_DL_LIBS").filter(|_| self.name == "nvml_static");
        let links = ("INTERFACE_LINK_LIBRARIES", list::join(needs.chain(system)));
        // As an import library, a stub is linked and yet stays out of the runtime search path.
        let is_stub = file.contains_str("/stubs/") && !file.ends_with(b".a");
        let location = (if is_stub { "IMPORTED_IMPLIB" } else { "IMPORTED_LOCATION" }, file);
        let properties = [&headers(&includes)[..], &[location, links]].concat();
        create(cx, &self.name, if is_stub { "SHARED" } else { "UNKNOWN" }, &properties)
    }
}

fn import_library(cx: &mut Context, library: &Library) -> Result {
    let usual = cx.elements("CUDAToolkit_LIBRARY_SEARCH_DIRS");
    let named = [cx.value("CUDAToolkit_ROOT"), environment_value(cx, "CUDAToolkit_ROOT").unwrap_or_default()];
    // Libraries lie in `lib64` or in `targets/<system>/lib`, and the tools' folders at the top.
    let tops = usual.iter().flat_map(|folder| ["..", "../../.."].map(|up| path::absolute(up.as_bytes(), folder)));
    let own: Vec<Value> = match library.home {
        Home::Usual => Vec::new(),
        Home::Profiling => {
            named.into_iter().filter(|top| !top.is_empty()).chain(tops).map(|top| cat!(top, "/extras/CUPTI")).collect()
        }
        Home::Sanitizer => tops.map(|top| cat!(top, "/compute-sanitizer")).collect(),
    };
    let values = |names: &[&str]| names.iter().map(Value::new).collect();
    let mut import = ImportLibrary {
        name: library.name.into(),
        alt: values(library.files),
        deps: values(library.needs),
        library_search_dirs: [usual, own].concat(),
        ..ImportLibrary::default()
    };
    let Some(file) = import.find(cx)? else { return Ok(()) };
    let beside = (library.home == Home::Sanitizer).then(|| cat!(path::parent(&file), "/include"));
    let profiling = true_value(cx, PROFILING_HEADERS).filter(|_| library.home != Home::Usual);
    import.extra_include_dirs.extend(profiling.into_iter().chain(beside));
    import.create(cx, file)
}
