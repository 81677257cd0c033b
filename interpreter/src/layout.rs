//! How CMake lays a diagnostic out.

use model::{Backtrace, ByteSlice, Category, Diagnostic, Location, Severity, Value, cat, path, put};

/// A diagnostic as CMake lays it out. Files under `top` are named relative to it.
pub fn render(diagnostic: &Diagnostic, top: &[u8]) -> Vec<u8> {
    let mut out = Vec::new();
    let severity = ["Error", "Warning", "Debug Log"][diagnostic.severity as usize];
    put!(out, "CMake ", severity);
    if let Some(category) = diagnostic.category {
        put!(out, " (", category.name(), ")");
    }
    let Some(origin) = &diagnostic.origin else {
        put!(out, ": ", diagnostic.text, "\n");
        return out;
    };
    if let Some(location) = origin.top() {
        put!(out, if location.line == 0 { " in " } else { " at " }, place(location, top));
    }
    put!(out, ":\n");
    write_text(&mut out, &diagnostic.text);
    write_call_stack(&mut out, origin, top);
    if let Some(category) = diagnostic.category.filter(|&kind| kind.parent().unwrap_or(kind) == Category::Author) {
        let (noun, option) =
            if diagnostic.severity == Severity::Error { ("error", "-Wno-error=") } else { ("warning", "-Wno-") };
        let own = if category == Category::Author { String::new() } else { format!(" or {option}{}", category.name()) };
        let advice = format!("This {noun} is for project developers.  Use {option}author{own} to suppress it.");
        write_paragraph(&mut out, advice.as_bytes(), "");
    }
    put!(out, "\n\n");
    out
}

/// The last newline stays outside the color, as in CMake.
pub(crate) fn colored(rendered: &[u8], severity: Severity) -> Vec<u8> {
    let color = ["\x1b[31m", "\x1b[33m", "\x1b[0m"][severity as usize];
    cat!(color, rendered.strip_suffix(b"\n").unwrap_or(rendered), "\x1b[0m\n").to_vec()
}

fn place(location: &Location, top: &[u8]) -> Value {
    let file = path::within(&location.file, top).unwrap_or(&location.file);
    match (location.line, location.command.is_empty()) {
        (0, _) => file.into(),
        (Location::DEFERRED, _) => cat!(file, ":DEFERRED"),
        (line, true) => cat!(file, ":", line),
        (line, false) => cat!(file, ":", line, " (", location.command, ")"),
    }
}

fn write_call_stack(out: &mut Vec<u8>, origin: &Backtrace, top: &[u8]) {
    for (position, caller) in origin
        .locations()
        .skip(1)
        .filter(|caller| {
            caller.line == Location::DEFERRED || !caller.command.is_empty() || caller.file.ends_with(b".cps")
        })
        .enumerate()
    {
        if position == 0 {
            put!(*out, "Call Stack (most recent call first):\n");
        }
        put!(*out, "  ", place(caller, top), "\n");
    }
}

/// Lines that start with a space stay as they are; any other line is a paragraph.
fn write_text(out: &mut Vec<u8>, text: &[u8]) {
    let mut lines = text.lines_with_terminator().peekable();
    while let Some(line) = lines.next() {
        if line[0] == b' ' {
            put!(*out, "  ", line);
            if lines.peek().is_some_and(|next| next[0] == b' ') {
                continue;
            }
        } else {
            write_paragraph(out, line.strip_suffix(b"\n").unwrap_or(line), "  ");
            if line.ends_with(b"\n") {
                out.push(b'\n');
            }
        }
        out.push(b'\n');
    }
}

fn write_paragraph(out: &mut Vec<u8>, text: &[u8], indent: &str) {
    const WIDTH: usize = 77;
    let (mut column, mut gap) = (0, "");
    for word in text.split(|&byte| byte == b' ').filter(|word| !word.is_empty()) {
        if column > 0 && column + gap.len() + word.len() <= WIDTH {
            put!(*out, gap);
            column += gap.len();
        } else {
            put!(
                *out,
                if column > 0 { "" } else { indent },
                if column > 0 || indent.len() + word.len() > WIDTH { "\n" } else { "" }
            );
            if out.ends_with(b"\n") {
                put!(*out, indent);
            }
            column = indent.len();
        }
        put!(*out, word);
        column += word.len();
        gap = if word.ends_with(b".") { "  " } else { " " };
    }
}
