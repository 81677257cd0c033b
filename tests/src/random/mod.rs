//! Seeded random projects and edits: a build folder that has seen every edit equals a new one, and CMake's.

mod edits;
mod features;
mod project;

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

use compare::Snapshot;
use walkdir::WalkDir;

use crate::process::{Sandbox, succeed};
use crate::{Result, tools};
use edits::Editor;
use project::Files;

const USUAL_SEEDS: Range<u64> = 0..4;
const STEPS: usize = 5;

/// Logs, and precompiled headers, which GCC does not write alike twice.
const UNSTEADY: [&str; 6] =
    [".ninja_log", ".ninja_deps", "commands.make", "CMakeConfigureLog.yaml", "CMakeCache.txt", ".gch"];

const RECOVERABLE: [&str; 7] =
    [".o", ".a", ".so", "_second.c", "_copy.h", "cmake_install.cmake", "CTestTestfile.cmake"];

/// The seeds that `RMAKE_TEST_SEEDS` names, as in `100..200`, or else a few.
pub fn seeds() -> Range<u64> {
    let Ok(range) = std::env::var("RMAKE_TEST_SEEDS") else { return USUAL_SEEDS };
    let bounds = range.split_once("..").and_then(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?));
    bounds.expect("RMAKE_TEST_SEEDS is a range, such as 100..200")
}

/// An even seed builds with Ninja, and an odd one with make.
pub fn check(rmake: &Path, seed: u64) -> Result<()> {
    let sandbox = Sandbox::new()?;
    let [source, build] = [sandbox.fresh("source")?, sandbox.fresh("build")?];
    let (editor, uses_ninja) = (Editor::new(seed), seed.is_multiple_of(2));
    let mut run = Run { rmake, sandbox, source, build, uses_ninja, editor, written: Files::new(), story: Vec::new() };
    run.all_steps().map_err(|failure| {
        let (place, story) = (run.sandbox.keep(), run.story.join("\n"));
        format!("{story}\n\n{}\nThe files are in {}.", failure.message().unwrap_or_default(), place.display()).into()
    })
}

struct Run<'a> {
    rmake: &'a Path,
    sandbox: Sandbox,
    source: PathBuf,
    build: PathBuf,
    uses_ninja: bool,
    editor: Editor,
    written: Files,
    story: Vec<String>,
}

