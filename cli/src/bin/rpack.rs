//! The program behind `CMAKE_CPACK_COMMAND`, so that the `package` target says why it fails.

use std::process::ExitCode;

fn main() -> ExitCode {
    eprintln!("CPack Error: rmake does not implement packaging. The CPackConfig.cmake that it wrote works with cpack.");
    ExitCode::FAILURE
}
