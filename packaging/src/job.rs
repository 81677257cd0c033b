//! Making the packages of one format.

use std::io;

use builtins::script::forms::reason;
use builtins::script::hash::Algorithm;
use interpreter::host::{Process, Stream};
use interpreter::prelude::*;

use crate::formats::{Family, Format};
use crate::{Fallible, Pack};

pub struct Job<'a> {
    pub cx: &'a mut Context,
    pub request: &'a Pack,
    pub format: Format,
    /// The format's folder under `_CPack_Packages`, where its packages are made.
    pub top: Value,
    /// The folder in it into which the project is installed.
    pub stage: Value,
}

/// Turns the error of an action on a file into a text.
pub fn failed<'a>(action: &'a str, file: &'a [u8]) -> impl FnOnce(io::Error) -> Value + 'a {
    move |error| cat!("Cannot ", action, " ", file, ": ", reason(&error))
}

pub fn include(cx: &mut Context, file: &Value) -> Fallible {
    if let Err(error) = cx.include_file(file, false) {
        cx.report_unplaced(&error);
    }
    if cx.failed { Err(cat!("Problem running the script ", file)) } else { Ok(()) }
}

impl<'a> Job<'a> {
    pub fn run(cx: &'a mut Context, request: &'a Pack, format: Format) -> Fallible {
        cx.set("CPACK_GENERATOR", format.name);
        let mut job = Job { cx, request, format, top: Value::EMPTY, stage: Value::EMPTY };
        job.configure()?;
        job.say(cat!("Create package using ", format.name));
        job.make().map_err(|problem| {
            job.cx.host.print(Stream::Error, &cat!("CPack Error: ", problem, "\n"));
            cat!("Error when generating package: ", job.cx.value("CPACK_PACKAGE_NAME"))
        })
    }

    pub fn say(&self, text: impl AsRef<[u8]>) {
        self.cx.host.print(Stream::Output, &cat!("CPack: ", text.as_ref(), "\n"));
    }

    pub fn warn(&self, text: impl AsRef<[u8]>) {
        self.cx.host.print(Stream::Error, &cat!("CPack Warning: ", text.as_ref(), "\n"));
    }

    /// The first of these variables that is not empty.
    pub fn first<T: AsRef<[u8]>>(&self, names: impl IntoIterator<Item = T>) -> Option<Value> {
        names.into_iter().find_map(|name| self.cx.non_empty(name))
    }

    /// Runs a program in a directory, and returns what it prints.
    pub fn capture(&self, words: Vec<Value>, directory: &Value) -> Fallible<Vec<u8>> {
        let (shown, directory) = (list::join_with(&words, " "), Some(directory.clone()));
        let finished = self
            .cx
            .host
            .run(&Process { directory, ..Process::new(words, &self.cx.environment) })
            .map_err(failed("run", &shown))?;
        if finished.succeeded() {
            Ok(finished.output)
        } else {
            Err(cat!("Problem running ", shown, "\n", finished.output, finished.error))
        }
    }

    fn set_default(&mut self, name: &str, value: impl Into<Value>) {
        if self.cx.non_empty(name).is_none() {
            self.cx.set(name, value);
        }
    }

    fn configure(&mut self) -> Fallible {
        if let Some(file) = self.cx.non_empty("CPACK_PROJECT_CONFIG_FILE").map(|file| self.cx.source_path(&file)) {
            if self.cx.host.exists(&file) {
                include(self.cx, &file)?;
            } else {
                self.warn(cat!("CPACK_PROJECT_CONFIG_FILE not found: ", file));
            }
        }
        self.set_default(
            "CPACK_PACKAGING_INSTALL_PREFIX",
            if self.format.family == Family::Debian { "/usr" } else { "/" },
        );
        let folder = self.cx.source_path(&self.cx.value("CPACK_PACKAGE_DIRECTORY"));
        self.set_default("CPACK_OUTPUT_FILE_PREFIX", &folder);
        self.top = path::normalize(&cat!(
            folder,
            "/_CPack_Packages/",
            self.cx.value("CPACK_TOPLEVEL_TAG"),
            "/",
            self.format.name
        ));
        let stem = self.cx.non_empty("CPACK_PACKAGE_FILE_NAME").ok_or("CPACK_PACKAGE_FILE_NAME not specified")?;
        let name = cat!(stem, self.format.extension);
        self.stage = path::join(&self.top, stem);
        self.cx.set("CPACK_TEMPORARY_PACKAGE_FILE_NAME", path::join(&self.top, &name));
        self.cx.set("CPACK_OUTPUT_FILE_PATH", path::join(&self.cx.value("CPACK_OUTPUT_FILE_PREFIX"), &name));
        self.cx.set("CPACK_OUTPUT_FILE_NAME", name);
        self.cx.set("CPACK_TOPLEVEL_DIRECTORY", &self.top);
        ["CPACK_TEMPORARY_DIRECTORY", "CPACK_TEMPORARY_INSTALL_DIRECTORY"]
            .iter()
            .for_each(|name| self.cx.set(name, &self.stage));
        Ok(())
    }

