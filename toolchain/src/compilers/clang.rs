//! Clang, for C, C++, CUDA and HIP.

use super::gnu::{GNU_LIKE, LINK_TIME_OPTIMIZATION, LINKER_CHOICES};
use super::{BLANK, Compiler};
use crate::rows::{Row, append, set};
use crate::standards::standard;

const CREATE_PCH: &str = "CMAKE_{L}_COMPILE_OPTIONS_CREATE_PCH";

/// What the compilers that are built on Clang share.
pub(super) const CLANG_LIKE: &[Row] = &[
    set("CMAKE_{L}_COMPILE_OPTIONS_TARGET", "--target="),
    set("CMAKE_{L}_COMPILE_OPTIONS_EXTERNAL_TOOLCHAIN", "--gcc-toolchain="),
    set("CMAKE_PCH_EXTENSION", ".pch"),
    set("CMAKE_PCH_PROLOGUE", "#pragma clang system_header"),
    set("CMAKE_{L}_COMPILE_OPTIONS_INSTANTIATE_TEMPLATES_PCH", "-fpch-instantiate-templates").since("11"),
    set(
        "CMAKE_{L}_COMPILE_OPTIONS_USE_PCH",
        "-Xclang;-include-pch;-Xclang;<PCH_FILE>;-Xclang;-include;-Xclang;<PCH_HEADER>",
    ),
    set(CREATE_PCH, "-Xclang;-emit-pch;-Xclang;-include;-Xclang;<PCH_HEADER>;-x"),
    append(CREATE_PCH, ";c-header").only(&["C"]),
    append(CREATE_PCH, ";c++-header").only(&["CXX"]),
];

const CUDA: &[&str] = &["CUDA"];
const HIP: &[&str] = &["HIP"];

const OWN: &[Row] = &[
    set("CMAKE_{L}_COMPILE_OPTIONS_TARGET", "-target ").only(&["ASM"]),
    set("CMAKE_{L}_COMPILE_OPTIONS_EXTERNAL_TOOLCHAIN", "-gcc-toolchain ").only(&["ASM"]),
    set("CMAKE_{L}_COMPILE_OPTIONS_COLOR_DIAGNOSTICS", "-fcolor-diagnostics").since("3"),
    set("CMAKE_{L}_COMPILE_OPTIONS_COLOR_DIAGNOSTICS_OFF", "-fno-color-diagnostics").since("3"),
    set("CMAKE_{L}_COMPILE_OPTIONS_IPO", "-flto"),
    set("CMAKE_{L}_COMPILE_OPTIONS_IPO", "-flto=thin").since("3.9"),
    set("CMAKE_{L}_LINKER_WRAPPER_FLAG", "-Xlinker; "),
    set("CMAKE_{L}_LINKER_WRAPPER_FLAG_SEP", ""),
    set("CMAKE_{L}_USING_LINKER_MOLD", "-fuse-ld=mold").only(&["C", "CXX", "CUDA"]),
    set("CMAKE_{L}_USING_LINKER_WILD", "--ld-path=wild").only(&["C", "CXX", "CUDA"]),
    set(
        "CMAKE_CXX_SCANDEP_SOURCE",
        "\"${CMAKE_CXX_COMPILER_CLANG_SCAN_DEPS}\" -format=p1689 -- <CMAKE_CXX_COMPILER> <DEFINES> <INCLUDES> <FLAGS> \
         -x c++ <SOURCE> -c -o <OBJECT> -resource-dir \"${CMAKE_CXX_COMPILER_CLANG_RESOURCE_DIR}\" -MT <DYNDEP_FILE> \
         -MD -MF <DEP_FILE> > <DYNDEP_FILE>.tmp && mv <DYNDEP_FILE>.tmp <DYNDEP_FILE>",
    )
    .only(&["CXX"])
    .since("16"),
    set("CMAKE_CXX_MODULE_MAP_FORMAT", "clang").only(&["CXX"]).since("16"),
    set("CMAKE_CXX_MODULE_MAP_FLAG", "@<MODULE_MAP_FILE>").only(&["CXX"]).since("16"),
    set("CMAKE_CXX_COMPILE_BMI", "<CMAKE_CXX_COMPILER> <DEFINES> <INCLUDES> <FLAGS> -o <OBJECT> --precompile <SOURCE>")
        .only(&["CXX"])
        .since("16"),
    set("_CMAKE_{L}_IPO_SUPPORTED_BY_CMAKE", "NO").only(CUDA),
    set("_CMAKE_{L}_IPO_MAY_BE_SUPPORTED_BY_COMPILER", "NO").only(CUDA),
    set("_CMAKE_COMPILE_AS_{L}_FLAG", "-x cuda").only(CUDA),
    set("_CMAKE_{L}_PTX_FLAG", "--cuda-device-only -S").only(CUDA),
    set("_CMAKE_{L}_WHOLE_FLAG", "-c").only(CUDA),
    set("_CMAKE_{L}_RDC_FLAG", "-fgpu-rdc").only(&["CUDA", "HIP"]),
    set("CMAKE_{L}_DEVICE_LINKER_WRAPPER_FLAG", "-Xlinker; ").only(CUDA),
    set("_CMAKE_COMPILE_AS_{L}_FLAG", "-x hip").only(HIP),
    append("CMAKE_{L}_FLAGS_DEBUG_INIT", " -g").only(HIP),
    set("CMAKE_{L}_RUNTIME_LIBRARY_DEFAULT", "SHARED").only(HIP),
    set("CMAKE_{L}_RUNTIME_LIBRARY_LINK_OPTIONS_STATIC", "").only(HIP),
    set("CMAKE_{L}_RUNTIME_LIBRARY_LINK_OPTIONS_SHARED", "").only(HIP),
];

pub(super) const CLANG: Compiler = Compiler {
    id: "Clang",
    signature: Some("__clang__"),
    version: |macros| macros.joined("__clang_major__ __clang_minor__ __clang_patchlevel__"),
    banners: &["clang version"],
    languages: &["C", "CXX", "CUDA", "HIP", "ASM"],
    tables: &[GNU_LIKE, LINK_TIME_OPTIMIZATION, LINKER_CHOICES, CLANG_LIKE, OWN],
    c_standards: &[
        standard("90", "3.4", "90"),
        standard("99", "3.4", "99"),
        standard("11", "3.4", "11"),
        standard("17", "6", "17"),
        standard("23", "9", "2x"),
        standard("23", "18", "23"),
    ],
    cxx_standards: &[
        standard("98", "2.1", "++98"),
        standard("03", "2.1", "++03"),
        standard("11", "3.1", "++11"),
        standard("14", "3.5", "++14"),
        standard("17", "3.5", "++1z"),
        standard("17", "5", "++17"),
        standard("20", "5", "++2a"),
        standard("20", "11", "++20"),
        standard("23", "12", "++2b"),
        standard("23", "17", "++23"),
        standard("26", "17", "++26"),
    ],
    archiver_prefix: Some("llvm-"),
    ..BLANK
};
