//! Evaluates the references in arguments.

use std::ops::Range;

use model::{Symbol, Value, cat, list, put};
use parser::Quoting;

use crate::limits::{check_arguments, check_length};
use crate::macros::MacroFrame;
use crate::template::{Domain, Form, Part, Template, is_name_byte};
use crate::{Context, Error, Invocation, Result};

/// Appends the arguments that the text of an unquoted one gives.
#[inline]
fn push_elements(text: Value, out: &mut Vec<Value>) -> Result {
    if !is_one_element(&text) {
        return split_into(&text, out);
    }
    out.push(text);
    Ok(())
}

#[inline]
fn is_one_element(text: &[u8]) -> bool {
    !text.is_empty() && !list::has_semicolon(text)
}

fn split_into(list: &[u8], out: &mut Vec<Value>) -> Result {
    check_arguments(out.len(), list)?;
    if list.iter().fold(false, |found, byte| found | matches!(byte, b'[' | b']' | b'\\')) {
        out.extend(list::split(list).filter(|element| !element.is_empty()).map(Value::from));
        return Ok(());
    }
    for element in list.split(|&byte| byte == b';').filter(|element| !element.is_empty()) {
        out.push(Value::new(element));
    }
    Ok(())
}

impl Context {
    /// Returns false when the macro's arguments must be put in as text.
    #[inline]
    fn expand_parts(
        &mut self,
        parts: &[Part],
        call: Invocation,
        position: usize,
        out: &mut Vec<Value>,
    ) -> Result<bool> {
        let mut text = std::mem::take(&mut self.spare_text);
        let is_done = self.join_parts(parts, call, position, call.within, &mut text)?;
        if is_done && (call.arguments[position].quoted || is_one_element(&text)) {
            out.push(Value::new(&text));
        } else if is_done {
            split_into(&text, out)?;
        }
        text.clear();
        self.spare_text = text;
        Ok(is_done)
    }

    /// For an argument that starts with `${name}`, the text of the rest.
    pub fn evaluate_after(&mut self, name: Symbol, call: Invocation, position: usize) -> Result<Option<Value>> {
        let template = &call.arguments[position];
        let Form::Parts(parts) = &template.form else { return Ok(None) };
        let is_plain =
            call.within.is_none_or(|frame| !frame.has_syntax && !template.irregular && frame.get(name).is_none());
        if !is_plain || !matches!(parts[0], Part::Variable(first) if first == name) {
            return Ok(None);
        }
        self.text_of_parts(&parts[1..], call, position, call.within)
    }

    #[inline]
    fn text_of_parts(
        &mut self,
        parts: &[Part],
        call: Invocation,
        position: usize,
        within: Option<&MacroFrame>,
    ) -> Result<Option<Value>> {
        let mut text = std::mem::take(&mut self.spare_text);
        let value = self.join_parts(parts, call, position, within, &mut text)?.then(|| Value::new(&text));
        text.clear();
        self.spare_text = text;
        Ok(value)
    }

    /// Appends the arguments that some of a call's templates give.
    #[inline]
    pub fn expand(&mut self, call: Invocation, positions: Range<usize>, out: &mut Vec<Value>) -> Result {
        for position in positions {
            let template = &call.arguments[position];
            let is_plain = call.within.is_none_or(|frame| !frame.has_syntax && !template.irregular);
            match &template.form {
                Form::Literal(literal) if is_plain || !template.irregular => out.push(literal.value.clone()),
                Form::Variable(name) if is_plain => {
                    match self.reference(*name, call.within).unwrap_or(Value::empty()) {
                        value if template.quoted || is_one_element(value) => out.push(value.clone()),
                        list => split_into(list, out)?,
                    }
                }
                Form::Parts(parts) if is_plain && self.expand_parts(parts, call, position, out)? => {}
                _ if template.quoted => out.push(self.evaluate(call, position)?),
                _ => push_elements(self.evaluate(call, position)?, out)?,
            }
        }
        Ok(())
    }

    /// Runs `body` with the arguments that some of a call's templates give.
    #[inline]
    pub fn with_arguments<T>(
        &mut self,
        call: Invocation,
        positions: Range<usize>,
        body: impl FnOnce(&mut Context, &mut Vec<Value>) -> Result<T>,
    ) -> Result<T> {
        let mut arguments = self.spare_arguments.pop().unwrap_or_default();
        let result = self.expand(call, positions, &mut arguments).and_then(|()| body(self, &mut arguments));
        arguments.clear();
        self.spare_arguments.push(arguments);
        result
    }

