//! The arguments of `endif()` and the other commands that close a block.

use model::{Category, Diagnostic, Location, cat};

use crate::Context;
use crate::program::{Block, Op, Program};

impl Context {
    /// Warns when a closing command repeats arguments that the opening one does not have.
    #[inline]
    pub(crate) fn check_closing(&mut self, program: &Program, start: usize, end: usize) {
        let (opening, closing) = (program.arguments(start), program.arguments(end));
        if closing.is_empty() {
            return;
        }
        let compared = match program.steps[start].op {
            Op::If { .. } | Op::Open { block: Block::While, .. } => usize::MAX,
            _ => 1,
        };
        let written = |argument: &parser::Argument| (argument.content.of(&program.source), argument.quoting);
        let is_computed = |argument: &parser::Argument| compared == 1 && written(argument).0.contains(&b'$');
        let is_scope = matches!(program.steps[start].op, Op::Open { block: Block::Scope, .. });
        let is_same = opening.iter().take(compared).map(written).eq(closing.iter().take(compared).map(written));
        if !is_scope && (is_same || opening.first().into_iter().chain(closing.first()).any(is_computed)) {
            return;
        }
        let place = |index: usize| {
            let Location { file, line, command } = program.location(index);
            cat!("\n  ", file, ":", line, " (", command, ")\n")
        };
        let text = cat!(
            "A logical block opening on the line",
            place(start),
            "closes on the line",
            place(end),
            "with mis-matching arguments."
        );
        let text = if is_scope {
            cat!("A logical block closing on the line", place(end), "has unexpected arguments.")
        } else {
            text
        };
        let origin = self.caller_backtrace();
        self.report(Diagnostic::in_category(Category::Author, &origin, text));
    }
}
