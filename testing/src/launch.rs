//! The program and the environment with which a test starts.

use std::borrow::Cow;

use builtins::script::process::{Environment, modify_environment};
use interpreter::Host;
use interpreter::host::Permission;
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
    let local = places().map(|place| path::absolute(&place, &test.directory)).find(|file| host.is_file(file));
    let search = environment.get(&b"PATH"[..]).filter(|_| !given.contains(&b'/'));
    let mut on_path =
        search.into_iter().flat_map(|search| search.split_str(":")).map(|folder| path::join(folder, given));
    let is_program = |file: &Value| host.permits(file, Permission::Execute) && host.is_file(file);
    local.or_else(|| on_path.find(is_program)).ok_or_else(|| places().collect())
}

pub fn environment<'a>(test: &Test, inherited: &'a Environment) -> Result<Cow<'a, Environment>, Value> {
    let mut environment = Cow::Borrowed(inherited);
    for setting in test.list("ENVIRONMENT") {
        match setting.split_once_str("=") {
            Some((name, value)) => environment.to_mut().insert(name.into(), value.into()),
            None => environment.to_mut().shift_remove(&setting),
        };
    }
    let before = test.properties.non_empty("ENVIRONMENT_MODIFICATION").map(|_| environment.clone());
    for (change, before) in test.list("ENVIRONMENT_MODIFICATION").zip(before.iter().cycle()) {
        modify_environment(environment.to_mut(), before, &change)?;
    }
    Ok(environment)
}

/// A command as ctest shows it, with each argument in quotes.
pub fn shown(command: &[Value]) -> Value {
    let Some((program, arguments)) = command.split_first() else { return Value::EMPTY };
    cat!(program.replace(" ", "\\ "), list::join_with(arguments.iter().map(|word| cat!(" \"", word, "\"")), ""))
}
