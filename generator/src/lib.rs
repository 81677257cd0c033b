//! Turns a configured project into a build graph and writes it.

use interpreter::Host;
use model::{Diagnostic, Model};

/// Writes the build files.
pub fn generate(_model: &Model, _host: &dyn Host) -> Vec<Diagnostic> {
    Vec::new()
}
