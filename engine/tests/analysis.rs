//! The library, as a program that embeds it uses it.

use std::sync::Arc;

use engine::analysis::{Analysis, Subject};
use engine::{Configure, Host, RealHost};
use model::ByteSlice;

#[test]
fn analyses_on_several_threads_keep_apart() {
    let (host, before) = (Arc::new(RealHost) as Arc<dyn Host>, RealHost.environment());
    let analyse = |number: usize| {
        let lists = format!(
            "cmake_minimum_required(VERSION 3.25)\nset(ENV{{NUMBER}} {number})\nset(CMAKE_C_COMPILER_FORCED ON)\n\
             project(p C)\nfile(WRITE ${{CMAKE_BINARY_DIR}}/made.c \"\")\nadd_executable(app ${{CMAKE_BINARY_DIR}}/made.c)\n\
             target_compile_definitions(app PRIVATE NUMBER=$ENV{{NUMBER}})\n"
        );
        let (source_dir, binary_dir) = (Some("/nowhere".into()), Some("/nowhere/build".into()));
        let mut analysis =
            Analysis::new(Subject::Project(Configure { source_dir, binary_dir, ..Configure::default() }));
        analysis.buffers.push(("/nowhere/CMakeLists.txt".into(), lists.into()));
        let evaluation = analysis.run(&host).unwrap();
        let compiles = evaluation.compile_commands(&evaluation.targets());
        assert_eq!(compiles[0].source, "/nowhere/build/made.c");
        assert!(compiles[0].command.contains_str(format!(" -DNUMBER={number} ")), "{}", compiles[0].command);
    };
    std::thread::scope(|scope| (0..4).for_each(|number| drop(scope.spawn(move || analyse(number)))));
    assert!(RealHost.environment() == before && !RealHost.exists(b"/nowhere"));
}
