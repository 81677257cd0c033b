//! How a command fails.

use model::Value;

pub type Result<T = ()> = std::result::Result<T, Error>;

/// A failed command. A script stops at it; a project goes on to find more errors, unless it is fatal.
#[derive(Debug)]
pub struct Error(pub(crate) Option<Box<Failure>>);

#[derive(Debug)]
pub(crate) struct Failure {
    pub text: Value,
    pub after_name: bool,
    pub fatal: bool,
    /// Not even an editor goes on after it, since the same would only happen again.
    pub is_beyond_limit: bool,
}

impl Error {
    /// The failure is already on record.
    pub const REPORTED: Error = Error(None);

    /// The text follows the command's name: `set called with…`.
    #[cold]
    pub fn usage(text: impl Into<Value>) -> Error {
        Error(Some(Box::new(Failure { text: text.into(), after_name: true, fatal: false, is_beyond_limit: false })))
    }

    /// The text stands alone.
    #[cold]
    pub fn message(text: impl Into<Value>) -> Error {
        Error(Some(Box::new(Failure { text: text.into(), after_name: false, fatal: false, is_beyond_limit: false })))
    }

    /// The input is past a limit of size or nesting, which the text names.
    #[cold]
    pub fn beyond_limit(text: impl Into<Value>) -> Error {
        Error(Some(Box::new(Failure { text: text.into(), after_name: false, fatal: true, is_beyond_limit: true })))
    }

    pub fn wrong_count() -> Error {
        Error::usage("called with incorrect number of arguments")
    }

    /// Something that CMake does and rmake does not.
    pub fn unimplemented(what: impl AsRef<[u8]>) -> Error {
        Error::message(model::cat!("rmake does not implement ", what.as_ref(), ".")).fatal()
    }

    /// Makes the error stop all evaluation.
    pub fn fatal(mut self) -> Error {
        if let Some(failure) = &mut self.0 {
            failure.fatal = true;
        }
        self
    }

    /// The text, unless it has been reported.
    pub fn text(&self) -> Option<&Value> {
        self.0.as_ref().map(|failure| &failure.text)
    }
}
