//! The flags that the linker or the archiver gets.

use model::{TargetKind, Value, cat, list, shell, text};

use crate::graph::Line;
use crate::unit::Unit;
use crate::usage::Requirement;

impl Unit<'_> {
    /// Adds options that may start with `SHELL:`, `LINKER:` or `LINKER:SHELL:`.
    pub fn add_link_options(&self, line: &mut Line, options: impl IntoIterator<Item = Value>, language: &str) {
        self.add_wrapped(line, options, language, "LINKER");
    }

    /// The driver passes the options that start with `<tool>:` on to that tool.
    pub fn add_wrapped(&self, line: &mut Line, options: impl IntoIterator<Item = Value>, language: &str, tool: &str) {
        for option in options.into_iter().filter(|option| !option.is_empty()) {
            match option.strip_prefix(tool.as_bytes()).and_then(|rest| rest.strip_prefix(b":")) {
                Some(rest) => {
                    let at_commas =
                        || rest.split(|&byte| byte == b',').filter(|word| !word.is_empty()).map(Value::new).collect();
                    let words: Vec<Value> = rest.strip_prefix(b"SHELL:").map_or_else(at_commas, shell::split);
                    if words.iter().any(|word| word.starts_with(b"SHELL:")) {
                        self.error(format!("'SHELL:' prefix is not supported as part of '{tool}:' arguments."));
                    }
                    line.words(self.wrap(words, &format!("CMAKE_{language}_{tool}_WRAPPER_FLAG")))
                }
                None => line.words(crate::flags::option_words(&option)),
            };
        }
    }

    /// Words as the driver's wrapper flag, whose variable is named, passes them on.
    pub fn wrap(&self, words: Vec<Value>, variable: &str) -> Vec<Value> {
        let mut flag: Vec<_> = self.variable(variable).elements().collect();
        let separator = self.variable(cat!(variable, "_SEP"));
        // A flag that ends in a lone space takes its argument as another word.
        let joined = if flag.pop_if(|last| last == " ").is_some() { None } else { flag.pop() };
        let words =
            if separator.is_empty() || words.is_empty() { words } else { vec![list::join_with(words, separator)] };
        words
            .into_iter()
            .flat_map(|word| {
                flag.iter().cloned().chain([joined.as_ref().map_or(word.clone(), |flag| cat!(flag, word))])
            })
            .collect()
    }

    /// Adds a string of flags. Since CMP0181 it is split into words, so that `LINKER:` works in it.
    fn add_link_text(&self, line: &mut Line, text: &Value, language: &str) {
        if self.policies.is_new(181) {
            self.add_link_options(line, shell::split(text), language)
        } else {
            _ = line.text(text)
        }
    }

    pub fn archive_flags(&self, language: &str) -> Line {
        let mut line = Line::default();
        let own = [
            self.property("STATIC_LIBRARY_FLAGS"),
            self.config_property("STATIC_LIBRARY_FLAGS").unwrap_or(Value::empty()),
        ];
        self.variables_with_config(b"CMAKE_STATIC_LINKER_FLAGS")
            .into_iter()
            .chain(own)
            .for_each(|flags| _ = line.text(flags));
        let scope = crate::expression::Scope { language, ..self.scope() };
        let options: model::OrderedSet<_> =
            scope.evaluate(self.property("STATIC_LIBRARY_OPTIONS")).elements().collect();
        self.add_wrapped(&mut line, options, language, "ARCHIVER");
        line
    }

    pub fn link_flags(&self, language: &str, depfile: Option<&Value>) -> Line {
        let (mut line, is_program) = (Line::default(), self.kind == TargetKind::Executable);
        let of_language = self.variables_with_config(&cat!("CMAKE_", language, "_LINK_FLAGS"));
        let infix = if is_program {
            "EXE"
        } else if self.kind == TargetKind::Shared {
            "SHARED"
        } else {
            "MODULE"
        };
        let mut texts = vec![self.variable(cat!("CMAKE_", self.file_kind(), "_CREATE_", language, "_FLAGS"))];
        texts.extend((is_program && !self.policies.is_new(210)).then_some(of_language[0]));
        texts.extend(self.variables_with_config(&cat!("CMAKE_", infix, "_LINKER_FLAGS")));
        texts.extend(is_program.then(|| self.subsystem_flag(language)));
        if is_program && self.is_on("ENABLE_EXPORTS") {
            texts.extend(
                ["CMAKE_EXE_EXPORTS_{}_FLAG", "CMAKE_SHARED_LIBRARY_LINK_{}_FLAGS"]
                    .map(|name| self.setting(name, language)),
            );
        }
        texts.into_iter().for_each(|text| self.add_link_text(&mut line, text, language));
        if self.policies.is_new(210) {
            self.add_link_options(&mut line, of_language.into_iter().flat_map(|text| shell::split(text)), language);
        } else if !is_program && !of_language[0].is_empty() && self.policies.is_unset(210) {
            self.policy_warning(210, format!(
                "For compatibility with older versions of CMake, CMAKE_{language}_LINK_FLAGS will be ignored for all non-EXECUTABLE targets which use these flags."
            ));
        }
        line.text(self.property("LINK_FLAGS")).text(self.config_property("LINK_FLAGS").unwrap_or(Value::empty()));
        let mut options: Vec<_> =
            self.distinct(Requirement::LinkOptions, language).into_iter().map(|option| option.value).collect();
        options.extend(self.linker_choice(language));
        if let Some(is_independent) = self.is_position_independent().filter(|_| is_program && self.policies.is_new(83))
        {
            let mode = if is_independent { "PIE" } else { "NO_PIE" };
            if text::is_on(self.variable(cat!("CMAKE_", language, "_LINK_", mode, "_SUPPORTED"))) {
                options.extend(self.variable(cat!("CMAKE_", language, "_LINK_OPTIONS_", mode)).elements());
            }
        }
        let strictness = match self.generator.model.requests.tolerates_link_warnings {
            true => Value::empty(),
            false => self.property("LINK_WARNING_AS_ERROR"),
        };
        let is_known = |word: &Value| text::is_on(word) || text::is_off(word) || word == "DRIVER" || word == "LINKER";
        let unknown = list::join_with(strictness.elements().filter(|word| !is_known(word)), ", ");
        if !unknown.is_empty() {
            let text = format!(
                "Erroneous value(s) for 'LINK_WARNING_AS_ERROR' property of target '{}':\n  {unknown}\n",
                self.name
            );
            self.generator.error(&model::Backtrace::NONE, text);
        }
        for (part, variable) in [
            ("DRIVER", "CMAKE_{}_COMPILE_OPTIONS_WARNING_AS_ERROR"),
            ("LINKER", "CMAKE_{}_LINK_OPTIONS_WARNING_AS_ERROR"),
        ] {
            options.extend(
                self.setting(variable, language)
                    .elements()
                    .filter(|_| text::is_on(strictness) || strictness.has_element(part)),
            );
        }
        options.extend(self.use_check_options(language));
        let optimizes = self.optimizes_whole_program(language);
        options.extend(self.setting("CMAKE_{}_LINK_OPTIONS_IPO", language).elements().filter(|_| optimizes));
        if let Some(depfile) = depfile {
            let flags = self.setting("CMAKE_{}_LINKER_DEPFILE_FLAGS", language).elements();
            options.extend(flags.map(|flag| model::ByteSlice::replace(flag.bytes(), "<DEP_FILE>", depfile).into()));
        }
        self.add_link_options(&mut line, options, language);
        self.add_definition_files(&mut line, language);
        line
    }

    fn linker_choice(&self, language: &str) -> Vec<Value> {
        let chosen = self.scope_for(Requirement::LinkOptions, language).evaluate(self.property("LINKER_TYPE"));
        let chosen = if chosen.is_empty() { "DEFAULT".into() } else { chosen };
        let options = self.find_variable(cat!("CMAKE_", language, "_USING_LINKER_", chosen));
        if options.is_none() && chosen != "DEFAULT" {
            // Names in capitals are kept for the linkers that CMake knows.
            self.directory_error(match chosen.iter().any(u8::is_ascii_lowercase) {
                true => format!("LINKER_TYPE '{chosen}' is unknown. Did you forget to define the 'CMAKE_{language}_USING_LINKER_{chosen}' variable?"),
                false => format!("LINKER_TYPE '{chosen}' is unknown or not supported by this toolchain."),
            });
        }
        options.into_iter().flat_map(Value::elements).collect()
    }
}
