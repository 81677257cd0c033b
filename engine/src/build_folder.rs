//! Working with a build folder that is already configured: building it and installing from it.

use std::io::ErrorKind;
use std::sync::Arc;

use generator::BuildTool;
use interpreter::Host;
use interpreter::host::{Exit, Process, Redirect};
use interpreter::prelude::*;
use model::{CacheType, Diagnostic, Model, OrderedMap};

use crate::{CacheEdit, Script, Settings, cache_file};

pub const CACHE_FILE: &str = "CMakeCache.txt";

/// Returns whether the folder has a cache.
pub fn load_cache(host: &dyn Host, binary_dir: &[u8], model: &mut Model) -> Result<bool> {
    let file = path::join(binary_dir, CACHE_FILE);
    let text = match host.read(&file) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(false),
        text => text.map_err(|error| Error::message(cat!("Unable to read ", file, ": ", error.to_string())))?,
    };
    let offending = |(number, line): (usize, &[u8])| {
        cat!("Parse error in cache file ", file, " on line ", number, ". Offending entry: ", line)
    };
    cache_file::read(model, &text).map(|()| true).map_err(|line| Error::message(offending(line)))
}

/// Reports an error that comes before any evaluation, and returns false.
pub fn refuse(host: &dyn Host, error: &Error) -> bool {
    if let Some(diagnostic) = error.text().map(Diagnostic::bare_error) {
        host.report(&diagnostic, &interpreter::render(&diagnostic, b""));
    }
    false
}

/// What `--build` does.
#[derive(Clone, Debug, Default)]
pub struct Build {
    pub binary_dir: Value,
    pub targets: Vec<Value>,
    /// Which to build, where the folder holds several.
    pub configuration: Option<Value>,
    pub jobs: Option<Value>,
    pub clean_first: bool,
    pub verbose: bool,
    pub native_options: Vec<Value>,
}

impl Build {
    /// Returns the exit status.
    pub fn run(&self, host: &dyn Host) -> i32 {
        self.start(host).unwrap_or_else(|error| {
            host.print(
                interpreter::host::Stream::Error,
                &cat!("Error: ", error.text().unwrap_or(Value::empty()), "\n"),
            );
            1
        })
    }

    fn start(&self, host: &dyn Host) -> Result<i32> {
        let (mut model, directory) = (Model::default(), path::absolute(&self.binary_dir, &host.current_directory()));
        if !host.is_directory(&directory) {
            return Err(Error::message(cat!(directory, " is not a directory")));
        }
        if !load_cache(host, &directory, &mut model)? {
            return Err(Error::message("not a CMake build directory (missing CMakeCache.txt)"));
        }
        let setting = |name: &str| model.cache_entry(name).map(|entry| entry.value.clone());
        let environment: OrderedMap<Value, Value> = host.environment().into_iter().collect();
        let mut words = vec![setting("CMAKE_MAKE_PROGRAM").unwrap_or("ninja".into())];
        if self.verbose
            || environment.contains_key(&b"VERBOSE"[..])
            || setting("CMAKE_VERBOSE_MAKEFILE").is_some_and(|value| text::is_on(&value))
        {
            let is_make = setting("CMAKE_GENERATOR").is_some_and(|name| name == BuildTool::Make.name());
            words.push(if is_make { "VERBOSE=1" } else { "-v" }.into());
        }
        if let Some(jobs) =
            self.jobs.as_ref().or(environment.get(&b"CMAKE_BUILD_PARALLEL_LEVEL"[..])).filter(|jobs| !jobs.is_empty())
        {
            words.extend(["-j".into(), jobs.clone()]);
        }
        if let Some(configuration) =
            self.configuration.as_ref().filter(|name| !name.is_empty() && model.is_multi_config())
        {
            words.extend(["-f".into(), generator::configuration_manifest(configuration)]);
        }
        let run = |last_words: &[Value]| {
            let process = Process::new([&words, last_words].concat(), &environment);
            let directory = Some(directory.clone());
            let process =
                Process { directory, input: None, output: Redirect::Inherit, error: Redirect::Inherit, ..process };
            let finished = host
                .run(&process)
                .map_err(|error| Error::message(cat!("Unable to run ", words[0], ": ", error.to_string())))?;
            Ok(if let [Exit::Code(code)] = finished.exits[..] { code } else { 1 })
        };
        match if self.clean_first { run(&["clean".into()])? } else { 0 } {
            0 => run(&[&self.native_options[..], &self.targets].concat()),
            status => Ok(status),
        }
    }
}

/// What `--install` does.
#[derive(Clone, Debug, Default)]
pub struct Install {
    pub binary_dir: Value,
    pub prefix: Option<Value>,
    pub configuration: Option<Value>,
    /// None means all.
    pub components: Vec<Value>,
    pub strip: bool,
    pub settings: Settings,
}

impl Install {
    /// Returns the exit status.
    pub fn run(&self, host: &Arc<dyn Host>) -> i32 {
        let all = self.components.is_empty().then_some(None);
        let mut statuses = self.components.iter().cloned().map(Some).chain(all).map(|component| {
            let mut settings = self.settings.clone();
            let definitions = [
                ("CMAKE_INSTALL_PREFIX", self.prefix.clone()),
                ("CMAKE_INSTALL_CONFIG_NAME", self.configuration.clone()),
                ("CMAKE_INSTALL_COMPONENT", component),
                ("CMAKE_INSTALL_DO_STRIP", self.strip.then(|| "1".into())),
            ];
            let define = |(name, value): (&str, Option<Value>)| {
                Some(CacheEdit::Define { name: name.into(), kind: CacheType::String, value: value? })
            };
            settings.cache_edits.extend(definitions.into_iter().filter_map(define));
            Script { file: path::join(&self.binary_dir, "cmake_install.cmake"), command_line: Vec::new(), settings }
                .run(host.clone())
        });
        statuses.find(|&status| status != 0).unwrap_or(0)
    }
}
