//! The steps that every build has: `all`, `install`, `test`, `clean`, short names, and regeneration.

use std::sync::Arc;

use model::install::Item;
use model::{DirectoryId, OrderedSet, Value, cat, list, path, put, text};
use rustc_hash::FxHashSet;

use crate::BuildTool;
use crate::graph::{Line, Recipe, Step};
use crate::session::Generator;
use crate::unit::Unit;
use crate::write::make;

/// Lists the files that the steps of a Makefile make, each ended by a zero byte.
const BUILT_FILES: &str = "CMakeFiles/built-files";

impl<'a> Generator<'a> {
    fn in_directory(&self, directory: DirectoryId, name: &str) -> Value {
        self.short(&path::join(&self.model[directory].binary_dir, name))
    }

    pub fn installs(&self) -> bool {
        let mut rules = self.model.directories.iter().flat_map(|directory| &directory.install_rules);
        !text::is_on(self.top_variable("CMAKE_SKIP_INSTALL_RULES"))
            && rules.any(|rule| !matches!(rule.item, Item::Subdirectory(_)))
    }

    /// `made` are the outputs of all other steps, whose names nothing here may take. `read` are files that generating has read.
    pub fn standing_steps(&'a self, units: &[Unit], read: Vec<Value>, made: &mut FxHashSet<Value>) -> Vec<Step> {
        let mut steps = self.all_steps(units);
        for directory in self.model.directory_ids() {
            self.add_commands(directory, made, &mut steps);
        }
        for unit in units {
            let output = unit.final_output();
            for name in [unit.name.clone(), path::name(&output).into()] {
                steps.extend(made.insert(name.clone()).then(|| Step::alias(name, vec![output.clone()])));
            }
        }
        if self.model.root().policies.is_new(171) && made.insert("codegen".into()) {
            let rules = units.iter().flat_map(|unit| &unit.tracing().rules).filter(|&&rule| self.rule(rule).codegen);
            steps.push(Step::alias(
                "codegen".into(),
                rules.flat_map(|&rule| self.rule_outputs(rule)).map(|file| self.short(&file)).collect(),
            ));
        }
        self.add_cleaning(units, &mut steps);
        self.add_regeneration(read, made, &mut steps);
        steps
    }

