//! `ExternalProject`: gets, builds and installs another project as part of the build.

use interpreter::prelude::*;
use model::Category;

use super::options::{Method, Options};
use super::steps::{AddStepDependencies, AddStepTargets, Project, Step};
use super::{archive, at, fatal, fingerprint, runner};
use crate::support::{call, words};

const COMMANDS: &[Builtin] = &[
    Builtin::declared::<Options>("externalproject_add", add).project_only(),
    Builtin::of::<Step>("externalproject_add_step").project_only(),
    Builtin::of::<AddStepTargets>("externalproject_add_steptargets").project_only(),
    Builtin::of::<AddStepDependencies>("externalproject_add_stepdependencies").project_only(),
    Builtin::of::<GetProperty>("externalproject_get_property").project_only(),
    runner::COMMAND,
];

/// Each directory, with its default under a prefix and under `EP_BASE`. `%` stands for the project's name.
const DIRECTORIES: [(&str, &str, &str); 6] = [
    ("TMP_DIR", "tmp", "tmp/%"),
    ("STAMP_DIR", "src/%-stamp", "Stamp/%"),
    ("DOWNLOAD_DIR", "src", "Download/%"),
    ("SOURCE_DIR", "src/%", "Source/%"),
    ("BINARY_DIR", "src/%-build", "Build/%"),
    ("INSTALL_DIR", "", "Install/%"),
];

pub fn load(cx: &mut Context) -> Result {
    cx.define(COMMANDS);
    Ok(())
}

/// Sets variables to the options of an external project that have their names.
#[derive(Arguments)]
struct GetProperty {
    #[positional]
    project: Value,
    #[unparsed]
    names: Vec<Value>,
}

impl Command for GetProperty {
    fn run(self, cx: &mut Context) -> Result {
        let target = cx.model.find_target(cx.directory_id, &self.project);
        for name in &self.names {
            let value = target.and_then(|target| cx.model[target].properties.get(cat!("_EP_", name.upper())));
            let value = value.ok_or_else(|| fatal(cat!("External project \"", self.project, "\" has no ", name)))?;
            cx.set(name, value.clone());
        }
        Ok(())
    }
}

fn add(cx: &mut Context, arguments: &[Value]) -> Result {
    let (name, arguments) = arguments.split_first().ok_or_else(Error::wrong_count)?;
    let options = Options::parse(arguments)?;
    for word in &options.stray {
        cx.warn_about(Category::Author, cat!("value '", word, "' with no previous keyword in ExternalProject_Add"));
    }
    let adopts_steps = (!cx.policies().is_unset(114)).then(|| cx.policies().is_new(114));
    let configuration_folder = if cx.model.is_multi_config() { "$<CONFIG>/" } else { "" };
    let complete = cat!(cx.directory().binary_dir, "/CMakeFiles/", configuration_folder, name, "-complete");
    let mut project = Project { name: name.clone(), options, adopts_steps, complete, configuration_folder };
    project.choose_directories(cx)?;
    let method = project.options.settle_download(cx, name)?;
    if let Some(steps) = Some(project.setting(cx, "INDEPENDENT_STEP_TARGETS")).filter(|steps| !steps.is_empty()) {
        let is_set = |quote: &str| {
            cat!(
                "ExternalProject '",
                name,
                "' option ",
                quote,
                "INDEPENDENT_STEP_TARGETS",
                quote,
                " is set to\n  ",
                steps
            )
        };
        let refusal = cat!(is_set("'"), "\nbut the option is no longer allowed. ");
        project.check_old_independence(
            cx,
            refusal,
            cat!(is_set(""), "\nbut the option is deprecated in favor of policy CMP0114."),
        )?;
    }
    project.register(cx);
    project.add_main_target(cx)?;
    project.add_source_steps(cx, method)?;
    project.add_build_steps(cx)
}

