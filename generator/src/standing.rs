//! The steps that every build has: `all`, `install`, `test`, `clean`, and short names.

use std::sync::Arc;

use model::install::Item;
use model::{DirectoryId, OrderedSet, Value, cat, list, path, text};
use rustc_hash::FxHashSet;

use crate::BuildTool;
use crate::graph::{Line, Recipe, Step};
use crate::session::Generator;
use crate::unit::Unit;
use crate::write::make;

/// Lists the files that the steps of a Makefile make, each ended by a zero byte.
const BUILT_FILES: &str = "CMakeFiles/built-files";

/// A name, a description, a command, and whether the command waits for `all`.
type Action = (&'static str, &'static str, Line, bool);

/// A step that runs whenever it is asked for, since it makes no file.
fn always(name: Value, description: &str, command: Line) -> Step {
    let recipe = Recipe { command, description: Line::of(description), ..Recipe::default() };
    Step { outputs: vec![name], recipe: Some(Arc::new(recipe)), ..Step::default() }
}

impl Unit<'_> {
    /// The step such as `install` that a name given to `add_dependencies()` means, if there is one.
    pub fn standing_step(&self, name: &Value) -> Option<Value> {
        let generator = self.generator;
        generator.model.find_target(self.directory, name).is_none().then_some(())?;
        let actions = generator.actions(self.directory).into_iter().chain(generator.upkeep_actions());
        actions
            .map(|(known, ..)| known)
            .find(|known| name == known)
            .map(|name| generator.in_directory(self.directory, name))
    }
}

impl<'a> Generator<'a> {
    fn in_directory(&self, directory: DirectoryId, name: &str) -> Value {
        self.qualified(self.short(&path::join(&self.model[directory].binary_dir, name)), ":")
    }

    pub fn installs(&self) -> bool {
        let mut rules = self.model.directories.iter().flat_map(|directory| &directory.install_rules);
        !text::is_on(self.top_variable("CMAKE_SKIP_INSTALL_RULES"))
            && rules.any(|rule| !matches!(rule.item, Item::Subdirectory(_)))
    }

    /// The steps that users ask for by name. `made` are the outputs of all other steps, whose names nothing here may take.
    pub fn named_steps(&'a self, units: &[Unit], made: &mut FxHashSet<Value>) -> Vec<Step> {
        let mut steps = self.all_steps(units);
        for directory in self.model.directory_ids() {
            self.add_commands(directory, self.actions(directory), made, &mut steps);
        }
        for unit in units {
            let output = unit.final_output();
            let file_name = unit.kind.has_artifact().then(|| path::name(&output).into());
            for name in
                [unit.name.clone()].into_iter().chain(file_name).map(|name| self.qualified(self.local(name), ":"))
            {
                steps.extend(made.insert(name.clone()).then(|| Step::alias(name, vec![output.clone()])));
            }
        }
        if self.installs() && self.model.properties.is_on("INSTALL_PARALLEL") {
            let parts = self.installed_directories().map(|directory| self.in_directory(directory, "install/local"));
            steps.push(Step::alias(self.in_directory(DirectoryId::ROOT, "install/parallel"), parts.collect()));
        }
        steps.extend(self.test_preparations());
        if self.build_tool == BuildTool::Make {
            steps.extend(self.make_goals().into_iter().filter(|step| made.insert(step.outputs[0].clone())));
        }
        let codegen = self.qualified(self.local("codegen"), ":");
        if self.model.root().policies.is_new(171) && made.insert(codegen.clone()) {
            let is_in_all = |unit: &&Unit| {
                let mut above = self.model.ancestry(unit.directory);
                !unit
                    .is_excluded_from_all()
                    .unwrap_or_else(|| above.any(|id| self.model[id].properties.is_on("EXCLUDE_FROM_ALL")))
            };
            let rules = units
                .iter()
                .filter(is_in_all)
                .flat_map(|unit| &unit.tracing().rules)
                .filter(|&&rule| self.rule(rule).codegen);
            let files = rules.flat_map(|&rule| self.rule_outputs(rule)).map(|file| self.short(&file));
            steps.push(Step::alias(codegen, files.collect()));
        }
        steps
    }

    /// The steps that keep `manifests` current, which no configuration changes. `read` are files that generating has read.
    pub fn upkeep_steps(&self, manifests: Vec<Value>, read: Vec<Value>, made: &mut FxHashSet<Value>) -> Vec<Step> {
        let mut steps = Vec::new();
        for directory in self.model.directory_ids() {
            self.add_commands(directory, self.upkeep_actions(), made, &mut steps);
        }
        let help = if self.build_tool == BuildTool::Make {
            let targets = self.units().filter(Unit::is_in_build).map(|unit| unit.name.clone());
            Line::of("printf '... %s\\n' all clean").words(targets).clone()
        } else {
            self.build_program().text("-t targets").clone()
        };
        steps.push(always(self.local("help"), "All primary targets available:", help));
        self.add_regeneration(manifests, read, made, &mut steps);
        steps
    }

    fn upkeep_actions(&self) -> Vec<Action> {
        let no_dialog = "No interactive CMake dialog available.";
        vec![
            ("edit_cache", no_dialog, self.tool().text("-E echo").word(no_dialog).clone(), false),
            ("rebuild_cache", "Running CMake to regenerate build system...", self.regenerate_command(), false),
        ]
    }

