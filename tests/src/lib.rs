//! The conformance suite: every case in `corpus` gives the same result under rmake as under the real CMake.

mod fetching;
mod file_api;
mod process;
mod project;
mod random;
pub mod tools;
mod transcript;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use libtest_mimic::{Arguments, Completion, Failed, Trial};

use project::Project;
use transcript::{Mode, Script};

type Result<T> = std::result::Result<T, Failed>;

/// Runs the cases that the command line selects against the executable `rmake`.
pub fn run(rmake: &'static str) -> ExitCode {
    let rmake = Path::new(rmake);
    let scripts = scripts().map(|script| Trial::test(case_name(&script.path), move || script.check(rmake)));
    let seeds = checkout().join("../shared/cases/seeds");
    let absent_seeds = (!seeds.is_dir())
        .then(|| Trial::ignorable_test("seeds", || Ok(Completion::ignored_with("../shared/cases/seeds is absent"))));
    let projects = [corpus("projects"), corpus("gpu"), seeds]
        .into_iter()
        .flat_map(entries)
        .map(|folder| Trial::ignorable_test(case_name(&folder), move || Project::load(&folder)?.check(rmake)));
    let fetching = fetching::CASES.map(|(name, case)| {
        Trial::ignorable_test(format!("fetching::{name}"), move || match process::is_on_path("git") {
            true => case(&fetching::Bench::new(rmake)?).map(|()| Completion::Completed),
            false => Ok(Completion::ignored_with("git is not installed")),
        })
    });
    let random = random::seeds().map(|seed| Trial::test(format!("random::{seed}"), move || random::check(rmake, seed)));
    let trials = scripts.chain(fetching).chain(projects).chain(random).chain(absent_seeds).collect();
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

/// Records the real CMake's answer beside each selected case whose answer is the same on every machine.
pub fn record() -> ExitCode {
    let trials = scripts().map(|script| Trial::ignorable_test(case_name(&script.path), move || script.record()));
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

fn scripts() -> impl Iterator<Item = Script> {
    [("scripts", Mode::Script), ("configure", Mode::Configure)].into_iter().flat_map(|(folder, mode)| {
        let is_case = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "cmake");
        entries(corpus(folder)).into_iter().filter(is_case).map(move |path| Script { path, mode })
    })
}

fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the crate lies inside the workspace")
}

fn corpus(kind: &str) -> PathBuf {
    checkout().join("corpus").join(kind)
}

fn entries(folder: PathBuf) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// `corpus/scripts/loops.cmake` is `scripts::loops`.
fn case_name(path: &Path) -> String {
    let [kind, name] = [path.parent().and_then(Path::file_name), path.file_stem()].map(Option::unwrap_or_default);
    format!("{}::{}", kind.display(), name.display())
}
