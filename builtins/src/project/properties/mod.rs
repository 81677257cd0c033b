//! The commands that define, set and read properties.

mod change;
pub mod define;
mod generated;
pub mod get;
mod owner;
mod read;
pub mod set;

pub use owner::complete_source_names;
