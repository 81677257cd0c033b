//! The operators of a condition.

use crate::host::Permission;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Keyword {
    None,
    Open,
    Close,
    Unary(Unary),
    Binary(Binary),
    Not,
    And,
    Or,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unary {
    Exists,
    Permits(Permission),
    IsDirectory,
    IsSymlink,
    IsAbsolute,
    Command,
    Policy,
    Diagnostic,
    Target,
    Test,
    Defined,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Binary {
    Matches,
    /// A comparison, with the orderings that satisfy it: less, equal, greater.
    Compare(Order, [bool; 3]),
    IsNewerThan,
    InList,
    PathEqual,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Order {
    Number,
    Text,
    Version,
}

impl Keyword {
    pub fn of(word: &[u8]) -> Keyword {
        if word.len() < 2 && word != b"(" && word != b")" || word.len() > 1 && !word[1].is_ascii_uppercase() {
            return Keyword::None;
        }
        let comparison = |order: Order, relation: &[u8]| {
            Keyword::Binary(Binary::Compare(
                order,
                match relation {
                    b"LESS" => [true, false, false],
                    b"LESS_EQUAL" => [true, true, false],
                    b"EQUAL" => [false, true, false],
                    b"GREATER_EQUAL" => [false, true, true],
                    b"GREATER" => [false, false, true],
                    _ => return Keyword::None,
                },
            ))
        };
        match word {
            b"(" => Keyword::Open,
            b")" => Keyword::Close,
            b"NOT" => Keyword::Not,
            b"AND" => Keyword::And,
            b"OR" => Keyword::Or,
            b"EXISTS" => Keyword::Unary(Unary::Exists),
            b"IS_READABLE" => Keyword::Unary(Unary::Permits(Permission::Read)),
            b"IS_WRITABLE" => Keyword::Unary(Unary::Permits(Permission::Write)),
            b"IS_EXECUTABLE" => Keyword::Unary(Unary::Permits(Permission::Execute)),
            b"IS_DIRECTORY" => Keyword::Unary(Unary::IsDirectory),
            b"IS_SYMLINK" => Keyword::Unary(Unary::IsSymlink),
            b"IS_ABSOLUTE" => Keyword::Unary(Unary::IsAbsolute),
            b"COMMAND" => Keyword::Unary(Unary::Command),
            b"POLICY" => Keyword::Unary(Unary::Policy),
            b"DIAGNOSTIC" => Keyword::Unary(Unary::Diagnostic),
            b"TARGET" => Keyword::Unary(Unary::Target),
            b"TEST" => Keyword::Unary(Unary::Test),
            b"DEFINED" => Keyword::Unary(Unary::Defined),
            b"MATCHES" => Keyword::Binary(Binary::Matches),
            b"IS_NEWER_THAN" => Keyword::Binary(Binary::IsNewerThan),
            b"IN_LIST" => Keyword::Binary(Binary::InList),
            b"PATH_EQUAL" => Keyword::Binary(Binary::PathEqual),
            [b'S', b'T', b'R', relation @ ..] => comparison(Order::Text, relation),
            [b'V', b'E', b'R', b'S', b'I', b'O', b'N', b'_', relation @ ..] => comparison(Order::Version, relation),
            _ => comparison(Order::Number, word),
        }
    }

    /// The pass that reduces this operator, as a bit.
    #[inline]
    pub fn pass(self) -> u8 {
        match self {
            Keyword::None | Keyword::Open | Keyword::Close => 0,
            Keyword::Unary(_) => 1,
            Keyword::Binary(_) => 2,
            Keyword::Not => 4,
            Keyword::And | Keyword::Or => 8,
        }
    }
}
