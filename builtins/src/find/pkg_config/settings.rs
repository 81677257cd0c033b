//! Where `cmake_pkg_config` looks and which flags it drops: from its options, the cache, the environment or pkgconf.

use interpreter::host::Process;
use interpreter::prelude::*;
use model::CacheType;

use super::Options;

/// The end of each cache entry's name, and the environment variable that fills it.
const FROM_ENVIRONMENT: [(&str, &str, Kind); 9] = [
    ("PC_LIB_DIRS", "PKG_CONFIG_LIBDIR", Kind::Paths),
    ("PC_PATH", "PKG_CONFIG_PATH", Kind::Paths),
    ("DISABLE_UNINSTALLED", "PKG_CONFIG_DISABLE_UNINSTALLED", Kind::Switch),
    ("SYSROOT_DIR", "PKG_CONFIG_SYSROOT_DIR", Kind::Text),
    ("TOP_BUILD_DIR", "PKG_CONFIG_TOP_BUILD_DIR", Kind::Text),
    ("SYS_INCLUDE_DIRS", "PKG_CONFIG_SYSTEM_INCLUDE_PATH", Kind::Paths),
    ("SYS_LIB_DIRS", "PKG_CONFIG_SYSTEM_LIBRARY_PATH", Kind::Paths),
    ("ALLOW_SYS_INCLUDES", "PKG_CONFIG_ALLOW_SYSTEM_CFLAGS", Kind::Switch),
    ("ALLOW_SYS_LIBS", "PKG_CONFIG_ALLOW_SYSTEM_LIBS", Kind::Switch),
];

/// Entries that pkgconf can fill, with its name for each and the value where it is not installed.
const FROM_PROGRAM: [(&str, &str, &str); 3] = [
    ("PC_LIB_DIRS", "pc_path", "/usr/lib/pkgconfig:/usr/share/pkgconfig"),
    ("SYS_INCLUDE_DIRS", "pc_system_includedirs", "/usr/include"),
    ("SYS_LIB_DIRS", "pc_system_libdirs", "/usr/lib"),
];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Paths,
    Switch,
    Text,
}

pub struct Settings {
    pub search_path: Vec<Value>,
    pub prefers_uninstalled: bool,
    pub sysroot: Option<Value>,
    pub top_build_dir: Option<Value>,
    /// The `-I` and `-L` flags that an extraction leaves out.
    pub dropped: Vec<Value>,
}

pub fn entry(name: &str) -> Value {
    cat!("CMAKE_PKG_CONFIG_", name)
}

fn fill(cx: &mut Context, name: &str, value: impl FnOnce(&mut Context) -> Option<Value>) {
    if cx.get(entry(name)).is_none()
        && let Some(value) = value(cx)
    {
        cx.force_cache(entry(name), value, CacheType::String, "A default of cmake_pkg_config()");
    }
}

fn as_list(paths: &[u8]) -> Value {
    list::join(paths.trim_ascii().split_str(":").filter(|path| !path.is_empty()))
}

fn ask_program(cx: &mut Context, variable: &str) -> Option<Value> {
    let search = [entry("BIN"), "NAMES".into(), "pkgconf".into(), "pkg-config".into(), "OPTIONAL".into()];
    crate::find::item::find(cx, crate::find::Kind::Program, &search).ok()?;
    let words = vec![cx.value(entry("BIN")), cat!("--variable=", variable), "pkg-config".into()];
    let finished = cx.host.run(&Process::new(words, &cx.environment)).ok()?;
    Some(as_list(&finished.output)).filter(|paths| finished.succeeded() && !paths.is_empty())
}

fn fill_cache(cx: &mut Context, as_pkgconf: bool) {
    for (name, variable, kind) in FROM_ENVIRONMENT {
        fill(cx, name, |cx| {
            cx.env(variable).map(|value| match kind {
                Kind::Paths => as_list(value),
                Kind::Switch => "ON".into(),
                Kind::Text => value.clone(),
            })
        });
    }
    for (name, variable, usual) in FROM_PROGRAM {
        fill(cx, name, |cx| ask_program(cx, variable).or_else(|| Some(as_list(usual.as_bytes()))));
    }
    if as_pkgconf {
        let of_compiler = ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "OBJC_INCLUDE_PATH"];
        let joined = |cx: &Context| list::join_with(of_compiler.iter().filter_map(|name| cx.env(name)), ":");
        fill(cx, "PKGCONF_INCLUDES", |cx| Some(as_list(&joined(cx))));
        fill(cx, "PKGCONF_LIB_DIRS", |cx| cx.env("LIBRARY_PATH").map(|paths| as_list(paths)));
    }
}

impl Settings {
    pub fn new(cx: &mut Context, options: &Options) -> Settings {
        let mode = options.env_mode.clone().unwrap_or_default();
        let (ignores, as_pkgconf) = (mode == "IGNORE", mode != "IGNORE" && mode != "FDO");
        if !ignores {
            fill_cache(cx, as_pkgconf);
        }
        let text = |given: &Option<Value>, name: &str| {
            given.clone().or_else(|| cx.get(entry(name)).filter(|_| !ignores).cloned())
        };
        let paths = |given: &Option<Vec<Value>>, name: &str| {
            given.clone().unwrap_or_else(|| text(&None, name).unwrap_or_default().elements().collect())
        };
        let switch = |given: &Option<Value>, name: &str| text(given, name).map_or(ignores, |value| text::is_on(&value));
        let kinds = [
            (
                "-I",
                &options.allow_system_includes,
                &options.system_include_dirs,
                "INCLUDES",
                "INCLUDE_DIRS",
                "INCLUDES",
            ),
            ("-L", &options.allow_system_libs, &options.system_library_dirs, "LIBS", "LIB_DIRS", "LIB_DIRS"),
        ];
        let mut dropped = Vec::new();
        for (flag, allowed, given, permission, own, further) in kinds {
            if !ignores && !switch(allowed, &format!("ALLOW_SYS_{permission}")) {
                let further = paths(&None, &format!("PKGCONF_{further}")).into_iter().filter(|_| as_pkgconf);
                let folders = paths(given, &format!("SYS_{own}")).into_iter().chain(further);
                dropped.extend(folders.map(|folder| cat!(flag, path::tidy(&folder))));
            }
        }
        Settings {
            search_path: [paths(&options.pc_path, "PC_PATH"), paths(&options.pc_libdir, "PC_LIB_DIRS")].concat(),
            prefers_uninstalled: !switch(&options.disable_uninstalled, "DISABLE_UNINSTALLED"),
            sysroot: text(&options.pc_sysroot_dir, "SYSROOT_DIR"),
            top_build_dir: text(&options.top_build_dir, "TOP_BUILD_DIR"),
            dropped,
        }
    }
}
