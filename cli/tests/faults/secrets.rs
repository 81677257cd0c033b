//! A password in a URL, and who may see and fill the user's cache.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use crate::common::{Folder, RMAKE, is_installed};
use crate::support::{dependency, entries, fetching, serve};

const SECRET: &str = "hunter2";

/// No log and nothing in the user's cache has the password.
#[track_caller]
fn assert_kept(folder: &Folder, output: &str) {
    assert!(!output.contains(SECRET), "{output}");
    let is_log = |file: &std::path::PathBuf| {
        file.extension().is_some_and(|kind| ["log", "yaml", "sarif", "trace", "stamp"].iter().any(|it| kind == *it))
    };
    for file in entries(&folder.path("")).into_iter().filter(is_log).chain(entries(&folder.path("cache"))) {
        let content = String::from_utf8_lossy(&fs::read(&file).unwrap_or_default()).into_owned();
        assert!(!content.contains(SECRET) && !file.to_string_lossy().contains(SECRET), "{}", file.display());
    }
}

#[test]
fn a_failed_fetch_shows_no_password() {
    let methods = ["URL ${url}", "DOWNLOAD_COMMAND sh -c \"echo $0 && false\" ${url}", "GIT_REPOSITORY ${url}"];
    for method in &methods[..2 + usize::from(is_installed("git"))] {
        for (module, logging) in [("FetchContent", ""), ("ExternalProject", "LOG_DOWNLOAD 1 LOG_OUTPUT_ON_FAILURE 1")] {
            let mut folder = fetching(module, &format!("{method} {logging}"));
            let url = format!("http://me:{SECRET}@{}/absent.tar", serve(&mut folder, Vec::new()));
            let reports = "--timings --sarif-output=out.sarif --trace-expand --trace-redirect=out.trace";
            let (status, output) =
                folder.shell(&format!("$RMAKE -S . -B build -Durl={url} {reports} && $RMAKE --build build"));
            assert!(status != 0 && output.contains("me:***@"), "{output}");
            assert_kept(&folder, &output);
        }
    }
}

#[test]
fn other_reports_show_no_password() {
    let body = "include(CheckIncludeFile)
        set(CMAKE_REQUIRED_FLAGS \"-v -DURL=${url}\")
        check_include_file(stdio.h ANSWER)
        message(CONFIGURE_LOG ${url})
        file(DOWNLOAD file:///absent ${CMAKE_BINARY_DIR}/file ${url})
        execute_process(COMMAND true ${url} COMMAND_ECHO STDOUT)";
    let (folder, url) = (Folder::with_project("C", body), format!("https://me:{SECRET}@host.invalid/a"));
    for arguments in [format!("-S . -B build -Durl={url}"), "-B build --explain url".into(), format!("-D {url}")] {
        let (_, output) = folder.run(RMAKE, &arguments);
        assert!(output.contains("me:***@"), "{output}");
        assert_kept(&folder, &output);
    }
}

#[test]
fn what_was_fetched_with_a_password_is_cached_without_it() {
    let mut folder = fetching("FetchContent", "URL ${url} URL_HASH MD5=${sum}");
    let archive = dependency(&folder);
    let url = format!("http://me:{SECRET}@{}/whole.tar", serve(&mut folder, archive));
    let sum = folder.succeed(RMAKE, "-E md5sum dep.tar");
    assert_kept(&folder, &folder.succeed(RMAKE, &format!("-S . -B build -Durl={url} -Dsum={}", &sum[..32])));
    assert_eq!(entries(&folder.path("cache/rmake/downloads")).len(), 1);
    if !is_installed("git") {
        return;
    }
    let mut folder = fetching("FetchContent", "GIT_REPOSITORY ${url} GIT_TAG ${commit}");
    let url = format!("https://me:{SECRET}@host.invalid/dep");
    folder.write("gitconfig", &format!("[url \"{}\"]\ninsteadOf = {url}\n", folder.path("dep").display()));
    folder.set("GIT_CONFIG_GLOBAL", folder.path("gitconfig"));
    let make = "git init -q dep && cd dep && git -c user.name=a -c user.email=a@invalid commit -q --allow-empty -m a";
    let (_, commit) = folder.shell(&format!("{make} && git rev-parse HEAD"));
    assert_kept(&folder, &folder.succeed(RMAKE, &format!("-S . -B build -Durl={url} -Dcommit={}", &commit[..40])));
}

#[test]
fn the_cache_is_private_and_is_not_used_where_others_may_have_written() {
    let folder = Folder::with_project("C", "message(STATUS \"root=${CMAKE_ROOT}\")");
    let (home, is_used) = (folder.path("cache/rmake"), |output: String| output.contains("/cache/rmake/root-"));
    assert!(is_used(folder.shell("umask 0; $RMAKE -S . -B first").1));
    let probes = entries(&home.join("probes-1"));
    assert!(probes.iter().any(|file| file.is_file()));
    let mut private = probes.iter().filter(|file| file.is_file()).chain([&home]);
    assert!(private.all(|path| path.metadata().unwrap().mode() & 0o077 == 0));
    fs::remove_dir_all(home.join("probes-1")).unwrap();
    fs::set_permissions(&home, Permissions::from_mode(0o777)).unwrap();
    assert!(!is_used(folder.succeed(RMAKE, "-S . -B second")));
    fs::set_permissions(&home, Permissions::from_mode(0o755)).unwrap();
    // Only root can give a folder away.
    if std::os::unix::fs::chown(&home, Some(12345), None).is_ok() {
        assert!(!is_used(folder.succeed(RMAKE, "-S . -B third")));
    }
    assert!(!home.join("probes-1").exists());
}
