//! What a project's child processes gave in the last configure, kept in the build folder for analyses.

use std::sync::{Mutex, PoisonError};

use interpreter::Host;
use interpreter::host::{Exit, Finished, Followed, Process};
use model::{Value, path};
use rustc_hash::FxHashMap;
use toolchain::probe::{Digest, digest};

const FILE: &str = "CMakeFiles/rmake-answers-1";

/// The digest of a pipeline, its exit codes and its two streams.
type Answer = (Digest, Vec<i32>, Vec<u8>, Vec<u8>);

fn load(host: &dyn Host, binary_dir: &[u8]) -> Vec<Answer> {
    host.read(&path::join(binary_dir, FILE)).ok().and_then(|bytes| borsh::from_slice(&bytes).ok()).unwrap_or_default()
}

pub fn save(followed: &Followed, binary_dir: &Value) {
    let code = |exit: &Exit| if let Exit::Code(code) = exit { *code } else { 1 };
    let mut answers: Vec<Answer> = Vec::new();
    followed.each_answer(|pipeline, answer| {
        answers.push((
            digest(pipeline),
            answer.exits.iter().map(code).collect(),
            answer.output.clone(),
            answer.error.clone(),
        ));
    });
    answers.sort_by_key(|answer| answer.0);
    if let Some(bytes) = borsh::to_vec(&answers).ok().filter(|_| !answers.is_empty()) {
        // Output may be secret. Without the file, an analysis only knows less.
        followed.update(&path::join(binary_dir, FILE), &bytes, Some(0o600)).ok();
    }
}

/// Gives each pipeline its recorded answers in turn.
pub fn replay(host: &dyn Host, binary_dir: &[u8]) -> impl Fn(&Process) -> Option<Finished> + Send + Sync + use<> {
    let mut known = FxHashMap::<Digest, Vec<Finished>>::default();
    for (key, codes, output, error) in load(host, binary_dir).into_iter().rev() {
        let exits = codes.into_iter().map(Exit::Code).collect();
        known.entry(key).or_default().push(Finished { exits, output, error, ..Finished::default() });
    }
    let known = Mutex::new(known);
    move |process| known.lock().unwrap_or_else(PoisonError::into_inner).get_mut(&digest(&process.pipeline[..]))?.pop()
}
