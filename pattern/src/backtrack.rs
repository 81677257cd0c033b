//! A backtracking search on a budget, with its stack on the heap.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::Captures;
use crate::byte_set::ByteSet;
use crate::program::{Instruction, Program};

#[derive(Clone, Copy)]
pub struct Search<'t> {
    pub text: &'t [u8],
    pub from: usize,
    /// Where `^` matches.
    pub origin: usize,
    /// Whether an empty match at `from` counts as a failure.
    pub reject_empty: bool,
}

/// The budget ran out before the answer was known.
pub struct Exhausted;

enum Undo {
    /// Resume at `next` from each position in `lowest..=position`, highest first.
    Resume {
        next: usize,
        lowest: usize,
        position: usize,
    },
    Restore {
        slot: usize,
        position: usize,
    },
}

struct Machine<'a> {
    code: &'a [Instruction],
    search: Search<'a>,
    captures: Captures,
    stack: SmallVec<[Undo; 12]>,
    fuel: usize,
}

pub fn search(program: &Program, search: Search, fuel: &mut usize) -> Result<Option<Captures>, Exhausted> {
    let mut machine = Machine::new(program, search, *fuel);
    let text = search.text;
    let lead = &program.code[program.lead];
    let mut start = search.from;
    let found = loop {
        if let Instruction::Start = lead {
            break start == search.origin && machine.attempt(start, |_, _| true)?;
        }
        if let Some(first) = &program.first {
            start = first.find(&text[start..]).map_or(text.len(), |offset| start + offset);
        }
        if machine.attempt(start, |_, _| true)? {
            break true;
        }
        // A later start inside a leading run can only reach what has just failed.
        if let Instruction::Run(run) = lead {
            start = run.stop.find(&text[start..]).map_or(text.len(), |offset| start + offset);
        }
        if start == text.len() {
            break false;
        }
        start += 1;
    };
    *fuel = machine.fuel;
    Ok(found.then_some(machine.captures))
}

/// Matches at `search.from` only, with no budget, visiting each state once.
pub fn match_remembering(program: &Program, search: Search) -> Option<Captures> {
    let mut machine = Machine::new(program, search, usize::MAX);
    let mut seen = FxHashSet::default();
    let found = machine.attempt(search.from, |index, position| seen.insert((index, position)));
    matches!(found, Ok(true)).then_some(machine.captures)
}

/// From this length on, a run is searched for the literal after it.
const LONG_RUN: usize = 256;

/// Searches forwards, which is the quicker way, through stretches that double in length from the end.
fn last_occurrence(text: &[u8], wanted: &[u8]) -> Option<usize> {
    let (finder, mut end, mut length) = (memchr::memmem::Finder::new(wanted), text.len(), LONG_RUN);
    loop {
        let start = end.saturating_sub(length + wanted.len());
        if let Some(first) = finder.find(&text[start..end]) {
            return memchr::memmem::rfind(&text[start + first..end], wanted).map(|at| start + first + at);
        }
        (start > 0).then_some(())?;
        (end, length) = (start + wanted.len(), 2 * length);
    }
}

#[inline]
fn admits(set: &Option<ByteSet>, text: &[u8], position: usize) -> bool {
    match (set, text.get(position)) {
        (Some(set), Some(&byte)) => set.contains(byte),
        _ => true,
    }
}

impl<'a> Machine<'a> {
    #[inline]
    fn new(program: &'a Program, search: Search<'a>, fuel: usize) -> Self {
        Machine { code: &program.code, search, captures: Captures::NONE, stack: SmallVec::new(), fuel }
    }

    #[inline]
    fn spend(&mut self, steps: usize) -> Result<(), Exhausted> {
        self.fuel = self.fuel.checked_sub(steps).ok_or(Exhausted)?;
        Ok(())
    }

    fn attempt(&mut self, start: usize, mut is_new: impl FnMut(usize, usize) -> bool) -> Result<bool, Exhausted> {
        let text = self.search.text;
        let (mut next, mut position) = (0, start);
        loop {
            self.spend(1)?;
            let index = next;
            next += 1;
            let holds = is_new(index, position)
                && match &self.code[index] {
                    Instruction::Literal(bytes) => {
                        let here = text.get(position..position + bytes.len());
                        position += bytes.len();
                        here.is_some_and(|here| here.iter().zip(bytes).all(|(a, b)| a == b))
                    }
                    Instruction::Set(set) => {
                        position += 1;
                        text.get(position - 1).is_some_and(|&byte| set.contains(byte))
                    }
                    Instruction::Run(run) => {
                        let rest = &text[position..];
                        let length = run.stop.find(rest).unwrap_or(rest.len());
                        self.spend(length / 4)?;
                        let lowest = position + run.at_least;
                        position += length;
                        if run.gives_back && position > lowest {
                            self.stack.push(Undo::Resume { next, lowest, position: position - 1 });
                        }
                        position >= lowest
                    }
                    Instruction::Start => position == self.search.origin,
                    Instruction::End => position == text.len(),
                    Instruction::Save(slot) => {
                        let earlier = std::mem::replace(&mut self.captures.0[*slot], position);
                        self.stack.push(Undo::Restore { slot: *slot, position: earlier });
                        true
                    }
                    Instruction::Split { other, guard } => {
                        if admits(guard, text, position) {
                            self.stack.push(Undo::Resume { next: *other, lowest: position, position });
                        } else {
                            next = *other;
                        }
                        true
                    }
                    Instruction::Jump(target) => {
                        next = *target;
                        true
                    }
                    Instruction::Match if self.search.reject_empty && position == self.search.from => false,
                    Instruction::Match => {
                        self.captures.0[0] = start;
                        self.captures.0[1] = position;
                        return Ok(true);
                    }
                };
            if !holds {
                let Some(resumed) = self.retreat()? else { return Ok(false) };
                (next, position) = resumed;
            }
        }
    }

    #[inline]
    fn retreat(&mut self) -> Result<Option<(usize, usize)>, Exhausted> {
        while let Some(undo) = self.stack.pop() {
            match undo {
                Undo::Restore { slot, position } => self.captures.0[slot] = position,
                Undo::Resume { next, lowest, position: highest } => {
                    let mut position = highest;
                    if let (true, Instruction::Run(run)) = (position > lowest, &self.code[next - 1]) {
                        let text = self.search.text;
                        match self.code[next..].iter().find(|step| !matches!(step, Instruction::Save(_))) {
                            Some(Instruction::Literal(bytes)) if highest - lowest > LONG_RUN => {
                                let within = &text[lowest..text.len().min(highest + bytes.len())];
                                position = lowest + last_occurrence(within, bytes).unwrap_or(0);
                                self.spend((highest - position) / 16 + bytes.len())?;
                            }
                            _ => {
                                while position > lowest && !admits(&run.follow, text, position) {
                                    position -= 1;
                                }
                                self.spend((highest - position) / 2)?;
                            }
                        }
                    }
                    if position > lowest {
                        self.stack.push(Undo::Resume { next, lowest, position: position - 1 });
                    }
                    return Ok(Some((next, position)));
                }
            }
        }
        Ok(None)
    }
}
