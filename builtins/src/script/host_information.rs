//! `cmake_host_system_information` and `site_name`.

use std::collections::BTreeSet;

use interpreter::prelude::*;
use model::CacheType;

use super::distribution::distribution;
use super::forms::require_values;
use super::string::store;

pub const HOST_SYSTEM_INFORMATION: Builtin =
    Builtin::function("cmake_host_system_information", "Asks about the machine that is running.", query);
pub const SITE_NAME: Builtin = Builtin::function("site_name", "Caches the name of this machine.", site_name);

/// Keys that ask for one of the processor's flags. An empty flag is one that Linux never reports.
const FLAGS: [(&str, &str); 12] = [
    ("HAS_FPU", "fpu"),
    ("HAS_MMX", "mmx"),
    ("HAS_MMX_PLUS", ""),
    ("HAS_SSE", "sse"),
    ("HAS_SSE2", "sse2"),
    ("HAS_SSE_FP", ""),
    ("HAS_SSE_MMX", ""),
    ("HAS_AMD_3DNOW", "3dnow"),
    ("HAS_AMD_3DNOW_PLUS", ""),
    ("HAS_IA64", ""),
    ("HAS_SERIAL_NUMBER", ""),
    ("HAS_APIC", "apic"),
];

fn site_name(cx: &mut Context, arguments: &[Value]) -> Result {
    let [name] = arguments else { return Err(Error::wrong_count()) };
    if cx.get(name).is_none() {
        cx.default_cache(
            name,
            cx.host.system().host_name,
            CacheType::String,
            "Name of the computer/site where compile is being run",
        );
    }
    Ok(())
}

fn query(cx: &mut Context, arguments: &[Value]) -> Result {
    let (out, keys) = match arguments {
        [result, out, query, keys @ ..] if result == "RESULT" && query == "QUERY" && !keys.is_empty() => (out, keys),
        [result, _, ..] if result == "RESULT" => return Err(Error::usage("missing QUERY specification")),
        _ => return Err(Error::usage("missing RESULT specification.")),
    };
    if keys[0] == "WINDOWS_REGISTRY" {
        return registry(cx, out, &keys[1..]);
    }
    let answer = |key: &Value| match key.strip_prefix(b"DISTRIB_") {
        Some(name) => distribution(cx, out, name),
        None => machine(cx, key.keyword()).ok_or_else(|| Error::usage(cat!("does not recognize <key> ", key))),
    };
    let answers = keys.iter().map(answer).collect::<Result<Vec<_>>>()?;
    store(cx, out, list::join(answers))
}

/// The values of the lines `name : value` of a file in `/proc`.
fn fields(cx: &Context, file: &str, name: &str) -> Vec<Value> {
    let text = cx.host.read(file.as_bytes()).unwrap_or_default();
    let pairs = text.lines().filter_map(|line| line.split_once_str(":"));
    pairs
        .filter(|(known, _)| known.trim_ascii() == name.as_bytes())
        .map(|(_, value)| value.trim_ascii().into())
        .collect()
}

