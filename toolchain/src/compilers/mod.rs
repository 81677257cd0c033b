//! How each compiler is recognised and what it can do, as rows.

mod clang;
mod gnu;
mod intel;
mod nvidia;

use model::Value;

use crate::identify::Macros;
use crate::rows::{Row, Seeder, set};
use crate::standards::{self, Standard};

pub struct Compiler {
    /// The value of `CMAKE_<LANG>_COMPILER_ID`.
    pub id: &'static str,
    /// The predefined macro that gives it away.
    pub(crate) signature: Option<&'static str>,
    pub(crate) version: fn(&Macros) -> Value,
    /// The words in the output of `--version` that give it away as an assembler.
    pub(crate) banners: &'static [&'static str],
    pub(crate) simulates: Option<&'static Compiler>,
    /// With none, it is only recognised, and a project that uses it brings its own `Compiler/<id>-<language>.cmake`.
    languages: &'static [&'static str],
    tables: &'static [&'static [Row]],
    c_standards: &'static [Standard],
    cxx_standards: &'static [Standard],
    /// What replaces the `c` of a standard's name to allow extensions.
    extension_prefix: &'static str,
    /// The programs that archive its objects for link-time optimisation are `<prefix>ar` and `<prefix>ranlib`.
    pub archiver_prefix: Option<&'static str>,
}

const BLANK: Compiler = Compiler {
    id: "",
    signature: None,
    version: |_| Value::EMPTY,
    banners: &[],
    simulates: None,
    languages: &[],
    tables: &[],
    c_standards: &[],
    cxx_standards: &[],
    extension_prefix: "gnu",
    archiver_prefix: None,
};

const fn recognised(id: &'static str, signature: &'static str, version: fn(&Macros) -> Value) -> Compiler {
    Compiler { id, signature: Some(signature), version, ..BLANK }
}

/// An imitator comes before its original.
#[rustfmt::skip]
pub(crate) static COMPILERS: &[Compiler] = &[
    intel::INTEL_LLVM,
    recognised("Intel", "__INTEL_COMPILER", BLANK.version),
    recognised("NVHPC", "__NVCOMPILER", |m| m.joined("__NVCOMPILER_MAJOR__ __NVCOMPILER_MINOR__ __NVCOMPILER_PATCHLEVEL__")),
    recognised("CrayClang", "__cray__", |m| m.joined("__cray_major__ __cray_minor__ __cray_patchlevel__")),
    recognised("FujitsuClang", "__CLANG_FUJITSU", |m| m.joined("__FCC_major__ __FCC_minor__ __FCC_patchlevel__")),
    recognised("IBMClang", "__open_xl__", |m| m.joined("__open_xl_version__ __open_xl_release__ __open_xl_modification__")),
    recognised("XLClang", "__ibmxl__", |m| m.joined("__ibmxl_version__ __ibmxl_release__ __ibmxl_modification__")),
    Compiler { banners: &["Apple clang version"], ..recognised("AppleClang", "__apple_build_version__", clang::CLANG.version) },
    recognised("ARMClang", "__ARMCOMPILER_VERSION", BLANK.version),
    recognised("LCC", "__LCC__", BLANK.version),
    recognised("TinyCC", "__TINYC__", BLANK.version),
    recognised("LLVMFlang", "__flang__", |m| m.joined("__flang_major__ __flang_minor__ __flang_patchlevel__")),
    clang::CLANG,
    gnu::GNU,
    nvidia::NVIDIA,
    Compiler { id: "GNU", languages: &["ASM-ATT"], archiver_prefix: gnu::GNU.archiver_prefix, ..BLANK },
    Compiler { id: "NASM", banners: &["NASM version"], languages: &["ASM_NASM"], tables: &[NASM], ..BLANK },
    Compiler { id: "YASM", banners: &["yasm"], languages: &["ASM_NASM"], ..BLANK },
];

const NASM: &[Row] = &[set("CMAKE_DEPFILE_FLAGS_{L}", "-MD <DEP_FILE> -MT <DEP_TARGET>")];

impl Compiler {
    pub fn find(id: &[u8], language: &str) -> Option<&'static Compiler> {
        COMPILERS.iter().find(|compiler| compiler.id.as_bytes() == id && compiler.languages.contains(&language))
    }

    pub fn seed(&self, seeder: &mut Seeder) {
        self.tables.iter().for_each(|rows| seeder.apply(rows));
        let standards = if seeder.language == "C" { self.c_standards } else { self.cxx_standards };
        standards::seed(seeder, standards, self.extension_prefix);
        if seeder.language == "CUDA" {
            seeder.apply(nvidia::EVERY_CUDA_COMPILER);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rows::tests::scope;

    fn seeded(id: &str, language: &str, version: &str, name: &str) -> String {
        let mut variables = scope(&[(&format!("CMAKE_{language}_COMPILER_VERSION"), version)]);
        let mut seeder = Seeder::new(&mut variables, language);
        Compiler::find(id.as_bytes(), language).unwrap().seed(&mut seeder);
        seeder.value(name).to_string()
    }

    #[test]
    fn the_spelling_of_a_standard_follows_the_version() {
        assert_eq!(seeded("GNU", "CXX", "9.4.0", "CMAKE_CXX20_EXTENSION_COMPILE_OPTION"), "-std=gnu++2a");
        assert_eq!(seeded("GNU", "CXX", "12.2.0", "CMAKE_CXX20_STANDARD_COMPILE_OPTION"), "-std=c++20");
        assert_eq!(seeded("Clang", "C", "18.1.3", "CMAKE_C23_STANDARD_COMPILE_OPTION"), "-std=c23");
        assert_eq!(seeded("NVIDIA", "CUDA", "12.9.86", "CMAKE_CUDA17_EXTENSION_COMPILE_OPTION"), "-std=c++17");
    }

    #[test]
    fn a_level_that_the_compiler_lacks_brings_no_feature() {
        let features = seeded("NVIDIA", "CUDA", "11.8.89", "CMAKE_CUDA_COMPILE_FEATURES");
        assert_eq!(features, "cuda_std_03;cuda_std_11;cuda_std_14;cuda_std_17");
    }
}
