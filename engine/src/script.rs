//! Running a script, as `-P` does.

use std::sync::Arc;

use interpreter::{Host, Mode};
use model::{Value, cat, path};

use crate::{Settings, session};

#[derive(Clone, Debug, Default)]
pub struct Script {
    pub file: Value,
    /// The whole command line, for `CMAKE_ARGV<n>`.
    pub command_line: Vec<Value>,
    pub settings: Settings,
}

impl Script {
    /// Returns the exit status.
    pub fn run(&self, host: Arc<dyn Host>) -> i32 {
        let mut cx = self.context(host);
        if let Err(error) = self.evaluate(&mut cx) {
            cx.report_unplaced(&error);
        }
        self.settings.reporting.finish(&mut cx);
        cx.exit_code.unwrap_or(i32::from(cx.failed))
    }

    pub(crate) fn context(&self, host: Arc<dyn Host>) -> interpreter::Context {
        let directory = host.current_directory();
        let mut cx = session::start(host, Mode::Script, directory.clone(), directory.clone());
        cx.set("CMAKE_SCRIPT_MODE_FILE", path::absolute(&self.file, &directory));
        cx.set("CMAKE_ARGC", self.command_line.len());
        for (position, word) in self.command_line.iter().enumerate() {
            cx.set(cat!("CMAKE_ARGV", position), word);
        }
        cx
    }

    pub(crate) fn evaluate(&self, cx: &mut interpreter::Context) -> interpreter::Result {
        let file = cx.value("CMAKE_SCRIPT_MODE_FILE");
        session::apply(cx, &self.settings).and_then(|()| session::run_file(cx, &file, &self.file))
    }
}

/// A context in which the scripts of a build folder can be evaluated.
pub fn script_context(host: Arc<dyn Host>, settings: &Settings, directory: &Value) -> interpreter::Context {
    let mut cx = session::start(host, Mode::Script, directory.clone(), directory.clone());
    if let Err(error) = session::apply(&mut cx, settings) {
        cx.report_unplaced(&error);
    }
    cx
}
