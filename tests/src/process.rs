//! Runs a tool in surroundings that are the same for CMake and rmake.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::{Result, tools};

/// A temporary folder for one case. Both tools work in it in turn, so that absolute paths agree.
pub struct Sandbox {
    root: PathBuf,
    /// A folder of shared libraries that programs need.
    pub libraries: Option<PathBuf>,
    folder: TempDir,
}

impl Sandbox {
    pub fn new() -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("rmake-case-").tempdir()?;
        Ok(Self { root: folder.path().canonicalize()?, libraries: None, folder })
    }

    /// Leaves the files in place, for a look at a failure.
    pub fn keep(&mut self) -> &Path {
        self.folder.disable_cleanup(true);
        &self.root
    }

    /// An empty folder in the sandbox.
    pub fn fresh(&self, name: &str) -> Result<PathBuf> {
        let folder = self.root.join(name);
        if folder.exists() {
            std::fs::remove_dir_all(&folder)?;
        }
        std::fs::create_dir(&folder)?;
        Ok(folder)
    }

    /// A command with a fixed clock and locale, Ninja on its `PATH` and a per-user cache of its own.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Result<Command> {
        let mut command = Command::new(program);
        command.stdin(Stdio::null()).env("PATH", tools::search_path()?).env("XDG_CACHE_HOME", self.root.join("cache"));
        command.envs([("SOURCE_DATE_EPOCH", "1700000000"), ("LC_ALL", "C.UTF-8"), ("TZ", "UTC")]);
        command.envs(self.libraries.iter().map(|folder| ("LD_LIBRARY_PATH", folder)));
        Ok(command)
    }
}

/// The standard output of a command that must succeed.
pub fn succeed(command: &mut Command) -> Result<String> {
    let output = command.output().map_err(|cause| format!("{}: {cause}", command.get_program().display()))?;
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    if !output.status.success() {
        return Err(format!("{command:?} ended with {}\n{stdout}{stderr}", output.status).into());
    }
    Ok(stdout.into_owned())
}

pub fn is_on_path(program: &str) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).any(|folder| folder.join(program).is_file())
}
