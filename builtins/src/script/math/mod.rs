//! `math`.

mod expression;

use interpreter::prelude::*;
use model::Category;

use super::forms::unknown_form;

pub const MATH: Builtin = Builtin::function("math", "Evaluates an expression of 64-bit integers.", math);

fn math(cx: &mut Context, arguments: &[Value]) -> Result {
    let (name, expression, is_hexadecimal) = match arguments {
        [] => return Err(Error::usage("must be called with at least one argument.")),
        [form, ..] if form != "EXPR" => return unknown_form(form),
        [_, name, expression] => (name, expression, Ok(false)),
        [_, name, expression, option, format] => (name, expression, is_hexadecimal(option, format)),
        _ => return Err(Error::usage("EXPR called with incorrect arguments.")),
    };
    let mut warnings = Vec::new();
    let result = is_hexadecimal.and_then(|is_hexadecimal| {
        let number = expression::evaluate(expression, &mut warnings)?;
        Ok(if is_hexadecimal { format!("{number:#x}").into() } else { Value::from(number) })
    });
    let value = result.inspect_err(|_| cx.set(name, "ERROR")).map_err(Error::usage)?;
    if !warnings.is_empty() {
        cx.warn_about(Category::Author, warnings);
    }
    cx.set(name, value);
    Ok(())
}

fn is_hexadecimal(option: &Value, format: &Value) -> std::result::Result<bool, Value> {
    match format.bytes() {
        _ if option != "OUTPUT_FORMAT" => Err(cat!("sub-command EXPR option \"", option, "\" is unknown.")),
        b"DECIMAL" => Ok(false),
        b"HEXADECIMAL" => Ok(true),
        _ => Err(cat!("sub-command EXPR value \"", format, "\" for option \"OUTPUT_FORMAT\" is invalid.")),
    }
}
