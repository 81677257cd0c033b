//! Errors and warnings, as data.

use crate::{Backtrace, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
    /// Debugging output that was asked for.
    Log,
}

/// The kinds of warning that `-W` options and `cmake_diagnostic()` control.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    Author,
    Deprecated,
    Experimental,
    InstallAbsoluteDestination,
    Policy,
    Uninitialized,
    UnusedCli,
}

impl Category {
    pub const ALL: [Category; 7] = [
        Category::Author,
        Category::Deprecated,
        Category::Experimental,
        Category::InstallAbsoluteDestination,
        Category::Policy,
        Category::Uninitialized,
        Category::UnusedCli,
    ];

    /// The name that follows `-W`.
    pub fn name(self) -> &'static str {
        [
            "author",
            "deprecated",
            "experimental",
            "install-absolute-destination",
            "policy",
            "uninitialized",
            "unused-cli",
        ][self as usize]
    }

    /// The name that scripts use, such as `CMD_AUTHOR`.
    pub fn identifier(self) -> Value {
        crate::cat!("CMD_", self.name().replace('-', "_")).upper()
    }

    pub fn parent(self) -> Option<Category> {
        (!matches!(self, Category::Author | Category::Uninitialized | Category::UnusedCli)).then_some(Category::Author)
    }
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    pub category: Option<Category>,
    pub text: Value,
    /// `None` for a one-line message that has no place, such as `CMake Error: text`.
    pub origin: Option<Backtrace>,
}

impl Diagnostic {
    pub fn error(origin: &Backtrace, text: impl Into<Value>) -> Diagnostic {
        Diagnostic { severity: Severity::Error, category: None, text: text.into(), origin: Some(origin.clone()) }
    }

    pub fn warning(origin: &Backtrace, text: impl Into<Value>) -> Diagnostic {
        Diagnostic { severity: Severity::Warning, ..Diagnostic::error(origin, text) }
    }

    pub fn in_category(category: Category, origin: &Backtrace, text: impl Into<Value>) -> Diagnostic {
        Diagnostic { category: Some(category), ..Diagnostic::warning(origin, text) }
    }

    /// An error printed on one line, as `CMake Error: text`.
    pub fn bare_error(text: impl Into<Value>) -> Diagnostic {
        Diagnostic { severity: Severity::Error, category: None, text: text.into(), origin: None }
    }
}
