//! The `rmake` program.

#![warn(clippy::unwrap_used, clippy::expect_used)]

mod build;
mod completions;
mod configure;
mod debugger;
mod help;
mod install;
mod memory;
mod options;
mod package;
mod presets;
mod reporting;
mod survey;
mod test;
mod verify;

use std::process::{Command, ExitCode};
use std::sync::Arc;

use engine::host::{Stream, Sweeper};
use engine::{Host, Question, RealHost, Settings, Value};
use model::path::from_native;
use model::secrets::without_passwords;
use model::{ByteSlice, cat, text};
use options::{Description, Words, describe};

#[global_allocator]
static ALLOCATOR: memory::Bounded = memory::Bounded;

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
    mode("--find-package", "-DNAME=<name> -DLANGUAGE=<language> -DMODE=<EXIST|COMPILE|LINK>", "Look for a package, and print its flags.", Vec::new,
        |words, start| survey::run(Question::Package, words, start)),
    mode("--system-information", "[<file>]", "Print the variables of an empty C and C++ project.", Vec::new,
        |words, start| survey::run(Question::System, words, start)),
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

/// Makes this process the [`Sweeper`] of the one that has started it.
const SWEEP: &str = "--sweep-after-parent";

fn main() -> ExitCode {
    survive_file_size_limit();
    match std::env::args_os().nth(1).unwrap_or_default().to_str() {
        // Builds run the tools thousands of times, and none needs a deep stack or a sweeper.
        Some("-E" | "--version") => std::process::exit(run(false)),
        Some(SWEEP) => {
            Sweeper::serve(std::io::stdin().lock());
            return ExitCode::SUCCESS;
        }
        _ => {}
    }
    // The worker ends the process itself, which is quicker than being joined.
    match std::thread::Builder::new().stack_size(engine::STACK_SIZE).spawn(|| std::process::exit(run(true))) {
        Ok(worker) => drop(worker.join()),
        Err(error) => complain(format!("CMake Error: rmake cannot reserve its stack: {error}\n")),
    }
    ExitCode::FAILURE
}

/// Turns a write past `ulimit -f` from a silent death into an error. Unlike ignoring the signal, it is not inherited.
fn survive_file_size_limit() {
    extern "C" fn carry_on(_: libc::c_int) {}
    // SAFETY: the handler does nothing.
    unsafe { libc::signal(libc::SIGXFSZ, carry_on as extern "C" fn(libc::c_int) as libc::sighandler_t) };
}

fn run(is_swept: bool) -> i32 {
    // SAFETY: nothing has opened a file yet, so the descriptors that the environment names are the parent's.
    let jobserver = unsafe { jobserver::Client::from_env_ext(true) }.client.ok();
    let program = std::env::current_exe().unwrap_or_default();
    let _sweeper = is_swept.then(|| {
        let mut command = Command::new(&program);
        command.arg(SWEEP);
        Sweeper::appoint(command)
    });
    let start = Start {
        host: Arc::new(RealHost),
        words: std::env::args_os().map(from_native).collect(),
        settings: Settings {
            program: from_native(program),
            parallelism: engine::Parallelism { jobserver, limit: None },
            ..Settings::default()
        },
    };
    let status = dispatch(&start).unwrap_or_else(|problem| {
        complain(cat!(without_passwords(&problem), "\n"));
        1
    });
    let Some((stream, cause)) = RealHost::lost_output() else { return status };
    let name = if stream == Stream::Output { "output" } else { "error" };
    complain(error(format!("Cannot write the standard {name}: {cause}\n")));
    status.max(1)
}

fn dispatch(start: &Start) -> Outcome {
    let arguments = start.words.get(1..).unwrap_or_default();
    let chosen = arguments
        .split_first()
        .and_then(|(first, rest)| Some((MODES.iter().find(|mode| first == mode.description.names)?, rest)));
    let mut own = arguments.iter().take_while(|word| !matches!(word.keyword(), "--" | "-E" | "-P"));
    if let Some(word) = own.find(|word| is_pasted(word)) {
        return Err(error(cat!("Invalid argument \"", word, "\"", text::odd_space_note(word))));
    }
    match chosen {
        Some((mode, rest)) => (mode.run)(Words::new(rest), start),
        None => configure::run(start),
    }
}

/// Whether a no-break space stands where a space was meant: after an option's name, or before the next option.
fn is_pasted(word: &[u8]) -> bool {
    let name = word.split(|byte| b"=/".contains(byte)).next().unwrap_or_default();
    word.starts_with(b"-") && name.contains_str("\u{a0}") || word.contains_str("\u{a0}-")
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
