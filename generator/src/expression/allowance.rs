//! How far one expression may go, with all those that it reads from properties or evaluates again.

use std::cell::Cell;

use model::Value;

use super::Outcome;
use super::syntax::{self, DEEPEST, Node};

const MOST_TEXTS: usize = 500_000;

#[derive(Default)]
pub struct Allowance {
    depth: Cell<usize>,
    texts: Cell<usize>,
    /// Nothing more is evaluated, and nothing more is said.
    is_spent: Cell<bool>,
}

/// An expression that is being evaluated.
pub struct Level<'a>(&'a Allowance);

impl Drop for Level<'_> {
    fn drop(&mut self) {
        self.0.depth.update(|depth| depth - 1);
    }
}

impl Allowance {
    pub(super) fn parse<'t>(&self, text: &'t [u8]) -> Outcome<Vec<Node<'t>>> {
        self.texts.update(|texts| texts + 1);
        if self.texts.get() > MOST_TEXTS || self.is_spent.get() {
            return Err(
                self.spend(format!("A generator expression evaluates more than the limit of {MOST_TEXTS} others."))
            );
        }
        syntax::parse(text).ok_or_else(|| self.too_deep())
    }

    pub(super) fn descend(&self) -> Outcome<Level<'_>> {
        if self.depth.get() == DEEPEST {
            return Err(self.too_deep());
        }
        self.depth.update(|depth| depth + 1);
        Ok(Level(self))
    }

    fn too_deep(&self) -> Value {
        self.spend(format!("Generator expressions are nested deeper than the limit of {DEEPEST}."))
    }

    fn spend(&self, reason: String) -> Value {
        if self.is_spent.replace(true) { Value::EMPTY } else { reason.into() }
    }
}
