//! The steps that compile a target's sources.

use std::borrow::Cow;
use std::sync::Arc;

use model::{ByteSlice, OrderedMap, Properties, Value, cat, path};

use crate::dependencies::Order;
use crate::expression::Scope;
use crate::flags::OWN_FLAGS;
use crate::graph::{Line, Piece, Recipe, Step};
use crate::scanning::Scanning;
use crate::sources::Compiled;
use crate::template::Placeholders;
use crate::unit::Unit;

/// What the sources of one language share.
struct Settings {
    flags: Line,
    definitions: Line,
    includes: Line,
    /// The recipes for sources without settings of their own, by their part in precompiling and in scanning.
    recipes: OrderedMap<(Vec<Value>, Scanning), Recipes>,
}

/// The parts of a source's command.
#[derive(Clone, Default)]
pub struct Parts {
    pub definitions: Line,
    pub includes: Line,
    pub flags: Line,
    /// What runs the linters and then the compiler.
    pub linters: Option<Line>,
}

#[derive(Clone)]
struct Recipes {
    compile: Arc<Recipe>,
    /// Finds the modules that the source makes and reads.
    scan: Option<Arc<Recipe>>,
}

impl Unit<'_> {
    fn settings(&self, language: &str) -> Settings {
        let definitions = self.definition_flags(&self.definitions(language), language);
        Settings {
            flags: self.compile_flags(language),
            definitions,
            includes: self.include_flags(language),
            recipes: OrderedMap::default(),
        }
    }

    fn parts(&self, language: &str, settings: &Settings, own: &Properties, header_options: &[Value]) -> Parts {
        let scope = Scope { language, ..self.scope() };
        let evaluated = |name: &str| scope.evaluate(own.value(name));
        let flags = self.source_flags(language, &settings.flags, own, header_options);
        let definitions = self.source_definitions(language, own);
        let mut includes = self.source_include_flags(&evaluated("INCLUDE_DIRECTORIES"), language);
        includes.line(&settings.includes);
        let definitions = settings.definitions.clone().line(&self.definition_flags(&definitions, language)).clone();
        Parts { definitions, includes, flags, linters: self.lint_launcher(language, own) }
    }

    fn recipes(&self, language: &str, parts: Parts, own: &Properties, scanning: &Scanning) -> Recipes {
        let rule = self.setting("CMAKE_{}_COMPILE_OBJECT", language);
        if rule.is_empty() {
            self.error(format!(
                "Target \"{}\" has a source in the language {language}, which is not enabled.",
                self.name
            ));
        }
        let searches_odd_folders = self.generator.build_tool.misreads_any(&parts.includes);
        let pool = own.non_empty("JOB_POOL_COMPILE").or(self.properties.non_empty("JOB_POOL_COMPILE"));
        let (compile, scan) = match scanning {
            Scanning::None => (self.compile_recipe(language, rule, &parts, &Line::default()), None),
            Scanning::Cxx => self.cxx_module_recipes(rule, &parts),
            Scanning::Fortran => self.fortran_recipes(rule, &parts, None),
            Scanning::PreprocessedFortran(directory) => self.fortran_recipes(rule, &parts, Some(directory)),
        };
        Recipes {
            compile: Arc::new(Recipe { pool: pool.cloned(), searches_odd_folders, ..compile }),
            scan: scan.map(|scan| Arc::new(Recipe { searches_odd_folders, ..scan })),
        }
    }

    /// A rule that reads one source. `special` placeholders take the place of the usual ones.
    pub fn compiler_command(
        &self,
        language: &str,
        rule: &Value,
        parts: &Parts,
        tool: Option<&str>,
        special: &Placeholders,
    ) -> Line {
        let (object, source) = (Line(vec![Piece::Outputs]), Line(vec![Piece::Inputs]));
        let usual = [
            ("DEFINES", &parts.definitions),
            ("INCLUDES", &parts.includes),
            ("FLAGS", &parts.flags),
            ("OBJECT", &object),
            ("OBJECT_FILE_DIR", &Line(vec![Piece::OutputFolder])),
            ("SOURCE", &source),
            ("DEP_TARGET", &object),
            ("DEP_FILE", &Line::beside_output(".d")),
            ("CUDA_COMPILE_MODE", &self.cuda_compile_mode(language)),
            ("LANGUAGE", &Line::of(language)),
        ];
        let all = [special, &usual].concat();
        let Some(tool) = tool else { return self.expand_rule(rule, &all, &Line::default()) };
        let first =
            parts.linters.clone().filter(|_| tool == "COMPILER").unwrap_or_else(|| self.launcher(language, tool));
        self.expand_launched(rule, &all, &self.rule_launcher("COMPILE", language, &all), &first)
    }

    /// Moves a command's parts into a response file, if they are too long and the compiler reads such files.
    pub fn shortened<'p>(&self, language: &str, parts: &'p Parts) -> (Cow<'p, Parts>, Option<(Line, Line)>) {
        let Parts { definitions, includes, flags, .. } = parts;
        let flag = || {
            let usual = matches!(language, "C" | "CXX" | "Fortran" | "HIP" | "ASM").then_some(&b"@"[..]);
            self.find_variable(cat!("CMAKE_", language, "_RESPONSE_FILE_FLAG")).map(Value::bytes).or(usual)
        };
        let is_needed = self.generator.needs_response_file(definitions.len() + includes.len() + flags.len());
        let Some(flag) = is_needed.then(flag).flatten() else { return (Cow::Borrowed(parts), None) };
        let (file, content) = (Line::beside_output(".rsp"), definitions.clone().line(includes).line(flags).clone());
        let flags = Line::of(flag).attach_line(&file).clone();
        (Cow::Owned(Parts { flags, linters: parts.linters.clone(), ..Parts::default() }), Some((file, content)))
    }

    /// `last_flags` follow those that ask for a depfile.
    pub fn compile_recipe(&self, language: &str, rule: &Value, parts: &Parts, last_flags: &Line) -> Recipe {
        let command = |parts: &Parts, flags: &mut Line, tool: Option<&str>| {
            self.compiler_command(language, rule, parts, tool, &[("FLAGS", flags.line(last_flags))])
        };
        let listed = self.is_on("EXPORT_COMPILE_COMMANDS").then(|| command(parts, &mut parts.flags.clone(), None));
        let (parts, response) = self.shortened(language, parts);
        let (object, depfile) = (Line(vec![Piece::Outputs]), Line::beside_output(".d"));
        // What a Fortran source reads is listed when it is scanned.
        let listing =
            if language == "Fortran" { Value::empty() } else { self.setting("CMAKE_DEPFILE_FLAGS_{}", language) };
        let files = [
            ("OBJECT", &object),
            ("DEP_TARGET", &object),
            ("DEP_FILE", &depfile),
            ("SOURCE", &Line(vec![Piece::Inputs])),
        ];
        let listing_flags = self.expand(listing, &files);
        // The build's command keeps the space of an empty include list, which shows inside an unbalanced quote.
        let mut flags = Line::of(if parts.includes.is_empty() { " " } else { "" });
        Recipe {
            response,
            command: command(&parts, flags.attach_line(&parts.flags).line(&listing_flags), Some("COMPILER")),
            description: Line::of(format!("Building {language} object")).line(&object).clone(),
            depfile: (language != "Fortran" || rule.contains_str("<DEP_FILE>")).then_some(depfile),
            listed,
            ..Recipe::default()
        }
    }

    /// Adds the steps for each source. `ready` names what all of them wait for. A probe has no `order`, and no scanning.
    pub fn compile_steps(&self, ready: &Value, order: Option<&Order>, steps: &mut Vec<Step>) {
        const OWN_SETTINGS: [&str; 5] =
            ["SKIP_LINTING", "LANGUAGE", "JOB_POOL_COMPILE", "Fortran_FORMAT", "Fortran_PREPROCESS"];
        let (generator, mut by_language) = (self.generator, OrderedMap::<&Value, Settings>::default());
        let (own_definitions, first) = (cat!("COMPILE_DEFINITIONS_", generator.config), steps.len());
        for compiled @ Compiled { source, language, object, .. } in &self.sources().compiled {
            let settings = by_language.entry(language).or_insert_with(|| self.settings(language.keyword()));
            let (language, own) = (language.keyword(), self.source_properties(source));
            let (mut options, header_files) = self.precompiled_header_use(compiled, own);
            let is_special = OWN_FLAGS.iter().chain(&OWN_SETTINGS).any(|name| own.get(name).is_some())
                || own.get(&own_definitions).is_some();
            let mut scanning = self.scanning(compiled);
            if order.is_none() && std::mem::replace(&mut scanning, Scanning::None).preprocesses() {
                options.extend(self.variable("CMAKE_Fortran_COMPILE_OPTIONS_PREPROCESS_ON").elements());
            }
            let key = (options, scanning);
            let mut recipes = match settings.recipes.get(&key).filter(|_| !is_special) {
                Some(recipes) => recipes.clone(),
                None => self.recipes(language, self.parts(language, settings, own, &key.0), own, &key.1),
            };
            if let Some(pool) = self.properties.non_empty("JOB_POOL_PRECOMPILE_HEADER").filter(|_| compiled.is_header) {
                Arc::make_mut(&mut recipes.compile).pool = Some(pool.clone());
            }
            let files = |name: &str| {
                own.value(name)
                    .elements()
                    .map(|file| generator.short(&path::absolute(&file, &self.home().binary_dir)))
                    .collect::<Vec<_>>()
            };
            let (mut triggers, side_outputs) = (files("OBJECT_DEPENDS"), files("OBJECT_OUTPUTS"));
            triggers.extend(header_files.iter().map(|file| generator.short(file)));
            let (outputs, inputs, waits) = (vec![generator.short(object)], vec![source.clone()], vec![ready.clone()]);
            let recipe = Some(recipes.compile.clone());
            let mut step = Step { outputs, side_outputs, inputs, triggers, waits, recipe, ..Step::default() };
            if let Some(scan) = &recipes.scan {
                steps.push(crate::scanning::scan_step(&mut step, scan, &key.1, &self.dyndep_file(language)));
            }
            steps.push(step);
            if !is_special {
                settings.recipes.entry(key).or_insert(recipes);
            }
        }
        if let Some(order) = order {
            self.add_collation(order, first, steps);
        }
    }
}
