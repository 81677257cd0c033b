//! What rmake promises when something goes wrong around it. `docs/faults.md` has the promises.

mod archives;
#[path = "../common/mod.rs"]
mod common;
mod downloads;
mod kills;
mod locks;
mod odd_input;
mod saved_files;
mod secrets;
mod support;
mod writes;
