//! Configuring a project and generating its build.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use builtins::languages::CHANGED_VARIABLES;
use generator::BuildTool;
use interpreter::host::{Claim, Followed, Stream};
use interpreter::prelude::*;
use interpreter::{Host, Mode};
use model::{Backtrace, CMAKE_VERSION, CacheType, Diagnostic, DirectoryId, Requests};

use crate::build_folder::{self, CACHE_FILE};
use crate::probing::Probing;
use crate::session::{self, set_internal};
use crate::{CacheEdit, Settings, cache_file};

#[derive(Clone, Debug, Default)]
pub struct Configure {
    /// `None` takes the one that the build folder was made for, or else the current directory.
    pub source_dir: Option<Value>,
    /// `None` is the current directory.
    pub binary_dir: Option<Value>,
    pub generator: Option<Value>,
    /// `-A` and `-T`, which none of the generators accepts.
    pub platform: Option<Value>,
    pub toolset: Option<Value>,
    /// The name that stands before `CMakeLists.txt` in each directory.
    pub project_file: Option<Value>,
    /// The file for the graph of the targets.
    pub graphviz: Option<Value>,
    pub tolerates_compile_warnings: bool,
    pub tolerates_link_warnings: bool,
    /// Forgets what an earlier run left in the cache.
    pub fresh: bool,
    /// Prints where the time went.
    pub timings: bool,
    /// The process ends after this run, so its memory is not freed.
    pub is_last: bool,
    pub settings: Settings,
}

impl Configure {
    /// Returns the exit status, which is 0 when the build files were written.
    pub fn run(&self, host: Arc<dyn Host>) -> i32 {
        match self.claim(&*host) {
            Ok(claim) => self.run_claimed(host, &claim),
            Err(error) => i32::from(!build_folder::refuse(&*host, &error)),
        }
    }

    /// Waits until no other run configures the build folder.
    fn claim(&self, host: &dyn Host) -> Result<Claim> {
        let locate = |given: &Option<Value>| host.locate(given.as_ref().unwrap_or(Value::empty()));
        let folder = locate(&self.binary_dir);
        let announce = || host.print(Stream::Output, &cat!("-- Waiting for another configure of ", folder, "\n"));
        if let Ok(claim) = host.claim(&folder, &announce) {
            return Ok(claim);
        }
        check_source_dir(host, &locate(&self.source_dir), self.project_file.as_ref())?;
        host.create_directories(&folder)
            .and_then(|()| host.claim(&folder, &announce))
            .map_err(|error| cannot_create(&folder, &error))
    }

    fn run_claimed(&self, host: Arc<dyn Host>, claim: &Claim) -> i32 {
        let followed = Arc::new(Followed::new(host.clone()));
        let mut cx = match self.prepare(followed.clone()) {
            Ok(cx) => cx,
            Err(error) => return i32::from(!build_folder::refuse(&*host, &error)),
        };
        // A build that a script starts would otherwise configure again at every level. With no mark there is no build yet.
        let time =
            if matches!(claim, Claim::Nested) { SystemTime::UNIX_EPOCH + Duration::from_secs(1) } else { host.now() };
        let mark = path::join(&cx.model.root().binary_dir, generator::CONFIGURE_MARK);
        host.set_modified(&mark, time).ok();
        let probing = Probing::start(self, &mut cx, followed.clone());
        let start = cx.host.now();
        if let Err(error) = builtins::project::configure_root(&mut cx) {
            cx.report_unplaced(&error);
        }
        probing.stop();
        crate::answers::save(&followed, &cx.model.root().binary_dir);
        if let Some(again) = self.after_compiler_change(&cx) {
            return again.run_claimed(host, claim);
        }
        let status = self.generate(&mut cx, start, &probing);
        self.settings.reporting.finish(&mut cx);
        let status = if status == 0 { cx.failed.into() } else { status };
        if self.is_last {
            std::mem::forget(cx);
        }
        status
    }

    /// The source directory that is given, or that the build folder was made for.
    pub fn known_source_dir(&self, host: &dyn Host) -> Option<Value> {
        self.source_dir.clone().or_else(|| {
            let mut model = model::Model::default();
            build_folder::load_cache(host, self.binary_dir.as_ref()?, &mut model).ok()?;
            Some(model.cache_entry("CMAKE_HOME_DIRECTORY")?.value.clone())
        })
    }

