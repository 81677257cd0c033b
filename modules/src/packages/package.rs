//! The description of a package.
//!
//! Lists of names are separated by spaces. In any text, `${name}` stands for a variable, and `@` at the start of a
//! variable's name for the package's prefix and an underscore.

use interpreter::prelude::*;

use super::version::Version;

pub type Text = &'static str;
pub type Hook = fn(&mut Context) -> Result;

pub enum Step {
    /// Another package, found with these options.
    Dependency(Text),
    /// Modules whose commands projects count on having afterwards.
    Include(Text),
    /// Takes hints from a pkg-config module.
    PkgConfig(Text),
    /// Lets the configuration file of a package answer if there is one, and then runs the hook.
    Config(Text, Hook),
    Find(Item),
    /// A library with a release and a debug build.
    Builds(Item, Text),
    /// Gives a variable that has no value that of an older one.
    Adopt(Text, Text),
    Set(Text, Text),
    Run(Hook),
}

pub struct Item {
    pub command: Text,
    pub variable: Text,
    pub names: Text,
    pub suffixes: Text,
}

#[derive(Default)]
pub struct Target {
    pub name: Text,
    pub kind: Text,
    /// The variable that holds the file.
    pub file: Text,
    pub properties: Vec<(Text, Text)>,
}

#[derive(Default)]
pub struct Package {
    pub name: Text,
    pub prefix: Value,
    /// What the names of pkg-config's results start with, where that is not `PC_<prefix>`.
    pub pkg_config_name: Option<Text>,
    pub steps: Vec<Step>,
    /// Where the user may say that the package is installed.
    pub roots: Text,
    /// Whether those places come before `CMAKE_PREFIX_PATH`.
    pub roots_lead: bool,
    /// The variable that asks for static libraries.
    pub static_switch: Option<Text>,
    pub version: Option<Version>,
    /// Further variables that hold the version, and those for its components.
    pub version_names: Text,
    pub version_parts: Text,
    /// Otherwise only the lower end of a requested range counts.
    pub knows_ranges: bool,
    pub fail_message: Option<Text>,
    /// Steps that need the version, before the verdict.
    pub checks: Vec<Hook>,
    pub required: Text,
    pub has_components: bool,
    /// Steps for a package that is found.
    pub results: Vec<Step>,
    pub targets: Vec<Target>,
    pub advanced: bool,
}

impl Package {
    pub fn new(name: Text) -> Package {
        let prefix = name.to_uppercase().into();
        Package { name, prefix, required: "@LIBRARY @INCLUDE_DIR", advanced: true, ..Package::default() }
    }

    /// The variables start with the name as it is spelled, not in capitals.
    pub fn spelled_as_named(self) -> Package {
        Package { prefix: self.name.into(), ..self }
    }

    pub fn roots(self, roots: Text) -> Package {
        Package { roots, ..self }
    }

    pub fn leading_roots(self, roots: Text) -> Package {
        Package { roots, roots_lead: true, ..self }
    }

    pub fn with_ranges(self) -> Package {
        Package { knows_ranges: true, ..self }
    }

    pub fn fails_with(self, message: Text) -> Package {
        Package { fail_message: Some(message), ..self }
    }

    pub fn includes(self, modules: Text) -> Package {
        self.step(Step::Include(modules))
    }

    pub fn static_if(self, variable: Text) -> Package {
        Package { static_switch: Some(variable), ..self }
    }

    pub fn not_advanced(self) -> Package {
        Package { advanced: false, ..self }
    }

    fn step(mut self, step: Step) -> Package {
        self.steps.push(step);
        self
    }

    pub fn after(self, dependency: Text) -> Package {
        self.step(Step::Dependency(dependency))
    }

    pub fn pkg_config_as(self, name: Text) -> Self {
        Package { pkg_config_name: Some(name), ..self }
    }

    pub fn pkg_config(self, module: Text) -> Package {
        self.step(Step::PkgConfig(module))
    }

    pub fn prefers_config(self, then: Hook) -> Package {
        let name = self.name;
        self.prefers_config_of(name, then)
    }

    /// For a configuration file under another name. The hook gives the verdict.
    pub fn prefers_config_of(self, name: Text, then: Hook) -> Package {
        self.step(Step::Config(name, then))
    }

    fn item(self, command: Text, variable: Text, names: Text) -> Package {
        self.step(Step::Find(Item { command, variable, names, suffixes: "" }))
    }

    pub fn header(self, names: Text) -> Package {
        self.header_as("@INCLUDE_DIR", names)
    }

