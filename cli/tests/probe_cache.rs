//! The per-user probe cache and the look-ahead never change an answer.

mod common;

use std::cell::Cell;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use common::{Folder, RMAKE, is_installed};

/// A project that sets `ANSWER`, with the search folders `first` and `second`, and a cache of its own.
struct Machine {
    root: Folder,
    builds: Cell<usize>,
    environment: Vec<(&'static str, String)>,
}

impl Machine {
    fn new(checks: &str) -> Machine {
        let machine = Machine { root: Folder::new(), builds: Cell::new(0), environment: Vec::new() };
        let script = format!(
            "cmake_minimum_required(VERSION 3.31)\nproject(p C)\n\
             foreach(module IncludeFile SourceCompiles SourceRuns LibraryExists TypeSize)\n\
             include(Check${{module}})\nendforeach()\nget_filename_component(ROOT .. ABSOLUTE)\n\
             set(CMAKE_REQUIRED_INCLUDES ${{ROOT}}/first ${{ROOT}}/second)\n\
             set(CMAKE_REQUIRED_LINK_DIRECTORIES ${{CMAKE_REQUIRED_INCLUDES}})\n\
             {checks}\nmessage(STATUS \"answer <${{ANSWER}}>\")\n"
        );
        machine.write("source/CMakeLists.txt", &script);
        machine.write("second/sub/other.h", "");
        machine
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root.path(name)
    }

    fn write(&self, name: &str, text: &str) {
        self.root.write(name, text);
    }

    fn rmake(&self, arguments: &[&str]) -> String {
        let mut command = self.root.command(RMAKE);
        let output = command.args(arguments).env("LC_ALL", "C").envs(self.environment.clone()).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(output.status.success(), "{text}");
        text
    }

    /// Configures a new build folder. Returns the answer, and whether no step was run for it.
    fn configure(&self) -> (String, bool) {
        // What has only just changed is never cached.
        std::thread::sleep(Duration::from_millis(30));
        let build = format!("-Bbuild{}", self.builds.replace(self.builds.get() + 1));
        let text = self.rmake(&["-Ssource", &build, "-GUnix Makefiles", "--timings"]);
        (text.split("answer <").nth(1).unwrap().split('>').next().unwrap().into(), text.contains(" 0 run in turn"))
    }

    /// The answer is right, and then comes from the cache.
    #[track_caller]
    fn expect(&self, answer: &str) {
        assert_eq!(self.configure().0, answer);
        // Anything installed on this machine in between rightly costs a run.
        let is_cached = |(again, is_cached): (String, bool)| {
            assert_eq!(again, answer);
            is_cached
        };
        assert!((0..3).any(|_| is_cached(self.configure())), "the answer is not cached");
    }

