//! Instructions for the backtracker.

use smallvec::SmallVec;

use crate::GROUPS;
use crate::byte_set::ByteSet;
use crate::syntax::{Atom, Choice, Piece, Repeat};

#[derive(Debug)]
pub enum Instruction {
    Literal(SmallVec<[u8; 32]>),
    Set(ByteSet),
    Run(Run),
    Start,
    End,
    Save(usize),
    /// Goes on, and comes back to `other` on failure. Going on is pointless unless the next byte is in `guard`.
    Split {
        other: usize,
        guard: Option<ByteSet>,
    },
    Jump(usize),
    Match,
}

/// `set*` or `set+`.
#[derive(Debug)]
pub struct Run {
    pub set: ByteSet,
    pub at_least: usize,
    pub stop: Scan,
    /// What the rest of the pattern can start with, unless it can match without consuming.
    pub follow: Option<ByteSet>,
    /// False where giving a byte back cannot help.
    pub gives_back: bool,
}

/// The quickest way to the next byte of a set.
#[derive(Debug)]
pub enum Scan {
    Nothing,
    Byte(u8),
    Set(ByteSet),
}

impl Scan {
    fn new(set: ByteSet) -> Scan {
        if set == ByteSet::default() { Scan::Nothing } else { set.only().map_or(Scan::Set(set), Scan::Byte) }
    }

    #[inline]
    pub fn find(&self, text: &[u8]) -> Option<usize> {
        match self {
            Scan::Nothing => None,
            Scan::Byte(byte) if text.len() > 16 => memchr::memchr(*byte, text),
            Scan::Byte(byte) => text.iter().position(|other| other == byte),
            Scan::Set(set) => text.iter().position(|&byte| set.contains(byte)),
        }
    }
}

#[derive(Debug)]
pub struct Program {
    pub code: Vec<Instruction>,
    /// The bytes that a match can start with, unless it can be empty.
    pub first: Option<Scan>,
    /// The first instruction that is not a `Save`.
    pub lead: usize,
}

impl Program {
    pub fn new(choice: &Choice) -> Program {
        let mut compiler = Compiler { code: Vec::with_capacity(12), label: 0 };
        compiler.choice(choice);
        let mut code = compiler.code;
        code.push(Instruction::Match);
        for index in 0..code.len() {
            if matches!(code[index], Instruction::Run(_) | Instruction::Split { .. }) {
                let next = first_bytes(&code, index + 1, &mut 32);
                match &mut code[index] {
                    Instruction::Run(run) => {
                        run.follow = next;
                        run.gives_back = !next.is_some_and(|next| next.is_disjoint(&run.set));
                    }
                    Instruction::Split { guard, .. } => *guard = next,
                    _ => {}
                }
            }
        }
        let lead = code.iter().position(|instruction| !matches!(instruction, Instruction::Save(_))).unwrap_or(0);
        Program { first: first_bytes(&code, 0, &mut 256).map(Scan::new), code, lead }
    }
}

/// The bytes on which the code at `index` can succeed anywhere but at the end of the text; `None` for "any".
fn first_bytes(code: &[Instruction], index: usize, effort: &mut usize) -> Option<ByteSet> {
    *effort = effort.checked_sub(1)?;
    match &code[index] {
        Instruction::Literal(bytes) => Some(ByteSet::of(bytes[0])),
        Instruction::Set(set) | Instruction::Run(Run { set, at_least: 1, .. }) => Some(*set),
        Instruction::Run(run) => Some(run.set.union(first_bytes(code, index + 1, effort)?)),
        Instruction::End => Some(ByteSet::default()),
        Instruction::Start | Instruction::Save(_) => first_bytes(code, index + 1, effort),
        Instruction::Split { other, .. } => {
            Some(first_bytes(code, index + 1, effort)?.union(first_bytes(code, *other, effort)?))
        }
        Instruction::Jump(target) => first_bytes(code, *target, effort),
        Instruction::Match => None,
    }
}

struct Compiler {
    code: Vec<Instruction>,
    /// The last place that is jumped to: a literal before it cannot grow.
    label: usize,
}

impl Compiler {
    fn split(&mut self) -> usize {
        self.code.push(Instruction::Split { other: 0, guard: None });
        self.code.len() - 1
    }

    fn point_here(&mut self, index: usize) {
        self.label = self.code.len();
        if let Instruction::Split { other: target, .. } | Instruction::Jump(target) = &mut self.code[index] {
            *target = self.label;
        }
    }

    fn choice(&mut self, choice: &Choice) {
        let mut exits = Vec::new();
        for (index, sequence) in choice.iter().enumerate() {
            let split = (index + 1 < choice.len()).then(|| self.split());
            sequence.iter().for_each(|piece| self.piece(piece));
            if let Some(split) = split {
                exits.push(self.code.len());
                self.code.push(Instruction::Jump(0));
                self.point_here(split);
            }
        }
        exits.into_iter().for_each(|exit| self.point_here(exit));
    }

    fn piece(&mut self, Piece { atom, repeat }: &Piece) {
        match (repeat, atom) {
            (Repeat::Once, _) => self.atom(atom),
            (Repeat::Optional, _) => {
                let split = self.split();
                self.atom(atom);
                self.point_here(split);
            }
            (_, Atom::Literal([byte])) => self.run(ByteSet::of(*byte), *repeat),
            (_, Atom::Set(set)) => self.run(*set, *repeat),
            _ => {
                let skip = (*repeat == Repeat::Star).then(|| self.split());
                let body = self.code.len();
                self.label = body;
                self.atom(atom);
                let leave = self.split();
                self.code.push(Instruction::Jump(body));
                skip.into_iter().chain([leave]).for_each(|split| self.point_here(split));
            }
        }
    }

    fn run(&mut self, set: ByteSet, repeat: Repeat) {
        let at_least = usize::from(repeat == Repeat::Plus);
        let stop = Scan::new(set.complement());
        self.code.push(Instruction::Run(Run { set, at_least, stop, follow: None, gives_back: true }));
    }

    fn atom(&mut self, atom: &Atom) {
        let can_grow = self.label < self.code.len();
        match atom {
            Atom::Literal(more) => match self.code.last_mut() {
                Some(Instruction::Literal(bytes)) if can_grow => bytes.extend_from_slice(more),
                _ => self.code.push(Instruction::Literal(SmallVec::from_slice(more))),
            },
            Atom::Set(set) => self.code.push(Instruction::Set(*set)),
            Atom::Start => self.code.push(Instruction::Start),
            Atom::End => self.code.push(Instruction::End),
            Atom::Group(number, choice) if *number < GROUPS => {
                self.code.push(Instruction::Save(2 * number));
                self.choice(choice);
                self.code.push(Instruction::Save(2 * number + 1));
            }
            Atom::Group(_, choice) => self.choice(choice),
        }
    }
}
