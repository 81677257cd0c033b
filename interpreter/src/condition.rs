//! The conditions of `if()`, `elseif()` and `while()`.
//!
//! There is no grammar: each class of operator, from the tightest, reduces the arguments in left-to-right passes.

use std::borrow::Cow;
use std::cmp::Ordering;

use model::{Category, Policy, Symbol, Value, cat, list, path, text};
use smallvec::SmallVec;

use crate::host::Permission;
use crate::operator::{Binary, Keyword, Order, Unary};
use crate::template::Form;
use crate::{Context, Error, Invocation, Result};

struct Operand<'a> {
    value: Cow<'a, Value>,
    keyword: Keyword,
    quoted: bool,
    /// The value as a variable's name, when that is known without a look-up.
    symbol: Option<Symbol>,
    /// Whether the value is known to be no constant.
    is_variable: bool,
}

type Operands<'a> = SmallVec<[Operand<'a>; 12]>;
type Terms<'a> = SmallVec<[&'a Operand<'a>; 16]>;

impl Operand<'_> {
    #[inline]
    fn new(value: Value, quoted: bool) -> Self {
        let keyword = if quoted { Keyword::None } else { Keyword::of(&value) };
        Operand { keyword, value: Cow::Owned(value), quoted, symbol: None, is_variable: false }
    }

    #[inline]
    fn result(truth: bool) -> &'static Operand<'static> {
        const fn digit(text: &'static str) -> Operand<'static> {
            Operand {
                value: Cow::Owned(Value::constant(text)),
                keyword: Keyword::None,
                quoted: true,
                symbol: None,
                is_variable: false,
            }
        }
        static DIGITS: [Operand; 2] = [digit("0"), digit("1")];
        &DIGITS[usize::from(truth)]
    }
}

/// The truth of a word that is a constant or a number.
#[inline]
pub(crate) fn constant_truth(word: &[u8]) -> Option<bool> {
    match word {
        [digit @ b'0'..=b'9'] => Some(*digit != b'0'),
        _ if text::is_on(word) => Some(true),
        _ if text::is_off(word) => Some(false),
        [b'A'..=b'H' | b'J'..=b'M' | b'O'..=b'Z' | b'_' | b'a'..=b'h' | b'j'..=b'm' | b'o'..=b'z', ..] => None,
        _ => text::leading_number(word).and_then(|(number, is_whole)| is_whole.then_some(number != 0.0)),
    }
}

type Outcome<T = bool> = std::result::Result<T, Value>;

impl Context {
    #[inline]
    pub(crate) fn condition(&mut self, call: Invocation) -> Result<bool> {
        // Most conditions ask about one variable.
        let (is_negated, tested) = match call.arguments {
            [not, tested] if not.literal().is_some_and(|not| not.keyword == Keyword::Not) => (true, tested),
            [tested] => (false, tested),
            _ => return self.compound_condition(call),
        };
        match tested.literal().filter(|name| name.is_variable) {
            Some(name) => {
                let name = name.symbol(&mut self.model.symbols);
                Ok(self.read(name).is_none_or(|value| text::is_off(value)) == is_negated)
            }
            None if matches!(tested.form, Form::Literal(_)) => self.compound_condition(call),
            None => {
                let value = self.evaluate(call, call.arguments.len() - 1)?;
                if tested.quoted
                    || !value.is_empty() && !list::has_semicolon(&value) && Keyword::of(&value) == Keyword::None
                {
                    return Ok(self.truth(&Operand::new(value, tested.quoted)) != is_negated);
                }
                let not = is_negated.then(|| Operand::new("NOT".into(), false));
                let operands: Operands =
                    not.into_iter().chain(value.elements().map(|word| Operand::new(word, false))).collect();
                self.judge(call, &operands)
            }
        }
    }

    fn compound_condition(&mut self, call: Invocation) -> Result<bool> {
        let mut operands = Operands::new();
        for (position, template) in call.arguments.iter().enumerate() {
            let quoted = template.quoted;
            if let Some(literal) = template.literal() {
                let symbol =
                    (!quoted && literal.keyword == Keyword::None).then(|| literal.symbol(&mut self.model.symbols));
                operands.push(Operand {
                    value: Cow::Borrowed(&literal.value),
                    keyword: literal.keyword,
                    is_variable: literal.is_variable,
                    quoted,
                    symbol,
                });
                continue;
            }
            let value = self.evaluate(call, position)?;
            if quoted || !value.is_empty() && !list::has_semicolon(&value) {
                operands.push(Operand::new(value, quoted));
            } else {
                operands.extend(value.elements().map(|value| Operand::new(value, false)));
            }
        }
        self.judge(call, &operands)
    }

