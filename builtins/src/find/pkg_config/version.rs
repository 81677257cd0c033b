//! Version requirements, compared much as RPM does.

use std::cmp::Ordering;

/// The operator, which may be empty, and the version.
pub fn split(requirement: &[u8]) -> (&[u8], &[u8]) {
    let requirement = requirement.trim_ascii();
    let (operator, version) =
        requirement.split_at(requirement.iter().take_while(|byte| b"<>=!".contains(byte)).count());
    (operator, version.trim_ascii())
}

pub fn meets(version: &[u8], requirement: &[u8]) -> bool {
    let (operator, wanted) = split(requirement);
    let order = segments(version).cmp(&segments(wanted));
    match operator {
        b"" if wanted.is_empty() => true,
        b"!=" => order.is_ne(),
        b"" => order.is_eq(),
        _ => operator.contains(match order {
            Ordering::Less => &b'<',
            Ordering::Equal => &b'=',
            Ordering::Greater => &b'>',
        }),
    }
}

/// In ascending order. Unlike in RPM, a version that goes on with a tilde is later than one that ends there.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Segment<'a> {
    Tilde,
    Letters(&'a [u8]),
    /// The count of digits without leading zeros, and those digits.
    Number(usize, &'a [u8]),
}

fn segments(version: &[u8]) -> Vec<Segment<'_>> {
    let runs = version.chunk_by(|left, right| {
        (left.is_ascii_digit() && right.is_ascii_digit()) || (left.is_ascii_alphabetic() && right.is_ascii_alphabetic())
    });
    let segments = runs.filter_map(|run| match run[0] {
        b'~' => Some(Segment::Tilde),
        b'0'..=b'9' => {
            let digits = &run[run.iter().take_while(|&&digit| digit == b'0').count()..];
            Some(Segment::Number(digits.len(), digits))
        }
        first => first.is_ascii_alphabetic().then_some(Segment::Letters(run)),
    });
    segments.collect()
}
