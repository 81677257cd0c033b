//! `file(ARCHIVE_CREATE)` and `file(ARCHIVE_EXTRACT)`, and the work that they share with `-E tar`.

mod entries;
mod pack;
mod unpack;

use archive::{Compression, Format, Settings};
pub use entries::{Entries, Owners, seconds};
use interpreter::prelude::*;
use model::Diagnostic;
pub use pack::Packing;
pub use unpack::Unpacking;

use crate::script::forms::{reason, require_values};

/// Reports a problem on one line, and returns false.
fn complain(cx: &mut Context, text: impl Into<Value>) -> bool {
    cx.report(Diagnostic::bare_error(text));
    false
}

/// Names are kept byte for byte, which is right for these encodings only.
pub fn check_encoding(encoding: &[u8]) -> Result {
    match encoding {
        b"" | b"UTF-8" | b"OEM" => Ok(()),
        other => Err(Error::unimplemented(cat!("the archive encoding ", other))),
    }
}

pub fn highest_level(format: Format, compression: Option<Compression>) -> u32 {
    if compression == Some(Compression::Zstd) && format != Format::Zip { 19 } else { 9 }
}

fn failed(text: impl Into<Value>) -> Error {
    Error::usage(text).fatal()
}

#[derive(Arguments)]
#[arguments(unknown = "Unrecognized argument: \"{}\"")]
pub struct Create {
    output: Value,
    paths: Vec<Value>,
    format: Value,
    compression: Value,
    compression_level: Value,
    encoding: Value,
    mtime: Value,
    threads: Value,
    working_directory: Value,
    verbose: bool,
    #[missing]
    missing: Vec<Value>,
}

impl Command for Create {
    fn run(mut self, cx: &mut Context) -> Result {
        self.missing.retain(|keyword| keyword != "MTIME" && keyword != "WORKING_DIRECTORY");
        require_values(&self.missing).map_err(Error::fatal)?;
        check_encoding(&self.encoding)?;
        let settings = self.settings()?;
        if !self.threads.iter().all(u8::is_ascii_digit) {
            return Err(failed(cat!("number of threads ", self.threads, " should be at least 0")));
        }
        if self.paths.is_empty() {
            return Err(failed("ARCHIVE_CREATE requires a non-empty list of PATHS"));
        }
        let directory = path::absolute(&self.working_directory, &cx.host.current_directory());
        let packing = Packing { settings, directory, time: self.mtime, is_verbose: self.verbose };
        packing
            .run(cx, &self.output, &self.paths)
            .then_some(())
            .ok_or_else(|| failed(cat!("failed to compress: ", self.output)))
    }
}

impl Create {
    fn settings(&self) -> Result<Settings> {
        let format = if self.format.is_empty() { Some(Format::default()) } else { Format::parse(&self.format) };
        let format = format.ok_or_else(|| failed(cat!("archive format ", self.format, " not supported")))?;
        let compression = match self.compression.bytes() {
            b"" => None,
            b"None" => Some(Compression::None),
            b"BZip2" => Some(Compression::Bzip2),
            b"Deflate" | b"GZip" => Some(Compression::Deflate),
            b"LZMA" => Some(Compression::Lzma),
            b"LZMA2" | b"XZ" => Some(Compression::Xz),
            b"Zstd" => Some(Compression::Zstd),
            b"PPMd" if format == Format::SevenZip => Some(Compression::Ppmd),
            b"PPMd" => return Err(failed(cat!("PPMd compression is not supported for ", self.format, " format"))),
            other => return Err(failed(cat!("compression type ", other, " is not supported"))),
        };
        let (given, highest) = (&self.compression_level, highest_level(format, compression));
        let level = text::integer(given).and_then(|level| u32::try_from(level).ok()).filter(|&level| level <= highest);
        if level.is_none() && !given.is_empty() {
            return Err(failed(cat!(
                "compression level ",
                given,
                " for ",
                self.compression,
                " should be in range 0 to ",
                highest
            )));
        }
        if level.is_some() && compression == Some(Compression::None) {
            let problem = "compression level is not supported for compression \"None\". Provided compression level: ";
            return Err(failed(cat!(problem, given)));
        }
        Ok(Settings { format, compression, level: level.filter(|&level| level > 0) })
    }
}

#[derive(Arguments)]
#[arguments(unknown = "Unrecognized argument: \"{}\"")]
pub struct Extract {
    input: Value,
    destination: Value,
    encoding: Value,
    patterns: Vec<Value>,
    list_only: bool,
    verbose: bool,
    touch: bool,
    #[missing]
    missing: Vec<Value>,
}

impl Command for Extract {
    fn run(self, cx: &mut Context) -> Result {
        require_values(&self.missing).map_err(Error::fatal)?;
        check_encoding(&self.encoding)?;
        let unpacking = Unpacking { patterns: self.patterns, is_verbose: self.verbose, touches: self.touch };
        if self.list_only {
            return unpacking
                .list(cx, &self.input)
                .then_some(())
                .ok_or_else(|| failed(cat!("failed to list: ", self.input)));
        }
        let destination = cx.binary_path(&self.destination);
        let not_made = |error| failed(cat!("failed to create directory: ", destination, " because: ", reason(&error)));
        cx.host.create_directories(&destination).map_err(not_made)?;
        let input = if self.destination.is_empty() {
            self.input
        } else {
            path::absolute(&self.input, &cx.host.current_directory())
        };
        unpacking
            .extract(cx, &input, &destination)
            .then_some(())
            .ok_or_else(|| failed(cat!("failed to extract:\n  ", input)))
    }
}
