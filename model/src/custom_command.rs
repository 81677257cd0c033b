//! A build step whose command lines the project wrote.

use crate::{Backtrace, Policies, TargetId, Value};

/// Any text here may hold generator expressions.
#[derive(Clone, Debug, Default)]
pub struct CustomCommand {
    pub outputs: Vec<Value>,
    pub byproducts: Vec<Value>,
    pub lines: Vec<Vec<Value>>,
    pub depends: Vec<Value>,
    /// The files of `IMPLICIT_DEPENDS`, each with its language. They are among `depends` too.
    pub scanned: Vec<(Value, Value)>,
    pub main_dependency: Option<Value>,
    pub working_directory: Option<Value>,
    pub comment: Option<Value>,
    pub depfile: Option<Value>,
    pub job_pool: Option<Value>,
    pub verbatim: bool,
    pub uses_terminal: bool,
    pub shares_job_server: bool,
    pub expands_lists: bool,
    pub depends_explicit_only: bool,
    pub codegen: bool,
    /// The target to whose build the command is attached.
    pub target: Option<TargetId>,
    pub policies: Policies,
    pub origin: Backtrace,
}

/// When a command that is attached to a target runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuildEvent {
    PreBuild,
    PreLink,
    PostBuild,
}
