//! The command line of `rtest`.

use std::io::IsTerminal;
use std::str::FromStr;
use std::time::Duration;

use engine::Value;
use engine::presets::{Kind, Preset};
use model::{cat, list, path, text};
use testing::{Action, BuildAndTest, Jobs, Listing, Repeat, TestRun, Truncation};

use crate::help::{self, Page};
use crate::options::{
    Checked, Description, Row, Taken, Words, add, describe, flag, put, setting, strict, unimplemented, variadic,
};
use crate::presets::{self, Choice};
use crate::{Outcome, Start, complain, environment, error, say};

#[derive(Default)]
pub struct Request {
    run: TestRun,
    preset: Choice,
    build: BuildAndTest,
    has_repeat: bool,
}

#[rustfmt::skip]
static OPTIONS: &[Row<Request>] = &[
    strict("--test-dir --build-dir", "<dir>", "The build directory, instead of the current one.", "'--test-dir' requires an argument",
        |to, directory| put(&mut to.run.directory, directory)),
    setting("-C --build-config", "<name>", "The configuration to test.", |to, name| put(&mut to.run.configuration, name)),
    strict("--preset", "<name>", "Use a test preset.", "'--preset' requires an argument",
        |to, name| put(&mut to.preset.name, name)),
    setting("--presets-file", "<file>", presets::FILE_HELP, |to, file| put(&mut to.preset.file, file)),
    setting("--source-dir", "<dir>", "The directory that has the presets.", |to, directory| put(&mut to.preset.source_dir, directory)),
    flag("--list-presets", "List the test presets.", |to| to.preset.lists = true),

    setting("-R --tests-regex", "<regex>", "Run the tests whose names match.", |to, pattern| put(&mut to.run.selection.names.0, pattern)),
    setting("-E --exclude-regex", "<regex>", "Leave out the tests whose names match.", |to, pattern| put(&mut to.run.selection.names.1, pattern)),
    setting("-L --label-regex", "<regex>", "Run the tests with a label that matches; may be repeated.", |to, pattern| add(&mut to.run.selection.labels.0, pattern)),
    setting("-LE --label-exclude", "<regex>", "Leave those out.", |to, pattern| add(&mut to.run.selection.labels.1, pattern)),
    setting("--tests-from-file", "<file>", "Run the tests that the file's lines name.", |to, file| put(&mut to.run.selection.files.0, file)),
    setting("--exclude-from-file", "<file>", "Leave those out.", |to, file| put(&mut to.run.selection.files.1, file)),
    setting("-I --tests-information", "<start,end,stride,number...>", "Run tests by number.", |to, numbers| put(&mut to.run.selection.numbers, numbers)),
    variadic("-U --union", "", "Run what either -I or the patterns choose.", |to, taken, words| put(&mut to.run.selection.is_union, taken.value(words).is_none_or(|value| !text::is_off(&value)))),
    flag("--rerun-failed", "Run the tests that failed last time.", |to| to.run.selection.only_failed = true),
    flag("-F", "Resume a run that was interrupted.", |to| to.run.resumes = true),
    setting("-FS --fixture-exclude-setup", "<regex>", "Add no setup test for the fixtures that match.", |to, pattern| add(&mut to.run.selection.fixtures.0, pattern)),
    setting("-FC --fixture-exclude-cleanup", "<regex>", "Add no cleanup test for them.", |to, pattern| add(&mut to.run.selection.fixtures.1, pattern)),
    setting("-FA --fixture-exclude-any", "<regex>", "Add neither.", |to, pattern| add(&mut to.run.selection.fixtures.0, pattern.clone()).and(add(&mut to.run.selection.fixtures.1, pattern))),
    variadic("-N --show-only", "[=human|json-v1]", "List the tests and run none.", |to, taken, _| {
        let formats = [("human", Listing::Names), ("json-v1", Listing::Json)];
        put(&mut to.run.listing, one_of("--show-only=", &taken.attached.unwrap_or("human".into()), &formats)?)
    }),
    flag("--print-labels", "List the labels and run no test.", |to| to.run.listing = Some(Listing::Labels)),

    variadic("-j --parallel", "[<jobs>]", "Run this many tests at once; 0 is no limit.", |to, taken, words| {
        let (name, level) = (taken.name, taken.value(words).unwrap_or_default());
        put(&mut to.run.jobs, Jobs::parse(&level).ok_or_else(|| invalid(name, &level))?)
    }),
    setting("--test-load", "<level>", "Start no test that would take the system's load above this.", |to, level| {
        to.run.load = level.keyword().parse().inspect_err(|_| complain(cat!("Invalid value for 'Test Load' : ", level, "\n"))).ok();
        Ok(())
    }),
    setting("--resource-spec-file", "<file>", "The resources, such as GPUs, that tests share.", |to, file| put(&mut to.run.resource_file, file)),
    setting("--timeout", "<seconds>", "The limit for tests that have none.", |to, limit| put(&mut to.run.timeout, seconds("--timeout", &limit)?)),
    setting("--stop-time", "<hh:mm:ss>", "The time of day at which testing ends.", |to, time| put(&mut to.run.stop_time, time)),
    strict("--repeat", "<mode>:<count>", "Repeat tests until-fail, until-pass or after-timeout.", "'--repeat' requires an argument",
        |to, rule| {
        let modes = [("until-fail", Repeat::UntilFail), ("until-pass", Repeat::UntilPass), ("after-timeout", Repeat::AfterTimeout)];
        let parsed = rule.keyword().split_once(':').and_then(|(mode, count)| Some((one_of("", &mode.into(), &modes).ok()?, count.parse().ok()?)));
        to.repeat(parsed.ok_or_else(|| invalid("--repeat", &rule))?)
    }),
    strict("--repeat-until-fail", "", "", "'--repeat-until-fail' requires an argument",
        |to, count| {
        to.repeat((Repeat::UntilFail, count.keyword().parse().map_err(|_| cat!("'--repeat-until-fail' given non-integer value '", count, "'"))?))
    }),
    flag("--schedule-random", "Run the tests in a random order.", |to| to.run.shuffles = true),
    setting("--schedule-random-seed", "<number>", "Choose that order.", |to, seed| put(&mut to.run.seed, number::<u64>("--schedule-random-seed", &seed)?)),
    flag("--stop-on-failure", "Start no test after one has failed.", |to| to.run.stop_on_failure = true),
    setting("--no-tests", "<error|ignore>", "What it means that there is no test.", |to, action| put(&mut to.run.needs_tests, one_of("--no-tests=", &action, NO_TESTS)?)),
    setting("--interactive-debug-mode", "", "", |to, value| put(&mut to.run.is_interactive, text::is_on(&value))),
    variadic("--", "<arguments>", "Add the rest to the command of every test.", |to, _, words| {
        to.run.extra_arguments.extend(words.rest());
        Ok(())
    }),

    flag("-V --verbose -VV --extra-verbose --debug", "Show each test's command and output.", |to| to.run.display.verbose = true),
    flag("-Q --quiet", "Print nothing.", |to| to.run.display.quiet = true),
    flag("--output-on-failure", "Show the output of tests that fail.", |to| to.run.display.output_on_failure = true),
    flag("--progress", "On a terminal, show one line that changes.", |to| to.run.display.progress = true),
    flag("--no-label-summary", "Leave out the time of each label.", |to| to.run.display.hides_label_summary = true),
    flag("--no-subproject-summary", "Leave out the time of each subproject.", |to| to.run.display.hides_subproject_summary = true),
    setting("-W --max-width", "<width>", "The width of a test's name.", |to, width| put(&mut to.run.display.name_width, number::<usize>("--max-width", &width)?)),
    setting("-O --output-log", "<file>", "Also write the whole output there.", |to, file| put(&mut to.run.display.log, file)),
    setting("--output-junit", "<file>", "Write the results as JUnit XML.", |to, file| put(&mut to.run.display.junit, file)),
    setting("--test-output-size-passed", "<bytes>", "How much output the XML keeps of a test that passed.",
        |to, size| put(&mut to.run.display.output_limits[0], number::<usize>("--test-output-size-passed", &size)?)),
    setting("--test-output-size-failed", "<bytes>", "The same for one that failed.",
        |to, size| put(&mut to.run.display.output_limits[1], number::<usize>("--test-output-size-failed", &size)?)),
    setting("--test-output-truncation", "<tail|middle|head>", "Which part it drops.", |to, part| {
        let parts = [("tail", Truncation::Tail), ("middle", Truncation::Middle), ("head", Truncation::Head)];
        put(&mut to.run.display.truncation, one_of("--test-output-truncation", &part, &parts)?)
    }),

    setting("-T --test-action", "<test|memcheck>", "Write a dashboard's XML; memcheck runs the memory checker.", Request::act),
    setting("-M --test-model", "", "", |to, name| put(&mut to.run.model, name)),
    setting("-D --dashboard", "", "", |to, name| {
        // A definition is only for dashboard scripts.
        if name.contains(&b'=') {
            return Ok(());
        }
        let model = ["Experimental", "Nightly", "Continuous"].into_iter().find(|model| name.starts_with(model.as_bytes()) && name != model);
        let model = model.ok_or_else(|| cat!("rmake does not implement the dashboard ", name, "."))?;
        to.run.model = Some(model.into());
        to.act(name[model.len()..].into())
    }),
    setting("--overwrite", "<name>=<value>", "Replace a setting of DartConfiguration.tcl.", |to, setting| add(&mut to.run.overwrites, setting)),
    // rtest compresses nothing and starts no second process.
    flag("--no-compress-output --force-new-ctest-process", "", |_| {}),
    unimplemented("-S --script -SP --script-new-process -A --add-notes --group --track --extra-submit --http-header --submit-index \
        --tomorrow-tag --http1.0 --collect-instrumentation --instrument --build-config-sample"),

    variadic("--build-and-test", "<source> <build>", "Configure and build a project, and run a command.", |to, _, words| {
        let folders = words.any().zip(words.any()).ok_or("--build-and-test must have source and binary dir")?;
        (to.build.source_dir, to.build.binary_dir) = folders;
        Ok(())
    }),
    setting("--build-generator", "<name>", "Its generator.", |to, name| add(&mut to.build.options, cat!("-G", name))),
    setting("--build-generator-platform", "", "", |to, name| add(&mut to.build.options, cat!("-A=", name))),
    setting("--build-generator-toolset", "", "", |to, name| add(&mut to.build.options, cat!("-T=", name))),
    setting("--build-makeprogram", "<program>", "Its build tool.", |to, program| add(&mut to.build.options, cat!("-DCMAKE_MAKE_PROGRAM:FILEPATH=", program))),
    variadic("--build-options", "<argument>...", "More arguments for configuring it.", build_options),
    setting("--build-target", "<name>", "A target to build; may be repeated.", |to, name| add(&mut to.build.targets, name)),
    // Only the IDE generators have project files.
    setting("--build-project", "", "", |_, _| Ok(())),
    flag("--build-nocmake", "Do not configure it.", |to| to.build.skips_configuring = true),
    flag("--build-two-config", "Configure it twice.", |to| to.build.configures_twice = true),
    flag("--build-noclean", "Do not clean it first.", |to| to.build.skips_cleaning = true),
    setting("--build-exe-dir", "<dir>", "Where the command's program is.", |to, directory| put(&mut to.build.program_dir, directory)),
    setting("--build-run-dir", "<dir>", "Where the command runs.", |to, directory| put(&mut to.build.run_dir, directory)),
    setting("--test-timeout", "<seconds>", "The limit for all of that.", |to, limit| put(&mut to.build.timeout, seconds("--test-timeout", &limit)?)),
    variadic("--test-command", "<command>...", "The command.", |to, _, words| put(&mut to.build.command, words.rest())),
];

