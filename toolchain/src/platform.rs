//! The systems that rmake can build for.

use crate::rows::{Row, extend, set};
use crate::windows;

pub struct Platform {
    pub name: &'static str,
    /// What is set before any compiler is looked for.
    pub identity: &'static [Row],
    pub tables: &'static [&'static [Row]],
    /// Whether the find commands search the usual Unix prefixes.
    pub unix_paths: bool,
    pub shared_libraries: bool,
    /// What every compiler that drives a GNU-like linker has here.
    pub for_gnu_drivers: &'static [Row],
}

/// What holds until a platform says otherwise.
pub const EVERY_PLATFORM: &[Row] = &[
    set("CMAKE_SHARED_LIBRARY_C_FLAGS", ""),
    set("CMAKE_SHARED_LIBRARY_CREATE_C_FLAGS", "-shared"),
    set("CMAKE_SHARED_LIBRARY_LINK_C_FLAGS", ""),
    set("CMAKE_SHARED_LIBRARY_RUNTIME_C_FLAG", ""),
    set("CMAKE_SHARED_LIBRARY_RUNTIME_C_FLAG_SEP", ""),
    set("CMAKE_INCLUDE_FLAG_C", "-I"),
    set("CMAKE_LIBRARY_PATH_FLAG", "-L"),
    set("CMAKE_LIBRARY_PATH_TERMINATOR", ""),
    set("CMAKE_LINK_LIBRARY_FLAG", "-l"),
    set("CMAKE_LINK_LIBRARY_SUFFIX", ""),
    set("CMAKE_LINK_LIBRARY_USING_DEFAULT_SUPPORTED", "TRUE"),
    set("CMAKE_STATIC_LIBRARY_PREFIX", "lib"),
    set("CMAKE_STATIC_LIBRARY_SUFFIX", ".a"),
    set("CMAKE_SHARED_LIBRARY_PREFIX", "lib"),
    set("CMAKE_SHARED_LIBRARY_SUFFIX", ".so"),
    set("CMAKE_EXECUTABLE_SUFFIX", ""),
    set("CMAKE_DL_LIBS", "dl"),
    set("CMAKE_FIND_LIBRARY_PREFIXES", "lib"),
    set("CMAKE_FIND_LIBRARY_SUFFIXES", ".so;.a"),
    set("CMAKE_AUTOGEN_ORIGIN_DEPENDS", "ON"),
    set("CMAKE_AUTOMOC_COMPILER_PREDEFINES", "ON"),
    set("CMAKE_AUTOMOC_MACRO_NAMES", "Q_OBJECT;Q_GADGET;Q_NAMESPACE;Q_NAMESPACE_EXPORT"),
    set("CMAKE_INSTALL_DEFAULT_COMPONENT_NAME", "Unspecified"),
];

/// The search paths that follow the install prefix.
pub const UNIX_PATHS: &[Row] = &[
    set("UNIX", "1"),
    extend("CMAKE_SYSTEM_PREFIX_PATH", "/usr/X11R6;/usr/pkg;/opt"),
    extend("CMAKE_SYSTEM_INCLUDE_PATH", "/usr/include/X11"),
    extend("CMAKE_SYSTEM_LIBRARY_PATH", "/usr/lib/X11"),
    extend("CMAKE_PLATFORM_IMPLICIT_LINK_DIRECTORIES", "/lib;/lib32;/lib64;/usr/lib;/usr/lib32;/usr/lib64"),
];

const ELF: &[Row] = &[
    set("CMAKE_SHARED_LIBRARY_RUNTIME_C_FLAG", "-Wl,-rpath,"),
    set("CMAKE_SHARED_LIBRARY_RUNTIME_C_FLAG_SEP", ":"),
    set("CMAKE_SHARED_LIBRARY_RPATH_ORIGIN_TOKEN", "$ORIGIN"),
    set("CMAKE_SHARED_LIBRARY_RPATH_LINK_C_FLAG", "-Wl,-rpath-link,"),
    set("CMAKE_SHARED_LIBRARY_SONAME_C_FLAG", "-Wl,-soname,"),
    set("CMAKE_EXE_EXPORTS_C_FLAG", "-Wl,--export-dynamic"),
    set("CMAKE_PLATFORM_USES_PATH_WHEN_NO_SONAME", "1"),
];

const LINK_GROUPS: &[Row] = &[
    set("CMAKE_LINK_GROUP_USING_RESCAN", "LINKER:--start-group;LINKER:--end-group"),
    set("CMAKE_LINK_GROUP_USING_RESCAN_SUPPORTED", "TRUE"),
];

