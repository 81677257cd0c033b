//! Probes that are whole projects. Each is configured by a process of its own, as it has its own cache and output.

use interpreter::host::{Process, Redirect, Stream};
use interpreter::prelude::*;
use toolchain::probe::{Outcome, capture};

use super::{Built, Folder, new_folder, scratch};
use crate::languages::system::{OUTER_RECORDS, records};

fn command(cx: &Context, source: &Value, binary: &Value, settings: &[(Value, Value)]) -> Vec<Value> {
    let mut words = vec![
        cx.value("CMAKE_COMMAND"),
        cat!("-S", source),
        cat!("-B", binary),
        cat!("-G", cx.value("CMAKE_GENERATOR")),
    ];
    words.push(cat!("-DCMAKE_MAKE_PROGRAM=", cx.value("CMAKE_MAKE_PROGRAM")));
    words.extend(settings.iter().map(|(name, value)| cat!("-D", name, "=", value)));
    words
}

/// Configures a project in its own folder, sharing nothing with the caller but the build program and these settings.
pub fn configure_apart(cx: &Context, folder: &Value, settings: &[(Value, Value)]) -> Outcome {
    capture(&*cx.host, &cx.environment, folder, command(cx, folder, folder, settings))
}

/// The options that fill the cache or choose warnings. Any other word could be taken for the source folder.
fn cache_options(flags: &[Value]) -> Vec<Value> {
    let (mut flags, mut options) = (flags.iter().cloned(), Vec::new());
    while let Some(flag) = flags.next() {
        if let [b'-', b'D' | b'U' | b'C' | b'W', joined @ ..] = flag.bytes() {
            let value = joined.is_empty().then(|| flags.next()).flatten();
            options.extend([flag].into_iter().chain(value));
        }
    }
    options
}

/// Configures a project with the caller's compilers, and builds one target of it or all.
pub(super) fn build(
    cx: &mut Context,
    source: &Value,
    binary: Option<Value>,
    target: Option<&Value>,
    flags: &[Value],
) -> Result<Built> {
    let folder = match binary {
        Some(path) => Folder { path, host: None },
        None => {
            let name = super::name_of(cx, &(source, flags));
            let path = new_folder(cx, &name);
            Folder::new(cx, path)
        }
    };
    let mut settings = vec![(OUTER_RECORDS.into(), records(cx))];
    settings.extend(
        cx.non_empty("CMAKE_TRY_COMPILE_CONFIGURATION").map(|name| (cx.model.configurations_variable().into(), name)),
    );
    if cx.policies().is_new(137) {
        settings.extend(scratch::platform_settings(cx));
    }
    if cx.model.properties.is_on("PROPAGATE_TOP_LEVEL_INCLUDES_TO_TRY_COMPILE") {
        settings.extend(
            cx.non_empty("CMAKE_PROJECT_TOP_LEVEL_INCLUDES")
                .map(|files| ("CMAKE_PROJECT_TOP_LEVEL_INCLUDES".into(), files)),
        );
    }
    let words = command(cx, source, &folder.path, &settings).into_iter().chain(cache_options(flags)).collect();
    let configure = Process { output: Redirect::Discard, ..Process::new(words, &cx.environment) };
    let configured = cx.host.run(&configure).unwrap_or_default();
    cx.host.print(Stream::Error, &configured.error);
    if !configured.succeeded() {
        return Err(Error::message("Failed to configure test project build system.").fatal());
    }
    let mut words = vec![cx.value("CMAKE_COMMAND"), "--build".into(), folder.path.clone(), "--verbose".into()];
    words.extend(target.filter(|name| !name.is_empty()).into_iter().flat_map(|name| ["--target".into(), name.clone()]));
    let outcome = capture(&*cx.host, &cx.environment, &folder.path, words);
    let log = cat!("Change Dir: '", folder.path, "'\n\n", outcome.log);
    Ok(Built { succeeded: outcome.succeeded, log, content: Value::EMPTY, product: Value::EMPTY, folder })
}
