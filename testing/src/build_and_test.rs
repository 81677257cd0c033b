//! `--build-and-test`: configures a project, builds it and runs a command.

use std::time::Duration;

use builtins::script::environment::Environment;
use builtins::script::process::ending;
use interpreter::Host;
use interpreter::host::{Process, Redirect, Stream};
use model::{Value, cat, list, path};

use crate::catalog::Test;
use crate::launch;

#[derive(Clone, Debug, Default)]
pub struct BuildAndTest {
    /// The `rmake` program.
    pub program: Value,
    pub source_dir: Value,
    pub binary_dir: Value,
    pub configuration: Option<Value>,
    /// Arguments for configuring.
    pub options: Vec<Value>,
    pub skips_configuring: bool,
    pub configures_twice: bool,
    pub skips_cleaning: bool,
    pub targets: Vec<Value>,
    pub command: Vec<Value>,
    /// Where the command's program is also looked for.
    pub program_dir: Option<Value>,
    pub run_dir: Option<Value>,
    /// For all the steps together.
    pub timeout: Option<Duration>,
}

impl BuildAndTest {
    /// Returns the exit status.
    pub fn run(&self, host: &dyn Host) -> i32 {
        self.steps(host)
            .map_or_else(|(status, problem)| (host.print(Stream::Output, &cat!(problem, "\n")), status).1, |()| 0)
    }

    fn steps(&self, host: &dyn Host) -> Result<(), (i32, Value)> {
        let (here, start) = (host.current_directory(), host.now());
        let (binary_dir, environment): (_, Environment) =
            (path::absolute(&self.binary_dir, &here), host.environment().into_iter().collect());
        let say = |text: &[u8]| host.print(Stream::Output, text);
        let run = |words: Vec<Value>, directory: &Value, failure: &str| {
            let timeout =
                self.timeout.map(|limit| limit.saturating_sub(host.now().duration_since(start).unwrap_or_default()));
            let (directory, error) = (Some(directory.clone()), Redirect::WithOutput);
            let finished = host.run(&Process { directory, error, timeout, ..Process::attached(words, &environment) });
            match finished.map_err(|error| error.to_string().into()).and_then(|finished| ending(finished.exits[0])) {
                Ok(0) => Ok(()),
                Ok(code) => Err((code, cat!(failure, ": ", code))),
                Err(why) => Err((1, cat!(failure, ": ", why))),
            }
        };
        say(&cat!("Internal cmake changing into directory: ", binary_dir, "\n"));
        host.create_directories(&binary_dir)
            .map_err(|error| (1, cat!("Cannot create ", binary_dir, ": ", error.to_string())))?;
        let mut configure = vec![self.program.clone(), path::absolute(&self.source_dir, &here)];
        configure.extend(
            self.configuration.iter().map(|name| cat!("-DCMAKE_BUILD_TYPE:STRING=", name)).chain(self.options.clone()),
        );
        for _ in 0..if self.skips_configuring { 0 } else { 1 + usize::from(self.configures_twice) } {
            say(b"======== CMake output     ======\n");
            run(configure.clone(), &binary_dir, "Error: cmake execution failed")?;
            say(b"======== End CMake output ======\n");
        }
        let mut build = vec![self.program.clone(), "--build".into(), ".".into()];
        build.extend((!self.skips_cleaning).then(|| "--clean-first".into()));
        build.extend(self.configuration.iter().map(|name| cat!("--config=", name)));
        build.extend(self.targets.iter().map(|name| cat!("--target=", name)));
        run(build, &binary_dir, "Build failed")?;
        let Some((name, arguments)) = self.command.split_first() else { return Ok(()) };
        let configuration = self.configuration.clone().unwrap_or_default();
        let folders = [binary_dir.clone()]
            .into_iter()
            .chain(self.program_dir.iter().map(|folder| path::absolute(folder, &binary_dir)));
        let mut places = folders.map(|directory| Test { command: self.command.clone(), directory, ..Test::default() });
        let program = places.find_map(|test| launch::find_program(host, &test, &configuration, &environment).ok());
        let command = [
            &[program
                .ok_or_else(|| (1, cat!("Could not find path to executable, perhaps it was not built: ", name)))?],
            arguments,
        ]
        .concat();
        say(&cat!("\nRunning test command: \"", list::join_with(&command, "\" \""), "\"\n"));
        run(
            command,
            &path::absolute(self.run_dir.as_ref().unwrap_or(Value::empty()), &binary_dir),
            "Test command failed",
        )
    }
}
