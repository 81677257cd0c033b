//! Installs the project into the folder from which packages are made.

use builtins::script::file::permissions;
use interpreter::host::{FileKind, Process, Redirect};
use interpreter::prelude::*;
use model::shell;

use crate::components::Part;
use crate::formats::Family;
use crate::job::{Job, failed};
use crate::{Fallible, tree};

const PERMISSIONS: &str = "CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS";

impl Job<'_> {
    /// `DESTDIR`, which may be empty, and the prefix that together put files into `root`.
    fn destination(&self, root: &Value) -> (Value, Value) {
        let is_explicit = self.cx.is_on("CPACK_SET_DESTDIR");
        let prefix = self.cx.value(if is_explicit { "CPACK_INSTALL_PREFIX" } else { "CPACK_PACKAGING_INSTALL_PREFIX" });
        let prefix = path::absolute(&prefix, b"/");
        if is_explicit || self.format.family == Family::Debian {
            (root.clone(), prefix)
        } else {
            (Value::EMPTY, path::normalize(&cat!(root, prefix)))
        }
    }

    fn create(&self, folder: &Value) -> Fallible {
        let given = self.cx.elements(PERMISSIONS);
        let mode = permissions::mode(&given).map_err(|_| cat!(PERMISSIONS, " value is invalid."))?;
        let absent: Vec<_> = path::ancestors(folder).take_while(|folder| !self.cx.host.exists(folder)).collect();
        self.cx.host.create_directories(folder).map_err(failed("create", folder))?;
        absent
            .into_iter()
            .filter(|_| !given.is_empty())
            .try_for_each(|folder| self.cx.host.set_mode(folder, mode).map_err(failed("create", folder)))
    }

    pub fn install(&mut self, parts: &[Part]) -> Fallible {
        self.say("Install projects");
        self.create(&self.stage)?;
        if self.format.family == Family::External && !self.cx.is_on("CPACK_EXTERNAL_ENABLE_STAGING") {
            return Ok(());
        }
        let (root, prefix) = self.destination(&self.stage);
        self.cx.environment.insert("DESTDIR".into(), root.clone());
        let place = path::normalize(&cat!(root, prefix));
        for command in self.cx.elements("CPACK_INSTALL_COMMANDS") {
            self.cx.environment.insert("CMAKE_INSTALL_PREFIX".into(), prefix.clone());
            self.capture(shell::split(&command), &self.cx.host.current_directory())?;
        }
        self.cx.set("CMAKE_INSTALL_PREFIX", prefix);
        ["CMAKE_CURRENT_BINARY_DIR", "CMAKE_CURRENT_SOURCE_DIR"].iter().for_each(|name| self.cx.set(name, &place));
        let scripts = if self.cx.non_empty("CPACK_INSTALL_SCRIPTS").is_some() {
            "CPACK_INSTALL_SCRIPTS"
        } else {
            "CPACK_INSTALL_SCRIPT"
        };
        self.run_scripts(scripts, "- Install script")?;
        let (directories, projects) =
            (self.cx.elements("CPACK_INSTALLED_DIRECTORIES"), self.cx.elements("CPACK_INSTALL_CMAKE_PROJECTS"));
        let ((directories, []), (projects, [])) = (directories.as_chunks(), projects.as_chunks()) else {
            return Err("CPACK_INSTALLED_DIRECTORIES must hold pairs of items, and CPACK_INSTALL_CMAKE_PROJECTS groups of four.".into());
        };
        for [from, to] in directories {
            self.copy_directory(
                &self.cx.source_path(from),
                &path::normalize(&cat!(if root.is_empty() { &place } else { &root }, "/", to)),
            )?;
        }
        projects.iter().try_for_each(|project| self.install_project(project, parts))?;
        self.cx.environment.shift_remove(&b"DESTDIR"[..]);
        Ok(())
    }

    fn copy_directory(&mut self, from: &Value, to: &Value) -> Fallible {
        self.say(cat!("- Install directory: ", from));
        let compile = |source: Value| {
            pattern::Pattern::new(&source).map_err(|_| cat!("CPACK_IGNORE_FILES has an invalid pattern: ", source))
        };
        let ignored: Vec<_> =
            self.cx.elements("CPACK_IGNORE_FILES").into_iter().map(compile).collect::<Fallible<_>>()?;
        let (host, own) = (&*self.cx.host, cat!(self.cx.value("CPACK_PACKAGE_DIRECTORY"), "/_CPack_Packages"));
        // What is below an ignored directory is ignored too, unless the pattern is tied to the end of the path.
        let (tied, loose): (Vec<_>, Vec<_>) = ignored.into_iter().partition(|pattern| pattern.source().contains(&b'$'));
        let matches = |patterns: &[pattern::Pattern], file: &Value, kind: FileKind| {
            let spelled = if kind == FileKind::Directory { cat!(file, "/") } else { file.clone() };
            patterns.iter().any(|pattern| pattern.is_match(&spelled))
        };
        let mut lacks_folders = false;
        self.create(to)?;
        for member in tree::walk(host, from, &|file, kind| *file != own && !matches(&loose, file, kind))? {
            if matches(&tied, &member.file, member.metadata.kind) {
                lacks_folders |= member.metadata.kind == FileKind::Directory;
                continue;
            }
            let copy = path::join(to, &member.name);
            if lacks_folders {
                host.create_directories(path::parent(&copy)).map_err(failed("copy", &member.file))?;
            }
            let copied = match member.metadata.kind {
                FileKind::Directory => host.create_directories(&copy),
                FileKind::Symlink => host.read_link(&member.file).and_then(|target| host.symlink(&target, &copy)),
                FileKind::File => {
                    host.copy(&member.file, &copy).and_then(|()| host.set_modified(&copy, member.metadata.modified))
                }
                FileKind::Other => Ok(()),
            };
            copied.map_err(failed("copy", &member.file))?;
        }
        Ok(())
    }

    fn install_project(&self, [binary_dir, name, selection, below]: &[Value; 4], parts: &[Part]) -> Fallible {
        let (program, components) = (&self.request.settings.program, self.components_of(selection));
        if self.cx.value("CPACK_CMAKE_GENERATOR").ends_with(b"Makefiles") {
            self.say(cat!("- Run preinstall target for: ", name));
            self.capture(vec![program.clone(), "--build".into(), ".".into()], binary_dir)?;
        }
        let configurations = self.cx.elements("CPACK_BUILD_CONFIG");
        for configuration in configurations.iter().chain(configurations.is_empty().then_some(Value::empty())) {
            self.say(cat!("- Install project: ", name, " [", configuration, "]"));
            if components.is_empty() {
                self.run_install(
                    binary_dir,
                    configuration,
                    if selection == "ALL" { Value::empty() } else { selection },
                    &self.stage,
                    below,
                )?;
            }
            for component in &components {
                self.say(cat!("-   Install component: ", component));
                let mut roots = parts.iter().flat_map(|part| &part.components).filter(|(known, _)| known == component);
                roots.try_for_each(|(_, root)| self.run_install(binary_dir, configuration, component, root, below))?;
            }
        }
        Ok(())
    }

    fn run_install(
        &self,
        binary_dir: &Value,
        configuration: &Value,
        component: &Value,
        root: &Value,
        below: &Value,
    ) -> Fallible {
        let (root, prefix) = self.destination(root);
        let prefix = path::normalize(&cat!(prefix, "/", below));
        self.create(&cat!(root, prefix))?;
        let truth = |holds: bool| if holds { "1".into() } else { Value::EMPTY };
        // Without DESTDIR, an absolute destination would be a place on this machine and not in the package.
        let refuses_absolute = root.is_empty() || self.cx.is_on("CPACK_ERROR_ON_ABSOLUTE_INSTALL_DESTINATION");
        let definitions = [
            ("CMAKE_INSTALL_PREFIX", prefix),
            ("BUILD_TYPE", configuration.clone()),
            ("CMAKE_INSTALL_COMPONENT", component.clone()),
            ("CMAKE_INSTALL_DO_STRIP", truth(self.cx.is_true("CPACK_STRIP_FILES"))),
            ("CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS", self.cx.value(PERMISSIONS)),
            (
                "CMAKE_WARN_ON_ABSOLUTE_INSTALL_DESTINATION",
                truth(self.cx.is_on("CPACK_WARN_ON_ABSOLUTE_INSTALL_DESTINATION")),
            ),
            ("CMAKE_ERROR_ON_ABSOLUTE_INSTALL_DESTINATION", truth(refuses_absolute)),
        ];
        let custom =
            self.cx.elements("CPACK_CUSTOM_INSTALL_VARIABLES").into_iter().map(|definition| cat!("-D", definition));
        let definitions = definitions
            .into_iter()
            .filter(|(_, value)| !value.is_empty())
            .map(|(name, value)| cat!("-D", name, "=", value));
        let script = path::join(binary_dir, "cmake_install.cmake");
        let words = [self.request.settings.program.clone()]
            .into_iter()
            .chain(definitions)
            .chain(custom)
            .chain(["-P".into(), script.clone()]);
        let mut environment = self.cx.environment.clone();
        environment.insert("DESTDIR".into(), root);
        let output = if self.request.verbose || self.request.debug { Redirect::Inherit } else { Redirect::Discard };
        let finished =
            self.cx.host.run(&Process { output, error: Redirect::Echo, ..Process::new(words.collect(), &environment) });
        match finished.map_err(failed("run", &script))? {
            finished if finished.succeeded() => Ok(()),
            finished if finished.error.contains_str("ABSOLUTE path") => {
                Err("An absolute destination lies outside the package. Make it relative, or set CPACK_SET_DESTDIR."
                    .into())
            }
            _ => Err(cat!("Problem running ", script)),
        }
    }
}
