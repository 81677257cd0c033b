//! What each compiler can do, as rows.

mod clang;
mod gnu;
mod intel;
mod nvidia;

use crate::rows::{Row, Seeder, set};
use crate::standards::{self, Standard};

pub struct Compiler {
    /// The value of `CMAKE_<LANG>_COMPILER_ID`.
    pub id: &'static str,
    languages: &'static [&'static str],
    tables: &'static [&'static [Row]],
    c_standards: &'static [Standard],
    cxx_standards: &'static [Standard],
    /// What replaces the `c` of a standard's name to allow extensions.
    extension_prefix: &'static str,
    /// The programs that archive its objects for link-time optimisation are `<prefix>ar` and `<prefix>ranlib`.
    pub archiver_prefix: Option<&'static str>,
}

const NASM: Compiler = Compiler {
    id: "NASM",
    languages: &["ASM_NASM"],
    tables: &[&[set("CMAKE_DEPFILE_FLAGS_{L}", "-MD <DEP_FILE> -MT <DEP_TARGET>")]],
    c_standards: &[],
    cxx_standards: &[],
    extension_prefix: "",
    archiver_prefix: None,
};

static COMPILERS: &[Compiler] =
    &[gnu::GNU, clang::CLANG, intel::INTEL_LLVM, nvidia::NVIDIA, NASM, Compiler { id: "YASM", tables: &[], ..NASM }];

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
