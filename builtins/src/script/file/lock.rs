//! `file(LOCK)`.

use std::io::ErrorKind;
use std::time::Duration;

use interpreter::prelude::*;

use crate::script::file::tree::conclude;

#[derive(Arguments)]
struct Lock {
    #[positional]
    path: Value,
    directory: bool,
    release: bool,
    guard: Option<Value>,
    result_variable: Value,
    timeout: Option<Value>,
    #[unparsed]
    unknown: Vec<Value>,
    #[missing]
    missing: Vec<Value>,
}

const GUARDS: &str = "expected FUNCTION, FILE or PROCESS after GUARD";

pub fn lock(cx: &mut Context, arguments: &[Value]) -> Result {
    arguments.first().ok_or_else(|| Error::message("sub-command LOCK requires at least two arguments."))?;
    let options = Lock::parse(arguments)?;
    if let Some(unknown) = options.unknown.first() {
        let expected = "expected DIRECTORY, RELEASE, GUARD, RESULT_VARIABLE or TIMEOUT\nbut got: \"";
        return Err(Error::message(cat!(expected, unknown, "\".")));
    }
    match options.missing.first().map(Value::keyword) {
        None => {}
        Some("GUARD") => return Err(Error::message(GUARDS)),
        Some("TIMEOUT") => return Err(Error::message("expected timeout value after TIMEOUT")),
        Some(_) => return Err(Error::message("expected variable name after RESULT_VARIABLE")),
    }
    let extent = match options.guard.as_ref().map(Value::bytes) {
        None | Some(b"PROCESS") => Some(0),
        Some(guard @ (b"FUNCTION" | b"FILE")) => cx.extent(guard == b"FUNCTION"),
        Some(other) => return Err(Error::message(cat!(GUARDS, ", but got:\n  \"", other, "\"."))),
    };
    let seconds = |text: &Value| {
        let seconds = text::integer(text).and_then(|seconds| u64::try_from(seconds).ok()).map(Duration::from_secs);
        seconds.ok_or_else(|| Error::message(cat!("TIMEOUT value \"", text, "\" is not an unsigned integer.")))
    };
    let timeout = options.timeout.as_ref().map(seconds).transpose()?;
    let file = cx.source_path(&cat!(options.path, if options.directory { "/cmake.lock" } else { "" }));
    let outcome = if options.release {
        cx.release(&file);
        Ok(())
    } else if cx.is_holding(&file) {
        // Even closing the file would give up the lock, so it is not opened again.
        Err("File already locked".into())
    } else {
        let not_made = |kind: &str, path: &[u8]| {
            Error::message(cat!(kind, "\n  \"", path, "\"\ncreation failed (check permissions).")).fatal()
        };
        cx.host.create_directories(path::parent(&file)).map_err(|_| not_made("directory", path::parent(&file)))?;
        cx.host.append(&file, b"").map_err(|_| not_made("file", &file))?;
        match extent.map(|extent| (extent, cx.host.lock(&file, timeout))) {
            None => Err("'GUARD FUNCTION' not used in function definition".into()),
            Some((_, Err(error))) if error.kind() == ErrorKind::TimedOut => Err("Timeout reached".into()),
            Some((extent, lock)) => lock
                .map(|lock| cx.hold(extent, file.clone(), lock))
                .map_err(|error| crate::script::forms::reason(&error).into()),
        }
    };
    conclude(cx, &options.result_variable, outcome, |problem| problem).map_err(|error| {
        Error::message(cat!("error locking file\n  \"", file, "\"\n", error.text().unwrap_or(Value::empty()), "."))
            .fatal()
    })
}
