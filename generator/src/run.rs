//! One run of the generator, from the model to the files.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use interpreter::Host;
use interpreter::host::Process;
use model::{ByteSlice, Diagnostic, Model, OrderedMap, Value, cat, path, text};

use crate::assembly::{Assembly, Manifests};
use crate::file_api::Reply;
use crate::session::{Generator, Output, locked};
use crate::{BuildTool, Commands};

/// Work is counted in the bytes of sources' names. Each further thread needs this much to save more than it costs.
const PARALLEL_FROM: usize = 30_000;
const TARGET_WORK: usize = 500;
const STACK_SIZE: usize = 16 << 20;

/// Writes the build files, unless there is an error; the files of an earlier run then stay as they are.
pub fn generate(
    model: &Model,
    host: &dyn Host,
    commands: &dyn Commands,
    threads: impl FnOnce() -> usize,
) -> Vec<Diagnostic> {
    let work = model.targets.iter().map(|target| TARGET_WORK + target.properties.value("SOURCES").len()).sum::<usize>();
    let helpers = if work < PARALLEL_FROM { 0 } else { threads().saturating_sub(1).min(work / PARALLEL_FROM) };
    let pool = || rayon::ThreadPoolBuilder::new().num_threads(helpers).stack_size(STACK_SIZE).build().ok();
    let mut workers = Workers((helpers > 0).then(pool).flatten());
    let mut generator = Generator::new(model, host, commands);
    let mut manifest = plan(&generator, &workers);
    let mut diagnostics = generator.take_diagnostics();
    // Threads report in no fixed order, so a run with several reports is repeated on one.
    if diagnostics.len() > 1 && workers.0.take().is_some() {
        generator = Generator::new(model, host, commands);
        manifest = plan(&generator, &workers);
        diagnostics = generator.take_diagnostics();
    }
    let written = match manifest.zip(generator.reply.get()) {
        Some((manifest, reply)) => {
            diagnostics.extend(write_files(&generator, &workers, manifest));
            reply.write(model, host)
        }
        None => Reply::of_failure(model, host).write(model, host),
    };
    diagnostics.extend(written.err().map(Diagnostic::bare_error));
    if model.requests.is_last {
        std::mem::forget((generator, workers));
    }
    diagnostics
}

pub struct Workers(Option<rayon::ThreadPool>);

impl Workers {
    pub fn map<T: Sync, R: Send>(&self, items: &[T], work: impl Fn(usize, &T) -> R + Sync) -> Vec<R> {
        let next = AtomicUsize::new(0);
        let take_turns = || {
            let positions = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            positions.map_while(|position| Some((position, work(position, items.get(position)?)))).collect::<Vec<_>>()
        };
        let (others, mut own) = (Mutex::new(Vec::new()), Vec::new());
        let help = |_: &rayon::Scope| {
            let mut done = take_turns();
            locked(&others).append(&mut done);
        };
        match self.0.as_ref().filter(|_| items.len() > 1) {
            Some(pool) => pool.in_place_scope(|scope| {
                (0..pool.current_num_threads().min(items.len() - 1)).for_each(|_| scope.spawn(help));
                own = take_turns();
            }),
            None => own = take_turns(),
        }
        own.append(&mut locked(&others));
        own.sort_by_key(|(position, _)| *position);
        own.into_iter().map(|(_, result)| result).collect()
    }
}

/// Adds every file but the manifests to the generator's outputs, and returns the manifests.
fn plan<'a>(generator: &'a Generator<'a>, workers: &Workers) -> Option<Manifests> {
    generator.check_settings();
    generator.check_found();
    generator.check_link_depth()?;
    let assembly = Assembly::new(generator, workers);
    let manifests =
        if generator.build_tool == BuildTool::NinjaMultiConfig { assembly.several() } else { assembly.single() };
    manifests.filter(|_| !generator.has_failed())
}

fn write_files(generator: &Generator, workers: &Workers, manifests: Manifests) -> Vec<Diagnostic> {
    let host = generator.host;
    let failure = |file: &Value, error: std::io::Error| {
        Diagnostic::bare_error(cat!("Cannot write ", file, ": ", error.to_string()))
    };
    let outputs: OrderedMap<_, _> =
        generator.take_outputs().into_iter().map(|output| (output.path.clone(), output)).collect();
    let write = |_, Output { path, content, mode }: &&Output| {
        host.update(path, content, *mode).err().map(|error| failure(path, error))
    };
    let mut failures: Vec<_> =
        workers.map(&outputs.values().collect::<Vec<_>>(), write).into_iter().flatten().collect();
    // A step that needs a directory which cannot be made says so itself.
    generator.take_directories().iter().for_each(|directory| drop(host.create_directories(directory)));
    // The build tool takes a manifest for current only while it is newer than all that it came from.
    for (name, content) in &manifests {
        let file = path::join(generator.top(), name);
        if failures.is_empty()
            && let Err(error) = host.update(&file, content, None).and_then(|_| host.set_modified(&file, host.now()))
        {
            failures.push(failure(&file, error));
        }
    }
    if generator.build_tool != BuildTool::Make {
        refresh_log(generator, manifests.into_iter().map(|(name, _)| name));
    }
    failures
}

/// Once Ninja has regenerated the manifests itself, it goes by the times in its log rather than by the files'.
fn refresh_log(generator: &Generator, manifests: impl Iterator<Item = Value>) {
    let log = generator.host.read(&path::join(generator.top(), ".ninja_log")).unwrap_or_default();
    if log.contains_str(cat!("\t", generator.build_tool.manifest(), "\t"))
        && !text::is_on(generator.top_variable("CMAKE_SUPPRESS_REGENERATION"))
    {
        let environment = generator.host.environment().into_iter().collect();
        let words = [
            generator.top_variable("CMAKE_MAKE_PROGRAM"),
            &"-C".into(),
            generator.top(),
            &"-t".into(),
            &"restat".into(),
        ]
        .map(Value::clone);
        // Without this the next build configures once more, which is harmless.
        let _ = generator.host.run(&Process::new(words.into_iter().chain(manifests).collect(), &environment));
    }
}
