//! What rmake promises about downloads beyond what CMake does, against a loopback server and local repositories.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::Output;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::Result;
use crate::process::{Sandbox, succeed};

type Case = fn(&Bench) -> Result<()>;

pub const CASES: [(&str, Case); 8] = [
    ("a-hashed-archive-is-downloaded-once-for-each-user", hashed_archive),
    ("a-wrong-hash-leaves-nothing-and-shows-no-password", wrong_hash),
    ("a-patch-runs-once-for-each-download", patch_once),
    ("a-failed-patch-is-tried-again-on-clean-sources", failed_patch),
    ("a-pinned-commit-works-without-its-remote", pinned_commit),
    ("a-branch-is-followed-and-local-changes-stay", followed_branch),
    ("a-download-never-replaces-the-project", own_sources),
    ("an-external-project-downloads-at-build-time", external_project),
];

/// A project, and a server that has one archive with the file `data.txt` in it.
pub struct Bench {
    rmake: PathBuf,
    sandbox: Sandbox,
    top: PathBuf,
    address: String,
    digest: String,
    requests: Arc<AtomicUsize>,
}

impl Bench {
    pub fn new(rmake: &Path) -> Result<Bench> {
        let sandbox = Sandbox::new()?;
        let top = sandbox.fresh("project")?;
        fs::create_dir(top.join("dep"))?;
        fs::write(top.join("dep/data.txt"), "one\n")?;
        succeed(sandbox.command(rmake)?.current_dir(&top).args(["-E", "tar", "czf", "dep.tgz", "dep"]))?;
        let digest =
            succeed(sandbox.command(rmake)?.current_dir(&top).args(["-E", "sha256sum", "dep.tgz"]))?[..64].into();
        let (archive, listener) = (fs::read(top.join("dep.tgz"))?, TcpListener::bind("127.0.0.1:0")?);
        let (address, requests) = (listener.local_addr()?.to_string(), Arc::new(AtomicUsize::new(0)));
        let counter = requests.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                BufReader::new(&stream).lines().map_while(|line| line.ok()).take_while(|line| !line.is_empty()).count();
                counter.fetch_add(1, Ordering::SeqCst);
                let head = format!("HTTP/1.1 200 OK\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", archive.len());
                stream.write_all(&[head.as_bytes(), &archive].concat()).ok();
            }
        });
        Ok(Bench { rmake: rmake.into(), sandbox, top, address, digest, requests })
    }

    fn url(&self) -> String {
        format!("URL http://{}/dep.tgz", self.address)
    }

    fn rmake(&self, arguments: &[&str]) -> Result<Output> {
        Ok(self.sandbox.command(&self.rmake)?.current_dir(&self.top).env("NO_PROXY", "*").args(arguments).output()?)
    }

    fn configure(&self, build: &str, body: &str) -> Result<Output> {
        let head = "cmake_minimum_required(VERSION 3.28)\nproject(P NONE)\n";
        fs::write(self.top.join("CMakeLists.txt"), format!("{head}{body}\n"))?;
        self.rmake(&["-GNinja", "-S.", "-B", build])
    }

    fn attempt(&self, build: &str, details: &str) -> Result<Output> {
        self.configure(
            build,
            &format!("include(FetchContent)\nFetchContent_Declare(dep {details})\nFetchContent_MakeAvailable(dep)"),
        )
    }

    /// Fetches, and gives the content of `data.txt`.
    fn fetch(&self, build: &str, details: &str) -> Result<String> {
        let output = self.attempt(build, details)?;
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        Ok(fs::read_to_string(self.top.join(build).join("_deps/dep-src/data.txt"))?)
    }

    /// Commits `data.txt` to the repository `dep`, and gives the commit's id.
    fn commit(&self, content: &str) -> Result<String> {
        let git = |arguments: &[&str]| {
            let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"];
            succeed(self.sandbox.command("git")?.current_dir(self.top.join("dep")).args(identity).args(arguments))
        };
        fs::write(self.top.join("dep/data.txt"), content)?;
        fs::write(self.top.join("dep/notes.txt"), "")?;
        for arguments in [&["init", "--initial-branch=main"][..], &["add", "."], &["commit", "-m", content]] {
            git(arguments)?;
        }
        Ok(git(&["rev-parse", "HEAD"])?.trim().into())
    }
}

const APPEND: &str = r#"PATCH_COMMAND sh -c "echo patched >> data.txt""#;

