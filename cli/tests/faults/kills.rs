//! A run that is killed or interrupted.

use std::time::Duration;

use crate::common::{Folder, RMAKE};
use crate::support::{
    GENERATORS, PAUSE, Running, dependency, entries, eventually, fetching, is_running, paused, serve,
};

#[test]
fn no_signal_leaves_a_child_or_loses_a_setting() {
    let folder = Folder::with_project("NONE", &format!("message(STATUS \"kept=${{KEPT}}\")\n{PAUSE}"));
    folder.succeed(RMAKE, "-S . -B build -DKEPT=yes");
    for (signal, is_for_group) in [("KILL", false), ("TERM", false), ("HUP", false), ("INT", true), ("KILL", true)] {
        let (running, grandchild) = paused(&folder, "build");
        if is_for_group {
            running.kill_group(signal)
        } else {
            running.kill(signal)
        }
        eventually(|| !is_running(&grandchild));
        assert!(folder.succeed(RMAKE, "build").contains("kept=yes"));
    }
}

/// Ending the children races with the death of their group's leader, so this takes many tries.
#[test]
fn no_kill_leaves_a_grandchild() {
    let folder = Folder::new();
    folder.write("script", PAUSE);
    for _ in 0..100 {
        let (running, grandchild) = paused(&folder, "-P script");
        running.kill("KILL");
        eventually(|| !is_running(&grandchild));
    }
}

#[test]
fn a_child_that_ignores_the_request_to_end_is_killed() {
    let folder = Folder::new();
    let stubborn = "trap '' TERM; echo waiting $$; while true; do sleep 1; done";
    folder.write(
        "script",
        &format!("execute_process(COMMAND sh -c [[{stubborn}]] OUTPUT_VARIABLE _ ECHO_OUTPUT_VARIABLE)"),
    );
    let mut running = Running::start(&folder, "-P script");
    let child = running.until("waiting ");
    running.kill("KILL");
    eventually(|| !is_running(&child));
}

#[test]
fn the_folder_for_looking_ahead_goes_with_a_killed_run() {
    let checks = "include(CheckIncludeFile)\ncheck_include_file(stdio.h A)\ncheck_include_file(math.h B)";
    let mut folder = Folder::with_project("C", &format!("{checks}\n{PAUSE}"));
    folder.write("tmp/kept", "");
    folder.set("TMPDIR", folder.path("tmp"));
    folder.set("CMAKE_BUILD_PARALLEL_LEVEL", "2");
    let (running, _) = paused(&folder, "-S . -B build");
    assert!(entries(&folder.path("tmp")).len() > 1);
    running.kill_group("KILL");
    eventually(|| entries(&folder.path("tmp")) == [folder.path("tmp/kept")]);
}

#[test]
fn a_build_configures_again_after_a_run_that_did_not_finish() {
    for generator in GENERATORS {
        let mut folder =
            Folder::with_project("NONE", &format!("file(WRITE ${{CMAKE_BINARY_DIR}}/value ${{VALUE}})\n{PAUSE}"));
        folder.set("CMAKE_GENERATOR", generator);
        folder.succeed(RMAKE, "-S . -B build -DVALUE=old");
        for options in ["-DVALUE=new", "-DVALUE=new --fresh", "-DVALUE=new"] {
            assert!(!folder.succeed(RMAKE, "--build build").contains("Configuring"), "{generator}");
            paused(&folder, &format!("build {options}")).0.kill("KILL");
            assert_eq!(folder.read("build/value"), "new");
            folder.succeed(RMAKE, "--build build");
            assert_eq!(folder.read("build/value"), "old", "{generator} {options}");
        }
    }
}

#[test]
fn a_kill_at_any_moment_leaves_whole_files() {
    let body = "foreach(n RANGE 100)
          add_custom_target(t${n} COMMAND echo ${VALUE})
          file(CONFIGURE OUTPUT configured/${n} CONTENT ${KEPT}-${VALUE})
          file(GENERATE OUTPUT generated/${n} CONTENT ${KEPT}-${VALUE})
        endforeach()";
    let folder = Folder::with_project("NONE", body);
    folder.succeed(RMAKE, "-S . -B build -DKEPT=kept -DVALUE=0");
    let outputs = || ["configured", "generated"].map(|kind| entries(&folder.path("build").join(kind))).concat();
    let contents = || {
        let named = outputs().into_iter().filter(|file| !file.file_name().unwrap().to_string_lossy().starts_with('.'));
        named.map(|file| std::fs::read_to_string(file).unwrap()).collect::<Vec<_>>()
    };
    for round in 1..12 {
        let running = Running::start(&folder, &format!("build -DVALUE={round}"));
        std::thread::sleep(Duration::from_millis(round * round));
        running.kill("KILL");
        assert!(contents().iter().all(|text| text.starts_with("kept-") && text.len() > 5));
        let said = folder.succeed(RMAKE, "--build build --target t100");
        let cache = folder.read("build/CMakeCache.txt");
        let value = cache.lines().find_map(|line| line.strip_prefix("VALUE:UNINITIALIZED=")).unwrap();
        assert_eq!(contents(), vec![format!("kept-{value}"); 202]);
        assert!(said.lines().any(|line| line == value), "{said}");
    }
}

#[test]
fn a_dependency_that_was_half_patched_is_fetched_again() {
    let folder = fetching("FetchContent", "URL ${CMAKE_SOURCE_DIR}/dep.tar PATCH_COMMAND sh ${CMAKE_SOURCE_DIR}/patch");
    dependency(&folder);
    folder.write("patch", "echo half >> data.txt; touch ../../patching; exec sleep 100");
    let running = Running::start(&folder, "-S . -B build");
    eventually(|| folder.path("patching").exists());
    running.kill_group("KILL");
    folder.write("patch", "echo whole >> data.txt");
    folder.succeed(RMAKE, "-S . -B build");
    assert_eq!(folder.read("build/got/data.txt"), "one\nwhole\n");
}

#[test]
fn a_download_that_is_killed_leaves_no_draft_and_is_done_again() {
    for module in ["FetchContent", "ExternalProject"] {
        let mut folder = fetching(module, "URL ${url}");
        let archive = dependency(&folder);
        let server = serve(&mut folder, archive);
        let configure = format!("-S . -B build -Durl=http://{server}/stalled.tar");
        let running = match module {
            "FetchContent" => Running::start(&folder, &configure),
            _ => (folder.succeed(RMAKE, &configure), Running::start(&folder, "--build build")).1,
        };
        let has_draft = || entries(&folder.path("build")).iter().any(|file| file.to_string_lossy().contains(".part"));
        eventually(has_draft);
        running.kill("KILL");
        eventually(|| !has_draft());
        folder.succeed(RMAKE, &configure.replace("stalled", "whole"));
        folder.succeed(RMAKE, "--build build");
        assert_eq!(folder.read("build/got/data.txt"), "one\n");
    }
}
