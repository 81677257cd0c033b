//! GCC, and the options that other compilers share with it.

use super::{BLANK, Compiler};
use crate::language::{C_AND_CXX, DRIVERS};
use crate::rows::{Row, append, set};
use crate::standards::standard;

const WITH_NDEBUG: &[&str] = &["C", "CXX", "CUDA", "HIP", "ASM"];
const FORTRAN: &[&str] = &["Fortran"];

pub(super) const GNU_LIKE: &[Row] = &[
    set("CMAKE_{L}_VERBOSE_FLAG", "-v"),
    set("CMAKE_{L}_LINK_MODE", "DRIVER"),
    set("CMAKE_{L}_COMPILE_OPTIONS_PIC", "-fPIC"),
    set("CMAKE_{L}_COMPILE_OPTIONS_PIE", "-fPIE"),
    set("CMAKE_{L}_COMPILE_OPTIONS_VISIBILITY", "-fvisibility="),
    set("CMAKE_{L}_COMPILE_OPTIONS_VISIBILITY_INLINES_HIDDEN", "-fvisibility-inlines-hidden").only(&["CXX", "HIP"]),
    set("CMAKE_{L}_COMPILE_OPTIONS_SYSROOT", "--sysroot="),
    set("CMAKE_{L}_COMPILE_OPTIONS_WARNING_AS_ERROR", "-Werror"),
    set("CMAKE_{L}_COMPILE_OPTIONS_EXPLICIT_LANGUAGE", "-x;c").only(&["C"]),
    set("CMAKE_{L}_COMPILE_OPTIONS_EXPLICIT_LANGUAGE", "-x;c++").only(&["CXX"]),
    set("CMAKE_{L}_COMPILE_OPTIONS_INVALID_PCH", "-Winvalid-pch").only(WITH_NDEBUG),
    set("CMAKE_{L}_LINK_OPTIONS_PIE", "-fPIE;-pie").only(DRIVERS),
    set("CMAKE_{L}_LINK_OPTIONS_NO_PIE", "-no-pie").only(DRIVERS),
    set("_CMAKE_{L}_PIE_MAY_BE_SUPPORTED_BY_LINKER", "YES").only(DRIVERS),
    set("CMAKE_SHARED_LIBRARY_{L}_FLAGS", "-fPIC"),
    set("CMAKE_SHARED_LIBRARY_CREATE_{L}_FLAGS", "-shared"),
    set("CMAKE_INCLUDE_SYSTEM_FLAG_{L}", "-isystem ").only(WITH_NDEBUG),
    set("CMAKE_DEPFILE_FLAGS_{L}", "-MD -MT <DEP_TARGET> -MF <DEP_FILE>"),
    set("CMAKE_{L}_LINKER_WRAPPER_FLAG", "-Wl,"),
    set("CMAKE_{L}_LINKER_WRAPPER_FLAG_SEP", ","),
    append("CMAKE_{L}_FLAGS_INIT", " "),
    append("CMAKE_{L}_FLAGS_DEBUG_INIT", " -g"),
    append("CMAKE_{L}_FLAGS_MINSIZEREL_INIT", " -Os"),
    append("CMAKE_{L}_FLAGS_RELEASE_INIT", " -O3"),
    append("CMAKE_{L}_FLAGS_RELWITHDEBINFO_INIT", " -O2 -g"),
    append("CMAKE_{L}_FLAGS_MINSIZEREL_INIT", " -DNDEBUG").only(WITH_NDEBUG),
    append("CMAKE_{L}_FLAGS_RELEASE_INIT", " -DNDEBUG").only(WITH_NDEBUG),
    append("CMAKE_{L}_FLAGS_RELWITHDEBINFO_INIT", " -DNDEBUG").only(WITH_NDEBUG),
    set(
        "CMAKE_{L}_CREATE_PREPROCESSED_SOURCE",
        "<CMAKE_{L}_COMPILER> <DEFINES> <INCLUDES> <FLAGS> -E <SOURCE> > <PREPROCESSED_SOURCE>",
    ),
    set(
        "CMAKE_{L}_CREATE_ASSEMBLY_SOURCE",
        "<CMAKE_{L}_COMPILER> <DEFINES> <INCLUDES> <FLAGS> -S <SOURCE> -o <ASSEMBLY_SOURCE>",
    ),
    set(
        "CMAKE_{L}_COMPILER_PREDEFINES_COMMAND",
        "${CMAKE_{L}_COMPILER};-w;-dM;-E;${CMAKE_ROOT}/Modules/CMakeCXXCompilerABI.cpp",
    )
    .only(&["CXX"]),
];

