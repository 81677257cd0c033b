//! `FindPython`, `FindPython2` and `FindPython3`, and the older `FindPythonInterp` and `FindPythonLibs`.

mod development;
mod interpreter;
mod legacy;

use ::interpreter::prelude::*;
use builtins::Module;
use model::CacheType;

use self::interpreter::Interpreter;
use crate::standard_args::{conclude, judge_version};
use crate::support::{import, output_of, words};

pub const MODULES: &[(&str, Module)] = &[
    ("FindPython", Module::Native(|cx| find(cx, "Python", &[3, 2]))),
    ("FindPython2", Module::Native(|cx| find(cx, "Python2", &[2]))),
    ("FindPython3", Module::Native(|cx| find(cx, "Python3", &[3]))),
    ("FindPythonInterp", Module::Native(legacy::find_interpreter)),
    ("FindPythonLibs", Module::Native(legacy::find_libraries)),
];

const NEWEST_MINOR: [(u32, u32); 2] = [(3, 16), (2, 7)];
const DEVELOPMENT: [&str; 3] = ["Development.Module", "Development.SABIModule", "Development.Embed"];

struct Request {
    package: &'static str,
    /// What results and targets start with.
    prefix: Value,
    majors: &'static [u32],
    components: Vec<Value>,
}

/// `3.11` for `3.11.2`.
fn series(version: &[u8]) -> Value {
    let numbers = version.split(|byte| !byte.is_ascii_digit());
    list::join_with(numbers.take(2), ".")
}

fn has_free_threaded_stable_abi(cx: &Context, prefix: &Value) -> bool {
    cx.is_true(cat!(prefix, "_FREE_THREADED")) && toolchain::at_least(&cx.value(cat!(prefix, "_VERSION")), "3.15")
}

impl Request {
    fn new(cx: &mut Context, package: &'static str, majors: &'static [u32]) -> Request {
        let mut components = cx.elements(cat!(package, "_FIND_COMPONENTS"));
        let required = |component: &str| cat!(package, "_FIND_REQUIRED_", component);
        if components.is_empty() {
            components.push("Interpreter".into());
            cx.set(required("Interpreter"), "TRUE");
        }
        let mut implied =
            vec![("NumPy", "Interpreter"), ("Development", DEVELOPMENT[0]), ("Development", DEVELOPMENT[2])];
        if !cx.policies().is_new(201) {
            implied.insert(1, ("NumPy", DEVELOPMENT[0]));
        }
        for (given, part) in implied {
            if components.iter().any(|component| component == given) {
                components.extend((!components.iter().any(|component| component == part)).then(|| part.into()));
                if given == "Development" && cx.is_true(required(given)) {
                    cx.set(required(part), "TRUE");
                }
            }
        }
        cx.set(cat!(package, "_FIND_COMPONENTS"), list::join(&components));
        Request { package, prefix: cat!(package, cx.value(cat!(package, "_ARTIFACTS_PREFIX"))), majors, components }
    }

    fn variable(&self, suffix: &str) -> Value {
        cat!(self.prefix, "_", suffix)
    }

    fn hint(&self, cx: &Context, name: &str) -> Value {
        cx.get(self.variable(name)).cloned().unwrap_or_else(|| cx.value(cat!(self.package, "_", name)))
    }

    /// A file or directory that the user has named.
    fn artifact(&self, cx: &Context, name: &str) -> Option<Value> {
        cx.get(self.variable(name)).filter(|path| path::is_absolute(path)).cloned()
    }

    fn roots(&self, cx: &Context) -> Vec<Value> {
        let from_environment = cx.env(cat!(self.package, "_ROOT_DIR")).cloned();
        self.hint(cx, "ROOT_DIR").elements().chain(from_environment).collect()
    }

    fn wants(&self, component: &str) -> bool {
        self.components.iter().any(|wanted| wanted == component)
    }

    fn requires(&self, cx: &Context, component: &str) -> bool {
        self.wants(component) && cx.is_true(cat!(self.package, "_FIND_REQUIRED_", component))
    }

    fn wants_development(&self) -> bool {
        DEVELOPMENT.iter().any(|component| self.wants(component))
    }

    /// Under CMP0190, whether a cross build wants the target's interpreter rather than the host's.
    fn wants_target_interpreter(&self, cx: &Context) -> Option<bool> {
        (cx.is_on("CMAKE_CROSSCOMPILING") && cx.policies().is_new(190)).then(|| self.wants_development())
    }

