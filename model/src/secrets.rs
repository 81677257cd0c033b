//! Keeping the passwords in URLs out of what is shown and stored.

use std::ops::Range;

use crate::{ByteSlice, Value, put};

/// Where the secret is in what follows `://`. On the web, a login with no password is a token.
fn secret(rest: &[u8], is_web: bool) -> Option<Range<usize>> {
    let word = &rest[..rest.find_byteset(" \t\r\n").unwrap_or(rest.len())];
    let authority = &word[..word.find_byte(b'/').unwrap_or(word.len())];
    let colon = authority.find_byte(b':').filter(|_| !authority.starts_with(b"["));
    match (colon, authority.rfind_byte(b'@')) {
        (Some(colon), Some(at)) if colon < at => Some(colon + 1..at),
        (_, Some(at)) => is_web.then_some(0..at),
        // What is no port is a password with a slash in it.
        (Some(colon), None) if !authority[colon + 1..].iter().all(u8::is_ascii_digit) => {
            Some(colon + 1..word.find_byte(b'@')?)
        }
        _ => None,
    }
}

/// The text with the password of each URL in it masked.
pub fn without_passwords(text: &[u8]) -> Value {
    let mut pieces = text.split_str("://");
    let mut masked = pieces.next().unwrap_or_default().to_vec();
    for piece in pieces {
        let is_web = masked.ends_with(b"http") || masked.ends_with(b"https");
        match secret(piece, is_web) {
            Some(secret) => put!(masked, "://", piece[..secret.start], "***", piece[secret.end..]),
            None => put!(masked, "://", piece),
        }
    }
    masked.into()
}

pub fn has_password(text: &[u8]) -> bool {
    text.contains_str("://") && without_passwords(text) != *text
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_secret_of_a_url_is_masked() {
        for (text, masked) in [
            ("'https://me:p@ss@host:80/a:b@c'", "'https://me:***@host:80/a:b@c'"),
            ("https://token@host/a and ssh://git@host:22/d", "https://***@host/a and ssh://git@host:22/d"),
            ("http://me:a/b@host/c", "http://me:***@host/c"),
            ("http://host:80/a@1 http://[::1]/a@1 file:///a:b@c", "http://host:80/a@1 http://[::1]/a@1 file:///a:b@c"),
        ] {
            assert_eq!(super::without_passwords(text.as_bytes()), masked);
        }
    }
}
