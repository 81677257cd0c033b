//! The kinds of package, which cpack calls generators.

use archive::Compression::{self, Bzip2, Compress, Deflate, Lzma, Ppmd, Xz, Zstd};
use archive::Format::{self as Container, RestrictedPax, SevenZip, Zip};
use model::{Value, cat};

use crate::Fallible;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Archive,
    /// An archive behind a shell script that unpacks it.
    Script,
    Debian,
    /// A description of the project, for another tool.
    External,
}

#[derive(Clone, Copy)]
pub struct Format {
    pub name: &'static str,
    pub extension: &'static str,
    pub family: Family,
    pub container: Container,
    pub compression: Compression,
}

const fn plain(name: &'static str, extension: &'static str, container: Container, compression: Compression) -> Format {
    Format { name, extension, family: Family::Archive, container, compression }
}

const FORMATS: &[Format] = &[
    plain("7Z", ".7z", SevenZip, Lzma),
    plain("7Z_BZ2", ".7z", SevenZip, Bzip2),
    plain("7Z_DEFLATE", ".7z", SevenZip, Deflate),
    plain("7Z_LZMA", ".7z", SevenZip, Lzma),
    plain("7Z_LZMA2", ".7z", SevenZip, Xz),
    plain("7Z_PPMD", ".7z", SevenZip, Ppmd),
    plain("7Z_STORE", ".7z", SevenZip, Compression::None),
    plain("7Z_ZSTD", ".7z", SevenZip, Zstd),
    Format { family: Family::Debian, ..plain("DEB", ".deb", Container::GnuTar, Deflate) },
    Format { family: Family::External, ..plain("External", ".json", Container::GnuTar, Compression::None) },
    Format { family: Family::Script, ..plain("STGZ", ".sh", RestrictedPax, Deflate) },
    plain("TAR", ".tar", Container::GnuTar, Compression::None),
    plain("TBZ2", ".tar.bz2", RestrictedPax, Bzip2),
    plain("TGZ", ".tar.gz", RestrictedPax, Deflate),
    plain("TXZ", ".tar.xz", RestrictedPax, Xz),
    plain("TZ", ".tar.Z", RestrictedPax, Compress),
    plain("TZST", ".tar.zst", RestrictedPax, Zstd),
    plain("ZIP", ".zip", Zip, Deflate),
    plain("ZIP_BZ2", ".zip", Zip, Bzip2),
    plain("ZIP_DEFLATE", ".zip", Zip, Deflate),
    plain("ZIP_STORE", ".zip", Zip, Compression::None),
    plain("ZIP_ZSTD", ".zip", Zip, Zstd),
];

const UNIMPLEMENTED: &str = "AppImage Bundle CygwinBinary CygwinSource DragNDrop FreeBSD IFW INNOSETUP NSIS NSIS64 \
    NuGet RPM WIX ZIP_LZMA ZIP_LZMA2 productbuild";

pub fn names() -> impl Iterator<Item = &'static str> {
    FORMATS.iter().map(|format| format.name)
}

impl Format {
    pub fn named(name: &Value) -> Fallible<Format> {
        FORMATS.iter().copied().find(|format| name == format.name).ok_or_else(|| {
            let is_known = UNIMPLEMENTED.split_ascii_whitespace().any(|known| name == known);
            let lead = if is_known {
                "rmake does not implement the CPack generator "
            } else {
                "Could not create CPack generator: "
            };
            cat!(lead, name, "\nrpack has ", model::list::join_with(names(), ", "), ".")
        })
    }
}
