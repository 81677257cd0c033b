//! Intel's icx and icpx, which also compile SYCL.

use model::cat;

use super::clang::CLANG_LIKE;
use super::gnu::{GNU, GNU_LIKE, LINK_TIME_OPTIMIZATION};
use super::{BLANK, Compiler};
use crate::rows::{Row, append, set};
use crate::standards::standard;

const SIGNATURE: &str = "__INTEL_LLVM_COMPILER";

const OWN: &[Row] = &[
    set("CMAKE_{L}_COMPILE_OPTIONS_IPO", "-ipo"),
    set("CMAKE_{L}_LINK_OPTIONS_IPO", "-ipo"),
    append("CMAKE_{L}_FLAGS_DEBUG_INIT", " -Rno-debug-disables-optimization").since("2023"),
    set("CMAKE_{L}_SOURCE_FILE_EXTENSIONS", "s;S").only(&["ASM"]),
];

pub(super) const INTEL_LLVM: Compiler = Compiler {
    id: "IntelLLVM",
    signature: Some(SIGNATURE),
    version: |macros| match macros.number(SIGNATURE).unwrap_or_default() {
        date @ ..1_000_000 => cat!(date / 100, ".", date / 10 % 10, ".", date % 10),
        date => cat!(date / 10000, ".", date / 100 % 100, ".", date % 100),
    },
    banners: &["Intel(R) oneAPI"],
    simulates: Some(&GNU),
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
    archiver_prefix: Some("llvm-"),
    ..BLANK
};
