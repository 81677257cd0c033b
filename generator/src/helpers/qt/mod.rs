//! Runs Qt's moc, uic and rcc.

mod jobs;
mod mentions;

use interpreter::Host;
use interpreter::host::Stream;
use jobs::{Job, Planner};
use model::depfile::prerequisites;
use model::{ByteSlice, OrderedSet, Value, cat, list, path, shell, text};
use rayon::prelude::*;
use toolchain::probe::Environment;

use super::{Outcome, Settings, read, update, write};
use crate::depfile::depfile;

/// Runs a program, and returns its standard output. What it says on standard error is passed on.
fn run(host: &dyn Host, words: Vec<Value>) -> Outcome<Vec<u8>> {
    let (environment, shown): (Environment, _) = (host.environment().into_iter().collect(), shown(&words));
    let finished = host.run(&interpreter::host::Process::new(words, &environment));
    let finished = finished.map_err(|error| cat!("Cannot run ", shown, ": ", error.to_string()))?;
    if !finished.succeeded() {
        return Err(cat!("This command failed:\n  ", shown, "\n", finished.output, finished.error));
    }
    host.print(Stream::Error, &finished.error);
    Ok(finished.output)
}

fn shown(words: &[Value]) -> Value {
    list::join_with(words.iter().map(|word| shell::word(word)), " ")
}

fn create_directory(host: &dyn Host, directory: &[u8]) -> Outcome {
    host.create_directories(directory).map_err(|error| cat!("Cannot create ", directory, ": ", error.to_string()))
}

/// `cmake_autorcc <rcc> <resource file> <output> <option>...`. It also writes `<output>.d`.
pub fn autorcc(host: &dyn Host, words: &[Value]) -> Outcome {
    let [rcc, resources, output] = [0, 1, 2].map(|position| words[position].clone());
    create_directory(host, path::parent(&output))?;
    run(host, [&words[..1], &words[3..], &["-o".into(), output.clone(), resources.clone()]].concat())?;
    let listed = run(host, vec![rcc, "--list".into(), resources.clone()])?;
    let files = listed.lines().map(|file| path::absolute(file, path::parent(&resources)));
    write(host, &cat!(output, ".d"), &depfile(&output, files))
}

/// `cmake_autogen <settings file> <moc> <uic>`. A tool that does not run is `-`.
pub fn autogen(host: &dyn Host, words: &[Value]) -> Outcome {
    let (settings, tool) = (Settings::read(host, &words[0])?, |at: usize| Some(&words[at]).filter(|tool| *tool != "-"));
    // Qt names what moc has made by way of this directory, even when it is empty.
    create_directory(host, settings.get("includes"))?;
    let planner = Planner::new(host, &settings, tool(1), tool(2))?;
    let (jobs, compiled) = planner.jobs()?;
    if !jobs.is_empty() && !settings.get("predefined").is_empty() {
        let command = [settings.all("predefine"), &planner.preprocessor_options()].concat();
        update(host, settings.get("predefined"), &run(host, command)?)?;
    }
    let is_verbose =
        !text::is_off(settings.get("verbose")) || host.environment().iter().any(|(name, _)| name == "VERBOSE");
    let threads = text::integer(settings.get("jobs")).unwrap_or(0).clamp(0, 256) as usize;
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().map_err(|error| Value::from(error.to_string()))?;
    let changes =
        pool.install(|| jobs.par_iter().map(|job| job.update(host, is_verbose)).collect::<Outcome<Vec<_>>>())?;
    if tool(1).is_some() {
        let includes = compiled.iter().map(|name| cat!("#include \"", name, "\"\n"));
        let body = if compiled.is_empty() {
            "enum nothing_for_moc { a_source_may_not_be_empty };\n".into()
        } else {
            list::join_with(includes, "")
        };
        // The build tool has looked at the included files already, and learns of their change through this one.
        let has_changed = jobs.iter().zip(changes).any(|(job, changed)| changed && job.is_in_compilation);
        let (file, content) = (settings.get("compilation"), cat!("// Written by rmake.\n", body));
        if has_changed { write(host, file, &content)? } else { _ = update(host, file, &content)? }
    }
    update(host, settings.get("parse cache"), &planner.parse_cache())?;
    let mut inputs: OrderedSet<_> = planner.read_files().cloned().collect();
    inputs.extend(jobs.iter().flat_map(|job| job.all_inputs(host)));
    inputs.shift_remove(settings.get("predefined"));
    write(host, settings.get("depfile"), &depfile(settings.get("stamp"), inputs))?;
    write(host, settings.get("stamp"), b"")
}

impl Job {
    /// With the files that moc has reported reading.
    fn all_inputs(&self, host: &dyn Host) -> impl Iterator<Item = Value> {
        let reported = prerequisites(&read(host, &cat!(self.output, ".d")).unwrap_or_default());
        self.inputs.iter().cloned().chain(reported.into_iter().map(Value::from))
    }

    /// Runs the command if it or an input has changed, and says whether it did.
    fn update(&self, host: &dyn Host, is_verbose: bool) -> Outcome<bool> {
        let (command, record) = (shown(&self.command), cat!(self.output, ".command"));
        let time = |file: &[u8]| host.metadata(file).ok().map(|metadata| metadata.modified);
        let is_newest = |made| self.all_inputs(host).all(|file| time(&file).is_some_and(|time| time <= made));
        if time(&self.output).is_some_and(is_newest) && read(host, &record).is_ok_and(|earlier| command == earlier[..])
        {
            return Ok(false);
        }
        if is_verbose {
            host.print(Stream::Output, &cat!(command, "\n"));
        }
        // Without its record, what a failed run leaves is never taken for current.
        write(host, &record, b"")?;
        run(host, self.command.clone())?;
        write(host, &record, &command).map(|()| true)
    }
}
