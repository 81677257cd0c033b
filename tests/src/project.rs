//! Cases that are projects: configured, built, tested and installed by both tools.

use std::path::{Path, PathBuf};
use std::process::Command;

use compare::Snapshot;
use libtest_mimic::Completion;

use crate::process::{Sandbox, succeed};
use crate::{Result, file_api, tools};

const COMMON_ARGUMENTS: [&str; 4] = [
    "-GNinja",
    "-DCMAKE_BUILD_TYPE=Release",
    "-DCMAKE_POLICY_VERSION_MINIMUM=3.5",
    "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
];

pub struct Project {
    source: PathBuf,
    arguments: Vec<String>,
    /// Debian packages that the suite does not install.
    packages: Vec<String>,
    uses_cuda: bool,
    compares_file_api: bool,
}

impl Project {
    /// Reads the folder's optional `case.json`.
    pub fn load(folder: &Path) -> Result<Self> {
        let settings = std::fs::read_to_string(folder.join("case.json")).unwrap_or_else(|_| "{}".into());
        let uses_cuda = settings.contains("<cuda>");
        let settings: serde_json::Value = serde_json::from_str(&settings)?;
        let words = |key: &str| -> Result<Vec<String>> {
            Ok(settings.get(key).cloned().map(serde_json::from_value).transpose()?.unwrap_or_default())
        };
        let compares_file_api =
            settings["file_api"] != false && folder.parent().is_some_and(|kind| kind.ends_with("projects"));
        let mut arguments = words("args")?;
        if uses_cuda {
            let cuda = tools::cuda()?;
            arguments.iter_mut().for_each(|word| *word = word.replace("<cuda>", &cuda.to_string_lossy()));
        }
        Ok(Self {
            source: folder.canonicalize()?,
            arguments,
            packages: words("packages")?,
            uses_cuda,
            compares_file_api,
        })
    }

    pub fn check(&self, rmake: &Path) -> Result<Completion> {
        if let Some(package) = self.packages.iter().find(|package| !is_installed(package)) {
            return Ok(Completion::ignored_with(format!("the Debian package {package} is not installed")));
        }
        let mut sandbox = Sandbox::new()?;
        // The system's loader does not know a toolkit outside its own folders.
        sandbox.libraries = self.uses_cuda.then(tools::cuda).transpose()?.map(|root| root.join("lib"));
        let mut reference = Tree::configure(self, &tools::cmake()?, &sandbox)?;
        // The toolkit at hand may have dropped an architecture that a case asks for.
        let builds = match reference.exercise() {
            Err(failure) if !self.uses_cuda => return Err(failure),
            outcome => outcome.is_ok(),
        };
        let expected = std::mem::take(&mut reference.snapshot);
        let mut subject = Tree::configure(self, rmake, &sandbox)?;
        let exercised = if builds { subject.exercise() } else { Ok(()) };
        let mut differences = compare::differences(&expected, &subject.snapshot);
        // nvcc's objects differ from run to run.
        differences.retain(|difference| {
            let differs_in_content = difference.expected.is_some() && difference.actual.is_some();
            !(self.uses_cuda && difference.aspect == compare::Aspect::InstalledFile && differs_in_content)
        });
        let mut problems: Vec<String> = differences.iter().map(ToString::to_string).collect();
        problems.extend(file_api::differences(&reference.replies, &subject.replies));
        problems.extend(exercised.err().and_then(|failure| failure.message().map(str::to_owned)));
        if builds && problems.is_empty() && !subject.outcome.is_as_good_as(&reference.outcome) {
            problems.push(format!("CMake: {:?}\nrmake: {:?}", reference.outcome, subject.outcome));
        }
        match (problems.is_empty(), builds) {
            (false, _) => Err(problems.join("\n").into()),
            (true, false) => {
                Ok(Completion::ignored_with("same as configured; CMake cannot build it with this toolkit"))
            }
            (true, true) => Ok(Completion::Completed),
        }
    }
}

fn is_installed(package: &str) -> bool {
    let mut query = Command::new("dpkg-query");
    query.args(["--show", "--showformat=${db:Status-Status}", package]);
    succeed(&mut query).is_ok_and(|status| status.starts_with("installed"))
}

#[derive(Debug, Default)]
struct Outcome {
    tests_pass: bool,
    second_build_is_idle: bool,
}

impl Outcome {
    fn is_as_good_as(&self, reference: &Outcome) -> bool {
        self.tests_pass == reference.tests_pass && self.second_build_is_idle >= reference.second_build_is_idle
    }
}

struct Tree<'a> {
    tool: PathBuf,
    sandbox: &'a Sandbox,
    build: PathBuf,
    snapshot: Snapshot,
    replies: file_api::Replies,
    outcome: Outcome,
}

impl<'a> Tree<'a> {
    fn configure(project: &Project, tool: &Path, sandbox: &'a Sandbox) -> Result<Self> {
        let build = sandbox.fresh("build")?;
        project.compares_file_api.then(|| file_api::ask(&build)).transpose()?;
        let mut command = sandbox.command(tool)?;
        command.arg("-S").arg(&project.source).arg("-B").arg(&build);
        succeed(command.args(COMMON_ARGUMENTS).args(&project.arguments))?;
        let snapshot = Snapshot::of_configured(&build, &tools::readers()?)?;
        let replies = project.compares_file_api.then(|| file_api::read(&build, tool)).transpose()?.unwrap_or_default();
        Ok(Self { tool: tool.to_owned(), sandbox, build, snapshot, replies, outcome: Outcome::default() })
    }

    /// Builds the tree, installs it, runs its tests and builds it again.
    fn exercise(&mut self) -> Result<()> {
        let (readers, stage) = (tools::readers()?, self.sandbox.fresh("stage")?);
        let tool = || self.sandbox.command(&self.tool);
        succeed(tool()?.arg("--build").arg(&self.build))?;
        succeed(tool()?.arg("--install").arg(&self.build).env("DESTDIR", &stage))?;
        self.snapshot.read_tests(&self.build, &readers)?;
        self.snapshot.read_installation(&self.build, &stage, &readers)?;
        self.outcome = Outcome {
            second_build_is_idle: succeed(tool()?.arg("--build").arg(&self.build))?.contains("no work to do"),
            tests_pass: succeed(self.sandbox.command(&readers.ctest)?.current_dir(&self.build)).is_ok(),
        };
        Ok(())
    }
}
