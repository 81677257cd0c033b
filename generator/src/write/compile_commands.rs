//! Writes `compile_commands.json`.

use model::text::Specials;
use model::{ByteSlice, path, put};

use crate::graph::Step;

/// The entries for some steps, each after a comma.
pub fn section(steps: &[Step], top: &[u8]) -> Vec<u8> {
    let mut out = Vec::new();
    for (step, command) in steps.iter().filter_map(|step| Some((step, step.recipe.as_ref()?.listed.as_ref()?))) {
        // CMake leaves Ninja's doubling of a quoted dollar in this file, and its readers expect that.
        let (command, output) = (command.fill(step), path::absolute(&step.outputs[0], top));
        let command = if command.find_byte(b'$').is_some() { command.replace("\\$", "\\$$").into() } else { command };
        out.reserve(command.len() + 512);
        for (lead, text) in [
            (",\n{\n  \"directory", top),
            (",\n  \"command", &command),
            (",\n  \"file", step.related.as_ref().unwrap_or(&step.inputs[0])),
            (",\n  \"output", &output),
        ] {
            put!(out, lead, "\": ");
            write_string(&mut out, text);
        }
        put!(out, "\n}");
    }
    out
}

/// The whole file, unless no target asks for it.
pub fn file<'a>(sections: impl Iterator<Item = &'a [u8]>) -> Option<Vec<u8>> {
    let mut out: Vec<u8> = sections.collect::<Vec<_>>().concat();
    *out.first_mut()? = b'[';
    put!(out, "\n]\n");
    Some(out)
}

// Paths need not be UTF-8, so a JSON library, which takes only text, cannot write them.
fn write_string(out: &mut Vec<u8>, text: &[u8]) {
    out.push(b'"');
    model::text::write_escaped(out, text, &const { Specials::of(b"\"\\").and_controls() }, |out, byte| match byte {
        b'"' | b'\\' => out.extend([b'\\', byte]),
        control => put!(*out, format!("\\u{control:04x}")),
    });
    out.push(b'"');
}
