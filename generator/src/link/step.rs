//! The step that links or archives a target, and the one that makes its links.

use std::sync::Arc;

use model::{BuildEvent, TargetKind, Value, cat, list, path, shell, text};

use crate::graph::{Line, Piece, Recipe, Step};
use crate::unit::Unit;
use crate::usage::Requirement;

/// Linux takes no single argument, and so no `sh -c` command, above 128 KiB.
pub const LONGEST_COMMAND: usize = 128 * 1024 - 1000;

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
                None => line.words(crate::compile::option_words(&option)),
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

    fn link_rule(&self, language: &str) -> Value {
        let variant = |name: &str| {
            let optimized = self
                .find_variable(cat!("CMAKE_", language, name, "_IPO"))
                .filter(|_| self.optimizes_whole_program(language));
            optimized.unwrap_or_else(|| self.variable(cat!("CMAKE_", language, name))).clone()
        };
        let name = if self.kind == TargetKind::Executable {
            "_LINK_EXECUTABLE".to_owned()
        } else {
            format!("_CREATE_{}", self.file_kind())
        };
        let rule = match variant(&name) {
            rule if rule.is_empty() && self.kind == TargetKind::Static && !variant("_ARCHIVE_CREATE").is_empty() => {
                cat!("<CMAKE_COMMAND> -E rm -f <TARGET>;", variant("_ARCHIVE_CREATE"), ";", variant("_ARCHIVE_FINISH"))
            }
            rule => rule,
        };
        if rule.is_empty() {
            self.generator.report(model::Diagnostic::bare_error(cat!(
                "Error required internal CMake variable not set, cmake may not be built correctly.\nMissing variable is:\nCMAKE_", language, name
            )));
        }
        rule
    }

    /// Adds the steps that make the target's file from `objects`, once `waits` exist.
    pub fn link_steps(&self, objects: Vec<Value>, waits: Vec<Value>, steps: &mut Vec<Step>) {
        let (generator, artifact, language) = (self.generator, self.artifact(), self.link_language());
        if language.is_empty() {
            return generator.report(model::Diagnostic::bare_error(format!(
                "CMake can not determine linker language for target: {}",
                self.name
            )));
        }
        let file = generator.short(&artifact.path());
        let mut step = Step { outputs: vec![file.clone()], inputs: objects, waits, ..Step::default() };
        step.outputs.extend(self.import_library().map(|library| generator.short(&library)));
        let mut recipe = self.link_recipe(&mut step, language);
        if self.kind.is_linked() {
            let read = self
                .sources()
                .files
                .iter()
                .filter(|file| [&b".manifest"[..], b".def"].contains(&path::extension(file)));
            let declared = self
                .distinct(Requirement::LinkDepends, language)
                .into_iter()
                .map(|file| path::absolute(&file.value, &self.home().binary_dir));
            let files: model::OrderedSet<_> = self
                .libraries()
                .files
                .iter()
                .chain(read)
                .cloned()
                .chain(declared)
                .map(|file| generator.short(&file))
                .collect();
            step.triggers.extend(files);
        }
        let mut before = self.event_commands(&[BuildEvent::PreBuild, BuildEvent::PreLink], &mut step);
        if !before.is_empty() {
            before.then(Line::of("cd").word(generator.working_dir()));
        }
        recipe.command = before.then(&recipe.command).then(&self.use_check(language, &file)).clone();
        let mut links = Step { inputs: vec![file], ..Step::default() };
        let mut link_commands = Line::default();
        for (link, real) in artifact.links() {
            links.outputs.push(generator.short(&artifact.path_of(link)));
            link_commands.then(generator.tool().text("-E create_symlink").word(real).words(links.outputs.last()));
        }
        // What follows the build may use the links, so it runs after them.
        let (last, command) =
            if links.outputs.is_empty() { (&mut step, &mut recipe.command) } else { (&mut links, &mut link_commands) };
        command.then(&self.event_commands(&[BuildEvent::PostBuild], last));
        recipe.may_keep_outputs = step.outputs.len() + step.side_outputs.len() > 1;
        steps.push(Step { recipe: Some(Arc::new(recipe)), ..step });
        if !links.outputs.is_empty() {
            let kind = if self.kind == TargetKind::Executable { "executable" } else { "library" };
            let description = Line::of(cat!("Creating ", kind, " symlink ", list::join_with(&links.outputs, " ")));
            let recipe = Recipe {
                command: link_commands,
                description,
                may_keep_outputs: !links.side_outputs.is_empty(),
                ..Recipe::default()
            };
            steps.push(Step { recipe: Some(Arc::new(recipe)), ..links });
        }
    }

    fn link_recipe(&self, step: &mut Step, language: &str) -> Recipe {
        let (generator, artifact, is_linked) = (self.generator, self.artifact(), self.kind.is_linked());
        let private = |name: &str| generator.short(&path::join(&self.private_dir(), name));
        let lists_reads = is_linked
            && text::is_on(self.setting("CMAKE_{}_LINK_DEPENDS_USE_LINKER", language))
            && self.find_variable("CMAKE_LINK_DEPENDS_USE_LINKER").is_none_or(|wanted| text::is_on(wanted));
        let depfile = lists_reads.then(|| private("link.d"));
        let (mut objects, mut libraries) =
            (Line(vec![Piece::Inputs]), if is_linked { self.library_words() } else { Line::default() });
        let link_flags =
            if is_linked { self.link_flags(language, depfile.as_ref()) } else { self.archive_flags(language) };
        let mut recipe = Recipe {
            depfile: depfile.map(Line::of),
            pool: self.properties.non_empty("JOB_POOL_LINK").cloned(),
            ..Recipe::default()
        };
        let length = step.inputs.iter().map(|file| file.len() + 3).sum::<usize>() + libraries.len() + link_flags.len();
        if generator.needs_response_file(length) {
            let file = generator.short(&cat!(
                self.home().binary_dir,
                "/CMakeFiles/",
                generator.qualified(self.name.clone(), "."),
                ".rsp"
            ));
            recipe.response = Some((Line::of(&file), objects.line(&std::mem::take(&mut libraries)).clone()));
            objects = Line::default().flag("@", &file).clone();
        }
        let (target, flags) = (Line::of(shell::word(&step.outputs[0])), self.language_flags(language, true));
        let has_soname = !artifact.soname.is_empty();
        let soname_flag = Line::of(if has_soname {
            self.setting("CMAKE_SHARED_LIBRARY_SONAME_{}_FLAG", language)
        } else {
            Value::empty()
        });
        let soname = Line::of(if has_soname { shell::word(&artifact.soname) } else { Value::EMPTY });
        let (nothing, stem) =
            (Line::default(), &step.outputs[0][..step.outputs[0].len() - path::extension(&step.outputs[0]).len()]);
        let is_program = self.kind == TargetKind::Executable;
        let [import_library, major, minor] = self.image_placeholders();
        let placeholders = [
            ("TARGET", &target),
            ("TARGET_BASE", &Line::of(shell::word(stem))),
            ("TARGET_IMPLIB", &import_library),
            ("TARGET_VERSION_MAJOR", &major),
            ("TARGET_VERSION_MINOR", &minor),
            ("OBJECTS", &objects),
            ("FLAGS", if is_program { &flags } else { &nothing }),
            ("LANGUAGE_COMPILE_FLAGS", &flags),
            ("LANGUAGE", &Line::of(language)),
            ("LINK_FLAGS", &link_flags),
            ("LINK_LIBRARIES", &libraries),
            ("SONAME_FLAG", &soname_flag),
            ("TARGET_SONAME", &soname),
            ("TARGET_INSTALLNAME_DIR", &nothing),
        ];
        let launcher = self.launcher("LINK", language, if is_linked { "LINKER" } else { "ARCHIVER" }, &placeholders);
        recipe.command = self.expand_rule(&self.link_rule(language), &placeholders, &launcher);
        let kind = self.file_kind().to_lowercase().replace('_', " ");
        let mut shown = self.event_comments(&[BuildEvent::PreBuild, BuildEvent::PreLink]);
        shown.push(cat!("Linking ", language, " ", kind, " ", step.outputs[0]));
        shown.extend(self.event_comments(&[BuildEvent::PostBuild]));
        recipe.description = Line::of(list::join_with(&shown, "; "));
        recipe
    }
}
