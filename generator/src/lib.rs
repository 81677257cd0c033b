//! Turns a configured project into a build graph and writes it. Nothing here changes the model.

mod artifact;
mod combine;
mod compile;
mod components;
mod custom;
mod dependencies;
mod depfile;
mod expression;
mod gpu;
pub mod graph;
mod includes;
mod link;
mod plan;
mod probe;
mod run;
mod session;
mod sources;
mod standard;
mod standing;
mod template;
mod unit;
mod usage;
mod write;

pub use depfile::transform_depfile;
pub use expression::Commands;
pub use graph::Step;
pub use link::LOOKUP_MARK;
use model::Value;
pub use probe::probe_steps;
pub use run::generate;
use sha2::Digest;
pub use sources::SOURCE_EXTENSIONS;
pub use standard::{known_features, standard_for_feature};

/// Thirty-two hexadecimal digits that stand for a text in a file's name.
pub fn digest(text: &[u8]) -> Value {
    sha2::Sha256::digest(text)[..16].iter().map(|byte| format!("{byte:02x}")).collect::<String>().into()
}
