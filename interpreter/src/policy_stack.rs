//! The policy settings of nested scopes.

use model::{Category, Policies, Policy, PolicyStatus, cat};

use crate::{Context, Error, Result};

#[derive(Clone, Copy, Default)]
struct Entry {
    policies: Policies,
    /// A function's or macro's entry, which passes changes on to its caller's.
    weak: bool,
}

#[derive(Default)]
pub(crate) struct PolicyStack {
    top: Entry,
    below: Vec<Entry>,
    /// `cmake_policy(POP)` cannot go below this height.
    floor: usize,
}

/// What [`PolicyStack::leave`] restores.
#[derive(Clone, Copy)]
pub(crate) struct PolicyMark {
    height: usize,
    floor: usize,
}

impl PolicyStack {
    /// Starts a stretch of code that must pop what it pushes, with its own entry if `own` is given.
    #[inline]
    pub fn enter(&mut self, own: Option<(Policies, bool)>) -> PolicyMark {
        let mark = PolicyMark { height: self.below.len(), floor: self.floor };
        if let Some((policies, weak)) = own {
            self.below.push(std::mem::replace(&mut self.top, Entry { policies, weak }));
        }
        self.floor = self.below.len();
        mark
    }

    /// Returns whether every push had its pop.
    #[inline]
    fn leave(&mut self, mark: PolicyMark) -> bool {
        let balanced = self.below.len() == self.floor;
        if let Some(&entry) = self.below.get(mark.height) {
            self.top = entry;
            self.below.truncate(mark.height);
        }
        self.floor = mark.floor;
        balanced
    }
}

impl Context {
    #[inline]
    pub fn policies(&self) -> &Policies {
        &self.policy_stack.top.policies
    }

    /// The policies around the current file or function.
    pub fn parent_policies(&self) -> &Policies {
        let stack = &self.policy_stack;
        &stack.below[..stack.floor].last().unwrap_or(&stack.top).policies
    }

    pub fn set_policy(&mut self, policy: Policy, status: PolicyStatus) {
        let PolicyStack { top, below, .. } = &mut self.policy_stack;
        for entry in std::iter::once(top).chain(below.iter_mut().rev()) {
            entry.policies.set(policy, status);
            if !entry.weak {
                break;
            }
        }
    }

    pub fn push_policies(&mut self) {
        let stack = &mut self.policy_stack;
        stack.below.push(stack.top);
        stack.top.weak = false;
    }

    pub fn pop_policies(&mut self) -> Result {
        let stack = &mut self.policy_stack;
        let entry = (stack.below.len() > stack.floor).then(|| stack.below.pop()).flatten();
        stack.top = entry.ok_or_else(|| Error::message("cmake_policy POP without matching PUSH"))?;
        Ok(())
    }

    /// Whether a policy is new. While it is unset, warns with `detail` after the policy's standard text.
    pub fn policy_or_warn(&mut self, number: u16, detail: impl AsRef<[u8]>) -> bool {
        if self.policies().is_unset(number) {
            let separator = if detail.as_ref().is_empty() { "" } else { "\n" };
            self.warn_about(Category::Policy, cat!(Policy(number).warning(), separator, detail.as_ref()));
        }
        self.policies().is_new(number)
    }

    #[inline]
    pub(crate) fn leave_policies(&mut self, mark: PolicyMark) {
        if !self.policy_stack.leave(mark) && !self.is_stopped() {
            self.error("cmake_policy PUSH without matching POP");
        }
    }
}
