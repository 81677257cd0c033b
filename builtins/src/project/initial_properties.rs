//! The target properties that start with the value of the variable `CMAKE_<property>`.

use std::sync::LazyLock;

use interpreter::prelude::*;
use model::{Symbol, Target, TargetKind};

/// Which targets have a property.
type Applies = fn(&Target) -> bool;

const ANY: Applies = |_| true;
const BUILT: Applies = |target| !target.imported;
const COMPILED: Applies = |target| !target.imported && target.kind.compiles();
const LINKED: Applies = |target| !target.imported && target.kind.is_linked();
const EXECUTABLE: Applies = |target| target.kind == TargetKind::Executable;
const LIBRARY: Applies = |target| COMPILED(target) && !EXECUTABLE(target);
const SHARED: Applies = |target| target.kind == TargetKind::Shared;

const LANGUAGES: [&str; 7] = ["C", "CXX", "CUDA", "HIP", "Fortran", "OBJC", "OBJCXX"];

/// `<LANG>` stands for each language and `<CONFIG>` for the build type.
const PROPERTIES: &[(Applies, &str)] = &[
    (ANY, "FOLDER EXPORT_FIND_PACKAGE_NAME"),
    (COMPILED, "NO_SYSTEM_FROM_IMPORTED UNITY_BUILD_MODE HIP_RUNTIME_LIBRARY WIN32_EXECUTABLE MACOSX_BUNDLE"),
    (ANY, "MAP_IMPORTED_CONFIG_<CONFIG>"),
    (ANY, "VERIFY_INTERFACE_HEADER_SETS VERIFY_PRIVATE_HEADER_SETS"),
    (|target| BUILT(target) && target.kind != TargetKind::Utility, "LINK_LIBRARIES_ONLY_TARGETS"),
    (COMPILED, "POSITION_INDEPENDENT_CODE VISIBILITY_INLINES_HIDDEN COMPILE_WARNING_AS_ERROR EXPORT_COMPILE_COMMANDS"),
    (COMPILED, "<LANG>_STANDARD <LANG>_STANDARD_REQUIRED <LANG>_EXTENSIONS <LANG>_VISIBILITY_PRESET"),
    (COMPILED, "<LANG>_COMPILER_LAUNCHER <LANG>_LINKER_LAUNCHER CXX_SCAN_FOR_MODULES CXX_MODULE_STD SKIP_LINTING"),
    (COMPILED, "<LANG>_CLANG_TIDY <LANG>_CPPCHECK <LANG>_CPPLINT <LANG>_INCLUDE_WHAT_YOU_USE LINK_WHAT_YOU_USE"),
    (COMPILED, "<LANG>_CLANG_TIDY_EXPORT_FIXES_DIR <LANG>_ICSTAT <LANG>_PVS_STUDIO"),
    (COMPILED, "INSTALL_OBJECT_NAME_STRATEGY INSTALL_OBJECT_ONLY_USE_DESTINATION"),
    (COMPILED, "ARCHIVE_OUTPUT_DIRECTORY LIBRARY_OUTPUT_DIRECTORY RUNTIME_OUTPUT_DIRECTORY PDB_OUTPUT_DIRECTORY"),
    (COMPILED, "ARCHIVE_OUTPUT_DIRECTORY_<CONFIG> LIBRARY_OUTPUT_DIRECTORY_<CONFIG> RUNTIME_OUTPUT_DIRECTORY_<CONFIG>"),
    (COMPILED, "INTERPROCEDURAL_OPTIMIZATION INTERPROCEDURAL_OPTIMIZATION_<CONFIG> OPTIMIZE_DEPENDENCIES"),
    (COMPILED, "CUDA_ARCHITECTURES CUDA_SEPARABLE_COMPILATION CUDA_RESOLVE_DEVICE_SYMBOLS CUDA_RUNTIME_LIBRARY"),
    (COMPILED, "HIP_ARCHITECTURES Fortran_FORMAT Fortran_MODULE_DIRECTORY Fortran_PREPROCESS"),
    (COMPILED, "AUTOMOC AUTOUIC AUTORCC AUTOMOC_MOC_OPTIONS AUTOUIC_OPTIONS AUTORCC_OPTIONS AUTOMOC_MACRO_NAMES"),
    (COMPILED, "AUTOMOC_COMPILER_PREDEFINES AUTOMOC_DEPEND_FILTERS AUTOMOC_PATH_PREFIX AUTOMOC_INCLUDE_DIRECTORIES"),
    (COMPILED, "AUTOMOC_EXECUTABLE AUTOUIC_EXECUTABLE AUTORCC_EXECUTABLE AUTOUIC_SEARCH_PATHS AUTOGEN_PARALLEL"),
    (COMPILED, "AUTOGEN_ORIGIN_DEPENDS AUTOGEN_USE_SYSTEM_INCLUDE AUTOGEN_BETTER_GRAPH_MULTI_CONFIG"),
    (COMPILED, "DISABLE_PRECOMPILE_HEADERS PCH_WARN_INVALID PCH_INSTANTIATE_TEMPLATES"),
    (COMPILED, "UNITY_BUILD UNITY_BUILD_BATCH_SIZE UNITY_BUILD_UNIQUE_ID UNITY_BUILD_RELOCATABLE"),
    (COMPILED, "JOB_POOL_COMPILE JOB_POOL_LINK JOB_POOL_PRECOMPILE_HEADER MSVC_RUNTIME_LIBRARY OSX_ARCHITECTURES"),
    (COMPILED, "BUILD_RPATH BUILD_RPATH_USE_ORIGIN BUILD_WITH_INSTALL_RPATH SKIP_BUILD_RPATH MACOSX_RPATH"),
    (COMPILED, "INSTALL_RPATH INSTALL_RPATH_USE_LINK_PATH INSTALL_REMOVE_ENVIRONMENT_RPATH INSTALL_NAME_DIR"),
    (COMPILED, "LINK_SEARCH_START_STATIC LINK_SEARCH_END_STATIC LINK_DEPENDS_NO_SHARED LINK_LIBRARIES_STRATEGY"),
    (LINKED, "LINKER_TYPE LINK_WARNING_AS_ERROR"),
    (LIBRARY, "<CONFIG>_POSTFIX"),
    (EXECUTABLE, "CROSSCOMPILING_EMULATOR TEST_LAUNCHER DEBUGGER_WORKING_DIRECTORY"),
    (|target| BUILT(target) && EXECUTABLE(target), "ENABLE_EXPORTS"),
    // These act on other platforms, and scripts can read them here.
    (BUILT, "DOTNET_SDK"),
    (|target| target.kind != TargetKind::Interface, "DOTNET_TARGET_FRAMEWORK DOTNET_TARGET_FRAMEWORK_VERSION"),
    (SHARED, "DLL_NAME_WITH_SOVERSION"),
    (|target| SHARED(target) || EXECUTABLE(target), "AIX_EXPORT_ALL_SYMBOLS WINDOWS_EXPORT_ALL_SYMBOLS"),
    (EXECUTABLE, "VS_DEBUGGER_COMMAND VS_DEBUGGER_COMMAND_ARGUMENTS VS_DEBUGGER_ENVIRONMENT"),
    (EXECUTABLE, "VS_DEBUGGER_WORKING_DIRECTORY ANDROID_GUI"),
    (
        COMPILED,
        "BUILD_WITH_INSTALL_NAME_DIR FRAMEWORK GNUtoMS COMPILE_PDB_OUTPUT_DIRECTORY MSVC_DEBUG_INFORMATION_FORMAT",
    ),
];

