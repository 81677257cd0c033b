//! The characters that a build cannot have in its paths.

use model::text::Specials;
use model::{ByteSlice, Diagnostic, Value};

use crate::BuildTool;
use crate::graph::Step;
use crate::session::Generator;

/// What the path of a source or build directory must not hold, with the reason.
const NOT_IN_DIRECTORIES: [(&[&str], &str); 7] = [
    (&[";"], "which separates the elements of a list"),
    (&["\\", "${", "$ENV{", "$CACHE{"], "which is evaluated wherever a macro or a script gets the path"),
    (&["<", ">"], "which is part of a generator expression"),
    (&["\""], "which no #include line can hold"),
    (&["$("], "which starts a variable of the build tool"),
    (&["|"], CANNOT_BE_WRITTEN),
    (&["\n", "\r", "\t"], CANNOT_BE_WRITTEN),
];

const CANNOT_BE_WRITTEN: &str = "which the build tool cannot read in a path";

fn refusal(what: &str, path: &[u8], part: &str, reason: &str) -> Value {
    let part = match part {
        "\n" | "\r" => "a line break".into(),
        "\t" => "a tab".into(),
        _ => format!("'{part}'"),
    };
    format!("The {what}\n  {}\ncontains {part}, {reason}.", path.as_bstr()).into()
}

/// Refuses a source or build directory in which no project can be built.
pub fn check_directory(path: &[u8]) -> Result<(), Value> {
    let count = |bracket: &str| path.find_iter(bracket).count();
    let unpaired = [("[", "]"), ("]", "[")].into_iter().filter(|(one, other)| count(one) > count(other));
    let unpaired = unpaired.map(|(bracket, _)| (bracket, "which without its partner joins the elements of a list"));
    let listed = NOT_IN_DIRECTORIES.iter().flat_map(|(parts, reason)| parts.iter().map(|part| (*part, *reason)));
    match listed.filter(|(part, _)| path.contains_str(part)).chain(unpaired).next() {
        Some((part, reason)) => Err(refusal("directory", path, part, reason)),
        None => Ok(()),
    }
}

impl Generator<'_> {
    /// Refuses the files of a step that the manifest cannot name.
    pub fn check_files(&self, step: &Step) {
        let is_make = self.build_tool == BuildTool::Make;
        let odd = if is_make { &const { Specials::of(b"|\n\r\t\\;") } } else { &const { Specials::of(b"|\n\r\t") } };
        for file in step.outputs.iter().chain(&step.inputs).chain(&step.triggers) {
            // To make, `name(member)` is a member of an archive.
            let is_member = || is_make && file.ends_with(b")") && file.contains(&b'(');
            // It also loses the escape of a percent sign when it matches a wildcard.
            let percent = || is_make.then(|| file.find_byte(b'%').filter(|_| file.find_byteset("[*?").is_some()))?;
            if let Some(at) = odd.first_in(file).or_else(|| is_member().then(|| file.len() - 1)).or_else(percent) {
                let part = char::from(file[at]).to_string();
                self.report(Diagnostic::bare_error(refusal("path", file, &part, CANNOT_BE_WRITTEN)));
            }
        }
    }
}
