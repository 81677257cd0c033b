//! `-E bin2c`.

use builtins::script::forms::reason;
use interpreter::prelude::*;

use super::{Outcome, Stop, input, print};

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
    let options = Options::parse(&words.iter().flat_map(apart).collect::<Vec<_>>()).map_err(|_| Stop::Usage)?;
    if options.files.len() > 2 {
        return Err(Stop::Usage);
    }
    let failed = |file: &[u8], error| Stop::Plain(cat!("Could not open file \"", file, "\": ", reason(&error)));
    let read = |file: &[u8]| cx.host.read(file).map_err(|error| failed(file, error));
    let bytes = read(input(options.files.first().map_or(b"-", Value::bytes)))?;
    let mut text = options.elements(&bytes);
    if let Some(file) = &options.template {
        let placeholder = |name: &Option<Value>, usual: &str| cat!("@", name.clone().unwrap_or(usual.into()), "@");
        let (template, array, length) =
            (read(file)?, placeholder(&options.array, "array"), placeholder(&options.length, "length"));
        let (before, after) = template.split_once_str(&array).unwrap_or((&template, b""));
        if before.contains_str(&length) || after.contains_str(&array) {
            return Err(Stop::Plain(
                "The template must have one array placeholder, before any length placeholder".into(),
            ));
        }
        let array = if text.is_empty() || before.len() == template.len() { Value::EMPTY } else { cat!("\n", text) };
        text = cat!(before, array, after.replace(length, Value::from(bytes.len()))).to_vec();
    }
    match options.files.get(1).filter(|file| *file != "-") {
        Some(file) => cx.host.write(file, &text).map(|()| 0).map_err(|error| failed(file, error)),
        None => print(cx, text),
    }
}

impl Options {
    fn elements(&self, bytes: &[u8]) -> Vec<u8> {
        let spell = |byte: u8| match (self.is_signed, self.is_decimal) {
            (false, false) => format!(" 0x{byte:02X},"),
            (false, true) => format!(" {byte:3},"),
            (true, true) => format!(" {:4},", byte as i8),
            (true, false) => format!(" {}0x{:02X},", if byte < 128 { ' ' } else { '-' }, (byte as i8).unsigned_abs()),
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
