//! The words of random input. They come from the corpus and from the sources, so a new keyword is tried at once.

use std::path::Path;
use std::sync::LazyLock;

use fastrand::Rng;
use model::{ByteSlice, OrderedMap, OrderedSet, Value, cat, list, path};

use crate::pick;

/// The files under a folder of the repository, by their paths from there.
pub fn files(folder: &str) -> Vec<(Value, Value)> {
    let top = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(folder);
    let entries = walkdir::WalkDir::new(&top).sort_by_file_name().into_iter().flatten();
    let read = |file: &Path| Some((path::from_native(file.strip_prefix(&top).ok()?), std::fs::read(file).ok()?.into()));
    entries.filter_map(|entry| read(entry.path())).collect()
}

pub fn edge(rng: &mut Rng) -> Value {
    #[rustfmt::skip]
    const EDGES: &[&[u8]] = &[
        b"", b"", b" ", b";", b";;", b"a;b", b"-1", b"-2", b"0", b"1", b"2", b"3", b"ON", b"OFF", b"2147483647", b"-2147483648",
        b"4294967296", b"9223372036854775807", b"-9223372036854775808", b"18446744073709551615", b"99999999999999999999999",
        b"1e400", b"nan", b"0x", b"1.", b"1.2.3.4.5", b"1...<2", b"\xff", b"\xc3", "é".as_bytes(), "a😀".as_bytes(), b"\n", b"\\", b"[",
        b"]", b"\"", b"'", b"$<", b">", b"${", b"@", b"=", b"-", b"::", b":", b",", b"/", b".", b"..", b"//", b"a/", b"~", b"*", b"(",
        b"x-NOTFOUND", b"-l", b"-I", b"LINKER:", b"SHELL:", b"::@", b"</LINK_GROUP:a>", b"<LINK_GROUP:a>", b"<a>", b"<",
    ];
    pick(rng, EDGES).into()
}

fn is_capitals(word: &[u8]) -> bool {
    word.first().is_some_and(u8::is_ascii_uppercase)
        && word.iter().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || b"_{}-".contains(byte))
}

/// The strings of a Rust source.
pub fn strings(source: &[u8]) -> impl Iterator<Item = &[u8]> {
    source.lines().flat_map(|line| line.split_str("\"").skip(1).step_by(2))
}

/// The words in capitals in them.
fn capitals(source: &[u8]) -> impl Iterator<Item = Value> {
    let words = strings(source).flat_map(|text| text.split_str(" "));
    words.filter(|word| is_capitals(word)).map(|word| word.replace("{}", "C").into())
}

/// The keywords that the fields of a Rust source's structs declare.
fn fields(source: &[u8]) -> impl Iterator<Item = Value> {
    let names = source.lines().filter_map(|line| Some(line.strip_prefix(b"    ")?.split_once_str(": ")?.0));
    names.map(|name| Value::from(name.replace("pub ", "").replace("r#", "")).upper()).filter(|word| is_capitals(word))
}

fn distinct(words: impl Iterator<Item = Value>) -> Vec<Value> {
    words.collect::<OrderedSet<_>>().into_iter().collect()
}

pub fn capitals_under(folders: &[&str]) -> Vec<Value> {
    let sources: Vec<_> = folders.iter().flat_map(|folder| files(folder)).collect();
    distinct(sources.iter().flat_map(|(_, source)| capitals(source)))
}

/// The properties, the variables and their values.
pub static SETTINGS: LazyLock<Vec<Value>> =
    LazyLock::new(|| capitals_under(&["generator/src", "builtins/src/project", "model/src"]));
/// The variables that commands and modules read.
pub static VARIABLES: LazyLock<Vec<Value>> = LazyLock::new(|| {
    let all = capitals_under(&["generator/src", "builtins/src", "modules/src", "toolchain/src"]);
    all.into_iter().filter(|word| word.contains(&b'_')).collect()
});

/// The keywords in the sources that define a command.
pub fn keywords_near(command: &str) -> Vec<Value> {
    static SOURCES: LazyLock<Vec<(Value, Value)>> =
        LazyLock::new(|| [files("builtins/src"), files("modules/src")].concat());
    let declaration = format!("(\"{command}\"");
    let homes =
        SOURCES.iter().filter(|(_, source)| source.contains_str("Builtin") && source.contains_str(&declaration));
    let homes: Vec<&[u8]> = homes.map(|(file, _)| file.strip_suffix(b"mod.rs").unwrap_or(file)).collect();
    let near = SOURCES.iter().filter(|(file, _)| homes.iter().any(|home| file.starts_with(home)));
    distinct(near.flat_map(|(_, source)| capitals(source).chain(fields(source))))
}

