//! A temporary folder in which programs run.

// Each test program uses a part of this.
#![allow(dead_code)]

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use tempfile::TempDir;

pub const RMAKE: &str = env!("CARGO_BIN_EXE_rmake");
pub const RTEST: &str = env!("CARGO_BIN_EXE_rtest");
pub const RPACK: &str = env!("CARGO_BIN_EXE_rpack");

pub struct Folder {
    root: TempDir,
    environment: Vec<(&'static str, OsString)>,
}

pub fn is_installed(program: &str) -> bool {
    std::env::split_paths(&std::env::var_os("PATH").unwrap()).any(|folder| folder.join(program).exists())
}

fn finish(command: &mut Command) -> (i32, String) {
    let output = command.output().unwrap();
    (output.status.code().unwrap(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
}

impl Folder {
    pub fn new() -> Folder {
        let root = TempDir::new().unwrap();
        let search = conformance::tools::search_path().unwrap();
        Folder { environment: vec![("XDG_CACHE_HOME", root.path().join("cache").into()), ("PATH", search)], root }
    }

    /// A folder with a project at its top.
    pub fn with_project(languages: &str, body: &str) -> Folder {
        let folder = Folder::new();
        folder.write(
            "CMakeLists.txt",
            &format!("cmake_minimum_required(VERSION 3.31)\nproject(p VERSION 1.2 LANGUAGES {languages})\n{body}\n"),
        );
        folder
    }

    pub fn set(&mut self, name: &'static str, value: impl Into<OsString>) {
        self.environment.push((name, value.into()));
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    pub fn write(&self, name: &str, text: &(impl AsRef<[u8]> + ?Sized)) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.root.path()).envs(self.environment.clone()).stdin(Stdio::null());
        command
    }

    /// The exit status, and all the output. The arguments are separated by spaces.
    pub fn run(&self, program: &str, arguments: &str) -> (i32, String) {
        finish(self.command(program).args(arguments.split_whitespace()))
    }

    /// The same for a line of the shell, in which `$RMAKE`, `$RTEST` and `$RPACK` are the programs.
    pub fn shell(&self, line: &str) -> (i32, String) {
        finish(self.command("sh").args(["-c", line]).envs([("RMAKE", RMAKE), ("RTEST", RTEST), ("RPACK", RPACK)]))
    }

    pub fn run_with(&self, program: &str, arguments: &[&str]) -> (i32, String) {
        finish(self.command(program).args(arguments))
    }

    #[track_caller]
    pub fn succeed(&self, program: &str, arguments: &str) -> String {
        let (status, output) = self.run(program, arguments);
        assert_eq!(status, 0, "{program} {arguments}\n{output}");
        output
    }

    /// Expects a failure whose output has this text.
    #[track_caller]
    pub fn fail(&self, program: &str, arguments: &str, expected: &str) -> String {
        let (status, output) = self.run(program, arguments);
        assert!(status != 0 && output.contains(expected), "{program} {arguments}: {status}\n{output}");
        output
    }
}