    fn make(&mut self) -> Fallible {
        let known = |name: Value| {
            Algorithm::parse(&name)
                .map(|algorithm| (name.lower(), algorithm))
                .ok_or_else(|| cat!("Cannot recognize algorithm: ", name))
        };
        let checksums: Vec<_> =
            self.cx.elements("CPACK_PACKAGE_CHECKSUM").into_iter().map(known).collect::<Fallible<_>>()?;
        if self.cx.host.exists(&self.top) {
            self.cx.host.remove_tree(&self.top).map_err(failed("remove", &self.top))?;
        }
        let parts = self.parts();
        self.install(&parts)?;
        self.run_scripts("CPACK_PRE_BUILD_SCRIPTS", "Executing pre-build script")?;
        self.say("Create package");
        let packages = match self.format.family {
            Family::Archive | Family::Script => parts.iter().map(|part| self.archive(part)).collect::<Fallible<_>>()?,
            Family::Debian => {
                parts.iter().map(|part| self.debian(part, &parts)).collect::<Fallible<Vec<_>>>()?.concat()
            }
            Family::External => self.external()?,
        };
        self.cx.set("CPACK_PACKAGE_FILES", list::join(&packages));
        self.run_scripts("CPACK_POST_BUILD_SCRIPTS", "Executing post-build script")?;
        let (host, folder) = (&self.cx.host, self.cx.source_path(&self.cx.value("CPACK_OUTPUT_FILE_PREFIX")));
        host.create_directories(&folder).map_err(failed("create", &folder))?;
        for made in &packages {
            let package = path::join(&folder, path::name(made));
            // A script may have built its package where it belongs, and a copy onto itself would empty it.
            let identity = |file| host.metadata(file).ok().map(|found| found.identity);
            if identity(made).is_none() || identity(made) != identity(&package) {
                host.copy(made, &package).map_err(failed("copy", made))?;
            }
            self.say(cat!("- package: ", package, " generated."));
            for (extension, algorithm) in &checksums {
                let (sum, file) =
                    (host.open(made).and_then(|content| algorithm.of_stream(content)), cat!(package, ".", extension));
                sum.and_then(|sum| host.write(&file, &cat!(sum, "  ", path::name(made), "\n")))
                    .map_err(failed("write", &file))?;
                self.say(cat!("- checksum file: ", file, " generated."));
            }
        }
        Ok(())
    }

    pub fn run_scripts(&mut self, variable: &str, heading: &str) -> Fallible {
        self.cx.elements(variable).iter().try_for_each(|script| {
            self.say(cat!(heading, ": ", script));
            let file = self.cx.source_path(script);
            include(self.cx, &file)
        })
    }

    /// The level of compression that this variable or the general one asks for.
    pub fn level(&self, own_variable: &str, compression: archive::Compression) -> Fallible<Option<u32>> {
        let Some(given) = self.first([own_variable, "CPACK_COMPRESSION_LEVEL"]) else { return Ok(None) };
        let highest = builtins::script::file::archives::highest_level(self.format.container, Some(compression));
        let level = text::integer(&given).and_then(|level| u32::try_from(level).ok()).filter(|&level| level <= highest);
        level
            .map(|level| (level > 0).then_some(level))
            .ok_or_else(|| cat!("The compression level ", given, " is not between 0 and ", highest, "."))
    }
}
