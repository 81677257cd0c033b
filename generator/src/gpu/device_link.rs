//! The step that resolves calls between the device code of separate CUDA objects.

use std::sync::Arc;

use model::{ByteSlice, OrderedSet, TargetKind, Value, cat, path, shell, text};

use crate::expression::{Purpose, Scope};
use crate::flags::option_words;
use crate::graph::{Line, Piece, Recipe, Step};
use crate::link::Use;
use crate::unit::Unit;
use crate::usage::Requirement;

const DEVICE_LINKER: &str = "CMAKE_CUDA_DEVICE_LINKER_WRAPPER_FLAG";

/// The words of a link option that are meant for the linker itself.
fn linker_words(option: &Value) -> Option<Vec<Value>> {
    let at_commas = |rest: &[u8]| rest.split_str(",").filter(|word| !word.is_empty()).map(Value::new).collect();
    let rest = option.strip_prefix(b"LINKER:")?;
    Some(rest.strip_prefix(b"SHELL:").map_or_else(|| at_commas(rest), shell::split))
}

fn step(output: Value, inputs: Vec<Value>, command: Line, description: &str) -> Step {
    let description = Line::of(cat!(description, " ", output));
    Step {
        outputs: vec![output],
        inputs,
        recipe: Some(Arc::new(Recipe { command, description, ..Recipe::default() })),
        ..Step::default()
    }
}