    fn generate(&self, cx: &mut Context, start: SystemTime, probing: &Probing) -> i32 {
        save_cache(cx);
        if cx.failed {
            if let Err(problem) =
                generator::file_api::Reply::of_failure(&cx.model, &*cx.host).write(&cx.model, &*cx.host)
            {
                cx.report(Diagnostic::bare_error(problem));
            }
            cx.status("Configuring incomplete, errors occurred!");
            return cx.exit_code.unwrap_or(1);
        }
        let start = finish_stage(cx, "Configuring", start);
        builtins::project::add_qt_steps(cx);
        cx.model.requests.graphviz = self.graphviz.as_ref().map(|file| self.graph_request(cx, file));
        for diagnostic in
            generator::generate(&cx.model, &*cx.host, &builtins::ExpressionCommands::new(cx), || probing.limit())
        {
            cx.report(diagnostic);
        }
        finish_stage(cx, "Generating", start);
        probing.report(cx, start);
        if cx.failed {
            let text = b"CMake Generate step failed.  Build files cannot be regenerated correctly.\n";
            cx.host.print(Stream::Error, text);
            return 1;
        }
        if let Some((file, _)) = &cx.model.requests.graphviz {
            cx.host.print(Stream::Output, &cat!("Generate graphviz: ", file, "\n"));
        }
        crate::unused::warn(cx);
        cx.status(cat!("Build files have been written to: ", cx.model.root().binary_dir));
        i32::from(cx.failed)
    }

    /// The options of a graph are a script in the build folder, or else in the source folder.
    fn graph_request(&self, cx: &mut Context, file: &Value) -> (Value, model::Properties) {
        let (root, mut options) = (cx.model.root(), model::Properties::default());
        let scripts =
            [&root.binary_dir, &root.source_dir].map(|folder| path::join(folder, "CMakeGraphVizOptions.cmake"));
        if let Some(script) = scripts.iter().find(|script| cx.host.exists(script)) {
            let mut own = session::start(cx.host.clone(), Mode::Script, Value::EMPTY, Value::EMPTY);
            cx.failed |= session::run_file(&mut own, script, script).is_err();
            own.variables().for_each(|(name, value)| options.set(name, value));
            cx.host.print(Stream::Output, &cat!("Reading GraphViz options file: ", script, "\n"));
        }
        (path::absolute(file, &cx.host.current_directory()), options)
    }

    /// What an old compiler answered says nothing of a new one, so a change starts over with an empty cache.
    fn after_compiler_change(&self, cx: &Context) -> Option<Configure> {
        let changes = cx.model.properties.non_empty(CHANGED_VARIABLES).filter(|_| !self.fresh)?;
        let changes: Vec<Value> = changes.all_elements().collect();
        let mut text = cat!(
            "You have changed variables that require your cache to be deleted.\n\
             Configure will be re-run and you may have to reset some variables.\n\
             The following variables have changed:\n"
        );
        let mut cache_edits = self.settings.cache_edits.clone();
        for [name, value] in changes.as_chunks().0 {
            text.push(cat!(name, "= ", value, "\n"));
            cache_edits.push(CacheEdit::Define { name: name.clone(), kind: CacheType::String, value: value.clone() });
        }
        cx.host.print(Stream::Error, &cat!(text, "\n"));
        Some(Configure {
            source_dir: Some(cx.model.root().source_dir.clone()),
            generator: cx.non_empty("CMAKE_GENERATOR"),
            fresh: true,
            settings: Settings { cache_edits, ..self.settings.clone() },
            ..self.clone()
        })
    }

