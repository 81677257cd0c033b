//! Generator expressions.

mod allowance;
mod build;
mod editing;
mod logic;
mod properties;
mod sources;
mod strings;
pub mod syntax;
mod targets;

use std::cell::{Cell, RefCell};

use allowance::Allowance;
pub use editing::Commands;
use interpreter::limits;
use model::{Backtrace, DirectoryId, TargetId, Value, cat, text};
use syntax::{Call, Node};

use crate::link::Use;
use crate::session::Generator;
use crate::unit::Unit;

/// What a value is being evaluated for, where that changes what expressions may do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Purpose {
    #[default]
    General,
    Sources,
    Libraries(Use),
    HostLink,
    DeviceLink,

    /// Text for the install script, where `$<INSTALL_PREFIX>` is known.
    Install,
}

/// The properties that are being evaluated, innermost first.
pub struct Chain<'a> {
    pub target: TargetId,
    pub property: &'a [u8],
    pub outer: Option<&'a Chain<'a>>,
}

/// What an evaluation has shown about itself.
#[derive(Default)]
pub struct Effects {
    /// The result depends on the head target, the language or the purpose.
    pub varies: Cell<bool>,
    /// Targets that must be built before the result is of use.
    pub dependencies: RefCell<Vec<TargetId>>,
    /// The same in the configuration that runs the command, when that is not the one of its outputs.
    pub tools: RefCell<Vec<TargetId>>,
    /// An error has been reported.
    pub failed: Cell<bool>,
}

impl Effects {
    pub fn is_none(&self) -> bool {
        !self.varies.get() && !self.failed.get() && self.dependencies.borrow().is_empty()
    }

    pub fn pass_to(&self, outer: Option<&Effects>) {
        if let Some(outer) = outer {
            outer.varies.set(outer.varies.get() || self.varies.get());
            outer.failed.set(outer.failed.get() || self.failed.get());
            outer.dependencies.borrow_mut().extend(self.dependencies.borrow().iter());
        }
    }
}

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub generator: &'a Generator<'a>,
    pub directory: DirectoryId,
    /// The target that is being built.
    pub head: Option<TargetId>,
    /// The target whose property holds the text.
    pub current: Option<TargetId>,
    /// The language being compiled, or nothing.
    pub language: &'a str,
    /// The language being linked; empty while it is still being worked out.
    pub link_language: Option<&'a str>,
    pub purpose: Purpose,
    pub origin: &'a Backtrace,
    pub chain: Option<&'a Chain<'a>>,
    pub effects: Option<&'a Effects>,
    /// In a custom command, the configuration of its outputs.
    pub outputs: Option<&'a Generator<'a>>,
    /// The text is a word of a custom command, where an outermost expression may choose a configuration.
    pub is_command_word: bool,
    /// Shared with the expression whose evaluation has led here.
    pub allowance: Option<&'a Allowance>,
    /// The interface properties that the transitive property being read has already taken in.
    pub gathered: Option<&'a properties::Gathered>,
}

/// A result, or why there is none. The reason is empty once it has been reported.
type Outcome<T = Value> = Result<T, Value>;

#[derive(Clone, Copy)]
enum Arity {
    Exactly(usize),
    /// The last parameter takes the rest, commas included.
    EndingInText(usize),
    AtLeast(usize),
    AtMostOne,
}

