//! Projects of ten times the usual size. `bench/run-scale` measures their time and memory.

mod common;

use common::Folder;

/// Five archives of ten sources, each linking the one before it, so that the whole project is one chain.
const DIRECTORY: &str = r#"
foreach(place RANGE 4)
  set(name t${directory}_${place})
  add_custom_command(OUTPUT ${name}.c COMMAND touch ${name}.c)
  add_library(${name} STATIC ${sources} ${name}.c)
  target_compile_features(${name} PUBLIC c_std_11)
  target_link_libraries(${name} PUBLIC ${last})
  set(last ${name})
endforeach()
set(last ${last} PARENT_SCOPE)
"#;

/// The manifest of a project with so many directories, written in less memory than the square of its size takes.
fn manifest(directories: usize) -> String {
    let folder = Folder::with_project(
        "C",
        &format!(
            "file(GLOB sources *.c)\nadd_library(last INTERFACE)\ntarget_compile_definitions(last INTERFACE DEEPEST)\n\
             set(last last)\nforeach(directory RANGE 1 {directories})\nadd_subdirectory(part ${{directory}})\nendforeach()\n\
             add_executable(app 0.c)\ntarget_link_libraries(app ${{last}})"
        ),
    );
    folder.write("part/CMakeLists.txt", DIRECTORY);
    (0..9).for_each(|number| folder.write(&format!("{number}.c"), ""));
    let (status, output) = folder.shell("ulimit -v 3000000 && $RMAKE -S . -B build -G Ninja");
    assert_eq!(status, 0, "{output}");
    folder.read("build/build.ninja")
}

#[test]
fn ten_times_the_targets_give_ten_times_the_manifest() {
    let (usual, large) = (manifest(200), manifest(2000));
    assert!(large.len() < 11 * usual.len(), "{} and {}", usual.len(), large.len());
    assert_eq!(large.matches("-DDEEPEST").count(), 10_001);
    let links_all = |line: &str| line.contains("2000/libt2000_4.a") && line.contains(" 1/libt1_0.a");
    assert!(large.lines().any(links_all));
}
