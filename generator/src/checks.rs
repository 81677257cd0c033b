//! What makes a project impossible to generate as it was declared.

use model::{ByteSlice, Diagnostic, Value, cat, path};

use crate::session::Generator;
use crate::unit::Unit;

/// Properties that change the build in ways that rmake does not have. `{}` stands for each language of the target.
const UNIMPLEMENTED: &[&str] = &[
    "PRE_INSTALL_SCRIPT",
    "POST_INSTALL_SCRIPT",
    "AUTOMOC",
    "AUTOUIC",
    "AUTORCC",
    "CXX_MODULE_STD",
    "LINK_WHAT_YOU_USE",
    "UNITY_BUILD_RELOCATABLE",
    "{}_CLANG_TIDY",
    "{}_CPPCHECK",
    "{}_CPPLINT",
    "{}_INCLUDE_WHAT_YOU_USE",
    "{}_ICSTAT",
    "{}_PVS_STUDIO",
];

/// Variables that do the same when they are true, each with the one value that is not a request.
const UNIMPLEMENTED_SETTINGS: [(&str, &str); 4] = [
    ("CMAKE_INTERMEDIATE_DIR_STRATEGY", "FULL"),
    ("CMAKE_INSTALL_OBJECT_NAME_STRATEGY", "FULL"),
    ("CMAKE_NINJA_OUTPUT_PATH_PREFIX", ""),
    ("CMAKE_TEST_BUILD_DEPENDS", ""),
];

impl Unit<'_> {
    /// Reports what is wrong with the target as it was declared.
    pub fn check(&self) {
        self.check_items();
        let languages = self.own_languages();
        for pattern in UNIMPLEMENTED.iter().filter(|_| self.kind.compiles()) {
            let mut names = languages.iter().map(|language| pattern.replace("{}", language.keyword()));
            // Qt's generators do nothing in a project without Qt.
            let needs_qt = pattern.starts_with("AUTO")
                && !["Qt5::Core", "Qt6::Core"]
                    .iter()
                    .any(|name| self.generator.model.find_target(self.directory, name.as_bytes()).is_some());
            if let Some(name) = names
                .find(|name| !model::text::is_off(&self.evaluated(name)) && !needs_qt && !self.is_on("SKIP_LINTING"))
            {
                self.unimplemented(&format!("the property {name}"));
            }
        }
        self.check_modules();
        if self.kind.compiles() && self.sources().files.is_empty() {
            self.error(format!("No SOURCES given to target: {}", self.name));
        }
    }
}

impl Generator<'_> {
    pub fn check_settings(&self) {
        for (name, usual) in UNIMPLEMENTED_SETTINGS {
            if !model::text::is_off(self.top_variable(name)) && self.top_variable(name) != usual {
                self.report(Diagnostic::bare_error(format!("rmake does not implement {name}.")));
            }
        }
    }

    /// Reports the results of failed searches that targets use.
    pub fn check_found(&self) {
        let mut uses = std::collections::BTreeMap::<Value, Vec<u8>>::new();
        for target in self.model.targets.iter().filter(|target| target.kind.compiles() && !target.imported) {
            for property in ["LINK_LIBRARIES", "INCLUDE_DIRECTORIES"]
                .into_iter()
                .filter(|name| target.properties.value(name).contains_str("-NOTFOUND"))
            {
                let (list, place) = (target.properties.value(property), &self.model[target.directory].source_dir);
                for name in list
                    .elements()
                    .filter_map(|element| element.strip_suffix(b"-NOTFOUND").map(path::name).map(Value::new))
                {
                    let is_advanced =
                        self.model.cache_entry(&name).is_some_and(|entry| entry.properties.is_on("ADVANCED"));
                    let how = if property == "LINK_LIBRARIES" {
                        cat!("\n    linked by target \"", target.name, "\"")
                    } else {
                        "\n   used as include directory".into()
                    };
                    model::put!(
                        *uses.entry(cat!(name, if is_advanced { " (ADVANCED)" } else { "" })).or_default(),
                        how,
                        " in directory ",
                        place
                    );
                }
            }
        }
        if !uses.is_empty() {
            self.report(Diagnostic::bare_error(cat!(
                "The following variables are used in this project, but they are set to NOTFOUND.\nPlease set them or make sure they are set and tested correctly in the CMake files:\n",
                model::list::join_with(uses.iter().map(|(name, how)| cat!(name, how, "\n")), "")
            )));
        }
    }
}
