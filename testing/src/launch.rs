//! The program and the environment with which a test starts.

use std::borrow::Cow;

use builtins::script::environment::{Environment, changed_environment};
use interpreter::Host;
use model::{ByteSlice, Value, cat, list, path};

use crate::catalog::Test;

const USUAL_CONFIGURATIONS: [&str; 6] =
    ["Release", "Debug", "MinSizeRel", "RelWithDebInfo", "Deployment", "Development"];

/// The full path of a test's program, or the places where it is not.
pub fn find_program(
    host: &dyn Host,
    test: &Test,
    configuration: &Value,
    environment: &Environment,
) -> Result<Value, Vec<Value>> {
    let given = test.command.first().ok_or_else(Vec::new)?;
    let within = |folder: &[u8]| match path::parent(given) {
        [] => path::join(folder, given),
        parent => cat!(parent, "/", folder, "/", path::name(given)),
    };
    let usual = USUAL_CONFIGURATIONS.iter().map(|name| name.as_bytes()).filter(|_| configuration.is_empty());
    let folders = usual.chain((!configuration.is_empty()).then_some(configuration.bytes()));
    let places = || {
        std::iter::once(given.clone())
            .chain(folders.clone().map(within))
            .chain(Some(path::join(configuration, given)).filter(|_| !configuration.is_empty()))
    };
    let directory = test.working_directory();
    let local = places().map(|place| path::absolute(&place, &directory)).find(|file| host.is_file(file));
    local.or_else(|| host.find_program(environment.get(&b"PATH"[..]), given)).ok_or_else(|| places().collect())
}

pub fn environment<'a>(test: &Test, inherited: &'a Environment) -> Result<Cow<'a, Environment>, Value> {
    let [settings, modifications] =
        ["ENVIRONMENT", "ENVIRONMENT_MODIFICATION"].map(|property| test.list(property).collect::<Vec<_>>());
    changed_environment(inherited, &settings, &modifications)
}

/// A command as ctest shows it, with each argument in quotes.
pub fn shown(command: &[Value]) -> Value {
    let Some((program, arguments)) = command.split_first() else { return Value::EMPTY };
    cat!(program.replace(" ", "\\ "), list::join_with(arguments.iter().map(|word| cat!(" \"", word, "\"")), ""))
}
