//! The `rmake` program.

mod build;
mod completions;
mod configure;
mod debugger;
mod help;
mod install;
mod options;
mod package;
mod presets;
mod reporting;
mod test;
mod verify;

use std::process::ExitCode;
use std::sync::Arc;

use engine::host::Stream;
use engine::{Host, RealHost, Settings, Value};
use model::cat;
use model::path::from_native;
use options::{Description, Words, describe};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// An exit status, or what to print before failing.
type Outcome = Result<i32, Value>;

/// What every mode starts with.
struct Start {
    host: Arc<dyn Host>,
    /// The whole command line.
    words: Vec<Value>,
    settings: Settings,
}

/// What a first argument chooses instead of configuring.
struct Mode {
    description: Description,
    options: fn() -> Vec<Description>,
    run: fn(Words, &Start) -> Outcome,
}

const fn mode(
    names: &'static str,
    operand: &'static str,
    help: &'static str,
    options: fn() -> Vec<Description>,
    run: fn(Words, &Start) -> Outcome,
) -> Mode {
    Mode { description: Description { names, operand, help }, options, run }
}

#[rustfmt::skip]
static MODES: &[Mode] = &[
    mode("-E", "<tool> [<arguments>]", "Run a portable tool; with no name, list them.", Vec::new,
        |mut words, start| Ok(engine::tools::run(start.host.clone(), &start.words[0], &words.rest()))),
    mode("--build", "<dir> [options] [-- <tool options>]", "Build a configured folder.", || describe(build::OPTIONS), build::run),
    mode("--install", "<dir> [options]", "Install from a built folder.", || describe(install::OPTIONS), install::run),
    mode("--workflow", "<preset> [options]", "Run the steps of a workflow preset.", || describe(presets::WORKFLOW), presets::workflow),
    mode("--test", "[options]", "The same as rtest.", Vec::new, test::run),
    mode("--package", "[options]", "The same as rpack.", Vec::new, package::run),
    mode("--verify", "-S <source-dir> [options]", "Configure with CMake and with rmake, and compare the builds.", || describe(verify::OPTIONS), verify::run),
    mode("--install-shims", "<dir>", "Make cmake, ctest and cpack there, which run rmake.", Vec::new, install::shims),
    mode("--completions", "<bash|zsh|fish>", "Print the completions for a shell.", Vec::new, completions::run),
    mode("--lsp", "", "Serve the Language Server Protocol on standard input and output.", Vec::new,
        |_, start| Ok(ide::lsp::serve(start.host.clone(), start.settings.clone(), std::io::BufReader::new(std::io::stdin()), std::io::stdout()))),
    mode("--cache-info", "", "Show where the user's cache is, and how full.", Vec::new,
        |_, start| engine::user_cache::describe(&*start.host).map(|()| 0).map_err(error)),
    mode("--cache-clear", "", "Empty the user's cache of probes and downloads.", Vec::new,
        |_, start| engine::user_cache::clear(&*start.host).map(|()| 0).map_err(error)),
    mode("--print-config-dir", "", "Print the folder of the user's File API queries.", Vec::new,
        |_, start| say(cat!(engine::configuration_folder(&*start.host).unwrap_or_default(), "\n"))),
];

fn main() -> ExitCode {
    // Builds run the tools thousands of times, and none needs a deep stack.
    if std::env::args_os().nth(1).is_some_and(|first| first == "-E" || first == "--version") {
        std::process::exit(run());
    }
    // The worker ends the process itself, which is quicker than being joined.
    match std::thread::Builder::new().stack_size(engine::STACK_SIZE).spawn(|| std::process::exit(run())) {
        Ok(worker) => drop(worker.join()),
        Err(error) => eprintln!("CMake Error: rmake cannot reserve its stack: {error}"),
    }
    ExitCode::FAILURE
}

fn run() -> i32 {
    // SAFETY: nothing has opened a file yet, so the descriptors that the environment names are the parent's.
    let jobserver = unsafe { jobserver::Client::from_env_ext(true) }.client.ok();
    let program = std::env::current_exe().map(from_native).unwrap_or_default();
    let start = Start {
        host: Arc::new(RealHost),
        words: std::env::args_os().map(from_native).collect(),
        settings: Settings {
            program,
            parallelism: engine::Parallelism { jobserver, limit: None },
            ..Settings::default()
        },
    };
    let chosen = start.words.get(1).and_then(|first| MODES.iter().find(|mode| first == mode.description.names));
    let outcome = match chosen {
        Some(mode) => (mode.run)(Words::new(&start.words[2..]), &start),
        None => configure::run(&start),
    };
    outcome.unwrap_or_else(|problem| {
        complain(cat!(problem, "\n"));
        1
    })
}

/// Prints on standard output, and succeeds.
fn say(text: impl AsRef<[u8]>) -> Outcome {
    RealHost.print(Stream::Output, text.as_ref());
    Ok(0)
}

fn complain(text: impl AsRef<[u8]>) {
    RealHost.print(Stream::Error, text.as_ref());
}

fn error(problem: impl AsRef<[u8]>) -> Value {
    cat!("CMake Error: ", problem.as_ref())
}

fn environment(name: &str) -> Option<Value> {
    std::env::var_os(name).map(from_native)
}
