//! The names and the place of a target's main file.

use model::{Imported, TargetKind, Value, cat, path};

use crate::unit::Unit;

#[derive(Default)]
pub struct Artifact {
    pub directory: Value,

    /// The name that users link or run, which is a link when the target has versions.
    pub name: Value,
    /// The name that programs load; empty unless the file is a shared library that has one.
    pub soname: Value,
    /// The name of the file itself.
    pub real_name: Value,
}

impl Artifact {
    pub fn path_of(&self, name: &[u8]) -> Value {
        path::join(&self.directory, name)
    }

    /// The file itself.
    pub fn path(&self) -> Value {
        self.path_of(&self.real_name)
    }

    /// The file by the name that users link or run.
    pub fn named_path(&self) -> Value {
        self.path_of(&self.name)
    }

    /// Each symbolic link's name with the name that it points to.
    pub fn links(&self) -> Vec<(&Value, &Value)> {
        let loaded = if self.soname.is_empty() { &self.real_name } else { &self.soname };
        [(loaded, &self.real_name), (&self.name, loaded)].into_iter().filter(|(link, file)| link != file).collect()
    }
}

impl<'a> Unit<'a> {
    /// An imported target in the configuration that serves this build.
    pub fn import(&self) -> Option<Imported<'a>> {
        self.imported.then(|| self.target.imported_as(&self.generator.config)).flatten()
    }

    /// The infix of the variables that describe this kind of file, such as `SHARED_LIBRARY`.
    pub fn file_kind(&self) -> &'static str {
        if self.kind == TargetKind::Module { "SHARED_MODULE" } else { self.kind.name() }
    }

    pub fn artifact(&self) -> &'a Artifact {
        let circular = || {
            let part = if self.memo().output_name.is_known() { "DIRECTORY" } else { "NAME" };
            self.error(format!("Target '{}' OUTPUT_{part} depends on itself.", self.name))
        };
        self.memo()
            .artifact
            .get_or_report(circular, || if self.imported { self.imported_artifact() } else { self.built_artifact() })
    }

    fn imported_artifact(&self) -> Artifact {
        let import = self.import();
        let location = import.as_ref().and_then(Imported::location).cloned().unwrap_or_else(|| {
            let configuration = &self.generator.configuration;
            let configuration =
                if configuration.is_empty() { String::new() } else { format!(" configuration \"{configuration}\"") };
            let property = if self.kind == TargetKind::Shared {
                "IMPORTED_LOCATION or IMPORTED_IMPLIB"
            } else {
                "IMPORTED_LOCATION"
            };
            let problem = format!("{property} not set for imported target \"{}\"{configuration}.", self.name);
            self.policy_problem(111, problem);
            cat!(self.name, "-NOTFOUND")
        });
        let (name, soname) =
            (Value::from(path::name(&location)), import.and_then(|import| import.get("IMPORTED_SONAME")));
        Artifact {
            directory: path::parent(&location).into(),
            soname: soname.map(|soname| path::name(soname).into()).unwrap_or_default(),
            real_name: name.clone(),
            name,
        }
    }

    /// An error under a new policy, and a warning while the policy is unset.
    pub fn policy_problem(&self, policy: u16, problem: String) {
        let origin = self.generator.directory_origin(self.directory);
        if self.policies.is_new(policy) {
            self.generator.error(&origin, problem);
        } else if self.policies.is_unset(policy) {
            self.policy_warning(policy, problem);
        }
    }

    /// The `PREFIX` or the `SUFFIX` of the file's name.
    pub fn affix(&self, part: &str) -> Value {
        let name = cat!("CMAKE_", self.file_kind(), "_", part);
        let for_language = |language: &[u8]| self.find_variable(cat!(name, "_", language));
        // The link language follows from the sources, which may ask for this name, so it is avoided where it can be.
        let varies = !self.imported && self.generator.model.languages.iter().any(|one| for_language(one).is_some());
        let chosen = || varies.then(|| for_language(self.link_language().as_bytes())).flatten();
        self.properties.get(part).or_else(chosen).unwrap_or_else(|| self.variable(&name)).clone()
    }

    /// How the names of the properties for this kind of file start.
    fn output_group(&self) -> &'static str {
        match self.kind {
            TargetKind::Executable => "RUNTIME",
            TargetKind::Static => "ARCHIVE",
            _ if self.is_dll() => "RUNTIME",
            _ => "LIBRARY",
        }
    }

    pub fn postfix(&self) -> Value {
        self.evaluated(cat!(self.generator.config, "_POSTFIX"))
    }

    /// The file's name without prefix, postfix or suffix.
    pub fn output_name(&self) -> Value {
        let circular = || self.error(format!("Target '{}' OUTPUT_NAME depends on itself.", self.name));
        self.memo().output_name.get_or_report(circular, || self.output_name_for(self.output_group())).clone()
    }

    pub fn output_name_for(&self, group: &str) -> Value {
        let config = &self.generator.config;
        let names = [
            cat!(group, "_OUTPUT_NAME_", config),
            cat!(group, "_OUTPUT_NAME"),
            cat!("OUTPUT_NAME_", config),
            cat!(config, "_OUTPUT_NAME"),
            "OUTPUT_NAME".into(),
        ];
        names
            .iter()
            .find_map(|name| self.properties.non_empty(name))
            .map_or_else(|| self.name.clone(), |name| self.scope().evaluate(name))
    }

    pub fn output_directory(&self, group: &str) -> Value {
        let property = format!("{group}_OUTPUT_DIRECTORY");
        let given = self.config_property(&property).or_else(|| self.properties.get(&property));
        let old_variable =
            if self.kind == TargetKind::Executable { "EXECUTABLE_OUTPUT_PATH" } else { "LIBRARY_OUTPUT_PATH" };
        let directory = given.map_or_else(|| self.variable(old_variable).clone(), |given| self.scope().evaluate(given));
        let directory = path::absolute(&directory, &self.home().binary_dir);
        let is_per_configuration =
            self.config_property(&property).is_some() || given.is_some_and(|given| model::text::has_expression(given));
        if is_per_configuration { directory } else { self.generator.qualified(directory, "/") }
    }

    fn built_artifact(&self) -> Artifact {
        let number =
            self.properties.get("SOVERSION").filter(|_| self.is_on("DLL_NAME_WITH_SOVERSION") && self.is_dll());
        let number = number.map(|number| cat!("-", number)).unwrap_or_default();
        let name = cat!(self.affix("PREFIX"), self.output_name(), self.postfix(), number, self.affix("SUFFIX"));
        // The parts of a name may lead to another directory.
        let directory = path::absolute(path::parent(&cat!("./", name)), &self.output_directory(self.output_group()));
        let name = Value::from(path::name(&name));
        let [version, soversion] = ["VERSION", "SOVERSION"].map(|name| self.properties.get(name));
        let versioned = |version: Option<&Value>, separator: &str| {
            version.map_or_else(|| name.clone(), |version| cat!(name, separator, version))
        };
        let has_soname = self.kind == TargetKind::Shared
            && !self.is_on("NO_SONAME")
            && !self.setting("CMAKE_SHARED_LIBRARY_SONAME_{}_FLAG", self.link_language()).is_empty();
        let (soname, real_name) = match self.kind {
            TargetKind::Executable => (Value::EMPTY, versioned(version, "-")),
            _ if !has_soname => (Value::EMPTY, name.clone()),
            _ if model::text::is_on(self.variable("CMAKE_PLATFORM_NO_VERSIONED_SONAME")) => {
                (name.clone(), name.clone())
            }
            _ => (versioned(soversion.or(version), "."), versioned(version.or(soversion), ".")),
        };
        Artifact { directory, name, soname, real_name }
    }
}
