//! Turns a configured project into a build graph and writes it. Nothing here changes the model.

#![warn(clippy::unwrap_used, clippy::expect_used)]

mod artifact;
mod assembly;
mod build_tool;
mod checks;
mod combine;
mod compatible;
mod compile;
mod components;
mod custom;
mod dependencies;
mod depfile;
mod dll;
mod expression;
mod file_sets;
mod flags;
mod gpu;
pub mod graph;
pub mod helpers;
mod includes;
mod inspect;
mod link;
mod lint;
mod multi_config;
mod names;
mod objects;
mod plan;
mod probe;
pub mod qt;
mod regeneration;
mod run;
mod scanning;
mod session;
mod sources;
mod standard;
mod standing;
mod template;
mod unit;
mod usage;
mod write;

pub use build_tool::BuildTool;
pub use checks::STRATEGIES;
pub use depfile::transform_depfile;
pub use expression::Commands;
pub use graph::Step;
pub use inspect::{CompileCommand, Contribution, Inspector};
pub use link::LOOKUP_MARK;
use md5::Digest;
use model::Value;
pub use multi_config::configuration_manifest;
pub use names::check_directory;
pub use probe::{evaluate_early, probe_steps};
pub use regeneration::CONFIGURE_MARK;
pub use run::generate;
pub use sources::{SOURCE_EXTENSIONS, known_extensions, outranks_output};
pub use standard::{known_features, standard_for_feature};
pub use write::backtraces::BacktraceGraph;
pub use write::file_api;
pub use write::install::PARALLEL_INSTALL;

/// The digits that stand for a text in a file's name: its MD5, as in the names that CMake makes.
pub fn digest(text: &[u8]) -> Value {
    md5::Md5::digest(text).iter().map(|byte| format!("{byte:02x}")).collect::<String>().into()
}
