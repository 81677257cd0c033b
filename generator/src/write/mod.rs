//! One writer for each kind of file that generating produces.

pub mod backtraces;
pub mod compile_commands;
pub mod export;
pub mod file_api;
pub mod graphviz;
pub mod install;
pub mod make;
pub mod ninja;
mod package_properties;
pub mod requested;
pub mod tests;
