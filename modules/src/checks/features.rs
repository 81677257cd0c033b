//! Checks for features of the whole toolchain: link-time optimisation, position independence and byte order.

use builtins::languages::probe::{Probe, Usage, build_all};
use interpreter::prelude::*;
use model::{CacheType, Policy, PolicyStatus};

use super::check::{announced, c_or_cxx};
use super::flags::check_quietly_builds;
use super::sources::extension;

fn require_policy(cx: &Context, number: u16, prefix: &str) -> Result {
    let problem = match cx.policies().status(Policy(number)) {
        PolicyStatus::New => return Ok(()),
        PolicyStatus::Old => "set to OLD",
        PolicyStatus::Unset => "is not set",
    };
    Err(Error::message(format!("{prefix}Policy {} {problem}", Policy(number))).fatal())
}

/// The languages that were asked for, or else the enabled ones that a check supports. The error lists the others.
fn choose(cx: &Context, asked: &[Value], supported: &[&str]) -> std::result::Result<Vec<Value>, Value> {
    let asked: Vec<Value> = asked.iter().flat_map(Value::elements).collect();
    let is_supported = |language: &&Value| supported.contains(&language.keyword());
    match list::join(asked.iter().filter(|language| !is_supported(language))) {
        others if !others.is_empty() => Err(cat!("language(s) '", others, "' not supported")),
        _ if asked.is_empty() => Ok(cx.model.languages.iter().filter(is_supported).cloned().collect()),
        _ => Ok(asked),
    }
}

/// Checks whether the compilers can optimise across files. Without `RESULT`, it is an error if they cannot.
#[derive(Arguments)]
pub struct IpoSupported {
    result: Option<Value>,
    output: Option<Value>,
    languages: Vec<Value>,
    #[unparsed]
    unknown: Vec<Value>,
}

impl Command for IpoSupported {
    fn run(self, cx: &mut Context) -> Result {
        require_policy(cx, 69, "")?;
        if !self.unknown.is_empty() {
            return Err(Error::message(cat!("Unparsed arguments: ", list::join(&self.unknown))).fatal());
        }
        let problem = self.obstacle(cx)?;
        match (&self.result, &problem) {
            (None, Some(problem)) => return Err(Error::message(cat!("IPO is not supported (", problem, ").")).fatal()),
            (result, _) => result.iter().for_each(|name| cx.set(name, if problem.is_none() { "YES" } else { "NO" })),
        }
        self.output.iter().for_each(|name| cx.set(name, problem.clone().unwrap_or_default()));
        Ok(())
    }
}

impl IpoSupported {
    fn obstacle(&self, cx: &mut Context) -> Result<Option<Value>> {
        let languages = match choose(cx, &self.languages, &["C", "CXX", "CUDA", "Fortran"]) {
            Ok(none) if none.is_empty() => {
                return Ok(Some("no C/CXX/CUDA/Fortran languages found in ENABLED_LANGUAGES global property".into()));
            }
            Ok(languages) => languages,
            Err(problem) => return Ok(Some(problem)),
        };
        let (mut plans, mut conditions) = (Vec::new(), Vec::new());
        for language in &languages {
            if !cx.is_true(cat!("_CMAKE_", language, "_IPO_SUPPORTED_BY_CMAKE")) {
                return Ok(Some(cat!("CMake doesn't support IPO for current ", language, " compiler")));
            }
            if !cx.is_true(cat!("_CMAKE_", language, "_IPO_MAY_BE_SUPPORTED_BY_COMPILER")) {
                return Ok(Some(cat!(language, " compiler doesn't support IPO")));
            }
            // A success holds for as long as the compiler, which is fixed in a build folder, gets the same flags.
            let flags =
                [cat!("CMAKE_", language, "_FLAGS"), "CMAKE_EXE_LINKER_FLAGS".into(), "CMAKE_LINKER_TYPE".into()];
            let (memory, condition) =
                (cat!("_CMAKE_", language, "_IPO_WORKS_WITH"), list::join_with(flags.map(|name| cx.value(name)), "|"));
            if cx.cached(&memory) == Some(&condition) {
                continue;
            }
            conditions.push((memory, condition));
            let (extension, code) = match language.keyword() {
                "Fortran" => ("f", "      program test\n      end\n"),
                _ => (extension(cx, "check_ipo_supported", language)?, "int main(void) { return 0; }\n"),
            };
            let mut probe = Probe::of_text(cat!("src.", extension), code);
            probe.properties.push(("INTERPROCEDURAL_OPTIMIZATION".into(), "ON".into()));
            // Optimised objects need an archiver of their own, so both kinds of target are tried.
            for kind in ["EXECUTABLE", "STATIC_LIBRARY"] {
                plans.push(cx.scoped(|cx| {
                    cx.set("CMAKE_TRY_COMPILE_TARGET_TYPE", kind);
                    if !cx.policies().is_new(138) {
                        cx.set(cat!("CMAKE_", language, "_FLAGS"), "");
                    }
                    probe.plan(cx)
                })?);
            }
        }
        let failed = build_all(cx, plans)?.into_iter().find(|built| !built.succeeded);
        failed.iter().for_each(|built| built.record(cx, b"_IPO_LANGUAGE_CHECK_RESULT"));
        for (memory, condition) in conditions.into_iter().filter(|_| failed.is_none()) {
            cx.force_cache(memory, condition, CacheType::Internal, "");
        }
        Ok(failed.map(|built| built.log))
    }
}

