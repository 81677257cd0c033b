//! The running commands: their depth, their backtrace, and what is held while they run.

use std::ops::Range;
use std::rc::Rc;

use model::{Backtrace, Location, Value, text};

use crate::program::Program;
use crate::{Code, Context, Error, Result};

const DEFAULT_DEPTH: usize = 1000;
/// Whatever `CMAKE_MAXIMUM_RECURSION_DEPTH` says.
const DEEPEST: usize = 20_000;

pub(crate) struct Frame {
    place: Place,
    /// The command that is running, when the place is a program.
    pub index: usize,
    /// The frames that count toward the recursion limit, up to this one.
    depth: usize,
    pub is_function: bool,
    /// The depth of the scope in which its command runs.
    scope: u32,
    /// The backtrace last made, and the `index` that it was made for.
    traced: Option<(usize, Backtrace)>,
}

enum Place {
    Program(Rc<Program>),
    Fixed(Location),
    /// A command that another one calls.
    Call(Location),
    /// A directory's file, whose callers a backtrace leaves out.
    Root(Location),
}

impl Context {
    #[inline]
    fn push_frame(&mut self, place: Place) -> usize {
        let depth = self.frames.last().map_or(self.outer_depth, |frame| frame.depth)
            + usize::from(matches!(place, Place::Program(_) | Place::Call(_)));
        self.frames.push(Frame {
            place,
            index: 0,
            depth,
            is_function: false,
            scope: self.scopes.depth(),
            traced: None,
        });
        depth
    }

    #[inline]
    pub(crate) fn enter_program(&mut self, program: &Rc<Program>, range: &Range<usize>) -> Result {
        let depth = self.push_frame(Place::Program(program.clone()));
        // Shallow calls skip the look-up, so a limit below this is not noticed.
        if depth > 8 && !range.is_empty() {
            let limit = self.get("CMAKE_MAXIMUM_RECURSION_DEPTH").or_else(|| self.env("CMAKE_MAXIMUM_RECURSION_DEPTH"));
            let limit = limit.and_then(|limit| usize::try_from(text::integer(limit)?).ok());
            let limit = limit.unwrap_or(DEFAULT_DEPTH).min(DEEPEST);
            if depth > limit {
                self.frames.iter_mut().rev().take(1).for_each(|frame| frame.index = range.start);
                self.fail(b"", Error::beyond_limit(format!("Maximum recursion depth of {limit} exceeded")));
                self.frames.pop();
                return Err(Error::REPORTED);
            }
        }
        Ok(())
    }

    /// Runs `body` with one more entry on the call stack. A root entry hides those before it.
    pub fn with_frame<T>(&mut self, location: Location, is_root: bool, body: impl FnOnce(&mut Context) -> T) -> T {
        self.push_frame(if is_root { Place::Root(location) } else { Place::Fixed(location) });
        let result = body(self);
        self.pop_frame();
        result
    }

    /// The stack of the current command.
    pub fn backtrace(&mut self) -> Backtrace {
        self.backtrace_of(self.frames.len())
    }

    /// Each running command, innermost first, across directories too.
    pub fn call_stack(&self) -> Vec<Location> {
        let running = |frame: &Frame| {
            if let Place::Program(program) = &frame.place { Some(program.location(frame.index)) } else { None }
        };
        self.frames.iter().rev().filter_map(running).collect()
    }

    /// The variables that one of the commands of [`Context::call_stack`] sees, without the cache.
    pub fn variables_of_call(&self, position: usize) -> impl Iterator<Item = (&Value, &Value)> {
        let frame = self.frames.iter().rev().filter(|frame| matches!(frame.place, Place::Program(_))).nth(position);
        self.variables_at(frame.filter(|_| position > 0).map_or(self.scopes.depth(), |frame| frame.scope))
    }

