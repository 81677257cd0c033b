//! Paths as C++'s `std::filesystem` reads them: a trailing slash is an empty last element.

use std::hash::BuildHasher;

use model::{ByteSlice, Value, cat, path};
use rustc_hash::FxBuildHasher;

pub fn is_absolute(path: &[u8]) -> bool {
    path.starts_with(b"/")
}

pub fn root(path: &[u8]) -> &[u8] {
    &path[..usize::from(is_absolute(path))]
}

pub fn relative_part(path: &[u8]) -> &[u8] {
    &path[path.iter().take_while(|&&byte| byte == b'/').count()..]
}

pub fn parent(path: &[u8]) -> &[u8] {
    if relative_part(path).is_empty() {
        return path;
    }
    let directory = without_name(path);
    let end = directory.iter().rposition(|&byte| byte != b'/').map_or(root(path).len(), |last| last + 1);
    &path[..end]
}

pub fn without_name(path: &[u8]) -> &[u8] {
    &path[..path.len() - path::name(path).len()]
}

/// A name's first byte never starts its extension.
pub fn extension(path: &[u8], last_only: bool) -> &[u8] {
    let rest = match path::name(path) {
        [] | b".." => &[],
        [_, rest @ ..] => rest,
    };
    let dot = if last_only { rest.rfind_byte(b'.') } else { rest.find_byte(b'.') };
    &rest[dot.unwrap_or(rest.len())..]
}

pub fn stem(path: &[u8], last_only: bool) -> &[u8] {
    let name = path::name(path);
    let shortest = name.len() - extension(name, true).len();
    // The long extension is looked for in what the short one leaves, where `..` has none.
    if last_only { &name[..shortest] } else { &name[..shortest - extension(&name[..shortest], false).len()] }
}

pub fn without_extension(path: &[u8], last_only: bool) -> &[u8] {
    &path[..path.len() - extension(path, last_only).len()]
}

/// The root, the names, and an empty element for a trailing slash.
pub fn elements(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    let rest = relative_part(path);
    let names = rest.split(|&byte| byte == b'/').filter(|name| !name.is_empty());
    is_absolute(path).then(|| root(path)).into_iter().chain(names).chain(rest.ends_with(b"/").then_some(&[][..]))
}

pub fn append(path: &[u8], tail: &[u8]) -> Value {
    if is_absolute(tail) { tail.into() } else { path::join(path, tail) }
}

pub fn normal(path: &[u8]) -> Value {
    let plain = path::normalize(path);
    if plain.is_empty() {
        return if path.is_empty() { plain } else { ".".into() };
    }
    let is_directory = matches!(path::name(path), b"" | b"." | b"..") && !matches!(path::name(&plain), b"" | b"..");
    if is_directory { cat!(plain, "/") } else { plain }
}

pub fn relative(path: &[u8], base: &[u8]) -> Value {
    if is_absolute(path) != is_absolute(base) {
        return Value::EMPTY;
    }
    let shared = elements(path).zip(elements(base)).take_while(|(left, right)| left == right).count();
    let depth = |name: &[u8]| match name {
        b".." => -1,
        b"." | b"" => 0,
        _ => 1,
    };
    let Ok(up) = usize::try_from(elements(base).skip(shared).map(depth).sum::<isize>()) else { return Value::EMPTY };
    let mut down = elements(path).skip(shared).peekable();
    if up == 0 && down.peek().is_none_or(|name| name.is_empty()) {
        return ".".into();
    }
    model::list::join_with(std::iter::repeat_n(&b".."[..], up).chain(down), "/")
}

pub fn is_prefix(prefix: &[u8], path: &[u8]) -> bool {
    let mut rest = elements(path);
    elements(prefix).all(|name| rest.next().is_some_and(|other| name == other || name.is_empty()))
}

/// The same for equal paths. The number is no part of CMake's interface.
pub fn hash(path: &[u8]) -> u64 {
    FxBuildHasher.hash_one(path)
}
