//! `option` and `mark_as_advanced`.

use interpreter::prelude::*;
use model::{CacheEntry, CacheType, Category, Policy};

pub const OPTION: Builtin = Builtin::function("option", "Declares a switch that the user can set.", option);
pub const MARK_AS_ADVANCED: Builtin =
    Builtin::function("mark_as_advanced", "Hides cache entries from the usual listing.", mark_as_advanced);

fn option(cx: &mut Context, arguments: &[Value]) -> Result {
    let ([name, help] | [name, help, _]) = arguments else {
        return Err(Error::usage(cat!("called with incorrect number of arguments: ", list::join_with(arguments, " "))));
    };
    let is_shadowed = cx.get_normal(name).is_some();
    if is_shadowed && cx.policies().is_new(77) {
        return Ok(());
    }
    let given = cx.cached(name).cloned();
    if let Some(entry) = cx.model.cache_entry_mut(name).filter(|entry| entry.kind != CacheType::Uninitialized) {
        entry.help = help.clone();
        return Ok(());
    }
    let is_on = arguments.get(2).or(given.as_ref()).is_some_and(|initial| text::is_on(initial));
    cx.default_cache(name, if is_on { "ON" } else { "OFF" }, CacheType::Bool, help);
    if is_shadowed {
        cx.unset(name);
        let lead = "For compatibility with older versions of CMake, option is clearing the normal variable '";
        cx.policy_or_warn(77, cat!(lead, name, "'."));
    }
    Ok(())
}

fn mark_as_advanced(cx: &mut Context, arguments: &[Value]) -> Result {
    let (first, rest) = arguments.split_first().ok_or_else(Error::wrong_count)?;
    let overwrites = first == "CLEAR" || first == "FORCE";
    for name in if overwrites { rest } else { arguments } {
        if cx.model.cache_entry(name).is_none() {
            if cx.policies().is_new(102) {
                continue;
            }
            if cx.policies().is_unset(102) && cx.is_on("CMAKE_POLICY_WARNING_CMP0102") {
                let (lead, advice) = ("Policy CMP0102 is not set: The variable named \"", Policy(102).warning());
                let advice = &advice[advice.find("Run \"cmake").unwrap_or(0)..];
                let effect = "\" is not in the cache. This results in an empty cache entry which is no longer created \
                              when policy CMP0102 is set to NEW. ";
                cx.warn_about(Category::Policy, cat!(lead, name, effect, advice));
            }
            let (symbol, help) = (cx.symbol(name), "(This variable does not exist and should not be used)".into());
            cx.model.cache.insert(symbol, CacheEntry { help, is_placeholder: true, ..CacheEntry::default() });
        }
        if let Some(entry) = cx.model.cache_entry_mut(name)
            && (overwrites || entry.properties.get("ADVANCED").is_none())
        {
            entry.properties.set("ADVANCED", text::digit(first != "CLEAR"));
        }
    }
    Ok(())
}
