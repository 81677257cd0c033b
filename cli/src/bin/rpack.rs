//! The `rpack` program.

#[path = "../handover.rs"]
mod handover;

fn main() -> std::process::ExitCode {
    handover::to_mode("--package")
}
