//! The archiver, the linker and the other programs that go with a compiler.

use interpreter::prelude::*;
use toolchain::{Compiler, Family, Language, at_least};

use crate::invoke;

const PREFIX: &str = "_CMAKE_TOOLCHAIN_PREFIX";
const SUFFIX: &str = "_CMAKE_TOOLCHAIN_SUFFIX";
const LOCATION: &str = "_CMAKE_TOOLCHAIN_LOCATION";

/// Each tool's variable and usual name, with LLVM's version and the first release in which that can stand in.
const TOOLS: &[(&str, &str, &str, &str)] = &[
    ("CMAKE_AR", "ar", "llvm-ar", "0"),
    ("CMAKE_RANLIB", "ranlib", "llvm-ranlib", "0"),
    ("CMAKE_STRIP", "strip", "llvm-strip", "11"),
    ("CMAKE_LINKER", "ld", "ld.lld", "0"),
    ("CMAKE_NM", "nm", "llvm-nm", "0"),
    ("CMAKE_OBJDUMP", "objdump", "llvm-objdump", "9"),
    ("CMAKE_OBJCOPY", "objcopy", "llvm-objcopy", "0"),
    ("CMAKE_READELF", "readelf", "llvm-readelf", "0"),
    ("CMAKE_DLLTOOL", "dlltool", "llvm-dlltool", "0"),
    ("CMAKE_ADDR2LINE", "addr2line", "llvm-addr2line", "0"),
    ("CMAKE_TAPI", "tapi", "tapi", "0"),
];

/// Splits a name such as `aarch64-linux-gnu-gcc-12-posix` into its prefix, version suffix and flavour suffix.
fn affixes(name: &[u8]) -> Option<[Value; 3]> {
    const DRIVERS: &[&str] = &["cc", "gcc", "c++", "g++", "clang", "clang++", "gfortran", "as"];
    let parts: Vec<&[u8]> = name.split_str("-").collect();
    let driver = parts.iter().rposition(|part| DRIVERS.iter().any(|driver| driver.as_bytes() == *part))?;
    let is_version = |part: &&[u8]| part.iter().all(|byte| byte.is_ascii_digit() || *byte == b'.');
    let rest = driver + 1 + usize::from(parts.get(driver + 1).is_some_and(is_version));
    let prefix = parts[..driver].iter().filter(|part| **part != b"llvm").flat_map(|part| [*part, b"-"].concat());
    let suffix =
        |parts: &[&[u8]]| Value::from(parts.iter().flat_map(|part| [b"-", *part].concat()).collect::<Vec<u8>>());
    Some([prefix.collect::<Vec<u8>>().into(), suffix(&parts[driver + 1..rest]), suffix(&parts[rest..])])
}

/// Notes how the compiler's name is decorated, since its companions are named alike.
pub(super) fn note_names(cx: &mut Context, language: &Language) {
    let compiler = cx.value(language.variable("COMPILER"));
    if !path::is_absolute(&compiler) {
        return;
    }
    if !cx.is_true(LOCATION) {
        cx.set(LOCATION, path::parent(&compiler));
    }
    let is_for_host = !matches!(language.family, Family::Cuda | Family::Hip);
    if let Some([prefix, suffix, _]) = affixes(path::name(&compiler)).filter(|_| is_for_host && !cx.is_true(PREFIX)) {
        cx.set(PREFIX, prefix);
        cx.set(SUFFIX, suffix);
    }
}

fn find(cx: &mut Context, variable: &str, names: &[Value], hints: &[Value], help: Option<[Value; 2]>) -> Result {
    invoke!(
        cx,
        "find_program",
        variable,
        "NAMES",
        names,
        "HINTS",
        hints,
        "NO_CMAKE_PATH",
        "NO_CMAKE_ENVIRONMENT_PATH",
        help
    )?;
    cx.mark_advanced(variable);
    Ok(())
}

