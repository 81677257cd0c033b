//! Building, and perhaps running, a small program to learn something about the toolchain.

mod execute;
mod log;
mod nested;
mod scratch;
pub(super) mod try_compile;
pub(super) mod try_run;

use std::sync::Arc;

pub use execute::{Execution, Streams};
use interpreter::Host;
use interpreter::prelude::*;
use model::CacheType;
pub use nested::configure_apart;
use rustc_hash::FxHashMap;
pub use toolchain::probe::Usage;
use toolchain::probe::{Digest, Job, Outcome, Prober, Setup, digest};

/// What to build. It gets the caller's flags, and nothing else of the caller's directory.
#[derive(Clone, Default, Hash)]
pub struct Probe {
    /// Full paths, or names from `files`.
    pub sources: Vec<Value>,
    /// Files to create in the probe's folder: names and contents.
    pub files: Vec<(Value, Value)>,
    /// `None` is a new folder.
    pub folder: Option<Value>,
    /// Cache entries of the probe's project, such as `INCLUDE_DIRECTORIES`.
    pub settings: Vec<(Value, Value)>,
    /// Arguments for `add_definitions()`.
    pub definitions: Vec<Value>,
    pub link_options: Vec<Value>,
    /// `None` takes the setting `LINK_LIBRARIES`.
    pub link_libraries: Option<Vec<Value>>,
    /// Properties of the probe's target.
    pub properties: Vec<(Value, Value)>,
    /// What is run is a program even where `CMAKE_TRY_COMPILE_TARGET_TYPE` asks for a library.
    pub usage: Usage,
    /// Whether to leave out the include directories that the toolchain file adds.
    pub without_includes: bool,
}

#[derive(Default)]
struct Probes {
    prober: Option<Prober>,
    /// How often each probe has been asked.
    repeats: FxHashMap<Digest, usize>,
}

/// Has this prober answer the probes of an evaluation.
pub fn attach(cx: &mut Context, prober: Prober) {
    cx.state::<Probes>().prober = Some(prober);
}

pub fn prober(cx: &mut Context) -> Prober {
    cx.state::<Probes>().prober.clone().unwrap_or_else(|| {
        let (source_dir, binary_dir) = (cx.model.root().source_dir.clone(), cx.model.root().binary_dir.clone());
        let prober = Prober::alone(cx.host.clone(), Setup { source_dir, binary_dir, ..Setup::default() });
        cx.state::<Probes>().prober.insert(prober).clone()
    })
}

/// A probe's folder, which lasts as long as this value.
struct Folder {
    path: Value,
    /// `None` keeps the folder, for debugging.
    host: Option<Arc<dyn Host>>,
}

impl Drop for Folder {
    fn drop(&mut self) {
        // A leftover does no harm: the next probe of this name replaces it.
        let Some(host) = &self.host else { return };
        host.remove_tree(&self.path).ok();
        // Projects put their own files in this one.
        if self.path.ends_with(b"/CMakeTmp") {
            host.create_directories(&self.path).ok();
        }
    }
}

/// A probe whose command lines are known.
pub struct Planned {
    name: Value,
    job: Job,
    folder: Folder,
    /// For a scout, what the real run has found.
    replayed: Option<Outcome>,
}

pub struct Built {
    pub succeeded: bool,
    /// The command lines, with all that they printed.
    pub log: Value,
    /// The bytes of the program or library, if the probe has a use for it.
    pub content: Value,
    product: Value,
    folder: Folder,
}

/// The global property that `--debug-trycompile` sets.
pub const KEEP_FOLDERS: &str = "_CMAKE_DEBUG_TRY_COMPILE";

/// A name that no other probe of this evaluation has, and that a scout gives the same probe.
fn name_of(cx: &mut Context, probe: &impl std::hash::Hash) -> Value {
    let fingerprint = digest(probe);
    let repeat = *cx.state::<Probes>().repeats.entry(fingerprint).and_modify(|count| *count += 1).or_default();
    format!("TryCompile-{:012x}", digest(&(fingerprint, repeat)) >> 80).into()
}

fn new_folder(cx: &Context, name: &[u8]) -> Value {
    let folder = cat!(cx.model.root().binary_dir, "/CMakeFiles/CMakeScratch/", name);
    // It is there only after a run that was interrupted.
    cx.host.remove_tree(&folder).ok();
    folder
}

impl Folder {
    fn new(cx: &Context, path: Value) -> Folder {
        Folder { path, host: (!cx.model.properties.is_on(KEEP_FOLDERS)).then(|| cx.host.clone()) }
    }
}

impl Probe {
    pub fn of_text(name: impl Into<Value>, content: impl Into<Value>) -> Probe {
        let name = name.into();
        Probe { sources: vec![name.clone()], files: vec![(name, content.into())], ..Probe::default() }
    }

    pub fn set(&mut self, name: &str, value: impl Into<Value>) {
        self.settings.push((name.into(), value.into()));
    }

