//! `rpack`, whose packages the system's own tools read.

mod common;

use common::{Folder, RMAKE, RPACK, is_installed};

fn configured(rules: &str) -> Folder {
    let files =
        "install(FILES data DESTINATION share COMPONENT Data)\ninstall(PROGRAMS tool DESTINATION bin COMPONENT Tools)";
    let folder =
        Folder::with_project("NONE", &format!("{files}\nset(CPACK_PACKAGE_CONTACT me)\n{rules}\ninclude(CPack)"));
    // Enough to fill the table of `compress` several times.
    folder.write(
        "data",
        &(0..100_000u64).map(|number| format!("{:x}\n", number.wrapping_mul(0x9E37_79B9))).collect::<String>(),
    );
    folder.write("tool", "#!/bin/sh\n");
    folder.succeed(RMAKE, "-B build");
    folder
}

const CONFIG: &str = "--config build/CPackConfig.cmake";

#[test]
fn the_usual_archives_unpack_to_what_was_installed() {
    let folder = configured("set(CPACK_PACKAGE_CHECKSUM SHA256)");
    folder.succeed(RPACK, CONFIG);
    folder.succeed("sha256sum", "--check p-1.2-Linux.tar.gz.sha256");
    for (program, arguments) in [
        ("tar", "xzf p-1.2-Linux.tar.gz"),
        ("tar", "xzf p-1.2-Linux.tar.Z"),
        ("sh", "p-1.2-Linux.sh --skip-license --include-subdir"),
    ] {
        folder.succeed(program, arguments);
        assert!(folder.read("p-1.2-Linux/share/data") == folder.read("data"), "{arguments}");
        folder.succeed("test", "-x p-1.2-Linux/bin/tool");
        std::fs::remove_dir_all(folder.path("p-1.2-Linux")).unwrap();
    }
    folder.fail(RPACK, &format!("{CONFIG} -G RPM"), "does not implement the CPack generator RPM");
}

#[test]
fn a_source_package_leaves_out_what_is_ignored() {
    let folder = configured("set(CPACK_SOURCE_IGNORE_FILES \"/build/;/cache/;/data$\")");
    folder.succeed(RPACK, "--config build/CPackSourceConfig.cmake -G TGZ");
    assert_eq!(folder.succeed("tar", "tf p-1.2-Source.tar.gz"), "p-1.2-Source/CMakeLists.txt\np-1.2-Source/tool\n");
    // A pattern that is tied to the end of a folder's path spares what the folder holds.
    assert_eq!(folder.shell("mkdir d && ln -s ../tool d/link").0, 0);
    folder.succeed(RPACK, "--config build/CPackSourceConfig.cmake -G TGZ -D CPACK_IGNORE_FILES=/build/;/cache/;/d/?$");
    assert!(folder.succeed("tar", "tf p-1.2-Source.tar.gz").contains("/d/link"));
}

#[test]
fn an_absolute_destination_never_reaches_the_machine() {
    let folder = configured("install(FILES tool DESTINATION ${CMAKE_SOURCE_DIR}/outside)");
    folder.fail(RPACK, &format!("{CONFIG} -G TAR"), "set CPACK_SET_DESTDIR");
    folder.succeed(RPACK, &format!("{CONFIG} -G TAR -D CPACK_SET_DESTDIR=ON"));
    assert!(folder.succeed("tar", "tf p-1.2-Linux.tar").contains("/outside/tool") && !folder.path("outside").exists());
}

