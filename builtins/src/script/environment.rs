//! The `ENVIRONMENT` and `ENVIRONMENT_MODIFICATION` of a child process.

use std::borrow::Cow;

use model::{ByteSlice, OrderedMap, Value, cat};

pub type Environment = OrderedMap<Value, Value>;

/// Applies settings, each `name=value` or a name to remove, and then modifications.
pub fn changed_environment<'a>(
    inherited: &'a Environment,
    settings: &[Value],
    modifications: &[Value],
) -> Result<Cow<'a, Environment>, Value> {
    let mut base = Cow::Borrowed(inherited);
    for setting in settings {
        match setting.split_once_str("=") {
            Some((name, value)) => base.to_mut().insert(name.into(), value.into()),
            None => base.to_mut().shift_remove(setting),
        };
    }
    if modifications.is_empty() {
        return Ok(base);
    }
    let mut changed = (*base).clone();
    modifications.iter().try_for_each(|change| modify_environment(&mut changed, &base, change))?;
    Ok(Cow::Owned(changed))
}

/// Applies `name=operation:value`. `reset` goes back to `base`.
pub fn modify_environment(environment: &mut Environment, base: &Environment, change: &[u8]) -> Result<(), Value> {
    let missing = |what: &str| cat!("Error: Missing ", what, " in: ", change, "\n");
    let (name, rest) = change.split_once_str("=").ok_or_else(|| missing("`=` after the variable name"))?;
    let (operation, value) = rest.split_once_str(":").ok_or_else(|| missing("`:` after the operation"))?;
    let old = environment.get(name).cloned().unwrap_or_default();
    let between = |separator: &'static str| if old.is_empty() { "" } else { separator };
    let new = match operation {
        b"reset" => base.get(name).cloned(),
        b"unset" => None,
        b"set" => Some(value.into()),
        b"string_append" => Some(cat!(old, value)),
        b"string_prepend" => Some(cat!(value, old)),
        b"path_list_append" => Some(cat!(old, between(":"), value)),
        b"path_list_prepend" => Some(cat!(value, between(":"), old)),
        b"cmake_list_append" => Some(cat!(old, between(";"), value)),
        b"cmake_list_prepend" => Some(cat!(value, between(";"), old)),
        _ => return Err(cat!("Error: Unrecognized environment manipulation argument: ", operation, "\n")),
    };
    match new {
        Some(value) => environment.insert(name.into(), value),
        None => environment.shift_remove(name),
    };
    Ok(())
}
