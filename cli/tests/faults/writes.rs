//! A write that fails: past `ulimit -f`, to `/dev/full`, or on a full disk.

use crate::common::{Folder, RMAKE};
use crate::support::{GENERATORS, entries};

/// Runs a line under a limit on the size of files, in blocks of 512 bytes, and expects an error with this text.
#[track_caller]
fn refused(folder: &Folder, blocks: u32, line: &str, expected: &str) {
    let (status, output) = folder.shell(&format!("ulimit -v 8000000; ulimit -f {blocks}; {line}"));
    assert!((1..128).contains(&status) && output.contains(expected), "{line}: {status}\n{output}");
}

/// Bytes that no archive makes smaller.
fn large() -> String {
    (0..4000u64).map(|number| format!("{:x}", number.wrapping_mul(0x9e37_79b9_7f4a_7c15))).collect()
}

#[test]
fn a_configure_names_the_file_and_leaves_the_earlier_one_whole() {
    let body = "string(REPEAT x \"${SIZE}\" big)
        if(STEP STREQUAL cache)
          set(BIG ${big} CACHE STRING \"\" FORCE)
        elseif(STEP STREQUAL manifest)
          add_custom_target(t COMMAND echo ${big})
        elseif(STEP STREQUAL log)
          message(CONFIGURE_LOG ${big})
        endif()";
    for generator in GENERATORS {
        let mut folder = Folder::with_project("NONE", body);
        folder.set("CMAKE_GENERATOR", generator);
        folder.succeed(RMAKE, "-S . -B build -DSIZE=60000");
        let manifest = if generator == "Ninja" { "build.ninja" } else { "Makefile" };
        for (step, file) in [("cache", "CMakeCache.txt"), ("manifest", manifest)] {
            let before = folder.read(&format!("build/{file}"));
            refused(&folder, 64, &format!("$RMAKE build -DSTEP={step}"), &format!("build/{file}: File too large"));
            assert_eq!(folder.read(&format!("build/{file}")), before);
        }
        refused(&folder, 64, "$RMAKE build -DSTEP=log", "CMakeConfigureLog.yaml");
        folder.succeed(RMAKE, "build -DSTEP=manifest");
        folder.succeed(RMAKE, "--build build --target t");
    }
}

#[test]
fn a_command_names_the_file_and_keeps_what_it_held() {
    let folder = Folder::with_project("NONE", "file(READ large big)\ninclude(command)");
    folder.write("large", &large());
    for command in [
        "file(WRITE ${out} ${big})",
        "configure_file(large ${out})",
        "configure_file(large ${out} COPYONLY)",
        "file(CONFIGURE OUTPUT ${out} CONTENT ${big})",
        "file(GENERATE OUTPUT ${out} CONTENT ${big})",
        "file(COPY_FILE large ${out})",
        "file(COPY large DESTINATION ${CMAKE_SOURCE_DIR}/out)",
        "file(DOWNLOAD file://${CMAKE_SOURCE_DIR}/large ${out})",
    ] {
        folder.write("out/large", "old");
        folder.write("command", &format!("set(out ${{CMAKE_SOURCE_DIR}}/out/large)\n{command}"));
        refused(&folder, 64, "$RMAKE -S . -B build", "out/large");
        assert_eq!((folder.read("out/large").as_str(), entries(&folder.path("out")).len()), ("old", 1), "{command}");
    }
}

#[test]
fn a_new_file_that_cannot_be_written_is_not_left() {
    let folder = Folder::new();
    folder.write("large", &large());
    folder.write("script", "file(READ large big)\nfile(WRITE new ${big})");
    for line in ["-P script", "-E copy large new", "-E bin2c large new", "-E tar cf new large", "-E tar czf new large"]
    {
        refused(&folder, 8, &format!("$RMAKE {line}"), "new");
        assert!(!folder.path("new").exists(), "{line}");
    }
}

#[test]
fn extracting_installing_and_packing_name_the_file() {
    let folder = Folder::with_project("NONE", "install(FILES large DESTINATION .)\ninclude(CPack)");
    folder.write("large", &large());
    folder.succeed(RMAKE, "-S . -B build");
    folder.succeed(RMAKE, "-E tar cf packed.tar large");
    refused(&folder, 8, "mkdir out; cd out; $RMAKE -E tar xf ../packed.tar", "large");
    refused(&folder, 8, "$RMAKE --install build --prefix prefix", "prefix/./large");
    assert!(entries(&folder.path("prefix")).is_empty());
    refused(&folder, 8, "cd build; $RPACK -G TGZ", "large");
    // The file fits into the stage, and the archive with its headers does not.
    let blocks = large().len().div_ceil(512) as u32;
    refused(&folder, blocks, "cd build; $RPACK -G TAR", "p-1.2-Linux.tar: File too large");
    assert!(!folder.path("build/p-1.2-Linux.tar").exists());
}

#[test]
fn a_report_that_is_lost_fails_the_run() {
    let folder = Folder::new();
    folder.write("script", "message(STATUS out)\nmessage(WARNING error)");
    folder.write("CTestTestfile.cmake", "add_test(loud cat large)");
    folder.write("large", &large());
    for (line, expected) in [
        ("$RMAKE -E echo text >/dev/full", "standard output: No space left"),
        ("$RMAKE --help >/dev/full", "standard output: No space left"),
        ("$RMAKE -P script >/dev/full", "standard output: No space left"),
        ("$RMAKE -P script 2>/dev/full", "-- out"),
        ("$RMAKE --trace-redirect=/dev/full -P script", "/dev/full: No space left"),
        ("$RMAKE --profiling-format=google-trace --profiling-output=/dev/full -P script", "/dev/full: No space left"),
        ("$RMAKE --sarif-output=/dev/full -P script", "/dev/full: No space left"),
        ("$RTEST --output-junit /dev/full", "/dev/full: No space left"),
        ("$RTEST -O /dev/full", "/dev/full: No space left"),
        ("ulimit -f 8; $RTEST", "LastTest.log: File too large"),
    ] {
        refused(&folder, 1000, line, expected);
    }
}

#[test]
fn a_reader_that_goes_away_is_no_failure() {
    let folder = Folder::with_project("NONE", "message(STATUS a)\nmessage(b)");
    for arguments in ["-S . -B build", "--help", "-E environment", "--test --help"] {
        let (_, closed) = std::io::pipe().unwrap();
        let mut command = folder.command(RMAKE);
        command.args(arguments.split(' ')).stdout(closed.try_clone().unwrap()).stderr(closed);
        assert!(command.status().unwrap().success(), "{arguments}");
    }
}

#[test]
fn a_check_that_could_not_write_is_not_remembered() {
    let check = "include(CheckSourceCompiles)
        check_source_compiles(C \"char big[400000] = {1}; int main(void) { return big[0]; }\" ANSWER)
        message(STATUS \"answer=${ANSWER}\")";
    let mut folder = Folder::with_project("C", check);
    folder.set("LC_ALL", "C");
    refused(&folder, 400, "$RMAKE -S . -B build", "File size limit exceeded");
    assert!(folder.succeed(RMAKE, "-S . -B build").contains("answer=1"));
}

/// Not every machine lets a user do that.
fn can_mount(folder: &Folder) -> bool {
    folder.shell("mkdir -p build; unshare -rm mount -t tmpfs none build").0 == 0
}

#[test]
fn a_read_only_folder_is_named() {
    let folder =
        Folder::with_project("NONE", "enable_testing()\nadd_test(t true)\ninstall(FILES script DESTINATION .)");
    folder.write("script", "execute_process(COMMAND true OUTPUT_FILE build/output)");
    folder.succeed(RMAKE, "-S . -B build");
    if !can_mount(&folder) {
        return;
    }
    for (line, file) in [
        ("$RMAKE build -DNEW=1", "build/CMakeCache.txt"),
        ("$RMAKE -S . -B build/inner", "build/inner"),
        ("$RMAKE -P script", "build/output"),
        ("$RMAKE --install build --prefix prefix", "build/install_manifest.txt"),
        ("$RTEST --test-dir build", "LastTest.log"),
    ] {
        refused(&folder, 1000, &format!("unshare -rm sh -c 'mount -o bind,ro build build; {line}'"), file);
    }
}

#[test]
fn a_disk_may_fill_at_any_point_of_a_configure() {
    let body = "add_executable(m m.c)\ninclude(CheckIncludeFile)\ncheck_include_file(stdio.h ANSWER)
        message(STATUS \"answer=${ANSWER}\")";
    let mut folder = Folder::with_project("C", body);
    folder.set("LC_ALL", "C");
    folder.write("m.c", "int main(void) { return 0; }");
    if !can_mount(&folder) {
        return;
    }
    for size in [4, 12, 24, 36, 48, 64, 96] {
        let steps = format!(
            "mount -t tmpfs -o size={size}k none build; $RMAKE -S . -B build; echo first=$?; \
             mount -o remount,size=9m build; $RMAKE --build build 2>&1 | grep -v answer; $RMAKE -S . -B build && $RMAKE --build build"
        );
        let (status, output) = folder.shell(&format!("unshare -rm sh -c '{steps}'"));
        let is_honest = output.contains("first=0") && size > 12 || output.contains("No space left on device");
        assert!(status == 0 && is_honest && !output.contains("answer=\n"), "{size}: {output}");
    }
}

#[test]
fn records_that_a_power_cut_has_emptied_are_made_again() {
    let folder = Folder::with_project("C", "message(\"<${CMAKE_SYSTEM_NAME} ${CMAKE_C_COMPILER_ID}>\")");
    let first = folder.succeed(RMAKE, "-B build");
    for record in ["System", "CCompiler"] {
        folder.write(&format!("build/CMakeFiles/4.4.2/CMake{record}.cmake"), "\0\0\0\0");
    }
    let identity = |output: &str| output.lines().find(|line| line.starts_with("<Linux ")).unwrap().to_owned();
    assert_eq!(identity(&folder.succeed(RMAKE, "-B build")), identity(&first));
}

#[test]
fn a_copy_takes_the_place_of_a_file_and_leaves_nothing_else() {
    let folder = Folder::new();
    folder.write("new", "new");
    folder.write("to/file", "old");
    std::fs::hard_link(folder.path("to/file"), folder.path("linked")).unwrap();
    folder.succeed(RMAKE, "-E copy new to/file");
    assert_eq!([folder.read("to/file"), folder.read("linked")], ["new", "old"]);
    assert_eq!(entries(&folder.path("to")), [folder.path("to/file")]);
}
