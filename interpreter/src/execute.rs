//! Runs the commands of a program. Blocks are jumps, so their depth costs no native stack.

use std::ops::Range;
use std::rc::Rc;

use model::{Category, Symbol, Value, cat};

use crate::foreach::Loop;
use crate::macros::MacroFrame;
use crate::policy_stack::PolicyMark;
use crate::program::{Block, Op, Program};
use crate::{Access, Arguments, Context, Error, Invocation, Isolation, Result};

const EMPTY_CLAUSE: &str = "ELSEIF called with no arguments, it will be skipped.";

/// Where evaluation goes after a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Next,
    Break,
    Continue,
    Return,
    /// Nothing more runs.
    Stop,
}

/// A block that is running, with the position of the command that closes it.
struct Active {
    kind: ActiveKind,
    end: usize,
}

enum ActiveKind {
    Foreach(Loop),
    While,
    Scope {
        variables: Option<Vec<Symbol>>,
        settings: PolicyMark,
    },
    /// An `if()`, kept only so that a trace shows its end.
    Branch,
}

/// Runs commands in a scope of their own.
#[derive(Arguments)]
#[arguments(unknown = "called with unsupported argument \"{}\"")]
struct BlockArguments {
    scope_for: Option<Vec<Value>>,
    propagate: Vec<Value>,
}

impl Context {
    #[inline]
    pub fn is_stopped(&self) -> bool {
        self.flow == Flow::Stop
    }

    #[inline]
    pub fn stop_if_cancelled(&mut self) -> bool {
        let is_cancelled = self.is_cancelled.load(std::sync::atomic::Ordering::Relaxed);
        if is_cancelled {
            (self.flow, self.failed) = (Flow::Stop, true);
        }
        is_cancelled
    }

    /// Runs whole blocks of a program. In the body of a function or macro, an error outside any block ends it.
    pub(crate) fn run(
        &mut self,
        program: &Rc<Program>,
        range: Range<usize>,
        within: Option<&MacroFrame>,
        is_body: bool,
    ) -> Result {
        crate::limits::with_stack(|| self.run_steps(program, range, within, is_body))
    }

    fn run_steps(
        &mut self,
        program: &Rc<Program>,
        range: Range<usize>,
        within: Option<&MacroFrame>,
        is_body: bool,
    ) -> Result {
        self.enter_program(program, &range)?;
        if let Some(frame) = self.frames.last_mut() {
            frame.is_function = is_body && within.is_none() && range.start > 0;
        }
        self.stopwatch.iter_mut().for_each(|stopwatch| stopwatch.switch(Some(&program.file)));
        let mut active = Vec::new();
        let (mut index, mut result) = (if self.stop_if_cancelled() { range.end } else { range.start }, Ok(()));
        while index < range.end {
            let next = self.step(program, index, within, &mut active).unwrap_or_else(|(error, next)| {
                let failed = self.frames.last().map_or(index, |frame| frame.index);
                self.fail(program.name(failed), error);
                if is_body && !program.steps[index].in_block {
                    result = Err(Error::REPORTED);
                    return range.end;
                }
                next
            });
            index = if self.flow == Flow::Next || self.recover(program.steps[index].op) {
                next
            } else {
                self.unwind(program, within, &mut active).unwrap_or(range.end)
            };
        }
        self.stopwatch.iter_mut().for_each(|stopwatch| stopwatch.switch(None));
        self.pop_frame();
        if self.is_stopped() { Err(Error::REPORTED) } else { result }
    }

    /// Takes back the stop that a plain command has caused, if that is allowed.
    fn recover(&mut self, op: Op) -> bool {
        let may = self.recoveries > 0 && self.is_stopped() && matches!(op, Op::Invoke(_)) && self.exit_code.is_none();
        let does = may && !self.stop_if_cancelled();
        if does {
            (self.recoveries, self.flow) = (self.recoveries - 1, Flow::Next);
        }
        does
    }

    #[inline]
    fn at<'a>(&mut self, program: &'a Program, index: usize, within: Option<&'a MacroFrame>) -> Invocation<'a> {
        if let Some(frame) = self.frames.last_mut() {
            frame.index = index;
        }
        Invocation { arguments: program.templates(index, &mut self.model.symbols), program, index, within }
    }

    /// Like [`Context::at`], for a command that a trace shows.
    #[inline]
    fn begin<'a>(&mut self, program: &'a Program, index: usize, within: Option<&'a MacroFrame>) -> Invocation<'a> {
        let call = self.at(program, index, within);
        if self.is_observed {
            self.trace(call);
        }
        call
    }

    /// Traces a command that does nothing itself.
    #[inline]
    fn pass(&mut self, program: &Program, index: usize, within: Option<&MacroFrame>) {
        if self.is_observed && !self.is_stopped() {
            self.begin(program, index, within);
        }
    }

    #[cold]
    fn invoke_observed(&mut self, name: Symbol, call: Invocation) -> Result {
        self.trace(call);
        self.profile(Some(call));
        let result = self.invoke(name, call);
        self.profile(None);
        result
    }