impl Unit<'_> {
    fn needs_device_link(&self) -> bool {
        if !text::is_on(self.variable("CMAKE_CUDA_COMPILER_HAS_DEVICE_LINK_PHASE")) {
            return false;
        }
        if let Some(wanted) = self.properties.get("CUDA_RESOLVE_DEVICE_SYMBOLS") {
            return text::is_on(wanted);
        }
        if !self.languages().all.iter().any(|language| language == "CUDA") {
            return false;
        }
        if self.is_on("CUDA_SEPARABLE_COMPILATION") {
            return self.kind.is_linked();
        }
        let is_unresolved = |unit: Unit| {
            unit.kind == TargetKind::Static
                && unit.is_on("CUDA_SEPARABLE_COMPILATION")
                && !unit.is_on("CUDA_RESOLVE_DEVICE_SYMBOLS")
        };
        self.closure(Use::Link).iter().any(|&id| is_unresolved(self.other(id)))
    }

    /// Adds the steps that link device code, if the target needs that, and adds their output to `objects`.
    pub fn device_link_step(&self, objects: &mut Vec<Value>, waits: &[Value], steps: &mut Vec<Step>) {
        if !self.needs_device_link() {
            return;
        }
        let output = self.private_file(&cat!("cmake_device_link", self.variable("CMAKE_CUDA_OUTPUT_EXTENSION")));
        let libraries: OrderedSet<Value> =
            self.libraries().files.iter().map(|file| self.generator.short(file)).collect();
        if self.uses_nvcc() {
            let link = self.nvcc_step(&output, objects);
            steps.push(Step { triggers: libraries.into_iter().collect(), waits: waits.to_vec(), ..link });
        } else {
            let inputs = objects.iter().rev().cloned().chain(libraries.into_iter().rev()).collect();
            self.clang_steps(&output, inputs, waits, steps);
        }
        objects.push(output);
    }

    fn private_file(&self, name: &[u8]) -> Value {
        self.generator.short(&path::join(&self.private_dir(), name))
    }

    fn nvcc_step(&self, output: &Value, inputs: &[Value]) -> Step {
        let (mut flags, mut options) = (Line::default(), Line::default());
        self.variables_with_config(b"CMAKE_CUDA_FLAGS").into_iter().for_each(|text| _ = flags.build_text(text));
        self.add_cuda_architectures(&mut flags, true);
        if self.optimizes_device_code() {
            options.text(self.variable("CMAKE_CUDA_DEVICE_LINK_OPTIONS_IPO"));
        }
        self.add_visibility_flags(&mut options, "CUDA");
        options.line(&self.device_link_options());
        let (mut objects, mut libraries) = (Line(vec![Piece::Inputs]), self.device_libraries());
        let response = self.shorten_link(
            inputs,
            &options,
            [&mut objects, &mut libraries],
            self.variable("CMAKE_CUDA_RESPONSE_FILE_DEVICE_LINK_FLAG"),
            &|| cat!(output, ".rsp"),
        );
        let placeholders = [
            ("TARGET", &Line::of(shell::word(output))),
            ("OBJECTS", &objects),
            ("LANGUAGE_COMPILE_FLAGS", &flags),
            ("LINK_FLAGS", &options),
            ("LINK_LIBRARIES", &libraries),
        ];
        let rule = self.variable(if self.kind == TargetKind::Executable {
            "CMAKE_CUDA_DEVICE_LINK_EXECUTABLE"
        } else {
            "CMAKE_CUDA_DEVICE_LINK_LIBRARY"
        });
        let command = self.expand_rule(rule, &placeholders, &self.rule_launcher("LINK", "CUDA", &placeholders));
        let description = Line::of(cat!("Linking CUDA device code ", output));
        let recipe = Some(Arc::new(Recipe { command, description, response, ..Recipe::default() }));
        Step { outputs: vec![output.clone()], inputs: inputs.to_vec(), recipe, ..Step::default() }
    }

    /// Device code can be only in archives and objects, and nvcc would reject the host linker's flags.
    fn device_libraries(&self) -> Line {
        let (libraries, mut line) = (self.libraries(), Line::default());
        libraries.link_directories.iter().for_each(|directory| _ = line.flag("-L", directory));
        // An archive whose device code is linked already would define its symbols twice.
        let linked = self.line_entries().flat_map(|entry| entry.targets()).map(|id| self.other(id));
        let resolved =
            linked.filter(|unit| unit.kind == TargetKind::Static && unit.is_on("CUDA_RESOLVE_DEVICE_SYMBOLS"));
        let resolved: OrderedSet<_> = resolved.map(|unit| self.generator.short(&unit.artifact().path())).collect();
        let holds_device_code = |word: &Value| match word.first() {
            Some(b'-') => ["-l", "-L", "--library"].iter().any(|flag| word.starts_with(flag.as_bytes())),
            _ => matches!(path::extension(word), b".a" | b".o" | b".lib" | b".obj") && !resolved.contains(word),
        };
        let words = shell::split(&libraries.line.fill(&Step::default()));
        line.words(words.into_iter().filter(holds_device_code).collect::<OrderedSet<_>>());
        line.build_text(self.setting("CMAKE_{}_STANDARD_LIBRARIES", self.link_language()));
        line
    }

    /// What is inside `$<DEVICE_LINK>` goes to the driver as it is. The rest is passed on to the host's tools.
    fn device_link_options(&self) -> Line {
        let (mut line, mut seen, mut is_own) = (Line::default(), OrderedSet::default(), false);
        let scope = Scope { purpose: Purpose::DeviceLink, ..self.scope_for(Requirement::LinkOptions, "CUDA") };
        let options =
            if self.policies.is_new(105) { self.requirement(Requirement::LinkOptions, scope) } else { Vec::new() };
        for option in options.into_iter().map(|option| option.value) {
            if matches!(option.keyword(), "<DEVICE_LINK>" | "</DEVICE_LINK>") {
                is_own = option == "<DEVICE_LINK>";
            } else if !seen.insert(option.clone()) {
                continue;
            } else if let Some(words) = linker_words(&option) {
                line.words(self.wrap(words, DEVICE_LINKER));
            } else if is_own || !self.uses_nvcc() {
                line.words(option_words(&option));
            } else {
                self.add_host_option(&mut line, option_words(&option));
            }
        }
        line
    }

    fn add_host_option(&self, line: &mut Line, words: Vec<Value>) {
        let (mut words, mut for_compiler) = (words.into_iter(), Vec::new());
        while let Some(word) = words.next() {
            let direct = word.strip_prefix(b"-Wl,").or_else(|| word.strip_prefix(b"-Xlinker=")).map(Value::new);
            match direct.or_else(|| (word == "-Xlinker").then(|| words.next()).flatten()) {
                Some(for_linker) => {
                    line.words(self.wrap(std::mem::take(&mut for_compiler), "CMAKE_CUDA_DEVICE_COMPILER_WRAPPER_FLAG"));
                    line.words(self.wrap(vec![for_linker], DEVICE_LINKER));
                }
                None => for_compiler.push(word),
            }
        }
        line.words(self.wrap(for_compiler, "CMAKE_CUDA_DEVICE_COMPILER_WRAPPER_FLAG"));
    }

    /// Clang has no device link of its own: nvlink links each architecture, and a stub embeds the results.
    fn clang_steps(&self, output: &Value, inputs: Vec<Value>, waits: &[Value], steps: &mut Vec<Step>) {
        let architectures = self.cuda_architectures();
        if architectures.is_empty() {
            return self.error("CUDA_SEPARABLE_COMPILATION on Clang requires CUDA_ARCHITECTURES to be set.");
        }
        let [register, embedded] =
            ["cmake_cuda_register.h", "cmake_cuda_fatbin.h"].map(|name| self.private_file(name.as_bytes()));
        let mut bundle = Line::default();
        bundle
            .word(self.variable("CMAKE_CUDA_FATBINARY"))
            .text("-64 -cmdline=--compile-only -compress-all -link")
            .flag("--embedded-fatbin=", &embedded);
        let names_kinds = text::compare_versions(self.variable("CMAKE_CUDA_COMPILER_TOOLKIT_VERSION"), b"13").is_ge();
        let mut images = Vec::new();
        for architecture in &architectures {
            let (image, mut command) = (self.private_file(&cat!("sm_", architecture.name, ".cubin")), Line::default());
            command.word(self.variable("CMAKE_CUDA_DEVICE_LINKER")).text(cat!("-arch=sm_", architecture.name));
            if images.is_empty() {
                command.flag("--register-link-binaries=", &register);
            }
            command.flag("-o=", &image).line(&Line(vec![Piece::Inputs]));
            bundle.flag(
                cat!(
                    if names_kinds { "--image3=kind=elf,sm=" } else { "-im=profile=sm_" },
                    architecture.name,
                    ",file="
                ),
                &image,
            );
            steps.push(Step {
                waits: waits.to_vec(),
                ..step(image.clone(), inputs.clone(), command, "Linking CUDA device code")
            });
            images.push(image);
        }
        steps.push(step(embedded.clone(), images, bundle, "Creating fatbinary"));
        let full = |file: &Value| Line::of(shell::word(&path::absolute(file, &self.generator.working_dir())));
        let placeholders = [
            ("OBJECT", &Line::of(shell::word(output))),
            ("FLAGS", &self.compile_flags("CUDA")),
            ("LINK_FLAGS", &self.device_link_options()),
            ("REGISTER_FILE", &full(&register)),
            ("FATBINARY", &full(&embedded)),
        ];
        let command =
            self.expand_rule(self.variable("CMAKE_CUDA_DEVICE_LINK_COMPILE"), &placeholders, &Line::default());
        steps.push(step(output.clone(), vec![embedded], command, "Compiling CUDA device link stub"));
    }
}
