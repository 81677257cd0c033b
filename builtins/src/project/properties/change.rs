//! Changing a property, with the checks that some have.

use interpreter::prelude::*;
use model::{CacheType, TargetId};

use super::owner::Owner;

const READ_ONLY: [&str; 7] = [
    "NAME",
    "TYPE",
    "MANUALLY_ADDED_DEPENDENCIES",
    "HEADER_SETS",
    "INTERFACE_HEADER_SETS",
    "SOURCE_SETS",
    "INTERFACE_SOURCE_SETS",
];
/// Setting these had no effect before CMP0160 made it an error.
const READ_ONLY_BY_POLICY: [&str; 9] = [
    "ALIAS_GLOBAL",
    "ALIASED_TARGET",
    "BINARY_DIR",
    "SOURCE_DIR",
    "IMPORTED",
    "LOCATION",
    "LOCATION_CONFIG",
    "CXX_MODULE_SETS",
    "INTERFACE_CXX_MODULE_SETS",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Change {
    Set,
    Append,
    AppendText,
}

/// Whether the property is a list of entries, which `APPEND_STRING` cannot continue.
fn is_kept_in_entries(owner: &Owner, name: &Value) -> bool {
    match name.keyword() {
        "COMPILE_DEFINITIONS" | "COMPILE_OPTIONS" | "INCLUDE_DIRECTORIES" => {
            matches!(owner, Owner::Target(_) | Owner::Directory(_) | Owner::Source(..))
        }
        "LINK_DIRECTORIES" | "LINK_OPTIONS" => matches!(owner, Owner::Target(_) | Owner::Directory(_)),
        "COMPILE_FEATURES" | "LINK_LIBRARIES" | "PRECOMPILE_HEADERS" | "SOURCES" => matches!(owner, Owner::Target(_)),
        other => other.starts_with("INTERFACE_LINK_LIBRARIES") && matches!(owner, Owner::Target(_)),
    }
}

/// `None` removes the property.
pub fn change(cx: &mut Context, owner: &Owner, name: &Value, value: Option<&Value>, how: Change) -> Result {
    let completed = owner.with_extension(cx, name);
    let owner = completed.as_ref().unwrap_or(owner);
    match owner {
        Owner::Target(id) if !check_target_property(cx, *id, name, value, how)? => return Ok(()),
        Owner::Cache(entry) if change_cache_field(cx, entry, name, value, how)? => return Ok(()),
        Owner::Source(directory, file) if name == "GENERATED" => {
            super::generated::set(cx, *directory, file, value.unwrap_or(Value::empty()));
            return Ok(());
        }
        _ => {}
    }
    let origin = if matches!(owner, Owner::Target(_) | Owner::Directory(_) | Owner::FileSet(..) | Owner::Source(..)) {
        cx.backtrace()
    } else {
        model::Backtrace::NONE
    };
    let how = if how == Change::AppendText && is_kept_in_entries(owner, name) { Change::Append } else { how };
    match (owner.properties_mut(cx), value, how) {
        (Some(properties), Some(value), Change::Set) => properties.set_traced(name, value.clone(), &origin),
        (Some(properties), Some(value), Change::Append) => properties.append(name, value, &origin),
        (Some(properties), Some(value), Change::AppendText) => properties.append_text(name, value),
        (Some(properties), None, Change::Set) => properties.remove(name),
        _ => {}
    }
    Ok(())
}

/// Returns whether the property is to be stored.
fn check_target_property(
    cx: &mut Context,
    id: TargetId,
    name: &Value,
    value: Option<&Value>,
    how: Change,
) -> Result<bool> {
    let read_only = |cx: &Context| format!("{name} property is read-only for target(\"{}\")\n", cx.model[id].name);
    if READ_ONLY.contains(&name.keyword())
        || READ_ONLY_BY_POLICY.contains(&name.keyword()) && cx.policy_or_warn(160, read_only(cx))
    {
        return Err(Error::message(read_only(cx)));
    }
    let target = &cx.model[id];
    let own = &target.name;
    let problem = match name.keyword() {
        known if known == "IMPORTED_LIBNAME" || known.starts_with("IMPORTED_LIBNAME_") => {
            let value = value.unwrap_or(Value::empty());
            match value.find_byteset(":/\\;") {
                _ if how != Change::Set => format!("{name} property may not be APPENDed."),
                _ if !target.imported || target.kind != model::TargetKind::Interface => {
                    format!("{name} property may be set only on imported INTERFACE library targets.")
                }
                _ if value.starts_with(b"-") => format!("{name} property value\n  {value}\nmay not start with '-'."),
                Some(at) => format!("{name} property value\n  {value}\nmay not contain '{}'.", char::from(value[at])),
                None => return Ok(true),
            }
        }
        "EXPORT_NAME" | "SOURCES" if target.imported => {
            format!("{name} property can't be set on imported targets(\"{own}\")\n")
        }
        "IMPORTED_GLOBAL" if !target.imported => {
            format!("IMPORTED_GLOBAL property can't be set on non-imported targets(\"{own}\")\n")
        }
        "IMPORTED_GLOBAL" if how != Change::Set => {
            format!("IMPORTED_GLOBAL property can't be appended, only set on imported targets (\"{own}\")\n")
        }
        "IMPORTED_GLOBAL" if !value.is_some_and(|value| text::is_on(value)) => {
            format!("IMPORTED_GLOBAL property can't be set to FALSE on targets (\"{own}\")\n")
        }
        "IMPORTED_GLOBAL" if target.directory != cx.directory_id => format!(
            "Attempt to promote imported target \"{own}\" to global scope (by setting IMPORTED_GLOBAL) which is not built in this directory."
        ),
        "IMPORTED_GLOBAL" => {
            cx.model.target_names.insert(cx.model.targets[id.index()].name.clone(), id);
            cx.model[id].global = true;
            return Ok(false);
        }
        _ => return Ok(true),
    };
    Err(Error::message(problem))
}

/// Returns whether the property is one of the entry's own fields.
fn change_cache_field(
    cx: &mut Context,
    entry: &Value,
    name: &Value,
    value: Option<&Value>,
    how: Change,
) -> Result<bool> {
    let (Some(entry), value) = (cx.model.cache_entry_mut(entry), value.unwrap_or(Value::empty())) else {
        return Ok(true);
    };
    let field = match name.keyword() {
        "VALUE" => &mut entry.value,
        "HELPSTRING" => &mut entry.help,
        "TYPE" => {
            entry.kind = CacheType::parse(value)
                .ok_or_else(|| Error::usage(format!("given invalid CACHE entry TYPE \"{value}\"")))?;
            return Ok(true);
        }
        "ADVANCED" if !text::is_on(value) && !text::is_off(value) => {
            return Err(Error::usage(format!(
                "given non-boolean value \"{value}\" for CACHE property \"ADVANCED\".  "
            )));
        }
        "ADVANCED" | "STRINGS" => return Ok(false),
        _ => {
            return Err(Error::usage(format!(
                "given invalid CACHE property {name}.  Settable CACHE properties are: ADVANCED, HELPSTRING, STRINGS, TYPE, and VALUE."
            )));
        }
    };
    match how {
        Change::Set => *field = value.clone(),
        Change::Append if !value.is_empty() => field.push_element(value),
        _ => field.push(value),
    }
    Ok(true)
}
