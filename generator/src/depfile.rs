//! Rewrites a custom command's depfile for Ninja, which reads every path from the top of the build tree.

use model::depfile::prerequisites;
use model::{ByteSlice, Value, path, put};

/// One rule that makes `output` depend on all that `fragment` lists, whose relative paths start from `base`.
pub fn transform_depfile(fragment: &[u8], base: &[u8], output: &[u8]) -> Vec<u8> {
    depfile(output, prerequisites(fragment).iter().map(|file| path::absolute(file, base)))
}

/// The rule that makes `output` depend on `files`.
pub fn depfile(output: &[u8], files: impl IntoIterator<Item = Value>) -> Vec<u8> {
    let escaped = |file: &[u8]| Value::from(file.replace("$", "$$").replace(" ", "\\ ").replace("#", "\\#"));
    let mut out = escaped(output).to_vec();
    put!(out, ":");
    files.into_iter().for_each(|file| put!(out, " \\\n  ", escaped(&file)));
    put!(out, "\n");
    out
}

#[cfg(test)]
mod tests {
    #[test]
    fn relative_and_escaped_names_become_full_paths() {
        let fragment = b"out.txt other: a\\ b.h \\\r\n ../c$$.h /d.h\n/d.h:\n";
        let expected = "sub/out.txt: \\\n  /build/sub/a\\ b.h \\\n  /build/c$$.h \\\n  /d.h\n";
        assert_eq!(super::transform_depfile(fragment, b"/build/sub", b"sub/out.txt"), expected.as_bytes());
    }
}