/// Finds the tools, and returns the variables that a later run needs again.
pub(super) fn find_all(cx: &mut Context, language: &Language) -> Result<Vec<String>> {
    let (id, version) = (cx.value(language.variable("COMPILER_ID")), cx.value(language.variable("COMPILER_VERSION")));
    let archiver_prefix = Compiler::find(&id, language.name).and_then(|compiler| compiler.archiver_prefix);
    let is_llvm = archiver_prefix == Some("llvm-");
    let (prefix, suffix, location) = (cx.value(PREFIX), cx.value(SUFFIX), cx.elements(LOCATION));
    for &(variable, usual, llvm, since) in TOOLS {
        if cx.is_true(variable) {
            continue;
        }
        let bases = [llvm, usual].into_iter().skip(usize::from(!is_llvm || !at_least(&version, since)));
        let spellings = |base| [cat!(prefix, base, suffix), cat!(prefix, base), cat!(base, suffix), cat!(base)];
        let names: model::OrderedSet<Value> = bases.flat_map(spellings).collect();
        find(cx, variable, &Vec::from_iter(names), &location, None)?;
    }
    let mut variables = Vec::from(["CMAKE_AR", "CMAKE_RANLIB", "CMAKE_LINKER"].map(String::from));
    if let Some(archiver_prefix) = archiver_prefix {
        let scanner = (id == "Clang").then(|| ("CLANG_SCAN_DEPS", cat!("clang-scan-deps")));
        let archivers = [("AR", cat!(archiver_prefix, "ar")), ("RANLIB", cat!(archiver_prefix, "ranlib"))];
        for (role, base) in archivers.into_iter().chain(scanner) {
            let variable = language.variable(&format!("COMPILER_{role}"));
            find_companion(cx, language, &variable, &base, is_llvm)?;
            variables.push(variable);
        }
    }
    Ok(variables)
}

/// What `include(CMakeFindBinUtils)` does: finds the tools that are still unknown.
pub fn find_missing_binutils(cx: &mut Context) -> Result {
    let enabled = cx.model.languages.iter().find_map(|name| Language::named(name));
    enabled.or_else(|| Language::named(b"C")).map_or(Ok(()), |language| find_all(cx, language).map(drop))
}

/// Finds a tool that must be of the compiler's own release.
fn find_companion(cx: &mut Context, language: &Language, variable: &str, base: &Value, is_llvm: bool) -> Result {
    let (compiler, version) =
        (cx.value(language.variable("COMPILER")), cx.value(language.variable("COMPILER_VERSION")));
    let release = |count| cat!("-", list::join_with(version.split_str(".").take(count), "."));
    let flavour = affixes(path::name(&compiler)).map(|[_, _, flavour]| flavour).unwrap_or_default();
    let prefixes = [cx.value(PREFIX), Value::EMPTY].into_iter().take(1 + usize::from(is_llvm));
    let names: Vec<Value> = prefixes
        .flat_map(|prefix| [release(2), release(1), flavour.clone()].map(|suffix| cat!(prefix, base, suffix)))
        .collect();
    let folder = path::parent(&compiler);
    let mut hints = vec![Value::new(folder)];
    if is_llvm {
        let real = cx.host.canonicalize(&compiler).unwrap_or_else(|_| compiler.clone());
        hints.splice(0..0, [path::parent(&real).into(), cat!(folder, "/compiler"), cat!(folder, "/../bin-llvm")]);
    }
    find(
        cx,
        variable,
        &names,
        &hints,
        Some(["DOC".into(), cat!("The ", base, " that goes with the ", language.name, " compiler")]),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_compiler_name_gives_the_names_of_its_companions() {
        assert_eq!(affixes(b"aarch64-linux-gnu-g++-12-posix").unwrap(), ["aarch64-linux-gnu-", "-12", "-posix"]);
        assert_eq!(affixes(b"clang++-15").unwrap(), ["", "-15", ""]);
        assert_eq!(affixes(b"nvcc"), None);
    }
}
