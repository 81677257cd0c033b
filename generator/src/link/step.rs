//! The step that links or archives a target, and the one that makes its links.

use std::sync::Arc;

use model::{BuildEvent, TargetKind, Value, cat, list, path, shell, text};

use crate::graph::{Line, Piece, Recipe, Step};
use crate::unit::Unit;
use crate::usage::Requirement;

/// Linux takes no single argument, and so no `sh -c` command, above 128 KiB.
pub const LONGEST_COMMAND: usize = 128 * 1024 - 1000;

impl Unit<'_> {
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

    /// Moves the objects and the libraries of a command that is too long into a file, which is returned with its content.
    pub fn shorten_link(
        &self,
        inputs: &[Value],
        flags: &Line,
        [objects, libraries]: [&mut Line; 2],
        flag: &[u8],
        file: &dyn Fn() -> Value,
    ) -> Option<(Line, Line)> {
        let length = inputs.iter().map(|file| file.len() + 3).sum::<usize>() + libraries.len() + flags.len();
        let file = self.generator.needs_response_file(length).then(file)?;
        let mut content = std::mem::take(objects);
        content.line(&std::mem::take(libraries));
        objects.flag(flag, &file);
        Some((Line::of(file), content))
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
        let list = || {
            generator.short(&cat!(
                self.home().binary_dir,
                "/CMakeFiles/",
                generator.qualified(self.name.clone(), "."),
                ".rsp"
            ))
        };
        let flag =
            self.find_variable(cat!("CMAKE_", language, "_RESPONSE_FILE_LINK_FLAG")).map_or(&b"@"[..], Value::bytes);
        recipe.response = self.shorten_link(&step.inputs, &link_flags, [&mut objects, &mut libraries], flag, &list);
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
            (
                crate::template::TOOL_LAUNCHER,
                &if is_linked { self.launcher(language, "LINKER") } else { Line::default() },
            ),
            ("TARGET", &target),
            ("TARGET_QUOTED", &target),
            ("TARGET_UNQUOTED", &Line::of(&step.outputs[0])),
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
        let launcher = self.rule_launcher("LINK", language, &placeholders);
        recipe.command = self.expand_rule(&self.link_rule(language), &placeholders, &launcher);
        let kind = self.file_kind().to_lowercase().replace('_', " ");
        let mut shown = self.event_comments(&[BuildEvent::PreBuild, BuildEvent::PreLink]);
        shown.push(cat!("Linking ", language, " ", kind, " ", step.outputs[0]));
        shown.extend(self.event_comments(&[BuildEvent::PostBuild]));
        recipe.description = Line::of(list::join_with(&shown, "; "));
        recipe
    }
}
