//! `--build`: running the build tool of a configured folder.

use generator::BuildTool;
use interpreter::Host;
use interpreter::host::{Process, Stream};
use interpreter::prelude::*;
use model::{Model, OrderedMap};

use crate::cache_file;
use crate::session::refuse;

#[derive(Clone, Debug, Default)]
pub struct Build {
    pub binary_dir: Value,
    pub targets: Vec<Value>,
    /// Which to build, where the folder holds several.
    pub configuration: Option<Value>,
    /// An empty count leaves the choice to the build tool.
    pub jobs: Option<Value>,
    pub clean_first: bool,
    pub verbose: bool,
    pub native_options: Vec<Value>,
}

impl Build {
    /// Returns the exit status.
    pub fn run(&self, host: &dyn Host) -> i32 {
        self.start(host).unwrap_or_else(|error| {
            host.print(Stream::Error, &cat!("Error: ", error.text().unwrap_or(Value::empty()), "\n"));
            1
        })
    }

    fn start(&self, host: &dyn Host) -> Result<i32> {
        let (mut model, directory) = (Model::default(), host.locate(&self.binary_dir));
        if !host.is_directory(&directory) {
            return Err(Error::message(cat!(directory, " is not a directory")));
        }
        let Ok(has_cache) = cache_file::load(host, &directory, &mut model).map_err(|error| refuse(host, &error)) else {
            return Ok(1);
        };
        if !has_cache {
            return Err(Error::message("not a CMake build directory (missing CMakeCache.txt)"));
        }
        let setting = |name: &str| model.cache_entry(name).map(|entry| entry.value.clone());
        let environment: OrderedMap<Value, Value> = host.environment().into_iter().collect();
        let generator =
            setting("CMAKE_GENERATOR").ok_or_else(|| Error::message("could not find CMAKE_GENERATOR in Cache"))?;
        let unknown = || Error::message(cat!("could not create CMAKE_GENERATOR \"", generator, "\""));
        let is_make = BuildTool::named(&generator).ok_or_else(unknown)? == BuildTool::Make;
        let mut words = vec![setting("CMAKE_MAKE_PROGRAM").unwrap_or(if is_make { "make" } else { "ninja" }.into())];
        if self.verbose
            || environment.contains_key(&b"VERBOSE"[..])
            || setting("CMAKE_VERBOSE_MAKEFILE").is_some_and(|value| text::is_on(&value))
        {
            words.push(if is_make { "VERBOSE=1" } else { "-v" }.into());
        }
        // With no count Ninja chooses one, and make has no limit.
        if let Some(jobs) = self.jobs.as_ref().filter(|jobs| is_make || !jobs.is_empty()) {
            words.push(cat!("-j", jobs));
        }
        if let Some(configuration) =
            self.configuration.as_ref().filter(|name| !name.is_empty() && model.is_multi_config())
        {
            words.extend(["-f".into(), generator::configuration_manifest(configuration)]);
        }
        let run = |last_words: &[Value]| {
            let process = Process::attached([&words, last_words].concat(), &environment);
            host.run(&Process { directory: Some(directory.clone()), ..process })
                .map(|finished| finished.status())
                .map_err(|error| Error::message(cat!("Unable to run ", words[0], ": ", error.to_string())))
        };
        match if self.clean_first { run(&["clean".into()])? } else { 0 } {
            0 => run(&[&self.native_options[..], &self.targets].concat()),
            status => Ok(status),
        }
    }
}