    /// The words that start the interpreter.
    fn launch(&self, cx: &Context, program: &Value) -> Vec<Value> {
        let is_foreign = self.wants_target_interpreter(cx) == Some(true);
        words![is_foreign.then(|| cx.elements("CMAKE_CROSSCOMPILING_EMULATOR")), program]
    }

    fn accepts(&self, cx: &Context, version: &Value) -> bool {
        self.accepts_major(cx, version) && judge_version(cx, self.package.as_bytes(), Some(version), true).0
    }

    fn accepts_major(&self, cx: &Context, version: &Value) -> bool {
        let wanted = cx.value(cat!(self.package, "_FIND_VERSION_MAJOR"));
        let is_range = cx.is_true(cat!(self.package, "_FIND_VERSION_RANGE"));
        let mut majors = self.majors.iter().filter(|&&major| is_range || wanted.is_empty() || wanted == cat!(major));
        majors.any(|major| version.starts_with(&cat!(major, ".")))
    }

    /// The releases, such as `3.11`, that may hold a suitable version, newest first.
    fn series(&self, cx: &Context) -> Vec<Value> {
        let all = NEWEST_MINOR
            .iter()
            .flat_map(|&(major, newest)| (0..=newest).rev().map(move |minor| cat!(major, ".", minor)));
        let wanted = series(&cx.value(cat!(self.package, "_FIND_VERSION")));
        all.filter(|series| *series == wanted || self.accepts(cx, &cat!(series, ".0"))).collect()
    }

    /// The flags that `FIND_ABI` allows in a name, most wanted first.
    fn abi_suffixes(&self, cx: &Context) -> Vec<Value> {
        let setting = self.hint(cx, "FIND_ABI");
        if setting.is_empty() {
            return vec![Value::EMPTY];
        }
        let flags = [(3, "t", false), (0, "d", false), (1, "m", true), (2, "u", true)];
        flags.into_iter().fold(vec![Value::EMPTY], |starts, (position, flag, preferred)| {
            let choices = match setting.element(position).unwrap_or_default() {
                choice if choice == "ANY" && preferred => vec![flag, ""],
                choice if choice == "ANY" => vec!["", flag],
                choice => vec![if text::is_on(&choice) { flag } else { "" }],
            };
            starts.iter().flat_map(|start| choices.iter().map(move |choice| cat!(start, choice))).collect()
        })
    }

    fn accepts_abi(&self, cx: &Context, flags: &Value) -> bool {
        self.hint(cx, "FIND_ABI").is_empty() || self.abi_suffixes(cx).contains(flags)
    }

    fn set_version(&self, cx: &mut Context, version: &Value) {
        cx.set(self.variable("VERSION"), version);
        for (part, number) in ["MAJOR", "MINOR", "PATCH"].iter().zip(version.split_str(".")) {
            cx.set(cat!(self.prefix, "_VERSION_", part), number);
        }
        let threading = if has_free_threaded_stable_abi(cx, &self.prefix) { "t" } else { "" };
        cx.set(self.variable("SOSABI"), cat!("abi", &version[..version.len().min(1)], threading));
    }

    fn set_found(&self, cx: &mut Context, component: &str, found: bool) {
        for prefix in [&self.prefix[..], self.package.as_bytes()] {
            cx.set(cat!(prefix, "_", component, "_FOUND"), text::boolean(found));
        }
    }
}

