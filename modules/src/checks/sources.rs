//! Checks of code that the project supplies.

use builtins::languages::probe::{Execution, Probe, Usage};
use interpreter::prelude::*;

use super::check::{Check, extension_of, includes, leading, required, unknown_arguments};

const EXTENSIONS: &[(&str, &str)] = &[
    ("C", "c"),
    ("CXX", "cxx"),
    ("CUDA", "cu"),
    ("Fortran", "F90"),
    ("HIP", "hip"),
    ("ISPC", "ispc"),
    ("OBJC", "m"),
    ("OBJCXX", "mm"),
    ("Swift", "swift"),
];

/// The usual extension of a language that is enabled.
pub fn extension(cx: &Context, command: &str, language: &Value) -> Result<&'static str> {
    match EXTENSIONS.iter().find(|(name, _)| language == name) {
        None => Err(Error::message(cat!(command, ": ", language, ": unknown language."))),
        Some(_) if !cx.model.languages.contains(language) => {
            Err(Error::message(cat!(command, ": ", language, ": needs to be enabled before use.")))
        }
        Some((_, extension)) => Ok(extension),
    }
}

/// A probe with the caller's requirements, in which the result's name is a macro.
pub fn named_probe(cx: &Context, extension: &str, code: &[u8], variable: &Value) -> Probe {
    let mut probe = required(cx, extension, cat!(code, "\n"));
    probe.definitions.insert(0, cat!("-D", variable));
    probe
}

fn reject(unknown: &[Value]) -> Result {
    unknown
        .first()
        .map_or(Ok(()), |argument| Err(Error::message(cat!("Unknown argument:\n  ", argument, "\n")).fatal()))
}

/// Whether a build's output matches any of the patterns.
pub fn complains<P: AsRef<[u8]>>(cx: &mut Context, log: &[u8], patterns: impl IntoIterator<Item = P>) -> Result<bool> {
    for pattern in patterns {
        let pattern = pattern.as_ref();
        let invalid = |_| Error::message(cat!("Regular expression \"", pattern, "\" cannot compile")).fatal();
        if cx.patterns.get(pattern).map_err(invalid)?.is_match(log) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Checks once whether code builds, without output that matches a `FAIL_REGEX`.
#[derive(Arguments)]
pub struct SourceCompiles {
    #[positional]
    language: Value,
    #[positional]
    code: Value,
    #[positional]
    variable: Value,
    fail_regex: Vec<Value>,
    src_ext: Option<Value>,
    output_variable: Option<Value>,
    #[unparsed]
    unknown: Vec<Value>,
}

impl Command for SourceCompiles {
    fn run(self, cx: &mut Context) -> Result {
        if cx.get(&self.variable).is_some() {
            return Ok(());
        }
        let usual = extension(cx, "check_source_compiles", &self.language)?;
        reject(&self.unknown.iter().flat_map(Value::elements).collect::<Vec<_>>())?;
        let probe = named_probe(cx, self.src_ext.as_ref().map_or(usual, Value::keyword), &self.code, &self.variable);
        Check::test(&self.variable).decide(cx, |cx| {
            let built = probe.build(cx, &self.variable)?;
            self.output_variable.iter().for_each(|name| cx.set(name, &built.log));
            Ok(built.succeeded && !complains(cx, &built.log, self.fail_regex.iter().flat_map(Value::elements))?)
        })
    }
}

/// Checks once whether code builds and then exits with 0.
#[derive(Arguments)]
pub struct SourceRuns {
    #[positional]
    language: Value,
    #[positional]
    code: Value,
    #[positional]
    variable: Value,
    src_ext: Option<Value>,
    #[unparsed]
    unknown: Vec<Value>,
}

impl Command for SourceRuns {
    fn run(self, cx: &mut Context) -> Result {
        if cx.get(&self.variable).is_some() {
            return Ok(());
        }
        let usual = extension(cx, "check_source_runs", &self.language)?;
        reject(&self.unknown.iter().flat_map(Value::elements).collect::<Vec<_>>())?;
        let probe = named_probe(cx, self.src_ext.as_ref().map_or(usual, Value::keyword), &self.code, &self.variable);
        let (compiled, exit_code) = (cat!(self.variable, "_COMPILED"), cat!(self.variable, "_EXITCODE"));
        Check::test(&self.variable).decide(cx, |cx| {
            let built = Probe { usage: Usage::Run, ..probe }.build(cx, &compiled)?;
            built.store(cx, &compiled, true);
            let execution = Execution { variable: exit_code.clone(), cached: true, ..Execution::default() };
            Ok(built.succeeded && execution.run(cx, &built)?.status == "0")
        })?;
        // The user has been asked for the answer, so the question stays open.
        if cx.value(&exit_code).starts_with(b"PLEASE_FILL_OUT") {
            cx.remove_cache(&self.variable);
        }
        Ok(())
    }
}

pub const STRUCT_HAS_MEMBER: Builtin = Builtin::function(
    "check_struct_has_member",
    "Checks once whether a C or C++ type has a member.",
    |cx, arguments| {
        let [structure, member, headers, variable] = leading("check_struct_has_member", arguments)?;
        let extension = match &arguments[4..] {
            [] => "c",
            [keyword, language] if keyword == "LANGUAGE" => extension_of(language)?,
            other => return Err(unknown_arguments(other)),
        };
        let body = cat!("int main(void)\n{\n  (void)sizeof(((", structure, " *)0)->", member, ");\n  return 0;\n}");
        Check::test(variable)
            .build(cx, |cx| Ok(named_probe(cx, extension, &cat!(includes(headers.elements()), body), variable)))
    },
);
