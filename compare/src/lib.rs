//! The differences between two build trees.
//!
//! A [`Snapshot`] holds what a tree means: its commands, dependencies, cache, generated files and tests, without
//! what each generator may word in its own way. Two snapshots are then compared, whichever tools wrote the trees.

#![warn(clippy::unwrap_used, clippy::expect_used)]

mod cache;
mod difference;
mod files;
mod graph;
pub mod ninja;
mod readers;
mod shell;
mod snapshot;
pub mod verify;

use std::fmt;
use std::path::Path;

pub use difference::{Difference, differences};
pub use readers::Readers;
pub use snapshot::{Aspect, Snapshot};

/// Why a tree could not be read.
#[derive(Debug)]
pub struct Error(String);

impl Error {
    fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }

    fn at(path: &Path, cause: impl fmt::Display) -> Self {
        Self(format!("{}: {cause}", path.display()))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

fn read_text(path: &Path) -> Result<String, Error> {
    let bytes = std::fs::read(path).map_err(|cause| Error::at(path, cause))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Declares a regular expression that is compiled on first use.
macro_rules! lazy_regex {
    ($(#[$doc:meta])* $name:ident = $($part:literal)+) => {
        $(#[$doc])*
        static $name: std::sync::LazyLock<regex::bytes::Regex> = std::sync::LazyLock::new(|| {
            regex::bytes::Regex::new(concat!("(?-u)", $($part),+)).expect("the pattern is valid")
        });
    };
}
use lazy_regex;
