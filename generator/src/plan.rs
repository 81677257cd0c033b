//! Assembles the steps of each target, and of the custom commands that targets share.

use std::sync::Arc;

use model::{BuildEvent, OrderedMap, OrderedSet, TargetId, TargetKind, Value, cat, list, path, text};
use rustc_hash::FxHashMap;

use crate::build_tool::BuildTool;
use crate::custom::RuleId;
use crate::dependencies::Order;
use crate::graph::{Line, Recipe, Step};
use crate::session::Generator;
use crate::unit::Unit;

impl Unit<'_> {
    /// The name by which other steps wait for the whole target.
    pub fn final_output(&self) -> Value {
        self.memo().final_output.get(self, || self.name_final_output()).clone()
    }

    fn name_final_output(&self) -> Value {
        if self.kind.has_artifact() {
            self.generator.short(&self.artifact().named_path())
        } else {
            self.generator.qualified(self.generator.short(&path::join(&self.home().binary_dir, &self.name)), ":")
        }
    }

    fn is_library(&self) -> bool {
        self.kind.compiles() && self.kind != TargetKind::Executable
    }

    /// The name for all that must exist before the target's sources can be compiled.
    pub fn ready_name(&self) -> Value {
        self.generator.qualified(self.generator.local(cat!("cmake_object_order_depends_target_", self.name)), "_")
    }

    fn standing_waits(&self) -> impl Iterator<Item = Value> {
        self.target.dependencies.iter().filter_map(|name| self.standing_step(&name.value))
    }

    pub fn steps(&self, order: &Order) -> Vec<Step> {
        let (generator, mut steps) = (self.generator, Vec::new());
        let nearest = order.nearest(self);
        let needed = || nearest.iter();
        let mut waits: Vec<_> = needed().map(|unit| unit.final_output()).collect();
        waits.extend(self.standing_waits());
        let made = |&rule: &RuleId| [generator.rule_outputs(rule), generator.rule_byproducts(rule)].concat();
        let generated = self.tracing().rules.iter().flat_map(made).map(|file| generator.short(&file));
        if !self.kind.compiles() {
            waits.extend(generated);
            self.utility_steps(order, waits, &mut steps);
            return steps;
        }
        self.write_qt_settings();
        // Compiling needs a library's generated headers, but not the library.
        let mut ready: Vec<_> = needed()
            .map(|unit| if unit.is_library() { unit.ready_name() } else { unit.final_output() })
            .chain(generated)
            .chain(self.standing_waits())
            .collect();
        // With nothing to wait for, Ninja would take the name for a missing file.
        ready.extend(ready.is_empty().then(|| ".".into()));
        steps.push(Step { outputs: vec![self.ready_name()], waits: ready, ..Step::default() });
        self.compile_steps(&self.ready_name(), Some(order), &mut steps);
        let late_group = |name: &str| {
            (generator.build_tool == BuildTool::Make && order.follows_commands(self.id))
                .then(|| generator.short(&path::join(&self.private_dir(), name)))
        };
        if let Some(group) = late_group("compile") {
            let ready = [self.ready_name()];
            steps.iter_mut().filter(|step| step.waits == ready).for_each(|step| step.late_group = Some(group.clone()));
        }
        let compiling = steps.len();
        let own = self.own_objects().map(|object| generator.short(object));
        let mut objects = self.sources().objects.iter().map(|object| generator.short(object)).chain(own).collect();
        if self.kind == TargetKind::Object {
            steps.push(Step::alias(self.final_output(), objects));
        } else {
            waits.extend(self.sources().compiled.is_empty().then(|| self.ready_name()));
            generator.add_directory(self.artifact().directory.clone());
            self.device_link_step(&mut objects, &waits, &mut steps);
            self.link_steps(objects, waits, &mut steps);
            let group = late_group("link").filter(|_| self.kind.is_linked());
            steps[compiling..].iter_mut().for_each(|step| step.late_group = group.clone());
        }
        steps.iter_mut().for_each(|step| generator.mend_depfile(step));
        steps
    }

    fn utility_steps(&self, order: &Order, mut inputs: Vec<Value>, steps: &mut Vec<Step>) {
        let (generator, base) = (self.generator, cat!(self.home().binary_dir, "/CMakeFiles/", self.name));
        let private = generator.qualified(base.clone(), "-");
        let command =
            self.target.command.as_deref().filter(|command| !command.lines.is_empty() || !command.depends.is_empty());
        if let Some(tools) = command.and_then(|command| generator.stand_in(self.directory, command)) {
            inputs.push(generator.short(&tools.qualified(base, "-")));
        } else if let Some(command) = command {
            let waits = order.frontier(self).iter().map(Unit::final_output).chain(self.standing_waits()).collect();
            let step = generator.command_step(self.directory, command, vec![private.clone()], waits);
            inputs.splice(..0, step.outputs.clone());
            steps.extend(generator.stand_in_steps(&step));
            steps.push(step);
        }
        let mut events = Step { outputs: vec![generator.short(&cat!(private, ".util"))], ..Step::default() };
        let stages = [BuildEvent::PreBuild, BuildEvent::PostBuild];
        let command = self.event_commands(&stages, &mut events);
        if !command.is_empty() {
            let mut shown = self.event_comments(&stages);
            if shown.is_empty() {
                shown.push(cat!("Running utility command for ", self.name));
            }
            let recipe = Recipe {
                command,
                description: Line::of(list::join_with(&shown, "; ")),
                may_keep_outputs: true,
                ..Recipe::default()
            };
            events.inputs = std::mem::replace(&mut inputs, events.outputs.clone());
            steps.push(Step { recipe: Some(Arc::new(recipe)), ..events });
        }
        steps.push(Step::alias(self.final_output(), inputs));
    }
}

