#![doc = include_str!("../README.md")]
#![warn(clippy::unwrap_used, clippy::expect_used)]

pub mod analysis;
mod answers;
mod build;
mod cache_file;
mod cache_listing;
mod configure;
mod install;
mod load_cache;
mod log_file;
pub mod manual;
pub mod presets;
mod probing;
mod reporting;
mod sarif;
mod script;
mod session;
mod settings;
mod shims;
mod survey;
mod timings;
pub mod tools;
mod unused;
pub mod user_cache;

pub use build::Build;
pub use builtins::script::message::LogLevel;
pub use cache_listing::CacheListing;
pub use configure::{Configure, default_build_tool};
pub use generator::{BuildTool, CompileCommand, Contribution};
pub use install::Install;
pub use interpreter::Action;
pub use interpreter::host::{self, Host, RealHost};
pub use log_file::LogFailure;
pub use model::{CMAKE_VERSION, CacheType, Value};
pub use parser::parse;
pub use reporting::{Reporting, Trace, WarningOption};
pub use script::{Script, script_context};
pub use settings::{CacheEdit, Observing, Settings, configuration_folder};
pub use shims::install_shims;
pub use survey::{Question, Survey};
pub use toolchain::probe::Parallelism;

/// A stack on which evaluation is quickest. Any thread will do, since evaluation takes more stack as it needs it.
pub const STACK_SIZE: usize = 16 << 20;