    #[inline]
    fn judge(&mut self, call: Invocation, operands: &[Operand]) -> Result<bool> {
        self.decide(operands).map_err(|reason| {
            let given = list::join_with(operands.iter().map(|operand| text::quoted(&operand.value)), " ");
            let name = call.program.name(call.index).to_ascii_lowercase();
            let lead =
                if name == b"elseif" { Value::EMPTY } else { cat!(name, if name == b"if" { " " } else { "() " }) };
            let incorrect = if name == b"while" { "incorrect " } else { "" };
            Error::message(cat!(lead, "given ", incorrect, "arguments:\n  ", given, "\n", reason))
        })
    }

    /// Evaluates words as the unquoted arguments of an `if()`.
    pub fn test_condition(&mut self, words: &[Value]) -> Result<bool> {
        let operands: Vec<_> = words.iter().map(|word| Operand::new(word.clone(), false)).collect();
        self.decide(&operands).map_err(|reason| {
            Error::message(cat!("The condition\n  ", list::join_with(words, " "), "\nis invalid: ", reason))
        })
    }

    fn decide(&mut self, operands: &[Operand]) -> Outcome {
        let is_plain = |operand: &Operand| operand.keyword == Keyword::None;
        match operands {
            [only] if is_plain(only) => return Ok(self.truth(only)),
            [Operand { keyword: Keyword::Not, .. }, only] if is_plain(only) => return Ok(!self.truth(only)),
            [Operand { keyword: Keyword::Unary(operator), .. }, only] if is_plain(only) => {
                return Ok(self.unary(*operator, only));
            }
            [
                Operand { keyword: Keyword::Not, .. },
                left,
                Operand { keyword: Keyword::Binary(operator), .. },
                right,
            ] if is_plain(left) && is_plain(right) && *operator != Binary::PathEqual => {
                return self.binary(left, *operator, right).map(|truth| !truth);
            }
            [left, Operand { keyword: Keyword::Binary(operator), .. }, right]
                if is_plain(left) && is_plain(right) && *operator != Binary::PathEqual =>
            {
                return self.binary(left, *operator, right);
            }
            _ => {}
        }
        let (mut stack, mut groups) = (Terms::new(), SmallVec::<[usize; 4]>::new());
        for operand in operands {
            if operand.keyword == Keyword::Open {
                groups.push(stack.len());
            } else if operand.keyword == Keyword::Close
                && let Some(start) = groups.pop()
            {
                let truth = self.reduce(&mut stack[start..])?;
                stack.truncate(start);
                stack.push(Operand::result(truth));
            } else {
                stack.push(operand);
            }
        }
        if groups.is_empty() { self.reduce(&mut stack) } else { Err("mismatched parenthesis in condition".into()) }
    }

    /// Evaluates terms that have no groups.
    fn reduce(&mut self, mut terms: &mut [&Operand]) -> Outcome {
        let present = terms.iter().fold(0, |passes, operand| passes | operand.keyword.pass());
        for pass in [1, 2, 4, 8].into_iter().filter(|pass| present & pass != 0) {
            loop {
                let (mut read, mut written, mut is_left) = (0, 0, false);
                while read < terms.len() {
                    let is_near = terms[read..].iter().take(2).any(|term| term.keyword.pass() == pass);
                    let reduced = if is_near { self.reduce_first(&terms[read..], pass)? } else { None };
                    let (term, taken) =
                        reduced.map_or((terms[read], 1), |(truth, taken)| (Operand::result(truth), taken));
                    is_left |= term.keyword.pass() == pass;
                    (terms[written], written, read) = (term, written + 1, read + taken);
                }
                terms = &mut terms[..written];
                if written == read || !is_left {
                    break;
                }
            }
        }
        match terms {
            [] => Ok(false),
            [only] => Ok(self.truth(only)),
            _ => Err("Unknown arguments specified".into()),
        }
    }

