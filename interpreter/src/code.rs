//! Commands as they are written, for an observer that asks what code would do without running it.

use std::ops::Range;
use std::rc::Rc;

use model::Value;

use crate::Context;
use crate::command::Callable;
use crate::program::{Block, Op, Program};

/// Some commands that follow each other in a file.
#[derive(Clone)]
pub struct Code {
    pub(crate) program: Rc<Program>,
    pub(crate) range: Range<usize>,
}

impl Code {
    pub fn file(&self) -> &Value {
        &self.program.file
    }

    /// The name and the arguments of each command, without the bodies of the functions and macros that it defines.
    pub fn commands(&self) -> impl Iterator<Item = (&[u8], Vec<&[u8]>)> {
        let program = &*self.program;
        let after = |&index: &usize| match program.steps.get(index)?.op {
            Op::Open { block: Block::Function | Block::Macro, end } => Some(end),
            _ => Some(index + 1),
        };
        let words = |index| program.arguments(index).iter().map(|word| word.content.of(&program.source)).collect();
        let indices = std::iter::successors(Some(self.range.start), after).take_while(|&index| index < self.range.end);
        indices.map(move |index| (program.name(index), words(index)))
    }

    /// The inside of the block that the first command closes.
    pub fn enclosed(&self) -> Code {
        let end = self.range.start;
        let start = match self.program.steps.get(end).map(|step| step.op) {
            Some(Op::Close { start, .. }) => start + 1,
            _ => end,
        };
        Code { program: self.program.clone(), range: start..end }
    }

    /// What follows, up to the end of the function, macro or file.
    pub fn remaining(&self) -> Code {
        let (steps, next) = (&self.program.steps, self.range.end);
        let ends_body = |&index: &usize| matches!(steps[index].op, Op::Close { block: Block::Function | Block::Macro, start } if start < next);
        Code { program: self.program.clone(), range: next..(next..steps.len()).find(ends_body).unwrap_or(steps.len()) }
    }
}

impl Context {
    /// The body of a function or a macro.
    pub fn body_of(&self, name: &[u8]) -> Option<Code> {
        match self.commands.get(self.commands.names.find(&name.to_ascii_lowercase())?)? {
            Callable::Defined(definition) => Some(definition.body.clone()),
            Callable::Builtin(_) => None,
        }
    }

    /// All of a file, if it can be read and its blocks are whole. Nothing is reported.
    pub fn code_of(&mut self, file: &Value) -> Option<Code> {
        let program = self.programs.get(file).cloned().or_else(|| {
            let content = self.host.read(file).ok().filter(|content| content.len() < crate::limits::LONGEST_VALUE)?;
            let source = model::text::of_file(&content).ok()?.to_vec();
            let tree = parser::parse(&source);
            Program::new(file.clone(), source, tree, &mut self.commands).ok().map(Rc::new)
        })?;
        Some(Code { range: 0..program.steps.len(), program })
    }
}
