//! `set` and `unset`.

use interpreter::Invocation;
use interpreter::prelude::*;
use interpreter::template::Form;
use model::{CacheType, Category, Symbol};

use super::forms::keyword_errors;

pub const SET: Builtin = Builtin::function("set", "Sets a variable, a cache entry or an environment variable.", set)
    .with_shortcut(set_joining)
    .with_words(|| vec!["CACHE", "FORCE", "PARENT_SCOPE", "BOOL", "PATH", "FILEPATH", "STRING", "INTERNAL"]);
pub const UNSET: Builtin =
    Builtin::function("unset", "Removes a variable, a cache entry or an environment variable.", unset);

const ENVIRONMENT: &[u8] = b"ENV{";
const CACHE: &[u8] = b"CACHE{";

/// The name in `ENV{name}` or `CACHE{name}`.
#[inline]
fn braced<'a>(name: &'a [u8], opener: &[u8]) -> Option<&'a [u8]> {
    let (&closer, inner) = name.strip_prefix(opener)?.split_last()?;
    (!inner.is_empty() && (closer == b'}' || opener == ENVIRONMENT)).then_some(inner)
}

/// From this length on, copying a value costs more than finding out whether that is needed.
const LONG: usize = 128;

fn is_keyword(word: &Value) -> bool {
    word == "CACHE" || word == "FORCE" || word == "PARENT_SCOPE"
}

/// Avoids splitting lists only to join them again, and makes `set(x ${x} more)` and `set(x "${x}more")` append.
fn set_joining(cx: &mut Context, call: Invocation) -> Option<Result> {
    let name = call
        .arguments
        .first()?
        .literal()
        .filter(|name| !name.value.ends_with(b"}") && !name.value.starts_with(ENVIRONMENT))?;
    let symbol = Some(name.symbol(&mut cx.model.symbols)).filter(|&symbol| !cx.is_watched(symbol))?;
    if let [_, only] = call.arguments
        && only.quoted
        && cx.get_symbol(symbol).is_some_and(|old| old.len() >= LONG)
        && let Some(more) = cx.evaluate_after(symbol, call, 1).transpose()
    {
        return Some(more.map(|more| cx.modify(symbol, |text| text.push(more))));
    }
    Some(cx.with_arguments(call, 0..0, |cx, values| {
        for (position, template) in call.arguments.iter().enumerate().skip(1) {
            let long = match template.form {
                Form::Variable(list) if !template.quoted && !call.is_macro_argument(list) && !cx.is_watched(list) => {
                    cx.get_symbol(list)
                }
                _ => None,
            };
            match long.filter(|list| can_stay_joined(list, values)) {
                Some(list) => values.push(list.clone()),
                None => cx.expand(call, position..position + 1, values)?,
            }
        }
        if values.len() > 1
            && values[0].len() >= LONG
            && cx.get_symbol(symbol).is_some_and(|old| old.is_shared_with(&values[0]))
            && !values.iter().rev().take(3).any(is_keyword)
        {
            // The variable must be the only owner to grow in place.
            values[0] = Value::EMPTY;
            cx.modify(symbol, |list| values[1..].iter().for_each(|element| list.push_element(element)));
            return Ok(());
        }
        set_variable(cx, symbol, values)
    }))
}

#[inline]
fn can_stay_joined(list: &Value, earlier: &[Value]) -> bool {
    let ends_in_keyword =
        || list.rsplit_str(";").take(4).any(|word| matches!(word, b"CACHE" | b"FORCE" | b"PARENT_SCOPE"));
    list.len() >= LONG && !earlier.iter().rev().take(3).any(is_keyword) && list.is_tidy_list() && !ends_in_keyword()
}

fn set(cx: &mut Context, arguments: &[Value]) -> Result {
    let (name, values) = arguments.split_first().ok_or_else(Error::wrong_count)?;
    if let Some(name) = braced(name, ENVIRONMENT) {
        set_environment(cx, name, values);
        return Ok(());
    }
    if let Some(name) = braced(name, CACHE) {
        return set_cache_entry(cx, name, values);
    }
    let symbol = cx.symbol(name);
    set_variable(cx, symbol, values)
}

