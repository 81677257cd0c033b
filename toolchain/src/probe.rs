//! Runs the command lines of a probe, and remembers links by their content.

use std::sync::Mutex;

use interpreter::Host;
use interpreter::host::{Metadata, Process, Redirect};
use model::{ByteSlice, OrderedMap, Value, cat, path, put, shell};
use rustc_hash::FxHashMap;

pub type Environment = OrderedMap<Value, Value>;

/// Whether a program succeeded, and all that it printed.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub succeeded: bool,
    pub log: Vec<u8>,
}

/// Runs a program with both of its streams in one log. One that cannot start has failed.
pub fn capture(host: &dyn Host, environment: &Environment, directory: &Value, words: Vec<Value>) -> Outcome {
    let program = words.first().cloned().unwrap_or_default();
    let directory = Some(directory.clone());
    match host.run(&Process { directory, error: Redirect::WithOutput, ..Process::new(words, environment) }) {
        Ok(finished) => Outcome { succeeded: finished.succeeded(), log: finished.output },
        Err(error) => Outcome { succeeded: false, log: cat!(program, ": ", error.to_string(), "\n").to_vec() },
    }
}

/// The environment in which tools print the English that detection reads.
pub fn in_english(environment: &Environment) -> Environment {
    let mut environment = environment.clone();
    environment.extend(["LC_ALL", "LC_MESSAGES", "LANG"].map(|name| (name.into(), "C".into())));
    environment
}

/// Does the work for all items at the same time.
pub fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let Some((last, others)) = items.split_last() else { return Vec::new() };
    std::thread::scope(|scope| {
        let threads: Vec<_> = others.iter().map(|item| scope.spawn(|| work(item))).collect();
        let own = work(last);
        let joined =
            threads.into_iter().map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        joined.chain([own]).collect()
    })
}

/// A shell command line that makes one file. Paths are relative to the job's directory.
#[derive(Clone, Debug)]
pub struct Step {
    pub command: Value,
    pub output: Value,
}

/// A probe as plain data, which any thread can run.
#[derive(Clone, Debug)]
pub struct Job {
    pub directory: Value,
    pub environment: Environment,
    /// The last step makes the product from the outputs of the others.
    pub steps: Vec<Step>,
    pub usage: Usage,
}

/// What the caller does with the product of a probe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Usage {
    #[default]
    Nothing,
    Read,
    Run,
}

/// All that a link depends on, apart from the system's own libraries.
#[derive(PartialEq, Eq, Hash)]
struct LinkKey {
    command: Value,
    objects: Vec<Vec<u8>>,
    environment: Vec<(Value, Value)>,
}

struct Link {
    /// The files that the command names, as they were.
    inputs: Vec<Option<Metadata>>,
    log: Vec<u8>,
    /// Kept only when it was asked for.
    product: Option<Vec<u8>>,
}

/// Runs jobs. Most checks compile to the same few objects, so one successful link answers for many.
#[derive(Default)]
pub struct Runner {
    links: Mutex<FxHashMap<LinkKey, Link>>,
}

impl Runner {
    pub fn run(&self, host: &dyn Host, job: &Job) -> Outcome {
        let mut log = cat!("Change Dir: '", job.directory, "'\n\n").to_vec();
        for (index, step) in job.steps.iter().enumerate() {
            let is_last = index + 1 == job.steps.len();
            let outcome =
                if is_last && job.usage != Usage::Run { self.link(host, job, step) } else { run_step(host, job, step) };
            put!(log, "[", index + 1, "/", job.steps.len(), "] ", step.command, "\n");
            if !outcome.succeeded {
                put!(log, "FAILED: ", step.output, "\n", outcome.log);
                return Outcome { succeeded: false, log };
            }
            put!(log, outcome.log);
        }
        Outcome { succeeded: true, log }
    }

    fn link(&self, host: &dyn Host, job: &Job, step: &Step) -> Outcome {
        let objects = job.steps[..job.steps.len() - 1].iter().map(|step| host.read(&job.path(&step.output)).ok());
        let (Some(objects), Some(inputs)) = (objects.collect(), named_files(host, step)) else {
            return run_step(host, job, step);
        };
        let environment = job.environment.iter().map(|(name, value)| (name.clone(), value.clone())).collect();
        let key = LinkKey { command: step.command.clone(), objects, environment };
        let links = || self.links.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let (file, is_read) = (job.path(&step.output), job.usage == Usage::Read);
        let restore =
            |link: &Link| link.product.as_ref().is_some_and(|bytes| host.replace(&file, bytes, Some(0o755)).is_ok());
        if let Some(link) = links().get(&key).filter(|link| link.inputs == inputs && (!is_read || restore(link))) {
            return Outcome { succeeded: true, log: link.log.clone() };
        }
        let outcome = run_step(host, job, step);
        if outcome.succeeded {
            let product = is_read.then(|| host.read(&file).ok()).flatten();
            links().insert(key, Link { inputs, log: outcome.log.clone(), product });
        }
        outcome
    }
}

