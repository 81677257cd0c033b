//! Expands the `<PLACEHOLDERS>` of CMake's rule variables.

use model::{ByteSlice, DirectoryId, Value, cat};

use crate::graph::Line;
use crate::session::Generator;
use crate::unit::Unit;

/// The text of each placeholder that belongs to one rule.
pub type Placeholders<'a> = [(&'a str, &'a Line)];

/// Variables that hold one word, such as the path of a program, rather than flags.
const PROGRAMS: [&str; 8] = ["_DIR", "_PREFIX", "_AR", "_RANLIB", "_LINKER", "_COMPILER", "_COMMAND", "_NM"];

/// Not a name that a rule can hold: the text goes before each compiler or linker that the rule runs.
pub const TOOL_LAUNCHER: &str = "<launcher>";

impl Unit<'_> {
    /// Each element of a rule variable is a command.
    pub fn expand_rule(&self, rule: &Value, placeholders: &Placeholders, launcher: &Line) -> Line {
        self.expand_launched(rule, placeholders, launcher, &Line::default())
    }

    /// `launcher` goes before every command, and `first` after that in the first one.
    pub fn expand_launched(&self, rule: &Value, placeholders: &Placeholders, launcher: &Line, first: &Line) -> Line {
        let (mut commands, mut first) = (Line::default(), first.clone());
        for command in rule.elements().filter(|command| command != ":") {
            commands
                .then(launcher.clone().line(&std::mem::take(&mut first)).line(&self.expand(&command, placeholders)));
        }
        commands
    }

    pub fn expand(&self, mut template: &[u8], placeholders: &Placeholders) -> Line {
        let mut line = Line::default();
        while let Some((before, rest)) = template.split_once_str("<") {
            line.attach(before);
            let known = rest.split_once_str(">").and_then(|(name, after)| Some((name.to_str().ok()?, after)));
            match known.and_then(|(name, after)| Some((self.placeholder(name, placeholders)?, after))) {
                Some((text, after)) => {
                    line.attach_line(&text);
                    let would_double_space = text.is_empty() && before.ends_with(b" ");
                    template = if would_double_space { after.trim_ascii_start() } else { after };
                }
                None => (_, template) = (line.attach("<"), rest),
            }
        }
        line.attach(template);
        line
    }

    fn placeholder(&self, name: &str, placeholders: &Placeholders) -> Option<Line> {
        if let Some((_, text)) = placeholders.iter().find(|(known, _)| *known == name) {
            return Some((*text).clone());
        }
        let runs_tool = name.starts_with("CMAKE_") && name.ends_with("_COMPILER") || name == "CMAKE_LINKER";
        let launcher = placeholders.iter().find(|(known, _)| runs_tool && *known == TOOL_LAUNCHER);
        let mut line = launcher.map(|(_, text)| (*text).clone()).unwrap_or_default();
        match name {
            "MANIFESTS" | "TARGET_PDB" | "TARGET_COMPILE_PDB" => &mut line,
            "TARGET_NAME" => line.text(&self.name),
            "TARGET_TYPE" => line.text(self.kind.name()),
            "CONFIG" => line.text(&self.generator.configuration),
            "OBJECT_DIR" | "TARGET_SUPPORT_DIR" => line.word(self.generator.short(&self.private_dir())),
            _ if !name.starts_with("CMAKE_") || name.contains(' ') => return None,
            _ if PROGRAMS.iter().any(|suffix| name.ends_with(suffix)) => line.word(self.variable(name)),
            _ => line.build_text(self.variable(name)),
        };
        if let Some(language) = name.strip_prefix("CMAKE_").and_then(|rest| rest.strip_suffix("_COMPILER")) {
            self.add_driver_options(&mut line, language, placeholders.iter().any(|(name, _)| *name == "SOURCE"));
        }
        Some(line)
    }

    /// What makes a compiler the right one: its fixed first argument, its target and its system root.
    fn add_driver_options(&self, line: &mut Line, language: &str, compiles: bool) {
        line.text(self.setting("CMAKE_{}_COMPILER_ARG1", language));
        let own_root = self.variable(if compiles { "CMAKE_SYSROOT_COMPILE" } else { "CMAKE_SYSROOT_LINK" });
        for (option, value) in [
            ("TARGET", self.setting("CMAKE_{}_COMPILER_TARGET", language)),
            ("EXTERNAL_TOOLCHAIN", self.setting("CMAKE_{}_COMPILER_EXTERNAL_TOOLCHAIN", language)),
            ("SYSROOT", if own_root.is_empty() { self.variable("CMAKE_SYSROOT") } else { own_root }),
        ] {
            let flag = self.variable(cat!("CMAKE_", language, "_COMPILE_OPTIONS_", option));
            if !flag.is_empty() && !value.is_empty() {
                line.flag(flag, value);
            }
        }
    }

    /// The target's `<LANG>_<tool>_LAUNCHER`.
    pub fn launcher(&self, language: &str, tool: &str) -> Line {
        let scope = crate::expression::Scope { language, link_language: Some(language), ..self.scope() };
        Line::default().words(scope.evaluate(self.property(cat!(language, "_", tool, "_LAUNCHER"))).elements()).clone()
    }

    /// The `RULE_LAUNCH_<action>` of the target, or else of its directory.
    pub fn rule_launcher(&self, action: &str, language: &str, placeholders: &Placeholders) -> Line {
        let name = format!("RULE_LAUNCH_{action}");
        let rule = self.properties.get(&name).or_else(|| self.generator.inherited(self.directory, &name));
        let scope = crate::expression::Scope { language, link_language: Some(language), ..self.scope() };
        rule.map(|rule| self.expand(&scope.evaluate(rule), placeholders)).unwrap_or_default()
    }
}

impl<'a> Generator<'a> {
    /// A property of a directory, of the closest ancestor that has it, or of the global scope.
    pub fn inherited(&self, directory: DirectoryId, name: &str) -> Option<&'a Value> {
        let model = self.model;
        model.ancestry(directory).find_map(|id| model[id].properties.get(name)).or_else(|| model.properties.get(name))
    }
}