    /// The result of the operation at the front, and the number of operands that it takes.
    #[inline]
    fn reduce_first(&mut self, operands: &[&Operand], pass: u8) -> Outcome<Option<(bool, usize)>> {
        let [first, second, rest @ ..] = operands else { return Ok(None) };
        Ok(match (pass, first.keyword, second.keyword, rest.first()) {
            (1, Keyword::Unary(operator), ..) => Some((self.unary(operator, second), 2)),
            // What was before it has expanded to nothing.
            (2, Keyword::Binary(Binary::Matches), ..) => Some((false, 2)),
            (2, _, Keyword::Binary(Binary::PathEqual), Some(_)) if !self.knows_path_equal() => None,
            (2, _, Keyword::Binary(operator), Some(third)) => Some((self.binary(first, operator, third)?, 3)),
            (4, Keyword::Not, ..) => Some((!self.truth(second), 2)),
            (8, _, Keyword::And, Some(third)) => Some((self.truth(first) & self.truth(third), 3)),
            (8, _, Keyword::Or, Some(third)) => Some((self.truth(first) | self.truth(third), 3)),
            _ => None,
        })
    }

    fn knows_path_equal(&mut self) -> bool {
        self.policy_or_warn(139, "PATH_EQUAL will be interpreted as an operator when the policy is set to NEW.  Since the policy is not set the OLD behavior will be used.")
    }

    #[inline]
    fn variable(&mut self, operand: &Operand) -> Option<&Value> {
        match operand.symbol {
            Some(name) => self.read(name),
            None => self.read_named(&operand.value),
        }
    }

    /// The variable that an unquoted operand names, or else the operand itself.
    #[inline]
    fn resolved(&mut self, operand: &Operand) -> Value {
        if operand.quoted { None } else { self.variable(operand) }.unwrap_or(&operand.value).clone()
    }

    #[inline]
    fn truth(&mut self, operand: &Operand) -> bool {
        (!operand.is_variable)
            .then(|| constant_truth(&operand.value))
            .flatten()
            .unwrap_or_else(|| !operand.quoted && self.variable(operand).is_some_and(|value| !text::is_off(value)))
    }

    fn unary(&mut self, operator: Unary, operand: &Operand) -> bool {
        let word = operand.value.bytes();
        match operator {
            Unary::Exists => self.host.permits(word, Permission::Read),
            Unary::Permits(permission) => self.host.permits(word, permission),
            Unary::IsDirectory => self.host.is_directory(word),
            Unary::IsSymlink => self.host.read_link(word).is_ok(),
            Unary::IsAbsolute => path::is_absolute(word),
            Unary::Command => self.has_command(word),
            Unary::Policy => Policy::parse(word).is_some(),
            Unary::Diagnostic => Category::ALL.iter().any(|category| category.identifier() == word),
            Unary::Target => self.model.find_target(self.directory_id, word).is_some(),
            Unary::Test => self.directory().tests.contains_key(word),
            Unary::Defined => {
                let braced =
                    |prefix: &[u8]| word.strip_prefix(prefix)?.strip_suffix(b"}").filter(|name| !name.is_empty());
                match (braced(b"ENV{"), braced(b"CACHE{")) {
                    (Some(name), _) => self.env(name).is_some(),
                    (_, Some(name)) => self.cached(name).is_some(),
                    _ => operand.symbol.map_or_else(|| self.get(word), |name| self.get_symbol(name)).is_some(),
                }
            }
        }
    }

    fn binary(&mut self, left: &Operand, operator: Binary, right: &Operand) -> Outcome {
        Ok(match operator {
            Binary::Matches => {
                let subject = self.resolved(left);
                self.clear_matches();
                let pattern = self
                    .pattern(&right.value)
                    .ok_or_else(|| cat!("Regular expression \"", *right.value, "\" cannot compile"))?;
                pattern.search(&subject, 0).map(|captures| self.store_matches(&subject, &captures)).is_some()
            }
            Binary::Compare(order, satisfied) => {
                let ordering = compare(order, &self.resolved(left), &self.resolved(right));
                ordering.is_some_and(|ordering| satisfied[(ordering as i8 + 1) as usize])
            }
            Binary::IsNewerThan => match (self.host.metadata(&left.value), self.host.metadata(&right.value)) {
                (Ok(left), Ok(right)) => left.modified >= right.modified,
                _ => true,
            },
            Binary::InList => {
                let wanted = self.resolved(left);
                self.variable(right)
                    .is_some_and(|list| list.has_element(&wanted) || list.is_empty() && wanted.is_empty())
            }
            Binary::PathEqual => path::squeezed(&self.resolved(left)) == path::squeezed(&self.resolved(right)),
        })
    }
}

fn compare(order: Order, left: &[u8], right: &[u8]) -> Option<Ordering> {
    match order {
        Order::Number => text::leading_number(left)?.0.partial_cmp(&text::leading_number(right)?.0),
        Order::Text => Some(left.cmp(right)),
        Order::Version => Some(text::compare_versions(left, right)),
    }
}
