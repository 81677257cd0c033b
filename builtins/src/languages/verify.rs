//! Builds one program with each new compiler, which shows that it works and what it searches and links by itself.

use interpreter::prelude::*;
use model::CacheType;
use toolchain::implicit::{self, LinkLine};
use toolchain::linker::Linker;
use toolchain::probe::{Query, capture, embedded, in_english};
use toolchain::{Facts, Family, Language, Seeder, cuda};

use super::identify::note_executable_format;
use super::probe::{Built, Planned, Probe, Usage, build_all};
use super::{environment_value, true_value};
use crate::invoke;

/// Leaves the size of a pointer in the built file, where no target system is needed to read it.
const C_PROGRAM: &str = r#"
static const char size[] = { 'p', 'o', 'i', 'n', 't', 'e', 'r', '[', (char)('0' + sizeof(void *)), ']' };
int main(int count, char **arguments)
{
  (void)arguments;
  return size[count];
}
"#;

/// Prints the architecture of each GPU.
const CUDA_PROGRAM: &str = r#"
#include <cuda_runtime.h>
#include <stdio.h>
int main()
{
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess || count == 0) {
    puts("No CUDA devices found.");
    return 0;
  }
  for (int device = 0; device < count; ++device) {
    int major = 0, minor = 0;
    cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device);
    cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device);
    printf("%d%d\n", major, minor);
  }
  return 0;
}
"#;

fn program(language: &Language) -> Probe {
    let text = match language.family {
        Family::Fortran => "      PROGRAM TEST\n      END\n",
        Family::Cuda => CUDA_PROGRAM,
        _ => C_PROGRAM,
    };
    Probe { usage: Usage::Read, without_includes: true, ..Probe::of_text(cat!("test.", language.extension), text) }
}

/// The flags without those that would make a harmless warning fail a test.
pub fn without_errors(flags: &[u8]) -> Value {
    let mut words = flags.split_str(" ").peekable();
    let mut kept = Vec::new();
    while let Some(word) = words.next() {
        if word == b"-Werror" {
            words.next_if(|kind| !kind.starts_with(b"-"));
        } else if !word.starts_with(b"-Werror=") && word != b"-pipe" && word != b"-pedantic-errors" {
            kept.push(word);
        }
    }
    list::join_with(kept, " ")
}

fn plan(cx: &mut Context, language: &Language, verbose: bool) -> Result<Planned> {
    let mut probe = program(language);
    let value = |suffix| cx.value(language.variable(suffix));
    if verbose {
        probe
            .definitions
            .push(cx.non_empty(language.variable("VERBOSE_COMPILE_FLAG")).unwrap_or_else(|| value("VERBOSE_FLAG")));
        probe.set("EXE_LINKER_FLAGS", cat!(value("VERBOSE_FLAG"), " ", value("VERBOSE_LINK_FLAG")));
        probe.set(&language.variable("STANDARD_LIBRARIES"), "");
    }
    cx.scoped(|cx| {
        let flags = language.variable("FLAGS");
        cx.set(&flags, without_errors(&cx.value(&flags)));
        // The program must run without the toolkit on the loader's path.
        cx.set("CMAKE_CUDA_RUNTIME_LIBRARY", "Static");
        // One architecture shows as much as all of them, and the native ones are not known yet.
        if language.family == Family::Cuda
            && matches!(cx.value("CMAKE_CUDA_ARCHITECTURES").keyword(), "all" | "all-major" | "native")
        {
            cx.set("CMAKE_CUDA_ARCHITECTURES", cx.value(super::cuda::DEFAULT_ARCHITECTURE));
        }
        probe.plan(cx).map(Planned::in_english)
    })
}

/// Tests the compilers at the same time, and adds what that shows to their facts.
pub(super) fn verify(cx: &mut Context, languages: &[&Language], records: &mut [Facts]) -> Result {
    let needs_test = |cx: &Context, language: &Language| {
        language.family != Family::Assembly && !cx.is_true(language.variable("COMPILER_FORCED"))
    };
    let tested: Vec<&Language> = languages.iter().copied().filter(|language| needs_test(cx, language)).collect();
    let plans = tested.iter().map(|language| plan(cx, language, true)).collect::<Result<Vec<_>>>()?;
    let mut results = build_all(cx, plans)?.into_iter();
    for (language, facts) in languages.iter().zip(records) {
        let record = &mut Seeder::new(facts, language.name);
        if let Some(built) = needs_test(cx, language).then(|| results.next()).flatten() {
            conclude(cx, language, &built, record)?;
        } else if language.family == Family::Assembly {
            cx.force_cache(language.variable("COMPILER_WORKS"), "1", CacheType::Internal, "");
        }
        record.set("CMAKE_{L}_COMPILER_WORKS", if language.family == Family::Assembly { "1" } else { "TRUE" });
    }
    Ok(())
}

