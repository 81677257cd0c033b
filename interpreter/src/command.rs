//! The commands that a script can call.

use std::rc::Rc;

use model::{Symbol, Symbols, Value};

use crate::arguments::{Arguments, Slot};
use crate::call::Definition;
use crate::macros::MacroFrame;
use crate::program::Program;
use crate::template::Template;
use crate::{Context, Result};

/// A command that is declared as a struct with `#[derive(Arguments)]`.
pub trait Command: Arguments {
    fn run(self, cx: &mut Context) -> Result;
}

/// A command written in Rust.
#[derive(Clone, Copy)]
pub struct Builtin {
    /// In lower case.
    pub name: &'static str,
    pub help: &'static str,
    pub slots: &'static [Slot],
    /// Its sub-commands, and any keywords that are not among the slots.
    pub(crate) words: fn() -> Vec<&'static str>,
    /// Whether `-P` scripts may call it.
    pub scriptable: bool,
    pub(crate) run: fn(&mut Context, &[Value]) -> Result,
    pub(crate) shortcut: Option<Shortcut>,
}

/// Runs a call straight from its unexpanded arguments, or returns `None` before it has had any effect.
pub type Shortcut = fn(&mut Context, Invocation) -> Option<Result>;

impl Builtin {
    pub const fn of<C: Command>(name: &'static str) -> Builtin {
        Builtin::declared::<C>(name, |cx, arguments| C::parse(arguments)?.run(cx))
    }

    /// For a command that needs its arguments as they were given, beside what the declaration `A` makes of them.
    pub const fn declared<A: Arguments>(name: &'static str, run: fn(&mut Context, &[Value]) -> Result) -> Builtin {
        Builtin { slots: A::SLOTS, ..Builtin::function(name, A::HELP, run) }
    }

    /// For a command with sub-commands, or with nothing but positional arguments.
    pub const fn function(
        name: &'static str,
        help: &'static str,
        run: fn(&mut Context, &[Value]) -> Result,
    ) -> Builtin {
        Builtin { name, help, slots: &[], words: Vec::new, scriptable: true, run, shortcut: None }
    }

    /// Runs the command whatever has its name now, and leaves it to the caller to report a failure.
    pub fn run(&self, cx: &mut Context, arguments: &[Value]) -> Result {
        (self.run)(cx, arguments)
    }

    pub const fn with_words(self, words: fn() -> Vec<&'static str>) -> Builtin {
        Builtin { words, ..self }
    }

    /// The sub-commands and keywords, for help and for completion.
    pub fn keywords(&self) -> Vec<&'static str> {
        let declared = self.slots.iter().flat_map(|slot| if let Slot::Keywords(names) = slot { *names } else { &[] });
        (self.words)().into_iter().chain(declared.copied()).collect()
    }

    pub const fn project_only(self) -> Builtin {
        Builtin { scriptable: false, ..self }
    }

    /// Adds a fast path for the common shapes of a hot command.
    pub const fn with_shortcut(self, shortcut: Shortcut) -> Builtin {
        Builtin { shortcut: Some(shortcut), ..self }
    }
}

/// One call in a file, with its arguments not yet expanded.
#[derive(Clone, Copy)]
pub struct Invocation<'a> {
    pub arguments: &'a [Template],
    pub(crate) program: &'a Program,
    pub(crate) index: usize,
    pub(crate) within: Option<&'a MacroFrame<'a>>,
}

impl Invocation<'_> {
    /// Whether a reference to this name means a macro's argument here, rather than a variable.
    pub fn is_macro_argument(&self, name: Symbol) -> bool {
        self.within.is_some_and(|frame| frame.get(name).is_some())
    }
}

#[derive(Clone)]
pub(crate) enum Callable {
    Builtin(&'static Builtin),
    Defined(Rc<Definition>),
}

/// Commands by their lower-case names.
#[derive(Default)]
pub(crate) struct Commands {
    pub names: Symbols,
    table: Vec<Option<Callable>>,
}

impl Commands {
    pub fn intern(&mut self, name: &[u8]) -> Symbol {
        if name.iter().any(u8::is_ascii_uppercase) {
            self.names.intern(&name.to_ascii_lowercase())
        } else {
            self.names.intern(name)
        }
    }

    #[inline]
    pub fn get(&self, name: Symbol) -> Option<&Callable> {
        self.table.get(name.index())?.as_ref()
    }

    /// Defines a command. The one that had the name stays available with an underscore before it.
    pub fn define(&mut self, name: &[u8], callable: Callable) {
        if let Some(previous) = self.replace(name, callable) {
            self.replace(&[b"_", name].concat(), previous);
        }
    }

    fn replace(&mut self, name: &[u8], callable: Callable) -> Option<Callable> {
        let index = self.intern(name).index();
        if index >= self.table.len() {
            self.table.resize(index + 1, None);
        }
        self.table[index].replace(callable)
    }
}

impl Context {
    /// Makes commands available, as `function()` would.
    pub fn define(&mut self, builtins: &'static [Builtin]) {
        for builtin in builtins {
            self.commands.define(builtin.name.as_bytes(), Callable::Builtin(builtin));
        }
    }

    pub fn has_command(&self, name: &[u8]) -> bool {
        let name = name.to_ascii_lowercase();
        crate::program::is_flow_control(&name)
            || self.commands.names.find(&name).is_some_and(|name| self.commands.get(name).is_some())
    }

    /// Whether `macro()` defined the command.
    pub fn is_macro(&self, name: &[u8]) -> bool {
        let callable = self.commands.names.find(&name.to_ascii_lowercase()).and_then(|name| self.commands.get(name));
        matches!(callable, Some(Callable::Defined(definition)) if definition.is_macro)
    }

    /// Whether `function()` defined the command.
    pub fn is_function(&self, name: &[u8]) -> bool {
        let callable = self.commands.names.find(&name.to_ascii_lowercase()).and_then(|name| self.commands.get(name));
        matches!(callable, Some(Callable::Defined(definition)) if !definition.is_macro)
    }

    /// The commands that are written in Rust.
    pub fn builtins(&self) -> impl Iterator<Item = &'static Builtin> {
        self.commands.table.iter().flatten().filter_map(|callable| match callable {
            Callable::Builtin(builtin) => Some(*builtin),
            Callable::Defined(_) => None,
        })
    }

    /// The functions and macros, with those that others have replaced.
    pub fn defined_commands(&self) -> Vec<crate::Defined> {
        let describe = |callable: &Callable| match callable {
            Callable::Defined(definition) => Some(definition.describe()),
            Callable::Builtin(_) => None,
        };
        self.commands.table.iter().flatten().filter_map(describe).collect()
    }

    /// The lower-case names of all commands, sorted.
    pub fn command_names(&self) -> Vec<Value> {
        let mut names: Vec<Value> = self.commands.names.iter().map(|(_, name)| name.clone()).collect();
        names.retain(|name| self.has_command(name));
        names.sort();
        names
    }
}