const LINK_MODES: &[Row] = &[
    set("CMAKE_EXE_LINK_STATIC_C_FLAGS", "-Wl,-Bstatic"),
    set("CMAKE_EXE_LINK_DYNAMIC_C_FLAGS", "-Wl,-Bdynamic"),
    set("CMAKE_SHARED_LIBRARY_LINK_STATIC_C_FLAGS", "-Wl,-Bstatic"),
    set("CMAKE_SHARED_LIBRARY_LINK_DYNAMIC_C_FLAGS", "-Wl,-Bdynamic"),
    set("CMAKE_SHARED_MODULE_LINK_STATIC_C_FLAGS", "-Wl,-Bstatic"),
    set("CMAKE_SHARED_MODULE_LINK_DYNAMIC_C_FLAGS", "-Wl,-Bdynamic"),
];

const BARE_METAL: &[Row] = &[
    set("CMAKE_SYSTEM_INCLUDE_PATH", "/include"),
    set("CMAKE_SYSTEM_LIBRARY_PATH", "/lib"),
    set("CMAKE_SYSTEM_PROGRAM_PATH", "/bin"),
];

const GNU_LINKER: Row = set("CMAKE_{L}_PLATFORM_LINKER_ID", "GNU");

const GENERIC: Platform = Platform {
    name: "Generic",
    identity: &[],
    tables: &[BARE_METAL, LINK_MODES],
    unix_paths: false,
    shared_libraries: false,
    for_gnu_drivers: &[],
};

static PLATFORMS: &[Platform] = &[
    Platform {
        name: "Linux",
        identity: &[
            set("LINUX", "1"),
            set("UNIX", "1"),
            set("CMAKE_LIBRARY_ARCHITECTURE_REGEX", "[a-z0-9_]+(-[a-z0-9_]+)?-linux-[a-z0-9_]*"),
        ],
        tables: &[ELF, LINK_MODES, LINK_GROUPS, &[set("CMAKE_DL_LIBS", "dl")]],
        unix_paths: true,
        shared_libraries: true,
        for_gnu_drivers: &[
            GNU_LINKER,
            set("CMAKE_SHARED_LIBRARY_LINK_{L}_FLAGS", "-rdynamic").only(&["C", "CXX", "CUDA", "HIP"]),
            set("CMAKE_SHARED_LIBRARY_LINK_{L}_FLAGS", "").only(&["Fortran"]),
            set("CMAKE_{L}_VERBOSE_LINK_FLAG", "-Wl,-v").only(&["C", "CXX", "CUDA", "Fortran"]),
        ],
    },
    Platform {
        name: "FreeBSD",
        identity: &[set("BSD", "FreeBSD"), set("UNIX", "1")],
        tables: &[ELF, LINK_MODES, LINK_GROUPS, &[set("CMAKE_DL_LIBS", "")]],
        unix_paths: true,
        shared_libraries: true,
        for_gnu_drivers: &[GNU_LINKER],
    },
    Platform {
        name: "Windows",
        identity: &[set("WIN32", "1")],
        tables: &[windows::FILES, LINK_MODES, LINK_GROUPS],
        unix_paths: false,
        shared_libraries: true,
        for_gnu_drivers: windows::MINGW,
    },
    GENERIC,
    Platform {
        name: "Generic-ELF",
        tables: &[BARE_METAL, LINK_MODES, &[set("CMAKE_EXECUTABLE_SUFFIX", ".elf")]],
        ..GENERIC
    },
];

/// Systems that CMake knows and rmake does not implement.
pub const UNIMPLEMENTED_PLATFORMS: &[&str] = &[
    "ADSP",
    "AIX",
    "Android",
    "Apple",
    "CYGWIN",
    "CrayLinuxEnvironment",
    "Darwin",
    "DragonFly",
    "Emscripten",
    "Fuchsia",
    "GNU",
    "HP-UX",
    "Haiku",
    "MSYS",
    "Midipix",
    "NetBSD",
    "OHOS",
    "OS400",
    "OpenBSD",
    "QNX",
    "SerenityOS",
    "SunOS",
    "WASI",
    "WindowsCE",
    "WindowsPhone",
    "WindowsStore",
    "iOS",
    "kFreeBSD",
    "tvOS",
    "visionOS",
    "watchOS",
];

impl Platform {
    pub fn named(name: &[u8]) -> Option<&'static Platform> {
        PLATFORMS.iter().find(|platform| platform.name.as_bytes() == name)
    }
}