    /// A context with the cache loaded, once the folders and the generator are known to be right.
    pub(crate) fn prepare(&self, host: Arc<dyn Host>) -> Result<Context> {
        let here = host.current_directory();
        let binary_dir = host.locate(self.binary_dir.as_ref().unwrap_or(&here));
        let mut cx = session::start(host, Mode::Project, here.clone(), binary_dir.clone());
        build_folder::load_cache(&*cx.host, &binary_dir, &mut cx.model)
            .or_else(|error| if self.fresh { Ok(false) } else { Err(error) })?;
        let home = cx.non_empty("CMAKE_HOME_DIRECTORY");
        let source_dir = cx.host.locate(self.source_dir.as_ref().or(home.as_ref()).unwrap_or(&here));
        self.note_requests(&mut cx)?;
        if cx.model.requests.project_file.is_some() {
            let text = "This project has been configured with a project file other than CMakeLists.txt. This feature is intended for \
                        temporary use during development and not for publication of a final product.";
            cx.report(Diagnostic::warning(&model::Backtrace::NONE, text));
        }
        check_source_dir(&*cx.host, &source_dir, cx.model.requests.project_file.as_ref())?;
        cx.directory_mut().source_dir = source_dir.clone();
        cx.model.directory_paths =
            [&source_dir, &binary_dir].map(|path| (path.clone(), DirectoryId::ROOT)).into_iter().collect();
        cx.set("CMAKE_SOURCE_DIR", &source_dir);
        cx.announce_directory();
        let private = path::join(&binary_dir, "CMakeFiles");
        if self.fresh {
            cx.model.cache.clear();
            // A folder that is not there is as good as one removed.
            let _ = cx.host.remove_tree(&private);
        }
        check_origin(&cx, &source_dir, &binary_dir)?;
        let build_tool = self.build_tool(&cx)?;
        let redirects = path::join(&private, "pkgRedirects");
        if !cx.host.list(&redirects).is_ok_and(|entries| entries.is_empty()) {
            let _ = cx.host.remove_tree(&redirects);
        }
        cx.host.create_directories(&redirects).map_err(|error| cannot_create(&redirects, &error))?;
        session::apply(&mut cx, &self.settings)?;
        for script in [&source_dir, &binary_dir].map(|folder| path::join(folder, "PreLoad.cmake")) {
            if cx.host.exists(&script) {
                session::preload(&mut cx, &script)?;
            }
        }
        let project_file = cx.model.requests.project_file.clone().unwrap_or("CMakeLists.txt".into());
        set_internal(&mut cx, "CMAKE_LIST_FILE_NAME", project_file, "Name of CMakeLists files to read");
        for (name, given, help) in [
            ("CMAKE_GENERATOR_INSTANCE", &None, "Generator instance identifier."),
            ("CMAKE_GENERATOR_PLATFORM", &self.platform, "Name of generator platform."),
            ("CMAKE_GENERATOR_TOOLSET", &self.toolset, "Name of generator toolset."),
        ] {
            let inherited = cx.env(name).filter(|_| self.generator.is_none() && cx.env("CMAKE_GENERATOR").is_some());
            let value = given.as_ref().or(cx.cached(name)).or(inherited).cloned().unwrap_or_default();
            set_internal(&mut cx, name, value, help);
        }
        cx.force_cache("CMAKE_FIND_PACKAGE_REDIRECTS_DIR", redirects, CacheType::Static, "Value Computed by CMake.");
        set_internal(
            &mut cx,
            "CMAKE_HOME_DIRECTORY",
            source_dir,
            "Source directory with the top level CMakeLists.txt file for this project",
        );
        for (name, value, help) in [
            ("CMAKE_GENERATOR", build_tool.name(), "Name of generator."),
            ("CMAKE_EXTRA_GENERATOR", "", "Name of external makefile project generator."),
        ] {
            set_internal(&mut cx, name, value, help);
        }
        Ok(cx)
    }

    fn note_requests(&self, cx: &mut Context) -> Result {
        let earlier = cx.non_empty("CMAKE_LIST_FILE_NAME").filter(|_| !self.fresh);
        if let Some((wanted, earlier)) =
            self.project_file.as_ref().zip(earlier.as_ref()).filter(|(wanted, earlier)| wanted != earlier)
        {
            return Err(Error::message(format!(
                "CMakeLists filename : \"{wanted}\"\nDoes not match the previous: \"{earlier}\"\nEither remove the \
                 CMakeCache.txt file and CMakeFiles directory or choose a different binary directory."
            )));
        }
        cx.model.requests = Requests {
            tolerates_compile_warnings: self.tolerates_compile_warnings,
            tolerates_link_warnings: self.tolerates_link_warnings,
            is_last: self.is_last,
            project_file: self.project_file.clone().or(earlier).filter(|name| name != "CMakeLists.txt"),
            configuration_folder: crate::configuration_folder(&*cx.host),
            ..Requests::default()
        };
        Ok(())
    }

    fn build_tool(&self, cx: &Context) -> Result<BuildTool> {
        let earlier = cx.non_empty("CMAKE_GENERATOR");
        if let Some((wanted, earlier)) =
            self.generator.as_ref().zip(earlier.as_ref()).filter(|(wanted, earlier)| wanted != earlier)
        {
            return Err(Error::message(format!(
                "Error: generator : {wanted}\nDoes not match the generator used previously: {earlier}\nEither remove the \
                 CMakeCache.txt file and CMakeFiles directory or choose a different binary directory."
            )));
        }
        let Some(name) = self
            .generator
            .clone()
            .or(earlier)
            .or_else(|| cx.env("CMAKE_GENERATOR").filter(|name| !name.is_empty()).cloned())
        else {
            return Ok(default_build_tool(&*cx.host, cx.env("PATH")));
        };
        let known = || list::join_with(BuildTool::ALL.map(BuildTool::name), ", ");
        BuildTool::named(&name).ok_or_else(|| {
            Error::message(cat!("Could not create named generator ", name, "\nrmake implements ", known(), "."))
        })
    }
}

