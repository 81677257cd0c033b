//! `-E tar`.

use archive::{Compression, Format, Settings};
use builtins::script::file::archives::{Packing, Unpacking, check_encoding, highest_level};
use interpreter::prelude::*;

use super::{Outcome, Stop, complain};

#[derive(Default)]
struct Options {
    files: Vec<Value>,
    format: Format,
    methods: Vec<Compression>,
    level: Option<i64>,
    time: Value,
    touches: bool,
}

fn refuse<T>(text: impl Into<Value>) -> std::result::Result<T, Stop> {
    Err(Stop::Error(text.into()))
}

pub fn run(cx: &mut Context, words: &[Value]) -> Outcome {
    let (letters, archive, mut options) = (&words[0], &words[1], Options::default());
    let (before, after) = words[2..].split_at(words[2..].iter().take_while(|word| *word != "--").count());
    before.iter().try_for_each(|word| options.read(cx, word))?;
    options.files.extend(after.iter().skip(1).cloned());
    let (mut action, mut is_verbose) = (None, false);
    for &letter in letters.strip_prefix(b"-").unwrap_or(letters) {
        match letter {
            b'c' | b't' | b'x' => action = Some(letter),
            b'z' => options.methods.push(Compression::Deflate),
            b'j' => options.methods.push(Compression::Bzip2),
            b'J' => options.methods.push(Compression::Xz),
            b'v' => is_verbose = true,
            b'f' => {}
            _ => drop(complain(cx, cat!("tar: Unknown argument: ", [letter]))),
        }
    }
    let (settings, directory) = (options.settings()?, cx.host.current_directory());
    let unpacking = Unpacking { patterns: options.files, is_verbose, touches: options.touches };
    let (is_done, doing) = match action {
        Some(b't') => (unpacking.list(cx, archive), "listing"),
        Some(b'x') => (unpacking.extract(cx, archive, &directory), "extracting"),
        Some(_) => {
            if unpacking.patterns.is_empty() {
                complain(cx, "tar: No files or directories specified");
            }
            (
                Packing { settings, directory, time: options.time, is_verbose }.run(cx, archive, &unpacking.patterns),
                "creating",
            )
        }
        None => return refuse("tar: No action specified. Please choose: 't' (list), 'c' (create) or 'x' (extract)"),
    };
    if is_done { Ok(0) } else { refuse(cat!("Problem ", doing, " tar:\n  ", archive)) }
}

impl Options {
    fn read(&mut self, cx: &Context, word: &Value) -> std::result::Result<(), Stop> {
        let (name, value) = word.split_once_str("=").unwrap_or((word, b""));
        let number = || {
            text::integer(value)
                .map_or_else(|| refuse(cat!("Invalid ", name, " value: '", value, "' - not a number")), Ok)
        };
        match (name, Format::parse(value)) {
            _ if !word.starts_with(b"--") => self.files.push(word.clone()),
            (b"--zstd", _) => self.methods.push(Compression::Zstd),
            (b"--lzma", _) => self.methods.push(Compression::Lzma),
            (b"--touch", _) => self.touches = true,
            (b"--mtime", _) => self.time = value.into(),
            (b"--files-from", _) => self.read_list(cx, value)?,
            (b"--format", Some(format)) => self.format = format,
            (b"--format", None) => return refuse(cat!("Unknown -E tar --format= argument: ", value)),
            (b"--cmake-tar-compression-level", _) => self.level = Some(number()?),
            (b"--cmake-tar-threads", _) => drop(number()?),
            (b"--cmake-tar-encoding", _) => {
                check_encoding(value).or_else(|error| refuse(error.text().unwrap_or(word)))?
            }
            (b"--cmake-tar-compression-method", _) => self.methods.push(match value {
                b"none" | b"store" => Compression::None,
                b"deflate" | b"gzip" => Compression::Deflate,
                b"bzip2" => Compression::Bzip2,
                b"lzma" => Compression::Lzma,
                b"lzma2" | b"xz" => Compression::Xz,
                b"ppmd" => Compression::Ppmd,
                b"zstd" => Compression::Zstd,
                _ => return refuse(cat!("Unknown ", name, " value: '", value, "'")),
            }),
            _ => return refuse(cat!("Unknown option to -E tar: ", word)),
        }
        Ok(())
    }

    fn read_list(&mut self, cx: &Context, file: &[u8]) -> std::result::Result<(), Stop> {
        let Ok(text) = cx.host.read(file) else {
            let problem = if cx.host.is_directory(file) { "is a directory" } else { "not found" };
            return refuse(cat!("-E tar --files-from= file '", file, "' ", problem));
        };
        let text = text::of_file(&text).or_else(|cause| refuse(cat!("-E tar --files-from='", file, "': ", cause)))?;
        for line in text.lines().filter(|line| !line.is_empty()) {
            match line.strip_prefix(b"--add-file=").or(Some(line).filter(|line| line[0] != b'-')) {
                Some(name) => self.files.push(name.into()),
                None => return refuse(cat!("-E tar --files-from='", file, "' file invalid line:\n", line, "\n")),
            }
        }
        Ok(())
    }

    fn settings(&self) -> std::result::Result<Settings, Stop> {
        let (format, compression) = (self.format, self.methods.first().copied());
        let highest = highest_level(format, compression);
        match self.level {
            _ if self.methods.len() > 1 => {
                refuse("Can only compress a tar file one way; at most one flag of z, j, or J may be used")
            }
            Some(_) if compression.is_none() && !matches!(format, Format::Zip | Format::SevenZip) => {
                refuse("Can not use --cmake-tar-compression-level without compression algorithm selection")
            }
            Some(level) if !(0..=highest.into()).contains(&level) => {
                refuse(cat!("Compression level must be between 0 and ", highest, ". Got ", level))
            }
            level => {
                Ok(Settings { format, compression, level: level.filter(|&level| level > 0).map(|level| level as u32) })
            }
        }
    }
}
