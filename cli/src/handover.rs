//! `rtest` and `rpack` hand over to the `rmake` beside them, so that the code is installed once.

use std::io::Write;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

pub fn to_mode(mode: &str) -> ExitCode {
    let program = std::env::current_exe().unwrap_or_default().with_file_name("rmake");
    let error = Command::new(&program).arg(mode).args(std::env::args_os().skip(1)).exec();
    writeln!(std::io::stderr(), "Cannot run {}: {error}", program.display()).ok();
    ExitCode::FAILURE
}