/// What a compiled target has when the variable is not set.
const DEFAULTS: [(&str, &str); 8] = [
    ("BUILD_WITH_INSTALL_RPATH", "OFF"),
    ("INSTALL_RPATH", ""),
    ("INSTALL_RPATH_USE_LINK_PATH", "OFF"),
    ("SKIP_BUILD_RPATH", "OFF"),
    ("PCH_WARN_INVALID", "ON"),
    ("PCH_INSTANTIATE_TEMPLATES", "ON"),
    ("UNITY_BUILD_BATCH_SIZE", "8"),
    ("UNITY_BUILD_MODE", "BATCH"),
];

/// [`PROPERTIES`] for each language: which targets have a property, its name, and its variable.
static SPELLED: LazyLock<Vec<(Applies, Value, Value)>> = LazyLock::new(|| {
    let patterns = PROPERTIES.iter().flat_map(|&(applies, names)| names.split(' ').map(move |name| (applies, name)));
    let spell = |(applies, pattern): (Applies, &'static str)| {
        let names: Vec<Value> = match pattern.strip_prefix("<LANG>") {
            Some(rest) => LANGUAGES.iter().map(|language| cat!(language, rest)).collect(),
            None => vec![Value::constant(pattern)],
        };
        names.into_iter().map(move |name| (applies, name.clone(), cat!("CMAKE_", name)))
    };
    patterns.flat_map(spell).collect()
});

/// Visits each property for some build types, with its variable.
fn each_property(configurations: &Value, mut visit: impl FnMut(Applies, &Value, &Value)) {
    for (applies, name, variable) in SPELLED.iter() {
        if !name.contains(&b'<') {
            visit(*applies, name, variable);
            continue;
        }
        for one in configurations.upper().elements() {
            visit(*applies, &name.replace("<CONFIG>", &one).into(), &variable.replace("<CONFIG>", &one).into());
        }
    }
}

/// The properties for some build types, with each variable interned.
#[derive(Default)]
struct Table {
    configuration: Option<Value>,
    rows: Vec<(Applies, Value, Symbol)>,
}

impl Table {
    fn new(cx: &mut Context, configuration: Value) -> Table {
        // A probe has one target, so it needs no room for variables that are set later.
        let (mut rows, is_probe) = (Vec::new(), cx.outer_depth > 0);
        each_property(&configuration, |applies, name, variable| {
            let symbol = if is_probe { cx.model.symbols.find(variable) } else { Some(cx.symbol(variable)) };
            rows.extend(symbol.map(|symbol| (applies, name.clone(), symbol)));
        });
        Table { configuration: (!is_probe).then_some(configuration), rows }
    }
}

pub fn initialize(cx: &mut Context, target: &mut Target) {
    let configuration = cx.value(cx.model.configurations_variable());
    let mut table = std::mem::take(cx.state::<Table>());
    if table.configuration.as_ref() != Some(&configuration) {
        table = Table::new(cx, configuration);
    }
    if COMPILED(target) {
        DEFAULTS.into_iter().for_each(|(name, value)| target.properties.set(Value::constant(name), value));
    }
    for (applies, name, variable) in &table.rows {
        if let Some(value) = cx.get_symbol(*variable).filter(|_| applies(target)) {
            target.properties.set(name, value);
        }
    }
    *cx.state() = table;
    if BUILT(target)
        && (EXECUTABLE(target) || SHARED(target))
        && let Some(exports) = cx.get(cat!("CMAKE_", target.kind.name(), "_ENABLE_EXPORTS"))
    {
        target.properties.set("ENABLE_EXPORTS", exports);
    }
    for ((_, name), definition) in &cx.model.property_definitions {
        if let Some(value) = definition.initial_variable.as_ref().and_then(|variable| cx.get(variable)) {
            target.properties.set(name, value);
        }
    }
}
