//! Watching an evaluation from outside, for editors and debuggers.

use model::{Diagnostic, Location, Symbol, Value};

use crate::{Access, Context, Invocation};

/// While a method runs, the context has no observer.
pub trait Observer {
    /// A command is about to run. Those that open and close blocks count too.
    fn before(&mut self, cx: &mut Context, call: Invocation);
    /// Told of reads and writes while [`Context::shows_reads`] is set.
    fn accessed(&mut self, _cx: &mut Context, _name: Symbol, _access: Access) {}
    /// A variable of the enclosing scope is set or unset.
    fn assigned_above(&mut self, _cx: &mut Context, _name: Symbol, _value: Option<&Value>) {}
    fn reported(&mut self, _cx: &mut Context, _diagnostic: &Diagnostic) {}
}

impl Context {
    pub fn observe(&mut self, observer: Box<dyn Observer>) {
        self.observer = Some(observer);
        self.with_tracer(|_| ());
    }

    #[inline]
    pub(crate) fn tell_observer(&mut self, tell: impl FnOnce(&mut dyn Observer, &mut Context)) {
        if let Some(mut observer) = self.observer.take() {
            tell(&mut *observer, self);
            self.observer = Some(observer);
        }
    }
}

impl Invocation<'_> {
    pub fn file(&self) -> &Value {
        &self.program.file
    }

    /// As it is written.
    pub fn name(&self) -> &[u8] {
        self.program.name(self.index)
    }

    /// The first and the last line of the command.
    pub fn lines(&self) -> (u32, u32) {
        let first = self.program.tree.commands[self.index].line;
        (first, self.program.arguments(self.index).last().map_or(first, |argument| argument.line))
    }
}

/// A function or a macro that a script has defined.
#[derive(Clone, Debug)]
pub struct Defined {
    pub name: Value,
    pub parameters: Vec<Value>,
    pub is_macro: bool,
    pub place: Location,
}
