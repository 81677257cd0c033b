//! Asks compilers what they are, all at the same time.

use interpreter::Host;
use interpreter::prelude::*;
use model::{CacheType, OrderedSet, shell};
use toolchain::identify::{Macros, TARGETS_ELF, assembler, driver_option};
use toolchain::probe::{Environment, Outcome, Prober, in_english};
use toolchain::{Facts, Family, Language, Seeder};

use super::{binutils, cuda, environment_value, hip, locate, system, true_value};
use crate::invoke;

/// One compiler to identify, with all that a thread needs for it.
pub(super) struct Question<'a> {
    pub language: &'static Language,
    pub host: &'a dyn Host,
    prober: &'a Prober,
    environment: &'a Environment,
    folder: &'a Value,
    /// The program and the arguments that always follow it.
    compiler: Vec<Value>,
    /// The sets of flags to try, until the compiler accepts one.
    attempts: OrderedSet<Vec<Value>>,
}

impl Question<'_> {
    /// Runs a compiler beside an empty source of the language.
    pub fn run(&self, words: &[Value]) -> Outcome {
        let folder = path::join(self.folder, self.language.name);
        self.prober.ask_compiler(words, self.environment, &folder, &cat!("empty.", self.language.extension))
    }

    pub fn ask(&self, arguments: &[Value]) -> Outcome {
        let mut outcome = Outcome::default();
        for flags in &self.attempts {
            outcome = self.run(&[&self.compiler, flags, arguments].concat());
            if outcome.succeeded {
                break;
            }
        }
        outcome
    }

    pub fn program(&self) -> Value {
        self.compiler[0].clone()
    }

    /// Reads the predefined macros. Returns the compiler's log.
    fn read_macros(&self, options: &[&str], facts: &mut Seeder) -> Vec<u8> {
        let options = options.iter().chain(&["-E", "-dM"]).map(|option| Value::from(*option));
        let arguments: Vec<Value> = options.chain([cat!("empty.", self.language.extension)]).collect();
        let log = self.ask(&arguments).log;
        Macros(&log).describe_compiler(facts);
        Macros(&log).describe_target(facts);
        log
    }

    fn answer(&self) -> Facts {
        let mut facts = Facts::default();
        let seeder = &mut Seeder::new(&mut facts, self.language.name);
        match self.language.family {
            Family::C => {
                let log = self.read_macros(&["-v"], seeder);
                let is_clang = seeder.value("CMAKE_{L}_COMPILER_ID") == "Clang";
                let resources = driver_option(&log, "-resource-dir").filter(|_| is_clang);
                seeder.set("CMAKE_{L}_COMPILER_CLANG_RESOURCE_DIR", resources.unwrap_or_default());
                let is_own = seeder.value("CMAKE_{L}_COMPILER_ID") == "GNU"
                    && !self.attempts.iter().flatten().any(|flag| flag.contains_str("sysroot"));
                let sysroot = driver_option(&log, "-isysroot").filter(|_| is_own).map(|root| cat!(root, "/usr"));
                if let Some(sysroot) = sysroot.filter(|folder| self.host.is_directory(folder)) {
                    seeder.set("CMAKE_{L}_COMPILER_SYSROOT", &sysroot);
                    seeder.set("CMAKE_COMPILER_SYSROOT", sysroot);
                }
            }
            Family::Fortran => drop(self.read_macros(&[], seeder)),
            Family::Cuda if cuda::identify_nvcc(self, seeder) => {}
            Family::Cuda => {
                drop(self.read_macros(&["-x", "cuda", "--cuda-host-only", "-nocudainc", "-nocudalib"], seeder))
            }
            Family::Hip => {
                let log = self.read_macros(&["-v", "-x", "hip", "--cuda-host-only", "-nogpuinc", "-nogpulib"], seeder);
                hip::note_installation(&log, seeder);
            }
            Family::Assembly => {
                let (id, words) = assembler(&self.ask(&["--version".into()]).log).unwrap_or_default();
                seeder.set("CMAKE_{L}_COMPILER_ID", id);
                seeder.set("CMAKE_{L}_COMPILER_ID_VENDOR_MATCH", words);
                seeder.set("CMAKE_{L}_COMPILER_VERSION", "");
            }
        }
        facts
    }
}

/// The flags that the user has chosen before the cache has any, and those that only one make of compiler knows.
fn attempts(cx: &Context, language: &Language) -> OrderedSet<Vec<Value>> {
    if language.family == Family::Assembly {
        return OrderedSet::from_iter([Vec::new()]);
    }
    let chosen = cx.get(language.variable("FLAGS")).cloned().or_else(|| environment_value(cx, language.flags_variable));
    let flags = shell::split(&chosen.unwrap_or_else(|| cx.value(language.variable("FLAGS_INIT"))));
    let target = cx.non_empty(language.variable("COMPILER_TARGET")).map(|target| cat!("--target=", target));
    let host = true_value(cx, "CMAKE_CUDA_HOST_COMPILER").filter(|_| language.family == Family::Cuda);
    let selectors: Vec<Value> = target.into_iter().chain(host.map(|host| cat!("-ccbin=", host))).collect();
    OrderedSet::from_iter([[&flags[..], &selectors].concat(), flags, selectors, Vec::new()])
}

