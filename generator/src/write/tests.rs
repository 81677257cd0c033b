//! Writes each directory's `CTestTestfile.cmake`.

use model::text::quoted;
use model::{DirectoryId, Discovery, TargetKind, Test, Value, cat, list, path, put, text};

use crate::expression::{Effects, Scope};
use crate::graph::Step;
use crate::session::Generator;

/// A condition that holds when `variable` names one of these configurations, in any letter case.
pub fn is_one_of(variable: &str, configurations: &[Value]) -> Value {
    let letter = |&byte: &u8| {
        if byte.is_ascii_alphabetic() {
            vec![b'[', byte.to_ascii_uppercase(), byte.to_ascii_lowercase(), b']']
        } else {
            vec![byte]
        }
    };
    let patterns = configurations.iter().map(|name| name.iter().flat_map(letter).collect::<Vec<u8>>());
    cat!(variable, " MATCHES ", quoted(&cat!("^(", list::join_with(patterns, "|"), ")$")))
}

/// Adds the last property of a test, and closes the command and its condition.
fn end_declaration(out: &mut Vec<u8>, test: &Test) {
    let places = test.origin.locations().map(|place| cat!(place.file, ";", place.line, ";", place.command));
    let end = if test.configurations.is_empty() { "" } else { "endif()\n" };
    put!(*out, " _BACKTRACE_TRIPLES ", quoted(&list::join(places)), ")\n", end);
}

impl<'a> Generator<'a> {
    /// Returns the file, if the directory has one.
    pub fn write_tests(&'a self, id: DirectoryId, all: &[&'a Generator<'a>]) -> Option<Value> {
        let (directory, mut out) = (&self.model[id], Vec::new());
        if !text::is_on(self.variable(id, "CMAKE_TESTING_ENABLED")) {
            return None;
        }
        put!(out, "# The tests of ", directory.source_dir, ", written by rmake.\n");
        if let Some(file) = self.model.variable(id, "CTEST_RESOURCE_SPEC_FILE") {
            put!(out, "set(CTEST_RESOURCE_SPEC_FILE ", quoted(file), ")\n");
        }
        for file in ["TEST_INCLUDE_FILE", "TEST_INCLUDE_FILES"]
            .into_iter()
            .flat_map(|name| directory.properties.value(name).elements())
        {
            put!(out, "include(", quoted(&file), ")\n");
        }
        let mut discoveries = directory.test_discoveries.iter().peekable();
        let mut discover_before = |position: usize, out: &mut Vec<u8>| {
            while let Some(discovery) = discoveries.next_if(|discovery| discovery.position <= position) {
                let write = |one: &'a Generator<'a>, out: &mut Vec<u8>| one.write_discovery(out, id, discovery);
                out.extend(crate::multi_config::script_for_each(all, "CTEST_CONFIGURATION_TYPE", b"", write));
            }
        };
        for (position, (name, test)) in directory.tests.iter().enumerate() {
            discover_before(position, &mut out);
            let absent = cat!("add_test(", quoted(name), " NOT_AVAILABLE)\n");
            let write = |one: &'a Generator<'a>, out: &mut Vec<u8>| one.write_test(out, id, name, test);
            out.extend(crate::multi_config::script_for_each(all, "CTEST_CONFIGURATION_TYPE", &absent, write));
        }
        discover_before(usize::MAX, &mut out);
        for child in directory.children.iter().map(|&child| &self.model[child].binary_dir) {
            let is_in_tree =
                [child, &directory.binary_dir].iter().all(|place| path::within(place, self.top()).is_some());
            let place = if is_in_tree { path::relative(&directory.binary_dir, child) } else { child.clone() };
            put!(out, "subdirs(", quoted(&place), ")\n");
        }
        let labels = list::join(
            directory
                .properties
                .value("LABELS")
                .elements()
                .chain(self.variable(id, "CMAKE_DIRECTORY_LABELS").elements()),
        );
        if !labels.is_empty() {
            put!(out, "set_directory_properties(PROPERTIES LABELS ", quoted(&labels), ")\n");
        }
        let file = path::join(&directory.binary_dir, "CTestTestfile.cmake");
        self.add_file(file.clone(), out);
        Some(file)
    }

