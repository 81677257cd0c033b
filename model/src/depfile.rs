//! Dependency files, in the Makefile syntax that compilers and linkers write.

use bstr::ByteSlice;

/// The files that the rules of a Makefile fragment depend on.
pub fn prerequisites(fragment: &[u8]) -> Vec<Vec<u8>> {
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