    pub fn build_program(&self) -> Line {
        Line::default().word(self.top_variable("CMAKE_MAKE_PROGRAM")).clone()
    }

    /// The further goals that scripts expect of a Makefile.
    fn make_goals(&self) -> Vec<Step> {
        let mut components: Vec<_> = self.model.install_components.iter().map(|name| cat!("\"", name, "\"")).collect();
        components.sort();
        let listing = cat!("Available install components are: ", list::join_with(components, " "));
        vec![
            Step::alias("default_target".into(), vec!["all".into()]),
            Step::alias("preinstall".into(), vec!["all".into()]),
            Step::alias("depend".into(), Vec::new()),
            always("list_install_components".into(), "", Line::of("printf '%s\\n'").word(listing).clone()),
        ]
    }

    /// What a Makefile needs beside itself.
    pub fn add_make_files<'f>(&self, built: impl Iterator<Item = &'f Value>) {
        self.add_file(path::join(self.top(), BUILT_FILES), list::join_with(built, "\0").to_vec());
        for directory in self.model.directories.iter().skip(1) {
            let targets = directory.targets.iter().map(|&id| &self.model[id]);
            let custom = targets.filter(|target| target.kind == model::TargetKind::Utility);
            let makefile = make::forwarder(
                self.top(),
                &self.short(&directory.binary_dir),
                custom.map(|target| target.name.keyword()),
            );
            self.add_file(path::join(&directory.binary_dir, "Makefile"), makefile);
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

    fn actions(&self, directory: DirectoryId) -> Vec<Action> {
        let choice = |flag: &str| {
            if self.is_one_of_many { Line::default().flag(flag, &self.configuration).clone() } else { Line::default() }
        };
        let program = |variable: &str| Line::default().word(self.top_variable(variable)).line(&choice("-C ")).clone();
        let waits_for_all = |opt_out: &str| !text::is_on(self.top_variable(opt_out));
        let mut commands = Vec::new();
        if self.installs() {
            let waits = waits_for_all("CMAKE_SKIP_INSTALL_ALL_DEPENDENCY");
            let install = |option: &str| {
                self.tool().text(option).line(&choice("-DBUILD_TYPE=")).text("-P cmake_install.cmake").clone()
            };
            commands.push(("install", "Install the project...", install(""), waits));
            if self.build_tool == BuildTool::Make {
                commands.push(("install/fast", "Install the project...", install(""), false));
            }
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
            let mut command = program("CMAKE_CTEST_COMMAND");
            command.words(self.top_variable("CMAKE_CTEST_ARGUMENTS").elements());
            command.text(if self.build_tool == BuildTool::Make { "$(ARGS)" } else { "" });
            commands.push(("test", "Running tests...", command, waits));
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
        commands
    }

    fn add_commands(
        &self,
        directory: DirectoryId,
        actions: Vec<Action>,
        made: &mut FxHashSet<Value>,
        steps: &mut Vec<Step>,
    ) {
        for (name, description, command, waits) in actions {
            let private = self.qualified(path::join(&self.model[directory].binary_dir, "CMakeFiles"), "/");
            let (alias, stamp) = (self.in_directory(directory, name), self.short(&cat!(private, "/", name, ".util")));
            if !made.insert(alias.clone()) {
                continue;
            }
            let command = Line::of("cd").word(&self.model[directory].binary_dir).then(&command).clone();
            let recipe = Recipe {
                command,
                description: Line::of(description),
                pool: (name != "install/local" || !self.model.properties.is_on("INSTALL_PARALLEL"))
                    .then(|| "console".into()),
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

    /// `remove` removes what the steps make, where that is not all that the manifest knows.
    pub fn clean_step(&'a self, remove: Option<Line>) -> Step {
        let mut extra = OrderedSet::default();
        let of_directories = self
            .model
            .directory_ids()
            .map(|id| (id, &self.model[id].properties, crate::expression::Scope::new(self, id, &NOWHERE)));
        for (directory, properties, scope) in
            of_directories.chain(self.units().map(|unit| (unit.directory, &unit.target.properties, unit.scope())))
        {
            let for_make = properties.get("ADDITIONAL_MAKE_CLEAN_FILES").filter(|_| self.build_tool == BuildTool::Make);
            extra.extend(
                scope
                    .evaluate(&list::join([properties.value("ADDITIONAL_CLEAN_FILES")].into_iter().chain(for_make)))
                    .elements()
                    .map(|file| path::absolute(&file, &self.model[directory].binary_dir)),
            );
        }
        let remove = remove.unwrap_or_else(|| match self.build_tool {
            BuildTool::Make => Line::of(cat!("xargs -0 rm -f -- < ", BUILT_FILES)),
            _ => self.build_program().text("-t clean").clone(),
        });
        let mut clean =
            if extra.is_empty() { Line::default() } else { self.tool().text("-E rm -rf --").words(extra).clone() };
        always(self.qualified(self.local("clean"), ":"), "Cleaning all built files...", clean.then(&remove).clone())
    }
}

static NOWHERE: model::Backtrace = model::Backtrace::NONE;