#[test]
fn components_become_debian_packages_that_depend_on_each_other() {
    let folder = configured(
        "set(CPACK_DEB_COMPONENT_INSTALL ON)\nset(CPACK_DEBIAN_ENABLE_COMPONENT_DEPENDS ON)\nset(CPACK_COMPONENT_TOOLS_DEPENDS Data)\n\
         set(CPACK_DEBIAN_TOOLS_DESCRIPTION \"Short\\n\\nLong\")\nset(CPACK_DEBIAN_PACKAGE_RELEASE 3)\n\
         set(CPACK_DEBIAN_PACKAGE_DESCRIPTION General)\nset(CPACK_COMPONENT_DATA_DESCRIPTION Numbers)",
    );
    folder.succeed(RPACK, &format!("{CONFIG} -G DEB"));
    folder.fail(RPACK, &format!("{CONFIG} -G DEB -R x"), "version \"x\" is not valid");
    let alone = folder.succeed(RPACK, &format!("{CONFIG} -G DEB -R v1 -B other -D CPACK_DEBIAN_PACKAGE_RELEASE="));
    assert!(alone.contains("Warning: CPackDeb: The Debian package version \"v1\" is not valid"), "{alone}");
    if is_installed("dpkg-deb") {
        let fields = folder.succeed("dpkg-deb", "--field p-1.2-Linux-Tools.deb Package Depends Description");
        assert_eq!(fields, "Package: p-tools\nDepends: p-data (= 1.2-3)\nDescription: Short\n .\n Long\n");
        assert_eq!(folder.succeed("dpkg-deb", "--field p-1.2-Linux-Data.deb Description"), "Numbers\n");
        folder.succeed("dpkg-deb", "--extract p-1.2-Linux-Data.deb root");
        assert!(folder.read("root/usr/share/data") == folder.read("data") && !folder.path("root/usr/bin").exists());
    }
}

#[test]
fn only_a_library_in_the_loaders_folders_triggers_ldconfig() {
    let folder = Folder::with_project(
        "C",
        "add_library(l SHARED l.c)\ninstall(TARGETS l DESTINATION lib)\nset(CPACK_PACKAGE_CONTACT me)\n\
         set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)\ninclude(CPack)",
    );
    folder.write("l.c", "int f(void) { return 0; }\n");
    folder.succeed(RMAKE, "-B build");
    folder.succeed(RMAKE, "--build build");
    for (prefix, is_cached) in [("/usr", true), ("/opt/p", false)] {
        folder.succeed(RPACK, &format!("{CONFIG} -G DEB -D CPACK_PACKAGING_INSTALL_PREFIX={prefix}"));
        let (_, names) = folder.shell("ar p p-1.2-Linux.deb control.tar.gz | tar tz");
        assert_eq!((names.contains("./control"), names.contains("./triggers")), (true, is_cached), "{names}");
    }
}

#[test]
fn an_external_script_gets_the_staged_components_and_their_description() {
    let folder = configured(
        "set(CPACK_EXTERNAL_ENABLE_STAGING ON)\nset(CPACK_EXTERNAL_PACKAGE_SCRIPT ${CMAKE_SOURCE_DIR}/pack.cmake)\n\
         set(CPACK_COMPONENT_TOOLS_GROUP G)\nset(CPACK_COMPONENT_GROUP_G_PARENT_GROUP Top)",
    );
    folder.write(
        "pack.cmake",
        "set(CPACK_EXTERNAL_BUILT_PACKAGES ${CPACK_TOPLEVEL_DIRECTORY}/${CPACK_OUTPUT_FILE_NAME}.sh ${CPACK_PACKAGE_DIRECTORY}/in-place)\n\
         foreach(file ${CPACK_EXTERNAL_BUILT_PACKAGES})\nfile(COPY_FILE ${CPACK_TEMPORARY_DIRECTORY}/Tools/bin/tool ${file})\nendforeach()",
    );
    folder.succeed(RPACK, &format!("{CONFIG} -G External"));
    assert_eq!(["p-1.2-Linux.json.sh", "in-place"].map(|name| folder.read(name)), ["#!/bin/sh\n"; 2]);
    let described: serde_json::Value = serde_json::from_str(&folder.read("p-1.2-Linux.json")).unwrap();
    assert_eq!(described["components"]["Tools"]["group"], "G");
    assert_eq!(described["componentGroups"]["Top"]["subgroups"][0], "G");
    folder.fail(RPACK, &format!("{CONFIG} -G External -D CPACK_EXTERNAL_REQUESTED_VERSIONS=2.0"), "suitable version");
}
