//! Calling commands, and defining functions and macros.

use std::rc::Rc;

use model::{ByteSlice, Category, DirectoryId, Location, Policies, Policy, Symbol, Value, cat, list, text};
use rustc_hash::FxHashSet;

use crate::command::Callable;
use crate::macros::MacroFrame;
use crate::program::{Program, is_flow_control};
use crate::{Actions, Code, Context, Error, Flow, Invocation, Mode, Result, names};

/// The commands that CMP0219 has been reported for; once in each directory is enough.
#[derive(Default)]
struct WarnedCommands(FxHashSet<(DirectoryId, Value)>);

/// A function or a macro.
pub(crate) struct Definition {
    name: Value,
    pub parameters: Vec<(Symbol, Value)>,
    pub body: Code,
    policies: Policies,
    actions: Actions,
    pub is_macro: bool,
    directory: Value,
    line: Value,
    named_count: Value,
}

impl Definition {
    pub fn describe(&self) -> crate::Defined {
        let line = text::integer(&self.line).and_then(|line| line.try_into().ok()).unwrap_or(0);
        let place = Location { file: self.body.program.file.clone(), line, command: Value::EMPTY };
        let parameters = self.parameters.iter().map(|(_, name)| name.clone()).collect();
        crate::Defined { name: self.name.clone(), parameters, is_macro: self.is_macro, place }
    }
}

impl Context {
    #[inline]
    pub(crate) fn invoke(&mut self, name: Symbol, call: Invocation) -> Result {
        let callable = self.commands.get(name).ok_or_else(|| unknown(call.program.name(call.index)))?.clone();
        if let Callable::Builtin(builtin) = callable
            && let Some(shortcut) = builtin.shortcut
            && let Some(result) = shortcut(self, call)
        {
            return result;
        }
        self.with_arguments(call, 0..call.arguments.len(), |cx, arguments| cx.dispatch(&callable, arguments))
    }

    /// Calls whatever command has this name now, with arguments that are taken as they are.
    pub fn call(&mut self, name: impl AsRef<[u8]>, arguments: &[Value]) -> Result {
        let name = name.as_ref();
        let symbol = self.commands.intern(name);
        let callable = self.commands.get(symbol).cloned().ok_or_else(|| unknown(name));
        let result = callable.and_then(|callable| crate::limits::with_stack(|| self.dispatch(&callable, arguments)));
        if result.map_err(|error| self.fail(name, error)).is_err() || self.is_stopped() {
            Err(Error::REPORTED)
        } else {
            Ok(())
        }
    }

    #[inline]
    fn dispatch(&mut self, callable: &Callable, arguments: &[Value]) -> Result {
        let definition = match callable {
            Callable::Builtin(builtin) if builtin.scriptable || self.mode == Mode::Project => {
                return (builtin.run)(self, arguments);
            }
            Callable::Builtin(_) => return Err(Error::usage("command is not scriptable")),
            Callable::Defined(definition) => definition,
        };
        if arguments.len() < definition.parameters.len() {
            let (capital, kind) = if definition.is_macro { ("Macro", "macro") } else { ("Function", "function") };
            return Err(Error::usage(cat!(
                capital,
                " invoked with incorrect arguments for ",
                kind,
                " named: ",
                definition.name
            )));
        }
        if definition.is_macro {
            self.call_macro(definition, arguments)
        } else {
            self.call_function(definition, arguments)
        }
    }

    fn run_body(&mut self, definition: &Definition, within: Option<&MacroFrame>) -> Result {
        let mark = self.enter_body(&definition.policies, definition.actions);
        let result = self.run(&definition.body.program, definition.body.range.clone(), within, true);
        self.leave_policies(mark);
        result
    }

    fn call_macro(&mut self, definition: &Definition, arguments: &[Value]) -> Result {
        let frame = MacroFrame::new(definition, arguments);
        match frame.has_syntax.then(|| self.protect_backslashes(&definition.name, arguments)).flatten() {
            Some(escaped) => self.run_body(definition, Some(&MacroFrame::new(definition, &escaped))),
            None => self.run_body(definition, Some(&frame)),
        }
    }

