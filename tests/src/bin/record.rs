//! Records the real CMake's answers in `corpus`.

fn main() -> std::process::ExitCode {
    conformance::record()
}
