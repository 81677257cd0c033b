//! The policy and warning settings of nested scopes.

use model::{Category, Policies, Policy, PolicyStatus, cat};

use crate::{Action, Context, Error, Result};

/// What each [`Category`] of warning does.
pub type Actions = [Action; Category::ALL.len()];

#[derive(Clone, Copy)]
struct Entry<T> {
    settings: T,
    /// A function's or macro's entry, which passes changes on to its caller's.
    weak: bool,
}

pub(crate) struct Stack<T> {
    top: Entry<T>,
    below: Vec<Entry<T>>,
    /// `POP` cannot go below this height.
    floor: usize,
}

/// A stack's height and floor, to go back to.
type Level = (usize, usize);

#[derive(Clone, Copy)]
pub(crate) struct PolicyMark {
    policies: Option<Level>,
    actions: Option<Level>,
}

/// Which settings a file or block keeps to itself.
#[derive(Clone, Copy)]
pub struct Isolation {
    pub policies: bool,
    pub diagnostics: bool,
}

impl From<bool> for Isolation {
    fn from(both: bool) -> Isolation {
        Isolation { policies: both, diagnostics: both }
    }
}

impl<T: Copy> Stack<T> {
    pub fn new(settings: T) -> Self {
        Stack { top: Entry { settings, weak: false }, below: Vec::new(), floor: 0 }
    }

    /// Starts a stretch of code that must pop what it pushes, with its own entry if `own` is given.
    #[inline]
    fn enter(&mut self, own: Option<Entry<T>>) -> Level {
        let level = (self.below.len(), self.floor);
        if let Some(own) = own {
            self.below.push(std::mem::replace(&mut self.top, own));
        }
        self.floor = self.below.len();
        level
    }

    fn enter_copy(&mut self, is_own: bool) -> Level {
        self.enter(is_own.then_some(Entry { weak: false, ..self.top }))
    }

    /// Returns whether every push had its pop.
    #[inline]
    fn leave(&mut self, (height, floor): Level) -> bool {
        let balanced = self.below.len() == self.floor;
        if let Some(&entry) = self.below.get(height) {
            self.top = entry;
            self.below.truncate(height);
        }
        self.floor = floor;
        balanced
    }

    fn change(&mut self, change: impl Fn(&mut T)) {
        for entry in std::iter::once(&mut self.top).chain(self.below.iter_mut().rev()) {
            change(&mut entry.settings);
            if !entry.weak {
                break;
            }
        }
    }

    fn push(&mut self) {
        self.below.push(self.top);
        self.top.weak = false;
    }

    fn pop(&mut self, command: &str) -> Result {
        let entry = (self.below.len() > self.floor).then(|| self.below.pop()).flatten();
        self.top = entry.ok_or_else(|| Error::message(cat!(command, " POP without matching PUSH")))?;
        Ok(())
    }
}

impl Context {
    #[inline]
    pub fn policies(&self) -> &Policies {
        &self.policy_stack.top.settings
    }

    /// The policies around the current file or function.
    pub fn parent_policies(&self) -> &Policies {
        let stack = &self.policy_stack;
        &stack.below[..stack.floor].last().unwrap_or(&stack.top).settings
    }

    pub fn set_policy(&mut self, policy: Policy, status: PolicyStatus) {
        self.policy_stack.change(|policies| policies.set(policy, status));
    }

    pub fn push_policies(&mut self) {
        self.policy_stack.push();
    }

    pub fn has_pushed_policies(&self) -> bool {
        self.policy_stack.below.len() > self.policy_stack.floor
    }

    pub fn pop_policies(&mut self) -> Result {
        self.policy_stack.pop("cmake_policy")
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
    pub fn actions(&self) -> &Actions {
        &self.action_stack.top.settings
    }

    pub fn set_actions(&mut self, actions: Actions) {
        self.action_stack.change(|old| *old = actions);
    }

    /// Changes the action of a category, and of its children too if `recurses`.
    pub fn change_action(&mut self, category: Category, recurses: bool, change: impl Fn(Action) -> Action) {
        for other in
            Category::ALL.into_iter().filter(|&other| other == category || recurses && other.parent() == Some(category))
        {
            let action = change(self.actions()[other as usize]);
            self.action_stack.change(|actions| actions[other as usize] = action);
        }
    }

    pub fn push_actions(&mut self) {
        self.action_stack.push();
    }

    pub fn pop_actions(&mut self) -> Result {
        self.action_stack.pop("cmake_diagnostic")
    }

    /// Starts a file, which must pop what it pushes.
    pub(crate) fn enter_file(&mut self, own: Isolation) -> PolicyMark {
        let policies = Some(self.policy_stack.enter_copy(own.policies));
        PolicyMark { policies, actions: Some(self.action_stack.enter_copy(own.diagnostics)) }
    }

    pub(crate) fn enter_block(&mut self, own: Isolation) -> PolicyMark {
        let policies = own.policies.then(|| self.policy_stack.enter_copy(true));
        PolicyMark { policies, actions: own.diagnostics.then(|| self.action_stack.enter_copy(true)) }
    }

    /// Starts a function or macro, with the settings of its definition.
    #[inline]
    pub(crate) fn enter_body(&mut self, policies: &Policies, actions: Actions) -> PolicyMark {
        let policies = Some(self.policy_stack.enter(Some(Entry { settings: *policies, weak: true })));
        PolicyMark { policies, actions: Some(self.action_stack.enter(Some(Entry { settings: actions, weak: true }))) }
    }

    #[inline]
    pub(crate) fn leave_policies(&mut self, mark: PolicyMark) {
        if mark.policies.is_some_and(|level| !self.policy_stack.leave(level)) && !self.is_stopped() {
            self.error("cmake_policy PUSH without matching POP");
        }
        if mark.actions.is_some_and(|level| !self.action_stack.leave(level)) && !self.is_stopped() {
            self.error("cmake_diagnostic PUSH without matching POP");
        }
    }
}
