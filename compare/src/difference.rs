//! Compares two snapshots.

use std::fmt;

use crate::graph::Dependencies;
use crate::snapshot::{Aspect, Snapshot};

/// One way in which the subject departs from the reference.
#[derive(Debug, PartialEq)]
pub struct Difference {
    pub aspect: Aspect,
    /// The output, cache entry, file or test concerned.
    pub name: String,
    pub expected: Option<String>,
    pub actual: Option<String>,
}

/// Lists where `subject` departs from `reference`.
///
/// The subject may have more cache entries, files, targets and dependencies, but it must build, install and test
/// nothing more.
pub fn differences(reference: &Snapshot, subject: &Snapshot) -> Vec<Difference> {
    let mut found = Vec::new();
    let mut report = |aspect, name: &str, expected: Option<&str>, actual: Option<&str>| {
        let (expected, actual) = (expected.map(str::to_owned), actual.map(str::to_owned));
        found.push(Difference { aspect, name: name.to_owned(), expected, actual });
    };
    for (key @ (aspect, name), expected) in &reference.facts {
        match subject.facts.get(key) {
            Some(actual) if expected.is_met_by(actual) => {}
            None if *aspect == Aspect::CacheEntry && expected.text().ends_with("-NOTFOUND") => {}
            actual => report(*aspect, name, Some(expected.text()), actual.map(|actual| actual.text())),
        }
    }
    for (key @ (aspect, name), actual) in &subject.facts {
        if matches!(aspect, Aspect::Test | Aspect::InstalledFile) && !reference.facts.contains_key(key) {
            report(*aspect, name, None, Some(actual.text()));
        }
    }
    for (aspect, expected, actual) in [
        (Aspect::RebuildInput, &reference.rebuilds_on, &subject.rebuilds_on),
        (Aspect::Prerequisite, &reference.waits_for, &subject.waits_for),
    ] {
        for (output, input) in lacking(expected, actual) {
            report(aspect, output, Some(input), None);
        }
    }
    for extra in subject.waits_for.reachable_from("all").difference(&reference.waits_for.reachable_from("all")) {
        if reference.waits_for.0.contains_key(*extra) || extra.ends_with(".o") {
            report(Aspect::Prerequisite, "all", None, Some(extra));
        }
    }
    found
}

/// For each output, the first dependency that `actual` has neither directly nor indirectly.
fn lacking<'a>(expected: &'a Dependencies, actual: &'a Dependencies) -> impl Iterator<Item = (&'a str, &'a str)> {
    expected.0.iter().filter_map(|(output, inputs)| {
        if actual.0.get(output).is_some_and(|direct| direct.is_superset(inputs)) {
            return None;
        }
        let reachable = actual.reachable_from(output);
        inputs.iter().find(|input| !reachable.contains(input.as_str())).map(|input| (output.as_str(), input.as_str()))
    })
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const CONTEXT: usize = 60;
        let shared = match (&self.expected, &self.actual) {
            (Some(expected), Some(actual)) => expected.chars().zip(actual.chars()).take_while(|(a, b)| a == b).count(),
            _ => 0,
        };
        let excerpt = |text: &String| text.chars().skip(shared.saturating_sub(CONTEXT)).take(3 * CONTEXT).collect();
        let [expected, actual]: [Option<String>; 2] = [&self.expected, &self.actual].map(|t| t.as_ref().map(excerpt));
        write!(f, "{:?} {}:", self.aspect, self.name)?;
        match (expected, actual) {
            (Some(expected), Some(actual)) => write!(f, "\n  expected {expected:?}\n  actual   {actual:?}"),
            (Some(expected), None) => write!(f, " lacks {expected:?}"),
            (None, actual) => write!(f, " unexpected {:?}", actual.unwrap_or_default()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cache::Cache;
    use crate::ninja::Manifest;

    fn snapshot(edges: &str) -> Snapshot {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("CMakeCache.txt"), "").unwrap();
        std::fs::write(folder.path().join("build.ninja"), format!("rule run\n command = $line\n{edges}")).unwrap();
        let mut snapshot = Snapshot::default();
        let cache = Cache::read(folder.path()).unwrap();
        crate::graph::record(Manifest::read(folder.path()).unwrap(), &cache, &mut snapshot);
        snapshot
    }

    fn compare(reference: &str, subject: &str) -> Vec<(Aspect, String)> {
        let found = differences(&snapshot(reference), &snapshot(subject));
        found.into_iter().map(|difference| (difference.aspect, difference.name)).collect()
    }

    #[test]
    fn aliases_and_quoting_make_no_difference() {
        let direct = "build a: run b\n line = cc 'x y'\n";
        assert_eq!(compare(direct, "build alias: phony b\nbuild a: run alias\n line = : && cc \"x y\"\n"), []);
    }

    #[test]
    fn a_changed_flag_is_a_difference() {
        let found = compare("build a: run\n line = cc -O2\n", "build a: run\n line = cc -O3\n");
        assert_eq!(found, [(Aspect::Command, "a".into())]);
    }

    #[test]
    fn an_input_that_only_orders_is_a_difference() {
        let found = compare("build b: run\nbuild a: run b\n", "build b: run\nbuild a: run || b\n");
        assert_eq!(found, [(Aspect::RebuildInput, "a".into())]);
    }

    #[test]
    fn building_more_by_default_is_a_difference() {
        let steps = "build a: run\nbuild b: run\nbuild all: phony a";
        assert_eq!(compare(steps, &format!("{steps} b")), [(Aspect::Prerequisite, "all".into())]);
    }
}
