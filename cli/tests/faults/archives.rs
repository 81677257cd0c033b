//! An archive that tries to lead out of its destination.

use std::io::Cursor;
use std::os::unix::fs::MetadataExt;

use archive::{Entry, Format, Kind, Settings};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::common::{Folder, RMAKE};
use crate::support::{entries, fetching};

fn entry(name: &str, kind: Kind) -> Entry {
    Entry { name: name.into(), size: (kind == Kind::File).into(), kind, mode: 0o700, ..Entry::default() }
}

fn link(name: &str, target: &str) -> Entry {
    entry(name, Kind::Symlink(target.into()))
}

/// `None` if the format cannot hold these entries.
fn packed(format: Format, entries: &[Entry]) -> Option<Vec<u8>> {
    let (mut file, settings) = (Cursor::new(Vec::new()), Settings { format, compression: None, level: Some(1) });
    archive::write(&mut file, settings, |add| entries.iter().try_for_each(|entry| add(entry, &mut &b"x"[..]))).ok()?;
    Some(file.into_inner())
}

/// Makes the folder `outside`, and returns a way to see any change to it.
fn watch_outside(folder: &Folder) -> impl Fn() -> String {
    folder.write("outside/a", "precious");
    folder.write("outside/b/a", "precious");
    || {
        let describe = |file: std::path::PathBuf| {
            let found = file.symlink_metadata().unwrap();
            format!("{:?}\n", (&file, found.mode(), found.nlink(), found.len(), found.modified().unwrap()))
        };
        entries(&folder.path("outside")).into_iter().chain([folder.path("outside")]).map(describe).collect()
    }
}

#[test]
fn no_format_and_no_command_writes_outside() {
    let folder = fetching("FetchContent", "URL ${CMAKE_SOURCE_DIR}/packed");
    let (outside, look) = (folder.path("outside").display().to_string(), watch_outside(&folder));
    let (before, file) = (look(), |name: &str| entry(name, Kind::File));
    let attempts = [
        vec![file("../outside/a")],
        vec![file("../../outside/a")],
        vec![file(&format!("{outside}/a"))],
        vec![link("l", &outside), file("l/a")],
    ];
    let in_tar = [
        vec![entry("h", Kind::HardLink(format!("{outside}/a").into()))],
        vec![link("l", &outside), entry("h", Kind::HardLink("l/a".into()))],
        vec![file("f"), entry("f/pipe", Kind::Special), link("f", &outside), file("f/a")],
    ];
    let formats = [Format::Pax, Format::Zip, Format::SevenZip];
    let mut archives: Vec<_> =
        formats.iter().flat_map(|&format| attempts.iter().map(move |it| packed(format, it))).collect();
    archives.extend(in_tar.iter().map(|entries| packed(Format::Pax, entries)));
    let mut ar = archive::ar::MAGIC.to_vec();
    archive::ar::append(&mut ar, b"../outside/a/", 0, 1, &mut &b"x"[..]).unwrap();
    folder.write("script", "file(ARCHIVE_EXTRACT INPUT packed DESTINATION inside)");
    for archive in archives.into_iter().chain([Some(ar)]) {
        folder.write("packed", &archive.unwrap());
        for line in ["$RMAKE -P script", "mkdir inside; cd inside; $RMAKE -E tar xf ../packed", "$RMAKE -S . -B build"]
        {
            let (status, output) = folder.shell(&format!("rm -rf inside; {line}"));
            assert!(status == 1 && output.contains("archive_write_header"), "{line}: {output}");
            assert_eq!(look(), before, "{line}");
        }
    }
}

#[test]
fn a_link_that_changes_does_not_lead_the_mode_of_a_folder_outside() {
    let folder = Folder::new();
    let (look, directory) = (watch_outside(&folder), |name| entry(name, Kind::Directory));
    let entries = [directory("p/"), link("l", "p"), directory("l/b/"), link("q/b", "../../outside/b"), link("l", "q")];
    folder.write("inside/packed", &packed(Format::Pax, &entries).unwrap());
    let before = look();
    assert_eq!(folder.shell("cd inside; $RMAKE -E tar xf packed").0, 0);
    assert_eq!(look(), before);
}

fn any_entry() -> impl Strategy<Value = Entry> {
    let name = || "(a|b|\\.)(/(a|b)){0,2}";
    let target = prop_oneof![name(), "(\\.\\./){1,3}outside(/a|/b)?", "(a|b)/\\.\\.(/\\.\\.)?"];
    let kind = prop_oneof![
        Just(Kind::File),
        Just(Kind::Directory),
        Just(Kind::Special),
        target.prop_map(|target| Kind::Symlink(target.into())),
        name().prop_map(|original| Kind::HardLink(original.into())),
    ];
    (name(), kind).prop_map(|(name, kind)| entry(&name, kind))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_order_of_links_and_files_writes_outside(entries in prop::collection::vec(any_entry(), 1..8)) {
        let folder = Folder::new();
        let look = watch_outside(&folder);
        folder.write("inside/packed", &packed(Format::Pax, &entries).unwrap());
        let (before, mut command) = (look(), folder.command(RMAKE));
        let ended = command.args(["-E", "tar", "xf", "packed"]).current_dir(folder.path("inside")).output().unwrap();
        prop_assert!(matches!(ended.status.code(), Some(0 | 1)));
        prop_assert_eq!(look(), before);
    }
}
