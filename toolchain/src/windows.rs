//! Windows as MinGW builds for it, and its resource compiler.

use crate::language::{DRIVERS, Family, Language};
use crate::rows::{Row, extend, fallback, set};

pub(crate) const FILES: &[Row] = &[
    set("CMAKE_SHARED_LIBRARY_SUFFIX", ".dll"),
    set("CMAKE_IMPORT_LIBRARY_PREFIX", "lib"),
    set("CMAKE_IMPORT_LIBRARY_SUFFIX", ".dll.a"),
    set("CMAKE_EXECUTABLE_SUFFIX", ".exe"),
    set("CMAKE_EXTRA_LINK_EXTENSIONS", ".lib"),
    set("CMAKE_FIND_LIBRARY_PREFIXES", "lib;"),
    set("CMAKE_FIND_LIBRARY_SUFFIXES", ".dll.a;.a;.lib"),
    set("CMAKE_DL_LIBS", ""),
    extend("CMAKE_SYSTEM_PREFIX_PATH", "${CMAKE_INSTALL_PREFIX};/"),
    extend("CMAKE_SYSTEM_LIBRARY_PATH", "${CMAKE_INSTALL_PREFIX}/bin;/bin"),
];

pub(crate) const MINGW: &[Row] = &[
    set("MINGW", "1"),
    // All code is position independent here.
    set("CMAKE_{L}_COMPILE_OPTIONS_PIC", ""),
    set("CMAKE_{L}_COMPILE_OPTIONS_PIE", ""),
    set("CMAKE_{L}_LINK_OPTIONS_PIE", ""),
    set("CMAKE_{L}_LINK_OPTIONS_NO_PIE", ""),
    set("_CMAKE_{L}_PIE_MAY_BE_SUPPORTED_BY_LINKER", "NO"),
    set("CMAKE_SHARED_LIBRARY_{L}_FLAGS", ""),
    set("CMAKE_{L}_COMPILE_OPTIONS_VISIBILITY_INLINES_HIDDEN", "-fno-keep-inline-dllexport").only(&["CXX"]),
    set("CMAKE_{L}_VERBOSE_LINK_FLAG", "-Wl,-v").only(DRIVERS),
    set("CMAKE_{L}_CREATE_WIN32_EXE", "-mwindows"),
    set("CMAKE_LINK_DEF_FILE_FLAG", ""),
    set("CMAKE_{L}_LINK_DEF_FILE_FLAG", ""),
    set("CMAKE_{L}_RESPONSE_FILE_LINK_FLAG", "@"),
    set("CMAKE_{L}_USE_RESPONSE_FILE_FOR_INCLUDES", "1"),
    set("CMAKE_{L}_USE_RESPONSE_FILE_FOR_LIBRARIES", "1"),
    set("CMAKE_{L}_USE_RESPONSE_FILE_FOR_OBJECTS", "1"),
    set(
        "CMAKE_{L}_STANDARD_LIBRARIES_INIT",
        "-lkernel32 -luser32 -lgdi32 -lwinspool -lshell32 -lole32 -loleaut32 -luuid -lcomdlg32 -ladvapi32",
    )
    .only(&["C", "CXX"]),
    set("CMAKE_LINK_LIBRARY_USING_WHOLE_ARCHIVE", "LINKER:--push-state,--whole-archive;<LINK_ITEM>;LINKER:--pop-state"),
    set("CMAKE_LINK_LIBRARY_USING_WHOLE_ARCHIVE_SUPPORTED", "TRUE"),
    set("CMAKE_LINK_LIBRARY_WHOLE_ARCHIVE_ATTRIBUTES", crate::linker::ATTRIBUTES),
    set(
        "CMAKE_GNULD_IMAGE_VERSION",
        "-Wl,--major-image-version,<TARGET_VERSION_MAJOR>,--minor-image-version,<TARGET_VERSION_MINOR>",
    ),
    set(
        "CMAKE_{L}_CREATE_SHARED_LIBRARY",
        "<CMAKE_{L}_COMPILER> <CMAKE_SHARED_LIBRARY_{L}_FLAGS> <LANGUAGE_COMPILE_FLAGS> <LINK_FLAGS> -o <TARGET> \
         -Wl,--out-implib,<TARGET_IMPLIB> ${CMAKE_GNULD_IMAGE_VERSION} <OBJECTS> <LINK_LIBRARIES>",
    ),
    set(
        "CMAKE_{L}_CREATE_SHARED_MODULE",
        "<CMAKE_{L}_COMPILER> <CMAKE_SHARED_MODULE_{L}_FLAGS> <LANGUAGE_COMPILE_FLAGS> <LINK_FLAGS> -o <TARGET> \
         ${CMAKE_GNULD_IMAGE_VERSION} <OBJECTS> <LINK_LIBRARIES>",
    ),
    set(
        "CMAKE_{L}_LINK_EXECUTABLE",
        "<CMAKE_{L}_COMPILER> <FLAGS> <LINK_FLAGS> <OBJECTS> -o <TARGET> -Wl,--out-implib,<TARGET_IMPLIB> \
         ${CMAKE_GNULD_IMAGE_VERSION} <LINK_LIBRARIES>",
    ),
];

/// windres is neither identified nor tested, so this is no row of the table of languages.
pub static RESOURCES: Language = Language {
    name: "RC",
    family: Family::Assembly,
    compiler_variable: "RC",
    flags_variable: "RCFLAGS",
    compilers: &["windres"],
    extension: "rc",
    facts: &[
        set("CMAKE_RC_SOURCE_FILE_EXTENSIONS", "rc;RC"),
        set("CMAKE_RC_OUTPUT_EXTENSION", ".res"),
        set("CMAKE_RC_COMPILER_ENV_VAR", "RC"),
        set("CMAKE_RC_FLAG_REGEX", "^[-/](D|I)"),
        set("CMAKE_INCLUDE_FLAG_RC", "-I "),
        fallback(
            "CMAKE_RC_COMPILE_OBJECT",
            "<CMAKE_RC_COMPILER> -O coff <DEFINES> <INCLUDES> <FLAGS> <SOURCE> <OBJECT>",
        ),
        set("CMAKE_RC_COMPILER_WORKS", "1"),
        set("CMAKE_RC_COMPILER_LOADED", "1"),
        set("CMAKE_RC_INFORMATION_LOADED", "1"),
    ],
};
