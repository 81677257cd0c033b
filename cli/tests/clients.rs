//! The tools that call CMake, with rmake's shims first on the path.
//!
//! Clients from PyPI and crates.io are installed on first use. One that comes from the system is skipped when absent.

mod common;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use common::{Folder, RMAKE, is_installed};

const LIBRARY: &str = "cmake_minimum_required(VERSION 3.20)\nproject(answer C)\nadd_library(answer answer.c)\n\
    target_compile_definitions(answer PUBLIC ANSWER=42)\ninstall(TARGETS answer EXPORT answer DESTINATION lib)\n\
    install(EXPORT answer FILE answer-config.cmake NAMESPACE answer:: DESTINATION lib/cmake/answer)\n\
    enable_testing()\nadd_test(NAME runs COMMAND ${CMAKE_COMMAND} -E touch tested)\n";
const USER: &str = "int answer(void);\nint main(void) { return answer() != ANSWER; }\n";

/// The programs of a Python environment that has the clients from PyPI.
static PYTHON_TOOLS: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("clients");
    let run = |command: &mut Command| assert!(command.status().unwrap().success(), "{command:?}");
    if !folder.join("installed").exists() {
        run(Command::new("python3").args(["-m", "venv", "--clear"]).arg(&folder));
        let packages = ["scikit-build-core", "meson", "conan", "ninja"];
        run(Command::new(folder.join("bin/pip")).args(["install", "--quiet"]).args(packages));
        std::fs::write(folder.join("installed"), "").unwrap();
    }
    folder.join("bin")
});

/// A folder whose commands find the shims first, and then the programs of `tools`.
fn shimmed(tools: Option<&Path>) -> Folder {
    let mut folder = Folder::new();
    folder.succeed(RMAKE, "--install-shims shims");
    let inherited = std::env::var_os("PATH").unwrap();
    let search =
        [folder.path("shims")].into_iter().chain(tools.map(Path::to_owned)).chain(std::env::split_paths(&inherited));
    folder.set("PATH", std::env::join_paths(search).unwrap());
    folder
}

fn add_library(folder: &Folder, place: &str) {
    folder.write(&format!("{place}/CMakeLists.txt"), LIBRARY);
    folder.write(&format!("{place}/answer.c"), "int answer(void) { return ANSWER; }\n");
}

#[track_caller]
fn assert_made_by_rmake(folder: &Folder, build: &str) {
    assert!(folder.read(&format!("{build}/CMakeCache.txt")).contains(&format!("CMAKE_COMMAND:INTERNAL={RMAKE}")));
}

#[test]
fn pip_builds_a_wheel_with_scikit_build_core() {
    let folder = shimmed(Some(&PYTHON_TOOLS));
    add_library(&folder, "package");
    folder.write(
        "package/pyproject.toml",
        "[build-system]\nrequires = ['scikit-build-core']\nbuild-backend = 'scikit_build_core.build'\n\
         [project]\nname = 'answer'\nversion = '1'\n[tool.scikit-build]\nbuild-dir = 'build'\nwheel.install-dir = 'answer'\n",
    );
    folder.succeed("pip", "wheel --no-build-isolation --no-index -w wheels ./package");
    folder.succeed("pip", "install --no-index --find-links wheels --target site answer");
    assert!(folder.path("site/answer/lib/libanswer.a").exists());
    assert_made_by_rmake(&folder, "package/build");
}

#[test]
fn meson_finds_a_package_and_builds_a_subproject() {
    let folder = shimmed(Some(&PYTHON_TOOLS));
    add_library(&folder, "user/subprojects/answer");
    folder.succeed("cmake", "-S user/subprojects/answer -B library");
    folder.succeed("cmake", "--build library");
    folder.succeed("cmake", "--install library --prefix prefix");
    folder.write("user/main.c", USER);
    folder.write(
        "user/meson.build",
        "project('user', 'c')\nfound = dependency('answer', method: 'cmake', modules: ['answer::answer'])\n\
         built = import('cmake').subproject('answer').dependency('answer')\n\
         test('found', executable('found', 'main.c', dependencies: found))\n\
         test('built', executable('built', 'main.c', dependencies: built))\n",
    );
    folder.succeed("meson", &format!("setup build user --cmake-prefix-path {}", folder.path("prefix").display()));
    folder.succeed("meson", "test -C build");
    assert_made_by_rmake(&folder, "build/subprojects/answer/__CMake_build");
}

#[test]
fn conan_creates_its_library_template() {
    let mut folder = shimmed(Some(&PYTHON_TOOLS));
    folder.set("CONAN_HOME", folder.path("conan"));
    folder.succeed("conan", "profile detect");
    folder.succeed("conan", "new cmake_lib -d name=hello -d version=1.0 -o hello");
    let output = folder.succeed("conan", "create hello --no-remote");
    assert!(output.contains("hello/1.0: Hello World Release!"), "{output}");
}

#[test]
fn cargo_builds_a_library_with_the_cmake_crate() {
    let mut folder = shimmed(None);
    add_library(&folder, "answer");
    folder.set("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cmake-crate"));
    folder.write("Cargo.toml", "[package]\nname = 'user'\nedition = '2021'\n[build-dependencies]\ncmake = '0.1'\n");
    folder.write(
        "build.rs",
        r#"fn main() {
            let prefix = cmake::Config::new("answer").build();
            println!("cargo::rustc-link-search={}/lib\ncargo::rustc-link-lib=answer", prefix.display());
        }"#,
    );
    folder.write(
        "src/main.rs",
        r#"extern "C" { fn answer() -> i32; } fn main() { print!("<{}>", unsafe { answer() }) }"#,
    );
    assert!(folder.succeed(env!("CARGO"), "run --quiet").contains("<42>"));
}

#[test]
fn debhelper_configures_builds_tests_and_installs() {
    if !is_installed("dh_auto_configure") {
        return;
    }
    let folder = shimmed(None);
    add_library(&folder, ".");
    folder.write(
        "debian/control",
        "Source: answer\nBuild-Depends: debhelper-compat (= 13)\nMaintainer: A <a@example.org>\n\n\
         Package: answer\nArchitecture: any\nDescription: x\n",
    );
    folder.write(
        "debian/changelog",
        "answer (1) unstable; urgency=low\n\n  * x\n\n -- A <a@example.org>  Thu, 01 Jan 2026 00:00:00 +0000\n",
    );
    for step in ["configure", "build", "test", "install"] {
        folder.succeed(&format!("dh_auto_{step}"), "--builddirectory=build");
    }
    assert!(folder.path("build/tested").exists() && folder.path("debian/answer/usr/lib/libanswer.a").exists());
    assert_made_by_rmake(&folder, "build");
}
