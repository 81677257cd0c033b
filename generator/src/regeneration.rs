//! The steps by which a build configures itself again.

use std::sync::Arc;

use model::{OrderedSet, Value, cat, list, path, put, text};
use rustc_hash::FxHashSet;

use crate::graph::{Line, Recipe, Step};
use crate::session::Generator;

/// A configure touches this as it starts, so a build configures again after one that did not finish.
pub const CONFIGURE_MARK: &str = "CMakeFiles/configure-started";

impl Generator<'_> {
    pub fn regenerate_command(&self) -> Line {
        let requests = &self.model.requests;
        self.tool()
            .text("--regenerate-during-build")
            .words(requests.tolerates_compile_warnings.then_some("--compile-no-warning-as-error"))
            .words(requests.tolerates_link_warnings.then_some("--link-no-warning-as-error"))
            .flag("-S", &self.model.root().source_dir)
            .flag("-B", self.top())
            .clone()
    }

    pub fn add_regeneration(
        &self,
        manifests: Vec<Value>,
        read: Vec<Value>,
        made: &mut FxHashSet<Value>,
        steps: &mut Vec<Step>,
    ) {
        if text::is_on(self.top_variable("CMAKE_SUPPRESS_REGENERATION")) {
            return;
        }
        let mut watched: OrderedSet<Value> =
            read.iter().map(|file| self.short(file)).chain([self.local("CMakeCache.txt")]).collect();
        for directory in &self.model.directories {
            let declared = directory
                .properties
                .value("CMAKE_CONFIGURE_DEPENDS")
                .elements()
                .map(|file| path::absolute(&file, &directory.source_dir));
            // A file that configuring made and removed again would make the build configure for ever.
            let is_lasting = |file: &Value| path::within(file, self.top()).is_none() || self.host.exists(file);
            watched.extend(
                directory.inputs.iter().cloned().chain(declared).filter(is_lasting).map(|file| self.short(&file)),
            );
        }
        self.add_file(path::join(self.top(), CONFIGURE_MARK), Vec::new());
        watched.insert(self.local(CONFIGURE_MARK));
        // In a fixed order, a first configure and the next write the same manifest.
        watched.sort_unstable();
        // A watched file that disappears makes the build configure again, rather than fail.
        let unmade: Vec<_> = watched.iter().filter(|&file| made.insert(file.clone())).cloned().collect();
        steps.extend((!unmade.is_empty()).then(|| Step { outputs: unmade, ..Step::default() }));
        let recipe = |command: Line, description: &str| {
            let pool = Some("console".into());
            Some(Arc::new(Recipe {
                command,
                description: Line::of(description),
                pool,
                regenerates: true,
                may_keep_outputs: true,
                ..Recipe::default()
            }))
        };
        if !self.model.checked_globs.is_empty() {
            let [script, always, stamp] = ["VerifyGlobs.cmake", "VerifyGlobs.cmake_force", "cmake.verify_globs"]
                .map(|name| cat!(self.top(), "/CMakeFiles/", name));
            self.add_file(script.clone(), self.glob_script(&stamp));
            self.add_file(stamp.clone(), Vec::new());
            let recipe = recipe(self.tool().text("-P").word(script).clone(), "Re-checking globbed directories...");
            steps.push(Step::alias(always.clone(), Vec::new()));
            steps.push(Step { outputs: vec![stamp.clone()], triggers: vec![always], recipe, ..Step::default() });
            watched.insert(stamp);
        }
        let recipe = recipe(self.regenerate_command(), "Re-running CMake...");
        steps.push(Step { outputs: manifests, triggers: watched.into_iter().collect(), recipe, ..Step::default() });
    }

    /// A script that touches `stamp` when a glob no longer gives what it gave.
    fn glob_script(&self, stamp: &Value) -> Vec<u8> {
        let mut script = Vec::new();
        for glob in &self.model.checked_globs {
            let arguments = list::join_with(glob.arguments.iter().map(|argument| text::quoted(argument)), " ");
            put!(script, "file(GLOB", if glob.recursive { "_RECURSE" } else { "" }, " now ", arguments, ")\n");
            put!(script, "if(NOT \"${now}\" STREQUAL ", text::quoted(&list::join(&glob.found)), ")\n");
            put!(
                script,
                "  message(\"-- GLOB mismatch!\")\n  file(TOUCH_NOCREATE ",
                text::quoted(stamp),
                ")\nendif()\n"
            );
        }
        script
    }
}
