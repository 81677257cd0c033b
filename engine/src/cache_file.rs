//! Reading and writing `CMakeCache.txt`.

use std::io::ErrorKind;

use interpreter::{Error, Host};
use model::secrets::without_passwords;
use model::{ByteSlice, CacheEntry, CacheType, Model, Value, cat, path, put, text};

pub const CACHE_FILE: &str = "CMakeCache.txt";

/// The properties of an entry that are stored as internal entries called `<name>-<property>`.
const STORED_PROPERTIES: [&str; 3] = ["ADVANCED", "MODIFIED", "STRINGS"];

/// A pasted no-break space would make another entry that looks the same.
fn has_odd_space(text: &[u8]) -> bool {
    !text.is_ascii() && text.contains_str("\u{a0}")
}

/// The quote that a name needs to be read again, or `None` if no line can hold it.
fn quote_for(name: &[u8]) -> Option<&'static str> {
    let starts_oddly = matches!(name, [b'#' | b'"', ..] | [b'/', b'/', ..]) || name.trim_ascii_start() != name;
    let is_plain = !starts_oddly && name.find_byteset(":=").is_none() && !has_odd_space(name);
    (!name.contains(&b'\n') && (is_plain || !name.contains(&b'"'))).then_some(if is_plain { "" } else { "\"" })
}

/// Splits `name:type=value` or `name=value`. The name may stand in double quotes, and the value in single ones.
pub fn parse_entry(line: &[u8]) -> Option<(&[u8], CacheType, &[u8])> {
    let (name, rest) = match line.strip_prefix(b"\"").and_then(|rest| rest.split_once_str("\"")) {
        Some(quoted) => quoted,
        None => Some(line.split_at(line.find_byteset(":=")?)).filter(|(name, _)| !has_odd_space(name))?,
    };
    let (kind, value) = rest.split_once_str("=").filter(|(kind, _)| !has_odd_space(kind))?;
    let kind = match kind {
        [] => CacheType::Uninitialized,
        _ => CacheType::parse(kind.strip_prefix(b":")?).unwrap_or(CacheType::String),
    };
    let kept = value.rfind_not_byteset("\r\t ").map_or(0, |last| last + 1);
    let value = match &value[..kept] {
        [b'\'', inner @ .., b'\''] => inner,
        value => value,
    };
    Some((name, kind, value))
}

/// Returns whether the folder has a cache.
pub fn load(host: &dyn Host, binary_dir: &[u8], model: &mut Model) -> interpreter::Result<bool> {
    let file = path::join(binary_dir, CACHE_FILE);
    let text = match host.read(&file) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(false),
        text => text.map_err(|error| Error::message(cat!("Unable to read ", file, ": ", error.to_string())))?,
    };
    let text = text::of_file(&text).map_err(|cause| Error::message(cat!("Unable to read ", file, ": ", cause)))?;
    let offending = |(number, line): (usize, &[u8])| {
        let entry = cat!(without_passwords(line), text::odd_space_note(line));
        cat!("Parse error in cache file ", file, " on line ", number, ". Offending entry: ", entry)
    };
    read(model, text).map(|()| true).map_err(|line| Error::message(offending(line)))
}

/// Adds the entries of a cache file to the model, or gives the number and text of a line that is no entry.
fn read<'a>(model: &mut Model, text: &'a [u8]) -> Result<(), (usize, &'a [u8])> {
    let mut help = Vec::new();
    for (index, line) in text.lines().enumerate() {
        let line = line.trim_ascii_start();
        if let Some(comment) = line.strip_prefix(b"//") {
            match comment.strip_prefix(b"\\n") {
                Some(rest) => put!(help, "\n", rest),
                None => put!(help, comment),
            }
        } else if !line.is_empty() && !line.starts_with(b"#") {
            let (name, kind, value) = parse_entry(line).ok_or((index + 1, line))?;
            let stored = name
                .rsplit_once_str("-")
                .filter(|(_, suffix)| STORED_PROPERTIES.iter().any(|known| known.as_bytes() == *suffix));
            if let Some((owner, property)) = stored.filter(|_| kind == CacheType::Internal) {
                if let Some(entry) = model.cache_entry_mut(owner) {
                    entry.properties.set(property, value);
                }
            } else {
                let entry = CacheEntry { value: value.into(), kind, help: Value::new(&help), ..CacheEntry::default() };
                model.cache.insert(model.symbols.intern(name), entry);
            }
            help.clear();
        }
    }
    Ok(())
}

