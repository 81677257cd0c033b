//! `try_run()`.

use interpreter::prelude::*;

use super::try_compile::TryCompile;
use super::{Execution, log};

pub(in crate::languages) const HELP: &str =
    "Builds source files as try_compile() does, runs the program, and stores its exit status.";

pub(in crate::languages) fn run(cx: &mut Context, arguments: &[Value]) -> Result {
    let [variable, rest @ ..] = arguments else { return Err(Error::wrong_count()) };
    if rest.len() < 3 {
        return Err(Error::message("The try_run() command requires at least 4 arguments."));
    }
    let mut call = TryCompile::parse(rest)?;
    let groups = std::mem::take(&mut call.run_options);
    let given = |wanted: &'static str| {
        groups.iter().filter(move |(keyword, _)| *keyword == wanted).flat_map(|(_, values)| values)
    };
    let option = |keyword| given(keyword).next().filter(|value| !value.is_empty());
    call.run_options = groups.clone();
    let (both, apart) =
        (option("RUN_OUTPUT_VARIABLE"), ["RUN_OUTPUT_STDOUT_VARIABLE", "RUN_OUTPUT_STDERR_VARIABLE"].map(option));
    let (compile_output, wants_apart) = (option("COMPILE_OUTPUT_VARIABLE"), apart.iter().any(Option::is_some));
    if call.output_variable.is_some() && (both.is_some() || compile_output.is_some() || wants_apart) {
        return Err(Error::message(
            "You cannot use OUTPUT_VARIABLE together with COMPILE_OUTPUT_VARIABLE, RUN_OUTPUT_VARIABLE, \
             RUN_OUTPUT_STDOUT_VARIABLE or RUN_OUTPUT_STDERR_VARIABLE.",
        ));
    }
    if both.is_some() && wants_apart {
        return Err(Error::message(
            "You cannot use RUN_OUTPUT_STDOUT_VARIABLE or RUN_OUTPUT_STDERR_VARIABLE together with RUN_OUTPUT_VARIABLE.",
        ));
    }
    let directory = option("WORKING_DIRECTORY").map(|given| path::absolute(given, &cx.host.current_directory()));
    if let Some(directory) = &directory {
        let failure = |_| Error::message(cat!("Error creating working directory \"", directory, "\"."));
        cx.host.create_directories(directory).map_err(failure)?;
    }

    let built = call.build_sources(cx, true)?;
    let execution = Execution {
        variable: variable.clone(),
        cached: !call.no_cache,
        arguments: given("ARGS").cloned().collect(),
        directory,
        wants_output: both.is_some() || call.output_variable.is_some(),
        wants_apart,
    };
    let streams = built.succeeded.then(|| execution.run(cx, &built)).transpose()?;
    if !call.no_log {
        log::record(
            cx,
            &call.result,
            call.log_description.as_ref(),
            &built,
            streams.as_ref().map(|streams| (variable, streams)),
        );
    }
    compile_output.into_iter().for_each(|name| cx.set(name, &built.log));
    let printed = streams.as_ref().map_or(Value::empty(), |streams| &streams.output);
    call.output_variable.iter().for_each(|name| cx.set(name, cat!(built.log, printed)));
    if let Some(streams) = &streams {
        for (name, text) in [(both, &streams.output), (apart[0], &streams.output), (apart[1], &streams.error)] {
            name.into_iter().for_each(|name| cx.set(name, text));
        }
    }
    Ok(())
}
