//! Linking: which libraries a target needs, their order, where they are found, and the step that links them.

mod depth;
mod directories;
mod features;
mod flags;
mod items;
mod languages;
mod libraries;
mod order;
mod reach;
mod rpath;
mod step;

pub use items::{Item, LOOKUP_MARK, Use};
pub use languages::Languages;
pub use libraries::Libraries;
pub use order::Entry;
pub use reach::{Interest, Summaries};
pub use step::LONGEST_COMMAND;
