//! Intel's icx and icpx, which also compile SYCL.

use super::Compiler;
use super::clang::CLANG_LIKE;
use super::gnu::{GNU_LIKE, LINK_TIME_OPTIMIZATION};
use crate::rows::{Row, append, set};
use crate::standards::standard;

const OWN: &[Row] = &[
    set("CMAKE_{L}_COMPILE_OPTIONS_IPO", "-ipo"),
    set("CMAKE_{L}_LINK_OPTIONS_IPO", "-ipo"),
    append("CMAKE_{L}_FLAGS_DEBUG_INIT", " -Rno-debug-disables-optimization").since("2023"),
    set("CMAKE_{L}_SOURCE_FILE_EXTENSIONS", "s;S").only(&["ASM"]),
];

pub(super) const INTEL_LLVM: Compiler = Compiler {
    id: "IntelLLVM",
    languages: &["C", "CXX", "ASM"],
    tables: &[GNU_LIKE, LINK_TIME_OPTIMIZATION, CLANG_LIKE, OWN],
    c_standards: &[
        standard("90", "2020", "90"),
        standard("99", "2020", "99"),
        standard("11", "2020", "11"),
        standard("17", "2020", "17"),
        standard("23", "2021.3", "2x"),
    ],
    cxx_standards: &[
        standard("98", "2020", "++98"),
        standard("11", "2020", "++11"),
        standard("14", "2020", "++14"),
        standard("17", "2020", "++17"),
        standard("20", "2020", "++20"),
        standard("23", "2021.2", "++2b"),
        standard("23", "2024", "++23"),
        standard("26", "2024", "++26"),
    ],
    extension_prefix: "gnu",
    archiver_prefix: Some("llvm-"),
};
