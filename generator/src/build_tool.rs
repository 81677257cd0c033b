//! The programs for which a build can be written.

use model::Value;

use crate::graph::Step;
use crate::session::Generator;
use crate::write::{make, ninja};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuildTool {
    Ninja,
    Make,
    NinjaMultiConfig,
}

impl BuildTool {
    pub const ALL: [BuildTool; 3] = [BuildTool::Ninja, BuildTool::Make, BuildTool::NinjaMultiConfig];

    /// The name that `-G` takes.
    pub fn name(self) -> &'static str {
        ["Ninja", "Unix Makefiles", "Ninja Multi-Config"][self as usize]
    }

    pub fn named(name: &[u8]) -> Option<BuildTool> {
        BuildTool::ALL.into_iter().find(|tool| tool.name().as_bytes() == name)
    }

    /// The file that the tool reads.
    pub(crate) fn manifest(self) -> Value {
        Value::constant(if self == BuildTool::Make { "Makefile" } else { "build.ninja" })
    }

    /// What comes before and after the steps.
    pub(crate) fn frame(self, generator: &Generator) -> (Vec<u8>, &'static str) {
        match self {
            BuildTool::Make => (make::header(generator), ""),
            _ => (ninja::header(generator), if generator.output_prefix.is_empty() { ninja::FOOTER } else { "" }),
        }
    }

    /// `label` differs from call to call.
    pub(crate) fn section(self, generator: &Generator, steps: &[Step], label: usize) -> Vec<u8> {
        match self {
            BuildTool::Make => make::section(generator, steps),
            _ => ninja::section(steps, label),
        }
    }
}
