//! One run of the generator, from the model to the files.

use interpreter::Host;
use interpreter::host::Process;
use model::{ByteSlice, Diagnostic, Model, OrderedMap, Value, cat, path, text};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::dependencies::Order;
use crate::graph::Step;
use crate::session::{Generator, Output};
use crate::write::compile_commands;
use crate::{BuildTool, Commands};

/// Below this many targets, threads cost more than they save.
const PARALLEL_FROM: usize = 24;
const STACK_SIZE: usize = 64 << 20;

/// Writes the build files, unless there is an error; the files of an earlier run then stay as they are.
pub fn generate(model: &Model, host: &dyn Host, commands: &dyn Commands) -> Vec<Diagnostic> {
    let pool = (model.targets.len() >= PARALLEL_FROM)
        .then(|| rayon::ThreadPoolBuilder::new().stack_size(STACK_SIZE).build().ok())
        .flatten();
    let mut workers = Workers(pool);
    let mut generator = Generator::new(model, host, commands);
    let mut manifest = plan(&generator, &workers);
    let mut diagnostics = generator.take_diagnostics();
    // Threads report in no fixed order, so a run with several reports is repeated on one.
    if diagnostics.len() > 1 && workers.0.take().is_some() {
        generator = Generator::new(model, host, commands);
        manifest = plan(&generator, &workers);
        diagnostics = generator.take_diagnostics();
    }
    if let Some(manifest) = manifest {
        diagnostics.extend(write_files(&generator, &workers, manifest));
    }
    diagnostics
}

struct Workers(Option<rayon::ThreadPool>);

impl Workers {
    fn map<T: Sync, R: Send>(&self, items: &[T], work: impl Fn(usize, &T) -> R + Sync) -> Vec<R> {
        match &self.0 {
            Some(pool) => {
                pool.install(|| items.par_iter().enumerate().map(|(position, item)| work(position, item)).collect())
            }
            None => items.iter().enumerate().map(|(position, item)| work(position, item)).collect(),
        }
    }
}

/// Some steps as text, with the files that they make and the generated files that they read.
struct Section {
    manifest: Vec<u8>,
    commands: Vec<u8>,
    made: Vec<Value>,
    /// What cleaning removes, for a tool that cannot work that out.
    built: Vec<Value>,
    expected: Vec<Value>,
}

fn section(generator: &Generator, steps: Vec<Step>, label: usize) -> Section {
    let (manifest, commands) =
        (generator.build_tool.section(generator, &steps, label), compile_commands::section(&steps, generator.top()));
    let inputs = steps.iter().filter(|step| step.recipe.is_some()).flat_map(|step| &step.inputs);
    let expected = inputs.filter(|file| generator.model.generated.contains(*file)).cloned().collect();
    let built = steps.iter().filter(|step| step.recipe.is_some() && generator.build_tool == BuildTool::Make);
    let built = built.flat_map(|step| step.outputs.iter().chain(&step.side_outputs)).cloned().collect();
    Section {
        built,
        manifest,
        commands,
        expected,
        made: steps.into_iter().flat_map(|step| step.outputs.into_iter().chain(step.side_outputs)).collect(),
    }
}

/// Adds every file but the manifest to the generator's outputs, and returns the manifest.
fn plan<'a>(generator: &'a Generator<'a>, workers: &Workers) -> Option<Vec<u8>> {
    let go_on = || (!generator.has_failed()).then_some(());
    generator.check_settings();
    generator.check_found();
    let requests = generator.requests();
    generator.index_rules(requests.iter().map(|request| request.path.clone()).collect());
    let units: Vec<_> = generator.units().filter(|unit| unit.is_in_build()).collect();
    workers.map(&units, |_, unit| (unit.check(), unit.needed_targets().len()));
    go_on()?;
    let order = Order::new(generator, &units)?;
    let rules = generator.used_rules(&units, &order);
    let mut sections = workers.map(&units, |position, unit| section(generator, unit.steps(&order), position));
    sections.extend(workers.map(&rules, |position, (rule, waits)| {
        section(generator, vec![generator.rule_step(*rule, waits)], units.len() + position)
    }));
    let watched = generator.write_requests(&requests);
    workers.map(&generator.model.directory_ids().collect::<Vec<_>>(), |_, &directory| {
        generator.write_tests(directory);
        generator.write_install_script(directory);
    });
    generator.model.build_exports.iter().for_each(|export| generator.write_build_export(export));
    let mut made: FxHashSet<_> = sections.iter().flat_map(|section| &section.made).cloned().collect();
    if generator.build_tool == BuildTool::Make {
        generator.add_make_files(sections.iter().flat_map(|section| &section.built));
    }
    let mut last = generator.standing_steps(&units, watched, &mut made);
    // A file marked as generated that no step declares is made as a side effect, so Ninja must not miss it.
    let expected = sections.iter().flat_map(|section| &section.expected);
    last.extend(expected.filter(|&file| made.insert(file.clone())).map(|file| Step::alias(file.clone(), Vec::new())));
    sections.push(section(generator, last, sections.len()));
    if let Some(commands) = compile_commands::file(sections.iter().map(|section| &section.commands[..])) {
        generator.add_file(path::join(generator.top(), "compile_commands.json"), commands);
    }
    let (header, footer) = generator.build_tool.frame(generator);
    let parts = [&header[..]]
        .into_iter()
        .chain(sections.iter().map(|section| &section.manifest[..]))
        .chain([footer.as_bytes()]);
    go_on().map(|()| parts.collect::<Vec<_>>().concat())
}

fn write_files(generator: &Generator, workers: &Workers, manifest: Vec<u8>) -> Vec<Diagnostic> {
    let (host, file) = (generator.host, path::join(generator.top(), generator.build_tool.manifest()));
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
    // The build tool takes the manifest for current only while it is newer than all that it came from.
    if failures.is_empty()
        && let Err(error) = host.update(&file, &manifest, None).and_then(|_| host.set_modified(&file, host.now()))
    {
        failures.push(failure(&file, error));
    }
    if generator.build_tool == BuildTool::Ninja {
        refresh_log(generator);
    }
    failures
}

/// Once Ninja has regenerated the manifest itself, it goes by the time in its log rather than by the file's.
fn refresh_log(generator: &Generator) {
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
            &generator.build_tool.manifest(),
        ]
        .map(Value::clone);
        // Without this the next build configures once more, which is harmless.
        let _ = generator.host.run(&Process::new(words.to_vec(), &environment));
    }
}