fn machine(cx: &Context, key: &str) -> Option<Value> {
    let every = |name: &str| fields(cx, "/proc/cpuinfo", name);
    let processor = |name: &str| every(name).into_iter().next().unwrap_or_default();
    let number = |text: &Value| text::leading_number(text).map_or(0.0, |(number, _)| number);
    let mebibytes =
        |name: &str| Value::from(fields(cx, "/proc/meminfo", name).first().map_or(0.0, number) as u64 / 1024);
    let physical = || {
        let sockets = every("physical id").into_iter().collect::<BTreeSet<_>>().len();
        Some(sockets * number(&processor("cpu cores")) as usize)
            .filter(|&count| count > 0)
            .unwrap_or(every("processor").len())
    };
    let vendor = || match processor("vendor_id").bytes() {
        b"GenuineIntel" => ("Intel Corporation", "Unknown P6 family"),
        b"AuthenticAMD" => ("Advanced Micro Devices", "Unknown AMD family"),
        _ => ("Unknown Manufacturer", "Unknown family"),
    };
    if let Some((_, flag)) = FLAGS.iter().find(|(known, _)| *known == key) {
        return Some(text::digit(
            !flag.is_empty() && processor("flags").split_str(" ").any(|known| known == flag.as_bytes()),
        ));
    }
    Some(match key {
        "NUMBER_OF_LOGICAL_CORES" => every("processor").len().max(1).into(),
        "NUMBER_OF_PHYSICAL_CORES" => physical().max(1).into(),
        "HOSTNAME" | "FQDN" => cx.host.system().host_name,
        "TOTAL_VIRTUAL_MEMORY" => mebibytes("SwapTotal"),
        "AVAILABLE_VIRTUAL_MEMORY" => mebibytes("SwapFree"),
        "TOTAL_PHYSICAL_MEMORY" => mebibytes("MemTotal"),
        "AVAILABLE_PHYSICAL_MEMORY" => mebibytes("MemAvailable"),
        "IS_64BIT" => text::digit(cfg!(target_pointer_width = "64")),
        "HAS_L1_CACHE" => text::digit(!processor("cache size").is_empty()),
        "PROCESSOR_SERIAL_NUMBER" | "PROCESSOR_APIC_ID" => Value::EMPTY,
        "PROCESSOR_NAME" => vendor().1.into(),
        "PROCESSOR_DESCRIPTION" => cat!(physical(), " core ", processor("model name")),
        "PROCESSOR_CACHE_SIZE" => (number(&processor("cache size")) as u64).into(),
        "PROCESSOR_CLOCK_FREQUENCY" => format!("{:.6}", number(&processor("cpu MHz")) as f32).into(),
        "FAMILY_ID" => processor("cpu family"),
        "MODEL_ID" => processor("model"),
        "MODEL_NAME" => processor("model name"),
        "VENDOR_ID" => vendor().0.into(),
        "VENDOR_STRING" => processor("vendor_id"),
        "OS_NAME" => cx.host.system().name,
        "OS_RELEASE" => cx.host.system().release,
        "OS_VERSION" => cx.host.system().version,
        "OS_PLATFORM" => cx.host.system().machine,
        "LOCALE_CHARSET" => {
            let locale = ["LC_ALL", "LC_CTYPE", "LANG"]
                .into_iter()
                .find_map(|name| cx.env(name).filter(|name| !name.is_empty()));
            match locale.and_then(|locale| locale.split_once_str(".")).map(|(_, charset)| Value::from(charset).upper())
            {
                Some(charset) if charset == "UTF8" => "UTF-8".into(),
                charset => charset.unwrap_or("ANSI_X3.4-1968".into()),
            }
        }
        _ => return None,
    })
}

#[derive(Arguments)]
#[arguments(too_few = "missing <key> specification.")]
struct Registry {
    #[positional]
    _key: Value,
    #[keyword("VALUE")]
    value: Option<Value>,
    #[keyword("VALUE_NAMES", "SUBKEYS")]
    listings: Vec<&'static str>,
    view: Option<Value>,
    #[keyword("SEPARATOR")]
    _separator: Value,
    error_variable: Option<Value>,
    #[unparsed]
    invalid: Vec<Value>,
    #[missing]
    missing: Vec<Value>,
}

/// There is no registry here, so a valid query finds nothing.
fn registry(cx: &mut Context, out: &Value, arguments: &[Value]) -> Result {
    let query = Registry::parse(arguments)?;
    if !query.invalid.is_empty() {
        return Err(Error::usage(cat!("given invalid argument(s) \"", list::join_with(&query.invalid, ", "), "\".")));
    }
    require_values(&query.missing)?;
    if query.listings.len() + usize::from(query.value.is_some()) > 1 {
        return Err(Error::usage("given mutually exclusive sub-options VALUE, VALUE_NAMES or SUBKEYS."));
    }
    if let Some(view) = query.view.filter(|view| !crate::find::REGISTRY_VIEWS.contains(&view.keyword())) {
        return Err(Error::usage(cat!("given invalid value for VIEW: ", view, ".")));
    }
    query.error_variable.iter().for_each(|name| cx.set(name, "No Registry on this platform."));
    store(cx, out, "")
}
