//! Variables that the interpreter itself uses, interned first so that their symbols are constants.

use model::{Symbol, Symbols};

const NAMES: [&str; 34] = [
    "ARGV0",
    "ARGV1",
    "ARGV2",
    "ARGV3",
    "ARGV4",
    "ARGV5",
    "ARGV6",
    "ARGV7",
    "ARGV8",
    "ARGV9",
    "ARGC",
    "ARGV",
    "ARGN",
    "CMAKE_MATCH_0",
    "CMAKE_MATCH_1",
    "CMAKE_MATCH_2",
    "CMAKE_MATCH_3",
    "CMAKE_MATCH_4",
    "CMAKE_MATCH_5",
    "CMAKE_MATCH_6",
    "CMAKE_MATCH_7",
    "CMAKE_MATCH_8",
    "CMAKE_MATCH_9",
    "CMAKE_MATCH_COUNT",
    "CMAKE_CURRENT_FUNCTION",
    "CMAKE_CURRENT_FUNCTION_LIST_FILE",
    "CMAKE_CURRENT_FUNCTION_LIST_DIR",
    "CMAKE_CURRENT_FUNCTION_LIST_LINE",
    "CMAKE_CURRENT_LIST_FILE",
    "CMAKE_CURRENT_LIST_DIR",
    "CMAKE_PARENT_LIST_FILE",
    "_FUNCTION_ARGNC",
    "CMAKE_WARN_DEPRECATED",
    "CMAKE_ERROR_DEPRECATED",
];

/// `ARGV0` to `ARGV9` are the symbols below this index.
pub const NUMBERED_ARGUMENTS: usize = 10;
pub const ARGC: Symbol = Symbol::from_index(10);
pub const ARGV: Symbol = Symbol::from_index(11);
pub const ARGN: Symbol = Symbol::from_index(12);
pub const MATCH_COUNT: Symbol = Symbol::from_index(23);
pub const FUNCTION: Symbol = Symbol::from_index(24);
pub const FUNCTION_FILE: Symbol = Symbol::from_index(25);
pub const FUNCTION_DIR: Symbol = Symbol::from_index(26);
pub const FUNCTION_LINE: Symbol = Symbol::from_index(27);
pub const LIST_FILE: Symbol = Symbol::from_index(28);
pub const LIST_DIR: Symbol = Symbol::from_index(29);
pub const PARENT_LIST_FILE: Symbol = Symbol::from_index(30);
pub const NAMED_COUNT: Symbol = Symbol::from_index(31);
pub const WARN_DEPRECATED: Symbol = Symbol::from_index(32);

/// Whether this is one of the two variables whose use CMP0218 warns about.
#[inline]
pub const fn controls_deprecation(name: Symbol) -> bool {
    name.index().wrapping_sub(WARN_DEPRECATED.index()) < 2
}

/// `CMAKE_MATCH_0` to `CMAKE_MATCH_9`.
pub const fn matched(group: usize) -> Symbol {
    Symbol::from_index(13 + group)
}

pub fn symbols() -> Symbols {
    let mut symbols = Symbols::default();
    for name in NAMES {
        symbols.intern(name.as_bytes());
    }
    symbols
}
