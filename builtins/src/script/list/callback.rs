//! A script's function that `list` calls for its elements.

use interpreter::Call;
use interpreter::prelude::*;

use crate::script::forms::has_told_of_stop;

pub struct Callback<'a> {
    /// How its errors start.
    lead: &'static str,
    name: &'a Value,
    out: Value,
}

impl<'a> Callback<'a> {
    pub fn new(cx: &mut Context, lead: &'static str, name: &'a Value) -> Result<Self> {
        if !cx.has_command(name) {
            return Err(Error::usage(cat!(lead, ": unknown function \"", name, "\".")));
        }
        if cx.is_macro(name) {
            let advice = "\" may not be used here; define it as a function() instead.";
            return Err(Error::usage(cat!(lead, ": macro \"", name, advice)));
        }
        // The depth keeps the variables of nested callbacks apart.
        Ok(Callback { lead, name, out: cat!("_cmake_callback_out_", cx.depth(), "_") })
    }

    pub fn call(&self, cx: &mut Context, inputs: &[&[u8]]) -> Result<Value> {
        cx.unset(&self.out);
        let arguments = inputs.iter().copied().chain([self.out.bytes()]);
        // A function that fails has said why, and the missing result is then reported too.
        let _ = match inputs.iter().any(|input| input.find_byteset("$\\").is_some()) || cx.is_observed() {
            true => Call::quoted(cx, self.name, arguments).run(cx),
            false => cx.call_here(self.name, &arguments.map(Value::from).collect::<Vec<_>>()),
        };
        let result = cx.get(&self.out).cloned();
        cx.unset(&self.out);
        result.ok_or_else(|| {
            if has_told_of_stop(cx) {
                return Error::REPORTED;
            }
            Error::usage(cat!(self.lead, ": function \"", self.name, "\" did not set the output variable."))
        })
    }

    pub fn holds(&self, cx: &mut Context, inputs: &[&[u8]]) -> Result<bool> {
        self.call(cx, inputs).map(|result| text::is_on(&result))
    }
}
