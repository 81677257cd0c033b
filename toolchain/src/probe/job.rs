//! A probe as plain data, which any thread can run.

use model::{Value, path};

use super::Environment;

/// A shell command line that makes one file. Paths are relative to the job's folder.
#[derive(Clone, Debug, Hash)]
pub struct Step {
    pub command: Value,
    /// Empty for a step that only prints.
    pub output: Value,
}

#[derive(Clone, Debug, Default)]
pub struct Job {
    /// It is made, with the files, only when a step has to run.
    pub folder: Value,
    pub environment: Environment,
    /// Names and contents.
    pub files: Vec<(Value, Value)>,
    /// The last step makes the product from the outputs of the others.
    pub steps: Vec<Step>,
    pub usage: Usage,
}

/// What the caller does with the product of a probe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Usage {
    #[default]
    Nothing,
    Read,
    Run,
}

impl Job {
    pub fn product(&self) -> Option<Value> {
        self.steps.last().map(|step| path::absolute(&step.output, &self.folder))
    }
}
