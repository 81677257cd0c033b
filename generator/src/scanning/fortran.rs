//! Fortran's flags, and the steps that preprocess and scan its sources.

use model::{Properties, Value, cat, path, shell, text};

use crate::compile::Parts;
use crate::components::components;
use crate::graph::{Line, Piece, Recipe, Step};
use crate::helpers::{Settings, fortran};
use crate::unit::Unit;

const FORTRAN: &str = "Fortran";

/// Where a source is preprocessed to. The extension keeps the source's form, and asks for no second preprocessing.
pub fn preprocessed(object: &[u8], source: &[u8]) -> Value {
    let extension = match path::extension(source) {
        b".fpp" | b".FPP" => ".f".into(),
        [b'.', b'F', rest @ ..] => cat!(".f", rest),
        other => Value::new(other),
    };
    cat!(object[..object.len() - path::extension(object).len()], "-pp", extension)
}

impl Unit<'_> {
    /// Where the compiler is told to write modules. Without one, it writes them where the build tool runs.
    fn module_directory(&self) -> Option<Value> {
        let directory = path::absolute(self.property("Fortran_MODULE_DIRECTORY"), &self.home().binary_dir);
        let is_wanted =
            self.properties.get("Fortran_MODULE_DIRECTORY").is_some() || directory != self.generator.working_dir();
        (is_wanted && !self.variable("CMAKE_Fortran_MODDIR_FLAG").is_empty()).then_some(directory)
    }

    pub fn add_module_directory_flag(&self, line: &mut Line) {
        line.text(self.variable("CMAKE_Fortran_MODOUT_FLAG"));
        if let Some(directory) = self.module_directory() {
            line.flag(self.variable("CMAKE_Fortran_MODDIR_FLAG"), &self.generator.short(&directory));
            self.generator.add_directory(directory);
        } else if let Some(default) = self.find_variable("CMAKE_Fortran_MODDIR_DEFAULT") {
            line.flag(self.variable("CMAKE_Fortran_MODDIR_FLAG"), default);
        }
    }

    pub(super) fn preprocesses(&self, own: &Properties) -> bool {
        let wanted = [own, &self.properties].into_iter().find_map(|owner| owner.non_empty("Fortran_PREPROCESS"));
        wanted.is_none_or(|wanted| text::is_on(wanted)) && !self.variable("CMAKE_Fortran_PREPROCESS_SOURCE").is_empty()
    }

    pub fn add_fortran_source_flags(&self, line: &mut Line, own: &Properties) {
        let form = |owner: &Properties| {
            owner.value("Fortran_FORMAT").elements().filter(|form| form == "FIXED" || form == "FREE").last()
        };
        if let Some(form) = form(own).or_else(|| form(&self.properties)) {
            line.text(self.variable(cat!("CMAKE_Fortran_FORMAT_", form, "_FLAG")));
        }
        if !self.preprocesses(own) {
            line.words(self.variable("CMAKE_Fortran_COMPILE_OPTIONS_PREPROCESS_OFF").elements());
        }
    }

    /// The recipes that compile and scan. With a `directory`, its sources are compiled from the preprocessor's output.
    pub fn fortran_recipes(&self, rule: &Value, parts: &Parts, directory: Option<&Value>) -> (Recipe, Option<Recipe>) {
        let [input, output, related] = [Piece::Inputs, Piece::Outputs, Piece::Related].map(|piece| Line(vec![piece]));
        let scanner = |scanned: &Line, result: &Line, parts: &Parts| {
            let mut line = self.generator.tool();
            line.text("-E cmake_scan_fortran").line(scanned).line(&output).line(result);
            let spellings = ["Fortran_BUILDING_INTRINSIC_MODULES", "Fortran_BUILDING_INSTRINSIC_MODULES"];
            line.text(text::digit(spellings.iter().any(|name| self.is_on(name))));
            line.line(&parts.includes).line(&parts.flags).clone()
        };
        let scan = |command: Line, description: &str, shown: &Line| {
            let (description, depfile) = (Line::of(description).line(shown).clone(), Some(Line::beside_output(".d")));
            Some(Recipe { command, description, depfile, ..Recipe::default() })
        };
        // No compiler run preprocesses, so none gets definitions. Tools that read `compile_commands.json` do both at once.
        let compile = |built: &Parts, source: &Line| {
            let listed = || self.compiler_command(FORTRAN, rule, parts, None, &[("SOURCE", source)]);
            let built = Parts { definitions: Line::default(), ..built.clone() };
            let recipe = self.compile_recipe(FORTRAN, rule, &built, &Line::default());
            Recipe { listed: recipe.listed.is_some().then(listed), ..recipe }
        };
        let Some(directory) = directory else {
            return (
                compile(parts, &input),
                scan(scanner(&input, &output, parts), "Generating Fortran dependencies for", &input),
            );
        };
        // The compiler looks for an `include` line's file beside what it compiles, which is no longer the source.
        let later = Parts {
            linters: None,
            definitions: Line::default(),
            includes: Line::default()
                .flag(self.variable("CMAKE_INCLUDE_FLAG_Fortran"), directory)
                .line(&parts.includes)
                .clone(),
            flags: parts.flags.clone().text(self.variable("CMAKE_Fortran_POSTPROCESS_FLAG")).clone(),
        };
        let preprocess = self.variable("CMAKE_Fortran_PREPROCESS_SOURCE");
        let (short, response) = self.shortened(FORTRAN, parts);
        let mut command = self.compiler_command(
            FORTRAN,
            preprocess,
            &short,
            Some("PREPROCESSOR"),
            &[("PREPROCESSED_SOURCE", &output)],
        );
        command.then(&scanner(&output, &related, &later));
        (
            compile(&later, &related),
            scan(command, "Building Fortran preprocessed", &output).map(|recipe| Recipe { response, ..recipe }),
        )
    }

    pub(super) fn fortran_collation(&self) -> Settings {
        let (mut settings, directory) = (Settings::default(), self.module_directory());
        settings.extend("directory", directory.map(|directory| self.generator.short(&directory)));
        settings.add("separator", self.variable("CMAKE_Fortran_SUBMODULE_SEP"));
        settings.add("submodule extension", self.variable("CMAKE_Fortran_SUBMODULE_EXT"));
        settings
    }

    /// Sorts the steps of a probe, which run one after the other, so that a module is compiled before its users.
    /// `unwritten` are the names and contents of files that are not in the probe's folder yet.
    pub fn order_by_fortran_modules(&self, steps: &mut Vec<Step>, unwritten: &[(Value, Value)]) {
        if steps.len() < 2 || !self.own_languages().contains(&Value::constant(FORTRAN)) {
            return;
        }
        let scan = |step: &Step| {
            let flags = shell::split(&step.command().unwrap_or_default());
            let (host, source) = (self.generator.host, &step.inputs[0]);
            let given = unwritten.iter().find(|(name, _)| path::absolute(name, self.generator.top()) == source);
            let content = given.map_or_else(|| host.read(source).unwrap_or_default(), |(_, content)| content.to_vec());
            fortran::scan(host, source, &content, &flags, false).unwrap_or_default().0
        };
        let found: Vec<_> = steps.iter().map(scan).collect();
        let provider = |name: &Value| found.iter().position(|other| other.provides.contains(name));
        let edges: Vec<Vec<_>> = found.iter().map(|one| one.requires.iter().filter_map(provider).collect()).collect();
        *steps = components(&edges).into_iter().flatten().map(|position| steps[position].clone()).collect();
    }
}
