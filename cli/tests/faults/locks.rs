//! Two runs in one build folder.

use crate::common::{Folder, RMAKE};
use crate::support::{GENERATORS, PAUSE, Running, paused, send};

#[test]
fn the_second_configure_waits_and_keeps_the_settings_of_the_first() {
    let folder = Folder::with_project("NONE", &format!("message(STATUS \"has ${{A}}${{B}}\")\n{PAUSE}"));
    let (first, _) = paused(&folder, "-S . -B build -DA=a");
    let mut second = Running::start(&folder, "-S . -B build -DB=b");
    second.until("Waiting for another configure of");
    folder.write("go", "");
    assert_eq!(second.until("-- has "), "ab");
    first.succeed();
    second.succeed();
}

#[test]
fn a_holder_that_is_killed_lets_the_next_one_in() {
    let folder = Folder::with_project("NONE", PAUSE);
    let (first, _) = paused(&folder, "-S . -B build");
    let mut second = Running::start(&folder, "-S . -B build");
    second.until("Waiting for another configure of");
    first.kill("KILL");
    second.succeed();
}

#[test]
fn a_daemon_that_a_configure_started_does_not_hold_the_folder() {
    let start = "execute_process(COMMAND sh -c [[sleep 100 >/dev/null 2>&1 & echo daemon $!]])";
    let folder = Folder::with_project("NONE", start);
    let outputs = [(); 2].map(|()| folder.succeed(RMAKE, "-S . -B build"));
    for output in outputs {
        let daemon = output.lines().find_map(|line| line.strip_prefix("daemon ")).unwrap();
        assert!(crate::support::is_running(daemon) && !output.contains("Waiting"));
        send("KILL", daemon);
    }
}

#[test]
fn a_script_may_configure_its_own_build_folder() {
    let nest = "if(NOT INNER)
          execute_process(COMMAND env -i PATH=$ENV{PATH} sh -c [[\"$0\" -S \"$1\" -B \"$2\" -DINNER=1; exit $?]]
            ${CMAKE_COMMAND} ${CMAKE_SOURCE_DIR} ${CMAKE_BINARY_DIR} TIMEOUT 100 COMMAND_ERROR_IS_FATAL ANY)
        endif()";
    let output = Folder::with_project("NONE", nest).succeed(RMAKE, "-S . -B build");
    assert_eq!(output.matches("Generating done").count(), 2, "{output}");
}

#[test]
fn a_script_may_build_in_its_own_build_folder() {
    let nest = "add_custom_target(early COMMAND touch made)
        if(EXISTS ${CMAKE_BINARY_DIR}/CMakeCache.txt)
          execute_process(COMMAND ${CMAKE_COMMAND} --build ${CMAKE_BINARY_DIR} --target early
            TIMEOUT 100 COMMAND_ERROR_IS_FATAL ANY)
        endif()";
    for generator in GENERATORS {
        let mut folder = Folder::with_project("NONE", nest);
        folder.set("CMAKE_GENERATOR", generator);
        folder.succeed(RMAKE, "-S . -B build");
        folder.succeed(RMAKE, "build");
        assert!(folder.path("build/made").exists());
    }
}
