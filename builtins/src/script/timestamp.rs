//! Times as text.

use std::time::{Duration, SystemTime};

use interpreter::prelude::*;
use jiff::Timestamp;
use jiff::tz::{Offset, TimeZone};
use model::Diagnostic;

/// The zone that `TZ` names, or else the machine's.
pub fn local_zone(cx: &Context) -> TimeZone {
    let name = cx.env("TZ").map_or("/etc/localtime".into(), |name| name.to_str_lossy());
    let name = name.trim_start_matches(':');
    let directory = cx.env("TZDIR").map_or(&b"/usr/share/zoneinfo"[..], Value::bytes);
    let described = cx.host.read(&path::absolute(name.as_bytes(), directory)).ok();
    let zone = described.and_then(|data| TimeZone::tzif(name, &data).ok());
    zone.or_else(|| TimeZone::posix(name).ok()).unwrap_or(TimeZone::UTC)
}

/// The present, unless `SOURCE_DATE_EPOCH` says otherwise.
pub fn now(cx: &mut Context) -> Result<SystemTime> {
    let Some(epoch) = cx.env("SOURCE_DATE_EPOCH").filter(|epoch| !epoch.is_empty()) else { return Ok(cx.host.now()) };
    text::integer(epoch).and_then(from_seconds).ok_or_else(|| {
        cx.report(Diagnostic::bare_error("Cannot parse SOURCE_DATE_EPOCH as integer"));
        cx.exit(27)
    })
}

pub fn from_seconds(seconds: i64) -> Option<SystemTime> {
    let distance = Duration::from_secs(seconds.unsigned_abs());
    if seconds < 0 {
        SystemTime::UNIX_EPOCH.checked_sub(distance)
    } else {
        SystemTime::UNIX_EPOCH.checked_add(distance)
    }
}

/// Formats a time by the optional arguments `[<format>] [UTC]`.
pub fn format(cx: &Context, time: SystemTime, options: &[Value]) -> Result<Value> {
    let (format, zone) = match options {
        [zone] if zone == "UTC" => (None, Some(zone)),
        _ => (options.first().filter(|format| !format.is_empty()), options.get(1)),
    };
    let (zone, usual) = match zone {
        None => (local_zone(cx), "%Y-%m-%dT%H:%M:%S"),
        Some(zone) if zone == "UTC" => (TimeZone::fixed(Offset::UTC), "%Y-%m-%dT%H:%M:%SZ"),
        Some(other) => return Err(Error::usage(cat!(" TIMESTAMP sub-command does not recognize option ", other, "."))),
    };
    let is_utc = usual.ends_with('Z');
    let Ok(time) = Timestamp::try_from(time).map(|time| time.to_zoned_datetime(zone)) else { return Ok(Value::EMPTY) };
    let mut out = Vec::new();
    let mut bytes = format.map_or(usual.as_bytes(), Value::bytes).iter().copied();
    while let Some(byte) = bytes.next() {
        match (byte == b'%').then(|| bytes.next()).flatten() {
            None => out.push(byte),
            Some(b'f') => put!(out, format!("{:06}", time.subsec_nanosecond() / 1000)),
            Some(b'Z') if is_utc => put!(out, "GMT"),
            Some(code) if b"aAbBdHIjmMsSUVwyYzZ%".contains(&code) => {
                put!(out, time.strftime(&[b'%', code]).to_string())
            }
            Some(other) => put!(out, [b'%', other]),
        }
    }
    Ok(out.into())
}