    /// The text of one argument, before an unquoted one is split.
    #[inline]
    pub fn evaluate(&mut self, call: Invocation, position: usize) -> Result<Value> {
        let template = &call.arguments[position];
        let as_text = call.within.is_some_and(|frame| frame.has_syntax || template.irregular);
        if !as_text && let Some(value) = self.evaluate_form(&template.form, call, position, call.within)? {
            return Ok(value);
        }
        self.evaluate_substituted(call, position)
    }

    /// What a macro means by definition: its arguments replace their references in the text, which is then read.
    #[cold]
    fn evaluate_substituted(&mut self, call: Invocation, position: usize) -> Result<Value> {
        let (text, quoting) = call.text(position)?;
        let template = Template::new(&text, quoting, &mut self.model.symbols);
        Ok(self.evaluate_form(&template.form, call, position, None)?.unwrap_or_default())
    }

    /// `None` when the macro's arguments must be put in as text.
    #[inline]
    fn evaluate_form(
        &mut self,
        form: &Form,
        call: Invocation,
        position: usize,
        within: Option<&MacroFrame>,
    ) -> Result<Option<Value>> {
        Ok(match form {
            Form::Literal(literal) => Some(literal.value.clone()),
            Form::Variable(name) => Some(self.reference(*name, within).cloned().unwrap_or_default()),
            Form::Parts(parts) => self.text_of_parts(parts, call, position, within)?,
            Form::Invalid(reason) => {
                let (file, line) = (&call.program.file, call.line(position));
                return Err(
                    Error::message(cat!("Syntax error in cmake code at\n  ", file, ":", line, "\n", reason)).fatal()
                );
            }
        })
    }

    /// What a reference with a computed name gives.
    #[inline]
    pub fn look_up(&mut self, domain: Domain, name: &[u8]) -> Option<&Value> {
        match domain {
            Domain::Variable if self.reports_uninitialized() => {
                let name = self.symbol(name);
                self.reference(name, None)
            }
            Domain::Variable => self.read_named(name),
            Domain::Environment => self.env(name),
            Domain::Cache => self.cached(name),
        }
    }

    #[inline]
    fn reference<'a>(&'a mut self, name: Symbol, within: Option<&'a MacroFrame>) -> Option<&'a Value> {
        within.and_then(|frame| frame.get(name)).or_else(|| {
            if self.reports_uninitialized() {
                self.check_initialized(name);
            }
            self.read(name)
        })
    }

    /// Returns false when the macro's arguments must be put in as text.
    fn join_parts(
        &mut self,
        parts: &[Part],
        call: Invocation,
        position: usize,
        within: Option<&MacroFrame>,
        text: &mut Vec<u8>,
    ) -> Result<bool> {
        // Where each open name starts. The innermost is apart, so that one level allocates nothing.
        let (mut start, mut outer) = (None, Vec::new());
        let mut has_argument = false;
        for part in parts {
            match part {
                Part::Text(piece) => piece.append_to(text),
                Part::Line => match &call.program.deferred_id {
                    Some(id) => put!(*text, "DEFERRED:", id),
                    None => put!(*text, call.line(position)),
                },
                Part::Open => outer.extend(start.replace(text.len())),
                Part::Variable(name) => {
                    if start.is_some()
                        && let Some(argument) = within.and_then(|frame| frame.get(*name))
                    {
                        has_argument = true;
                        if !argument.iter().all(|&byte| is_name_byte(byte)) {
                            return Ok(false);
                        }
                    }
                    self.reference(*name, within).unwrap_or(Value::empty()).append_to(text);
                }
                Part::Close(domain) => {
                    let from = std::mem::replace(&mut start, outer.pop()).unwrap_or(0);
                    let name = &text[from..];
                    if has_argument && within.is_some_and(|frame| frame.could_replace(name)) {
                        return Ok(false);
                    }
                    let value = self.look_up(*domain, name);
                    text.truncate(from);
                    value.unwrap_or(Value::empty()).append_to(text);
                }
            }
            check_length(text.len())?;
        }
        Ok(true)
    }
}

impl Invocation<'_> {
    /// One argument as written, after an enclosing macro has put its arguments in.
    pub fn text(&self, position: usize) -> Result<(Vec<u8>, Quoting)> {
        let argument = &self.program.arguments(self.index)[position];
        let text = argument.text(&self.program.source).into_owned();
        Ok(match self.within {
            Some(frame) if argument.quoting != Quoting::Bracket => (frame.substitute(text)?, argument.quoting),
            _ => (text, argument.quoting),
        })
    }

    /// The same for a trace. A text beyond the limit is left out, and its command fails.
    pub(crate) fn shown(&self, position: usize) -> Value {
        self.text(position).map(|(text, _)| text.into()).unwrap_or_default()
    }

    pub(crate) fn line(&self, position: usize) -> u32 {
        self.program.arguments(self.index)[position].line
    }
}
