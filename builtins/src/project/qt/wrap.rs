//! `qt_wrap_cpp()` and `qt_wrap_ui()`.

use interpreter::prelude::*;
use model::CustomCommand;

use crate::project::custom_commands::add_custom_rule;

/// Adds rules that run moc on headers, and appends their outputs to a list. `QT_MOC_EXECUTABLE` is the program.
#[derive(Arguments)]
pub struct QtWrapCpp {
    #[positional]
    _library: Value,
    #[positional]
    sources_variable: Value,
    #[positional]
    headers: Vec<Value>,
}

/// Adds rules that run Qt 3's uic and moc on forms, and appends their outputs to two lists.
#[derive(Arguments)]
pub struct QtWrapUi {
    #[positional]
    _library: Value,
    #[positional]
    headers_variable: Value,
    #[positional]
    sources_variable: Value,
    #[positional]
    forms: Vec<Value>,
}

/// The full paths of the files that do not have `WRAP_EXCLUDE`.
fn wrapped(cx: &Context, names: &[Value]) -> Result<Vec<Value>> {
    let has = |name: &Value, property: &str| {
        cx.directory().source(name).is_some_and(|source| source.properties.is_on(property))
    };
    let is_generated = |name: &Value| has(name, "GENERATED") || cx.model.generated.contains(&cx.binary_path(name));
    let full = |name: &Value| if is_generated(name) { cx.binary_path(name) } else { cx.source_path(name) };
    if names.is_empty() {
        return Err(Error::wrong_count());
    }
    Ok(names.iter().filter(|name| !has(name, "WRAP_EXCLUDE")).map(full).collect())
}

/// Runs the program that `variable` names on the last input, and appends the output to `list`.
fn add_rule(
    cx: &mut Context,
    variable: &str,
    options: &[Value],
    inputs: &[Value],
    output: &Value,
    list: &Value,
) -> Result {
    let program = cx.non_empty(variable).ok_or_else(|| Error::message(cat!(variable, " is not set.")))?;
    let files = ["-o".into(), output.clone(), inputs[inputs.len() - 1].clone()];
    let command = CustomCommand {
        outputs: vec![output.clone()],
        lines: vec![[std::slice::from_ref(&program), options, &files].concat()],
        depends: [&[program], inputs].concat(),
        comment: Some("Qt Wrapped File".into()),
        verbatim: true,
        policies: *cx.policies(),
        origin: cx.backtrace(),
        ..CustomCommand::default()
    };
    add_custom_rule(cx, command);
    let mut files = cx.value(list);
    files.push_element(output);
    cx.set(list, files);
    Ok(())
}

impl Command for QtWrapCpp {
    fn run(self, cx: &mut Context) -> Result {
        wrapped(cx, &self.headers)?.into_iter().try_for_each(|header| {
            let output = cx.binary_path(&cat!("moc_", path::stem(&header), ".cxx"));
            add_rule(cx, "QT_MOC_EXECUTABLE", &[], &[header], &output, &self.sources_variable)
        })
    }
}

impl Command for QtWrapUi {
    fn run(self, cx: &mut Context) -> Result {
        for form in wrapped(cx, &self.forms)? {
            let named = |(prefix, extension): (&str, &str)| cx.binary_path(&cat!(prefix, path::stem(&form), extension));
            let [header, source, moc] = [("", ".h"), ("", ".cxx"), ("moc_", ".cxx")].map(named);
            let (inputs, options) = ([header.clone(), form], ["-impl".into(), header.clone()]);
            add_rule(cx, "QT_UIC_EXECUTABLE", &[], &inputs[1..], &header, &self.headers_variable)?;
            add_rule(cx, "QT_UIC_EXECUTABLE", &options, &inputs, &source, &self.sources_variable)?;
            add_rule(cx, "QT_MOC_EXECUTABLE", &[], &inputs[..1], &moc, &self.sources_variable)?;
        }
        Ok(())
    }
}
