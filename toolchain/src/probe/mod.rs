//! Runs the command lines of probes: each distinct step once, ahead of time where it can, and never again while all
//! that it read stays the same.

mod driver;
mod job;
mod line;
mod memory;
mod places;
mod prober;
mod query;
mod queue;
mod reads;
mod runner;
mod scout;
mod site;
mod store;
mod surveys;
mod task;
mod watch;

use std::hash::Hash;
use std::sync::{Mutex, MutexGuard, PoisonError};

use interpreter::Host;
use interpreter::host::{Process, Redirect};
pub use job::{Job, Step, Usage};
use model::{ByteSlice, OrderedMap, Value, cat};
pub use prober::{Prober, Setup};
pub use query::Query;
pub use queue::Parallelism;
pub use reads::breakdown;
pub use runner::Tally;
pub use watch::Watch;

pub type Environment = OrderedMap<Value, Value>;

/// Whether a program or a job succeeded, and all that it printed.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub succeeded: bool,
    pub log: Vec<u8>,
    /// The content of a job's product, if it has a use.
    pub product: Option<Value>,
}

/// Runs a program with both of its streams in one log. One that cannot start has failed.
pub fn capture(host: &dyn Host, environment: &Environment, directory: &Value, words: Vec<Value>) -> Outcome {
    let (status, log) = status_and_log(host, environment, directory, words);
    Outcome { succeeded: status == Some(0), log, product: None }
}

fn status_and_log(
    host: &dyn Host,
    environment: &Environment,
    directory: &Value,
    words: Vec<Value>,
) -> (Option<i32>, Vec<u8>) {
    let program = words.first().cloned().unwrap_or_default();
    let directory = Some(directory.clone());
    match host.run(&Process { directory, error: Redirect::WithOutput, ..Process::new(words, environment) }) {
        Ok(finished) => (finished.code(), finished.output),
        Err(error) => (None, cat!(program, ": ", error.to_string(), "\n").to_vec()),
    }
}

/// The environment in which tools print the English that detection reads.
pub fn in_english(environment: &Environment) -> Environment {
    let mut environment = environment.clone();
    environment.extend(["LC_ALL", "LC_MESSAGES", "LANG"].map(|name| (name.into(), "C".into())));
    environment
}

/// The text between `<marker>[` and `]` in a built file.
pub fn embedded<'a>(binary: &'a [u8], marker: &str) -> Option<&'a [u8]> {
    let (_, rest) = binary.split_once_str(&format!("{marker}["))?;
    Some(rest.split_once_str("]")?.0)
}

pub type Digest = u128;

pub fn digest(content: &(impl Hash + ?Sized)) -> Digest {
    let mut hasher = xxhash_rust::xxh3::Xxh3Default::new();
    content.hash(&mut hasher);
    hasher.digest128()
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
