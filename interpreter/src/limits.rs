//! What keeps a runaway script from exhausting the stack or the memory.

use model::Value;

use crate::{Context, Error, Result};

/// A value, and a script file, is shorter than this.
pub const LONGEST_VALUE: usize = Value::TOO_LONG;
/// As many as fill the memory of the longest value.
pub const MOST_ARGUMENTS: usize = LONGEST_VALUE / size_of::<Value>();

pub const TOO_LONG: &str = "This would make a value that reaches the limit of 1 GiB.";

/// Runs one level of a recursion whose depth the input decides, on a further stack if the thread's is running out.
#[inline]
pub fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    // Enough for any recursion that has a small limit of its own, such as that over JSON, in a debug build.
    const RESERVE: usize = 4 << 20;
    stacker::maybe_grow(RESERVE, 8 * RESERVE, work)
}

/// For a command whose result can be far longer than its input, to call before the memory is taken.
#[inline]
pub fn check_length(length: usize) -> Result {
    if length < LONGEST_VALUE { Ok(()) } else { Err(Error::beyond_limit(TOO_LONG)) }
}

/// Like [`model::list::join_with`], for a separator that may be long.
pub fn join<T: AsRef<[u8]>>(elements: impl IntoIterator<Item = T>, separator: &[u8]) -> Result<Value> {
    let mut length = 0;
    let fits = |element: &T| {
        length += element.as_ref().len() + separator.len();
        length < LONGEST_VALUE + separator.len()
    };
    let joined = model::list::join_with(elements.into_iter().take_while(fits), separator);
    check_length(length.saturating_sub(separator.len())).map(|()| joined)
}

/// Whether a list can be split into arguments beside those that a command already has.
#[inline]
pub(crate) fn check_arguments(present: usize, list: &[u8]) -> Result {
    if present + list.len() < MOST_ARGUMENTS || present + memchr::memchr_iter(b';', list).count() < MOST_ARGUMENTS {
        return Ok(());
    }
    Err(Error::beyond_limit(format!("This would give a command more than the limit of {MOST_ARGUMENTS} arguments.")))
}

impl Context {
    /// Stops all evaluation at a value that has grown too long.
    #[cold]
    pub(crate) fn refuse_length(&mut self) {
        if !self.is_stopped() {
            self.fail(b"", Error::beyond_limit(TOO_LONG));
        }
    }
}
