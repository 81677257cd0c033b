//! CMake's built-in commands.

#![warn(clippy::unwrap_used, clippy::expect_used)]

mod calling;
mod expression_commands;
pub mod find;
pub mod languages;
pub mod project;
pub mod script;
mod services;

pub use calling::Words;
pub use expression_commands::ExpressionCommands;
use interpreter::{Builtin, Context};
pub use services::{Module, Services, services};

/// Every command, by family.
pub const FAMILIES: [&[Builtin]; 5] =
    [script::COMMANDS, find::COMMANDS, languages::COMMANDS, project::COMMANDS, project::MISSING];

/// Gives a new context its commands.
pub fn install(cx: &mut Context, services: &'static dyn Services) {
    services::provide(cx, services);
    for family in FAMILIES {
        cx.define(family);
    }
}
