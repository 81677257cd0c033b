//! The errors and warnings of a run as SARIF 2.1.

use interpreter::Mode;
use interpreter::prelude::*;
use model::secrets::without_passwords;
use model::{CMAKE_VERSION, Diagnostic, Location, OrderedSet, Severity};
use serde_json::json;

/// The rule, its name and its level, for each [`Severity`].
const RULES: [(&str, &str, &str); 3] = [
    ("CMake.FatalError", "CMake Error", "error"),
    ("CMake.Warning", "CMake Warning", "warning"),
    ("CMake.Log", "CMake Log", "note"),
];

/// Writes the file that the command line names, or the usual one where a project sets `CMAKE_EXPORT_SARIF`.
pub fn write(cx: &mut Context, given: Option<&Value>) {
    let is_exported =
        cx.mode == Mode::Project && cx.cached("CMAKE_EXPORT_SARIF").is_some_and(|value| text::is_on(value));
    let file = match given {
        Some(file) => path::absolute(file, &cx.host.current_directory()),
        None if is_exported => path::join(&cx.model.root().binary_dir, ".cmake/sarif/cmake.sarif"),
        None => return,
    };
    let placed = || cx.reported.iter().filter(|diagnostic| diagnostic.origin.is_some());
    let used: OrderedSet<_> = placed().map(|diagnostic| diagnostic.severity as usize).collect();
    let rule = |&severity: &usize| {
        let (id, name, _) = RULES[severity];
        json!({ "id": id, "messageStrings": { "default": { "text": format!("{name}: {{0}}") } }, "name": name })
    };
    let results = placed().map(|diagnostic| result(diagnostic, used.get_index_of(&(diagnostic.severity as usize))));
    let driver =
        json!({ "name": "CMake", "rules": used.iter().map(rule).collect::<Vec<_>>(), "version": CMAKE_VERSION });
    let log = json!({
        "$schema": "https://schemastore.azurewebsites.net/schemas/json/sarif-2.1.0-rtm.4.json",
        "runs": [{ "results": results.collect::<Vec<_>>(), "tool": { "driver": driver } }],
        "version": "2.1.0",
    });
    if let Err(error) = cx.host.update(&file, format!("{log:#}\n").as_bytes(), None) {
        cx.report(Diagnostic::bare_error(cat!("Cannot write ", file, ": ", error.to_string())));
    }
}

fn result(diagnostic: &Diagnostic, rule_index: Option<usize>) -> serde_json::Value {
    let severity: Severity = diagnostic.severity;
    let (id, _, level) = RULES[severity as usize];
    let mut result = json!({ "level": level, "message": { "text": without_passwords(&diagnostic.text).to_string() }, "ruleId": id, "ruleIndex": rule_index });
    if let Some(place) = diagnostic.origin.as_ref().and_then(|origin| origin.top()) {
        let mut location = json!({ "artifactLocation": { "uri": place.file.to_string() } });
        if !matches!(place.line, 0 | Location::DEFERRED) {
            location["region"] = json!({ "startLine": place.line });
        }
        result["locations"] = json!([{ "physicalLocation": location }]);
    }
    result
}