    /// Takes the `-D` options among CMake's command-line arguments. The others change nothing in a probe.
    pub fn take_cmake_flags(&mut self, flags: &[Value]) -> Result {
        let mut flags = flags.iter();
        while let Some(flag) = flags.next() {
            let definition = match flag.strip_prefix(b"-D") {
                Some(b"") => flags.next().map_or(&[][..], Value::bytes),
                Some(definition) => definition,
                None if flag.starts_with(b"-C") => {
                    return Err(Error::unimplemented("-C in the CMAKE_FLAGS of a source file probe"));
                }
                None => continue,
            };
            let malformed =
                || cat!("Parse error in command line argument: ", definition, "\n Should be: VAR:type=value");
            let (name, value) = definition.split_once_str("=").ok_or_else(|| Error::message(malformed()).fatal())?;
            let name = name.split_once_str(":").map_or(name, |(name, _)| name);
            let value = value.trim_ascii_end();
            let unquoted = value.strip_prefix(b"'").and_then(|inner| inner.strip_suffix(b"'"));
            self.settings.push((name.into(), unquoted.unwrap_or(value).into()));
        }
        Ok(())
    }

    pub fn plan(&self, cx: &mut Context) -> Result<Planned> {
        if cx.stop_if_cancelled() {
            return Err(Error::REPORTED);
        }
        let name = name_of(cx, self);
        let folder = Folder::new(cx, self.folder.clone().unwrap_or_else(|| new_folder(cx, &name)));
        let lasts = |source: &&Value| path::is_absolute(source) && path::within(source, &folder.path).is_none();
        cx.directory_mut().inputs.extend(self.sources.iter().filter(lasts).cloned());
        let mut job = Job { folder: folder.path.clone(), usage: self.usage, ..Job::default() };
        let replayed = prober(cx).replay(&name);
        if replayed.is_none() {
            (job.files, job.environment) = (self.files.clone(), cx.environment.clone());
            scratch::add_steps(cx, self, &mut job)?;
        }
        if folder.host.is_none() {
            job.files
                .iter()
                .try_for_each(|(name, content)| super::write_file(cx, &path::absolute(name, &job.folder), content))?;
        }
        Ok(Planned { name, job, folder, replayed })
    }

    /// Builds the probe, and records that in the configure log under the name of its result.
    pub fn build(&self, cx: &mut Context, variable: &[u8]) -> Result<Built> {
        let built = self.plan(cx)?.build(cx)?;
        log::record(cx, variable, None, &built, None);
        Ok(built)
    }
}

impl Planned {
    /// Makes the tools print the English that the caller will read.
    pub fn in_english(mut self) -> Planned {
        self.job.environment = toolchain::probe::in_english(&self.job.environment);
        self
    }

    pub fn build(self, cx: &mut Context) -> Result<Built> {
        Ok(build_all(cx, vec![self])?.remove(0))
    }
}

/// Builds independent probes at the same time.
pub fn build_all(cx: &mut Context, probes: Vec<Planned>) -> Result<Vec<Built>> {
    let open = probes.iter().filter(|probe| probe.replayed.is_none());
    let jobs: Vec<_> = open.map(|probe| (&probe.name, &probe.job)).collect();
    let mut outcomes = prober(cx).run_all(&jobs).into_iter();
    let finish = |Planned { job, folder, replayed, .. }: Planned| {
        let outcome = replayed.or_else(|| outcomes.next()).unwrap_or_default();
        // A check must not remember a full disk as its "no".
        if let Some(cause) = toolchain::probe::breakdown(&outcome.log).filter(|_| !outcome.succeeded) {
            return Err(Error::message(cat!(
                "A check could not be built in\n  ",
                folder.path,
                "\nbecause:\n  ",
                cause
            ))
            .fatal());
        }
        let product = job.product().unwrap_or_else(|| path::join(&folder.path, scratch::TARGET));
        let (log, content) = (outcome.log.into(), outcome.product.unwrap_or_default());
        Ok(Built { succeeded: outcome.succeeded, log, content, product, folder })
    };
    probes.into_iter().map(finish).collect()
}

impl Built {
    /// The path of the program or library, which is written now if it came from the cache.
    pub fn file(&self, cx: &Context) -> Result<Value> {
        let mode = if self.content.starts_with(b"!<arch>") { 0o644 } else { 0o755 };
        let failure = |error: std::io::Error| cat!("Cannot write\n  ", self.product, "\n", error.to_string());
        cx.host
            .update(&self.product, &self.content, Some(mode))
            .map_err(|error| Error::message(failure(error)).fatal())?;
        Ok(self.product.clone())
    }

    /// Records the outcome in the configure log.
    pub fn record(&self, cx: &mut Context, variable: &[u8]) {
        log::record(cx, variable, None, self, None);
    }

    /// Stores the verdict as `try_compile()` does.
    pub fn store(&self, cx: &mut Context, variable: &[u8], cached: bool) {
        if cached {
            cx.force_cache(variable, text::boolean(self.succeeded), CacheType::Internal, "Result of TRY_COMPILE");
        } else {
            cx.set(variable, text::boolean(self.succeeded));
        }
    }
}