impl Project {
    fn choose_directories(&mut self, cx: &mut Context) -> Result {
        let prefix = Some(self.setting(cx, "PREFIX")).filter(|prefix| !prefix.is_empty());
        let base = Some(self.setting(cx, "BASE")).filter(|base| prefix.is_none() && !base.is_empty());
        let top = prefix.or(base.clone()).unwrap_or_else(|| cat!(self.name, "-prefix"));
        let options = &mut self.options;
        for (keyword, under_prefix, under_base) in DIRECTORIES {
            let default = path::join(
                &top,
                if base.is_some() { under_base } else { under_prefix }.as_bytes().replace("%", &self.name),
            );
            options.set(keyword, cx.binary_path(&options.get(keyword).unwrap_or(default)));
        }
        options.set("LOG_DIR", cx.binary_path(&options.get("LOG_DIR").unwrap_or_else(|| options.value("STAMP_DIR"))));
        let subdirectory = options.value("SOURCE_SUBDIR");
        if path::is_absolute(&subdirectory) {
            return Err(fatal(cat!("External project ", self.name, " has non-relative SOURCE_SUBDIR!")));
        }
        options.set(
            "SOURCE_SUBDIR",
            if subdirectory.is_empty() { subdirectory } else { cat!("/", path::tidy(&subdirectory)) },
        );
        if options.is_on("BUILD_IN_SOURCE") {
            options.set("BINARY_DIR", cat!(options.value("SOURCE_DIR"), options.value("SOURCE_SUBDIR")));
        }
        self.directories().iter().try_for_each(|folder| at(folder, cx.host.create_directories(folder)))
    }

    fn directories(&self) -> Vec<Value> {
        DIRECTORIES
            .iter()
            .map(|(keyword, ..)| *keyword)
            .chain(["LOG_DIR"])
            .map(|keyword| self.options.value(keyword))
            .collect()
    }

    fn add_main_target(&self, cx: &mut Context) -> Result {
        let (cmake, done, name) = (cx.value("CMAKE_COMMAND"), self.stamp(b"done"), &self.name);
        let actions = [
            ("make_directory", Value::new(path::parent(&self.complete))),
            ("touch", self.complete.clone()),
            ("touch", done.clone()),
        ];
        let commands = actions.map(|(action, file)| words!["COMMAND", cmake, "-E", action, file]);
        let comment = cat!("Completed '", name, "'");
        call!(cx, "add_custom_command", "OUTPUT", self.complete, done, commands, "COMMENT", comment, "VERBATIM")?;
        let by_default = (!self.options.is_on("EXCLUDE_FROM_ALL")).then_some("ALL");
        call!(cx, "add_custom_target", name, by_default, "DEPENDS", self.complete)?;
        let target = cx.model.find_target(cx.directory_id, name).ok_or(Error::REPORTED)?;
        let properties = &mut cx.model[target].properties;
        self.options
            .given
            .iter()
            .for_each(|(keyword, _)| properties.set(cat!("_EP_", keyword), self.options.value(keyword)));
        properties.set("_EP_IS_EXTERNAL_PROJECT", "1");
        properties.set("LABELS", name);
        properties.set("FOLDER", cat!("ExternalProjectTargets/", name));
        self.options.list("DEPENDS").iter().try_for_each(|dependency| call!(cx, "add_dependencies", name, dependency))
    }

    /// A built-in step with the options that are named after it, such as `LOG_BUILD`.
    fn step(&self, name: &str, after: &str, command: Vec<Value>, directory: Option<&str>) -> Step {
        let kind = name.trim_end_matches("_disconnected").to_uppercase();
        let mut step = Step::blank();
        (step.name, step.command) = (name.into(), vec![command]);
        step.dependees = words![Some(after).filter(|after| !after.is_empty())];
        step.working_directory = directory.map(|keyword| self.options.value(keyword));
        step.independent = text::boolean(matches!(&*kind, "MKDIR" | "DOWNLOAD" | "UPDATE" | "PATCH"));
        step.log = self.options.value(&format!("LOG_{kind}"));
        step.uses_terminal = self.options.value(&format!("USES_TERMINAL_{kind}"));
        step.byproducts = self.options.list(&format!("{kind}_BYPRODUCTS"));
        step.job_server_aware = self.options.value(&format!("{kind}_JOB_SERVER_AWARE"));
        step.environment_modification = self.options.words(&format!("{kind}_ENVIRONMENT_MODIFICATION"));
        step
    }