const NO_TESTS: &[(&str, bool)] = &[("error", true), ("ignore", false)];

/// The fields of a test preset that stand for an option with a value.
#[rustfmt::skip]
const PRESET_SETTINGS: &[(&str, &str)] = &[
    ("/configuration", "-C"), ("/overwriteConfigurationFile", "--overwrite"), ("/output/outputLogFile", "-O"),
    ("/output/outputJUnitFile", "--output-junit"), ("/output/maxPassedTestOutputSize", "--test-output-size-passed"),
    ("/output/maxFailedTestOutputSize", "--test-output-size-failed"), ("/output/testOutputTruncation", "--test-output-truncation"),
    ("/output/maxTestNameWidth", "--max-width"), ("/filter/include/name", "-R"), ("/filter/include/label", "-L"),
    ("/filter/include/index", "-I"), ("/filter/exclude/name", "-E"), ("/filter/exclude/label", "-LE"),
    ("/filter/exclude/fixtures/any", "-FA"), ("/filter/exclude/fixtures/setup", "-FS"), ("/filter/exclude/fixtures/cleanup", "-FC"),
    ("/execution/jobs", "-j"), ("/execution/resourceSpecFile", "--resource-spec-file"), ("/execution/testLoad", "--test-load"),
    ("/execution/showOnly", "--show-only"), ("/execution/timeout", "--timeout"), ("/execution/noTestsAction", "--no-tests"),
];

