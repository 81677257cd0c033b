//! The plain data that describes a configured project, and the text conventions of the CMake language.

#![warn(clippy::unwrap_used, clippy::expect_used)]

mod backtrace;
mod cache;
mod custom_command;
pub mod depfile;
mod diagnostic;
mod directory;
mod element_index;
mod imported;
mod inline;
pub mod install;
pub mod json;
pub mod list;
pub mod path;
mod piece;
mod policy;
mod project;
mod properties;
mod property_lookup;
pub mod secrets;
pub mod shell;
mod snapshot;
mod source;
mod symbol;
mod target;
mod test;
pub mod text;
mod value;

pub use backtrace::{Backtrace, Location, Traced};
pub use bstr::ByteSlice;
pub use cache::{Cache, CacheEntry, CacheType};
pub use custom_command::{BuildEvent, CustomCommand};
pub use diagnostic::{Category, Diagnostic, Severity};
pub use directory::{Directory, DirectoryId, GeneratedFile, SourceGroup};
pub use imported::Imported;
pub use piece::Piece;
pub use policy::{Policies, Policy, PolicyStatus};
pub use project::{CheckedGlob, Model, Requests};
pub use properties::{Properties, PropertyDefinition, PropertyScope};
pub use property_lookup::location_configuration;
pub use snapshot::Snapshot;
pub use source::Source;
pub use symbol::{Symbol, Symbols};
pub use target::{FileSet, LinkSignature, Target, TargetId, TargetKind, Visibility};
pub use test::{Discovery, Test};
pub use value::Value;

/// The version of CMake whose behaviour rmake has.
pub const CMAKE_VERSION: &str = "4.4.2";

/// The target property that marks an import from a Common Package Specification file.
pub const FROM_SPECIFICATION: &str = "_IMPORTED_FROM_CPS";

/// A map that keeps the order of insertion.
pub type OrderedMap<K, V> = indexmap::IndexMap<K, V, rustc_hash::FxBuildHasher>;
/// A set that keeps the order of insertion.
pub type OrderedSet<T> = indexmap::IndexSet<T, rustc_hash::FxBuildHasher>;