    fn write(&self, cx: &Context, folder: &str, name: Value, content: &[u8]) -> Result<Value> {
        let file = path::join(&self.options.value(folder), name);
        // A script may hold a password.
        at(&file, cx.host.update(&file, content, Some(0o600))).map(|_| file)
    }

    /// A file that changes when these words do, so that a step runs again.
    fn witness(&self, cx: &Context, folder: &str, ending: &str, words: &[Value]) -> Result<Value> {
        self.write(cx, folder, cat!(self.name, "-", ending, ".txt"), &fingerprint(words))
    }

    fn download_script(&self, cx: &Context, folder: &str, name: Value, task: &str) -> Result<Value> {
        let starts =
            ["URL", "DOWNLOAD", "GIT_", "TLS_", "HTTP_", "NETRC", "TIMEOUT", "INACTIVITY", "SOURCE_DIR", "STAMP_DIR"];
        self.write(cx, folder, name, &runner::script(task, &self.options.select(&starts)))
    }

    fn add_source_steps(&self, cx: &mut Context, method: Method) -> Result {
        let (cmake, name, options) = (cx.value("CMAKE_COMMAND"), &self.name, &self.options);
        let script =
            self.write(cx, "TMP_DIR", cat!(name, "-mkdirs.cmake"), &runner::script("mkdir", &self.directories()))?;
        let mut mkdir = self.step("mkdir", "", words![cmake, "-Dcfgdir=", "-P", script], None);
        mkdir.comment = Some(words![cat!("Creating directories for '", name, "'")]);
        self.add_step(cx, mkdir)?;

        let run = |script: &Value| words![cmake, "-DCMAKE_MESSAGE_LOG_LEVEL=VERBOSE", "-P", script];
        let (source, mut depends) = (options.value("SOURCE_DIR"), Vec::new());
        let (kind, how, command) = match method {
            Method::InPlace => ("source_dirinfo", "", Vec::new()),
            Method::Command => ("custominfo", "", options.words("DOWNLOAD_COMMAND")),
            Method::Git => (
                "gitinfo",
                " (git clone)",
                run(&self.download_script(cx, "TMP_DIR", cat!(name, "-gitclone.cmake"), "download")?),
            ),
            Method::Folder => {
                let copy = words!["COMMAND", cmake, "-E", "copy_directory", options.value("URL"), source];
                ("urlinfo", " (DIR copy)", words![cmake, "-E", "rm", "-rf", source, copy])
            }
            Method::Archive => {
                let script = self.download_script(cx, "STAMP_DIR", cat!("download-", name, ".cmake"), "download")?;
                depends.extend(archive::is_remote(options).then(|| script.clone()));
                let how = match (archive::is_remote(options), options.is_on("DOWNLOAD_NO_EXTRACT")) {
                    (true, false) => " (download, verify and extract)",
                    (true, true) => " (download and verify)",
                    (false, false) => " (verify and extract)",
                    (false, true) => " (verify)",
                };
                ("urlinfo", how, run(&script))
            }
        };
        let mut download =
            self.step("download", "mkdir", command, (method != Method::InPlace).then_some("DOWNLOAD_DIR"));
        download.depends = words![depends, self.witness(cx, "STAMP_DIR", kind, &options.origin())?];
        download.comment = Some(words![cat!("Performing download step", how, " for '", name, "'")]);
        self.add_step(cx, download)?;

        let disconnected = !text::is_off(&self.setting(cx, "UPDATE_DISCONNECTED"));
        self.add_update_steps(cx, method, "", disconnected)?;
        if disconnected { self.add_update_steps(cx, method, "_disconnected", false) } else { Ok(()) }
    }

