//! Chooses the tests of a run.

use model::{ByteSlice, OrderedSet, Value, cat};
use pattern::Pattern;

use crate::TestRun;
use crate::catalog::Test;

fn compile<'a>(sources: impl IntoIterator<Item = &'a Value>) -> Result<Vec<Pattern>, Value> {
    sources
        .into_iter()
        .map(|source| {
            Pattern::new(source)
                .map_err(|error| cat!("Invalid regular expression \"", source, "\": ", error.to_string()))
        })
        .collect()
}

/// The tests that the filters leave, with those that set up and clean up their fixtures.
pub fn choose<'a>(all: &'a [Test], run: &TestRun, failed_before: Option<&[u8]>) -> Result<Vec<&'a Test>, Value> {
    let (wanted, unwanted) = (compile(&run.names.0)?, compile(&run.names.1)?);
    let (wanted_labels, unwanted_labels) = (compile(&run.labels.0)?, compile(&run.labels.1)?);
    let passes_filters = |test: &Test| {
        let has_all = |patterns: &[Pattern]| {
            patterns.iter().all(|pattern| test.list("LABELS").any(|label| pattern.is_match(&label)))
        };
        wanted.iter().all(|pattern| pattern.is_match(&test.name))
            && !unwanted.iter().any(|pattern| pattern.is_match(&test.name))
            && has_all(&wanted_labels)
            && (unwanted_labels.is_empty() || !has_all(&unwanted_labels))
    };
    let failed: Option<OrderedSet<_>> =
        failed_before.map(|log| log.lines().filter_map(|line| Some(line.split_once_str(":")?.1)).collect());
    let mut is_chosen: Vec<_> = all
        .iter()
        .map(|test| failed.as_ref().map_or_else(|| passes_filters(test), |failed| failed.contains(test.name.bytes())))
        .collect();
    let mut fixtures: OrderedSet<_> =
        all.iter().filter(|test| is_chosen[test.number - 1]).flat_map(|test| test.list("FIXTURES_REQUIRED")).collect();
    let mut next = 0;
    while let Some(fixture) = fixtures.get_index(next).cloned() {
        for test in all.iter().filter(|test| {
            ["FIXTURES_SETUP", "FIXTURES_CLEANUP"].iter().any(|role| test.properties.value(role).has_element(&fixture))
        }) {
            is_chosen[test.number - 1] = true;
            fixtures.extend(test.list("FIXTURES_REQUIRED"));
        }
        next += 1;
    }
    Ok(all.iter().filter(|test| is_chosen[test.number - 1]).collect())
}
