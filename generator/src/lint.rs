//! The tools that examine a source while it is compiled, and a binary once it is linked.

use model::{ByteSlice, Properties, Value, cat, list, path, shell, text};
use rustc_hash::FxHashSet;

use crate::expression::Scope;
use crate::graph::{Line, Piece};
use crate::session::Generator;
use crate::unit::Unit;

/// The option by which `-E __run_co_compile` knows each tool, and the suffix of its property.
const LINTERS: [(&str, &str); 6] = [
    ("iwyu", "_INCLUDE_WHAT_YOU_USE"),
    ("tidy", "_CLANG_TIDY"),
    ("pvs-studio", "_PVS_STUDIO"),
    ("cpplint", "_CPPLINT"),
    ("cppcheck", "_CPPCHECK"),
    ("icstat", "_ICSTAT"),
];

impl Unit<'_> {
    fn linters(&self, language: &str, own: &Properties) -> Vec<(&'static str, Value)> {
        let is_skipped = text::is_on(own.get("SKIP_LINTING").unwrap_or(self.property("SKIP_LINTING")));
        let applies =
            |option: &str| matches!(language, "C" | "CXX") || option == "tidy" && language.starts_with("OBJC");
        let scope = Scope { language, ..self.scope() };
        let commands = LINTERS.into_iter().filter(|(option, _)| !is_skipped && applies(option));
        let commands = commands.map(|(option, suffix)| (option, scope.evaluate(self.property(cat!(language, suffix)))));
        commands.filter(|(_, command)| !command.is_empty()).collect()
    }

    fn fixes_dir(&self, language: &str) -> Option<Value> {
        let given = self.properties.non_empty(cat!(language, "_CLANG_TIDY_EXPORT_FIXES_DIR"))?;
        Some(path::absolute(given, &self.home().binary_dir))
    }

    /// What runs the linters of a source and then its compiler, with the compiler's launcher, if there are any.
    pub fn lint_launcher(&self, language: &str, own: &Properties) -> Option<Line> {
        let linters = Some(self.linters(language, own)).filter(|linters| !linters.is_empty())?;
        let mut line = self.generator.tool().text("-E __run_co_compile").clone();
        let launcher = Scope { language, ..self.scope() }.evaluate(self.property(cat!(language, "_COMPILER_LAUNCHER")));
        if !launcher.is_empty() {
            line.flag("--launcher=", &launcher);
        }
        let mode = self.find_variable(cat!("CMAKE_", language, "_CLANG_TIDY_DRIVER_MODE")).cloned();
        let mode = cat!("--driver-mode=", mode.unwrap_or(if language.ends_with("XX") { "g++" } else { "gcc" }.into()));
        let (object, mut needs_source) = (Line(vec![Piece::Outputs]), false);
        for (option, mut command) in linters {
            let extra = match option {
                "iwyu" if !command.contains_str("--driver-mode=") => mode.clone(),
                "tidy" => cat!("--extra-arg-before=", mode),
                "pvs-studio" => {
                    cat!(if language == "C" { "--cc;" } else { "--cxx;" }, self.setting("CMAKE_{}_COMPILER", language))
                }
                "icstat" => {
                    let defaults = [("--checks=", "cstat_sel_checks.txt"), ("--db=", "cstat.db")].into_iter();
                    list::join(
                        defaults.filter(|(name, _)| !command.contains_str(name)).map(|(name, value)| cat!(name, value)),
                    )
                }
                _ => Value::EMPTY,
            };
            extra.elements().for_each(|word| command.push_element(word));
            line.flag(cat!("--", option, "="), &command);
            if let Some(directory) = self.fixes_dir(language).filter(|_| option == "tidy") {
                let start = shell::word(&cat!(";--export-fixes=", self.generator.short(&directory), "/"));
                line.attach(start).attach_line(&object).attach(".yaml");
            } else if option == "pvs-studio" {
                line.flag("--object=", &cat!(self.generator.working_dir(), "/")).attach_line(&object);
            }
            needs_source |= option != "iwyu";
        }
        if needs_source {
            line.text("--source=").attach_line(&Line(vec![Piece::Inputs]));
        }
        Some(line.text("--").clone())
    }

    fn checks_use(&self, language: &str) -> bool {
        self.is_on("LINK_WHAT_YOU_USE")
            && self.kind.is_linked()
            && self.variable("CMAKE_EXECUTABLE_FORMAT") == "ELF"
            && !self.setting("CMAKE_{}_LINK_WHAT_YOU_USE_FLAG", language).is_empty()
    }

    /// The options that keep unused libraries in a binary, so that its check can name them.
    pub fn use_check_options(&self, language: &str) -> impl Iterator<Item = Value> {
        let is_wanted = self.checks_use(language);
        self.setting("CMAKE_{}_LINK_WHAT_YOU_USE_FLAG", language).elements().filter(move |_| is_wanted)
    }

    /// The command that names the libraries which `file` does not use.
    pub fn use_check(&self, language: &str, file: &Value) -> Line {
        let check = self.variable("CMAKE_LINK_WHAT_YOU_USE_CHECK");
        if !self.checks_use(language) || check.is_empty() {
            return Line::default();
        }
        self.generator.tool().text("-E __run_co_compile").flag("--lwyu=", check).flag("--source=", file).clone()
    }
}

impl Generator<'_> {
    /// Fixes for sources that are no longer built would be applied with the others.
    pub fn remove_stale_fixes<'u>(&self, units: impl Iterator<Item = &'u Unit<'u>>) {
        let (mut directories, mut current) = (FxHashSet::default(), FxHashSet::default());
        let exports_fixes = |unit: &&Unit| unit.properties.iter().any(|(name, _)| name.ends_with(b"_EXPORT_FIXES_DIR"));
        for unit in units.filter(exports_fixes).filter(|_| !self.has_failed()) {
            for compiled in &unit.sources().compiled {
                let Some(directory) = unit.fixes_dir(compiled.language.keyword()) else { continue };
                current.insert(cat!(path::join(&directory, self.short(&compiled.object)), ".yaml"));
                directories.insert(directory);
            }
        }
        let mut waiting: Vec<_> = directories.into_iter().collect();
        while let Some(directory) = waiting.pop() {
            for file in
                self.host.list(&directory).unwrap_or_default().iter().map(|entry| path::join(&directory, &entry.name))
            {
                if self.host.is_directory(&file) && self.host.read_link(&file).is_err() {
                    waiting.push(file);
                } else if (file.ends_with(b".o.yaml") || file.ends_with(b".obj.yaml")) && !current.contains(&file) {
                    // One that stays is no worse than before.
                    let _ = self.host.remove_file(&file);
                }
            }
        }
    }
}
