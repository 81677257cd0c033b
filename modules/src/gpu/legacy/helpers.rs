//! Undocumented commands of the module that projects call all the same.

use builtins::invoke;
use interpreter::prelude::*;

use super::commands::{include_toolkit, words};
use super::{find_library, find_toolkit_library};

const KINDS: [&str; 3] = ["STATIC", "SHARED", "MODULE"];
const SWITCHES: [&str; 3] = ["WIN32", "MACOSX_BUNDLE", "EXCLUDE_FROM_ALL"];

pub const COMMANDS: &[Builtin] = &[
    Builtin::function("find_cuda_helper_libs", "Stores a library in CUDA_<name>_LIBRARY.", |cx, arguments| {
        find_toolkit_library(cx, arguments.first().ok_or_else(Error::wrong_count)?, b"")
    }),
    Builtin::function("cuda_find_library_local_first", "Finds a library, in the toolkit first.", |cx, arguments| {
        let [variable, names, help, ..] = arguments else { return Err(Error::wrong_count()) };
        find_library(cx, variable, names, help, b"")
    }),
    Builtin::function(
        "cuda_find_library_local_first_with_path_ext",
        "Finds a library, in a folder of the toolkit first.",
        |cx, arguments| {
            let [variable, names, help, subfolder, ..] = arguments else { return Err(Error::wrong_count()) };
            find_library(cx, variable, names, help, subfolder)
        },
    ),
    Builtin::function("cuda_find_host_program", "Finds a program for the building machine.", |cx, arguments| {
        let is_own = cx.is_true("CMAKE_CROSSCOMPILING") && cx.has_command(b"find_host_program");
        invoke!(cx, if is_own { "find_host_program" } else { "find_program" }, words(arguments))
    }),
    Builtin::function("cuda_add_cuda_include_once", "Includes the toolkit's headers.", |cx, _| include_toolkit(cx)),
    Builtin::function("cuda_get_sources_and_options", "Separates files, keywords and options.", separate),
    Builtin::function("cuda_parse_nvcc_options", "Appends options to each configuration's variable.", distribute),
    Builtin::function("cuda_build_shared_library", "Chooses a library's kind if none is stated.", |cx, arguments| {
        let (variable, rest) = arguments.split_first().ok_or_else(Error::wrong_count)?;
        if words(rest).iter().any(|word| KINDS.contains(&word.keyword())) {
            cx.unset(variable);
        } else {
            cx.set(variable, if cx.is_true("BUILD_SHARED_LIBS") { "SHARED" } else { "STATIC" });
        }
        Ok(())
    }),
];

fn separate(cx: &mut Context, arguments: &[Value]) -> Result {
    let [files, keywords, options, rest @ ..] = arguments else { return Err(Error::wrong_count()) };
    let (own, others): (Vec<_>, Vec<_>) =
        words(rest).into_iter().partition(|word| KINDS.iter().chain(&SWITCHES).any(|keyword| word == keyword));
    let mut parts = others.split(|word| word == "OPTIONS");
    cx.set(files, list::join(parts.next().unwrap_or_default()));
    cx.set(keywords, list::join(own));
    cx.set(options, list::join(parts.flatten()));
    Ok(())
}

fn distribute(cx: &mut Context, arguments: &[Value]) -> Result {
    let (stem, options) = arguments.split_first().ok_or_else(Error::wrong_count)?;
    let names: Vec<Value> = super::configurations(cx).iter().map(Value::upper).collect();
    let mut variable = cx.symbol(stem);
    for option in words(options) {
        if names.contains(&option) {
            variable = cx.symbol(cat!(stem, "_", option));
        } else {
            cx.modify(variable, |list| list.push_element(&option));
        }
    }
    Ok(())
}