pub(super) const LINK_TIME_OPTIMIZATION: &[Row] = &[
    set("_CMAKE_{L}_IPO_SUPPORTED_BY_CMAKE", "YES"),
    set("_CMAKE_{L}_IPO_MAY_BE_SUPPORTED_BY_COMPILER", "YES"),
    set("CMAKE_{L}_ARCHIVE_CREATE_IPO", "\"${CMAKE_{L}_COMPILER_AR}\" qc <TARGET> <LINK_FLAGS> <OBJECTS>"),
    set("CMAKE_{L}_ARCHIVE_APPEND_IPO", "\"${CMAKE_{L}_COMPILER_AR}\" q <TARGET> <LINK_FLAGS> <OBJECTS>"),
    set("CMAKE_{L}_ARCHIVE_FINISH_IPO", "\"${CMAKE_{L}_COMPILER_RANLIB}\" <TARGET>"),
];

const SELECTS_LINKER: &[&str] = &["C", "CXX", "CUDA", "Fortran"];

pub(super) const LINKER_CHOICES: &[Row] = &[
    set("CMAKE_{L}_USING_LINKER_SYSTEM", "").only(SELECTS_LINKER),
    set("CMAKE_{L}_USING_LINKER_BFD", "-fuse-ld=bfd").only(SELECTS_LINKER),
    set("CMAKE_{L}_USING_LINKER_GOLD", "-fuse-ld=gold").only(SELECTS_LINKER),
    set("CMAKE_{L}_USING_LINKER_LLD", "-fuse-ld=lld").only(SELECTS_LINKER),
];

