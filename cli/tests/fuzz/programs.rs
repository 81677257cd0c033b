//! Packing with any settings.

use fastrand::Rng;
use model::{Value, cat, list};

use crate::machine::machine;
use crate::vocabulary::{argument, capitals_under};
use crate::{fuzz, pick};

/// Commands that set some of the variables that a crate names, each with one of these starts where it has none.
fn settings(folder: &str, starts: &'static [&str]) -> impl Fn(&mut Rng) -> Vec<Value> {
    let words = capitals_under(&[folder]);
    move |rng| {
        let set = |rng: &mut Rng| {
            let name = pick(rng, &words);
            let start = if name.starts_with(starts[0].as_bytes()) { "" } else { pick(rng, starts) };
            cat!("set(", start, name, " ", if rng.usize(..4) == 0 { pick(rng, &words) } else { argument(rng) }, ")")
        };
        (0..rng.usize(..12)).map(|_| set(rng)).collect()
    }
}

#[test]
fn any_package_is_made_or_refused() {
    const USUAL: &str = "set(CPACK_PACKAGE_NAME p)\nset(CPACK_PACKAGE_VERSION 1)\nset(CPACK_PACKAGE_FILE_NAME p)\n\
        set(CPACK_PACKAGE_CONTACT me)\nset(CPACK_PACKAGE_DESCRIPTION_SUMMARY s)\nset(CPACK_PACKAGE_DIRECTORY /out)\n\
        set(CPACK_COMPONENTS_ALL app x)\nset(CPACK_INSTALL_CMAKE_PROJECTS /build p ALL /)\n";
    let starts = &["CPACK_", "CPACK_DEBIAN_", "CPACK_DEBIAN_PACKAGE_", "CPACK_DEBIAN_APP_", "CPACK_COMPONENT_APP_"];
    fuzz(100, settings("packaging/src", starts), |seed, settings| {
        let (format, is_split) = (["DEB", "DEB", "TGZ"][seed as usize % 3], seed as usize % 2);
        let split = cat!("set(CPACK_DEB_COMPONENT_INSTALL ", is_split, ")\nset(CPACK_GENERATOR ", format, ")\n");
        let files = [
            ("/config", cat!(USUAL, split, list::join_with(settings, "\n"))),
            ("/build/cmake_install.cmake", "file(INSTALL /bin/cc DESTINATION ${CMAKE_INSTALL_PREFIX})".into()),
        ];
        let pack = packaging::Pack { config_file: Some("/config".into()), ..Default::default() };
        pack.run(&machine(&files.map(|(file, content)| (file.into(), content))));
    });
}
