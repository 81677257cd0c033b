//! Rewrites depfiles that the build tool would misread: a custom command's, whose paths start from its own directory,
//! and any with characters that compilers leave unescaped.

use std::sync::Arc;

use interpreter::Host;
use model::depfile::prerequisites;
use model::{ByteSlice, Value, cat, path, put, shell};

use crate::BuildTool;
use crate::graph::{Line, Piece, Recipe, Step};
use crate::helpers::{Outcome, update};
use crate::session::Generator;
use crate::write::make;

impl BuildTool {
    /// Whether the tool misreads a prerequisite with this name, as a compiler writes it.
    fn misreads(self, file: &[u8]) -> bool {
        match self {
            BuildTool::Make => file.find_byteset(b":=;|[*?"),
            _ => file.find_byteset(b"\"'&?*<>^|;`"),
        }
        .is_some()
    }

    /// The same for the directories in a compiler's options.
    pub(crate) fn misreads_any(self, options: &Line) -> bool {
        options.0.iter().any(|piece| {
            matches!(piece, Piece::Text(text) if self.misreads(text) && shell::split(text).iter().any(|word| self.misreads(word)))
        })
    }
}

/// The link that stands for a file which Ninja cannot be told of in a depfile.
fn stand_in(file: &[u8]) -> Value {
    cat!("CMakeFiles/links/", crate::digest(file))
}

impl Generator<'_> {
    /// Has a command rewrite the depfile `from`, whose relative paths start from `base`, into one for the build tool.
    pub fn rewrite_depfile(&self, recipe: &mut Recipe, output: &Value, base: &Value, from: &Value) {
        let (to, place) = (self.local(cat!("CMakeFiles/d/", crate::digest(output), ".d")), self.working_dir());
        let files = [base, output, &path::absolute(from, base), &path::join(&place, &to), &place];
        recipe.command.then(self.tool().text("-E cmake_transform_depfile").words(files).word(self.build_tool.name()));
        recipe.depfile = Some(Line::of(to));
    }

    /// Has the depfile of a compiler or linker rewritten, if it may hold names that the build tool would misread.
    pub fn mend_depfile(&self, step: &mut Step) {
        let (tool, Some(recipe)) = (self.build_tool, &step.recipe) else { return };
        let Some(depfile) = &recipe.depfile else { return };
        // The rule's own target is written with no escapes at all.
        let is_odd_target = tool == BuildTool::Make && step.outputs[0].find_byteset(" #$%").is_some();
        let mut files = step.inputs.iter().chain(&step.outputs).chain([self.top()]);
        if recipe.searches_odd_folders || is_odd_target || files.any(|file| tool.misreads(file)) {
            let mut recipe = Recipe::clone(recipe);
            self.rewrite_depfile(&mut recipe, &step.outputs[0], &self.working_dir(), &depfile.file(step));
            step.recipe = Some(Arc::new(recipe));
        }
    }

    /// Steps that tell Ninja which of a command's outputs each link stands for.
    pub fn stand_in_steps(&self, command: &Step) -> Vec<Step> {
        let is_odd = |file: &&Value| self.build_tool != BuildTool::Make && self.build_tool.misreads(file);
        command.outputs.iter().filter(is_odd).map(|file| Step::alias(stand_in(file), vec![file.clone()])).collect()
    }
}

/// `-E cmake_transform_depfile <base> <output> <from> <to> [<top> <generator>]`. A missing depfile lists nothing.
pub fn transform_depfile(host: &dyn Host, words: &[Value]) -> Outcome {
    let [base, output, from, to, rest @ ..] = words else { return Err("Too few arguments.".into()) };
    let files = prerequisites(&host.read(from).unwrap_or_default()).into_iter().map(|file| path::absolute(&file, base));
    let content = match rest {
        [_, tool] if tool == BuildTool::Make.name() => make::depfile(output, files),
        [top, _] => depfile(output, files.map(|file| readable_name(host, file, top)).collect::<Outcome<Vec<_>>>()?),
        _ => depfile(output, files),
    };
    update(host, to, &content).map(drop)
}

/// A name for a file that Ninja can read in a depfile.
fn readable_name(host: &dyn Host, file: Value, top: &Value) -> Outcome<Value> {
    let short = path::within(&file, top).filter(|_| BuildTool::Ninja.misreads(&file)).unwrap_or(&file);
    if !BuildTool::Ninja.misreads(short) {
        return Ok(short.into());
    }
    let link = path::join(top, stand_in(short));
    match host.create_directories(path::parent(&link)).and_then(|()| host.symlink(&file, &link)) {
        Err(error) if error.kind() != std::io::ErrorKind::AlreadyExists => {
            Err(cat!("Cannot create ", link, ": ", error.to_string()))
        }
        _ => Ok(stand_in(short)),
    }
}

/// The rule that makes `output` depend on `files`, as a compiler writes it.
pub fn depfile(output: &[u8], files: impl IntoIterator<Item = Value>) -> Vec<u8> {
    let escaped = |file: &[u8]| Value::from(file.replace("$", "$$").replace(" ", "\\ ").replace("#", "\\#"));
    let mut out = escaped(output).to_vec();
    put!(out, ":");
    files.into_iter().for_each(|file| put!(out, " \\\n  ", escaped(&file)));
    put!(out, "\n");
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escaped_names_survive_reading_and_writing() {
        let files = prerequisites(b"out.txt other: a\\ b.h \\\r\n ../c$$.h /d.h\n/d.h:\n");
        let expected = "sub/out.txt: \\\n  a\\ b.h \\\n  ../c$$.h \\\n  /d.h\n";
        assert_eq!(depfile(b"sub/out.txt", files.into_iter().map(Value::from)), expected.as_bytes());
    }
}
