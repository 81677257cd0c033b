//! Reads the query files, and gives each its part of the index.

use interpreter::Host;
use model::{Value, path};
use serde_json::{Map, Value as Json, json};

use super::KINDS;

/// Makes the object of a kind, by its position, and returns the reference to it.
type Objects<'a> = dyn FnMut(usize) -> Json + 'a;

pub fn error(text: impl Into<String>) -> Json {
    json!({ "error": text.into() })
}

pub fn answer_folder(
    host: &dyn Host,
    folder: &Value,
    is_of_client: bool,
    objects: &mut Objects,
    reply: &mut Map<String, Json>,
) {
    let mut names: Vec<_> = host.list(folder).unwrap_or_default().into_iter().map(|entry| entry.name).collect();
    names.sort();
    for name in names {
        let (file, kind) =
            (path::join(folder, &name), KINDS.iter().position(|(kind, major, _)| name == format!("{kind}-v{major}")));
        let answer = match kind {
            Some(kind) => objects(kind),
            None if is_of_client && name == "query.json" => answer_file(host, &file, objects).unwrap_or_else(error),
            None if !is_of_client && name.starts_with(b"client-") => {
                let mut own = reply.get(&name.to_string()).and_then(Json::as_object).cloned().unwrap_or_default();
                answer_folder(host, &file, true, objects, &mut own);
                own.into()
            }
            None => error("unknown query file"),
        };
        reply.insert(name.to_string(), answer);
    }
}

fn answer_file(host: &dyn Host, file: &Value, objects: &mut Objects) -> Result<Json, String> {
    let text = host.read(file).map_err(|_| "failed to read from file")?;
    let query: Json = serde_json::from_slice(text.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(&text)).map_err(|error| {
        let problem = match error.to_string() {
            _ if text.trim_ascii().is_empty() => "A valid JSON document must be either an array or an object value.",
            text if text.starts_with("trailing characters") => "Extra non-whitespace after JSON value.",
            _ => "Syntax error: value, object or array expected.",
        };
        format!("* Line {}, Column {}\n  {problem}\n", error.line(), error.column())
    })?;
    let members = query.as_object().ok_or("query root is not an object")?;
    let mut answer: Json = members
        .iter()
        .filter(|(name, _)| *name == "client" || *name == "requests")
        .map(|(name, value)| (name, value.clone()))
        .collect();
    answer["responses"] = match &query["requests"] {
        Json::Null => error("'requests' member missing"),
        Json::Array(requests) => {
            requests.iter().map(|request| kind_of(request).map_or_else(error, &mut *objects)).collect()
        }
        _ => error("'requests' member is not an array"),
    };
    Ok(answer)
}

fn kind_of(request: &Json) -> Result<usize, String> {
    let name = match &request["kind"] {
        _ if !request.is_object() => Err("request is not an object"),
        Json::Null => Err("'kind' member missing"),
        kind => kind.as_str().ok_or("'kind' member is not a string"),
    }?;
    let kind =
        KINDS.iter().position(|(known, ..)| *known == name).ok_or_else(|| format!("unknown request kind '{name}'"))?;
    let versions: Vec<_> = match &request["version"] {
        Json::Null => Err("'version' member missing"),
        Json::Array(versions) => versions
            .iter()
            .map(|one| version_of(one, "'version' array entry is not a non-negative integer or object"))
            .collect(),
        one => version_of(one, "'version' member is not a non-negative integer, object, or array")
            .map(|version| vec![version]),
    }?;
    if versions.iter().any(|&(major, minor)| major == KINDS[kind].1 && minor <= KINDS[kind].2) {
        return Ok(kind);
    }
    let listed: String = versions.iter().map(|(major, minor)| format!(" {major}.{minor}")).collect();
    Err(format!("no supported version specified{}{listed}", if listed.is_empty() { "" } else { " among:" }))
}

fn version_of(version: &Json, malformed: &'static str) -> Result<(u64, u64), &'static str> {
    if !version.is_object() {
        return version.as_u64().map(|major| (major, 0)).ok_or(malformed);
    }
    let major = version.get("major").ok_or("'version' object 'major' member missing")?;
    let major = major.as_u64().ok_or("'version' object 'major' member is not a non-negative integer")?;
    let minor = version.get("minor").map_or(Some(0), Json::as_u64);
    Ok((major, minor.ok_or("'version' object 'minor' member is not a non-negative integer")?))
}
