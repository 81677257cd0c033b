//! The forms of `file` that convert paths.

use interpreter::prelude::*;
use model::Category;

use crate::script::cmake_path::lexical;
use crate::script::forms::require_values;
use crate::script::paths::{collapse, resolved, split_search_path, with_forward_slashes};
use crate::script::string::store;

/// The way between two full paths. One that only leads up ends in a slash.
pub fn way(cx: &Context, directory: &[u8], file: &[u8]) -> Value {
    let way = path::relative(&collapse(cx, directory, b""), &collapse(cx, file, b""));
    if path::name(&way) == b".." { cat!(way, "/") } else { way }
}

pub fn relative(cx: &mut Context, arguments: &[Value]) -> Result {
    for (path, role) in arguments[1..].iter().zip(["directory", "file"]) {
        if !path::is_absolute(path) {
            return Err(Error::usage(cat!("RELATIVE_PATH must be passed a full path to the ", role, ": ", path)));
        }
    }
    store(cx, &arguments[0], way(cx, &arguments[1], &arguments[2]))
}

pub fn to_cmake(cx: &mut Context, arguments: &[Value]) -> Result {
    store(cx, &arguments[1], list::join(split_search_path(&arguments[0]).map(|path| with_forward_slashes(cx, path))))
}

pub fn to_native(cx: &mut Context, arguments: &[Value]) -> Result {
    let native = |path: &[u8]| {
        let mut out = Vec::new();
        for (position, &byte) in path.iter().enumerate() {
            match (out.last(), byte) {
                (Some(b'/'), b'/') if position > 1 => {}
                (last, b' ') if last != Some(&b'\\') => put!(out, "\\ "),
                _ => out.push(byte),
            }
        }
        out
    };
    store(cx, &arguments[1], list::join(split_search_path(&arguments[0]).map(native)))
}

#[derive(Arguments)]
#[arguments(
    too_few = "REAL_PATH requires a path and an output variable",
    unknown = "REAL_PATH called with unexpected arguments"
)]
pub struct RealPath {
    #[positional]
    path: Value,
    #[positional]
    out: Value,
    base_directory: Option<Value>,
    expand_tilde: bool,
    #[missing]
    missing: Vec<Value>,
}

impl Command for RealPath {
    fn run(self, cx: &mut Context) -> Result {
        require_values(&self.missing)?;
        let input = match (self.path.bytes(), cx.env("HOME")) {
            ([b'~'] | [b'~', b'/', ..], Some(home)) if self.expand_tilde => cat!(home, self.path[1..]),
            _ => self.path,
        };
        let full = lexical::append(self.base_directory.as_ref().unwrap_or(&cx.directory().source_dir), &input);
        let old = || resolved(cx, &path::normalize(&full));
        let real = if cx.policies().is_new(152) { resolved(cx, &path::squeezed(&full)) } else { old() };
        if cx.policies().is_unset(152) && real != resolved(cx, &full) && cx.host.exists(&full) {
            let (new, since) = (
                resolved(cx, &full),
                "\nSince the policy is not set, CMake is using the OLD behavior for compatibility.",
            );
            let paths = cat!(
                "\nthe policy OLD behavior produces path:\n  ",
                real,
                "\nbut the policy NEW behavior produces path:\n  ",
                new
            );
            cx.policy_or_warn(152, cat!("From input path:\n  ", input, paths, since));
        }
        if !cx.host.exists(&real) {
            cx.warn_about(
                Category::Author,
                cat!("Given path:\n  ", input, "\ndoes not refer to an existing path on disk."),
            );
        }
        store(cx, &self.out, real)
    }
}
