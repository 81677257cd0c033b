//! A test for ctest.

use crate::{Backtrace, Policies, Properties, Value};

#[derive(Clone, Debug, Default)]
pub struct Test {
    pub command: Vec<Value>,
    /// Added without `NAME`, so that its command is taken literally.
    pub old_style: bool,
    pub configurations: Vec<Value>,
    pub expands_lists: bool,
    /// Targets and files that must be built before it runs.
    pub build_depends: Vec<Value>,
    pub properties: Properties,
    pub policies: Policies,
    pub origin: Backtrace,
}

/// What `discover_tests()` declares.
#[derive(Clone, Debug)]
pub struct Discovery {
    /// How many of the directory's tests come before it.
    pub position: usize,
    /// The program that lists the tests and runs them.
    pub test: Test,
    /// The other keywords, with their values.
    pub settings: Vec<(&'static str, Vec<Value>)>,
}
