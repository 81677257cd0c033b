//! Reporting diagnostics, and their layout.

use model::secrets::without_passwords;
use model::{Backtrace, ByteSlice, Category, Diagnostic, Location, Severity, Value, cat, path, put, text};

use crate::host::Stream;
use crate::{Context, Error, Flow, Mode, names};

/// What a category of warning does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Action {
    Ignore,
    Warn,
    SendError,
    FatalError,
}

impl Action {
    const ALL: [Action; 4] = [Action::Ignore, Action::Warn, Action::SendError, Action::FatalError];

    pub fn name(self) -> &'static str {
        ["IGNORE", "WARN", "SEND_ERROR", "FATAL_ERROR"][self as usize]
    }

    pub fn parse(name: &[u8]) -> Option<Action> {
        Action::ALL.into_iter().find(|action| action.name().as_bytes() == name)
    }

    pub(crate) fn default_for(category: Category) -> Action {
        match category {
            Category::InstallAbsoluteDestination | Category::Uninitialized => Action::Ignore,
            _ => Action::Warn,
        }
    }
}

impl Context {
    /// What a category of warning does here.
    pub fn action(&self, category: Category) -> Action {
        if category != Category::Deprecated || self.policies().is_new(218) {
            return self.actions()[category as usize];
        }
        match self.get_symbol(names::WARN_DEPRECATED) {
            _ if self.is_on("CMAKE_ERROR_DEPRECATED") => Action::FatalError,
            Some(warns) if !text::is_on(warns) => Action::Ignore,
            _ => Action::Warn,
        }
    }

    pub fn is_error(&self, category: Category) -> bool {
        self.action(category) >= Action::SendError
    }

    /// Prints a diagnostic, unless its category is off. An error fails the run, and evaluation goes on.
    pub fn report(&mut self, mut diagnostic: Diagnostic) {
        match diagnostic.category.map(|category| self.action(category)) {
            Some(Action::Ignore) => return,
            Some(Action::SendError) => diagnostic.severity = Severity::Error,
            Some(Action::FatalError) => (diagnostic.severity, self.flow) = (Severity::Error, Flow::Stop),
            Some(Action::Warn) | None => {}
        }
        if diagnostic.severity == Severity::Error {
            self.failed = true;
            diagnostic.text.push(self.pasted_cause(&diagnostic).unwrap_or_default());
        }
        // The files of a nested project keep their full paths.
        let top = if self.outer_depth == 0 { &self.model.root().source_dir } else { Value::empty() };
        let speaker = diagnostic.origin.as_ref().and_then(|origin| origin.top());
        // What a project says itself is its own to word.
        if !speaker.is_some_and(|call| call.command.eq_ignore_ascii_case(b"message")) {
            diagnostic.text = without_passwords(&diagnostic.text);
        }
        let mut rendered = render(&diagnostic, top);
        if self.host.is_terminal() {
            rendered = self.annotated(&diagnostic, &rendered);
        }
        if diagnostic.origin.is_some() && self.host.shows_color(Stream::Error) {
            rendered = colored(&rendered, diagnostic.severity);
        }
        self.host.report(&diagnostic, &rendered);
        self.tell_observer(|observer, cx| observer.reported(cx, &diagnostic));
        self.reported.push(diagnostic);
    }

    /// Reports an error at the current command, which goes on.
    pub fn error(&mut self, text: impl Into<Value>) {
        let origin = self.backtrace();
        self.report(Diagnostic::error(&origin, text));
    }

    pub fn warn(&mut self, text: impl Into<Value>) {
        let origin = self.backtrace();
        self.report(Diagnostic::warning(&origin, text));
    }

    pub fn warn_about(&mut self, category: Category, text: impl Into<Value>) {
        let origin = self.backtrace();
        self.report(Diagnostic::in_category(category, &origin, text));
    }

    /// Prints `-- text` on standard output, as the tool's own progress. Modules call `message()` instead.
    pub fn status(&self, text: impl AsRef<[u8]>) {
        self.host.print(Stream::Output, &cat!("-- ", text.as_ref(), "\n"));
    }

    /// Reports the failure of the command called `name`.
    #[cold]
    pub(crate) fn fail(&mut self, name: &[u8], error: Error) {
        let mut fatal = self.mode == Mode::Script;
        if let Some(failure) = error.0 {
            fatal |= failure.fatal;
            if failure.is_beyond_limit {
                self.recoveries = 0;
            }
            self.error(if failure.after_name { cat!(name, " ", failure.text) } else { failure.text });
        }
        if fatal {
            self.flow = Flow::Stop;
        }
    }
}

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
fn colored(rendered: &[u8], severity: Severity) -> Vec<u8> {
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
