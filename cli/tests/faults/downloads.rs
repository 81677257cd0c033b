//! A server that cuts, stalls or has nothing.

use crate::common::{Folder, RMAKE, is_installed};
use crate::support::{dependency, entries, fetching, serve};

#[test]
fn a_failed_download_gives_its_status_and_keeps_the_file() {
    let mut folder = Folder::new();
    let server = serve(&mut folder, b"the new content".into());
    folder.write("script", "file(DOWNLOAD ${url} out/file STATUS s INACTIVITY_TIMEOUT 1)\nmessage(\"${s}\")");
    folder.write("out/file", "old");
    for (name, status) in [("cut", "18;"), ("stalled", "28;"), ("silent", "28;"), ("absent", "22;")] {
        let output = folder.succeed(RMAKE, &format!("-Durl=http://{server}/{name} -P script"));
        assert!(output.starts_with(status), "{name}: {output}");
        assert_eq!((folder.read("out/file").as_str(), entries(&folder.path("out")).len()), ("old", 1));
    }
}

#[test]
fn a_download_that_is_cut_or_refused_is_an_error_unless_its_status_is_read() {
    let mut folder = Folder::new();
    let server = serve(&mut folder, b"the new content".into());
    folder.write("script", "file(DOWNLOAD ${url} file)");
    folder.fail(RMAKE, &format!("-Durl=http://{server}/cut -P script"), "Transferred a partial file");
    folder.fail(RMAKE, &format!("-Durl=http://{server}/absent -P script"), "HTTP response code said error");
    assert!(!folder.path("file").exists(), "the next run would take it for the download");
}

#[test]
fn a_source_that_cannot_be_reached_leaves_the_file_and_the_script_goes_on() {
    let folder = Folder::new();
    folder.write("kept", "old");
    folder.write("script", "file(DOWNLOAD file://${CMAKE_SOURCE_DIR}/absent kept)");
    folder.succeed(RMAKE, "-P script");
    assert_eq!(folder.read("kept"), "old");
}

#[test]
fn a_dependency_that_cannot_be_had_is_an_error_and_the_earlier_one_stays() {
    for module in ["FetchContent", "ExternalProject"] {
        let mut folder = fetching(module, "URL ${url} INACTIVITY_TIMEOUT ${seconds}");
        let archive = dependency(&folder);
        let server = serve(&mut folder, archive);
        let get = |name: &str, seconds: u32| {
            let settings = format!("-Durl=http://{server}/{name}.tar -Dseconds={seconds}");
            folder.shell(&format!("$RMAKE -S . -B build {settings} && $RMAKE --build build"))
        };
        assert_eq!(get("whole", 100).0, 0);
        for (name, seconds, code) in [("cut", 100, 18), ("absent", 100, 22), ("stalled", 1, 28)] {
            let (status, output) = get(name, seconds);
            assert!(status != 0 && output.contains(&format!("status_code: {code}")), "{output}");
            assert_eq!(folder.read("build/got/data.txt"), "one\n");
        }
    }
}

#[test]
fn git_gives_up_on_a_silent_server() {
    if !is_installed("git") {
        return;
    }
    let mut folder = fetching("FetchContent", "GIT_REPOSITORY ${url} INACTIVITY_TIMEOUT 1");
    let server = serve(&mut folder, Vec::new());
    let arguments = format!("-S . -B build -Durl=http://{server}/silent.git -DCMAKE_EP_GIT_CLONE_RETRY_COUNT=0");
    folder.fail(RMAKE, &arguments, "This command failed");
}
