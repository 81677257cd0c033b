//! `--debugger`, around a configure or a script.

use engine::{Settings, Value};
use ide::dap::Debugger;
use model::cat;
use model::path::to_native;

use crate::configure::Request;
use crate::options::{Row, flag, put, strict};
use crate::{Outcome, error, say};

#[rustfmt::skip]
pub static OPTIONS: &[Row<Request>] = &[
    flag("--debugger", "Let a debugger's client control the run.", |request| request.debugging.is_on = true),
    strict("--debugger-pipe", "<socket>", "Where that client connects.", "No path specified for --debugger-pipe",
        |request, socket| put(&mut request.debugging.socket, socket)),
    strict("--debugger-dap-log", "<file>", "Log the debugger's messages there.", "No file specified for --debugger-dap-log",
        |request, file| put(&mut request.debugging.log, file)),
];

/// What the debugger's options ask for.
#[derive(Default)]
pub struct Debugging {
    pub is_on: bool,
    pub socket: Option<Value>,
    pub log: Option<Value>,
}

impl Debugging {
    /// Runs an evaluation, with a client in control of it if that is asked for.
    pub fn around(&self, mut settings: Settings, evaluate: impl FnOnce(Settings) -> i32) -> Outcome {
        if !self.is_on {
            return Ok(evaluate(settings));
        }
        let socket =
            self.socket.as_ref().ok_or_else(|| error("--debugger-pipe must be set when debugging is enabled."))?;
        let announce = || drop(say("Running with debugger on.\nWaiting for debugger client to connect...\n"));
        let debugger = Debugger::attach(to_native(socket), self.log.as_ref().map(|file| to_native(file)), announce)
            .map_err(|cause| error(cat!("Failed to start the debugger on ", socket, ": ", cause.to_string())))?;
        say("Debugger client connected.\n")?;
        settings.observing = Some(debugger.observing());
        let status = evaluate(settings);
        debugger.finish(status);
        Ok(status)
    }
}
