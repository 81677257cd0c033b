//! The library, as a program that embeds it uses it.

use std::sync::Arc;

use engine::analysis::{Analysis, Finding, Subject};
use engine::{Configure, Host, RealHost};
use model::{ByteSlice, Severity};

/// A project in `/nowhere` that exists in a buffer alone.
fn project(lists: &str) -> Analysis {
    let (source_dir, binary_dir) = (Some("/nowhere".into()), Some("/nowhere/build".into()));
    let mut analysis = Analysis::new(Subject::Project(Configure { source_dir, binary_dir, ..Configure::default() }));
    analysis.buffers.push(("/nowhere/CMakeLists.txt".into(), lists.into()));
    analysis
}

#[test]
fn analyses_on_several_threads_keep_apart() {
    let (host, before) = (Arc::new(RealHost) as Arc<dyn Host>, RealHost.environment());
    let analyse = |number: usize| {
        let lists = format!(
            "cmake_minimum_required(VERSION 3.25)\nset(ENV{{NUMBER}} {number})\nset(CMAKE_C_COMPILER_FORCED ON)\n\
             project(p C)\nfile(WRITE ${{CMAKE_BINARY_DIR}}/made.c \"\")\nadd_executable(app ${{CMAKE_BINARY_DIR}}/made.c)\n\
             target_compile_definitions(app PRIVATE NUMBER=$ENV{{NUMBER}})\n"
        );
        let analysis = project(&lists);
        let evaluation = analysis.run(&host).unwrap();
        let compiles = evaluation.compile_commands(&evaluation.targets());
        assert_eq!(compiles[0].source, "/nowhere/build/made.c");
        assert!(compiles[0].command.contains_str(format!(" -DNUMBER={number} ")), "{}", compiles[0].command);
    };
    std::thread::scope(|scope| (0..4).for_each(|number| drop(scope.spawn(move || analyse(number)))));
    assert!(RealHost.environment() == before && !RealHost.exists(b"/nowhere"));
}

/// Whether `X` is unknown after some code, in which `GUESS` is the empty output of a program that was not run.
fn is_unknown_after(code: &str) -> bool {
    let lists = format!(
        "cmake_minimum_required(VERSION 3.25)\nproject(p NONE)\nexecute_process(COMMAND ask OUTPUT_VARIABLE GUESS)\n\
         {}\nmessage(STATUS \"${{X}}\")",
        code.replace(") ", ")\n")
    );
    let mut analysis = project(&lists);
    let files = [
        ("sets.cmake", "set(X 1)"),
        ("above/CMakeLists.txt", "set(X 1 PARENT_SCOPE)"),
        ("local/CMakeLists.txt", "set(X 1)"),
    ];
    analysis.buffers.extend(files.map(|(name, content)| (model::cat!("/nowhere/", name), content.into())));
    analysis.sampled_files.push("/nowhere/CMakeLists.txt".into());
    let evaluation = analysis.run(&(Arc::new(RealHost) as Arc<dyn Host>)).unwrap();
    let is_certain_error = |it: &&Finding| it.diagnostic.severity == Severity::Error && !it.is_doubtful;
    assert_eq!(evaluation.findings.iter().filter(is_certain_error).count(), 0, "{code}");
    evaluation.samples(b"/nowhere/CMakeLists.txt", lists.lines().count() as u32, b"X")[0].is_guessed
}

#[test]
fn whatever_a_guess_decides_is_unknown_and_raises_no_error() {
    for code in [
        "set(X a${GUESS})",
        "math(EXPR X \"${GUESS} + 1\")",
        "if(GUESS) set(X 1) endif()",
        "if(NOT GUESS) else() string(REPLACE a b X a) endif()",
        "if(GUESS) find_program(X ask) endif()",
        "foreach(each ${GUESS}) list(APPEND X ${each}) endforeach()",
        "macro(m) set(X 1) endmacro() if(GUESS) m() endif()",
        "function(f) f() set(X 1 PARENT_SCOPE) endfunction() if(GUESS) f() endif()",
        "function(f out) set(${out} 1 PARENT_SCOPE) endfunction() if(GUESS) f(X) endif()",
        "function(f) set(X ${GUESS} 1) set(X ${X} PARENT_SCOPE) set(X 1) endfunction() f()",
        "function(f) set(X a${GUESS} CACHE STRING text) endfunction() f()",
        "block(PROPAGATE X) set(X a${GUESS}) endblock()",
        "function(f) set(X a${GUESS}) return(PROPAGATE X) endfunction() f()",
        "if(GUESS) include(sets.cmake) endif()",
        "if(GUESS) add_subdirectory(above) endif()",
        "if(GUESS) find_package(Some) endif() set(X ${SOME_LIBRARIES})",
        "if(GUESS) find_package(Some) endif() if(TARGET Some::Thing) set(X 1) endif()",
        "function(f) if(NOT GUESS) return() endif() set(X 1 PARENT_SCOPE) endfunction() f()",
        "function(f) if(GUESS) return() endif() set(X 1 PARENT_SCOPE) endfunction() f()",
        "foreach(each a) if(NOT GUESS) break() endif() set(X 1) endforeach()",
        "foreach(each a) if(GUESS) continue() endif() set(X 1) endforeach()",
        "set(X ${GUESS}) function(f) set(X 1) endfunction() f()",
        "set_property(GLOBAL PROPERTY P \"${GUESS}\") get_property(X GLOBAL PROPERTY P)",
        "if(GUESS) add_library(t INTERFACE) endif() if(TARGET t) set(X 1) endif()",
        "if(GUESS) add_library(t INTERFACE) endif() get_target_property(X t TYPE)",
        "set(ENV{E} a${GUESS}) set(X $ENV{E})",
        "file(WRITE /nowhere/f \"${GUESS}\") file(READ /nowhere/f X)",
        "file(READ /nowhere/made-by-the-program X)",
        "if(NOT GUESS) message(FATAL_ERROR no) endif() list(GET GUESS 2 X)",
    ] {
        assert!(is_unknown_after(code), "{code}");
    }
}

#[test]
fn what_no_guess_decides_is_known() {
    for code in [
        "if(0) set(X 1) endif()",
        "set(X ${GUESS}) set(X 1)",
        "set(X 1) if(GUESS) list(LENGTH X Y) message(X) endif()",
        "function(f) set(X 1) endfunction() if(GUESS) f() endif()",
        "if(GUESS) add_subdirectory(local) endif()",
        "if(NOT GUESS) add_subdirectory(local) endif()",
        "function(f X) endfunction() f(a${GUESS})",
        "function(f) if(NOT GUESS) return() endif() endfunction() f() set(X 1)",
        "foreach(each a) if(NOT GUESS) break() endif() endforeach() set(X 1)",
        "set_property(GLOBAL PROPERTY P 1) get_property(X GLOBAL PROPERTY P)",
    ] {
        assert!(!is_unknown_after(code), "{code}");
    }
}

#[test]
fn the_bundled_files_are_there_before_any_configure_has_written_them() {
    let lists = "cmake_minimum_required(VERSION 3.25)\nproject(p NONE)\ninclude(CTest)";
    let mut analysis = project(lists);
    analysis.environment.push(("XDG_CACHE_HOME".into(), "/nowhere/cache".into()));
    let findings = analysis.run(&(Arc::new(RealHost) as Arc<dyn Host>)).unwrap().findings;
    assert!(findings.iter().all(|it| it.diagnostic.severity != Severity::Error), "{findings:?}");
}
