//! An argument, split once into its text and its references.

use std::cell::Cell;

use model::{Symbol, Symbols, Value, cat};
use parser::Quoting;

use crate::condition::constant_truth;
use crate::operator::Keyword;

pub struct Template {
    pub form: Form,
    pub quoted: bool,
    /// In a macro, putting the arguments in as text could give other references than `form` has.
    pub(crate) irregular: bool,
}

pub enum Form {
    /// Exactly one argument that never changes.
    Literal(Literal),
    /// `${name}` and nothing else.
    Variable(Symbol),
    Parts(Box<[Part]>),
    /// Why the text cannot be evaluated; an error only when it is reached.
    Invalid(Value),
}

pub struct Literal {
    pub value: Value,
    pub(crate) keyword: Keyword,
    /// Whether a condition reads it as the name of a variable.
    pub(crate) is_variable: bool,
    symbol: Cell<Option<Symbol>>,
}

/// Nested references are flat, so their depth costs no native stack.
pub enum Part {
    Text(Value),
    Variable(Symbol),
    /// Starts a name that is computed.
    Open,
    Close(Domain),
    Line,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Domain {
    Variable,
    Environment,
    Cache,
}

impl Domain {
    /// The domain of a reference that starts with `$word{`.
    pub fn parse(word: &[u8]) -> Result<Domain, Value> {
        match word {
            b"" => Ok(Domain::Variable),
            b"ENV" => Ok(Domain::Environment),
            b"CACHE" => Ok(Domain::Cache),
            _ => Err(cat!("Syntax $", word, "{{} is not supported.  Only ${}, $ENV{}, and $CACHE{} are allowed.")),
        }
    }
}

impl Literal {
    /// The value as the name of a variable.
    #[inline]
    pub fn symbol(&self, symbols: &mut Symbols) -> Symbol {
        let symbol = self.symbol.get().unwrap_or_else(|| symbols.intern(&self.value));
        self.symbol.set(Some(symbol));
        symbol
    }
}

impl Template {
    pub(crate) fn new(text: &[u8], quoting: Quoting, symbols: &mut Symbols) -> Template {
        let quoted = quoting != Quoting::Unquoted;
        let mut scanner = Scanner { symbols, parts: Vec::new(), text: Vec::new(), open: Vec::new(), irregular: false };
        let form = if quoting == Quoting::Bracket || memchr::memchr2(b'$', b'\\', text).is_none() {
            constant(Value::new(text), quoted)
        } else if let Err(reason) = scanner.scan(text) {
            scanner.irregular = true;
            Form::Invalid(cat!("when parsing string\n  ", text, "\n", reason))
        } else {
            match &scanner.parts[..] {
                [Part::Text(value)] => constant(value.clone(), quoted),
                [Part::Variable(name)] => Form::Variable(*name),
                _ => Form::Parts(std::mem::take(&mut scanner.parts).into()),
            }
        };
        Template { form, quoted, irregular: scanner.irregular }
    }

    /// The argument's one constant value.
    #[inline]
    pub fn literal(&self) -> Option<&Literal> {
        match &self.form {
            Form::Literal(literal) if !self.irregular => Some(literal),
            _ => None,
        }
    }
}

fn constant(value: Value, quoted: bool) -> Form {
    if !quoted && (value.is_empty() || value.contains(&b';')) {
        return Form::Parts(Box::new([Part::Text(value)]));
    }
    let keyword = if quoted { Keyword::None } else { Keyword::of(&value) };
    let is_variable = !quoted && keyword == Keyword::None && constant_truth(&value).is_none();
    Form::Literal(Literal { value, keyword, is_variable, symbol: Cell::new(None) })
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'/' | b'.' | b'+' | b'-')
}

struct Scanner<'a> {
    symbols: &'a mut Symbols,
    parts: Vec<Part>,
    /// Text that is not yet a part.
    text: Vec<u8>,
    open: Vec<Domain>,
    irregular: bool,
}

impl Scanner<'_> {
    fn scan(&mut self, mut rest: &[u8]) -> Result<(), Value> {
        while let Some((&byte, after)) = rest.split_first() {
            rest = after;
            match byte {
                b'$' => rest = self.dollar(rest)?,
                b'\\' => rest = self.escape(rest)?,
                b'}' if !self.open.is_empty() => self.close(),
                _ if self.open.is_empty() || is_name_byte(byte) || byte == b'\n' => self.text.push(byte),
                _ => return Err(cat!("Invalid character ('", [byte], "') in a variable name: '", self.text, "'")),
            }
        }
        self.flush();
        if self.open.is_empty() { Ok(()) } else { Err("There is an unterminated variable reference.".into()) }
    }

    fn flush(&mut self) {
        if !self.text.is_empty() {
            self.parts.push(Part::Text(Value::new(&self.text)));
            self.text.clear();
        }
    }

    fn dollar<'t>(&mut self, rest: &'t [u8]) -> Result<&'t [u8], Value> {
        let (word, after) = rest.split_at(rest.iter().take_while(|&&byte| is_name_byte(byte)).count());
        let Some(after) = after.strip_prefix(b"{") else {
            self.irregular |= after.starts_with(b"$");
            self.text.push(b'$');
            return Ok(rest);
        };
        self.open.push(Domain::parse(word)?);
        self.flush();
        self.parts.push(Part::Open);
        Ok(after)
    }

    fn close(&mut self) {
        let domain = self.open.pop().unwrap_or(Domain::Variable);
        if domain != Domain::Variable || !matches!(self.parts.last(), Some(Part::Open)) {
            self.flush();
            return self.parts.push(Part::Close(domain));
        }
        self.irregular |= self.text.len() > "ARGV9".len() && self.text.starts_with(b"ARGV");
        let is_line = self.text == b"CMAKE_CURRENT_LIST_LINE";
        self.parts.pop();
        self.parts.push(if is_line { Part::Line } else { Part::Variable(self.symbols.intern(&self.text)) });
        self.text.clear();
    }

    fn escape<'t>(&mut self, rest: &'t [u8]) -> Result<&'t [u8], Value> {
        let Some((&byte, after)) = rest.split_first() else {
            return Err("Invalid character escape '\\' (at end of input).".into());
        };
        self.irregular |= byte == b'$';
        match byte {
            b't' => self.text.push(b'\t'),
            b'n' => self.text.push(b'\n'),
            b'r' => self.text.push(b'\r'),
            b';' if self.open.is_empty() => self.text.extend_from_slice(b"\\;"),
            _ if byte.is_ascii_alphanumeric() => return Err(cat!("Invalid character escape '\\", [byte], "'.")),
            _ => self.text.push(byte),
        }
        Ok(after)
    }
}
