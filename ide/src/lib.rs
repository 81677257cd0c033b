//! The language server and the debug adapter. No other crate knows their protocols.

#![warn(clippy::unwrap_used, clippy::expect_used)]

pub mod dap;
pub mod framing;
pub mod lsp;
