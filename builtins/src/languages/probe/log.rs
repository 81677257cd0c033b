//! The entries of probes in `CMakeConfigureLog.yaml`, where users look for the cause of a failed check.

use interpreter::prelude::*;

use super::{Built, Streams};

fn block(out: &mut Vec<u8>, key: &str, text: &[u8]) {
    put!(*out, "      ", key, ": |\n");
    text.lines().for_each(|line| put!(*out, "        ", line.replace("\\", "\\\\"), "\n"));
}

fn quoted(text: &[u8]) -> Value {
    cat!("\"", text.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n"), "\"")
}

pub(super) fn record(
    cx: &mut Context,
    variable: &[u8],
    description: Option<&Value>,
    built: &Built,
    run: Option<(&Value, &Streams)>,
) {
    let mut event = Vec::new();
    description.into_iter().for_each(|text| put!(event, "    description: ", quoted(text), "\n"));
    let folder = quoted(&built.folder.path);
    put!(event, "    directories:\n      source: ", folder, "\n      binary: ", folder, "\n");
    put!(event, "    buildResult:\n      variable: ", quoted(variable), "\n");
    block(&mut event, "stdout", &built.log);
    put!(event, "      exitCode: ", u32::from(!built.succeeded), "\n");
    if let Some((variable, streams)) = run {
        put!(event, "    runResult:\n      variable: ", quoted(variable), "\n");
        block(&mut event, "stdout", &streams.output);
        block(&mut event, "stderr", &streams.error);
        put!(event, "      exitCode: ", streams.status, "\n");
    }
    // A log that cannot be written changes no answer, and the build files' writer will report the folder.
    crate::script::log_event(cx, if run.is_some() { "try_run-v1" } else { "try_compile-v1" }, &event).ok();
}
