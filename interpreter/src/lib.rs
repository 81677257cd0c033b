//! Evaluates CMake code: scopes, control flow, calls and diagnostics, with every effect behind [`Host`].

#![warn(clippy::unwrap_used, clippy::expect_used)]

extern crate self as interpreter;

pub mod arguments;
mod cache;
mod call;
mod call_stack;
mod closing;
mod code;
mod command;
mod computed;
mod condition;
mod context;
mod error;
mod execute;
mod expand;
mod files;
mod foreach;
mod hints;
pub mod host;
mod layout;
pub mod limits;
mod macros;
mod names;
mod observer;
mod operator;
mod pasted;
mod policy_stack;
mod program;
mod report;
mod scopes;
mod stopwatch;
pub mod template;
mod trace;
mod variables;

pub use arguments::Arguments;
pub use code::Code;
pub use command::{Builtin, Command, Invocation};
pub use computed::{Call, Deferred};
pub use context::{Context, Mode};
pub use derive::Arguments;
pub use error::{Error, Result};
pub use execute::Flow;
pub use hints::nearest;
pub use host::{Host, RealHost};
pub use layout::render;
pub use observer::{Defined, Observer};
pub use pasted::explained;
pub use policy_stack::{Actions, Isolation};
pub use program::is_flow_control;
pub use report::Action;
pub use stopwatch::Stopwatch;
pub use trace::{Profile, Tracer};
pub use variables::Access;

/// What a file that implements a command needs.
pub mod prelude {
    pub use model::{ByteSlice, Value, cat, list, path, put, text};

    pub use crate::{Arguments, Builtin, Command, Context, Error, Result, limits};
}
