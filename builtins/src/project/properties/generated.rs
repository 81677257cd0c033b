//! The `GENERATED` source property, which two policies have turned from a directory's setting into a global fact.

use interpreter::prelude::*;
use model::{Backtrace, Category, Diagnostic, DirectoryId, Policy};

pub fn is_generated(cx: &Context, id: DirectoryId, name: &[u8]) -> bool {
    let (directory, is_global) = (&cx.model[id], cx.policies().is_new(163));
    let file = directory.generated_path(name);
    directory.marks_generated(&file) || is_global && cx.model.generated.contains(&file)
}

pub fn set(cx: &mut Context, id: DirectoryId, name: &[u8], value: &Value) {
    let (is_on, is_off) = (text::is_on(value), text::is_off(value));
    let strict = [163, 118].into_iter().find(|&number| cx.policies().is_new(number)).map(Policy);
    let complaint = match strict {
        _ if is_on => None,
        Some(policy) if is_off => Some(format!("Unsetting the 'GENERATED' property is not allowed under {policy}!\n")),
        Some(policy) => Some(format!(
            "Policy {policy} is set to NEW and the following non-boolean value given for property 'GENERATED' is \
             therefore not allowed:\n{value}\nReplace it with a boolean value!\n"
        )),
        None if is_off => Some("Unsetting property 'GENERATED' will not be allowed under policy CMP0118!".into()),
        None => Some(format!(
            "Attempt to set property 'GENERATED' with the following non-boolean value (which will be interpreted as \
             \"0\"):\n{value}\nThat exact value will not be retrievable. A value of \"0\" will be returned instead.\n\
             This will be an error under policy CMP0118."
        )),
    };
    match complaint {
        Some(text) if strict.is_some() => {
            let origin = super::super::directories::position_in(cx, id);
            cx.report(Diagnostic::in_category(Category::Author, &origin, text));
        }
        Some(text) => _ = cx.policy_or_warn(118, text),
        None => {}
    }
    let in_source = path::absolute(name, &cx.model[id].source_dir);
    let file = match is_on {
        true if generator::outranks_output(&cx.model, &*cx.host, &in_source) => in_source,
        true => cx.model[id].generated_path(name),
        false => name.into(),
    };
    let source = cx.model[id].source_mut(&file);
    if is_on || strict.is_none() {
        source.properties.set_traced("GENERATED", text::digit(is_on), &Backtrace::NONE);
    }
    match strict.filter(|_| is_on) {
        Some(_) => cx.model.mark_generated(id, file),
        None => cx.model.generated.extend(is_on.then_some(file)),
    }
}
