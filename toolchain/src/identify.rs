//! Recognises a compiler by the macros that it predefines, or an assembler by its banner.

use model::{ByteSlice, Value, cat, list, shell};

use crate::compilers::{COMPILERS, Compiler};
use crate::rows::Seeder;
use crate::standards::level_of;

/// The output of `-E -dM`.
pub struct Macros<'a>(pub &'a [u8]);

/// The fact that is there if the compiler makes ELF files.
pub const TARGETS_ELF: &str = "_CMAKE_{L}_TARGETS_ELF";

const SYSTEMS: &[(&str, &str)] =
    &[("__linux__", "Linux"), ("__MINGW32__", "MinGW"), ("__APPLE__", "Darwin"), ("__FreeBSD__", "FreeBSD")];

const ARCHITECTURES: &[(&str, &str)] = &[
    ("__x86_64__", "x86_64"),
    ("__i386__", "i386"),
    ("__aarch64__", "aarch64"),
    ("__s390x__", "s390x"),
    ("__loongarch64", "loongarch64"),
];

impl Macros<'_> {
    pub fn get(&self, name: &str) -> Option<&[u8]> {
        let start = format!("#define {name} ");
        self.0[self.0.find(&start)? + start.len()..].lines().next().map(<[u8]>::trim_ascii)
    }

    pub(crate) fn number(&self, name: &str) -> Option<u64> {
        str::from_utf8(self.get(name)?).ok()?.trim_end_matches('L').parse().ok()
    }

    /// The values of these macros as a version.
    pub(crate) fn joined(&self, names: &str) -> Value {
        list::join_with(names.split(' ').map_while(|name| self.get(name)), ".")
    }

    fn first_defined(&self, table: &[(&str, &'static str)]) -> &'static str {
        table.iter().find(|(name, _)| self.get(name).is_some()).map_or("", |(_, meaning)| meaning)
    }

    fn compiler(&self) -> Option<&'static Compiler> {
        COMPILERS.iter().find(|compiler| compiler.signature.is_some_and(|name| self.get(name).is_some()))
    }

    /// The id and the version of the compiler.
    pub fn identity(&self) -> Option<(&'static str, Value)> {
        self.compiler().map(|compiler| (compiler.id, (compiler.version)(self)))
    }

    fn architecture(&self) -> Value {
        if let Some(bits) = self.get("__riscv_xlen") {
            cat!("riscv", bits)
        } else if let Some(version @ 5..=7) = self.number("__ARM_ARCH") {
            cat!("armv", version)
        } else if self.get("__powerpc64__").is_some() {
            cat!("ppc64", if self.get("__LITTLE_ENDIAN__").is_some() { "le" } else { "" })
        } else {
            self.first_defined(ARCHITECTURES).into()
        }
    }

    /// States what the macros say about the compiler itself. An unknown one gets empty values.
    pub fn describe_compiler(&self, facts: &mut Seeder) {
        let compiler = self.compiler();
        for (role, one) in [("COMPILER", compiler), ("SIMULATE", compiler.and_then(|compiler| compiler.simulates))] {
            facts.set(&format!("CMAKE_{{L}}_{role}_ID"), one.map_or("", |one| one.id));
            facts.set(&format!("CMAKE_{{L}}_{role}_VERSION"), one.map(|one| (one.version)(self)).unwrap_or_default());
        }
        facts.set("CMAKE_{L}_COMPILER_FRONTEND_VARIANT", compiler.map_or("", |_| "GNU"));
    }

    /// States what they say about its target and its defaults.
    pub fn describe_target(&self, facts: &mut Seeder) {
        facts.set("CMAKE_{L}_PLATFORM_ID", self.first_defined(SYSTEMS));
        facts.set("CMAKE_{L}_COMPILER_ARCHITECTURE_ID", self.architecture());
        facts.set("CMAKE_{L}_SIZEOF_DATA_PTR", self.get("__SIZEOF_POINTER__").unwrap_or_default());
        self.get("__ELF__").into_iter().for_each(|mark| facts.set(TARGETS_ELF, mark));
        let order = self.get("__BYTE_ORDER__").and_then(|name| name.strip_prefix(b"__ORDER_")?.strip_suffix(b"__"));
        facts.set("CMAKE_{L}_BYTE_ORDER", order.unwrap_or_default());
        let date = self.number("__cplusplus").or_else(|| self.number("__STDC_VERSION__")).unwrap_or(0);
        if let Some(level) = level_of(facts.language, date).filter(|_| self.compiler().is_some()) {
            let extensions = if self.get("__STRICT_ANSI__").is_some() { "OFF" } else { "ON" };
            facts.set("CMAKE_{L}_STANDARD_COMPUTED_DEFAULT", level);
            facts.set("CMAKE_{L}_EXTENSIONS_COMPUTED_DEFAULT", extensions);
        }
    }
}

/// The word after an option on the command lines that a driver prints under `-v`.
pub fn driver_option(log: &[u8], option: &str) -> Option<Value> {
    let words = shell::split(log.lines().find(|line| line.starts_with(b" ") && line.contains_str(option))?);
    words.into_iter().skip_while(|word| word != option).nth(1)
}

/// The id of an assembler, and the words in the output of `--version` that give it away.
pub fn assembler(banner: &[u8]) -> Option<(&'static str, &'static str)> {
    let mut known = COMPILERS.iter().flat_map(|compiler| compiler.banners.iter().map(|&words| (compiler.id, words)));
    known.find(|(_, words)| banner.contains_str(words))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_imitator_is_not_taken_for_the_original() {
        let gnu = "#define __GNUC_MINOR__ 2\n#define __GNUC__ 4\n#define __GNUC_PATCHLEVEL__ 1\n";
        let clang = format!("{gnu}#define __clang__ 1\n#define __clang_major__ 21\n#define __clang_minor__ 1\n");
        let intel = format!("{clang}#define __INTEL_LLVM_COMPILER 20250302\n");
        let named = |macros: &str| Macros(macros.as_bytes()).identity().map(|(id, version)| format!("{id} {version}"));
        assert_eq!(named(gnu).unwrap(), "GNU 4.2.1");
        assert_eq!(named(&clang).unwrap(), "Clang 21.1");
        assert_eq!(named(&intel).unwrap(), "IntelLLVM 2025.3.2");
        assert_eq!(named("broken"), None);
    }
}
