//! Chooses the tests of a run.

use model::{ByteSlice, OrderedMap, OrderedSet, Value, cat, path, text};
use pattern::Pattern;

use crate::catalog::Test;
use crate::records::FAILED_LOG;
use crate::session::Session;

#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Patterns that a test's name must match, and must not.
    pub names: (Option<Value>, Option<Value>),
    /// Patterns that each some label must match, and patterns that exclude a test when each matches some label.
    pub labels: (Vec<Value>, Vec<Value>),
    /// Files with a name on each line: of the tests to run, and of those to leave out.
    pub files: (Option<Value>, Option<Value>),
    /// `start,end,stride,number...`, or a file that holds that.
    pub numbers: Option<Value>,
    /// Runs the tests that either the numbers or the patterns choose.
    pub is_union: bool,
    pub only_failed: bool,
    /// Patterns for the fixtures whose setup tests, and whose cleanup tests, are not added.
    pub fixtures: (Vec<Value>, Vec<Value>),
}

fn compile<'a>(sources: impl IntoIterator<Item = &'a Value>) -> Result<Vec<Pattern>, Value> {
    let invalid =
        |source, error: pattern::Error| cat!("Invalid regular expression \"", source, "\": ", error.to_string());
    let given = sources.into_iter().filter(|source| !source.is_empty());
    given.map(|source| Pattern::new(source).map_err(|error| invalid(source, error))).collect()
}

fn any_matches(patterns: &[Pattern], text: &[u8]) -> bool {
    patterns.iter().any(|pattern| pattern.is_match(text))
}

impl Selection {
    /// Ignored tests get no number and serve no fixture. With `-E` and no `-R`, neither do those that it leaves out.
    pub(crate) fn renumber(&self, tests: &mut Vec<Test>, ignored: &Value) -> Result<(), Value> {
        let unwanted = compile(self.names.1.iter().filter(|_| self.names.0.is_none() && !self.only_failed))?;
        let ignored: OrderedSet<_> = ignored.elements().collect();
        tests.retain(|test| !ignored.contains(&test.name) && !any_matches(&unwanted, &test.name));
        tests.iter_mut().zip(1..).for_each(|(test, number)| test.number = number);
        Ok(())
    }
}

/// The numbers of `-I`.
struct Range(Vec<Option<i64>>);

impl Range {
    fn has(&self, number: usize) -> bool {
        let (part, number) = (|position: usize| self.0.get(position).copied().flatten(), number as i64);
        let (start, end, stride) = (part(0).unwrap_or(1), part(1).unwrap_or(i64::MAX), part(2).unwrap_or(1));
        let is_in_range =
            stride > 0 && (start..=end).contains(&number) && number.abs_diff(start).is_multiple_of(stride as u64);
        is_in_range || self.0.iter().skip(3).any(|&listed| listed == Some(number))
    }
}