    /// Runs one command and returns the position of the next, also when it fails.
    #[inline]
    fn step(
        &mut self,
        program: &Rc<Program>,
        index: usize,
        within: Option<&MacroFrame>,
        active: &mut Vec<Active>,
    ) -> std::result::Result<usize, (Error, usize)> {
        let then = |result: Result, next: usize| result.map(|()| next).map_err(|error| (error, next));
        match program.steps[index].op {
            Op::Invoke(name) => {
                let call = self.at(program, index, within);
                then(
                    if self.is_observed { self.invoke_observed(name, call) } else { self.invoke(name, call) },
                    index + 1,
                )
            }
            Op::If { .. } => self.choose_branch(program, index, within, active).map_err(|error| (error.fatal(), index)),
            Op::ElseIf { next } if program.arguments(index).is_empty() => {
                self.at(program, index, within);
                self.warn_about(Category::Author, EMPTY_CLAUSE);
                Ok(next)
            }
            Op::ElseIf { next } | Op::Else { next } => Ok(next),
            Op::Close { block: Block::While | Block::Foreach, .. } if self.stop_if_cancelled() => Ok(index),
            Op::Close { block: Block::While, start } => {
                let call = self.at(program, start, within);
                match self.condition(call) {
                    Ok(true) => Ok(start + 1),
                    result => {
                        let result = result.or_else(|error| match error.text() {
                            Some(text) if text.starts_with(b"while()") && !self.policy_or_warn(130, text) => Ok(false),
                            _ => Err(error.fatal()),
                        });
                        self.close(program, within, active.pop());
                        then(result.map(drop), index + 1)
                    }
                }
            }
            Op::Close { block: Block::Foreach, start } => {
                if let Some(Active { kind: ActiveKind::Foreach(state), .. }) = active.last_mut()
                    && state.advance(self)
                {
                    return Ok(start + 1);
                }
                self.close(program, within, active.pop());
                Ok(index + 1)
            }
            Op::Close { block: Block::Scope, .. } => {
                self.close(program, within, active.pop());
                Ok(index + 1)
            }
            Op::Close { .. } => {
                if let Some(branch) = active.pop_if(|block| block.end == index) {
                    self.close(program, within, Some(branch));
                }
                Ok(index + 1)
            }
            Op::Open { block, end } => {
                let call = self.begin(program, index, within);
                self.open(program, call, block, end, active).map_err(|error| (error.fatal(), end + 1))
            }
            op @ (Op::Break | Op::Continue | Op::Return) => {
                let call = self.begin(program, index, within);
                let result = self.with_arguments(call, 0..call.arguments.len(), |cx, arguments| cx.jump(op, arguments));
                then(result, index + 1)
            }
        }
    }

    #[inline]
    fn choose_branch(
        &mut self,
        program: &Program,
        start: usize,
        within: Option<&MacroFrame>,
        active: &mut Vec<Active>,
    ) -> Result<usize> {
        if program.steps[start].is_closed_with_arguments || self.is_observed {
            let mut end = start;
            while let Op::If { next } | Op::ElseIf { next } | Op::Else { next } = program.steps[end].op {
                end = next;
            }
            self.check_closing(program, start, end);
            active.extend(self.is_observed.then_some(Active { kind: ActiveKind::Branch, end }));
        }
        let mut clause = start;
        loop {
            match program.steps[clause].op {
                Op::If { next } | Op::ElseIf { next } => {
                    let call = self.begin(program, clause, within);
                    if call.arguments.is_empty() && clause != start {
                        self.warn_about(Category::Author, EMPTY_CLAUSE);
                    }
                    if self.condition(call)? {
                        return Ok(clause + 1);
                    }
                    clause = next;
                }
                Op::Else { .. } => {
                    self.pass(program, clause, within);
                    return Ok(clause + 1);
                }
                _ => return Ok(clause + usize::from(active.last().is_none_or(|block| block.end != clause))),
            }
        }
    }

    fn open(
        &mut self,
        program: &Rc<Program>,
        call: Invocation,
        block: Block,
        end: usize,
        active: &mut Vec<Active>,
    ) -> Result<usize> {
        self.check_closing(program, call.index, end);
        let all = 0..call.arguments.len();
        // A loop starts at its closing command, which decides on each round.
        let (kind, next) = match block {
            Block::Foreach => (ActiveKind::Foreach(self.with_arguments(call, all, Loop::new)?), end),
            Block::While if all.is_empty() => {
                self.fail(program.name(call.index), Error::wrong_count());
                self.at(program, end, call.within);
                let stray = "An ENDWHILE command was found outside of a proper WHILE ENDWHILE structure. Or its arguments \
                             did not match the opening WHILE command.";
                return Err(if self.is_stopped() { Error::REPORTED } else { Error::usage(stray) });
            }
            Block::While => (ActiveKind::While, end),
            Block::Scope => (self.with_arguments(call, all, |cx, arguments| cx.open_scope(arguments))?, call.index + 1),
            _ => {
                self.define_from(program, call, end, block == Block::Macro)?;
                self.pass(program, end, call.within);
                return Ok(end + 1);
            }
        };
        self.loop_depth += u32::from(block != Block::Scope);
        active.push(Active { kind, end });
        Ok(next)
    }

