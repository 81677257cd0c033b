//! Find modules that are rows of a table: some files to find, a version to read, and targets to define.

mod antiques;
mod graphics;
mod libraries;
mod package;
mod programs;
mod quirks;
mod scene_graph;
mod search;
mod version;

use builtins::Module;
use interpreter::prelude::*;

use package::Package;
pub use search::load_select_configurations;

/// A package's name, and what fills in its description.
type Row = (&'static str, fn(Package) -> Package);

fn rows() -> impl Iterator<Item = &'static Row> {
    [libraries::ROWS, graphics::ROWS, programs::ROWS, scene_graph::ROWS, antiques::ROWS].into_iter().flatten()
}

fn row(module: &[u8]) -> Option<&'static Row> {
    rows().find(|(name, _)| module.strip_prefix(b"Find") == Some(name.as_bytes()))
}

pub fn module(name: &[u8]) -> Option<Module> {
    row(name).map(|_| {
        Module::Named(|cx, module| row(module).map_or(Ok(()), |(name, describe)| describe(Package::new(name)).find(cx)))
    })
}

pub fn module_names() -> impl Iterator<Item = Value> {
    rows().map(|(name, _)| cat!("Find", name))
}
