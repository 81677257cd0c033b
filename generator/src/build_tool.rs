//! The programs for which a build can be written.

use model::Value;

use crate::graph::Step;
use crate::session::Generator;
use crate::write::{make, ninja};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuildTool {
    Ninja,
    Make,
}

impl BuildTool {
    pub const ALL: [BuildTool; 2] = [BuildTool::Ninja, BuildTool::Make];

    /// The name that `-G` takes.
    pub fn name(self) -> &'static str {
        ["Ninja", "Unix Makefiles"][self as usize]
    }

    pub fn named(name: &[u8]) -> Option<BuildTool> {
        BuildTool::ALL.into_iter().find(|tool| tool.name().as_bytes() == name)
    }

    /// The file that the tool reads.
    pub(crate) fn manifest(self) -> Value {
        Value::constant(["build.ninja", "Makefile"][self as usize])
    }

    /// What comes before and after the steps.
    pub(crate) fn frame(self, generator: &Generator) -> (Vec<u8>, &'static str) {
        match self {
            BuildTool::Ninja => (ninja::header(generator), "default all\n"),
            BuildTool::Make => (make::header(generator), ""),
        }
    }

    /// `label` differs from call to call.
    pub(crate) fn section(self, generator: &Generator, steps: &[Step], label: usize) -> Vec<u8> {
        match self {
            BuildTool::Ninja => ninja::section(steps, label),
            BuildTool::Make => make::section(generator, steps),
        }
    }
}
