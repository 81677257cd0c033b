//! Packages that are programs.

use interpreter::prelude::*;

use super::Row;
use super::version::Version::Output;
use crate::support::{found, search, words};

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    ("CVS", |p| p.program("cvs")),
    ("Git", |p| p.program("git").version(Output("@EXECUTABLE", "--version", "^git version ([^\n]+)"))
        .version_also("@VERSION_STRING").executable("Git::Git", "@EXECUTABLE")),
    ("Gnuplot", |p| p.program("gnuplot pgnuplot").set("GNUPLOT", "${@EXECUTABLE}")
        .version(Output("@EXECUTABLE", "--version", "^gnuplot ([0-9.]+( patchlevel [0-9]+)?)")).check(gnuplot_version)),
    ("Icotool", |p| p.program("icotool").version(Output("@EXECUTABLE", "--version", "^icotool \\([^)]*\\) ([0-9.]+)"))
        .version_also("@VERSION_STRING")),
    ("Java", |p| p.spelled_as_named().roots("JAVA_HOME").program_as("@JAVA_EXECUTABLE", "java")
        .program_as("@JAR_EXECUTABLE", "jar").program_as("@JAVAC_EXECUTABLE", "javac").program_as("@JAVAH_EXECUTABLE", "javah")
        .program_as("@JAVADOC_EXECUTABLE", "javadoc").program_as("@IDLJ_EXECUTABLE", "idlj")
        .program_as("@JARSIGNER_EXECUTABLE", "jarsigner").set("JAVA_RUNTIME", "${@JAVA_EXECUTABLE}")
        .set("JAVA_ARCHIVE", "${@JAR_EXECUTABLE}").set("JAVA_COMPILE", "${@JAVAC_EXECUTABLE}")
        .version(Output("@JAVA_EXECUTABLE", "-version", "version \"([0-9][0-9._]*)")).version_also("@VERSION_STRING")
        .check(java_version).check(java_components).requires("${_java_needs}").with_components()),
    ("LATEX", |p| p.run(latex_programs).requires("@COMPILER").with_components()),
    ("Patch", |p| p.spelled_as_named().program("patch").executable("Patch::patch", "@EXECUTABLE")),
    ("Perl", |p| p.program("perl").set("PERL", "${@EXECUTABLE}")
        .version(Output("@EXECUTABLE", "-V:version", "version='([^']+)'")).version_also("@VERSION_STRING")),
    ("UnixCommands", |p| p.program_as("BASH", "bash").program_as("CP", "cp").program_as("GZIP", "gzip")
        .program_as("MV", "mv").program_as("RM", "rm").program_as("TAR", "tar gtar").requires("BASH CP GZIP MV RM TAR")),
    ("Wget", |p| p.program("wget").set("WGET", "${@EXECUTABLE}")),
];

fn gnuplot_version(cx: &mut Context) -> Result {
    if let Some(stated) = cx.non_empty("Gnuplot_VERSION") {
        let version = Value::from(stated.replace(" patchlevel ", "."));
        ["Gnuplot_VERSION", "GNUPLOT_VERSION_STRING"].iter().for_each(|name| cx.set(name, &version));
    }
    Ok(())
}

/// Only an update after an underscore, as in `1.8.0_292`, counts as a fourth component.
fn java_version(cx: &mut Context) -> Result {
    let Some(stated) = cx.non_empty("Java_VERSION_STRING") else { return Ok(()) };
    let (release, update) = stated.split_once_str("_").unwrap_or((&stated, b""));
    let numbers: Vec<&[u8]> = release.split_str(".").chain([&b""[..]; 2]).take(3).chain([update]).collect();
    for (part, number) in ["MAJOR", "MINOR", "PATCH", "TWEAK"].iter().zip(&numbers) {
        cx.set(cat!("Java_VERSION_", part), *number);
    }
    cx.set("Java_VERSION", list::join_with(numbers.iter().filter(|number| !number.is_empty()), "."));
    Ok(())
}

fn java_components(cx: &mut Context) -> Result {
    let components = cx.elements("Java_FIND_COMPONENTS");
    let mut needed = if components.is_empty() { vec!["JAVA", "JAR", "JAVAC", "JAVADOC"] } else { Vec::new() };
    for component in components {
        let programs = match component.keyword() {
            "Runtime" => &["JAVA"][..],
            "Development" => &["JAVA", "JAR", "JAVAC", "JAVADOC"],
            "IdlJ" => &["IDLJ"],
            "JarSigner" => &["JARSIGNER"],
            _ => return Err(Error::message(cat!("Comp: ", component, " is not handled")).fatal()),
        };
        let present = programs.iter().all(|program| found(cx, cat!("Java_", program, "_EXECUTABLE")).is_some());
        cx.set(cat!("Java_", component, "_FOUND"), text::boolean(present));
        needed.extend(programs.iter().filter(|program| !needed.contains(program)).collect::<Vec<_>>());
    }
    cx.set("_java_needs", list::join(needed.iter().map(|program| cat!("Java_", program, "_EXECUTABLE"))));
    Ok(())
}

fn latex_programs(cx: &mut Context) -> Result {
    let compilers = "latex pdflatex xelatex lualatex bibtex biber makeindex xindy htlatex";
    for (role, programs) in [("_COMPILER", compilers), ("_CONVERTER", "dvips dvipdf ps2pdf pdftops latex2html")] {
        for program in programs.split(' ') {
            let aliases = match program {
                "dvipdf" => &["dvipdfm", "dvipdft"][..],
                "ps2pdf" => &["ps2pdf14"],
                _ => &[],
            };
            let name = program.to_uppercase();
            let present = search(cx, "find_program", cat!(name, role), words!["NAMES", aliases, program])?.is_some();
            if program != "latex" {
                cx.set(cat!("LATEX_", name, "_FOUND"), text::boolean(present));
            }
        }
    }
    Ok(())
}