impl<'a> Generator<'a> {
    /// Each rule that a target needs, with the targets that all its users wait for.
    pub fn used_rules(&'a self, units: &[Unit], order: &Order) -> Vec<(RuleId, Vec<TargetId>)> {
        let has_cross_configs = self.is_one_of_many && !self.top_variable("CMAKE_CROSS_CONFIGS").is_empty();
        let mut rules = OrderedMap::<RuleId, Vec<TargetId>>::default();
        let mut users = FxHashMap::<RuleId, usize>::default();
        units.iter().flat_map(|unit| &unit.tracing().rules).for_each(|&rule| *users.entry(rule).or_default() += 1);
        for unit in units.iter().filter(|unit| !unit.tracing().rules.is_empty()) {
            // Only what several users have in common takes all that each waits for.
            let closure = match has_cross_configs || unit.tracing().rules.iter().any(|rule| users[rule] > 1) {
                true => order.closure(unit.id),
                false => order.frontier(unit).iter().map(|unit| unit.id).collect(),
            };
            for &rule in &unit.tracing().rules {
                // Other configurations run this one's command too, and do not need the libraries that its user links.
                let is_shared =
                    has_cross_configs && !self.rule(rule).outputs.iter().all(|name| text::has_expression(name));
                let is_needed = |id: &TargetId| {
                    !is_shared || !self.unit(*id).is_library() || unit.tracing().targets.contains_key(id)
                };
                let closure: Vec<_> = closure.iter().copied().filter(is_needed).collect();
                rules
                    .entry(rule)
                    .and_modify(|shared| shared.retain(|id| closure.binary_search(id).is_ok()))
                    .or_insert(closure);
            }
        }
        rules.into_iter().collect()
    }

    pub fn rule_step(&'a self, id: RuleId, waits: &[TargetId]) -> Step {
        let waits: OrderedSet<_> = waits
            .iter()
            .filter(|_| !self.rule(id).depends_explicit_only)
            .map(|&id| self.unit(id).final_output())
            .collect();
        self.command_step(id.0, self.rule(id), self.rule_outputs(id), waits.into_iter().collect())
    }
}
