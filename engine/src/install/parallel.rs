//! Installing the directories of a project at the same time, which `INSTALL_PARALLEL` allows.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use interpreter::Host;
use interpreter::host::{Process, Stream};
use interpreter::prelude::*;
use model::OrderedMap;

use crate::Install;

/// Runs each directory's script with `definitions`, and returns the exit status. `None` if the project does not allow it.
pub fn run(host: &dyn Host, install: &Install, definitions: &[(&str, Option<Value>)]) -> Option<i32> {
    let top = host.locate(&install.binary_dir);
    let listing =
        host.read(&path::join(&top, generator::PARALLEL_INSTALL)).ok().filter(|listing| !listing.is_empty())?;
    let directories: Vec<_> = listing.split_str("\0").collect();
    let environment: OrderedMap<Value, Value> = host.environment().into_iter().collect();
    let jobs = install
        .jobs
        .as_ref()
        .or(environment.get(&b"CMAKE_INSTALL_PARALLEL_LEVEL"[..]))
        .and_then(|jobs| text::integer(jobs));
    let mut words = vec![install.settings.program.clone(), "-DCMAKE_INSTALL_LOCAL_ONLY=1".into()];
    words.extend(definitions.iter().filter_map(|(name, value)| Some(cat!("-D", name, "=", value.as_ref()?))));
    // How many scripts have started; how many have ended, and whether one has failed.
    let (started, ended) = (AtomicUsize::new(0), Mutex::new((0, false)));
    let work = || {
        while let Some(directory) = directories.get(started.fetch_add(1, Ordering::Relaxed)) {
            let script = path::join(directory, "cmake_install.cmake");
            let outcome = host.run(&Process::new([&words[..], &["-P".into(), script.clone()]].concat(), &environment));
            let mut ended = ended.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
            *ended = (ended.0 + 1, ended.1 || !outcome.as_ref().is_ok_and(|finished| finished.succeeded()));
            let (output, errors) = match outcome {
                Ok(finished) => (finished.output, finished.error),
                Err(error) => (Vec::new(), format!("Unable to run {}: {error}\n", words[0]).into_bytes()),
            };
            let name = path::within(&script, &top).unwrap_or(&script);
            host.print(Stream::Output, &cat!("[", ended.0, "/", directories.len(), "] ", name, "\n", output));
            host.print(Stream::Error, &errors);
        }
    };
    let threads = jobs.and_then(|jobs| usize::try_from(jobs).ok()).unwrap_or(1).clamp(1, directories.len());
    std::thread::scope(|scope| {
        // With fewer threads it only takes longer.
        (1..threads).for_each(|_| drop(std::thread::Builder::new().spawn_scoped(scope, work)));
        work();
    });
    let has_failed = ended.into_inner().map_or(true, |(_, has_failed)| has_failed);
    let component =
        definitions.iter().find(|(name, _)| *name == "CMAKE_INSTALL_COMPONENT").and_then(|(_, value)| value.as_ref());
    Some(i32::from(has_failed || !join_manifests(host, &top, &directories, component)))
}

/// Returns whether the list of all installed files was written.
fn join_manifests(host: &dyn Host, top: &[u8], directories: &[&[u8]], component: Option<&Value>) -> bool {
    let is_plain = |name: &Value| name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_.+-".contains(byte));
    let suffix = component.map(|name| cat!("_", if is_plain(name) { name.clone() } else { generator::digest(name) }));
    let file = cat!(top, "/install_manifest", suffix.unwrap_or_default(), ".txt");
    let parts =
        directories.iter().filter_map(|directory| host.read(&path::join(directory, "install_local_manifest.txt")).ok());
    let outcome = host.write(&file, &list::join_with(parts.filter(|part| !part.is_empty()), "\n"));
    outcome
        .map_err(|error| crate::session::refuse(host, &Error::message(format!("Cannot write {file}: {error}"))))
        .is_ok()
}