/// Those that stand for a flag, when they have this value.
#[rustfmt::skip]
const PRESET_FLAGS: &[(&str, bool, &str)] = &[
    ("/output/shortProgress", true, "--progress"), ("/output/debug", true, "--debug"), ("/output/quiet", true, "-Q"),
    ("/output/outputOnFailure", true, "--output-on-failure"), ("/output/labelSummary", false, "--no-label-summary"),
    ("/output/subprojectSummary", false, "--no-subproject-summary"), ("/filter/include/useUnion", true, "-U"),
    ("/execution/stopOnFailure", true, "--stop-on-failure"), ("/execution/enableFailover", true, "-F"),
    ("/execution/scheduleRandom", true, "--schedule-random"), ("/execution/interactiveDebugging", false, "--interactive-debug-mode=0"),
];

fn invalid(option: &str, value: &Value) -> Value {
    cat!("'", option, "' given invalid value '", value, "'")
}

fn number<T: FromStr>(option: &str, value: &Value) -> Result<T, Value> {
    value.keyword().parse().map_err(|_| invalid(option, value))
}

/// An empty value, as from a shell variable that is not set, gives no limit.
fn seconds(option: &str, value: &Value) -> Result<Option<Duration>, Value> {
    if value.is_empty() {
        return Ok(None);
    }
    text::leading_number(value)
        .and_then(|(seconds, _)| Duration::try_from_secs_f64(seconds).ok())
        .map(Some)
        .ok_or_else(|| invalid(option, value))
}

