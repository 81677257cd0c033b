//! `CMakeDependentOption`.

use interpreter::prelude::*;
use model::CacheType;

use crate::support::call;

pub fn load(cx: &mut Context) -> Result {
    const COMMANDS: &[Builtin] = &[Builtin::of::<DependentOption>("cmake_dependent_option")];
    cx.define(COMMANDS);
    Ok(())
}

/// Offers an option while all conditions hold; otherwise hides it and gives the variable a fixed value.
#[derive(Arguments)]
struct DependentOption {
    #[positional]
    name: Value,
    #[positional]
    help: Value,
    #[positional]
    default: Value,
    #[positional]
    conditions: Value,
    #[positional]
    otherwise: Value,
    #[unparsed]
    _ignored: Vec<Value>,
}

impl Command for DependentOption {
    fn run(self, cx: &mut Context) -> Result {
        let name = &self.name;
        let is_available = all_hold(cx, &self.conditions, 127)?;
        cx.set(cat!(name, "_AVAILABLE"), text::digit(is_available));
        if is_available {
            call!(cx, "option", name, self.help, self.default)?;
            if cx.mode == interpreter::Mode::Project {
                cx.force_cache(name, cx.value(name), CacheType::Bool, self.help);
            }
        } else {
            if let Some(chosen) = cx.get(name).cloned() {
                cx.force_cache(name, chosen, CacheType::Internal, self.help);
            }
            cx.set(name, self.otherwise);
        }
        if self.conditions.iter().any(|byte| !byte.is_ascii_alphanumeric() && !b"_.; ".contains(byte)) {
            cx.policy_or_warn(127, "");
        }
        Ok(())
    }
}

/// Evaluates a list of conditions. Until `policy` is new they are split at spaces only, without quotes or parentheses.
pub fn all_hold(cx: &mut Context, conditions: &Value, policy: u16) -> Result<bool> {
    let mut holds = true;
    for condition in conditions.elements() {
        holds &= if cx.policies().is_new(policy) {
            let file = cat!(cx.value("CMAKE_CURRENT_LIST_FILE"), ":EVAL");
            let code = cat!("if(", condition, ")\nset(_holds 1)\nelse()\nset(_holds 0)\nendif()");
            cx.scoped(|cx| cx.evaluate_text(&file, &code, false).map(|()| cx.is_on("_holds")))?
        } else {
            let words = condition.split_str(" ").filter(|word| !word.is_empty());
            cx.test_condition(&words.map(Value::new).collect::<Vec<_>>())?
        };
    }
    Ok(holds)
}
