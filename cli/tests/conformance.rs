//! Runs the conformance suite against the executable of this package.

fn main() -> std::process::ExitCode {
    conformance::run(env!("CARGO_BIN_EXE_rmake"))
}