fn one_of<T: Copy>(option: &str, value: &Value, choices: &[(&str, T)]) -> Result<T, Value> {
    choices
        .iter()
        .find(|(name, _)| value == name)
        .map(|choice| choice.1)
        .ok_or_else(|| cat!("'", option, "' given unknown value '", value, "'"))
}

fn build_options(to: &mut Request, _: Taken, words: &mut Words) -> Checked {
    to.build
        .options
        .extend(std::iter::from_fn(|| words.take_if(|word| word != "--build-target" && word != "--test-command")));
    Ok(())
}

impl Request {
    fn repeat(&mut self, rule: (Repeat, usize)) -> Checked {
        if std::mem::replace(&mut self.has_repeat, true) {
            return Err("At most one '--repeat' option may be used.".into());
        }
        put(&mut self.run.repeat, rule)
    }

    fn act(&mut self, name: Value) -> Checked {
        let action = one_of("", &name.lower(), &[("test", Action::Test), ("memcheck", Action::MemCheck)]);
        add(&mut self.run.actions, action.map_err(|_| cat!("rmake does not implement the dashboard step ", name, "."))?)
    }

    /// Reads the words, up to one that asks for a page of help.
    fn read(&mut self, words: &[Value]) -> Result<Option<Page>, Value> {
        let mut words = Words::new(words);
        self.has_repeat = false;
        while !words.is_empty() {
            if let Some(page) = Page::read(&mut words) {
                return Ok(Some(page));
            }
            // As in ctest, a word that is no option means nothing.
            if !words.apply(OPTIONS, self).map_err(error)? && words.operand().is_none() {
                let advice = "\nCMake Error: Run 'ctest --help' for all supported options.";
                return Err(error(cat!("Unknown argument: ", words.any().unwrap_or_default(), advice)));
            }
        }
        Ok(None)
    }
}

