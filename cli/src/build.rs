//! The command line of `--build`.

use engine::Build;
use engine::presets::Kind;
use model::{Value, cat, text};

use crate::options::{Checked, Row, Taken, Words, describe, flag, put, setting, variadic};
use crate::presets::{self, Choice};
use crate::{Outcome, Start, environment, help};

#[derive(Default)]
pub struct Request {
    build: Build,
    preset: Choice,
}

#[rustfmt::skip]
pub static OPTIONS: &[Row<Request>] = &[
    variadic("-t --target", "<name>...", "Build these instead of the default target.", targets),
    variadic("-j --parallel", "[<jobs>]", "Run this many jobs at once.", |request, taken, words| {
        let name = taken.name;
        put(&mut request.build.jobs, jobs(name, taken.value(words).unwrap_or_default())?)
    }),
    setting("--config", "<name>", "The configuration, in a folder that has several.", |request, name| put(&mut request.build.configuration, name)),
    flag("--clean-first", "Build the target \"clean\" first.", |request| request.build.clean_first = true),
    flag("-v --verbose", "Show each command line.", |request| request.build.verbose = true),
    setting("--preset", "<name>", "Use a build preset.", |request, name| put(&mut request.preset.name, name)),
    setting("--presets-file", "<file>", presets::FILE_HELP, |request, file| put(&mut request.preset.file, file)),
    flag("--list-presets", "List the build presets.", |request| request.preset.lists = true),
    // Only Visual Studio has package references.
    setting("--resolve-package-references", "", "", |_, mode| match mode.lower().keyword() {
        "on" | "only" | "off" => Ok(()),
        _ => Err("Invalid value used with --resolve-package-references".into()),
    }),
    variadic("--", "<tool options>", "Pass the rest to Ninja or make.", |request, _, words| put(&mut request.build.native_options, words.rest())),
];

fn targets(request: &mut Request, taken: Taken, words: &mut Words) -> Checked {
    let names: Vec<_> = taken.attached.into_iter().chain(words.operands()).collect();
    request.build.targets.extend(names.iter().flat_map(Value::elements));
    if names.is_empty() { Err(cat!("Invalid value used with ", taken.name)) } else { Ok(()) }
}

/// An empty count leaves the choice to the build tool.
pub fn jobs(source: &str, count: Value) -> Result<Value, Value> {
    match text::integer(&count) {
        _ if count.is_empty() => Ok(count),
        Some(0) => Err("The <jobs> value requires a positive integer argument.\n".into()),
        Some(number) if number > i32::MAX.into() => Err("The <jobs> value is too large.\n".into()),
        Some(1..) => Ok(count),
        _ => Err(cat!("'", source, "' invalid number '", count, "' given.\n")),
    }
}

pub fn run(mut words: Words, start: &Start) -> Outcome {
    let usage = || help::usage("--build <dir> [options] [-- [native-options]]", &describe(OPTIONS));
    let misused = |problem: Value| cat!(problem, "\n", usage());
    let mut request = Request::default();
    request.build.binary_dir = words.operand().unwrap_or_default();
    words.apply_all(&[OPTIONS], &mut request).map_err(misused)?;
    let Request { mut build, preset } = request;
    if preset.lists {
        return preset.list(start, &[Kind::Build]);
    }
    const LEVEL: &str = "CMAKE_BUILD_PARALLEL_LEVEL";
    let level = || environment(LEVEL).map(|level| jobs(LEVEL, level).map_err(misused)).transpose();
    build.jobs = build.jobs.map_or_else(level, |given| Ok(Some(given)))?;
    if let Some(preset) = preset.enter(start, Kind::Build)? {
        build.complete_from(&preset);
        build.jobs = build.jobs.map_or_else(level, |given| Ok(Some(given)))?;
    } else if build.binary_dir.is_empty() {
        return Err(usage());
    }
    if build.targets.iter().any(|name| name == "clean") && build.targets.iter().any(|name| name != "clean") {
        return Err(misused("Error: Building 'clean' and other targets together is not supported.".into()));
    }
    Ok(build.run(&*start.host))
}