type Function = (&'static str, Arity, fn(&Scope, &[Value]) -> Outcome);

impl<'a> Scope<'a> {
    pub fn new(generator: &'a Generator<'a>, directory: DirectoryId, origin: &'a Backtrace) -> Self {
        let purpose = Purpose::General;
        Scope {
            generator,
            directory,
            origin,
            purpose,
            head: None,
            current: None,
            language: "",
            link_language: None,
            chain: None,
            effects: None,
            outputs: None,
            is_command_word: false,
            allowance: None,
            gathered: None,
        }
    }

    /// An error is reported, and gives the empty value.
    pub fn evaluate(&self, text: &Value) -> Value {
        if text::has_expression(text) { self.evaluate_bytes(text) } else { text.clone() }
    }

    pub fn evaluate_bytes(&self, text: &[u8]) -> Value {
        self.try_evaluate(text).inspect_err(|_| self.mark_failed()).unwrap_or_default()
    }

    fn try_evaluate(&self, text: &[u8]) -> Outcome {
        if !text::has_expression(text) {
            return Ok(text.into());
        }
        let own = Allowance::default();
        let allowance = self.allowance.unwrap_or(&own);
        let nodes = allowance.parse(text).map_err(|excess| self.refuse(excess))?;
        limits::with_stack(|| Scope { allowance: Some(allowance), ..*self }.join(&nodes))
    }

    /// Reports that a limit is reached, unless that has been said.
    fn refuse(&self, excess: Value) -> Value {
        if !excess.is_empty() {
            self.generator.error(self.origin, excess);
        }
        Value::EMPTY
    }

    fn join(&self, nodes: &[Node]) -> Outcome {
        let mut result = Value::EMPTY;
        for node in nodes {
            match node {
                Node::Text(text) => result.push(text),
                Node::Call(call) => {
                    let _level = self.allowance.map(Allowance::descend).transpose().map_err(|it| self.refuse(it))?;
                    let value = limits::with_stack(|| self.call(call)).map_err(|reason| self.reject(call, reason))?;
                    limits::check_length(result.len() + value.len())
                        .map_err(|_| self.refuse(limits::TOO_LONG.into()))?;
                    if result.is_empty() { result = value } else { result.push(value) }
                }
            }
        }
        Ok(result)
    }

    #[cold]
    fn reject(&self, call: &Call, reason: Value) -> Value {
        if !reason.is_empty() {
            let text = cat!("Error evaluating generator expression:\n  ", call.written, "\n", reason);
            self.generator.error(self.origin, text);
        }
        Value::EMPTY
    }

    /// All parameters from `first` on, as the one text that they were written as.
    fn rest(&self, call: &Call, first: usize) -> Outcome {
        let pieces = call.parameters[first..].iter().map(|nodes| self.join(nodes)).collect::<Outcome<Vec<_>>>()?;
        Ok(if let [only] = &pieces[..] { only.clone() } else { model::list::join_with(pieces, ",") })
    }

    fn call(&self, call: &Call) -> Outcome {
        match self.is_command_word {
            true => Scope { is_command_word: false, ..*self }.dispatch(call, true),
            false => self.dispatch(call, false),
        }
    }

    fn dispatch(&self, call: &Call, may_choose_configuration: bool) -> Outcome {
        const UNKNOWN: &str = "Expression did not evaluate to a known generator expression";
        let name = self.join(&call.name)?;
        if !may_choose_configuration && (name == "OUTPUT_CONFIG" || name == "COMMAND_CONFIG") {
            return Err(UNKNOWN.into());
        }
        if let Some(outcome) = logic::short_circuit(self, name.keyword(), call) {
            return outcome;
        }
        let known = [logic::FUNCTIONS, build::FUNCTIONS, targets::FUNCTIONS, editing::FUNCTIONS, sources::FUNCTIONS]
            .into_iter()
            .flatten()
            .find(|(known, ..)| name == known);
        if let Some(&(_, arity, function)) = known {
            return function(self, &self.parameters(&name, arity, call)?);
        }
        let parameters = |arity: Arity| self.parameters(&name, arity, call);
        let patterned = build::of_compiler(self, name.keyword(), &parameters)
            .or_else(|| targets::of_file(self, name.keyword(), &parameters));
        patterned.unwrap_or_else(|| Err(UNKNOWN.into()))
    }

    fn parameters(&self, name: &Value, arity: Arity, call: &Call) -> Outcome<Vec<Value>> {
        let count = call.parameters.len();
        check_count(name.keyword(), arity, count)?;
        let separate = if let Arity::EndingInText(wanted) = arity { wanted - 1 } else { count };
        let values = call.parameters[..separate].iter().map(|nodes| self.join(nodes));
        values.chain((separate < count).then(|| self.rest(call, separate))).collect()
    }

    fn mark_varying(&self) {
        if let Some(effects) = self.effects {
            effects.varies.set(true);
        }
    }

    pub fn mark_failed(&self) {
        if let Some(effects) = self.effects {
            effects.failed.set(true);
        }
    }

    fn policies(&self) -> &'a model::Policies {
        &self.generator.model[self.directory].policies
    }

    pub fn depend_on(&self, target: TargetId) {
        if let Some(effects) = self.effects {
            let is_tool = self.outputs.is_some_and(|outputs| !std::ptr::eq(outputs, self.generator));
            if is_tool { &effects.tools } else { &effects.dependencies }.borrow_mut().push(target);
        }
    }

    /// The head target. `what` words the error when there is none.
    fn head_unit(&self, what: &str) -> Outcome<Unit<'a>> {
        self.mark_varying();
        let missing = || {
            cat!(
                what,
                " may only be used with binary targets.  It may not be used with add_custom_command or add_custom_target."
            )
        };
        self.head.map(|id| self.generator.unit(id)).ok_or_else(missing)
    }

    /// The target that a name means where the text was written.
    fn find_target(&self, name: &[u8]) -> Option<Unit<'a>> {
        let model = self.generator.model;
        let written_in = self.current.map(|id| model[id].directory);
        let found =
            written_in.into_iter().chain([self.directory]).find_map(|directory| model.find_target(directory, name));
        found.map(|id| self.generator.unit(id))
    }
}

fn check_count(name: &str, arity: Arity, count: usize) -> Outcome<()> {
    let requirement = match arity {
        Arity::Exactly(wanted) | Arity::EndingInText(wanted) if count == wanted => return Ok(()),
        Arity::EndingInText(least) | Arity::AtLeast(least) if count >= least => return Ok(()),
        Arity::AtMostOne if count <= 1 => return Ok(()),
        Arity::Exactly(0) => "no parameters".into(),
        Arity::EndingInText(1) if matches!(name, "0" | "1" | "BUILD_INTERFACE" | "INSTALL_INTERFACE") => {
            "a parameter".into()
        }
        Arity::Exactly(1) | Arity::EndingInText(1) => "exactly one parameter".into(),
        Arity::Exactly(wanted) | Arity::EndingInText(wanted) => {
            format!("{wanted} comma separated parameters, but got {count} instead")
        }
        Arity::AtLeast(1) => "at least one parameter".into(),
        Arity::AtLeast(_) => "at least two parameters".into(),
        Arity::AtMostOne => "one or zero parameters".into(),
    };
    Err(format!("$<{name}> expression requires {requirement}.").into())
}

fn answer(truth: bool) -> Outcome {
    Ok(text::digit(truth))
}
