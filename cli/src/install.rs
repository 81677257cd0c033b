//! The command lines of `--install` and `--install-shims`.

use engine::Install;
use model::{ByteSlice, Value, cat, list};

use crate::options::{Row, Words, describe, flag, put, setting, variadic};
use crate::{Outcome, Start, build, error, help, say};

#[rustfmt::skip]
pub static OPTIONS: &[Row<Install>] = &[
    setting("--prefix", "<dir>", "Install here instead of CMAKE_INSTALL_PREFIX.", |install, prefix| put(&mut install.prefix, prefix)),
    variadic("--component", "<name>...", "Install only these components.", |install, taken, words| {
        install.components.extend(taken.attached.into_iter().chain(words.operands()));
        if install.components.is_empty() { Err("Invalid value used with --component".into()) } else { Ok(()) }
    }),
    setting("--config", "<name>", "Install this configuration.", |install, name| put(&mut install.configuration, name)),
    setting("--default-directory-permissions", "<u=rwx,g=rx,o=rx>", "The permissions of new directories.", |install, text| {
        put(&mut install.directory_permissions, permissions(&text).ok_or("--default-directory-permissions is in incorrect format")?)
    }),
    flag("--strip", "Strip programs and libraries.", |install| install.strip = true),
    setting("-j --parallel", "<jobs>", "Install this many directories at once, if the project sets INSTALL_PARALLEL.", |install, count| {
        put(&mut install.jobs, build::jobs("-j", count)?)
    }),
    flag("-v --verbose", "", |_| {}),
];

/// Turns `u=rw,g=r` into the keywords of `install()`.
fn permissions(text: &[u8]) -> Option<Value> {
    let name = |names: [(u8, &'static str); 3], letter: u8| Some(names.iter().find(|(known, _)| *known == letter)?.1);
    let mut keywords = Vec::new();
    for part in text.split_str(",") {
        let [owner, b'=', rights @ ..] = part else { return None };
        let owner = name([(b'u', "OWNER"), (b'g', "GROUP"), (b'o', "WORLD")], *owner)?;
        for &right in rights {
            keywords.push(cat!(owner, "_", name([(b'r', "READ"), (b'w', "WRITE"), (b'x', "EXECUTE")], right)?));
        }
    }
    Some(list::join(keywords))
}

pub fn run(mut words: Words, start: &Start) -> Outcome {
    let usage = || help::usage("--install <dir> [options]", &describe(OPTIONS));
    let binary_dir = words.operand().ok_or_else(usage)?;
    let mut install = Install { binary_dir, settings: start.settings.clone(), ..Install::default() };
    words.apply_all(&[OPTIONS], &mut install).map_err(|problem| cat!(problem, "\n", usage()))?;
    Ok(install.run(&start.host))
}

pub fn shims(mut words: Words, start: &Start) -> Outcome {
    let directory = words.operand().filter(|directory| words.is_empty() && !directory.is_empty());
    let directory = directory.ok_or("Usage: rmake --install-shims <dir>")?;
    let directory = engine::install_shims(&*start.host, &start.settings.program, &directory).map_err(error)?;
    say(cat!("-- cmake, ctest and cpack in ", directory, " now run rmake. Put that directory first on PATH.\n"))
}