pub fn write(model: &Model) -> Vec<u8> {
    let mut entries: Vec<_> = model.cache.iter().map(|(&name, entry)| (model.symbols.name(name), entry)).collect();
    entries.sort_unstable_by_key(|&(name, _)| name);
    let mut out = Vec::with_capacity(entries.len() * 160);
    put!(out, "# This is the CMakeCache file.\n# For build in directory: ", model.root().binary_dir, "\n");
    put!(out, "# Each entry is KEY:TYPE=VALUE. Edit a value and build again to change a setting.\n");
    put!(out, "\n########################\n# EXTERNAL cache entries\n########################\n\n");
    for (name, entry) in entries.iter().filter(|(_, entry)| entry.kind != CacheType::Internal && !entry.is_placeholder)
    {
        write_entry(&mut out, name, entry.kind, &entry.value, &entry.help);
        out.push(b'\n');
    }
    put!(out, "\n########################\n# INTERNAL cache entries\n########################\n\n");
    for (name, entry) in entries {
        if entry.kind == CacheType::Internal {
            write_entry(&mut out, name, entry.kind, &entry.value, &entry.help);
        }
        for property in STORED_PROPERTIES {
            if let Some(value) = entry.properties.get(property) {
                let help = cat!(property, " property for variable: ", name);
                write_entry(&mut out, &cat!(name, "-", property), CacheType::Internal, value, &help);
            }
        }
    }
    out
}

fn write_entry(out: &mut Vec<u8>, name: &[u8], kind: CacheType, value: &[u8], help: &[u8]) {
    let Some(name_quote) = quote_for(name) else { return };
    for (index, mut line) in help.split_str("\n").enumerate().filter(|_| !help.is_empty()) {
        put!(*out, if index == 0 { "//" } else { "//\\n" });
        while let Some(space) = line.get(60..).and_then(|rest| rest.find_byte(b' ')) {
            put!(*out, line[..60 + space], "\n//");
            line = &line[60 + space..];
        }
        put!(*out, line, "\n");
    }
    // A line holds one entry, so a value ends at its first newline.
    let (whole, value) = (value, &value[..value.find_byte(b'\n').unwrap_or(value.len())]);
    let is_fragile = matches!(value, [.., b' ' | b'\t' | b'\r'] | [b'\'', .., b'\'']);
    let value_quote = if is_fragile { "'" } else { "" };
    put!(*out, name_quote, name, name_quote, ":", kind.name(), "=", value_quote, value, value_quote, "\n");
    if whole.len() > value.len() {
        put!(*out, "# WARNING: Value of ", name, " contained a newline and was\n#  truncated. Original value:\n");
        put!(*out, "# ", whole.replace("\n", "\n# \\n"), "\n");
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const PIECES: &str = "([a:=#/'\" \t\r\n\u{a0}\\\\-]|BOOL|INTERNAL|ADVANCED|//){0,8}";

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_entry_leaves_a_cache_that_can_be_read(name in PIECES, value in PIECES, help in PIECES) {
            let (mut model, mut again) = (Model::default(), Model::default());
            model.add_directory(model::Directory::default());
            let entry = CacheEntry { value: value.as_str().into(), kind: CacheType::String, help: help.repeat(9).into(), ..CacheEntry::default() };
            model.cache.insert(model.symbols.intern(name.as_bytes()), entry);
            prop_assert!(read(&mut again, &write(&model)).is_ok());
            let stored = quote_for(name.as_bytes()).and(value.split('\n').next());
            prop_assert_eq!(again.cache_entry(&name).map(|entry| entry.value.to_string()), stored.map(String::from));
            prop_assert!(again.cache.len() <= 1);
        }

        #[test]
        fn a_bad_line_is_named_by_its_number(lines in prop::collection::vec(PIECES, 0..6)) {
            let text = lines.join("\n");
            if let Err((number, line)) = read(&mut Model::default(), text.as_bytes()) {
                prop_assert_eq!(text.as_bytes().lines().nth(number - 1).map(<[u8]>::trim_ascii_start), Some(line));
            }
        }
    }

    #[test]
    fn an_entry_survives_writing_and_reading() {
        let mut model = Model::default();
        model.add_directory(model::Directory::default());
        let help = Value::from("word ".repeat(30) + "\nsecond line");
        let mut entry =
            CacheEntry { value: "a=b ".into(), kind: CacheType::String, help: help.clone(), ..CacheEntry::default() };
        entry.properties.set("ADVANCED", "1");
        model.cache.insert(model.symbols.intern(b"odd:name"), entry);
        let mut again = Model::default();
        read(&mut again, &write(&model).replace("\n", "\r\n")).unwrap();
        let entry = again.cache_entry("odd:name").unwrap();
        assert_eq!((&entry.value, &entry.help, entry.properties.is_on("ADVANCED")), (&"a=b ".into(), &help, true));
    }
}