    /// The arguments with their backslashes doubled, where CMP0219 asks for that.
    pub fn protect_backslashes(&mut self, command: &[u8], arguments: &[Value]) -> Option<Vec<Value>> {
        let affected = || arguments.iter().filter(|argument| argument.contains(&b'\\'));
        affected().next()?;
        let doubled = |argument: &Value| Value::from(argument.replace("\\", "\\\\"));
        let occasion = (self.directory_id, Value::new(command).lower());
        if self.policies().is_unset(219) && self.state::<WarnedCommands>().0.insert(occasion) {
            let shown = |values: Vec<Value>| list::join_with(values.iter().map(|value| cat!(" \"", value, "\"\n")), "");
            let text = cat!(
                Policy(219).warning(),
                "\nCommand \"",
                command,
                "\" called with arguments containing backslashes.\n",
                "Since the policy is not set, backslashes in the arguments:\n",
                shown(affected().cloned().collect()),
                "will be interpreted as escape sequences for compatibility.\nSet the policy to NEW to instead pass\n",
                shown(affected().map(doubled).collect()),
                "so that argument parsing will preserve the original values."
            );
            self.warn_about(Category::Policy, text);
        }
        self.policies().is_new(219).then(|| arguments.iter().map(doubled).collect())
    }

    fn call_function(&mut self, definition: &Definition, arguments: &[Value]) -> Result {
        self.scopes.push();
        self.assign(names::ARGC, Some(arguments.len().into()));
        for (position, argument) in arguments.iter().enumerate() {
            let name = self.argument_symbol(position);
            self.assign(name, Some(argument.clone()));
        }
        for ((name, _), argument) in definition.parameters.iter().zip(arguments) {
            self.assign(*name, Some(argument.clone()));
        }
        let all = self.join(arguments);
        let named: usize = arguments[..definition.parameters.len()].iter().map(|argument| argument.len() + 1).sum();
        self.assign(
            names::ARGN,
            Some(if named == 0 { all.clone() } else { all.get(named..).unwrap_or_default().into() }),
        );
        self.assign(names::ARGV, Some(all));
        let about = [
            (names::NAMED_COUNT, &definition.named_count),
            (names::FUNCTION, &definition.name),
            (names::FUNCTION_FILE, &definition.body.program.file),
            (names::FUNCTION_DIR, &definition.directory),
            (names::FUNCTION_LINE, &definition.line),
        ];
        for (name, value) in about {
            // A caller from the same file has left the same value in sight.
            if !self
                .scopes
                .get(name)
                .is_some_and(|visible| visible.is_shared_with(value) || visible.len() < 24 && visible == value)
            {
                self.assign(name, Some(value.clone()));
            }
        }
        let loops = std::mem::take(&mut self.loop_depth);
        let result = self.run_body(definition, None);
        self.loop_depth = loops;
        self.finish_return();
        self.scopes.pop();
        result
    }

    /// Ends a pending `return()`, whose variables go to the enclosing scope.
    #[inline]
    pub(crate) fn finish_return(&mut self) {
        if self.flow == Flow::Return {
            self.propagate_returned();
            self.flow = Flow::Next;
        }
    }

    /// Defines the function or macro that starts at `call`.
    pub(crate) fn define_from(
        &mut self,
        program: &Rc<Program>,
        call: Invocation,
        end: usize,
        is_macro: bool,
    ) -> Result {
        let mut words = Vec::new();
        self.expand(call, 0..call.arguments.len(), &mut words)?;
        let (name, parameters) = words.split_first().ok_or_else(Error::wrong_count)?;
        if is_flow_control(&name.lower()) {
            return Err(Error::message(cat!(
                "Built-in flow control command \"",
                name.lower(),
                "\" cannot be overridden."
            )));
        }
        if is_macro && !self.policies().is_new(217) {
            let directory = self.directory_id;
            self.model[directory].properties.append("MACROS", name, &model::Backtrace::NONE);
        }
        let line = program.tree.commands[call.index].line.into();
        let (mut program, mut body) = (program.clone(), call.index + 1..end);
        if call.within.is_some() {
            program = Rc::new(Program::substituted(call, body, &mut self.commands)?);
            body = 0..program.steps.len();
        }
        let named_count = parameters.len().into();
        let parameters = parameters.iter().map(|parameter| (self.symbol(parameter), parameter.clone())).collect();
        let (directory, policies) = (program.directory.clone(), *self.policies());
        let definition = Definition {
            name: name.clone(),
            parameters,
            body: Code { program, range: body },
            policies,
            actions: *self.actions(),
            is_macro,
            directory,
            line,
            named_count,
        };
        self.commands.define(name, Callable::Defined(Rc::new(definition)));
        Ok(())
    }
}

#[cold]
fn unknown(name: &[u8]) -> Error {
    Error::message(cat!("Unknown CMake command \"", name, "\".")).fatal()
}