    /// The update and the patch step. With `UPDATE_DISCONNECTED` there is a second pair, which needs no network.
    fn add_update_steps(&self, cx: &mut Context, method: Method, ending: &str, excluded: bool) -> Result {
        let (options, connected) = (&self.options, ending.is_empty());
        let (mut command, mut depends) = (options.words("UPDATE_COMMAND"), Vec::new());
        if method == Method::Git && !options.has("UPDATE_COMMAND") {
            let script = self.download_script(cx, "TMP_DIR", cat!(self.name, "-gitupdate.cmake"), "update")?;
            let fetches = if connected { "-Dcan_fetch=YES" } else { "-Dcan_fetch=NO" };
            command = words![cx.value("CMAKE_COMMAND"), fetches, "-DCMAKE_MESSAGE_LOG_LEVEL=VERBOSE", "-P", script];
            depends.push(script);
        }
        depends.push(self.witness(cx, "STAMP_DIR", "update-info", &options.words("UPDATE_COMMAND"))?);
        let (name, has_work) = (format!("update{ending}"), !options.command_lines(&command).is_empty());
        let mut update = self.step(&name, "download", command.clone(), (!command.is_empty()).then_some("SOURCE_DIR"));
        (update.depends, update.always, update.exclude_from_main) =
            (depends, text::boolean(connected && has_work), text::boolean(excluded));
        update.comment =
            (!connected).then(|| words![cat!("Performing disconnected update step for '", self.name, "'")]);
        self.add_step(cx, update)?;

        let command = options.words("PATCH_COMMAND");
        let mut patch = self.step(
            &format!("patch{ending}"),
            &name,
            command.clone(),
            options.has("PATCH_COMMAND").then_some("SOURCE_DIR"),
        );
        patch.depends = words![self.witness(cx, "STAMP_DIR", "patch-info", &command)?];
        patch.exclude_from_main = text::boolean(excluded);
        self.add_step(cx, patch)
    }

    fn configure_command(&self, cx: &mut Context, depends: &mut Vec<Value>) -> Result<Vec<Value>> {
        let options = &self.options;
        if options.has("CONFIGURE_COMMAND") {
            return Ok(options.words("CONFIGURE_COMMAND"));
        }
        let cmake = options.get("CMAKE_COMMAND").unwrap_or_else(|| cx.value("CMAKE_COMMAND"));
        let generator = options.get("CMAKE_GENERATOR").unwrap_or_else(|| cx.value("CMAKE_GENERATOR"));
        let mut command = words![cmake, options.list("CMAKE_ARGS"), cat!("-G", generator)];
        for (keyword, flag) in [("CMAKE_GENERATOR_PLATFORM", "-A"), ("CMAKE_GENERATOR_TOOLSET", "-T")] {
            command.extend(options.get(keyword).map(|value| cat!(flag, value)));
        }
        let entries = [("CMAKE_CACHE_ARGS", " FORCE"), ("CMAKE_CACHE_DEFAULT_ARGS", "")];
        let script = list::join_with(entries.map(|(keyword, force)| self.initial_cache(cx, keyword, force)), "");
        if !script.is_empty() {
            let file = cat!(options.value("TMP_DIR"), "/", self.name, "-cache-$<CONFIG>.cmake");
            call!(cx, "file", "GENERATE", "OUTPUT", file, "CONTENT", script)?;
            command.push(cat!("-C", file));
            depends.push(file);
        }
        Ok(words![command, "-S", "<SOURCE_DIR><SOURCE_SUBDIR>", "-B", "<BINARY_DIR>"])
    }

    /// `set()` calls for `-D` options, where a word without `-D` continues the list before it.
    fn initial_cache(&self, cx: &mut Context, keyword: &str, force: &str) -> Value {
        let words = self.options.command_lines(&self.options.list(keyword)).concat();
        let mut script = Vec::new();
        for entry in words.chunk_by(|_, next| !next.starts_with(b"-D")).map(list::join) {
            let parts = entry.strip_prefix(b"-D").and_then(|rest| rest.split_once_str("="));
            match parts.and_then(|(head, value)| Some((head.split_once_str(":")?, value))) {
                Some(((name, kind), value)) => {
                    put!(script, "set(", name, " \"", value, "\" CACHE ", kind, " \"Initial cache\"", force, ")\n")
                }
                None => cx.warn(cat!("Line '", entry, "' does not match regex. Ignoring.")),
            }
        }
        script.into()
    }