impl Job {
    pub fn path(&self, name: &[u8]) -> Value {
        path::absolute(name, &self.directory)
    }

    pub fn product(&self) -> Option<Value> {
        self.steps.last().map(|step| self.path(&step.output))
    }
}

/// The state of each file that a link names, by a full path or as a library in a `-L` directory.
/// `None` when the command may read or write files that it does not name in this way.
fn named_files(host: &dyn Host, step: &Step) -> Option<Vec<Option<Metadata>>> {
    let words = plain_words(&step.command)?;
    let is_opaque = |word: &Value| word.starts_with(b"@") || word == "-L" || word == "-l" || word.contains_str("../");
    if words.iter().any(is_opaque) {
        return None;
    }
    let parts = || words.iter().flat_map(|word| word.split(|byte| b",=".contains(byte)));
    let mut files: Vec<Value> = parts().filter_map(|part| Some(part[part.find_byte(b'/')?..].into())).collect();
    for directory in parts().filter_map(|part| part.strip_prefix(b"-L")) {
        for name in parts().filter_map(|part| part.strip_prefix(b"-l")) {
            let exact = name.strip_prefix(b":").map(|file| path::join(directory, file));
            files.extend([".so", ".a"].map(|suffix| cat!(directory, "/lib", name, suffix)).into_iter().chain(exact));
        }
    }
    Some(files.iter().map(|file| host.metadata(file).ok()).collect())
}

/// The words of a command line that asks nothing of a shell but the removal of quotes.
fn plain_words(command: &[u8]) -> Option<Vec<Value>> {
    let words = command.find_byteset(b"$`\\;&|<>(){}*?[#~!\n").is_none().then(|| shell::split(command))?;
    let is_balanced = |quote: u8| command.iter().filter(|&&byte| byte == quote).count() % 2 == 0;
    (words.first()?.starts_with(b"/") && is_balanced(b'"') && !command.contains(&b'\'')).then_some(words)
}

fn run_step(host: &dyn Host, job: &Job, step: &Step) -> Outcome {
    if let Err(error) = host.create_directories(path::parent(&job.path(&step.output))) {
        return Outcome { succeeded: false, log: cat!(step.output, ": ", error.to_string(), "\n").to_vec() };
    }
    let words = plain_words(&step.command).unwrap_or_else(|| vec!["/bin/sh".into(), "-c".into(), step.command.clone()]);
    capture(host, &job.environment, &job.directory, words)
}

/// The text between `<marker>[` and `]` in a built file.
pub fn embedded<'a>(binary: &'a [u8], marker: &str) -> Option<&'a [u8]> {
    let (_, rest) = binary.split_once_str(&format!("{marker}["))?;
    Some(rest.split_once_str("]")?.0)
}

#[cfg(test)]
mod tests {
    use interpreter::RealHost;

    use super::*;

    #[test]
    fn only_a_line_without_shell_syntax_skips_the_shell() {
        assert_eq!(plain_words(b"/bin/cc  \"-DA=b c\" -c a.c").unwrap(), ["/bin/cc", "-DA=b c", "-c", "a.c"]);
        for line in ["/bin/cc $(flags)", "/bin/cc a > b", "X=1 /bin/cc", "/bin/cc \"open", "/bin/cc -DA=\\\"b\\\""] {
            assert_eq!(plain_words(line.as_bytes()), None, "{line}");
        }
    }

    #[test]
    fn a_link_is_repeated_only_when_an_object_or_a_named_file_changes() {
        let folder = tempfile::tempdir().unwrap();
        let directory = path::from_native(folder.path());
        let (library, script) = (path::join(&directory, "libx.a"), path::join(&directory, "link.sh"));
        RealHost.write(&script, b"echo >> count").unwrap();
        let runner = Runner::default();
        let links_after = |object: &str| {
            let steps = vec![
                Step { command: cat!("echo ", object, " > a.o"), output: "a.o".into() },
                Step { command: cat!("/bin/sh ", script, " ", library), output: "a".into() },
            ];
            let job =
                Job { directory: directory.clone(), environment: Environment::default(), steps, usage: Usage::Nothing };
            assert!(runner.run(&RealHost, &job).succeeded);
            RealHost.read(&job.path(b"count")).unwrap().len()
        };
        assert_eq!([links_after("one"), links_after("one"), links_after("two")], [1, 1, 2]);
        RealHost.write(&library, b"new").unwrap();
        assert_eq!(links_after("one"), 3);
    }
}