fn find(cx: &mut Context, package: &'static str, majors: &'static [u32]) -> Result {
    let request = Request::new(cx, package, majors);
    for component in ["Interpreter", "Compiler", "Development", "NumPy"].into_iter().chain(DEVELOPMENT) {
        request.set_found(cx, component, false);
    }
    let is_foreign = request.wants("Interpreter") && request.wants_target_interpreter(cx) == Some(true);
    if is_foreign && !cx.is_true("CMAKE_CROSSCOMPILING_EMULATOR") {
        let text = ": When cross-compiling, Interpreter and/or Compiler components cannot be searched when \
                    CMAKE_CROSSCOMPILING_EMULATOR variable is not specified (see policy CMP0190).";
        return Err(Error::message(cat!(package, text)).fatal());
    }
    let (mut required, mut reasons) = (Vec::new(), Vec::new());
    let asks_python = request.wants("Interpreter") || !cx.is_on("CMAKE_CROSSCOMPILING");
    let python = if asks_python { interpreter::choose(cx, &request)? } else { Err(Value::EMPTY) };
    if request.wants("Interpreter") {
        required.extend(request.requires(cx, "Interpreter").then(|| request.variable("EXECUTABLE")));
        reasons.extend(python.as_ref().err().filter(|reason| !reason.is_empty()).cloned());
        announce_interpreter(cx, &request, python.as_ref().ok())?;
    }
    if request.wants_development() {
        if DEVELOPMENT.iter().any(|component| request.requires(cx, component)) {
            required.push(request.variable("INCLUDE_DIRS"));
        }
        required.extend(request.requires(cx, "Development.Embed").then(|| request.variable("LIBRARIES")));
        if python.is_ok() || !request.wants("Interpreter") {
            development::find(cx, &request, python.as_ref().ok())?;
        }
    }
    if request.wants("NumPy") {
        required.extend(request.requires(cx, "NumPy").then(|| request.variable("NumPy_INCLUDE_DIRS")));
        find_numpy(cx, &request, python.as_ref().ok())?;
    }
    let reason = list::join_with(reasons.iter().map(|reason| cat!("\n        ", reason)), "");
    let options = words!["HANDLE_VERSION_RANGE", "HANDLE_COMPONENTS", "REASON_FAILURE_MESSAGE", reason];
    let found =
        conclude(cx, words![package, "REQUIRED_VARS", required, "VERSION_VAR", request.variable("VERSION"), options])?;
    cx.set(request.variable("FOUND"), text::boolean(found));
    if cx.is_true(cat!(package, "_ARTIFACTS_INTERACTIVE")) {
        for (entry, result) in [("EXECUTABLE", "EXECUTABLE"), ("LIBRARY", "LIBRARIES"), ("INCLUDE_DIR", "INCLUDE_DIRS")]
        {
            if let Some(value) = cx.get(request.variable(result)).cloned() {
                cx.default_cache(request.variable(entry), value, CacheType::FilePath, "A part of Python");
            }
        }
    }
    Ok(())
}

fn announce_interpreter(cx: &mut Context, request: &Request, python: Option<&Interpreter>) -> Result {
    let program = python.map(|python| python.program.clone()).or_else(|| request.artifact(cx, "EXECUTABLE"));
    let program = program.unwrap_or_else(|| cat!("_", request.prefix, "_EXECUTABLE-NOTFOUND"));
    cx.set(request.variable("EXECUTABLE"), &program);
    cx.set(request.variable("EXECUTABLE_DEBUG"), "");
    cx.set(request.variable("INTERPRETER"), &program);
    let Some(python) = python else { return Ok(()) };
    request.set_found(cx, "Interpreter", true);
    for fact in ["INTERPRETER_ID", "STDLIB", "STDARCH", "SITELIB", "SITEARCH", "SOABI", "FREE_THREADED"] {
        cx.set(request.variable(fact), python.fact(fact));
    }
    request.set_version(cx, &python.fact("VERSION"));
    for name in ["::Interpreter", "::InterpreterMultiConfig"] {
        import(cx, cat!(request.prefix, name), "EXECUTABLE", &[("IMPORTED_LOCATION", program.clone())])?;
    }
    Ok(())
}

fn find_numpy(cx: &mut Context, request: &Request, python: Option<&Interpreter>) -> Result {
    const QUESTION: &str = "import numpy; print(numpy.get_include()); print(numpy.__version__)";
    let answer = python
        .and_then(|python| output_of(cx, words![request.launch(cx, &python.program), "-W", "ignore", "-c", QUESTION]));
    let mut lines = answer.iter().flat_map(|answer| answer.lines()).map(Value::new);
    let (own, version) = (lines.next(), lines.next());
    let Some(headers) = request.artifact(cx, "NumPy_INCLUDE_DIR").or(own) else { return Ok(()) };
    request.set_found(cx, "NumPy", true);
    cx.set(request.variable("NumPy_INCLUDE_DIRS"), &headers);
    cx.set(request.variable("NumPy_VERSION"), version.unwrap_or_default());
    let module = if cx.policies().is_new(201) { Value::EMPTY } else { cat!(request.prefix, "::Module") };
    let properties = [("INTERFACE_INCLUDE_DIRECTORIES", headers), ("INTERFACE_LINK_LIBRARIES", module)];
    import(cx, cat!(request.prefix, "::NumPy"), "INTERFACE", &properties).map(drop)
}