    pub fn header_as(self, variable: Text, names: Text) -> Package {
        self.item("find_path", variable, names)
    }

    pub fn library(self, names: Text) -> Package {
        self.library_as("@LIBRARY", names)
    }

    pub fn library_as(self, variable: Text, names: Text) -> Package {
        self.item("find_library", variable, names)
    }

    pub fn builds(self, release: Text, debug: Text) -> Package {
        self.builds_as("@LIBRARY", release, debug)
    }

    pub fn builds_as(self, variable: Text, names: Text, debug: Text) -> Package {
        self.step(Step::Builds(Item { command: "find_library", variable, names, suffixes: "" }, debug))
    }

    /// The one program that the package consists of.
    pub fn program(self, names: Text) -> Package {
        self.program_as("@EXECUTABLE", names).requires("@EXECUTABLE")
    }

    pub fn program_as(self, variable: Text, names: Text) -> Package {
        self.item("find_program", variable, names)
    }

    /// Sub-directories in which the last item may lie.
    pub fn under(mut self, suffixes: Text) -> Package {
        if let Some(Step::Find(item) | Step::Builds(item, _)) = self.steps.last_mut() {
            item.suffixes = suffixes;
        }
        self
    }

    pub fn set(self, variable: Text, value: Text) -> Package {
        self.step(Step::Set(variable, value))
    }

    /// The user may name the library in the variable of the result.
    pub fn library_may_be_given(self) -> Package {
        self.step(Step::Adopt("@LIBRARY", "@LIBRARIES"))
    }

    pub fn run(self, hook: Hook) -> Package {
        self.step(Step::Run(hook))
    }

    pub fn version(self, version: Version) -> Package {
        Package { version: Some(version), ..self }
    }

    pub fn version_also(self, version_names: Text) -> Package {
        Package { version_names, ..self }
    }

    pub fn version_parts(self, version_parts: Text) -> Package {
        Package { version_parts, ..self }
    }

    pub fn check(mut self, hook: Hook) -> Package {
        self.checks.push(hook);
        self
    }

    pub fn requires(self, required: Text) -> Package {
        Package { required, ..self }
    }

    /// The module only fills cache entries, and sets no `<name>_FOUND`.
    pub fn without_verdict(self) -> Package {
        self.requires("")
    }

    pub fn with_components(self) -> Package {
        Package { has_components: true, ..self }
    }

    pub fn result(mut self, variable: Text, value: Text) -> Package {
        self.results.push(Step::Set(variable, value));
        self
    }

    pub fn finally(mut self, hook: Hook) -> Package {
        self.results.push(Step::Run(hook));
        self
    }

    /// `<prefix>_INCLUDE_DIRS` and `<prefix>_LIBRARIES`.
    pub fn usual_results(self) -> Package {
        self.result("@INCLUDE_DIRS", "${@INCLUDE_DIR}").result("@LIBRARIES", "${@LIBRARY}")
    }

    /// The usual results, and a target for the library.
    pub fn target(self, name: Text) -> Package {
        self.usual_results().target_for(name, "@LIBRARY", "${@INCLUDE_DIRS}")
    }

    pub fn target_for(self, name: Text, library: Text, headers: Text) -> Package {
        self.add_target(name, "UNKNOWN", library).property("INTERFACE_INCLUDE_DIRECTORIES", headers)
    }

    pub fn interface(self, name: Text, headers: Text, links: Text) -> Package {
        self.add_target(name, "INTERFACE", "").property("INTERFACE_INCLUDE_DIRECTORIES", headers).links(links)
    }

    pub fn executable(self, name: Text, program: Text) -> Package {
        self.add_target(name, "EXECUTABLE", program)
    }

    fn add_target(mut self, name: Text, kind: Text, file: Text) -> Package {
        self.targets.push(Target { name, kind, file, properties: Vec::new() });
        self
    }

    /// A property of the last target.
    pub fn property(mut self, name: Text, value: Text) -> Package {
        self.targets.last_mut().into_iter().for_each(|target| target.properties.push((name, value)));
        self
    }

    pub fn links(self, libraries: Text) -> Package {
        self.property("INTERFACE_LINK_LIBRARIES", libraries)
    }

    pub fn in_language(self, language: Text) -> Package {
        self.property("IMPORTED_LINK_INTERFACE_LANGUAGES", language)
    }

    /// The last target names its file for every configuration as well as for each build.
    pub fn always_located(self) -> Package {
        let file = self.targets.last().map_or("", |target| target.file);
        self.property(super::search::PLAIN_LOCATION, file)
    }
}
