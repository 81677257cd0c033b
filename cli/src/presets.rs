//! Choosing and listing presets, and `--workflow`.

use engine::presets::{Kind, Preset, Presets, Workflow};
use model::path::to_native;
use model::{Value, cat};

use crate::options::{Row, Words, describe, flag, put, setting};
use crate::{Outcome, Start, error, help, say};

pub const FILE_HELP: &str = "Read this file instead of CMakePresets.json and CMakeUserPresets.json.";

/// What the preset options of a command line ask for.
#[derive(Default)]
pub struct Choice {
    pub name: Option<Value>,
    pub file: Option<Value>,
    pub lists: bool,
    /// `None` is the current directory.
    pub source_dir: Option<Value>,
}

impl Choice {
    fn load(&self, start: &Start) -> Result<Presets, Value> {
        Presets::load(&*start.host, self.source_dir.as_ref().unwrap_or(Value::empty()), self.file.as_ref())
            .map_err(error)
    }

    pub fn list(&self, start: &Start, kinds: &[Kind]) -> Outcome {
        say(self.load(start)?.listing(kinds))
    }

    /// The chosen preset, whose environment this process then has.
    pub fn enter(&self, start: &Start, kind: Kind) -> Result<Option<Preset>, Value> {
        let Some(name) = &self.name else { return Ok(None) };
        let presets = self.load(start)?;
        let preset = find(&presets, kind, name)?;
        for (name, value) in preset.environment() {
            // SAFETY: the only other thread waits for this one to end.
            unsafe { std::env::set_var(to_native(&name), to_native(&value)) };
        }
        Ok(Some(preset))
    }
}

fn find(presets: &Presets, kind: Kind, name: &Value) -> Result<Preset, Value> {
    presets.find(kind, name).map_err(|problem| {
        let _ = say(presets.listing(&[kind]));
        error(problem)
    })
}

#[derive(Default)]
pub struct Request {
    preset: Choice,
    is_fresh: bool,
}

#[rustfmt::skip]
pub static WORKFLOW: &[Row<Request>] = &[
    setting("--preset", "<name>", "The workflow to run.", |workflow, name| put(&mut workflow.preset.name, name)),
    setting("--presets-file", "<file>", FILE_HELP, |workflow, file| put(&mut workflow.preset.file, file)),
    flag("--list-presets", "List the workflow presets.", |workflow| workflow.preset.lists = true),
    flag("--fresh", "Forget the cache of earlier runs.", |workflow| workflow.is_fresh = true),
];

pub fn workflow(mut words: Words, start: &Start) -> Outcome {
    let usage = || help::usage("--workflow <options>", &describe(WORKFLOW));
    let mut workflow = Request { preset: Choice { name: words.operand(), ..Choice::default() }, is_fresh: false };
    words.apply_all(&[WORKFLOW], &mut workflow).map_err(|problem| cat!(problem, "\n", usage()))?;
    let choice = &workflow.preset;
    if choice.lists {
        return choice.list(start, &[Kind::Workflow]);
    }
    let (name, presets) = (choice.name.as_ref().ok_or_else(usage)?, choice.load(start)?);
    let preset = find(&presets, Kind::Workflow, name)?;
    let (program, file) = (start.settings.program.clone(), choice.file.clone());
    Workflow { program, file, is_fresh: workflow.is_fresh }.run(&*start.host, &presets, &preset).map_err(error)
}
