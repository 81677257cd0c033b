//! What `cmake_host_system_information` says of the Linux distribution.

use std::collections::BTreeMap;

use interpreter::prelude::*;

pub fn distribution(cx: &mut Context, out: &Value, name: &[u8]) -> Result<Value> {
    let release = os_release(cx)?;
    if name != b"INFO" {
        return Ok(release.get(name).cloned().unwrap_or_default());
    }
    release.iter().for_each(|(name, value)| cx.set(cat!(out, "_", name), value));
    Ok(list::join(release.keys().map(|name| cat!(out, "_", name))))
}

/// A value of `os-release`: one word, or what stands between a pair of quotes.
fn unquoted(value: &[u8]) -> Option<Value> {
    let [quote @ (b'"' | b'\''), rest @ ..] = value else {
        let word = value.split(|byte| b" \t#".contains(byte)).next()?;
        return (!word.is_empty() && !word.starts_with(b"\\")).then(|| word.into());
    };
    let end = (0..rest.len()).find(|&at| rest[at] == *quote && !rest[..at].ends_with(b"\\"))?;
    Some(rest[..end].replace([b'\\', *quote], [*quote]).into())
}

fn os_release(cx: &mut Context) -> Result<BTreeMap<Value, Value>> {
    const RESULT: &str = "CMAKE_GET_OS_RELEASE_FALLBACK_RESULT";
    let root = cx.value("CMAKE_SYSROOT");
    let read = |file: &str| cx.host.read(&cat!(root, file)).ok();
    let setting = |line: &[u8]| {
        let (name, value) =
            line.trim_ascii_start().split_once_str("=").filter(|(name, _)| text::c_identifier(name) == name)?;
        Some((name.into(), unquoted(value)?))
    };
    let text = read("/etc/os-release").or_else(|| read("/usr/lib/os-release")).unwrap_or_default();
    let release: BTreeMap<Value, Value> = text.lines().filter_map(setting).collect();
    if !release.is_empty() {
        return Ok(release);
    }
    // Older systems have one line, such as `Name release 6.10 (Final)`.
    let banner = read("/etc/centos-release").unwrap_or_default();
    let banner = banner.lines().next().unwrap_or_default();
    if let Some((name, version)) = banner.split_once_str(" release ") {
        let number = version.split_str(" ").next().unwrap_or(version);
        let id = [("ID", &b"centos"[..]), ("ID_LIKE", b"rhel"), ("VERSION_ID", number)];
        let pairs = [("NAME", name), ("PRETTY_NAME", banner), ("VERSION", version)].into_iter().chain(id);
        return Ok(pairs.map(|(name, value)| (name.into(), value.into())).collect());
    }
    let mut scripts = cx.elements("CMAKE_GET_OS_RELEASE_FALLBACK_SCRIPTS");
    scripts.sort_by(|left, right| path::name(left).cmp(path::name(right)));
    cx.scoped(|cx| {
        for script in scripts {
            cx.unset(RESULT);
            cx.include_file(&script, true)?;
            let pair = |name: Value| Some((name.strip_prefix(&*cat!(RESULT, "_"))?.into(), cx.value(&name)));
            let mut release: BTreeMap<Value, Value> = cx.elements(RESULT).into_iter().filter_map(pair).collect();
            if !release.is_empty() {
                release.insert("USED_FALLBACK_SCRIPT".into(), script);
                return Ok(release);
            }
        }
        Ok(BTreeMap::new())
    })
}
