//! The envelope that both protocols share: a `Content-Length` header, and then JSON.

use std::io::{self, BufRead, Read, Write};

use serde_json::Value as Json;

const LARGEST_MESSAGE: u64 = 1 << 30;

/// The next message, or why it is no JSON. `None` at the end of the input, or when its framing is lost.
pub fn receive(input: &mut impl BufRead) -> Option<serde_json::Result<Json>> {
    let mut length = None;
    loop {
        let mut line = String::new();
        input.take(4096).read_line(&mut line).ok().filter(|&count| count > 0)?;
        match line.trim_end().split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("Content-Length") => length = value.trim().parse().ok(),
            Some(_) => {}
            None => break,
        }
    }
    let mut body = Vec::new();
    input.take(length.filter(|&length| length <= LARGEST_MESSAGE)?).read_to_end(&mut body).ok()?;
    Some(serde_json::from_slice(&body))
}

pub fn send(output: &mut impl Write, message: &Json) -> io::Result<()> {
    let body = message.to_string();
    output.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())?;
    output.flush()
}
