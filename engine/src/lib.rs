#![doc = include_str!("../README.md")]

pub mod analysis;
mod answers;
mod build_folder;
mod cache_file;
mod configure;
mod load_cache;
mod log_file;
pub mod manual;
mod parallel_install;
pub mod presets;
mod probing;
mod reporting;
mod sarif;
mod script;
mod session;
mod settings;
mod shims;
mod timings;
pub mod tools;
mod unused;
pub mod user_cache;

pub use build_folder::{Build, CacheListing, Install};
pub use builtins::script::message::LogLevel;
pub use configure::{Configure, default_build_tool};
pub use generator::{BuildTool, CompileCommand, Contribution};
pub use interpreter::Action;
pub use interpreter::host::{self, Host, RealHost};
pub use log_file::LogFailure;
pub use model::{CMAKE_VERSION, CacheType, Value};
pub use parser::parse;
pub use reporting::{Reporting, Trace, WarningOption};
pub use script::{Script, script_context};
pub use settings::{CacheEdit, Observing, Settings, configuration_folder};
pub use shims::install_shims;
pub use toolchain::probe::Parallelism;

/// The native stack that a thread needs to evaluate up to the deepest recursion that is allowed.
pub const STACK_SIZE: usize = 512 << 20;
