//! The steps and command lines of custom commands.

use std::sync::Arc;

use model::{BuildEvent, ByteSlice, CustomCommand, DirectoryId, OrderedSet, Value, cat, list, path};

use super::Evaluated;
use crate::BuildTool;
use crate::graph::{Line, Piece, Recipe, Step};
use crate::link::LONGEST_COMMAND;
use crate::session::Generator;
use crate::unit::Unit;

fn add_words(line: &mut Line, words: &[Value], is_verbatim: bool) {
    for (position, word) in words.iter().enumerate() {
        match () {
            () if model::shell::is_operator(word) => line.text(word),
            () if is_verbatim || position == 0 => line.word(word),
            // A dollar at the end escapes the space after it.
            () => line.build_text(&cat!(word.replace(" ", "\\ "), if word.ends_with(b"$") { " " } else { "" })),
        };
    }
}

/// To make, `@` before a command hides it, `-` ignores its failure, and `${NAME}` is a variable.
fn add_make_words(line: &mut Line, words: &[Value], is_verbatim: bool) {
    let with_parentheses = |word: &Value| {
        let mut pieces = word.split_str("${");
        let start = Value::new(pieces.next().unwrap_or_default());
        pieces.fold(start, |word, piece| match piece.split_once_str("}") {
            Some((name, rest)) if !is_verbatim && !word.ends_with(b"$") => cat!(word, "$(", name, ")", rest),
            _ => cat!(word, "${", piece),
        })
    };
    let mut words: Vec<_> = words.iter().map(with_parentheses).collect();
    let marks = Value::new(&words[0][..words[0].find_not_byteset("@-").unwrap_or(0)]);
    words[0] = words[0][marks.len()..].into();
    add_words(line, &words, is_verbatim);
    line.text(if marks.contains(&b'-') { "|| true" } else { "" });
}

impl<'a> Generator<'a> {
    fn command_line(
        &'a self,
        directory: DirectoryId,
        command: &'a CustomCommand,
        lines: &[Vec<Value>],
        outputs: &[Value],
    ) -> Line {
        let (mut all, home) = (Line::default(), &self.model[directory].binary_dir);
        let place = command
            .working_directory
            .as_ref()
            .map(|place| self.command_word(&self.command_scope(directory, command), place));
        let enter = Line::of("cd").word(path::absolute(&place.unwrap_or_default(), home)).clone();
        let own = command.target.and_then(|id| self.model[id].properties.get("RULE_LAUNCH_CUSTOM"));
        let launcher = own.or_else(|| self.inherited(directory, "RULE_LAUNCH_CUSTOM")).map(|launcher| {
            let word = |text: Option<&Value>| text.map(|text| model::shell::word(text)).unwrap_or_default();
            let is_at_home = command.working_directory.as_ref().is_none_or(|place| place.is_empty());
            let output =
                outputs.first().map(|file| path::within(file, home).filter(|_| is_at_home).unwrap_or(file).into());
            let places = [
                ("<OUTPUT>", word(output.as_ref())),
                ("<TARGET_NAME>", word(command.target.map(|id| &self.model[id].name))),
                ("<TARGET_SUPPORT_DIR>", "TARGET_SUPPORT_DIR".into()),
                ("<CMAKE_CURRENT_BINARY_DIR>", word(Some(home))),
                ("<CMAKE_BINARY_DIR>", word(Some(self.top()))),
            ];
            let launcher = self.command_scope(directory, command).evaluate(launcher).to_vec();
            places.iter().fold(launcher, |launcher, (place, text)| launcher.replace(place, text))
        });
        for words in lines {
            let mut line = Line::default();
            line.text(launcher.as_deref().unwrap_or_default());
            if self.build_tool == BuildTool::Make {
                add_make_words(&mut line, words, command.verbatim);
                all.then(&enter).then(&line).0.push(Piece::End);
            } else {
                add_words(&mut line, words, command.verbatim);
                if all.is_empty() {
                    all.line(&enter);
                }
                all.then(&line);
            }
        }
        all
    }

