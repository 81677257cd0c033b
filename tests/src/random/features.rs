//! What a random target or directory can have.
//!
//! In each text, `@T@` is the owner's name and `@N@` a number that edits change. The number reaches the compiled code
//! only through the build system, so a step that fails to run again leaves a binary that differs.

/// The owners that a feature fits.
#[derive(Clone, Copy, PartialEq)]
pub enum Fit {
    Directory,
    /// A target of any kind.
    Target,
    Compiled,
    /// A target with a file of its own.
    Named,
    Linked,
    Program,
}

pub struct Feature {
    pub name: &'static str,
    pub fit: Fit,
    pub commands: &'static str,
    /// Files beside the `CMakeLists.txt`.
    pub files: &'static [(&'static str, &'static str)],
    /// Lines for the target's first source.
    pub code: &'static str,
}

const fn feature(name: &'static str, fit: Fit, commands: &'static str) -> Feature {
    Feature { name, fit, commands, files: &[], code: "" }
}

impl Feature {
    const fn files(self, files: &'static [(&'static str, &'static str)]) -> Self {
        Feature { files, ..self }
    }

    const fn code(self, code: &'static str) -> Self {
        Feature { code, ..self }
    }
}

pub const FEATURES: &[Feature] = &[
    feature("definitions", Fit::Directory, "add_compile_definitions(SHARED_@T@=@N@)"),
    feature("flags", Fit::Directory, r#"string(APPEND CMAKE_C_FLAGS " -falign-functions=@N@")"#),
    feature("link options", Fit::Directory, "add_link_options(LINKER:--defsym=@T@_mark=@N@)"),
    feature("output folder", Fit::Directory, "set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin@N@)"),
    feature("included file", Fit::Directory, "include(@T@.cmake)")
        .files(&[("@T@.cmake", "add_compile_options(-falign-loops=@N@)")]),
    feature(
        "optional file",
        Fit::Directory,
        "file(READ @T@.txt read)\nset_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS @T@.txt)\n\
         string(STRIP ${read} read)\nadd_compile_definitions(READ_@T@=${read})",
    )
    .files(&[("@T@.txt", "@N@")]),
    feature("installed folder", Fit::Directory, "install(DIRECTORY @T@_data/ DESTINATION share/@T@)")
        .files(&[("@T@_data/file@N@.txt", "data")]),
    feature("compile commands", Fit::Directory, "set(CMAKE_EXPORT_COMPILE_COMMANDS ON)"),
    feature("usage", Fit::Compiled, "target_compile_definitions(@T@ PUBLIC LEVEL_@T@=@N@)")
        .code("int @T@_level = LEVEL_@T@;"),
    feature("offer", Fit::Target, "set_property(TARGET @T@ APPEND PROPERTY INTERFACE_COMPILE_OPTIONS -falign-jumps=@N@)"),
    feature(
        "expressions",
        Fit::Compiled,
        "target_compile_definitions(@T@ PRIVATE CHOICE=$<IF:$<CONFIG:Debug>,@N@,$<BOOL:${SWITCH_0}>>)",
    )
    .code("int @T@_choice = CHOICE;"),
    feature("option", Fit::Compiled, "if(SWITCH_1)\n  target_sources(@T@ PRIVATE @T@_extra.c)\nendif()")
        .files(&[("@T@_extra.c", "int @T@_extra = @N@;")]),
    feature("second language", Fit::Compiled, "target_sources(@T@ PRIVATE @T@_more.cpp)")
        .files(&[("@T@_more.cpp", "int @T@_more = @N@;")]),
    feature("header", Fit::Compiled, "target_include_directories(@T@ PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/@T@_include>)")
        .files(&[("@T@_include/@T@.h", "#define HEADER @N@")])
        .code("#include <@T@.h>\nint @T@_header = HEADER;"),
    feature("moved header", Fit::Compiled, "target_include_directories(@T@ PRIVATE @T@_place@N@)")
        .files(&[("@T@_place@N@/@T@_moved.h", "#define MOVED @N@")])
        .code("#include <@T@_moved.h>\nint @T@_moved = MOVED;"),
    feature("template", Fit::Compiled, "configure_file(@T@_config.h.in @T@_config.h)")
        .files(&[("@T@_config.h.in", "#cmakedefine01 SWITCH_0\n#define CONFIGURED (@N@ + SWITCH_0)")])
        .code("#include <@T@_config.h>\nint @T@_configured = CONFIGURED;"),
    feature(
        "file(GENERATE)",
        Fit::Compiled,
        "file(GENERATE OUTPUT @T@_written.c INPUT @T@_written.in)\ntarget_sources(@T@ PRIVATE @T@_written.c)",
    )
    .files(&[("@T@_written.in", "const char *@T@_written = \"$<CONFIG> $<TARGET_PROPERTY:@T@,TYPE> @N@\";")]),
    feature(
        "glob",
        Fit::Compiled,
        "file(GLOB_RECURSE found CONFIGURE_DEPENDS @T@_glob/*.c)\ntarget_sources(@T@ PRIVATE ${found})",
    )
    .files(&[("@T@_glob/in@N@/part.c", "int @T@_part@N@;"), ("@T@_glob/fixed.c", "int @T@_fixed;")]),
    feature(
        "generated source",
        Fit::Compiled,
        "add_custom_command(OUTPUT @T@_made.c COMMAND ${CMAKE_COMMAND} -E echo \"int @T@_made = @N@$<SEMICOLON>\" > @T@_made.c VERBATIM)\n\
         target_sources(@T@ PRIVATE @T@_made.c)",
    ),
    feature(
        "generated header",
        Fit::Compiled,
        "add_custom_command(OUTPUT @T@_copy.h BYPRODUCTS @T@_copy.log DEPENDS @T@_original.txt\n\
         COMMAND ${CMAKE_COMMAND} -E copy_if_different ${CMAKE_CURRENT_SOURCE_DIR}/@T@_original.txt @T@_copy.h\n\
         COMMAND ${CMAKE_COMMAND} -E touch @T@_copy.log)\ntarget_sources(@T@ PRIVATE @T@_copy.h)",
    )
    .files(&[("@T@_original.txt", "#define COPIED @N@")])
    .code("#include <@T@_copy.h>\nint @T@_copied = COPIED;"),
    feature(
        "second output",
        Fit::Compiled,
        "add_custom_command(OUTPUT @T@_first.txt @T@_second.c DEPENDS @T@_pair.txt COMMAND touch @T@_first.txt\n\
         COMMAND cp ${CMAKE_CURRENT_SOURCE_DIR}/@T@_pair.txt @T@_second.c)\ntarget_sources(@T@ PRIVATE @T@_second.c)",
    )
    .files(&[("@T@_pair.txt", "int @T@_second = @N@;")]),
    feature(
        "depfile",
        Fit::Compiled,
        "add_custom_command(OUTPUT @T@_expanded.c DEPFILE @T@_expanded.d VERBATIM COMMAND ${CMAKE_C_COMPILER} -E -P -MD\n\
         -MT @T@_expanded.c -MF @T@_expanded.d -o @T@_expanded.c ${CMAKE_CURRENT_SOURCE_DIR}/@T@_outer.h)\n\
         target_sources(@T@ PRIVATE @T@_expanded.c)",
    )
    .files(&[("@T@_outer.h", "#include \"@T@_inner.h\""), ("@T@_inner.h", "int @T@_inner = @N@;")]),
    feature(
        "check",
        Fit::Compiled,
        "check_c_source_compiles(\"int main(void) { char fits[@N@ % 2 ? 1 : -1]; }\" HAVE_ODD_@N@)\n\
         target_compile_definitions(@T@ PRIVATE CHECKED=$<BOOL:${HAVE_ODD_@N@}>)",
    )
    .code("int @T@_checked = CHECKED;"),
    // CMake counts the precompiled header among an object library's objects, and rmake does not.
    feature("precompiled header", Fit::Named, "target_precompile_headers(@T@ PRIVATE @T@_early.h <stddef.h>)")
        .files(&[("@T@_early.h", "#define EARLY @N@")])
        .code("int @T@_early = EARLY;"),
    feature("unity", Fit::Compiled, "set_target_properties(@T@ PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE @N@)"),
    feature("source property", Fit::Compiled, "set_source_files_properties(@T@.c PROPERTIES COMPILE_DEFINITIONS OWN=@N@)")
        .code("int @T@_own = OWN;"),
    feature("output name", Fit::Named, "set_target_properties(@T@ PROPERTIES OUTPUT_NAME @T@_@N@ DEBUG_POSTFIX d)"),
    feature("version", Fit::Linked, "set_target_properties(@T@ PROPERTIES VERSION 1.@N@ SOVERSION 1)"),
    feature("run path", Fit::Linked, "set_target_properties(@T@ PROPERTIES INSTALL_RPATH $ORIGIN/../lib@N@)"),
    feature(
        "linker script",
        Fit::Linked,
        "target_link_options(@T@ PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/@T@.ld)\n\
         set_property(TARGET @T@ PROPERTY LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/@T@.ld)",
    )
    .files(&[("@T@.ld", "@T@_scripted = @N@;")]),
    feature(
        "post-build",
        Fit::Linked,
        "add_custom_command(TARGET @T@ POST_BUILD BYPRODUCTS @T@_after@N@ COMMAND cp $<TARGET_FILE:@T@> @T@_after@N@)",
    ),
    feature(
        "custom target",
        Fit::Target,
        "add_custom_command(OUTPUT @T@_note.txt COMMAND echo @N@ ${SWITCH_1} > @T@_note.txt)\n\
         add_custom_target(@T@_notes ALL DEPENDS @T@_note.txt)\nadd_dependencies(@T@ @T@_notes)",
    ),
    feature(
        "program that generates",
        Fit::Program,
        "add_custom_command(OUTPUT @T@_said.txt COMMAND @T@ > @T@_said.txt COMMAND cksum $<TARGET_FILE:@T@> >> @T@_said.txt DEPENDS @T@)\n\
         add_custom_target(@T@_says ALL DEPENDS @T@_said.txt)",
    ),
    feature(
        "test",
        Fit::Program,
        "add_test(NAME @T@_runs COMMAND @T@ @N@)\nset_tests_properties(@T@_runs PROPERTIES LABELS label@N@)",
    ),
];

/// Lines that make a run fail, each at another stage.
pub const MISTAKES: &[&str] = &[
    "if(",
    "message(FATAL_ERROR stop)",
    "no_such_command()",
    "include(absent.cmake)",
    "add_executable(mistaken absent.c)",
    "add_custom_target(mistaken COMMAND echo $<NO_SUCH:1>)",
    "add_custom_target(mistaken ALL COMMAND false)",
];