impl Session<'_> {
    /// The tests that the filters leave, with those that set up and clean up their fixtures.
    pub fn choose<'t>(&self, all: &'t [Test]) -> Result<Vec<&'t Test>, Value> {
        self.report.detail(|| "Constructing a list of tests\nDone constructing a list of tests\n".into());
        let log =
            self.run.selection.only_failed.then(|| self.host.read(&path::join(&self.top, FAILED_LOG)).ok()).flatten();
        let mut is_chosen = match log {
            Some(log) => {
                let failed: OrderedSet<_> = log.lines().filter_map(|line| Some(line.split_once_str(":")?.1)).collect();
                all.iter().map(|test| failed.contains(test.name.bytes())).collect()
            }
            None => self.filter(all)?,
        };
        self.add_fixtures(all, &mut is_chosen)?;
        Ok(all.iter().zip(is_chosen).filter_map(|(test, is_chosen)| is_chosen.then_some(test)).collect())
    }

    fn names_in(&self, file: Option<&Value>) -> Result<Option<OrderedSet<Value>>, Value> {
        let Some(file) = file.map(|file| path::absolute(file, &self.top)) else { return Ok(None) };
        let unreadable = |_| cat!("Problem reading test list file: ", file, " while generating list of tests to run.");
        let text = self.host.read(&file).map_err(unreadable)?;
        let text = text::of_file(&text).map_err(|cause| cat!("Cannot read ", file, ": ", cause))?;
        Ok(Some(text.lines().map(Value::new).collect()))
    }

    /// From the argument of `-I`, or the file that it names.
    fn range(&self, given: &Value) -> Result<Range, Value> {
        let content = self.host.read(&path::absolute(given, &self.top)).unwrap_or_else(|_| given.to_vec());
        let text = text::of_file(&content).map_err(|cause| cat!("Cannot read ", given, ": ", cause))?;
        // Without a comma, ctest reads no number and so runs every test.
        let parts = text.lines().next().filter(|line| line.contains(&b',')).unwrap_or_default().split_str(",");
        Ok(Range(parts.map(|part| text::integer(part.trim_ascii())).collect()))
    }

    fn filter(&self, all: &[Test]) -> Result<Vec<bool>, Value> {
        let selection = &self.run.selection;
        let (wanted, unwanted) = (compile(&selection.names.0)?, compile(&selection.names.1)?);
        let (wanted_labels, unwanted_labels) = (compile(&selection.labels.0)?, compile(&selection.labels.1)?);
        let (listed, struck) = (self.names_in(selection.files.0.as_ref())?, self.names_in(selection.files.1.as_ref())?);
        let range = selection.numbers.as_ref().map(|given| self.range(given)).transpose()?;
        let mut matched = 0;
        let passes = |test: &Test| {
            let has_all = |patterns: &[Pattern]| {
                patterns.iter().all(|pattern| test.list("LABELS").any(|label| pattern.is_match(&label)))
            };
            let matches = wanted.iter().all(|pattern| pattern.is_match(&test.name))
                && !any_matches(&unwanted, &test.name)
                && has_all(&wanted_labels)
                && (unwanted_labels.is_empty() || !has_all(&unwanted_labels));
            matched += usize::from(matches);
            let is_in = match &range {
                range if selection.is_union => matches || range.as_ref().is_none_or(|range| range.has(test.number)),
                range => matches && range.as_ref().is_none_or(|range| range.has(matched)),
            };
            is_in
                && listed.as_ref().is_none_or(|names| names.contains(&test.name))
                && struck.as_ref().is_none_or(|names| !names.contains(&test.name))
        };
        Ok(all.iter().map(passes).collect())
    }

    fn add_fixtures(&self, all: &[Test], is_chosen: &mut [bool]) -> Result<(), Value> {
        self.report.detail(|| "Updating test list for fixtures\n".into());
        let (setups, cleanups) = &self.run.selection.fixtures;
        let mut helpers = OrderedMap::<Value, Vec<(&str, usize)>>::default();
        for (role, property, excluded) in
            [("setup", "FIXTURES_SETUP", compile(setups)?), ("cleanup", "FIXTURES_CLEANUP", compile(cleanups)?)]
        {
            for (position, test) in all.iter().enumerate() {
                let fixtures = test.list(property).filter(|fixture| !any_matches(&excluded, fixture));
                fixtures.for_each(|fixture| helpers.entry(fixture).or_default().push((role, position)));
            }
        }
        let mut queue: Vec<_> = (0..all.len()).filter(|&position| is_chosen[position]).collect();
        let (chosen, mut next) = (queue.len(), 0);
        while let Some(&position) = queue.get(next) {
            for fixture in all[position].list("FIXTURES_REQUIRED").filter(|_| !all[position].is_disabled()) {
                for (role, helper) in helpers.swap_remove(&fixture).unwrap_or_default() {
                    if !std::mem::replace(&mut is_chosen[helper], true) {
                        self.report.detail(|| {
                            cat!("Added ", role, " test ", all[helper].name, " required by fixture ", fixture, "\n")
                        });
                        queue.push(helper);
                    }
                }
            }
            next += 1;
        }
        self.report.detail(|| cat!("Added ", queue.len() - chosen, " tests to meet fixture requirements\n"));
        Ok(())
    }
}
