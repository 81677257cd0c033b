//! Integer expressions with C's operators. Nesting costs no native stack.

use model::text::short_integer;
use model::{Value, cat, put};
use smallvec::SmallVec;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Token {
    Number(i64),
    Operator(Operator),
    Open,
    Close,
    End,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Operator {
    Or,
    Xor,
    And,
    ShiftLeft,
    ShiftRight,
    Plus,
    Minus,
    Times,
    Divide,
    Modulo,
    Not,
}

impl Operator {
    /// The symbol, the name in syntax errors, and the precedence between two operands.
    fn row(self) -> (&'static str, &'static str, u8) {
        match self {
            Operator::Or => ("|", "exp_OR", 1),
            Operator::Xor => ("^", "exp_XOR", 2),
            Operator::And => ("&", "exp_AND", 3),
            Operator::ShiftLeft => ("<<", "exp_SHIFTLEFT", 4),
            Operator::ShiftRight => (">>", "exp_SHIFTRIGHT", 4),
            Operator::Plus => ("+", "exp_PLUS", 5),
            Operator::Minus => ("-", "exp_MINUS", 5),
            Operator::Times => ("*", "exp_TIMES", 6),
            Operator::Divide => ("/", "exp_DIVIDE", 6),
            Operator::Modulo => ("%", "exp_MOD", 6),
            Operator::Not => ("~", "exp_NOT", 0),
        }
    }
}

#[derive(Clone, Copy)]
enum Pending {
    Group,
    Unary(Operator),
    Binary(i64, Operator),
}

/// The value of an expression, or the text of its error. Warnings are appended to `warnings`.
pub fn evaluate(text: &[u8], warnings: &mut Vec<u8>) -> Result<i64, Value> {
    short_sum(text).map_or_else(|| Evaluator { text, position: 0, warnings, pending: SmallVec::new() }.run(), Ok)
}

/// Nearly every expression is `a + b` or `a - b`.
#[inline]
fn short_sum(text: &[u8]) -> Option<i64> {
    let at = text.iter().take(16).position(|byte| !byte.is_ascii_digit())?;
    let (sign, right) =
        text[at + usize::from(text[at] == b' ')..].split_first().filter(|(sign, _)| matches!(sign, b'+' | b'-'))?;
    let (left, right) = (short_integer(&text[..at])?, short_integer(right.strip_prefix(b" ").unwrap_or(right))?);
    Some(if *sign == b'+' { left + right } else { left - right })
}

struct Evaluator<'a> {
    text: &'a [u8],
    position: usize,
    warnings: &'a mut Vec<u8>,
    pending: SmallVec<[Pending; 8]>,
}

