//! The language server and the debug adapter. No other crate knows their protocols.

pub mod dap;
pub mod framing;
pub mod lsp;
