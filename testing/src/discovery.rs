//! `discover_tests()`: asks a program for its tests.

use builtins::project::DiscoverTests;
use interpreter::host::{Exit, Process};
use interpreter::prelude::*;
use pattern::Replacement;

use crate::catalog::{Catalog, Test};
use crate::launch;

pub fn discover_tests(cx: &mut Context, arguments: &[Value]) -> Result {
    let request = DiscoverTests::parse(arguments)?;
    request.command.first().ok_or_else(|| Error::usage("must be given a COMMAND."))?;
    let command = [&request.command[..], &request.discovery_args].concat();
    let mut query = Test { command, directory: cx.state::<Catalog>().directory(), ..Test::default() };
    query.set(&request.discovery_properties);
    let listing = ask(cx, &query)?;
    let invalid = || Error::usage(cat!("failed to compile DISCOVERY_MATCH regex: ", request.discovery_match));
    let pattern = cx.pattern(&request.discovery_match).ok_or_else(invalid)?;
    for (line, captures) in listing.lines().filter_map(|line| Some((line, pattern.search(line, 0)?))) {
        // A backslash that starts no reference is text, as in a path or a pattern.
        let fill = |text: &Value| {
            Replacement::new(text).map_or_else(
                |_| text.clone(),
                |replacement| {
                    let mut out = Vec::new();
                    out.extend(replacement.pieces(&captures, line).flatten());
                    out.into()
                },
            )
        };
        let command = request.command.iter().cloned().chain(request.test_args.iter().map(fill)).collect();
        let properties: Vec<_> = request.test_properties.iter().map(fill).collect();
        cx.state::<Catalog>().add(fill(&request.test_name), command).set(&properties);
    }
    Ok(())
}

fn ask(cx: &Context, query: &Test) -> Result<Vec<u8>> {
    let failed =
        |why: Value| Error::usage(cat!("failed to run command: ", list::join_with(&query.command, " "), "\n", why));
    let environment = launch::environment(query, &cx.environment).map_err(failed)?;
    let mut command = query.command.clone();
    let program = launch::find_program(&*cx.host, query, &cx.value("CTEST_CONFIGURATION_TYPE"), &cx.environment);
    command.splice(..1.min(command.len()), [program.map_err(|_| failed("Unable to find the executable.".into()))?]);
    let timeout = query.seconds("TIMEOUT").filter(|limit| !limit.is_zero());
    let process =
        Process { directory: Some(query.working_directory()), timeout, ..Process::new(command, &environment) };
    let finished = cx.host.run(&process).map_err(|error| failed(error.to_string().into()))?;
    match finished.exits[..] {
        [Exit::Code(0)] => Ok(finished.output),
        [Exit::TimedOut] => Err(failed("The command timed out.".into())),
        _ => Err(failed(finished.error.into())),
    }
}
