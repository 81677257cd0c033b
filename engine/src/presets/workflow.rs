//! Running the steps of a workflow preset.

use interpreter::Host;
use interpreter::host::{Process, Stream};
use model::{Value, cat};

use super::{Kind, Preset, Presets};

#[derive(Clone, Debug, Default)]
pub struct Workflow {
    /// The `rmake` program, which takes each step.
    pub program: Value,
    /// The presets file, where it is not the usual one.
    pub file: Option<Value>,
    pub is_fresh: bool,
}

impl Workflow {
    /// Returns the exit status of the first step that fails. No step starts unless all can be used.
    pub fn run(&self, host: &dyn Host, presets: &Presets, workflow: &Preset) -> Result<i32, Value> {
        let (steps, environment) = (workflow.steps(), host.environment().into_iter().collect());
        steps.iter().try_for_each(|(kind, name)| presets.find(*kind, name).map(drop))?;
        for (index, (kind, name)) in steps.iter().enumerate() {
            let (gap, number, count) = (if index == 0 { "" } else { "\n" }, index + 1, steps.len());
            let title =
                format!("{gap}Executing workflow step {number} of {count}: {} preset \"{name}\"\n\n", kind.name());
            host.print(Stream::Output, title.as_bytes());
            let process = Process::attached(self.command(*kind, name), &environment);
            match host.run(&process).map_err(|problem| problem.to_string())?.status() {
                0 => {}
                status => return Ok(status),
            }
        }
        Ok(0)
    }

    fn command(&self, kind: Kind, name: &Value) -> Vec<Value> {
        let mode = match kind {
            Kind::Build => Some("--build"),
            Kind::Test => Some("--test"),
            Kind::Package => Some("--package"),
            Kind::Configure | Kind::Workflow => self.is_fresh.then_some("--fresh"),
        };
        let file = self.file.as_ref().map(|file| cat!("--presets-file=", file));
        [Some(self.program.clone()), mode.map(Value::from), Some(cat!("--preset=", name)), file]
            .into_iter()
            .flatten()
            .collect()
    }
}
