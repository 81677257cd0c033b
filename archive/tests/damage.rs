//! A damaged archive gives entries or an error, and never a panic or endless content.

use std::io::{self, Cursor, Read};
use std::sync::LazyLock;

use archive::{Compression, Entry, Format, Kind, Settings};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

/// Far more than any of the samples can hold.
const ENDLESS: u64 = 64 << 20;

static SAMPLES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let entry = |name: &str, kind, size| Entry { name: name.into(), kind, mode: 0o644, size, ..Entry::default() };
    let entries = [
        entry("d/", Kind::Directory, 0),
        entry(&"n".repeat(120), Kind::File, 4),
        entry("l", Kind::Symlink("d".into()), 0),
    ];
    let methods = [Compression::None, Compression::Deflate, Compression::Bzip2, Compression::Xz, Compression::Zstd];
    let others = [Format::GnuTar, Format::Zip, Format::SevenZip].map(|format| (format, Compression::None));
    let pack = |(format, method)| {
        let (mut file, settings) =
            (Cursor::new(Vec::new()), Settings { format, compression: Some(method), level: Some(1) });
        archive::write(&mut file, settings, |add| {
            entries.iter().try_for_each(|entry| add(entry, &mut &b"text"[..entry.size as usize]))
        })
        .unwrap();
        file.into_inner()
    };
    let mut ar = archive::ar::MAGIC.to_vec();
    for (name, text) in [("//", "long_name/\n"), ("/0", "odd"), ("b/", "even")] {
        archive::ar::append(&mut ar, name.as_bytes(), 1, text.len() as u64, &mut text.as_bytes()).unwrap();
    }
    methods.map(|method| (Format::Pax, method)).into_iter().chain(others).map(pack).chain([ar]).collect()
});

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn damage_is_survived(
        sample: Index,
        changes in prop::collection::vec((any::<Index>(), prop_oneof![any::<u8>(), b'/'..=b'9', Just(0xff)]), 0..6),
        end: Option<Index>,
    ) {
        let mut file = sample.get(&SAMPLES).clone();
        let is_whole = changes.is_empty() && end.is_none();
        changes.into_iter().for_each(|(place, byte)| *place.get_mut(&mut file) = byte);
        file.truncate(end.map_or(file.len(), |end| end.index(file.len())));
        let mut total = 0;
        let outcome = archive::read(Cursor::new(file), &mut |_, content| {
            io::copy(&mut content.take(ENDLESS), &mut io::sink()).map(|size| total += size)
        });
        prop_assert!(total < ENDLESS && (outcome.is_ok() || !is_whole));
    }
}
