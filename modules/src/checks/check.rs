//! What all checks share: the `CMAKE_REQUIRED_*` variables, the progress lines and the cached result.

use builtins::invoke;
use builtins::languages::probe::Probe;
use interpreter::prelude::*;
use model::CacheType;

/// A probe of this code with the caller's requirements.
pub fn required(cx: &Context, extension: &str, code: impl Into<Value>) -> Probe {
    let mut probe = Probe::of_text(cat!("src.", extension), code);
    // A list that ends in `-NOTFOUND` is false, and counts as not given.
    let given = |name: &str| crate::support::found(cx, name).unwrap_or_default();
    probe.definitions = cx.elements("CMAKE_REQUIRED_DEFINITIONS");
    probe.link_options = given("CMAKE_REQUIRED_LINK_OPTIONS").elements().collect();
    probe.link_libraries = Some(given("CMAKE_REQUIRED_LIBRARIES").elements().collect());
    // The flags are one string. Whatever follows a semicolon never reaches the compiler.
    probe.set("COMPILE_DEFINITIONS", cx.value("CMAKE_REQUIRED_FLAGS").all_elements().next().unwrap_or_default());
    probe.set("INCLUDE_DIRECTORIES", given("CMAKE_REQUIRED_INCLUDES"));
    probe.set("LINK_DIRECTORIES", given("CMAKE_REQUIRED_LINK_DIRECTORIES"));
    probe.set("CMAKE_SKIP_RPATH", cx.value("CMAKE_SKIP_RPATH"));
    probe
}

/// The extension of C, or of C++ where only that is enabled.
pub fn c_or_cxx(cx: &Context, command: &str) -> Result<&'static str> {
    let mut enabled = [("C", "c"), ("CXX", "cxx")]
        .into_iter()
        .filter(|(name, _)| cx.is_true(cat!("CMAKE_", name, "_COMPILER_LOADED")));
    let missing = || Error::message(format!("{command} needs either C or CXX language enabled")).fatal();
    enabled.next().map(|(_, extension)| extension).ok_or_else(missing)
}

pub fn includes(headers: impl IntoIterator<Item = Value>) -> Value {
    list::join_with(headers.into_iter().map(|header| cat!("#include <", header, ">\n")), "")
}

/// The words for a check's outcome: failure, then success.
pub type Verdicts = [&'static str; 2];
pub const FOUND: Verdicts = ["not found", "found"];
pub const SUCCESS: Verdicts = ["Failed", "Success"];

/// Runs a test between its two progress lines.
pub fn announced(
    cx: &mut Context,
    text: Value,
    verdicts: Verdicts,
    test: impl FnOnce(&mut Context) -> Result<bool>,
) -> Result<bool> {
    if cx.is_true("CMAKE_REQUIRED_QUIET") {
        return test(cx);
    }
    invoke!(cx, "message", "CHECK_START", text)?;
    let passed = test(cx)?;
    invoke!(cx, "message", if passed { "CHECK_PASS" } else { "CHECK_FAIL" }, verdicts[usize::from(passed)])?;
    Ok(passed)
}

/// A question that is asked once in a build folder, and whose answer is `1` or empty.
pub struct Check<'a> {
    pub variable: &'a Value,
    pub progress: Value,
    pub verdicts: Verdicts,
    pub help: Value,
    /// Whether a variable that holds its own name asks for the check again, as some checks allow.
    pub can_be_reset: bool,
}

impl<'a> Check<'a> {
    pub fn looking_for(variable: &'a Value, what: impl AsRef<[u8]>, help: Value) -> Check<'a> {
        Check { variable, progress: cat!("Looking for ", what.as_ref()), verdicts: FOUND, help, can_be_reset: false }
    }

    pub fn test(variable: &'a Value) -> Check<'a> {
        Check {
            variable,
            progress: cat!("Performing Test ", variable),
            verdicts: SUCCESS,
            help: cat!("Test ", variable),
            can_be_reset: false,
        }
    }

    pub fn resettable(self, can_be_reset: bool) -> Check<'a> {
        Check { can_be_reset, ..self }
    }

    pub fn decide(self, cx: &mut Context, test: impl FnOnce(&mut Context) -> Result<bool>) -> Result {
        if cx.get(self.variable).is_none_or(|value| self.can_be_reset && value == self.variable) {
            let passed = announced(cx, self.progress, self.verdicts, test)?;
            cx.force_cache(self.variable, if passed { "1" } else { "" }, CacheType::Internal, self.help);
        }
        Ok(())
    }

    /// Answers by whether a probe builds.
    pub fn build(self, cx: &mut Context, probe: impl FnOnce(&mut Context) -> Result<Probe>) -> Result {
        let variable = self.variable;
        self.decide(cx, |cx| Ok(probe(cx)?.build(cx, variable)?.succeeded))
    }
}

/// The first arguments of a check, which takes and ignores any more.
pub fn leading<'a, const N: usize>(command: &str, arguments: &'a [Value]) -> Result<&'a [Value; N]> {
    let text = || format!("Macro invoked with incorrect arguments for macro named: {}", command.to_uppercase());
    arguments.first_chunk().ok_or_else(|| Error::usage(text()))
}

pub fn unknown_arguments(arguments: &[Value]) -> Error {
    Error::message(cat!("Unknown arguments:\n  ", list::join(arguments), "\n")).fatal()
}

/// The extension for a `LANGUAGE` option.
pub fn extension_of(language: &Value) -> Result<&'static str> {
    match language.keyword() {
        "C" => Ok("c"),
        "CXX" => Ok("cxx"),
        _ => Err(Error::message(cat!("Unknown language:\n  ", language, "\nSupported languages: C, CXX.\n")).fatal()),
    }
}
