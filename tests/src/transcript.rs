//! Cases of one file, compared by exit status and output.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use libtest_mimic::Completion;
use pretty_assertions::StrComparison;
use regex::bytes::Regex;

use crate::process::Sandbox;
use crate::{Result, tools};

/// A case that holds this line is always compared with a live run of CMake.
const MACHINE_DEPENDENT: &str = "# The answer depends on the machine.";

static DURATION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"done \([0-9]+\.[0-9]s\)").expect("the pattern is valid"));

#[derive(Clone, Copy)]
pub enum Mode {
    /// Run with `-P`.
    Script,
    /// Configured as the `CMakeLists.txt` of a project.
    Configure,
}

pub struct Script {
    pub path: PathBuf,
    pub mode: Mode,
}

impl Script {
    pub fn check(&self, rmake: &Path) -> Result<()> {
        let sandbox = Sandbox::new()?;
        let expected = match fs::read_to_string(self.answer_path()) {
            Ok(recorded) => recorded,
            Err(_) => self.transcript(&tools::cmake()?, &sandbox)?,
        };
        let actual = self.transcript(rmake, &sandbox)?;
        if expected != actual {
            return Err(format!("CMake is left, rmake is right\n{}", StrComparison::new(&expected, &actual)).into());
        }
        Ok(())
    }

    pub fn record(&self) -> Result<Completion> {
        if String::from_utf8_lossy(&fs::read(&self.path)?).contains(MACHINE_DEPENDENT) {
            return Ok(Completion::ignored_with("the answer depends on the machine"));
        }
        let cmake = tools::cmake()?;
        let answer = self.transcript(&cmake, &Sandbox::new()?)?;
        if answer != self.transcript(&cmake, &Sandbox::new()?)? {
            return Err("CMake's answer changes from one run to the next".into());
        }
        if answer.contains(&*crate::checkout().to_string_lossy()) {
            return Err("CMake's answer names its own installation".into());
        }
        fs::write(self.answer_path(), answer)?;
        Ok(Completion::Completed)
    }

    fn answer_path(&self) -> PathBuf {
        self.path.with_extension("answer")
    }

    fn transcript(&self, tool: &Path, sandbox: &Sandbox) -> Result<String> {
        let folder = sandbox.fresh("case")?;
        let mut command = sandbox.command(tool)?;
        let name = match self.mode {
            Mode::Script => {
                let name = self.path.file_name().unwrap_or_default();
                command.arg("-P").arg(name);
                name
            }
            Mode::Configure => {
                command.args(["-G", "Ninja", "-S", ".", "-B", "build"]);
                "CMakeLists.txt".as_ref()
            }
        };
        fs::copy(&self.path, folder.join(name))?;
        let output = command.current_dir(&folder).output()?;
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| {
            let text = readable(&DURATION.replace_all(&bytes, b"done"));
            text.replace(&*folder.to_string_lossy(), "<case>")
        });
        Ok(format!("{}\n--- stdout\n{stdout}--- stderr\n{stderr}", output.status))
    }
}

/// Text as it is, and any other byte or a carriage return as an escape.
fn readable(bytes: &[u8]) -> String {
    let chunks = bytes.utf8_chunks();
    chunks.map(|chunk| format!("{}{}", chunk.valid().replace('\r', "\\r"), chunk.invalid().escape_ascii())).collect()
}
