//! The forms of `string` that make new text.

use std::collections::VecDeque;
use std::time::SystemTime;

use interpreter::prelude::*;

use super::store;
use crate::script::forms::lenient_integer;
use crate::script::hash::{Algorithm, hex};

pub fn ascii(cx: &mut Context, arguments: &[Value]) -> Result {
    let (codes, out) = arguments.split_at(arguments.len() - 1);
    let byte = |code: &Value| {
        let byte = u8::try_from(lenient_integer(code)).ok().filter(|&byte| byte != 0);
        byte.ok_or_else(|| Error::usage(cat!("Character with code ", code, " does not exist.")))
    };
    store(cx, &out[0], codes.iter().map(byte).collect::<Result<Vec<u8>>>()?)
}

pub fn repeat(cx: &mut Context, arguments: &[Value]) -> Result {
    let [text, count, out] = arguments else {
        return Err(Error::message("sub-command REPEAT requires three arguments."));
    };
    let count = text::integer(count).and_then(|count| usize::try_from(count).ok());
    let count = count.ok_or_else(|| Error::message("repeat count is not a positive number."))?;
    limits::check_length(text.len().saturating_mul(count))?;
    store(cx, out, text.repeat(count))
}

/// The C library's `rand`, so that a seed gives the text that it gives in CMake.
#[derive(Default)]
struct Generator(VecDeque<u32>);

impl Generator {
    fn seed(&mut self, seed: u32) {
        let step = |&word: &i64| Some((16_807 * (word % 127_773) - 2_836 * (word / 127_773)).rem_euclid(0x7fff_ffff));
        self.0 =
            std::iter::successors(Some(i64::from(seed.max(1) as i32)), step).take(31).map(|word| word as u32).collect();
        self.0.rotate_left(3);
        for _ in 0..310 {
            self.next();
        }
    }

    fn next(&mut self) -> u32 {
        let word = self.0[0].wrapping_add(self.0[28]);
        self.0.pop_front();
        self.0.push_back(word);
        word >> 1
    }
}

#[derive(Arguments)]
struct RandomOptions {
    length: Option<Value>,
    alphabet: Value,
    random_seed: Option<Value>,
    #[unparsed]
    _ignored: Vec<Value>,
}

pub fn random(cx: &mut Context, arguments: &[Value]) -> Result {
    let (options, out) = arguments.split_at(arguments.len() - 1);
    if options.len() == 1 {
        return Err(Error::usage("sub-command RANDOM requires at least one argument."));
    }
    let options = RandomOptions::parse(options)?;
    let length = usize::try_from(options.length.map_or(5, |length| lenient_integer(&length))).unwrap_or(0);
    if length == 0 {
        return Err(Error::usage("sub-command RANDOM: Invoked with bad length.."));
    }
    limits::check_length(length)?;
    let usual = b"qwertyuiopasdfghjklzxcvbnmQWERTYUIOPASDFGHJKLZXCVBNM0123456789";
    let alphabet = if options.alphabet.is_empty() { usual } else { options.alphabet.bytes() };
    let clock = cx.host.now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_nanos() as u32;
    let generator = cx.state::<Generator>();
    if options.random_seed.is_some() || generator.0.is_empty() {
        generator.seed(options.random_seed.map_or(clock, |seed| lenient_integer(&seed) as u32));
    }
    let text: Vec<u8> = (0..length).map(|_| alphabet[(alphabet.len() * generator.next() as usize) >> 31]).collect();
    store(cx, &out[0], text)
}

#[derive(Arguments)]
#[arguments(
    unknown = "UUID sub-command does not recognize option {}.",
    missing = "UUID sub-command, {} requires a value."
)]
struct Uuid {
    #[positional]
    out: Value,
    namespace: Value,
    name: Value,
    r#type: Option<Value>,
    upper: bool,
}

const UUID_GROUPS: [usize; 5] = [4, 2, 2, 2, 6];

pub fn uuid(cx: &mut Context, arguments: &[Value]) -> Result {
    let options = Uuid::parse(arguments)?;
    let namespace =
        parse_uuid(&options.namespace).ok_or_else(|| Error::usage("UUID sub-command, malformed NAMESPACE UUID."))?;
    let (algorithm, version) = match options.r#type.as_ref().map(Value::bytes) {
        None | Some(b"MD5") => (Algorithm::MD5, 3),
        Some(b"SHA1") => (Algorithm::SHA1, 5),
        Some(other) => return Err(Error::usage(cat!("UUID sub-command, unknown TYPE '", other, "'."))),
    };
    let mut bytes = algorithm.digest(&cat!(namespace, options.name));
    bytes[6] = bytes[6] & 0x0f | version << 4;
    bytes[8] = bytes[8] & 0x3f | 0x80;
    let mut rest = &bytes[..];
    let text = list::join_with(UUID_GROUPS.map(|length| hex(rest.split_off(..length).unwrap_or_default())), "-");
    store(cx, &options.out, if options.upper { text.upper() } else { text })
}

fn parse_uuid(text: &[u8]) -> Option<Vec<u8>> {
    text.split_str("-").map(<[u8]>::len).eq(UUID_GROUPS.map(|length| 2 * length)).then_some(())?;
    let digit = |digit: u8| char::from(digit).to_digit(16).map(|digit| digit as u8);
    text.replace("-", "").chunks(2).map(|pair| Some(digit(pair[0])? << 4 | digit(pair[1])?)).collect()
}