    /// What builds, installs or tests, unless the project says.
    fn default_command(&self, cx: &Context, step: &str) -> Vec<Value> {
        let (options, own) = (&self.options, cx.value("CMAKE_COMMAND"));
        let custom = options.list("CONFIGURE_COMMAND");
        let runs_cmake = custom.first().is_some_and(|program| *program == own || program.ends_with(b"/cmake"))
            && !custom.iter().any(|word| word == "-E" || word == "-P");
        let is_cmake = runs_cmake || !options.has("CONFIGURE_COMMAND");
        let in_make = cx.value("CMAKE_GENERATOR").contains_str("Makefiles");
        let target = (step != "build").then_some(step);
        let cmake = options.get("CMAKE_COMMAND").unwrap_or(own);
        let choice = |option: &'static str| cx.model.is_multi_config().then_some([option, "$<CONFIG>"]);
        if !is_cmake
            || (in_make && options.get("CMAKE_GENERATOR").is_none_or(|name| name == cx.value("CMAKE_GENERATOR")))
        {
            words![if in_make { "$(MAKE)" } else { "make" }, target]
        } else if step == "test" {
            words![
                options
                    .get("CMAKE_COMMAND")
                    .map_or(cx.value("CMAKE_CTEST_COMMAND"), |cmake| cat!(path::parent(&cmake), "/ctest")),
                choice("-C")
            ]
        } else {
            words![cmake, "--build", ".", choice("--config"), target.map(|target| ["--target", target])]
        }
    }

    fn add_build_steps(&self, cx: &mut Context) -> Result {
        let options = &self.options;
        let others = options.list("DEPENDS").into_iter().filter_map(|name| Project::find(cx, &name));
        let mut finished: Vec<Value> = others.map(|other| other.stamp(b"done")).collect();
        let mut depends =
            if options.is_on("CONFIGURE_HANDLED_BY_BUILD") { Vec::new() } else { std::mem::take(&mut finished) };
        let command = self.configure_command(cx, &mut depends)?;
        depends.push(self.witness(cx, "TMP_DIR", "cfgcmd", &command)?);
        let patch = if text::is_off(&self.setting(cx, "UPDATE_DISCONNECTED")) { "patch" } else { "patch_disconnected" };
        let mut configure = self.step("configure", patch, command, Some("BINARY_DIR"));
        configure.depends = depends;
        self.add_step(cx, configure)?;

        let step = |cx: &Context, name: &str, after: &str| {
            let keyword = format!("{}_COMMAND", name.to_uppercase());
            let command = if options.has(&keyword) { options.words(&keyword) } else { self.default_command(cx, name) };
            let mut step = self.step(name, after, command, Some("BINARY_DIR"));
            step.always = text::boolean(name != "test" && options.is_on("BUILD_ALWAYS"));
            step
        };
        let mut build = step(cx, "build", "configure");
        build.depends = finished;
        self.add_step(cx, build)?;
        self.add_step(cx, step(cx, "install", "build"))?;
        let switches = ["TEST_BEFORE_INSTALL", "TEST_AFTER_INSTALL", "TEST_EXCLUDE_FROM_MAIN"]
            .map(|keyword| options.is_on(keyword));
        if options.has("TEST_COMMAND") || switches.contains(&true) {
            let [early, _, excluded] = switches;
            let mut test = step(cx, "test", if early { "build" } else { "install" });
            test.dependers = words![(early && !excluded).then_some("install")];
            test.exclude_from_main = text::boolean(excluded);
            self.add_step(cx, test)?;
        }
        Ok(())
    }
}
