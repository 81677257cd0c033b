//! Fortran and C++ modules, whose order is known only once the sources have been scanned during the build.
//!
//! Each source has a step that scans it. One step for each target and language collates the results with those of the
//! linked targets, and writes the `dyndep` file that orders the compiling.

mod cxx;
mod fortran;
mod imported;

use std::sync::Arc;

pub use cxx::Modules;
use model::{OrderedSet, TargetId, Value, cat, path};

use crate::BuildTool;
use crate::dependencies::Order;
use crate::graph::{Line, Recipe, Step};
use crate::helpers::Settings;
use crate::helpers::collate::{MAP_SUFFIX, SCAN_SUFFIX, exports_file};
use crate::link::Use;
use crate::sources::Compiled;
use crate::unit::Unit;
use crate::write::make;

/// How a source's modules are found.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Scanning {
    None,
    Cxx,
    Fortran,
    /// In the preprocessor's output, for a source in this directory.
    PreprocessedFortran(Value),
}

impl Scanning {
    pub fn preprocesses(&self) -> bool {
        matches!(self, Scanning::PreprocessedFortran(_))
    }
}

/// The step that scans the source of `compile`, which is changed to use the result.
pub fn scan_step(compile: &mut Step, recipe: &Arc<Recipe>, scanning: &Scanning, dyndep: &Value) -> Step {
    let (object, source) = (compile.outputs[0].clone(), compile.inputs[0].clone());
    let result = cat!(object, SCAN_SUFFIX);
    let mut scan = Step {
        outputs: vec![result.clone()],
        side_outputs: Vec::new(),
        recipe: Some(recipe.clone()),
        ..compile.clone()
    };
    match scanning {
        Scanning::PreprocessedFortran(_) => {
            scan.side_outputs = std::mem::replace(&mut scan.outputs, vec![fortran::preprocessed(&object, &source)]);
            scan.related = Some(result);
            (compile.inputs, compile.triggers, compile.related) = (scan.outputs.clone(), Vec::new(), Some(source));
        }
        Scanning::Cxx => {
            compile.triggers.push(cat!(object, MAP_SUFFIX));
            scan.related = Some(object);
        }
        _ => compile.triggers.push(result),
    }
    compile.waits.push(dyndep.clone());
    compile.dyndep = Some(dyndep.clone());
    scan
}

impl Unit<'_> {
    pub fn scanning(&self, compiled: &Compiled) -> Scanning {
        match compiled.language.keyword() {
            "Fortran" if self.preprocesses(self.source_properties(&compiled.source)) => {
                Scanning::PreprocessedFortran(path::parent(&compiled.source).into())
            }
            "Fortran" => Scanning::Fortran,
            "CXX" if self.scans_cxx(compiled) => Scanning::Cxx,
            _ => Scanning::None,
        }
    }

    pub fn dyndep_file(&self, language: &str) -> Value {
        self.generator.short(&cat!(self.private_dir(), "/", language, ".dd"))
    }

    fn scans(&self, language: &str) -> bool {
        let languages = self.memo().scanned_languages.get(self, || {
            let scanned = self.sources().compiled.iter().filter(|compiled| self.scanning(compiled) != Scanning::None);
            scanned.map(|compiled| compiled.language.clone()).collect()
        });
        languages.contains(language.as_bytes())
    }

    /// The targets whose modules this one's sources can come to need.
    fn module_providers(&self) -> OrderedSet<TargetId> {
        let direct = [self.closure(Use::Compile), self.closure(Use::Link), &self.sources().object_libraries];
        direct.into_iter().flatten().copied().collect()
    }

    /// Adds the steps that collate what the steps from `first` on have scanned.
    pub fn add_collation(&self, order: &Order, first: usize, steps: &mut Vec<Step>) {
        for language in ["Fortran", "CXX"].into_iter().filter(|language| self.scans(language)) {
            // In a cycle of archives, only those that are built earlier can provide.
            let earlier = order.closure(self.id);
            let mut providers = self.module_providers();
            // Projects written for make often use the Fortran modules of a target that they only wait for.
            providers.extend(earlier.iter().filter(|_| language == "Fortran"));
            let providers = providers.into_iter().map(|id| self.other(id));
            let mut linked: Vec<_> = providers
                .filter(|unit| earlier.binary_search(&unit.id).is_ok() && unit.scans(language))
                .map(|unit| unit.dyndep_file(language))
                .collect();
            let settings = if language == "CXX" {
                linked
                    .extend(self.imported_module_libraries().iter().map(|library| self.imported_dyndep_file(library)));
                self.cxx_collation()
            } else {
                self.fortran_collation()
            };
            let step = self.collate_step(language, self.dyndep_file(language), settings, &linked, &mut steps[first..]);
            steps.push(step);
        }
    }

    /// The step that writes `dyndep` for those of `steps` that read it. `linked` are the `dyndep` files of other targets.
    fn collate_step(
        &self,
        language: &str,
        dyndep: Value,
        mut settings: Settings,
        linked: &[Value],
        steps: &mut [Step],
    ) -> Step {
        let (generator, file) = (self.generator, cat!(dyndep, ".settings"));
        let mut step = Step { side_outputs: vec![exports_file(&dyndep)], ..Step::default() };
        for compile in steps.iter_mut().filter(|step| step.dyndep.as_ref() == Some(&dyndep)) {
            settings.add("object", &compile.outputs[0]);
            step.inputs.push(cat!(compile.outputs[0], SCAN_SUFFIX));
            step.side_outputs.extend((language == "CXX").then(|| cat!(compile.outputs[0], MAP_SUFFIX)));
            let is_make = generator.build_tool == BuildTool::Make;
            compile.waits.extend(linked.iter().filter(|_| is_make).map(|other| make::group_name(other)));
        }
        settings.add("language", language).add("dyndep", &dyndep).add("tool", generator.build_tool.name());
        settings.extend("linked", linked);
        generator.add_file(path::absolute(&file, &generator.working_dir()), settings.to_bytes());
        step.triggers = linked.iter().map(|other| exports_file(other)).chain([file.clone()]).collect();
        let recipe = Recipe {
            command: generator.tool().text("-E cmake_collate_modules").word(file).clone(),
            description: Line::of(cat!("Generating ", language, " dyndep file ", dyndep)),
            may_keep_outputs: true,
            ..Recipe::default()
        };
        Step { outputs: vec![dyndep], recipe: Some(Arc::new(recipe)), ..step }
    }
}