    /// The step for a command with these outputs, which are full paths.
    pub fn command_step(
        &'a self,
        directory: DirectoryId,
        command: &'a CustomCommand,
        named_outputs: Vec<Value>,
        waits: Vec<Value>,
    ) -> Step {
        let Evaluated { lines, files, tools, reads_undeclared, .. } = self.evaluate_command(directory, command);
        let waits = [waits, tools].concat();
        let (home, scope) = (&self.model[directory], self.command_scope(directory, command));
        let is_symbolic = |file: &Value| {
            command.outputs.is_empty() || home.source(file).is_some_and(|source| source.properties.is_on("SYMBOLIC"))
        };
        let full: OrderedSet<_> =
            named_outputs.iter().cloned().chain(self.full_paths(directory, command, &command.byproducts)).collect();
        let mut step = Step { inputs: files.iter().map(|file| self.short(file)).collect(), waits, ..Step::default() };
        step.outputs = full.iter().map(|file| self.short(file)).collect();
        step.late_group = (reads_undeclared && !step.waits.is_empty())
            .then(|| self.local(cat!("CMakeFiles/late/", crate::digest(&step.outputs[0]))));
        // Compilers name headers by their full paths, and Ninja compares paths as text.
        step.side_outputs = full.into_iter().filter(|file| self.short(file) != file).collect();
        let mut recipe =
            Recipe { command: self.command_line(directory, command, &lines, &named_outputs), ..Recipe::default() };
        if recipe.command.is_empty() {
            return step;
        }
        let shown = || {
            cat!(
                "Generating ",
                list::join_with(
                    named_outputs.iter().map(|file| path::within(file, &home.binary_dir).unwrap_or(file)),
                    ", "
                )
            )
        };
        let comment = command.comment.as_ref().map(|comment| scope.evaluate(comment));
        recipe.description =
            Line::of(comment.unwrap_or_else(|| if command.outputs.is_empty() { Value::EMPTY } else { shown() }));
        recipe.may_keep_outputs = !named_outputs.iter().any(is_symbolic) || !command.byproducts.is_empty();
        recipe.shares_job_server = command.shares_job_server;
        recipe.pool = if command.uses_terminal { Some("console".into()) } else { command.job_pool.clone() };
        if let Some(given) =
            command.depfile.as_ref().map(|depfile| scope.evaluate(depfile)).filter(|depfile| !depfile.is_empty())
        {
            let is_transformed = command.policies.is_new(116) || self.build_tool == BuildTool::Make;
            if !is_transformed
                && command.policies.is_unset(116)
                && (directory != DirectoryId::ROOT || self.wants_warning(directory, 116))
            {
                self.policy_warning(&command.origin, 116, "");
            }
            if is_transformed {
                self.rewrite_depfile(&mut recipe, &step.outputs[0], &home.binary_dir, &given);
            } else {
                // Ninja deletes a depfile that it has read into its log.
                recipe.keeps_depfile = step.outputs.contains(&self.short(&path::absolute(&given, self.top())));
                recipe.depfile = Some(Line::of(given));
            }
        } else if self.build_tool == BuildTool::Make && !command.scanned.is_empty() {
            self.add_include_scan(&mut recipe, &step.outputs[0], directory, command);
        }
        if recipe.command.len() > LONGEST_COMMAND {
            let script = self.local(cat!("CMakeFiles/scripts/", crate::digest(&step.outputs[0]), ".sh"));
            recipe.response = Some((
                Line::of(&script),
                std::mem::replace(&mut recipe.command, Line::of("/bin/sh").word(script).clone()),
            ));
        }
        Step { recipe: Some(Arc::new(recipe)), ..step }
    }

    /// Makes a command depend on what its `IMPLICIT_DEPENDS` include, from the search path of the targets that use it.
    fn add_include_scan(
        &'a self,
        recipe: &mut Recipe,
        output: &Value,
        directory: DirectoryId,
        command: &CustomCommand,
    ) {
        let is_user = |unit: &Unit| {
            unit.is_in_build() && unit.tracing().rules.iter().any(|&rule| std::ptr::eq(self.rule(rule), command))
        };
        let mut searched = OrderedSet::default();
        for user in self.model[directory].targets.iter().map(|&id| self.unit(id)).filter(is_user) {
            const TRANSFORM: &str = "IMPLICIT_DEPENDS_INCLUDE_TRANSFORM";
            if user.properties.non_empty(TRANSFORM).or_else(|| self.inherited(directory, TRANSFORM)).is_some() {
                user.unimplemented(TRANSFORM);
            }
            searched
                .extend(command.scanned.iter().flat_map(|(_, language)| user.include_directories(language.keyword())));
        }
        let is_generated = |file: &Value| self.is_generated(file);
        let files = command.scanned.iter().map(|(name, _)| self.dependency_path(directory, name, &is_generated));
        let depfile = self.local(cat!("CMakeFiles/d/", crate::digest(output), ".d"));
        recipe.command.then(Line::of("cd").word(self.working_dir()));
        recipe.command.then(
            self.tool()
                .text("-E cmake_scan_includes")
                .word(output)
                .word(&depfile)
                .words(files)
                .text("--")
                .words(searched),
        );
        recipe.depfile = Some(Line::of(depfile));
    }
}

impl<'a> Unit<'a> {
    /// The comments of the commands attached to these events.
    pub fn event_comments(&self, events: &[BuildEvent]) -> Vec<Value> {
        let comment = |command: &'a CustomCommand| {
            Some(self.generator.command_scope(self.directory, command).evaluate(command.comment.as_ref()?))
        };
        self.attached(events).filter_map(comment).filter(|comment| !comment.is_empty()).collect()
    }

    fn attached(&self, events: &[BuildEvent]) -> impl Iterator<Item = &'a CustomCommand> {
        let all = &self.target.build_events;
        events.iter().flat_map(move |event| all.iter().filter(move |(own, _)| own == event)).map(|(_, command)| command)
    }

    /// The commands attached to these events. Their byproducts become outputs of `step`.
    pub fn event_commands(&self, events: &[BuildEvent], step: &mut Step) -> Line {
        let (generator, mut line) = (self.generator, Line::default());
        for command in self.attached(events) {
            if generator.stand_in(self.directory, command).is_some() {
                continue;
            }
            let evaluated = generator.evaluate_command(self.directory, command);
            line.then(&generator.command_line(self.directory, command, &evaluated.lines, &[]));
            step.waits.extend(evaluated.tools);
            for file in generator.full_paths(self.directory, command, &command.byproducts) {
                step.side_outputs.extend([generator.short(&file), file].into_iter().collect::<OrderedSet<_>>());
            }
        }
        line
    }
}
