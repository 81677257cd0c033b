//! Configures a project with CMake and with rmake, and compares the two builds.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::cache::Cache;
use crate::{Difference, Error, Readers, Snapshot, differences};

pub struct Verification {
    pub cmake: PathBuf,
    pub rmake: PathBuf,
    /// What both get, such as `-S` and `-D`.
    pub arguments: Vec<OsString>,
}

pub struct Verdict {
    /// CMake's time, and rmake's.
    pub times: [Duration; 2],
    pub differences: Vec<Difference>,
}

/// The version of a program, if that is CMake itself and no shim for rmake.
pub fn cmake_version(program: &Path) -> Option<String> {
    let text = String::from_utf8(Command::new(program).arg("--version").output().ok()?.stdout).ok()?;
    let version = text.lines().next()?.split_once(" version ")?.1;
    (!text.contains("\nrmake ")).then(|| version.to_owned())
}

impl Verification {
    /// `announce` is told of the temporary folder.
    pub fn run(&self, announce: impl FnOnce(&Path)) -> Result<Verdict, Error> {
        let scratch = tempfile::tempdir().map_err(|cause| Error::at(&std::env::temp_dir(), cause))?;
        announce(scratch.path());
        // Both use one path, since projects write theirs into files and digests.
        let build = scratch.path().join("build");
        let reference_time = self.configure(&self.cmake, &build)?;
        let ctest = Cache::read(&build)?.value("CMAKE_CTEST_COMMAND").unwrap_or("ctest").into();
        let readers = Readers { cmake: self.cmake.clone(), ctest };
        let reference = Snapshot::of_configured(&build, &readers)?;
        std::fs::rename(&build, scratch.path().join("reference")).map_err(|cause| Error::at(&build, cause))?;
        let own_time = self.configure(&self.rmake, &build)?;
        Ok(Verdict {
            times: [reference_time, own_time],
            differences: differences(&reference, &Snapshot::of_configured(&build, &readers)?),
        })
    }

    fn configure(&self, program: &Path, build: &Path) -> Result<Duration, Error> {
        let (mut command, start) = (Command::new(program), Instant::now());
        command.args(&self.arguments).args(["-GNinja", "-B"]).arg(build).stdin(Stdio::null());
        let output = command.output().map_err(|cause| Error::at(program, cause))?;
        match output.status.success() {
            true => Ok(start.elapsed()),
            false => Err(Error::at(
                program,
                format!("configuring failed:\n{}", String::from_utf8_lossy(&output.stderr).trim_end()),
            )),
        }
    }
}
