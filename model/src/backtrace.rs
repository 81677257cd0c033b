//! Where in the project's files something came from.

use std::sync::Arc;

use crate::Value;

/// A command in a file, or the file as a whole when `line` is 0.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Location {
    pub file: Value,
    pub line: u32,
    /// The command's name as written.
    pub command: Value,
}

impl Location {
    /// The line of a directory's file while its deferred calls run.
    pub const DEFERRED: u32 = u32::MAX;
}

/// A call stack that shares its callers with other stacks.
#[derive(Clone, Debug, Default)]
pub struct Backtrace(Option<Arc<Link>>);

#[derive(Debug)]
struct Link {
    location: Location,
    caller: Option<Arc<Link>>,
}

// One link at a time, so that a deep stack costs no native one.
impl Drop for Link {
    fn drop(&mut self) {
        while let Some(mut caller) = self.caller.take().and_then(Arc::into_inner) {
            self.caller = caller.caller.take();
        }
    }
}

impl Backtrace {
    pub const NONE: Backtrace = Backtrace(None);

    /// This stack with one more call on top.
    pub fn then(&self, location: Location) -> Backtrace {
        Backtrace(Some(Arc::new(Link { location, caller: self.0.clone() })))
    }

    /// The most recent call comes first.
    pub fn locations(&self) -> impl Iterator<Item = &Location> {
        std::iter::successors(self.0.as_deref(), |link| link.caller.as_deref()).map(|link| &link.location)
    }

    pub fn top(&self) -> Option<&Location> {
        self.locations().next()
    }
}

/// A value with its origin.
#[derive(Clone, Debug, Default)]
pub struct Traced<T = Value> {
    pub value: T,
    pub origin: Backtrace,
}