fn conclude(cx: &mut Context, language: &Language, built: &Built, facts: &mut Seeder) -> Result {
    let name = language.name;
    let working = cat!("Check for working ", name, " compiler: ", cx.value(language.variable("COMPILER")));
    invoke!(cx, "message", "CHECK_START", cat!("Detecting ", name, " compiler ABI info"))?;
    built.record(cx, language.variable("ABI_COMPILED").as_bytes());
    let is_overruled = cx.get(language.variable("ABI_COMPILED")).is_some_and(|stated| text::is_off(stated));
    facts.set("CMAKE_{L}_ABI_COMPILED", text::boolean(built.succeeded && !is_overruled));
    if built.succeeded && !is_overruled {
        invoke!(cx, "message", "CHECK_PASS", "done")?;
        describe_product(cx, built, facts);
        describe_search(cx, language, &built.log, facts);
        describe_linker(cx, &built.log, facts);
        if language.family == Family::Cuda {
            facts.set("CMAKE_CUDA_ARCHITECTURES_NATIVE", native_architectures(cx, built)?);
        }
        invoke!(cx, "message", "STATUS", cat!(working, " - skipped"))?;
    } else {
        invoke!(cx, "message", "CHECK_FAIL", "failed")?;
        if !cx.is_true(language.variable("COMPILER_WORKS")) {
            require_plain_build(cx, language, working)?;
        }
    }
    if cx.get(language.variable("COMPILE_FEATURES")).is_some() {
        invoke!(cx, "message", "CHECK_START", cat!("Detecting ", name, " compile features"))?;
        invoke!(cx, "message", "CHECK_PASS", "done")?;
    }
    Ok(())
}

/// A compiler that rejects the verbose flags may still work.
fn require_plain_build(cx: &mut Context, language: &Language, announcement: Value) -> Result {
    invoke!(cx, "message", "CHECK_START", announcement)?;
    let built = plan(cx, language, false)?.build(cx)?;
    built.record(cx, language.variable("COMPILER_WORKS").as_bytes());
    if built.succeeded {
        return invoke!(cx, "message", "CHECK_PASS", "works");
    }
    invoke!(cx, "message", "CHECK_FAIL", "broken")?;
    Err(Error::message(cat!(
        "The ",
        if language.name == "CXX" { "C++" } else { language.name },
        " compiler\n  \"",
        cx.value(language.variable("COMPILER")),
        "\"\nis not able to compile a simple test program.\nIt fails with the following output:\n  ",
        built.log.replace("\n", "\n  "),
        "\n\nCMake will not be able to correctly generate this project."
    )))
}

fn describe_product(cx: &mut Context, built: &Built, facts: &mut Seeder) {
    let binary = &built.content;
    let size = embedded(binary, "pointer").filter(|size| size.len() == 1).map(Value::new);
    let size = size.unwrap_or_else(|| facts.value("CMAKE_{L}_SIZEOF_DATA_PTR"));
    facts.set("CMAKE_{L}_SIZEOF_DATA_PTR", &size);
    facts.set("CMAKE_SIZEOF_VOID_P", size);
    let is_elf = binary.contains_str(b"\x7fELF");
    if is_elf {
        facts.set("CMAKE_{L}_COMPILER_ABI", if facts.language == "Fortran" { "" } else { "ELF" });
        facts.set("CMAKE_INTERNAL_PLATFORM_ABI", "ELF");
    }
    note_executable_format(cx, if is_elf { "ELF" } else { "Unknown" });
}