    /// The innermost command of a script that is running.
    pub fn running(&self) -> Option<Code> {
        self.frames.iter().rev().find_map(|frame| match &frame.place {
            Place::Program(program) if frame.index < program.steps.len() => {
                Some(Code { program: program.clone(), range: frame.index..frame.index + 1 })
            }
            _ => None,
        })
    }

    /// How many variable scopes enclose the current one.
    pub fn scope_depth(&self) -> usize {
        self.scopes.depth() as usize
    }

    /// Notes that a `block()` has opened or closed a scope.
    pub(crate) fn note_scope(&mut self) {
        if let Some(frame) = self.frames.last_mut() {
            frame.scope = self.scopes.depth();
        }
    }

    /// Where the current command is.
    pub fn location(&self) -> Location {
        self.frames.last().map_or_else(Location::default, |frame| match &frame.place {
            Place::Program(program) => program.location(frame.index),
            Place::Fixed(location) | Place::Call(location) | Place::Root(location) => location.clone(),
        })
    }

    /// Where the innermost running function or file ends, for [`Context::hold`].
    pub fn extent(&self, of_function: bool) -> Option<usize> {
        let is_wanted = |frame: &Frame| {
            if of_function { frame.is_function } else { matches!(frame.place, Place::Fixed(_) | Place::Root(_)) }
        };
        self.frames.iter().rposition(is_wanted).map(|position| position + 1)
    }

    /// Keeps a resource until it is released or the extent ends. Extent 0 never does.
    pub fn hold(&mut self, extent: usize, name: Value, resource: Box<dyn std::any::Any>) {
        self.held.push((extent, name, resource));
    }

    pub fn is_holding(&self, name: &Value) -> bool {
        self.held.iter().any(|(_, held, _)| held == name)
    }

    pub fn release(&mut self, name: &Value) {
        self.held.retain(|(_, held, _)| held != name);
    }

    #[inline]
    pub(crate) fn pop_frame(&mut self) {
        self.frames.pop();
        if !self.held.is_empty() {
            self.held.retain(|(extent, ..)| *extent <= self.frames.len());
        }
    }

    /// How many commands are running inside each other.
    pub fn depth(&self) -> usize {
        self.frames.last().map_or(0, |frame| frame.depth)
    }

    /// The files of the running directory, includes, functions and macros, outermost first.
    pub fn file_stack(&self) -> impl Iterator<Item = &Value> {
        let root = self.frames.iter().rposition(|frame| matches!(frame.place, Place::Root(_))).unwrap_or(0);
        self.frames[root..].iter().filter_map(|frame| match &frame.place {
            Place::Program(program) => Some(&program.file),
            _ => None,
        })
    }

    /// The stack without the current command.
    pub fn caller_backtrace(&mut self) -> Backtrace {
        self.backtrace_of(self.frames.len().saturating_sub(1))
    }

    fn backtrace_of(&mut self, count: usize) -> Backtrace {
        let frames = &mut self.frames[..count];
        let current = |frame: &Frame| {
            frame.traced.as_ref().filter(|(index, _)| *index == frame.index).map(|(_, trace)| trace.clone())
        };
        let known = frames.iter().enumerate().rev().find_map(|(position, frame)| Some((position + 1, current(frame)?)));
        let (first, mut trace) = known.unwrap_or_default();
        for frame in &mut frames[first..] {
            trace = match &frame.place {
                Place::Program(program) => trace.then(program.location(frame.index)),
                Place::Fixed(location) | Place::Call(location) => trace.then(location.clone()),
                Place::Root(location) => Backtrace::NONE.then(location.clone()),
            };
            frame.traced = Some((frame.index, trace.clone()));
        }
        trace
    }

    /// Like [`Context::call`], as one more entry of the call stack at the current line.
    pub fn call_here(&mut self, name: &Value, arguments: &[Value]) -> Result {
        self.push_frame(Place::Call(Location { command: name.clone(), ..self.location() }));
        let result = self.call(name, arguments);
        self.pop_frame();
        result
    }
}