    /// What a Makefile needs beside itself.
    pub fn add_make_files<'f>(&self, built: impl Iterator<Item = &'f Value>) {
        self.add_file(path::join(self.top(), BUILT_FILES), list::join_with(built, "\0").to_vec());
        for directory in self.model.directories.iter().skip(1).map(|directory| &directory.binary_dir) {
            self.add_file(path::join(directory, "Makefile"), make::forwarder(self.top(), &self.short(directory)));
        }
    }

    fn all_steps(&self, units: &[Unit]) -> Vec<Step> {
        let model = self.model;
        let is_excluded = |directory: DirectoryId| model[directory].properties.is_on("EXCLUDE_FROM_ALL");
        let mut steps: Vec<_> = model
            .directory_ids()
            .map(|directory| Step::alias(self.in_directory(directory, "all"), Vec::new()))
            .collect();
        for unit in units {
            // A target that says it is not excluded overrules the directories above it.
            let reach = unit.is_excluded_from_all().map_or(1, |is_excluded| if is_excluded { 0 } else { usize::MAX });
            model
                .ancestry(unit.directory)
                .take(reach)
                .for_each(|directory| steps[directory.index()].inputs.push(unit.final_output()));
        }
        for directory in model.directory_ids().filter(|&directory| !is_excluded(directory)) {
            model[directory]
                .parent
                .into_iter()
                .for_each(|parent| steps[parent.index()].inputs.push(self.in_directory(directory, "all")));
        }
        steps
    }

    fn regenerate_command(&self) -> Line {
        self.tool()
            .text("--regenerate-during-build")
            .flag("-S", &self.model.root().source_dir)
            .flag("-B", self.top())
            .clone()
    }

    fn add_commands(&self, directory: DirectoryId, made: &mut FxHashSet<Value>, steps: &mut Vec<Step>) {
        let program = |variable: &str| Line::default().word(self.top_variable(variable)).clone();
        let waits_for_all = |opt_out: &str| !text::is_on(self.top_variable(opt_out));
        let mut commands =
            vec![("rebuild_cache", "Running CMake to regenerate build system...", self.regenerate_command(), false)];
        if self.installs() {
            let waits = waits_for_all("CMAKE_SKIP_INSTALL_ALL_DEPENDENCY");
            let install = |option: &str| self.tool().text(option).text("-P cmake_install.cmake").clone();
            commands.push(("install", "Install the project...", install(""), waits));
            commands.push((
                "install/local",
                "Installing only the local directory...",
                install("-DCMAKE_INSTALL_LOCAL_ONLY=1"),
                waits,
            ));
            commands.push((
                "install/strip",
                "Installing the project stripped...",
                install("-DCMAKE_INSTALL_DO_STRIP=1"),
                waits,
            ));
        }
        if text::is_on(self.top_variable("CMAKE_TESTING_ENABLED")) {
            let waits = !self.top_variable("CMAKE_SKIP_TEST_ALL_DEPENDENCY").is_empty()
                && waits_for_all("CMAKE_SKIP_TEST_ALL_DEPENDENCY");
            commands.push((
                "test",
                "Running tests...",
                program("CMAKE_CTEST_COMMAND").words(self.top_variable("CMAKE_CTEST_ARGUMENTS").elements()).clone(),
                waits,
            ));
        }
        for (name, file) in [("package", "CPackConfig.cmake"), ("package_source", "CPackSourceConfig.cmake")] {
            if directory == DirectoryId::ROOT && self.host.exists(&path::join(self.top(), file)) {
                let waits = name == "package" && waits_for_all("CMAKE_SKIP_PACKAGE_ALL_DEPENDENCY");
                commands.push((
                    name,
                    "Run CPack packaging tool...",
                    program("CMAKE_CPACK_COMMAND").text("--config").word(cat!("./", file)).clone(),
                    waits,
                ));
            }
        }
        for (name, description, command, waits) in commands {
            let (alias, stamp) =
                (self.in_directory(directory, name), self.in_directory(directory, &format!("CMakeFiles/{name}.util")));
            if !made.insert(alias.clone()) {
                continue;
            }
            let command = Line::of("cd").word(&self.model[directory].binary_dir).then(&command).clone();
            let recipe = Recipe {
                command,
                description: Line::of(description),
                pool: Some("console".into()),
                may_keep_outputs: true,
                ..Recipe::default()
            };
            let inputs = waits.then(|| self.in_directory(directory, "all")).into_iter().collect();
            steps.push(Step {
                outputs: vec![stamp.clone()],
                inputs,
                recipe: Some(Arc::new(recipe)),
                ..Step::default()
            });
            steps.push(Step::alias(alias, vec![stamp]));
        }
    }

    fn add_cleaning(&'a self, units: &[Unit], steps: &mut Vec<Step>) {
        let mut extra = OrderedSet::default();
        let of_directories = self
            .model
            .directory_ids()
            .map(|id| (id, &self.model[id].properties, crate::expression::Scope::new(self, id, &NOWHERE)));
        for (directory, properties, scope) in
            of_directories.chain(self.units().map(|unit| (unit.directory, &unit.target.properties, unit.scope())))
        {
            extra.extend(
                scope
                    .evaluate(properties.value("ADDITIONAL_CLEAN_FILES"))
                    .elements()
                    .map(|file| path::absolute(&file, &self.model[directory].binary_dir)),
            );
        }
        let ninja =
            |arguments: &str| Line::default().word(self.top_variable("CMAKE_MAKE_PROGRAM")).text(arguments).clone();
        let names = ["all", "clean"].map(Value::from).into_iter().chain(units.iter().map(|unit| unit.name.clone()));
        let (remove, help) = match self.build_tool {
            BuildTool::Ninja => (ninja("-t clean"), ninja("-t targets")),
            BuildTool::Make => (
                Line::of(cat!("xargs -0 rm -f -- < ", BUILT_FILES)),
                Line::of("printf '... %s\\n'").words(names).clone(),
            ),
        };
        let mut clean =
            if extra.is_empty() { Line::default() } else { self.tool().text("-E rm -rf --").words(extra).clone() };
        for (name, description, command) in [
            ("clean", "Cleaning all built files...", clean.then(&remove).clone()),
            ("help", "All primary targets available:", help),
        ] {
            let recipe = Recipe { command, description: Line::of(description), ..Recipe::default() };
            steps.push(Step { outputs: vec![name.into()], recipe: Some(Arc::new(recipe)), ..Step::default() });
        }
    }

    fn add_regeneration(&self, read: Vec<Value>, made: &mut FxHashSet<Value>, steps: &mut Vec<Step>) {
        if text::is_on(self.top_variable("CMAKE_SUPPRESS_REGENERATION")) {
            return;
        }
        let mut watched: OrderedSet<Value> =
            read.iter().map(|file| self.short(file)).chain(["CMakeCache.txt".into()]).collect();
        for directory in &self.model.directories {
            let declared = directory
                .properties
                .value("CMAKE_CONFIGURE_DEPENDS")
                .elements()
                .map(|file| path::absolute(&file, &directory.source_dir));
            // A file that configuring made and removed again would make the build configure for ever.
            let is_lasting = |file: &Value| path::within(file, self.top()).is_none() || self.host.exists(file);
            watched.extend(
                directory.inputs.iter().cloned().chain(declared).filter(is_lasting).map(|file| self.short(&file)),
            );
        }
        // A watched file that disappears makes the build configure again, rather than fail.
        let unmade: Vec<_> = watched.iter().filter(|&file| made.insert(file.clone())).cloned().collect();
        steps.extend((!unmade.is_empty()).then(|| Step { outputs: unmade, ..Step::default() }));
        let recipe = |command: Line, description: &str| {
            let pool = Some("console".into());
            Some(Arc::new(Recipe {
                command,
                description: Line::of(description),
                pool,
                regenerates: true,
                may_keep_outputs: true,
                ..Recipe::default()
            }))
        };
        if !self.model.checked_globs.is_empty() {
            let [script, always, stamp] = ["VerifyGlobs.cmake", "VerifyGlobs.cmake_force", "cmake.verify_globs"]
                .map(|name| cat!(self.top(), "/CMakeFiles/", name));
            self.add_file(script.clone(), self.glob_script(&stamp));
            self.add_file(stamp.clone(), Vec::new());
            let recipe = recipe(self.tool().text("-P").word(script).clone(), "Re-checking globbed directories...");
            steps.push(Step::alias(always.clone(), Vec::new()));
            steps.push(Step { outputs: vec![stamp.clone()], triggers: vec![always], recipe, ..Step::default() });
            watched.insert(stamp);
        }
        let recipe = recipe(self.regenerate_command(), "Re-running CMake...");
        steps.push(Step {
            outputs: vec![self.build_tool.manifest()],
            triggers: watched.into_iter().collect(),
            recipe,
            ..Step::default()
        });
    }

    /// A script that touches `stamp` when a glob no longer gives what it gave.
    fn glob_script(&self, stamp: &Value) -> Vec<u8> {
        let mut script = Vec::new();
        for glob in &self.model.checked_globs {
            let arguments = list::join_with(glob.arguments.iter().map(|argument| text::quoted(argument)), " ");
            put!(script, "file(GLOB", if glob.recursive { "_RECURSE" } else { "" }, " now ", arguments, ")\n");
            put!(script, "if(NOT \"${now}\" STREQUAL ", text::quoted(&list::join(&glob.found)), ")\n");
            put!(
                script,
                "  message(\"-- GLOB mismatch!\")\n  file(TOUCH_NOCREATE ",
                text::quoted(stamp),
                ")\nendif()\n"
            );
        }
        script
    }
}

static NOWHERE: model::Backtrace = model::Backtrace::NONE;
