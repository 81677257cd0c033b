//! Writes steps as a Ninja manifest. Each recipe is one rule, so a source's flags are stored once for its target.

use std::sync::Arc;

use model::text::Specials;
use model::{ByteSlice, Value, put};

use crate::graph::{Line, Piece, Recipe, Step};
use crate::session::Generator;

pub const FOOTER: &str = "default all\n";

/// The line that reads another manifest into this one.
pub fn include(file: &Value) -> Vec<u8> {
    let mut out = b"include".to_vec();
    write_paths(&mut out, "", std::slice::from_ref(file));
    put!(out, "\n");
    out
}

pub fn header(generator: &Generator) -> Vec<u8> {
    let mut out =
        b"# Written by rmake, and replaced each time that the project is configured.\nninja_required_version = 1.8\n"
            .to_vec();
    let pools = generator.model.properties.get("JOB_POOLS").unwrap_or(generator.top_variable("CMAKE_JOB_POOLS"));
    for pool in pools.elements() {
        match pool.split_once_str("=").filter(|(_, depth)| model::text::integer(depth).is_some()) {
            Some((name, depth)) => put!(out, "pool ", name, "\n  depth = ", depth, "\n"),
            None => generator.report(model::Diagnostic::bare_error(model::cat!(
                "Invalid pool defined by property 'JOB_POOLS': ",
                pool
            ))),
        }
    }
    out
}

/// The rules and edges for some steps. `label` keeps the names of the rules apart from those of other calls.
pub fn section(steps: &[Step], label: usize) -> Vec<u8> {
    let mut out = Vec::with_capacity(steps.len() * 256);
    let mut recipes = model::OrderedSet::default();
    if steps.iter().any(|step| step.dyndep.is_some()) {
        put!(out, "ninja_required_version = 1.10\n");
    }
    for step in steps {
        let rule = step.recipe.as_ref().map(|recipe| {
            let (number, is_new) = recipes.insert_full(Arc::as_ptr(recipe));
            let name = model::cat!("r", label, "_", number);
            if is_new {
                write_rule(&mut out, &name, recipe, step);
            }
            name
        });
        put!(out, "build");
        write_paths(&mut out, "", &step.outputs);
        write_paths(&mut out, " |", &step.side_outputs);
        put!(out, ": ", rule.unwrap_or(Value::constant("phony")));
        for (separator, paths) in [("", &step.inputs), (" |", &step.triggers), (" ||", &step.waits)] {
            write_paths(&mut out, separator, paths);
        }
        let is_named = |piece: Piece| step.recipe.iter().any(|recipe| recipe.command.0.contains(&piece));
        let related = step.related.as_ref().filter(|_| is_named(Piece::Related)).map(|file| model::shell::word(file));
        let folder = is_named(Piece::OutputFolder).then(|| model::shell::word(&step.output_folder()));
        for (name, value) in [("related", &related), ("folder", &folder), ("dyndep", &step.dyndep)] {
            if let Some(value) = value {
                put!(out, "\n  ", name, " = ");
                write_escaped(&mut out, value, false);
            }
        }
        out.push(b'\n');
    }
    out.push(b'\n');
    out
}

pub const DYNDEP_HEADER: &str = "ninja_dyndep_version = 1\n";

/// What a `dyndep` file holds for one step: the modules that it makes, and the files that it reads.
pub fn write_order(out: &mut Vec<u8>, output: &Value, made: &[Value], read: &[Value]) {
    write_paths(out, "build", std::slice::from_ref(output));
    write_paths(out, " |", made);
    put!(*out, ": dyndep");
    write_paths(out, " |", read);
    // A compiler leaves a module alone when its interface is the same.
    put!(*out, if made.is_empty() { "\n" } else { "\n  restat = 1\n" });
}

fn write_rule(out: &mut Vec<u8>, name: &Value, recipe: &Recipe, step: &Step) {
    put!(*out, "rule ", name, "\n");
    let mut setting = |name: &str, line: &Line| {
        put!(*out, "  ", name, " = ");
        for piece in &line.0 {
            match piece {
                Piece::Text(text) => write_escaped(out, text, false),
                Piece::Inputs => put!(*out, "${in}"),
                Piece::Outputs => put!(*out, "${out}"),
                Piece::OutputFolder => put!(*out, "${folder}"),
                Piece::Related => put!(*out, "${related}"),
                Piece::End => put!(*out, " || exit; "),
            }
        }
        out.push(b'\n');
    };
    setting("command", &recipe.command);
    if !recipe.description.is_empty() {
        setting("description", &recipe.description);
    }
    if let Some(depfile) = &recipe.depfile {
        setting("depfile", depfile);
        // Ninja removes a depfile once it is in its log, which must not happen to an output.
        if !recipe.keeps_depfile && !step.outputs.contains(&depfile.file(step)) {
            setting("deps", &Line::of("gcc"));
        }
    }
    if let Some((file, content)) = &recipe.response {
        setting("rspfile", file);
        setting("rspfile_content", content);
    }
    if let Some(pool) = &recipe.pool {
        setting("pool", &Line::of(pool));
    }
    for (name, _) in [("restat", recipe.may_keep_outputs), ("generator", recipe.regenerates)]
        .into_iter()
        .filter(|(_, is_set)| *is_set)
    {
        setting(name, &Line::of("1"));
    }
}

fn write_paths(out: &mut Vec<u8>, separator: &str, paths: &[Value]) {
    if !paths.is_empty() {
        put!(*out, separator);
    }
    for path in paths {
        out.push(b' ');
        write_escaped(out, path, true);
    }
}

// A manifest cannot hold a line break, so one becomes a space.
fn write_escaped(out: &mut Vec<u8>, text: &[u8], is_path: bool) {
    let specials = if is_path { &const { Specials::of(b"$\n\r :") } } else { &const { Specials::of(b"$\n\r") } };
    model::text::write_escaped(out, text, specials, |out, byte| {
        out.extend([b'$', if matches!(byte, b'\n' | b'\r') { b' ' } else { byte }])
    });
}