/// Ninja, where the search path has it.
pub fn default_build_tool(host: &dyn Host, search: Option<&Value>) -> BuildTool {
    let mut folders = search.into_iter().flat_map(|search| search.split_str(":"));
    let has_ninja =
        folders.any(|folder| ["ninja", "ninja-build"].iter().any(|name| host.is_file(&path::join(folder, name))));
    if has_ninja { BuildTool::Ninja } else { BuildTool::Make }
}

fn cannot_create(folder: &[u8], error: &std::io::Error) -> Error {
    Error::message(cat!("Unable to create the directory ", folder, ": ", error.to_string()))
}

fn check_source_dir(host: &dyn Host, directory: &Value, project_file: Option<&Value>) -> Result {
    let name = project_file.cloned().unwrap_or("CMakeLists.txt".into());
    let lack = format!("does not appear to contain {name}");
    let problem = match () {
        () if host.exists(&path::join(directory, &name)) => return Ok(()),
        () if host.is_directory(directory) => lack.as_str(),
        () if host.exists(directory) => "is a file, not a directory",
        () => "does not exist",
    };
    let advice = "Specify --help for usage, or press the help button on the CMake GUI.";
    Err(Error::message(cat!(
        "The source directory \"",
        directory,
        "\" ",
        problem,
        ".",
        text::odd_space_note(directory),
        "\n",
        advice
    )))
}

/// Refuses a cache that was made for other folders, since its paths would lead the build astray.
fn check_origin(cx: &Context, source_dir: &Value, binary_dir: &Value) -> Result {
    let identity = |directory: &Value| cx.host.metadata(directory).map(|metadata| metadata.identity).ok();
    let other = |name: &str, own: &Value| cx.non_empty(name).filter(|recorded| identity(recorded) != identity(own));
    if let Some(recorded) = other("CMAKE_CACHEFILE_DIR", binary_dir) {
        return Err(Error::message(format!(
            "The current CMakeCache.txt directory {binary_dir}/{CACHE_FILE} is different than the directory {recorded} \
             where CMakeCache.txt was created. This may result in binaries being created in the wrong place. \
             If you are not sure, reedit the CMakeCache.txt"
        )));
    }
    other("CMAKE_HOME_DIRECTORY", source_dir).map_or(Ok(()), |recorded| {
        Err(Error::message(format!(
            "The source \"{source_dir}/CMakeLists.txt\" does not match the source \"{recorded}/CMakeLists.txt\" \
             used to generate cache.  Re-run cmake with a different source directory."
        )))
    })
}

fn save_cache(cx: &mut Context) {
    let (binary_dir, directories) = (cx.model[DirectoryId::ROOT].binary_dir.clone(), cx.model.directories.len());
    set_internal(cx, "CMAKE_CACHEFILE_DIR", &binary_dir, "This is the directory where this CMakeCache.txt was created");
    set_internal(cx, "CMAKE_NUMBER_OF_MAKEFILES", directories, "number of local generators");
    let parts = ["CMAKE_CACHE_MAJOR_VERSION", "CMAKE_CACHE_MINOR_VERSION", "CMAKE_CACHE_PATCH_VERSION"];
    for (name, number) in parts.into_iter().zip(CMAKE_VERSION.split('.')) {
        set_internal(cx, name, number, "Version of cmake used to create the current loaded cache");
    }
    let cut = cx.model.cache.iter().filter(|(_, entry)| entry.value.contains(&b'\n'));
    for name in cut.map(|(&name, _)| cx.model.symbols.name(name).clone()).collect::<Vec<_>>() {
        cx.report(Diagnostic::warning(&Backtrace::NONE, cat!("Value of ", name, " contained a newline; truncating")));
    }
    let file = path::join(&binary_dir, CACHE_FILE);
    if let Err(error) = cx.host.update(&file, &cache_file::write(&cx.model), None) {
        cx.report(Diagnostic::bare_error(cat!("Unable to write the cache file ", file, ": ", error.to_string())));
    }
}

fn finish_stage(cx: &Context, stage: &str, start: SystemTime) -> SystemTime {
    let now = cx.host.now();
    cx.status(format!("{stage} done ({:.1}s)", now.duration_since(start).unwrap_or_default().as_secs_f64()));
    now
}
