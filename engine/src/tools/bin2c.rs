//! `-E bin2c`.

use interpreter::prelude::*;

use super::{Outcome, Stop, input, print};

const USAGE: &str = "bin2c Usage: -E bin2c [<options>...] [--] [<input-file> [<output-file>]]";
const PER_LINE: usize = 32;

/// Writes the bytes of a file as the elements of a C array.
#[derive(Arguments)]
struct Options {
    #[keyword("--signed")]
    is_signed: bool,
    #[keyword("--decimal")]
    is_decimal: bool,
    #[keyword("--trailing-comma")]
    has_trailing_comma: bool,
    #[keyword("--template-file")]
    template: Option<Value>,
    #[keyword("--template-array-placeholder")]
    array: Option<Value>,
    #[keyword("--template-length-placeholder")]
    length: Option<Value>,
    #[keyword("--")]
    _end: bool,
    #[unparsed]
    files: Vec<Value>,
}

pub fn run(cx: &mut Context, words: &[Value]) -> Outcome {
    let apart = |word: &Value| match word.split_once_str("=").filter(|_| word.starts_with(b"--template")) {
        Some((name, value)) => vec![name.into(), value.into()],
        None => vec![word.clone()],
    };
    let options = Options::parse(&words.iter().flat_map(apart).collect::<Vec<_>>())
        .ok()
        .filter(|options| options.files.len() <= 2);
    let options = options.ok_or_else(|| Stop::Plain(USAGE.into()))?;
    let (array, length) =
        (options.placeholder("array", &options.array)?, options.placeholder("length", &options.length)?);
    let failed = |what: &str, file: &[u8]| Stop::Plain(cat!("Could not open ", what, ": \"", file, "\""));
    let read_template = |file: &Value| cx.host.read(file).map_err(|_| failed("template file for reading", file));
    let (template, source) = (
        options.template.as_ref().map(read_template).transpose()?,
        options.files.first().map_or(&b"-"[..], Value::bytes),
    );
    let bytes = cx.host.read(input(source)).map_err(|_| failed("file for reading", source))?;
    let mut text = options.elements(&bytes);
    if let Some(template) = template {
        let (before, after) = template.split_once_str(&array).unwrap_or((&template, b""));
        if before.contains_str(&length) {
            return Err(Stop::Plain("Cannot print length before array".into()));
        } else if after.contains_str(&array) {
            return Err(Stop::Plain("Cannot print array twice".into()));
        }
        let array = if text.is_empty() || before.len() == template.len() { Value::EMPTY } else { cat!("\n", text) };
        text = cat!(before, array, after.replace(length, Value::from(bytes.len()))).to_vec();
    }
    match options.files.get(1).filter(|file| *file != "-") {
        Some(file) => cx.host.write(file, &text).map(|()| 0).map_err(|_| failed("file for writing", file)),
        None => print(cx, text),
    }
}

impl Options {
    fn placeholder(&self, role: &str, given: &Option<Value>) -> std::result::Result<Value, Stop> {
        let problem = match given {
            Some(_) if self.template.is_none() => {
                cat!("Cannot use --template-", role, "-placeholder without --template-file")
            }
            Some(name)
                if name.is_empty()
                    || !name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"/_.+-".contains(byte)) =>
            {
                cat!("Invalid ", role, " placeholder name: \"", name, "\"")
            }
            _ => return Ok(cat!("@", given.clone().unwrap_or(role.into()), "@")),
        };
        Err(Stop::Plain(cat!(problem, "\n\n", USAGE)))
    }

    fn elements(&self, bytes: &[u8]) -> Vec<u8> {
        let spell = |byte: u8| match (self.is_signed, self.is_decimal) {
            (false, false) => format!(" 0x{byte:02X},"),
            (false, true) => format!(" {byte:3},"),
            (true, true) => format!("{:4},", byte as i8),
            (true, false) => format!("{}0x{:02X},", if byte < 128 { ' ' } else { '-' }, (byte as i8).unsigned_abs()),
        };
        let (spellings, mut out): (Vec<String>, _) = ((0..=u8::MAX).map(spell).collect(), Vec::new());
        for line in bytes.chunks(PER_LINE) {
            put!(out, " ");
            line.iter().for_each(|&byte| put!(out, spellings[usize::from(byte)]));
            put!(out, "\n");
        }
        if !self.has_trailing_comma && !out.is_empty() {
            out.remove(out.len() - 2);
        }
        out
    }
}
