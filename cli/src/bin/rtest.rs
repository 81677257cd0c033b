//! The `rtest` program. It hands over to the `rmake` beside it, so that the code is installed once.

use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

fn main() -> ExitCode {
    let program = std::env::current_exe().unwrap_or_default().with_file_name("rmake");
    let error = Command::new(&program).arg("--test").args(std::env::args_os().skip(1)).exec();
    eprintln!("rtest cannot run {}: {error}", program.display());
    ExitCode::FAILURE
}
