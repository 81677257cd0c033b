//! The modules of imported targets. A compiled interface suits one compiler only, so each is compiled again here.

use std::sync::Arc;

use model::{OrderedMap, OrderedSet, Value, cat, path, text};

use super::{Scanning, scan_step};
use crate::compile::Parts;
use crate::expression::Scope;
use crate::graph::{Line, Step};
use crate::helpers::Settings;
use crate::link::Use;
use crate::session::Generator;
use crate::unit::Unit;
use crate::usage::Requirement;

impl<'a> Generator<'a> {
    /// The steps for each imported target with modules, once for each standard, with the flags of its first user.
    pub fn imported_module_steps(&self, units: &[Unit<'a>]) -> Vec<Vec<Step>> {
        let mut wanted = OrderedMap::default();
        for user in units.iter().filter(|unit| self.has_module_sets && unit.scans("CXX")) {
            for library in user.imported_module_libraries() {
                wanted.entry(user.imported_dyndep_file(&library)).or_insert((user, library));
            }
        }
        wanted.into_iter().map(|(dyndep, (user, library))| user.interface_steps(&library, dyndep)).collect()
    }
}

impl<'a> Unit<'a> {
    pub(super) fn imported_module_libraries(&self) -> Vec<Unit<'a>> {
        let providers = self.module_providers().into_iter().filter(|_| self.generator.has_module_sets);
        providers.map(|id| self.other(id)).filter(|unit| unit.imported && !unit.modules().files.is_empty()).collect()
    }

    pub(super) fn imported_dyndep_file(&self, library: &Unit) -> Value {
        let files = model::list::join(library.modules().files.keys());
        let variant = crate::digest(&cat!(files, self.standard_options("CXX").unwrap_or(Value::empty())));
        let folder = cat!("CMakeFiles/", text::c_identifier(&library.name), "@", variant[..8], ".dir");
        path::join(&self.generator.qualified(self.generator.local(folder), "/"), "CXX.dd")
    }

    fn interface_steps(&self, library: &Unit, dyndep: Value) -> Vec<Step> {
        let (generator, scope) = (self.generator, Scope { language: "CXX", ..self.scope() });
        let own = |name: &str| library.scope().evaluate(library.property(cat!("IMPORTED_CXX_MODULES_", name)));
        let named = own("LINK_LIBRARIES");
        let named = named.elements().filter_map(|name| generator.model.find_target(library.directory, &name));
        let mut used: OrderedSet<_> = [library.id].into_iter().chain(named).collect();
        used.extend(used.clone().into_iter().flat_map(|id| self.other(id).interface_closure(Use::Link, scope)));
        let gather = |requirement: Requirement| {
            let mut entries = Vec::new();
            used.iter().for_each(|&id| self.other(id).interface(requirement, scope, &mut entries));
            model::list::join(
                own(requirement.property()).elements().chain(entries.into_iter().map(|entry| entry.value)),
            )
        };
        let mut parts = Parts {
            definitions: self.definition_flags(&gather(Requirement::CompileDefinitions).elements().collect(), "CXX"),
            includes: self.source_include_flags(&gather(Requirement::IncludeDirectories), "CXX"),
            flags: self.compile_flags("CXX"),
            linters: None,
        };
        let scan = self.cxx_module_recipes(Value::empty(), &parts).1.map(Arc::new).unwrap_or_default();
        parts.flags.line(&Line::of(self.variable("CMAKE_CXX_MODULE_BMI_ONLY_FLAG")));
        let rule = self.find_variable("CMAKE_CXX_COMPILE_BMI").unwrap_or(self.variable("CMAKE_CXX_COMPILE_OBJECT"));
        let recipe = Some(Arc::new(self.cxx_module_recipes(rule, &parts).0));
        let (mut settings, mut steps) = (Settings::default(), Vec::new());
        settings.add("format", self.variable("CMAKE_CXX_MODULE_MAP_FORMAT")).add("interfaces only", "1");
        let needed = library.needed_targets().iter().map(|need| self.other(need.target).final_output());
        let waits: Vec<_> = needed.collect();
        for source in library.modules().files.keys() {
            let interface = cat!(path::parent(&dyndep), "/", crate::digest(source)[..12], ".bmi");
            settings.add("public", &interface);
            let (outputs, inputs) = (vec![interface], vec![source.clone()]);
            let mut step = Step { outputs, inputs, waits: waits.clone(), recipe: recipe.clone(), ..Step::default() };
            steps.push(scan_step(&mut step, &scan, &Scanning::Cxx, &dyndep));
            steps.push(step);
        }
        let others = self
            .imported_module_libraries()
            .into_iter()
            .filter(|other| other.id != library.id && used.contains(&other.id));
        let linked: Vec<_> = others.map(|other| self.imported_dyndep_file(&other)).collect();
        let collate = self.collate_step("CXX", dyndep, settings, &linked, &mut steps);
        steps.push(collate);
        steps
    }
}
