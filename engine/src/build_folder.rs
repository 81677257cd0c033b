//! Working with a build folder that is already configured: building it and installing from it.

use std::io::ErrorKind;
use std::sync::Arc;

use generator::BuildTool;
use interpreter::Host;
use interpreter::host::{Process, Stream};
use interpreter::prelude::*;
use model::secrets::without_passwords;
use model::{CacheType, Diagnostic, Model, OrderedMap};
use pattern::Pattern;

use crate::{CacheEdit, Script, Settings, cache_file};

pub const CACHE_FILE: &str = "CMakeCache.txt";

/// Returns whether the folder has a cache.
pub fn load_cache(host: &dyn Host, binary_dir: &[u8], model: &mut Model) -> Result<bool> {
    let file = path::join(binary_dir, CACHE_FILE);
    let text = match host.read(&file) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(false),
        text => text.map_err(|error| Error::message(cat!("Unable to read ", file, ": ", error.to_string())))?,
    };
    let text = text::of_file(&text).map_err(|cause| Error::message(cat!("Unable to read ", file, ": ", cause)))?;
    let offending = |(number, line): (usize, &[u8])| {
        let entry = cat!(without_passwords(line), text::odd_space_note(line));
        cat!("Parse error in cache file ", file, " on line ", number, ". Offending entry: ", entry)
    };
    cache_file::read(model, text).map(|()| true).map_err(|line| Error::message(offending(line)))
}

/// Reports an error that comes before any evaluation, and returns false.
pub fn refuse(host: &dyn Host, error: &Error) -> bool {
    if let Some(diagnostic) = error.text().map(Diagnostic::bare_error) {
        host.report(&diagnostic, &interpreter::render(&diagnostic, b""));
    }
    false
}

/// What `-L` prints.
#[derive(Clone, Debug, Default)]
pub struct CacheListing {
    pub advanced: bool,
    pub help: bool,
    /// A regular expression that the names must match.
    pub pattern: Option<Value>,
}

impl CacheListing {
    pub fn text(&self, host: &dyn Host, binary_dir: &[u8]) -> std::result::Result<Value, Value> {
        let mut model = Model::default();
        load_cache(host, binary_dir, &mut model).map_err(|error| error.text().cloned().unwrap_or_default())?;
        let source = self.pattern.clone().unwrap_or_default();
        let pattern = Pattern::new(&source).map_err(|_| cat!("Invalid regular expression \"", source, "\""))?;
        let mut entries: Vec<_> = model.cache.iter().map(|(&name, entry)| (model.symbols.name(name), entry)).collect();
        entries.retain(|(name, entry)| {
            !matches!(entry.kind, CacheType::Internal | CacheType::Static | CacheType::Uninitialized)
                && (self.advanced || !entry.properties.is_on("ADVANCED"))
                && pattern.is_match(name)
        });
        entries.sort_unstable_by_key(|&(name, _)| name);
        let lines = entries.into_iter().map(|(name, entry)| {
            let line = cat!(name, ":", entry.kind.name(), "=", entry.value, "\n");
            if self.help { cat!("// ", entry.help, "\n", line, "\n") } else { line }
        });
        Ok(cat!("-- Cache values\n", list::join_with(lines, "")))
    }
}

/// What `--build` does.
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
        let Ok(has_cache) = load_cache(host, &directory, &mut model).map_err(|error| refuse(host, &error)) else {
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

/// What `--install` does.
#[derive(Clone, Debug, Default)]
pub struct Install {
    pub binary_dir: Value,
    pub prefix: Option<Value>,
    pub configuration: Option<Value>,
    /// None means all.
    pub components: Vec<Value>,
    pub strip: bool,
    /// How many directories are installed at once, where the project allows that.
    pub jobs: Option<Value>,
    /// Keywords such as `OWNER_READ`, as a list.
    pub directory_permissions: Option<Value>,
    pub settings: Settings,
}

impl Install {
    /// The one that was asked for, or else the folder's `CMAKE_DEFAULT_CONFIGS`. `None` leaves it to the script.
    fn configurations(&self, host: &dyn Host) -> Vec<Option<Value>> {
        let mut model = Model::default();
        let asks = self.configuration.is_none()
            && load_cache(host, &self.binary_dir, &mut model).is_ok_and(|_| model.is_multi_config());
        let lists = ["CMAKE_DEFAULT_CONFIGS", "CMAKE_CROSS_CONFIGS", "CMAKE_CONFIGURATION_TYPES"];
        let mut lists =
            lists.iter().map(|name| model.cache_entry(name).map(|entry| entry.value.clone()).unwrap_or_default());
        match lists.find(|list| list != "all").filter(|list| asks && !list.is_empty()) {
            Some(list) => list.elements().map(Some).collect(),
            None => vec![self.configuration.clone()],
        }
    }

    /// Returns the exit status.
    pub fn run(&self, host: &Arc<dyn Host>) -> i32 {
        let all = self.components.is_empty().then_some(None);
        let components: Vec<_> = self.components.iter().cloned().map(Some).chain(all).collect();
        let configurations = self.configurations(&**host);
        let runs =
            configurations.iter().flat_map(|one| components.iter().map(move |component| (one, component.clone())));
        let mut statuses = runs.map(|(configuration, component)| {
            let mut settings = self.settings.clone();
            let definitions = [
                ("CMAKE_INSTALL_PREFIX", self.prefix.clone()),
                ("CMAKE_INSTALL_CONFIG_NAME", configuration.clone()),
                ("CMAKE_INSTALL_COMPONENT", component),
                ("CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS", self.directory_permissions.clone()),
                ("CMAKE_INSTALL_DO_STRIP", self.strip.then(|| "1".into())),
            ];
            if let Some(status) = crate::parallel_install::run(&**host, self, &definitions) {
                return status;
            }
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
