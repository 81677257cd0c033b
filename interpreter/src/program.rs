//! A parsed file, ready to run: names are resolved and blocks are jumps.

use std::cell::OnceCell;
use std::ops::Range;

use model::{Location, Symbol, Symbols, Value};
use parser::{Argument, Quoting, Span, Tree};

use crate::command::Commands;
use crate::limits::check_length;
use crate::template::Template;
use crate::{Error, Invocation};

pub(crate) const BADLY_NESTED: &str = "Flow control statements are not properly nested.";

/// What a command does to the flow. Positions are those of other commands of the program.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Op {
    Invoke(Symbol),
    /// `next` is the following clause of the same `if`.
    If {
        next: usize,
    },
    ElseIf {
        next: usize,
    },
    Else {
        next: usize,
    },
    Open {
        block: Block,
        end: usize,
    },
    Close {
        block: Block,
        start: usize,
    },
    Break,
    Continue,
    Return,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Block {
    If,
    Foreach,
    While,
    Function,
    Macro,
    Scope,
}

fn flow_control(name: &[u8]) -> Option<Op> {
    let block = |name: &[u8]| match name {
        b"if" => Some(Block::If),
        b"foreach" => Some(Block::Foreach),
        b"while" => Some(Block::While),
        b"function" => Some(Block::Function),
        b"macro" => Some(Block::Macro),
        b"block" => Some(Block::Scope),
        _ => None,
    };
    Some(match name {
        b"if" => Op::If { next: 0 },
        b"elseif" => Op::ElseIf { next: 0 },
        b"else" => Op::Else { next: 0 },
        b"break" => Op::Break,
        b"continue" => Op::Continue,
        b"return" => Op::Return,
        [b'e', b'n', b'd', opener @ ..] => Op::Close { block: block(opener)?, start: 0 },
        _ => Op::Open { block: block(name)?, end: 0 },
    })
}

pub fn is_flow_control(lower_case_name: &[u8]) -> bool {
    flow_control(lower_case_name).is_some()
}

pub(crate) struct Step {
    pub op: Op,
    /// Inside a block of its file, function or macro. An error there does not end the function.
    pub in_block: bool,
    /// Whether this opens a block whose closing command has arguments to check.
    pub is_closed_with_arguments: bool,
    /// Made when first reached, since most code runs once or never.
    templates: OnceCell<Box<[Template]>>,
}

pub(crate) struct Program {
    pub file: Value,
    pub directory: Value,
    pub source: Vec<u8>,
    pub tree: Tree,
    pub steps: Vec<Step>,
    /// Set in the one-command program of a deferred call.
    pub deferred_id: Option<Value>,
}

impl Program {
    /// Fails at the command that is not properly nested.
    pub fn new(file: Value, source: Vec<u8>, tree: Tree, commands: &mut Commands) -> Result<Program, Location> {
        let mut program = Program {
            directory: model::path::parent(&file).into(),
            file,
            source,
            steps: Vec::with_capacity(tree.commands.len()),
            tree,
            deferred_id: None,
        };
        // Each open block with its first command and its latest clause.
        let mut open: Vec<(Block, usize, usize)> = Vec::new();
        for index in 0..program.tree.commands.len() {
            let name = commands.intern(program.name(index));
            let mut op = flow_control(commands.names.name(name)).unwrap_or(Op::Invoke(name));
            let in_block = open.last().is_some_and(|(block, ..)| !matches!(block, Block::Function | Block::Macro));
            match (&mut op, open.last_mut()) {
                (Op::If { .. }, _) => open.push((Block::If, index, index)),
                (Op::Open { block, .. }, _) => open.push((*block, index, index)),
                (Op::ElseIf { .. } | Op::Else { .. }, Some((Block::If, _, clause)))
                    if !matches!(program.steps[*clause].op, Op::Else { .. }) =>
                {
                    program.link(std::mem::replace(clause, index), index);
                }
                (Op::Close { block, start }, Some(&mut (opened, first, clause))) if *block == opened => {
                    *start = first;
                    program.steps[first].is_closed_with_arguments = !program.arguments(index).is_empty();
                    program.link(clause, index);
                    open.pop();
                }
                (Op::ElseIf { .. } | Op::Else { .. } | Op::Close { .. }, _) => return Err(program.location(index)),
                _ => {}
            }
            program.steps.push(Step { op, in_block, is_closed_with_arguments: false, templates: OnceCell::new() });
        }
        open.last().map_or(Ok(()), |&(_, _, clause)| Err(program.location(clause)))?;
        Ok(program)
    }

    fn link(&mut self, from: usize, to: usize) {
        if let Op::If { next } | Op::ElseIf { next } | Op::Else { next } | Op::Open { end: next, .. } =
            &mut self.steps[from].op
        {
            *next = to;
        }
    }

    /// A copy of some whole blocks, with the arguments of the macro around `call` put in.
    pub fn substituted(call: Invocation, range: Range<usize>, commands: &mut Commands) -> crate::Result<Program> {
        let mut draft = Draft::default();
        for index in range {
            for (position, argument) in call.program.arguments(index).iter().enumerate() {
                draft.argument(&Invocation { index, ..call }.text(position)?.0, argument.quoting, argument.line)?;
            }
            draft.command(call.program.name(index), call.program.tree.commands[index].line)?;
        }
        draft.finish(call.program.file.clone(), commands)
    }

    /// The command's name as written.
    pub fn name(&self, index: usize) -> &[u8] {
        self.tree.commands[index].name.of(&self.source)
    }

    pub fn arguments(&self, index: usize) -> &[Argument] {
        self.tree.arguments_of(&self.tree.commands[index])
    }

    pub fn location(&self, index: usize) -> Location {
        Location { file: self.file.clone(), line: self.tree.commands[index].line, command: self.name(index).into() }
    }

    #[inline]
    pub fn templates(&self, index: usize, symbols: &mut Symbols) -> &[Template] {
        self.steps[index].templates.get_or_init(|| {
            let template = |argument: &Argument| Template::new(&argument.text(&self.source), argument.quoting, symbols);
            self.arguments(index).iter().map(template).collect()
        })
    }
}

/// A program that no file spells out. Each command follows its arguments.
#[derive(Default)]
pub(crate) struct Draft {
    source: Vec<u8>,
    tree: Tree,
}

impl Draft {
    fn add(&mut self, text: &[u8]) -> crate::Result<Span> {
        let start = self.source.len();
        check_length(start + text.len())?;
        self.source.extend_from_slice(text);
        Ok(Span { start: start as u32, end: self.source.len() as u32 })
    }

    pub fn argument(&mut self, text: &[u8], quoting: Quoting, line: u32) -> crate::Result {
        self.add(text).map(|content| self.tree.arguments.push(Argument { content, line, quoting }))
    }

    pub fn command(&mut self, name: &[u8], line: u32) -> crate::Result {
        let first = self.tree.commands.last().map_or(0, |previous| previous.arguments.end);
        let (name, arguments) = (self.add(name)?, first..self.tree.arguments.len() as u32);
        self.tree.commands.push(parser::Command { name, line, end: name.end, arguments });
        Ok(())
    }

    pub fn finish(self, file: Value, commands: &mut Commands) -> crate::Result<Program> {
        Program::new(file, self.source, self.tree, commands).map_err(|_| Error::message(BADLY_NESTED))
    }
}