/// Finds and identifies the compilers. Their variables are set, and returned for the record.
pub(super) fn identify(cx: &mut Context, languages: &[&'static Language]) -> Result<Vec<Facts>> {
    if languages.is_empty() {
        return Ok(Vec::new());
    }
    let folder = path::join(&system::records(cx), "CompilerId");
    for language in languages {
        locate::compiler(cx, language)?;
        binutils::note_names(cx, language);
        if language.family == Family::Cuda {
            cuda::choose_host_compiler(cx)?;
        }
    }
    let (prober, environment) = (super::probe::prober(cx), in_english(&cx.environment));
    let question = |language: &&'static Language| {
        let program = true_value(cx, language.variable("COMPILER")).unwrap_or_default();
        let compiler = [vec![program], shell::split(&cx.value(language.variable("COMPILER_ARG1")))].concat();
        Question {
            language,
            host: &**prober.host(),
            prober: &prober,
            environment: &environment,
            folder: &folder,
            compiler,
            attempts: attempts(cx, language),
        }
    };
    let questions: Vec<Question> = languages.iter().map(question).collect();
    let mut answers = prober.in_parallel(&questions, Question::answer);
    for (language, facts) in languages.iter().zip(&mut answers) {
        adopt(cx, language, facts)?;
    }
    Ok(answers)
}

fn adopt(cx: &mut Context, language: &Language, facts: &mut Facts) -> Result {
    let variable = |suffix| language.variable(suffix);
    let record = &mut Seeder::new(facts, language.name);
    // A toolchain file may state the identity itself.
    let is_stated = cx.is_true(variable("COMPILER_ID_RUN"));
    for name in ["COMPILER_ID", "COMPILER_VERSION"].map(variable).iter().filter(|_| is_stated) {
        cx.non_empty(name).into_iter().for_each(|stated| record.set(name, stated));
    }
    // The compiler's test would tell too, but it may be skipped or fail.
    if record.get(TARGETS_ELF).is_some() {
        note_executable_format(cx, "ELF");
    }
    match language.family {
        Family::Cuda => cuda::describe_toolkit(cx, record)?,
        Family::Hip => hip::describe_runtime(cx, record)?,
        _ => {}
    }
    if !is_stated {
        invoke!(
            cx,
            "message",
            "STATUS",
            cat!("The ", language.name, " compiler identification is ", identity(language, record))
        )?;
    }
    if language.family == Family::Assembly {
        let found = true_value(cx, variable("COMPILER")).map(|program| cat!("Found assembler: ", program));
        invoke!(cx, "message", "STATUS", found.unwrap_or_else(|| "Didn't find assembler".into()))?;
    }
    for name in ["COMPILER", "COMPILER_ARG1"].map(variable) {
        record.set(&name, cx.value(&name));
    }
    if let Some(program) = true_value(cx, variable("COMPILER")).filter(|_| !cx.policies().is_new(132)) {
        let arguments =
            cx.non_empty(variable("COMPILER_ARG1")).map(|arguments| cat!(" ", arguments.trim_ascii_start()));
        cx.environment.insert(language.compiler_variable.into(), cat!(program, arguments.unwrap_or_default()));
    }
    record.set("CMAKE_{L}_COMPILER_ENV_VAR", language.compiler_variable);
    record.set("CMAKE_{L}_COMPILER_ID_RUN", "1");
    record.set("CMAKE_{L}_COMPILER_LOADED", "1");
    facts.iter().for_each(|(name, value)| cx.set(name, value));
    for name in binutils::find_all(cx, language)? {
        Seeder::new(facts, language.name).set(&name, cx.value(&name));
    }
    Ok(())
}

pub(super) fn note_executable_format(cx: &mut Context, format: &'static str) {
    if cx.get("CMAKE_EXECUTABLE_FORMAT").is_none() {
        cx.force_cache("CMAKE_EXECUTABLE_FORMAT", format, CacheType::Internal, "Executable file format");
    }
}

fn identity(language: &Language, facts: &Seeder) -> Value {
    let named = |role: &str| {
        let parts = ["ID", "VERSION"].map(|part| facts.value(&format!("CMAKE_{{L}}_{role}_{part}")));
        list::join_with(parts.iter().filter(|part| !part.is_empty()), " ")
    };
    match (named("COMPILER"), named("HOST_COMPILER")) {
        (own, _) if own.is_empty() => "unknown".into(),
        (own, _) if own == "Clang" && language.family == Family::Assembly => "Clang with GNU-like command-line".into(),
        (own, host) if host.is_empty() => own,
        (own, host) => cat!(own, " with host compiler ", host),
    }
}
