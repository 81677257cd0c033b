//! The command line of `rtest`.

use std::sync::Arc;
use std::time::Duration;

use engine::{CMAKE_VERSION, Host, Settings, Value};
use model::{cat, text};
use testing::{Repeat, TestRun};

use crate::Outcome;
use crate::words::Words;

const HELP: &str = include_str!("test_help.txt");

type Switch = (&'static [&'static str], fn(&mut TestRun));
type Setting = (&'static [&'static str], fn(&mut TestRun, Value) -> Option<()>);

const SWITCHES: &[Switch] = &[
    (&["-N", "--show-only"], |run| run.only_list = true),
    (&["-V", "--verbose", "-VV", "--extra-verbose"], |run| run.verbose = true),
    (&["-Q", "--quiet"], |run| run.quiet = true),
    (&["--output-on-failure"], |run| run.output_on_failure = true),
    (&["--stop-on-failure"], |run| run.stop_on_failure = true),
    (&["--rerun-failed"], |run| run.only_failed = true),
    // These change how ctest shows progress and starts itself, not what it runs.
    (&["--progress", "--force-new-ctest-process", "--no-compress-output"], |_| {}),
];

/// `-LE` stands before `-L`, which would take its `E` for a value.
const SETTINGS: &[Setting] = &[
    (&["--test-dir"], |run, directory| put(&mut run.directory, directory)),
    (&["--build-config", "-C"], |run, name| put(&mut run.configuration, Some(name))),
    (&["--tests-regex", "-R"], |run, pattern| put(&mut run.names.0, Some(pattern))),
    (&["--exclude-regex", "-E"], |run, pattern| put(&mut run.names.1, Some(pattern))),
    (&["--label-exclude", "-LE"], |run, pattern| add(&mut run.labels.1, pattern)),
    (&["--label-regex", "-L"], |run, pattern| add(&mut run.labels.0, pattern)),
    (&["--timeout"], |run, seconds| {
        put(&mut run.timeout, Some(Duration::try_from_secs_f64(text::leading_number(&seconds)?.0).ok()?))
    }),
    (&["--no-tests"], |run, action| {
        put(&mut run.needs_tests, ["ignore", "error"].iter().position(|known| action == known)? == 1)
    }),
    (&["--repeat-until-fail"], |run, count| {
        put(&mut run.repeat, Some((Repeat::UntilFail, count.keyword().parse().ok()?)))
    }),
    (&["--repeat"], |run, rule| {
        let (mode, count) = rule.keyword().split_once(':')?;
        let modes = [
            ("until-fail", Repeat::UntilFail),
            ("until-pass", Repeat::UntilPass),
            ("after-timeout", Repeat::AfterTimeout),
        ];
        put(&mut run.repeat, Some((modes.iter().find(|(name, _)| *name == mode)?.1, count.parse().ok()?)))
    }),
];

fn put<T>(place: &mut T, value: T) -> Option<()> {
    *place = value;
    Some(())
}

fn add(patterns: &mut Vec<Value>, pattern: Value) -> Option<()> {
    patterns.push(pattern);
    Some(())
}

pub fn run(mut words: Words, host: &Arc<dyn Host>, settings: Settings) -> Outcome {
    let is_set = |name: &str| host.environment().iter().any(|(known, value)| known == name && !text::is_off(value));
    let mut run = TestRun { settings, output_on_failure: is_set("CTEST_OUTPUT_ON_FAILURE"), ..TestRun::default() };
    'words: while !words.is_empty() {
        for (names, text) in [
            (["--help", "-h"], HELP.to_owned()),
            (["--version", "-version"], format!("ctest version {CMAKE_VERSION}\n")),
        ] {
            if words.flag(&names) {
                host.print(engine::host::Stream::Output, text.as_bytes());
                return Ok(0);
            }
        }
        if let Some((_, apply)) = SWITCHES.iter().find(|(names, _)| words.flag(names)) {
            apply(&mut run);
            continue;
        }
        for (names, apply) in SETTINGS {
            if let Some(value) = words.value(names)? {
                apply(&mut run, value.clone())
                    .ok_or_else(|| cat!("'", names[0], "' given invalid value '", value, "'"))?;
                continue 'words;
            }
        }
        let jobs = words
            .optional_value(&["--parallel", "-j"])
            .ok_or_else(|| cat!("rtest does not implement the argument ", words.rest()[0]))?;
        run.jobs =
            Some(jobs.map_or(Ok(0), |jobs| {
                jobs.keyword().parse().map_err(|_| cat!("'-j' given invalid value '", jobs, "'"))
            })?);
    }
    Ok(run.run(host))
}