#[inline]
fn set_variable(cx: &mut Context, symbol: Symbol, values: &[Value]) -> Result {
    match values {
        [] => cx.assign(symbol, None),
        [only] if !is_keyword(only) => cx.assign(symbol, Some(only.clone())),
        [values @ .., last] if last == "PARENT_SCOPE" => {
            let value = (!values.is_empty()).then(|| cx.join(values));
            cx.assign_in_parent(symbol, value);
        }
        [values @ .., cache, kind, help, force] if cache == "CACHE" && force == "FORCE" => {
            set_cache(cx, symbol, values, kind, help, true);
        }
        [values @ .., cache, kind, help] if cache == "CACHE" && (help != "FORCE" || values.is_empty()) => {
            set_cache(cx, symbol, values, kind, help, false);
        }
        [.., last] if last == "CACHE" => {
            return Err(Error::usage("given invalid arguments for CACHE mode: missing type and docstring"));
        }
        [.., cache, _] if cache == "CACHE" => {
            return Err(Error::usage("given invalid arguments for CACHE mode: missing type or docstring"));
        }
        [_, _, _, .., last] if last == "FORCE" => {
            return Err(Error::usage("given invalid arguments: FORCE specified without CACHE"));
        }
        _ => {
            let list = cx.join(values);
            cx.assign(symbol, Some(list));
        }
    }
    Ok(())
}

fn set_environment(cx: &mut Context, name: &[u8], values: &[Value]) {
    let value = values.first().cloned().unwrap_or_default();
    if let Some(extra) = values.get(1).filter(|_| !value.is_empty()) {
        let lead = "Only the first value argument is used when setting an environment variable.  Argument '";
        cx.warn_about(Category::Author, cat!(lead, extra, "' and later are unused."));
    }
    if !value.is_empty() || cx.env(name).is_some() {
        cx.environment.insert(name.into(), value);
    }
}

fn set_cache(cx: &mut Context, name: Symbol, values: &[Value], kind: &Value, help: &Value, force: bool) {
    let name = &cx.model.symbols.name(name).clone();
    let kind = CacheType::parse(kind).unwrap_or_else(|| {
        cx.warn_about(Category::Author, cat!("implicitly converting '", kind, "' to 'STRING' type."));
        CacheType::String
    });
    store(cx, name, list::join_values(values), kind, help.clone(), force);
}

fn store(cx: &mut Context, name: &[u8], value: Value, kind: CacheType, help: Value, force: bool) {
    // What the command line gave without a type outlasts even the first internal value.
    let is_typed = |cx: &Context| cx.model.cache_entry(name).is_none_or(|entry| entry.kind != CacheType::Uninitialized);
    if force || kind == CacheType::Internal && is_typed(cx) {
        cx.force_cache(name, value, kind, help);
    } else {
        cx.default_cache(name, value, kind, help);
    }
}

#[derive(Arguments)]
struct CacheOptions {
    r#type: Option<Value>,
    help: Option<Vec<Value>>,
    force: bool,
    #[unparsed]
    unparsed: Vec<Value>,
    #[missing]
    missing: Vec<Value>,
}

fn set_cache_entry(cx: &mut Context, name: &[u8], arguments: &[Value]) -> Result {
    let split = arguments.iter().position(|argument| argument == "VALUE");
    let split = split.ok_or_else(|| Error::usage("Required argument 'VALUE' is missing."))?;
    let mut options = CacheOptions::parse(&arguments[..split])?;
    if !options.unparsed.is_empty() {
        let unparsed = list::join_with(&options.unparsed, ", ");
        return Err(Error::usage(cat!("Called with unsupported argument(s): ", unparsed, ".")));
    }
    options.missing.extend(options.help.as_ref().is_some_and(Vec::is_empty).then(|| "HELP".into()));
    let old = cx.model.cache_entry(name).filter(|entry| entry.kind != CacheType::Uninitialized).cloned();
    let usual = old.as_ref().map_or(CacheType::String, |entry| entry.kind);
    let kind = options.r#type.as_ref().map_or(Ok(usual), |kind| CacheType::parse(kind).ok_or(kind));
    let missing = options.missing.into_iter().map(|keyword| (keyword, "missing required value".into()));
    keyword_errors(missing.chain(kind.err().map(|kind| ("TYPE".into(), cat!("invalid value: \"", kind, "\"")))))?;
    let (value, help) = (
        list::join_values(&arguments[split + 1..]),
        options.help.map_or(old.unwrap_or_default().help, |words| list::join_with(words, "")),
    );
    store(cx, name, value, kind.unwrap_or_default(), help, options.force);
    Ok(())
}

fn unset(cx: &mut Context, arguments: &[Value]) -> Result {
    let ([name] | [name, _]) = arguments else { return Err(Error::wrong_count()) };
    match (braced(name, ENVIRONMENT), braced(name, CACHE), arguments.get(1)) {
        (Some(name), ..) => drop(cx.environment.shift_remove(name)),
        (_, Some(name), None) => cx.remove_cache(name),
        (.., None) => cx.unset(name),
        (_, None, Some(scope)) if scope == "CACHE" => cx.remove_cache(name),
        (_, None, Some(scope)) if scope == "PARENT_SCOPE" => {
            let name = cx.symbol(name);
            cx.assign_in_parent(name, None);
        }
        _ => return Err(Error::usage("called with an invalid second argument")),
    }
    Ok(())
}
