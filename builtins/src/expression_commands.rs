//! Lends the scripting commands to the generator expressions that do the same.

use std::sync::Arc;

use interpreter::prelude::*;
use interpreter::{Host, Mode};
use model::{Policies, Policy};

pub struct ExpressionCommands(Arc<dyn Host>);

impl ExpressionCommands {
    pub fn new(cx: &Context) -> Self {
        ExpressionCommands(cx.host.clone())
    }
}

impl generator::Commands for ExpressionCommands {
    fn edit(
        &self,
        policies: &Policies,
        command: &str,
        arguments: &[Value],
        value: &Value,
    ) -> std::result::Result<Value, Value> {
        let mut cx = Context::new(self.0.clone(), Mode::Script, Value::EMPTY, Value::EMPTY);
        Policy::all().for_each(|policy| cx.set_policy(policy, policies.status(policy)));
        // An expression never took a bad index for zero.
        cx.set_policy(Policy(121), model::PolicyStatus::New);
        cx.set("value", value);
        let builtin =
            crate::script::COMMANDS.iter().find(|builtin| builtin.name == command).ok_or("unknown command")?;
        builtin.run(&mut cx, arguments).map_err(|error| error.text().cloned().unwrap_or_default())?;
        if cx.is_stopped() { Err(limits::TOO_LONG.into()) } else { Ok(cx.value("value")) }
    }
}
