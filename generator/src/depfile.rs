//! Rewrites a custom command's depfile for Ninja, which reads every path from the top of the build tree.

use model::{ByteSlice, Value, path, put};

/// The files that the rules of a Makefile fragment depend on.
fn prerequisites(fragment: &[u8]) -> Vec<Vec<u8>> {
    let mut files = Vec::new();
    for rule in fragment.replace("\\\r\n", " ").replace("\\\n", " ").lines() {
        let (mut words, mut bytes, mut is_past_targets) = (vec![Vec::new()], rule.iter().copied().peekable(), false);
        while let Some(byte) = bytes.next() {
            let literal = match (byte, bytes.peek()) {
                (b'\\', Some(b' ' | b'#' | b':')) | (b'$', Some(b'$')) => bytes.next(),
                (b':', None | Some(b' ' | b'\t')) if !is_past_targets => {
                    (words, is_past_targets) = (Vec::new(), true);
                    None
                }
                (b' ' | b'\t', _) => None,
                _ => Some(byte),
            };
            match (literal, words.last_mut()) {
                (Some(byte), Some(word)) => word.push(byte),
                _ => words.push(Vec::new()),
            }
        }
        files.extend(words.into_iter().filter(|word| is_past_targets && !word.is_empty()));
    }
    files
}

/// One rule that makes `output` depend on all that `fragment` lists, whose relative paths start from `base`.
pub fn transform_depfile(fragment: &[u8], base: &[u8], output: &[u8]) -> Vec<u8> {
    let escaped = |file: &[u8]| Value::from(file.replace("$", "$$").replace(" ", "\\ ").replace("#", "\\#"));
    let mut out = escaped(output).to_vec();
    put!(out, ":");
    prerequisites(fragment).iter().for_each(|file| put!(out, " \\\n  ", escaped(&path::absolute(file, base))));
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
