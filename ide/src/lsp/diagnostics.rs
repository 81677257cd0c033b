//! Puts the findings of an evaluation at their places in the project's files.

use engine::analysis::Finding;
use model::{Location, OrderedMap, Severity, Value, path};
use serde_json::{Value as Json, json};

use super::document::Document;
use super::subject::View;

const ERROR: u32 = 1;
const WARNING: u32 = 2;
const INFORMATION: u32 = 3;

const DOUBT: &str =
    "\n\nThis may not be real: it comes after an earlier error, or after a check or a program that has not been run.";

pub fn of_syntax(document: &Document) -> Vec<Json> {
    let describe = |(range, text): (_, Value)| json!({ "range": document.range(range), "severity": ERROR, "source": "rmake", "message": text.to_string() });
    document.problems().into_iter().map(describe).collect()
}

impl View<'_> {
    /// By file.
    pub fn diagnostics(&self) -> OrderedMap<Value, Vec<Json>> {
        let mut all = OrderedMap::<Value, Vec<Json>>::default();
        // What is left out of a broken file is missed by the rest of the project.
        let is_broken = self.open.values().any(|document| {
            !document.problems().is_empty() && self.evaluation.files().any(|file| *file == document.path)
        });
        for finding in
            self.evaluation.findings.iter().filter(|finding| finding.diagnostic.severity != Severity::Log && !is_broken)
        {
            let (place, text) = self.place_of(finding);
            let range = |document: &Document| {
                let command =
                    document.command_on(place.line).map(|command| command.name.start as usize..command.end as usize);
                document.range(command.unwrap_or_else(|| document.spot(place.line, b"")))
            };
            let severity = match finding.diagnostic.severity {
                _ if finding.is_doubtful => INFORMATION,
                Severity::Error => ERROR,
                _ => WARNING,
            };
            let hint = finding.hint.as_ref().map(|hint| format!("\nHint: {hint}")).unwrap_or_default();
            let message = format!("{}{hint}{}", text.trim_end(), if finding.is_doubtful { DOUBT } else { "" });
            let described =
                |range: Json| json!({ "range": range, "severity": severity, "source": "rmake", "message": message });
            all.entry(path::normalize(&place.file))
                .or_default()
                .extend(self.with_document(&place.file, range).map(described));
        }
        all
    }

    /// The innermost command that is the project's own, and the text, which names any place further in.
    fn place_of(&self, finding: &Finding) -> (Location, String) {
        let (root, text) = (self.evaluation.model.root(), finding.diagnostic.text.to_string());
        let is_own = |place: &&Location| {
            let is_built = root.binary_dir != root.source_dir && path::within(&place.file, &root.binary_dir).is_some();
            self.open.contains_key(&place.file) || path::within(&place.file, &root.source_dir).is_some() && !is_built
        };
        let origin = finding.diagnostic.origin.clone().unwrap_or_default();
        let top = Location { file: path::join(&root.source_dir, "CMakeLists.txt"), ..Location::default() };
        let place = origin.locations().find(is_own).cloned().unwrap_or(top);
        let inner =
            origin.top().filter(|inner| **inner != place).map(|inner| format!("{}:{}: ", inner.file, inner.line));
        (place, inner.unwrap_or_default() + &text)
    }
}
