//! Sub-commands as table rows, and the argument errors that many commands share.

use std::ops::RangeInclusive;

use interpreter::prelude::*;

/// No upper bound on the number of arguments.
pub const MANY: usize = usize::MAX;

/// A sub-command. It gets the arguments after its name, and only as many as `count` allows.
pub struct Form {
    pub name: &'static str,
    count: RangeInclusive<usize>,
    wrong_count: Complaint,
    run: fn(&mut Context, &[Value]) -> Result,
}

/// `{}` stands for the sub-command and `{n}` for the number of its arguments.
type Complaint = &'static str;

pub const fn form(
    name: &'static str,
    count: RangeInclusive<usize>,
    wrong_count: Complaint,
    run: fn(&mut Context, &[Value]) -> Result,
) -> Form {
    Form { name, count, wrong_count, run }
}

/// A sub-command that checks its own arguments.
pub const fn free(name: &'static str, run: fn(&mut Context, &[Value]) -> Result) -> Form {
    form(name, 0..=MANY, "", run)
}

/// A sub-command that is declared as a struct.
pub const fn declared<C: Command>(name: &'static str) -> Form {
    free(name, |cx, arguments| C::parse(arguments)?.run(cx))
}

/// Runs the row that the first argument names, or returns `None`.
#[inline]
pub fn dispatch(forms: &[Form], cx: &mut Context, arguments: &[Value]) -> Option<Result> {
    let (name, rest) = arguments.split_first()?;
    let name = name.bytes();
    let is_named = |form: &&Form| {
        let known = form.name.as_bytes();
        known.len() == name.len() && known.iter().zip(name).all(|(left, right)| left == right)
    };
    let form = forms.iter().find(is_named)?;
    Some(if form.count.contains(&rest.len()) { (form.run)(cx, rest) } else { Err(form.complain(rest.len())) })
}

impl Form {
    #[cold]
    fn complain(&self, count: usize) -> Error {
        Error::usage(self.wrong_count.replace("{}", self.name).replace("{n}", &count.to_string()))
    }
}

pub fn unknown_form(name: &[u8]) -> Result {
    Err(Error::usage(cat!("does not recognize sub-command ", name)))
}

/// Fails if any keyword came without its value.
pub fn require_values(missing: &[Value]) -> Result {
    keyword_errors(missing.iter().map(|keyword| (keyword.clone(), "missing required value".into())))
}

/// Fails with each keyword's problem, if there is any.
pub fn keyword_errors(problems: impl IntoIterator<Item = (Value, Value)>) -> Result {
    let mut problems: Vec<_> = problems.into_iter().collect();
    problems.sort_by(|left, right| left.0.cmp(&right.0));
    problems.dedup_by(|later, earlier| later.0 == earlier.0);
    let lines =
        problems.iter().map(|(keyword, problem)| cat!("Error after keyword \"", keyword, "\":\n  ", problem, "\n"));
    if problems.is_empty() { Ok(()) } else { Err(Error::message(list::join_with(lines, ""))) }
}

/// For a command whose callback has failed. Only the innermost one adds its own error to one that stops everything.
pub fn has_told_of_stop(cx: &mut Context) -> bool {
    #[derive(Default)]
    struct HasTold(bool);
    cx.is_stopped() && std::mem::replace(&mut cx.state::<HasTold>().0, true)
}

/// The arguments with nothing between them.
#[inline]
pub fn concatenate(arguments: &[Value]) -> Value {
    match arguments {
        [only] => only.clone(),
        _ => list::join_with(arguments, ""),
    }
}

/// What C's `atoi` gives: the leading digits, or 0.
pub fn lenient_integer(text: &[u8]) -> i32 {
    let text = text.trim_ascii_start();
    let sign = usize::from(matches!(text.first(), Some(b'+' | b'-')));
    let digits = text[sign..].iter().take_while(|byte| byte.is_ascii_digit());
    let direction = if text.starts_with(b"-") { -1 } else { 1 };
    digits.fold(0i64, |number, digit| number.saturating_mul(10).saturating_add(direction * i64::from(digit - b'0')))
        as i32
}

/// The system's words for an error, without its number.
pub fn reason(error: &std::io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or(&text).to_owned()
}
