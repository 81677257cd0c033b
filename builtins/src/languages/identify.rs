//! Asks compilers what they are, all at the same time.

use interpreter::Host;
use interpreter::prelude::*;
use model::shell;
use toolchain::identify::{Macros, assembler, driver_option};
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
    /// Tried first, and left out if the compiler rejects them.
    flags: Vec<Value>,
}

impl Question<'_> {
    /// Runs a compiler beside an empty source of the language.
    pub fn run(&self, words: &[Value]) -> Outcome {
        let folder = path::join(self.folder, self.language.name);
        self.prober.ask_compiler(words, self.environment, &folder, &cat!("empty.", self.language.extension))
    }

    pub fn ask(&self, arguments: &[Value]) -> Outcome {
        let attempt = |flags: &[Value]| self.run(&[&self.compiler, flags, arguments].concat());
        Some(attempt(&self.flags))
            .filter(|outcome| outcome.succeeded || self.flags.is_empty())
            .unwrap_or_else(|| attempt(&[]))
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
                    && !self.flags.iter().any(|flag| flag.contains_str("sysroot"));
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

/// The flags that the user has chosen before the cache has any.
fn early_flags(cx: &Context, language: &Language) -> Vec<Value> {
    let chosen = cx.get(language.variable("FLAGS")).cloned().or_else(|| environment_value(cx, language.flags_variable));
    let mut flags = shell::split(&chosen.unwrap_or_else(|| cx.value(language.variable("FLAGS_INIT"))));
    flags.extend(cx.non_empty(language.variable("COMPILER_TARGET")).map(|target| cat!("--target=", target)));
    if language.family == Family::Cuda {
        flags.extend(cx.non_empty("CMAKE_CUDA_HOST_COMPILER").map(|host| cat!("-ccbin=", host)));
    }
    if language.family == Family::Assembly { Vec::new() } else { flags }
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
        let flags = early_flags(cx, language);
        Question {
            language,
            host: &**prober.host(),
            prober: &prober,
            environment: &environment,
            folder: &folder,
            compiler,
            flags,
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
    let is_stated = cx.is_true(variable("COMPILER_ID_RUN")) || cx.is_true(variable("COMPILER_FORCED"));
    for name in ["COMPILER_ID", "COMPILER_VERSION"].map(variable).iter().filter(|_| is_stated) {
        cx.non_empty(name).into_iter().for_each(|stated| record.set(name, stated));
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
