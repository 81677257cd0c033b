//! Reporting diagnostics.

use model::secrets::without_passwords;
use model::{Category, Diagnostic, Severity, Value, cat, text};

use crate::host::Stream;
use crate::layout::colored;
use crate::{Context, Error, Flow, Mode, names, render};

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
