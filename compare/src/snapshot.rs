//! What a build tree means.

use std::collections::BTreeMap;
use std::path::Path;

use crate::cache::Cache;
use crate::graph::{self, Dependencies};
use crate::ninja::Manifest;
use crate::{Error, Readers, files};

/// A kind of fact about a tree.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Aspect {
    Command,
    Depfile,
    Restat,
    RebuildInput,
    Prerequisite,
    Default,
    ReconfigureInput,
    CacheEntry,
    GeneratedFile,
    InstalledFile,
    Test,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Expected {
    Exactly(String),
    /// What follows is the generator's own business.
    Prefix(String),
}

impl Expected {
    pub fn text(&self) -> &str {
        let (Self::Exactly(text) | Self::Prefix(text)) = self;
        text
    }

    pub fn is_met_by(&self, actual: &Self) -> bool {
        match self {
            Self::Exactly(_) => self == actual,
            Self::Prefix(start) => actual.text().starts_with(start),
        }
    }
}

/// The facts of one build tree, independent of where the tree and its generator lie.
#[derive(Debug, Default)]
pub struct Snapshot {
    pub(crate) facts: BTreeMap<(Aspect, String), Expected>,
    pub(crate) rebuilds_on: Dependencies,
    pub(crate) waits_for: Dependencies,
}

impl Snapshot {
    /// Reads a tree that is configured for Ninja and not built yet. `build` is an absolute path.
    pub fn of_configured(build: &Path, readers: &Readers) -> Result<Self, Error> {
        let (cache, mut snapshot) = (Cache::read(build)?, Self::default());
        graph::record(Manifest::read(build)?, &cache, &mut snapshot);
        for (name, value) in cache.public_entries() {
            snapshot.insert(Aspect::CacheEntry, &name, Expected::Exactly(value));
        }
        for (name, content) in files::describe(build, &cache, readers)? {
            snapshot.insert(Aspect::GeneratedFile, &name, content);
        }
        snapshot.read_tests(build, readers)?;
        Ok(snapshot)
    }

    /// Reads the tests again, which gives the commands of those whose programs have been built since.
    pub fn read_tests(&mut self, build: &Path, readers: &Readers) -> Result<(), Error> {
        let cache = Cache::read(build)?;
        for (name, test) in readers.tests(build)? {
            self.insert(Aspect::Test, &name, Expected::Exactly(cache.portable(&test)));
        }
        Ok(())
    }

    /// Adds the files that the tree `build` has installed under `stage`.
    pub fn read_installation(&mut self, build: &Path, stage: &Path, readers: &Readers) -> Result<(), Error> {
        for (name, content) in files::describe(stage, &Cache::read(build)?, readers)? {
            self.insert(Aspect::InstalledFile, &name, content);
        }
        Ok(())
    }

    pub(crate) fn insert(&mut self, aspect: Aspect, name: &str, value: Expected) {
        self.facts.insert((aspect, name.to_owned()), value);
    }
}
