//! Calls that no file spells out: those of `cmake_language`, and callbacks.

use std::ops::Range;
use std::rc::Rc;

use model::{DirectoryId, Location, Value};
use parser::Quoting;

use crate::program::Draft;
use crate::{Context, Error, Flow, Invocation, Result};

/// How many calls the deferred calls of one directory may defer in turn.
const MOST_DEFERRED_AGAIN: usize = 100_000;

/// A command with arguments that are evaluated when it runs.
#[derive(Clone)]
pub struct Call {
    place: Location,
    arguments: Vec<(Vec<u8>, Quoting, u32)>,
}

/// A call that waits for the end of a directory.
pub struct Deferred {
    pub id: Value,
    pub call: Call,
}

impl Call {
    /// A call at the current command, with each argument read as if it stood in quotes.
    pub fn quoted<'a>(cx: &Context, name: &Value, arguments: impl Iterator<Item = &'a [u8]>) -> Call {
        Call::here(cx, name, arguments, Quoting::Quoted)
    }

    /// A call at the current command, with each argument taken as it is.
    pub fn verbatim<'a>(cx: &Context, name: &Value, arguments: impl Iterator<Item = &'a [u8]>) -> Call {
        Call::here(cx, name, arguments, Quoting::Bracket)
    }

    fn here<'a>(cx: &Context, name: &Value, arguments: impl Iterator<Item = &'a [u8]>, quoting: Quoting) -> Call {
        let place = Location { command: name.clone(), ..cx.location() };
        Call { arguments: arguments.map(|text| (text.to_vec(), quoting, place.line)).collect(), place }
    }

    /// A call at the place of another, with some of its arguments as they are written.
    pub fn from_tail(call: Invocation, name: &Value, positions: Range<usize>) -> Result<Call> {
        let argument = |position| call.text(position).map(|(text, quoting)| (text, quoting, call.line(position)));
        let place = Location { command: name.clone(), ..call.program.location(call.index) };
        Ok(Call { place, arguments: positions.map(argument).collect::<Result<_>>()? })
    }

    /// The name and the arguments as they are written.
    pub fn words(&self) -> impl Iterator<Item = &[u8]> {
        std::iter::once(self.place.command.bytes()).chain(self.arguments.iter().map(|(text, ..)| text.as_slice()))
    }

    pub fn run(&self, cx: &mut Context) -> Result {
        self.run_as(cx, None)
    }

    fn run_as(&self, cx: &mut Context, deferred_id: Option<Value>) -> Result {
        let mut draft = Draft::default();
        self.arguments.iter().try_for_each(|(text, quoting, line)| draft.argument(text, *quoting, *line))?;
        draft.command(&self.place.command, self.place.line)?;
        let mut program = draft.finish(self.place.file.clone(), &mut cx.commands)?;
        program.deferred_id = deferred_id;
        cx.run(&Rc::new(program), 0..1, None, true)
    }
}

impl Context {
    /// The calls that wait for the end of a directory, while it is being configured.
    pub fn deferred(&mut self, directory: DirectoryId) -> Option<&mut std::collections::VecDeque<Deferred>> {
        self.deferred.iter_mut().find(|(open, _)| *open == directory).map(|(_, calls)| calls)
    }

    /// Whether the current command runs from a deferred call.
    pub fn is_deferring(&self) -> bool {
        self.is_deferring
    }

    pub(crate) fn run_deferred(&mut self, file: &Value) {
        self.is_deferring = true;
        self.with_frame(Location { file: file.clone(), line: Location::DEFERRED, command: Value::EMPTY }, true, |cx| {
            let mut left = cx.deferred(cx.directory_id).map_or(0, |calls| calls.len()) + MOST_DEFERRED_AGAIN;
            while !cx.is_stopped()
                && let Some(Deferred { id, call }) = cx.deferred(cx.directory_id).and_then(|calls| calls.pop_front())
            {
                if left == 0 {
                    let text =
                        format!("Deferred calls have deferred more than the limit of {MOST_DEFERRED_AGAIN} others.");
                    return cx.with_frame(call.place, false, |cx| cx.fail(b"", Error::beyond_limit(text)));
                }
                left -= 1;
                let mark = cx.enter_file(false.into());
                // A failure is on record, and the later calls still run.
                let _ = call.run_as(cx, Some(id));
                cx.leave_policies(mark);
                if !cx.is_stopped() {
                    cx.flow = Flow::Next;
                }
            }
        });
        self.is_deferring = false;
    }
}
