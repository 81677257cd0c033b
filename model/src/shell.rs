//! Words on a POSIX shell's command line.

use crate::Value;

/// Whether a word of a project's command is left for the shell to act on.
pub fn is_operator(word: &Value) -> bool {
    ["<", ">", "<<", ">>", "|", "||", "&&", "&>", "1>", "2>", "2>&1", "1>&2"].contains(&word.keyword())
}

fn needs_quotes(word: &[u8]) -> bool {
    const SPECIAL: [bool; 256] = {
        let (mut table, bytes, mut at) = ([false; 256], b" \t'`;#&$()~<>|*^\\", 0);
        while at < bytes.len() {
            table[bytes[at] as usize] = true;
            at += 1;
        }
        table
    };
    // The shell would take `work[2]/file` for `work2/file`, if that exists.
    let is_pattern = word.contains(&b'[') && word.contains(&b'/');
    word.is_empty() || word == b"?" || is_pattern || word.iter().any(|&byte| SPECIAL[usize::from(byte)])
}

/// Appends a word so that the shell reads it back unchanged, quoted the way CMake quotes.
pub fn write_word(out: &mut Vec<u8>, word: &[u8]) {
    let may_be_special = |byte: u8| {
        (byte <= b'*')
            | (b';'..=b'?').contains(&byte) & (byte != b'=')
            | (byte == b'[')
            | (byte == b'\\')
            | (byte == b'^')
            | (byte == b'`')
            | (byte >= b'|')
    };
    if !word.is_empty() && crate::text::first_where(word, may_be_special).is_none() {
        return out.extend_from_slice(word);
    }
    let quote = &b"\""[..usize::from(needs_quotes(word))];
    out.extend_from_slice(quote);
    for &byte in word {
        if matches!(byte, b'\\' | b'"' | b'`' | b'$') {
            out.push(b'\\');
        }
        out.push(byte);
    }
    out.extend_from_slice(quote);
}

/// See [`write_word`].
pub fn word(word: &[u8]) -> Value {
    let mut out = Vec::with_capacity(word.len() + 2);
    write_word(&mut out, word);
    out.into()
}

/// Splits a command line at spaces, honouring quotes and backslashes. Nothing is expanded.
pub fn split(line: &[u8]) -> Vec<Value> {
    let (mut words, mut word) = (Vec::new(), None::<Vec<u8>>);
    let mut quote = None;
    let mut bytes = line.iter().copied();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => {
                if let Some(escaped) = bytes.next() {
                    word.get_or_insert_default().push(escaped);
                }
            }
            _ if quote == Some(byte) => quote = None,
            b'"' | b'\'' if quote.is_none() => {
                quote = Some(byte);
                word.get_or_insert_default();
            }
            _ if quote.is_none() && byte.is_ascii_whitespace() => words.extend(word.take().map(Value::from)),
            _ => word.get_or_insert_default().push(byte),
        }
    }
    words.extend(word.map(Value::from));
    words
}
