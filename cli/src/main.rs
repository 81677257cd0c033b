//! The `rmake` program.

mod build;
mod configure;
mod reporting;
mod test;
mod words;

use std::process::ExitCode;
use std::sync::Arc;

use engine::{CMAKE_VERSION, Host, RealHost, Settings, Value};
use model::path::from_native;
use words::Words;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const HELP: &str = include_str!("help.txt");

/// An exit status, or why the command line is wrong.
type Outcome = Result<i32, Value>;

fn main() -> ExitCode {
    // The worker ends the process itself, which is quicker than being joined.
    match std::thread::Builder::new().stack_size(engine::STACK_SIZE).spawn(|| std::process::exit(run())) {
        Ok(worker) => drop(worker.join()),
        Err(error) => eprintln!("CMake Error: rmake cannot reserve its stack: {error}"),
    }
    ExitCode::FAILURE
}

fn run() -> i32 {
    let host: Arc<dyn Host> = Arc::new(RealHost);
    let all: Vec<Value> = std::env::args_os().map(from_native).collect();
    // SAFETY: nothing has opened a file yet, so the descriptors that the environment names are the parent's.
    let jobserver = unsafe { jobserver::Client::from_env_ext(true) }.client.ok();
    let (program, parallelism) =
        (std::env::current_exe().map(from_native).unwrap_or_default(), engine::Parallelism { jobserver, limit: None });
    let settings = Settings { program, parallelism, ..Settings::default() };
    let print = |text: &str| {
        host.print(engine::host::Stream::Output, text.as_bytes());
        Ok(0)
    };
    let outcome = match all.get(1).map_or("--help", Value::keyword) {
        "--help" | "-help" | "-h" | "-H" | "-usage" => print(HELP),
        "--version" | "-version" => {
            print(&format!("cmake version {CMAKE_VERSION}\n\nrmake {}\n", env!("CARGO_PKG_VERSION")))
        }
        "--cache-info" => engine::user_cache::describe(&*host).map(|()| 0),
        "--cache-clear" => engine::user_cache::clear(&*host).map(|()| 0),
        "-E" => Ok(engine::tools::run(host.clone(), &all[0], &all[2..])),
        "--build" => build::build(Words::new(&all[2..]), &*host),
        "--test" => test::run(Words::new(&all[2..]), &host, settings),
        "--install" => build::install(Words::new(&all[2..]), &host, settings),
        _ => configure::run(&all, &host, settings),
    };
    outcome.unwrap_or_else(|problem| {
        let text =
            model::cat!("CMake Error: ", problem, "\nCMake Error: Run 'cmake --help' for all supported options.\n");
        host.print(engine::host::Stream::Error, &text);
        1
    })
}
