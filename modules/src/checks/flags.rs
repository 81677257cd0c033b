//! Checks whether a compiler or a linker takes a flag without a word.

use builtins::languages::probe::Probe;
use interpreter::prelude::*;

use super::check::Check;
use super::sources::{complains, extension, named_probe};

/// How the supported compilers say that they ignore an option, while they still succeed.
const COMPLAINTS: &[&str] = &[
    "[Uu]nrecogni[sz]ed [^\n]*option",
    "unknown [^\n]*option",
    "[Uu]nknown (option|switch|argument ignored)",
    "switch [^\n]* is no longer supported",
    "(optimization flag |option)[^\n]*not supported",
    "invalid argument [^\n]*option",
    "ignoring option [^\n]*argument (required|is of wrong type)",
    "[Ww]arning: [Oo]ption",
];

const UNUSED: &str = "argument unused during compilation: ";

/// What each language adds: the name by which GCC says that an option is for another, and one more pattern.
const FOR_LANGUAGE: &[(&str, &str, &str)] = &[
    ("C", "C", "-Werror=[^\n]* argument [^\n]* is not valid for C"),
    ("CXX", "C\\+\\+", "-Werror=[^\n]* argument [^\n]* is not valid for C\\+\\+"),
    ("CUDA", "C\\+\\+", UNUSED),
    ("HIP", "C\\+\\+", UNUSED),
    ("Fortran", "Fortran", UNUSED),
];

/// Builds an empty program as `change` leaves it. Returns the output of a build that fails or complains.
pub fn check_quietly_builds(
    cx: &mut Context,
    command: &str,
    language: &Value,
    variable: &Value,
    change: impl FnOnce(&mut Probe),
) -> Result<Value> {
    if cx.get(variable).is_some() {
        return Ok(Value::EMPTY);
    }
    let code = if language == "Fortran" { "program test\nend program" } else { "int main(void) { return 0; }" };
    let mut probe = named_probe(cx, extension(cx, command, language)?, code.as_bytes(), variable);
    change(&mut probe);
    let own = FOR_LANGUAGE.iter().filter(|(name, ..)| language == name).flat_map(|(_, spelling, other)| {
        [cat!("command[ -]line option [^\n]* is valid for [^\n]* but not for ", spelling), Value::constant(other)]
    });
    let mut problem = Value::EMPTY;
    Check::test(variable).decide(cx, |cx| {
        let built = probe.plan(cx)?.in_english().build(cx)?;
        built.record(cx, variable);
        if !built.succeeded
            || complains(cx, &built.log, own.chain(COMPLAINTS.iter().map(|text| Value::constant(text))))?
        {
            problem = built.log.clone();
        }
        Ok(problem.is_empty())
    })?;
    Ok(problem)
}

/// Checks once whether a language's compiler takes flags.
#[derive(Arguments)]
pub struct CompilerFlag {
    #[positional]
    language: Value,
    #[positional]
    flags: Value,
    #[positional]
    variable: Value,
    output_variable: Option<Value>,
    #[unparsed]
    _ignored: Vec<Value>,
}

impl Command for CompilerFlag {
    fn run(self, cx: &mut Context) -> Result {
        let problem = check_quietly_builds(cx, "check_compiler_flag", &self.language, &self.variable, |probe| {
            probe.definitions.splice(1.., self.flags.elements());
        })?;
        self.output_variable.iter().for_each(|name| cx.set(name, &problem));
        Ok(())
    }
}

/// Checks once whether a language's linker takes flags.
#[derive(Arguments)]
pub struct LinkerFlag {
    #[positional]
    language: Value,
    #[positional]
    flags: Value,
    #[positional]
    variable: Value,
    output_variable: Option<Value>,
    #[unparsed]
    _ignored: Vec<Value>,
}

impl Command for LinkerFlag {
    fn run(self, cx: &mut Context) -> Result {
        let problem = check_quietly_builds(cx, "check_linker_flag", &self.language, &self.variable, |probe| {
            probe.link_options = self.flags.elements().collect();
        })?;
        self.output_variable.iter().for_each(|name| cx.set(name, &problem));
        Ok(())
    }
}

/// Sets a variable to the `FAIL_REGEX` arguments that recognise an ignored option.
#[derive(Arguments)]
pub struct CommonPatterns {
    #[positional]
    variable: Value,
}

impl Command for CommonPatterns {
    fn run(self, cx: &mut Context) -> Result {
        cx.set(self.variable, list::join(COMPLAINTS.iter().flat_map(|pattern| ["FAIL_REGEX", pattern])));
        Ok(())
    }
}