    fn library(&self, name: &str, function: &str) {
        self.write("library.c", &format!("int {function}(void) {{ return 0; }}\n"));
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        let mut compiler = Command::new("cc");
        compiler.args(["-shared", "-fPIC", "library.c", "-o", "library.so"]).current_dir(self.root.path(""));
        assert!(compiler.status().unwrap().success());
        // Writing in place leaves the folder's time as it was.
        fs::write(self.path(name), fs::read(self.path("library.so")).unwrap()).unwrap();
    }
}

fn installed(program: &str) -> PathBuf {
    let search = std::env::var_os("PATH").unwrap();
    let files = std::env::split_paths(&search).filter_map(|folder| folder.join(program).canonicalize().ok());
    files.into_iter().find(|file| !file.ends_with("ccache")).unwrap()
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

#[test]
fn a_header_is_added_edited_shadowed_and_removed() {
    let machine = Machine::new("set(CMAKE_EXTRA_INCLUDE_FILES sub/x.h)\ncheck_type_size(x ANSWER BUILTIN_TYPES_ONLY)");
    machine.expect("");
    machine.write("second/sub/x.h", "typedef char x[2];");
    machine.expect("2");
    machine.write("second/sub/x.h", "typedef char x[3];");
    machine.expect("3");
    machine.write("first/sub/x.h", "typedef char x[4];");
    machine.expect("4");
    fs::remove_file(machine.path("first/sub/x.h")).unwrap();
    machine.expect("3");
    fs::remove_file(machine.path("second/sub/x.h")).unwrap();
    machine.expect("");
}

#[test]
fn a_header_that_is_only_asked_about_appears() {
    let machine =
        Machine::new("try_compile(ANSWER SOURCES ${ROOT}/source/a.c CMAKE_FLAGS -DINCLUDE_DIRECTORIES=${ROOT}/second)");
    let code = "#if __has_include(<sub/x.h>) != __has_include(\"beside.h\")\n#error\n#endif\nint main() {}\n";
    machine.write("source/a.c", code);
    machine.expect("TRUE");
    machine.write("second/sub/x.h", "");
    machine.expect("FALSE");
    machine.write("source/beside.h", "");
    machine.expect("TRUE");
}

#[test]
fn a_header_that_led_to_a_missing_one_is_mended() {
    let machine = Machine::new("check_include_file(x.h ANSWER)");
    machine.write("second/x.h", "#include <absent.h>\n");
    machine.expect("");
    machine.write("second/x.h", "\n");
    machine.expect("1");
}

#[test]
fn a_library_is_added_edited_shadowed_and_removed() {
    let machine = Machine::new("check_library_exists(thing wanted \"\" ANSWER)");
    machine.expect("");
    machine.library("second/libthing.so", "other");
    machine.expect("");
    machine.library("second/libthing.so", "wanted");
    machine.expect("1");
    machine.library("first/libthing.so", "other");
    machine.expect("");
    fs::remove_file(machine.path("first/libthing.so")).unwrap();
    machine.expect("1");
    fs::remove_file(machine.path("second/libthing.so")).unwrap();
    machine.expect("");
}

#[test]
fn what_a_library_needs_appears_on_its_run_path() {
    let machine = Machine::new("check_library_exists(outer outer \"\" ANSWER)");
    machine.library("built/libinner.so", "inner");
    machine.write("outer.c", "int inner(void);\nint outer(void) { return inner(); }\n");
    let mut compiler = Command::new("cc");
    compiler.args(["-shared", "-fPIC", "outer.c", "-o", "second/libouter.so", "-Lbuilt", "-linner"]);
    compiler.arg(format!("-Wl,-rpath,{}", machine.path("private").display())).current_dir(machine.path(""));
    assert!(compiler.status().unwrap().success());
    assert_eq!([machine.configure().0, machine.configure().0], ["", ""]);
    machine.library("private/libinner.so", "inner");
    machine.expect("1");
    fs::remove_file(machine.path("private/libinner.so")).unwrap();
    assert_eq!(machine.configure().0, "");
}

#[test]
fn the_search_path_in_the_environment_changes() {
    let mut machine = Machine::new("check_include_file(x.h ANSWER)");
    machine.expect("");
    machine.environment = vec![("CPATH", machine.path("extra").display().to_string())];
    machine.expect("");
    machine.write("extra/x.h", "");
    machine.expect("1");
    machine.environment.clear();
    machine.expect("");
}

#[test]
fn a_library_appears_on_the_search_path_in_the_environment() {
    for compiler in ["cc", "clang"].into_iter().filter(|compiler| *compiler == "cc" || is_installed(compiler)) {
        let mut machine = Machine::new("check_library_exists(x wanted \"\" ANSWER)");
        machine.write("extra/unrelated", "");
        let folder = machine.path("extra").display().to_string();
        machine.environment = vec![("CC", compiler.into()), ("LIBRARY_PATH", folder)];
        machine.expect("");
        machine.library("extra/libx.so", "wanted");
        machine.expect("1");
    }
}

#[test]
fn the_compiler_is_replaced_under_its_name() {
    let mut machine = Machine::new("check_source_compiles(C \"int new; int main() {}\" ANSWER)");
    let (compiler, prefix) = (machine.path("gcc/bin/gcc"), installed("gcc").ancestors().nth(2).unwrap().to_owned());
    fs::create_dir_all(compiler.parent().unwrap()).unwrap();
    ["lib", "libexec"].iter().for_each(|name| symlink(prefix.join(name), machine.path("gcc").join(name)).unwrap());
    machine.environment = vec![("CC", compiler.display().to_string())];
    fs::copy(installed("gcc"), &compiler).unwrap();
    machine.expect("1");
    fs::copy(installed("g++"), &compiler).unwrap();
    machine.expect("");
}

#[test]
fn a_wrapper_script_is_always_run() {
    let mut machine = Machine::new("check_source_compiles(C \"int main() { return GIVEN; }\" ANSWER)");
    machine.write("bin/gcc", &format!("#!/bin/sh\nexec cc $(cat {}) \"$@\"\n", machine.path("flags").display()));
    fs::set_permissions(machine.path("bin/gcc"), fs::Permissions::from_mode(0o755)).unwrap();
    machine.environment = vec![("CC", machine.path("bin/gcc").display().to_string())];
    for (flags, answer) in [("", ""), ("-DGIVEN=0", "1")] {
        machine.write("flags", flags);
        assert_eq!(machine.configure(), (answer.into(), false));
    }
}

#[test]
fn a_program_from_the_cache_is_run_again() {
    let machine = Machine::new(
        "check_source_runs(C \"#include <unistd.h>\nint main() { return access(\\\"${ROOT}/mark\\\", 0); }\" ANSWER)",
    );
    machine.expect("");
    machine.write("mark", "");
    assert_eq!(machine.configure().0, "1");
}

#[test]
fn a_program_that_knows_its_build_folder_is_built_in_each() {
    let machine = Machine::new(
        "try_run(status built SOURCE_FROM_CONTENT a.c \"int puts(const char *); int main() { puts(WHERE); }\"\n\
         COMPILE_DEFINITIONS \"-DWHERE=\\\"${CMAKE_BINARY_DIR}\\\"\" RUN_OUTPUT_VARIABLE printed)\n\
         string(REGEX MATCH \"build[0-9]\" ANSWER ${printed})",
    );
    assert_eq!([machine.configure().0, machine.configure().0], ["build0", "build1"]);
}

#[test]
fn what_the_project_writes_between_checks_is_seen() {
    let mut machine = Machine::new(
        "set(CMAKE_REQUIRED_INCLUDES ${ROOT}/second ${CMAKE_BINARY_DIR}/made)\n\
         foreach(folder ${CMAKE_REQUIRED_INCLUDES})\nforeach(step before written touched removed)\n\
         if(step STREQUAL written)\nfile(WRITE ${folder}/x.h \"#error\")\n\
         elseif(step STREQUAL touched)\nexecute_process(COMMAND truncate -s0 ${folder}/x.h)\n\
         else()\nfile(REMOVE ${folder}/x.h)\nendif()\n\
         unset(FOUND CACHE)\ncheck_include_file(x.h FOUND)\nstring(APPEND ANSWER \"${FOUND},\")\n\
         endforeach()\nendforeach()",
    );
    machine.environment = vec![("CMAKE_BUILD_PARALLEL_LEVEL", "4".into())];
    (0..2).for_each(|_| assert_eq!(machine.configure().0, ",,1,,,,1,,"));
}

#[test]
fn looking_ahead_changes_no_answer_and_has_no_effect() {
    let mut machine = Machine::new(
        "foreach(size RANGE 1 6)\ncheck_source_compiles(C \"char a[${size} % 2 - 1]; int main() {}\" ODD${size})\n\
         string(APPEND SEEN \"${ODD${size}},\")\nendforeach()\n\
         check_source_compiles(C broken NEVER)\nif(NEVER)\nfile(WRITE ${ROOT}/written x)\n\
         execute_process(COMMAND touch ${ROOT}/touched)\n\
         try_compile(made SOURCE_FROM_CONTENT a.c \"int main() {}\" LINK_OPTIONS -Wl,-Map=${ROOT}/map)\n\
         while(1)\nendwhile()\nendif()\nset(ANSWER ${SEEN})",
    );
    fs::create_dir(machine.path("temporary")).unwrap();
    for level in ["1", "4"] {
        let temporary = machine.path("temporary").display().to_string();
        machine.environment =
            vec![("CMAKE_BUILD_PARALLEL_LEVEL", level.into()), ("RMAKE_NO_CACHE", "1".into()), ("TMPDIR", temporary)];
        assert_eq!(machine.configure(), ("1,,1,,1,,".into(), false));
    }
    assert!(["written", "touched", "map"].iter().all(|name| !machine.path(name).exists()));
    assert_eq!(fs::read_dir(machine.path("temporary")).unwrap().count(), 0);
    assert!(machine.rmake(&["--cache-info"]).contains("probes: 0 files"));
}

#[test]
fn a_damaged_unwritable_or_cleared_cache_only_costs_time() {
    let machine = Machine::new("check_type_size(short ANSWER BUILTIN_TYPES_ONLY)");
    machine.expect("2");
    let probes = machine.path("cache/rmake/probes-1");
    assert_eq!(fs::metadata(&probes).unwrap().permissions().mode() & 0o777, 0o700);
    for file in files_in(&probes) {
        let mut bytes = fs::read(&file).unwrap();
        bytes[16] ^= 1;
        fs::write(file, bytes).unwrap();
    }
    assert_eq!(machine.configure(), ("2".into(), false));
    assert!(!machine.rmake(&["--cache-info"]).contains("probes: 0 files"));
    machine.rmake(&["--cache-clear"]);
    assert!(!probes.exists());
    fs::write(&probes, "no folder").unwrap();
    assert_eq!(machine.configure(), ("2".into(), false));
}

#[test]
fn configures_share_the_cache_at_the_same_time() {
    let machine = Machine::new("check_type_size(short ANSWER)");
    let start = |build: &str| {
        let mut command = Command::new(RMAKE);
        command.args(["-Ssource", build, "-GUnix Makefiles"]).current_dir(machine.root.path(""));
        command.env("XDG_CACHE_HOME", machine.path("cache")).stdout(std::process::Stdio::piped()).spawn().unwrap()
    };
    for child in ["-Ba", "-Bb", "-Bc"].map(start) {
        assert!(String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap().contains("answer <2>"));
    }
    machine.expect("2");
}

#[test]
fn a_pkg_config_module_is_edited() {
    if !is_installed("pkg-config") {
        return;
    }
    let mut machine = Machine::new("find_package(PkgConfig)\npkg_check_modules(X thing)\nset(ANSWER ${X_VERSION})");
    machine.environment = vec![("PKG_CONFIG_PATH", machine.path("second").display().to_string())];
    machine.expect("");
    for version in ["1", "2"] {
        machine.write("second/thing.pc", &format!("Name: thing\nDescription: x\nVersion: {version}\n"));
        machine.expect(version);
    }
}

#[test]
fn a_jobserver_without_tokens_allows_one_process() {
    let machine = Machine::new(
        "foreach(size RANGE 1 4)\ncheck_type_size(char[${size}] S${size} BUILTIN_TYPES_ONLY)\nendforeach()",
    );
    // With two jobs, one is the recipe that waits and the other is rmake.
    let rules = format!(
        "all: hold configure\nhold:\n\t@while ! test -e done; do sleep 0.05; done\n\
         configure:\n\t+@{RMAKE} -Ssource -Bbuild --timings >log; touch done\n"
    );
    machine.write("Makefile", &rules);
    let mut make = Command::new("make");
    make.arg("-j2")
        .current_dir(machine.root.path(""))
        .env("RMAKE_NO_CACHE", "1")
        .env("XDG_CACHE_HOME", machine.path("cache"));
    assert!(make.env("CMAKE_BUILD_PARALLEL_LEVEL", "4").env_remove("MAKEFLAGS").status().unwrap().success());
    let log = fs::read_to_string(machine.path("log")).unwrap();
    assert!(log.contains(" 0 ahead"), "{log}");
}

#[test]
fn a_full_disk_is_not_taken_for_an_answer() {
    let machine = Machine::new("set(CMAKE_C_FLAGS \"-MD -MF /dev/full\")\ncheck_include_file(stdio.h ANSWER)");
    let mut command = Command::new(RMAKE);
    command
        .args(["-Ssource", "-Bbuild"])
        .current_dir(machine.root.path(""))
        .env("XDG_CACHE_HOME", machine.path("cache"));
    let output = command.env("LC_ALL", "C").output().unwrap();
    assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains("No space left on device"));
    assert!(!fs::read_to_string(machine.path("build/CMakeCache.txt")).unwrap().contains("ANSWER"));
}

#[test]
fn only_the_names_that_a_check_seeks_count_in_the_build_folder() {
    let machine = Machine::new(
        "set(CMAKE_REQUIRED_INCLUDES ${CMAKE_BINARY_DIR} ${ROOT}/second)\ninclude(${ROOT}/written.cmake)\n\
         check_include_file(outer.h ANSWER)",
    );
    machine.write("second/outer.h", "#include <sub/other.h>\n");
    machine.write("written.cmake", "");
    machine.expect("1");
    machine.write("written.cmake", "file(WRITE ${CMAKE_BINARY_DIR}/unrelated.h \"#error\")");
    assert_eq!(machine.configure(), ("1".into(), true));
    machine.write("written.cmake", "file(WRITE ${CMAKE_BINARY_DIR}/sub/other.h \"#error\")");
    machine.expect("");
}
