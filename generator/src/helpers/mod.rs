//! What steps run during the build, as `rmake -E cmake_<name>`, from the top build folder.

pub mod collate;
pub mod fortran;
pub mod includes;
pub mod qt;
mod settings;

use interpreter::Host;
use model::{Value, cat};
pub(crate) use settings::Settings;

/// An error is the text to print.
pub type Outcome<T = ()> = Result<T, Value>;

pub(crate) fn read(host: &dyn Host, file: &[u8]) -> Outcome<Vec<u8>> {
    host.read(file).map_err(|error| cat!("Cannot read ", file, ": ", error.to_string()))
}

/// Writes a file unless it has this content, and says whether it did.
pub(crate) fn update(host: &dyn Host, file: &[u8], content: &[u8]) -> Outcome<bool> {
    let file = model::path::absolute(file, &host.current_directory());
    host.update(&file, content, None).map_err(|error| cat!("Cannot write ", file, ": ", error.to_string()))
}

/// Writes a file, which is then newer than all that the step has read.
pub(crate) fn write(host: &dyn Host, file: &[u8], content: &[u8]) -> Outcome {
    if update(host, file, content)? {
        return Ok(());
    }
    host.touch(file).map_err(|error| cat!("Cannot touch ", file, ": ", error.to_string()))
}