impl Run<'_> {
    fn all_steps(&mut self) -> Result<()> {
        self.write(self.editor.project.files())?;
        succeed(&mut self.configure(self.rmake)?)?;
        succeed(&mut self.build(self.rmake)?)?;
        for step in 1..=STEPS {
            self.step()?;
            self.compare_with_new_folder()?;
            if self.uses_ninja || step == STEPS {
                self.compare_with_cmake(step == STEPS)?;
            }
        }
        Ok(())
    }

    /// Some edits, perhaps a mistake that is undone, and then a build.
    fn step(&mut self) -> Result<()> {
        let settings = self.editor.project.settings.clone();
        let edits: Vec<_> = (0..self.editor.random.u8(1..6)).map(|_| self.editor.edit()).collect();
        self.story.push(edits.join(", "));
        let files = self.editor.project.files();
        let configures = self.editor.random.bool() || settings != self.editor.project.settings;
        if self.editor.random.u8(..4) == 0 {
            self.make_mistake(files.clone(), configures)?;
        }
        self.write(files)?;
        if self.editor.random.u8(..3) == 0 {
            self.lose_file()?;
        }
        if configures {
            self.story.push("  configure".into());
            succeed(&mut self.configure(self.rmake)?)?;
        }
        succeed(&mut self.build(self.rmake)?)?;
        let second = succeed(&mut self.build(self.rmake)?)?;
        match ["Building", "Linking", "Re-running"].iter().any(|work| second.contains(work)) {
            true => Err(format!("A second build is not idle:\n{second}").into()),
            false => Ok(()),
        }
    }

    fn make_mistake(&mut self, mut files: Files, configures: bool) -> Result<()> {
        let mistake = self.editor.random.choice(features::MISTAKES).unwrap_or(&"");
        let directory = self.editor.any_directory();
        let file = self.editor.project.path(directory) + "CMakeLists.txt";
        self.story.push(format!("  add {mistake} to {file}, and undo that"));
        files.entry(file).or_default().push_str(mistake);
        self.write(files)?;
        if configures {
            self.configure(self.rmake)?.output()?;
        }
        match self.build(self.rmake)?.output()?.status.success() {
            true => Err("The build has not noticed the mistake.".into()),
            false => Ok(()),
        }
    }

    /// Removes a file that the build knows how to make again.
    fn lose_file(&mut self) -> Result<()> {
        let mut names: Vec<_> = contents(&self.build)?.into_keys().map(|name| name.display().to_string()).collect();
        names.retain(|name| RECOVERABLE.iter().any(|end| name.ends_with(end)));
        let name = self.editor.random.choice(names).ok_or("The build folder is empty.")?;
        self.story.push(format!("  remove {name}"));
        Ok(fs::remove_file(self.build.join(name))?)
    }

    /// Touches only the files that differ.
    fn write(&mut self, files: Files) -> Result<()> {
        for name in self.written.keys().filter(|name| !files.contains_key(*name)) {
            let file = self.source.join(name);
            fs::remove_file(&file)?;
            _ = file.ancestors().skip(1).try_for_each(fs::remove_dir);
        }
        for (name, content) in files.iter().filter(|&(name, content)| self.written.get(name) != Some(content)) {
            let file = self.source.join(name);
            file.parent().map(fs::create_dir_all).transpose()?;
            fs::write(file, content)?;
        }
        self.written = files;
        Ok(())
    }

    fn configure(&self, tool: &Path) -> Result<Command> {
        let mut command = self.sandbox.command(tool)?;
        command.arg("-S").arg(&self.source).arg("-B").arg(&self.build);
        // CMake's Makefiles have commands of their own, so Ninja is its build tool in any case.
        command.arg(if self.uses_ninja || tool != self.rmake { "-GNinja" } else { "-GUnix Makefiles" });
        command.args(self.editor.project.settings.iter().map(|(name, value)| format!("-D{name}={value}")));
        Ok(command)
    }

    fn build(&self, tool: &Path) -> Result<Command> {
        let mut command = self.sandbox.command(tool)?;
        command.arg("--build").arg(&self.build).arg("-j2");
        Ok(command)
    }

    fn install(&self, tool: &Path) -> Result<PathBuf> {
        let stage = self.sandbox.fresh("stage")?;
        succeed(self.sandbox.command(tool)?.arg("--install").arg(&self.build).env("DESTDIR", &stage))?;
        Ok(stage)
    }

    /// Runs `read` on a new folder in the place of the build folder, so that all paths agree.
    fn in_new_folder<T>(&self, tool: &Path, read: impl FnOnce() -> Result<T>) -> Result<T> {
        let kept = self.sandbox.fresh("kept")?;
        fs::rename(&self.build, &kept)?;
        succeed(&mut self.configure(tool)?)?;
        let result = read()?;
        fs::rename(&self.build, self.sandbox.fresh("new")?)?;
        fs::rename(kept, &self.build)?;
        Ok(result)
    }

    fn compare_with_new_folder(&self) -> Result<()> {
        let read = || -> Result<_> { Ok((contents(&self.build)?, contents(&self.install(self.rmake)?)?)) };
        let (built, installed) = read()?;
        let (built_anew, installed_anew) = self.in_new_folder(self.rmake, || {
            succeed(&mut self.build(self.rmake)?)?;
            read()
        })?;
        // As with CMake, what an earlier build has made may stay.
        let stale = built_anew.iter().filter(|&(name, content)| built.get(name) != Some(content));
        let wrong = installed
            .iter()
            .chain(&installed_anew)
            .filter(|(name, _)| installed.get(*name) != installed_anew.get(*name));
        let names: Vec<_> = stale.chain(wrong).map(|(name, _)| name.display().to_string()).collect();
        if names.is_empty() { Ok(()) } else { Err(format!("A new folder differs in:\n{}", names.join("\n")).into()) }
    }

    fn compare_with_cmake(&self, installs: bool) -> Result<()> {
        let (cmake, readers) = (tools::cmake()?, tools::readers()?);
        let read = |tool: &Path| -> Result<Snapshot> {
            let mut snapshot = Snapshot::default();
            if self.uses_ninja {
                snapshot = Snapshot::of_configured(&self.build, &readers)?;
            }
            if installs {
                succeed(&mut self.build(tool)?)?;
                snapshot.read_tests(&self.build, &readers)?;
                snapshot.read_installation(&self.build, &self.install(tool)?, &readers)?;
            }
            Ok(snapshot)
        };
        let mut differences = compare::differences(&self.in_new_folder(&cmake, || read(&cmake))?, &read(self.rmake)?);
        // A test shows its command only once its program is built.
        differences.retain(|difference| installs || difference.aspect != compare::Aspect::Test);
        let problems: Vec<_> = differences.iter().map(ToString::to_string).collect();
        if problems.is_empty() { Ok(()) } else { Err(format!("CMake differs:\n{}", problems.join("\n")).into()) }
    }
}

/// The bytes of each file, and the destination of each link.
fn contents(top: &Path) -> Result<BTreeMap<PathBuf, Vec<u8>>> {
    let mut files = BTreeMap::new();
    for entry in WalkDir::new(top) {
        let entry = entry?;
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy());
        if !entry.file_type().is_dir() && !UNSTEADY.iter().any(|end| name.ends_with(end)) {
            let link = path.read_link().map(|destination| destination.into_os_string().into_encoded_bytes());
            files.insert(path.strip_prefix(top)?.to_owned(), link.or_else(|_| fs::read(path))?);
        }
    }
    Ok(files)
}
