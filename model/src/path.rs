//! Paths as text with forward slashes. Nothing here looks at the disk.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use crate::{Value, cat, list};

pub fn is_absolute(path: &[u8]) -> bool {
    matches!(path.first(), Some(b'/' | b'~'))
}

pub fn components(path: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    path.split(|&byte| byte == b'/').filter(|part| !part.is_empty() && *part != b".")
}

/// `directory/name`, with one slash between them.
pub fn join(directory: &[u8], name: impl AsRef<[u8]>) -> Value {
    cat!(directory, if directory.is_empty() || directory.ends_with(b"/") { "" } else { "/" }, name.as_ref())
}

/// The path without `.`, `..`, doubled slashes or a trailing one.
pub fn normalize(path: &[u8]) -> Value {
    if is_normal(path) { path.into() } else { tidied(path) }
}

/// Quick, and false for a few that are, such as `/..a`.
fn is_normal(path: &[u8]) -> bool {
    let is_mark = |byte: u8| (byte == b'/') | (byte == b'.');
    let is_odd = |((&a, &b), &c): ((&u8, &u8), &u8)| (a == b'/') & ((b == b'/') | (b == b'.') & is_mark(c));
    let from = |start: usize| path.get(start..).unwrap_or_default();
    let has_odd = || path.iter().zip(from(1)).zip(from(2)).fold(false, |found, triple| found | is_odd(triple));
    !path.starts_with(b".") && !path.last().is_some_and(|&last| is_mark(last)) && !has_odd()
}

fn tidied(path: &[u8]) -> Value {
    let rooted = path.starts_with(b"/");
    let mut out = Vec::with_capacity(path.len());
    out.extend_from_slice(&path[..usize::from(rooted)]);
    let mut floor = out.len();
    for part in components(path) {
        if part == b".." && (rooted || out.len() > floor) {
            out.truncate(memchr::memrchr(b'/', &out).unwrap_or(0).max(floor));
            continue;
        }
        if out.len() > usize::from(rooted) {
            out.push(b'/');
        }
        out.extend_from_slice(part);
        if part == b".." {
            floor = out.len();
        }
    }
    out.into()
}

/// The normalized full path, taking a relative one from `base`.
pub fn absolute(path: &[u8], base: &[u8]) -> Value {
    if is_absolute(path) {
        return normalize(path);
    }
    let joined = join(base, path);
    if is_normal(&joined) { joined } else { tidied(&joined) }
}

/// The path without doubled slashes.
pub fn squeezed(path: &[u8]) -> Value {
    let mut bytes = path.to_vec();
    bytes.dedup_by(|next, previous| *next == b'/' && *previous == b'/');
    bytes.into()
}

/// The path with forward slashes only, none doubled inside it and none trailing.
pub fn tidy(path: &[u8]) -> Value {
    let mut out: Vec<u8> = path.iter().map(|&byte| if byte == b'\\' { b'/' } else { byte }).collect();
    out.dedup_by(|next, previous| *next == b'/' && *previous == b'/');
    if out.len() > 1 && out.ends_with(b"/") && !(out.len() == 3 && out[1] == b':') {
        out.pop();
    }
    out.into()
}

/// What comes before the last slash.
pub fn parent(path: &[u8]) -> &[u8] {
    memchr::memrchr(b'/', path).map_or(&[], |at| &path[..at.max(1)])
}

/// The path, and then each folder above it.
pub fn ancestors(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::successors(Some(path), |path| Some(parent(path)).filter(|above| !above.is_empty() && above != path))
}

/// What comes after the last slash.
pub fn name(path: &[u8]) -> &[u8] {
    &path[memchr::memrchr(b'/', path).map_or(0, |at| at + 1)..]
}

/// The name from its last dot on, or nothing.
pub fn extension(path: &[u8]) -> &[u8] {
    let name = name(path);
    &name[memchr::memrchr(b'.', name).unwrap_or(name.len())..]
}

/// The name up to its last dot.
pub fn stem(path: &[u8]) -> &[u8] {
    let name = name(path);
    &name[..name.len() - extension(name).len()]
}

/// The rest of a normalized path that is `directory` or lies in it.
pub fn within<'a>(path: &'a [u8], directory: &[u8]) -> Option<&'a [u8]> {
    let rest = path.strip_prefix(directory).filter(|_| !directory.is_empty())?;
    if rest.is_empty() || directory.ends_with(b"/") { Some(rest) } else { rest.strip_prefix(b"/") }
}

/// The way from the directory `from` to `to`, both normalized and full. It is empty when they are the same.
pub fn relative(from: &[u8], to: &[u8]) -> Value {
    if let Some(rest) = within(to, from).filter(|rest| !rest.starts_with(b"/") && is_normal(rest)) {
        return rest.into();
    }
    let shared = components(from).zip(components(to)).take_while(|(left, right)| left == right).count();
    let up = components(from).skip(shared).map(|_| &b".."[..]);
    list::join_with(up.chain(components(to).skip(shared)), "/")
}

pub fn to_native(path: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(path))
}

pub fn from_native(path: impl AsRef<OsStr>) -> Value {
    Value::new(path.as_ref().as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_that_passes_for_normal_needs_no_tidying() {
        for length in 0..8 {
            for number in 0..3_usize.pow(length) {
                let path: Vec<u8> = (0..length).map(|place| b"/.a"[number / 3_usize.pow(place) % 3]).collect();
                assert_eq!(normalize(&path), tidied(&path), "{}", path.escape_ascii());
            }
        }
    }

    #[test]
    fn normalizing_keeps_only_the_leading_parents_of_a_relative_path() {
        let cases =
            [("/a/./b//../c/", "/a/c"), ("/../a", "/a"), ("a/../../b/../c", "../c"), ("/a/..", "/"), ("a/..", "")];
        for (path, normal) in cases {
            assert_eq!(normalize(path.as_bytes()), normal);
        }
    }

    #[test]
    fn a_sibling_with_the_same_prefix_is_not_within() {
        assert_eq!((within(b"/ab/c", b"/a"), within(b"/a/c", b"/a")), (None, Some(&b"c"[..])));
        assert_eq!(relative(b"/a/b", b"/a/c/d"), "../c/d");
    }
}
