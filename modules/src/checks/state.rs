//! Saving and restoring the variables that checks read.

use interpreter::prelude::*;

const VARIABLES: [&str; 8] = [
    "CMAKE_EXTRA_INCLUDE_FILES",
    "CMAKE_REQUIRED_DEFINITIONS",
    "CMAKE_REQUIRED_FLAGS",
    "CMAKE_REQUIRED_INCLUDES",
    "CMAKE_REQUIRED_LIBRARIES",
    "CMAKE_REQUIRED_LINK_DIRECTORIES",
    "CMAKE_REQUIRED_LINK_OPTIONS",
    "CMAKE_REQUIRED_QUIET",
];

/// The stack lives in variables, so that it follows their scopes.
const DEPTH: &str = "_CMAKE_CHECK_STATE_DEPTH";

fn depth(cx: &Context) -> i64 {
    text::integer(&cx.value(DEPTH)).unwrap_or(0)
}

fn copy(cx: &mut Context, from: &[u8], to: &[u8]) {
    let (to, value) = (cx.symbol(to), list::join(cx.elements(from)));
    cx.assign(to, Some(value).filter(|value| !value.is_empty()));
}

fn reset(cx: &mut Context, _: &[Value]) -> Result {
    VARIABLES.into_iter().for_each(|name| cx.unset(name));
    Ok(())
}

pub const RESET: Builtin =
    Builtin::function("cmake_reset_check_state", "Clears the variables that checks read.", reset);

pub const PUSH: Builtin = Builtin::function(
    "cmake_push_check_state",
    "Saves the variables that checks read; RESET then clears them.",
    |cx, arguments| {
        let level = depth(cx) + 1;
        cx.set(DEPTH, cat!(level));
        VARIABLES.into_iter().for_each(|name| copy(cx, name.as_bytes(), &cat!("_", name, "_", level)));
        if arguments.first().is_some_and(|word| word == "RESET") { reset(cx, arguments) } else { Ok(()) }
    },
);

pub const POP: Builtin =
    Builtin::function("cmake_pop_check_state", "Restores the variables that checks read.", |cx, _| {
        let level = depth(cx);
        if level > 0 {
            VARIABLES.into_iter().for_each(|name| copy(cx, &cat!("_", name, "_", level), name.as_bytes()));
            cx.set(DEPTH, cat!(level - 1));
        }
        Ok(())
    });
