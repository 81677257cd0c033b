//! Makes archives and Debian packages of a build, as cpack does.

#![warn(clippy::unwrap_used, clippy::expect_used)]

mod archives;
mod components;
mod deb;
mod external;
mod formats;
mod job;
mod staging;
mod tree;

use std::sync::Arc;

use engine::{Host, Settings};
pub use formats::names as format_names;
use interpreter::host::Stream;
use interpreter::prelude::*;

use crate::formats::Format;
use crate::job::Job;

/// The error is a text for the user. It is empty when the failure is already on record.
type Fallible<T = ()> = std::result::Result<T, Value>;

#[derive(Clone, Debug, Default)]
pub struct Pack {
    /// `None` is `CPackConfig.cmake` in the current directory, if there is one.
    pub config_file: Option<Value>,
    /// The configurations to install, as a list.
    pub configurations: Value,
    /// Variables that replace those of the file, in order.
    pub definitions: Vec<(Value, Value)>,
    pub verbose: bool,
    pub debug: bool,
    pub settings: Settings,
}

impl Pack {
    /// Returns the exit status.
    pub fn run(&self, host: &Arc<dyn Host>) -> i32 {
        let Err(problem) = self.make_all(host) else { return 0 };
        if !problem.is_empty() {
            host.print(Stream::Error, &cat!("CPack Error: ", problem, "\n"));
        }
        1
    }

    fn make_all(&self, host: &Arc<dyn Host>) -> Fallible {
        for (is_on, name) in [(self.verbose, "Verbose"), (self.debug, "Debug")] {
            host.print(Stream::Output, if is_on { cat!("CPack: Enable ", name, "\n") } else { Value::EMPTY }.bytes());
        }
        let mut cx = self.load(host)?;
        let names = cx.elements("CPACK_GENERATOR");
        let missing = match () {
            () if names.is_empty() => "generator not specified",
            () if cx.get("CPACK_PACKAGE_NAME").is_none() => "project name not specified",
            () if cx.get("CPACK_PACKAGE_VERSION").is_none() => "project version not specified",
            () => "",
        };
        if !missing.is_empty() {
            return Err(cat!("CPack ", missing));
        }
        let formats: Vec<_> = names.iter().map(Format::named).collect::<Fallible<_>>()?;
        formats.into_iter().try_for_each(|format| cx.scoped(|cx| Job::run(cx, self, format)))
    }

    /// A context with the variables of the file and of the command line.
    fn load(&self, host: &Arc<dyn Host>) -> Fallible<Context> {
        let (here, system) = (host.current_directory(), host.system());
        let mut cx = engine::script_context(host.clone(), &self.settings, &here);
        for (part, value) in [("NAME", system.name), ("VERSION", system.release), ("PROCESSOR", system.machine)] {
            cx.set(cat!("CMAKE_SYSTEM_", part), &value);
            cx.set(cat!("CMAKE_HOST_SYSTEM_", part), value);
        }
        if !self.configurations.is_empty() {
            cx.set("CPACK_BUILD_CONFIG", &self.configurations);
        }
        let file = path::absolute(self.config_file.as_ref().map_or(&b"CPackConfig.cmake"[..], |file| file), &here);
        if host.exists(&file) {
            job::include(&mut cx, &file)?;
        } else if self.config_file.is_some() {
            return Err(cat!("Cannot find CPack config file: \"", file, "\""));
        }
        self.definitions.iter().for_each(|(name, value)| cx.set(name, value));
        let folder = path::absolute(&cx.value("CPACK_PACKAGE_DIRECTORY"), &here);
        cx.set("CPACK_PACKAGE_DIRECTORY", folder);
        if let Some(modules) = cx.non_empty("CPACK_MODULE_PATH") {
            cx.set("CMAKE_MODULE_PATH", modules);
        }
        let parts: Option<Vec<_>> =
            ["MAJOR", "MINOR", "PATCH"].iter().map(|part| cx.non_empty(cat!("CPACK_PACKAGE_VERSION_", part))).collect();
        if let Some(parts) = parts.filter(|_| cx.get("CPACK_PACKAGE_VERSION").is_none()) {
            cx.set("CPACK_PACKAGE_VERSION", list::join_with(parts, "."));
        }
        Ok(cx)
    }
}
