//! Compilers and platforms as tables, their detection, and the running of probes.

#![warn(clippy::unwrap_used, clippy::expect_used)]

mod compilers;
pub mod cuda;
pub mod elf;
mod facts;
pub mod identify;
pub mod implicit;
mod language;
pub mod linker;
pub mod platform;
pub mod probe;
mod rows;
pub mod rules;
mod standards;
pub mod user_cache;
pub mod windows;

pub use compilers::Compiler;
pub use facts::Facts;
pub use language::{Family, Language, UNIMPLEMENTED_LANGUAGES};
pub use rows::{Row, Scope, Seeder, at_least};
pub use standards::features_of;
