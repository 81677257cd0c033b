//! The command lines for a probe's one target.

use interpreter::Host;
use model::{Diagnostic, Model, TargetId};

use crate::Commands;
use crate::graph::Step;
use crate::session::Generator;

/// The steps that build a target which needs no other: one for each source, and last the one that links.
pub fn probe_steps(
    model: &Model,
    host: &dyn Host,
    commands: &dyn Commands,
    target: TargetId,
    unwritten: &[(model::Value, model::Value)],
) -> Result<Vec<Step>, Vec<Diagnostic>> {
    let generator = Generator::new(model, host, commands);
    let (unit, mut steps) = (generator.unit(target), Vec::new());
    unit.check_items();
    unit.compile_steps(&Default::default(), None, &mut steps);
    unit.order_by_fortran_modules(&mut steps, unwritten);
    let mut objects =
        unit.sources().objects.iter().chain(unit.own_objects()).map(|object| generator.short(object)).collect();
    unit.device_link_step(&mut objects, &[], &mut steps);
    unit.link_steps(objects, Vec::new(), &mut steps);
    if generator.has_failed() { Err(generator.take_diagnostics()) } else { Ok(steps) }
}

/// Evaluates a target's text while configuring still goes on. An error gives nothing, and is met again when generating.
pub fn evaluate_early(
    model: &Model,
    host: &dyn Host,
    commands: &dyn Commands,
    target: TargetId,
    text: &model::Value,
) -> model::Value {
    Generator::new(model, host, commands).unit(target).scope().evaluate(text)
}