/// The options that say the same as a preset.
fn options_of(preset: &Preset) -> Vec<Value> {
    let settings = PRESET_SETTINGS
        .iter()
        .flat_map(|(pointer, option)| preset.texts(pointer).into_iter().map(move |value| (*option, value)));
    let is_meant = |(option, value): &(&str, Value)| {
        (!value.is_empty() || *option == "-j") && (*option != "--no-tests" || value != "default")
    };
    let mut words: Vec<_> = settings.filter(is_meant).map(|(option, value)| cat!(option, "=", value)).collect();
    words.extend(
        PRESET_FLAGS.iter().filter(|&&(pointer, when, _)| preset.truth(pointer) == Some(when)).map(|row| row.2.into()),
    );
    words.extend(preset.binary_dir.iter().map(|directory| cat!("--test-dir=", directory)));
    words.extend(preset.text("/output/verbosity").filter(|level| level != "default").map(|_| "-V".into()));
    let repeat = preset.text("/execution/repeat/mode").zip(preset.text("/execution/repeat/count"));
    words.extend(repeat.map(|(mode, count)| cat!("--repeat=", mode, ":", count)));
    let index = |part: &str| list::join_with(preset.texts(&format!("/filter/include/index/{part}")), ",");
    words.extend(
        Some(list::join_with(["start", "end", "stride", "specificTests"].map(index), ","))
            .filter(|range| range != ",,,")
            .map(|range| cat!("-I=", range)),
    );
    [words, vec!["--".into()], preset.texts("/execution/testPassthroughArguments")].concat()
}

pub fn options() -> Vec<Description> {
    describe(OPTIONS)
}

fn usage() -> Value {
    cat!("Usage\n\n  rtest [options]\n\nOptions\n", help::table(&options()))
}

pub fn run(mut words: Words, start: &Start) -> Outcome {
    let (words, mut request) = (words.rest(), Request::default());
    if words.first().is_some_and(|first| first == "--launch") {
        return launch(&words, start);
    }
    if let Some(page) = request.read(&words)? {
        return page.show(start, "ctest", usage);
    }
    if request.preset.lists {
        return request.preset.list(start, &[Kind::Test]);
    }
    if let Some(preset) = request.preset.enter(start, Kind::Test)? {
        request = Request::default();
        request.read(&options_of(&preset))?;
        request.read(&words)?;
        // A preset's folder that was never configured has no tests. If it cannot be made, the run says so.
        if let Some(directory) = preset.binary_dir.filter(|directory| *directory == request.run.directory) {
            start.host.create_directories(&directory).ok();
        }
    }
    let Request { mut run, build, .. } = request;
    if !build.source_dir.is_empty() {
        return Ok(BuildAndTest { program: start.settings.program.clone(), configuration: run.configuration, ..build }
            .run(&*start.host));
    }
    let has = |name: &str| start.host.exists(&path::join(b".", name));
    if words.is_empty() && !has("CTestTestfile.cmake") && !has("DartTestfile.txt") {
        complain(
            "*********************************\nNo test configuration file found!\n*********************************\n",
        );
        return say("Usage\n\n  ctest [options]\n\n");
    }
    let is_set = |name: &str| environment(name).is_some_and(|value| !text::is_off(&value));
    run.display.output_on_failure |= is_set("CTEST_OUTPUT_ON_FAILURE");
    run.display.progress = (run.display.progress || is_set("CTEST_PROGRESS_OUTPUT")) && std::io::stdout().is_terminal();
    if let Some(action) =
        environment("CTEST_NO_TESTS_ACTION").filter(|action| !action.is_empty() && run.needs_tests.is_none())
    {
        run.needs_tests = Some(
            one_of("", &action, NO_TESTS)
                .map_err(|_| cat!("Unknown value for CTEST_NO_TESTS_ACTION: '", action, "'"))?,
        );
    }
    run.settings = start.settings.clone();
    Ok(run.run(&start.host))
}

/// `--launch <options> -- <command>`, which `CTEST_USE_LAUNCHERS` puts before each step of a build.
/// Only a dashboard asks for the step to be logged.
fn launch(words: &[Value], start: &Start) -> Outcome {
    let start_of_command =
        words.iter().position(|word| word == "--").ok_or("No launch/command separator ('--') found!")?;
    if environment("CTEST_LAUNCH_LOGS").is_some() {
        return Err(error("rtest does not implement the logs of CTEST_LAUNCH_LOGS."));
    }
    Ok(engine::tools::run(
        start.host.clone(),
        &start.settings.program,
        &[&["env".into()], &words[start_of_command..]].concat(),
    ))
}
