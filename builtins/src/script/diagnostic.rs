//! `cmake_diagnostic`.

use interpreter::Action;
use interpreter::prelude::*;
use model::Category;

use super::forms::{Form, dispatch, form};
use super::policy::{EXACTLY_TWO, NO_MORE};
use super::string::store;

pub const CMAKE_DIAGNOSTIC: Builtin =
    Builtin::function("cmake_diagnostic", "Chooses what each category of warning does.", |cx, arguments| {
        let first = arguments.first().ok_or_else(|| Error::usage("requires at least one argument."))?;
        dispatch(FORMS, cx, arguments)
            .unwrap_or_else(|| Err(Error::usage(cat!("given unknown first argument \"", first, "\""))))
    });

const TWO_OR_THREE: &str = "{} must be given exactly 2 or 3 additional arguments.";

static FORMS: &[Form] = &[
    form("SET", 2..=3, TWO_OR_THREE, |cx, arguments| change(cx, "SET", arguments, |_, new| new)),
    form("PROMOTE", 2..=3, TWO_OR_THREE, |cx, arguments| change(cx, "PROMOTE", arguments, Action::max)),
    form("DEMOTE", 2..=3, TWO_OR_THREE, |cx, arguments| change(cx, "DEMOTE", arguments, Action::min)),
    form("GET", 2..=2, EXACTLY_TWO, |cx, arguments| {
        store(cx, &arguments[1], cx.actions()[category("GET", &arguments[0])? as usize].name())
    }),
    form("PUSH", 0..=0, NO_MORE, |cx, _| {
        cx.push_actions();
        Ok(())
    }),
    form("POP", 0..=0, NO_MORE, |cx, _| cx.pop_actions()),
];

fn category(form: &str, name: &Value) -> Result<Category> {
    let known = Category::ALL.into_iter().find(|category| category.identifier() == *name);
    known.ok_or_else(|| Error::usage(cat!(form, " given unrecognized diagnostic category \"", name, "\".")))
}

fn change(cx: &mut Context, form: &str, arguments: &[Value], combine: fn(Action, Action) -> Action) -> Result {
    let unknown = || Error::usage(cat!(form, " given unrecognized diagnostic action \"", arguments[1], "\"."));
    let (action, category) = (Action::parse(&arguments[1]).ok_or_else(unknown)?, category(form, &arguments[0])?);
    let recurses = match arguments.get(2).map(Value::bytes) {
        None => form != "SET",
        Some(b"RECURSE") => true,
        Some(b"NO_RECURSE") => false,
        Some(other) => return Err(Error::usage(cat!(form, " given unknown option \"", other, "\"."))),
    };
    cx.change_action(category, recurses, |old| combine(old, action));
    Ok(())
}