fn describe_search(cx: &Context, language: &Language, log: &[u8], facts: &mut Seeder) {
    let mut includes = implicit::include_directories(log);
    let mut line = LinkLine::from_log(log);
    if language.family == Family::Cuda {
        let toolkit = facts.value("CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES");
        includes.retain(|folder| {
            facts.value("CMAKE_CUDA_COMPILER_ID") != "NVIDIA" || toolkit.elements().all(|own| own != *folder)
        });
        line.libraries.retain(|name| !cuda::RUNTIME_LIBRARIES.contains(&name.keyword()));
    }
    // The folder of Fortran's intrinsic modules is not searched for the modules that a source uses.
    includes.retain(|folder| !folder.ends_with(b"/finclude"));
    if language.name == "CXX" {
        let is_llvm = includes.iter().any(|folder| folder.ends_with(b"/c++/v1"));
        facts.set("CMAKE_CXX_STANDARD_LIBRARY", if is_llvm { "libc++" } else { "libstdc++" });
    }
    let excluded = environment_value(cx, language.variable("IMPLICIT_LINK_DIRECTORIES_EXCLUDE")).unwrap_or_default();
    line.directories.retain(|folder| excluded.elements().all(|excluded| excluded != *folder));
    let excluded = environment_value(cx, language.variable("IMPLICIT_LINK_LIBRARIES_EXCLUDE")).unwrap_or_default();
    line.libraries.retain(|name| excluded.elements().all(|excluded| excluded != *name));
    let architecture = line.library_architecture().filter(|_| cx.get("CMAKE_LIBRARY_ARCHITECTURE_REGEX").is_some());
    architecture.iter().for_each(|name| facts.set("CMAKE_LIBRARY_ARCHITECTURE", name));
    facts.set("CMAKE_{L}_LIBRARY_ARCHITECTURE", architecture.unwrap_or_default());
    facts.set("CMAKE_{L}_IMPLICIT_INCLUDE_DIRECTORIES", list::join(includes));
    facts.set("CMAKE_{L}_IMPLICIT_LINK_DIRECTORIES", list::join(line.directories));
    facts.set("CMAKE_{L}_IMPLICIT_LINK_LIBRARIES", list::join(line.libraries));
    facts.set("CMAKE_{L}_IMPLICIT_LINK_FRAMEWORK_DIRECTORIES", "");
}

fn describe_linker(cx: &mut Context, log: &[u8], facts: &mut Seeder) {
    let prober = super::probe::prober(cx);
    let program = implicit::linker(log);
    facts.set("CMAKE_{L}_COMPILER_LINKER", program.clone().unwrap_or_else(|| "NOTFOUND".into()));
    let ask = |program: Value| {
        let query = Query { words: vec![program, "--version".into()], ..Query::default() };
        let answer = prober.query_all(&[query], &in_english(&cx.environment)).pop()?;
        Linker::recognize(&[answer.output, answer.error].concat())
    };
    let own = program.and_then(|program| Linker::recognize(log).or_else(|| ask(program)));
    let (id, version) = own.clone().map(|(linker, version)| (linker.id, version)).unwrap_or_default();
    facts.set("CMAKE_{L}_COMPILER_LINKER_ID", id);
    facts.set("CMAKE_{L}_COMPILER_LINKER_VERSION", version);
    facts.set("CMAKE_{L}_COMPILER_LINKER_FRONTEND_VARIANT", if own.is_some() { "GNU" } else { "" });
    if let Some((linker, version)) = own.or_else(|| true_value(cx, "CMAKE_LINKER").and_then(ask)) {
        linker.describe(&version, facts);
    }
}

fn native_architectures(cx: &Context, built: &Built) -> Result<Value> {
    let is_cross = cx.is_true("CMAKE_CROSSCOMPILING");
    let emulator = if is_cross { cx.elements("CMAKE_CROSSCOMPILING_EMULATOR") } else { Vec::new() };
    if is_cross && emulator.is_empty() {
        return Ok(Value::EMPTY);
    }
    let outcome =
        capture(&*cx.host, &cx.environment, &cx.model.root().binary_dir, [emulator, vec![built.file(cx)?]].concat());
    let devices: model::OrderedSet<Value> =
        outcome.log.lines().filter(|_| outcome.succeeded).map(|line| cat!(line, "-real")).collect();
    Ok(list::join(devices))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_flags_that_promote_warnings_are_dropped() {
        assert_eq!(without_errors(b"-O2 -Werror -Wall -Werror=vla -Werror all-warnings -m32"), "-O2 -Wall -m32");
    }
}