/// Checks whether the linkers can make executables that are position independent, and ones that are not.
#[derive(Arguments)]
pub struct PieSupported {
    output_variable: Option<Value>,
    languages: Vec<Value>,
    #[unparsed]
    unknown: Vec<Value>,
}

impl Command for PieSupported {
    fn run(self, cx: &mut Context) -> Result {
        const NAME: &str = "check_pie_supported: ";
        require_policy(cx, 83, NAME)?;
        if !self.unknown.is_empty() {
            return Err(Error::message(cat!(NAME, "Unparsed arguments: ", list::join(&self.unknown))).fatal());
        }
        let languages = choose(cx, &self.languages, &["C", "CXX", "OBJC", "OBJCXX", "Fortran", "CUDA", "HIP"]);
        let mut problems = Value::EMPTY;
        for language in languages.map_err(|problem| Error::message(cat!(NAME, problem)).fatal())? {
            for kind in ["PIE", "NO_PIE"] {
                let variable = cat!("CMAKE_", language, "_LINK_", kind, "_SUPPORTED");
                if !cx.is_true(cat!("_CMAKE_", language, "_PIE_MAY_BE_SUPPORTED_BY_LINKER")) {
                    cx.default_cache(variable, "FALSE", CacheType::Internal, "");
                    problems.push(cat!(kind, " is not supported by linker for ", language, "\n"));
                    continue;
                }
                let problem = cx.scoped(|cx| {
                    cx.set("CMAKE_TRY_COMPILE_TARGET_TYPE", "EXECUTABLE");
                    cx.set("CMAKE_REQUIRED_QUIET", "TRUE");
                    cx.set(
                        "CMAKE_REQUIRED_FLAGS",
                        cx.value(cat!("CMAKE_", language, "_COMPILE_OPTIONS_", kind)).replace(";", " "),
                    );
                    cx.set("CMAKE_REQUIRED_LINK_OPTIONS", cx.value(cat!("CMAKE_", language, "_LINK_OPTIONS_", kind)));
                    cx.unset("CMAKE_POSITION_INDEPENDENT_CODE");
                    check_quietly_builds(cx, "check_pie_supported", &language, &variable, |_| {})
                })?;
                if !problem.is_empty() {
                    problems.push(cat!(kind, " (", language, "): ", problem, "\n"));
                }
            }
        }
        self.output_variable.iter().for_each(|name| cx.set(name, &problems));
        Ok(())
    }
}

/// Sets a variable to 1 if the target stores the most significant byte first, and to 0 if not.
#[derive(Arguments)]
pub struct BigEndian {
    #[positional]
    variable: Value,
}

impl Command for BigEndian {
    fn run(self, cx: &mut Context) -> Result {
        let order =
            ["C", "CXX", "CUDA"].into_iter().find_map(|language| cx.non_empty(cat!("CMAKE_", language, "_BYTE_ORDER")));
        let is_big = order.map_or_else(|| self.measure(cx), |order| Ok(order == "BIG_ENDIAN"))?;
        cx.set(self.variable, text::digit(is_big));
        Ok(())
    }
}

impl BigEndian {
    /// For a compiler whose macros do not tell: the order in which two letters of one number are stored.
    fn measure(&self, cx: &mut Context) -> Result<bool> {
        const CODE: &str = "const short units[] = { 0x7161, 0x7A62, 0x7163, 0x7A64 };\n\
                            int main(int count, char **words) { (void)words; return units[count]; }\n";
        let probe =
            Probe { usage: Usage::Read, ..Probe::of_text(cat!("src.", c_or_cxx(cx, "TEST_BIG_ENDIAN")?), CODE) };
        announced(cx, "Check if the system is big endian".into(), ["little endian", "big endian"], |cx| {
            let built = probe.build(cx, &self.variable)?;
            let binary = built.content.clone();
            match ["qazbqczd", "aqbzcqdz"].map(|letters| binary.contains_str(letters)) {
                [is_big, is_little] if is_big != is_little => Ok(is_big),
                _ => Err(Error::message("TEST_BIG_ENDIAN found no result!")),
            }
        })
    }
}
