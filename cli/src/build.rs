//! The command lines of `--build` and `--install`.

use std::sync::Arc;

use engine::{Build, Host, Install, Settings};
use model::{cat, text};

use crate::Outcome;
use crate::words::Words;

pub fn build(mut words: Words, host: &dyn Host) -> Outcome {
    let mut build =
        Build { binary_dir: words.operand().ok_or("--build must be followed by a directory.")?, ..Build::default() };
    while !words.is_empty() {
        if let Some(targets) = words.values(&["--target", "-t"])? {
            build.targets.extend(targets.iter().flat_map(|names| names.elements()));
        } else if let Some(jobs) = words.optional_value(&["--parallel", "-j"]) {
            if let Some(jobs) = jobs.as_ref().filter(|jobs| text::integer(jobs).is_none_or(|count| count < 1)) {
                return Err(cat!("'-j' invalid number '", jobs, "' given."));
            }
            build.jobs = Some(jobs.unwrap_or_default());
        } else if words.flag(&["--clean-first"]) {
            build.clean_first = true;
        } else if words.flag(&["--verbose", "-v"]) {
            build.verbose = true;
        } else if words.flag(&["--"]) {
            build.native_options = words.rest();
        } else if let Some(configuration) = words.value(&["--config"])? {
            build.configuration = Some(configuration);
        } else {
            return Err(words.unknown());
        }
    }
    Ok(build.run(host))
}

pub fn install(mut words: Words, host: &Arc<dyn Host>, settings: Settings) -> Outcome {
    let binary_dir = words.operand().ok_or("--install must be followed by a directory.")?;
    let mut install = Install { binary_dir, settings, ..Install::default() };
    while !words.is_empty() {
        if let Some(prefix) = words.value(&["--prefix"])? {
            install.prefix = Some(prefix);
        } else if let Some(configuration) = words.value(&["--config"])? {
            install.configuration = Some(configuration);
        } else if let Some(components) = words.values(&["--component"])? {
            install.components.extend(components);
        } else if words.flag(&["--strip"]) {
            install.strip = true;
        } else if !words.flag(&["--verbose", "-v"]) && words.value(&["--parallel", "-j"])?.is_none() {
            return Err(words.unknown());
        }
    }
    Ok(install.run(host))
}
