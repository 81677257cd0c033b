//! Policies: the switches between an old and a new behaviour.

use std::fmt;

use crate::text::compare_versions;

/// `Policy(77)` is CMP0077.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Policy(pub u16);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PolicyStatus {
    Unset,
    Old,
    New,
}

/// Each release with the last policy that it introduced.
#[rustfmt::skip]
const RELEASES: &[(&str, u16)] = &[
    ("2.6.0", 7), ("2.6.1", 8), ("2.6.2", 9), ("2.6.3", 11), ("2.8.0", 15), ("2.8.3", 16), ("2.8.4", 17), ("2.8.9", 18),
    ("2.8.11", 20), ("2.8.12", 23), ("3.0.0", 50), ("3.1.0", 54), ("3.2.0", 56), ("3.3.0", 63), ("3.4.0", 65),
    ("3.7.0", 66), ("3.8.0", 67), ("3.9.0", 69), ("3.10.0", 71), ("3.11.0", 72), ("3.12.0", 75), ("3.13.0", 81),
    ("3.14.0", 88), ("3.15.0", 94), ("3.16.0", 97), ("3.17.0", 102), ("3.18.0", 108), ("3.19.0", 114), ("3.20.0", 120),
    ("3.21.0", 126), ("3.22.0", 128), ("3.23.0", 129), ("3.24.0", 139), ("3.25.0", 142), ("3.26.0", 143),
    ("3.27.0", 151), ("3.28.0", 155), ("3.29.0", 161), ("3.30.0", 170), ("3.31.0", 180), ("4.0.0", 185), ("4.1.0", 197),
    ("4.2.0", 204), ("4.3.0", 210), ("4.4.0", 219),
];

/// The line by which CMake's warnings name each policy that still has an old behaviour.
const SUMMARIES: &str = include_str!("policy_summaries.txt");

impl Policy {
    /// Earlier policies are always new.
    pub const FIRST_WITH_OLD: Policy = Policy(66);
    pub const LAST: Policy = Policy(RELEASES[RELEASES.len() - 1].1);

    pub fn all() -> impl Iterator<Item = Policy> {
        (0..=Policy::LAST.0).map(Policy)
    }

    pub fn parse(name: &[u8]) -> Option<Policy> {
        let digits =
            name.strip_prefix(b"CMP").filter(|digits| digits.len() == 4 && digits.iter().all(u8::is_ascii_digit))?;
        Some(Policy(str::from_utf8(digits).ok()?.parse().ok()?)).filter(|&policy| policy <= Policy::LAST)
    }

    /// The release that introduced the policy.
    pub fn release(self) -> &'static str {
        RELEASES.iter().find(|(_, last)| self.0 <= *last).map_or("", |(release, _)| release)
    }

    /// The last policy that a release knows.
    pub fn last_of(version: &[u8]) -> Option<Policy> {
        let known = RELEASES.iter().rfind(|(release, _)| compare_versions(release.as_bytes(), version).is_le());
        known.map(|&(_, last)| Policy(last))
    }

    /// How every warning about this policy being unset begins.
    pub fn warning(self) -> String {
        let name = self.to_string();
        let summary = SUMMARIES.lines().find_map(|line| line.strip_prefix(&name)).unwrap_or("");
        format!(
            "Policy {name} is not set:{summary}  Run \"cmake --help-policy {name}\" for policy details.  \
             Use the cmake_policy command to set the policy and suppress this warning."
        )
    }
}

impl fmt::Display for Policy {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "CMP{:04}", self.0)
    }
}

/// The status of every policy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Policies {
    old: [u64; 4],
    new: [u64; 4],
}

impl Policies {
    #[inline]
    pub fn status(&self, policy: Policy) -> PolicyStatus {
        let (word, bit) = (usize::from(policy.0 / 64), 1 << (policy.0 % 64));
        if policy < Policy::FIRST_WITH_OLD || self.new[word] & bit != 0 {
            PolicyStatus::New
        } else if self.old[word] & bit != 0 {
            PolicyStatus::Old
        } else {
            PolicyStatus::Unset
        }
    }

    /// `is_new(77)` asks about CMP0077.
    #[inline]
    pub fn is_new(&self, number: u16) -> bool {
        self.status(Policy(number)) == PolicyStatus::New
    }

    pub fn is_unset(&self, number: u16) -> bool {
        self.status(Policy(number)) == PolicyStatus::Unset
    }

    pub fn set(&mut self, policy: Policy, status: PolicyStatus) {
        let (word, bit) = (usize::from(policy.0 / 64), 1 << (policy.0 % 64));
        for (bits, wanted) in [(&mut self.old, PolicyStatus::Old), (&mut self.new, PolicyStatus::New)] {
            bits[word] = if status == wanted { bits[word] | bit } else { bits[word] & !bit };
        }
    }
}