impl Evaluator<'_> {
    fn run(&mut self) -> Result<i64, Value> {
        loop {
            let mut value = self.operand()?;
            loop {
                match self.token()? {
                    Token::Operator(operator) if operator != Operator::Not => {
                        let left = self.reduce(value, operator.row().2)?;
                        break self.pending.push(Pending::Binary(left, operator));
                    }
                    token => {
                        value = self.reduce(value, 0)?;
                        match (token, self.pending.pop()) {
                            (Token::End, None) => return Ok(value),
                            (Token::Close, Some(_)) => {}
                            (_, None) => return Err(self.unexpected(token, ", expecting end of file")),
                            _ => return Err(self.unexpected(token, ", expecting exp_CLOSEPARENT or exp_OR")),
                        }
                    }
                }
            }
        }
    }

    #[inline]
    fn operand(&mut self) -> Result<i64, Value> {
        loop {
            let prefix = match self.token()? {
                Token::Number(number) => return Ok(number),
                Token::Open => Pending::Group,
                Token::Operator(sign @ (Operator::Plus | Operator::Minus | Operator::Not)) => Pending::Unary(sign),
                token => return Err(self.unexpected(token, "")),
            };
            self.pending.push(prefix);
        }
    }

    /// Applies the waiting operators that bind at least as tightly as `precedence`.
    #[inline]
    fn reduce(&mut self, mut value: i64, precedence: u8) -> Result<i64, Value> {
        loop {
            value = match self.pending.last().copied() {
                Some(Pending::Unary(Operator::Not)) => !value,
                Some(Pending::Unary(Operator::Minus)) => value.checked_neg().unwrap_or_else(|| {
                    put!(*self.warnings, "signed integer cannot negate:\n  ", value, "\n");
                    value
                }),
                Some(Pending::Unary(_)) => value,
                Some(Pending::Binary(left, operator)) if operator.row().2 >= precedence => {
                    self.apply(left, operator, value)?
                }
                _ => return Ok(value),
            };
            self.pending.pop();
        }
    }

    fn apply(&mut self, left: i64, operator: Operator, right: i64) -> Result<i64, Value> {
        let mut warn = |what| put!(*self.warnings, what, " in:\n  ", left, " ", operator.row().0, " ", right, "\n");
        if matches!(operator, Operator::ShiftLeft | Operator::ShiftRight) {
            if operator == Operator::ShiftLeft && left < 0 {
                warn("left shift of negative value");
            }
            match right {
                ..0 => warn("shift exponent is negative"),
                64.. => warn("shift exponent is too large"),
                _ => {}
            }
        }
        let (value, overflowed) = match operator {
            Operator::Or => (left | right, false),
            Operator::Xor | Operator::Not => (left ^ right, false),
            Operator::And => (left & right, false),
            Operator::ShiftLeft => (left.wrapping_shl(right as u32), false),
            Operator::ShiftRight => (left.wrapping_shr(right as u32), false),
            Operator::Plus => left.overflowing_add(right),
            Operator::Minus => left.overflowing_sub(right),
            Operator::Times => left.overflowing_mul(right),
            Operator::Divide if right == 0 => return Err(self.fault("divide by zero")),
            Operator::Modulo if right == 0 => return Err(self.fault("modulo by zero")),
            Operator::Divide => {
                return left.checked_div(right).ok_or_else(|| self.fault("signed integer overflow in division"));
            }
            Operator::Modulo => {
                return left.checked_rem(right).ok_or_else(|| self.fault("signed integer overflow in modulo"));
            }
        };
        if overflowed {
            warn("signed integer overflow");
        }
        Ok(value)
    }

    #[inline]
    fn token(&mut self) -> Result<Token, Value> {
        loop {
            let rest = &self.text[self.position..];
            self.position += usize::from(!rest.is_empty());
            let operator = match rest {
                [] => return Ok(Token::End),
                [b' ' | b'\t' | b'\n', ..] => continue,
                [b'0', b'x' | b'X', digit, ..] if digit.is_ascii_hexdigit() => {
                    return self.number(self.position + 1, 16);
                }
                [b'0'..=b'9', ..] => return self.number(self.position - 1, 10),
                [b'(', ..] => return Ok(Token::Open),
                [b')', ..] => return Ok(Token::Close),
                [b'+', ..] => Operator::Plus,
                [b'-', ..] => Operator::Minus,
                [b'*', ..] => Operator::Times,
                [b'/', ..] => Operator::Divide,
                [b'%', ..] => Operator::Modulo,
                [b'|', ..] => Operator::Or,
                [b'&', ..] => Operator::And,
                [b'^', ..] => Operator::Xor,
                [b'~', ..] => Operator::Not,
                [b'<', b'<', ..] => Operator::ShiftLeft,
                [b'>', b'>', ..] => Operator::ShiftRight,
                [other, ..] => {
                    put!(*self.warnings, "Unexpected character in expression at position ", self.position);
                    put!(*self.warnings, ": ", [*other], "\n");
                    continue;
                }
            };
            self.position += operator.row().0.len() - 1;
            return Ok(Token::Operator(operator));
        }
    }

    #[inline]
    fn number(&mut self, start: usize, radix: u32) -> Result<Token, Value> {
        self.position = start;
        let mut number = 0i64;
        while let Some(digit) = self.text.get(self.position).and_then(|&byte| char::from(byte).to_digit(radix)) {
            let longer = number.checked_mul(radix.into()).and_then(|number| number.checked_add(digit.into()));
            number = longer.ok_or_else(|| self.fault("a numeric value is out of range"))?;
            self.position += 1;
        }
        Ok(Token::Number(number))
    }

    #[cold]
    fn fault(&self, reason: &str) -> Value {
        cat!("cannot evaluate the expression: \"", self.text, "\": ", reason, ".")
    }

    #[cold]
    fn unexpected(&self, token: Token, expecting: &str) -> Value {
        let name = match token {
            Token::Number(_) => "exp_NUMBER",
            Token::Operator(operator) => operator.row().1,
            Token::Open => "exp_OPENPARENT",
            Token::Close => "exp_CLOSEPARENT",
            Token::End => "end of file",
        };
        let reason = cat!("syntax error, unexpected ", name, expecting, " (", self.position, ").");
        cat!("cannot parse the expression: \"", self.text, "\": ", reason)
    }
}
