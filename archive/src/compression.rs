//! Compressed streams.

use std::io::{self, BufRead, Read, Write};

use lzma_rust2::{LzmaOptions, LzmaReader, LzmaWriter, XzOptions, XzReader, XzWriter};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    None,
    Deflate,
    Bzip2,
    /// The `.Z` format, which can only be written.
    Compress,
    Lzma,
    Xz,
    /// In 7z archives only.
    Ppmd,
    Zstd,
}

impl Compression {
    pub(crate) fn of_stream(start: &[u8]) -> Compression {
        match start {
            [0x1f, 0x8b, ..] => Compression::Deflate,
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => Compression::Bzip2,
            [0x5d, 0, 0, ..] => Compression::Lzma,
            b"\xfd7zXZ\0" => Compression::Xz,
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Compression::Zstd,
            _ => Compression::None,
        }
    }

    pub(crate) fn decoder<'a>(self, source: impl BufRead + 'a) -> io::Result<Box<dyn Read + 'a>> {
        Ok(match self {
            Compression::None | Compression::Ppmd | Compression::Compress => Box::new(source),
            Compression::Deflate => Box::new(flate2::bufread::MultiGzDecoder::new(source)),
            Compression::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(source)),
            Compression::Lzma => Box::new(LzmaReader::new_mem_limit(source, u32::MAX, None)?),
            Compression::Xz => Box::new(XzReader::new(source, true)),
            Compression::Zstd => Box::new(zstd::Decoder::with_buffer(source)?),
        })
    }

    /// Compresses what `produce` writes.
    pub(crate) fn encode(
        self,
        sink: &mut dyn Write,
        level: Option<u32>,
        produce: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        macro_rules! through {
            ($encoder:expr) => {{
                let mut encoder = $encoder;
                produce(&mut encoder)?;
                encoder.finish().map(drop)
            }};
        }
        let usual = level.unwrap_or(6);
        match self {
            Compression::None => produce(sink),
            Compression::Deflate => through!(flate2::write::GzEncoder::new(sink, flate2::Compression::new(usual))),
            Compression::Bzip2 => {
                through!(bzip2::write::BzEncoder::new(sink, bzip2::Compression::new(level.unwrap_or(9))))
            }
            Compression::Compress => through!(crate::lzw::Encoder::new(sink)),
            Compression::Lzma => through!(LzmaWriter::new_use_header(sink, &LzmaOptions::with_preset(usual), None)?),
            Compression::Xz => through!(XzWriter::new(sink, XzOptions::with_preset(usual))?),
            Compression::Zstd => through!({
                let mut encoder = zstd::Encoder::new(sink, level.unwrap_or(3) as i32)?;
                encoder.include_checksum(true)?;
                encoder
            }),
            Compression::Ppmd => Err(io::Error::other("PPMd is supported only for 7zip")),
        }
    }
}