    fn open_scope(&mut self, arguments: &[Value]) -> Result<ActiveKind> {
        let BlockArguments { scope_for, propagate } = BlockArguments::parse(arguments)?;
        if scope_for.as_ref().is_some_and(Vec::is_empty) {
            return Err(Error::message("Error after keyword \"SCOPE_FOR\":\n  missing required value\n"));
        }
        if let Some(scope) = scope_for
            .iter()
            .flatten()
            .find(|scope| !["VARIABLES", "POLICIES", "DIAGNOSTICS"].contains(&scope.keyword()))
        {
            return Err(Error::usage(cat!("SCOPE_FOR unsupported scope \"", scope, "\"")));
        }
        let has = |name: &str| scope_for.as_ref().is_none_or(|scopes| scopes.iter().any(|scope| scope == name));
        if !has("VARIABLES") && !propagate.is_empty() {
            return Err(Error::usage("PROPAGATE cannot be specified without a new scope for VARIABLES"));
        }
        let variables = has("VARIABLES").then(|| {
            self.scopes.push();
            self.note_scope();
            propagate.iter().map(|name| self.symbol(name)).collect()
        });
        let settings = self.enter_block(Isolation { policies: has("POLICIES"), diagnostics: has("DIAGNOSTICS") });
        Ok(ActiveKind::Scope { variables, settings })
    }

    fn close(&mut self, program: &Program, within: Option<&MacroFrame>, block: Option<Active>) {
        if let Some(block) = &block {
            self.pass(program, block.end, within);
        }
        match block.map(|block| block.kind) {
            Some(ActiveKind::Foreach(state)) => {
                self.loop_depth -= 1;
                state.finish(self);
            }
            Some(ActiveKind::While) => self.loop_depth -= 1,
            Some(ActiveKind::Scope { variables, settings }) => {
                if let Some(variables) = variables {
                    self.propagate(&variables);
                    self.propagate_returned();
                    self.scopes.pop();
                    self.note_scope();
                }
                self.leave_policies(settings);
            }
            Some(ActiveKind::Branch) | None => {}
        }
    }

    fn propagate(&mut self, names: &[Symbol]) {
        for &name in names {
            self.tell_observer(|observer, cx| observer.accessed(cx, name, Access::Read));
            self.assign_in_parent(name, self.scopes.get(name).cloned());
        }
    }

    /// Hands the variables of a pending `return(PROPAGATE)` to the enclosing scope.
    pub(crate) fn propagate_returned(&mut self) {
        if self.flow == Flow::Return {
            self.propagate(&self.propagated.clone());
        }
    }

    /// Leaves blocks until one takes the pending jump, and returns where to go on.
    fn unwind(&mut self, program: &Program, within: Option<&MacroFrame>, active: &mut Vec<Active>) -> Option<usize> {
        loop {
            let &Active { ref kind, end } = active.last()?;
            if matches!(kind, ActiveKind::Scope { .. } | ActiveKind::Branch)
                || matches!(self.flow, Flow::Return | Flow::Stop)
            {
                self.close(program, within, active.pop());
            } else if std::mem::replace(&mut self.flow, Flow::Next) == Flow::Continue {
                return Some(end);
            } else {
                self.close(program, within, active.pop());
                return Some(end + 1);
            }
        }
    }

    fn jump(&mut self, op: Op, arguments: &[Value]) -> Result {
        let (flow, name) = match op {
            Op::Break => (Flow::Break, "BREAK"),
            Op::Continue => (Flow::Continue, "CONTINUE"),
            _ => return self.start_return(arguments),
        };
        if self.loop_depth == 0 {
            let text = format!("A {name} command was found outside of a proper FOREACH or WHILE loop scope.");
            return Err(Error::message(text).fatal());
        }
        if !arguments.is_empty() {
            return Err(Error::message(format!("The {name} command does not accept any arguments.")).fatal());
        }
        self.flow = flow;
        Ok(())
    }

    /// Does what `return()` does.
    pub fn start_return(&mut self, arguments: &[Value]) -> Result {
        self.propagated.clear();
        if let Some((first, names)) = arguments.split_first()
            && self.policy_or_warn(140, "return() checks its arguments when the policy is set to NEW. Since the policy is not set the OLD behavior will be used so the arguments will be ignored.")
        {
            if first != "PROPAGATE" {
                return Err(Error::usage(cat!("called with unsupported argument \"", first, "\"")).fatal());
            }
            self.propagated = names.iter().map(|name| self.symbol(name)).collect();
        }
        self.flow = Flow::Return;
        Ok(())
    }
}
