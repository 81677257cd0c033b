//! The steps that run Qt's code generators.

mod automatic;
mod wrap;

pub use automatic::add_qt_steps;
pub use wrap::{QtWrapCpp, QtWrapUi};
