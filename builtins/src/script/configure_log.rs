//! `CMakeConfigureLog.yaml`.

use interpreter::prelude::*;

use super::forms::reason;
use super::message::Logging;

/// Where this run's part of the log ends, before its closing line.
#[derive(Default)]
struct End(Option<u64>);

pub fn log_message(cx: &mut Context, text: &[u8]) -> Result {
    let mut fields = b"    message: |\n".to_vec();
    for line in text.lines() {
        put!(fields, "      ", line.replace("\\", "\\\\"), "\n");
    }
    log_event(cx, "message-v1", &fields)
}

/// Adds an event to `CMakeConfigureLog.yaml`. `fields` is YAML, indented by four spaces.
pub fn log_event(cx: &mut Context, kind: &str, fields: &[u8]) -> Result {
    if cx.mode == interpreter::Mode::Script {
        return Ok(());
    }
    let (source_dir, binary_dir) = (cx.model.root().source_dir.clone(), cx.model.root().binary_dir.clone());
    let file = path::join(&binary_dir, "CMakeFiles/CMakeConfigureLog.yaml");
    let earlier = cx.state::<End>().0;
    let mut event = Vec::new();
    put!(event, if earlier.is_none() { "\n---\nevents:\n" } else { "" }, "  -\n    kind: \"", kind, "\"\n");
    let backtrace = cx.backtrace();
    let calls = backtrace.locations().filter(|call| !call.command.is_empty()).map(|call| {
        cat!(path::within(&call.file, &source_dir).unwrap_or(&call.file), ":", call.line, " (", call.command, ")")
    });
    write_sequence(&mut event, "backtrace", calls);
    write_sequence(&mut event, "checks", cx.state::<Logging>().checks.iter().rev().cloned());
    put!(event, model::secrets::without_passwords(fields));
    let start = earlier.unwrap_or_else(|| cx.host.metadata(&file).map_or(0, |log| log.size));
    cx.state::<End>().0 = Some(start + event.len() as u64);
    put!(event, "...\n");
    let written = cx.host.create_directories(path::parent(&file)).and_then(|()| cx.host.patch(&file, start, &event));
    written.map_err(|error| Error::usage(cat!("cannot write\n  ", file, "\nbecause: ", reason(&error))))
}

fn write_sequence(out: &mut Vec<u8>, name: &str, items: impl Iterator<Item = Value>) {
    for (position, item) in items.enumerate() {
        if position == 0 {
            put!(*out, "    ", name, ":\n");
        }
        put!(*out, "      - ", super::string::json_string(&item), "\n");
    }
}
