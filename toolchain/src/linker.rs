//! Linkers: how each is recognised and what it can do.

use model::text::{boolean, is_off, is_on};
use model::{ByteSlice, Value};

use crate::rows::{Row, Seeder, at_least, fallback, set};

pub struct Linker {
    pub id: &'static str,
    /// How its version line starts, after any vendor's name.
    banner: &'static str,
    /// The first versions with `--push-state`, with `--dependency-file`, and whose dependency files can be trusted.
    push_state: &'static str,
    depfile: &'static str,
    reliable_depfile: &'static str,
}

static LINKERS: &[Linker] = &[
    Linker { id: "MOLD", banner: "mold ", push_state: "0", depfile: "0", reliable_depfile: "0" },
    Linker { id: "LLD", banner: "LLD ", push_state: "7", depfile: "12", reliable_depfile: "12" },
    Linker { id: "GNUgold", banner: "GNU gold ", push_state: "1.12", depfile: "1.16", reliable_depfile: "2" },
    Linker { id: "GNU", banner: "GNU ld ", push_state: "2.25", depfile: "2.35", reliable_depfile: "2.41" },
];

impl Linker {
    /// The linker whose version line is in a log, and that version.
    pub fn recognize(log: &[u8]) -> Option<(&'static Linker, Value)> {
        LINKERS.iter().find_map(|linker| {
            let line = log.lines().find(|line| line.len() < 200 && line.contains_str(linker.banner))?;
            let (_, mut rest) = line.split_once_str(linker.banner)?;
            if rest.starts_with(b"(") {
                rest = rest.rsplit_once_str(")")?.1;
            }
            let mut numbers = rest.split(|byte| !byte.is_ascii_digit() && *byte != b'.');
            let version = numbers.find(|number| !number.is_empty())?;
            Some((linker, model::list::join_with(version.split_str(".").take(3), ".")))
        })
    }

    pub fn describe(&self, version: &[u8], facts: &mut Seeder) {
        facts.set("CMAKE_{L}_LINKER_PUSHPOP_STATE_SUPPORTED", boolean(at_least(version, self.push_state)));
        facts.set("CMAKE_{L}_LINKER_DEPFILE_SUPPORTED", boolean(at_least(version, self.depfile)));
        facts.set("_CMAKE_{L}_LINKER_DEPFILE_RELIABLE", boolean(at_least(version, self.reliable_depfile)));
    }
}

const WHOLE_ARCHIVE: &str = "CMAKE_{L}_LINK_LIBRARY_USING_WHOLE_ARCHIVE";
pub(crate) const ATTRIBUTES: &str = "LIBRARY_TYPE=STATIC;DEDUPLICATION=YES;OVERRIDE=DEFAULT";

const GNU_LIKE: &[Row] = &[
    set("CMAKE_{L}_LINKER_DEPFILE_FLAGS", "LINKER:--dependency-file=<DEP_FILE>"),
    set("CMAKE_{L}_LINKER_DEPFILE_FORMAT", "gcc"),
    set("CMAKE_{L}_LINK_OPTIONS_WARNING_AS_ERROR", "LINKER:--fatal-warnings"),
    fallback("CMAKE_{L}_LINK_WHAT_YOU_USE_FLAG", "LINKER:--no-as-needed"),
    set("CMAKE_{L}_LINK_LIBRARY_USING_WHOLE_ARCHIVE_SUPPORTED", "TRUE"),
    set("CMAKE_{L}_LINK_LIBRARY_WHOLE_ARCHIVE_ATTRIBUTES", ATTRIBUTES),
    fallback("CMAKE_LINKER_PUSHPOP_STATE_SUPPORTED", "${CMAKE_{L}_LINKER_PUSHPOP_STATE_SUPPORTED}"),
    fallback("CMAKE_LINK_LIBRARY_USING_WHOLE_ARCHIVE", "${CMAKE_{L}_LINK_LIBRARY_USING_WHOLE_ARCHIVE}"),
    set("CMAKE_LINK_LIBRARY_USING_WHOLE_ARCHIVE_SUPPORTED", "TRUE"),
    set("CMAKE_LINK_LIBRARY_WHOLE_ARCHIVE_ATTRIBUTES", ATTRIBUTES),
];

/// Sets the link features of a language whose linker has been described.
pub fn seed(seeder: &mut Seeder) {
    seeder.set("CMAKE_{L}_LINKER_INFORMATION_LOADED", "1");
    if seeder.value("CMAKE_{L}_PLATFORM_LINKER_ID").is_empty() {
        return;
    }
    let whole_archive = if is_on(&seeder.value("CMAKE_{L}_LINKER_PUSHPOP_STATE_SUPPORTED")) {
        "LINKER:--push-state,--whole-archive;<LINK_ITEM>;LINKER:--pop-state"
    } else {
        "LINKER:--whole-archive;<LINK_ITEM>;LINKER:--no-whole-archive"
    };
    seeder.set(WHOLE_ARCHIVE, whole_archive);
    seeder.apply(GNU_LIKE);
    let allowed = seeder.get("CMAKE_LINK_DEPENDS_USE_LINKER").is_none_or(|wanted| !is_off(&wanted));
    let reliable = is_on(&seeder.value("_CMAKE_{L}_LINKER_DEPFILE_RELIABLE"));
    seeder.set("CMAKE_{L}_LINK_DEPENDS_USE_LINKER", boolean(allowed && reliable));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_linker_is_known_by_its_version_line() {
        let lines = [
            ("GNU ld (GNU Binutils for Debian) 2.40", "GNU 2.40"),
            ("GNU ld version 2.35.2-43.el9", "GNU 2.35.2"),
            ("GNU gold (GNU Binutils for Debian 2.40) 1.16", "GNUgold 1.16"),
            ("Debian LLD 15.0.6 (compatible with GNU linkers)", "LLD 15.0.6"),
            ("mold 2.30.0 (compatible with GNU ld)", "MOLD 2.30.0"),
        ];
        for (line, expected) in lines {
            let (linker, version) = Linker::recognize(line.as_bytes()).unwrap();
            assert_eq!(format!("{} {version}", linker.id), expected);
        }
    }
}
