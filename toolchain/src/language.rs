//! The languages that rmake can enable.

use crate::rows::{Row, set};

/// How a language's compiler is identified and tested.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    C,
    Cuda,
    Hip,
    Fortran,
    Assembly,
}

pub struct Language {
    pub name: &'static str,
    pub family: Family,
    /// The environment variables that name the compiler and its first flags.
    pub compiler_variable: &'static str,
    pub flags_variable: &'static str,
    /// The programs to look for, best first.
    pub compilers: &'static [&'static str],
    /// The extension of a probe's source.
    pub extension: &'static str,
    /// What is true whichever compiler is used.
    pub facts: &'static [Row],
}

const EXTENSIONS: &str = "CMAKE_{L}_SOURCE_FILE_EXTENSIONS";
const IGNORED: &str = "CMAKE_{L}_IGNORE_EXTENSIONS";
const NOT_SOURCES: Row = set(IGNORED, "h;H;o;O;obj;OBJ;def;DEF;rc;RC");
const PREFERENCE: &str = "CMAKE_{L}_LINKER_PREFERENCE";
const PROPAGATES: Row = set("CMAKE_{L}_LINKER_PREFERENCE_PROPAGATES", "1");

pub static LANGUAGES: &[Language] = &[
    Language {
        name: "C",
        family: Family::C,
        compiler_variable: "CC",
        flags_variable: "CFLAGS",
        compilers: &["cc", "gcc", "icx", "clang"],
        extension: "c",
        facts: &[set(EXTENSIONS, "c;m"), NOT_SOURCES, set(PREFERENCE, "10")],
    },
    Language {
        name: "CXX",
        family: Family::C,
        compiler_variable: "CXX",
        flags_variable: "CXXFLAGS",
        compilers: &["c++", "g++", "icpx", "icx", "clang++"],
        extension: "cxx",
        facts: &[
            set(EXTENSIONS, "C;M;c++;cc;cpp;cxx;m;mm;mpp;CPP;ixx;cppm;ccm;cxxm;c++m"),
            set(IGNORED, "inl;h;hpp;HPP;H;o;O;obj;OBJ;def;DEF;rc;RC"),
            set(PREFERENCE, "30"),
            PROPAGATES,
        ],
    },
    Language {
        name: "CUDA",
        family: Family::Cuda,
        compiler_variable: "CUDACXX",
        flags_variable: "CUDAFLAGS",
        compilers: &["nvcc"],
        extension: "cu",
        facts: &[set(EXTENSIONS, "cu"), set(PREFERENCE, "15"), PROPAGATES],
    },
    Language {
        name: "HIP",
        family: Family::Hip,
        compiler_variable: "HIPCXX",
        flags_variable: "HIPFLAGS",
        compilers: &["clang++"],
        extension: "hip",
        facts: &[set(EXTENSIONS, "hip"), set(PREFERENCE, "90"), PROPAGATES],
    },
    Language {
        name: "Fortran",
        family: Family::Fortran,
        compiler_variable: "FC",
        flags_variable: "FFLAGS",
        compilers: &["ftn", "ifx", "ifort", "f95", "gfortran", "flang", "f90", "g77", "f77"],
        extension: "F",
        facts: &[
            set(EXTENSIONS, "f;F;fpp;FPP;f77;F77;f90;F90;for;For;FOR;f95;F95;f03;F03;f08;F08"),
            NOT_SOURCES,
            set(PREFERENCE, "20"),
        ],
    },
    Language {
        name: "ASM",
        family: Family::Assembly,
        compiler_variable: "ASM",
        flags_variable: "ASMFLAGS",
        compilers: &["cc", "gcc"],
        extension: "S",
        facts: &[NOT_SOURCES, set(PREFERENCE, "0")],
    },
    Language {
        name: "ASM-ATT",
        family: Family::Assembly,
        compiler_variable: "ASM-ATT",
        flags_variable: "ASM-ATTFLAGS",
        compilers: &["gas", "as"],
        extension: "s",
        facts: &[NOT_SOURCES, set(PREFERENCE, "0")],
    },
    Language {
        name: "ASM_NASM",
        family: Family::Assembly,
        compiler_variable: "ASM_NASM",
        flags_variable: "ASM_NASMFLAGS",
        compilers: &["nasm", "yasm"],
        extension: "asm",
        facts: &[NOT_SOURCES, set(PREFERENCE, "0")],
    },
];

/// Languages that CMake knows and rmake does not implement.
pub const UNIMPLEMENTED_LANGUAGES: &[&str] =
    &["ASM_MARMASM", "ASM_MASM", "ASM_POASM", "CSharp", "ISPC", "Java", "OBJC", "OBJCXX", "Rust", "Swift"];

impl Language {
    pub fn named(name: &[u8]) -> Option<&'static Language> {
        LANGUAGES.iter().find(|language| language.name.as_bytes() == name)
    }

    /// `variable("FLAGS")` is `CMAKE_<LANG>_FLAGS`.
    pub fn variable(&self, suffix: &str) -> String {
        format!("CMAKE_{}_{suffix}", self.name)
    }
}

pub(crate) const C_AND_CXX: &[&str] = &["C", "CXX"];
/// The languages whose compiler also drives the linker.
pub(crate) const DRIVERS: &[&str] = &["C", "CXX", "CUDA", "HIP", "Fortran"];
pub(crate) const ASSEMBLY: &[&str] = &["ASM", "ASM-ATT", "ASM_NASM"];
