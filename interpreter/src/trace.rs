//! Traces and profiles: a record of each command as it runs.

use std::io::{BufWriter, Write};
use std::time::{Duration, UNIX_EPOCH};

use model::secrets::without_passwords;
use model::{ByteSlice, Value, cat, list, path};
use serde_json::json;

use crate::host::{Sink, Stream};
use crate::{Context, Invocation};

#[derive(Default)]
pub struct Tracer {
    /// From the command line: whether arguments are expanded.
    pub forced: Option<bool>,
    /// The same for each open `cmake_language(TRACE ON)`.
    pub requests: Vec<bool>,
    pub is_json: bool,
    /// The files to trace; none means all.
    pub sources: Vec<Value>,
    /// `None` is standard error.
    pub output: Option<BufWriter<Box<dyn Sink>>>,
    pub profile: Option<Profile>,
}

/// Events in Google's trace format. The list is closed when this is dropped.
pub struct Profile {
    output: BufWriter<Box<dyn Sink>>,
    is_empty: bool,
}

impl Profile {
    pub fn new(output: Box<dyn Sink>) -> Profile {
        Profile { output: BufWriter::new(output), is_empty: true }
    }
}

// A record that cannot be written must not stop the run that it describes.
impl Drop for Profile {
    fn drop(&mut self) {
        let _ = self.output.write_all(if self.is_empty { b"[]" } else { b"]" });
    }
}

impl Context {
    /// Changes what is recorded.
    pub fn with_tracer<T>(&mut self, change: impl FnOnce(&mut Tracer) -> T) -> T {
        let result = change(&mut self.tracer);
        self.is_observed = self.tracer.forced.is_some()
            || !self.tracer.requests.is_empty()
            || self.tracer.profile.is_some()
            || self.observer.is_some();
        result
    }

    pub fn is_observed(&self) -> bool {
        self.is_observed
    }

    /// Writes one line of the trace.
    pub fn write_trace(&mut self, line: &[u8]) {
        match &mut self.tracer.output {
            Some(file) => drop(file.write_all(line)),
            None => self.host.print(Stream::Error, line),
        }
    }

    fn clock(&self) -> Duration {
        self.host.now().duration_since(UNIX_EPOCH).unwrap_or_default()
    }

    #[cold]
    pub(crate) fn trace(&mut self, call: Invocation) {
        self.tell_observer(|observer, cx| observer.before(cx, call));
        let Some(expands) = self.tracer.forced.max(self.tracer.requests.last().copied()) else { return };
        let (tracer, place) = (&self.tracer, call.program.location(call.index));
        let is_chosen = |source: &Value| place.file.ends_with(source) && path::name(source) == path::name(&place.file);
        if !tracer.sources.is_empty() && !tracer.sources.iter().any(is_chosen) {
            return;
        }
        let mut argument = |position| {
            let expanded = expands.then(|| self.evaluate(call, position).ok()).flatten();
            without_passwords(&expanded.unwrap_or_else(|| call.shown(position)))
        };
        let arguments: Vec<Value> = (0..call.arguments.len()).map(&mut argument).collect();
        let deferred_id = call.program.deferred_id.as_ref();
        if !self.tracer.is_json {
            let deferred = deferred_id.map(|id| cat!(":DEFERRED:", id)).unwrap_or_default();
            let arguments = list::join_with(arguments.iter().map(|argument| cat!(argument, " ")), "");
            return self.write_trace(&cat!(
                place.file,
                "(",
                place.line,
                ")",
                deferred,
                ":  ",
                place.command,
                "(",
                arguments,
                ")\n"
            ));
        }
        let (command, source) = (&call.program.tree.commands[call.index], &call.program.source);
        let lines = source
            .get(command.name.start as usize..command.end as usize)
            .map_or(0, |text| text.find_iter("\n").count());
        let mut record = json!({
            "args": arguments.iter().map(Value::to_string).collect::<Vec<_>>(),
            "cmd": place.command.to_string(),
            "defer": deferred_id.map(Value::to_string),
            "file": place.file.to_string(),
            "frame": self.file_stack().count(),
            "global_frame": self.depth(),
            "line": place.line,
            "line_end": (lines > 0).then_some(place.line as usize + lines),
            "time": self.clock().as_secs_f64(),
        });
        record.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
        self.write_trace(format!("{record}\n").as_bytes());
    }

    /// Records that a command begins, or with `None` that the last one ends.
    #[cold]
    pub(crate) fn profile(&mut self, call: Option<Invocation>) {
        let Some(time) = self.tracer.profile.as_ref().map(|_| self.clock().as_micros() as u64) else { return };
        let Some(profile) = &mut self.tracer.profile else { return };
        let mut event = json!({ "ph": if call.is_some() { "B" } else { "E" }, "pid": 1, "tid": 0, "ts": time });
        if let Some(call) = call {
            let place = call.program.location(call.index);
            let arguments = list::join_with((0..call.arguments.len()).map(|position| call.shown(position)), " ");
            event["cat"] = "script".into();
            event["name"] = place.command.lower().to_string().into();
            event["args"] = json!({ "location": format!("{}:{}", place.file, place.line) });
            if !call.arguments.is_empty() {
                event["args"]["functionArgs"] = without_passwords(&arguments).to_string().into();
            }
        }
        let lead = if std::mem::take(&mut profile.is_empty) { '[' } else { ',' };
        let _ = write!(profile.output, "{lead}{}", format!("{event:#}").replace("\": ", "\" : "));
    }
}