fn hashed_archive(bench: &Bench) -> Result<()> {
    let details = format!("{} URL_HASH SHA256={}", bench.url(), bench.digest);
    assert_eq!([bench.fetch("a", &details)?, bench.fetch("b", &details)?], ["one\n", "one\n"]);
    assert_eq!(bench.requests.load(Ordering::SeqCst), 1);
    Ok(())
}

fn wrong_hash(bench: &Bench) -> Result<()> {
    let output = bench
        .attempt("a", &format!("URL http://me:secret@{}/dep.tgz URL_HASH MD5={}", bench.address, "0".repeat(32)))?;
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(!output.status.success() && said.contains("does not match") && !said.contains("secret"), "{said}");
    assert!(!bench.top.join("a/_deps/dep-src").exists());
    Ok(())
}

fn patch_once(bench: &Bench) -> Result<()> {
    let from_git = format!("GIT_REPOSITORY ${{PROJECT_SOURCE_DIR}}/dep GIT_TAG main {APPEND}");
    bench.commit("one\n")?;
    for (build, details) in [("a", format!("{} {APPEND}", bench.url())), ("b", from_git)] {
        assert_eq!([bench.fetch(build, &details)?, bench.fetch(build, &details)?], ["one\npatched\n"; 2]);
    }
    Ok(())
}

fn failed_patch(bench: &Bench) -> Result<()> {
    assert!(!bench.attempt("a", &format!("{} {APPEND} COMMAND false", bench.url()))?.status.success());
    assert_eq!(bench.fetch("a", &format!("{} {APPEND}", bench.url()))?, "one\npatched\n");
    Ok(())
}

fn pinned_commit(bench: &Bench) -> Result<()> {
    let details = format!("GIT_REPOSITORY ${{PROJECT_SOURCE_DIR}}/dep GIT_TAG {} {APPEND}", bench.commit("one\n")?);
    bench.commit("two\n")?;
    assert_eq!(bench.fetch("a", &details)?, "one\npatched\n");
    fs::remove_dir_all(bench.top.join("dep"))?;
    assert_eq!(bench.fetch("b", &details)?, "one\npatched\n");
    Ok(())
}

fn followed_branch(bench: &Bench) -> Result<()> {
    let (details, checkout) =
        ("GIT_REPOSITORY ${PROJECT_SOURCE_DIR}/dep GIT_TAG main", bench.top.join("a/_deps/dep-src"));
    bench.commit("one\n")?;
    bench.fetch("a", details)?;
    fs::write(checkout.join("notes.txt"), "mine")?;
    bench.commit("two\n")?;
    assert_eq!(bench.fetch("a", details)?, "two\n");

    fs::write(checkout.join("data.txt"), "conflicting\n")?;
    bench.commit("three\n")?;
    assert!(!bench.attempt("a", details)?.status.success());
    assert_eq!(
        [fs::read_to_string(checkout.join("data.txt"))?, fs::read_to_string(checkout.join("notes.txt"))?],
        ["conflicting\n", "mine"]
    );
    Ok(())
}

fn own_sources(bench: &Bench) -> Result<()> {
    assert!(!bench.attempt("a", &format!("{} SOURCE_DIR ${{PROJECT_SOURCE_DIR}}", bench.url()))?.status.success());
    assert!(bench.top.join("CMakeLists.txt").exists());
    Ok(())
}

fn external_project(bench: &Bench) -> Result<()> {
    let steps = r#"CONFIGURE_COMMAND "" BUILD_COMMAND cat <SOURCE_DIR>/data.txt LOG_BUILD ON INSTALL_COMMAND """#;
    bench.commit("two\n")?;
    let body = format!(
        "include(ExternalProject)\nExternalProject_Add(web {} {steps})\n\
         ExternalProject_Add(git GIT_REPOSITORY ${{PROJECT_SOURCE_DIR}}/dep GIT_TAG main {steps})",
        bench.url()
    );
    assert!(bench.configure("a", &body)?.status.success());
    assert_eq!(bench.requests.load(Ordering::SeqCst), 0);
    let output = bench.rmake(&["--build", "a"])?;
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    let log = |name: &str| {
        fs::read_to_string(bench.top.join(format!("a/{name}-prefix/src/{name}-stamp/{name}-build-out.log")))
    };
    assert_eq!([log("web")?, log("git")?], ["one\n", "two\n"]);
    Ok(())
}