    /// The `test_prep/<name>` targets, which build what a test needs.
    pub fn test_preparations(&'a self) -> Vec<Step> {
        if !text::is_on(self.top_variable("CMAKE_TEST_BUILD_DEPENDS")) {
            return Vec::new();
        }
        let mut needs = model::OrderedMap::<Value, model::OrderedSet<Value>>::default();
        for id in self.model.directory_ids() {
            let is_name = |name: &Value| name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_.+-".contains(byte));
            for (name, test) in self.model[id].tests.iter().filter(|(name, test)| is_name(name) && !test.old_style) {
                let (effects, files) = (
                    Effects::default(),
                    needs.entry(self.qualified(self.local(cat!("test_prep/", name)), ":")).or_default(),
                );
                let scope = Scope { effects: Some(&effects), ..Scope::new(self, id, &test.origin) };
                let words: Vec<_> = test.command.iter().map(|word| scope.evaluate(word)).collect();
                let mut targets: Vec<_> = self.model.find_target(id, &words[0]).into_iter().collect();
                for need in
                    test.build_depends.iter().flat_map(|need| scope.evaluate(need).elements().collect::<Vec<_>>())
                {
                    match self.model.find_target(id, &need) {
                        Some(target) => targets.push(target),
                        None => {
                            _ = files
                                .insert(self.short(&self.dependency_path(id, &need, &|file| self.is_generated(file))))
                        }
                    }
                }
                let units = targets.into_iter().chain(effects.dependencies.take()).map(|target| self.unit(target));
                files.extend(units.filter(|unit| unit.is_in_build()).map(|unit| unit.final_output()));
            }
        }
        needs.shift_remove(&self.qualified(self.local("test_prep/all"), ":"));
        let all = Step::alias(self.qualified(self.local("test_prep/all"), ":"), needs.keys().cloned().collect());
        needs.into_iter().map(|(name, files)| Step::alias(name, files.into_iter().collect())).chain([all]).collect()
    }

    fn write_test(&'a self, out: &mut Vec<u8>, directory: DirectoryId, name: &Value, test: &'a Test) {
        let scope = Scope::new(self, directory, &test.origin);
        // Before CMP0110 a name went unquoted, so it is read once more when ctest runs.
        if test.policies.is_unset(110) && name.iter().any(|byte| b"$[] #;\t\n\"\\".contains(byte)) {
            let lead = "The following name given to add_test() is invalid if CMP0110 is not set or set to OLD:";
            self.policy_warning(&self.directory_origin(directory), 110, cat!(lead, "\n  `", name, "´\n").to_string());
        }
        let name = if test.policies.is_new(110) { quoted(name) } else { name.clone() };
        if !test.configurations.is_empty() {
            put!(*out, "if(", is_one_of("CTEST_CONFIGURATION_TYPE", &test.configurations), ")\n");
        }
        put!(*out, "add_test(", name);
        if test.old_style {
            // The arguments of the old form are read once more, when ctest runs.
            for (position, word) in test.command.iter().enumerate() {
                let word = if position == 0 { path::tidy(word) } else { word.clone() };
                put!(*out, " \"", model::ByteSlice::replace(word.bytes(), "\"", "\\\""), "\"");
            }
        } else {
            self.test_command(scope, test).iter().for_each(|word| put!(*out, " ", quoted(word)));
        }
        put!(*out, ")\nset_tests_properties(", name, " PROPERTIES");
        for (property, value) in test.properties.iter() {
            put!(
                *out,
                " ",
                quoted(property),
                " ",
                quoted(&if test.old_style { value.clone() } else { scope.evaluate(value) })
            );
        }
        end_declaration(out, test);
    }

    fn write_discovery(
        &'a self,
        out: &mut Vec<u8>,
        directory: DirectoryId,
        Discovery { test, settings, .. }: &'a Discovery,
    ) {
        let scope = Scope::new(self, directory, &test.origin);
        if !test.configurations.is_empty() {
            put!(*out, "if(", is_one_of("CTEST_CONFIGURATION_TYPE", &test.configurations), ")\n");
        }
        put!(*out, "discover_tests(COMMAND");
        self.test_command(scope, test).iter().for_each(|word| put!(*out, " ", quoted(word)));
        // The properties of the tests come last, and so take in the backtrace.
        for (keyword, values) in
            settings.iter().filter(|(keyword, values)| !values.is_empty() || *keyword == "TEST_PROPERTIES")
        {
            put!(*out, "\n  ", *keyword);
            values.iter().for_each(|value| put!(*out, " ", quoted(&scope.evaluate(value))));
        }
        end_declaration(out, test);
    }

    fn test_command(&'a self, scope: Scope, test: &Test) -> Vec<Value> {
        let mut words = Vec::new();
        for value in test.command.iter().map(|word| scope.evaluate(word)) {
            if test.expands_lists && !value.is_empty() { words.extend(value.all_elements()) } else { words.push(value) }
        }
        let program =
            words.first().and_then(|name| self.model.find_target(scope.directory, name)).map(|id| self.unit(id));
        match program.filter(|program| program.kind == TargetKind::Executable) {
            Some(program) => {
                let emulates = !test.policies.is_new(158) || text::is_on(program.variable("CMAKE_CROSSCOMPILING"));
                let wrappers = ["TEST_LAUNCHER", "CROSSCOMPILING_EMULATOR"]
                    .into_iter()
                    .take(1 + usize::from(emulates))
                    .map(|name| scope.evaluate(program.property(name)));
                let wrappers = wrappers.flat_map(|list| {
                    list.all_elements().filter(|word| !word.is_empty() || test.policies.is_new(178)).collect::<Vec<_>>()
                });
                words.splice(..1, wrappers.chain([program.artifact().named_path()]).collect::<Vec<_>>());
            }
            None => words.iter_mut().take(1).for_each(|program| *program = path::tidy(program)),
        }
        words
    }
}