const OWN: &[Row] = &[
    set("CMAKE_COMPILER_IS_GNUCC", "1").only(&["C"]),
    set("CMAKE_COMPILER_IS_GNUCXX", "1").only(&["CXX"]),
    set("CMAKE_COMPILER_IS_GNUG77", "1").only(FORTRAN),
    set("CMAKE_{L}_COMPILE_OPTIONS_COLOR_DIAGNOSTICS", "-fdiagnostics-color=always").since("4.9"),
    set("CMAKE_{L}_COMPILE_OPTIONS_COLOR_DIAGNOSTICS_OFF", "-fno-diagnostics-color").since("4.9"),
    set("CMAKE_{L}_COMPILE_OPTIONS_PIE", "").only(&["ASM"]),
    set("CMAKE_{L}_COMPILE_OPTIONS_IPO", "-flto;-fno-fat-lto-objects").only(DRIVERS),
    set("CMAKE_{L}_COMPILE_OPTIONS_IPO", "-flto=auto;-fno-fat-lto-objects").since("10.1"),
    set("_CMAKE_{L}_IPO_MAY_BE_SUPPORTED_BY_COMPILER", "NO").only(&["ASM"]),
    set("CMAKE_{L}_USING_LINKER_MOLD", "-fuse-ld=mold").since("12.1"),
    set("CMAKE_{L}_USING_LINKER_WILD", "-fuse-ld=wild").since("16"),
    set("CMAKE_PCH_EXTENSION", ".gch").only(WITH_NDEBUG),
    set("CMAKE_PCH_PROLOGUE", "#pragma GCC system_header").only(WITH_NDEBUG),
    set("CMAKE_{L}_COMPILE_OPTIONS_USE_PCH", "-include;<PCH_HEADER>").only(C_AND_CXX),
    set("CMAKE_{L}_COMPILE_OPTIONS_CREATE_PCH", "-x;c-header;-include;<PCH_HEADER>").only(&["C"]),
    set("CMAKE_{L}_COMPILE_OPTIONS_CREATE_PCH", "-x;c++-header;-include;<PCH_HEADER>").only(&["CXX"]),
    set(
        "CMAKE_CXX_SCANDEP_SOURCE",
        "<CMAKE_CXX_COMPILER> <DEFINES> <INCLUDES> <FLAGS> -E -x c++ <SOURCE> -MT <DYNDEP_FILE> -MD -MF <DEP_FILE> \
         -fmodules-ts -fdeps-file=<DYNDEP_FILE> -fdeps-target=<OBJECT> -fdeps-format=p1689r5 -o <PREPROCESSED_SOURCE>",
    )
    .only(&["CXX"])
    .since("14"),
    set("CMAKE_CXX_MODULE_MAP_FORMAT", "gcc").only(&["CXX"]).since("14"),
    set("CMAKE_CXX_MODULE_MAP_FLAG", "-fmodules-ts -fmodule-mapper=<MODULE_MAP_FILE> -MD -fdeps-format=p1689r5 -x c++")
        .only(&["CXX"])
        .since("14"),
    set("CMAKE_CXX_MODULE_BMI_ONLY_FLAG", "-fmodule-only").only(&["CXX"]).since("14"),
    set("CMAKE_{L}_COMPILE_OPTIONS_PREPROCESS_ON", "-cpp").only(FORTRAN),
    set("CMAKE_{L}_COMPILE_OPTIONS_PREPROCESS_OFF", "-nocpp").only(FORTRAN),
    set("CMAKE_{L}_FORMAT_FIXED_FLAG", "-ffixed-form").only(FORTRAN),
    set("CMAKE_{L}_FORMAT_FREE_FLAG", "-ffree-form").only(FORTRAN),
    set("CMAKE_{L}_MODDIR_FLAG", "-J").only(FORTRAN),
    set("CMAKE_{L}_POSTPROCESS_FLAG", "-fpreprocessed").only(FORTRAN),
    set("CMAKE_{L}_SUBMODULE_SEP", "@").only(FORTRAN),
    set("CMAKE_{L}_SUBMODULE_EXT", ".smod").only(FORTRAN),
    set("CMAKE_{L}_COMPILER_SUPPORTS_F90", "1").only(FORTRAN),
    set(
        "CMAKE_{L}_PREPROCESS_SOURCE",
        "<CMAKE_{L}_COMPILER> -cpp <DEFINES> <INCLUDES> <FLAGS> -E <SOURCE> -o <PREPROCESSED_SOURCE>",
    )
    .only(FORTRAN),
];

pub(super) const GNU: Compiler = Compiler {
    id: "GNU",
    signature: Some("__GNUC__"),
    version: |macros| macros.joined("__GNUC__ __GNUC_MINOR__ __GNUC_PATCHLEVEL__"),
    banners: &["GNU assembler", "GCC", "Free Software Foundation"],
    languages: &["C", "CXX", "Fortran", "ASM"],
    tables: &[GNU_LIKE, LINK_TIME_OPTIMIZATION, LINKER_CHOICES, OWN],
    c_standards: &[
        standard("90", "4.5", "90"),
        standard("99", "3.4", "99"),
        standard("11", "4.7", "11"),
        standard("17", "8.1", "17"),
        standard("23", "9.1", "2x"),
    ],
    cxx_standards: &[
        standard("98", "3.4", "++98"),
        standard("11", "4.7", "++11"),
        standard("14", "4.8", "++1y"),
        standard("14", "4.9", "++14"),
        standard("17", "5.1", "++1z"),
        standard("17", "8", "++17"),
        standard("20", "8", "++2a"),
        standard("20", "11.1", "++20"),
        standard("23", "11.1", "++23"),
        standard("26", "14", "++26"),
    ],
    archiver_prefix: Some("gcc-"),
    ..BLANK
};
