//! The state of one evaluation.

use std::any::{Any, TypeId};
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use model::{Category, Directory, DirectoryId, Model, OrderedMap, Policies, Symbol, Value, path};
use pattern::{Pattern, Patterns};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::call_stack::Frame;
use crate::command::Commands;
use crate::policy_stack::{Actions, Stack};
use crate::program::Program;
use crate::scopes::Scopes;
use crate::{Access, Action, Deferred, Error, Flow, Host, Tracer, names};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// `-P`: no project commands, and the first error stops.
    Script,
    /// `-C`: no project commands either, and errors count as in a project.
    Preload,
    Project,
}

/// Is told of an access, with the value that the variable then has.
type Watcher = fn(&mut Context, Symbol, Access, Option<&Value>);

pub struct Context {
    pub model: Model,
    pub host: Arc<dyn Host>,
    pub mode: Mode,
    /// The directory that is being configured. A script has one too.
    pub directory_id: DirectoryId,
    /// The environment as scripts have changed it. Child processes get this one.
    pub environment: OrderedMap<Value, Value>,
    pub patterns: Patterns,
    /// Called at every access of a variable in `watched`.
    pub watcher: Option<Watcher>,
    pub watched: FxHashSet<Symbol>,
    /// Whether uninitialized variables are also reported in files outside the project.
    pub checks_system_files: bool,
    /// Every diagnostic that has been shown.
    pub reported: Vec<model::Diagnostic>,
    /// Where evaluation goes after the current command.
    pub flow: Flow,
    /// Whether an error has been reported.
    pub failed: bool,
    /// The status that a script has asked to end with.
    pub exit_code: Option<i32>,
    /// The [`Context::depth`] of the command that started this evaluation.
    pub outer_depth: usize,
    /// Another thread sets this to end the evaluation, at its next call or round of a loop.
    pub is_cancelled: Arc<AtomicBool>,
    pub(crate) observer: Option<Box<dyn crate::Observer>>,
    /// Whether the observer is told of reads too.
    pub shows_reads: bool,
    /// How often evaluation may still go on after a command that would stop it, so that an editor sees the rest.
    pub recoveries: usize,
    pub stopwatch: Option<Box<crate::Stopwatch>>,
    /// The calls that wait in each directory that is being configured.
    pub(crate) deferred: Vec<(DirectoryId, VecDeque<Deferred>)>,
    pub(crate) is_deferring: bool,
    /// What is held under a name until the frames are fewer than the number.
    pub(crate) held: Vec<(usize, Value, Box<dyn Any>)>,
    pub(crate) scopes: Scopes,
    pub(crate) policy_stack: Stack<Policies>,
    pub(crate) action_stack: Stack<Actions>,
    pub(crate) tracer: Tracer,
    /// Whether commands are traced or profiled.
    pub(crate) is_observed: bool,
    /// Variables that were unset on purpose, while uninitialized ones are reported.
    pub(crate) cleared: FxHashSet<Symbol>,
    pub(crate) commands: Commands,
    pub(crate) frames: Vec<Frame>,
    pub(crate) programs: FxHashMap<Value, Rc<Program>>,
    /// The loops that `break()` could leave.
    pub(crate) loop_depth: u32,
    /// The variables of a `return(PROPAGATE)` on its way out.
    pub(crate) propagated: Vec<Symbol>,
    pub(crate) spare_arguments: Vec<Vec<Value>>,
    pub(crate) spare_text: Vec<u8>,
    /// `ARGV10` and those after it.
    pub(crate) argument_symbols: Vec<Symbol>,
    states: Vec<(TypeId, Box<dyn Any>)>,
}

impl Context {
    /// A context that knows only control flow, in a root directory with these full paths.
    pub fn new(host: Arc<dyn Host>, mode: Mode, source_dir: Value, binary_dir: Value) -> Context {
        let mut model = Model { symbols: names::symbols(), ..Model::default() };
        let directory_id = model.add_directory(Directory { source_dir, binary_dir, ..Directory::default() });
        Context {
            model,
            mode,
            directory_id,
            environment: host.environment().into_iter().collect(),
            host,
            patterns: Patterns::default(),
            watcher: None,
            watched: FxHashSet::default(),
            checks_system_files: false,
            action_stack: Stack::new(Category::ALL.map(Action::default_for)),
            tracer: Tracer::default(),
            is_observed: false,
            cleared: FxHashSet::default(),
            reported: Vec::new(),
            flow: Flow::Next,
            failed: false,
            exit_code: None,
            outer_depth: 0,
            is_cancelled: Arc::default(),
            stopwatch: None,
            observer: None,
            shows_reads: false,
            recoveries: 0,
            deferred: Vec::new(),
            is_deferring: false,
            held: Vec::new(),
            scopes: Scopes::default(),
            policy_stack: Stack::new(Policies::default()),
            commands: Commands::default(),
            frames: Vec::new(),
            programs: FxHashMap::default(),
            loop_depth: 0,
            propagated: Vec::new(),
            spare_arguments: Vec::new(),
            spare_text: Vec::new(),
            argument_symbols: Vec::new(),
            states: Vec::new(),
        }
    }

    pub fn directory(&self) -> &Directory {
        &self.model[self.directory_id]
    }

    pub fn directory_mut(&mut self) -> &mut Directory {
        &mut self.model[self.directory_id]
    }

    /// The full path, taking a relative one from the current source directory.
    pub fn source_path(&self, path: &[u8]) -> Value {
        path::absolute(path, &self.directory().source_dir)
    }

    /// The full path, taking a relative one from the current binary directory.
    pub fn binary_path(&self, path: &[u8]) -> Value {
        path::absolute(path, &self.directory().binary_dir)
    }

    /// A compiled regular expression. Why one does not compile goes to standard output, as in CMake.
    #[inline]
    pub fn pattern(&mut self, source: &[u8]) -> Option<Arc<Pattern>> {
        let report = |error| self.host.print(crate::host::Stream::Output, format!("{error}\n").as_bytes());
        self.patterns.get(source).map_err(report).ok()
    }

    /// Makes a value in a buffer that is used again.
    #[inline]
    pub fn build(&mut self, write: impl FnOnce(&mut Vec<u8>)) -> Value {
        write(&mut self.spare_text);
        let value = Value::new(&self.spare_text);
        self.spare_text.clear();
        value
    }

    /// Like [`model::list::join_values`], with no allocation but the result's.
    #[inline]
    pub fn join(&mut self, values: &[Value]) -> Value {
        match values {
            [] => Value::EMPTY,
            [only] => only.clone(),
            [first, rest @ ..] => self.build(|out| {
                first.append_to(out);
                for value in rest {
                    out.push(b';');
                    value.append_to(out);
                }
            }),
        }
    }

    /// Stops all evaluation, to end with this status.
    pub fn exit(&mut self, code: i32) -> Error {
        (self.exit_code, self.flow) = (Some(code), Flow::Stop);
        Error::REPORTED
    }

    /// What a family of commands keeps between calls: one value for each type.
    #[expect(clippy::expect_used, reason = "no input chooses a type")]
    pub fn state<T: Default + 'static>(&mut self) -> &mut T {
        let index = self.states.iter().position(|(kind, _)| *kind == TypeId::of::<T>()).unwrap_or_else(|| {
            self.states.push((TypeId::of::<T>(), Box::<T>::default()));
            self.states.len() - 1
        });
        self.states[index].1.downcast_mut().expect("a state is stored under its own type")
    }
}