/// A command's name in lower case, and its arguments as they are written.
pub fn calls(source: &[u8]) -> Vec<(Value, Vec<Value>)> {
    let tree = parser::parse(source);
    let written = |argument: &parser::Argument| match argument.quoting {
        parser::Quoting::Unquoted => argument.content.of(source).into(),
        parser::Quoting::Quoted => cat!("\"", argument.content.of(source), "\""),
        parser::Quoting::Bracket => crate::bracket(argument.content.of(source)),
    };
    let call = |command: &parser::Command| {
        (Value::new(command.name.of(source)).lower(), tree.arguments_of(command).iter().map(written).collect())
    };
    tree.commands.iter().map(call).collect()
}

/// The arguments of each call in the corpus, by command.
pub static EXAMPLES: LazyLock<OrderedMap<Value, Vec<Vec<Value>>>> = LazyLock::new(|| {
    let mut examples = OrderedMap::<Value, Vec<_>>::default();
    for (_, source) in
        files("corpus").iter().filter(|(file, _)| file.ends_with(b".cmake") || file.ends_with(b"Lists.txt"))
    {
        calls(source).into_iter().for_each(|(name, arguments)| examples.entry(name).or_default().push(arguments));
    }
    examples
});

/// What the projects of these tests have.
pub fn noun(rng: &mut Rng) -> Value {
    const NOUNS: [&str; 22] = [
        "app",
        "app",
        "core",
        "core",
        "shared",
        "objects",
        "face",
        "ns::imported",
        "task",
        "a.c",
        "b.cpp",
        "c.f90",
        "a.h",
        "/source/a.c",
        "/source",
        "sub",
        "list",
        "x",
        "C",
        "CXX",
        "Debug",
        "callback",
    ];
    pick(rng, &NOUNS).into()
}

/// A generator expression, of any name and with any parameters.
pub fn expression(rng: &mut Rng, depth: usize) -> Value {
    static WORDS: LazyLock<Vec<Value>> = LazyLock::new(|| capitals_under(&["generator/src/expression"]));
    let name = match rng.usize(..12) {
        0 => cat!(rng.usize(..2)),
        1 => cat!(
            "TARGET_",
            pick(rng, &WORDS),
            "FILE",
            pick(rng, &["", "_NAME", "_DIR", "_BASE_NAME", "_PREFIX", "_SUFFIX"])
        ),
        2 => cat!(pick(rng, &["C", "CXX"]), "_COMPILER_", pick(rng, &WORDS)),
        3 | 4 => cat!(pick(rng, &["LIST", "PATH", "STRING"]), ":", pick(rng, &WORDS)),
        5 => return cat!("$<TARGET_PROPERTY:", noun(rng), ",", pick(rng, &SETTINGS), ">"),
        _ => pick(rng, &WORDS),
    };
    let parameter = |rng: &mut Rng| match rng.usize(..9) {
        0 | 1 if depth > 0 => expression(rng, depth - 1),
        2 => pick(rng, &WORDS),
        3 => cat!(pick(rng, &WORDS), ":", if rng.bool() { edge(rng) } else { noun(rng) }),
        4..=6 => edge(rng),
        _ => noun(rng),
    };
    let parameters: Vec<Value> = (0..pick(rng, &[0, 1, 1, 1, 2, 2, 3, 4])).map(|_| parameter(rng)).collect();
    let separator = if parameters.is_empty() {
        ""
    } else if name.contains(&b':') {
        ","
    } else {
        ":"
    };
    cat!("$<", name, separator, list::join_with(parameters, ","), ">")
}

/// Any value, written as one argument.
pub fn argument(rng: &mut Rng) -> Value {
    crate::bracket(match rng.usize(..10) {
        0 => expression(rng, 1),
        1 => cat!(noun(rng), edge(rng)),
        2 => cat!(edge(rng), edge(rng)),
        3..=5 => edge(rng),
        _ => noun(rng),
    })
}
