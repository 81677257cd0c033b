//! The folder `${CMAKE_ROOT}`, for projects and tools that look for real files there.

use std::hash::BuildHasher;
use std::io;

use interpreter::prelude::*;
use interpreter::{Host, Mode};
use rustc_hash::FxBuildHasher;
use toolchain::user_cache;

const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

/// The content of the file of every module that is not a script.
const STAND_IN: &str = "# This module is built into rmake.\n_rmake_load_module()\n";

/// Each compatibility of a package version file, with the components that must be equal and whether a newer
/// version or a range may do.
const COMPATIBILITIES: [(&str, &str, &str); 7] = [
    ("AnyNewerVersion", "0", "TRUE"),
    ("SameMajorVersion", "1", "TRUE"),
    ("SameMinorVersion", "2", "TRUE"),
    ("SemanticVersion", "SEMANTIC", "TRUE"),
    ("SamePatchVersion", "3", "FALSE"),
    ("ExactVersion", "3", "FALSE"),
    ("SameFullVersion", "4", "FALSE"),
];

fn file(name: &[u8]) -> Option<&'static str> {
    FILES.iter().find(|(known, _)| known.as_bytes() == name).map(|&(_, content)| content)
}

pub fn script(name: &[u8]) -> Option<&'static str> {
    file(&cat!("Modules/", name, ".cmake"))
}

/// The value of `CMAKE_ROOT`. The folder lies in the user's cache, or in the build folder where that is read-only.
pub fn root(cx: &mut Context) -> Value {
    cx.define(crate::private_commands::COMMANDS);
    let fingerprint =
        FxBuildHasher.hash_one((env!("ROOT_DIGEST"), crate::PRIVATE, crate::native_names().collect::<Vec<_>>()));
    let name = format!("root-{fingerprint:016x}");
    let in_build = (cx.mode == Mode::Project).then(|| cat!(cx.model.root().binary_dir, "/CMakeFiles"));
    let homes = user_cache::home(&cx.environment).filter(|home| user_cache::make_private(&*cx.host, home));
    let homes = homes.into_iter().chain(in_build);
    let mut places = homes.map(|home| path::join(&home, &name));
    // A script with nowhere to write still has its modules, since those come from the executable.
    places.find(|place| provide(&*cx.host, place).is_ok()).unwrap_or_else(|| cat!("/nonexistent/rmake/", name))
}

fn provide(host: &dyn Host, root: &[u8]) -> io::Result<()> {
    if host.is_directory(root) {
        return Ok(());
    }
    let draft = crate::support::draft_beside(host, root);
    let outcome = write_files(host, &draft).and_then(|()| host.rename(&draft, root));
    if outcome.is_err() {
        host.remove_tree(&draft).ok();
    }
    // Another process may have been quicker.
    if host.is_directory(root) { Ok(()) } else { outcome }
}

fn write_files(host: &dyn Host, root: &[u8]) -> io::Result<()> {
    let write = |name: &[u8], content: &str| {
        let file = path::join(root, name);
        let attempt = || host.write(&file, content.as_bytes());
        attempt().or_else(|_| host.create_directories(path::parent(&file)).and_then(|()| attempt()))
    };
    FILES.iter().try_for_each(|(name, content)| write(name.as_bytes(), content))?;
    let template = file(b"Templates/PackageVersion.cmake.in").unwrap_or_default();
    for (compatibility, equal, ordered) in COMPATIBILITIES {
        let content = template.replace("%EQUAL%", equal).replace("%ORDERED%", ordered);
        write(&cat!("Modules/BasicConfigVersion-", compatibility, ".cmake.in"), &content)?;
    }
    let stand_in = b"Templates/NativeModule.cmake";
    write(stand_in, STAND_IN)?;
    for name in crate::native_names().chain(crate::lacking_names()).map(|name| cat!("Modules/", name, ".cmake")) {
        host.hard_link(&path::join(root, stand_in), &path::join(root, &name)).or_else(|_| write(&name, STAND_IN))?;
    }
    Ok(())
}
